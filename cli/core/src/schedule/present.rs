//! From a provider's events to what callers see: ids, times and words.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::ids::event_id;
use super::{Found, Target};
use crate::account::Account;
use crate::calendar::{Event, Period, Status};
use crate::collection::Kind;
use crate::guard::Context;
use crate::reply::{self, EventDetails, Stretch, TextPage, count};
use crate::when::{Moment, spell_length};
use crate::{Result, collections};

impl Period {
    fn ends(&self) -> (Moment, Moment) {
        match self {
            Self::Days { start, end } => (Moment::Day(*start), Moment::Day(*end)),
            Self::Timed { start, end } => (Moment::At(start.clone()), Moment::At(end.clone())),
        }
    }

    /// The time that it takes up for someone in `zone`.
    pub fn instants(&self, zone: &TimeZone) -> Range<Timestamp> {
        let (start, end) = self.ends();
        start.start(zone)..end.start(zone)
    }

    /// In words for someone in `zone`, with weekday, year and zone, so that a misreading shows.
    pub(crate) fn spelt(&self, zone: &TimeZone) -> String {
        match self {
            Self::Days { start, end } => match usize::try_from((*end - *start).get_days()) {
                Ok(days @ 2..) => {
                    let last = Moment::Day(end.yesterday().unwrap_or(*end));
                    format!("{} to {last} ({})", Moment::Day(*start), count(days, "day"))
                }
                _ => format!("{}, all day", Moment::Day(*start)),
            },
            Self::Timed { start, end } => {
                let [start, end] = [start, end].map(|time| time.with_time_zone(zone.clone()));
                if start == end {
                    Moment::At(start).to_string()
                } else if (start.date(), start.offset()) == (end.date(), end.offset()) {
                    let day = Moment::Day(start.date());
                    format!("{day} {}–{}", start.strftime("%H:%M"), end.strftime("%H:%M %Z"))
                } else {
                    format!("{} to {}", Moment::At(start), Moment::At(end))
                }
            }
        }
    }

    /// The same, and its start in its own zone where the clocks differ there.
    pub(super) fn spelt_with_own_zone(&self, zone: &TimeZone) -> String {
        let spelt = self.spelt(zone);
        match self {
            Self::Timed { start, .. } if start.offset() != zone.to_offset(start.timestamp()) => {
                format!("{spelt} ({})", start.strftime("%a %H:%M in %:Q"))
            }
            _ => spelt,
        }
    }
}

impl Event {
    pub(crate) fn is_recurring(&self) -> bool {
        self.instance.is_some() || self.recurrence.is_some()
    }
}

pub(crate) fn stretch(range: &Range<Timestamp>, zone: &TimeZone) -> Stretch {
    let iso = |time: Timestamp| Moment::At(time.to_zoned_datetime(zone.clone())).iso();
    Stretch { start: iso(range.start), end: iso(range.end) }
}

/// The events with their ids, in the zone of `cx`.
pub(super) fn listed(cx: &Context, found: Vec<Found>) -> Result<Vec<reply::Event>> {
    let mut by_account = HashMap::<_, (_, Vec<_>)>::new();
    for Found { account, event } in &found {
        by_account.entry(&account.id).or_insert((account, Vec::new())).1.push(&event.key);
    }
    let mut ids = HashMap::new();
    for (account, mut keys) in by_account.into_values() {
        // A series is named once, however often it occurs.
        keys.sort_unstable();
        keys.dedup();
        let named = collections::identify(cx, account, Kind::Event, &keys)?;
        ids.extend(keys.into_iter().map(|key| (&account.id, key)).zip(named));
    }
    let id = |Found { account, event }: &Found| {
        event_id(&ids[&(&account.id, &event.key)], event.instance)
    };
    let ids: Vec<_> = found.iter().map(id).collect();
    let shown = |(id, found): (_, Found)| brief(cx, id, &found.account, found.event);
    Ok(ids.into_iter().zip(found).map(shown).collect())
}

fn brief(cx: &Context, id: String, account: &Account, event: Event) -> reply::Event {
    let (start, end) = event.period.ends();
    let iso = |moment: Moment| moment.in_zone(cx.now.time_zone()).iso();
    reply::Event {
        id,
        account: account.name.clone(),
        time: Stretch { start: iso(start), end: iso(end) },
        all_day: matches!(event.period, Period::Days { .. }),
        recurring: event.is_recurring(),
        free: !event.busy,
        status: Some(event.status).filter(|status| *status != Status::Confirmed),
        answer: event.answer,
        calendar: event.calendar.name,
        title: event.title,
        location: event.location,
    }
}

/// All about an event, with one page of its notes.
pub(crate) fn details(cx: &Context, target: Target, page: Option<usize>) -> Result<EventDetails> {
    let (id, event) = (target.id(), &target.event);
    let guest = |guest: &crate::calendar::Guest| reply::Guest {
        address: guest.address.clone(),
        answer: guest.answer,
        optional: guest.optional,
    };
    Ok(EventDetails {
        when: event.period.spelt_with_own_zone(cx.now.time_zone()),
        series: event.instance.map(|_| target.series.clone()),
        repeats: event.recurrence.as_ref().map(crate::when::Recurrence::describe),
        rule: event.recurrence.as_ref().map(|rule| rule.0.clone()),
        organizer: event.organizer.clone(),
        guests: event.guests.iter().map(guest).collect(),
        meeting_link: event.meeting_link.clone(),
        reminders: event.reminders.iter().copied().map(spell_length).collect(),
        notes: TextPage::of(&event.notes, page)?,
        event: brief(cx, id, &target.account, target.event),
    })
}
