//! Requests to a reviewed set of origins: redirects, signing in, and when to try again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use corr_core::route::{Login, Trust};
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use hyper::header::AUTHORIZATION;
use parking_lot::Mutex;
use url::Url;

use super::exchange::{self, Keep, Progress};
use super::pool::Pool;
use super::rules::{self, Rules};
use super::sign_in::{Attempt, SignIn};
use super::{Origins, Request, Response, WebSocket};
use crate::Stream;

const REDIRECTS: usize = 5;
/// The pause before each further attempt at a read.
const RETRIES: [Duration; 2] = [Duration::ZERO, Duration::from_millis(250)];
/// The longest `Retry-After` that is sat out.
const PATIENCE: Duration = Duration::from_secs(5);
const IDLE_FOR_READS: Duration = Duration::from_mins(4);
/// A write on a connection that died unnoticed would have an unknown outcome.
const IDLE_FOR_WRITES: Duration = Duration::from_secs(20);

/// Keeps connections warm and serves concurrent requests. It connects when first used.
pub struct Client {
    origins: Origins,
    trust: Result<Trust>,
    sign_in: Option<SignIn>,
    pools: Mutex<Vec<Arc<Pool>>>,
    rules: Rules,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Read,
    Write,
}

impl Client {
    /// A `trust` that could not be loaded fails every request with its error. A login that is
    /// bound to one origin overrules `origins`.
    pub fn new(origins: Origins, trust: Result<Trust>, login: Option<Login>) -> Self {
        let only = login.as_ref().and_then(|login| login.secret.origin());
        let rules = Rules { refuses_redirects: only.is_some(), ..Rules::default() };
        let origins = only.map_or(origins, Origins::exactly);
        Self { origins, trust, sign_in: login.map(SignIn::new), pools: Mutex::default(), rules }
    }

    /// For a server that is trusted with its own token and nothing else. It is one origin with a
    /// DNS name, whose addresses must all be public and are kept for as long as this client is.
    /// Redirects and compressed answers are refused.
    pub fn self_hosted(url: &Url, login: Login) -> Result<Self> {
        rules::check_self_hosted(url)?;
        let mut client = Self::new(Origins::exactly(url), Ok(Trust::System), Some(login));
        client.rules.is_self_hosted = true;
        Ok(client.without_redirects())
    }

    /// Refuses a redirect even within its origins.
    pub fn without_redirects(mut self) -> Self {
        self.rules.refuses_redirects = true;
        self
    }

    /// A `Retry-After` holds back only requests for the same path.
    pub fn pausing_by_path(mut self) -> Self {
        self.rules.pauses_by_path = true;
        self
    }

    /// Upgrades a connection to the HTTPS `url`. The login travels in the request's header.
    pub async fn websocket(&self, url: &Url, most_bytes: usize) -> Result<WebSocket> {
        let pool = self.pool(url)?;
        let tls = pool.lease(IDLE_FOR_WRITES).await?.tls;
        let field = match &self.sign_in {
            Some(sign_in) => Some(sign_in.begin(&pool.server).await?.field().await?),
            None => None,
        };
        Box::pin(WebSocket::open(tls, url, field, most_bytes)).await
    }

    pub fn origins(&self) -> &Origins {
        &self.origins
    }

    /// A request that changes nothing, whatever its method. It is tried again when the connection
    /// breaks or the server is busy. Every status is an answer, except a 401 to the login.
    pub async fn read(&self, request: Request) -> Result<Response> {
        Box::pin(self.persist(request, Keep::Whole)).await
    }

    /// A read whose body goes to `sink` piece by piece, exactly as sent, if the status is a
    /// success. No piece comes twice, and an error from `sink` ends the download.
    pub async fn download(
        &self,
        request: Request,
        mut sink: impl FnMut(&[u8], Progress) -> Result<()> + Send,
    ) -> Result<Response> {
        let keep = Keep::Streamed { sink: &mut sink, begun: false };
        Box::pin(self.persist(request.uncompressed(), keep)).await
    }

    /// A request that is never repeated once the server may have acted on it. A status that leaves
    /// that open is `Unknown`, so an answer that is no success means that nothing changed.
    pub async fn write(&self, mut request: Request) -> WriteResult<Response> {
        let response =
            Box::pin(self.follow(&mut request, Purpose::Write, &mut Keep::Whole)).await?;
        if leaves_open(response.status) {
            return Err(WriteError::Unknown(response.refusal()));
        }
        Ok(response)
    }

