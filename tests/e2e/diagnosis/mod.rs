//! Finding out what is wrong, and telling others: doctor, status, the records and feedback.

mod audit;
mod checkup;
mod crashes;
mod feedback;
mod records;
mod servers;
mod status;
mod submission;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use corr_core::product::STAND_IN_MARKER;
use serde_json::Value;

use crate::fixture::Corr;

/// Stands for anything private.
const MARK: &str = "zqmarked";
const LAST_ERROR: &str = "last-error.json";
const LAST_CRASH: &str = "last-crash.json";

/// Adds account `home`, on an empty Maildir, with the mark in its address and its path.
fn add_local_account(corr: &Corr) {
    let mail = corr.user_home().join(MARK);
    for folder in ["cur", "new", "tmp"] {
        fs::create_dir_all(mail.join(folder)).unwrap();
    }
    let address = format!("{MARK}@example.test");
    let route = ["--address", &address, "--maildir", mail.to_str().unwrap()];
    corr.json(&[&["account", "add", "home", "--approve"][..], &route].concat());
}

fn local() -> Corr {
    let corr = Corr::new();
    add_local_account(&corr);
    corr
}

fn state(corr: &Corr, name: &str) -> PathBuf {
    corr.home().join("state").join(name)
}

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

/// The next time that this boundary is passed, it panics with the mark.
fn provoke(corr: &Corr, boundary: &str) {
    let staged = corr.file("panic", MARK);
    fs::rename(staged, corr.home().join(format!("{STAND_IN_MARKER}-panic-{boundary}"))).unwrap();
}

/// Puts a script first on `PATH`. A child writes it, because a file that this process has open
/// while another test forks cannot be run.
fn stand_in(corr: &mut Corr, name: &str, script: &str) {
    let path = corr.user_home().join("bin").join(name);
    corr_test_support::write_script(path, &format!("#!/bin/sh\n{script}\n"));
    corr.env.push(("PATH".into(), format!("{}/bin:/usr/bin:/bin", corr.user_home().display())));
}

/// The findings of `corr doctor` for one check, as `verdict: reason | fix`.
fn found(report: &Value, check: &str) -> Vec<String> {
    let findings = report["checks"].as_array().unwrap().iter().filter(|it| it["check"] == check);
    let line = |it: &Value| {
        let [verdict, reason, fix] =
            ["verdict", "reason", "fix"].map(|field| it[field].as_str().unwrap_or_default());
        format!("{verdict}: {reason} | {fix}")
    };
    findings.map(line).collect()
}

#[track_caller]
fn assert_finds(report: &Value, check: &str, verdict: &str, words: &str) {
    let is_it = |line: &String| line.starts_with(verdict) && line.contains(words);
    assert!(found(report, check).iter().any(is_it), "{check} {verdict} {words:?}: {report:#}");
}
