//! Each file in turn is made newer or damaged. A command that would write it must name it, say
//! what to do, and leave every byte.

use std::fs;

use rusqlite::Connection;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as KEEPS_LOG;

use super::{PACK, STAGING, released, sql};
use crate::calendar::{exiting, run};
use crate::fixture::Corr;

/// Each file, and a command that writes it.
const TEXTS: [(&str, &str); 7] = [
    ("config.toml", "account rename server other --approve"),
    ("policy.toml", "account rename server other --approve"),
    ("state/always.toml", "policy forget --approve"),
    ("state/monitor.toml", "monitor disable -a work --approve"),
    ("update.toml", "update settings --check on"),
    ("state/update.json", "update settings --check on"),
    ("state/integrations/ledger.json", "integrate remove cursor --approve"),
];
const DATABASES: [(&str, &str); 3] = [
    ("state/state.db", "preference set tone Warm --approve"),
    ("state/monitor.db", "monitor ack n1"),
    (STAGING, "import scan new.eml --approve-read -a work"),
];

/// Returns what was said. The daemon is stopped before the bytes are compared, since it may write
/// as it leaves.
#[track_caller]
fn refused(corr: &Corr, name: &str, line: &str) -> String {
    let bytes = || ["", "-wal"].map(|end| read(corr, &format!("{name}{end}")));
    corr.file("new.eml", "From: ana@example.org\nSubject: New\n\nHello.\n");
    let (before, output) = (bytes(), run(corr, &format!("{line} --json")));
    corr.run(&["daemon", "stop"]);
    let said = output.stdout.clone();
    let is_told = said.contains(name) && said.contains("\"hint\":\"");
    assert!([1, 6].contains(&output.code) && is_told, "{name}: {output:#?}");
    assert!(bytes() == before, "{name} was changed after: {said}");
    said
}

fn read(corr: &Corr, name: &str) -> Vec<u8> {
    fs::read(corr.home().join(name)).unwrap_or_default()
}

fn write(corr: &Corr, name: &str, bytes: impl AsRef<[u8]>) {
    fs::write(corr.home().join(name), bytes).unwrap();
}

#[test]
fn a_newer_text_file_is_refused_and_never_overwritten() {
    let corr = &released();
    for (name, line) in TEXTS {
        let whole = read(corr, name);
        let json = r#"{"version": 99, "records": [], "folders": []}"#;
        write(corr, name, if name.contains(".json") { json } else { "version = 99\nnew = true\n" });
        let said = refused(corr, name, line);
        assert!(said.contains("newer"), "{said}");
        write(corr, name, whole);
    }
}

#[test]
fn a_damaged_text_file_is_refused_and_never_overwritten() {
    let corr = &released();
    for (name, line) in TEXTS {
        let whole = read(corr, name);
        let last_quote = whole.iter().rposition(|byte| *byte == b'"').unwrap();
        // What a crash, a full disk or a bad sector leaves.
        for damaged in [&whole[..last_quote], b"", &vec![0; whole.len()], b"\xff\xfe\x9c"] {
            write(corr, name, damaged);
            refused(corr, name, line);
        }
        write(corr, name, whole);
    }
}

#[test]
fn a_newer_database_is_refused_and_never_overwritten() {
    for (name, line) in DATABASES {
        for is_in_log in [false, true] {
            let corr = &released();
            let db = Connection::open(corr.home().join(name)).unwrap();
            db.set_db_config(KEEPS_LOG, is_in_log).unwrap();
            db.execute_batch("CREATE TABLE novelty (a); PRAGMA user_version = 99").unwrap();
            drop(db);
            assert_eq!(!read(corr, &format!("{name}-wal")).is_empty(), is_in_log);
            let said = refused(corr, name, line);
            assert!(said.contains("newer corr"), "{said}");
        }
    }
}

#[test]
fn a_damaged_database_is_refused_and_never_overwritten() {
    for (name, line) in DATABASES {
        let corr = &released();
        let whole = read(corr, name);
        let mut bad_pages = whole.clone();
        bad_pages[4096..].fill(0x55);
        let (half, nearly) = (&whole[..whole.len() / 2], &whole[..whole.len() - 100]);
        for damaged in [half, nearly, b"", &vec![0; whole.len()], &bad_pages] {
            write(corr, name, damaged);
            refused(corr, name, line);
        }
        write(corr, name, b"");
        sql(corr, name, "CREATE TABLE recipes (name); PRAGMA user_version = 1");
        assert!(refused(corr, name, line).contains("another kind"));
    }
}

#[test]
fn a_pack_that_was_cut_short_is_refused_and_never_overwritten() {
    let corr = &released();
    write(corr, PACK, &read(corr, PACK)[..50]);
    assert!(refused(corr, PACK, "mail search in:imported lake -a work").contains("cut short"));
}

#[test]
fn what_each_refusal_of_a_database_advises_works() {
    let corr = &released();
    for (name, _) in DATABASES {
        write(corr, name, "damaged");
    }
    for name in ["state/state.db", "state/monitor.db"] {
        fs::rename(corr.home().join(name), corr.user_home().join("moved")).unwrap();
    }
    exiting(corr, 0, "import purge -a work --approve");
    for line in ["mail list -a work", "monitor events", "import list -a work"] {
        exiting(corr, 0, line);
    }
}
