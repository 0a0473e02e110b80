//! Somebody else's program, which may be handed hostile text, kept away from all that the person has.
//!
//! [`run`] starts this same program as the keeper. The keeper starts it once more, to confine itself
//! and become the guest. No process can leave their group, so one signal ends them all, and the
//! keeper sends it even if the daemon has died.

mod keeper;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod sweep;
mod system;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use corr_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};

pub use self::keeper::serve;
#[cfg(target_os = "linux")]
use self::linux as platform;
#[cfg(target_os = "macos")]
use self::macos as platform;
pub use self::sweep::sweep;
pub use self::system::system_paths;
use crate::process::{self, Bounds};

/// The first argument with which this program takes its part in a cell.
pub const ARGUMENT: &str = "--keep-cell";
const OUTPUT_BYTES: usize = 1 << 20;
/// The keeper holds the time limit. This much later, it is ended too.
const GRACE: Duration = Duration::from_secs(5);

/// Every path is resolved. A folder stands for all that is below it.
#[derive(Serialize, Deserialize)]
pub struct Cell {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// The guest's whole environment.
    pub environment: Vec<(String, OsString)>,
    /// What it may read and run, besides [`system_paths`].
    pub readable: Vec<PathBuf>,
    /// The one folder that it may change, and where it starts.
    pub scratch: PathBuf,
    /// Pipes that it may open in both directions.
    pub pipes: Vec<PathBuf>,
    pub network: bool,
    pub seconds: u32,
}

/// What a guest printed, on either stream, and how it ended if that was not well.
pub struct Ended {
    pub output: Vec<u8>,
    pub failure: Option<String>,
}

/// Refuses where this system could not hold a guest.
pub fn check() -> Result<()> {
    platform::check().map_err(|cause| {
        Error::new(Code::Unsupported, format!("a runner starts only in a sandbox, and {cause}"))
            .hint("It needs macOS, or Linux 6.2 or later with Landlock switched on.")
    })
}

/// Makes this program one that a guest can start as `name`, and gives the file that it must then be
/// able to read. That is a copy once an update has replaced or removed the program's own file.
pub fn lend_program(name: &Path) -> io::Result<PathBuf> {
    match std::env::current_exe()?.canonicalize() {
        Ok(program) => std::os::unix::fs::symlink(&program, name).map(|()| program),
        Err(_) => fs::copy(process::own_image()?, name).map(|_| name.to_owned()),
    }
}

/// Runs the guest with `input` on its standard input. Dropping the future ends every process.
pub async fn run(cell: &Cell, input: &[u8]) -> Result<Ended> {
    check()?;
    let failed = |cause: &dyn std::fmt::Display| Error::local("start the runner", cause);
    let plan = serde_json::to_string(cell).map_err(|cause| failed(&cause))?;
    let mut command = process::own_command().map_err(|cause| failed(&cause))?;
    command.args([ARGUMENT, keeper::KEEP, &plan]);
    let time = Duration::from_secs(cell.seconds.into()) + GRACE;
    let done = process::run(command, input, Bounds { time, output: 2 * OUTPUT_BYTES }).await;
    let done = done.map_err(|cause| failed(&cause))?;
    // The keeper's verdict is the first line, which is empty if all went well.
    let end = done.output.iter().position(|byte| *byte == b'\n');
    let end = end.ok_or_else(|| failed(&format_args!("its keeper ended ({})", done.status)))?;
    let failure = (end > 0).then(|| String::from_utf8_lossy(&done.output[..end]).into_owned());
    Ok(Ended { output: done.output[end + 1..].to_vec(), failure })
}
