//! Lists and searches, in order of date.
//!
//! One request asks for the folders, the matches and, by a back-reference, their rows. That nearly
//! always settles the page. Further requests read only dates, until [`walk`] is sure of it.

mod criteria;
mod lane;
mod late;
mod walk;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use corr_core::mail::ports::{Found, Search};
use corr_core::mail::{Position, Summary};
use corr_core::query::Filter;
use corr_core::{Code, Error, Result};
use parking_lot::Mutex;
use serde_json::Value;

use self::criteria::Reach;
use self::lane::{DATED, Lane};
use self::walk::{LATE, Walk};
use crate::api::Answer;
use crate::email::{self, Email};
use crate::mailboxes::Mailboxes;
use crate::refusal::Refusal;
use crate::{Jmap, api, read};

const ATTEMPTS: usize = 8;
/// Rows fetched beyond the page, so that a few out of order cost no further request.
const SPARE: usize = 5;
/// How many dates are read at first. Each further request reads twice as many.
const DATES: usize = 256;
const WALKS: usize = 4;

#[derive(Default)]
pub(crate) struct Memory {
    /// The latest searches that have a next page.
    walks: Mutex<Vec<Walk>>,
    /// Sorting by a message's own date is optional (RFC 8621, section 4.4.2).
    sorts_by_arrival: AtomicBool,
}

enum Setback {
    /// The folders or the results have changed.
    Outdated,
    Refused(Refusal),
}

struct Attempt<'a> {
    jmap: &'a Jmap,
    search: &'a Search,
    reach: Reach,
    mailboxes: Arc<Mailboxes>,
    rows: HashMap<String, Email>,
}

pub(crate) async fn run(jmap: &Jmap, search: &Search) -> Result<Found> {
    let mut reach = Reach::Headers;
    for _ in 0..ATTEMPTS {
        let mailboxes = jmap.known_mailboxes().await?;
        match (Attempt { jmap, search, reach, mailboxes, rows: HashMap::new() }).run().await? {
            Ok(found) => return Ok(found),
            Err(Setback::Outdated) => {}
            Err(Setback::Refused(refusal)) => match refusal.kind() {
                "unsupportedSort" if !jmap.searches.sorts_by_arrival.swap(true, Relaxed) => {}
                "unsupportedFilter" => reach = reach.less().ok_or(refusal)?,
                _ => return Err(refusal.into()),
            },
        }
    }
    Err(Error::new(Code::Provider, "the mailbox kept changing during the search")
        .hint("Try again."))
}

