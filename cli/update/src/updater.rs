//! The steps of an update and of a rollback.

use corr_core::{Code, Error, Result};
use corr_local::Home;
use serde::Serialize;

use crate::install::{self, Install, Manager};
use crate::layout::{self, Channel, Release, Sha256, Target};
use crate::program::Program;
use crate::server::Server;
use crate::setup::Setup;
use crate::verify::untrusted;
use crate::{Settings, archive, background, trust};

pub struct Updater {
    pub(crate) home: Home,
    pub(crate) settings: Settings,
    /// Chosen for this command alone.
    chosen: Option<Channel>,
    setup: Setup,
    server: Server,
}

#[derive(Debug, Clone, Copy)]
pub enum Progress {
    Verifying,
    Downloading { received: u64, total: Option<u64> },
    Installing,
}

/// A binary that has taken another's place.
#[derive(Debug)]
pub struct Swap {
    pub version: Release,
    pub daemon: Daemon,
}

/// What became of the daemon.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Daemon {
    NotRunning,
    Restarted,
    /// Writes wait for approval, and live only in it. It makes way once they are answered.
    Busy,
    Failed(Error),
}

impl Updater {
    /// It contacts nobody yet. `chosen` overrides the settings.
    pub fn new(home: &Home, chosen: Option<Channel>) -> Result<Self> {
        let (setup, settings) = (Setup::new(home)?, Settings::read(home)?);
        Ok(Self { home: home.clone(), settings, chosen, server: Server::new(&setup)?, setup })
    }

    pub fn running(&self) -> &Release {
        &self.setup.running
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn channel(&self) -> Channel {
        let installed = || install::channel(&self.setup.executable);
        self.chosen.or(self.settings.channel).or_else(installed).unwrap_or(self.running().channel())
    }

    /// Who updates this binary, unless it is a direct install.
    pub fn manager(&self) -> Option<Manager> {
        install::manager(&self.setup.executable)
    }

    /// A sentence that says how to get `release`.
    pub fn advice(&self, manager: Option<Manager>, release: &Release) -> String {
        match (manager, self.chosen) {
            (Some(manager), _) => manager.advice(&self.setup.repository, Some(release)),
            (None, Some(channel)) => format!("Run `corr update --channel {}`.", channel.name()),
            (None, None) => "Run `corr update`.".into(),
        }
    }

    /// The channel's highest release, which may be older than this binary.
    pub async fn latest(&self) -> Result<Option<Release>> {
        self.server.latest(&self.setup, self.channel()).await
    }

    /// Refuses a binary that is not ours to replace.
    pub fn require_direct(&self) -> Result<()> {
        self.manager().map_or(Ok(()), |manager| {
            if manager == Manager::Unknown {
                install::check_receipt(&self.setup.executable)?;
            }
            let message = format!(
                "this corr was installed by {}, so it does not replace itself",
                manager.name()
            );
            Err(Error::new(Code::Unsupported, message)
                .hint(manager.advice(&self.setup.repository, None)))
        })
    }

    /// Replaces this binary with `release`. An error means that it is unchanged.
    pub async fn install(
        &self,
        release: &Release,
        show: &(dyn Fn(Progress) + Sync),
    ) -> Result<Swap> {
        if release <= self.running() {
            let message = format!("{release} is not newer than this corr, {}", self.running());
            return Err(Error::new(Code::Denied, message));
        }
        let install = self.lock().await?;
        let binary = self.verified_binary(release, show).await?;
        self.reached("verified");
        show(Progress::Installing);
        let staged = install.stage("new", &binary)?;
        self.reached("staged");
        let tried = Program { path: &staged, home: &self.home }.version().await;
        if tried.as_ref() != Ok(release) {
            let cause = tried.map_or_else(|error| error.message, |other| format!("it is {other}"));
            return Err(untrusted(format_args!(
                "the new binary does not run as {release}: {cause}"
            )));
        }
        install.admit(Sha256::of(&binary))?;
        self.reached("admitted");
        install.keep()?;
        self.reached("kept");
        let waiting = self.installed().waiting().await;
        install.swap(&staged)?;
        self.reached("swapped");
        let daemon = self.restart(waiting).await.unwrap_or_else(Daemon::Failed);
        Ok(Swap { version: release.clone(), daemon })
    }

    /// Nothing is unpacked, written or run before the signature and the hash have been checked.
    async fn verified_binary(
        &self,
        release: &Release,
        show: &(dyn Fn(Progress) + Sync),
    ) -> Result<Vec<u8>> {
        let Self { setup, server, home, .. } = self;
        show(Progress::Verifying);
        let (verifier, list, bundle) = tokio::try_join!(
            trust::renewed(setup, server, home),
            server.list(setup, release, layout::CHECKSUMS),
            server.list(setup, release, layout::BUNDLE),
        )?;
        let checksums = verifier.release(&setup.repository, release, &list, &bundle)?;
        let signed = Target::this()
            .and_then(|target| Some((target, *checksums.0.get(&release.archive(target))?)));
        let (target, hash) = signed.ok_or_else(|| {
            let platform = Target::this().map_or("this platform", Target::triple);
            Error::new(Code::NotFound, format!("{} has no archive for {platform}", release.tag()))
                .hint("Nothing was installed. Use that release's installer, or build from source.")
        })?;
        let name = release.archive(target);
        let progress = |received, total| show(Progress::Downloading { received, total });
        let archive = server.archive(&setup.repository.asset(release, &name), progress).await?;
        if Sha256::of(&archive) != hash {
            return Err(untrusted(format_args!("{name} does not have its signed checksum")));
        }
        archive::binary(&archive, release, target)
    }

    /// Puts the previous binary back, if it can open what is stored now.
    pub async fn roll_back(&self) -> Result<Swap> {
        let install = self.lock().await?;
        let (path, _) = install.previous().ok_or_else(|| {
            Error::new(Code::NotFound, "there is no previous binary to go back to")
                .hint("`corr update` keeps one. To get an older release, use its installer.")
        })?;
        let previous = Program { path: &path, home: &self.home };
        let version = previous.version().await?;
        let waiting = self.installed().waiting().await?;
        if waiting > Some(0) {
            return Err(Error::new(
                Code::Conflict,
                "a rollback would drop writes that wait for approval",
            )
            .hint("Answer them with `corr approvals`, or drop them with `corr daemon stop`."));
        }
        self.installed().stop_daemon().await?;
        let swapped = try_out(previous, &version).await.and_then(|()| {
            self.reached("tried");
            background::decline(&self.home, self.running())?;
            install.swap(&path)
        });
        self.reached("swapped");
        let daemon = self.restart(Ok(waiting)).await.unwrap_or_else(Daemon::Failed);
        swapped.map(|()| Swap { version, daemon })
    }

    async fn lock(&self) -> Result<Install> {
        self.reached("begun");
        self.require_direct()?;
        let install = Install::lock(&self.setup.executable)?;
        // Another update may have ended since this process began, and must not be undone.
        if self.installed().version().await? != *self.running() {
            return Err(install::replaced());
        }
        self.reached("locked");
        Ok(install)
    }

    /// Whichever binary is in this one's place now.
    fn installed(&self) -> Program<'_> {
        Program { path: &self.setup.executable, home: &self.home }
    }

