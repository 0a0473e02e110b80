//! A stored grant, and the access token that comes of it.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use corr_core::config::{AccountConfig, Consent, Hosted, OAuth, Scope};
use corr_core::route::SecretSource;
use corr_core::{Code, Error, Result};
use corr_local::Home;
use corr_local::secrets::{Handle, Store};
use corr_local::turn::Turn;
use parking_lot::Mutex;
use secrecy::zeroize::Zeroizing;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use tokio::sync::RwLock;

use crate::authority::Authority;
use crate::tokens::{Registration, Tokens, secret};

/// Of what the store holds.
const VERSION: u32 = 1;
/// A token is renewed this long before its end, or halfway if it is short-lived.
const MARGIN: Duration = Duration::from_mins(2);
/// How long another process may keep a grant to itself.
const PATIENCE: Duration = Duration::from_mins(3);

/// Every use of one stored grant in this process shares its token and its turns.
static SLOTS: Mutex<Vec<Weak<Slot>>> = Mutex::new(Vec::new());
/// Each change to a grant holds a share.
static CHANGING: RwLock<()> = RwLock::const_new(());

/// Waits until no grant is between the vendor and the store, and lets none be while it is held.
pub async fn settled() -> impl Send {
    CHANGING.write().await
}

pub fn store_of(hosted: &Hosted) -> Store {
    hosted.grant_helper.clone().map_or(Store::Keyring, Store::Helper)
}

#[derive(Clone)]
pub struct Grant {
    pub(crate) client: Arc<Registration>,
    pub(crate) consent: Consent,
    slot: Arc<Slot>,
}

struct Slot {
    store: Store,
    key: String,
    lock: PathBuf,
    /// Held during a change. It has a rotated grant that the store has not taken yet.
    unsaved: tokio::sync::Mutex<Option<Stored>>,
    latest: Mutex<Latest>,
}

#[derive(Default)]
struct Latest {
    renewals: u64,
    outcome: Option<Result<Access>>,
}

#[derive(Clone)]
struct Access {
    token: SecretString,
    /// By the wall clock, which also runs while the machine sleeps.
    until: Option<SystemTime>,
    is_renewable: bool,
}

/// What the store holds, as JSON.
#[derive(Clone, Deserialize)]
struct Stored {
    #[serde(deserialize_with = "secret")]
    token: Option<SecretString>,
    /// Whether `token` is a refresh token. Otherwise it is the only access token there will be.
    refreshes: bool,
    /// The `scope` parameter that was sent.
    asked: String,
    granted: String,
}

/// The first grants stated no version.
#[derive(Deserialize)]
struct Stated {
    version: Option<u32>,
}

impl Stored {
    fn text(&self) -> SecretString {
        #[derive(Serialize)]
        struct Exposed<'a> {
            version: u32,
            token: Option<&'a str>,
            refreshes: bool,
            asked: &'a str,
            granted: &'a str,
        }
        let Self { token, refreshes, asked, granted } = self;
        let token = token.as_ref().map(ExposeSecret::expose_secret);
        let exposed = Exposed { version: VERSION, token, refreshes: *refreshes, asked, granted };
        let text = serde_json::to_string(&exposed);
        Zeroizing::new(text.unwrap_or_default()).as_str().into()
    }
}

impl Access {
    fn new(tokens: &Tokens, is_renewable: bool) -> Self {
        let lifetime = tokens.lifetime().filter(|_| is_renewable);
        let usable = lifetime.map(|lifetime| lifetime.saturating_sub(MARGIN).max(lifetime / 2));
        let until = usable.and_then(|usable| SystemTime::now().checked_add(usable));
        Self { token: tokens.access_token.clone().unwrap_or_default(), until, is_renewable }
    }
}

