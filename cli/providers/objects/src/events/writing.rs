//! Works out a write, then stores it.

use std::sync::Arc;

use corr_core::calendar::{Event, EventWrite, Notifier, Occurrence, Rehearsal, Stored};
use corr_core::collection::{
    Collection, CollectionKey, CollectionReader, Freshness, ItemKey, Revision, Viewer,
};
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_formats::calendar::{EventFile, Fate, Outcome};
use futures_util::future::join;

use super::{Events, KIND, home};
use crate::Object;

/// A write that has been checked.
pub(super) struct Plan {
    viewer: Viewer,
    /// Where the event is afterwards.
    calendar: Collection,
    old: Option<Existing>,
    outcome: Outcome,
    notifier: Notifier,
    event: Option<Event>,
}

struct Existing {
    calendar: Collection,
    object: Arc<Object>,
    file: EventFile,
}

impl Plan {
    pub(super) fn rehearsal(self) -> Rehearsal {
        let Outcome { notified, notes, .. } = self.outcome;
        Rehearsal { event: self.event, notified, notifier: self.notifier, notes }
    }

    /// The event that was aimed at, as `object` has it.
    fn subject(&self, object: &Object) -> Result<Option<Event>> {
        let Some((uid, instance)) = &self.outcome.subject else { return Ok(None) };
        let file = EventFile::parse(&object.bytes)?;
        let series = file.find(&ItemKey::identity_of(uid))?;
        series.event(*instance, home(&self.calendar, object), &self.viewer).map(Some)
    }

    fn uid(&self) -> &str {
        self.outcome.subject.as_ref().map_or("", |(uid, _)| uid)
    }
}

impl Events {
    /// A rehearsal follows the caller's own look at the event. A write looks again.
    pub(super) async fn plan(
        &self,
        write: &EventWrite,
        viewer: &Viewer,
        freshness: Freshness,
    ) -> Result<Plan> {
        let person = self.person(viewer).await?;
        let (calendar, old, writer, outcome);
        match write {
            EventWrite::Create { calendar: key, uid, fields } => {
                (calendar, old) = (self.writable(key).await?, None);
                writer = person.writer(&calendar, None);
                outcome = writer.create(uid, fields)?;
            }
            EventWrite::Edit { target, .. }
            | EventWrite::Cancel { target, .. }
            | EventWrite::Respond { target, .. }
            | EventWrite::Move { target, .. } => {
                let freshness = match write {
                    // The shelf looks for itself before it moves anything.
                    EventWrite::Move { to, .. } if *to != target.key.collection => Freshness::Known,
                    _ => freshness,
                };
                let existing = self.existing(&target.key, &target.revision, freshness).await?;
                let file = &existing.file;
                writer = person.writer(&existing.calendar, Some(file));
                outcome = match write {
                    EventWrite::Edit { change, new_uid, .. } => {
                        writer.edit(file, target, change, new_uid)
                    }
                    EventWrite::Cancel { comment, .. } => writer.cancel(file, target, comment),
                    EventWrite::Respond { answer, comment, .. } => {
                        writer.respond(file, target, *answer, comment)
                    }
                    _ => moved(file, target),
                }?;
                calendar = match write {
                    EventWrite::Move { to, .. } => self.writable(to).await?,
                    _ => existing.calendar.clone(),
                };
                old = Some(existing);
            }
            EventWrite::Adopt { replaces, calendar: key, invitation, answer, comment } => {
                (calendar, old) = if let Some((key, revision)) = replaces {
                    let existing = self.existing(key, revision, freshness).await?;
                    (existing.calendar.clone(), Some(existing))
                } else {
                    (self.writable(key).await?, None)
                };
                let earlier = old.as_ref().zip(replaces.as_ref());
                let earlier = earlier.map(|(old, (key, _))| (&old.file, &*key.identity));
                writer = person.writer(&calendar, Some(&EventFile::parse(invitation)?));
                outcome = writer.adopt(invitation, earlier, *answer, comment)?;
                // A copy has arrived since the caller looked, and has not been weighed against it.
                if let (None, Some((uid, _))) = (replaces, &outcome.subject)
                    && freshness == Freshness::Current
                    && self.find_uid(uid).await?.is_some()
                {
                    return Err(KIND.changed());
                }
            }
        }
        let notifier = if writer.store_schedules { Notifier::Provider } else { Notifier::Caller };
        let viewer = person.viewer;
        let mut plan = Plan { viewer, calendar, old, outcome, notifier, event: None };
        // Reading it back also proves that what is about to be stored can be read.
        let old = plan.old.as_ref().map(|old| &*old.object);
        let draft = |item: String, bytes: &Vec<u8>| {
            Object::check_size(bytes)?;
            plan.subject(&Object::new(item, Revision(String::new()), bytes.clone()))
        };
        plan.event = match (&plan.outcome.later, &plan.outcome.fate, old) {
            (Some(bytes), ..) | (_, Fate::Stored(bytes), None) => {
                draft(Object::name_for(KIND, plan.uid()), bytes)?
            }
            (_, Fate::Stored(bytes), Some(old)) => draft(old.item.clone(), bytes)?,
            (_, Fate::Unchanged, Some(old)) => plan.subject(old)?,
            _ => None,
        };
        Ok(plan)
    }

