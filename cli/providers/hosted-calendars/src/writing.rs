//! Carries out a plan. A call whose reply is lost is settled by looking, and is not made again while
//! it may still take effect.

use async_trait::async_trait;
use corr_core::calendar::ports::CalendarWriter;
use corr_core::calendar::{Answer, EventWrite, Instance, Status, Stored};
use corr_core::collection::{Collection, CollectionWriter, Freshness, Kind, Viewer};
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_formats::calendar::Entry;

use crate::Calendars;
use crate::kept::{Kept, entry, key};
use crate::plan::{Plan, Wanted, Work};
use crate::service::{Calendar, Field, Item, NEW_LINK, Step, send};

#[async_trait]
impl CollectionWriter for Calendars {
    async fn create_collection(&self, name: &str) -> WriteResult<Collection> {
        let before = self.calendars(Freshness::Current).await.map_err(WriteError::NotSent)?;
        let sent = send(&*self.service, &self.service.new_calendar(name)).await;
        let is_new = |one: &Calendar| {
            one.collection.name == name && !before.iter().any(|old| old.id() == one.id())
        };
        let id = match sent {
            Err(WriteError::Unknown(cause)) => {
                let after = self.calendars(Freshness::Current).await.unwrap_or_default();
                after.into_iter().find(is_new).ok_or(WriteError::Unknown(cause))?.id().to_owned()
            }
            sent => sent?.unwrap_or_default(),
        };
        self.known().take();
        let (key, name) = (corr_core::collection::CollectionKey(id), name.to_owned());
        Ok(Collection { key, name, writable: true, shared: false, is_default: false })
    }
}

#[async_trait]
impl CalendarWriter for Calendars {
    async fn apply(&self, write: &EventWrite, viewer: &Viewer) -> WriteResult<Stored> {
        let plan = self.plan(write, viewer).await.map_err(|error| match error.code {
            Code::Conflict | Code::NotFound => WriteError::Rejected(error),
            _ => WriteError::NotSent(error),
        })?;
        let tells = !plan.notified.is_empty();
        let id = Run { calendars: self, calendar: &plan.calendar, viewer, tells }.of(&plan).await?;
        let Plan { destination, instance, mut event, notices, .. } = plan;
        // It is stored by now, so failing to read it back must not make this look like a failure.
        if let Some(planned) = &mut event {
            planned.key = key(&destination.collection, &id);
            if let Ok(Some(kept)) = self.kept(&destination, &id, instance, viewer).await
                && let Ok(stored) = kept.event(&destination.collection, instance)
            {
                *planned = stored;
            }
        }
        Ok(Stored { event, notices, unreached: Vec::new() })
    }
}

/// The steps of one write.
struct Run<'a> {
    calendars: &'a Calendars,
    calendar: &'a Calendar,
    viewer: &'a Viewer,
    tells: bool,
}

