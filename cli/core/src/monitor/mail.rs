//! New mail. A provider may tell of a message twice, so each is remembered by a hash.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::watch::Look;
use super::{Change, Event, Finding, Ring, Source, own};
use crate::account::Account;
use crate::guard::Context;
use crate::mail::ports::Freshness;
use crate::mail::{Folder, Locator, Mark, Role, Summary};
use crate::query::{Filter, Place, Term};
use crate::{Code, Error, Result, digest, mailbox};

const MESSAGES_AT_ONCE: usize = 200;
/// So many of a folder's last messages are remembered at the start. Times of arrival are coarse,
/// and would not tell them from the first new ones once a server has renumbered the folder.
const REMEMBERED_AT_START: usize = 50;
/// How far before the last look a provider goes back that cannot continue from its token.
const OVERLAP: Duration = Duration::from_hours(24);
/// The most news that is looked for in a folder which has no token yet.
const CAUGHT_UP: usize = 3200;
/// A message that cannot be read is tried for so long, and at first without waiting for the pace.
const RETRIED: Duration = Duration::from_hours(24);
const RETRIED_SOON: Duration = Duration::from_mins(1);

/// The inbox, unless the filter names other places, each with what remains of the filter there.
fn watched(
    cx: &Context,
    account: &Account,
    filter: &Filter,
    all: &[Folder],
) -> Vec<(Folder, Filter)> {
    let may_be_watched = |folder: &&Folder| {
        !matches!(folder.role, Some(Role::Sent | Role::Drafts | Role::All))
            && cx.policy().admits_folder(&account.name, folder, all)
    };
    let filter = with_default_scope(filter.clone());
    let each = all.iter().filter(may_be_watched).map(|it| (it.clone(), filter.within(it, all)));
    let mut watched: Vec<_> = each.filter(|(_, rest)| *rest != Filter::NONE).collect();
    watched.sort_by_key(|(folder, _)| folder.role != Some(Role::Inbox));
    watched
}

fn names_place(filter: &Filter) -> bool {
    filter.terms().iter().any(|(term, negated)| matches!(term, Term::In(_)) && !negated)
}

fn with_default_scope(filter: Filter) -> Filter {
    match filter {
        filter if !names_place(&filter) => {
            Filter::all_of([filter, Term::In(Place::Role(Role::Inbox)).into()])
        }
        Filter::Or(branches) => Filter::any_of(branches.into_iter().map(with_default_scope)),
        filter => filter,
    }
}

pub(super) async fn listen(
    cx: &Context,
    account: &Account,
    filter: &Filter,
    ring: Ring<'_>,
) -> Result<()> {
    let all = account.reader()?.folders(Freshness::Known).await?;
    match watched(cx, account, filter, &all).first() {
        Some((folder, _)) => account.reader()?.listen(&folder.key, ring).await,
        None => Err(nowhere()),
    }
}

fn nowhere() -> Error {
    Error::new(Code::NotFound, "the filter and the policy leave no folder to watch")
        .hint("Sent and Drafts are never watched. `corr mail folders` lists the others.")
}

/// The same in any folder and under any number. Without a Message-ID, less tells two messages apart.
fn key(summary: &Summary) -> String {
    let size = if summary.headers.message_id.is_some() { 0 } else { summary.size };
    digest::short_hash(
        24,
        [summary.headers.fingerprint(), summary.position.second.to_string(), size.to_string()],
    )
}

/// How far a watched folder has been read.
#[derive(Serialize, Deserialize)]
struct Progress {
    token: String,
    /// The messages before the token that could not be read, each with the time of its first try.
    unread: BTreeMap<String, Timestamp>,
}

/// Every folder that there has been, by its key, with its progress while it is watched. One that
/// has gone keeps that, since it may be back.
type Folders = BTreeMap<String, Option<Progress>>;

pub(super) async fn look(look: &Look<'_>) -> Result<Vec<Error>> {
    let (cx, account, mut folders) = (&look.cx, look.account, look.state::<Folders>());
    // Looking at the inbox alone is spared a round trip, since that is always there.
    let freshness = if names_place(&look.filter) { Freshness::Current } else { Freshness::Known };
    let all = account.reader()?.folders(freshness).await?;
    let (watched, mut failures) = (watched(cx, account, &look.filter, &all), Vec::new());
    let mut news = News { look, findings: Vec::new(), gaps: Vec::new(), unread: Vec::new() };
    let mut is_worth_repeating = false;
    for (folder, filter) in &watched {
        let known = folders.get(&folder.key.0);
        match news.of(folder, filter, known.map(Option::as_ref)).await {
            Ok(progress) => {
                let is_recent = |first: &Timestamp| cx.now.timestamp() < *first + RETRIED_SOON;
                is_worth_repeating |= progress.unread.values().any(is_recent);
                folders.insert(folder.key.0.clone(), Some(progress));
            }
            Err(error) => failures.push(error),
        }
    }
    if failures.len() == watched.len() {
        return Err(failures.pop().unwrap_or_else(nowhere));
    }
    let is_watched = |folder: &&Folder| watched.iter().any(|(it, _)| it.key == folder.key);
    folders.extend(all.iter().filter(|it| !is_watched(it)).map(|it| (it.key.0.clone(), None)));
    look.finish(news.findings, &folders)?;
    match news.gaps.first() {
        Some(cause) if is_worth_repeating => Err(cause.clone()),
        _ => Ok([failures, news.gaps].concat()),
    }
}

