//! A direct install: the binary, its receipt and the binary before it, side by side in one folder.
//!
//! Every file is written whole under another name and then renamed, and the receipt covers a
//! binary before that binary is in place. So a kill or a full disk at any point leaves a binary that
//! works and can update again.

mod manager;

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use corr_core::{Code, Error, Result};
use corr_local::files;

pub use self::manager::Manager;
use crate::layout::{Channel, Receipt, Sha256, UNPACKED_BYTES};

const RECEIPT_BYTES: usize = 4096;
const LOCK: &str = ".corr-update.lock";
const PREVIOUS: &str = ".corr-previous";
/// Files whose names start so are of no use once their update has ended.
const SCRATCH: &str = ".corr-update-";

/// Who updates `executable`, unless it may update itself. It writes nothing.
pub(crate) fn manager(executable: &Path) -> Option<Manager> {
    let is_covered = || covered(executable, &receipt(executable)?);
    Manager::of(executable).or_else(|| is_covered().is_none().then_some(Manager::Unknown))
}

/// Refuses a receipt that is there but cannot be read, which is another matter than having none.
pub(crate) fn check_receipt(executable: &Path) -> Result<()> {
    let path = executable.with_file_name(Receipt::FILE);
    if !path.exists() || receipt(executable).is_some() {
        return Ok(());
    }
    let message = format!("{} is damaged, or was written by a newer corr", path.display());
    Err(Error::new(Code::Config, message).hint("Run the installer again. Nothing was changed."))
}

/// The channel that the installer was asked for.
pub(crate) fn channel(executable: &Path) -> Option<Channel> {
    receipt(executable)?.channel
}

fn receipt(executable: &Path) -> Option<Receipt> {
    let path = executable.with_file_name(Receipt::FILE);
    Receipt::parse(&files::read_regular(&path, RECEIPT_BYTES).ok()?.1)
}

/// A binary and its hash, if the receipt lists it.
fn covered(path: &Path, receipt: &Receipt) -> Option<(Vec<u8>, Sha256)> {
    let (_, bytes) = files::read_regular(path, UNPACKED_BYTES).ok()?;
    let hash = Sha256::of(&bytes);
    receipt.sha256.contains(&hash).then_some((bytes, hash))
}

/// The sole right to change an install. The system frees it when the process ends.
pub(crate) struct Install {
    executable: PathBuf,
    receipt: Receipt,
    binary: Vec<u8>,
    hash: Sha256,
    _lock: File,
}

impl Install {
    /// Only for an `executable` that has no [`manager`].
    pub(crate) fn lock(executable: &Path) -> Result<Self> {
        let path = executable.with_file_name(LOCK);
        let lock = File::options().write(true).create(true).truncate(false).open(&path);
        let lock = lock.map_err(failed(&path))?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => Error::new(Code::Conflict, "another update is running")
                .hint("Let it finish, then look at `corr --version`."),
            TryLockError::Error(cause) => failed(&path)(cause),
        })?;
        let receipt = receipt(executable).ok_or_else(replaced)?;
        let (binary, hash) = covered(executable, &receipt).ok_or_else(replaced)?;
        let install =
            Self { executable: executable.to_owned(), receipt, binary, hash, _lock: lock };
        install.sweep();
        Ok(install)
    }

    /// The binary before this one, if it is kept and unchanged.
    pub(crate) fn previous(&self) -> Option<(PathBuf, Sha256)> {
        let path = self.beside(PREVIOUS);
        let (_, hash) = covered(&path, &self.receipt)?;
        (hash != self.hash).then_some((path, hash))
    }

    /// Writes a binary beside this one, where it can be tried.
    pub(crate) fn stage(&self, name: &str, binary: &[u8]) -> Result<PathBuf> {
        self.write(name, binary, &self.executable)
    }

    /// Adds a binary to the receipt.
    pub(crate) fn admit(&self, hash: Sha256) -> Result<()> {
        let kept = [hash, self.hash].into_iter().chain(self.previous().map(|(_, hash)| hash));
        let receipt = Receipt::new(self.receipt.channel, kept.collect());
        let path = self.executable.with_file_name(Receipt::FILE);
        let json = format!("{}\n", serde_json::json!(receipt));
        self.replace(&self.write("receipt", json.as_bytes(), &path)?, &path)
    }

    /// Keeps a copy of this binary for a rollback.
    pub(crate) fn keep(&self) -> Result<()> {
        self.replace(&self.stage("copy", &self.binary)?, &self.beside(PREVIOUS))
    }

    /// Moves a binary that the receipt lists into this one's place.
    pub(crate) fn swap(&self, binary: &Path) -> Result<()> {
        self.replace(binary, &self.executable)
    }

    /// Windows runs only a file whose name ends in `.exe`.
    fn beside(&self, name: &str) -> PathBuf {
        self.executable.with_file_name(format!("{name}{EXE_SUFFIX}"))
    }

    /// Makes a scratch file with the permissions of `model`.
    fn write(&self, name: &str, bytes: &[u8], model: &Path) -> Result<PathBuf> {
        let path = self.beside(&format!("{SCRATCH}{name}"));
        let write = || {
            let mut file = File::create_new(&path)?;
            file.set_permissions(model.metadata()?.permissions())?;
            file.write_all(bytes)?;
            file.sync_all()
        };
        write().map_err(failed(&path))?;
        Ok(path)
    }

    fn replace(&self, from: &Path, to: &Path) -> Result<()> {
        let replace = || match fs::rename(from, to) {
            // Windows lets a running program be renamed, but not replaced.
            Err(_) if cfg!(windows) => {
                let aside = self.beside(&format!("{SCRATCH}{}", corr_core::digest::random(8)));
                fs::rename(to, &aside)?;
                fs::rename(from, to).or_else(|cause| fs::rename(&aside, to).and(Err(cause)))
            }
            renamed => renamed,
        };
        replace().map_err(failed(to))?;
        // Keeps the order of the steps through a power cut, where a folder can be synced.
        to.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }

    /// What cannot be removed now, such as a program that Windows still runs, goes next time.
    fn sweep(&self) {
        let entries = self.executable.parent().into_iter().flat_map(fs::read_dir).flatten();
        for entry in entries.flatten() {
            if entry.file_name().to_string_lossy().starts_with(SCRATCH) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}

impl Drop for Install {
    fn drop(&mut self) {
        self.sweep();
    }
}

pub(crate) fn replaced() -> Error {
    Error::new(Code::Conflict, "corr was replaced after this command began").hint("Run it again.")
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| {
        let hint = match cause.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                "corr was not changed. Run this as the user who installed it."
            }
            _ => "corr was not changed. Check that the disk has room for two more copies of it.",
        };
        Error::local(format_args!("write {}", path.display()), cause).hint(hint)
    }
}
