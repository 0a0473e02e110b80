//! Searches folders together, in order of position, until the page is full.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use corr_core::mail::ports::{Found, Search};
use corr_core::mail::{FolderKey, Summary};
use corr_core::query::{Filter, Term};
use corr_core::{Code, Error, Result};
use corr_index::RuledOut;

use crate::order::{Rank, Walk};
use crate::sieve::Sieve;
use crate::store::{Mailbox, Store};

/// The most messages that are examined before looking whether the page is full.
const BATCH: usize = 1024;
const GAPS: usize = 20;

/// For some folders, a filter and what the search index rules out for it.
pub(crate) type Verdicts = HashMap<FolderKey, (Filter, RuledOut)>;

struct Source<'a> {
    mailbox: &'a Mailbox,
    walk: Walk<'a>,
    sieve: Sieve<'a>,
}

impl Store {
    pub(crate) fn search(
        &self,
        search: &Search,
        verdicts: &Verdicts,
        cancelled: &AtomicBool,
    ) -> Result<Found> {
        // A file that was changed in place has a new id, which only a new listing shows.
        for _ in 0..2 {
            if let (found, false) = self.search_once(search, verdicts, cancelled)? {
                return Ok(found);
            }
        }
        Ok(self.search_once(search, verdicts, cancelled)?.0)
    }

    /// Also tells whether a listed file turned out to be gone.
    fn search_once(
        &self,
        search: &Search,
        verdicts: &Verdicts,
        cancelled: &AtomicBool,
    ) -> Result<(Found, bool)> {
        let tree = self.tree()?;
        let mut plan = Vec::new();
        for (folder, filter) in search.filter.per_folder(&tree.folders) {
            plan.push((self.mailbox(&tree, &folder.key)?, filter));
        }
        let (mut sources, mut gaps) = (Vec::new(), tree.gaps);
        for (mailbox, filter) in &plan {
            match Walk::new(mailbox, search.below.as_ref()) {
                Ok(mut walk) => {
                    walk.floor = floor(filter);
                    gaps.extend(walk.listing.gaps.iter().cloned());
                    let verdict = verdicts.get(&mailbox.folder.key).filter(|(of, _)| of == filter);
                    let sieve = Sieve::new(filter, verdict.map(|(_, ruled_out)| ruled_out));
                    sources.push(Source { mailbox, walk, sieve });
                }
                Err(error) if plan.len() == 1 => return Err(error),
                Err(error) => gaps.push(error),
            }
        }

        let (mut messages, mut more, mut vanished) = (Vec::new(), false, false);
        let mut batch = search.limit.saturating_add(1).min(BATCH);
        while !more && !cancelled.load(Ordering::Relaxed) {
            let examined = examine_next(&mut sources, batch, cancelled);
            if examined.is_empty() {
                break;
            }
            for outcome in examined {
                match outcome {
                    Ok(None) => {}
                    Ok(Some(_)) if messages.len() == search.limit => {
                        more = true;
                        break;
                    }
                    Ok(Some(summary)) => messages.push(*summary),
                    Err(error) if error.code == Code::NotFound => vanished = true,
                    Err(error) if gaps.last() == Some(&error) => {}
                    Err(error) => gaps.push(error),
                }
            }
            batch = (batch * 2).min(BATCH);
        }
        if gaps.len() > GAPS {
            let rest = gaps.drain(GAPS..).count();
            gaps.push(Error::new(Code::Local, format!("{rest} more files cannot be read")));
        }
        Ok((Found { messages, more, unevaluated: Filter::ANY, gaps }, vanished))
    }
}

/// The outcome for each of the next `count` messages of all the folders, the greatest first.
fn examine_next(
    sources: &mut [Source],
    count: usize,
    cancelled: &AtomicBool,
) -> Vec<Result<Option<Box<Summary>>>> {
    let ahead: Vec<_> = sources.iter().map(|source| source.walk.peek(count, cancelled)).collect();
    let mut merged: Vec<Rank> = ahead.concat();
    merged.sort_by_key(|rank| Reverse(*rank));
    merged.truncate(count);
    let mut outcomes = Vec::new();
    for (source, mut ranks) in sources.iter_mut().zip(ahead) {
        ranks.retain(|rank| Some(rank) >= merged.last());
        let Some(last) = ranks.last() else { continue };
        source.walk.pass(*last);
        let ids: Vec<_> = ranks.iter().map(|rank| rank.id).collect();
        let sifted = source.mailbox.each("read", &ids, |stored| source.sieve.sift(stored));
        for (rank, mut outcome) in ranks.into_iter().zip(sifted) {
            // They differ only for a file that could not be read when the order was made.
            if let Ok(Some(summary)) = &mut outcome {
                summary.position.second = rank.second;
            }
            outcomes.push((rank, outcome));
        }
    }
    outcomes.sort_by_key(|(rank, _)| Reverse(*rank));
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// A second that no match is older than.
fn floor(filter: &Filter) -> i64 {
    let floor = match filter {
        Filter::Term(Term::Since(time)) => Some(time.as_second()),
        Filter::And(parts) => parts.iter().map(floor).max(),
        Filter::Or(parts) => parts.iter().map(floor).min(),
        _ => None,
    };
    floor.unwrap_or(i64::MIN)
}