impl Run<'_> {
    /// Gives the id of the series that the write leaves.
    async fn of(&self, plan: &Plan) -> WriteResult<String> {
        let old = match (&plan.work, &plan.old) {
            (Work::Create { uid, entry }, _) => {
                return self.take(Step::Insert { uid, entry, like: None }).await;
            }
            (Work::Import { uid, entry }, _) => {
                return self.take(Step::Import { uid, entry }).await;
            }
            (_, old) => old.as_ref().ok_or_else(|| WriteError::NotSent(Kind::Event.gone()))?,
        };
        match &plan.work {
            Work::Change(wanted) => self.change(old, &wanted.entries).await?,
            Work::End { earlier, from, later: None } => {
                self.end(old, earlier).await?;
                self.clear(old, *from).await.map_err(in_part)?;
            }
            Work::End { earlier, from, later: Some((uid, later)) } => {
                let id = self.split(old, earlier, uid, later).await?;
                return self.clear(old, *from).await.map(|()| id).map_err(in_part);
            }
            Work::Remove { instance, comment } => {
                let item = &self.item(old, *instance).await?;
                self.take(Step::Remove { item, comment, tells: self.tells }).await?;
            }
            Work::Respond { instance, answer, comment } => {
                self.respond(old, *instance, *answer, comment).await?;
            }
            Work::Move => {
                let (item, to) = (old.lead(), &plan.destination);
                self.take(Step::Move { item, to, tells: self.tells }).await?;
            }
            Work::Nothing | Work::Create { .. } | Work::Import { .. } => {}
        }
        Ok(old.lead().series.clone())
    }

    /// Makes the series and its exceptions these.
    async fn change(&self, old: &Kept, entries: &[Entry]) -> WriteResult<()> {
        let (mut fresh, mut has_begun, mut is_stale) = (None, false, false);
        for after in entries {
            if is_stale {
                fresh = Some(self.fresh(&old.lead().series).await.map_err(in_part)?);
            }
            let done = self.patch(fresh.as_ref().unwrap_or(old), after).await;
            let is_changed =
                done.map_err(|error| if has_begun { in_part(error) } else { error })?;
            has_begun |= is_changed;
            // Each vendor has its own ideas of what a change to a series does to its exceptions.
            let reaches_others =
                after.original.is_none() || self.calendars.service.habits().shares_etags;
            is_stale = is_changed && reaches_others;
        }
        Ok(())
    }

    /// Says whether there was anything to change.
    async fn patch(&self, old: &Kept, after: &Entry) -> WriteResult<bool> {
        let series = old.series().map_err(WriteError::NotSent)?;
        let before = &entry(&series, after.instance()).map_err(WriteError::Rejected)?;
        let mut after = after.clone();
        // An exception has its series' new conference by now.
        if after.link == NEW_LINK && !before.link.is_empty() {
            after.link.clone_from(&before.link);
        }
        if Field::changed(Some(before), &after).is_empty() {
            return Ok(false);
        }
        let item = &self.item(old, after.instance()).await?;
        self.take(Step::Patch { item, before, after: &after, tells: self.tells }).await?;
        Ok(true)
    }

    async fn end(&self, old: &Kept, earlier: &Entry) -> WriteResult<()> {
        self.patch(old, earlier).await.map(drop)
    }

    /// Removes the exceptions that a series has kept from beyond its new end.
    async fn clear(&self, old: &Kept, from: Instance) -> WriteResult<()> {
        let is_stray = |item: &&Item| !item.is_removed && item.entry.instance() >= Some(from);
        let (mut left, mut may_fence) = (old.items.iter().filter(is_stray).count(), true);
        while left > 0 {
            let fresh = self.fresh(&old.lead().series).await?;
            let Some(item) = fresh.items.iter().find(is_stray) else { break };
            match self.take(Step::Remove { item, comment: "", tells: self.tells }).await {
                // It would stay beside its copy. Behind a fence, it is known not to have been removed.
                Err(WriteError::Unknown(_)) if std::mem::take(&mut may_fence) => {
                    self.take(Step::Fence { item }).await?;
                }
                removed => left = removed.map(|_| left - 1)?,
            }
        }
        Ok(())
    }

    /// Adds the whole later part before it cuts the earlier, so that no failure loses an occurrence.
    async fn split(
        &self,
        old: &Kept,
        earlier: &Entry,
        uid: &str,
        later: &Wanted,
    ) -> WriteResult<String> {
        let like = Some(old.lead());
        let id = self.take(Step::Insert { uid, entry: &later.entries[0], like }).await?;
        let mut cause = match self.fill(&id, later).await {
            Err(failure) => cause_of(failure),
            Ok(()) => match self.end(old, earlier).await {
                Ok(()) => return Ok(id),
                Err(WriteError::Unknown(cause)) => {
                    // The new series may go only once it is certain that the old one stays whole.
                    if self.take(Step::Fence { item: old.lead() }).await.is_err() {
                        return Err(twice("the old one may not have been ended", &cause));
                    }
                    cause
                }
                Err(refused) => cause_of(refused),
            },
        };
        let removed = async {
            let (added, tells) = (self.fresh(&id).await?, self.tells);
            self.take(Step::Remove { item: added.lead(), comment: "", tells }).await
        };
        if removed.await.is_err() {
            return Err(twice("the old one was not ended", &cause));
        }
        if self.tells {
            cause.message += "; the guests have been sent a new series and its cancellation";
        }
        Err(WriteError::Rejected(cause))
    }

    /// Gives a new series its changed and its cancelled occurrences.
    async fn fill(&self, id: &str, later: &Wanted) -> WriteResult<()> {
        if later.entries.len() == 1 && later.exclusions.is_empty() {
            return Ok(());
        }
        let added = self.fresh(id).await?;
        self.change(&added, &later.entries[1..]).await?;
        let taken = added.series().map_err(WriteError::NotSent)?.exclusions();
        for instance in later.exclusions.iter().filter(|instance| !taken.contains(instance)) {
            let item = &self.item(&added, Some(*instance)).await?;
            self.take(Step::Remove { item, comment: "", tells: self.tells }).await?;
        }
        Ok(())
    }

    /// An answer to a series is also given for each exception that has kept another.
    async fn respond(
        &self,
        old: &Kept,
        instance: Option<Instance>,
        answer: Answer,
        comment: &str,
    ) -> WriteResult<()> {
        self.take(Step::Respond { item: &self.item(old, instance).await?, answer, comment })
            .await?;
        if instance.is_some() || old.items.len() == 1 {
            return Ok(());
        }
        let fresh = self.kept(&old.lead().series, None).await;
        let fresh = fresh.map_err(|error| in_part(WriteError::NotSent(error)))?;
        for item in fresh.iter().flat_map(|fresh| &fresh.items[1..]) {
            if !item.is_removed && item.answer.is_some_and(|own| own != answer) {
                self.take(Step::Respond { item, answer, comment }).await.map_err(in_part)?;
            }
        }
        Ok(())
    }

    /// The vendor's item for the series or for an occurrence, which may not be an exception yet.
    async fn item(&self, old: &Kept, instance: Option<Instance>) -> WriteResult<Item> {
        let asked = match (old.item(instance), instance) {
            (Some(item), _) => return Ok(item.clone()),
            (None, None) => return Ok(old.lead().clone()),
            (None, Some(instance)) => {
                self.calendars.service.occurrence(self.calendar, old.lead(), instance).await
            }
        };
        asked.map_err(WriteError::NotSent)?.ok_or_else(|| WriteError::Rejected(Kind::Event.gone()))
    }

    /// It is read a second time if need be, since giving up here leaves a write half done.
    async fn kept(&self, id: &str, aimed: Option<Instance>) -> Result<Option<Kept>> {
        let read = || self.calendars.kept(self.calendar, id, aimed, self.viewer);
        match read().await {
            Err(_) => read().await,
            kept => kept,
        }
    }

    async fn fresh(&self, id: &str) -> WriteResult<Kept> {
        let kept = self.kept(id, None).await.map_err(WriteError::NotSent)?;
        kept.ok_or_else(|| WriteError::Rejected(Kind::Event.gone()))
    }

    /// Gives the id of the item that the step leaves.
    async fn take(&self, step: Step<'_>) -> WriteResult<String> {
        let service = &self.calendars.service;
        let call = service.call(self.calendar, step).map_err(WriteError::NotSent)?;
        let is_new = matches!(step, Step::Insert { .. } | Step::Import { .. });
        let cause = match send(&**service, &call).await {
            Ok(None) if is_new => Error::new(Code::Provider, "the answer names no event"),
            Err(WriteError::Unknown(cause)) => cause,
            sent => return sent.map(Option::unwrap_or_default),
        };
        self.look(step).await.ok().flatten().ok_or(WriteError::Unknown(cause))
    }

    /// The id that the step has left, if it can be seen to have been taken.
    async fn look(&self, step: Step<'_>) -> Result<Option<String>> {
        let item = match step {
            Step::Insert { uid, entry, .. } | Step::Import { uid, entry } => {
                let calendar = std::slice::from_ref(self.calendar);
                let found = self.calendars.service.find(calendar, uid).await?.pop().flatten();
                let (Some(id), Step::Import { .. }) = (&found, step) else { return Ok(found) };
                let is_current = |kept: Kept| kept.lead().entry.start == entry.start;
                return Ok(self.kept(id, None).await?.is_some_and(is_current).then(|| id.clone()));
            }
            Step::Move { item, to, .. } => {
                let there = self.calendars.kept(to, &item.series, None, self.viewer).await?;
                return Ok(there.map(|_| item.id.clone()));
            }
            // Another ETag could also be that of the call which it was to shut out.
            Step::Fence { .. } => return Ok(None),
            Step::Patch { item, .. } | Step::Remove { item, .. } | Step::Respond { item, .. } => {
                item
            }
        };
        let instance = item.entry.instance();
        let kept = self.kept(&item.series, instance).await?;
        let series = kept.as_ref().map(Kept::series).transpose()?;
        let now = series.and_then(|series| entry(&series, instance).ok());
        let own = kept.as_ref().and_then(|kept| kept.item(instance));
        let changed = own.filter(|own| own.etag != item.etag);
        let is_taken = match (step, now) {
            (Step::Patch { before, after, .. }, Some(now)) => {
                // A vendor words a rule and a new link in its own way.
                let (open, done) =
                    (Field::changed(Some(&now), after), Field::changed(Some(before), &now));
                let is_set = |field| {
                    !open.contains(&field)
                        || matches!(field, Field::Repeats | Field::Link) && done.contains(&field)
                };
                changed.is_some() && Field::changed(Some(before), after).into_iter().all(is_set)
            }
            (Step::Remove { .. }, now) => {
                now.is_none_or(|now| now.status == Status::Cancelled && changed.is_some())
            }
            (Step::Respond { answer, .. }, None) => answer == Answer::Declined,
            (Step::Respond { answer, .. }, _) => {
                changed.is_some_and(|own| own.answer == Some(answer))
            }
            _ => false,
        };
        Ok(is_taken.then(|| item.id.clone()))
    }
}

fn cause_of(failure: WriteError) -> Error {
    let (WriteError::NotSent(cause) | WriteError::Rejected(cause) | WriteError::Unknown(cause)) =
        failure;
    cause
}

/// An earlier step has been taken, so it is not true that nothing has changed.
fn in_part(failure: WriteError) -> WriteError {
    let cause = cause_of(failure);
    let message =
        format!("the series is changed, but not each of its changed occurrences: {cause}");
    WriteError::Unknown(Error::new(cause.code, message))
}

fn twice(what: &str, cause: &Error) -> WriteError {
    let message = format!(
        "the new series was added, and {what}, so later occurrences may be there twice: {cause}"
    );
    WriteError::Unknown(Error::new(cause.code, message))
}
