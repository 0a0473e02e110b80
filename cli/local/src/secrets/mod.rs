//! Passwords, tokens and grants, which live in the system's keyring or behind a helper command, and in memory.

mod helper;
mod keyring;
mod parts;
mod store;

use async_trait::async_trait;
use corr_core::config::SecretHandle;
use corr_core::route::SecretSource;
use corr_core::{Code, Error, Result};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};

pub use self::keyring::{NO_KEYRING, NO_TOOL, enrol, forget, keyring_obstacle};
pub use self::store::Store;

/// Where a secret is kept. A handle is not itself secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Handle {
    /// The key of an entry in the system's keyring.
    Keyring(String),
    /// An absolute program and its arguments. The first line that it prints is the secret.
    Command(Vec<String>),
}

impl From<&SecretHandle> for Handle {
    fn from(handle: &SecretHandle) -> Self {
        match handle.clone() {
            SecretHandle::Keyring(key) => Self::Keyring(key),
            SecretHandle::Command(words) => Self::Command(words),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Password,
    Token,
    ClientSecret,
}

impl Kind {
    /// Its name, and the flag that gives a command for it.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Password => ("password", "--secret-command"),
            Self::Token => ("token", "--token-command"),
            Self::ClientSecret => ("client secret", "--client-secret-command"),
        }
    }
}

/// An account's secret: fetched when first needed, and kept until a server refuses it.
pub struct Secret {
    account: String,
    handle: Handle,
    kind: Kind,
    /// Held while fetching, so that many connections cause one prompt.
    turn: tokio::sync::Mutex<()>,
    latest: Mutex<Latest>,
}

#[derive(Default)]
struct Latest {
    fetches: u64,
    outcome: Option<Result<SecretString>>,
}

impl Secret {
    pub fn new(account: &str, handle: Handle) -> Self {
        Self::of(Kind::Password, account, handle)
    }

    pub fn of(kind: Kind, account: &str, handle: Handle) -> Self {
        let (turn, latest) = Default::default();
        Self { account: account.to_owned(), handle, kind, turn, latest }
    }

    async fn fetch(&self) -> Result<SecretString> {
        let (account, (what, flag)) = (&self.account, self.kind.words());
        let (fetched, hint) = match &self.handle {
            Handle::Keyring(key) => (
                keyring::read(key).await,
                format!(
                    "Run `corr login {account}`. On a machine without a keyring, add the account \
                     with {flag}."
                ),
            ),
            Handle::Command(words) => (
                helper::read(words).await,
                format!(
                    "Run the account's {flag} yourself to see why. It must print the {what} \
                     without needing a terminal."
                ),
            ),
        };
        // Unlike a password, these hold no space, and one is easily copied with them.
        let trim = |text: SecretString| match self.kind {
            Kind::Password => text,
            _ => text.expose_secret().trim().into(),
        };
        fetched.map(trim).map_err(|cause| {
            Error::new(Code::SignInNeeded, format!("no {what} for account {account}: {cause}"))
                .hint(hint)
        })
    }
}

#[async_trait]
impl SecretSource for Secret {
    async fn reveal(&self) -> Result<SecretString> {
        let fetches_before = self.latest.lock().fetches;
        let _turn = self.turn.lock().await;
        {
            let latest = self.latest.lock();
            // A failure is shared with those who waited for it, but not with later callers.
            let is_fresh = latest.fetches != fetches_before;
            if let Some(outcome) = latest.outcome.as_ref().filter(|kept| kept.is_ok() || is_fresh) {
                return outcome.clone();
            }
        }
        let outcome = self.fetch().await;
        let mut latest = self.latest.lock();
        *latest = Latest { fetches: latest.fetches + 1, outcome: Some(outcome.clone()) };
        outcome
    }

    fn refused(&self) {
        self.latest.lock().outcome = None;
    }

    fn is_token(&self) -> bool {
        self.kind == Kind::Token
    }
}

/// The first line of `text` as it is, spaces included, unless it is empty.
fn first_line(text: &str) -> Option<SecretString> {
    let line = text.trim_start_matches('\u{feff}').split(['\r', '\n']).next()?;
    (!line.is_empty()).then(|| line.into())
}
