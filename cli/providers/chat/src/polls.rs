//! Stops a loop that asks for changes, where the vendor's terms forbid one.
//!
//! Microsoft lets a person ask again at any time, but an app poll only once a day. Nothing says
//! which of the two is asking, so a loop is known by how often it has found nothing.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use corr_core::{Code, Error, Result};
use parking_lot::{Mutex, MutexGuard};

use crate::provider::{Scope, root};

const MOST_IDLE: usize = 5;
const DAY: Duration = Duration::from_hours(24);

/// By conversation and thread: how many answers had no news, and since when.
type Counts = HashMap<(String, Option<String>), (usize, Instant)>;

#[derive(Default)]
pub(crate) struct Polls(Mutex<Counts>);

fn key(scope: Scope<'_>) -> (String, Option<String>) {
    (scope.conversation.0.clone(), scope.thread.map(|thread| root(thread).to_owned()))
}

impl Polls {
    fn of_the_day(&self) -> MutexGuard<'_, Counts> {
        let mut counts = self.0.lock();
        counts.retain(|_, (_, since)| since.elapsed() < DAY);
        counts
    }

    pub(crate) fn check(&self, scope: Scope<'_>) -> Result<()> {
        if self.of_the_day().get(&key(scope)).is_none_or(|(count, _)| *count < MOST_IDLE) {
            return Ok(());
        }
        let message = format!(
            "this service forbids polling, and {MOST_IDLE} requests within a day found no change here"
        );
        Err(Error::new(Code::Limit, message)
            .hint("Ask again tomorrow. `corr chat read` still works."))
    }

    pub(crate) fn note_idle(&self, scope: Scope<'_>) {
        self.of_the_day().entry(key(scope)).or_insert((0, Instant::now())).0 += 1;
    }
}
