//! Brings what the queue holds into line with the monitors' settings.

use corr_core::Result;
use corr_core::monitor::Watch;
use rusqlite::{Transaction, params};
use serde_json::json;

use super::narrowing;
use super::queue::{Queue, TABLES, sweep, words};
use super::sinks::Sink;

impl Queue {
    /// Forgets all that these monitors no longer have the consent for. A new sink starts at now.
    pub(super) fn conform(&self, watches: &[Watch]) -> Result<()> {
        self.erasing(&|db| {
            let ids =
                json!(watches.iter().map(|it| &it.account.id).collect::<Vec<_>>()).to_string();
            for table in ["cursors", "seen", "sinks", "dispatches"].iter().chain(&TABLES) {
                let others = "account NOT IN (SELECT value FROM json_each(?))";
                db.execute(&format!("DELETE FROM {table} WHERE {others}"), [&ids])?;
            }
            watches.iter().try_for_each(|watch| conform(db, watch))?;
            sweep(db)
        })
    }
}

fn conform(db: &Transaction, watch: &Watch) -> rusqlite::Result<()> {
    let (account, monitor) = (watch.account.id.as_str(), &watch.monitor);
    narrowing::scrub(db, watch)?;
    for table in ["cursors"].iter().chain(&TABLES) {
        let unwatched =
            "account = ? AND source NOT IN (SELECT value FROM json_each(?) UNION SELECT ?)";
        let values = [account, &words(&monitor.sources), narrowing::ROW];
        db.execute(&format!("DELETE FROM {table} WHERE {unwatched}"), values)?;
    }
    if monitor.queue {
        db.execute(
            "INSERT INTO main.events SELECT * FROM live.events WHERE account = ?",
            [account],
        )?;
    }
    let unused = TABLES[usize::from(monitor.queue)];
    db.execute(&format!("DELETE FROM {unused} WHERE account = ?"), [account])?;
    for table in TABLES.iter().filter(|_| !monitor.content) {
        let holding = "account = ? AND coalesce(sender, title) IS NOT NULL";
        let blank = format!("UPDATE {table} SET sender = NULL, title = NULL WHERE {holding}");
        db.execute(&blank, [account])?;
    }
    for sink in Sink::ALL {
        let identity = sink.identity(monitor);
        let values = params![account, sink.word(), identity];
        db.execute(
            "DELETE FROM sinks WHERE account = ? AND sink = ? AND identity IS NOT ?",
            values,
        )?;
        if identity.is_some() {
            let start = "INSERT OR IGNORE INTO sinks (account, sink, identity, told)
                         SELECT ?, ?, ?, last FROM counter";
            db.execute(start, values)?;
        }
    }
    Ok(())
}
