//! A child that parses an untrusted document and can do nothing else.
//!
//! The parent calls [`run_confined`]; the child, which is this same program, calls [`confine`]
//! before it reads a byte. From then on it has memory, a clock and its two pipes.

#[cfg(any(target_os = "linux", target_os = "macos"))]
pub mod cell;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;

use std::fmt::Display;
use std::time::Duration;

use corr_core::{Code, Error, Result};

#[cfg(target_os = "linux")]
use self::linux as platform;
#[cfg(target_os = "macos")]
use self::macos as platform;
use crate::process::{self, Bounds, Failure};

const MEMORY_BYTES: u64 = 1 << 30;
const CPU_SECONDS: u64 = 20;
const WALL_TIME: Duration = Duration::from_secs(30);

/// Runs this program with `args` and no environment, feeds it `input` and returns what it prints.
/// Any exit status but 0 is a failure, so the child reports its own errors in its output.
pub async fn run_confined(args: &[&str], input: Vec<u8>, max_output: usize) -> Result<Vec<u8>> {
    let run = async {
        let mut command = process::own_command()?;
        command.args(args);
        process::run(command, &input, Bounds { time: WALL_TIME, output: max_output }).await
    };
    let cause = match run.await {
        Ok(mut done) if done.status.success() => return Ok(std::mem::take(&mut done.output)),
        Ok(done) => format!(
            "crashed, or needed more than {} MiB of memory or {CPU_SECONDS} seconds of work ({})",
            MEMORY_BYTES >> 20,
            done.status
        ),
        Err(Failure::TimedOut(time)) => format!("took more than {} seconds", time.as_secs()),
        Err(Failure::TooMuchOutput(most)) => format!("produced more than {most} bytes"),
        Err(Failure::Io(cause)) => return Err(Error::local("start the document reader", cause)),
    };
    Err(Error::new(Code::Limit, format!("the document reader {cause}"))
        .hint("The file is damaged or too complex. Save it and open it with another program."))
}

/// Gives up files, the network, other processes and new threads, for good. Call it while this is
/// the only thread. After an error the caller must not go on to parse anything.
pub fn confine() -> Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    return platform::confine()
        .map_err(|cause| unavailable(format!("it cannot be set up: {cause}")));
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    Err(unavailable("there is none for this operating system"))
}

fn unavailable(cause: impl Display) -> Error {
    Error::new(Code::Unsupported, format!("documents are read only in a sandbox, and {cause}"))
        .hint("Save the attachment and open it with another program.")
}

/// Keeps the passwords in this process's memory out of core dumps and away from debuggers that
/// the same user starts. Best effort: the daemon is of use without it.
pub fn harden_process() {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        let _ = lower(rustix::process::Resource::Core, 0);
        platform::forbid_tracing();
    }
}

/// The limits that Linux and macOS both enforce.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn limit_resources() -> std::io::Result<()> {
    use rustix::process::Resource::{Core, Cpu, Fsize, Nofile, Nproc};
    [(Cpu, CPU_SECONDS), (Core, 0), (Fsize, 0), (Nofile, 0), (Nproc, 0)]
        .into_iter()
        .try_for_each(|(resource, most)| lower(resource, most))
}

/// A limit that is lower already stays.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn lower(resource: rustix::process::Resource, most: u64) -> std::io::Result<()> {
    use rustix::process::{Rlimit, getrlimit, setrlimit};
    let limit = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
