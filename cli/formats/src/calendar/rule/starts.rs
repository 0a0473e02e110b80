//! Walks a rule's periods, from the one in which the wanted range begins.

use std::ops::Range;

use corr_core::{Code, Error, Result};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

use super::Rule;
use super::pattern::{Frequency, Pattern};
use crate::calendar::Time;
use crate::calendar::time::DAY;

/// The most days and times that one expansion looks at: some milliseconds of work.
const STEPS: usize = 500_000;
const DAY_SECONDS: i64 = DAY.as_secs();

/// See [`Rule::starts`].
#[derive(Debug)]
pub struct Starts<'a> {
    rule: &'a Rule,
    start: &'a Time,
    pattern: Pattern,
    range: Range<DateTime>,
    /// Whether `start` is a start whatever the pattern says, and whether it is still to be given.
    with_start: bool,
    owes_start: bool,
    /// How many more `COUNT` allows.
    left: usize,
    steps: usize,
    /// The next period, counted from that of `start`. Those shorter than a day are taken by the day.
    period: i64,
    /// For a frequency under a day, the seconds into each of its periods at which it fires.
    offsets: Vec<i32>,
    /// The period at hand is each of these days at each of these times, or the picks among them.
    days: Vec<Date>,
    times: Vec<i32>,
    picks: Option<Vec<usize>>,
    unread: Range<usize>,
}

impl<'a> Starts<'a> {
    pub(super) fn new(
        rule: &'a Rule,
        start: &'a Time,
        mut range: Range<DateTime>,
        with_start: bool,
    ) -> Self {
        let pattern = rule.pattern.completed(start);
        let owes_start = with_start && range.contains(&start.wall);
        if let Some(last) = rule.last_wall(&start.frame) {
            range.end = range.end.min(last.saturating_add(DAY));
        }
        let (mut times, mut offsets) = (pattern.offsets(), Vec::new());
        if pattern.frequency < Frequency::Daily {
            offsets = match pattern.picks(times.len()) {
                Some(picks) => picks.into_iter().map(|index| times[index]).collect(),
                None => std::mem::take(&mut times),
            };
        }
        let count = rule.count.and_then(|count| usize::try_from(count).ok());
        let mut starts = Self {
            left: count.unwrap_or(usize::MAX).saturating_sub(with_start.into()),
            rule,
            start,
            pattern,
            range,
            with_start,
            owes_start,
            steps: 0,
            period: 0,
            offsets,
            days: Vec::new(),
            times,
            picks: None,
            unread: 0..0,
        };
        // Only a count needs to know what came before the range.
        if count.is_none() {
            let periods = starts.periods_until(starts.range.start.date()).max(0);
            starts.period = periods - periods % starts.stride();
        }
        starts
    }

    /// The next start, where several expansions share one bound and `steps` is their work so far.
    pub(in crate::calendar) fn next_within(
        &mut self,
        steps: &mut usize,
    ) -> Result<Option<DateTime>> {
        self.steps = *steps;
        let next = self.next();
        *steps = self.steps;
        next.transpose()
    }

    fn stride(&self) -> i64 {
        if self.pattern.frequency < Frequency::Daily { 1 } else { self.pattern.interval.into() }
    }

    fn days_into_week(&self) -> i64 {
        self.start.wall.weekday().since(self.pattern.week_start).into()
    }

    fn periods_until(&self, date: Date) -> i64 {
        let first = self.start.wall.date();
        let days = date.duration_since(first).as_secs() / DAY_SECONDS;
        let years = i64::from(date.year() - first.year());
        match self.pattern.frequency {
            Frequency::Yearly => years,
            Frequency::Monthly => years * 12 + i64::from(date.month() - first.month()),
            Frequency::Weekly => (days + self.days_into_week()).div_euclid(7),
            _ => days,
        }
    }

