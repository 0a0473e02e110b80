//! What the queue notes of each sink: how far it has come, and how often it was tried.

use corr_core::Result;
use rusqlite::{OptionalExtension, Row, params};

use super::queue::{Queue, sweep};
use super::sinks::Sink;

/// How far a sink has come.
pub(super) struct Standing {
    pub(super) told: i64,
    /// In a row.
    pub(super) failures: u32,
    pub(super) cause: Option<String>,
    pub(super) dispatches_this_hour: u32,
}

impl Queue {
    pub(super) fn standing(&self, account: &str, sink: Sink) -> Result<Option<Standing>> {
        let find = "SELECT told, failures, cause, (SELECT count(*) FROM dispatches
                        WHERE account = ?1 AND sink = ?2 AND abs(unixepoch() - time) < 3600)
                    FROM sinks WHERE account = ?1 AND sink = ?2";
        let standing = |row: &Row| {
            let (told, failures, cause) = (row.get(0)?, row.get(1)?, row.get(2)?);
            Ok(Standing { told, failures, cause, dispatches_this_hour: row.get(3)? })
        };
        self.with(|db| {
            db.prepare_cached(find)?.query_row([account, sink.word()], standing).optional()
        })
    }

    /// Counts a dispatch before it begins, so that one which brings the daemon down counts too.
    pub(super) fn begin_dispatch(&self, account: &str, sink: Sink) -> Result<()> {
        self.with(|db| {
            db.execute("DELETE FROM dispatches WHERE abs(unixepoch() - time) >= 3600", [])?;
            let add = "INSERT INTO dispatches VALUES (?, ?, unixepoch())";
            db.execute(add, [account, sink.word()]).map(drop)
        })
    }

    pub(super) fn end_dispatch(&self, account: &str, sink: Sink, now: &Standing) -> Result<()> {
        let save =
            "UPDATE sinks SET told = ?, failures = ?, cause = ? WHERE account = ? AND sink = ?";
        let values = params![now.told, now.failures, now.cause, account, sink.word()];
        self.with(|db| db.execute(save, values).and_then(|_| sweep(db)))
    }

    pub(super) fn close_breakers(&self, account: &str) -> Result<()> {
        let reset = "UPDATE sinks SET failures = 0, cause = NULL WHERE account = ?";
        self.with(|db| db.execute(reset, [account]).map(drop))
    }
}
