//! Runs a cleared plan inside its journal entry, so that nothing is lost or done twice.

use std::collections::HashSet;

use jiff::Timestamp;

use super::judge::{Judgement, Needs};
use super::{Approved, Context, Guard, Outcome, Plan};
use crate::operations::Effect;
use crate::policy::Reason;
use crate::reply::{ItemResult, Reply, Status, Written};
use crate::store::{Evidence, Inverse, JournalEntry};
use crate::{Code, Error, Result, digest};

pub(super) struct Run<'a> {
    pub(super) cx: &'a Context,
    pub(super) id: String,
    pub(super) plan: &'a Plan,
    pub(super) judgement: Judgement,
}

impl Run<'_> {
    /// An error means that the write did not begin.
    pub(super) async fn execute(self) -> Result<Written> {
        let Self { cx, plan, judgement, .. } = self;
        let _running = cx.guard.running.read().await;
        cx.trail().reason = Some(judgement.reason);
        let mut entry = match self.begin()? {
            Ok(entry) => entry,
            Err(earlier) => return cx.repeat(plan, earlier).await,
        };
        let approved = Approved { write: Some(self.id.clone()) };
        let failures = cx.store().failures();
        let applied = plan.action.apply(&approved, cx).await;
        cx.guard.listings.forget();
        let mut outcome =
            applied.unwrap_or_else(|error| Outcome::failed(&plan.items, &self.id, &error));
        if cx.store().failures() != failures {
            outcome.doubt_local_failures();
        }
        entry.finish(&outcome);
        cx.trail().recorded = true;
        let recorded = (cx.guard.record_end(&entry))
            .and_then(|()| cx.audit(judgement.effect, entry.status.word()));
        if let Err(error) = &recorded {
            // The write has happened, so its result must get through.
            outcome.warn(format!("The outcome could not be recorded: {error}."));
        }
        Ok(Written {
            status: entry.status,
            summary: plan.summary.clone(),
            results: outcome.results,
            write: entry.unannounced(),
            undo: (recorded.is_ok() && entry.is_undoable()).then_some(entry.id),
            warnings: [plan.warnings.clone(), outcome.warnings].concat(),
        })
    }

    /// Journals the write, or returns the entry that forbids it.
    fn begin(&self) -> Result<Result<JournalEntry, JournalEntry>> {
        let Self { cx, plan, judgement, .. } = self;
        let _alone = cx.guard.journalling.lock();
        if let Some(earlier) = cx.blocking_entry(plan)? {
            return Ok(Err(earlier));
        }
        // Writes that race each other must not all slip under a daily limit.
        let asked = matches!(
            judgement.reason,
            Reason::ApproveFlag | Reason::Terminal | Reason::Host | Reason::Dialog
        );
        if !asked && cx.judge(plan)?.needs == Needs::Person {
            return Err(Error::new(Code::Conflict, "the write has come to need approval")
                .hint("Prepare it again."));
        }
        let ids = if plan.items.is_empty() { std::slice::from_ref(&self.id) } else { &plan.items };
        let entry = JournalEntry {
            id: self.id.clone(),
            time: Timestamp::now(),
            account: plan.account.as_ref().map(|account| account.id.clone()).unwrap_or_default(),
            operation: cx.row.id.into(),
            caller: cx.caller.kind().into(),
            key: plan.key.as_deref().map(key_hash),
            digest: plan.digest.clone(),
            status: Status::Running,
            items: ids.iter().map(|id| (id.clone(), Status::Running)).collect(),
            discards: plan.discards,
            evidence: plan.evidence.clone(),
            inverse: Vec::new(),
            undone: false,
            unheard: plan.evidence.is_some() || plan.shows_if_repeated(),
        };
        let final_effect = judgement.effect > Effect::Reversible;
        if final_effect {
            cx.audit(judgement.effect, Status::Running.word())?;
        }
        cx.store().record(&entry, final_effect)?;
        Ok(Ok(entry))
    }
}

pub(super) fn key_hash(key: &str) -> String {
    digest::hash(["key", key])
}

impl JournalEntry {
    pub(crate) fn is_undoable(&self) -> bool {
        !self.inverse.is_empty() && !self.undone
    }

