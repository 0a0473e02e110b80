//! Occurrences as a person sees them.

use std::collections::HashMap;
use std::ops::Range;

use corr_core::calendar::{Answer, Event, Instance, Status};
use corr_core::collection::{Collection, ItemKey, Listed, Revision, Viewer};
use corr_core::text::{clean, clean_line};
use corr_core::{Code, Error, Result};
use jiff::Timestamp;

use super::series::{Part, about, sequence};
use super::{Series, Slot, link, people};
use crate::calendar::triggers;

/// How many occurrences of one series are listed, beside one for each day of the window.
const OCCURRENCES: usize = 1000;
/// The most that they may weigh together, since each has its own copy of the notes and guests.
const SERIES_BYTES: usize = 32 << 20;

/// Where an object is kept.
#[derive(Debug, Clone, Copy)]
pub struct Home<'a> {
    pub calendar: &'a Collection,
    pub item: &'a str,
    pub revision: &'a Revision,
}

impl Series<'_> {
    pub fn occurrences(
        &self,
        window: &Range<Timestamp>,
        home: Home,
        viewer: &Viewer,
    ) -> Listed<Event> {
        let days = usize::try_from(window.end.duration_since(window.start).as_hours() / 24);
        let repeated = self.parts().filter(|part| part.original.is_none() || part.is_range);
        let weight =
            repeated.map(|part| part.item.weight()).max().unwrap_or(0) + size_of::<Event>();
        let most = (OCCURRENCES + days.unwrap_or(0)).min(SERIES_BYTES / weight).max(1);
        let (mut slots, mut gap) = self.slots(window, viewer.now.time_zone(), most + 1);
        if slots.len() > most {
            slots.truncate(most);
            let cause = format!(
                "it repeats so often that only {most} occurrences are shown: the limit is \
                 {OCCURRENCES} more than one a day, in {} MiB",
                SERIES_BYTES >> 20
            );
            gap = Some(Error::new(Code::Limit, cause).hint("Look at a shorter time."));
        }
        let mut described = HashMap::new();
        let items = slots.iter().map(|slot| {
            let describe = || self.describe(slot.part, slot, home, viewer);
            if slots.len() == 1 {
                return describe();
            }
            let model = described.entry(slot.part.place).or_insert_with(describe).clone();
            self.timed(model, slot.part, slot, viewer)
        });
        Listed { items: items.collect(), gaps: self.gaps(gap) }
    }

    /// One occurrence, or the series with the time of its first.
    pub fn event(&self, instance: Option<Instance>, home: Home, viewer: &Viewer) -> Result<Event> {
        let slot = self.aimed(instance)?;
        Ok(match instance {
            Some(_) => self.describe(slot.part, &slot, home, viewer),
            None => Event { instance: None, ..self.describe(self.lead(), &slot, home, viewer) },
        })
    }

    pub(in crate::calendar) fn aimed(&self, instance: Option<Instance>) -> Result<Slot<'_>> {
        let Some(instance) = instance else { return Ok(self.first()) };
        self.slot(instance)?.ok_or_else(|| {
            Error::new(
                Code::NotFound,
                "the occurrence is gone: it was cancelled, or its series moved",
            )
            .hint("Look at the agenda again to get a current id.")
        })
    }

    pub(super) fn gaps(&self, bound: Option<Error>) -> Vec<Error> {
        self.faults.iter().cloned().chain(bound.map(|gap| about(self.lead().item, gap))).collect()
    }

    pub(super) fn describe(&self, part: &Part, slot: &Slot, home: Home, viewer: &Viewer) -> Event {
        let item = part.item;
        let guests: Vec<_> = people::guests(item).collect();
        let organizer = people::organizer(item).or_else(|| people::organizer(self.lead().item));
        let own = guests.iter().find(|guest| people::is_viewer(&guest.address, viewer));
        let answer = own.map(|guest| guest.answer);
        let is_declined = answer == Some(Answer::Declined);
        let is_own = organizer.as_ref().is_some_and(|address| people::is_viewer(address, viewer));
        let status = match item.has("STATUS", "TENTATIVE") {
            _ if part.is_cancelled => Status::Cancelled,
            true => Status::Tentative,
            false => Status::Confirmed,
        };
        let event = Event {
            key: ItemKey {
                collection: home.calendar.key.clone(),
                item: home.item.to_owned(),
                identity: ItemKey::identity_of(&self.uid),
            },
            instance: None,
            revision: home.revision.clone(),
            calendar: home.calendar.clone(),
            uid: self.uid.clone(),
            sequence: sequence(item),
            title: clean_line(&item.text("SUMMARY")),
            period: slot.period(viewer.now.time_zone()),
            recurrence: self.rules.first().map(|rule| rule.recurrence(&self.lead().start.frame)),
            status,
            busy: !(item.has("TRANSP", "TRANSPARENT") || is_declined || part.is_cancelled),
            location: clean_line(&item.text("LOCATION").trim().replace('\n', ", ")),
            notes: clean(&item.text("DESCRIPTION")).trim().to_owned(),
            meeting_link: link::meeting_link(item),
            organizer,
            guests,
            answer: answer.filter(|_| !is_own),
            reminders: Vec::new(),
        };
        self.timed(event, part, slot, viewer)
    }

    /// With what differs from one occurrence to the next.
    fn timed(&self, event: Event, part: &Part, slot: &Slot, viewer: &Viewer) -> Event {
        let local = viewer.now.time_zone();
        let Range { start, end } = slot.span(local);
        let reminders =
            triggers(part.item).map(|due| start.duration_since(due.instant(start, end)));
        Event {
            instance: self.repeats().then(|| slot.instance()),
            period: slot.period(local),
            reminders: reminders.collect(),
            ..event
        }
    }
}
