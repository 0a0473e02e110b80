//! The index's key, and the one readable file, which says where that key comes from.

use std::num::NonZeroU32;

use aws_lc_rs::{hmac, pbkdf2};
use corr_core::route::SecretSource;
use corr_core::{Code, Error, Result, digest};
use corr_local::files;
use corr_local::secrets::Store;
use secrecy::zeroize::Zeroizing;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use crate::blocking;
use crate::site::Site;

/// It covers the segments too, and how text is cut into grams.
const VERSION: u64 = 1;
const FILE_BYTES: usize = 4096;
/// A password can be guessed, so each guess is made slow. This is OWASP's figure for SHA-256.
const ROUNDS: NonZeroU32 = NonZeroU32::new(600_000).unwrap();
const REBUILD: &str = "`corr index enable` builds it anew.";

#[derive(Clone)]
pub(crate) struct Key(hmac::Key);

impl Key {
    pub(crate) fn of(secret: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret))
    }

    pub(crate) fn derive(&self, purpose: &[u8]) -> hmac::Tag {
        hmac::sign(&self.0, purpose)
    }

    /// No file has this name, so no file has this key.
    fn check(&self) -> String {
        digest::short_hash(16, [self.derive(b"/check")])
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    /// It is random, and has an entry of its own.
    Keyring,
    /// It is derived from what the account's secret command prints.
    SecretCommand,
}

impl Origin {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Keyring => "keyring",
            Self::SecretCommand => "secret command",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    version: u64,
    pub(crate) key: Origin,
    salt: String,
    check: String,
}

impl Manifest {
    /// `None` if the index is off. `Conflict` says that it is lost, and may be made anew.
    pub(crate) fn read(site: &Site) -> Result<Option<Self>> {
        let path = site.manifest();
        if !path.exists() {
            return Ok(None);
        }
        let damaged = || lost(format!("{} is damaged", path.display()));
        let bytes = match files::read_regular(&path, FILE_BYTES) {
            Err(error) if error.code == Code::Limit => return Err(damaged()),
            read => read?.1,
        };
        let value: serde_json::Value = serde_json::from_slice(&bytes).map_err(|_| damaged())?;
        if value["version"].as_u64() > Some(VERSION) {
            let message = format!("{} was written by a newer corr", path.display());
            return Err(Error::new(Code::Config, message)
                .hint("Update corr, or remove the index with `corr index purge`."));
        }
        let manifest = Self::deserialize(value).ok().filter(|it| it.version == VERSION);
        manifest.ok_or_else(damaged).map(Some)
    }

    /// Makes a key: in the keyring if there is one, because nothing about that can be guessed.
    pub(crate) async fn create(site: &Site, secret: Option<&dyn SecretSource>) -> Result<()> {
        let random = SecretString::from(digest::random(51));
        let key = match (Store::Keyring.set(&site.entry(), &random).await, secret) {
            (Ok(()), _) => Origin::Keyring,
            (Err(_), Some(_)) => Origin::SecretCommand,
            (Err(cause), None) => {
                let message = format!("the index's key has nowhere to be kept: {cause}");
                return Err(Error::new(Code::Unsupported, message).hint(
                    "Start and unlock a keyring, or add the account with a --secret-command, from \
                     whose output the key is then derived. Searches work without an index.",
                ));
            }
        };
        let mut manifest =
            Self { version: VERSION, key, salt: digest::random(26), check: String::new() };
        manifest.check = manifest.fetch(site, secret).await?.check();
        files::private_dir(&site.folder)?;
        files::write_private(&site.manifest(), &serde_json::to_vec(&manifest).expect("plain data"))
    }

    pub(crate) async fn unlock(
        &self,
        site: &Site,
        secret: Option<&dyn SecretSource>,
    ) -> Result<Key> {
        let key = self.fetch(site, secret).await?;
        let changed = || lost(format!("the {} no longer gives the index's key", self.key.words()));
        (key.check() == self.check).then_some(key).ok_or_else(changed)
    }

    async fn fetch(&self, site: &Site, secret: Option<&dyn SecretSource>) -> Result<Key> {
        if self.key == Origin::Keyring {
            let kept = Store::Keyring.get(&site.entry()).await.map_err(|cause| {
                Error::new(Code::SignInNeeded, format!("the index's key cannot be read: {cause}"))
                    .hint("Start and unlock the keyring, or run `corr index purge`.")
            })?;
            let kept = kept.ok_or_else(|| lost("the keyring no longer has the index's key"))?;
            return Ok(Key::of(kept.expose_secret().as_bytes()));
        }
        let secret = secret.ok_or_else(|| lost("the account no longer has a secret command"))?;
        let (secret, salt) = (secret.reveal().await?, self.salt.clone());
        blocking(move || {
            let (password, mut key) = (secret.expose_secret().as_bytes(), Zeroizing::new([0; 32]));
            pbkdf2::derive(
                pbkdf2::PBKDF2_HMAC_SHA256,
                ROUNDS,
                salt.as_bytes(),
                password,
                &mut *key,
            );
            Ok(Key::of(&*key))
        })
        .await
    }
}

fn lost(why: impl Into<String>) -> Error {
    Error::new(Code::Conflict, why.into()).hint(REBUILD)
}
