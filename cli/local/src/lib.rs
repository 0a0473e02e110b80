//! Everything that touches this machine: private files, the daemon's endpoint, child processes and
//! their sandbox, secrets and the native dialog.
//!
//! Read `home.rs` first for where things live, then `ipc/mod.rs`. What differs between operating
//! systems, and all unsafe code, is in `os/` and in the files named after a platform.

pub mod browser;
pub mod chromium;
pub mod dialog;
pub mod env;
pub mod exposure;
pub mod files;
pub mod foreign;
mod home;
pub mod ipc;
pub mod keyboard;
pub mod memory;
mod os;
pub mod parallel;
pub mod process;
pub mod sandbox;
pub mod secrets;
pub mod service;
pub mod sharing;
pub mod sibling;
pub mod stamp;
pub mod turn;

pub use home::{Home, expand_home, user_home};
