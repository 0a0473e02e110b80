//! An event does not say which folder or conversation it came from. So when the policy takes any of
//! them away, every waiting event of that source loses its sender and title.

use corr_core::digest;
use corr_core::monitor::{Event, Source, Watch};
use rusqlite::{Connection, OptionalExtension, Result, params};
use serde_json::json;

use super::queue::TABLES;

/// Among an account's cursors, this row holds the lists under which its events were gathered. A
/// version that does not know the row drops it, which reads as no lists.
pub(super) const ROW: &str = "allow-lists";

/// The names are hashed, like all else that the queue keeps without the consent to content.
type Lists = Vec<(Source, Vec<String>)>;

fn lists(watch: &Watch) -> Lists {
    let hashed = |names: &[String]| names.iter().map(|it| digest::short_hash(12, [it])).collect();
    watch.allow_lists.iter().map(|(source, names)| (*source, hashed(names))).collect()
}

/// The sources of which less may be read now than when their events were gathered.
fn narrowed(db: &Connection, watch: &Watch) -> Result<Vec<Source>> {
    let find = "SELECT cursor FROM cursors WHERE account = ? AND source = ?";
    let text: Option<String> = db
        .prepare_cached(find)?
        .query_row([&watch.account.id, ROW], |row| row.get(0))
        .optional()?;
    let before: Lists = text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let has_kept_all = |(source, now): &(Source, Vec<String>)| {
        before.iter().any(|(of, names)| of == source && names.iter().all(|it| now.contains(it)))
    };
    Ok(lists(watch).into_iter().filter(|it| !has_kept_all(it)).map(|(source, _)| source).collect())
}

/// Call it while none of the monitor's looks runs under an earlier policy.
pub(super) fn scrub(db: &Connection, watch: &Watch) -> Result<()> {
    let (account, sources) = (&watch.account.id, json!(narrowed(db, watch)?).to_string());
    for table in TABLES {
        let blank = format!(
            "UPDATE {table} SET sender = NULL, title = NULL
             WHERE account = ? AND source IN (SELECT value FROM json_each(?))"
        );
        db.execute(&blank, [account, &sources])?;
    }
    let values = params![account, ROW, json!(lists(watch)).to_string()];
    db.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", values).map(drop)
}

/// Covers the moments between an edit of the policy and the scrub.
pub(super) fn withhold(db: &Connection, watch: &Watch, events: &mut [Event]) -> Result<()> {
    let sources = narrowed(db, watch)?;
    for event in events {
        if event.account == watch.account.id && sources.contains(&event.source) {
            (event.from, event.title) = (None, None);
        }
    }
    Ok(())
}
