//! All that a report can say. No field is a `String`: each is a number, a date or one of this
//! program's own words.

use std::time::Duration;

use corr_core::config::AccountConfig;
use corr_core::operations::Need;
use corr_core::{Code, collection::Kind, product};
use corr_daemon::Client;
use corr_daemon::crash::Crash;
use corr_daemon::records::{self, Dated};
use corr_update::Manager;
use serde::Serialize;

use crate::last_error::LastError;

const SCHEMA: u32 = 1;
/// A hung daemon is one of the things that people report.
const DAEMON_PATIENCE: Duration = Duration::from_secs(15);

/// Which binary this is.
#[derive(Serialize)]
pub(super) struct Build {
    schema: u32,
    version: &'static str,
    system: &'static str,
    processor: &'static str,
}

pub(super) const BUILD: Build = Build {
    schema: SCHEMA,
    version: product::VERSION,
    system: std::env::consts::OS,
    processor: std::env::consts::ARCH,
};

#[derive(Serialize)]
pub(super) struct Report {
    #[serde(flatten)]
    build: Build,
    installed_by: Installer,
    /// Why the settings cannot be used.
    settings_error: Option<Code>,
    /// The kinds of provider in use, without saying for which account or how many.
    routes: Vec<&'static str>,
    daemon: &'static str,
    last_error: Option<Dated<LastError>>,
    last_crash: Option<Dated<Crash>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Installer {
    Installer,
    #[serde(untagged)]
    Other(Manager),
}

impl Report {
    /// It starts no daemon and contacts nobody.
    pub(super) async fn gather(client: &Client) -> Self {
        let home = client.home();
        let settings = corr_daemon::settings::read(home);
        let accounts = settings.iter().flat_map(|settings| settings.config.accounts.values());
        let mut routes: Vec<_> = accounts.flat_map(routes).collect();
        routes.sort_unstable();
        routes.dedup();
        let manager = corr_update::origin::manager(home).unwrap_or(Some(Manager::Unknown));
        Self {
            build: BUILD,
            installed_by: manager.map_or(Installer::Installer, Installer::Other),
            settings_error: settings.err().map(|error| error.code),
            routes,
            daemon: match tokio::time::timeout(DAEMON_PATIENCE, client.status()).await {
                Ok(Ok(Some(_))) => "running",
                Ok(Ok(None)) => "stopped",
                Ok(Err(_)) => "unusable",
                Err(_) => "silent",
            },
            last_error: records::read(home),
            last_crash: records::read(home),
        }
    }
}

fn routes(account: &AccountConfig) -> impl Iterator<Item = &'static str> {
    let needs = Kind::ALL.map(Need::Collections).into_iter().chain([Need::Mailbox, Need::Chat]);
    needs.filter_map(|need| Some(account.source(need)?.0))
}