    async fn restart(&self, waiting: Result<Option<u64>>) -> Result<Daemon> {
        match waiting? {
            None => Ok(Daemon::NotRunning),
            Some(1..) => Ok(Daemon::Busy),
            Some(0) => {
                self.installed().stop_daemon().await?;
                self.installed().start_daemon().await.map(|()| Daemon::Restarted)
            }
        }
    }

    /// Tests stop the process at these points.
    #[cfg_attr(
        not(feature = "stand-ins"),
        expect(unused_variables, clippy::unused_self, reason = "only they stop it")
    )]
    fn reached(&self, step: &str) {
        #[cfg(feature = "stand-ins")]
        crate::stand_in::reached(&self.home, step);
    }
}

/// Has `previous` open the settings and the store as they are. No table of formats could know that
/// as well as the binary itself, which changes no file that is too new for it.
async fn try_out(previous: Program<'_>, version: &Release) -> Result<()> {
    let opened = async {
        previous.ask(&["update", "settings"]).await?;
        previous.start_daemon().await?;
        previous.ask(&["daemon", "status"]).await
    };
    let opened = opened.await;
    previous.stop_daemon().await?;
    let daemon = opened.map_err(|cause| {
        let message = format!("corr {version} cannot use what is stored now: {cause}");
        Error::new(Code::Conflict, message).hint(
            "Nothing was rolled back. To go back anyway, stop the daemon and move that file away.",
        )
    })?;
    if daemon["version"] != version.to_string() {
        return Err(Error::new(Code::Conflict, "another corr keeps starting its own daemon")
            .hint("Nothing was rolled back. Close the agents that use corr, then try again."));
    }
    Ok(())
}
