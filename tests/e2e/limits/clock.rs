//! A daemon and commands whose clocks stand still, through libfaketime. No load moves them.

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use corr_test_support::eventually;
use jiff::{SignedDuration, Timestamp};

use super::{Bench, Outcome};
use crate::fixture::{Corr, Output};
use crate::watched::signal;

/// The loader expands `$LIB`.
const LIBRARY: &str = "/usr/$LIB/faketime/libfaketimeMT.so.1";

pub(crate) struct Clock {
    daemon: RefCell<Daemon>,
    start: Timestamp,
    seconds: Cell<usize>,
    /// They let the daemon's brief pauses end, and never add up to a second.
    milliseconds: Cell<i64>,
}

impl Clock {
    pub(crate) fn start(corr: &Corr) -> Self {
        corr.run(&["daemon", "stop"]).expect(0);
        // A whole second, and after every certificate of the test was made.
        let start = Timestamp::from_second(Timestamp::now().as_second() + 2).unwrap();
        show(corr, start);
        Self {
            daemon: Daemon::start(corr).into(),
            start,
            seconds: 0.into(),
            milliseconds: 0.into(),
        }
    }

    pub(super) fn restart_after(&self, corr: &Corr, seconds: usize) {
        self.daemon.borrow_mut().kill();
        self.skip(corr, seconds);
        self.daemon.replace(Daemon::start(corr));
    }

    /// Each visit gives the daemon a turn: to set its timers before, and to look at them after.
    pub(crate) fn pass(&self, corr: &Corr, seconds: usize) {
        let visit = || (0..5).for_each(|_| drop(corr.run(&["daemon", "status"])));
        visit();
        self.skip(corr, seconds);
        visit();
    }

    /// Starts a command that goes by this clock too, for [`Self::pass_for`] and [`Self::finish`].
    #[expect(clippy::unused_self, reason = "the clock must have been started")]
    pub(crate) fn run_on(&self, corr: &Corr, command: &mut Command) -> Child {
        faked(corr, command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// As [`Self::pass`]. A command gets its turn by a stop, which ends its wait for events.
    pub(crate) fn pass_for(&self, corr: &Corr, command: &Child, seconds: usize) {
        let turn = || {
            for (name, states) in [("STOP", "TZ"), ("CONT", "SZ")] {
                signal(corr, name, command.id().into());
                eventually(|| all_threads_are(command, states).then_some(()));
            }
        };
        (0..2).for_each(|_| turn());
        self.skip(corr, seconds);
        (0..2).for_each(|_| turn());
    }

    pub(super) fn skip(&self, corr: &Corr, seconds: usize) {
        self.seconds.set(self.seconds.get() + seconds);
        self.tick(corr);
    }

    fn tick(&self, corr: &Corr) {
        self.milliseconds.set(900.min(self.milliseconds.get() + 2));
        let seconds = SignedDuration::from_secs(self.seconds.get().try_into().unwrap());
        show(corr, self.start + seconds + SignedDuration::from_millis(self.milliseconds.get()));
    }

    pub(super) fn until<T>(&self, corr: &Corr, mut look: impl FnMut() -> Option<T>) -> T {
        eventually(|| {
            self.tick(corr);
            look()
        })
    }

    pub(crate) fn finish(&self, corr: &Corr, mut command: Child) -> Output {
        self.until(corr, || command.try_wait().unwrap());
        Output::of(&command.wait_with_output().unwrap())
    }
}

struct Daemon(Child);

impl Daemon {
    fn start(corr: &Corr) -> Self {
        let mut command = corr.command(&["daemon", "run"]);
        let daemon = Self(faked(corr, &mut command).stderr(Stdio::null()).spawn().unwrap());
        eventually(|| (corr.json(&["daemon", "status"])["running"] == true).then_some(()));
        daemon
    }

    fn kill(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
        // libfaketime leaves these to a process's orderly exit.
        for name in ["faketime_shm", "sem.faketime_sem"] {
            fs::remove_file(format!("/dev/shm/{name}_{}", self.0.id())).ok();
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}

fn faked<'a>(corr: &Corr, command: &'a mut Command) -> &'a mut Command {
    command.envs([("LD_PRELOAD", LIBRARY), ("FAKETIME_NO_CACHE", "1")]);
    command.env("FAKETIME_TIMESTAMP_FILE", corr.user_home().join("time"))
}

/// `states` are the kernel's letters.
fn all_threads_are(command: &Child, states: &str) -> bool {
    let threads = fs::read_dir(format!("/proc/{}/task", command.id())).unwrap().flatten();
    let mut facts = threads.flat_map(|thread| fs::read_to_string(thread.path().join("stat")));
    facts.all(|line| states.chars().any(|state| line.contains(&format!(") {state} "))))
}

/// To a Unix socket at or below this path, with those that have yet to be accepted.
pub(super) fn connections_to(path: &Path) -> usize {
    let sockets = fs::read_to_string("/proc/net/unix").unwrap();
    let own = sockets.lines().filter(|line| line.contains(path.to_str().unwrap()));
    // Only a listener has a flag.
    own.filter(|line| line.split_whitespace().nth(3) == Some("00000000")).count()
}

fn show(corr: &Corr, time: Timestamp) {
    let next = corr.file("time.next", time.strftime("%F %T%.3f\n").to_string());
    fs::rename(next, corr.user_home().join("time")).unwrap();
}

/// Starts a command line, for [`Clock::finish`].
pub(crate) fn begin(corr: &Corr, line: &str) -> Child {
    let mut command = corr.command(&["--json"]);
    command.args(shlex::split(line).unwrap()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

pub(super) fn ended(command: Child) -> Outcome {
    Bench::judge(&Output::of(&command.wait_with_output().unwrap())).map(drop)
}