    async fn persist(&self, mut request: Request, mut keep: Keep<'_>) -> Result<Response> {
        let mut pauses = RETRIES.into_iter();
        loop {
            let began = Instant::now();
            let outcome = self.follow(&mut request, Purpose::Read, &mut keep).await;
            let may_pass = match &outcome {
                Ok(response) => matches!(response.status, 408 | 429 | 502..=504),
                Err(WriteError::Unknown(error)) => {
                    error.code == Code::Network
                        && began.elapsed() < request.stall
                        && !matches!(keep, Keep::Streamed { begun: true, .. })
                }
                Err(_) => false,
            };
            match pauses.next().filter(|_| may_pass) {
                Some(pause) if pause.is_zero() => {}
                Some(pause) => tokio::time::sleep(pause).await,
                None => {
                    return outcome.map_err(|failure| match failure {
                        WriteError::Unknown(error) => error,
                        other => other.into(),
                    });
                }
            }
        }
    }

    async fn follow(
        &self,
        request: &mut Request,
        purpose: Purpose,
        keep: &mut Keep<'_>,
    ) -> WriteResult<Response> {
        request.rules = self.rules;
        for _ in 0..=REDIRECTS {
            let response = self.ask(request, purpose, keep).await?;
            // These two may also say "done, now look there" (RFC 9110, section 15.4).
            let may_be_done = purpose == Purpose::Write && matches!(response.status, 302 | 303);
            let refused = if may_be_done { WriteError::Unknown } else { WriteError::Rejected };
            self.rules.check_redirect(&response).map_err(refused)?;
            let target = response.redirect().filter(|_| !may_be_done);
            match target.and_then(|target| request.url.join(target).ok()) {
                Some(url) => request.redirect(response.status, url),
                None => return Ok(response),
            }
        }
        let message = format!("the server redirects too often: the limit is {REDIRECTS}");
        Err(WriteError::Rejected(Error::new(Code::Provider, message).hint("Check the URL.")))
    }

    async fn ask(
        &self,
        request: &Request,
        purpose: Purpose,
        keep: &mut Keep<'_>,
    ) -> WriteResult<Response> {
        let pool = self.pool(&request.url).map_err(WriteError::NotSent)?;
        let Some(sign_in) = self.sign_in.as_ref().filter(|_| !request.anonymous) else {
            return send(&pool, request, purpose, None, keep).await;
        };
        let mut attempt = sign_in.begin(&pool.server).await.map_err(WriteError::NotSent)?;
        loop {
            let response = send(&pool, request, purpose, Some(&attempt), keep).await?;
            if !attempt.should_repeat(&pool.server, &response).map_err(WriteError::Rejected)? {
                return Ok(response);
            }
        }
    }

    fn pool(&self, url: &Url) -> Result<Arc<Pool>> {
        let server = self.origins.check(url)?;
        let mut pools = self.pools.lock();
        if let Some(pool) = pools.iter().find(|pool| pool.server == server) {
            return Ok(pool.clone());
        }
        let trust = self.trust.as_ref().map_err(Error::clone)?;
        let pool = Arc::new(Pool::new(server, trust, self.rules.is_self_hosted)?);
        pools.push(pool.clone());
        Ok(pool)
    }
}

/// Whether a write may have taken effect although its status is no success. A gateway's error may
/// come after the server behind it has acted.
pub fn leaves_open(status: u16) -> bool {
    matches!(status, 302 | 303 | 500 | 502..=504 | 508..)
}

async fn send(
    pool: &Pool,
    request: &Request,
    purpose: Purpose,
    attempt: Option<&Attempt<'_>>,
    keep: &mut Keep<'_>,
) -> WriteResult<Response> {
    let part = request.rules.part(&request.url);
    let ready = async {
        let mut encoded = request.encode()?;
        pool.wait(part, PATIENCE).await?;
        let longest_wait = if purpose == Purpose::Write { IDLE_FOR_WRITES } else { IDLE_FOR_READS };
        let mut lease = pool.lease(longest_wait).await?;
        if let Some(attempt) = attempt {
            encoded.headers_mut().insert(AUTHORIZATION, attempt.field().await?);
            attempt.accompany(encoded.headers_mut())?;
            // A person may have taken minutes to unlock the secret.
            if !lease.tls.is_quiet() {
                drop(lease);
                lease = pool.lease(longest_wait).await?;
            }
        }
        Ok((lease, encoded))
    };
    let (mut lease, encoded) = ready.await.map_err(WriteError::NotSent)?;
    let outcome = exchange::run(&mut lease.tls, request, encoded, keep).await;
    let (response, is_reusable) =
        outcome.inspect_err(|_| pool.drop_idle()).map_err(WriteError::Unknown)?;
    if is_reusable {
        pool.keep(lease);
    } else if response.is_success() {
        pool.expect_closing();
    }
    if let Some(pause) = response.retry_after() {
        pool.pause(part, pause);
    }
    Ok(response)
}
