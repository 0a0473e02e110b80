//! Runs a cleared plan inside its journal entry, so that nothing is lost or done twice.

use std::collections::HashSet;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::judge::{Judgement, Needs};
use super::{Approved, Context, Guard, Outcome, Plan};
use crate::operations::Effect;
use crate::policy::Reason;
use crate::reply::{ItemResult, Reply, Status, Written};
use crate::store::{Evidence, Inverse, JournalEntry, JournalQuery};
use crate::{Code, Error, Result, digest, mailbox};

/// For this long, a write whose caller never learnt the outcome makes the next like it a repeat.
const DOUBT_LASTS: SignedDuration = SignedDuration::from_hours(24);
/// How long a repeat waits for the write that it repeats.
const REPEAT_WAITS: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(20);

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
        let _alone = cx.guard.journalling.lock().expect("no panic while journalling");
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

fn key_hash(key: &str) -> String {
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
    fn unannounced(&self) -> Option<String> {
        let is_named = self.is_undoable() || self.items.iter().any(|(id, _)| *id == self.id);
        (self.unheard && !is_named && self.status != Status::Failed).then(|| self.id.clone())
    }

    fn finish(&mut self, outcome: &Outcome) {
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
        self.unrecorded().iter_mut().for_each(|entry| entry.unheard &= entry.id != write);
        self.host.store.acknowledge(write)
    }

    fn unrecorded(&self) -> MutexGuard<'_, Vec<JournalEntry>> {
        self.unrecorded.lock().expect("no panic while the journal catches up")
    }

    fn record_end(&self, entry: &JournalEntry) -> Result<()> {
        self.host.store.record(entry, false).inspect_err(|_| self.unrecorded().push(entry.clone()))
    }

    /// Records what a full disk had kept out of the journal.
    pub(super) fn catch_up(&self) {
        let store = &self.host.store;
        self.unrecorded().retain(|entry| {
            let heard = || if entry.unheard { Ok(()) } else { store.acknowledge(&entry.id) };
            store.record(entry, false).and_then(|()| heard()).is_err()
        });
    }
}

/// The sole right to tidy up after a send. The journal shows it as running meanwhile.
struct Tidying<'a> {
    cx: &'a Context,
    entry: JournalEntry,
}

impl<'a> Tidying<'a> {
    fn claim(cx: &'a Context, write: &str) -> Result<Option<Self>> {
        let _alone = cx.guard.journalling.lock().expect("no panic while journalling");
        let entry = cx.entry(write)?;
        // Later, a missing copy may be one that the person has deleted.
        let is_recent = entry.time + DOUBT_LASTS > Timestamp::now();
        let is_untidy = matches!(entry.evidence, Some(Evidence::SentCopy(_)));
        if entry.status != Status::Done || !is_untidy || !is_recent {
            return Ok(None);
        }
        cx.store().record(&JournalEntry { status: Status::Running, ..entry.clone() }, false)?;
        Ok(Some(Self { cx, entry }))
    }
}

impl Drop for Tidying<'_> {
    fn drop(&mut self) {
        self.cx.guard.record_end(&self.entry).ok();
    }
}

impl Context {
    /// The report of an earlier write that this plan would repeat.
    pub(super) async fn earlier_run(&self, plan: &Plan) -> Result<Option<Written>> {
        let Some(earlier) = self.blocking_entry(plan)? else { return Ok(None) };
        let _running = self.guard.running.read().await;
        self.repeat(plan, earlier).await.map(Some)
    }

    fn entry(&self, write: &str) -> Result<JournalEntry> {
        let entry = self.store().entries(JournalQuery::Id(write))?.pop();
        entry.ok_or_else(|| Error::new(Code::Internal, format!("write {write} is not journalled")))
    }

    /// The account's recent sends, moves and new items of which no caller has learnt that they happened.
    pub(crate) fn unheard(&self, account: &str) -> Result<Vec<JournalEntry>> {
        self.store().entries(JournalQuery::Unheard(account, Timestamp::now() - DOUBT_LASTS))
    }

