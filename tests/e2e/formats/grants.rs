//! OAuth grants, which the keyring or a helper keeps.

use std::fs;
use std::path::PathBuf;

use corr_test_support::Vendors;
use serde_json::{Value, json};

use crate::calendar::exiting;
use crate::fixture::Corr;

const ME: &str = "robin@example.org";

/// An account that is signed in, the file in which its helper keeps the grant, and that grant.
fn signed_in(vendors: &Vendors) -> (Corr, PathBuf, Value) {
    let corr = Corr::new();
    corr.add_hosted("work", vendors, ME, "microsoft", &["--services", "tasks"]);
    exiting(&corr, 0, "daemon stop");
    let path = corr.user_home().join("vault").read_dir().unwrap().next().unwrap().unwrap().path();
    let grant = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    (corr, path, grant)
}

#[test]
fn a_released_grant_needs_no_new_sign_in() {
    let vendors = Vendors::start();
    let (corr, path, now) = signed_in(&vendors);
    assert_eq!(now["version"], 1);
    let (token, asked, granted) = (&now["token"], &now["asked"], &now["granted"]);
    let released = json!({"token": token, "refreshes": true, "asked": asked, "granted": granted});
    fs::write(path, released.to_string()).unwrap();
    assert_eq!(exiting(&corr, 0, "task list")["failures"], json!([]));
}

#[test]
fn a_newer_or_damaged_grant_is_refused_and_never_overwritten() {
    let vendors = Vendors::start();
    let (corr, path, mut grant) = signed_in(&vendors);
    grant["version"] = 99.into();
    let newer = grant.to_string();
    for (text, cause) in [(&newer[..], "newer corr"), (&newer[..newer.len() / 2], "damaged")] {
        fs::write(&path, text).unwrap();
        let said = exiting(&corr, 4, "task list").to_string();
        assert!(said.contains(cause) && !said.contains("planted"), "{said}");
        exiting(&corr, 0, "daemon stop");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    exiting(&corr, 0, "logout work");
    corr.sign_in("work", &vendors, ME);
    exiting(&corr, 0, "task list");
}
