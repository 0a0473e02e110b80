//! Hands a monitor's events to the person's own program, in a sandbox.
//!
//! `confined` lays out one run, `exposure` keeps credentials out of it, and `capability` answers
//! what it asks.

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod capability;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod confined;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod exposure;

#[cfg(any(target_os = "linux", target_os = "macos"))]
pub(crate) use self::confined::{ask, check, forget, run};
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(crate) use self::unconfined::{ask, check, forget, run};

/// All that a runner can ask for.
pub const OPERATIONS: &[&str] = &[
    "monitor.events",
    "mail.read",
    "mail.thread",
    "mail.attachment",
    "event.read",
    "task.read",
    "chat.thread",
];

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod unconfined {
    use corr_core::monitor::{Job, Runner, Watch};
    use corr_core::reply::Reply;
    use corr_core::request::Request;
    use corr_core::{Code, Error, Result};
    use corr_local::Home;

    fn refusal() -> Error {
        let message = "a runner starts only in a sandbox, and there is none for this system";
        Error::new(Code::Unsupported, message).hint("Read `corr monitor watch` instead.")
    }

    pub(crate) fn check(_: &Home, _: &Runner) -> Result<()> {
        Err(refusal())
    }

    pub(crate) fn forget(_: &Home, _: impl Fn(&str) -> bool) {}

    pub(crate) async fn run(_: &Home, _: &Watch, _: &Job) -> Result<()> {
        Err(refusal())
    }

    pub(crate) async fn ask(_: std::path::PathBuf, _: &Request) -> Result<Reply> {
        Err(refusal())
    }
}
