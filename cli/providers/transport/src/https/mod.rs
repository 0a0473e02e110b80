//! The one HTTP transport. Nothing here knows a proxy, a cookie or a URL without TLS.
//!
//! Start with [`Client`], which talks to an account's [`Origins`]. For hosts whose names come from
//! strangers, [`Public`] says where a connection may go, and [`get`] asks one question on it.

mod client;
mod exchange;
mod origins;
mod pool;
mod public;
mod request;
mod response;
mod rules;
mod sign_in;
mod spares;
mod websocket;

use corr_core::Result;
use url::Url;

pub use self::client::{Client, leaves_open};
use self::exchange::Keep;
pub use self::exchange::Progress;
pub use self::origins::{Origins, is_plain};
pub use self::public::Public;
pub use self::request::Request;
pub use self::response::{Response, parse_retry_after};
pub use self::websocket::WebSocket;
use crate::Tls;

/// Asks for `url`, without credentials, on a connection to its host. It follows no redirect, and
/// reads the body only where the status is 200.
pub async fn get(mut tls: Tls, url: &Url, most_bytes: usize) -> Result<Response> {
    let request = Request::get(url.clone()).header("connection", "close");
    let request = request.uncompressed().most_bytes(most_bytes);
    Ok(exchange::run(&mut tls, &request, request.encode()?, &mut Keep::Page).await?.0)
}
