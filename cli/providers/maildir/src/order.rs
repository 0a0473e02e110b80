//! Walks a folder from the greatest position down, reading as few dates as it can.
//!
//! A message's position is at most [`Position::CLOCK_SLACK`] after its arrival, and the listing is
//! in order of arrival. So once every file that is left arrived well before a position, nothing can
//! come ahead of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use corr_core::Result;
use corr_core::mail::{FolderKey, Position};

use crate::entry::{Entry, Id};
use crate::listing::Listing;
use crate::message;
use crate::store::Mailbox;

/// The most dates that are read before looking whether they are enough.
const BATCH: usize = 2048;

/// A [`Position`] before its text is made. The two sort alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank<'a> {
    pub(crate) second: i64,
    pub(crate) id: Id,
    pub(crate) folder: &'a FolderKey,
}

impl Rank<'_> {
    pub(crate) fn position(self) -> Position {
        Position { second: self.second, tie: format!("{}{}", self.id, self.folder.0) }
    }
}

pub(crate) struct Walk<'a> {
    mailbox: &'a Mailbox,
    pub(crate) listing: Arc<Listing>,
    /// No second less than this is wanted.
    pub(crate) floor: i64,
    /// Only a second and an index less than these are still to come.
    below: (i64, usize),
}

impl<'a> Walk<'a> {
    /// `below` may be another folder's or another account's position.
    pub(crate) fn new(mailbox: &'a Mailbox, below: Option<&Position>) -> Result<Self> {
        let listing = mailbox.listing()?;
        let below = below.map_or((i64::MAX, 0), |below| {
            let (second, folder) = (below.second, &mailbox.folder.key);
            let is_less = |entry: &Entry| Rank { second, id: entry.id, folder }.position() < *below;
            (second, listing.entries.partition_point(is_less))
        });
        Ok(Self { mailbox, listing, floor: i64::MIN, below })
    }

    /// The next `count` ranks, or all that are left. The walk stays where it is.
    pub(crate) fn peek(&self, count: usize, cancelled: &AtomicBool) -> Vec<Rank<'a>> {
        let (entries, folder) = (&self.listing.entries, &self.mailbox.folder.key);
        let mut dated = self.listing.dated.lock();
        let mut batch = count;
        loop {
            let ahead = dated.range(..self.below).rev().take_while(|(at, _)| *at >= self.floor);
            let ahead: Vec<_> = ahead.take(count).copied().collect();
            let needed = ahead.get(count - 1).map_or(self.floor, |(second, _)| *second);
            let undated = &entries[..entries.len() - dated.len()];
            let rivals = undated.len() - undated.partition_point(|entry| latest(entry) < needed);
            if rivals == 0 || cancelled.load(Ordering::Relaxed) {
                let rank = |(second, at): (_, usize)| Rank { second, id: entries[at].id, folder };
                return ahead.into_iter().map(rank).collect();
            }
            let start = undated.len() - rivals.min(batch);
            dated.extend(self.seconds(&undated[start..]).into_iter().zip(start..));
            batch = (batch * 2).min(BATCH);
        }
    }

    /// Moves past `rank`, which [`Self::peek`] gave.
    pub(crate) fn pass(&mut self, rank: Rank) {
        self.below = (rank.second, self.listing.entries.partition_point(|e| e.id < rank.id));
    }

    fn seconds(&self, entries: &[Entry]) -> Vec<i64> {
        let unknown: Vec<_> = entries.iter().filter(|e| e.learnt.second.get().is_none()).collect();
        let ids: Vec<_> = unknown.iter().map(|entry| entry.id).collect();
        let read = self.mailbox.each("read", &ids, message::second);
        for (entry, second) in unknown.into_iter().zip(read) {
            if let Ok(second) = second {
                entry.learnt.second.get_or_init(|| second);
            }
        }
        // An unreadable file stands at its arrival, where the search reports it.
        let second = |entry: &Entry| entry.learnt.second.get().copied();
        entries.iter().map(|e| second(e).unwrap_or(e.id.received().as_second())).collect()
    }
}

/// The greatest second that the entry's position can have.
fn latest(entry: &Entry) -> i64 {
    entry.id.received().as_second() + Position::CLOCK_SLACK.as_secs()
}