/// What a look has come upon so far.
struct News<'a> {
    look: &'a Look<'a>,
    findings: Vec<Finding>,
    gaps: Vec<Error>,
    /// Of the folder that is being read.
    unread: Vec<String>,
}

impl News<'_> {
    /// `known` is `None` for a folder that no look has seen, and holds `None` for an unwatched one.
    #[expect(clippy::option_option, reason = "it is what the map of folders gives")]
    async fn of(
        &mut self,
        folder: &Folder,
        filter: &Filter,
        known: Option<Option<&Progress>>,
    ) -> Result<Progress> {
        let (look, before) = (self.look, known.flatten());
        let (now, since) = (look.cx.now.timestamp(), look.began.max(look.looked - OVERLAP));
        let token = before.map(|it| it.token.as_str());
        let arrivals = look.account.reader()?.arrivals(&folder.key, token, since).await?;
        let messages = if let Some(before) = before {
            let at = |item: &String| Locator { folder: folder.key.clone(), item: item.clone() };
            before.unread.keys().map(at).chain(arrivals.messages).collect()
        } else {
            // It may have been made for its first message, or the first look may have failed.
            self.begin(folder, (known.is_none() && !look.is_first()).then_some(since)).await?
        };
        self.unread.clear();
        // A long backlog is recorded in parts, ahead of the cursor.
        for some in messages.chunks(MESSAGES_AT_ONCE) {
            if self.findings.len() >= MESSAGES_AT_ONCE {
                look.ledger.record(self.findings.clone(), None)?;
                self.findings.clear();
            }
            self.judge(filter, some).await?;
        }
        let dated = |item: String| {
            let first = before.and_then(|it| it.unread.get(&item)).map_or(now, |first| *first);
            (now < first + RETRIED).then_some((item, first))
        };
        Ok(Progress {
            token: arrivals.token,
            unread: self.unread.drain(..).filter_map(dated).collect(),
        })
    }

    /// Remembers a folder's last messages, and gives those of them that are from `since` on.
    async fn begin(&mut self, folder: &Folder, since: Option<Timestamp>) -> Result<Vec<Locator>> {
        let reader = self.look.account.reader()?;
        let is_news = |it: &Summary| since.is_some_and(|at| it.position.second >= at.as_second());
        let (mut count, mut last) = (REMEMBERED_AT_START.min(reader.spare_reads()), Vec::new());
        loop {
            match reader.last_added(&folder.key, count).await {
                Ok(more) => last = more,
                Err(error) if since.is_some() && is_outage(&error) => return Err(error),
                // A message that cannot be read must not keep the monitor from starting.
                Err(error) => self.gaps.extend(since.map(|_| error)),
            }
            if count >= CAUGHT_UP || last.len() < count || !last.last().is_some_and(is_news) {
                break;
            }
            count = CAUGHT_UP.min(count * 4);
        }
        let (news, past): (Vec<_>, Vec<_>) = last.into_iter().partition(is_news);
        self.findings.extend(past.iter().map(|it| Finding { key: Some(key(it)), event: None }));
        Ok(news.into_iter().rev().map(|it| it.locator).collect())
    }

    /// What could be read. The others are kept for later looks, so that they hold up nothing.
    fn readable<T>(&mut self, asked: &[Locator], answer: Result<Vec<Result<T>>>) -> Result<Vec<T>> {
        let results =
            answer.unwrap_or_else(|error| asked.iter().map(|_| Err(error.clone())).collect());
        let mut read = Vec::new();
        for (locator, result) in asked.iter().zip(results) {
            match result {
                Ok(item) => read.push(item),
                Err(error) if is_outage(&error) => return Err(error),
                Err(error) if error.code == Code::NotFound => {}
                Err(error) => {
                    self.unread.push(locator.item.clone());
                    if !self.gaps.contains(&error) {
                        self.gaps.push(error);
                    }
                }
            }
        }
        Ok(read)
    }

    async fn judge(&mut self, filter: &Filter, messages: &[Locator]) -> Result<()> {
        let (look, reader) = (self.look, self.look.account.reader()?);
        let mut summaries = self.readable(messages, reader.summaries(messages).await)?;
        summaries.retain(|summary| !summary.marks.contains(&Mark::Draft));
        let mut matching = Vec::new();
        for summary in summaries {
            let mut verdict = filter.matches(&summary, None);
            if verdict.is_none() {
                let one = std::slice::from_ref(&summary.locator);
                let Some(content) = self.readable(one, reader.read(one).await)?.pop() else {
                    continue;
                };
                verdict = filter.matches(&summary, Some(&content.text));
            }
            if verdict == Some(true) {
                matching.push(summary);
            } else {
                self.findings.push(Finding { key: Some(key(&summary)), event: None });
            }
        }
        let own = own::written(look).await?;
        let ids = mailbox::identify(&look.cx, look.account, &matching)?;
        for (id, summary) in ids.into_iter().zip(&matching) {
            let event = (!own.contains(&id)).then(|| Event::new(Source::Mail, Change::New, id));
            let from = summary.headers.from.within(super::event::CONTENT_CHARS);
            let event = event.map(|event| look.about(event, &from, &summary.headers.subject));
            self.findings.push(Finding { key: Some(key(summary)), event });
        }
        Ok(())
    }
}

/// Whether the failure is the whole account's, and so says nothing of one message.
fn is_outage(error: &Error) -> bool {
    matches!(error.code, Code::Network | Code::Tls | Code::SignInNeeded)
}
