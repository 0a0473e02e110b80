//! One folder's part in a search, and what the server's answers teach.

use std::collections::HashMap;

use corr_core::mail::Summary;
use corr_core::query::{Filter, Term};
use corr_core::{Code, Error};

use super::asking::Wants;
use super::criteria::Day;
use super::index::{Index, Matches};
use super::scan::{Pace, Scan};
use crate::catalog::Mailbox;
use crate::message::{self, Id};
use crate::protocol::{Fetched, Uids};
use crate::session::Visited;

/// Why a search must start again.
pub(super) enum Setback {
    /// What was known about a folder no longer holds.
    Outdated,
    CharsetRefused,
}

/// What a search in flight is for.
#[derive(Clone, Copy)]
pub(super) enum Question {
    Matches,
    /// Which messages there are, so that they can be searched in windows.
    Members,
    Deleted,
    /// Which messages up to this UID arrived on or after the day.
    Horizon(Day, u32),
}

pub(super) struct Scope {
    pub(super) mailbox: Mailbox,
    /// As the server evaluates it.
    pub(super) filter: Filter,
    /// `None` where the folder is searched whole.
    pub(super) pace: Option<Pace>,
    /// What the search index rules out, under this UIDVALIDITY.
    pub(super) ruled_out: Option<(u32, Uids)>,
    pub(super) scan: Option<Scan>,
    pub(super) has_surveyed: bool,
    validity: Option<u32>,
    /// What an earlier search found, so that only later arrivals need searching.
    pub(super) recalled: Option<Matches>,
    /// Whether [`Self::recalled`] only serves to predict the page.
    is_stale: bool,
    pub(super) has_searched: bool,
    /// What this search has found, for its further pages.
    matches: Matches,
    /// The messages that match, as far as is known.
    pub(super) candidates: Uids,
    pub(super) rows: HashMap<u32, Summary>,
    pub(super) horizons_asked: Vec<Day>,
    /// Why the folder could not be searched.
    pub(super) failure: Option<Error>,
    pub(super) unreadable: Vec<Error>,
    pub(super) is_capped: bool,
    pub(super) asked: Wants,
    pub(super) questions: Vec<Question>,
}

impl Scope {
    pub(super) fn new(mailbox: Mailbox, filter: Filter, index: &Index, is_continued: bool) -> Self {
        let recalled =
            index.matches(&filter).filter(|_| is_continued || filter == Filter::ANY).cloned();
        Self {
            candidates: recalled
                .as_ref()
                .map(|known| known.uids.without(&index.deleted))
                .unwrap_or_default(),
            mailbox,
            filter,
            validity: index.validity,
            is_stale: recalled.as_ref().is_some_and(Matches::is_old),
            recalled,
            pace: None,
            ruled_out: None,
            scan: None,
            has_surveyed: false,
            has_searched: false,
            matches: Matches::none(),
            rows: HashMap::new(),
            horizons_asked: Vec::new(),
            failure: None,
            unreadable: Vec::new(),
            is_capped: false,
            asked: Wants::default(),
            questions: Vec::new(),
        }
    }

    /// Whether [`Self::candidates`] is worth predicting a page from.
    pub(super) fn is_known(&self) -> bool {
        self.has_searched || self.recalled.is_some()
    }

    pub(super) fn trusted(&self) -> Option<&Matches> {
        self.recalled.as_ref().filter(|_| !self.is_stale)
    }

    /// The messages that may match and have not been searched.
    pub(super) fn pending(&self) -> &Uids {
        static NONE: Uids = Uids::NONE;
        self.scan.as_ref().map_or(&NONE, |scan| &scan.pending)
    }

    /// Takes in the outcomes of the visits that [`Self::ask`] gave.
    pub(super) fn learn(
        &mut self,
        mut visits: Vec<Visited>,
        index: &mut Index,
        spare: usize,
    ) -> Result<(), Setback> {
        for Visited { selection, .. } in &visits {
            index.note_selection(selection);
            if *self.validity.get_or_insert(selection.validity) != selection.validity {
                return Err(Setback::Outdated);
            }
        }
        self.learn_hits(&mut visits, index)?;
        // The last visit made the fetches, and the others may have brought their hits.
        let all = visits.into_iter().reduce(|mut earlier, mut later| {
            earlier.messages.append(&mut later.messages);
            later.messages = earlier.messages;
            later
        });
        let missing = all.map_or(0, |visited| self.learn_messages(visited, index));
        if missing > spare && self.trusted().is_some() {
            // Much has gone, and one search finds out faster than fetching page after page.
            index.note_matches(&self.filter, None);
            return Err(Setback::Outdated);
        }
        Ok(())
    }

