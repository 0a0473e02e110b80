//! `corr mail thread`

use std::num::NonZeroUsize;

use crate::mail::{Role, Summary};
use crate::mailbox::{self, One, Target};
use crate::operations::prelude::*;
use crate::paging::{self, kept::Question};
use crate::reply::{Failure, Page, Reading};

/// Read a whole conversation, your own replies included, oldest first
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Thread {
    #[command(flatten)]
    #[serde(flatten)]
    message: One,
    /// The most messages to show [default: all]
    #[arg(long, short = 'n', value_name = "N")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    limit: Option<NonZeroUsize>,
    /// Go on from the `next` of the page before
    #[arg(long)]
    cursor: Option<String>,
}

impl Operation for Thread {
    const ID: &str = "mail.thread";
    const EFFECT: Effect = Effect::Read;
    const KIND_OF: Option<&str> = Some("mail.read");
    const EXAMPLES: &[&str] = &["corr mail thread m3k9d2a7f1c"];
}

impl Read for Thread {
    type Output = Page<Reading>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let cursor = self.cursor.as_deref();
        // Reading each id is what the policy then judges.
        let question = Question::new(cx, &cx.visible()?, &self.message);
        let find = members(cx, self.message);
        let ((ids, gaps), origin) = question.answer(cx, |_| cursor.is_some(), find).await?;
        let most = self.limit.map_or(usize::MAX, NonZeroUsize::get);
        let end = paging::offset(cursor)?.saturating_add(most).min(ids.len());
        let mut page = mailbox::readings(cx, &ids[..end], cursor, false, Some(1)).await?;
        page.next = page.next.or_else(|| (end < ids.len()).then(|| end.to_string()));
        page.failures.extend(gaps.iter().cloned());
        if page.next.is_some() {
            origin.keep(cx, (ids, gaps));
        }
        Ok(page)
    }
}

/// The ids of the conversation's messages, and why some may be missing.
async fn members(cx: &Context, message: One) -> Result<(Vec<String>, Vec<Failure>)> {
    let (target, seed) = seed(cx, message).await?;
    let (messages, gaps) = mailbox::conversation(cx, &target, seed).await?;
    let gaps = gaps.into_iter().map(|gap| Failure::new(&target.account.name, gap));
    Ok((mailbox::identify(cx, &target.account, &messages)?, gaps.collect()))
}

/// The message to start from. A thread's id stands for any message that was seen in it.
async fn seed(cx: &Context, message: One) -> Result<(Target, Summary)> {
    let thread =
        message.id.as_ref().map(|id| id.trim().to_lowercase()).filter(|id| id.starts_with('t'));
    let mut candidates = match &thread {
        Some(thread) => mailbox::locate(cx, &cx.store().in_thread(thread)?).await?,
        None => vec![message.target(cx).await],
    };
    // Starting in Trash or Junk would bring that folder's messages in.
    let role = |target: &Result<Target>| target.as_ref().ok()?.folder.role;
    candidates.sort_by_key(|target| role(target).is_some_and(Role::is_discarded));
    let mut failure = Error::new(Code::NotFound, "no conversation has this id")
        .hint("Give the id of one of its messages.");
    for candidate in candidates {
        let found = async { candidate.clone()?.summary().await }.await;
        match found {
            Ok(summary) => return Ok((candidate?, summary)),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}
