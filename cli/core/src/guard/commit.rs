//! From a token to a person's answer, by the three ways to ask: host, dialog and terminal.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::context::{MCP_PATIENCE, Trail};
use super::execute::Run;
use super::judge::{Judgement, Needs};
use super::waiting::{Entry, Pending, State, id_of, not_waiting};
use super::{Approved, Context, audit};
use crate::host::SettingsChange;
use crate::operations::Effect;
use crate::policy::{Overlay, Reason};
use crate::reply::{Question, Reply, Status, Written};
use crate::request::{Answer, Assent};
use crate::store::JournalQuery;
use crate::{Code, Error, Result, product};

/// What one commit did about a write.
enum Step {
    Asks(Box<Question>),
    /// Whether this commit, and not an earlier one, ended the wait or opened the dialog.
    Acted(bool),
}

impl Context {
    /// Redeems a token. However often it is called, the write runs at most once.
    pub(crate) async fn commit(&self, token: &str) -> Result<Reply> {
        // A write records itself, under its own operation. What is left to a commit is looking.
        self.trail().effect = Some(Effect::Read);
        let entry = match self.assent {
            Assent::Terminal(_) => self.guard.waiting.by_name(token),
            _ => self.guard.waiting.by_token(token, &self.caller),
        };
        let Some(entry) = entry else {
            // After a restart the journal still knows the writes that began.
            let known = self.store().entries(JournalQuery::Id(&id_of(token)))?.pop();
            return Ok(Reply::Written(self.recall(known.ok_or_else(not_waiting)?).await?));
        };
        let acted = match self.step(&entry).await? {
            Step::Asks(question) => return Ok(Reply::Question(*question)),
            Step::Acted(acted) => acted,
        };
        let settled = async {
            // While a dialog shows, the answer may yet come.
            if self.caller.is_mcp() {
                tokio::select! {
                    _ = entry.dialog.lock() => {}
                    () = entry.reach(|state| !matches!(state, State::Waiting(_))) => {}
                }
            }
            entry.reach(|state| !matches!(state, State::Running)).await;
            Ok(())
        };
        // Running out of time is no error: the report then says that it waits or runs.
        self.in_time(MCP_PATIENCE, settled).await.ok();
        let report = entry.report();
        self.trail().recorded = acted && report.status != Status::Waiting;
        Ok(Reply::Written(if acted { report } else { report.repeated() }))
    }

    async fn step(&self, entry: &Arc<Entry>) -> Result<Step> {
        let Some(pending) = entry.pending() else { return Ok(Step::Acted(false)) };
        self.trail().accounts.extend(pending.plan.account.clone());
        // A no holds whatever else has changed.
        match self.assent {
            Assent::Terminal(Answer::No) => {
                return Ok(Step::Acted(entry.decline(Reason::Terminal)));
            }
            Assent::Host { approved: false, .. } => {
                return Ok(Step::Acted(entry.decline(Reason::Host)));
            }
            _ => {}
        }
        let (cx, judgement) = match self.rejudge(&pending).await {
            (cx, Ok(judgement)) => (cx, judgement),
            (cx, Err(error)) if matches!(error.code, Code::Denied | Code::Conflict) => {
                let ended = entry.leave(|_| State::Running).is_some();
                if ended {
                    entry.finish(&cx, &pending, Err(error));
                }
                return Ok(Step::Acted(ended));
            }
            // A broken file or a lost connection may mend, so the write waits on.
            (_, Err(error)) => return Err(error),
        };
        Ok(Step::Acted(match &self.assent {
            Assent::Terminal(answer) => {
                if *answer == Answer::Always {
                    cx.always_allow(&pending)?;
                }
                entry.start(Some(Reason::Terminal), self)
            }
            _ if judgement.needs < Needs::Person => entry.start(None, self),
            Assent::Host { challenge, .. } if entry.redeem(challenge) => {
                entry.start(Some(Reason::Host), self)
            }
            // A yes to a question that is not open counts for nothing, so it is put again.
            Assent::HostCanAsk | Assent::Host { .. } => {
                let (preview, challenge) = (pending.preview.clone(), entry.issue());
                return Ok(Step::Asks(Box::new(Question { preview, challenge })));
            }
            Assent::None | Assent::Flag => {
                entry.withdraw_questions();
                self.caller.is_mcp()
                    && self.host().machine.has_desktop()
                    && entry.show_dialog(&pending)
            }
        }))
    }

