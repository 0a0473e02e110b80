//! Knows a write that has run before, and reports that run instead of making another.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::execute::key_hash;
use super::{Approved, Context, Plan};
use crate::reply::{ItemResult, Status, Written};
use crate::store::{Evidence, JournalEntry, JournalQuery};
use crate::{Code, Error, Result, mailbox};

/// For this long, a write whose caller never learnt the outcome makes the next like it a repeat.
const DOUBT_LASTS: SignedDuration = SignedDuration::from_hours(24);
/// How long a repeat waits for the write that it repeats.
const REPEAT_WAITS: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(20);

/// The sole right to tidy up after a send. The journal shows it as running meanwhile.
struct Tidying<'a> {
    cx: &'a Context,
    entry: JournalEntry,
}

impl<'a> Tidying<'a> {
    fn claim(cx: &'a Context, write: &str) -> Result<Option<Self>> {
        let _alone = cx.guard.journalling.lock();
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

    pub(super) fn entry(&self, write: &str) -> Result<JournalEntry> {
        let entry = self.store().entries(JournalQuery::Id(write))?.pop();
        entry.ok_or_else(|| Error::new(Code::Internal, format!("write {write} is not journalled")))
    }

    /// The account's recent sends, moves and new items of which no caller has learnt that they happened.
    pub(crate) fn unheard(&self, account: &str) -> Result<Vec<JournalEntry>> {
        self.store().entries(JournalQuery::Unheard(account, Timestamp::now() - DOUBT_LASTS))
    }

    pub(super) fn blocking_entry(&self, plan: &Plan) -> Result<Option<JournalEntry>> {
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
    pub(super) async fn repeat(&self, plan: &Plan, earlier: JournalEntry) -> Result<Written> {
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
