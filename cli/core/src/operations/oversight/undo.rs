//! `corr undo`

use std::sync::Arc;

use async_trait::async_trait;

use crate::account::Account;
use crate::guard::{Action, Approved, Outcome};
use crate::mail::ports::MarkChange;
use crate::mail::{FolderKey, Role};
use crate::mailbox::{self, Batch, Destination, FolderChange, ReplaceDraft, Target};
use crate::operations::prelude::*;
use crate::reply::{Details, ItemResult, Status};
use crate::store::{Inverse, JournalEntry, JournalQuery, Version};
use crate::{digest, operations, schedule};

/// How far back the last write is looked for.
const LOOKS_BACK: usize = 200;

/// Revert the last write, or the one named; an item that has changed since is left alone
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Undo {
    /// The write's id, as `corr journal` shows it [default: the last]
    id: Option<String>,
}

impl Operation for Undo {
    const ID: &str = "undo";
    const EFFECT: Effect = Effect::Reversible;
    const NEED: Need = Need::Account;
    const EXAMPLES: &[&str] = &["corr undo", "corr undo w4h7k2m9p1"];
}

struct Revert {
    write: String,
    steps: Vec<Plan>,
    refused: Vec<ItemResult>,
}

impl Write for Undo {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let (account, entry) = self.entry(cx).await?;
        let mut revert = Revert { write: entry.id.clone(), steps: Vec::new(), refused: Vec::new() };
        for inverse in entry.inverse {
            let step = revert.plan_step(cx, &account, inverse).await?;
            revert.steps.extend(step);
        }
        if revert.steps.is_empty() {
            return Err(changed_since().hint("Nothing was undone."));
        }
        // The guard sees only one destination in the whole.
        if revert.steps.len() > 1 {
            for step in std::mem::take(&mut revert.steps) {
                revert.steps.push(cx.with_destination_weighed(step).await?);
            }
        }
        let steps = &revert.steps;
        let summary = match steps.as_slice() {
            [step] => format!("Undo {}: {}", entry.id, step.summary),
            _ => format!("Undo {} ({})", entry.id, entry.operation),
        };
        let digest = digest::hash(steps.iter().map(|step| &step.digest));
        let effect = steps.iter().map(|step| step.effect).max().unwrap_or(Self::EFFECT);
        let items = steps.iter().flat_map(|step| step.items.clone()).collect();
        let folders = steps.iter().flat_map(|step| step.folders.clone()).collect();
        let naming = steps.iter().find_map(|step| step.naming);
        let collections = steps.iter().flat_map(|step| step.collections.clone()).collect();
        let recipients = steps.iter().flat_map(|step| step.recipients.clone()).collect();
        let discards = steps.iter().map(|step| step.discards).sum();
        let evidence =
            steps.first().filter(|_| steps.len() == 1).and_then(|step| step.evidence.clone());
        // Undoing is allowed only as far as the write itself still is.
        let amounts_to = operations::find(&entry.operation).ok();
        let plan = Plan::new(Some(&account), effect, summary, digest, revert);
        Ok(Plan {
            items,
            recipients,
            folders,
            naming,
            collections,
            discards,
            amounts_to,
            evidence,
            ..plan
        })
    }
}

impl Undo {
    /// The write to revert. A person can undo anyone's, and an agent only an agent's.
    async fn entry(self, cx: &Context) -> Result<(Arc<Account>, JournalEntry)> {
        let visible = cx.visible()?;
        let id = self.id.map(|id| id.trim().to_lowercase());
        let query = id.as_deref().map_or(JournalQuery::Latest(LOOKS_BACK), JournalQuery::Id);
        let mut candidates = cx.store().entries(query)?.into_iter().filter(|entry| {
            let spent =
                entry.undone || entry.status == Status::Failed || entry.operation == Self::ID;
            (!cx.caller.is_mcp() || entry.caller == cx.caller.kind()) && (id.is_some() || !spent)
        });
        let owner = |entry: JournalEntry| {
            Some((visible.iter().find(|a| a.id == entry.account)?.clone(), entry))
        };
        let (account, mut entry) = candidates.find_map(owner).ok_or_else(|| {
            Error::new(Code::NotFound, "there is no such write to undo")
                .hint("`corr journal` lists the writes.")
        })?;
        cx.admit(&account)?;
        mailbox::settle(cx, &account, &mut entry).await?;
        if entry.is_undoable() {
            return Ok((account, entry));
        }
        let cause = if entry.undone {
            "has already been undone"
        } else {
            "left nothing that can be undone"
        };
        Err(Error::new(Code::Conflict, format!("write {} ({}) {cause}", entry.id, entry.operation))
            .hint("`corr journal` lists the writes that can be."))
    }
}

fn changed_since() -> Error {
    Error::new(Code::Conflict, "it has changed since that write")
}

