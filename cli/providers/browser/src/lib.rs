//! Signing in to Outlook Web in a browser that the daemon owns. Start with `session`.
//!
//! The browser runs only for a `visit`: from opening Outlook until its page makes a call that
//! Outlook accepts. That call's authorization is then kept in memory. The cookies stay in the
//! browser's `profile`, and are never asked for.

mod attempt;
mod authorization;
mod pipe;
mod profile;
mod screen;
mod session;
mod visit;

pub use session::{Session, close_all};
