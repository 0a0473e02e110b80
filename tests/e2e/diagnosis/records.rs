//! The last-error and last-crash records.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::{Value, json};

use super::{LAST_CRASH, LAST_ERROR, MARK, chmod, keys, local, provoke, state};
use crate::agents::agent::Agent;
use crate::fixture::Corr;

fn stored(corr: &Corr, name: &str) -> Value {
    fs::read_to_string(state(corr, name)).unwrap().parse().unwrap()
}

fn reported(corr: &Corr, name: &str) -> Value {
    corr.json(&["feedback"])[name.trim_end_matches(".json").replace('-', "_")].take()
}

/// Makes the record of this name.
fn cause(corr: &Corr, name: &str) {
    if name == LAST_CRASH {
        provoke(corr, "Process");
    }
    corr.run(&["mail", "list", "--folder", MARK]).expect(1);
}

#[test]
fn an_error_replaces_the_last_one_and_holds_no_argument() {
    let corr = local();
    cause(&corr, LAST_ERROR);
    let (first, file) = (stored(&corr, LAST_ERROR), state(&corr, LAST_ERROR).metadata().unwrap());
    assert_eq!(keys(&first), "version day release role command code");
    assert_eq!((&first["command"], &first["code"]), (&json!("mail.list"), &json!("not_found")));
    assert!(file.mode() & 0o777 == 0o600 && !first.to_string().contains(MARK));

    // Whoever has the old one open keeps all of it, as after a rename.
    let held = fs::File::open(state(&corr, LAST_ERROR)).unwrap();
    let agent = Agent::with_flags(&corr, &[]);
    assert!(agent.call("mail_search", json!({"query": format!("after:{MARK}")})).is_error);
    assert_eq!(serde_json::from_reader::<_, Value>(held).unwrap(), first);
    let second = stored(&corr, LAST_ERROR);
    assert_eq!((&second["role"], &second["command"]), (&json!("mcp"), &json!("mail.search")));

    corr.json(&["mail", "list"]);
    corr.json_exiting(1, &["doctor", "--account", "nobody"]);
    corr.run(&["feedback", "--open"]).expect(1);
    assert_eq!(stored(&corr, LAST_ERROR), second);
}

#[test]
fn a_link_in_a_records_place_is_neither_read_nor_written_through() {
    let corr = local();
    for name in [LAST_ERROR, LAST_CRASH] {
        cause(&corr, name);
        let (record, elsewhere) = (state(&corr, name), corr.user_home().join(name));
        fs::rename(&record, &elsewhere).unwrap();
        symlink(&elsewhere, &record).unwrap();
        assert_eq!(reported(&corr, name), Value::Null);
        fs::write(&elsewhere, "precious").unwrap();
        cause(&corr, name);
        assert_eq!(fs::read_to_string(elsewhere).unwrap(), "precious");
        assert!(!record.is_symlink() && reported(&corr, name).is_object());
    }
}

#[test]
fn a_record_that_is_large_newer_damaged_or_exposed_counts_as_none() {
    let corr = local();
    for name in [LAST_ERROR, LAST_CRASH] {
        cause(&corr, name);
        let (file, sound) = (state(&corr, name), stored(&corr, name).to_string());
        let newer = sound.replace("\"version\":1", "\"version\":2");
        for text in [format!("{sound:1025}"), newer, sound[..20].into(), String::new()] {
            fs::write(&file, &text).unwrap();
            assert_eq!(reported(&corr, name), Value::Null, "{text}");
        }
        fs::write(&file, format!("{sound:1024}")).unwrap();
        assert!(reported(&corr, name).is_object());
        chmod(&file, 0o640);
        assert_eq!(reported(&corr, name), Value::Null);
    }
}

#[test]
fn text_planted_in_a_record_never_reaches_a_report() {
    let corr = local();
    for name in [LAST_ERROR, LAST_CRASH] {
        cause(&corr, name);
        let sound = stored(&corr, name);
        for field in keys(&sound).split(' ').chain(["message"]) {
            for text in
                [MARK.to_owned(), format!("1.0.0-{MARK}"), format!("2027-01-01[u-ca={MARK}]")]
            {
                let mut planted = sound.clone();
                planted[field] = text.into();
                fs::write(state(&corr, name), planted.to_string()).unwrap();
                assert!(!corr.json(&["feedback"]).to_string().contains(MARK), "{planted}");
            }
        }
    }
}

#[test]
fn an_error_makes_no_home() {
    let corr = Corr::new();
    assert_ne!(corr.run(&["integrate", "install", "no-such-host"]).code, 0);
    assert!(!corr.home().exists());
}
