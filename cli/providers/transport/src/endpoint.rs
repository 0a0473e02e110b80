//! A server together with the certificates that it may present.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use corr_core::route::{Server, Trust};
use corr_core::{Code, Error, Result};
use futures_util::TryFutureExt;
use rustls::client::Resumption;
use rustls::pki_types::ServerName;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsConnector;

use crate::pin::Pin;
use crate::{Plain, Tls, Wire, dial, handshake_error, trust};

/// The time for resolving and connecting, and again for the handshake.
const CONNECT: Duration = Duration::from_secs(15);
/// A port that has not greeted by now may be waiting for a TLS handshake.
const LATE_GREETING: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Endpoint {
    server: Server,
    /// The same server, except in a build for tests.
    dialled: Server,
    tls: Result<(ServerName<'static>, TlsConnector)>,
    pin: Option<Arc<Pin>>,
}

impl Endpoint {
    /// Checks the host name and any PEM text. It touches neither the network nor the disk.
    pub fn new(server: Server, trust: &Trust) -> Result<Self> {
        // Resuming saves no round trip in TLS 1.3, and would skip the check of the certificate.
        Self::resuming(server, trust, Resumption::disabled())
    }

    /// Sessions stay with this endpoint, so only one that `trust` has verified can be resumed.
    pub(crate) fn resuming(server: Server, trust: &Trust, resumption: Resumption) -> Result<Self> {
        let dialled = &server;
        #[cfg(feature = "stand-ins")]
        let (dialled, trust) = &crate::stand_in::replace(dialled, trust)?;
        let name = ServerName::try_from(dialled.host.clone()).map_err(|_| {
            Error::new(Code::Config, format!("{} is not a valid host name", server.host))
                .hint("Check the server's URL.")
        })?;
        let mut config = trust::client_config(trust)?;
        config.resumption = resumption;
        let tls = Ok((name, Arc::new(config).into()));
        Ok(Self { dialled: dialled.clone(), server, tls, pin: None })
    }

    /// It and its clones dial only the public addresses that the host has when first dialled.
    pub fn pinned(self) -> Self {
        Self { pin: Some(Arc::default()), ..self }
    }

    /// An endpoint whose trust could not be set up. It reports `error` instead of ever dialling.
    pub fn unusable(server: Server, error: Error) -> Self {
        Self { dialled: server.clone(), server, tls: Err(error), pin: None }
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    /// Looks the name up and no more, which tells a fault of DNS from one of the connection.
    pub async fn resolve(&self) -> Result<()> {
        let found =
            in_time(tokio::net::lookup_host((&*self.dialled.host, self.dialled.port))).await;
        found.map(drop).map_err(|error| {
            Error::new(Code::Network, format!("cannot look up {}: {error}", self.server.host))
                .hint("Check the host name and the network.")
        })
    }

    pub async fn dial(&self) -> Result<Plain> {
        self.tls.as_ref().map_err(Error::clone)?;
        let connected = match &self.pin {
            Some(pin) => in_time(Box::pin(pin.connect(&self.server, &self.dialled))).await,
            None => in_time(dial::connect(&self.dialled.host, self.dialled.port).map_ok(Ok)).await,
        };
        connected.map_err(|error| {
            Error::new(Code::Network, format!("cannot reach {}: {error}", self.server))
                .hint("Check the host name, the port and the network.")
        })?
    }

    /// Starts TLS and verifies the server.
    pub async fn secure(&self, plain: Plain) -> Result<Tls> {
        let (name, connector) = self.tls.clone()?;
        // Boxed, or every caller's future would hold room for a TLS session.
        let handshake = Box::pin(connector.connect(name, plain));
        in_time(handshake).await.map_err(|error| handshake_error::explain(&self.server, &error))
    }

    /// Dials a STARTTLS port and waits until the server speaks, leaving its greeting unread. A
    /// port that expects TLS from the start is reported as such, not as a time-out.
    pub async fn dial_for_starttls(&self) -> Result<Wire<Plain>> {
        let mut wire = Wire::new(self.dial().await?);
        tokio::select! {
            greeted = wire.fill() => greeted?,
            true = self.waits_for_tls() => {
                let message = format!("{} expects TLS from the start, not STARTTLS", self.server);
                return Err(Error::new(Code::Tls, message)
                    .hint("Write the URL's scheme with a final s, as in imaps:// or smtps://."));
            }
        }
        Ok(wire)
    }

    /// The error for a server that does not offer STARTTLS, or refuses it.
    pub fn no_starttls(&self) -> Error {
        let message = format!("{} offers no STARTTLS, so the password was not sent", self.server);
        Error::new(Code::Tls, message).hint(
            "Use the server's TLS port, and a scheme with a final s, as in imaps:// or smtps://. \
             If it should offer STARTTLS, something on this network may be removing it.",
        )
    }

    async fn waits_for_tls(&self) -> bool {
        sleep(LATE_GREETING).await;
        let (Ok(plain), Ok((name, connector))) = (self.dial().await, self.tls.clone()) else {
            return false;
        };
        match in_time(Box::pin(connector.connect(name, plain))).await {
            Ok(_) => true,
            Err(error) => {
                matches!(error.downcast(), Ok(rustls::Error::InvalidCertificate(_)))
            }
        }
    }
}

async fn in_time<T>(step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    timeout(CONNECT, step).await.unwrap_or_else(|_| {
        let cause = format!("timed out after {} s", CONNECT.as_secs());
        Err(io::Error::new(io::ErrorKind::TimedOut, cause))
    })
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.server, formatter)
    }
}
