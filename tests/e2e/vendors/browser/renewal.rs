//! What happens without the person once the daemon, the token or the whole session has ended.

use std::thread;

use serde_json::json;

use super::{ME, Office};

/// How often a browser has opened Outlook since the last count.
fn visits(office: &Office) -> usize {
    let requests = office.vendors.take_requests();
    assert!(!requests.iter().any(|seen| seen.line.contains("graph.microsoft.com")));
    assert!(!requests.iter().any(|seen| seen.line.starts_with("POST id.example.org")));
    requests.iter().filter(|seen| seen.line.ends_with("/mail/")).count()
}

#[test]
fn the_profile_renews_the_sign_in_for_as_long_as_its_cookies_hold() {
    let office = Office::signed_in();
    // From now on only the cookies can get past the identity origin.
    office.order("pages", json!({ "kind": "code", "refusal": 440 }));
    visits(&office);
    office.reads_mail();
    assert_eq!(visits(&office), 0);

    office.corr.json(&["account", "rename", "work", "office", "--approve"]);
    office.corr.run(&["daemon", "stop"]).expect(0);
    office.reads_mail();
    assert_eq!(visits(&office), 1);
    office.corr.json(&["account", "rename", "office", "work", "--approve"]);

    // A network that fails on the way is no reason to ask for a sign-in.
    office.order("expire", json!({}));
    office.order("pages", json!({ "kind": "breaking" }));
    assert_eq!(office.corr.json_exiting(1, &["mail", "list"])["error"]["code"], "network");
    assert_eq!(visits(&office), 1);
    office.order("pages", json!({ "kind": "code", "refusal": 403 }));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| office.reads_mail());
        }
    });
    assert_eq!(visits(&office), 1);

    office.order("expire", json!({ "cookies": true }));
    assert!(office.needs_login().contains("has ended"));
    assert_eq!(visits(&office), 1);
    office.needs_login();
    assert_eq!(visits(&office), 0);
    office.browser_ends();
}

#[test]
fn a_sign_in_that_ends_anywhere_else_is_not_taken() {
    let office = Office::new();
    let fails = |code, words: &str| {
        let (exit, shown) = office.relay().finish();
        assert!(exit == Some(code) && shown.contains(words), "{shown}");
        assert!(!shown.contains("planted-"), "{shown}");
        office.needs_login();
        office.corr.json(&["logout", "work"]);
    };
    office.order("pages", json!({ "kind": "broken" }));
    fails(1, "cannot open Outlook or its sign-in");
    office.vendors.order("bo@example.com", "owa_sign_in.pages", json!({}));
    fails(4, &format!("sign in as {ME}"));
    office.order("pages", json!({ "origin": "outlook.office.com" }));
    fails(4, "`corr account connect work --url https://outlook.office.com`");
    let requests = office.vendors.take_requests();
    assert!(!requests.iter().any(|seen| seen.line.contains("?action=")));
}
