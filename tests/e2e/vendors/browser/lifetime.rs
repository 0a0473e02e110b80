//! When the browser ends, and its profile goes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use corr_test_support::Pty;
use serde_json::json;

use super::{ME, Office};
use crate::watched::{daemon_pid, signal};

/// A relay that waits at the password.
fn waiting(office: &Office) -> Pty {
    office.order("pages", json!({ "kind": "code" }));
    let mut terminal = office.relay();
    terminal.wait_for("button: Next");
    assert!(office.processes().len() > 2);
    terminal
}

/// The inodes of the TCP sockets that listen.
fn listening() -> Vec<String> {
    let tables = ["tcp", "tcp6"].map(|name| fs::read_to_string(format!("/proc/net/{name}")));
    let tables: String = tables.into_iter().flatten().collect();
    let rows = tables.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row[3] == "0A").map(|row| format!("socket:[{}]", row[9])).collect()
}

#[test]
fn the_browser_has_no_port_and_ends_with_the_daemon_however_that_ends() {
    let office = Office::new();
    let terminal = waiting(&office);
    let ports = listening();
    assert!(!ports.is_empty(), "the stand-in listens");
    for (pid, _) in office.processes() {
        for open in fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten() {
            let target = fs::read_link(open.path()).unwrap_or_default();
            assert!(!ports.contains(&target.display().to_string()), "the browser listens");
        }
    }
    signal(&office.corr, "KILL", daemon_pid(&office.corr).unwrap());
    office.browser_ends();
    assert_ne!(terminal.finish().0, Some(0));

    // The killed browser's lock on the profile is in nobody's way.
    let terminal = waiting(&office);
    office.corr.run(&["daemon", "stop"]).expect(0);
    office.browser_ends();
    assert_ne!(terminal.finish().0, Some(0));
}

#[test]
fn ctrl_c_and_logout_each_close_a_browser_that_waits() {
    let office = Office::new();
    let mut terminal = waiting(&office);
    terminal.press("\x03");
    assert_eq!(terminal.finish().0, Some(4));
    office.browser_ends();

    let terminal = waiting(&office);
    office.corr.json(&["logout", "work"]);
    assert_eq!(terminal.finish().0, Some(4));
    office.browser_ends();
    assert_eq!(office.profiles(), 0);
}

#[test]
fn logout_and_removal_each_take_only_their_accounts_profile() {
    let office = Office::signed_in();
    office.corr.add_hosted("other", &office.vendors, ME, "outlook-web", &[]);
    for profile in fs::read_dir(office.browsers()).unwrap() {
        assert_eq!(profile.unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
    assert_eq!(office.profiles(), 2);
    office.corr.json(&["account", "remove", "other", "--approve"]);
    assert_eq!(office.profiles(), 1);
    office.reads_mail();

    office.corr.json(&["logout", "work"]);
    office.vendors.take_requests();
    office.needs_login();
    assert!(office.profiles() == 0 && office.vendors.take_requests().is_empty());
}
