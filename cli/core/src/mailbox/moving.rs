//! Moving messages, so that their ids follow and the move can be undone.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use async_trait::async_trait;

use super::settle::{self, Fate};
use super::targets::locators;
use super::{Batch, Destination, Target};
use crate::account::Account;
use crate::guard::{Action, Approved, Context, Outcome, Plan};
use crate::mail::ports::Moved;
use crate::mail::{Folder, FolderKey, Locator, Refiling, Role};
use crate::operations::Effect;
use crate::reply::{Details, ItemResult, Status};
use crate::store::{Evidence, Inverse, JournalEntry, Sighting, Version};
use crate::{Code, Error, Result, WriteError};

/// How many messages one provider call changes, between two reports of progress.
pub(crate) const STEP: usize = 2000;

struct Move {
    batch: Batch,
    to: Destination,
    way: Option<Refiling>,
}

pub(crate) fn plan_move(batch: Batch, to: Destination) -> Plan {
    plan_move_back(batch, to, None)
}

/// A move that takes the way which the provider named for undoing another, if it named one.
pub(crate) fn plan_move_back(batch: Batch, to: Destination, way: Option<Refiling>) -> Plan {
    let discarded = |folder: &Folder| folder.role.is_some_and(Role::is_discarded);
    let leaving = batch.targets.iter().filter(|target| target.folder.key != to.folder.key);
    let discards = if discarded(&to.folder) { leaving.count() } else { 0 };
    let (account, items) = (batch.account.clone(), batch.ids());
    let folders = [batch.folders(), vec![to.folder.clone()]].concat();
    let summary = format!("Move {} to {}", batch.counted(), to.folder.name);
    let (digest, evidence) =
        (batch.digest(&to.folder.key.0), Some(Evidence::MovedTo(to.folder.key.clone())));
    let action = Move { batch, to, way };
    let plan = Plan::new(Some(&account), Effect::Reversible, summary, digest, action);
    Plan { items, folders, discards, evidence, ..plan }
}

impl Batch {
    pub(crate) async fn plan_move_to_role(self, role: Role) -> Result<Plan> {
        let to = Destination::for_role(&self.account, role).await?;
        Ok(plan_move(self, to))
    }
}

#[async_trait]
impl Action for Move {
    async fn details(&self, _: &Context) -> Result<Details> {
        self.batch.details().await
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let Batch { account, targets, .. } = &self.batch;
        let mut outcome = self.batch.outcome();
        if targets.is_empty() {
            return Ok(outcome);
        }
        let to = self.to.ready(account, approved).await?;
        let attempts = self.earlier_attempts(approved, cx).await?;
        let mut targets = Cow::from(targets);
        if !attempts.is_empty() {
            // One that was still running has moved them since this one was planned.
            let sightings = cx.store().look_up(&self.batch.ids())?;
            for (target, seen) in targets.to_mut().iter_mut().zip(sightings) {
                if let Some(seen) = seen.filter(|seen| seen.locator.folder == to) {
                    target.seen = seen;
                    target.folder = Folder { key: to.clone(), ..self.to.folder.clone() };
                }
            }
            outcome.absorb(take_over(cx, attempts, &targets, &to)?);
        }
        for (step, chunk) in targets.chunks(STEP).enumerate() {
            (cx.progress)(step * STEP, Some(targets.len()));
            let moved = move_now(cx, approved, account, chunk, &to, self.way.as_ref()).await?;
            if (step + 1) * STEP < targets.len() {
                // The end of the write records it again, and reports a failure to.
                approved.checkpoint(cx, &moved.inverse).ok();
            }
            outcome.absorb(moved);
        }
        Ok(outcome)
    }
}

impl Move {
    /// Earlier moves of any of these messages whose callers never learnt the outcome.
    async fn earlier_attempts(&self, own: &Approved, cx: &Context) -> Result<Vec<JournalEntry>> {
        let ids: HashSet<_> = self.batch.targets.iter().map(|target| &target.id).collect();
        let unheard = cx.unheard(&self.batch.account.id)?.into_iter();
        let mut attempts = Vec::new();
        // Only older ones, so that two never wait for each other.
        for entry in unheard.skip_while(|entry| entry.id != own.id()).skip(1) {
            if !entry.undone && entry.items.iter().any(|(id, _)| ids.contains(id)) {
                attempts.push(cx.wait_out(entry).await?);
            }
        }
        Ok(attempts)
    }
}

/// What interrupted attempts did to these messages. To the person it is all one move, which one
/// `corr undo` reverts.
fn take_over(
    cx: &Context,
    attempts: Vec<JournalEntry>,
    targets: &[Target],
    to: &FolderKey,
) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let arrived = targets.iter().filter(|target| target.folder.key == *to);
    let arrived: HashSet<_> = arrived.map(|target| &target.id).collect();
    for attempt in attempts {
        if attempt.items.iter().any(|(_, status)| *status == Status::Partial) {
            let warning = "An interrupted move left a copy in the folder that it was going to. \
                           Trash the one that you do not want.";
            outcome.warn(warning.to_owned());
        }
        for mut step in attempt.inverse {
            let Inverse::Move { messages, from, .. } = &mut step else { continue };
            messages.retain(|message| from == to && arrived.contains(&message.id));
            if !messages.is_empty() {
                outcome.inverse.push(step);
            }
        }
        cx.store().acknowledge(&attempt.id)?;
    }
    Ok(outcome)
}

