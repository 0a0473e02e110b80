//! Joins each configured account to its providers, and keeps that in step with the files.

use std::path::Path;
use std::sync::Arc;

use corr_core::account::Account;
use corr_core::config::{AccountConfig, SecretHandle};
use corr_core::guard::Approved;
use corr_core::host::{Grants, Paths, SettingsChange, SettingsFiles, Setup};
use corr_core::limits::PEM_BYTES;
use corr_core::route::{Server, Trust};
use corr_core::{Code, Error, Result};
use corr_local::{Home, expand_home, files, secrets};
use corr_transport::Endpoint;
use parking_lot::Mutex;

use crate::grants::Attempts;
use crate::providers;
use crate::settings::{self, Texts};

pub(crate) struct Accounts {
    pub(crate) home: Home,
    pub(crate) attempts: Attempts,
    loaded: Mutex<Option<Loaded>>,
    /// Makes reading, editing and writing the files one step.
    editing: Mutex<()>,
}

struct Loaded {
    texts: Texts,
    setup: Arc<Setup>,
    /// What each account's certificate file held.
    trusts: Vec<Result<Trust>>,
}

impl Accounts {
    pub(crate) fn new(home: &Home) -> Result<Self> {
        if home.is_demo() {
            crate::sample::keep_fresh(&settings::sample_maildir(home), jiff::Timestamp::now())?;
        }
        let (attempts, loaded, editing) = Default::default();
        Ok(Self { home: home.clone(), attempts, loaded, editing })
    }

    /// Drops an account's warm connections, and the secrets that it has fetched.
    pub(crate) fn disconnect(&self, name: &str) -> Result<()> {
        let mut loaded = self.loaded.lock();
        let Some(Loaded { setup, .. }) = &mut *loaded else { return Ok(()) };
        let mut accounts = setup.accounts.clone();
        for account in accounts.iter_mut().filter(|account| account.name == name) {
            *account = Arc::new(self.afresh(account)?);
        }
        *setup = Arc::new(Setup { settings: setup.settings.clone(), accounts });
        Ok(())
    }
}

impl SettingsFiles for Accounts {
    fn current(&self) -> Result<Arc<Setup>> {
        let mut loaded = self.loaded.lock();
        let texts = Texts::read(&self.home)?;
        if let Some(known) = &*loaded
            && known.texts == texts
            && known
                .setup
                .accounts
                .iter()
                .zip(&known.trusts)
                .all(|(a, was)| trust(&a.config) == *was)
        {
            return Ok(known.setup.clone());
        }
        let settings = texts.parse(&self.home)?;
        let (mut accounts, mut trusts) = (Vec::new(), Vec::new());
        for (name, config) in &settings.config.accounts {
            let trust = trust(config);
            let mut before =
                loaded.iter().flat_map(|known| known.setup.accounts.iter().zip(&known.trusts));
            accounts.push(
                match before.find(|(a, was)| (&a.name, &a.config, *was) == (name, config, &trust)) {
                    Some((unchanged, _)) => unchanged.clone(),
                    None => Arc::new(join(&self.home, name, config, &trust)?),
                },
            );
            trusts.push(trust);
        }
        tracing::info!(accounts = accounts.len(), "settings loaded");
        let setup = Arc::new(Setup { settings, accounts });
        *loaded = Some(Loaded { texts, setup: setup.clone(), trusts });
        Ok(setup)
    }

    fn afresh(&self, Account { name, config, .. }: &Account) -> Result<Account> {
        join(&self.home, name, config, &trust(config))
    }

    fn check(&self, change: &SettingsChange) -> Result<()> {
        Texts::read(&self.home)?.changed(&self.home, change)?;
        let (SettingsChange::AddAccount { name, account }
        | SettingsChange::Connect { name, account }) = change
        else {
            return Ok(());
        };
        let trust = trust(account)?;
        for (keys, url) in account.servers() {
            Endpoint::new(Server::configured(keys, url)?, &trust)?;
        }
        // One that its provider refuses would keep every account from loading.
        join(&self.home, name, account, &Ok(trust))?;
        let is_new = matches!(change, SettingsChange::AddAccount { .. });
        let mail = account.mail.folder().filter(|_| is_new).map(|(at, path)| (at.name, path));
        for (name, path) in mail.into_iter().chain(account.vdir.as_deref().map(|it| ("vdir", it))) {
            if !expand_home(path).is_dir() {
                let message = format!("{} is not a directory", path.display());
                return Err(Error::new(Code::NotFound, message)
                    .hint(format!("Give the top of an existing {name}, or an empty directory.")));
            }
        }
        Ok(())
    }

    fn apply(&self, change: &SettingsChange, _: &Approved) -> Result<()> {
        let _alone = self.editing.lock();
        let before = Texts::read(&self.home)?;
        before.changed(&self.home, change)?.write(&self.home, &before)?;
        if let SettingsChange::RemoveAccount { name } = change
            && let Some(SecretHandle::Keyring(key)) =
                before.parse(&self.home)?.config.accounts.remove(name).and_then(|a| a.secret)
        {
            // The account is gone either way, and a keyring that is absent holds no entry.
            tokio::task::block_in_place(|| secrets::forget(&key)).ok();
        }
        Ok(())
    }

    fn grants(&self) -> &dyn Grants {
        self
    }

    fn paths(&self) -> Paths {
        Paths {
            config: self.home.config_file(),
            policy: self.home.policy_file(),
            always: crate::settings::overlay_file(&self.home),
            state: self.home.state.clone(),
        }
    }
}

fn join(home: &Home, name: &str, config: &AccountConfig, trust: &Result<Trust>) -> Result<Account> {
    let ports = providers::ports(home, name, config, trust)?;
    providers::imports::add(home, Account::new(name, config.clone(), ports)?)
}

pub(crate) fn trust(config: &AccountConfig) -> Result<Trust> {
    let pem =
        |path: &Path| files::read_regular(&expand_home(path), PEM_BYTES).map(|(_, bytes)| bytes);
    Ok(match (&config.pin_cert, &config.ca_file) {
        (Some(path), _) => Trust::Pinned(pem(path)?),
        (None, Some(path)) => Trust::Authorities(pem(path)?),
        (None, None) => Trust::System,
    })
}
