//! The monitor: its consents, its sources and its sinks. `conformance/watching.rs` has each mail
//! provider.

mod consents;
mod endurance;
mod runner;
mod runs;
mod sinks;
mod sources;

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use corr_test_support::eventually;
use corr_test_support::samples::Letter;
use serde_json::Value;

use crate::fixture::{Corr, Output, Running};

pub(crate) struct Monitor<'a>(pub(crate) &'a Corr);

impl Monitor<'_> {
    /// Runs `corr monitor LINE`, split as a shell would.
    pub(crate) fn run(&self, line: &str) -> Output {
        let words = shlex::split(&format!("monitor {line}")).unwrap();
        self.0.run(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Gives each of these commands with `--approve`.
    #[track_caller]
    pub(crate) fn approve(&self, lines: &[&str]) {
        for line in lines {
            self.run(&format!("{line} --approve")).expect(0);
        }
    }

    #[track_caller]
    pub(crate) fn events(&self) -> Vec<Value> {
        self.run("events --all --json").expect(0).json()["items"].as_array().unwrap().clone()
    }

    /// All the events, once there are at least so many.
    #[track_caller]
    pub(crate) fn await_events(&self, count: usize) -> Vec<Value> {
        eventually(|| {
            std::thread::sleep(Duration::from_millis(50));
            Some(self.events()).filter(|events| events.len() >= count)
        })
    }

    /// The same after a restart, which spares a test the wait for the next look.
    #[track_caller]
    pub(crate) fn after_restart(&self, count: usize) -> Vec<Value> {
        self.0.run(&["daemon", "stop"]).expect(0);
        self.await_events(count)
    }

    #[track_caller]
    fn status(&self) -> Value {
        self.run("status --json").expect(0).json()["items"][0].clone()
    }

    #[track_caller]
    fn await_problem(&self, words: &str) {
        eventually(|| self.status()["problems"].to_string().contains(words).then_some(()));
    }
}

/// Each event's kind and title, such as `new Lunch`.
pub(crate) fn told(events: &[Value]) -> Vec<String> {
    let line = |event: &Value| {
        let [kind, title] = ["kind", "title"].map(|name| event[name].as_str().unwrap_or_default());
        format!("{kind} {title}").trim().to_owned()
    };
    events.iter().map(line).collect()
}

/// A running `corr monitor watch`.
pub(crate) struct Stream {
    lines: Receiver<String>,
    _process: Running,
}

impl Stream {
    pub(crate) fn of(corr: &Corr, flags: &[&str]) -> Self {
        let mut command = corr.command(&[&["monitor", "watch"], flags].concat());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { lines, _process: Running(child) }
    }

    #[track_caller]
    pub(crate) fn next(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(Duration::from_mins(2)).unwrap()).unwrap()
    }
}

/// Adds an account on an empty Maildir in the person's home.
fn add_maildir(corr: &Corr, name: &str) {
    let root = corr.user_home().join(name);
    for part in ["new", "cur", "tmp"] {
        std::fs::create_dir_all(root.join(part)).unwrap();
    }
    let (address, root) = (format!("{name}@example.test"), root.display().to_string());
    corr.run(&["account", "add", name, "--address", &address, "--maildir", &root, "--approve"])
        .expect(0);
}

/// A fresh home with such an account, `work`.
fn on_maildir() -> Corr {
    let corr = Corr::new();
    add_maildir(&corr, "work");
    corr
}

fn deliver(corr: &Corr, account: &str, subject: &str) {
    let name: String = subject.chars().filter(char::is_ascii_alphanumeric).collect();
    let written = corr.file(&format!("{account}/tmp/{name}"), Letter::new(subject).bytes());
    std::fs::rename(written, corr.user_home().join(account).join("new").join(name)).unwrap();
}
