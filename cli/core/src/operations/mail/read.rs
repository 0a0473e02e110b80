//! `corr mail read`

use crate::limits;
use crate::mailbox::{self, Ready, Selection};
use crate::operations::prelude::*;
use crate::paging::TextPaging;
use crate::reply::{Output, Page, Reading, Reply};

/// Read messages as text, without marking them as read
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReadMail {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
    #[command(flatten)]
    #[serde(flatten)]
    paging: TextPaging,
    /// Unfold quoted history
    #[arg(long)]
    #[serde(default)]
    #[schemars(title = "Unfold quoted history")]
    quotes: bool,
    /// One message's exact bytes, headers and all
    #[arg(long, conflicts_with_all = ["page", "quotes", "full"])]
    #[serde(default)]
    #[schemars(skip)]
    raw: bool,
    /// Go on from the `next` of the page before
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub(crate) enum Answer {
    One(Box<Reading>),
    Several(Page<Reading>),
    #[serde(skip)]
    Raw(Vec<u8>),
}

impl Output for Answer {
    fn reply(self) -> Reply {
        match self {
            Self::One(reading) => Reply::Reading(reading),
            Self::Several(page) => page.reply(),
            Self::Raw(bytes) => Reply::Bytes(bytes),
        }
    }
}

impl Operation for ReadMail {
    const ID: &str = "mail.read";
    const EFFECT: Effect = Effect::Read;
    const EXAMPLES: &[&str] = &[
        "corr mail read m3k9d2a7f1c",
        "corr mail read --query is:flagged",
        "corr mail read m3k9d2a7f1c --raw > message.eml",
    ];
}

impl Read for ReadMail {
    type Output = Answer;

    async fn run(self, cx: &Context) -> Result<Answer> {
        let page = self.paging.page(cx, self.raw)?;
        let is_one = matches!(&self.selection.ids[..], [id] if !id.contains(','));
        let ids = self.selection.ids(cx, || cx.accounts(), limits::PAGE_ITEMS).await?;
        if self.raw {
            let Ok([target]) = <[_; 1]>::try_from(mailbox::locate(cx, &ids).await?) else {
                return Err(Error::usage("--raw takes exactly one message"));
            };
            let target = target?;
            return target.account.reader()?.raw(target.locator()).await.map(Answer::Raw);
        }
        let (cursor, form) = (self.cursor.as_deref(), (self.quotes, page));
        let mut list = mailbox::readings(cx, &ids, cursor, form, &Ready::new()).await?;
        if is_one && let Some(reading) = list.items.pop() {
            return Ok(Answer::One(Box::new(reading)));
        }
        if is_one && let Some(failure) = list.failures.pop() {
            return Err(failure.error);
        }
        Ok(Answer::Several(list))
    }
}
