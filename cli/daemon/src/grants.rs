//! Signing in and out, and what accounts keep in the secret store.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use corr_browser::Session;
use corr_core::account::Account;
use corr_core::browser::{Stage, Step};
use corr_core::config::{AccountConfig, Consent, Hosted, Scope, SecretHandle};
use corr_core::guard::Approved;
use corr_core::host::Grants;
use corr_core::{Code, Error, Result, digest, limits};
use corr_local::secrets::{NO_KEYRING, Store};
use corr_oauth::{Attempt, Grant, store_of};
use parking_lot::{Mutex, MutexGuard};
use secrecy::SecretString;

use crate::accounts::Accounts;

const MOST_ATTEMPTS: usize = 16;
/// How long an attempt keeps its port when the caller that began it never comes to wait for it.
const UNCLAIMED: Duration = Duration::from_mins(1);

#[derive(Clone, Default)]
pub(crate) struct Attempts(Arc<Mutex<HashMap<String, Attempt>>>);

impl Attempts {
    fn all(&self) -> MutexGuard<'_, HashMap<String, Attempt>> {
        self.0.lock()
    }
}

impl Accounts {
    fn grants_of(&self, name: &str, config: &AccountConfig) -> Result<Vec<Grant>> {
        let consents = config.hosted.iter().flat_map(Hosted::consents);
        consents.map(|consent| Grant::new(&self.home, name, config, consent)).collect()
    }
}

/// The entries that hold a vendor's token or a client's secret, where they are this program's.
fn entries(config: &AccountConfig) -> Vec<(&SecretHandle, Store, &str)> {
    let Some(hosted) = &config.hosted else { return Vec::new() };
    let handles = [&hosted.token, &hosted.client_secret].into_iter().flatten();
    let entries = handles.filter_map(|handle| match handle {
        SecretHandle::Keyring(key) => Some((handle, Store::Keyring, key.as_str())),
        SecretHandle::Command(_) => Some((handle, store_of(hosted), hosted.key_at_helper()?)),
    });
    entries.collect()
}

#[async_trait]
impl Grants for Accounts {
    async fn begin(
        &self,
        account: &Account,
        consent: Consent,
        scopes: Vec<Scope>,
        port: Option<u16>,
    ) -> Result<(String, String)> {
        limits::check("sign-ins at once", self.attempts.all().len() + 1, MOST_ATTEMPTS)?;
        let grant = Grant::new(&self.home, &account.name, &account.config, consent)?;
        let attempt = Attempt::begin(grant, &account.config, scopes, port).await?;
        let (id, url) = (digest::random(20), attempt.url());
        self.attempts.all().insert(id.clone(), attempt);
        let (attempts, unclaimed) = (self.attempts.clone(), id.clone());
        tokio::spawn(async move {
            tokio::time::sleep(UNCLAIMED).await;
            attempts.all().remove(&unclaimed);
        });
        Ok((id, url.into()))
    }

    async fn finish(&self, attempt: &str) -> Result<()> {
        let attempt = self.attempts.all().remove(attempt).ok_or_else(|| {
            Error::new(Code::SignInNeeded, "that sign-in is over").hint("Run `corr login` again.")
        })?;
        attempt.finish().await
    }

    async fn browse(&self, Account { name, config, .. }: &Account, step: Step) -> Result<Stage> {
        let session = Session::of(&self.home, name, config);
        session.ok_or_else(|| Error::usage("that account is not on Outlook Web"))?.step(step).await
    }

    async fn check(&self, account: &Account, consent: Consent, scopes: &[Scope]) -> Result<()> {
        Grant::new(&self.home, &account.name, &account.config, consent)?.covers(scopes).await
    }

    async fn sign_out(&self, Account { name, config, .. }: &Account) -> Result<Vec<String>> {
        let work = async {
            let mut notes = Vec::new();
            if let Some(session) = Session::of(&self.home, name, config) {
                session.sign_out().await?;
            }
            for grant in self.grants_of(name, config)? {
                notes.extend(grant.sign_out().await?);
            }
            // A client's secret signs nobody in, and Google does not show it a second time.
            let token = config.hosted.as_ref().and_then(|hosted| hosted.token.as_ref());
            for handle in config.secret.iter().chain(token) {
                match handle {
                    SecretHandle::Keyring(key) => (Store::Keyring.delete(key).await)
                        .map_err(|cause| Error::local("delete the keyring entry", cause))?,
                    SecretHandle::Command(_) => notes.push(
                        "The account's own command can still sign it in. Remove the secret there."
                            .into(),
                    ),
                }
            }
            notes
                .extend(token.map(|_| "The token works until you revoke it at the vendor.".into()));
            notes.dedup();
            Ok(notes)
        };
        let outcome = work.await;
        self.disconnect(name)?;
        outcome
    }

    async fn keep_client_secret(
        &self,
        hosted: &Hosted,
        secret: &SecretString,
        _: &Approved,
    ) -> Result<()> {
        let key = match &hosted.client_secret {
            Some(SecretHandle::Keyring(key)) => key,
            _ => hosted.key_at_helper().unwrap_or_default(),
        };
        store_of(hosted).set(key, secret).await.map_err(|cause| {
            Error::new(Code::SignInNeeded, format!("cannot store the client's secret: {cause}"))
                .hint(
                    "Start and unlock the keyring, or give a working --grant-helper, as \
                 docs/sign-in.md shows.",
                )
        })
    }

    async fn discard(
        &self,
        before: &Account,
        after: Option<&AccountConfig>,
        _: &Approved,
    ) -> Result<()> {
        let nothing = AccountConfig::default();
        let (name, after) = (&before.name, after.unwrap_or(&nothing));
        let kept_grants = self.grants_of(name, after)?;
        let mut outcomes = Vec::new();
        let [old, new] = [&before.config, after].map(|it| Session::of(&self.home, name, it));
        if let Some(old) = old.filter(|old| !new.is_some_and(|new| new.shares_profile(old))) {
            outcomes.push(old.sign_out().await);
        }
        for grant in self.grants_of(name, &before.config)? {
            if !kept_grants.iter().any(|kept| kept.is_same(&grant)) {
                outcomes.push(grant.delete().await);
            }
        }
        for (handle, store, key) in entries(&before.config) {
            if after.handles().any(|(_, kept)| kept == handle) {
                continue;
            }
            let deleted = store.delete(key).await;
            outcomes.push(deleted.map_err(|cause| Error::local("delete an entry", cause)));
        }
        // A keyring that is absent holds no entry.
        let mut failures = outcomes.into_iter().filter_map(Result::err);
        failures.find(|error| !error.message.ends_with(NO_KEYRING)).map_or(Ok(()), Err)
    }
}
