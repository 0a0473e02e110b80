//! Writes that wait for approval. They live in memory only, and each runs at most once.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use tokio::sync::watch;

use super::{Context, Plan};
use crate::policy::Reason;
use crate::reply::{Held, Preview, Status, Written};
use crate::request::Caller;
use crate::{Code, Error, Result, digest};

const MOST_WAITING: usize = 200;
const MOST_BYTES: usize = 512 << 20;
/// About what a plan holds for each of its messages.
const ITEM_BYTES: usize = 512;
/// How many finished writes are remembered, and for how long after their expiry.
const MOST_FINISHED: usize = 2000;
const REMEMBERED: SignedDuration = SignedDuration::from_hours(24);
/// How many questions about one write may be open at a host. The oldest gives way.
const MOST_QUESTIONS: usize = 16;

/// The id of the write that a token stands for. It can be shown and stored; the token cannot.
pub(super) fn id_of(token: &str) -> String {
    format!("w{}", digest::short_hash(9, [token]))
}

pub(super) fn not_waiting() -> Error {
    Error::new(Code::NotFound, "unknown token or id: no such write is waiting, and none was carried out")
        .hint("A write waits for up to an hour, and only for the caller that prepared it. Prepare it again.")
}

/// A plan with the request that made it.
pub(super) struct Pending {
    pub(super) cx: Context,
    pub(super) plan: Plan,
    pub(super) preview: Preview,
}

#[derive(Clone)]
pub(super) enum State {
    Waiting(Arc<Pending>),
    Running,
    Finished(Written),
}

pub(super) struct Entry {
    pub(super) id: String,
    token: String,
    caller: Caller,
    expires: Timestamp,
    pub(super) state: watch::Sender<State>,
    /// One goes out with each question to the host, and must come back with a yes.
    challenges: Mutex<Vec<String>>,
    /// Held while a dialog shows, so that there is never a second.
    pub(super) dialog: Arc<tokio::sync::Mutex<()>>,
}

impl Entry {
    /// The plan, while it waits. Expiry goes by the wall clock, which also runs during sleep.
    pub(super) fn pending(&self) -> Option<Arc<Pending>> {
        if Timestamp::now() >= self.expires {
            self.end(Status::Expired, None);
        }
        match &*self.state.borrow() {
            State::Waiting(pending) => Some(pending.clone()),
            _ => None,
        }
    }

    /// Ends the wait. Of all who try, exactly one gets the plan.
    pub(super) fn leave(&self, next: impl FnOnce(&Pending) -> State) -> Option<Arc<Pending>> {
        let mut taken = None;
        self.state.send_if_modified(|state| {
            let State::Waiting(pending) = state.clone() else { return false };
            *state = next(&pending);
            taken = Some(pending);
            true
        });
        taken
    }

    /// Ends the wait without running the write. Returns whether it still waited.
    fn end(&self, status: Status, reason: Option<Reason>) -> bool {
        let ended = |pending: &Pending| State::Finished(Written::ended(status, &pending.preview));
        let Some(pending) = self.leave(ended) else { return false };
        if reason.is_some() {
            pending.cx.trail().reason = reason;
        }
        // A refusal holds whether or not it can be recorded.
        pending.cx.audit(pending.preview.effect, status.word()).ok();
        true
    }

    /// Ends a write that had left the wait to run.
    pub(super) fn conclude(&self, plan: &Plan, result: Result<Written>) {
        let failed = |error| Written::failed(&self.id, &plan.summary, error);
        self.state.send_replace(State::Finished(result.unwrap_or_else(failed)));
    }

    pub(super) fn decline(&self, reason: Reason) -> bool {
        self.pending().is_some() && self.end(Status::Declined, Some(reason))
    }

    pub(super) async fn reach(&self, wanted: impl FnMut(&State) -> bool) {
        // The sender lives in `self`, so waiting cannot fail.
        self.state.subscribe().wait_for(wanted).await.ok();
    }

    pub(super) fn report(&self) -> Written {
        self.pending();
        match &*self.state.borrow() {
            State::Waiting(pending) => Written::ended(Status::Waiting, &pending.preview),
            State::Running => Written::running(),
            State::Finished(written) => written.clone(),
        }
    }

    pub(super) fn issue(&self) -> String {
        let (mut open, challenge) = (self.challenges.lock(), digest::random(26));
        open.truncate(MOST_QUESTIONS - 1);
        open.insert(0, challenge.clone());
        challenge
    }

