//! A cut connection or a killed process at each step of a write. The steps are read off a clean
//! run, so a new command is covered as soon as it is sent.

mod drafting;
mod moving;
mod sending;

use std::process::Stdio;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use corr_test_support::{Action, Rig, Stored, eventually};

use crate::fixture::Output;
use crate::watched::{Watched, daemon_pid, signal};

const SMTP: usize = 0;
const IMAP: usize = 1;

/// One command of a write: the `nth` with its verb on that proxy.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Step {
    proxy: usize,
    verb: String,
    nth: usize,
}

/// "Before" and "after" say whether the server carried the command out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fault {
    CutBefore,
    CutAfter,
    DaemonKilledBefore,
    DaemonKilledAfter,
    FrontEndKilled,
}

const CUTS: &[Fault] = &[Fault::CutBefore, Fault::CutAfter];
const KILLS: &[Fault] =
    &[Fault::DaemonKilledBefore, Fault::DaemonKilledAfter, Fault::FrontEndKilled];

impl Watched {
    /// A new daemon, so that signing in is among the steps.
    fn restart(&self) {
        self.corr.run(&["daemon", "stop"]).expect(0);
        self.corr.json(&["account", "list"]);
    }

    /// Makes both servers seem to lack the extension that is announced by `offer`.
    fn withhold(&self, offer: &'static str) {
        for proxy in self.proxies() {
            proxy.on_response(move |line| match &line.verb[..] {
                "GREETING" | "AUTHENTICATE" | "LOGIN" | "CAPABILITY" | "EHLO" => {
                    line.replace(offer, "")
                }
                _ => Action::Pass,
            });
        }
    }

    fn steps_of(&self, args: &[&str]) -> Vec<Step> {
        self.restart();
        self.proxies().into_iter().for_each(corr_test_support::Proxy::reset);
        self.corr.run(args).expect(0);
        let mut steps = Vec::<Step>::new();
        for (proxy, seen) in self.proxies().into_iter().enumerate() {
            for verb in seen.commands().into_iter().map(|line| line.verb) {
                let nth = steps.iter().filter(|s| s.proxy == proxy && s.verb == verb).count();
                steps.push(Step { proxy, verb, nth });
            }
        }
        steps
    }

    /// Runs a command into the fault. A killed front end leaves no output.
    fn run_into(&self, fault: Fault, step: &Step, args: &[&str]) -> Option<Output> {
        self.run_into_after(fault, step, args, || ())
    }

    /// The same, but the step is held until `meanwhile` has returned.
    fn run_into_after(
        &self,
        fault: Fault,
        step: &Step,
        args: &[&str],
        meanwhile: impl FnOnce(),
    ) -> Option<Output> {
        self.restart();
        let daemon = daemon_pid(&self.corr).unwrap();
        let ((reach, reached), (resume, resumed)) = (channel(), channel());
        let (verb, nth, mut count) = (step.verb.clone(), step.nth, 0);
        self.proxies()[step.proxy].on_command(move |line| {
            count += usize::from(line.verb == verb);
            if line.verb != verb || count != nth + 1 {
                return Action::Pass;
            }
            reach.send(()).ok();
            resumed.recv().unwrap_or(Action::Cut)
        });
        let mut command = self.corr.command(args);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while reached.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
            assert!(child.try_wait().unwrap().is_none(), "the command never got to {step:?}");
        }
        meanwhile();
        match fault {
            Fault::CutBefore | Fault::CutAfter => {}
            Fault::FrontEndKilled => drop(child.kill().and_then(|()| child.wait()).unwrap()),
            Fault::DaemonKilledBefore | Fault::DaemonKilledAfter => {
                signal(&self.corr, "KILL", daemon);
                eventually(|| child.try_wait().unwrap());
            }
        }
        let action = match fault {
            Fault::CutBefore | Fault::DaemonKilledBefore => Action::Cut,
            Fault::CutAfter | Fault::DaemonKilledAfter => Action::CutBeforeReply,
            Fault::FrontEndKilled => Action::Pass,
        };
        resume.send(action).unwrap();
        let output = Output::of(&child.wait_with_output().unwrap());
        (fault != Fault::FrontEndKilled).then_some(output)
    }

    fn last_status(&self) -> String {
        let journal = self.corr.json(&["journal", "--limit", "1"]);
        journal["items"][0]["status"].as_str().unwrap().to_owned()
    }
}

/// The messages of a folder that hold `text`, as a mail program would show them.
fn holding(rig: &Rig, address: &str, folder: &str, text: &str) -> Vec<Stored> {
    let mut messages = rig.imap(address).messages(folder);
    messages.retain(|one| one.text().contains(text) && !one.flags.contains(&r"\Deleted".into()));
    messages
}
