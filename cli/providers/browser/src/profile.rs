//! The folder in which one account's browser keeps its cookies, and starting a browser on it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use corr_core::{Error, Result};
use corr_local::chromium::{self, Launch, Pipes, Running};
use corr_local::turn::Turn;
use corr_local::{Home, files};

/// An empty file, there while the cookies are believed to sign in.
const MARK: &str = "corr-signed-in";
/// How long an earlier browser may take to leave.
const PATIENCE: Duration = Duration::from_mins(1);
const FLAGS: [&str; 5] = [
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-sync",
    "--disable-breakpad",
];
/// A window keeps these, since an organisation may install what its sign-in needs through them.
const UNSEEN_FLAGS: [&str; 3] =
    ["--disable-background-networking", "--disable-component-update", "--disable-gpu"];
/// Nothing typed is saved, and a page that fails to load sets off no probe of a public resolver.
const PREFERENCES: &str = r#"{
    "credentials_enable_service": false,
    "autofill": { "profile_enabled": false },
    "alternate_error_pages": { "enabled": false }
}"#;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Profile {
    folder: PathBuf,
    lock: PathBuf,
}

impl Profile {
    pub(crate) fn new(home: &Home, key: &str) -> Self {
        let lock = home.state.join("locks").join(format!("browser-{key}"));
        Self { folder: home.state.join("browsers").join(key), lock }
    }

    pub(crate) fn is_signed_in(&self) -> bool {
        self.folder.join(MARK).exists()
    }

    pub(crate) fn mark_signed_in(&self) -> Result<()> {
        files::create_private(&self.folder.join(MARK))
    }

    pub(crate) fn mark_signed_out(&self) {
        std::fs::remove_file(self.folder.join(MARK)).ok();
    }

    /// Waits until no browser uses the profile.
    pub(crate) async fn turn(&self) -> Result<Turn> {
        Turn::take(&self.lock, PATIENCE).await
    }

    pub(crate) async fn start(
        &self,
        turn: Turn,
        program: Option<&Path>,
        display: Option<&BTreeMap<String, String>>,
    ) -> Result<(Running, Pipes)> {
        let program = &chromium::find(program)?;
        files::private_dir(&self.folder)?;
        let inner = self.folder.join("Default");
        if !inner.exists() {
            files::private_dir(&inner)?;
            files::write_private(&inner.join("Preferences"), PREFERENCES.as_bytes())?;
        }
        let unseen = UNSEEN_FLAGS.into_iter().filter(|_| display.is_none());
        let mut arguments: Vec<_> = FLAGS.into_iter().chain(unseen).map(OsString::from).collect();
        // On macOS the cache would otherwise lie elsewhere, and outlast a sign-out.
        for flag in ["--user-data-dir=", "--disk-cache-dir="] {
            arguments.push([flag.as_ref(), self.folder.as_os_str()].into_iter().collect());
        }
        // A dump of its memory would otherwise land beside the person's everyday profile.
        let mut variables = vec![("BREAKPAD_DUMP_LOCATION", self.folder.join("Crashes").into())];
        corr_transport::confine_browser(&mut arguments, &mut variables);
        Launch { program, arguments, variables, display }.start(Box::new(turn)).await
    }

    pub(crate) async fn remove(&self) -> Result<()> {
        let _turn = self.turn().await?;
        self.mark_signed_out();
        match std::fs::remove_dir_all(&self.folder) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Err(Error::local(format_args!("remove {}", self.folder.display()), cause))
            }
            _ => Ok(()),
        }
    }
}
