//! The two processes between the daemon and a guest.

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, parent_id};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use rustix::process::{Resource, Signal, getpgrp, getpid, kill_current_process_group};

use super::{ARGUMENT, Cell, OUTPUT_BYTES, platform};
use crate::process;
use crate::sandbox::lower;

pub(super) const KEEP: &str = "keep";
const ENTER: &str = "enter";
const FILE_BYTES: u64 = 1 << 30;
/// The most that a guest and all that it starts may hold together. A thread counts as a process.
const MEMORY_BYTES: u64 = 4 << 30;
pub(super) const PROCESSES: u64 = 1024;
const TICK: Duration = Duration::from_millis(20);
/// How long output is awaited after the guest's end, while a process that it left has the pipe.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// What the keeper's process group holds, without the keeper.
#[derive(Default)]
pub(super) struct Usage {
    pub(super) bytes: u64,
    pub(super) threads: u64,
}

impl Usage {
    /// The kernel's own limits would not do: they are each process's or the whole user's, and
    /// runtimes reserve far more memory than they use.
    fn check() -> io::Result<()> {
        let excess = match platform::usage(getpgrp())? {
            Self { threads, .. } if threads > PROCESSES => {
                format!("had more than {PROCESSES} processes and threads")
            }
            Self { bytes, .. } if bytes > MEMORY_BYTES => {
                format!("needed more than {} GiB of memory", MEMORY_BYTES >> 30)
            }
            _ => return Ok(()),
        };
        Err(io::Error::other(excess))
    }
}

/// Takes the part that the arguments after [`ARGUMENT`] name. It returns only to fail.
pub fn serve(arguments: &[std::ffi::OsString]) -> io::Error {
    let [part, plan] = arguments else { return io::ErrorKind::InvalidInput.into() };
    let Ok(cell) = serde_json::from_slice(plan.as_encoded_bytes()) else {
        return io::ErrorKind::InvalidInput.into();
    };
    if part == ENTER {
        let cause = enter(&cell);
        writeln!(io::stderr(), "the program cannot be started in its sandbox: {cause}").ok();
        return cause;
    }
    // The signal below must reach nothing that was there before.
    if getpgrp() != getpid() {
        return io::ErrorKind::PermissionDenied.into();
    }
    let mut output = Vec::new();
    let verdict = keep(&cell, plan, &mut output).err().map(|cause| cause.to_string());
    output.truncate(OUTPUT_BYTES);
    let line = format!("{}\n", verdict.unwrap_or_default());
    io::stdout().write_all(&[line.as_bytes(), &output].concat()).and(io::stdout().flush()).ok();
    kill_current_process_group(Signal::KILL).map_or_else(Into::into, |()| io::Error::other("alive"))
}

fn enter(cell: &Cell) -> io::Error {
    let limits = lower(Resource::Core, 0).and_then(|()| lower(Resource::Fsize, FILE_BYTES));
    if let Err(cause) = limits.and_then(|()| platform::confine(cell)) {
        return cause;
    }
    let mut guest = Command::new(&cell.program);
    guest.args(&cell.arguments).env_clear().envs(cell.environment.iter().cloned());
    guest.current_dir(&cell.scratch).exec()
}

fn keep(cell: &Cell, plan: &std::ffi::OsStr, output: &mut Vec<u8>) -> io::Result<()> {
    let (daemon, began) = (parent_id(), Instant::now());
    let (mut guest, printed) = start(plan)?;
    loop {
        Usage::check()?;
        let status = guest.try_wait()?;
        let until = Instant::now() + if status.is_some() { LAST_WORDS } else { TICK };
        while let Ok(piece) = printed.recv_timeout(until.saturating_duration_since(Instant::now()))
        {
            output.extend(piece);
            if output.len() > OUTPUT_BYTES {
                return Err(io::Error::other(format!("printed more than {OUTPUT_BYTES} bytes")));
            }
        }
        match status {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(io::Error::other(format!("failed ({status})"))),
            None if parent_id() != daemon => return Err(io::Error::other("lost its daemon")),
            None if began.elapsed().as_secs() >= cell.seconds.into() => {
                return Err(io::Error::other(format!("took more than {} seconds", cell.seconds)));
            }
            // A guest that has closed its output gives nothing to wait on.
            None => std::thread::sleep(TICK),
        }
    }
}

fn start(plan: &std::ffi::OsStr) -> io::Result<(Child, Receiver<Vec<u8>>)> {
    let ((mut reader, writer), (report, printed)) = (io::pipe()?, channel());
    let mut command = process::own_command()?;
    command.args([ARGUMENT, ENTER]).arg(plan).stdout(writer.try_clone()?).stderr(writer);
    let guest = command.spawn()?;
    std::thread::Builder::new().spawn(move || {
        let (mut bytes, mut total) = ([0; 8192], 0);
        while let Ok(count @ 1..) = reader.read(&mut bytes)
            && total <= OUTPUT_BYTES
            && report.send(bytes[..count].to_vec()).is_ok()
        {
            total += count;
        }
    })?;
    Ok((guest, printed))
}
