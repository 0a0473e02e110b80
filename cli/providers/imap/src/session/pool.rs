//! An account's connections, handed out so that the wanted folder is usually selected already.

use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use corr_core::Result;
use corr_core::route::Login;
use corr_transport::Endpoint;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::sign_in::Door;
use super::{Connection, INBOX};

pub(super) const CONNECTIONS: usize = 4;
/// How long the pool makes do after the server has refused one more connection.
const CROWDED_FOR: Duration = Duration::from_mins(10);

pub(crate) struct Pool {
    door: Door,
    state: Mutex<State>,
    released: Notify,
}

#[derive(Default)]
struct State {
    /// The least recently used first.
    idle: Vec<Connection>,
    leased: usize,
    opening: usize,
    refused_at: Option<Instant>,
    /// Connections leased in an earlier generation are not taken back.
    generation: u64,
}

impl State {
    fn may_open(&self) -> bool {
        let open = self.idle.len() + self.leased;
        let crowded = open > 0 && self.refused_at.is_some_and(|at| at.elapsed() < CROWDED_FOR);
        !crowded && open + self.opening < CONNECTIONS
    }

    /// The idle connection that suits a visit to one of `folders`, unless a new one is better.
    fn choose(&self, folders: &[&str]) -> Option<usize> {
        let find = |suits: &dyn Fn(Option<&str>) -> bool| {
            self.idle.iter().position(|connection| suits(connection.selected()))
        };
        let on_inbox = self.idle.iter().filter(|idle| idle.selected() == Some(INBOX)).count();
        // Most work is in the inbox, and a write elsewhere than in the selected folder costs a trip.
        let may_take_inbox = folders.is_empty() || on_inbox > 1 || !self.may_open();
        // The one used last has the least to catch up on, and is the least likely to be doubted.
        let is_there = |idle: &Connection| idle.selected().is_some_and(|it| folders.contains(&it));
        (self.idle.iter().rposition(is_there))
            .or_else(|| find(&|selected| selected.is_none()))
            .or_else(|| find(&|selected| selected != Some(INBOX)))
            .or_else(|| find(&|_| may_take_inbox))
    }
}

impl Pool {
    pub(crate) fn new(endpoint: Endpoint, login: Login) -> Self {
        Self { door: Door::new(endpoint, login), state: Mutex::default(), released: Notify::new() }
    }

    /// A connection that was alive a moment ago, if possible with `folder` selected.
    pub(crate) async fn for_write(&self, folder: Option<&str>) -> Result<Lease<'_>> {
        self.lease(folder.as_slice(), true).await
    }

    /// Opens or probes the connection that the next write without a folder will be given.
    pub(crate) async fn ready_for_write(&self) -> Result<()> {
        drop(self.for_write(None).await?);
        let idle = &mut self.state.lock().idle;
        if let Some(probed) = idle.pop() {
            idle.insert(0, probed);
        }
        Ok(())
    }

    /// How far away the server is, as far as the idle connections tell.
    pub(crate) fn round_trip(&self) -> Duration {
        self.state.lock().idle.iter().filter_map(|idle| idle.round_trip).min().unwrap_or_default()
    }

    /// A connection that the pool neither counts nor takes back.
    pub(crate) async fn open_apart(&self) -> Result<Connection> {
        self.door.open().await
    }

    pub(super) async fn lease(&self, folders: &[&str], for_write: bool) -> Result<Lease<'_>> {
        loop {
            let released = self.released.notified();
            let Some(mut lease) = self.reserve(folders) else {
                released.await;
                continue;
            };
            if let Some(connection) = &mut lease.connection {
                if connection.is_alive(for_write).await {
                    return Ok(lease);
                }
                // Whatever ended this one, such as a sleep, has probably ended the others.
                self.close_idle();
                continue;
            }
            let opened = self.door.open().await;
            let mut state = self.state.lock();
            match opened {
                Ok(connection) => {
                    (state.opening, state.leased) = (state.opening - 1, state.leased + 1);
                    lease.connection = Some(connection);
                    return Ok(lease);
                }
                Err(error) if state.idle.len() + state.leased == 0 => return Err(error),
                Err(_) => state.refused_at = Some(Instant::now()),
            }
        }
    }

    /// An idle connection, or the right to open one.
    fn reserve(&self, folders: &[&str]) -> Option<Lease<'_>> {
        let mut state = self.state.lock();
        let connection = state.choose(folders).map(|at| state.idle.remove(at));
        match connection {
            Some(_) => state.leased += 1,
            None if state.may_open() => state.opening += 1,
            None => return None,
        }
        Some(Lease { pool: self, connection, generation: state.generation })
    }

    pub(super) fn close_idle(&self) {
        let mut state = self.state.lock();
        state.idle.clear();
        state.refused_at = None;
    }
}

/// The use of one connection. It returns to the pool only if no flight was left unfinished.
pub(crate) struct Lease<'a> {
    pool: &'a Pool,
    /// `None` only while the connection is being opened.
    connection: Option<Connection>,
    generation: u64,
}

impl Lease<'_> {
    /// Closes the other connections that have, or may be about to have, such a folder selected.
    pub(crate) fn evict_from(&mut self, is_affected: impl Fn(&str) -> bool) {
        let mut state = self.pool.state.lock();
        state.idle.retain(|connection| !connection.selected().is_some_and(&is_affected));
        state.generation += 1;
        self.generation = state.generation;
    }
}

impl Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("a lease leaves the pool with its connection")
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("a lease leaves the pool with its connection")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        match self.connection.take() {
            Some(connection) => {
                state.leased -= 1;
                if connection.is_reusable() && self.generation == state.generation {
                    state.idle.push(connection);
                }
            }
            None => state.opening -= 1,
        }
        self.pool.released.notify_waiters();
    }
}
