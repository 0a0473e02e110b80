//! Keeps calls within what a vendor allows in a span of time.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use corr_core::{Code, Error, Result};
use parking_lot::Mutex;

/// The longest wait for room. It leaves a call time to end within an agent host's minute.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Quota {
    units: u32,
    span: Duration,
    /// When each cost is or will be charged, the earliest first.
    charged: Mutex<VecDeque<(Instant, u32)>>,
}

impl Quota {
    pub fn new(units: u32, span: Duration) -> Self {
        Self { units, span, charged: Mutex::default() }
    }

    /// Waits for room, or refuses at once if that would take too long.
    pub async fn spend(&self, vendor: &str, cost: u32) -> Result<()> {
        self.spend_within(vendor, cost, false).await
    }

    pub(crate) async fn spend_within(
        &self,
        vendor: &str,
        cost: u32,
        is_patient: bool,
    ) -> Result<()> {
        let patience = if is_patient { Duration::MAX } else { PATIENCE };
        let wait = self.reserve(cost, Instant::now(), patience).map_err(|wait| {
            Error::new(Code::Limit, format!("{vendor}'s quota for this account is used up"))
                .hint(format!("Try again in {} seconds.", wait.as_secs() + 1))
        })?;
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        Ok(())
    }

    /// Gives the wait, as an error if it is too long and so nothing is reserved.
    fn reserve(&self, cost: u32, now: Instant, patience: Duration) -> Result<Duration, Duration> {
        let mut charged = self.charged.lock();
        while charged.front().is_some_and(|(time, _)| *time + self.span <= now) {
            charged.pop_front();
        }
        let mut total = cost;
        let in_the_way = charged.iter().rev().find(|(_, earlier)| {
            total = total.saturating_add(*earlier);
            total > self.units
        });
        let times = [in_the_way.map(|(time, _)| *time + self.span), charged.back().map(|c| c.0)];
        let time = times.into_iter().flatten().fold(now, Instant::max);
        if time - now > patience {
            return Err(time - now);
        }
        charged.push_back((time, cost));
        Ok(time - now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Limit: Waiting for room in a quota | 20 s
    #[test]
    fn a_longer_wait_is_refused_and_reserves_nothing() {
        let (quota, start) = (Quota::new(1, Duration::from_mins(1)), Instant::now());
        let at = |second| quota.reserve(1, start + Duration::from_secs(second), PATIENCE);
        let [none, longest, longer] = [0, 20, 21].map(Duration::from_secs);
        assert_eq!([at(0), at(39), at(40)], [Ok(none), Err(longer), Ok(longest)]);
    }

    #[test]
    fn no_span_holds_more_than_the_quota() {
        let (quota, start) = (Quota::new(100, Duration::from_mins(1)), Instant::now());
        let reserve = |cost, second| {
            let wait = quota.reserve(cost, start + Duration::from_secs(second), PATIENCE);
            wait.map(|wait| wait.as_secs()).map_err(|wait| wait.as_secs())
        };
        assert_eq!([reserve(60, 0), reserve(40, 10)], [Ok(0), Ok(0)]);
        assert_eq!([reserve(1, 11), reserve(60, 45), reserve(1, 46)], [Err(49), Ok(15), Err(24)]);
        assert_eq!(reserve(40, 70), Ok(0));
        let patient = quota.reserve(100, start + Duration::from_secs(70), Duration::MAX);
        assert_eq!(patient, Ok(Duration::from_mins(1)));
    }
}
