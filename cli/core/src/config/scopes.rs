//! The OAuth consents of an account, and the least scopes that each needs.

use super::{AccountConfig, Hosted, Service, Vendor};
use crate::digest;
use crate::host::Settings;
use crate::operations::{Effect, Need, Row, TABLE};
use crate::request::Caller;

/// One visit to the vendor's consent page, which gives one grant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consent {
    Main,
    GoogleTasks,
    /// Microsoft issues a token for one resource, and Exchange is another than Graph.
    Imap,
    /// Apart, so that an administrator who refuses Teams does not refuse mail with it.
    Teams,
    /// Apart again, since its scope reaches far beyond the files in chats.
    Files,
}

#[derive(Debug, Clone, Copy)]
pub struct Scope {
    pub service: Service,
    pub name: &'static str,
    /// When it is asked for. A condition is "always", "write" or "send" (the policy permits some
    /// such operation in the service), or the id of an operation that the policy permits. "!" means
    /// not, a space and, a comma or.
    pub when: &'static str,
    /// What it lets corr do, for the docs and for errors.
    pub reason: &'static str,
}

impl Consent {
    pub fn of(vendor: Vendor, service: Service) -> Self {
        match (vendor, service) {
            (Vendor::Google, Service::Tasks) => Self::GoogleTasks,
            (_, Service::Imap) => Self::Imap,
            (_, Service::Chat | Service::Channels) => Self::Teams,
            (_, Service::Files) => Self::Files,
            _ => Self::Main,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::GoogleTasks => "tasks",
            Self::Imap => "imap",
            Self::Teams => "teams",
            Self::Files => "files",
        }
    }
}

impl Hosted {
    /// None where a token signs in.
    pub fn consents(&self) -> Vec<Consent> {
        let services = self.services.iter().filter(|_| self.client_id.is_some());
        let mut all: Vec<_> =
            services.map(|service| Consent::of(self.provider, *service)).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    pub fn services_under(&self, consent: Consent) -> impl Iterator<Item = Service> {
        self.services.iter().copied().filter(move |s| Consent::of(self.provider, *s) == consent)
    }
}

impl AccountConfig {
    /// Where a grant is kept. Another person, client or tenant never finds it; another name does.
    pub fn grant_key(&self, name: &str, hosted: &Hosted, consent: Consent) -> String {
        let own = self.identities().ok().and_then(|all| all.first().map(crate::mail::Address::key));
        let bound = [
            &self.id(name),
            &own.unwrap_or_default(),
            hosted.provider.route(),
            hosted.client_id.as_deref().unwrap_or_default(),
            &hosted.tenant().to_lowercase(),
        ];
        format!("grant-{}-{}", consent.word(), digest::short_hash(16, bound))
    }
}

impl Settings {
    /// What a consent of the account `name` must cover under the policy in force.
    pub fn scopes(&self, name: &str, hosted: &Hosted, consent: Consent) -> Vec<Scope> {
        let is_open = |row: &&Row| !self.policy.verdict(name, row, &Caller::Cli).denies();
        let open: Vec<_> = TABLE.iter().filter(is_open).collect();
        let mut scopes: Vec<Scope> = Vec::new();
        for service in hosted.services_under(consent) {
            let holds = |term: &str| match term {
                "always" => true,
                "write" => open.iter().any(|row| writes_to(row, hosted, service)),
                "send" => open.iter().any(|row| row.need == Need::Sender),
                id => open.iter().any(|row| row.id == id),
            };
            let fits =
                |term: &str| term.strip_prefix('!').map_or_else(|| holds(term), |t| !holds(t));
            for &scope in hosted.provider.scopes() {
                if scope.service == service
                    && scope.when.split(',').any(|terms| terms.split_whitespace().all(fits))
                    && !scopes.iter().any(|known| known.name == scope.name)
                {
                    scopes.push(scope);
                }
            }
        }
        scopes
    }
}

fn writes_to(row: &Row, hosted: &Hosted, service: Service) -> bool {
    let service = if service.adds_to_chat() { Service::Chat } else { service };
    match row.need {
        _ if row.effect == Effect::Read => false,
        _ if row.id == "event.respond" => service == Service::Calendar,
        Need::Nothing | Need::Account | Need::SaveFolder => false,
        need => hosted.service(need) == Some(service),
    }
}
