//! From a plan to a write that runs at once, or waits with a preview and a token.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::execute::Run;
use super::judge::{Judgement, Needs};
use super::waiting::{Entry, Pending, id_of, not_waiting};
use super::{Context, Plan};
use crate::policy::Reason;
use crate::reply::{Preview, Reply, Status, Written};
use crate::request::Assent;
use crate::store::JournalQuery;
use crate::{Code, Error, Result, digest, text};

impl Context {
    pub(super) async fn submit(&self, plan: Plan) -> Result<Reply> {
        let plan = self.with_destination_weighed(plan).await?;
        self.check_lists(&plan).await?;
        let judgement = self.judge(&plan)?;
        if let Some(earlier) = self.earlier_run(&plan).await? {
            return Ok(Reply::Written(earlier));
        }
        let token = digest::random(26);
        let judgement = match judgement.needs {
            Needs::Nothing => judgement,
            _ if self.assent == Assent::Flag => {
                Judgement { reason: Reason::ApproveFlag, ..judgement }
            }
            _ => return self.hold(token, plan, judgement).await,
        };
        // A preview of this very write that went on waiting could be approved, and run again.
        let previewed = self.guard.waiting.take_same(self, &plan);
        let id = previewed.as_ref().map_or_else(|| id_of(&token), |entry| entry.id.clone());
        let cx = self.clone();
        // On a task of its own, so that a caller who hangs up cannot cut a write short.
        let run = tokio::spawn(async move {
            let result = Run { cx: &cx, id, plan: &plan, judgement }.execute().await;
            if let Some(entry) = previewed {
                entry.conclude(&plan, result.clone());
            }
            result
        });
        let written =
            run.await.map_err(|_| Error::new(Code::OutcomeUnknown, "the write was cut short"))?;
        written.map(Reply::Written)
    }

    async fn hold(&self, token: String, plan: Plan, judgement: Judgement) -> Result<Reply> {
        let mut details = self.bounded(plan.action.details(self)).await?;
        let cautions = self.cautions(&plan)?;
        details.warnings.splice(0..0, cautions.into_iter().chain(plan.warnings.iter().cloned()));
        // A draft that another program wrote may hold anything.
        if let Some(whole) = &mut details.text {
            let visible = text::clean(whole).into_owned();
            if !visible.lines().eq(whole.lines()) {
                details.warnings.push("The text holds invisible characters, not shown.".into());
            }
            *whole = visible;
        }
        let wait = SignedDuration::from_secs(self.policy().approval_seconds().into());
        let preview = Preview {
            id: id_of(&token),
            operation: self.row.id.into(),
            effect: judgement.effect,
            account: plan.account.as_ref().map(|account| account.name.clone()),
            requested_by: self.caller.kind().into(),
            summary: plan.summary.clone(),
            needs_approval: judgement.needs == Needs::Person,
            can_always_allow: self.standing(&plan, judgement.effect).is_some(),
            expires: Timestamp::from_second(Timestamp::now().as_second() + 1).unwrap_or_default()
                + wait,
            details,
        };
        // The waiting copy must not keep the caller's connection alive.
        let cx = Self { progress: Arc::new(|_, _| {}), ..self.clone() };
        let held = self.guard.waiting.hold(token, Pending { cx, plan, preview })?;
        self.trail().reason = Some(judgement.reason);
        self.audit(judgement.effect, Status::Waiting.word())?;
        self.trail().recorded = true;
        Ok(Reply::Held(held))
    }

    /// The writes that wait: all of them for the person, an agent's own for an agent.
    pub(crate) fn waiting(&self) -> Vec<Preview> {
        self.guard.waiting.previews(|caller| !self.caller.is_mcp() || *caller == self.caller)
    }

    /// The preview of a waiting write, by its id or token.
    pub(crate) fn waiting_named(&self, name: &str) -> Result<Preview> {
        let entry = self.entry_named(name)?;
        let preview = entry.pending().map(|pending| pending.preview.clone());
        preview.ok_or_else(|| over(&entry.id, entry.report().status))
    }

    pub(crate) fn decline(&self, name: &str) -> Result<Written> {
        let entry = self.entry_named(name)?;
        entry.decline(Reason::Terminal);
        Ok(entry.report())
    }

    fn entry_named(&self, name: &str) -> Result<Arc<Entry>> {
        if let Some(entry) = self.guard.waiting.by_name(name) {
            return Ok(entry);
        }
        // After a restart only the journal knows that it ran.
        for id in [name, &id_of(name)] {
            if let Some(ran) = self.store().entries(JournalQuery::Id(id))?.pop() {
                return Err(over(id, ran.status));
            }
        }
        Err(not_waiting())
    }
}

fn over(write: &str, status: Status) -> Error {
    Error::new(Code::NotFound, format!("write {write} no longer waits: {}", status.word()))
}
