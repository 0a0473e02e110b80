//! A panic at each boundary, provoked by a hook that only a build for tests has.

use std::fs;

use corr_test_support::eventually;
use serde_json::json;

use super::{LAST_CRASH, MARK, assert_finds, keys, local, provoke, state};
use crate::watched::daemon_pid;

#[test]
fn a_panic_at_each_boundary_is_recorded_and_stops_the_daemon() {
    let corr = local();
    corr.json(&["monitor", "enable", "--account", "home", "--approve"]);
    for boundary in ["Request", "Server", "Monitor", "Background"] {
        corr.run(&["daemon", "stop"]).expect(0);
        let log = corr.user_home().join("log");
        let mut daemon = corr.command(&["daemon", "run", "--service"]);
        let mut daemon = daemon.stderr(fs::File::create(&log).unwrap()).spawn().unwrap();
        eventually(|| daemon_pid(&corr));
        provoke(&corr, boundary);
        if boundary == "Request" {
            // A read is asked again, of the next daemon.
            corr.json(&["mail", "list"]);
        }
        assert_eq!(eventually(|| daemon.try_wait().unwrap()).code(), Some(70), "{boundary}");
        let crash = corr.json(&["feedback"])["last_crash"].take();
        assert_eq!(crash["role"], "daemon");
        assert_eq!(crash["boundary"], boundary.to_lowercase());
        let said = fs::read_to_string(log).unwrap();
        assert!(said.contains("`corr feedback`") && !said.contains(MARK), "{said}");
        corr.json(&["mail", "list"]);
        assert_ne!(daemon_pid(&corr), Some(daemon.id().into()));
    }
    assert_finds(&corr.json(&["doctor"]), "crash", "warning", "`corr feedback`");
}

#[test]
fn a_write_that_meets_a_panic_is_not_tried_again() {
    let corr = local();
    provoke(&corr, "Request");
    let failure = corr.json_exiting(5, &["mail", "folder", "create", "Plans"]);
    assert_eq!(failure["error"]["code"], "outcome_unknown");
    assert!(!corr.json(&["mail", "folders"]).to_string().contains("Plans"));
}

#[test]
fn a_panic_of_a_command_is_recorded_without_its_words() {
    let mut corr = local();
    corr.env.push(("RUST_BACKTRACE".into(), "full".into()));
    provoke(&corr, "Process");
    let shown = corr.run(&["mail", "search", MARK, "--json"]).expect(1);
    assert_eq!((&shown.json()["error"]["code"], &*shown.stderr), (&json!("internal"), ""));
    let stored = fs::read_to_string(state(&corr, LAST_CRASH)).unwrap();
    assert_eq!(keys(&stored.parse().unwrap()), "version day release role boundary line column");
    let all = stored + &shown.stdout;
    assert!([MARK, "/", ".rs"].iter().all(|private| !all.contains(private)), "{all}");

    provoke(&corr, "Process");
    assert_eq!(corr.run(&["mcp", "serve", "--json"]).expect(1).stdout, "");
    let crash = corr.json(&["feedback"])["last_crash"].take();
    assert_eq!((&crash["role"], &crash["boundary"]), (&json!("mcp"), &json!("process")));
}
