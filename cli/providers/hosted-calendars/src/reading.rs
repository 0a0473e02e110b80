//! The ports that read.

use std::collections::BTreeMap;
use std::ops::Range;

use async_trait::async_trait;
use corr_core::calendar::ports::CalendarReader;
use corr_core::calendar::{Event, EventWrite, Instance, Rehearsal};
use corr_core::collection::{
    Collection, CollectionKey, CollectionReader, Freshness, ItemKey, Kind, Listed, Viewer,
};
use corr_core::mail::Address;
use corr_core::{Code, Error, Result};
use corr_formats::calendar::{Home, Series, Sieve};
use futures_util::future::{join, join_all};
use jiff::Timestamp;
use parking_lot::MutexGuard;

use crate::Calendars;
use crate::graph::MOST_SERIES;
use crate::kept::{Kept, key};
use crate::service::{Calendar, Found, Item, MOST_ITEMS, pieces, shifted};

/// How many gaps are named. A calendar of thousands must not crowd out the answer.
const NAMED: usize = 10;

impl Calendars {
    pub(crate) fn known(&self) -> MutexGuard<'_, Option<Vec<Calendar>>> {
        self.known.lock()
    }

    pub(crate) async fn calendars(&self, freshness: Freshness) -> Result<Vec<Calendar>> {
        if let Some(known) = self.known().clone().filter(|_| freshness == Freshness::Known) {
            return Ok(known);
        }
        let mut all = self.service.calendars().await?;
        all.sort_by_key(|calendar| (!calendar.collection.is_default, !calendar.is_own));
        Ok(self.known().insert(all).clone())
    }

    pub(crate) async fn calendar(&self, key: &CollectionKey) -> Result<Calendar> {
        for freshness in [Freshness::Known, Freshness::Current] {
            let mut all = self.calendars(freshness).await?.into_iter();
            if let Some(calendar) = all.find(|calendar| calendar.collection.key == *key) {
                return Ok(calendar);
            }
        }
        Err(Error::new(Code::NotFound, "the calendar is gone")
            .hint("List the calendars to see which there are."))
    }

    /// With whether others see them now. That decides whether a write asks, so it is never kept.
    pub(crate) async fn described(&self, calendars: &[Calendar]) -> Vec<Collection> {
        let own: Vec<_> = calendars.iter().filter(|calendar| calendar.is_own).collect();
        let mut are_private = self.service.are_private(&own).await.into_iter();
        let described = calendars.iter().map(|calendar| Collection {
            shared: !(calendar.is_own && are_private.next().unwrap_or(false)),
            ..calendar.collection.clone()
        });
        described.collect()
    }

    pub(crate) async fn kept(
        &self,
        calendar: &Calendar,
        id: &str,
        aimed: Option<Instance>,
        viewer: &Viewer,
    ) -> Result<Option<Kept>> {
        let mut items = self.service.series(calendar, id, aimed).await?;
        // Only the vendor can say when such a series takes place.
        if let (Some(series), Some(aimed)) = (items.iter().find(|one| one.has_strange_zone), aimed)
        {
            items.extend(self.service.occurrence(calendar, series, aimed).await?);
        }
        Ok(Kept::of(items, viewer))
    }

    /// The known calendars are listed while the list of calendars is checked, so that a warm
    /// agenda waits once.
    async fn gather(
        &self,
        window: Option<&Range<Timestamp>>,
        viewer: &Viewer,
        pick: &(dyn Fn(&Series, Home, &Viewer) -> Listed<Event> + Sync),
    ) -> Result<Listed<Event>> {
        let known = self.known().clone().unwrap_or_default();
        let (current, found) =
            join(self.calendars(Freshness::Current), self.service.list(&known, window)).await;
        let (current, mut listed) = (current?, Listed::default());
        let is_new = |one: &&Calendar| !known.iter().any(|known| known.id() == one.id());
        let new: Vec<_> = current.iter().filter(is_new).cloned().collect();
        let found = found.into_iter().chain(self.service.list(&new, window).await);
        for (asked, found) in known.iter().chain(&new).zip(found) {
            let Some(calendar) = current.iter().find(|one| one.id() == asked.id()) else {
                continue;
            };
            for items in by_series(calendar, found, &mut listed.gaps) {
                let events = Kept::of(items, viewer).map(|kept| kept.events(calendar, pick));
                let Listed { items, gaps } = events.unwrap_or_default();
                listed.items.extend(items);
                listed.gaps.extend(gaps);
            }
        }
        let more = listed.gaps.len().saturating_sub(NAMED);
        listed.gaps.truncate(NAMED);
        let rest = || Error::new(Code::Provider, format!("{more} more cannot be read"));
        listed.gaps.extend((more > 0).then(rest));
        Ok(listed)
    }
}

