//! Sets of UIDs, kept as ranges so that a whole folder is a few numbers.

use std::fmt;
use std::ops::RangeInclusive;

/// Keeps a command under the 8,192 bytes that servers must take (RFC 7162, section 4).
const RANGES_PER_COMMAND: usize = 350;

/// Ascending inclusive ranges that neither overlap nor touch.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Uids(Vec<(u32, u32)>);

impl Uids {
    pub(crate) const NONE: Self = Self(Vec::new());

    /// The ranges of a sequence set, in the order written.
    pub(crate) fn ranges_in(text: &str) -> Option<Vec<RangeInclusive<u32>>> {
        let range = |item: &str| {
            let (one, other) = item.split_once(':').unwrap_or((item, item));
            let (one, other): (u32, u32) = (one.parse().ok()?, other.parse().ok()?);
            Some(one.min(other)..=one.max(other))
        };
        text.split(',').map(range).collect()
    }

    pub(crate) fn of_ranges(ranges: impl IntoIterator<Item = RangeInclusive<u32>>) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().map(RangeInclusive::into_inner).collect();
        ranges.retain(|(low, high)| low <= high);
        // Unions are two sorted runs, which this sort merges in linear time.
        ranges.sort_by_key(|(low, _)| *low);
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        ranges.shrink_to_fit();
        Self(ranges)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|(low, high)| (high - low) as usize + 1).sum()
    }

    pub(crate) fn contains(&self, uid: u32) -> bool {
        let at = self.0.partition_point(|(_, high)| *high < uid);
        self.0.get(at).is_some_and(|(low, _)| *low <= uid)
    }

    /// The greatest UID, or 0.
    pub(crate) fn top(&self) -> u32 {
        self.0.last().map_or(0, |(_, high)| *high)
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.ranges().flatten()
    }

    pub(crate) fn highest(&self, count: usize) -> Self {
        self.iter().rev().take(count).collect()
    }

    pub(crate) fn with(&self, other: &Self) -> Self {
        Self::of_ranges(self.ranges().chain(other.ranges()))
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        for &(low, high) in &self.0 {
            let later = &other.0[other.0.partition_point(|(_, end)| *end < low)..];
            let mut next = Some(low);
            for &(start, end) in later.iter().take_while(|(start, _)| *start <= high) {
                kept.extend(next.filter(|next| *next < start).map(|next| (next, start - 1)));
                next = end.checked_add(1);
            }
            kept.extend(next.filter(|next| *next <= high).map(|next| (next, high)));
        }
        Self(kept)
    }

    /// Parts of at most `most` UIDs, each short enough for one command.
    pub(crate) fn parts(&self, most: usize) -> Vec<Self> {
        let (mut parts, mut room) = (Vec::<Self>::new(), 0);
        for uid in self.iter() {
            let open =
                parts.last_mut().filter(|part| room > 0 && part.0.len() < RANGES_PER_COMMAND);
            if let Some(Self(ranges)) = open {
                match ranges.last_mut() {
                    Some((_, high)) if *high + 1 == uid => *high = uid,
                    _ => ranges.push((uid, uid)),
                }
            } else {
                parts.push(Self(vec![(uid, uid)]));
                room = most.max(1);
            }
            room -= 1;
        }
        parts
    }

    /// Parts of any size, each short enough for one command.
    pub(crate) fn in_commands(&self) -> Vec<Self> {
        self.0.chunks(RANGES_PER_COMMAND).map(|ranges| Self(ranges.to_vec())).collect()
    }

    fn ranges(&self) -> impl DoubleEndedIterator<Item = RangeInclusive<u32>> {
        self.0.iter().map(|&(low, high)| low..=high)
    }
}

impl FromIterator<u32> for Uids {
    fn from_iter<I: IntoIterator<Item = u32>>(uids: I) -> Self {
        Self::of_ranges(uids.into_iter().map(|uid| uid..=uid))
    }
}

impl fmt::Display for Uids {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (low, high)) in self.0.iter().enumerate() {
            write!(formatter, "{}{low}", if index == 0 { "" } else { "," })?;
            if low != high {
                write!(formatter, ":{high}")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_small_sets_behaves_like_its_bits() {
        // At the top of the range, where arithmetic could overflow.
        let set = |bits: u32| -> Uids {
            (0..6).filter(|bit| bits >> bit & 1 == 1).map(|bit| u32::MAX - bit).collect()
        };
        for (one, other) in (0..64).flat_map(|one| (0..64).map(move |other| (one, other))) {
            assert_eq!(set(one).with(&set(other)), set(one | other));
            assert_eq!(set(one).without(&set(other)), set(one & !other));
            assert_eq!(set(one).len(), one.count_ones() as usize);
            assert_eq!(set(one).contains(u32::MAX - 2), one & 4 != 0);
        }
    }

    #[test]
    fn parts_are_bounded_in_count_and_in_length() {
        let set = Uids::of_ranges(Uids::ranges_in("9,5:1,7").unwrap());
        let parts: Vec<_> = set.parts(4).iter().map(Uids::to_string).collect();
        assert_eq!(parts, ["1:4", "5,7,9"]);
        let scattered: Uids = (0..9000).filter(|n| n % 3 > 0).map(|n| u32::MAX - n).collect();
        let parts = scattered.parts(1000);
        assert!(parts.iter().all(|part| part.to_string().len() < 8000));
        assert_eq!(parts.iter().flat_map(Uids::iter).collect::<Uids>(), scattered);
    }
}
