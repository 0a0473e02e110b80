//! Where a secret is kept, as the configuration says it.

use serde::{Deserialize, Serialize};

/// Where a secret is kept. The secret itself has no place in the configuration.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SecretHandle {
    Keyring(String),
    Command(Vec<String>),
}

impl SecretHandle {
    pub const FORMS: &str = "Write secret = { keyring = \"NAME\" } or secret = { command = \
                         [\"/usr/bin/pass\", \"show\", \"NAME\"] }.";

    pub(super) fn forms(key: &str) -> String {
        Self::FORMS.replace("secret", key)
    }

    pub fn command(&self) -> Option<&[String]> {
        match self {
            Self::Keyring(_) => None,
            Self::Command(words) => Some(words),
        }
    }
}

impl<'de> Deserialize<'de> for SecretHandle {
    /// Serde's own errors quote the value, which here could be a password typed in the wrong place.
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(remote = "SecretHandle", rename_all = "snake_case")]
        enum Quoting {
            Keyring(String),
            Command(Vec<String>),
        }
        Quoting::deserialize(deserializer).map_err(|_| {
            let forms = Self::FORMS;
            serde::de::Error::custom(format!("`secret` says where the password is kept. {forms}"))
        })
    }
}

impl std::fmt::Display for SecretHandle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Keyring(key) => write!(formatter, "keyring entry {key}"),
            Self::Command(command) => write!(formatter, "command {}", command_line(command)),
        }
    }
}

pub(crate) fn command_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
