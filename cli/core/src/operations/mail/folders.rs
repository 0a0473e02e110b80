//! `corr mail folders`

use std::sync::Arc;

use crate::account::Account;
use crate::mail::Role;
use crate::mail::ports::Freshness;
use crate::mailbox;
use crate::operations::prelude::*;
use crate::paging::Slice;
use crate::paging::kept::Question;
use crate::reply::{Page, Rows};

/// List the folders, with their roles and unread counts
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Folders {
    #[command(flatten)]
    #[serde(flatten)]
    slice: Slice,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct FolderRow {
    account: String,
    name: String,
    role: Option<Role>,
    unread: Option<u64>,
    total: Option<u64>,
    shared: bool,
}

impl Operation for Folders {
    const ID: &str = "mail.folders";
    const EFFECT: Effect = Effect::Read;
    const EXAMPLES: &[&str] = &["corr mail folders"];
}

impl Read for Folders {
    type Output = Rows<FolderRow>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let list = |account: Arc<Account>| async move {
            let mut folders = account.reader()?.folders(Freshness::Counted).await?;
            folders.sort_by_cached_key(|folder| {
                (folder.role.is_none(), folder.role, folder.name.to_lowercase())
            });
            Ok(folders)
        };
        let accounts = cx.accounts()?;
        let (question, read) = (Question::new(cx, &accounts, &()), cx.across(&accounts, list));
        let ((found, failures), origin) =
            question.answer(cx, |_| self.slice.is_later(), read).await?;
        let mut rows = Vec::new();
        for (account, all) in &found {
            rows.extend(mailbox::admitted_folders(cx, account, all).map(|folder| FolderRow {
                account: account.name.clone(),
                name: folder.name.clone(),
                role: folder.role,
                unread: folder.counts.map(|counts| counts.unread),
                total: folder.counts.map(|counts| counts.total),
                shared: folder.shared,
            }));
        }
        let page = Page { failures: failures.clone(), ..self.slice.of(cx, rows)? };
        if page.next.is_some() {
            origin.keep(cx, (found, failures));
        }
        Ok(Rows(page))
    }
}
