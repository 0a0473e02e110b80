//! How far an account's servers can be reached without a credential. It runs in `corr doctor`
//! itself, so it works when the daemon does not. No failure here quotes a server.

mod servers;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use corr_core::config::{AccountConfig, Config};
use corr_core::mail::ports::Search;
use corr_core::route::{Login, SecretSource, Security, Server, https_url};
use corr_core::{Code, Error, Result};
use corr_transport::{Endpoint, Tls, https};
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use secrecy::SecretString;
use tokio::time::timeout;

use self::servers::Target;
use crate::providers::mail::Means;

const ACCOUNTS_AT_ONCE: usize = 8;
/// Longer than connecting and the handshake may take together.
const PATIENCE: Duration = Duration::from_secs(35);
const DATE_PATIENCE: Duration = Duration::from_secs(10);
const PAGE_BYTES: usize = 4 << 20;

pub struct Reach {
    pub service: &'static str,
    /// Its host and port.
    pub server: String,
    pub outcome: Outcome,
}

pub enum Outcome {
    NoAddress(Error),
    /// The account's certificate file cannot be used.
    NoTrust(Error),
    NoTls(Error),
    /// With how far this machine's clock is ahead of the server's, where that tells its time.
    Verified(Option<SignedDuration>),
}

/// Each account's servers, in the order of the accounts.
pub async fn examine(config: &Config) -> Vec<Vec<Reach>> {
    let one = |account: &AccountConfig| join_all(servers::of(account).into_iter().map(reach));
    stream::iter(config.accounts.values().map(one)).buffered(ACCOUNTS_AT_ONCE).collect().await
}

async fn reach(target: Target) -> Reach {
    let service = target.service;
    match Server::configured(&[service], &target.url) {
        Ok(server) => {
            Reach { service, server: server.to_string(), outcome: approach(&target, server).await }
        }
        Err(error) => Reach { service, server: String::new(), outcome: Outcome::NoAddress(error) },
    }
}

async fn approach(target: &Target, server: Server) -> Outcome {
    let endpoint = match target.trust.clone().and_then(|trust| Endpoint::new(server, &trust)) {
        Ok(endpoint) if target.is_self_hosted => endpoint.pinned(),
        Ok(endpoint) => endpoint,
        Err(error) if error.code == Code::Network => return Outcome::NoAddress(error),
        Err(error) => return Outcome::NoTrust(error),
    };
    if let Err(error) = endpoint.resolve().await {
        return Outcome::NoAddress(error);
    }
    if endpoint.server().security == Security::StartTls {
        let upgraded = upgrade(target, endpoint.server()).await;
        return upgraded.map_or_else(Outcome::NoTls, |()| Outcome::Verified(None));
    }
    let secured = async { endpoint.secure(endpoint.dial().await?).await };
    match secured.await {
        Ok(tls) => Outcome::Verified(lead(tls, &target.url).await),
        Err(error) => Outcome::NoTls(error),
    }
}

/// Any answer has a date, so the front page is asked for, which belongs to no account.
async fn lead(tls: Tls, url: &str) -> Option<SignedDuration> {
    let url = https_url(url).ok()?.join("/").ok()?;
    let page = timeout(DATE_PATIENCE, https::get(tls, &url, PAGE_BYTES)).await.ok()?.ok()?;
    let told = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(page.header("date")?);
    Some(Timestamp::now().duration_since(told.ok()?))
}

/// A provider asks for the password only within verified TLS, so being asked is the proof.
#[derive(Default)]
struct Withheld(AtomicBool);

#[async_trait]
impl SecretSource for Withheld {
    async fn reveal(&self) -> Result<SecretString> {
        self.0.store(true, Ordering::Relaxed);
        Err(Error::new(Code::SignInNeeded, "no password is given"))
    }

    fn refused(&self) {}
}

async fn upgrade(target: &Target, server: &Server) -> Result<()> {
    let secret = Arc::new(Withheld::default());
    let login = Login { remedy: String::new(), user: String::new(), secret: secret.clone() };
    let means = Means::new(target.service, &target.url, &target.trust, &login);
    let unproven = || {
        Error::new(Code::Network, format!("{server} did not get as far as STARTTLS"))
            .hint("Check the host name, the port and the network.")
    };
    let greet = async {
        if target.service == "smtp" {
            return means.smtp()?.check().await;
        }
        // Only a relay does without a password: an answer without one came from no server.
        let (ports, _) = means.provider()?;
        ports.reader.search(&Search::probe()).await.and(Err(unproven()))
    };
    match timeout(PATIENCE, greet).await {
        _ if secret.0.load(Ordering::Relaxed) => Ok(()),
        Ok(Err(error)) if error.code == Code::Tls => Err(error),
        // It takes no passwords, which it too says within TLS.
        Ok(Err(Error { code: Code::Unsupported, .. }) | Ok(())) => Ok(()),
        _ => Err(unproven()),
    }
}
