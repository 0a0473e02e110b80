//! Where an account's mail is, with a key and a flag for each of the `url_routes`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One of the `url_routes` that an account names.
pub(super) struct Given<'a> {
    pub(super) keys: &'static [&'static str; 2],
    pub(super) since: u32,
    pub(super) url: &'a String,
}

macro_rules! keys_and_flags {
    ($($key:ident since $since:literal => $constructor:path, $help:literal;)*) => {
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct MailRoute {
            pub imap: Option<String>,
            $(pub $key: Option<String>,)*
            pub maildir: Option<PathBuf>,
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
            pub(super) fn urls(&self) -> impl Iterator<Item = Given<'_>> {
                let all = [$((&["mail", stringify!($key)], $since, &self.$key)),*];
                all.into_iter()
                    .filter_map(|(keys, since, url)| Some(Given { keys, since, url: url.as_ref()? }))
            }
        }

        #[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
        pub(crate) struct UrlFlags {
            $(
                #[doc = $help]
                #[arg(long, value_name = "URL", conflicts_with_all = ["imap", "maildir"])]
                $key: Option<String>,
            )*
        }

        impl UrlFlags {
            pub(crate) const KEYS: &[&str] = &[$(stringify!($key)),*];

            pub(crate) fn into_route(self) -> MailRoute {
                let trimmed = |url: String| url.trim().to_owned();
                MailRoute { $($key: self.$key.map(trimmed),)* ..MailRoute::default() }
            }
        }

        /// The flags that say where mail is read, for a hint.
        pub(crate) const MAIL_FLAGS: &str =
            concat!("--imap, ", $("--", stringify!($key), ", ",)* "--maildir");

        pub(super) const fn newest_version(mut version: u32) -> u32 {
            $(if version < $since {
                version = $since;
            })*
            version
        }
    };
}

crate::url_routes!(keys_and_flags);

impl MailRoute {
    /// The key and the URL of the provider, if it is one of the `url_routes`.
    pub(crate) fn url(&self) -> Option<(&'static str, &String)> {
        self.urls().next().map(|given| (given.keys[1], given.url))
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
