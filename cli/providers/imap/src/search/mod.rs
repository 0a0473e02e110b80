//! Lists and searches, in order of date.
//!
//! The first flight searches every folder, and fetches the rows that the [`index`] predicts.
//! Further flights fetch only what [`page`] still needs in order to be sure. A search for text
//! goes through a large folder in windows, as [`scan`] cuts them.

mod asking;
mod criteria;
mod index;
mod page;
mod scan;
mod scope;

use std::sync::atomic::Ordering::Relaxed;

use corr_core::mail::ports::{Found, Search};
use corr_core::mail::{Mark, Summary};
use corr_core::query::{Filter, Place, Term};
use corr_core::{Code, Error, Result};

use self::criteria::Dialect;
pub(crate) use self::index::Index;
use self::page::{Indexes, Page, SPARE};
use self::scan::Pace;
use self::scope::{Scope, Setback};
use crate::catalog::Catalog;
use crate::session::{Visit, Visited};
use crate::sketching::Reach;
use crate::{Imap, folders, message};

const ATTEMPTS: usize = 5;

pub(crate) async fn run(imap: &Imap, search: &Search) -> Result<Found> {
    for _ in 0..ATTEMPTS {
        match attempt(imap, search).await? {
            Ok(found) => return Ok(found),
            Err(Setback::Outdated) => {}
            Err(Setback::CharsetRefused) => imap.searches_ascii_only.store(true, Relaxed),
        }
    }
    Err(Error::new(Code::Provider, "the mailbox kept changing during the search")
        .hint("Try again."))
}

async fn attempt(imap: &Imap, search: &Search) -> Result<Result<Found, Setback>> {
    let is_fresh = imap.cached_catalog().is_none();
    let catalog = imap.known_catalog().await?;
    let has_label = |(term, _): &(&Term, bool)| matches!(term, Term::Marked(Mark::Label(_)));
    if catalog.capabilities.is_gmail() && search.filter.terms().iter().any(has_label) {
        return Err(message::gmail_labels());
    }
    let dialect = Dialect { ascii_only: imap.searches_ascii_only.load(Relaxed) };
    let (period, unevaluated) = dialect.split(&search.filter);
    let mut page = Page::new(scopes(imap, &catalog, dialect, search), search, period);
    narrow(imap, &catalog, &mut page.scopes).await;
    let is_outdated = |current: &Catalog| {
        search.filter.per_folder(&current.folders) != search.filter.per_folder(&catalog.folders)
    };
    // A list of one folder finds out by itself when that folder has gone.
    let is_list =
        matches!(&search.filter, Filter::Term(Term::In(place)) if *place != Place::Anywhere);
    let relist = !is_fresh && (!is_list || page.scopes.is_empty());
    let mut extras = Vec::from_iter(relist.then(|| folders::list(&catalog.capabilities, false)));
    let (messages, more) = loop {
        let (counts, visits) = match with_indexes(imap, &mut page, |page, indexes| {
            next(page, indexes, extras.is_empty())
        }) {
            Next::Done(messages, more) => break (messages, more),
            Next::Ask(counts, visits) => (counts, visits),
        };
        let (listed, outcomes) = imap.pool.tour(&std::mem::take(&mut extras), &visits).await?;
        let current = if !listed.is_empty() {
            imap.note_folders(&catalog.capabilities, catalog.namespaces.clone(), &listed)?
        } else if outcomes.iter().any(Result::is_err) {
            imap.current_catalog().await?
        } else {
            catalog.clone()
        };
        if current.folders != catalog.folders && is_outdated(&current) {
            return Ok(Err(Setback::Outdated));
        }
        if let Err(setback) =
            with_indexes(imap, &mut page, |page, indexes| learn(page, indexes, &counts, outcomes))
        {
            return Ok(Err(setback));
        }
    };
    // A cap hides the earliest arrivals, which a list reaches only at its end.
    let cap = catalog.capabilities.message_limit().filter(|_| !is_list || !more);
    let gaps = with_indexes(imap, &mut page, |page, indexes| gaps(page, indexes, cap))?;
    Ok(Ok(Found { messages, more, unevaluated, gaps }))
}

fn scopes(imap: &Imap, catalog: &Catalog, dialect: Dialect, search: &Search) -> Vec<Scope> {
    let mut indexes = imap.indexes.lock();
    let scopes =
        search.filter.per_folder(&catalog.folders).into_iter().filter_map(|(folder, filter)| {
            let filter = Some(dialect.widen(&filter)).filter(|filter| *filter != Filter::NONE)?;
            let index = indexes.entry(folder.key.clone()).or_default();
            Some(Scope::new(catalog.mailbox(&folder.key)?, filter, index, search.below.is_some()))
        });
    scopes.collect()
}

