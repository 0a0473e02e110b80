//! A relay on loopback that can hold a server's answers back, and let them go again.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

#[derive(Default)]
struct State {
    connections: usize,
    /// Answers are held on the connections with a lower number than this.
    shut_below: usize,
    /// How much clients may still send before that applies.
    allowance: usize,
    held: usize,
}

pub(super) struct Valve {
    pub(super) port: u16,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Valve {
    pub(super) fn before(server: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let valve = Self { port: listener.local_addr().unwrap().port(), shared: Arc::default() };
        let shared = valve.shared.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", server)) else { return };
                let (mut state, up, down) =
                    (shared.0.lock().unwrap(), shared.clone(), shared.clone());
                let number = state.connections;
                state.connections += 1;
                relay(&client, &server, move |bytes| {
                    let mut state = up.0.lock().unwrap();
                    state.allowance = state.allowance.saturating_sub(bytes);
                });
                relay(&server, &client, move |_| {
                    let mut state = down.0.lock().unwrap();
                    state.held += 1;
                    let is_shut = |now: &mut State| number < now.shut_below && now.allowance == 0;
                    down.1.wait_while(state, is_shut).unwrap().held -= 1;
                });
            }
        });
        valve
    }

    fn set(&self, shut_below: usize, allowance: usize) {
        let mut state = self.shared.0.lock().unwrap();
        (state.shut_below, state.allowance) = (shut_below, allowance);
        self.shared.1.notify_all();
    }

    /// Holds every answer, once clients have sent so many more bytes.
    pub(super) fn shut_after(&self, bytes: usize) {
        self.set(usize::MAX, bytes);
    }

    /// As if the connections so far had died unnoticed.
    pub(super) fn shut_existing(&self) {
        self.set(self.connections(), 1);
    }

    pub(super) fn open(&self) {
        self.set(0, 0);
    }

    /// On how many connections an answer is held.
    pub(super) fn held(&self) -> usize {
        self.shared.0.lock().unwrap().held
    }

    pub(super) fn connections(&self) -> usize {
        self.shared.0.lock().unwrap().connections
    }
}

impl Drop for Valve {
    fn drop(&mut self) {
        self.open();
    }
}

/// Calls `before` with the size of each piece, then passes it on.
fn relay(from: &TcpStream, to: &TcpStream, before: impl Fn(usize) + Send + 'static) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    thread::spawn(move || -> io::Result<()> {
        let mut piece = vec![0; 1 << 16];
        while let count @ 1.. = from.read(&mut piece)? {
            before(count);
            to.write_all(&piece[..count])?;
        }
        to.shutdown(Shutdown::Write)
    });
}
