//! The providers and gateways of `catalogue.toml`, which `build.rs` turns into these types.

use crate::ids::ids;
use crate::{Need, NextStep, Route, Signal};

ids! {
    /// What a provider does with the mail it receives.
    Kind {
        /// Keeps it in mailboxes.
        Mailbox = "mailbox",
        /// Keeps it in mailboxes that only its own apps can open.
        Closed = "closed",
        /// Passes it on to another address or to a program.
        Forwarder = "forwarder",
        /// Filters it in front of the real host.
        Gateway = "gateway",
    }
}

ids! {
    /// What to sign in with.
    UserName {
        Address = "address",
        LocalPart = "local-part",
        /// A name that the provider hands out, which the address does not reveal.
        Assigned = "assigned",
    }
}

/// Endpoints as URLs in corr's form. All use TLS; `imap://` and `smtp://` mean STARTTLS.
#[derive(Debug, PartialEq, Eq)]
pub struct Servers {
    pub imap: Option<&'static str>,
    pub smtp: Option<&'static str>,
    pub caldav: Option<&'static str>,
    pub carddav: Option<&'static str>,
    pub jmap: Option<&'static str>,
    pub user: UserName,
}

/// A provider family or a gateway. `docs/discovery.md` explains each field.
#[derive(Debug)]
pub struct Provider {
    pub id: &'static str,
    pub name: &'static str,
    pub kind: Kind,
    pub sources: &'static [&'static str],
    /// All that the provider offers, whether or not corr can use it.
    pub routes: &'static [Route],
    pub needs: &'static [Need],
    /// Where to make an app password or switch IMAP on.
    pub help: Option<&'static str>,
    /// The usual servers. [`Inquiry::servers`](crate::Inquiry::servers) has the ones for a domain.
    pub servers: Servers,
    pub regions: &'static [Region],
    pub domains: &'static [&'static str],
    pub mx: &'static [&'static str],
    pub spf: &'static [&'static str],
    pub autodiscover: &'static [&'static str],
    pub dkim: &'static [&'static str],
    pub selectors: &'static [&'static str],
    /// Patterns of other entries that this provider's customers publish too.
    pub shares: &'static [&'static str],
    /// Those of its patterns that show a national cloud, whose hosts no route of corr knows.
    pub sovereign: &'static [&'static str],
}

/// Customers of a provider who have servers of their own, such as those of one data centre.
#[derive(Debug)]
pub struct Region {
    pub domains: &'static [&'static str],
    pub mx: &'static [&'static str],
    pub spf: &'static [&'static str],
    pub servers: Servers,
}

include!(concat!(env!("OUT_DIR"), "/catalogue.rs"));

/// Mailbox hosts and forwarders.
pub fn families() -> &'static [Provider] {
    FAMILIES
}

pub fn gateways() -> &'static [Provider] {
    GATEWAYS
}

pub fn family(id: &str) -> Option<&'static Provider> {
    FAMILIES.iter().find(|family| family.id == id)
}

pub fn gateway(id: &str) -> Option<&'static Provider> {
    GATEWAYS.iter().find(|gateway| gateway.id == id)
}

impl Provider {
    /// The routes that this version of corr can use here, and the others.
    pub fn split_routes(&self) -> (Vec<Route>, Vec<Route>) {
        let takes_password = !self.needs.contains(&Need::Oauth);
        let signs_in = |route: &Route| match route {
            Route::Google | Route::MicrosoftGraph | Route::OutlookWeb => true,
            // Microsoft is the one provider whose IMAP corr can open with OAuth.
            Route::ImapSmtp => takes_password || self.routes.contains(&Route::MicrosoftGraph),
            _ => takes_password,
        };
        self.routes.iter().partition(|route| Route::SHIPPED.contains(route) && signs_in(route))
    }

    /// The next step for a customer on the usual servers.
    pub fn next_step(&self) -> NextStep {
        self.next_step_with(Some(&self.servers))
    }

    pub(crate) fn next_step_with(&self, servers: Option<&Servers>) -> NextStep {
        let (usable, others) = self.split_routes();
        match self.kind {
            Kind::Forwarder | Kind::Gateway => NextStep::UseDestination,
            Kind::Closed => NextStep::Unsupported,
            Kind::Mailbox if usable.is_empty() && !others.is_empty() => NextStep::NotYet,
            Kind::Mailbox if usable.contains(&Route::MicrosoftGraph) => NextStep::Setup,
            Kind::Mailbox if servers.is_some_and(|known| known.imap.is_some()) => NextStep::Setup,
            Kind::Mailbox => NextStep::SetupManual,
        }
    }

    pub(crate) fn patterns(&self, signal: Signal) -> &'static [&'static str] {
        match signal {
            Signal::ConsumerDomain => self.domains,
            Signal::Mx | Signal::GatewayMx => self.mx,
            Signal::Spf => self.spf,
            Signal::Autodiscover => self.autodiscover,
            Signal::Dkim => self.dkim,
            Signal::NullMx | Signal::Srv => &[],
        }
    }
}

impl Region {
    pub(crate) fn patterns(&self, signal: Signal) -> &'static [&'static str] {
        match signal {
            Signal::ConsumerDomain => self.domains,
            Signal::Mx => self.mx,
            Signal::Spf => self.spf,
            _ => &[],
        }
    }
}
