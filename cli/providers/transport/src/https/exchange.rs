//! One request and its answer, on a connection that is already verified.

use std::fmt::Display;
use std::future::poll_fn;
use std::io::Read;
use std::pin::pin;
use std::time::Duration;

use corr_core::{Code, Error, Result};
use flate2::read::MultiGzDecoder;
use futures_util::FutureExt;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::time::timeout;

use super::request::{Encoded, host};
use super::{Request, Response};
use crate::Tls;

const HEAD_BYTES: usize = 64 << 10;
/// How much is kept of the page that comes with a refusal or a redirect.
const REFUSAL_BYTES: usize = 256 << 10;
/// The slowest upload that is waited for.
const UPLOAD_BYTES_A_SECOND: u64 = 16 << 10;

/// How far a download has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// With the piece at hand.
    pub received: u64,
    pub total: Option<u64>,
}

pub(super) type Sink<'a> = &'a mut (dyn FnMut(&[u8], Progress) -> Result<()> + Send);

/// What becomes of the body.
pub(super) enum Keep<'a> {
    Whole,
    /// It is read only where the status is 200.
    Page,
    /// That of a success goes to `sink`.
    Streamed {
        sink: Sink<'a>,
        begun: bool,
    },
}

/// Also says whether the connection can take another request.
pub(super) async fn run(
    tls: &mut Tls,
    request: &Request,
    encoded: Encoded,
    keep: &mut Keep<'_>,
) -> Result<(Response, bool)> {
    // hyper's own bound depends on how the bytes arrive, so it only stands behind ours.
    let handshake = http1::Builder::new().max_buf_size(2 * HEAD_BYTES).handshake(TokioIo::new(tls));
    let (mut sender, mut connection) = handshake.await.map_err(|cause| broken(request, &cause))?;
    let answer = sender.send_request(encoded);
    let mut answer = pin!(async {
        let upload = Duration::from_secs(request.body.len() as u64 / UPLOAD_BYTES_A_SECOND);
        let (head, body) = in_time(request, upload, answer).await?.into_parts();
        let fields = head.headers.iter().map(|(name, value)| name.as_str().len() + value.len());
        corr_core::limits::check("bytes in the answer's headers", fields.sum(), HEAD_BYTES)
            .map_err(|error| error.hint(TRY_AGAIN))?;
        let (status, url) = (head.status.as_u16(), request.url.clone());
        let mut response = Response { status, url, headers: head.headers, body: Vec::new() };
        let is_whole = receive(request, &mut response, body, keep).await?;
        Ok::<_, Error>((response, is_whole))
    });
    let mut driven = poll_fn(|context| connection.poll_without_shutdown(context));
    tokio::select! {
        answer = &mut answer => {
            let (response, is_whole) = answer?;
            let is_open = is_whole && driven.now_or_never().is_none() && sender.is_ready();
            Ok((response, is_open && connection.into_parts().read_buf.is_empty()))
        }
        // A connection's failure reaches the answer too.
        _ = &mut driven => {
            drop(connection);
            Ok((answer.await?.0, false))
        }
    }
}

/// Says whether the body was read to its end.
async fn receive(
    request: &Request,
    response: &mut Response,
    mut body: Incoming,
    keep: &mut Keep<'_>,
) -> Result<bool> {
    if matches!(keep, Keep::Page) && response.status != 200 {
        return Ok(false);
    }
    request.rules.check_coding(response)?;
    let is_success = response.is_success();
    let most = if is_success { request.most_bytes } else { REFUSAL_BYTES };
    let mut progress = Progress { received: 0, total: body.size_hint().exact() };
    while let Some(frame) =
        in_time(request, Duration::ZERO, body.frame().map(Option::transpose)).await?
    {
        let Ok(piece) = frame.into_data() else { continue };
        progress.received += piece.len() as u64;
        if progress.total.unwrap_or(progress.received) > most as u64 {
            return if is_success { Err(too_large(request)) } else { Ok(false) };
        }
        match keep {
            Keep::Streamed { sink, begun } if is_success => {
                *begun = true;
                sink(&piece, progress)?;
            }
            _ => response.body.extend_from_slice(&piece),
        }
    }
    let coding = response.header("content-encoding").unwrap_or_default();
    if request.gzip && coding.eq_ignore_ascii_case("gzip") && !response.body.is_empty() {
        let packed = std::mem::take(&mut response.body);
        let mut unpacked = MultiGzDecoder::new(&packed[..]).take((most as u64).saturating_add(1));
        match unpacked.read_to_end(&mut response.body) {
            Ok(length) if is_success && length > most => return Err(too_large(request)),
            Err(cause) if is_success => return Err(unusable(Code::Provider, request, &cause)),
            _ => {}
        }
    }
    Ok(true)
}

async fn in_time<T>(
    request: &Request,
    extra: Duration,
    step: impl Future<Output = hyper::Result<T>>,
) -> Result<T> {
    let Ok(result) = timeout(request.stall + extra, step).await else {
        let message = format!("{} did not answer for {:?}", host(&request.url), request.stall);
        return Err(Error::new(Code::Network, message).hint(TRY_AGAIN));
    };
    result.map_err(|cause| broken(request, &cause))
}

const TRY_AGAIN: &str = "Check the URL and the network, then try again.";

fn broken(request: &Request, cause: &hyper::Error) -> Error {
    unusable(if cause.is_parse() { Code::Provider } else { Code::Network }, request, cause)
}

fn unusable(code: Code, request: &Request, cause: &dyn Display) -> Error {
    Error::new(code, format!("{} gave no usable answer: {cause}", host(&request.url)))
        .hint(TRY_AGAIN)
}

fn too_large(request: &Request) -> Error {
    let (host, most) = (host(&request.url), request.most_bytes);
    Error::new(Code::Limit, format!("{host} sent more than the limit of {most} bytes"))
        .hint("Ask for less at a time.")
}