    /// The fingerprint of the draft that it may or may not have stored.
    pub(crate) fn doubted_draft(&self) -> Option<&str> {
        let Some(Evidence::Draft(fingerprint)) = &self.evidence else { return None };
        (self.status == Status::Unknown).then_some(fingerprint)
    }

    /// Its id, where a caller has yet to hear of it and nothing else in its report names it.
    pub(super) fn unannounced(&self) -> Option<String> {
        let is_named = self.is_undoable() || self.items.iter().any(|(id, _)| *id == self.id);
        (self.unheard && !is_named && self.status != Status::Failed).then(|| self.id.clone())
    }

    pub(super) fn finish(&mut self, outcome: &Outcome) {
        // An id that was turned away may be any text of the caller's, which must not be stored.
        let planned: HashSet<_> = self.items.drain(..).map(|(id, _)| id).collect();
        let stored = |item: &ItemResult| {
            let is_ours = item.status != Status::Failed || planned.contains(&item.id);
            (if is_ours { item.id.clone() } else { String::new() }, item.status)
        };
        self.items = outcome.results.iter().map(stored).collect();
        self.status = Status::of_all(self.items.iter().map(|(_, status)| *status));
        self.inverse.extend(outcome.inverse.iter().cloned());
        // A send warns when it leaves something for a repeat to tidy up.
        let untidy =
            matches!(self.evidence, Some(Evidence::SentCopy(_))) && !outcome.warnings.is_empty();
        if self.status != Status::Unknown && !untidy {
            self.evidence = None;
        }
        if self.status == Status::Failed {
            // Nothing happened, so the key is free for another try.
            (self.key, self.discards) = (None, 0);
        }
    }
}

impl Approved {
    /// The write's id.
    pub(crate) fn id(&self) -> &str {
        self.write.as_deref().unwrap_or_default()
    }

    /// The write's journal entry, as it stands.
    pub(crate) fn entry(&self, cx: &Context) -> Result<JournalEntry> {
        cx.entry(self.id())
    }

    /// Records that the part which cannot be repeated is done, before any tidying that follows.
    pub(crate) fn point_of_no_return(&self, cx: &Context) -> Result<()> {
        let mut entry = self.entry(cx)?;
        entry.items.iter_mut().for_each(|(_, status)| *status = Status::Done);
        cx.store().record(&entry, false)
    }

    /// Keeps one step of a long write undoable, should the daemon die during the next.
    pub(crate) fn checkpoint(&self, cx: &Context, inverse: &[Inverse]) -> Result<()> {
        let mut entry = self.entry(cx)?;
        entry.inverse.extend_from_slice(inverse);
        cx.store().record(&entry, false)
    }
}

impl Reply {
    /// The write that this reply says has happened. Its front end confirms having received it.
    pub fn news_of(&self) -> Option<&str> {
        let Self::Written(written) = self else { return None };
        let own_item =
            written.results.first().map(|item| &item.id).filter(|id| id.starts_with('w'));
        let happened = matches!(written.status, Status::Done | Status::Partial);
        let write = written.write.as_ref().or(written.undo.as_ref()).or(own_item);
        write.filter(|_| happened).map(String::as_str)
    }
}

impl Guard {
    /// A caller has the news of this write, so an identical one is now meant, and no repeat.
    pub fn heard(&self, write: &str) -> Result<()> {
        self.unrecorded.lock().iter_mut().for_each(|entry| entry.unheard &= entry.id != write);
        self.host.store.acknowledge(write)
    }

    pub(super) fn record_end(&self, entry: &JournalEntry) -> Result<()> {
        self.host
            .store
            .record(entry, false)
            .inspect_err(|_| self.unrecorded.lock().push(entry.clone()))
    }

    /// Records what a full disk had kept out of the journal.
    pub(super) fn catch_up(&self) {
        let store = &self.host.store;
        self.unrecorded.lock().retain(|entry| {
            let heard = || if entry.unheard { Ok(()) } else { store.acknowledge(&entry.id) };
            store.record(entry, false).and_then(|()| heard()).is_err()
        });
    }
}
