//! What the providers answered for a list's first page, kept for a short while so that its next
//! pages need not ask again.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;

use crate::account::Account;
use crate::guard::Context;
use crate::reply::json;
use crate::{Result, digest};

const KEPT_FOR: Duration = Duration::from_mins(1);
const KEPT_LISTINGS: usize = 4;

pub(crate) struct Question {
    /// With the settings of that moment.
    accounts: Vec<Arc<Account>>,
    words: String,
}

impl Question {
    /// The accounts and `asked` must determine the answer, which the policy is yet to narrow.
    pub(crate) fn new(cx: &Context, accounts: &[Arc<Account>], asked: &impl Serialize) -> Self {
        let words = digest::hash([cx.row.id, &json(asked).to_string()]);
        Self { accounts: accounts.to_vec(), words }
    }

    /// The kept answer if there is one that `serves`, and else what `read` gives.
    pub(crate) async fn answer<T: Any>(
        self,
        cx: &Context,
        serves: impl Fn(&T) -> bool,
        read: impl Future<Output = Result<T>>,
    ) -> Result<(T, Origin)> {
        let (kept, writes) = cx.guard.listings.take(&self, serves);
        if let Some(kept) = kept {
            return Ok(kept);
        }
        let answer = Box::pin(read).await?;
        Ok((answer, Origin { question: self, answered: SystemTime::now(), writes }))
    }
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        self.accounts.iter().map(Arc::as_ptr).eq(other.accounts.iter().map(Arc::as_ptr))
            && self.words == other.words
    }
}

/// When an answer was given, and to what.
pub(crate) struct Origin {
    question: Question,
    /// By the wall clock, which counts a machine's sleep.
    answered: SystemTime,
    writes: u64,
}

impl Origin {
    /// For a list that goes on.
    pub(crate) fn keep(self, cx: &Context, answer: impl Any + Send) {
        let (kept, writes) = &mut *cx.guard.listings.state();
        if *writes == self.writes {
            kept.push_front((Box::new(answer), self));
            kept.truncate(KEPT_LISTINGS);
        }
    }
}

type State = (VecDeque<(Box<dyn Any + Send>, Origin)>, u64);

/// The answers whose next page may be asked for, the newest first, and the number of writes so far.
#[derive(Default)]
pub(crate) struct Listings(Mutex<State>);

impl Listings {
    /// After a write, which the next page must show.
    pub(crate) fn forget(&self) {
        let (kept, writes) = &mut *self.state();
        kept.clear();
        *writes += 1;
    }

    fn take<T: Any>(
        &self,
        question: &Question,
        serves: impl Fn(&T) -> bool,
    ) -> (Option<(T, Origin)>, u64) {
        let (kept, writes) = &mut *self.state();
        kept.retain(|(_, origin)| origin.answered.elapsed().is_ok_and(|age| age < KEPT_FOR));
        let index = kept.iter().position(|(answer, origin)| {
            origin.question == *question && answer.downcast_ref().is_some_and(&serves)
        });
        let found = index.and_then(|index| kept.remove(index));
        (found.and_then(|(answer, origin)| Some((*answer.downcast().ok()?, origin))), *writes)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }
}
