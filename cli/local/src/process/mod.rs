//! The only way that a child process starts: by absolute path, with a list of arguments and an
//! allow-listed environment, and never through a shell.

mod daemon;
mod resolve;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use secrecy::zeroize::Zeroizing;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Child;

pub use self::daemon::{Starting, spawn_daemon};
pub use self::resolve::resolve_command;
pub(crate) use self::resolve::{find_program, system_tool};
use crate::{env, os};

/// How long output is still read after a child's exit, when something it started holds the pipe.
const LINGER: Duration = Duration::from_secs(1);

/// A command for `program`, with the allow-listed environment.
pub(crate) fn command(program: &Path) -> io::Result<Command> {
    if !program.is_absolute() {
        return Err(io::Error::other("its path is not absolute"));
    }
    let mut command = Command::new(program);
    command.env_clear().envs(env::inherited());
    Ok(command)
}

/// The running program. Linux can still start it after an update has replaced its file.
pub(crate) fn own_image() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// A command for the running program, with no environment.
pub(crate) fn own_command() -> io::Result<Command> {
    let mut command = command(&own_image()?)?;
    command.env_clear();
    Ok(command)
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) time: Duration,
    pub(crate) output: usize,
}

pub(crate) struct Finished {
    pub(crate) status: ExitStatus,
    pub(crate) output: Zeroizing<Vec<u8>>,
}

#[derive(Debug)]
pub(crate) enum Failure {
    Io(io::Error),
    TimedOut(Duration),
    TooMuchOutput(usize),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Io(cause) => cause.fmt(formatter),
            Self::TimedOut(time) => write!(formatter, "it does not end in {} s", time.as_secs()),
            Self::TooMuchOutput(most) => write!(formatter, "it prints more than {most} bytes"),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Feeds `input` to a child and collects its standard output. Its standard error is discarded, as
/// it may quote a secret. The child dies when it passes a bound or this future is dropped.
pub(crate) async fn run(
    mut command: Command,
    input: &[u8],
    bounds: Bounds,
) -> Result<Finished, Failure> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    os::detach(&mut command);
    let mut running = Running(tokio::process::Command::from(command).kill_on_drop(true).spawn()?);
    let exchange = exchange(&mut running.0, input, bounds.output);
    tokio::time::timeout(bounds.time, exchange).await.map_err(|_| Failure::TimedOut(bounds.time))?
}

struct Running(Child);

/// On Windows only the child itself is killed.
#[cfg(unix)]
impl Drop for Running {
    fn drop(&mut self) {
        if let Some(id) = self.0.id() {
            os::kill_family(id);
        }
    }
}

async fn exchange(child: &mut Child, input: &[u8], most: usize) -> Result<Finished, Failure> {
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut stdin, stdout) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
    // Room for any password, so that growing leaves no copy of one behind.
    let mut output = Zeroizing::new(Vec::with_capacity(4096));
    let feed = async move {
        // A child that wants no input closes the pipe.
        let _ = stdin.write_all(input).await;
        let _ = stdin.flush().await;
        drop(stdin);
        std::future::pending::<()>().await;
    };
    let collect = async {
        let size = stdout.take((most as u64).saturating_add(1)).read_to_end(&mut output).await?;
        if size > most { Err(Failure::TooMuchOutput(most)) } else { Ok(()) }
    };
    let status = {
        tokio::pin!(feed, collect);
        let mut collected = false;
        let status = loop {
            tokio::select! {
                () = &mut feed => {}
                result = &mut collect, if !collected => collected = result.map(|()| true)?,
                status = child.wait() => break status?,
            }
        };
        if !collected {
            tokio::time::timeout(LINGER, collect).await.unwrap_or(Ok(()))?;
        }
        status
    };
    Ok(Finished { status, output })
}

#[cfg(all(test, unix))]
mod tests;
