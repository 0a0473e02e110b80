use corr_core::collection::{CollectionKey, ItemKey, Kind};
use corr_core::reply::Status;
use corr_core::store::{Audit, AuditEvent, Ids, ItemIds, Journal, JournalEntry, JournalQuery};
use corr_core::store::{Shelves, Swap, Swapped};
use jiff::Timestamp;

use super::*;

fn append(database: &Database, count: usize) {
    let word = String::from;
    let event = AuditEvent {
        time: Timestamp::now(),
        operation: word("mail.list"),
        effect: word("read"),
        caller: word("cli"),
        account: word("0123456789"),
        provider: word("imap"),
        result: word("done"),
        reason: word("default"),
    };
    database.append(&vec![event; count]).unwrap();
}

#[test]
fn the_audit_refuses_changes_and_shows_those_that_are_forced() {
    for (tampering, breaks_at) in [
        ("UPDATE audit SET result = 'denied' WHERE number = 2", 2),
        ("DELETE FROM audit WHERE number = 1", 1),
        ("DELETE FROM audit WHERE number = 3", 3),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(&folder.path().join("state.db")).unwrap();
        append(&database, 3);
        assert_eq!(database.verify().unwrap().0, 3);
        assert!(database.with(|db| db.execute(tampering, [])).is_err());

        let force = format!(
            "DROP TRIGGER audit_is_never_changed; DROP TRIGGER audit_is_never_cut; {tampering}"
        );
        database.with(|db| db.execute_batch(&force)).unwrap();
        for _ in 0..2 {
            let error = database.verify().unwrap_err();
            assert!(error.message.contains(&format!("at event {breaks_at}:")), "{error}");
            append(&database, 1);
        }
    }
}

#[test]
fn a_write_that_was_running_is_unknown_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.db");
    let entry = |status| JournalEntry {
        id: "w1".into(),
        time: Timestamp::from_second(1_700_000_000).unwrap(),
        account: "a".into(),
        operation: "mail.send".into(),
        caller: "cli".into(),
        key: Some("key".into()),
        digest: "digest".into(),
        status,
        items: vec![("w1".into(), status)],
        discards: 0,
        evidence: None,
        inverse: Vec::new(),
        undone: false,
        unheard: true,
    };
    Database::open(&path).unwrap().record(&entry(Status::Running), true).unwrap();
    let unheard = || {
        let query = JournalQuery::Unheard("a", Timestamp::UNIX_EPOCH);
        Database::open(&path).unwrap().entries(query).unwrap()
    };
    assert_eq!(unheard(), [entry(Status::Unknown)]);

    let tidying = JournalEntry { status: Status::Running, ..entry(Status::Done) };
    Database::open(&path).unwrap().record(&tidying, true).unwrap();
    assert_eq!(unheard(), [entry(Status::Done)]);
    Database::open(&path).unwrap().acknowledge("w1").unwrap();
    assert_eq!(unheard(), []);
}

#[test]
fn a_database_of_format_2_gains_shelves_that_change_wholly_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.db");
    corr_local::files::create_private(&path).unwrap();
    let old =
        [FORMAT.steps[0], include_str!("rows-1.sql"), FORMAT.steps[1], "PRAGMA user_version = 2"];
    Connection::open(&path).unwrap().execute_batch(&old.concat()).unwrap();
    let database = Database::open(&path).unwrap();
    assert_eq!(database.verify().unwrap().0, 4);

    let swap = |name: &str, before: Option<&str>, after: &str| Swap {
        shelf: "s".into(),
        name: name.into(),
        before: before.map(String::from),
        after: Some(after.into()),
        most: 2,
    };
    let first = swap("a", None, "1");
    assert_eq!(database.swap(std::slice::from_ref(&first)), Ok(Swapped::Done));
    assert_eq!(database.swap(&[swap("b", None, "1"), first]), Ok(Swapped::Stale));
    assert_eq!(database.swap(&[swap("b", None, "1"), swap("c", None, "1")]), Ok(Swapped::Full(2)));
    assert_eq!(database.swap(&[swap("a", Some("1"), "2")]), Ok(Swapped::Done));
    assert_eq!(database.shelf("s").unwrap(), [("a".to_owned(), "2".to_owned())]);
}

#[test]
fn a_database_of_format_1_opens_whole_and_then_holds_items() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.db");
    corr_local::files::create_private(&path).unwrap();
    let old = Connection::open(&path).unwrap();
    old.execute_batch(&[FORMAT.steps[0], include_str!("rows-1.sql")].concat()).unwrap();
    // Old entries are cleared out at the start, and these age with the calendar.
    old.execute("UPDATE journal SET time = ?", [Timestamp::now().as_second()]).unwrap();
    drop(old);

    let database = Database::open(&path).unwrap();
    assert_eq!(database.verify().unwrap().0, 4);
    let entries = database.entries(JournalQuery::Latest(9)).unwrap();
    let writes: Vec<_> = entries.iter().map(|e| (e.operation.as_str(), e.inverse.len())).collect();
    assert_eq!(writes, [("mail.send", 0), ("mail.archive", 1)]);
    let archived = database.look_up(&[entries[1].items[0].0.clone()]).unwrap().remove(0);
    assert_eq!(archived.unwrap().locator.folder.0, "1nj79frtjkns");

    let collection = CollectionKey("work".into());
    let key = ItemKey { collection, item: "a.ics".into(), identity: "1".into() };
    let other = ItemKey { identity: "2".into(), ..key.clone() };
    let ids = database.identify_items(Kind::Event, "place", &[&key, &other, &key]).unwrap();
    assert!(ids[0] == ids[2] && ids[0] != ids[1], "{ids:?}");
    assert_eq!(database.look_up_item(&ids[0]).unwrap(), Some(("place".into(), key)));
}
