//! What was made for each host, so that removal takes away that and no more. It holds paths and
//! shapes, and nothing from a host's settings.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use corr_core::{Code, Error, Result};
use corr_editor::Scaffold;
use corr_local::files;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const FILE: &str = "ledger.json";
const VERSION: u32 = 1;
const BYTES: usize = 16 << 20;
/// How long to wait for another `corr integrate`, and how often to look.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(20);

#[derive(Default, Deserialize)]
pub(super) struct Ledger {
    pub(super) records: Vec<Record>,
    /// The folders that had to be made.
    pub(super) folders: Vec<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) host: String,
    pub(super) project: Option<PathBuf>,
    pub(super) config: PathBuf,
    /// The file that the entry starts. A package manager may have given it another name than corr.
    #[serde(default)]
    pub(super) program: String,
    /// What an edit built around the entry. The host's own command leaves none.
    pub(super) scaffold: Option<Scaffold>,
    pub(super) made_file: bool,
    pub(super) seeded: bool,
    /// The portable Skill that this host uses, perhaps with others.
    pub(super) skill: Option<PathBuf>,
    /// The digest of the native package that it was given.
    pub(super) plugin: Option<String>,
}

impl Record {
    pub(super) fn is_for(&self, other: &Self) -> bool {
        (&self.host, &self.config) == (&other.host, &other.config)
    }
}

impl Ledger {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let Some(text) = files::read_versioned(&path, BYTES)? else { return Ok(Self::default()) };
        let stored = text.parse::<Value>().unwrap_or_default();
        let refusal = |cause| Error::new(Code::Config, format!("{} {cause}", path.display()));
        if stored["version"].as_u64() > Some(VERSION.into()) {
            return Err(refusal("was written by a newer corr").hint("Use that one, or update."));
        }
        let stored = Some(stored).filter(|stored| stored["version"] == VERSION);
        stored.and_then(|stored| serde_json::from_value(stored).ok()).ok_or_else(|| {
            refusal("is damaged").hint("Delete it. corr then goes by what the hosts' files hold.")
        })
    }

    /// Keeps every other `corr integrate` from changing anything while the result lives.
    pub(super) async fn lock(folder: &Path) -> Result<File> {
        let path = folder.with_extension("lock");
        files::create_private(&path)?;
        let failed = |cause| Error::local(format_args!("lock {}", path.display()), cause);
        let file = File::options().write(true).open(&path).map_err(failed)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
                Err(TryLockError::WouldBlock) if started.elapsed() > PATIENCE => {
                    let seconds = PATIENCE.as_secs();
                    let message = format!("another `corr integrate` is at work after {seconds} s");
                    return Err(Error::new(Code::Conflict, message)
                        .hint("Run this again when it has ended."));
                }
                Err(TryLockError::WouldBlock) => tokio::time::sleep(PAUSE).await,
            }
        }
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let path = folder.join(FILE);
        if self.records.is_empty() {
            // With whatever a killed run left in it.
            fs::remove_dir_all(folder).ok();
            return Ok(());
        }
        let records =
            serde_json::to_value(&self.records).map_err(|e| Error::local("record it", e))?;
        let folders: Vec<_> = self.folders.iter().filter_map(|path| path.to_str()).collect();
        let stored = json!({ "version": VERSION, "records": records, "folders": folders });
        files::write_private(&path, format!("{stored:#}\n").as_bytes())
    }

    /// Notes the folders that writing `file` will make.
    pub(super) fn expect(&mut self, file: &Path) {
        for folder in file.ancestors().skip(1).take_while(|folder| !folder.exists()) {
            self.folders.push(folder.into());
        }
    }

    /// Removes those of its folders that are empty.
    pub(super) fn tidy(&mut self) {
        self.folders.sort_by(|one, other| other.cmp(one));
        self.folders.dedup();
        self.folders.retain(|folder| fs::remove_dir(folder).is_err() && folder.exists());
    }
}