impl Grant {
    /// Touches neither the store nor the network.
    pub fn new(home: &Home, name: &str, config: &AccountConfig, consent: Consent) -> Result<Self> {
        let hosted = config.hosted.as_ref().ok_or_else(|| Error::usage("it is at no vendor"))?;
        let client = Arc::new(Registration {
            account: name.to_owned(),
            authority: Authority::of(hosted)?,
            id: hosted.client_id.clone().unwrap_or_default(),
            secret: hosted.client_secret.as_ref().map(Handle::from),
        });
        let (store, key) = (store_of(hosted), config.grant_key(name, hosted, consent));
        let mut slots = SLOTS.lock();
        slots.retain(|slot| slot.strong_count() > 0);
        let mut known = slots.iter().filter_map(Weak::upgrade);
        let slot = known.find(|slot| slot.key == key && slot.store == store).unwrap_or_else(|| {
            let (lock, (unsaved, latest)) =
                (home.state.join("locks").join(&key), Default::default());
            let slot = Arc::new(Slot { store, key, lock, unsaved, latest });
            slots.push(Arc::downgrade(&slot));
            slot
        });
        Ok(Self { client, consent, slot })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.slot, &other.slot)
    }

    /// Refuses a grant that is missing, or was given for less than is needed now.
    pub async fn covers(&self, scopes: &[Scope]) -> Result<()> {
        let stored = {
            let _turn = self.slot.unsaved.lock().await;
            self.load().await?.ok_or_else(|| self.missing())?
        };
        self.client.authority.uncovered(&stored.granted, scopes).map_or(Ok(()), |scope| {
            let message =
                format!("the sign-in does not let corr {} ({})", scope.reason, scope.name);
            Err(self.sign_in_needed(message))
        })
    }

    pub async fn delete(&self) -> Result<()> {
        self.take().await.map(drop)
    }

    /// Deletes the grant and revokes it. Says what the person must do if the vendor still has it.
    pub async fn sign_out(&self) -> Result<Option<String>> {
        let Some(token) = self.take().await? else { return Ok(None) };
        let Authority { vendor, dialect: OAuth { consents_page, .. }, .. } = self.client.authority;
        Ok((!self.client.revoke(&token).await).then(|| {
            format!("{} still has your consent. Withdraw it at {consents_page}.", vendor.name())
        }))
    }

    async fn take(&self) -> Result<Option<SecretString>> {
        let mut unsaved = self.slot.unsaved.lock().await;
        let _turn = Turn::take(&self.slot.lock, PATIENCE).await?;
        self.slot.latest.lock().outcome = None;
        let stored = unsaved.take().or(self.load().await.ok().flatten());
        let deleted = self.slot.store.delete(&self.slot.key).await;
        deleted.map_err(|cause| Error::local("delete the grant", cause))?;
        Ok(stored.and_then(|stored| stored.token))
    }

    /// Fails where a new grant could not be kept.
    pub(crate) async fn probe(&self) -> Result<()> {
        self.load().await.map(drop)
    }

    /// Puts a new grant in the place of any old one.
    pub(crate) async fn adopt(self, tokens: Tokens, asked: String) -> Result<()> {
        to_the_end(async move {
            let mut unsaved = self.slot.unsaved.lock().await;
            let _turn = Turn::take(&self.slot.lock, PATIENCE).await?;
            let refresh = tokens.refresh_token.clone();
            let refresh = refresh.filter(|_| !self.client.authority.is_confidential());
            let access = Access::new(&tokens, refresh.is_some());
            let granted = tokens.scope.unwrap_or_else(|| asked.clone());
            let token = refresh.or(tokens.access_token);
            self.save(&Stored { token, refreshes: access.is_renewable, asked, granted }).await?;
            *unsaved = None;
            self.slot.latest.lock().outcome = Some(Ok(access));
            Ok(())
        })
        .await
    }

    /// A token that still holds, or a failure that came after `renewals`.
    fn at_hand(&self, renewals: u64) -> Option<Result<SecretString>> {
        let latest = self.slot.latest.lock();
        let is_new = latest.renewals != renewals;
        match latest.outcome.as_ref()? {
            Ok(access) if is_new || access.until.is_none_or(|until| SystemTime::now() < until) => {
                Some(Ok(access.token.clone()))
            }
            Err(error) if is_new => Some(Err(error.clone())),
            _ => None,
        }
    }

    /// The store is read each time, since another process may have rotated the grant.
    async fn refresh(&self, unsaved: &mut Option<Stored>) -> Result<Access> {
        let _turn = Turn::take(&self.slot.lock, PATIENCE).await?;
        if let Some(rotated) = unsaved {
            self.save(rotated).await?;
            *unsaved = None;
        }
        let stored = self.load().await?.ok_or_else(|| self.missing())?;
        let token = stored.token.clone().ok_or_else(|| self.missing())?;
        if !stored.refreshes {
            return Ok(Access { token, until: None, is_renewable: false });
        }
        let mut fields =
            vec![("grant_type", "refresh_token"), ("refresh_token", token.expose_secret())];
        if self.client.authority.dialect.refreshes_by_scope {
            fields.push(("scope", &stored.asked));
        }
        let tokens = self.client.ask(&fields).await?;
        let next = tokens.refresh_token.clone();
        if let Some(next) = next.filter(|next| next.expose_secret() != token.expose_secret()) {
            // The old one may be dead by now, so nothing goes on until the new one is safe.
            self.save(unsaved.insert(Stored { token: Some(next), ..stored })).await?;
            *unsaved = None;
        }
        Ok(Access::new(&tokens, true))
    }

    /// What cannot be read as a grant stays in the store until the person signs out.
    async fn load(&self) -> Result<Option<Stored>> {
        let text = self.slot.store.get(&self.slot.key).await;
        let text = text.map_err(|cause| self.store_failed("read", &cause))?;
        let Some(text) = text else { return Ok(None) };
        let (text, account) = (text.expose_secret(), &self.client.account);
        let stated = serde_json::from_str::<Stated>(text).ok();
        let version = stated.map(|stated| stated.version.unwrap_or(VERSION));
        let (cause, hint) = match serde_json::from_str(text) {
            Ok(stored) if version == Some(VERSION) => return Ok(Some(stored)),
            _ if version > Some(VERSION) => {
                ("was written by a newer corr", "Update corr. The grant was not changed.".into())
            }
            _ => {
                ("is damaged", format!("Run `corr logout {account}`, then `corr login {account}`."))
            }
        };
        let message = format!("the grant of account {account}, entry {}, {cause}", self.slot.key);
        Err(Error::new(Code::SignInNeeded, message).hint(hint))
    }

    async fn save(&self, stored: &Stored) -> Result<()> {
        let saved = self.slot.store.set(&self.slot.key, &stored.text()).await;
        saved.map_err(|cause| self.store_failed("store", &cause))
    }

    fn store_failed(&self, action: &str, cause: &str) -> Error {
        let account = &self.client.account;
        let hint = match self.slot.store {
            Store::Keyring => format!(
                "Start and unlock the keyring. On a machine without one, run `corr account connect \
                 {account} --grant-helper COMMAND`, as docs/sign-in.md shows."
            ),
            Store::Helper(_) => "Run the account's --grant-helper yourself to see why.".into(),
        };
        let message = format!("cannot {action} the grant of account {account}: {cause}");
        Error::new(Code::SignInNeeded, message).hint(hint)
    }

    fn missing(&self) -> Error {
        self.sign_in_needed(format!("account {} is not signed in", self.client.account))
    }

    fn sign_in_needed(&self, message: String) -> Error {
        let hint = format!("Run `corr login {}`.", self.client.account);
        Error::new(Code::SignInNeeded, message).hint(hint)
    }
}