/// Moves messages and settles whatever the provider leaves open. Results keep the targets' order.
pub(super) async fn move_now(
    cx: &Context,
    approved: &Approved,
    account: &Account,
    targets: &[Target],
    to: &FolderKey,
    way: Option<&Refiling>,
) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let (staying, leaving): (Vec<_>, Vec<_>) =
        targets.iter().partition(|target| way.is_none() && target.folder.key == *to);
    let mut results = BTreeMap::new();
    if !staying.is_empty() {
        // They need no move, but only if they are still there.
        let found = account.reader()?.summaries(&locators(staying.iter().copied())).await;
        for (index, target) in staying.iter().enumerate() {
            let there = found.as_ref().and_then(|found| found[index].as_ref());
            results.insert(&target.id, there.map(|_| ()).map_err(Error::clone));
        }
    }

    let (mut arrived, mut unplaced, mut doubtful) = (Vec::new(), Vec::new(), Vec::new());
    let (writer, origins) = (account.writer(approved)?, locators(leaving.iter().copied()));
    let moves = match way {
        Some(way) => writer.move_back(&origins, to, way).await,
        None => writer.move_to(&origins, to).await,
    };
    for (target, result) in leaving.into_iter().zip(moves) {
        match result {
            Ok(Moved { to: Some(locator), note, way_back }) => {
                outcome.warn(note);
                arrived.push((target, locator, way_back));
            }
            Ok(Moved { to: None, note, .. }) => {
                outcome.warn(note);
                results.insert(&target.id, Ok(()));
                unplaced.push(target);
            }
            Err(WriteError::Unknown(cause)) => {
                results.insert(&target.id, Err(Error::unsettled(&cause.message)));
                doubtful.push(target);
            }
            Err(error) => drop(results.insert(&target.id, Err(error.into()))),
        }
    }

    let places = settle::find_in(account, to, &sightings(&unplaced)).await.unwrap_or_default();
    arrived
        .extend(unplaced.iter().zip(&places).filter_map(|(t, at)| Some((*t, at.clone()?, None))));
    if places.iter().flatten().count() < unplaced.len() {
        outcome.warn(
            "The server did not say where the mail went: search for it to get new ids.".to_owned(),
        );
    }
    let fates = settle::fates(account, to, &sightings(&doubtful)).await.unwrap_or_default();
    for (target, fate) in doubtful.into_iter().zip(fates) {
        match fate {
            Fate::Arrived(locator) => arrived.push((target, locator, None)),
            Fate::Stayed { copied } => drop(results.insert(&target.id, Err(cut_short(copied)))),
            Fate::Unseen => {}
        }
    }

    results.extend(arrived.iter().map(|(target, ..)| (&target.id, Ok(()))));
    let arrived = arrived.into_iter().map(|(t, at, way)| (t.id.clone(), t.seen.clone(), at, way));
    match follow(cx, arrived.collect()) {
        Ok(inverse) => outcome.inverse = inverse,
        Err(error) => outcome.warn(format!("The ids could not follow the move: {error}.")),
    }
    let result = |t: &Target| {
        ItemResult::of(&t.id, results.remove(&t.id).unwrap_or_else(|| Err(Error::gone())))
    };
    outcome.results = targets.iter().map(result).collect();
    Ok(outcome)
}

fn sightings<'a>(targets: &[&'a Target]) -> Vec<&'a Sighting> {
    targets.iter().map(|target| &target.seen).collect()
}

fn cut_short(copied: bool) -> Error {
    let error =
        Error::new(Code::Network, "the connection was lost, and the message is where it was");
    error.hint(if copied {
        "A copy is in the other folder too. Trash the one that you do not want."
    } else {
        "Run the command again."
    })
}

/// Points ids at where their messages arrived, and returns the moves that take them back.
pub(super) fn follow(
    cx: &Context,
    arrived: Vec<(String, Sighting, Locator, Option<Refiling>)>,
) -> Result<Vec<Inverse>> {
    let mut by_origin = BTreeMap::<_, Vec<_>>::new();
    let mut moved = Vec::new();
    for (id, seen, locator, way) in arrived {
        let version = Version { id: id.clone(), fingerprint: seen.fingerprint.clone() };
        let step = (Some(seen.locator.folder.clone()), locator.folder.clone(), way);
        by_origin.entry(step).or_default().push(version);
        moved.push((id, Sighting { locator, ..seen }));
    }
    cx.store().reassign(&moved)?;
    let back = |((to, from, way), messages)| Inverse::Move { messages, from, to, way };
    Ok(by_origin.into_iter().map(back).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_that_was_journalled_without_a_way_back_still_reads() {
        let stored = r#"{"move":{"messages":[],"from":"a","to":"b"}}"#;
        let step: Inverse = serde_json::from_str(stored).unwrap();
        assert!(matches!(step, Inverse::Move { way: None, .. }));
        assert_eq!(serde_json::to_string(&step).unwrap(), stored);
    }
}
