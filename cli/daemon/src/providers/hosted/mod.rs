//! Joins an account to the providers on its vendor's own API, one file for each port.

mod calendar;
mod chat;
mod contacts;
mod logins;
mod mail;
mod tasks;

use std::cell::OnceCell;
use std::sync::Arc;

use corr_core::Result;
use corr_core::account::Ports;
use corr_core::config::{AccountConfig, Hosted, Service};
use corr_core::route::Login;
use corr_local::Home;
use corr_rest::Api;

use self::logins::Logins;

/// What an account's providers are made from.
struct Access<'a> {
    hosted: &'a Hosted,
    logins: Logins<'a>,
    graph: OnceCell<Arc<Api>>,
}

impl Access<'_> {
    fn login(&self, service: Service) -> Result<Login> {
        self.logins.of(service)
    }

    /// Graph, for every service but Teams, which has a consent of its own.
    fn graph(&self, service: Service) -> Result<Arc<Api>> {
        let login = self.login(service)?;
        Ok(self.graph.get_or_init(|| Arc::new(corr_rest::graph::api(login))).clone())
    }
}

pub(super) fn add(
    home: &Home,
    name: &str,
    config: &AccountConfig,
    ports: &mut Ports,
) -> Result<()> {
    let Some(hosted) = &config.hosted else { return Ok(()) };
    let access =
        Access { hosted, logins: Logins { home, name, config, hosted }, graph: OnceCell::new() };
    for service in &hosted.services {
        match service {
            Service::Mail => mail::add(&access, ports)?,
            Service::Imap => logins::add_imap(&access, ports)?,
            Service::Calendar => calendar::add(&access, ports)?,
            Service::Contacts => contacts::add(&access, ports)?,
            Service::Tasks => tasks::add(&access, ports)?,
            Service::Chat => chat::add(&access, ports)?,
            Service::Channels | Service::Files => {}
        }
    }
    Ok(())
}
