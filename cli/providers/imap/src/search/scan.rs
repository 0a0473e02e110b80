//! A search for text, which makes the server read messages, cut into windows from the newest down.

use std::time::Duration;

use corr_core::query::{Field, Filter, Term};

use crate::protocol::Uids;

/// How many connections share a window. One is left for the other folders.
const SHARES: usize = 3;
/// A window is worth a round trip of its own if the server needs this many for it.
const TRIPS_OF_WORK: u32 = 4;
/// Dovecot's times to search one message.
const BODY: Duration = Duration::from_micros(90);
const HEADER: Duration = Duration::from_micros(3);

/// How much of a folder to ask for at once.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// `None` where no page is likely to fill, as with a conversation.
    first: Option<usize>,
    /// Fewer messages are not worth another connection.
    share: usize,
    /// What the server takes for one message.
    each: Duration,
}

impl Pace {
    /// `None` if the filter reads no message.
    pub(super) fn of(filter: &Filter, round_trip: Duration) -> Option<Self> {
        let terms = filter.terms();
        let has = |wanted: fn(&Term) -> bool| terms.iter().any(|(term, _)| wanted(term));
        let first = |each: Duration, least, most| {
            let count = (round_trip * TRIPS_OF_WORK).as_micros() / each.as_micros();
            Some(usize::try_from(count).unwrap_or(most).clamp(least, most))
        };
        if has(|term| matches!(term, Term::Text(Field::Anywhere | Field::Body, _))) {
            Some(Self { first: first(BODY, 500, 2_000), share: 250, each: BODY })
        } else if has(|term| matches!(term, Term::Text(..))) {
            Some(Self { first: first(HEADER, 2_000, 64_000), share: 3_000, each: HEADER })
        } else {
            let whole = Self { first: None, share: 3_000, each: HEADER };
            has(|term| matches!(term, Term::Related(_))).then_some(whole)
        }
    }

    pub(super) fn has_windows(self) -> bool {
        self.first.is_some()
    }
}

pub(super) struct Scan {
    pace: Pace,
    /// Every UID that may be in the folder, up to the greatest that has been heard of.
    known: Uids,
    /// Those of them that may match and have not been searched.
    pub(super) pending: Uids,
    searched: usize,
    /// How long the server will take for a share of the last window.
    pub(super) share_effort: Duration,
}

impl Scan {
    pub(super) fn new(pace: Pace, known: Uids, pending: Uids) -> Self {
        Self { pace, known, pending, searched: 0, share_effort: Duration::ZERO }
    }

    pub(super) fn top(&self) -> u32 {
        self.known.top()
    }

    /// How many messages the next window has, if it is `growth` times all that came before.
    pub(super) fn size(&self, growth: usize) -> usize {
        let size = self.pace.first.unwrap_or(usize::MAX);
        size.max(self.searched.saturating_mul(growth))
    }

    /// The newest of `open`. A short rest comes along, to save a trip.
    pub(super) fn window(&self, open: &Uids, growth: usize) -> Uids {
        let size = self.size(growth);
        if open.len() <= size.saturating_add(size / 2) { open.clone() } else { open.highest(size) }
    }

    /// Whether one plain search of the folder does the same as this window.
    pub(super) fn is_plain(&self, window: &Uids) -> bool {
        *window == self.known && window.len() < 2 * self.pace.share
    }

    /// Takes a window out of what is pending. Gives each connection's share of it, the newest
    /// last, as sets that fit in a command.
    pub(super) fn take(&mut self, window: &Uids) -> Vec<Vec<Uids>> {
        if window.is_empty() {
            return Vec::new();
        }
        let (size, others) = (window.len(), self.known.without(window));
        self.pending = self.pending.without(window);
        self.searched += size;
        let each = size.div_ceil((size / self.pace.share).clamp(1, SHARES));
        self.share_effort = self.pace.each * u32::try_from(each).unwrap_or(u32::MAX);
        let starts: Vec<_> = window.iter().step_by(each).collect();
        let ends = starts.iter().skip(1).map(|start| start - 1).chain([window.top()]);
        // Running across the UIDs of mail that has gone keeps the sets short.
        let share = |(start, end): (&u32, u32)| Uids::of_ranges([*start..=end]).without(&others);
        starts.iter().zip(ends).map(|span| share(span).in_commands()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pace(field: Field, round_trip_ms: u64) -> Pace {
        let filter = Term::Text(field, "fox".into()).into();
        Pace::of(&filter, Duration::from_millis(round_trip_ms)).unwrap()
    }

    #[test]
    fn a_distant_server_gets_larger_windows() {
        let first = |field, ms| pace(field, ms).first.unwrap();
        assert_eq!([0, 40, 900].map(|ms| first(Field::Body, ms)), [500, 1777, 2000]);
        assert_eq!([0, 40, 900].map(|ms| first(Field::From, ms)), [2000, 53_333, 64_000]);
    }

    #[test]
    fn shares_cover_their_window_and_no_other_message() {
        let known: Uids = (1..30_000).step_by(3).collect();
        let scattered: Uids = known.iter().step_by(2).collect();
        for (window, commands) in [(known.highest(900), 3), (scattered, 15)] {
            let mut scan = Scan::new(pace(Field::Body, 0), known.clone(), known.clone());
            let shares = scan.take(&window);
            assert_eq!((shares.len(), shares.concat().len()), (3, commands));
            let asked = shares.concat().iter().fold(Uids::default(), |all, set| all.with(set));
            assert_eq!(known.without(&asked), scan.pending);
            assert_eq!(scan.pending, known.without(&window));
        }
    }
}
