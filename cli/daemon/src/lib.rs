//! The daemon, which holds the connections, the credentials and the guard, and the [`Client`] that
//! front ends reach it with.
//!
//! Start with `protocol`, then `server`. `providers` joins each account to its own.

mod accounts;
mod client;
pub mod crash;
pub mod documents;
mod grants;
mod machine;
mod monitor;
mod protocol;
mod providers;
pub mod reach;
pub mod records;
pub mod runner;
mod sample;
mod server;
pub mod settings;
mod store;

pub use client::Client;
pub use protocol::DaemonStatus;
pub use server::run;
