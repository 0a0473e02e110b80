//! The write journal.

use std::sync::atomic::Ordering;

use corr_core::Result;
use corr_core::reply::Status;
use corr_core::store::{Journal, JournalEntry, JournalQuery};
use jiff::{SignedDuration, Timestamp};
use rusqlite::types::{Type, Value};
use rusqlite::{Connection, Row, params, params_from_iter};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Database;

/// How long a write can be undone. Entries with a key stay for good, so that it never sends twice.
const KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);

/// A write that was running when the last daemon died may or may not have happened, unless its
/// items were done and only the tidying was left.
pub(super) fn recover(db: &Connection) -> rusqlite::Result<()> {
    db.execute(
        "UPDATE journal SET status = iif(instr(items, '\"running\"]'), 'unknown', 'done'),
             items = replace(items, '\"running\"]', '\"unknown\"]')
         WHERE status IN ('running', 'unknown') AND status = 'running'",
        [],
    )?;
    db.execute(
        "DELETE FROM journal WHERE time < ? AND key IS NULL",
        [(Timestamp::now() - KEPT).as_second()],
    )
    .map(drop)
}

fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn from_json<T: DeserializeOwned>(text: &str) -> rusqlite::Result<T> {
    serde_json::from_str(text)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

fn entry(row: &Row) -> rusqlite::Result<JournalEntry> {
    let text = |column| row.get::<_, String>(column);
    Ok(JournalEntry {
        id: text("id")?,
        time: Timestamp::from_second(row.get("time")?).unwrap_or_default(),
        account: text("account")?,
        operation: text("operation")?,
        caller: text("caller")?,
        key: row.get("key")?,
        digest: text("digest")?,
        status: from_json::<Status>(&to_json(&text("status")?)?)?,
        discards: row.get::<_, u32>("discards")? as usize,
        undone: row.get("undone")?,
        unheard: row.get("unheard")?,
        evidence: row
            .get::<_, Option<String>>("evidence")?
            .as_deref()
            .map(from_json)
            .transpose()?,
        items: from_json(&text("items")?)?,
        inverse: from_json(&text("inverse")?)?,
    })
}

impl Journal for Database {
    fn record(&self, entry: &JournalEntry, durable: bool) -> Result<()> {
        self.with(|db| {
            let values = params![
                entry.id,
                entry.time.as_second(),
                entry.account,
                entry.operation,
                entry.caller,
                entry.key,
                entry.digest,
                entry.status.word(),
                u32::try_from(entry.discards).unwrap_or(u32::MAX),
                entry.undone,
                entry.evidence.as_ref().map(to_json).transpose()?,
                to_json(&entry.items)?,
                to_json(&entry.inverse)?,
                entry.unheard,
            ];
            if durable {
                db.pragma_update(None, "synchronous", "FULL")?;
            }
            let recorded = db
                .prepare_cached(
                    "INSERT INTO journal VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
                     ON CONFLICT (id) DO UPDATE SET key = ?6, status = ?8, discards = ?9, undone = ?10,
                         evidence = ?11, items = ?12, inverse = ?13",
                )
                .and_then(|mut insert| insert.execute(values));
            if durable {
                db.pragma_update(None, "synchronous", "NORMAL")?;
            }
            recorded.map(drop)
        })
    }

    fn acknowledge(&self, id: &str) -> Result<()> {
        let update = "UPDATE journal SET unheard = 0 WHERE id = ? AND unheard";
        self.with(|db| db.prepare_cached(update)?.execute([id]).map(drop))
    }

    fn entries(&self, query: JournalQuery) -> Result<Vec<JournalEntry>> {
        let text = |text: &str| Value::Text(text.to_owned());
        let count = |count: usize| Value::Integer(count.try_into().unwrap_or(i64::MAX));
        let (clause, values) = match query {
            JournalQuery::Id(id) => ("WHERE id = ?", vec![text(id)]),
            JournalQuery::Key(key) => ("WHERE key = ?", vec![text(key)]),
            JournalQuery::Unheard(account, since) => (
                "INDEXED BY journal_unheard WHERE unheard AND status != 'failed' AND account = ?
                 AND time >= ? ORDER BY rowid DESC",
                vec![text(account), since.as_second().into()],
            ),
            JournalQuery::Unsettled(account) => (
                "INDEXED BY journal_open WHERE status IN ('running', 'unknown')
                 AND status = 'unknown' AND evidence IS NOT NULL AND account = ? ORDER BY rowid DESC",
                vec![text(account)],
            ),
            JournalQuery::Latest(most) => ("ORDER BY rowid DESC LIMIT ?", vec![count(most)]),
            JournalQuery::Before(id, most) => (
                "WHERE rowid < (SELECT rowid FROM journal WHERE id = ?) ORDER BY rowid DESC LIMIT ?",
                vec![text(id), count(most)],
            ),
        };
        self.with(|db| {
            db.prepare_cached(&format!("SELECT * FROM journal {clause}"))?
                .query_map(params_from_iter(values), entry)?
                .collect()
        })
    }

    fn failures(&self) -> usize {
        self.failures.load(Ordering::Relaxed)
    }

    fn discards_since(&self, caller: &str, time: Timestamp) -> Result<usize> {
        let sum = "SELECT coalesce(sum(discards), 0) FROM journal WHERE discards > 0 AND time >= ? AND caller = ?";
        self.with(|db| {
            db.query_row(sum, params![time.as_second(), caller], |row| row.get::<_, u32>(0))
        })
        .map(|sum| sum as usize)
    }
}
