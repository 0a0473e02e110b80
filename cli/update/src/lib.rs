//! What a release looks like, how it is verified, and how `corr` replaces itself with one.
//!
//! Read `layout/mod.rs` first: the release builder and the updater both follow it. `updater.rs`
//! then has the steps of an update and of a rollback.

mod archive;
pub mod background;
mod install;
pub mod layout;
pub mod origin;
mod program;
mod server;
mod settings;
mod setup;
#[cfg(feature = "stand-ins")]
mod stand_in;
mod trust;
mod updater;
mod verify;

pub use install::Manager;
pub use settings::Settings;
pub use updater::{Daemon, Progress, Swap, Updater};
pub use verify::Verifier;
