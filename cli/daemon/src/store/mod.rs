//! The SQLite file that holds ids, the journal, the audit, saved queries and preferences.

mod audit;
mod ids;
mod items;
mod journal;
mod kept;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use corr_core::Result;
use corr_database::Format;
use parking_lot::Mutex;
use rusqlite::Connection;

const FORMAT: Format = Format {
    steps: &[include_str!("1.sql"), include_str!("2.sql"), include_str!("3.sql")],
    table: "journal",
    is_verified: true,
    remedy: "Check that the disk has room. If the file is damaged, move it away: it holds ids, the \
             journal, the audit, saved queries and preferences, but no mail.",
};

pub(crate) struct Database {
    connection: Mutex<Connection>,
    path: PathBuf,
    failures: AtomicUsize,
}

impl Database {
    /// Only the daemon that holds the singleton lock opens it.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let connection = Mutex::new(FORMAT.open_or_create(path)?);
        let database = Self { connection, path: path.to_owned(), failures: AtomicUsize::new(0) };
        database.with(|db| {
            // A commit then survives a killed process; the journal asks for more where it matters.
            // The system caches the file too, so a larger cache here would only be resident memory.
            db.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -250",
            )?;
            journal::recover(db)
        })?;
        Ok(database)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut connection = self.connection.lock();
        work(&mut connection).map_err(|error| {
            self.failures.fetch_add(1, Ordering::Relaxed);
            FORMAT.failure(&self.path, &error)
        })
    }
}

#[cfg(test)]
mod tests;
