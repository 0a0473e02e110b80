//! What is known about one folder's messages without asking again.
//!
//! Lists run by date, and IMAP only gives out UIDs in order of arrival. A UID's dates and text
//! never change, so what is learned about them holds for as long as the folder's UIDVALIDITY.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use corr_core::query::Filter;

use super::criteria::Day;
use crate::protocol::Uids;
use crate::session::Selection;

const HORIZONS: usize = 16;
/// After this long the whole folder is searched again, in the same flight. That brings back what a
/// server hid for a while, as Yahoo does with the older part of a large folder.
const RECALLED_FOR: Duration = Duration::from_mins(5);

/// The messages that matched a filter, of all those up to `top`. Some may have gone since.
#[derive(Clone)]
pub(super) struct Matches {
    pub(super) uids: Uids,
    pub(super) top: u32,
    /// Those that were left unsearched, because the page was full without them.
    pub(super) pending: Uids,
    /// When the search for them last began afresh.
    pub(super) searched: Instant,
}

impl Matches {
    pub(super) fn none() -> Self {
        Self { uids: Uids::NONE, top: 0, pending: Uids::NONE, searched: Instant::now() }
    }

    pub(super) fn is_old(&self) -> bool {
        self.searched.elapsed() > RECALLED_FOR
    }

    /// These, and every UID that may have come after them up to `top`.
    pub(super) fn up_to(&self, top: u32) -> Uids {
        self.uids.with(&Uids::of_ranges([self.top.saturating_add(1)..=top]))
    }
}

#[derive(Default)]
pub(crate) struct Index {
    pub(super) validity: Option<u32>,
    /// How many messages the folder held when it was last selected, and their greatest UID.
    pub(super) extent: (usize, u32),
    /// Every message, those flagged as deleted included.
    members: Option<Matches>,
    /// The latest search that no flag decides, kept for its further pages.
    latest: Option<(Filter, Matches)>,
    /// Flagged as deleted when last seen. Another client may take the flag off again.
    pub(super) deleted: Uids,
    by_date: BTreeSet<(i64, u32)>,
    dated: Uids,
    /// For some days, the messages known to have arrived earlier. They bound the dates of
    /// messages that were never fetched.
    horizons: BTreeMap<Day, Uids>,
}

impl Index {
    /// Starts afresh if the folder's UIDs now mean other messages.
    pub(crate) fn note_selection(&mut self, selection: &Selection) {
        if !self.is_for(selection.validity) {
            *self = Self { validity: Some(selection.validity), ..Self::default() };
        }
        self.extent = (selection.size, selection.top);
    }

    pub(super) fn matches(&self, filter: &Filter) -> Option<&Matches> {
        if *filter == Filter::ANY {
            return self.members.as_ref();
        }
        self.latest.as_ref().filter(|(latest, _)| latest == filter).map(|(_, matches)| matches)
    }

    pub(super) fn note_matches(&mut self, filter: &Filter, matches: Option<Matches>) {
        if *filter != Filter::ANY {
            self.latest = matches.map(|matches| (filter.clone(), matches));
            return;
        }
        if let Some(Matches { uids, top, .. }) = &matches {
            let gone = self
                .dated
                .without(uids)
                .without(&Uids::of_ranges([top.saturating_add(1)..=u32::MAX]));
            self.forget(&gone);
        }
        self.members = matches;
    }

    /// Drops messages that have left the folder.
    pub(crate) fn forget(&mut self, gone: &Uids) {
        if gone.is_empty() {
            return;
        }
        for matches in
            self.members.iter_mut().chain(self.latest.as_mut().map(|latest| &mut latest.1))
        {
            matches.uids = matches.uids.without(gone);
        }
        let dated = self.dated.without(gone);
        if dated != self.dated {
            self.by_date.retain(|(_, uid)| !gone.contains(*uid));
            self.dated = dated;
        }
    }

    pub(crate) fn is_for(&self, validity: u32) -> bool {
        self.validity == Some(validity)
    }

    pub(super) fn note_dates(&mut self, dates: &[(i64, u32)]) {
        self.by_date.extend(dates.iter().filter(|(_, uid)| !self.dated.contains(*uid)));
        self.dated = self.dated.with(&dates.iter().map(|(_, uid)| *uid).collect());
    }

    /// Seconds and UIDs, from the end of `second` downwards.
    pub(super) fn down_from(&self, second: i64) -> impl Iterator<Item = (i64, u32)> {
        self.by_date.range(..=(second, u32::MAX)).rev().copied()
    }

    /// Those of `uids` whose dates are unknown and could be at or after `second`.
    pub(super) fn possibly_from(&self, second: i64, uids: &Uids) -> Uids {
        self.possibly_since(Day::of_arrivals_from(second), uids.without(&self.dated))
    }

    /// Those of `uids` that no horizon shows to have arrived before `day`.
    pub(super) fn possibly_since(&self, day: Day, uids: Uids) -> Uids {
        self.horizons.range(..=day).fold(uids, |rest, (_, earlier)| rest.without(earlier))
    }

    pub(super) fn has_horizon_by(&self, day: Day) -> bool {
        self.horizons.range(..=day).next().is_some()
    }

    /// Those of `uids` whose dates, known or not, could be within `seconds`.
    pub(super) fn possibly_within(&self, seconds: RangeInclusive<i64>, uids: &Uids) -> Uids {
        let dated = self.down_from(*seconds.end()).take_while(|(at, _)| at >= seconds.start());
        let dated = dated.map(|(_, uid)| uid).filter(|uid| uids.contains(*uid));
        self.possibly_from(*seconds.start(), uids).with(&dated.collect())
    }

    pub(super) fn note_horizon(&mut self, day: Day, earlier: Uids) {
        if self.horizons.len() >= HORIZONS {
            // The latest day serves first pages, and the new one the page at hand.
            self.horizons.pop_first();
        }
        self.horizons.insert(day, earlier);
    }
}
