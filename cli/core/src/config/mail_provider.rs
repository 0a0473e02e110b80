//! What the settings know about each of the `mail_providers`.

use crate::route::{IMAP, Protocol};

#[derive(Debug)]
pub struct MailProvider {
    /// `mail` and its own key.
    pub(super) keys: [&'static str; 2],
    /// What people call it.
    pub name: &'static str,
    /// The first version of the configuration with its key. A new key takes the next number, so
    /// that an older corr asks to be updated.
    pub(super) since: u32,
    pub(crate) at: At,
    /// The words after its key in the list.
    abilities: &'static [&'static str],
}

/// The kind of place that a provider's key and flag name.
#[derive(Debug, Clone, Copy)]
pub(crate) enum At {
    /// A server with a protocol of its own, which gets the account's password within TLS.
    Socket(Protocol),
    /// A server that gets the account's password over HTTPS.
    Https,
    /// A folder on this machine, which needs no password.
    Folder,
}

macro_rules! facts {
    ($($(#[$help:meta])* $key:ident $(, $ability:ident)* {
        name: $name:literal, since: $since:literal, at: $at:ident $(($protocol:expr))?, make: $($make:tt)*
    })*) => {
        /// Each provider under its key.
        pub(super) struct ByKey {
            $(pub(super) $key: MailProvider,)*
        }

        pub(super) const BY_KEY: ByKey = ByKey {
            $($key: MailProvider {
                keys: ["mail", stringify!($key)],
                name: $name,
                since: $since,
                at: At::$at $(($protocol))?,
                abilities: &[$(stringify!($ability)),*],
            },)*
        };

        impl MailProvider {
            const ALL: &[Self] = &[$(BY_KEY.$key),*];
            /// The flags that say where mail is read, for a hint.
            pub(crate) const FLAGS: &str =
                concat!($(", --", stringify!($key),)*).split_at(", ".len()).1;

            pub(super) const fn newest_version(mut version: u32) -> u32 {
                $(if version < $since {
                    version = $since;
                })*
                version
            }
        }
    };
}

crate::mail_providers!(facts);

impl MailProvider {
    pub(crate) fn with_key(key: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|provider| provider.key() == key)
    }

    /// The flags of those that an index can speed up, for a hint.
    pub fn indexed_flags() -> Vec<String> {
        let indexed = Self::ALL.iter().filter(|provider| provider.abilities.contains(&"indexed"));
        indexed.map(|provider| format!("--{}", provider.key())).collect()
    }

    pub fn key(&self) -> &'static str {
        self.keys[1]
    }

    pub(super) fn sends(&self) -> bool {
        self.abilities.contains(&"sends")
    }
}
