//! What looking for agent hosts, and checking an entry, must leave alone.

use std::os::unix::fs::{PermissionsExt, chown};

use serde_json::json;

use super::is_root;
use crate::fixture::Corr;

const CURSOR: &str = ".cursor/mcp.json";

#[test]
fn detection_opens_no_settings_starts_no_shell_and_remembers_nothing() {
    let mut corr = Corr::new();
    for name in [".profile", ".bash_profile", ".bashrc", ".zshenv", "shell"] {
        let path = corr.file(name, "#!/bin/sh\ntouch ~/ran");
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700)).unwrap();
    }
    corr.env.push(("SHELL".into(), corr.user_home().join("shell").display().to_string()));
    // Opening a pipe that nobody writes to would never end.
    std::fs::create_dir(corr.user_home().join(".cursor")).unwrap();
    assert!(corr.program("mkfifo").arg(CURSOR).status().unwrap().success());
    let cursor = || {
        let listed = corr.json(&["integrate", "list", "cursor"]);
        assert_eq!(listed["problems"], json!([]), "{listed}");
        listed["items"][0]["detection"].clone()
    };
    assert_eq!(cursor(), "detected");
    std::fs::remove_dir_all(corr.user_home().join(".cursor")).unwrap();
    assert_eq!(cursor(), "not_detected");
    assert!(!corr.user_home().join("ran").exists() && !corr.home().exists());
}

#[test]
fn installing_and_checking_an_entry_reach_no_account() {
    let corr = Corr::new();
    let add = "account add work --address me@example.test --imap imaps://localhost:1 --approve";
    corr.json(&add.split(' ').chain(["--secret-command", "false"]).collect::<Vec<_>>());
    corr.run(&["daemon", "stop"]).expect(0);
    let told = corr.run(&["integrate", "install", "cursor", "--approve"]).expect(0);
    assert!((told.stdout + &told.stderr).to_lowercase().contains("restart"));
    assert_eq!(corr.json(&["integrate", "doctor", "cursor"])["items"][0]["state"], "healthy");
    // Only the daemon holds a credential or speaks to a provider.
    assert_eq!(corr.run(&["daemon", "status", "--json"]).json()["running"], false);
}

#[test]
fn another_users_settings_are_left_as_they_are() {
    if !is_root() {
        return;
    }
    let corr = Corr::new();
    let path = corr.file(CURSOR, "{}");
    chown(&path, Some(54_321), None).unwrap();
    let refusal = corr.json_exiting(1, &["integrate", "install", "cursor", "--approve"]);
    assert!(refusal.to_string().contains("belongs to another user"), "{refusal}");
    assert_eq!(std::fs::read_to_string(path).unwrap(), "{}");
}
