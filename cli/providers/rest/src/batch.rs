//! Many calls in few requests, each with an outcome of its own.

use corr_core::{Result, WriteError, WriteResult};
use corr_transport::https::{leaves_open, parse_retry_after};
use futures_util::future::join_all;

use crate::answer::unusable;
use crate::api::Backoff;
use crate::{Answer, Api, Call};

/// How an API takes several calls in one request.
pub struct Batching {
    pub(crate) most: usize,
    pub(crate) pack: fn(&Api, &[&Call]) -> Call,
    pub(crate) unpack: fn(&[u8]) -> Vec<Part>,
}

/// The answer to one call of a batch.
pub(crate) struct Part {
    pub(crate) index: usize,
    pub(crate) status: u16,
    pub(crate) retry_after: Option<String>,
    pub(crate) body: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Read,
    Write,
}

impl Api {
    /// [`Self::read`] for each, in no particular order, and answered in the order asked.
    pub async fn read_all(&self, calls: &[Call]) -> Vec<Result<Answer>> {
        let outcomes = self.all(calls, Purpose::Read).await.into_iter();
        outcomes.map(|one| one.map_err(WriteError::cause)).collect()
    }

    /// [`Self::write`] for each, in no particular order, and answered in the order asked.
    pub async fn write_all(&self, calls: &[Call]) -> Vec<WriteResult<Answer>> {
        self.all(calls, Purpose::Write).await
    }

    async fn all(&self, calls: &[Call], purpose: Purpose) -> Vec<WriteResult<Answer>> {
        let calls: Vec<_> = calls.iter().collect();
        let size = self.batching.as_ref().map_or(1, |batching| batching.most);
        let batches = calls.chunks(size).map(|calls| self.batch(calls, purpose));
        join_all(batches).await.into_iter().flatten().collect()
    }

    async fn batch(&self, calls: &[&Call], purpose: Purpose) -> Vec<WriteResult<Answer>> {
        let Some(batching) = self.batching.as_ref().filter(|_| calls.len() > 1) else {
            return vec![self.alone(calls[0], purpose).await];
        };
        let mut outcomes = self.together(batching, calls, purpose).await;
        // Google takes a batch with a stale token, and refuses each call. Only a call that travels
        // alone has the transport renew it.
        let is_stale = |answer: &Answer| answer.status == 401;
        if let Some(first) = outcomes.iter().position(|one| one.as_ref().is_ok_and(is_stale)) {
            outcomes[first] = self.alone(calls[first], purpose).await;
            if !matches!(outcomes[first], Err(WriteError::NotSent(_) | WriteError::Rejected(_))) {
                self.again(batching, calls, purpose, &mut outcomes, &is_stale).await;
            }
        }
        if purpose == Purpose::Read {
            let is_passing = |answer: &Answer| matches!(answer.status, 500 | 502..=504);
            self.again(batching, calls, purpose, &mut outcomes, &is_passing).await;
        }
        let mut backoff = Backoff::default();
        while backoff.sit_out(outcomes.iter().flatten()).await {
            self.again(batching, calls, purpose, &mut outcomes, &Answer::is_throttled).await;
        }
        outcomes
    }

    /// Repeats the calls whose answers say that they were not carried out.
    async fn again(
        &self,
        batching: &Batching,
        calls: &[&Call],
        purpose: Purpose,
        outcomes: &mut [WriteResult<Answer>],
        is_open: &(dyn Fn(&Answer) -> bool + Sync),
    ) {
        let open = calls.iter().zip(outcomes).filter(|(_, one)| one.as_ref().is_ok_and(is_open));
        let (again, places): (Vec<&Call>, Vec<_>) = open.unzip();
        let answers = match again[..] {
            [] => return,
            [only] => vec![self.alone(only, purpose).await],
            _ => self.together(batching, &again, purpose).await,
        };
        places.into_iter().zip(answers).for_each(|(place, outcome)| *place = outcome);
    }

    async fn alone(&self, call: &Call, purpose: Purpose) -> WriteResult<Answer> {
        match purpose {
            Purpose::Read => self.read(call).await.map_err(WriteError::NotSent),
            Purpose::Write => self.write(call).await,
        }
    }

    async fn together(
        &self,
        batching: &Batching,
        calls: &[&Call],
        purpose: Purpose,
    ) -> Vec<WriteResult<Answer>> {
        let whole = (batching.pack)(self, calls).costing(calls.iter().map(|call| call.cost).sum());
        let whole = whole.patient(calls.iter().any(|call| call.is_patient));
        let answer = self.alone(&whole, purpose).await;
        let body = match answer.and_then(|answer| answer.success().map_err(WriteError::Rejected)) {
            Ok(answer) => answer.body,
            Err(failure) => return vec![Err(failure); calls.len()],
        };
        let mut outcomes =
            vec![Err(WriteError::Unknown(unusable(self.dialect.vendor))); calls.len()];
        for Part { index, status, retry_after, body } in (batching.unpack)(&body) {
            let pause = retry_after.and_then(|text| parse_retry_after(&text, None));
            let answer = self.answer(status, pause, body);
            let Some(outcome) = outcomes.get_mut(index) else { continue };
            *outcome = match purpose {
                Purpose::Write if leaves_open(status) => {
                    answer.success().map_err(WriteError::Unknown)
                }
                _ => Ok(answer),
            };
        }
        outcomes
    }
}