    fn blocking_entry(&self, plan: &Plan) -> Result<Option<JournalEntry>> {
        if let Some(key) = &plan.key
            && let Some(earlier) = self.store().entries(JournalQuery::Key(&key_hash(key)))?.pop()
        {
            if earlier.digest == plan.digest {
                return Ok(Some(earlier));
            }
            let noun = plan.noun();
            let message = format!("this key belongs to a different {noun}, write {}", earlier.id);
            let hint = format!("Use a new key for a new {noun}.");
            return Err(Error::new(Code::Conflict, message).hint(hint));
        }
        match &plan.account {
            Some(account) if !plan.insists && plan.shows_if_repeated() => {
                let mut unheard = self.unheard(&account.id)?.into_iter();
                // A draft in doubt is for its repeat to look for, and to finish.
                Ok(unheard
                    .find(|entry| entry.digest == plan.digest && entry.doubted_draft().is_none()))
            }
            _ => Ok(None),
        }
    }

    /// The entry once its write has ended, or has had some time to.
    pub(crate) async fn wait_out(&self, mut entry: JournalEntry) -> Result<JournalEntry> {
        let began = Instant::now();
        while entry.status == Status::Running && began.elapsed() < REPEAT_WAITS {
            tokio::time::sleep(POLL).await;
            entry = self.entry(&entry.id)?;
        }
        Ok(entry)
    }

    /// Reports an earlier write in place of `plan`, whose content lets a send file a missing copy.
    async fn repeat(&self, plan: &Plan, earlier: JournalEntry) -> Result<Written> {
        let earlier = self.wait_out(earlier).await?;
        let (write, was_cut_short) = (earlier.id.clone(), earlier.status == Status::Unknown);
        let mut report = Written { summary: plan.summary.clone(), ..self.recall(earlier).await? };
        if report.status == Status::Done {
            let (done, again) = if plan.is_message() { ("sent", "send") } else { ("made", "make") };
            report.warnings = vec![format!(
                "{}: write {write} {done} this {}, and it was not {done} again. To {again} it a \
                 second time, give it a new key.",
                Written::REPEATED,
                plan.noun(),
            )];
            // Notices are mailed after the write, and so not when its reply was lost.
            if was_cut_short && plan.amounts_to.is_some() && !plan.recipients.is_empty() {
                report.warnings.push("The others may not have been told: look in Sent.".into());
            }
        }
        if let Some(mut tidying) = Tidying::claim(self, &write)? {
            let outcome = plan.action.apply(&Approved { write: Some(write) }, self).await?;
            tidying.entry.finish(&outcome);
            report.warnings.extend(outcome.warnings);
        }
        Ok(report)
    }

    /// Reports a journalled write, after looking for its outcome if that is unknown.
    pub(super) async fn recall(&self, mut entry: JournalEntry) -> Result<Written> {
        if let Some(account) = self.account_with_id(&entry.account) {
            mailbox::settle(self, account, &mut entry).await?;
        }
        let item = |(id, status): &(String, Status)| match status {
            Status::Done => ItemResult::of(id, Ok(())),
            Status::Failed => ItemResult::of(id, Err(Error::new(Code::Provider, "it failed"))),
            Status::Partial => {
                let cause = "it was copied, and is also still where it was";
                ItemResult::of(id, Err(Error::new(Code::Provider, cause)))
            }
            _ => {
                ItemResult::of(id, Err(mailbox::in_doubt("it is not known whether this happened")))
            }
        };
        Ok(Written {
            status: entry.status,
            summary: format!("Write {} ({})", entry.id, entry.operation),
            results: entry.items.iter().map(item).collect(),
            write: entry.unannounced(),
            undo: entry.is_undoable().then_some(entry.id),
            warnings: Vec::new(),
        }
        .repeated())
    }
}
