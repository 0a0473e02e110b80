//! An account's standing at Outlook Web: signing in and out, and renewing without the person.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use corr_core::browser::{Stage, Step};
use corr_core::config::AccountConfig;
use corr_core::mail::Address;
use corr_core::route::SecretSource;
use corr_core::{Code, Error, Result, digest};
use corr_local::Home;
use parking_lot::{Mutex, MutexGuard};
use secrecy::SecretString;
use serde_json::json;
use url::Url;

use crate::attempt::{Attempt, StopOnDrop, over};
use crate::authorization::Authorization;
use crate::pipe::Pipe;
use crate::profile::Profile;
use crate::visit::{self, Mode, Relay, Visit};

/// How long a browser gets to save its cookies.
const GRACE: Duration = Duration::from_secs(30);

/// By profile, since an account's providers are made anew whenever its settings change.
static STATES: Mutex<BTreeMap<Profile, State>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct State {
    authorization: Option<Authorization>,
    is_refused: bool,
    latest: Option<Arc<Attempt>>,
}

#[derive(Clone)]
pub struct Session {
    name: String,
    addresses: Vec<String>,
    origin: Url,
    program: Option<PathBuf>,
    profile: Profile,
}

fn states() -> MutexGuard<'static, BTreeMap<Profile, State>> {
    STATES.lock()
}

/// Returns once no browser runs.
pub async fn close_all() {
    let attempts: Vec<_> = states().values().filter_map(|state| state.latest.clone()).collect();
    for attempt in attempts {
        attempt.end().await;
    }
}

impl Session {
    /// `None` for an account on another route. It touches no file and starts nothing.
    pub fn of(home: &Home, name: &str, config: &AccountConfig) -> Option<Self> {
        let hosted = config.hosted.as_ref()?;
        let (origin, program) = (hosted.outlook_origin()?, hosted.browser.clone());
        let addresses: Vec<_> = config.identities().ok()?.iter().map(Address::key).collect();
        // Another person never finds the profile; another name for the account does.
        let key = digest::short_hash(16, [&config.id(name), addresses.first()?]);
        Some(Self {
            name: name.into(),
            addresses,
            origin,
            program,
            profile: Profile::new(home, &key),
        })
    }

    pub fn shares_profile(&self, other: &Self) -> bool {
        self.profile == other.profile
    }

    fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        work(states().entry(self.profile.clone()).or_default())
    }

    fn advised(&self, error: Error) -> Error {
        if error.hint.is_some() {
            error
        } else {
            error.hint(format!("Run `corr login {}`.", self.name))
        }
    }

    pub async fn step(&self, step: Step) -> Result<Stage> {
        self.take(step).await.map_err(|error| self.advised(error))
    }

    async fn take(&self, step: Step) -> Result<Stage> {
        let known = |id: String| {
            self.with(|state| state.latest.clone()).filter(|known| known.id == id).ok_or_else(over)
        };
        let (attempt, stage) = match step {
            Step::Window { display } => {
                let window = StopOnDrop(self.with(|it| self.begin(it, |_| Mode::Window(display))));
                return window.0.outcome().await.map(|()| Stage::SignedIn);
            }
            Step::Relay => {
                let attempt = self.with(|state| self.begin(state, Mode::Relay)).id.clone();
                return Ok(Stage::Begun { attempt });
            }
            Step::End { attempt } => {
                known(attempt)?.end().await;
                return Ok(Stage::Unchanged);
            }
            Step::Look { attempt, seen } => {
                let attempt = known(attempt)?;
                (attempt.clone(), attempt.look(seen).await)
            }
            Step::Send { attempt, control, event } => {
                let attempt = known(attempt)?;
                (attempt.clone(), attempt.send(control, event).await)
            }
        };
        match stage {
            Some(stage) => stage,
            None => attempt.outcome().await.map(|()| Stage::SignedIn),
        }
    }

    /// Closes the browser, forgets the authorization and removes the profile.
    pub async fn sign_out(&self) -> Result<()> {
        // First, so that no renewal begins.
        self.profile.mark_signed_out();
        if let Some(attempt) = states().remove(&self.profile).and_then(|state| state.latest) {
            attempt.stop.notify_one();
        }
        self.profile.remove().await
    }

    /// Starts a visit in place of any other.
    fn begin(&self, state: &mut State, mode: impl FnOnce(Relay) -> Mode) -> Arc<Attempt> {
        let (attempt, mode, report) = Attempt::new(mode);
        if let Some(earlier) = state.latest.replace(attempt.clone()) {
            earlier.stop.notify_one();
        }
        let (session, own) = (self.clone(), attempt.clone());
        tokio::spawn(async move { report.send(Some(session.visit(&own, mode).await)).ok() });
        attempt
    }

    async fn visit(&self, attempt: &Attempt, mode: Mode) -> Result<()> {
        let turn = tokio::select! {
            biased;
            () = attempt.stop.notified() => return Err(over()),
            turn = self.profile.turn() => turn?,
        };
        let display = if let Mode::Window(display) = &mode { Some(display) } else { None };
        let (browser, pipes) = self.profile.start(turn, self.program.as_deref(), display).await?;
        let (pipe, paused) = Pipe::open(pipes)?;
        let visit = Visit { pipe: &pipe, account: &self.name, origin: &self.origin };
        let outcome = tokio::select! {
            found = visit.run(mode, paused) => found.and_then(|found| self.keep(attempt, found)),
            () = attempt.stop.notified() => Err(over()),
        };
        if outcome == Err(visit::ended()) {
            self.profile.mark_signed_out();
        }
        pipe.tell(None, "Browser.close", json!({}));
        browser.end_within(if outcome.is_ok() { GRACE } else { GRACE / 10 }).await;
        outcome
    }

    fn keep(&self, attempt: &Attempt, authorization: Authorization) -> Result<()> {
        if authorization.address().is_some_and(|address| !self.addresses.contains(&address)) {
            let message = "the browser is signed in to another mailbox than the account's";
            return Err(Error::new(Code::SignInNeeded, message).hint(format!(
                "Run `corr logout {0}` and sign in as {1}. If that is an alias, give the account \
                 the mailbox's main address too.",
                self.name, self.addresses[0]
            )));
        }
        self.with(|state| {
            // A sign-out may have come between.
            state.latest.as_ref().filter(|latest| latest.id == attempt.id).ok_or_else(over)?;
            (state.authorization, state.is_refused) = (Some(authorization), false);
            self.profile.mark_signed_in()
        })
    }

    fn current(&self, state: &State) -> Option<SecretString> {
        let usable = |known: &&Authorization| known.origin == self.origin && !state.is_refused;
        Some(state.authorization.as_ref().filter(usable)?.field.clone())
    }

    /// The renewal to wait for, which all callers share.
    fn renewal(&self, state: &mut State) -> Result<Arc<Attempt>> {
        let signed_out =
            Error::new(Code::SignInNeeded, "the account is not signed in to Outlook Web");
        match &state.latest {
            Some(latest) if latest.serves_as_renewal() => Ok(latest.clone()),
            Some(login) if login.is_running() => Err(signed_out),
            _ if self.profile.is_signed_in() => Ok(self.begin(state, |_| Mode::Renewal)),
            _ => Err(signed_out),
        }
    }
}

#[async_trait]
impl SecretSource for Session {
    async fn reveal(&self) -> Result<SecretString> {
        let renewal =
            match self.with(|state| self.current(state).ok_or_else(|| self.renewal(state))) {
                Ok(field) => return Ok(field),
                Err(renewal) => renewal,
            };
        let renewed = async {
            renewal?.outcome().await?;
            self.with(|state| self.current(state)).ok_or_else(visit::ended)
        };
        renewed.await.map_err(|error| self.advised(error))
    }

    /// A new authorization that is refused is kept, until the next request finds it refused too.
    fn refused(&self) {}

    fn is_token(&self) -> bool {
        true
    }

    fn renew(&self, refused: &SecretString) -> bool {
        self.with(|state| {
            state.is_refused |= state.authorization.as_ref().is_some_and(|known| known.is(refused));
        });
        true
    }

    fn origin(&self) -> Option<&Url> {
        Some(&self.origin)
    }

    fn companions(&self, secret: &SecretString) -> Vec<(&'static str, SecretString)> {
        self.with(|state| {
            let known = state.authorization.as_ref().filter(|known| known.is(secret));
            known.map(|known| known.companions.clone()).unwrap_or_default()
        })
    }
}
