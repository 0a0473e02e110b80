//! Setting and clearing marks and labels, remembering exactly what changed.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::moving::STEP;
use super::targets::locators;
use super::{Batch, Target};
use crate::guard::{Action, Approved, Context, Outcome, Plan};
use crate::mail::ports::MarkChange;
use crate::mail::{Folder, Mark, Marks, Role};
use crate::operations::Effect;
use crate::reply::{Details, ItemResult};
use crate::store::Inverse;
use crate::{Code, Error, Result, WriteError};

struct SetMarks {
    batch: Batch,
    change: MarkChange,
}

pub(crate) fn plan_marks(batch: Batch, change: MarkChange) -> Plan {
    let words =
        |marks: &Marks, set| marks.iter().map(|mark| describe(mark, set)).collect::<Vec<_>>();
    let what = [words(&change.add, true), words(&change.remove, false)].concat().join(", ");
    let (account, items, folders) = (batch.account.clone(), batch.ids(), batch.folders());
    let (summary, digest) = (format!("Mark {} as {what}", batch.counted()), batch.digest(&what));
    let discards = if change.add.iter().any(discards) { items.len() } else { 0 };
    let plan =
        Plan::new(Some(&account), Effect::Reversible, summary, digest, SetMarks { batch, change });
    Plan { items, folders, discards, ..plan }
}

/// Mail programs file away what has the keyword `$Junk` or `Junk` (RFC 9051, section 2.3.2), and on
/// Gmail a label is a folder.
fn discards(mark: &Mark) -> bool {
    let Mark::Label(label) = mark else { return false };
    let name = Folder::loosely(label.trim_start_matches('$'));
    name.split('/').next().and_then(Role::of_name).is_some_and(Role::is_discarded)
}

fn describe(mark: &Mark, set: bool) -> String {
    let (prefix, word) = match mark {
        Mark::Read => ("un", "read".to_owned()),
        Mark::Flagged => ("un", "flagged".to_owned()),
        Mark::Answered => ("un", "answered".to_owned()),
        Mark::Forwarded => ("not ", "forwarded".to_owned()),
        Mark::Draft => ("not ", "a draft".to_owned()),
        Mark::Label(label) => ("not ", format!("labelled {label}")),
    };
    if set { word } else { format!("{prefix}{word}") }
}

impl Mark {
    /// This mark as it stands among `marks`. Labels are the same in any letter case.
    pub(crate) fn among<'a>(&self, marks: &'a Marks) -> Option<&'a Self> {
        marks.iter().find(|other| match (self, other) {
            (Self::Label(one), Self::Label(other)) => one.to_lowercase() == other.to_lowercase(),
            _ => self == *other,
        })
    }
}

impl MarkChange {
    /// What this changes on a message that has `marks`.
    pub(crate) fn effect_on(&self, marks: &Marks) -> Self {
        Self {
            add: self.add.iter().filter(|mark| mark.among(marks).is_none()).cloned().collect(),
            remove: self.remove.iter().filter_map(|mark| mark.among(marks)).cloned().collect(),
        }
    }
}

#[async_trait]
impl Action for SetMarks {
    async fn details(&self, _: &Context) -> Result<Details> {
        self.batch.details().await
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let Batch { account, targets, .. } = &self.batch;
        let (mut outcome, mut changed, mut doubtful) =
            (self.batch.outcome(), BTreeMap::new(), Vec::new());
        for (step, chunk) in targets.chunks(STEP).enumerate() {
            (cx.progress)(step * STEP, Some(targets.len()));
            let results = account.writer(approved)?.mark(&locators(chunk), &self.change).await;
            for (target, result) in chunk.iter().zip(results) {
                match result {
                    Ok(before) => {
                        let MarkChange { add, remove } = self.change.effect_on(&before);
                        if !add.is_empty() || !remove.is_empty() {
                            changed
                                .entry((add, remove))
                                .or_insert_with(Vec::new)
                                .push(target.version());
                        }
                        outcome.results.push(ItemResult::of(&target.id, Ok(())));
                    }
                    Err(WriteError::Unknown(cause)) => doubtful.push((target, cause)),
                    Err(error) => {
                        outcome.results.push(ItemResult::of(&target.id, Err(error.into())));
                    }
                }
            }
        }
        outcome.results.extend(self.settle(doubtful).await);
        let revert =
            |((added, removed), messages)| Inverse::Mark { messages, add: removed, remove: added };
        outcome.inverse = changed.into_iter().map(revert).collect();
        Ok(outcome)
    }
}

impl SetMarks {
    async fn settle(&self, doubtful: Vec<(&Target, Error)>) -> Vec<ItemResult> {
        if doubtful.is_empty() {
            return Vec::new();
        }
        let places = locators(doubtful.iter().map(|(target, _)| *target));
        let seen = async { self.batch.account.reader()?.summaries(&places).await };
        let mut seen = seen.await.unwrap_or_default().into_iter();
        let settle = |(target, cause): (&Target, Error)| {
            let result = match seen.next() {
                Some(Ok(now)) if self.change.effect_on(&now.marks) == MarkChange::default() => {
                    Ok(())
                }
                Some(Ok(_)) => {
                    Err(Error::new(Code::Network, cause.message).hint("Run the command again."))
                }
                _ => Err(Error::unsettled(&cause.message)),
            };
            ItemResult::of(&target.id, result)
        };
        doubtful.into_iter().map(settle).collect()
    }
}
