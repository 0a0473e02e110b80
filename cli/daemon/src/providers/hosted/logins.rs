//! How each service of an account signs in.

use std::sync::Arc;

use corr_browser::Session;
use corr_core::Result;
use corr_core::account::{MailPorts, Ports};
use corr_core::config::{AccountConfig, Consent, Hosted, SecretHandle, Service};
use corr_core::route::{Login, SecretSource, Trust};
use corr_local::Home;
use corr_local::secrets::{Kind, Secret};
use corr_oauth::Grant;

use super::Access;
use crate::providers::mail::Means;
use crate::providers::{MICROSOFT_IMAP, MICROSOFT_SMTP};

pub(super) struct Logins<'a> {
    pub(super) home: &'a Home,
    pub(super) name: &'a str,
    pub(super) config: &'a AccountConfig,
    pub(super) hosted: &'a Hosted,
}

impl Logins<'_> {
    /// Nothing is fetched until a verified connection needs it.
    pub(super) fn of(&self, service: Service) -> Result<Login> {
        let Self { home, name, config, hosted } = *self;
        let secret: Arc<dyn SecretSource> = match (&hosted.token, Session::of(home, name, config)) {
            (_, Some(session)) => Arc::new(session),
            (Some(token), _) => Arc::new(Secret::of(Kind::Token, name, token.into())),
            _ => Arc::new(Grant::new(home, name, config, Consent::of(hosted.provider, service))?),
        };
        let remedy = match hosted.token {
            Some(SecretHandle::Command(_)) => {
                "Check what the account's token command prints.".into()
            }
            _ => format!("Run `corr login {name}`."),
        };
        Ok(Login { remedy, user: config.identities()?.remove(0).address, secret })
    }
}

pub(super) fn add_imap(access: &Access, ports: &mut Ports) -> Result<()> {
    let login = access.login(Service::Imap)?;
    let login = Login { user: access.logins.config.user.clone().unwrap_or(login.user), ..login };
    let trust = &Ok(Trust::System);
    let (mail, _) = Means::new("imap", MICROSOFT_IMAP, trust, &login).provider()?;
    let smtp = Means::new("smtp", MICROSOFT_SMTP, trust, &login).smtp()?;
    ports.mail = Some(MailPorts { sender: Some(smtp), ..mail });
    Ok(())
}
