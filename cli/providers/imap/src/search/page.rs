//! Works out which messages make up a page, and what must still be asked to be sure of it.
//!
//! The leaders are the latest matches whose dates are known. The page is certain once no match of
//! unknown date could come before the last leader, nor any message that is still unsearched, and every
//! leader's row has been fetched.

use std::cmp::Reverse;
use std::collections::HashMap;

use corr_core::mail::ports::Search;
use corr_core::mail::{FolderKey, Position, Role, Summary};
use corr_core::query::Filter;

use super::asking::Wants;
use super::criteria::{Day, Period};
use super::index::Index;
use super::scope::Scope;
use crate::message::position;
use crate::protocol::Uids;

/// Rows fetched beyond the page, so that a few messages may vanish without costing a trip.
pub(super) const SPARE: usize = 3;
/// Up to this many matches beyond a page, fetching their rows beats fetching their dates first.
const FEW: usize = 50;
/// How many dates are fetched from a folder at first, and at most.
const DATES: (usize, usize) = (500, 16_000);
/// A horizon is laid this many messages beyond the page, to serve the next pages too.
const LOOKAHEAD: usize = 225;
/// A window is at least and at most this many times what has been searched before it.
const GROWTH: (usize, usize) = (2, 40);
/// The first horizon costs a look at every message's date, so it is laid this far beyond the page.
const FAR_SECONDS: i64 = 90 * 24 * 3600;

pub(super) type Indexes = HashMap<FolderKey, Index>;

struct Leader {
    second: i64,
    uid: u32,
    scope: usize,
}

pub(super) struct Page<'a> {
    pub(super) scopes: Vec<Scope>,
    search: &'a Search,
    period: Period,
    /// Whether an All Mail view repeats the other folders' messages. Whole seconds are fetched
    /// then, so that a message's copies are never on two pages.
    has_copies: bool,
    /// How many leaders it should take to fill the page.
    wanted: usize,
    dates_at_once: usize,
    has_guessed: bool,
}

impl<'a> Page<'a> {
    /// Every scope must have an index in what the methods are given.
    pub(super) fn new(mut scopes: Vec<Scope>, search: &'a Search, period: Period) -> Self {
        // The order of scopes breaks ties as positions do.
        scopes.sort_by(|one, other| one.mailbox.folder.key.cmp(&other.mailbox.folder.key));
        let has_all = scopes.iter().any(|scope| scope.mailbox.folder.role == Some(Role::All));
        let has_copies = has_all && scopes.len() > 1;
        let wanted = search.limit.clamp(1, usize::MAX >> 8) * if has_copies { 2 } else { 1 };
        let dates_at_once = (2 * wanted).clamp(DATES.0, DATES.1);
        Self { scopes, search, period, has_copies, wanted, dates_at_once, has_guessed: false }
    }

    /// What to ask in each scope next.
    pub(super) fn wants(&mut self, indexes: &Indexes) -> Vec<Wants> {
        let nothing = || Wants { page: self.wanted + SPARE, ..Wants::default() };
        let mut wants: Vec<_> = self.scopes.iter().map(|_| nothing()).collect();
        if self.scopes.iter().all(Scope::is_known) {
            let leaders = self.leaders(indexes, self.wanted + LOOKAHEAD);
            self.want_messages(&mut wants, &leaders, indexes);
            if self.scopes.iter().all(|scope| scope.has_searched) {
                self.want_windows(&mut wants, &leaders, indexes);
            }
        } else if let ([scope], None) = (self.scopes.as_slice(), &self.search.below)
            && scope.filter == Filter::ANY
        {
            wants[0].last = Some(self.dates_at_once);
        }
        wants
    }

