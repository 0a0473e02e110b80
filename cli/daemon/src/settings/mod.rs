//! The settings files: the configuration, the policy, the overlay of standing approvals, and the
//! monitors' consents.

mod edit;
mod parse;

use std::path::PathBuf;

use corr_core::config::{AccountConfig, Config, MailRoute};
use corr_core::host::Settings;
use corr_core::monitor::Monitors;
use corr_core::policy::{Overlay, Policy};
use corr_core::{Error, Result, digest};
use corr_local::{Home, files};

const SAMPLE: &str = "demo";
const FILE_BYTES: usize = 1 << 20;

/// What the files say now. Front ends use it to know what to offer without starting the daemon.
pub fn read(home: &Home) -> Result<Settings> {
    Texts::read(home)?.parse(home)
}

/// The files' text, in the order of [`paths`]. A missing file is empty.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Texts([String; 4]);

fn paths(home: &Home) -> [PathBuf; 4] {
    [home.config_file(), home.policy_file(), overlay_file(home), monitors_file(home)]
}

pub(crate) fn overlay_file(home: &Home) -> PathBuf {
    home.state.join("always.toml")
}

pub(crate) fn monitors_file(home: &Home) -> PathBuf {
    home.state.join("monitor.toml")
}

impl Texts {
    pub(crate) fn read(home: &Home) -> Result<Self> {
        let [config, policy, overlay, monitors] =
            paths(home).map(|path| files::read_versioned(&path, FILE_BYTES));
        Ok(Self([config?, policy?, overlay?, monitors?].map(Option::unwrap_or_default)))
    }

    pub(crate) fn digest(&self) -> String {
        // A daemon from before monitors, which may still serve, knows only the other files.
        digest::hash(&self.0[..3])
    }

    pub(crate) fn parse(&self, home: &Home) -> Result<Settings> {
        let (
            [config, policy, overlay, monitors],
            [config_path, policy_path, overlay_path, monitors_path],
        ) = (&self.0, paths(home));
        let mut settings = Settings {
            config: if home.is_demo() {
                sample_config(home)
            } else {
                parse::file(config, &config_path, Config::VERSION, Config::check)?
            },
            policy: parse::file(policy, &policy_path, Policy::VERSION, Policy::check)?,
            overlay: parse::file(overlay, &overlay_path, Overlay::VERSION, |_| Ok(()))?,
            monitors: parse::file(monitors, &monitors_path, Monitors::VERSION, Monitors::check)?,
        };
        if home.is_demo() {
            settings.policy.accounts.entry(SAMPLE.into()).or_default().chat = true;
        }
        Ok(settings)
    }

    /// Writes the files that differ from `before`. The policy goes last: if that is cut off, it names
    /// an unknown account and everything is refused, instead of an account losing its rules.
    pub(crate) fn write(&self, home: &Home, before: &Self) -> Result<()> {
        let paths = paths(home);
        let changed = [2, 3, 0, 1].into_iter().filter(|index| self.0[*index] != before.0[*index]);
        let files: Vec<_> = changed.map(|at| (&*paths[at], self.0[at].as_bytes())).collect();
        files::write_together(&files)
    }
}

pub(crate) fn sample_maildir(home: &Home) -> PathBuf {
    home.state.join("sample")
}

/// Removes the sample's mail and all that was done to it, so that the next start plants it anew.
pub fn discard_sample(home: &Home) -> Result<()> {
    let state = home.demo().state;
    match std::fs::remove_dir_all(&state) {
        Err(error) if state.exists() => Err(Error::local("reset the sample", error)),
        _ => Ok(()),
    }
}

fn sample_config(home: &Home) -> Config {
    let account = AccountConfig {
        address: crate::sample::OWNER.into(),
        vdir: Some(crate::sample::vdir(&sample_maildir(home))),
        mail: MailRoute {
            maildir: Some(sample_maildir(home)),
            sample_outbox: true,
            ..MailRoute::default()
        },
        sample_chat: true,
        ..AccountConfig::default()
    };
    Config { version: Config::VERSION, accounts: [(SAMPLE.into(), account)].into() }
}