    fn learn_hits(&mut self, visits: &mut [Visited], index: &mut Index) -> Result<(), Setback> {
        let seen_top = visits.iter().map(|visited| visited.selection.top).min().unwrap_or(0);
        let answers = visits.iter_mut().flat_map(|visited| std::mem::take(&mut visited.hits));
        let mut found = None::<Uids>;
        for (question, hits) in std::mem::take(&mut self.questions).into_iter().zip(answers) {
            match (question, hits.uids) {
                _ if hits.charset_refused => return Err(Setback::CharsetRefused),
                (Question::Matches, Ok(uids)) => {
                    self.is_capped |= hits.is_partial;
                    found = Some(found.unwrap_or_default().with(&uids));
                }
                (Question::Matches, Err(error)) => self.fail(error),
                (Question::Deleted, Ok(uids)) => index.deleted = uids,
                (Question::Members, Ok(uids)) if !hits.is_partial => {
                    let top = uids.top().max(seen_top);
                    index
                        .note_matches(&Filter::ANY, Some(Matches { uids, top, ..Matches::none() }));
                }
                (Question::Horizon(day, top), Ok(later)) if !hits.is_partial => {
                    index.note_horizon(day, Uids::of_ranges([1..=top]).without(&later));
                }
                // Without these the page only costs more work.
                (Question::Deleted | Question::Members | Question::Horizon(..), _) => {}
            }
        }
        if let Some(found) = found.filter(|_| self.failure.is_none()) {
            self.learn_matches(&found, seen_top, index);
        }
        Ok(())
    }

    fn learn_matches(&mut self, found: &Uids, seen_top: u32, index: &mut Index) {
        if std::mem::replace(&mut self.has_searched, true) {
            self.candidates = self.candidates.with(found);
        } else {
            // Only the first search reaches to the end of the folder.
            self.matches = self.trusted().cloned().unwrap_or_else(Matches::none);
            let scanned_top = self.scan.as_ref().map_or(0, Scan::top);
            self.matches.top = self.matches.top.max(found.top()).max(seen_top).max(scanned_top);
            self.candidates = self.matches.uids.with(found);
            if self.filter == Filter::ANY {
                self.candidates = self.candidates.without(&index.deleted);
            }
        }
        self.matches.uids = self.matches.uids.with(found);
        self.matches.pending = self.pending().clone();
        let can_change =
            self.filter.terms().iter().any(|(term, _)| matches!(term, Term::Marked(_)));
        if !can_change && !self.is_capped {
            index.note_matches(&self.filter, Some(self.matches.clone()));
        }
    }

    /// Returns how many of the messages asked for are no longer there.
    fn learn_messages(&mut self, mut visited: Visited, index: &mut Index) -> usize {
        let Wants { rows, dates, .. } = std::mem::take(&mut self.asked);
        let brought = |has: fn(&Fetched) -> bool| -> Uids {
            let all = visited.messages.iter();
            let matches = all.filter(|(uid, it)| has(it) && self.candidates.contains(**uid));
            matches.map(|(uid, _)| *uid).collect()
        };
        let rows = rows.with(&brought(|it| it.size.is_some() && it.header.is_some()));
        let dates = dates.with(&brought(|it| it.header.is_some()));
        let deleted = visited.messages.iter().filter(|(_, message)| message.is_deleted());
        let deleted: Uids = deleted.map(|(uid, _)| *uid).collect();
        let (mut seconds, mut gone, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for uid in rows.with(&dates).iter() {
            let id = Id { validity: visited.selection.validity, uid };
            let second = visited.take(uid).and_then(|message| {
                if !rows.contains(uid) {
                    return message::second(&message);
                }
                let summary = message::summary(&self.mailbox.folder, id, &message)?;
                Ok(self.rows.entry(uid).or_insert(summary).position.second)
            });
            match second {
                Ok(second) => seconds.push((second, uid)),
                Err(error) if error.code == Code::NotFound => gone.push(uid),
                Err(error) => {
                    unreadable.push(uid);
                    self.unreadable.push(error);
                }
            }
        }
        let missing = gone.len();
        self.candidates =
            self.candidates.without(&gone.iter().chain(&unreadable).copied().collect());
        index.note_dates(&seconds);
        index.forget(&Uids::from_iter(gone).without(&deleted));
        index.deleted = index.deleted.with(&deleted);
        missing
    }

    pub(super) fn fail(&mut self, error: Error) {
        (self.failure, self.has_searched, self.candidates) = (Some(error), true, Uids::default());
        self.scan = None;
    }
}