impl Revert {
    async fn plan_step(
        &mut self,
        cx: &Context,
        account: &Arc<Account>,
        inverse: Inverse,
    ) -> Result<Option<Plan>> {
        let folder = async |key: &FolderKey| {
            let found = mailbox::find_folder(cx, account, key).await;
            found
                .map_err(|error| if error.code == Code::NotFound { changed_since() } else { error })
        };
        Ok(match inverse {
            Inverse::Move { messages, from, to, way } => {
                let targets = self
                    .unchanged(cx, account, &messages, |target, _| target.folder.key == from)
                    .await?;
                match (targets, to) {
                    (None, _) => None,
                    (Some(batch), None) => Some(batch.plan_move_to_role(Role::Trash).await?),
                    (Some(batch), Some(to)) => {
                        let to = Destination::existing(folder(&to).await?);
                        Some(mailbox::plan_move_back(batch, to, way))
                    }
                }
            }
            Inverse::Mark { messages, add, remove } => {
                let change = MarkChange { add, remove };
                let as_left = |_: &Target, marks: &_| {
                    let effect = change.effect_on(marks);
                    (effect.add.len(), effect.remove.len())
                        == (change.add.len(), change.remove.len())
                };
                let batch = self.unchanged(cx, account, &messages, as_left).await?;
                batch.map(|batch| mailbox::plan_marks(batch, change))
            }
            Inverse::RestoreDraft { draft, previous } => {
                let in_place = |target: &Target, _: &_| {
                    target.id == previous.id || target.require_draft().is_ok()
                };
                let both =
                    self.unchanged(cx, account, &[draft, previous.clone()], in_place).await?;
                match both.map(|batch| <[Target; 2]>::try_from(batch.targets)) {
                    Some(Ok([draft, previous])) => {
                        Some(ReplaceDraft::plan_restore(draft, previous).await?)
                    }
                    _ => None,
                }
            }
            Inverse::RenameFolder { folder: key, name } => {
                Some(FolderChange::Rename(folder(&key).await?, name).plan(account).await?)
            }
            Inverse::RemoveEvent { id, revision } => {
                schedule::plan_revert(cx, &id, &revision, None).await?
            }
            Inverse::MoveEvent { id, revision, to } => {
                schedule::plan_revert(cx, &id, &revision, Some(to)).await?
            }
            Inverse::Tasks(tasks) => {
                let (plan, refused) =
                    crate::todo::plan_revert(cx, account, tasks, &changed_since()).await?;
                self.refused.extend(refused);
                plan
            }
            Inverse::RemoveFolder { folder: key } => {
                Some(FolderChange::RemoveEmpty(folder(&key).await?).plan(account).await?)
            }
        })
    }

    /// The messages that are as the write left them. The others are refused.
    async fn unchanged(
        &mut self,
        cx: &Context,
        account: &Arc<Account>,
        messages: &[Version],
        as_left: impl Fn(&Target, &crate::mail::Marks) -> bool,
    ) -> Result<Option<Batch>> {
        let ids: Vec<_> = messages.iter().map(|message| message.id.clone()).collect();
        let located = mailbox::locate(cx, &ids).await?;
        let mut targets = Vec::new();
        for (located, messages) in located.chunks(mailbox::STEP).zip(messages.chunks(mailbox::STEP))
        {
            let locators: Vec<_> =
                located.iter().flatten().map(|target| target.locator().clone()).collect();
            let mut summaries = account.reader()?.summaries(&locators).await?.into_iter();
            for (target, message) in located.iter().zip(messages) {
                let now = target
                    .clone()
                    .and_then(|target| Ok((summaries.next().ok_or_else(Error::gone)??, target)));
                match now {
                    Ok((now, target))
                        if target.version() == *message && as_left(&target, &now.marks) =>
                    {
                        targets.push(target);
                    }
                    Err(error) if error.code == Code::Denied => return Err(error),
                    Err(error) if error.code != Code::NotFound => {
                        self.refused.push(ItemResult::of(&message.id, Err(error)));
                    }
                    _ => self.refused.push(ItemResult::of(&message.id, Err(changed_since()))),
                }
            }
        }
        Ok((!targets.is_empty()).then(|| Batch {
            account: account.clone(),
            targets,
            refused: Vec::new(),
        }))
    }
}

#[async_trait]
impl Action for Revert {
    async fn details(&self, cx: &Context) -> Result<Details> {
        match self.steps.as_slice() {
            [step] => step.action.details(cx).await,
            steps => Ok(Details::default().lines("steps", steps.iter().map(|step| &step.summary))),
        }
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for step in &self.steps {
            let result = step.action.apply(approved, cx).await;
            outcome.absorb(
                result.unwrap_or_else(|error| Outcome::failed(&step.items, approved.id(), &error)),
            );
        }
        // A step that failed leaves the write open, so that undoing it can be tried again.
        if outcome.results.iter().all(|item| item.status == Status::Done) {
            for entry in cx.store().entries(JournalQuery::Id(&self.write))? {
                cx.store().record(&JournalEntry { undone: true, ..entry }, false)?;
            }
        }
        outcome.results.extend(self.refused.iter().cloned());
        Ok(outcome)
    }
}
