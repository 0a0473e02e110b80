//! Counts and ages that are out of a test's reach, so the stored ones are set just short of them.

use std::fs;

use corr_test_support::eventually;
use rusqlite::Connection;

use super::{Bench, Outcome, as_stated_if, len};

const SECOND: &str = "From: ana@example.org\nSubject: B\n\nHello";

/// Stages one message, changes the staging's index, and stages another.
fn stage_after(it: &Bench, change: &str) -> Outcome {
    let scan = |name: &str, raw| {
        it.first(&format!("import scan {} --approve-read", it.corr.file(name, raw)))
    };
    scan("a.eml", "From: ana@example.org\nSubject: A\n\nHello").unwrap();
    let staging = fs::read_dir(it.corr.home().join("state/imports")).unwrap().flatten();
    let index = staging.map(|entry| entry.path().join("index.db")).find(|path| path.exists());
    Connection::open(index.unwrap()).unwrap().execute_batch(change).unwrap();
    assert_eq!(scan("b.eml", SECOND)?["messages"], 1);
    Ok(())
}

/// Queues one event, changes the monitor's file, and queues another. Counts `rows` then.
fn queue_after(it: &Bench, change: &str, rows: &str) -> i64 {
    let arrive = |number: usize| {
        let raw = format!("From: a@x.example\nMessage-ID: <{number}@x>\n\nHello");
        fs::rename(it.corr.file("arriving", raw), it.path(&format!("mail/new/{number}"))).unwrap();
        eventually(|| {
            let events = it.corr.json(&["monitor", "events"])["items"].take();
            (len(&events) > 0 && events.to_string().contains(&format!("\"n{number}\"")))
                .then_some(())
        });
    };
    for line in ["monitor enable", "monitor allow queue"] {
        it.made("", line).unwrap();
    }
    arrive(1);
    let db = Connection::open(it.corr.home().join("state/monitor.db")).unwrap();
    db.execute_batch(change).unwrap();
    arrive(2);
    db.query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0)).unwrap()
}

limits! { slow:
    /// Limit: Age of a queued event | 30 days
    event_age: |it, n| {
        // The clock runs on, so the younger one has ten minutes to spare.
        let seconds = if n > it.limit { it.limit * 86_400 + 2 } else { n * 86_400 - 600 };
        let age = format!("UPDATE events SET time = (unixepoch() - {seconds}) * 1000");
        as_stated_if(queue_after(it, &age, "events WHERE number = 1") == 0)
    },
    /// Limit: Remembered hashes of messages | 500,000
    hashes: |it, n| {
        let last_but_one = format!("INSERT INTO seen VALUES ({}, 'aaaaaaaaaa', 'other')", n - 1);
        as_stated_if(queue_after(it, &last_but_one, "seen WHERE number = 1") == 0)
    },
    /// Limit: All that an account has staged | 64 GiB
    staged_bytes: |it, n| stage_after(it, &format!("UPDATE imports SET bytes = {}", n - SECOND.len())),
    /// Limit: Staged items of an account | 5,000,000
    staged_items: |it, n| stage_after(it, &format!(
        "PRAGMA synchronous = OFF;
         WITH RECURSIVE numbers(id) AS (SELECT 2 UNION ALL SELECT id + 1 FROM numbers LIMIT {})
         INSERT INTO items SELECT id, 3, 0, x'', NULL, '', 0, 0, 0 FROM numbers",
        n - 2
    )),
}
