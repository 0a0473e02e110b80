//! The SQLite file of the monitors: their cursors and their events.
//!
//! Without the consent to queueing, an account's events go into a table that is only in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use corr_core::guard::Guard;
use corr_core::monitor::{Change, Event, Finding, Scope, Source, Watch};
use corr_core::{Code, Error, Result};
use corr_database::Format;
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Row, Transaction, params};
use serde_json::json;

use super::narrowing;
use super::sinks::Sink;

const FORMAT: Format = Format {
    steps: &[include_str!("1.sql")],
    table: "cursors",
    is_verified: true,
    remedy: "Check that the disk has room. If the file is damaged, stop the daemon and move it \
             away: the monitors then start afresh.",
};
/// With so many events of one account waiting, its cursors stand still until there is room.
const QUEUED: i64 = 20_000;
/// Of events in memory, only an account's latest are kept.
const IN_MEMORY: i64 = 1000;
const REMEMBERED: i64 = 500_000;
const KEPT_SECONDS: i64 = 30 * 86_400;
pub(super) const TABLES: [&str; 2] = ["main.events", "live.events"];

pub(super) struct Queue {
    path: PathBuf,
    connection: Mutex<Option<Connection>>,
}

/// Only sinks still get what an agent has acknowledged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    Callers,
    Sinks,
}

fn open(path: &Path) -> Result<Connection> {
    let db = FORMAT.open_or_create(path)?;
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -500;
         PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
         ATTACH ':memory:' AS live; CREATE TABLE live.events AS SELECT * FROM main.events LIMIT 0;",
    )
    .map_err(|cause| FORMAT.failure(path, &cause))?;
    Ok(db)
}

pub(super) fn words(sources: &[Source]) -> String {
    json!(sources).to_string()
}

fn event(row: &Row) -> rusqlite::Result<(i64, Event)> {
    let (number, source, kind): (i64, String, String) = (row.get(0)?, row.get(2)?, row.get(3)?);
    let event = Event {
        id: Event::id_of(number),
        account: row.get(1)?,
        source: serde_json::from_value(source.into()).unwrap_or(Source::Mail),
        kind: serde_json::from_value(kind.into()).unwrap_or(Change::Changed),
        item: row.get(4)?,
        time: Timestamp::from_millisecond(row.get(5)?).unwrap_or_default(),
        from: row.get(6)?,
        title: row.get(7)?,
    };
    Ok((number, event))
}

fn queued(db: &Connection, account: &str) -> rusqlite::Result<i64> {
    let count = "SELECT count(*) FROM main.events WHERE account = ?";
    db.prepare_cached(count)?.query_row([account], |row| row.get(0))
}

/// Removes the acknowledged events that no sink has yet to get.
pub(super) fn sweep(db: &Connection) -> rusqlite::Result<()> {
    TABLES.iter().try_for_each(|table| {
        let remove = format!(
            "DELETE FROM {table} AS event WHERE is_acknowledged AND NOT EXISTS
             (SELECT 1 FROM sinks WHERE sinks.account = event.account AND told < event.number)"
        );
        db.prepare_cached(&remove)?.execute([]).map(drop)
    })
}

impl Queue {
    /// The file is opened when first used.
    pub(super) fn at(path: PathBuf) -> Self {
        Self { path, connection: Mutex::default() }
    }

    pub(super) fn exists(&self) -> bool {
        self.path.exists()
    }

    pub(super) fn close(&self) {
        self.connection.lock().take();
    }