    /// Searches on until one match more than the page is known, and after that only what could
    /// still come before the page's end. Dates need not follow UIDs, so a horizon tells which.
    fn want_windows(&self, wants: &mut [Wants], leaders: &[Leader], indexes: &Indexes) {
        if self.scopes.iter().all(|scope| scope.pending().is_empty()) {
            return;
        }
        let undated = |from| self.rivals(indexes, from).iter().map(Uids::len).sum::<usize>();
        let found = leaders.len() + undated(self.period.since);
        let enough = self.wanted.max(self.first(leaders, self.wanted).len()) + 1;
        let end = match leaders.get(self.wanted - 1) {
            _ if found < enough => self.period.since,
            Some(last) if undated(last.second) == 0 => last.second,
            _ => return,
        };
        // Half as much again as the matches so far promise.
        let growth =
            (3 * enough.saturating_sub(found) / 2 / found.max(1)).clamp(GROWTH.0, GROWTH.1);
        for (wants, scope) in wants.iter_mut().zip(&self.scopes) {
            let Some(scan) = scope.scan.as_ref().filter(|it| !it.pending.is_empty()) else {
                continue;
            };
            let index = &indexes[&scope.mailbox.folder.key];
            let open = index.possibly_within(end..=self.start(), &scan.pending);
            let near = Day::of_arrivals_from(end);
            let far = Day::of_arrivals_from(end.saturating_sub(FAR_SECONDS));
            let day = if index.has_horizon_by(near) { near } else { far };
            match Some(day).filter(|day| end > i64::MIN && !scope.horizons_asked.contains(day)) {
                Some(day) if open.len() > scan.size(0) / 2 => {
                    wants.horizon.get_or_insert(day);
                }
                _ => wants.window = scan.window(&open, growth),
            }
        }
    }

    /// The rows and dates of the matches so far.
    fn want_messages(&mut self, wants: &mut [Wants], leaders: &[Leader], indexes: &Indexes) {
        let last = leaders.get(self.wanted - 1).map(|leader| leader.second);
        let rivals = self.rivals(indexes, last.unwrap_or(self.period.since));
        let are_few = rivals.iter().map(Uids::len).sum::<usize>() <= self.wanted + FEW;
        let lacks_row = |leader: &Leader| !self.scopes[leader.scope].rows.contains_key(&leader.uid);
        if rivals.iter().all(Uids::is_empty)
            && !self.first(leaders, self.wanted).iter().any(lacks_row)
        {
            return;
        }
        let mut guesses = if self.has_guessed { 0 } else { 4 * self.wanted + FEW };
        let leading = self.first(leaders, self.wanted + SPARE);
        for (at, (wants, rivals)) in wants.iter_mut().zip(rivals).enumerate() {
            let own = || leading.iter().filter(|leader| leader.scope == at);
            wants.rows =
                own().filter(|leader| lacks_row(leader)).map(|leader| leader.uid).collect();
            if are_few {
                wants.rows = wants.rows.with(&rivals);
                continue;
            }
            if rivals.len() > self.dates_at_once {
                let days = last.and(leaders.last()).map(|far| far.second).into_iter().chain(last);
                let asked = &self.scopes[at].horizons_asked;
                // The far horizon is tried once. After that only the page's own counts.
                let mut days = days.map(Day::of_arrivals_from).skip(asked.len().min(1));
                wants.horizon = days.next().filter(|day| !asked.contains(day));
            }
            if wants.horizon.is_none() {
                // Later arrivals are mostly later in date, so this guess usually saves a trip.
                let known: Uids = own().map(|leader| leader.uid).collect();
                let guess =
                    rivals.with(&known).highest(guesses.min(self.wanted + SPARE)).without(&known);
                guesses -= guess.len();
                wants.rows = wants.rows.with(&guess);
                wants.dates = rivals.highest(self.dates_at_once);
            }
        }
        if wants.iter().any(|wants| !wants.dates.is_empty()) {
            self.dates_at_once = (self.dates_at_once << u8::from(self.has_guessed)).min(DATES.1);
            self.has_guessed = true;
        }
    }

