//! Runs another binary of this program, as an update does to try one out.

use std::path::Path;
use std::time::Duration;

use corr_core::{Error, Result};

use crate::process::{self, Bounds};
use crate::{Home, env};

/// Longer than a front end waits for the daemon.
const BOUNDS: Bounds = Bounds { time: Duration::from_mins(1), output: 4 << 20 };

/// What `program` prints for `args` in `home`, whatever its exit code.
pub async fn output(program: &Path, home: &Home, args: &[&str]) -> Result<String> {
    let run = async {
        let mut command = process::command(program)?;
        command.args(args).envs(home.variable().map(|dir| (env::CORR_HOME, dir)));
        process::run(command, &[], BOUNDS).await
    };
    let finished = run
        .await
        .map_err(|cause| Error::local(format_args!("run {}", program.display()), cause))?;
    Ok(String::from_utf8_lossy(&finished.output).into_owned())
}
