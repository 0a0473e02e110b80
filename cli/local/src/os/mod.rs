//! The file and process primitives that differ between operating systems. Both sides have the same
//! functions.

#[cfg_attr(unix, path = "keys_unix.rs")]
#[cfg_attr(windows, path = "keys_windows.rs")]
mod keys;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
pub(crate) mod win32;
#[cfg(windows)]
mod windows;

use std::path::Path;

use corr_core::{Code, Error};
pub(crate) use keys::KeyMode;
#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// What a private path is expected to be. A link is never one of these.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    File,
    Directory,
    #[cfg(unix)]
    Socket,
}

pub(crate) fn untrusted(path: &Path, reason: &str) -> Error {
    Error::new(Code::Denied, format!("{} is not safe to use: {reason}", path.display()))
        .hint("Move it out of the way, or set CORR_HOME to a directory of your own.")
}

fn foreign(path: &Path) -> Error {
    untrusted(path, "another user owns it")
}

fn wrong_kind(path: &Path, kind: Kind) -> Error {
    untrusted(path, &format!("it is a link, or not a {kind:?}").to_lowercase())
}
