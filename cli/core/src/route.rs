//! How a provider reaches its server and signs in.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use secrecy::SecretString;
use url::{Host, Url};

use crate::config::{At, MailProvider};
use crate::{Error, Result};

/// When TLS starts. There is no way to go without it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Security {
    Tls,
    StartTls,
}

/// A protocol's URL scheme and usual ports. The scheme with an `s` added means TLS from the start.
#[derive(Debug, Clone, Copy)]
pub struct Protocol {
    pub(crate) scheme: &'static str,
    pub(crate) tls_port: u16,
    pub(crate) starttls_port: u16,
}

pub const IMAP: Protocol = Protocol { scheme: "imap", tls_port: 993, starttls_port: 143 };
pub const SMTP: Protocol = Protocol { scheme: "smtp", tls_port: 465, starttls_port: 587 };

/// A server's address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Server {
    /// A lower-case ASCII name or an IP address, without brackets.
    pub host: String,
    pub port: u16,
    pub security: Security,
}

impl Server {
    /// The server of a URL that the configuration has under these keys.
    pub fn configured(keys: &[&str], text: &str) -> Result<Self> {
        let key = keys.last().copied().unwrap_or_default();
        match MailProvider::with_key(key).map(|provider| provider.at) {
            Some(At::Socket(protocol)) => Self::parse(text, protocol),
            None if key == "smtp" => Self::parse(text, SMTP),
            _ => {
                let url = https_url(text)?;
                let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
                Ok(Self { host, port: url.port().unwrap_or(443), security: Security::Tls })
            }
        }
    }

    /// Reads a URL such as `imaps://mail.example.org`. Errors never repeat the URL, which may hold
    /// a password.
    pub fn parse(text: &str, protocol: Protocol) -> Result<Self> {
        let scheme = protocol.scheme;
        let refuse = |cause: &str| {
            Error::usage(format!("the {} URL {cause}", scheme.to_uppercase())).hint(format!(
                "Write {scheme}s://HOST[:PORT] for TLS, or {scheme}://HOST[:PORT] for STARTTLS."
            ))
        };
        if text.contains('@') {
            return Err(refuse(HOLDS_LOGIN.0).hint(HOLDS_LOGIN.1));
        }
        let url = Url::parse(text.trim()).map_err(|_| refuse("is not a URL"))?;
        let (security, port) = match url.scheme().strip_prefix(scheme) {
            Some("s") => (Security::Tls, protocol.tls_port),
            Some("") => (Security::StartTls, protocol.starttls_port),
            _ => return Err(refuse("has the wrong scheme")),
        };
        if !matches!(url.path(), "" | "/") || url.query().is_some() || url.fragment().is_some() {
            return Err(refuse("has more than a host and a port"));
        }
        let host = match url.host_str().map(Host::parse) {
            Some(Ok(Host::Ipv6(address))) => address.to_string(),
            Some(Ok(host)) => host.to_string(),
            _ => return Err(refuse("has no valid host")),
        };
        Ok(Self { host, port: url.port().unwrap_or(port), security })
    }
}

impl fmt::Display for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

/// Reads the URL of a service on HTTPS, such as JMAP or CalDAV. Errors never repeat it.
pub fn https_url(text: &str) -> Result<Url> {
    let refuse = |cause: &str| {
        Error::usage(format!("the server's URL {cause}")).hint("Write https://HOST[:PORT][/PATH].")
    };
    let url = Url::parse(text.trim()).map_err(|_| refuse("is not a URL"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse(HOLDS_LOGIN.0).hint(HOLDS_LOGIN.1));
    }
    match url.scheme() {
        "https" if url.query().is_none() && url.fragment().is_none() => Ok(url),
        "https" => Err(refuse("has more than a host, a port and a path")),
        "http" => Err(refuse("is without TLS, so the password would travel in the clear")),
        _ => Err(refuse("has the wrong scheme")),
    }
}

const HOLDS_LOGIN: (&str, &str) = (
    "holds a user name or password",
    "Give the user name with --user. The password stays in the keyring or behind --secret-command.",
);

/// Which certificates a server may present.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trust {
    /// Those that the operating system trusts.
    System,
    /// The system's, and those issued by the authorities in this PEM text.
    Authorities(Vec<u8>),
    /// Only the certificate in this PEM text, whatever its issuer and names.
    Pinned(Vec<u8>),
}

/// A password that is fetched only once a verified TLS connection needs it.
#[async_trait]
pub trait SecretSource: Send + Sync {
    async fn reveal(&self) -> Result<SecretString>;
    /// The server refused the secret, so the next `reveal` must ask its owner again.
    fn refused(&self);
    /// Whether it is a bearer token, which is never offered as a password.
    fn is_token(&self) -> bool {
        false
    }
    /// The server refused this token. Says whether `reveal` can get another without the person.
    fn renew(&self, _refused: &SecretString) -> bool {
        false
    }
    /// For a browser's session, the one origin that may see it. `reveal` then gives the whole
    /// Authorization field, no redirect is followed, and 440 and a first 403 are refusals too.
    fn origin(&self) -> Option<&Url> {
        None
    }
    /// Those of [`COMPANIONS`] that the page sent along with this secret.
    fn companions(&self, _secret: &SecretString) -> Vec<(&'static str, SecretString)> {
        Vec::new()
    }
}

/// The only fields besides Authorization that are taken from a page's requests.
pub const COMPANIONS: [&str; 5] = [
    "x-owa-canary",
    "x-anchormailbox",
    "x-clientid",
    "x-owa-clientbuildversion",
    "x-owa-sessionid",
];

/// Who signs in.
#[derive(Clone)]
pub struct Login {
    /// What the person does about a refused password, as a sentence.
    pub remedy: String,
    pub user: String,
    pub secret: Arc<dyn SecretSource>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scheme_picks_security_and_port() {
        let parse = |text| Server::parse(text, IMAP).map(|s| (s.to_string(), s.security)).unwrap();
        assert_eq!(
            parse("IMAPS://Mail.Example.org/"),
            ("mail.example.org:993".into(), Security::Tls)
        );
        assert_eq!(parse(" imap://[::1]:1143 "), ("::1:1143".into(), Security::StartTls));
        assert_eq!(parse("imap://bücher.example").0, "xn--bcher-kva.example:143");
    }

    #[test]
    fn errors_never_repeat_a_password() {
        for text in ["imaps://me:hunter2@host", "imaps://me:hunter2/x@host", "https://h?p=hunter2"]
        {
            let error = Server::parse(text, IMAP).unwrap_err();
            assert!(!format!("{error:?}").contains("hunter2"));
        }
    }
}