impl Attempt<'_> {
    async fn run(mut self) -> Result<Result<Found, Setback>> {
        let Search { filter, below, limit } = self.search;
        let (period, limit) = (filter.period(), (*limit).max(1));
        let unevaluated = self.reach.unevaluated(filter);
        let mut found = Found { messages: Vec::new(), more: false, unevaluated, gaps: Vec::new() };
        let Some(conditions) = self.conditions() else {
            self.mailboxes = self.jmap.current_mailboxes().await?;
            return Ok(if self.conditions().is_none() {
                Ok(found)
            } else {
                Err(Setback::Outdated)
            });
        };
        let mut walk = self.walk(conditions.clone(), period.end);
        let end = Position { second: period.end, tie: String::new() };
        walk.keep_below(below.clone().map_or(end.clone(), |below| below.min(end)));

        // Whole rows are worth asking for only where the page is likely to start.
        let is_near = below.is_none() || walk.lanes[0].read > 0;
        let mut rows = is_near.then_some(limit.saturating_add(SPARE));
        let (mut dates, mut end) = (DATES, (walk.lanes.len() > LATE).then_some(period.end));
        found.more = loop {
            if let Err(setback) = self.step(&mut walk, rows.take(), &mut dates, end.take()).await? {
                return Ok(Err(setback));
            }
            if self.conditions().as_ref() != Some(&conditions) {
                return Ok(Err(Setback::Outdated));
            }
            if let Some(more) = walk.more(period.start, limit) {
                break more;
            }
        };
        let page: Vec<_> = walk.leaders(period.start).take(limit).collect();
        self.fetch_missing(page.iter().map(|(_, id)| id.as_str())).await?;
        found.messages.extend(page.iter().filter_map(|(position, id)| self.summary(position, id)));
        if found.more && found.messages.is_empty() {
            return Ok(Err(Setback::Outdated));
        }
        if found.more {
            let mut walks = self.jmap.searches.walks.lock();
            walks.insert(0, walk);
            walks.truncate(WALKS);
        }
        Ok(Ok(found))
    }

    fn conditions(&self) -> Option<Value> {
        self.reach.conditions(&self.search.filter, &self.mailboxes.folders)
    }

    /// The walk of the page before, or a new one.
    fn walk(&self, conditions: Value, end: i64) -> Walk {
        let memory = &self.jmap.searches;
        let mut walks = memory.walks.lock();
        let below = self.search.below.as_ref();
        let serves = |walk: &Walk| below.is_some_and(|at| walk.serves(&conditions, at));
        if let Some(place) = walks.iter().position(serves) {
            return walks.remove(place);
        }
        let by_arrival = memory.sorts_by_arrival.load(Relaxed);
        let parts = self.reach.around(&conditions, end).filter(|_| !by_arrival);
        let parts = parts.map_or_else(|| vec![conditions.clone()], Vec::from);
        Walk::new(conditions, parts.into_iter().map(|part| Lane::new(part, by_arrival)).collect())
    }

    /// Reads so many whole `rows`, or else so many `dates`. With the search's `end`, it also looks
    /// for the [`late`] arrivals.
    async fn step(
        &mut self,
        walk: &mut Walk,
        rows: Option<usize>,
        dates: &mut usize,
        end: Option<i64>,
    ) -> Result<Result<(), Setback>> {
        let api = &self.jmap.api;
        let (most, objects) =
            (read::rows_at_once(self.jmap).await?, api.session().await?.objects_in_get);
        // The page before has left the start of this one.
        let left: Vec<_> = walk.leaders(i64::MIN).take(rows.unwrap_or(0).min(most)).collect();
        let (count, get) = if let Some(rows) = rows {
            ((rows - left.len()).clamp(1, most), email::row(None))
        } else {
            let count = objects.min(*dates);
            *dates = count * 2;
            (count, email::only(DATED))
        };
        let (place, mut calls) = (walk.next_lane().unwrap_or(0), vec![Mailboxes::call()]);
        walk.lanes[place].ask(&mut calls, walk.lanes[place].read, count, get);
        if end.is_some() {
            late::ask(&walk.lanes[LATE], &mut calls, objects);
        }
        if !left.is_empty() {
            calls.push(read::get(email::row(None), left.iter().map(|(_, id)| id.as_str())));
        }
        let mut answers = api.read_all(calls).await?.into_iter();

        let current = self.jmap.note_mailboxes(api::next(&mut answers)?).await?;
        let has_same_folders =
            std::mem::replace(&mut self.mailboxes, current).folders == self.mailboxes.folders;
        let accepted = |query: Answer| {
            query.map_err(|refusal| {
                if has_same_folders { Setback::Refused(refusal) } else { Setback::Outdated }
            })
        };
        let query = match accepted(api::next(&mut answers)?) {
            Ok(query) if walk.lanes[place].holds(&query) => query,
            other => return Ok(other.and(Err(Setback::Outdated))),
        };
        let emails = Email::all(api::next(&mut answers)??)?;
        walk.pass(place, api::window(&query, walk.lanes[place].read, count)?, &emails);
        if rows.is_some() {
            self.rows.extend(emails);
        }
        if let Some(end) = end {
            match (accepted(api::next(&mut answers)?), api::next(&mut answers)?) {
                (Err(setback), _) => return Ok(Err(setback)),
                (Ok(query), emails) => {
                    if !late::locate(api, walk, end, &query, emails).await? {
                        return Ok(Err(Setback::Outdated));
                    }
                }
            }
        }
        if let Some(left) = answers.next() {
            self.rows.extend(Email::all(left?)?);
        }
        Ok(Ok(()))
    }

    async fn fetch_missing(&mut self, ids: impl Iterator<Item = &str>) -> Result<()> {
        let missing: Vec<_> = ids.filter(|id| !self.rows.contains_key(*id)).collect();
        for some in missing.chunks(read::rows_at_once(self.jmap).await?) {
            let call = read::get(email::row(None), some.iter().copied());
            self.rows.extend(Email::all(self.jmap.api.read_one(call).await?)?);
        }
        Ok(())
    }

    /// `None` for a message that has left the folders searched.
    fn summary(&self, position: &Position, id: &str) -> Option<Summary> {
        let (email, all) = (self.rows.get(id)?, &self.mailboxes.folders);
        let own = all.iter().filter(|folder| email.is_in(&folder.key));
        let searched = own.filter(|folder| self.search.filter.within(folder, all) != Filter::NONE);
        let summary = email.summary(searched.cloned().collect()).ok()?;
        self.jmap.recent.note_blob(&email.0);
        Some(Summary { position: position.clone(), ..summary })
    }
}
