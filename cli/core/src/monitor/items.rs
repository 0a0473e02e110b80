//! Changes to events and tasks. The cursor holds a hash of each, so that nothing is told twice.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::watch::Look;
use super::{Change, Event, Finding, Source, own, sieve};
use crate::collection::{Collection, Freshness, Kind};
use crate::mail::Headers;
use crate::{Error, Result, collections, digest};

/// How far ahead calendars are watched.
const HORIZON: Duration = Duration::from_hours(366 * 24);

/// A hash of an item's state, whether it matched, and for an event the second at which it is over.
#[derive(Serialize, Deserialize)]
struct Known(String, bool, i64);

/// One calendar or task list as the last look left it.
#[derive(Default, Serialize, Deserialize)]
struct Shelf {
    token: Option<String>,
    /// The second up to which a calendar was read.
    horizon: i64,
    items: BTreeMap<String, Known>,
}

type Shelves = BTreeMap<String, Shelf>;

struct Item<'a> {
    id: String,
    state: &'a str,
    /// `i64::MIN..i64::MAX` for a task.
    seconds: std::ops::Range<i64>,
    headers: Headers,
    notes: &'a str,
}

/// Gathers the differences between what is known and what is there.
struct Comparison<'a> {
    look: &'a Look<'a>,
    source: Source,
    events: Vec<Event>,
}

impl Comparison<'_> {
    /// An item that the horizon has only now reached is no news.
    fn note(&mut self, known: &mut Shelf, collection: &Collection, item: Item<'_>) {
        let from = item.headers.from.within(super::event::CONTENT_CHARS);
        let title = item.headers.subject.clone();
        let matches = sieve::matches(&self.look.filter, &collection.name, item.headers, item.notes);
        let state = digest::short_hash(8, [item.state]);
        let now = Known(state.clone(), matches, item.seconds.end);
        let (kind, did_match) = match known.items.insert(item.id.clone(), now) {
            None if item.seconds.start < known.horizon => (Change::New, false),
            Some(Known(before, did_match, _)) if before != state => (Change::Changed, did_match),
            _ => return,
        };
        if matches || did_match {
            self.events.push(self.look.about(
                Event::new(self.source, kind, item.id),
                &from,
                &title,
            ));
        }
    }

    /// An event that is merely over has not been removed.
    fn forget(&mut self, known: &mut Shelf, is_gone: impl Fn(&String) -> bool) {
        let now = self.look.cx.now.timestamp().as_second();
        for (id, Known(_, did_match, end)) in known.items.extract_if(.., |id, _| is_gone(id)) {
            if did_match && end > now {
                self.events.push(Event::new(self.source, Change::Removed, id));
            }
        }
    }

    async fn finish(mut self, shelves: &Shelves) -> Result<()> {
        if !self.events.is_empty() {
            let own = own::written(self.look).await?;
            self.events.retain(|event| !own.contains(&event.item));
        }
        let findings = self.events.into_iter().map(|it| Finding { key: None, event: Some(it) });
        self.look.finish(findings.collect(), shelves)
    }
}

impl Shelf {
    /// What was known of a collection. In one that is seen for the first time, nothing is news.
    fn take(before: &mut Shelves, collection: &Collection) -> (String, Self) {
        let name = digest::short_hash(12, [&collection.key.0]);
        let known = before.remove(&name).unwrap_or(Self { horizon: i64::MIN, ..Self::default() });
        (name, known)
    }
}

