//! Joins an account to its providers. Nothing is opened here: they connect when first used.

mod hosted;
pub(crate) mod imports;
mod index;

use std::sync::Arc;

use async_trait::async_trait;
use corr_core::account::{MailPorts, Ports};
use corr_core::config::{AccountConfig, MailRoute};
use corr_core::mail::ports::{MailReader, MailSender, MailWriter};
use corr_core::mail::{Address, Envelope};
use corr_core::route::{IMAP, Login, Protocol, SMTP, Server, Trust, https_url};
use corr_core::{Result, WriteResult};
use corr_dav::{Dav, Service};
use corr_index::{Index, Indexer, Source};
use corr_local::secrets::{Handle, Secret};
use corr_local::{Home, expand_home};
use corr_objects::{Contacts, Events, Shelf, Tasks};
use corr_transport::Endpoint;
use corr_transport::https::{Client, Origins};
use corr_vdir::Vdir;

pub(crate) const MICROSOFT_IMAP: &str = "imaps://outlook.office365.com";
pub(crate) const MICROSOFT_SMTP: &str = "smtp://smtp.office365.com";

pub(crate) fn ports(
    home: &Home,
    name: &str,
    config: &AccountConfig,
    trust: &Result<Trust>,
) -> Result<Ports> {
    let login = login(name, config)?;
    let vdir = config.vdir.as_ref().map(|path| Arc::new(Vdir::new(expand_home(path))) as _);
    let shelf = |url: &Option<String>, service| -> Result<Option<Arc<dyn Shelf>>> {
        let Some(url) = url.as_deref().map(https_url).transpose()? else { return Ok(vdir.clone()) };
        let named =
            |login: Login| Login { user: config.dav_user.clone().unwrap_or(login.user), ..login };
        let client = Client::new(Origins::around(&url), trust.clone(), login.clone().map(named));
        Ok(Some(Arc::new(Dav::new(client, service, url))))
    };
    let calendars = shelf(&config.caldav, Service::CalDav)?;
    let address_books = shelf(&config.carddav, Service::CardDav)?;
    let events = calendars.clone().map(|shelf| Arc::new(Events::new(shelf)));
    let tasks = calendars.map(|shelf| Arc::new(Tasks::new(shelf)));
    let index = index::of(home, name, config, login.as_ref());
    let (mail, source) = mail(config, trust, login, &index)?.unzip();
    let mut ports = Ports {
        mail,
        calendar: events.map(|events| (events.clone() as _, events as _)),
        tasks: tasks.map(|tasks| (tasks.clone() as _, tasks as _)),
        contacts: address_books.map(|shelf| Arc::new(Contacts::new(shelf)) as _),
        chat: config.sample_chat.then(crate::sample::workspace::ports),
        index: Some(Arc::new(Indexer::new(index, source.flatten()))),
    };
    hosted::add(home, name, config, &mut ports)?;
    Ok(ports)
}

/// The mail ports, and the provider again if it can be indexed.
type Mail = (MailPorts, Option<Arc<dyn Source>>);

fn mail(
    config: &AccountConfig,
    trust: &Result<Trust>,
    login: Option<Login>,
    index: &Arc<Index>,
) -> Result<Option<Mail>> {
    type Provider = (Arc<dyn MailReader>, Arc<dyn MailWriter>, Option<Arc<dyn Source>>);
    fn indexable(provider: impl Source + MailWriter + 'static) -> Provider {
        let provider = Arc::new(provider);
        (provider.clone(), provider.clone(), Some(provider))
    }
    let mail = &config.mail;
    let at_url = login.as_ref().map(|login| at_url(mail, trust, login)).transpose()?.flatten();
    let (reader, writer, source): Provider = match (&mail.imap, &at_url, &mail.maildir, &login) {
        (Some(url), .., Some(login)) => {
            let imap = corr_imap::Imap::new(endpoint(url, IMAP, trust)?, login.clone());
            indexable(imap.with_index(index.clone()))
        }
        (_, Some(ports), ..) => (ports.reader.clone(), ports.writer.clone(), None),
        (.., Some(path), _) => {
            indexable(corr_maildir::Maildir::new(expand_home(path)).with_index(index.clone()))
        }
        _ => return Ok(None),
    };
    let sender: Option<Arc<dyn MailSender>> = match (&mail.smtp, login) {
        (Some(url), Some(login)) => {
            let login = Login { user: mail.smtp_user.clone().unwrap_or(login.user), ..login };
            Some(Arc::new(corr_smtp::Smtp::new(endpoint(url, SMTP, trust)?, login)))
        }
        _ if mail.sample_outbox => Some(Arc::new(SampleOutbox)),
        _ => at_url.and_then(|ports| ports.sender),
    };
    Ok(Some((MailPorts { reader, writer, sender }, source)))
}

macro_rules! constructors {
    ($($key:ident since $since:literal => $constructor:path, $help:literal;)*) => {
        /// The ports of the account's provider, if that is one of the `url_routes`.
        fn at_url(
            mail: &MailRoute,
            trust: &Result<Trust>,
            login: &Login,
        ) -> Result<Option<MailPorts>> {
            // Where the settings decide about a copy in Sent, the server files none of its own.
            let files_own_copy = mail.save_sent.is_none();
            $(if let Some(url) = &mail.$key {
                let url = https_url(url)?;
                let provider = $constructor(&url, trust.clone(), login.clone(), files_own_copy);
                return Ok(Some(all_ports(provider)));
            })*
            Ok(None)
        }
    };
}

corr_core::url_routes!(constructors);

fn all_ports(provider: impl MailReader + MailWriter + MailSender + 'static) -> MailPorts {
    let provider = Arc::new(provider);
    MailPorts { reader: provider.clone(), writer: provider.clone(), sender: Some(provider) }
}

/// A lost certificate file fails this account when it is used, and no other.
fn endpoint(url: &str, protocol: Protocol, trust: &Result<Trust>) -> Result<Endpoint> {
    let server = Server::parse(url, protocol)?;
    let usable = trust.clone().and_then(|trust| Endpoint::new(server.clone(), &trust));
    Ok(usable.unwrap_or_else(|error| Endpoint::unusable(server, error)))
}

fn login(name: &str, config: &AccountConfig) -> Result<Option<Login>> {
    let Some(handle) = config.secret.as_ref().map(Handle::from) else { return Ok(None) };
    let remedy = match handle {
        Handle::Keyring(_) => format!("Run `corr login {name}`."),
        Handle::Command(_) => "Check what the account's secret command prints.".into(),
    };
    let Address { address, .. } = config.identities()?.remove(0);
    let user = config.user.clone().unwrap_or(address);
    Ok(Some(Login { remedy, user, secret: Arc::new(Secret::new(name, handle)) }))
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