    pub(super) fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let mut connection = self.connection.lock();
        let db = match &mut *connection {
            Some(db) => db,
            closed => closed.insert(open(&self.path)?),
        };
        work(db).map_err(|cause| FORMAT.failure(&self.path, &cause))
    }

    /// Runs `work` in one transaction, and leaves nothing of what it removed in the log.
    pub(super) fn erasing(
        &self,
        work: &dyn Fn(&Transaction) -> rusqlite::Result<()>,
    ) -> Result<()> {
        self.with(|db| {
            let transaction = db.transaction()?;
            work(&transaction)?;
            transaction.commit()?;
            db.execute_batch("PRAGMA main.wal_checkpoint(TRUNCATE)")
        })
    }

    pub(super) fn cursor(&self, account: &str, source: Source) -> Result<Option<String>> {
        let find = "SELECT cursor FROM cursors WHERE account = ? AND source = ?";
        self.with(|db| db.query_row(find, [account, source.word()], |row| row.get(0)).optional())
    }

    /// Says whether an event was added.
    pub(super) fn record(
        &self,
        (watch, source): (&Watch, Source),
        findings: Vec<Finding>,
        cursor: Option<&str>,
    ) -> Result<bool> {
        let (account, is_durable) = (watch.account.id.as_str(), watch.monitor.queue);
        let has_events = findings.iter().any(|finding| finding.event.is_some());
        let added = self.with(|db| {
            let transaction = db.transaction()?;
            if has_events && is_durable && !make_room(&transaction, account)? {
                return Ok(None);
            }
            let added = add(&transaction, TABLES[usize::from(!is_durable)], account, findings)?;
            if let Some(cursor) = cursor {
                let save = "INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)";
                transaction.prepare_cached(save)?.execute([account, source.word(), cursor])?;
            }
            transaction.commit().map(|()| Some(added))
        })?;
        added.ok_or_else(|| {
            Error::new(Code::Limit, format!("{QUEUED} events wait, so new ones are held back"))
                .hint("Run `corr monitor ack` or `corr monitor purge`.")
        })
    }

    pub(super) fn events(
        &self,
        scopes: &[Scope],
        after: i64,
        limit: usize,
        audience: Audience,
    ) -> Result<Vec<Event>> {
        let (most, is_sink) =
            (i64::try_from(limit).unwrap_or(i64::MAX), audience == Audience::Sinks);
        let mut all = self.with(|db| {
            let mut all = Vec::new();
            for table in TABLES {
                // The `+` keeps SQLite from the account's index, by which it would have to sort.
                let mut find = db.prepare_cached(&format!(
                    "SELECT * FROM {table} WHERE number > ? AND +account = ?
                     AND source IN (SELECT value FROM json_each(?)) AND (? OR NOT is_acknowledged)
                     ORDER BY number LIMIT ?"
                ))?;
                for (account, sources) in scopes {
                    let values = params![after, account, words(sources), is_sink, most];
                    for row in find.query_map(values, event)? {
                        all.push(row?);
                    }
                }
            }
            Ok(all)
        })?;
        all.sort_by_key(|(number, _)| *number);
        Ok(all.into_iter().take(limit).map(|(_, event)| event).collect())
    }

    /// Takes from these events what the policy, as it is now, may no longer let be read.
    pub(super) fn withhold(&self, guard: &Arc<Guard>, events: &mut [Event]) -> Result<()> {
        let watches = Watch::all(guard)?;
        self.with(|db| watches.iter().try_for_each(|watch| narrowing::withhold(db, watch, events)))
    }

    pub(super) fn waiting(&self, account: &str) -> Result<usize> {
        let count = "SELECT count(*) FROM (SELECT * FROM main.events UNION ALL
                     SELECT * FROM live.events) WHERE account = ? AND NOT is_acknowledged";
        let count = self.with(|db| db.query_row(count, [account], |row| row.get::<_, i64>(0)))?;
        Ok(usize::try_from(count).unwrap_or_default())
    }

    pub(super) fn acknowledge(
        &self,
        scopes: &[Scope],
        numbers: &[i64],
        withholds: bool,
    ) -> Result<Vec<bool>> {
        self.with(|db| {
            let (transaction, mut found) = (db.transaction()?, vec![false; numbers.len()]);
            for table in TABLES {
                let change = if withholds {
                    format!("DELETE FROM {table} WHERE")
                } else {
                    format!("UPDATE {table} SET is_acknowledged = 1 WHERE NOT is_acknowledged AND")
                };
                let mut change = transaction.prepare_cached(&format!(
                    "{change} number = ? AND account = ?
                     AND source IN (SELECT value FROM json_each(?))"
                ))?;
                for (account, sources) in scopes {
                    for (number, was_there) in numbers.iter().zip(&mut found) {
                        *was_there |= change.execute(params![number, account, words(sources)])? > 0;
                    }
                }
            }
            sweep(&transaction)?;
            transaction.commit().map(|()| found)
        })
    }

    pub(super) fn purge(&self, account: &str) -> Result<()> {
        self.erasing(&|db| {
            TABLES.iter().try_for_each(|table| {
                db.execute(&format!("DELETE FROM {table} WHERE account = ?"), [account]).map(drop)
            })
        })
    }
}

/// Drops what has expired and, if the queue is still full, what every runner and destination has
/// had. Says whether there is room.
fn make_room(db: &Transaction, account: &str) -> rusqlite::Result<bool> {
    let expire = "DELETE FROM main.events WHERE account = ? AND time < (unixepoch() - ?) * 1000";
    db.prepare_cached(expire)?.execute(params![account, KEPT_SECONDS])?;
    if queued(db, account)? < QUEUED {
        return Ok(true);
    }
    let delivered = "DELETE FROM main.events WHERE account = ?1 AND number <=
                     (SELECT min(told) FROM sinks WHERE account = ?1 AND sink != ?2)";
    db.execute(delivered, [account, Sink::Desktop.word()])?;
    Ok(queued(db, account)? < QUEUED)
}

fn add(db: &Transaction, table: &str, account: &str, all: Vec<Finding>) -> rusqlite::Result<bool> {
    let first: i64 =
        db.prepare_cached("SELECT last FROM counter")?.query_row([], |row| row.get(0))?;
    let mut last = first;
    let mut see = db.prepare_cached("INSERT OR IGNORE INTO seen (account, key) VALUES (?, ?)")?;
    let mut add =
        db.prepare_cached(&format!("INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)"))?;
    for Finding { key, event } in all {
        let is_new = key.map_or(Ok(1), |key| see.execute([account, &key]))? == 1;
        if let Some(Event { source, kind, item, time, from, title, .. }) = event.filter(|_| is_new)
        {
            last += 1;
            let (source, kind, time) = (source.word(), json!(kind), time.as_millisecond());
            add.execute(params![last, account, source, kind.as_str(), item, time, from, title])?;
        }
    }
    db.prepare_cached("UPDATE counter SET last = ?")?.execute([last])?;
    db.prepare_cached("DELETE FROM seen WHERE number <= (SELECT max(number) FROM seen) - ?")?
        .execute([REMEMBERED])?;
    db.prepare_cached(
        "DELETE FROM live.events WHERE account = ?1 AND number <= (SELECT number FROM live.events
         WHERE account = ?1 ORDER BY number DESC LIMIT 1 OFFSET ?2)",
    )?
    .execute(params![account, IN_MEMORY])?;
    Ok(last > first)
}
