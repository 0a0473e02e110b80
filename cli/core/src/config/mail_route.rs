//! Where an account's mail is, with a key and a flag for each of the `mail_providers`.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mail_provider::BY_KEY;
use super::{MailProvider, Source};

type Place<'a> = (&'static MailProvider, Source<'a>);

// What is written under the key of a provider, by where it is `At`.
type Socket = String;
type Https = String;
type Folder = PathBuf;

trait Written {
    const VALUE_NAME: &str;
    const VALUE_HINT: ValueHint;

    fn tidied(self) -> Self;
    fn source(&self) -> Source<'_>;
}

impl Written for String {
    const VALUE_NAME: &str = "URL";
    const VALUE_HINT: ValueHint = ValueHint::Unknown;

    fn tidied(self) -> Self {
        self.trim().to_owned()
    }

    fn source(&self) -> Source<'_> {
        Source::Server(self)
    }
}

impl Written for PathBuf {
    const VALUE_NAME: &str = "DIR";
    const VALUE_HINT: ValueHint = ValueHint::DirPath;

    fn tidied(self) -> Self {
        self
    }

    fn source(&self) -> Source<'_> {
        Source::Folder(self)
    }
}

macro_rules! keys_and_flags {
    ($($(#[$help:meta])* $key:ident $(, $ability:ident)* {
        name: $name:literal, since: $since:literal, at: $at:ident $(($protocol:expr))?, make: $($make:tt)*
    })*) => {
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct MailRoute {
            $(pub $key: Option<$at>,)*
            pub smtp: Option<String>,
            /// The SMTP user name, where it differs from the account's.
            pub smtp_user: Option<String>,
            /// Whether to put a copy into Sent. By default, unless the service is known to do so.
            pub save_sent: Option<bool>,
            /// The demo's outbox, which delivers nowhere. No file can ask for it.
            #[serde(skip)]
            pub sample_outbox: bool,
        }

        impl MailRoute {
            /// A valid configuration has at most one.
            pub(super) fn places(&self) -> impl Iterator<Item = Place<'_>> {
                let all = [$(self.$key.as_ref().map(|it| (&BY_KEY.$key, it.source()))),*];
                all.into_iter().flatten()
            }
        }

        #[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
        #[group(multiple = false)]
        pub(crate) struct MailFlags {
            $(
                $(#[$help])*
                #[arg(long, value_name = $at::VALUE_NAME, value_hint = $at::VALUE_HINT)]
                $key: Option<$at>,
            )*
        }

        impl MailFlags {
            pub(crate) fn into_route(self) -> MailRoute {
                MailRoute { $($key: self.$key.map(Written::tidied),)* ..MailRoute::default() }
            }
        }
    };
}

crate::mail_providers!(keys_and_flags);

impl MailRoute {
    /// The provider that reads the mail, and where it looks.
    pub fn place(&self) -> Option<Place<'_>> {
        self.places().next()
    }

    /// The same, where the mail is on this machine.
    pub fn folder(&self) -> Option<(&'static MailProvider, &Path)> {
        let (provider, Source::Folder(path)) = self.place()? else { return None };
        Some((provider, path))
    }

    /// The same, where the mail is on a server.
    pub(super) fn server(&self) -> Option<(&'static MailProvider, &str)> {
        let (provider, Source::Server(url)) = self.place()? else { return None };
        Some((provider, url))
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
