//! The controls that no feature's own tests hold, and the check that each test which
//! `docs/controls.md` names is still there.

mod endpoint;
mod hosts;
mod named;
mod settings;
mod surface;

use std::path::Path;

use crate::fixture::in_repository;

#[track_caller]
fn source(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap_or_else(|cause| panic!("{path}: {cause}"))
}

/// Only root can act as, or give a file to, another user.
fn is_root() -> bool {
    let is_root =
        std::os::unix::fs::MetadataExt::uid(&Path::new("/proc/self").metadata().unwrap()) == 0;
    if !is_root {
        // The harness hides what `eprintln!` prints.
        std::io::Write::write_all(&mut std::io::stderr(), b"skipped: it needs root\n").ok();
    }
    is_root
}