    pub(super) fn redeem(&self, given: &str) -> bool {
        let mut open = self.challenges.lock();
        let place = open.iter().position(|issued| issued.as_bytes().ct_eq(given.as_bytes()).into());
        place.map(|place| open.remove(place)).is_some()
    }

    /// A question that was dismissed cannot be answered afterwards.
    pub(super) fn withdraw_questions(&self) {
        self.challenges.lock().clear();
    }
}

#[derive(Default)]
pub(super) struct Waiting {
    entries: Mutex<Vec<Arc<Entry>>>,
}

impl Waiting {
    /// Holds a write under `token`, or returns the identical one that already waits.
    pub(super) fn hold(&self, token: String, new: Pending) -> Result<Held> {
        let mut entries = self.entries.lock();
        let (mut count, mut bytes) = (0, new.bytes());
        for entry in entries.iter() {
            let Some(old) = entry.pending() else { continue };
            if old.is_same_write(&new.cx, &new.plan) {
                let preview =
                    Preview { needs_approval: new.preview.needs_approval, ..old.preview.clone() };
                return Ok(Held { preview, token: entry.token.clone() });
            }
            (count, bytes) = (count + 1, bytes + old.bytes());
        }
        if count >= MOST_WAITING || bytes > MOST_BYTES {
            let message = format!(
                "too many writes are waiting for approval: the limit is {MOST_WAITING}, and {} MiB",
                MOST_BYTES >> 20
            );
            return Err(Error::new(Code::Limit, message)
                .hint("`corr approvals` lists them, to be approved or declined."));
        }
        let mut surplus = entries.len().saturating_sub(MOST_FINISHED);
        entries.retain(|entry| {
            let stale = surplus > 0 || entry.expires + REMEMBERED < Timestamp::now();
            let forget = stale && matches!(*entry.state.borrow(), State::Finished(_));
            surplus = surplus.saturating_sub(forget.into());
            !forget
        });
        let held = Held { preview: new.preview.clone(), token: token.clone() };
        entries.push(Arc::new(Entry {
            id: id_of(&token),
            token,
            caller: new.cx.caller.clone(),
            expires: new.preview.expires,
            state: watch::Sender::new(State::Waiting(Arc::new(new))),
            challenges: Mutex::default(),
            dialog: Arc::default(),
        }));
        Ok(held)
    }

    /// Ends the wait of the identical write, if there is one. The caller must conclude it.
    pub(super) fn take_same(&self, cx: &Context, plan: &Plan) -> Option<Arc<Entry>> {
        let is_same =
            |entry: &&Arc<Entry>| entry.pending().is_some_and(|old| old.is_same_write(cx, plan));
        let entry = self.entries.lock().iter().find(is_same).cloned()?;
        entry.leave(|_| State::Running).map(|_| entry)
    }

    /// The write that this caller was given this token for.
    pub(super) fn by_token(&self, token: &str, caller: &Caller) -> Option<Arc<Entry>> {
        let is_it = |entry: &&Arc<Entry>| {
            bool::from(entry.token.as_bytes().ct_eq(token.as_bytes())) && entry.caller == *caller
        };
        self.entries.lock().iter().find(is_it).cloned()
    }

    /// Anyone's write, by its id or token: for the person, who oversees them all.
    pub(super) fn by_name(&self, name: &str) -> Option<Arc<Entry>> {
        let of_token = id_of(name);
        self.entries.lock().iter().find(|entry| entry.id == name || entry.id == of_token).cloned()
    }

    pub(super) fn previews(&self, wanted: impl Fn(&Caller) -> bool) -> Vec<Preview> {
        let entries = self.entries.lock();
        let pending = entries.iter().filter(|e| wanted(&e.caller)).filter_map(|e| e.pending());
        pending.map(|pending| pending.preview.clone()).collect()
    }
}

impl Pending {
    fn bytes(&self) -> usize {
        self.plan.bytes + self.plan.items.len() * ITEM_BYTES
    }

    fn is_same_write(&self, cx: &Context, plan: &Plan) -> bool {
        let same_subject = match (&self.plan.account, &plan.account) {
            (Some(one), Some(other)) => Arc::ptr_eq(one, other),
            _ => Arc::ptr_eq(&self.cx.setup, &cx.setup),
        };
        same_subject
            && (self.cx.row.id, &self.cx.caller, &self.plan.digest, &self.plan.key)
                == (cx.row.id, &cx.caller, &plan.digest, &plan.key)
    }
}