/// What concerns a whole calendar goes first among the gaps.
fn by_series(calendar: &Calendar, found: Result<Found>, gaps: &mut Vec<Error>) -> Vec<Vec<Item>> {
    let name = &calendar.collection.name;
    let found = found.unwrap_or_else(|error| {
        let message = format!("the calendar {name} cannot be read: {}", error.message);
        gaps.insert(0, Error { message, ..error });
        Found::default()
    });
    if found.is_cut {
        let cause = format!(
            "the calendar {name} has too many events, so some are left out: {MOST_ITEMS} are read, \
             and {MOST_SERIES} series of a Microsoft calendar in a search without dates"
        );
        gaps.insert(0, Error::new(Code::Limit, cause).hint("Look at a shorter time."));
    }
    let mut series = BTreeMap::<_, Vec<_>>::new();
    for item in found.items {
        match item {
            Ok(mut item) => {
                // Its first time is the only one that is certain.
                item.entry.repeats.retain(|_| !item.has_strange_zone);
                series.entry(item.series.clone()).or_default().push(item);
            }
            Err(error) => gaps.push(error),
        }
    }
    series.into_values().collect()
}

#[async_trait]
impl CollectionReader for Calendars {
    async fn collections(&self, freshness: Freshness) -> Result<Vec<Collection>> {
        Ok(self.described(&self.calendars(freshness).await?).await)
    }

    async fn find_uid(&self, uid: &str) -> Result<Option<ItemKey>> {
        let mut calendars = self.calendars(Freshness::Current).await?;
        calendars.retain(|calendar| calendar.collection.writable);
        let ids = self.service.find(&calendars, uid).await?;
        Ok(calendars.iter().zip(ids).find_map(|(one, id)| Some(key(&one.collection, &id?))))
    }
}

#[async_trait]
impl CalendarReader for Calendars {
    async fn occurrences(
        &self,
        window: Range<Timestamp>,
        viewer: &Viewer,
    ) -> Result<Listed<Event>> {
        // A vendor places whole days in the calendar's zone, which may be 26 hours from the viewer's.
        let wider = shifted(window.start, -2)..shifted(window.end, 2);
        let pick = |series: &Series, home: Home, viewer: &Viewer| {
            series.occurrences(&window, home, viewer)
        };
        self.gather(Some(&wider), viewer, &pick).await
    }

    /// Google's own search finds only whole words, and Microsoft has none for events.
    async fn search(&self, words: &[String], viewer: &Viewer) -> Result<Listed<Event>> {
        let sieve = Sieve::new(words);
        self.gather(None, viewer, &|series, home, viewer| series.search(&sieve, home, viewer)).await
    }

    async fn read(
        &self,
        key: &ItemKey,
        instance: Option<Instance>,
        viewer: &Viewer,
    ) -> Result<Event> {
        let calendar = [self.calendar(&key.collection).await?];
        let kept = self.kept(&calendar[0], &key.item, instance, viewer);
        let (kept, described) = join(kept, self.described(&calendar)).await;
        kept?.ok_or_else(|| Kind::Event.gone())?.event(&described[0], instance)
    }

    async fn busy(
        &self,
        people: &[Address],
        window: Range<Timestamp>,
        _: &Viewer,
    ) -> Result<Vec<Result<Vec<Range<Timestamp>>>>> {
        let windows = pieces(&window, self.service.busy_days());
        let asked = windows.into_iter().map(|window| self.service.busy(people, window));
        let mut all = vec![Ok(Vec::new()); people.len()];
        for piece in join_all(asked).await {
            for (whole, times) in all.iter_mut().zip(piece?) {
                match (whole.as_mut(), times) {
                    (Ok(whole), Ok(times)) => whole.extend(times),
                    (_, Err(error)) => *whole = Err(error),
                    (Err(_), _) => {}
                }
            }
        }
        Ok(all)
    }

    async fn rehearse(&self, write: &EventWrite, viewer: &Viewer) -> Result<Rehearsal> {
        let plan = self.plan(write, viewer).await?;
        let calendar = self.described(std::slice::from_ref(&plan.destination)).await.remove(0);
        Ok(plan.rehearsal(&calendar))
    }
}
