//! Mail at one of the `mail_providers`, and the way out for what an account sends.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use corr_core::account::MailPorts;
use corr_core::config::{self, MailRoute, SecretHandle};
use corr_core::mail::Envelope;
use corr_core::mail::ports::{MailReader, MailSender, MailWriter};
use corr_core::route::{Login, Server, Trust, https_url};
use corr_core::{Code, Error, Result, WriteResult};
use corr_index::{Index, Source};
use corr_local::expand_home;
use corr_transport::Endpoint;
use url::Url;

/// The mail ports, and the provider again if it can be indexed.
pub(crate) type Mail = (MailPorts, Option<Arc<dyn Source>>);

/// What a provider is made from.
#[derive(Clone, Copy)]
pub(crate) struct Means<'a> {
    /// The provider's key, or `smtp`.
    key: &'a str,
    /// What the settings have under that key.
    place: config::Source<'a>,
    trust: &'a Result<Trust>,
    login: Option<&'a Login>,
    index: Option<&'a Arc<Index>>,
    /// Where the settings decide about a copy in Sent, the server files none of its own.
    files_own_copy: bool,
}

impl<'a> Means<'a> {
    /// Those of a server whose account has no index.
    pub(crate) fn new(
        key: &'a str,
        url: &'a str,
        trust: &'a Result<Trust>,
        login: &'a Login,
    ) -> Self {
        let place = config::Source::Server(url);
        Self { key, place, trust, login: Some(login), index: None, files_own_copy: true }
    }

    fn server(self) -> &'a str {
        let config::Source::Server(url) = self.place else {
            unreachable!("the entry of {} is not at a server", self.key)
        };
        url
    }

    /// A lost certificate file fails this account when it is used, and no other.
    fn endpoint(self) -> Result<Endpoint> {
        let server = Server::configured(&[self.key], self.server())?;
        let usable = self.trust().and_then(|trust| Endpoint::new(server.clone(), &trust));
        Ok(usable.unwrap_or_else(|error| Endpoint::unusable(server, error)))
    }

    fn url(self) -> Result<Url> {
        https_url(self.server())
    }

    fn folder(self) -> PathBuf {
        let config::Source::Folder(path) = self.place else {
            unreachable!("the entry of {} is not at a folder", self.key)
        };
        expand_home(path)
    }

    fn trust(self) -> Result<Trust> {
        self.trust.clone()
    }

    fn login(self) -> Result<Login> {
        let lacking = || Error::new(Code::Config, "the account has no `secret`");
        self.login.cloned().ok_or_else(|| lacking().hint(SecretHandle::FORMS))
    }

    fn index(self) -> Option<Arc<Index>> {
        self.index.cloned()
    }

    pub(crate) fn smtp(self) -> Result<Arc<dyn MailSender>> {
        Ok(Arc::new(corr_smtp::Smtp::new(self.endpoint()?, self.login()?)))
    }
}

/// A provider, with a method for each ability that its entry may name.
pub(super) struct Made<P> {
    provider: Arc<P>,
    sender: Option<Arc<dyn MailSender>>,
    source: Option<Arc<dyn Source>>,
}

impl<P: MailReader + MailWriter + 'static> Made<P> {
    pub(super) fn new(provider: P) -> Self {
        Self { provider: Arc::new(provider), sender: None, source: None }
    }

    pub(super) fn sends(self) -> Self
    where
        P: MailSender,
    {
        Self { sender: Some(self.provider.clone()), ..self }
    }

    fn indexed(self) -> Self
    where
        P: Source,
    {
        Self { source: Some(self.provider.clone()), ..self }
    }

    pub(super) fn ports(self) -> Mail {
        let Self { provider, sender, source } = self;
        (MailPorts { reader: provider.clone(), writer: provider, sender }, source)
    }
}

macro_rules! constructors {
    ($($(#[$help:meta])* $key:ident $(, $ability:ident)* {
        name: $name:literal, since: $since:literal, at: $at:ident $(($protocol:expr))?,
        make: |$it:ident| $make:expr,
    })*) => {
        impl Means<'_> {
            /// The ports of the provider with this key.
            pub(crate) fn provider(self) -> Result<Mail> {
                Ok(match self.key {
                    $(stringify!($key) => {
                        let $it = self;
                        Made::new($make)$(.$ability())*.ports()
                    })*
                    other => unreachable!("no mail provider has the key {other}"),
                })
            }
        }
    };
}

corr_core::mail_providers!(constructors);

pub(super) fn of(
    mail: &MailRoute,
    trust: &Result<Trust>,
    login: Option<&Login>,
    index: &Arc<Index>,
) -> Result<Option<Mail>> {
    let Some((provider, place)) = mail.place() else { return Ok(None) };
    let (key, files_own_copy) = (provider.key(), mail.save_sent.is_none());
    let means = Means { key, place, trust, login, index: Some(index), files_own_copy };
    let (mut ports, source) = means.provider()?;
    if let Some(url) = &mail.smtp {
        let login = means.login()?;
        let login = Login { user: mail.smtp_user.clone().unwrap_or(login.user), ..login };
        ports.sender = Some(Means::new("smtp", url, trust, &login).smtp()?);
    } else if mail.sample_outbox {
        ports.sender = Some(Arc::new(SampleOutbox));
    }
    Ok(Some((ports, source)))
}

/// The demo's way out, which leads nowhere: sent mail shows up only in the sample's Sent folder.
struct SampleOutbox;

#[async_trait]
impl MailSender for SampleOutbox {
    async fn submit(&self, _: &Envelope, _: &[u8]) -> WriteResult<()> {
        Ok(())
    }

    async fn check(&self) -> Result<()> {
        Ok(())
    }

    fn files_own_copy(&self) -> bool {
        false
    }
}
