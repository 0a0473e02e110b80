//! A relay in front of any servers that holds up the traffic at a chosen moment.
//!
//! It does not end TLS, so it knows no protocol. It counts turns: each time that a connection
//! changes direction. A turn is held before the other side has seen any of it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use crate::listener::Listener;

/// How long a server may take over what a client that has gone had sent it.
const LINGER: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Tripwire {
    shared: Arc<Shared>,
    listeners: Vec<Listener>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    turns: usize,
    trips_at: Option<usize>,
    is_tripped: bool,
    is_down: bool,
    links: Vec<Arc<Link>>,
}

struct Link {
    client: TcpStream,
    server: TcpStream,
    /// Whether the last bytes came from the client.
    is_upward: Mutex<Option<bool>>,
}

impl Link {
    /// The server still carries out what it has got.
    fn cut(&self) {
        let _ = (self.client.shutdown(Shutdown::Both), self.server.shutdown(Shutdown::Write));
    }
}

impl Tripwire {
    /// A port that leads to `port`.
    pub fn relay(&mut self, port: u16) -> u16 {
        let shared = self.shared.clone();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        self.listeners.push(Listener::serve(listener, move |client| shared.serve(client, port)));
        self.listeners.last().unwrap().address.port()
    }

    /// Counts anew. From the turn with this number on, all traffic waits.
    pub fn arm(&self, turn: Option<usize>) {
        let mut state = self.shared.state();
        (state.turns, state.trips_at) = (0, turn);
    }

    pub fn turns(&self) -> usize {
        self.shared.state().turns
    }

    pub fn is_tripped(&self) -> bool {
        self.shared.state().is_tripped
    }

    /// Lets what waits go on, and serves new connections.
    pub fn release(&self) {
        let mut state = self.shared.state();
        (state.trips_at, state.is_tripped, state.is_down) = (None, false, false);
        self.shared.changed.notify_all();
    }

    /// Ends every connection, so that what waits is lost. While `is_down`, new ones end at once.
    pub fn cut(&self, is_down: bool) {
        let mut state = self.shared.state();
        let cut = state.links.clone();
        for link in &cut {
            link.cut();
        }
        (state.trips_at, state.is_tripped, state.is_down) = (None, false, is_down);
        self.shared.changed.notify_all();
        self.shared.outlast(state, &cut);
    }

    /// Once all clients have gone, waits until the servers have dealt with what those had sent.
    pub fn drain(&self) {
        let state = self.shared.state();
        let open = state.links.clone();
        self.shared.outlast(state, &open);
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn outlast(&self, state: MutexGuard<State>, links: &[Arc<Link>]) {
        let any_open = |state: &mut State| {
            state.links.iter().any(|open| links.iter().any(|link| Arc::ptr_eq(link, open)))
        };
        drop(self.changed.wait_timeout_while(state, LINGER, any_open));
    }

    fn serve(&self, client: TcpStream, port: u16) -> io::Result<()> {
        let server = TcpStream::connect(("127.0.0.1", port))?;
        client.set_nodelay(true).and(server.set_nodelay(true))?;
        let link = Arc::new(Link { client, server, is_upward: Mutex::default() });
        match &mut *self.state() {
            State { is_down: true, .. } => return Ok(()),
            state => state.links.push(link.clone()),
        }
        std::thread::scope(|scope| {
            scope.spawn(|| self.pump(&link, true));
            self.pump(&link, false);
            self.state().links.retain(|other| !Arc::ptr_eq(other, &link));
            self.changed.notify_all();
        });
        Ok(())
    }

    fn pump(&self, link: &Link, is_upward: bool) {
        let (mut from, mut to) =
            if is_upward { (&link.client, &link.server) } else { (&link.server, &link.client) };
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            let mut state = self.state();
            if link.is_upward.lock().unwrap().replace(is_upward) != Some(is_upward) {
                state.is_tripped |= state.trips_at == Some(state.turns);
                state.turns += 1;
            }
            drop(self.changed.wait_while(state, |state| state.is_tripped));
            // Reading goes on, to learn when the server has finished.
            let _ = to.write_all(&buffer[..count]);
        }
        let _ = to.shutdown(Shutdown::Write);
    }
}
