//! Runs Chromium, Chrome or Edge with the debugging protocol on two pipes, and never on a port.

mod find;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use corr_core::{Error, Result};
use tokio::sync::oneshot;

pub use self::find::find;
use crate::{env, os, process};

/// How long killed processes get to let go of the profile.
const LAST_MOMENT: Duration = Duration::from_secs(2);

pub struct Launch<'a> {
    pub program: &'a Path,
    pub arguments: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
    /// What [`env::display`] gave the front end. Without it there is no window.
    pub display: Option<&'a BTreeMap<String, String>>,
}

pub struct Pipes {
    pub commands: PipeWriter,
    pub answers: PipeReader,
}

/// The browser and all that it started are killed when this is dropped.
pub struct Running {
    stop: mpsc::Sender<Duration>,
    ended: oneshot::Receiver<()>,
}

impl Running {
    /// Gives a browser that was told to close this long to save its profile.
    pub async fn end_within(self, grace: Duration) {
        self.stop.send(grace).ok();
        self.ended.await.ok();
    }
}

impl Launch<'_> {
    /// `held` is dropped once the browser has ended.
    pub async fn start(self, held: Box<dyn Send>) -> Result<(Running, Pipes)> {
        let failed = |cause| Error::local("start the browser", cause);
        let (command, pipes) = self.command().map_err(failed)?;
        let (stop, stopped) = mpsc::channel();
        let ((report, started), (end, ended)) = (oneshot::channel(), oneshot::channel());
        // Linux kills the child when the thread that started it ends, so that thread is its own.
        let keep = move || {
            keep(command, report, &stopped);
            drop((held, end));
        };
        thread::Builder::new().spawn(keep).map_err(failed)?;
        started.await.map_err(io::Error::other).flatten().map_err(failed)?;
        Ok((Running { stop, ended }, pipes))
    }

    fn command(self) -> io::Result<(Piped, Pipes)> {
        let mut command = process::command(self.program)?;
        command.args(self.arguments).arg("--remote-debugging-pipe");
        // Chromium refuses to run as root with its sandbox.
        #[cfg(target_os = "linux")]
        command.args((os::user() == 0).then_some("--no-sandbox"));
        for name in env::DISPLAY {
            match self.display.and_then(|display| display.get(name)) {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.args(self.display.is_none().then_some("--headless")).envs(self.variables);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        os::detach(&mut command);
        let ((input, commands), (answers, output)) = (io::pipe()?, io::pipe()?);
        let ends = os::pass_debugging_pipes(&mut command, input, output)?;
        Ok((Piped { command, _ends: Box::new(ends) }, Pipes { commands, answers }))
    }
}

/// A command, with the child's ends of the pipes, which must be closed here once it runs.
struct Piped {
    command: Command,
    _ends: Box<dyn Send>,
}

fn keep(
    mut piped: Piped,
    report: oneshot::Sender<io::Result<()>>,
    stop: &mpsc::Receiver<Duration>,
) {
    let spawned = piped.command.spawn();
    drop(piped);
    let mut child = match spawned {
        Ok(child) => child,
        Err(cause) => return drop(report.send(Err(cause))),
    };
    let silence = silence_of(&mut child);
    report.send(Ok(())).ok();
    silence.recv_timeout(stop.recv().unwrap_or_default()).ok();
    #[cfg(unix)]
    os::kill_family(child.id());
    child.kill().and_then(|()| child.wait()).ok();
    silence.recv_timeout(LAST_MOMENT).ok();
}

/// Hangs up once the browser and its helpers, which share its standard error, have all ended. What
/// they write is discarded, as it quotes URLs.
fn silence_of(child: &mut Child) -> mpsc::Receiver<()> {
    let (speaking, silence) = mpsc::channel();
    if let Some(mut stderr) = child.stderr.take() {
        let drain = move || drop((io::copy(&mut stderr, &mut io::sink()), speaking));
        thread::Builder::new().spawn(drain).ok();
    }
    silence
}
