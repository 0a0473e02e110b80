//! The outside of a visit, which runs as a task so that no caller's leaving cuts it short.

use std::sync::Arc;
use std::time::Duration;

use corr_core::browser::{Event, Frame, Stage};
use corr_core::{Code, Error, Result, digest};
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::time::{Instant, timeout};

use crate::visit::{Mode, Order, Relay};

const LONGEST_LOOK: Duration = Duration::from_secs(5);
/// A monitor would otherwise keep a browser running on pages that never let it in.
const BETWEEN_VAIN_RENEWALS: Duration = Duration::from_mins(5);

/// It is set once the browser has ended.
type Outcome = Option<Result<()>>;

pub(crate) struct Attempt {
    pub(crate) id: String,
    pub(crate) stop: Notify,
    is_renewal: bool,
    began: Instant,
    outcome: watch::Receiver<Outcome>,
    orders: mpsc::Sender<Order>,
    shown: watch::Receiver<(u32, Vec<Frame>)>,
}

pub(crate) struct StopOnDrop(pub(crate) Arc<Attempt>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop.notify_one();
    }
}

pub(crate) fn over() -> Error {
    Error::new(Code::SignInNeeded, "the sign-in was stopped")
}

impl Attempt {
    /// With what the visit needs: its mode, and where to report.
    pub(crate) fn new(
        mode: impl FnOnce(Relay) -> Mode,
    ) -> (Arc<Self>, Mode, watch::Sender<Outcome>) {
        let ((orders, ordered), (show, shown)) = (mpsc::channel(1), watch::channel((0, vec![])));
        let mode = mode(Relay { orders: ordered, shown: show });
        let (report, outcome) = watch::channel(None);
        let (id, is_renewal) = (digest::random(20), matches!(mode, Mode::Renewal));
        let (stop, began) = (Notify::new(), Instant::now());
        (Arc::new(Self { id, stop, is_renewal, began, outcome, orders, shown }), mode, report)
    }

    pub(crate) async fn outcome(&self) -> Result<()> {
        let mut outcome = self.outcome.clone();
        let outcome = outcome.wait_for(Option::is_some).await.ok().and_then(|set| set.clone());
        outcome.unwrap_or_else(|| Err(over()))
    }

    pub(crate) fn is_running(&self) -> bool {
        self.outcome.borrow().is_none() && self.outcome.has_changed().is_ok()
    }

    /// Whether a caller who needs a renewal takes this one's outcome.
    pub(crate) fn serves_as_renewal(&self) -> bool {
        let was_vain =
            matches!(&*self.outcome.borrow(), Some(Err(error)) if error.code == Code::SignInNeeded);
        let is_recent = self.began.elapsed() < BETWEEN_VAIN_RENEWALS;
        self.is_renewal && (self.is_running() || (was_vain && is_recent))
    }

    pub(crate) async fn end(&self) {
        self.stop.notify_one();
        self.outcome().await.ok();
    }

    /// Without an answer, the visit is over.
    pub(crate) async fn look(&self, seen: u32) -> Option<Result<Stage>> {
        self.orders.send(Order::StillHere).await.ok()?;
        let mut shown = self.shown.clone();
        let news = timeout(LONGEST_LOOK, shown.wait_for(|page| page.0 != seen)).await;
        let Ok(news) = news else { return Some(Ok(Stage::Unchanged)) };
        let (revision, frames) = news.ok()?.clone();
        Some(Ok(Stage::Page { revision, frames }))
    }

    /// Without an answer, the visit is over.
    pub(crate) async fn send(&self, control: u32, event: Event) -> Option<Result<Stage>> {
        let (done, sent) = oneshot::channel();
        self.orders.send(Order::Send(control, event, done)).await.ok()?;
        Some(sent.await.ok()?.map(|()| Stage::Unchanged))
    }
}
