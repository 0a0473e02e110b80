//! Opening the index, and the questions that are put to it.

use std::path::{Path, PathBuf};

use corr_core::Result;
use corr_core::collection::Kind;
use corr_core::imports::{Import, Status};
use corr_core::mail::Marks;
use corr_database::Format;
use corr_local::files;
use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, params};

use super::{Claim, REMEDY, State, code, failed};

pub(super) const FILE: &str = "index.db";
const FORMAT: Format = Format {
    steps: &[include_str!("1.sql")],
    table: "staging",
    is_verified: false,
    remedy: REMEDY,
};
pub(super) const ITEMS: &str = "SELECT id, second, pack, start, size, header_size FROM items WHERE";

pub(crate) struct Index {
    pub(super) db: Connection,
    pub(super) root: PathBuf,
    epoch: String,
}

pub(crate) struct Item {
    pub(crate) id: i64,
    pub(crate) second: i64,
    pub(super) pack: String,
    pub(super) start: u64,
    pub(crate) size: u64,
    pub(crate) header_size: u64,
}

pub(super) fn unsigned(row: &Row, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::unsigned_abs)
}

impl Item {
    pub(super) fn of(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            second: row.get(1)?,
            pack: row.get(2)?,
            start: unsigned(row, 3)?,
            size: unsigned(row, 4)?,
            header_size: unsigned(row, 5)?,
        })
    }
}

impl Index {
    /// `None` while nothing has been imported.
    pub(crate) fn open(root: &Path) -> Result<Option<Self>> {
        if !root.join(FILE).exists() {
            return Ok(None);
        }
        Self::on(FORMAT.open(&root.join(FILE))?, root).map(Some)
    }

    pub(super) fn create(Claim { root }: &Claim) -> Result<Self> {
        files::private_dir(root)?;
        Self::on(FORMAT.open_or_create(&root.join(FILE))?, root)
    }

    fn on(db: Connection, root: &Path) -> Result<Self> {
        let failed = |cause| FORMAT.failure(&root.join(FILE), &cause);
        // Purged folder names and labels must not linger in the file, nor spill into another.
        db.execute_batch("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
            .map_err(failed)?;
        let epoch = db.query_row("SELECT epoch FROM staging", [], |row| row.get(0));
        Ok(Self { epoch: epoch.map_err(failed)?, db, root: root.to_owned() })
    }

    /// From here on, it answers as of one moment, whatever a scan adds meanwhile.
    pub(crate) fn freeze(&self) -> Result<()> {
        self.db.execute_batch("BEGIN").map_err(failed)
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let failed = |cause| FORMAT.failure(&self.root.join(FILE), &cause);
        let mut statement = self.db.prepare_cached(sql).map_err(failed)?;
        statement.query_map(values, read).and_then(Iterator::collect).map_err(failed)
    }

    pub(super) fn change(&self, sql: &str, values: &[&dyn rusqlite::ToSql]) -> Result<usize> {
        self.db.prepare_cached(sql).and_then(|mut it| it.execute(values)).map_err(failed)
    }

    pub(super) fn states(&self) -> Result<Vec<(Import, State)>> {
        let sql = "SELECT id, source, second, bytes, state FROM imports ORDER BY rowid";
        let rows: Vec<(String, String, i64, u64, String)> = self.rows(sql, [], |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?, unsigned(row, 3)?, row.get(4)?))
        })?;
        let running = Claim::running(&self.root);
        let imports = rows.into_iter().map(|(id, source, second, bytes, state)| {
            let state: State = serde_json::from_str(&state).map_err(failed)?;
            let status = match running.as_ref() {
                _ if state.is_complete => Status::Complete,
                Some(running) if *running == id => Status::Running,
                _ => Status::Interrupted,
            };
            let time = Timestamp::from_second(second).unwrap_or_default();
            Ok((Import { id, time, status, tally: state.tally.clone(), bytes, source }, state))
        });
        imports.collect()
    }

    pub(crate) fn imports(&self) -> Result<Vec<Import>> {
        Ok(self.states()?.into_iter().map(|(import, _)| import).collect())
    }

    pub(crate) fn folders(&self) -> Result<Vec<String>> {
        self.rows("SELECT DISTINCT name FROM folders", [], |row| row.get(0))
    }

    /// What callers know an item by. Names sort as their numbers do.
    pub(crate) fn name(&self, item: &Item) -> String {
        format!("{:08x}.{}", item.id, self.epoch)
    }

    pub(crate) fn number(name: &str) -> Option<i64> {
        i64::from_str_radix(name.split_once('.')?.0, 16).ok()
    }

    pub(crate) fn find(&self, name: &str) -> Result<Option<Item>> {
        let found = self.rows(&format!("{ITEMS} id = ?"), [Self::number(name)], Item::of)?.pop();
        Ok(found.filter(|item| self.name(item) == name))
    }

    /// The next items before a second and a number, the newest first.
    pub(crate) fn before(&self, kind: Option<Kind>, (second, id): (i64, i64)) -> Result<Vec<Item>> {
        // Two ranges, because SQLite would go through all of one second for a pair of bounds.
        let rest = format!("{ITEMS} kind = ? AND second = ? AND id < ? ORDER BY id DESC LIMIT 256");
        let items = self.rows(&rest, params![code(kind), second, id], Item::of)?;
        if !items.is_empty() {
            return Ok(items);
        }
        let older =
            format!("{ITEMS} kind = ? AND second < ? ORDER BY second DESC, id DESC LIMIT 256");
        self.rows(&older, params![code(kind), second], Item::of)
    }

    /// The folders that an item was met in, and all the marks that it had.
    pub(crate) fn copies(&self, item: &Item) -> Result<(Vec<String>, Marks)> {
        let sql = "SELECT folder, marks FROM copies WHERE item = ?";
        let rows: Vec<(String, String)> =
            self.rows(sql, [item.id], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let (mut folders, mut marks) = (Vec::new(), Marks::new());
        for (folder, own) in rows {
            marks.append(&mut serde_json::from_str(&own).map_err(failed)?);
            folders.push(folder);
        }
        folders.sort();
        folders.dedup();
        Ok((folders, marks))
    }
}