    /// The first and the last day of the next period, unless that is past the year 9999.
    fn bounds(&self) -> Option<(Date, Date)> {
        let first = self.start.wall.date();
        let day = |days: i64| first.checked_add(SignedDuration::from_secs(days * DAY_SECONDS)).ok();
        let month = |months: i64| {
            let year = i16::try_from(i64::from(first.year()) + months / 12).ok()?;
            Date::new(year, i8::try_from(months % 12 + 1).ok()?, 1).ok()
        };
        match self.pattern.frequency {
            Frequency::Yearly => month(self.period * 12).map(|day| (day, day.last_of_year())),
            Frequency::Monthly => month(self.period + i64::from(first.month() - 1))
                .map(|day| (day, day.last_of_month())),
            Frequency::Weekly => day(self.period * 7 - self.days_into_week())
                .map(|day| (day, day.saturating_add(DAY * 6))),
            _ => day(self.period).map(|day| (day, day)),
        }
    }

    fn load(&mut self, first: Date, last: Date) {
        self.days.clear();
        let mut next = Some(first);
        while let Some(mut day) = next.filter(|day| *day <= last) {
            self.steps += 1;
            if !self.pattern.takes_month(day) {
                day = day.last_of_month();
            } else if self.pattern.takes_day(day) {
                self.days.push(day);
            }
            next = day.tomorrow().ok();
        }
        match self.pattern.frequency.seconds() {
            Some(length) if !self.days.is_empty() => self.load_times(length),
            Some(_) => {}
            None => self.picks = self.pattern.picks(self.days.len() * self.times.len()),
        }
        self.steps += self.pattern.positions.len();
        let all = self.picks.as_ref().map_or(self.days.len() * self.times.len(), Vec::len);
        let own = self.start.wall;
        let counted =
            self.first_index(0..all, |wall| wall > own || (wall == own && !self.with_start));
        let wanted = self.first_index(counted..all, |wall| wall >= self.range.start);
        self.left = self.left.saturating_sub(wanted - counted);
        self.unread = wanted..all;
        self.period += self.stride();
    }

    /// The times of the day at hand, for periods of so many seconds.
    fn load_times(&mut self, length: i32) {
        let step = i64::from(length) * i64::from(self.pattern.interval);
        let own = self.start.wall.duration_since(self.start.wall.start_of_day()).as_secs();
        let mut at = (own - own % i64::from(length) - self.period * DAY_SECONDS).rem_euclid(step);
        self.times.clear();
        while let Some(second) = i32::try_from(at).ok().filter(|_| at < DAY_SECONDS) {
            if self.pattern.takes_period(second, length) {
                self.times.extend(self.offsets.iter().map(|offset| second + offset));
            }
            self.steps += self.offsets.len().max(1);
            at += step;
        }
    }

    fn at(&self, index: usize) -> DateTime {
        let index = self.picks.as_ref().map_or(index, |picks| picks[index]);
        let (day, time) =
            (self.days[index / self.times.len()], self.times[index % self.times.len()]);
        DateTime::from(day).saturating_add(SignedDuration::from_secs(time.into()))
    }

    fn first_index(&self, mut among: Range<usize>, is_late: impl Fn(DateTime) -> bool) -> usize {
        while !among.is_empty() {
            let middle = among.start.midpoint(among.end);
            among =
                if is_late(self.at(middle)) { among.start..middle } else { middle + 1..among.end };
        }
        among.start
    }
}

impl Iterator for Starts<'_> {
    type Item = Result<DateTime>;

    fn next(&mut self) -> Option<Self::Item> {
        if std::mem::take(&mut self.owes_start) {
            return Some(Ok(self.start.wall));
        }
        while self.left > 0 {
            if self.steps > STEPS {
                self.left = 0;
                return Some(Err(too_long()));
            }
            let Some(index) = self.unread.next() else {
                let (first, last) =
                    self.bounds().filter(|(first, _)| *first <= self.range.end.date())?;
                self.load(first, last);
                continue;
            };
            let wall = self.at(index);
            if wall >= self.range.end {
                break;
            }
            (self.left, self.steps) = (self.left - 1, self.steps + 1);
            if !self.rule.is_over_at(wall, &self.start.frame) {
                return Some(Ok(wall));
            }
        }
        self.left = 0;
        None
    }
}

fn too_long() -> Error {
    let cause = format!(
        "its repeat rule takes too long to follow (over {STEPS} steps), so occurrences may be missing"
    );
    Error::new(Code::Limit, cause).hint("Look at a shorter time, or give it a simpler rule.")
}
