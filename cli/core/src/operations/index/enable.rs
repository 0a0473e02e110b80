//! `corr index enable`

use super::Listed;
use crate::mailbox::indexed_folders;
use crate::operations::prelude::*;
use crate::reply::{Failure, Page, Rows};

/// Build an encrypted local index that makes an account's searches faster
///
/// For IMAP and Maildir. It reads the account's mail once, returns when the index is built, and
/// follows new mail from then on. The index only tells where not to look, so results stay the same.
/// Run it again to resume, to catch up at once, or to rebuild an index that cannot be used.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Enable {}

impl Operation for Enable {
    const ID: &str = "index.enable";
    const EFFECT: Effect = Effect::Read;
    const EXAMPLES: &[&str] = &["corr index enable", "corr index enable --account work"];
}

impl Read for Enable {
    type Output = Rows<Listed>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let account = cx.account().map_err(|error| match error.code {
            Code::Usage => Error { message: "an index is enabled for one account".into(), ..error },
            _ => error,
        })?;
        let (index, folders) = (account.index()?, indexed_folders(cx, &account)?);
        let problems = index.enable(folders, cx.progress.clone()).await?;
        let failures = problems.into_iter().map(|error| Failure::new(&account.name, error));
        let items = vec![Listed { account: account.name.clone(), report: index.report().await }];
        Ok(Rows(Page { items, next: None, failures: failures.collect() }))
    }
}
