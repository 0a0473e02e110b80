//! Verified TLS connections, the buffered stream that line protocols run on, and [`https`].
//!
//! Start with [`Endpoint`], which dials and secures, then [`Wire`]. Nothing here can make a
//! [`Tls`] stream without checking the server's certificate.

mod dial;
mod endpoint;
mod handshake_error;
pub mod https;
mod pin;
pub mod sasl;
#[cfg(feature = "stand-ins")]
pub mod stand_in;
mod stream;
mod trust;
mod wire;

pub use endpoint::Endpoint;
#[cfg(feature = "stand-ins")]
pub use stand_in::confine_browser;
pub use stream::{Plain, Stream, Tls};
pub use wire::Wire;

/// In a build for tests, points a browser at the stand-ins and at nothing else.
#[cfg(not(feature = "stand-ins"))]
pub fn confine_browser(
    _arguments: &mut Vec<std::ffi::OsString>,
    _variables: &mut Vec<(&str, std::ffi::OsString)>,
) {
}
