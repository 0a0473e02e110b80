//! Joins an account to its providers. Nothing is opened here: they connect when first used.

mod hosted;
pub(crate) mod imports;
mod index;
pub(crate) mod mail;

use std::sync::Arc;

use corr_core::Result;
use corr_core::account::Ports;
use corr_core::config::AccountConfig;
use corr_core::mail::Address;
use corr_core::route::{Login, Trust, https_url};
use corr_dav::{Dav, Service};
use corr_index::Indexer;
use corr_local::secrets::{Handle, Secret};
use corr_local::{Home, expand_home};
use corr_objects::{Contacts, Events, Shelf, Tasks};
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
    let (mail, source) = mail::of(&config.mail, trust, login.as_ref(), &index)?.unzip();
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
