//! Opens the versioned SQLite files. One that is newer, damaged or not ours is refused before
//! anything is written to it. Start with [`Format`].

use std::fmt::Display;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use corr_core::{Code, Error, Result};
use corr_local::files;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEPS_LOG;
use rusqlite::{Connection, OpenFlags};

/// Reading every page of a larger file would hold up the start. SQLite refuses a bad page later.
const VERIFIED_BYTES: u64 = 4 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Format {
    /// Each takes the schema one version further. Steps are only ever added.
    pub steps: &'static [&'static str],
    /// A table that every version has, and that tells the file from other databases.
    pub table: &'static str,
    /// Whether to read every page first. Not for a file that is opened for each call.
    pub is_verified: bool,
    /// What to do when the file cannot be used.
    pub remedy: &'static str,
}

impl Format {
    /// Opens the file, and makes it if there is none. The caller holds the lock on its folder.
    pub fn open_or_create(&self, path: &Path) -> Result<Connection> {
        if path.symlink_metadata().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) {
            self.create(path)?;
        }
        if path.is_file() || path.is_symlink() {
            files::create_private(path)?;
        }
        self.open(path)
    }

    /// Opens a file that exists, and brings it to the latest version.
    pub fn open(&self, path: &Path) -> Result<Connection> {
        let failed = |cause| self.failure(path, &cause);
        let file = path.metadata().map_err(|cause| self.failure(path, &cause))?;
        // SQLite would take an empty file for a new one, and delete its log.
        if !file.is_file() || file.len() == 0 {
            let cause = if file.is_file() { "it is empty" } else { "it is not a file" };
            return Err(self.failure(path, &cause));
        }
        let mut db = connect(path).map_err(failed)?;
        db.set_db_config(KEEPS_LOG, true).map_err(failed)?;
        let version: i64 =
            db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(failed)?;
        let version = usize::try_from(version).ok();
        if version > Some(self.steps.len()) {
            let message = format!("{} was written by a newer corr", path.display());
            return Err(
                Error::new(Code::Config, message).hint("Update corr. The file was not changed.")
            );
        }
        if let Some(damage) = self.damage(&db, path, version).map_err(failed)? {
            return Err(self.failure(path, &damage));
        }
        db.set_db_config(KEEPS_LOG, false).map_err(failed)?;
        self.migrate(&mut db, version.unwrap_or_default()).map_err(failed)?;
        Ok(db)
    }

    pub fn failure(&self, path: &Path, cause: &dyn Display) -> Error {
        Error::local(format_args!("use {}", path.display()), cause).hint(self.remedy)
    }

    fn damage(
        &self,
        db: &Connection,
        path: &Path,
        version: Option<usize>,
    ) -> rusqlite::Result<Option<&'static str>> {
        let holds = |sql: &str| db.query_row(sql, [], |row| row.get::<_, bool>(0));
        let is_ours = match version {
            None => false,
            // An earlier corr that was stopped while it made the file left it so.
            Some(0) => holds("SELECT count(*) = 0 FROM sqlite_schema")?,
            Some(_) => {
                holds(&format!("SELECT count(*) FROM sqlite_schema WHERE name = '{}'", self.table))?
            }
        };
        if !is_ours {
            return Ok(Some("it is a database of another kind"));
        }
        let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
        let page: u32 = db.pragma_query_value(None, "page_size", |row| row.get(0))?;
        // SQLite pads a last page that is cut. With a log, the log holds that page.
        let (bytes, logged) = (size(path), size(&beside(path, "-wal")));
        if logged == 0 && !bytes.is_multiple_of(page.into()) {
            return Ok(Some("it was cut short"));
        }
        if self.is_verified && bytes <= VERIFIED_BYTES {
            let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            return Ok((verdict != "ok").then_some("it is damaged"));
        }
        Ok(None)
    }

    /// The file gets its name only once it is whole, so an empty one is always a damaged one.
    fn create(&self, path: &Path) -> Result<()> {
        let new = beside(path, "-new");
        // SQLite would apply the log of a file that was moved away to this one.
        for (file, ending) in [(path, "-wal"), (path, "-shm"), (&new, "-wal"), (&new, "")] {
            match fs::remove_file(beside(file, ending)) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    return Err(self.failure(path, &cause));
                }
                _ => {}
            }
        }
        files::create_private(&new)?;
        // This writes the first page. The steps follow when the file is opened.
        let begin = || {
            let db = connect(&new)?;
            db.execute_batch("PRAGMA journal_mode = WAL")?;
            db.close().map_err(|(_, cause)| cause)
        };
        begin().map_err(|cause| self.failure(path, &cause))?;
        fs::rename(new, path).map_err(|cause| self.failure(path, &cause))
    }

    fn migrate(&self, db: &mut Connection, from: usize) -> rusqlite::Result<()> {
        if from == self.steps.len() {
            return Ok(());
        }
        // One step, so that a failure leaves the old version whole. A reader may have come first.
        let transaction = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        let from: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
        for (version, step) in (1_u32..).zip(self.steps).filter(|(version, _)| *version > from) {
            transaction.execute_batch(step)?;
            transaction.pragma_update(None, "user_version", version)?;
        }
        transaction.commit()
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(PATIENCE).map(|()| db)
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}
