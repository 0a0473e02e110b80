//! One page, by way of its redirects. Each hop is resolved, checked and verified anew.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use corr_core::route::{Security, Server, Trust};
use corr_core::{Code, Error, Result};
use corr_transport::https::{self, Public, Response};
use corr_transport::{Endpoint, Plain};
use url::{Host, Url};

use crate::dns::Resolver;

const DEADLINE: Duration = Duration::from_secs(6);
pub(super) const BODY_BYTES: usize = 256 << 10;
const REDIRECTS: usize = 4;

/// The way out. Tests replace it; the check of the addresses is not part of it.
pub(crate) trait Network {
    async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>>;
    async fn dial(&self, addresses: &Public, port: u16) -> io::Result<Plain>;
}

impl Network for Resolver {
    async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>> {
        self.resolve(host).await
    }

    async fn dial(&self, addresses: &Public, port: u16) -> io::Result<Plain> {
        addresses.dial(port).await
    }
}

pub(super) struct Page {
    /// Where the redirects ended.
    pub(super) url: Url,
    pub(super) response: Response,
}

/// `None` where the host has no address.
pub(super) async fn fetch(
    network: &impl Network,
    trust: &Trust,
    url: &str,
) -> Result<Option<Page>> {
    let page = tokio::time::timeout(DEADLINE, Box::pin(follow(network, trust, url))).await;
    let late = || Error::new(Code::Network, format!("no answer came in {} s", DEADLINE.as_secs()));
    page.map_err(|_| late())?
}

async fn follow(network: &impl Network, trust: &Trust, url: &str) -> Result<Option<Page>> {
    let refuse = |cause: &str| Error::new(Code::Provider, format!("the site {cause}"));
    let mut next = Url::parse(url).ok();
    for _ in 0..=REDIRECTS {
        let url = next.filter(https::is_plain);
        let url =
            url.ok_or_else(|| refuse("redirects to something other than a plain HTTPS URL"))?;
        let Some(response) = ask(network, trust, &url).await? else { return Ok(None) };
        match (response.status, response.redirect()) {
            (_, Some(location)) => next = url.join(location).ok(),
            (status @ (429 | 500..), _) => return Err(refuse(&format!("answers {status}"))),
            _ => return Ok(Some(Page { url, response })),
        }
    }
    Err(refuse("redirects too often"))
}

async fn ask(network: &impl Network, trust: &Trust, url: &Url) -> Result<Option<Response>> {
    let (host, addresses) = match url.host() {
        Some(Host::Domain(name)) => (name.to_owned(), network.addresses(name).await?),
        Some(Host::Ipv4(address)) => (address.to_string(), vec![address.into()]),
        Some(Host::Ipv6(address)) => (address.to_string(), vec![address.into()]),
        None => return Ok(None),
    };
    if addresses.is_empty() {
        return Ok(None);
    }
    let public = Public::check(&host, addresses)?;
    let server = Server { host, port: url.port().unwrap_or(443), security: Security::Tls };
    let plain = network.dial(&public, server.port).await;
    let plain = plain
        .map_err(|cause| Error::new(Code::Network, format!("cannot reach {server}: {cause}")))?;
    let tls = Endpoint::new(server, trust)?.secure(plain).await;
    // The advice that comes with it is about accounts.
    let tls = tls.map_err(|error| Error { hint: None, ..error })?;
    https::get(tls, url, BODY_BYTES).await.map(Some)
}