pub(super) async fn look_at_calendars(look: &Look<'_>) -> Result<Vec<Error>> {
    let (cx, account, reader) = (&look.cx, look.account, look.account.calendar()?);
    let now = cx.now.timestamp();
    // It moves once a day, so that the cursor stays as it is while nothing happens.
    let horizon = (now + HORIZON).as_second() / 86_400 * 86_400;
    let until = jiff::Timestamp::from_second(horizon).unwrap_or(now);
    let calendars = reader.collections(Freshness::Current).await?;
    let found = reader.occurrences(now..until, &cx.viewer(account)).await?;
    let mut series = BTreeMap::new();
    for event in &found.items {
        let period = event.period.instants(cx.now.time_zone());
        let (start, end) = (period.start.as_second(), period.end.as_second());
        let (first, seconds) = series.entry(&event.key).or_insert((event, start..end));
        if start < seconds.start {
            *first = event;
        }
        *seconds = start.min(seconds.start)..end.max(seconds.end);
    }
    let keys: Vec<_> = series.keys().copied().collect();
    let ids = collections::identify(cx, account, Kind::Event, &keys)?;
    let (mut before, mut shelves) = (look.state::<Shelves>(), Shelves::new());
    let mut comparison = Comparison { look, source: Source::Calendar, events: Vec::new() };
    for calendar in &calendars {
        let (name, mut known) = Shelf::take(&mut before, calendar);
        let mut present = HashSet::new();
        for (id, (event, seconds)) in ids.iter().zip(series.values()) {
            if event.key.collection == calendar.key {
                let (subject, from) = (event.title.clone(), event.organizer.clone());
                let to = event.guests.iter().map(|guest| guest.address.clone()).collect();
                let from = from.unwrap_or_default();
                let headers = Headers { subject, from, to, ..Headers::default() };
                let (state, notes) =
                    (&event.revision.0, &[&*event.location, &event.notes].join("\n"));
                let item = Item { id: id.clone(), state, seconds: seconds.clone(), headers, notes };
                comparison.note(&mut known, calendar, item);
                present.insert(id);
            }
        }
        // What is missing from a partial answer may still be there.
        if found.gaps.is_empty() {
            comparison.forget(&mut known, |id| !present.contains(id));
        }
        // A calendar that could not be read at first must not be told whole once it can.
        if found.gaps.is_empty() || known.horizon > i64::MIN || !present.is_empty() {
            shelves.insert(name, Shelf { horizon, ..known });
        }
    }
    comparison.finish(&shelves).await?;
    Ok(found.gaps)
}

pub(super) async fn look_at_tasks(look: &Look<'_>) -> Result<Vec<Error>> {
    let (cx, account, reader) = (&look.cx, look.account, look.account.tasks()?);
    let (mut before, mut shelves, mut gaps) = (look.state::<Shelves>(), Shelves::new(), Vec::new());
    let mut comparison = Comparison { look, source: Source::Tasks, events: Vec::new() };
    for list in &reader.collections(Freshness::Current).await? {
        let (name, mut known) = Shelf::take(&mut before, list);
        match reader.changes(list, known.token.as_deref(), &cx.viewer(account)).await {
            Ok(found) => {
                let keys: Vec<_> = found.changed.items.iter().map(|task| &task.key).collect();
                let ids = collections::identify(cx, account, Kind::Task, &keys)?;
                for (id, task) in ids.iter().zip(&found.changed.items) {
                    let headers = Headers { subject: task.title.clone(), ..Headers::default() };
                    let (state, seconds) = (&reader.fingerprint(task)?, i64::MIN..i64::MAX);
                    let item = Item { id: id.clone(), state, seconds, headers, notes: &task.notes };
                    comparison.note(&mut known, list, item);
                }
                let mut removed = BTreeSet::new();
                for item in &found.removed {
                    removed.extend(cx.store().items_at(
                        &account.place(Kind::Task),
                        &list.key,
                        item,
                    )?);
                }
                let is_whole = found.is_whole && found.changed.gaps.is_empty();
                let present: HashSet<_> = ids.iter().collect();
                let is_gone =
                    |id: &String| !present.contains(id) && (is_whole || removed.contains(id));
                comparison.forget(&mut known, is_gone);
                (known.token, known.horizon) = (Some(found.token), i64::MAX);
                gaps.extend(found.changed.gaps);
            }
            Err(error) => gaps.push(error),
        }
        shelves.insert(name, known);
    }
    comparison.finish(&shelves).await?;
    Ok(gaps)
}