/// Goes on when the caller hangs up, and holds the daemon until it is done.
async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let work = tokio::spawn(async {
        let _changing = CHANGING.read().await;
        work.await
    });
    work.await.map_err(|_| Error::new(Code::Internal, "the sign-in was cut short"))?
}

#[async_trait]
impl SecretSource for Grant {
    async fn reveal(&self) -> Result<SecretString> {
        let renewals = self.slot.latest.lock().renewals;
        if let Some(token) = self.at_hand(renewals) {
            return token;
        }
        let grant = self.clone();
        to_the_end(async move {
            let mut unsaved = grant.slot.unsaved.lock().await;
            if let Some(shared) = grant.at_hand(renewals) {
                return shared;
            }
            let outcome = grant.refresh(&mut unsaved).await;
            let mut latest = grant.slot.latest.lock();
            *latest = Latest { renewals: latest.renewals + 1, outcome: Some(outcome.clone()) };
            outcome.map(|access| access.token)
        })
        .await
    }

    /// [`Self::renew`] has dropped the token, and knew which.
    fn refused(&self) {}

    fn is_token(&self) -> bool {
        true
    }

    fn renew(&self, refused: &SecretString) -> bool {
        // A late refusal of an old token must not cost the new one.
        let is_refused = |outcome: &mut Result<Access>| {
            outcome.as_ref().is_ok_and(|a| a.token.expose_secret() == refused.expose_secret())
        };
        let dropped = self.slot.latest.lock().outcome.take_if(is_refused);
        !matches!(dropped, Some(Ok(Access { is_renewable: false, .. })))
    }
}
