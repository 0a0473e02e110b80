//! One client's connections to one server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use corr_core::route::{Server, Trust};
use corr_core::{Code, Error, Result};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::spares::{Idle, Spares};
use crate::Tls;

const CONCURRENT: usize = 6;
/// The longest pause that a server can impose.
const LONGEST_PAUSE: Duration = Duration::from_mins(10);

pub(super) struct Pool {
    pub(super) server: Server,
    spares: Arc<Spares>,
    turns: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    idle: Vec<Idle>,
    /// Until when each part of the server is left alone.
    pauses: Vec<(String, Instant)>,
}

pub(super) struct Lease<'a> {
    pub(super) tls: Box<Tls>,
    _turn: SemaphorePermit<'a>,
}

impl Pool {
    pub(super) fn new(server: Server, trust: &Trust, is_pinned: bool) -> Result<Self> {
        let spares = if is_pinned { Spares::pinned } else { Spares::of }(&server, trust)?;
        Ok(Self { server, spares, turns: Semaphore::new(CONCURRENT), state: Mutex::default() })
    }

    /// An open connection that has been idle for less than `longest_wait`.
    pub(super) async fn lease(&self, longest_wait: Duration) -> Result<Lease<'_>> {
        let turn = self.turns.acquire().await.expect("the semaphore is never closed");
        let warm = {
            let mut state = self.state.lock();
            std::iter::from_fn(|| state.idle.pop()).find_map(|idle| idle.alive(longest_wait))
        };
        let tls = match warm {
            Some(tls) => tls,
            None => match self.spares.take(longest_wait).await {
                Some(tls) => tls,
                None => self.spares.dial().await?,
            },
        };
        Ok(Lease { tls, _turn: turn })
    }

    pub(super) fn keep(&self, lease: Lease<'_>) {
        self.state.lock().idle.push(Idle::new(lease.tls));
    }

    pub(super) fn expect_closing(&self) {
        self.spares.stock();
    }

    /// One broken connection usually means that the network changed under all of them.
    pub(super) fn drop_idle(&self) {
        self.state.lock().idle.clear();
    }

    pub(super) fn pause(&self, part: &str, length: Duration) {
        let (now, mut state) = (Instant::now(), self.state.lock());
        state.pauses.retain(|(paused, until)| paused != part && *until > now);
        state.pauses.push((part.to_owned(), now + length.min(LONGEST_PAUSE)));
    }

    /// Sits out what is left of a pause, or refuses if that is longer than `patience`.
    pub(super) async fn wait(&self, part: &str, patience: Duration) -> Result<()> {
        let until =
            self.state.lock().pauses.iter().find(|pause| pause.0 == part).map(|pause| pause.1);
        let Some(left) = until.and_then(|until| until.checked_duration_since(Instant::now()))
        else {
            return Ok(());
        };
        if left > patience {
            return Err(Error::new(Code::Provider, format!("{} asks for a pause", self.server))
                .hint(format!("Try again in {} seconds.", left.as_secs() + 1)));
        }
        tokio::time::sleep(left).await;
        Ok(())
    }
}
