//! Real mail servers for tests, and the means to watch and disturb them.
//!
//! Start with [`Rig`]. [`Imap`] plants and checks mail without the code under test, and [`Proxy`]
//! makes Dovecot act like another server or a bad network. Every call is synchronous, works inside
//! or outside a runtime, and panics on failure. Servers stop when their value is dropped.

pub mod dav;
mod dns;
mod http;
mod imap;
#[cfg(target_os = "linux")]
mod keyring;
#[cfg(target_os = "linux")]
mod kill;
mod listener;
mod literal;
mod oddities;
mod proxy;
#[cfg(target_os = "linux")]
mod pty;
pub mod releases;
mod rig;
pub mod samples;
#[cfg(unix)]
mod script;
mod secret;
mod site;
mod tripwire;
pub mod vendors;
mod wait;

pub use dns::{Dns, Trouble};
pub use http::{Answer, HttpProxy, HttpRequest, HttpResponse, Https};
pub use imap::{Imap, Stored};
#[cfg(target_os = "linux")]
pub use keyring::Keyring;
#[cfg(target_os = "linux")]
pub use kill::kill;
pub use oddities::Oddities;
pub use proxy::{Action, Certificate, Line, Mode, Proxy, ProxyBuilder, Side};
#[cfg(target_os = "linux")]
pub use pty::Pty;
pub use rig::{Counts, Needle, Ports, Rig, RigBuilder};
#[cfg(unix)]
pub use script::write_script;
pub use secret::Secret;
pub use site::Site;
pub use tripwire::Tripwire;
pub use vendors::Vendors;
pub use wait::eventually;
