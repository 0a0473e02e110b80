//! `corr`: mail for one person and their AI agents, where nothing is sent or destroyed without
//! approval.
//!
//! This binary is two front ends, [`terminal`] and [`mcp`]. Both derive what they offer from the
//! table in `corr_core::operations`, hold no credential, and pass each request to the daemon, which
//! is this same binary. `docs/architecture.md` is the map.

mod last_error;
mod mcp;
#[cfg(test)]
mod reference;
mod session;
mod terminal;
mod wording;

use std::process::ExitCode;

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|first| first == corr_daemon::documents::ARGUMENT) {
        return corr_daemon::documents::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    if arguments.get(1).is_some_and(|first| first == corr_local::sandbox::cell::ARGUMENT) {
        corr_local::sandbox::cell::serve(&arguments[2..]);
        return ExitCode::FAILURE;
    }
    if let Some(level) = corr_local::env::log() {
        // Only our own targets: libraries log whole payloads.
        let ours = Targets::new().with_target("corr", level.parse().unwrap_or(LevelFilter::DEBUG));
        let to_stderr = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        tracing_subscriber::registry().with(to_stderr.with_filter(ours)).init();
    }
    ExitCode::from(terminal::main(arguments))
}
