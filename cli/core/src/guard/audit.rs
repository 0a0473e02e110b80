//! Turns a request into audit events, from fixed words alone.

use std::sync::Arc;

use jiff::Timestamp;

use super::Context;
use crate::account::Account;
use crate::operations::Effect;
use crate::policy::Reason;
use crate::reply::{Reply, Status, Written};
use crate::store::AuditEvent;
use crate::{Code, Error, Result};

pub(super) const DENIED: &str = "denied";
pub(super) const ALWAYS_ALLOWED: &str = "always_allowed";
const REPEATED: &str = "repeated";

pub(super) fn class(result: Result<&Reply, &Error>) -> &'static str {
    match result {
        Ok(Reply::Written(written)) => unrecorded(written),
        Ok(reply) => reply.status().word(),
        Err(error) => failure(error),
    }
}

/// A write that runs records itself, so any other report of an outcome repeats an earlier one.
pub(super) fn unrecorded(written: &Written) -> &'static str {
    if written.status.is_outcome() { REPEATED } else { written.status.word() }
}

pub(super) fn failure(error: &Error) -> &'static str {
    match error.code {
        Code::Denied => DENIED,
        Code::OutcomeUnknown => Status::Unknown.word(),
        _ => Status::Failed.word(),
    }
}

impl Context {
    /// Names an account in the audit of a request that no policy governs.
    pub(crate) fn concerns(&self, account: &Arc<Account>) {
        self.trail().accounts.push(account.clone());
    }

    /// Signing in or out is answered at once, like a read, but changes what this program can do.
    /// `provider` is where, unless that is the account's first.
    pub(crate) fn changes_sign_in(&self, account: &Arc<Account>, provider: Option<&'static str>) {
        self.concerns(account);
        let mut trail = self.trail();
        (trail.effect, trail.provider) = (Some(Effect::Settings), provider);
    }

    /// Leaves a trace of a sign-out whose caller hangs up halfway. A full disk must not prevent one.
    pub(crate) fn begins_sign_out(&self, account: &Arc<Account>) {
        self.changes_sign_in(account, None);
        self.audit(Effect::Settings, Status::Running.word()).ok();
    }

    /// Records a step that went well as `status`, because nobody is signed in by it.
    pub(crate) fn leaves_signed_out(&self, account: &Account, status: Status) {
        self.trail().apart.insert(account.id.clone(), (status.word(), Reason::Default));
    }

    /// Appends one event for each account that the request used.
    pub(super) fn audit(&self, effect: Effect, result: &'static str) -> Result<()> {
        let trail = self.trail();
        let unstated = if result == DENIED { Reason::SafetyRule } else { Reason::Default };
        let usual = (result, trail.reason.unwrap_or(unstated));
        let event = |account: &str, provider: &str| {
            let (result, reason) = trail.apart.get(account).copied().unwrap_or(usual);
            AuditEvent {
                time: Timestamp::now(),
                operation: self.row.id.into(),
                effect: effect.word().into(),
                caller: self.caller.kind().into(),
                account: crate::imports::owner(account).into(),
                provider: provider.into(),
                result: result.into(),
                reason: reason.word().into(),
            }
        };
        let provider = |a: &Account| {
            let usual = if a.is_imported() { "import" } else { a.config.provider(self.row.need) };
            trail.provider.unwrap_or(usual)
        };
        let mut events: Vec<_> = trail.accounts.iter().map(|a| event(&a.id, provider(a))).collect();
        if events.is_empty() {
            events.push(event("", ""));
        }
        self.store().append(&events)
    }
}
