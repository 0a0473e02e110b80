//! The calendar ports on a shelf of `VEVENT` objects.

mod listing;
mod person;
mod writing;

use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use corr_core::calendar::ports::{CalendarReader, CalendarWriter};
use corr_core::calendar::{Event, EventWrite, Instance, Rehearsal, Stored};
use corr_core::collection::{
    Collection, CollectionKey, CollectionReader, CollectionWriter, Freshness, ItemKey, Kind,
    Listed, Viewer,
};
use corr_core::mail::Address;
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_formats::calendar::{EventFile, Home, Sieve, busy_request, busy_times};
use futures_util::future::join;
use jiff::Timestamp;

use crate::{Object, Shelf, Wanted};

const KIND: Kind = Kind::Event;

pub struct Events {
    shelf: Arc<dyn Shelf>,
}

impl Events {
    pub fn new(shelf: Arc<dyn Shelf>) -> Self {
        Self { shelf }
    }

    async fn calendar(&self, key: &CollectionKey) -> Result<Collection> {
        for freshness in [Freshness::Known, Freshness::Current] {
            let mut all = self.collections(freshness).await?.into_iter();
            if let Some(calendar) = all.find(|calendar| calendar.key == *key) {
                return Ok(calendar);
            }
        }
        Err(Error::new(Code::NotFound, "the calendar is gone")
            .hint("List the calendars to see which there are."))
    }
}

fn home<'a>(calendar: &'a Collection, object: &'a Object) -> Home<'a> {
    Home { calendar, item: &object.item, revision: &object.revision }
}

#[async_trait]
impl CollectionReader for Events {
    async fn collections(&self, freshness: Freshness) -> Result<Vec<Collection>> {
        self.shelf.collections(KIND, freshness).await
    }

    async fn find_uid(&self, uid: &str) -> Result<Option<ItemKey>> {
        let has_uid =
            |object: &Object| EventFile::parse(&object.bytes).is_ok_and(|file| file.has(uid));
        self.shelf.find_by(KIND, uid, has_uid).await
    }
}

#[async_trait]
impl CollectionWriter for Events {
    async fn create_collection(&self, name: &str) -> WriteResult<Collection> {
        self.shelf.create_collection(KIND, name).await
    }
}

#[async_trait]
impl CalendarReader for Events {
    async fn occurrences(
        &self,
        window: Range<Timestamp>,
        viewer: &Viewer,
    ) -> Result<Listed<Event>> {
        let shelved = self.shelf.list(KIND, &Wanted::Between(window.clone())).await?;
        let gather = |viewer: &Viewer| {
            listing::gather(&shelved, &window, |series, home| {
                series.occurrences(&window, home, viewer)
            })
        };
        Ok(self.seen_by(viewer, gather).await)
    }

    async fn search(&self, words: &[String], viewer: &Viewer) -> Result<Listed<Event>> {
        let (mut shelved, sieve) = (self.shelf.list(KIND, &Wanted::All).await?, Sieve::new(words));
        for calendar in &mut shelved.items {
            calendar.objects.retain(|object| sieve.may_pass(&object.bytes));
        }
        let all_time = Timestamp::MIN..Timestamp::MAX;
        let gather = |viewer: &Viewer| {
            listing::gather(&shelved, &all_time, |series, home| series.search(&sieve, home, viewer))
        };
        Ok(self.seen_by(viewer, gather).await)
    }

    async fn read(
        &self,
        key: &ItemKey,
        instance: Option<Instance>,
        viewer: &Viewer,
    ) -> Result<Event> {
        let object = self.shelf.get(KIND, &key.collection, &key.item);
        let (calendar, object) = join(self.calendar(&key.collection), object).await;
        let (calendar, object) = (calendar?, object?);
        let file = EventFile::parse(&object.bytes)?;
        let known = if file.has_organizer() { self.person(viewer).await.ok() } else { None };
        let viewer = known.as_ref().map_or(viewer, |person| &person.viewer);
        file.find(&key.identity)?.event(instance, home(&calendar, &object), viewer)
    }

    async fn busy(
        &self,
        people: &[Address],
        window: Range<Timestamp>,
        viewer: &Viewer,
    ) -> Result<Vec<Result<Vec<Range<Timestamp>>>>> {
        if !self.shelf.schedules().await? {
            return Err(Error::new(
                Code::Unsupported,
                "this calendar cannot say when others are busy",
            )
            .hint("Ask them, or use an account on their server."));
        }
        let request = busy_request(people, &window, &self.person(viewer).await?.viewer)?;
        let answers = self.shelf.ask_busy(&request).await?;
        let times_of = |person: &Address| {
            let is_theirs = |recipient: &str| person::named_by(recipient).key() == person.key();
            match answers.iter().find(|(recipient, _)| is_theirs(recipient)) {
                Some((_, answer)) => busy_times(answer.as_ref().map_err(Error::clone)?, &window),
                None => Err(Error::new(
                    Code::Provider,
                    format!("the server says nothing of {}", person.address),
                )),
            }
        };
        Ok(people.iter().map(times_of).collect())
    }

    async fn rehearse(&self, write: &EventWrite, viewer: &Viewer) -> Result<Rehearsal> {
        Ok(self.plan(write, viewer, Freshness::Known).await?.rehearsal())
    }
}

#[async_trait]
impl CalendarWriter for Events {
    async fn apply(&self, write: &EventWrite, viewer: &Viewer) -> WriteResult<Stored> {
        let plan = self.plan(write, viewer, Freshness::Current).await;
        let plan = plan.map_err(|error| match error.code {
            Code::Conflict | Code::NotFound => WriteError::Rejected(error),
            _ => WriteError::NotSent(error),
        })?;
        self.carry_out(plan).await
    }
}
