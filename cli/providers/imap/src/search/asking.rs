//! What the next flight asks in one folder.

use corr_core::query::Filter;

use super::criteria::{Day, keys};
use super::index::{Index, Matches};
use super::scan::{Pace, Scan};
use super::scope::{Question, Scope};
use crate::message;
use crate::protocol::{Command, Uids};
use crate::session::{Along, Query, Visit};

/// Rows are asked for this many new UIDs before it is known whether there are any.
const ARRIVALS: u32 = 64;
/// The most rows that come along with one search, perhaps in vain.
const MOST_ALONG: usize = 500;
/// When the search index leaves no more candidates than this, their rows come with the search.
const LIKELY: usize = 40;

#[derive(Default)]
pub(super) struct Wants {
    pub(super) rows: Uids,
    pub(super) dates: Uids,
    pub(super) horizon: Option<Day>,
    /// The messages to search next.
    pub(super) window: Uids,
    /// How many rows would fill the page, with a few to spare.
    pub(super) page: usize,
    /// Before a folder's UIDs are known: how many of its last messages' dates, beside their rows.
    pub(super) last: Option<usize>,
}

type Searches = Vec<(Question, Command<'static>)>;

impl Scope {
    /// The next flight's visits: none, one, or several that share a slow search.
    pub(super) fn ask(&mut self, mut wants: Wants, index: &Index) -> Vec<Visit> {
        let mut rows = wants.rows.clone();
        let mut shares = if self.has_searched {
            self.shares(&wants.window, None)
        } else {
            self.first_searches(index, &mut rows)
        };
        let divided = self.scan.as_ref().filter(|_| shares.len() > 1);
        let effort = divided.map(|scan| scan.share_effort).unwrap_or_default();
        let mut last = shares.pop().unwrap_or_default();
        if let Some(day) = wants.horizon {
            self.horizons_asked.push(day);
            let top = self.candidates.top().max(self.pending().top());
            // Within an earlier horizon, the server need not look at the whole folder again.
            let open = index.possibly_since(day, Uids::of_ranges([1..=top]));
            let since = match open.in_commands().as_slice() {
                [set] if index.has_horizon_by(day) => format!("UID {set} {}", day.key("SINCE")),
                _ => day.key("SINCE"),
            };
            last.push((Question::Horizon(day, top), Command::new(since)));
        }
        let along = self.along(wants.page, &rows);
        let mut visits = Vec::new();
        for share in shares.into_iter().chain([last]) {
            self.questions.extend(share.iter().map(|(question, _)| *question));
            let searches = share.into_iter().map(|(question, criteria)| {
                let along = along.clone().filter(|_| matches!(question, Question::Matches));
                Query { criteria, along }
            });
            let searches = searches.collect();
            visits.push(Visit { searches, effort, ..Visit::to(&self.mailbox.name) });
        }
        wants.dates = wants.dates.without(&rows);
        let last = visits.pop().unwrap_or_default().fetch(rows, message::row());
        let mut last = last.fetch(wants.dates.clone(), message::DATES);
        if let (Some(dates), (size @ 1.., _)) = (wants.last, index.extent) {
            last.guesses.push(Command::fetch_last(dates, size, message::DATES));
            last.guesses.push(Command::fetch_last(wants.page, size, &message::row()));
        }
        self.asked = wants;
        visits.extend(Some(last).filter(|it| !it.searches.is_empty() || !it.fetches.is_empty()));
        visits
    }

    /// The rows that a search brings, unless `rows` already has the index's few candidates.
    fn along(&self, page: usize, rows: &Uids) -> Option<Along> {
        let has_rows = !self.is_known() && !rows.is_empty();
        (self.filter != Filter::ANY && !has_rows).then(|| Along {
            items: message::row(),
            most: page.min(MOST_ALONG),
            // Only a window bounds what would be sorted.
            wants_latest: self.pace.is_some_and(Pace::has_windows),
        })
    }

    /// The searches that begin to find the folder's matches. Adds the `rows` that they may find.
    fn first_searches(&mut self, index: &Index, rows: &mut Uids) -> Vec<Searches> {
        let (is_list, members) = (self.filter == Filter::ANY, index.matches(&Filter::ANY));
        if is_list && let Some(Matches { top, .. }) = self.recalled {
            let arrivals = top.saturating_add(1)..=top.saturating_add(ARRIVALS);
            *rows = rows.with(&Uids::of_ranges([arrivals]));
        }
        let survey = (Question::Members, Command::new("ALL"));
        let mut searches = match (self.trusted().cloned(), self.pace, members) {
            (Some(Matches { top, pending, .. }), pace, _) => {
                let known = members.map_or_else(|| Uids::of_ranges([1..=top]), |it| it.up_to(top));
                self.scan = pace.map(|pace| Scan::new(pace, known, pending));
                vec![self.within(&format!("{}:*", top.saturating_add(1)))]
            }
            (None, Some(pace), Some(members)) => {
                let mut shares = self.first_window(pace, members, index, rows);
                if let Some(last) = shares.last_mut().filter(|_| members.is_old()) {
                    last.push(survey);
                }
                return shares;
            }
            (None, Some(pace), None) if pace.has_windows() && !self.has_surveyed => {
                self.has_surveyed = true;
                vec![survey]
            }
            _ => vec![(Question::Matches, self.criteria())],
        };
        if is_list && (self.trusted().is_none() || !index.deleted.is_empty()) {
            searches.push((Question::Deleted, Command::new("DELETED")));
        }
        vec![searches]
    }

    fn first_window(
        &mut self,
        pace: Pace,
        members: &Matches,
        index: &Index,
        rows: &mut Uids,
    ) -> Vec<Searches> {
        let ruled_out = self.ruled_out.take().filter(|(validity, _)| index.is_for(*validity));
        let ruled_out = ruled_out.map(|(_, uids)| uids).unwrap_or_default();
        let top = members.top.max(index.extent.1).max(ruled_out.top());
        let known = members.up_to(top);
        let scan = self.scan.insert(Scan::new(pace, known.clone(), known.without(&ruled_out)));
        let window = scan.window(&scan.pending, 1);
        if scan.is_plain(&window) {
            self.scan = None;
            return vec![vec![(Question::Matches, self.criteria())]];
        }
        if window.len() <= LIKELY {
            *rows = rows.with(&window);
        }
        self.shares(&window, Some(top))
    }

    /// Each connection's searches for a window, and for whatever has arrived after `top`.
    fn shares(&mut self, window: &Uids, top: Option<u32>) -> Vec<Searches> {
        let shares = self.scan.as_mut().map(|scan| scan.take(window)).unwrap_or_default();
        let mut shares: Vec<Vec<_>> =
            shares.iter().map(|sets| sets.iter().map(Uids::to_string).collect()).collect();
        if let Some(later) = top.map(|top| format!("{}:*", top.saturating_add(1))) {
            match shares.last_mut().and_then(|sets| sets.last_mut()) {
                Some(set) => *set = format!("{set},{later}"),
                None => shares.push(vec![later]),
            }
        }
        shares.iter().map(|sets| sets.iter().map(|set| self.within(set)).collect()).collect()
    }

    fn within(&self, uids: &str) -> (Question, Command<'static>) {
        (Question::Matches, Command::new(format_args!("UID {uids} ")).then(self.criteria()))
    }

    fn criteria(&self) -> Command<'static> {
        if self.filter == Filter::ANY {
            Command::new("ALL")
        } else {
            Command::new("UNDELETED ").then(keys(&self.filter))
        }
    }
}
