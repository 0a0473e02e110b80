//! What the guard needs from the machine that it runs on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::tz::TimeZone;
use secrecy::SecretString;

use crate::Result;
use crate::account::Account;
use crate::browser::{Stage, Step};
use crate::calendar::ports::CalendarFormat;
use crate::config::{AccountConfig, Config, Consent, Hosted, Scope};
use crate::guard::Approved;
use crate::mail::File;
use crate::mail::ports::MailFormat;
use crate::monitor::{Monitor, Monitoring, Monitors};
use crate::policy::{Overlay, Policy};
use crate::store::Store;

/// What the settings files say.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub config: Config,
    pub policy: Policy,
    pub overlay: Overlay,
    pub monitors: Monitors,
}

/// The settings in force, with each account joined to its providers.
pub struct Setup {
    pub settings: Settings,
    pub accounts: Vec<Arc<Account>>,
}

#[derive(Debug, Clone)]
pub enum SettingsChange {
    AddAccount {
        name: String,
        account: Box<AccountConfig>,
    },
    /// Gives an account the calendars, address books, vendor and secret of `account`.
    Connect {
        name: String,
        account: Box<AccountConfig>,
    },
    RenameAccount {
        from: String,
        to: String,
    },
    RemoveAccount {
        name: String,
    },
    /// Sets or removes `chat = true` in the account's section of the policy.
    Chat {
        name: String,
        is_enabled: bool,
    },
    /// Replaces the monitor of the account with this id, unless it is no longer `before`.
    Monitor {
        account: String,
        before: Option<Box<Monitor>>,
        after: Option<Box<Monitor>>,
    },
    Overlay(Overlay),
}

#[derive(Debug, Clone, serde::Serialize)]
pub struct Paths {
    pub config: PathBuf,
    pub policy: PathBuf,
    /// The overlay of "always allow this" answers.
    pub always: PathBuf,
    pub state: PathBuf,
}

pub trait SettingsFiles: Send + Sync {
    /// The settings as they are on disk now. An unchanged account keeps its connections.
    fn current(&self) -> Result<Arc<Setup>>;
    /// The account on connections of its own, with its secret not yet fetched.
    fn afresh(&self, account: &Account) -> Result<Account>;
    /// Refuses what `apply` would refuse, and changes nothing.
    fn check(&self, change: &SettingsChange) -> Result<()>;
    fn apply(&self, change: &SettingsChange, approved: &Approved) -> Result<()>;
    fn paths(&self) -> Paths;
    fn grants(&self) -> &dyn Grants;
}

/// OAuth grants and the other secrets that accounts keep in the secret store.
#[async_trait]
pub trait Grants: Send + Sync {
    /// Listens for the vendor's redirect. Gives the attempt's id and the consent page's URL.
    async fn begin(
        &self,
        account: &Account,
        consent: Consent,
        scopes: Vec<Scope>,
        port: Option<u16>,
    ) -> Result<(String, String)>;
    /// Waits for the person's consent, and stores the grant.
    async fn finish(&self, attempt: &str) -> Result<()>;
    /// Takes a step of signing in within the account's own browser.
    async fn browse(&self, account: &Account, step: Step) -> Result<Stage>;
    /// Refuses a grant that is missing or does not cover these scopes.
    async fn check(&self, account: &Account, consent: Consent, scopes: &[Scope]) -> Result<()>;
    /// Says what is left for the person to do.
    async fn sign_out(&self, account: &Account) -> Result<Vec<String>>;
    async fn keep_client_secret(
        &self,
        hosted: &Hosted,
        secret: &SecretString,
        approved: &Approved,
    ) -> Result<()>;
    /// Deletes what the account had at its vendor and no longer uses.
    async fn discard(
        &self,
        before: &Account,
        after: Option<&AccountConfig>,
        approved: &Approved,
    ) -> Result<()>;
}

#[async_trait]
pub trait Machine: Send + Sync {
    /// The path with `~` and every symbolic link resolved.
    fn resolve(&self, path: &Path) -> Result<PathBuf>;
    /// Whether a resolved path is one of this program's own settings or state.
    fn is_own(&self, path: &Path) -> bool;
    /// A regular file's resolved path and bytes.
    async fn read_file(&self, path: &Path, most_bytes: usize) -> Result<(PathBuf, Vec<u8>)>;
    /// Saves a file under `name` or, if that is taken, a similar one.
    async fn save_file(
        &self,
        folder: &Path,
        name: &str,
        bytes: Vec<u8>,
        approved: &Approved,
    ) -> Result<PathBuf>;
    /// A document's text, read in a sandbox.
    async fn document_text(&self, file: File) -> Result<String>;
    /// The zone that a caller's `TZ` variable means, or without one the machine's.
    fn time_zone(&self, variable: Option<&str>) -> TimeZone;
    fn has_desktop(&self) -> bool;
    /// Asks the person in a native dialog. `None` when nobody answered.
    async fn confirm(&self, title: &str, text: &str, timeout: Duration) -> Option<bool>;
}

pub struct Host {
    pub settings: Arc<dyn SettingsFiles>,
    pub store: Arc<dyn Store>,
    pub machine: Arc<dyn Machine>,
    pub monitoring: Arc<dyn Monitoring>,
    pub format: Arc<dyn MailFormat>,
    pub calendar_format: Arc<dyn CalendarFormat>,
}