    /// Judges a waiting write again under the settings as they are now. The context is that of the
    /// write's own caller and operation, which is where the audit belongs.
    async fn rejudge(&self, pending: &Pending) -> (Self, Result<Judgement>) {
        let (plan, before) = (&pending.plan, &pending.cx);
        let trail = Trail { accounts: plan.account.iter().cloned().collect(), ..Trail::default() };
        let (progress, trail) = (self.progress.clone(), Arc::new(Mutex::new(trail)));
        let mut cx = Self { progress, trail, ..before.clone() };
        let judgement = async {
            cx.setup = self.host().settings.current()?;
            if let Some(account) = &plan.account
                && !cx.setup.accounts.iter().any(|current| Arc::ptr_eq(current, account))
            {
                return Err(cx.changed(&format!("account `{}`", account.name)));
            }
            // A name may have come to mean another account than the one that was shown.
            if plan.account.is_none()
                && cx.row.id != "account.add"
                && !Arc::ptr_eq(&cx.setup, &before.setup)
            {
                return Err(cx.changed("a settings file"));
            }
            if cx.caller.is_mcp() && !cx.policy().files.covers(&before.policy().files) {
                return Err(cx.changed("the policy's [files]"));
            }
            cx.check_caller()?;
            cx.check_lists(plan).await?;
            cx.judge(plan)
        };
        let judgement = judgement.await;
        (cx, judgement)
    }

    fn changed(&self, what: &str) -> Error {
        self.trail().reason = Some(Reason::SettingsChanged);
        Error::new(Code::Conflict, format!("{what} has changed since the preview"))
            .hint("Nothing happened. Prepare the write again.")
    }

    /// Remembers the answer for writes with the effect that the person was shown.
    fn always_allow(&self, pending: &Pending) -> Result<()> {
        let standing = self.standing(&pending.plan, pending.preview.effect).ok_or_else(|| {
            Error::new(Code::Denied, "this write always asks").hint("Approve it this once.")
        })?;
        let mut always = self.setup.settings.overlay.always.clone();
        if !always.contains(&standing) {
            always.push(standing);
        }
        let change = SettingsChange::Overlay(Overlay { version: Overlay::VERSION, always });
        self.host().settings.apply(&change, &Approved { write: None })?;
        self.trail().reason = Some(Reason::Terminal);
        self.audit(Effect::Settings, audit::ALWAYS_ALLOWED)
    }
}

impl Entry {
    /// Runs the write, if it still waits. `approver` is how a person said yes, if one did.
    fn start(self: &Arc<Self>, approver: Option<Reason>, via: &Context) -> bool {
        let Some(pending) = self.pending().and_then(|_| self.leave(|_| State::Running)) else {
            return false;
        };
        let (entry, via) = (self.clone(), via.clone());
        tokio::spawn(async move {
            let (cx, judgement) = via.rejudge(&pending).await;
            let run = async {
                let mut judgement = judgement?;
                judgement.reason = approver.unwrap_or(judgement.reason);
                let (id, plan) = (entry.id.clone(), &pending.plan);
                Run { cx: &cx, id, plan, judgement }.execute().await
            };
            entry.finish(&cx, &pending, run.await);
        });
        true
    }

    fn finish(&self, cx: &Context, pending: &Pending, result: Result<Written>) {
        if !cx.trail().recorded {
            let class = result.as_ref().map_or_else(audit::failure, audit::unrecorded);
            // Nothing ran, and that holds whether or not it can be recorded.
            cx.audit(pending.preview.effect, class).ok();
        }
        self.conclude(&pending.plan, result);
    }

    fn show_dialog(self: &Arc<Self>, pending: &Pending) -> bool {
        let Ok(showing) = self.dialog.clone().try_lock_owned() else { return false };
        let (entry, cx, text) = (self.clone(), pending.cx.clone(), pending.preview.to_string());
        let time_left = pending.preview.expires.duration_since(Timestamp::now()).unsigned_abs();
        tokio::spawn(async move {
            let title = format!("{}: an agent asks for your approval", product::NAME);
            let answer = tokio::select! {
                answer = cx.host().machine.confirm(&title, &text, time_left) => answer,
                // Answered elsewhere: dropping the dialog closes it.
                () = entry.reach(|state| !matches!(state, State::Waiting(_))) => None,
            };
            if answer == Some(true) {
                entry.start(Some(Reason::Dialog), &cx);
            } else if answer == Some(false) {
                entry.decline(Reason::Dialog);
            }
            drop(showing);
        });
        true
    }
}
