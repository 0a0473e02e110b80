//! What every layer needs to know of a vendor. The entries are in `vendors.rs`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Service::{self, Calendar, Channels, Chat, Contacts, Files, Imap, Mail, Tasks};
use super::{OUTLOOK_ORIGINS, Scope};

pub struct Facts {
    /// The first version of the configuration with this vendor. A new one takes the next number, so
    /// that an older corr asks to be updated.
    pub(super) since: u32,
    /// Its id in results. It is part of the keys of stored secrets, so it never changes.
    route: &'static str,
    name: &'static str,
    /// Where its API is, which `corr doctor` probes.
    origin: &'static str,
    /// The services whose API is elsewhere.
    own_origins: &'static [(Service, &'static str)],
    /// What an account gets unless it names some.
    pub services: &'static [Service],
    pub(super) further_services: &'static [Service],
    /// Whether a token that the person made there signs in.
    takes_token: bool,
    pub oauth: Option<OAuth>,
}

/// A vendor's endpoints, and its dialect of OAuth. `TENANT` in a URL stands for the account's.
pub struct OAuth {
    pub authorize: &'static str,
    pub token: &'static str,
    /// Where a grant is ended (RFC 7009).
    pub revoke: Option<&'static str>,
    /// Where the person withdraws a consent.
    pub consents_page: &'static str,
    /// What says who signed in, where no ID token does.
    pub profile: Option<&'static str>,
    pub client_secret: ClientSecret,
    pub redirect: Redirect,
    /// A scope that holds only without some permission is followed by the wider one, which covers it.
    pub scopes: &'static [Scope],
    /// Those for staying signed in, and for learning who did.
    pub own_scopes: &'static [&'static str],
    pub scope_separator: &'static str,
    /// What else the consent page is told.
    pub parameters: &'static [(&'static str, &'static str)],
    pub takes_login_hint: bool,
    /// Whether one refresh token serves every resource, so that the scopes must say which is meant.
    pub refreshes_by_scope: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClientSecret {
    Never,
    Optional,
    Needed,
    /// A confidential client: the secret goes by HTTP Basic, with neither PKCE nor refresh.
    Basic,
}

/// How the client's redirect to the loopback is registered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Redirect {
    AnyPort,
    FixedPort,
    /// As `localhost`, with any port.
    ByName,
}

impl Facts {
    const fn since(
        since: u32,
        route: &'static str,
        name: &'static str,
        origin: &'static str,
    ) -> Self {
        Self {
            since,
            route,
            name,
            origin,
            own_origins: &[],
            services: &[Mail],
            further_services: &[],
            takes_token: false,
            oauth: None,
        }
    }
}

impl OAuth {
    /// A public client with PKCE, as in RFC 8252.
    const fn at(authorize: &'static str, token: &'static str, consents_page: &'static str) -> Self {
        Self {
            authorize,
            token,
            revoke: None,
            consents_page,
            profile: None,
            client_secret: ClientSecret::Never,
            redirect: Redirect::AnyPort,
            scopes: &[],
            own_scopes: &[],
            scope_separator: " ",
            parameters: &[],
            takes_login_hint: false,
            refreshes_by_scope: false,
        }
    }
}

const fn scope(
    service: Service,
    name: &'static str,
    when: &'static str,
    reason: &'static str,
) -> Scope {
    Scope { service, name, when, reason }
}

macro_rules! names_and_facts {
    ($($(#[$help:meta])* $name:ident $(, mail: $mail:path)? => $facts:expr;)*) => {
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
        )]
        #[serde(rename_all = "kebab-case")]
        pub enum Vendor {
            $($(#[$help])* $name,)*
        }

        impl Vendor {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub const fn facts(self) -> &'static Facts {
                match self {
                    $(Self::$name => const { &$facts },)*
                }
            }
        }
    };
}

crate::vendors!(names_and_facts);

impl Vendor {
    pub fn route(self) -> &'static str {
        self.facts().route
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn origin(self, service: Service) -> &'static str {
        let Facts { origin, own_origins, .. } = self.facts();
        own_origins.iter().find(|(own, _)| *own == service).map_or(origin, |(_, origin)| origin)
    }

    pub fn scopes(self) -> &'static [Scope] {
        self.facts().oauth.as_ref().map_or(&[], |oauth| oauth.scopes)
    }

    /// Whether OAuth is the only way to sign in.
    pub(crate) fn needs_client(self) -> bool {
        self.facts().oauth.is_some() && !self.facts().takes_token
    }

    pub(super) fn client_secret(self) -> ClientSecret {
        self.facts().oauth.as_ref().map_or(ClientSecret::Never, |oauth| oauth.client_secret)
    }

    pub(crate) fn needs_client_secret(self) -> bool {
        matches!(self.client_secret(), ClientSecret::Needed | ClientSecret::Basic)
    }

    pub(super) const fn newest_version() -> u32 {
        let (mut newest, mut rest) = (0, Self::ALL);
        while let [vendor, others @ ..] = rest {
            if newest < vendor.facts().since {
                newest = vendor.facts().since;
            }
            rest = others;
        }
        newest
    }
}