    /// The page and whether more may follow, once nothing is wanted. `None` means that copies left
    /// it short, and that more is wanted after all.
    pub(super) fn finish(&mut self, indexes: &Indexes) -> Option<(Vec<Summary>, bool)> {
        let leaders = self.leaders(indexes, self.wanted + LOOKAHEAD);
        let page = self.first(&leaders, self.wanted);
        let undated = self.rivals(indexes, self.period.since).iter().any(|uids| !uids.is_empty());
        let more =
            undated || page.len() < leaders.len() || leaders.len() >= self.wanted + LOOKAHEAD;
        let rows = page.iter().filter_map(|leader| self.scopes[leader.scope].rows.get(&leader.uid));
        let mut messages =
            if self.has_copies { without_copies(rows) } else { rows.cloned().collect() };
        messages.retain(|message| self.is_below(&message.position));
        if more && self.has_copies && messages.len() < self.search.limit {
            self.wanted *= 2;
            return None;
        }
        messages.sort_by(|one, other| other.position.cmp(&one.position));
        let more = more || messages.len() > self.search.limit;
        messages.truncate(self.search.limit);
        Some((messages, more))
    }

    /// The latest second that the page can have.
    fn start(&self) -> i64 {
        let below = self.search.below.as_ref().map_or(i64::MAX, |below| below.second);
        below.min(self.period.before.saturating_sub(1))
    }

    fn is_below(&self, position: &Position) -> bool {
        self.search.below.as_ref().is_none_or(|below| position < below)
    }

    /// At least the `count` latest matches of known date, if there are so many, the latest first.
    fn leaders(&self, indexes: &Indexes, count: usize) -> Vec<Leader> {
        let below = self.search.below.as_ref().map_or(i64::MAX, |below| below.second);
        let mut leaders = Vec::new();
        for (at, scope) in
            self.scopes.iter().enumerate().filter(|(_, scope)| !scope.candidates.is_empty())
        {
            let key = &scope.mailbox.folder.key;
            let dated = indexes[key]
                .down_from(self.start())
                .take_while(|(second, _)| *second >= self.period.since);
            let matches = dated.filter(|&(second, uid)| {
                scope.candidates.contains(uid)
                    && (second < below
                        || self.has_copies
                        || self.is_below(&position(second, uid, key)))
            });
            let mut previous = None;
            let taken = matches.enumerate().take_while(|(taken, (second, _))| {
                let is_tied = previous.replace(*second) == Some(*second);
                *taken < count || (is_tied && self.has_copies)
            });
            leaders.extend(taken.map(|(_, (second, uid))| Leader { second, uid, scope: at }));
        }
        leaders.sort_by_key(|leader| Reverse((leader.second, leader.uid, leader.scope)));
        leaders.truncate(self.first(&leaders, count).len());
        leaders
    }

    /// The first `count` leaders, and where there are copies, the rest of the last one's second.
    fn first<'l>(&self, leaders: &'l [Leader], count: usize) -> &'l [Leader] {
        match leaders.get(count - 1) {
            Some(last) if self.has_copies => {
                &leaders[..leaders.partition_point(|l| l.second >= last.second)]
            }
            _ => &leaders[..count.min(leaders.len())],
        }
    }

    /// In each scope, the matches of unknown date that could be at or after `second`.
    fn rivals(&self, indexes: &Indexes, second: i64) -> Vec<Uids> {
        let of = |scope: &Scope| {
            indexes[&scope.mailbox.folder.key].possibly_from(second, &scope.candidates)
        };
        self.scopes.iter().map(of).collect()
    }
}

/// Gmail and Proton show one message in All Mail and in the folder of each of its labels. It is
/// listed once, under the folder that says most about it.
fn without_copies<'a>(rows: impl Iterator<Item = &'a Summary>) -> Vec<Summary> {
    let mut rows: Vec<_> = rows.collect();
    let role = |row: &Summary| row.folders[0].role;
    rows.sort_by_key(|row| (role(row) == Some(Role::All), role(row).is_none(), role(row)));
    let (mut kept, mut places) = (Vec::<Summary>::new(), HashMap::<_, Vec<usize>>::new());
    for row in rows {
        let folder = &row.folders[0];
        if folder.shared || folder.role.is_some_and(Role::is_discarded) {
            kept.push(row.clone());
            continue;
        }
        let alike =
            places.entry((row.position.second, row.size, row.headers.fingerprint())).or_default();
        if let Some(&at) = alike.iter().find(|at| !kept[**at].folders.contains(folder)) {
            kept[at].folders.push(folder.clone());
        } else {
            alike.push(kept.len());
            kept.push(row.clone());
        }
    }
    kept
}