/// Spares the server what reading it can, by windows and by the search index.
async fn narrow(imap: &Imap, catalog: &Catalog, scopes: &mut [Scope]) {
    let server = &catalog.capabilities;
    // Gmail reads no message to answer, and under a cap a folder's UIDs cannot all be known.
    if server.is_gmail() || server.message_limit().is_some() {
        return;
    }
    let round_trip = imap.pool.round_trip();
    for scope in &mut *scopes {
        scope.pace = Pace::of(&scope.filter, round_trip);
    }
    let (Some(index), Ok(reach)) = (&imap.search_index, Reach::of(server)) else { return };
    let plan: Vec<_> = scopes.iter().map(|it| (&it.mailbox.folder.key, &it.filter)).collect();
    let verdicts = index.ruled_out(&plan).await;
    for (scope, ruled_out) in scopes.iter_mut().zip(verdicts) {
        scope.ruled_out = ruled_out.and_then(|ruled_out| reach.uids(&ruled_out));
    }
}

/// Runs `work` under the lock, with an index for each of the page's folders.
fn with_indexes<T>(
    imap: &Imap,
    page: &mut Page<'_>,
    work: impl FnOnce(&mut Page<'_>, &mut Indexes) -> T,
) -> T {
    let mut indexes = imap.indexes.lock();
    for scope in &page.scopes {
        indexes.entry(scope.mailbox.folder.key.clone()).or_default();
    }
    work(page, &mut indexes)
}

enum Next {
    /// How many of the visits belong to each scope, and the visits.
    Ask(Vec<usize>, Vec<Visit>),
    Done(Vec<Summary>, bool),
}

fn next(page: &mut Page<'_>, indexes: &Indexes, may_finish: bool) -> Next {
    loop {
        let (mut counts, mut visits) = (Vec::new(), Vec::new());
        for (wants, scope) in page.wants(indexes).into_iter().zip(&mut page.scopes) {
            let own = scope.ask(wants, &indexes[&scope.mailbox.folder.key]);
            counts.push(own.len());
            visits.extend(own);
        }
        if !visits.is_empty() || !may_finish {
            return Next::Ask(counts, visits);
        }
        if let Some((messages, more)) = page.finish(indexes) {
            return Next::Done(messages, more);
        }
    }
}

fn learn(
    page: &mut Page<'_>,
    indexes: &mut Indexes,
    counts: &[usize],
    outcomes: Vec<Result<Visited>>,
) -> Result<(), Setback> {
    let (mut outcomes, mut learned) = (outcomes.into_iter(), Ok(()));
    for (scope, count) in page.scopes.iter_mut().zip(counts).filter(|(_, count)| **count > 0) {
        let own: Vec<_> = outcomes.by_ref().take(*count).collect();
        let index = indexes.entry(scope.mailbox.folder.key.clone()).or_default();
        match own.into_iter().collect() {
            // Every folder learns despite a setback, or each could cost an attempt of its own.
            Ok(visits) => learned = learned.and(scope.learn(visits, index, SPARE)),
            Err(error) => scope.fail(error),
        }
    }
    learned
}

/// Why the page may lack messages. When no folder could be searched, that is the error.
fn gaps(page: &Page<'_>, indexes: &Indexes, cap: Option<usize>) -> Result<Vec<Error>> {
    let failures: Option<Vec<_>> = page.scopes.iter().map(|scope| scope.failure.as_ref()).collect();
    if let Some(&failure) = failures.as_deref().and_then(<[_]>::first) {
        return Err(failure.clone());
    }
    let mut gaps = Vec::new();
    for scope in &page.scopes {
        let folder = &scope.mailbox.folder;
        let mut note = |what: String, cause: &Error| {
            gaps.push(Error { message: format!("{what}: {cause}"), ..cause.clone() });
        };
        if let Some(cause) = &scope.failure {
            note(format!("{} was not searched", folder.name), cause);
        }
        if let Some(cause) = scope.unreadable.first() {
            note(
                format!(
                    "{} of the messages in {} cannot be read",
                    scope.unreadable.len(),
                    folder.name
                ),
                cause,
            );
        }
        // Yahoo shows only the latest arrivals of a large folder, and says so by a capability.
        if scope.is_capped || cap.is_some_and(|cap| indexes[&folder.key].extent.0 >= cap) {
            let cause = Error::new(Code::Limit, "the server limits how many messages it shows")
                .hint("Move older mail to other folders with the provider's own program.");
            note(format!("older mail in {} may be missing", folder.name), &cause);
        }
    }
    Ok(gaps)
}