    pub(super) async fn carry_out(&self, mut plan: Plan) -> WriteResult<Stored> {
        let (fate, later) = (std::mem::take(&mut plan.outcome.fate), plan.outcome.later.take());
        let place = &plan.calendar.key;
        let mut stored = match (fate, &plan.old) {
            (Fate::Stored(bytes), None) => {
                Some(self.shelf.add(KIND, place, plan.uid(), bytes).await?)
            }
            (Fate::Stored(bytes), Some(old)) => Some(match later {
                Some(later) => self.split(&plan, &old.object, bytes, later).await?,
                None => self.shelf.replace(KIND, place, &old.object, bytes).await?,
            }),
            (Fate::Removed, Some(old)) => {
                self.shelf.remove(KIND, place, &old.object).await.map(|()| None)?
            }
            (Fate::Unchanged, Some(Existing { calendar, object, .. }))
                if calendar.key != *place =>
            {
                Some(self.shelf.relocate(KIND, &calendar.key, object, place).await?)
            }
            _ => None,
        };
        let mut unreached = Vec::new();
        if let Some(object) = stored.as_mut().filter(|_| plan.notifier == Notifier::Provider)
            && let Ok(file) = EventFile::parse(&object.bytes)
        {
            unreached = file.unreached();
            // Cyrus stores a request to reply (RFC 6638 7.2 forbids that), and would then reply
            // whenever any program saves the event. The write stands whether or not this works.
            if let Some(bytes) =
                file.without_forced_reply().filter(|_| !plan.outcome.notified.is_empty())
                && let Ok(tidied) = self.shelf.replace(KIND, place, object, bytes).await
            {
                *object = tidied;
            }
        }
        // It is stored by now, so a server's own rewriting must not make this look like a failure.
        let event = stored.and_then(|object| {
            plan.subject(&object).unwrap_or_else(|_| {
                let mut event = plan.event.clone()?;
                (event.key.item, event.revision) = (object.item.clone(), object.revision.clone());
                Some(event)
            })
        });
        Ok(Stored { event: event.or(plan.event), notices: plan.outcome.notices, unreached })
    }

    /// Adds the later part before it cuts the earlier, so that no failure loses an occurrence.
    async fn split(
        &self,
        plan: &Plan,
        old: &Object,
        earlier: Vec<u8>,
        later: Vec<u8>,
    ) -> WriteResult<Arc<Object>> {
        let place = &plan.calendar.key;
        let twice = |what: &str, cause: Error| {
            let hint = "Nothing is lost. Look at the agenda, and if the later occurrences are there \
                        twice, cancel those of the old series with the scope `following`.";
            WriteError::Unknown(Error::new(cause.code, format!("{what}: {cause}")).hint(hint))
        };
        let added =
            self.shelf.add(KIND, place, plan.uid(), later).await.map_err(|error| match error {
                WriteError::Unknown(cause) => {
                    twice("the new series may have been added, and the old one is unchanged", cause)
                }
                refused => refused,
            })?;
        let mut cause = match self.shelf.replace(KIND, place, old, earlier).await {
            Ok(_) => return Ok(added),
            Err(WriteError::Unknown(cause)) => {
                return Err(twice(
                    "the new series was added, and the old one may not have been ended",
                    cause,
                ));
            }
            Err(WriteError::NotSent(cause) | WriteError::Rejected(cause)) => cause,
        };
        if self.shelf.remove(KIND, place, &added).await.is_err() {
            return Err(twice(
                "the new series was added, but the old one could not be ended",
                cause,
            ));
        }
        if plan.notifier == Notifier::Provider && !plan.outcome.notified.is_empty() {
            cause.message += "; the guests may have been sent a new series and its cancellation";
        }
        Err(WriteError::Rejected(cause))
    }

    async fn existing(
        &self,
        key: &ItemKey,
        revision: &Revision,
        freshness: Freshness,
    ) -> Result<Existing> {
        let object = async {
            let known = self.shelf.recall(&key.collection, &key.item, revision);
            match known.filter(|_| freshness == Freshness::Known) {
                Some(object) => Ok(object),
                None => self.shelf.get(KIND, &key.collection, &key.item).await,
            }
        };
        let (calendar, object) = join(self.writable(&key.collection), object).await;
        let (calendar, object) = (calendar?, object?);
        if object.revision != *revision {
            return Err(KIND.changed());
        }
        Ok(Existing { calendar, file: EventFile::parse(&object.bytes)?, object })
    }

    async fn writable(&self, key: &CollectionKey) -> Result<Collection> {
        let calendar = self.calendar(key).await?;
        if !calendar.writable {
            return Err(Error::new(
                Code::Denied,
                format!("the calendar {} is read-only", calendar.name),
            )
            .hint("Use another calendar, or ask its owner for the right to write."));
        }
        Ok(calendar)
    }
}

/// A move to another calendar changes nothing in the object.
fn moved(file: &EventFile, target: &Occurrence) -> Result<Outcome> {
    let uid = file.find(&target.key.identity)?.uid().to_owned();
    if file.has_more_than(&uid) {
        return Err(Error::new(Code::Unsupported, "the event shares its file with other items")
            .hint("Create it anew in the other calendar, then cancel this one."));
    }
    Ok(Outcome { subject: Some((uid, target.instance)), ..Outcome::default() })
}
