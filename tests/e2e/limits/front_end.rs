//! Limits on time that a command keeps itself, with its clock moved by hand.

use std::fs::{self, File};
use std::net::UdpSocket;
use std::os::unix::fs::OpenOptionsExt;
use std::process::Child;
use std::time::Duration;

use corr_test_support::{Dns, eventually};

use super::clock::connections_to;
use super::settings::codex;
use super::{Bench, as_stated_if};
use crate::fixture::Output;
use crate::watched::{daemon_pid, signal};

fn start(it: &Bench, line: &str) -> Child {
    let mut command = it.corr.command(&line.split(' ').collect::<Vec<_>>());
    it.clock().run_on(&it.corr, command.env("PATH", it.path("bin")))
}

/// Keeps a command waiting for so long from when it `has_asked`.
fn kept_waiting(
    it: &Bench,
    command: Child,
    seconds: usize,
    mut has_asked: impl FnMut() -> bool,
    answer: impl FnOnce(),
) -> Output {
    eventually(|| has_asked().then_some(()));
    it.clock().pass_for(&it.corr, &command, seconds);
    answer();
    it.clock().finish(&it.corr, command)
}

fn with_hung_daemon(it: &Bench, line: &str, seconds: usize) -> Output {
    it.clock();
    let (daemon, home) = (daemon_pid(&it.corr).unwrap(), it.corr.home());
    eventually(|| (connections_to(&home) == 0).then_some(()));
    signal(&it.corr, "STOP", daemon);
    let go_on = || signal(&it.corr, "CONT", daemon);
    kept_waiting(it, start(it, line), seconds, || connections_to(&home) > 0, go_on)
}

/// Passes questions on to a resolver, until none has come for a minute.
fn forward(front: UdpSocket) {
    let (dns, back) = (Dns::start(&[]), UdpSocket::bind("127.0.0.1:0").unwrap());
    front.set_nonblocking(false).unwrap();
    front.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
    std::thread::spawn(move || {
        let (dns, mut message) = (dns, [0; 4096]);
        while let Ok((length, client)) = front.recv_from(&mut message) {
            back.send_to(&message[..length], dns.address).unwrap();
            let length = back.recv(&mut message).unwrap();
            front.send_to(&message[..length], client).unwrap();
        }
    });
}

const INSTALL: &str = "integrate install codex --approve --json";

limits! { clock:
    /// Limit: The daemon, to answer a new front end | 40 s
    daemon: |it, n| Bench::judge(&with_hung_daemon(it, "mail list --json", n)).map(drop),
    /// Limit: The daemon, to answer `corr feedback` | 15 s
    feedback: |it, n| {
        let said = with_hung_daemon(it, "feedback", n).expect(0).json()["daemon"].take();
        assert!(said == "running" || said == "silent", "{said}");
        as_stated_if(said == "silent")
    },
    /// Limit: A DNS question, with its four attempts | 5 s
    dns: |it, n| {
        let front = UdpSocket::bind("127.0.0.1:0").unwrap();
        front.set_nonblocking(true).unwrap();
        let resolver = front.local_addr().unwrap();
        let line = format!("discover example.test --dns-only --json --resolver {resolver}");
        let has_asked = || front.peek_from(&mut [0]).is_ok();
        let answer = || forward(front.try_clone().unwrap());
        let output = kept_waiting(it, start(it, &line), n, has_asked, answer);
        Bench::judge(&output).map(drop)
    },
    /// Limit: Waiting for another `corr integrate` | 30 s
    other_integrate: |it, n| {
        it.clock();
        codex(it, "");
        let path = it.corr.home().join("state/integrations.lock");
        let lock = File::options().write(true).create_new(true).mode(0o600).open(&path).unwrap();
        lock.lock().unwrap();
        let command = start(it, INSTALL);
        let files = format!("/proc/{}/fd", command.id());
        let has_opened = || {
            let mut open = fs::read_dir(&files).unwrap().flatten();
            open.any(|one| fs::read_link(one.path()).is_ok_and(|target| target == path))
        };
        Bench::judge(&kept_waiting(it, command, n, has_opened, || lock.unlock().unwrap())).map(drop)
    },
    /// Limit: A host's own command | 2 min
    host_command: |it, n| {
        codex(it, ": >~/asked; until [ -e ~/done ]; do /bin/sleep 0.05; done");
        let (has_asked, end) = (|| it.path("asked").exists(), || drop(it.corr.file("done", "")));
        Bench::judge(&kept_waiting(it, start(it, INSTALL), n, has_asked, end)).map(drop)
    },
}
