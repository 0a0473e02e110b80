//! New connections to one server, some of them opened ahead of need.
//!
//! Radicale closes the connection after each answer (RFC 9112, section 9.3), which would cost every
//! request three round trips. It also serves only eight connections at once, idle ones included,
//! so all accounts share two spares, which are closed soon. No credential has crossed a spare.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use corr_core::Result;
use corr_core::route::{Server, Trust};
use parking_lot::Mutex;
use rustls::client::Resumption;
use tokio::task::JoinHandle;

use crate::{Endpoint, Stream, Tls};

const SPARES: usize = 2;
/// Long enough for a command's next request, or an agent's next call.
const LIFE: Duration = Duration::from_secs(5);
const SESSIONS: usize = 32;

static ALL: Mutex<Vec<Weak<Spares>>> = Mutex::new(Vec::new());

/// A connection that waits for its next request.
pub(super) struct Idle {
    tls: Box<Tls>,
    /// By the wall clock, which counts a machine's sleep.
    since: SystemTime,
}

impl Idle {
    pub(super) fn new(tls: Box<Tls>) -> Self {
        Self { tls, since: SystemTime::now() }
    }

    /// The connection, if it is still open and has waited less than `longest`.
    pub(super) fn alive(mut self, longest: Duration) -> Option<Box<Tls>> {
        let is_fresh = self.since.elapsed().is_ok_and(|waited| waited < longest);
        (is_fresh && self.tls.is_quiet()).then_some(self.tls)
    }
}

type Queue = VecDeque<JoinHandle<Result<Idle>>>;

pub(super) struct Spares {
    endpoint: Endpoint,
    trust: Trust,
    opening: Mutex<Queue>,
}

impl Spares {
    pub(super) fn of(server: &Server, trust: &Trust) -> Result<Arc<Self>> {
        let mut all = ALL.lock();
        all.retain(|spares| spares.strong_count() > 0);
        let mut known = all.iter().filter_map(Weak::upgrade);
        if let Some(same) = known.find(|s| s.endpoint.server() == server && s.trust == *trust) {
            return Ok(same);
        }
        let sessions = Resumption::in_memory_sessions(SESSIONS);
        let endpoint = Endpoint::resuming(server.clone(), trust, sessions)?;
        let spares = Arc::new(Self { endpoint, trust: trust.clone(), opening: Mutex::default() });
        all.push(Arc::downgrade(&spares));
        Ok(spares)
    }

    /// Shared with no other client, since the pin lasts as long as its own does.
    pub(super) fn pinned(server: &Server, trust: &Trust) -> Result<Arc<Self>> {
        let endpoint = Endpoint::new(server.clone(), trust)?.pinned();
        Ok(Arc::new(Self { endpoint, trust: trust.clone(), opening: Mutex::default() }))
    }

    pub(super) async fn dial(&self) -> Result<Box<Tls>> {
        open(self.endpoint.clone()).await
    }

    /// The server has closed a connection after an answer.
    pub(super) fn stock(self: &Arc<Self>) {
        self.fill(&mut self.opening.lock());
    }

    /// A spare, whose successor is begun at once.
    pub(super) async fn take(self: &Arc<Self>, longest_wait: Duration) -> Option<Box<Tls>> {
        let mut spare = None;
        for _ in 0..SPARES {
            let next = {
                let mut queue = self.opening.lock();
                let next = queue.pop_front()?;
                self.fill(&mut queue);
                next
            };
            let Ok(Ok(idle)) = next.await else {
                // The server is away, and the request's own attempt will say why.
                self.opening.lock().drain(..).for_each(|opening| opening.abort());
                break;
            };
            spare = idle.alive(longest_wait);
            if spare.is_some() {
                break;
            }
        }
        spare
    }

    fn fill(self: &Arc<Self>, queue: &mut Queue) {
        while queue.len() < SPARES {
            let endpoint = self.endpoint.clone();
            let opening = tokio::spawn(async { open(endpoint).await.map(Idle::new) });
            let (id, spares) = (opening.id(), Arc::downgrade(self));
            queue.push_back(opening);
            tokio::spawn(async move {
                tokio::time::sleep(LIFE).await;
                let Some(spares) = spares.upgrade() else { return };
                let mut queue = spares.opening.lock();
                let index = queue.iter().position(|opening| opening.id() == id);
                if let Some(unused) = index.and_then(|index| queue.remove(index)) {
                    unused.abort();
                }
            });
        }
    }
}

async fn open(endpoint: Endpoint) -> Result<Box<Tls>> {
    Ok(Box::new(endpoint.secure(endpoint.dial().await?).await?))
}
