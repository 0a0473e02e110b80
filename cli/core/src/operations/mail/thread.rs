//! `corr mail thread`

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::ops::Range;

use futures_util::future::try_join;

use crate::mail::{Role, Summary};
use crate::mailbox::{self, Conversation, Ready, Target};
use crate::operations::prelude::*;
use crate::paging::{self, Paging, kept::Question};
use crate::reply::{Failure, Page, Reading};

/// How much mail is read for a model's later pages, and so the most that is kept for them.
const AHEAD_BYTES: u64 = 4 << 20;

/// Read a whole conversation, your own replies included, oldest first
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Thread {
    #[command(flatten)]
    #[serde(flatten)]
    start: Start,
    /// The most messages to show [default: all]
    #[arg(long, short = 'n', value_name = "N")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    limit: Option<NonZeroUsize>,
    /// Go on from the `next` of the page before
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(Args, Serialize, Deserialize, JsonSchema)]
struct Start {
    /// The id of one of its messages, or its own
    #[arg(required_unless_present = "query")]
    id: Option<String>,
    /// A search that finds messages of this conversation only, instead of an id
    #[arg(long, conflicts_with = "id", allow_hyphen_values = true)]
    query: Option<String>,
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
        let question = Question::new(cx, &cx.visible()?, &self.start);
        let start = paging::offset(cursor)?;
        let end = start.saturating_add(self.limit.map_or(usize::MAX, NonZeroUsize::get));
        let find = Members::find(cx, self.start, start..end);
        let (mut members, origin) = question.answer(cx, |_| cursor.is_some(), find).await?;
        let Members { ids, gaps, ready, ahead } = &mut members;
        let end = end.min(ids.len());
        let mut page = mailbox::readings(cx, &ids[..end], cursor, (false, Some(1)), ready).await?;
        page.next = page.next.or_else(|| (end < ids.len()).then(|| end.to_string()));
        page.failures.extend(gaps.iter().cloned());
        if page.next.is_some() {
            ready.retain(|id, reading| reading.is_ok() && ahead.contains(id));
            origin.keep(cx, members);
        }
        Ok(page)
    }
}

struct Members {
    ids: Vec<String>,
    /// Why some may be missing.
    gaps: Vec<Failure>,
    ready: Ready,
    /// Those that may stay ready. A model's pages are cut by their size, so the next one is asked
    /// for at once; a person's may be asked for later, and are read then.
    ahead: HashSet<String>,
}

impl Members {
    /// The `wanted` places are read while the last searches run, which seldom add a message.
    async fn find(cx: &Context, start: Start, wanted: Range<usize>) -> Result<Self> {
        let (target, seed) = seed(cx, start).await?;
        let account = &target.account;
        let mut conversation = Conversation::begin(cx, &target, seed).await?;
        let mut likely = conversation.oldest_first();
        likely.truncate(wanted.end.min(wanted.start.saturating_add(mailbox::READ_AT_ONCE)));
        likely.drain(..wanted.start.min(likely.len()));
        let (mut bytes, page_size) = (0, mailbox::page_size(cx));
        let cheap = likely.iter().take(account.reader()?.spare_reads().max(page_size));
        let cheap = cheap.take_while(|message| {
            bytes = message.size.saturating_add(bytes);
            cx.caller.is_mcp() && bytes <= AHEAD_BYTES
        });
        let cheap = cheap.count();
        let ids = mailbox::identify(cx, account, likely.into_iter().take(cheap.max(page_size)))?;
        let read = async {
            let targets = mailbox::locate(cx, &ids).await?;
            Ok(mailbox::read(targets.iter().flatten().collect(), false, Some(1)).await)
        };
        let (ready, ()) = try_join(read, conversation.complete(cx, &target)).await?;
        Ok(Self {
            ahead: ids.into_iter().take(cheap).collect(),
            ids: mailbox::identify(cx, account, conversation.oldest_first())?,
            gaps: conversation.gaps.into_iter().map(|it| Failure::new(&account.name, it)).collect(),
            ready,
        })
    }
}

/// The message to start from. A thread's id stands for any message that was seen in it.
async fn seed(cx: &Context, start: Start) -> Result<(Target, Summary)> {
    let ids = match (start.id.map(|id| id.trim().to_lowercase()), start.query) {
        (Some(thread), None) if thread.starts_with('t') => cx.store().in_thread(&thread)?,
        (Some(id), None) => vec![id],
        (None, Some(query)) if !query.trim().is_empty() => matches(cx, &query).await?,
        _ => return Err(Error::usage("give either an id or a query that is not empty")),
    };
    let mut candidates = mailbox::locate(cx, &ids).await?;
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

/// The ids of a search's first page, which must be of one conversation.
async fn matches(cx: &Context, query: &str) -> Result<Vec<String>> {
    let Page { items, failures, .. } = mailbox::list(cx, query, None, &Paging::default()).await?;
    // What was not searched may hold the conversation that is meant.
    if let Some(failure) = failures.into_iter().next() {
        return Err(failure.error);
    }
    let none = || Error::new(Code::NotFound, "no message matches the query");
    let first = items.first().ok_or_else(none)?;
    if items.iter().any(|message| message.thread != first.thread) {
        return Err(Error::usage("the query matches more than one conversation")
            .hint("Narrow it, or search first and give an id."));
    }
    Ok(items.into_iter().map(|message| message.id).collect())
}
