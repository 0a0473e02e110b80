//! How long a browser is waited for. The daemon's clock is moved by hand, and the browser's is real.

use std::fs;

use corr_test_support::{Pty, eventually};
use serde_json::json;

use super::Office;
use super::window::give_desktop;
use crate::fixture::BINARY;
use crate::limits::{Bench, Clock, Outcome, as_stated_if, begin, limits, settle};
use crate::watched::signal;

/// From now on the sign-in's page shows nothing to press, and goes on once it is approved.
fn stall(it: &Bench, office: &mut Office) -> Clock {
    office.corr.caps.clone_from(&it.corr.caps);
    office.order("pages", json!({ "kind": "stalling" }));
    Clock::start(&office.corr)
}

fn until_stalled(office: &Office) {
    let has_polled =
        || office.vendors.take_requests().iter().any(|it| it.line.contains("/approved"));
    eventually(|| has_polled().then_some(()));
}

/// Runs a command whose browser needs so long.
fn opens_after(it: &Bench, mut office: Office, line: &str, seconds: usize) -> Outcome {
    let clock = stall(it, &mut office);
    let command = begin(&office.corr, line);
    until_stalled(&office);
    clock.pass(&office.corr, seconds);
    if seconds < it.limit {
        office.order("approve", json!({}));
    }
    office.browser_ends();
    let output = clock.finish(&office.corr, command);
    assert!(matches!(output.code, 0 | 4), "{output:#?}");
    Bench::judge(&output).map(drop)
}

limits! { browser:
    /// Limit: A sign-in in the window or the relay | 15 min
    sign_in: |it, n| {
        let mut office = Office::new();
        let _screen = give_desktop(&mut office);
        opens_after(it, office, "login work", n)
    },
    /// Limit: A renewal without a window | 90 s
    renewal: |it, n| {
        let office = Office::signed_in();
        office.order("expire", json!({ "cookies": true }));
        opens_after(it, office, "mail list", n)
    },
    /// Limit: Silence of the relay's terminal | 1 min
    silent_terminal: |it, n| {
        let mut office = Office::new();
        let (clock, corr) = (stall(it, &mut office), &office.corr);
        let mut login = corr.capped("/bin/sh");
        login.args(["-c", "echo $$ >~/pid; exec \"$0\" login work --terminal", BINARY]);
        let terminal = Pty::start(&login, 100);
        until_stalled(&office);
        let pid = fs::read_to_string(corr.user_home().join("pid")).unwrap().trim().parse().unwrap();
        signal(corr, "STOP", pid);
        clock.pass(corr, n);
        if n < it.limit {
            settle();
            office.order("approve", json!({}));
        }
        office.browser_ends();
        signal(corr, "CONT", pid);
        let (code, shown) = terminal.finish();
        assert!(code == Some(0) || shown.contains("the terminal left"), "{shown}");
        as_stated_if(code != Some(0))
    },
}

/// Limit: Frames that the relay shows | 16
#[test]
#[ignore = "slow"]
fn a_page_and_fifteen_of_its_frames_are_shown() {
    let office = Office::new();
    office.order("pages", json!({ "kind": "framed" }));
    let mut terminal = office.relay();
    terminal.wait_for("button: Loaded").wait_for("frame 16").wait_for("Number: ").press("\x03");
    let (_, shown) = terminal.finish();
    assert!(!shown.contains("frame 17"), "{shown}");
}
