//! What a change of settings shows, and what it cannot bring along.

use corr_test_support::Pty;

use crate::fixture::{Corr, column};

fn add(name: &str) -> Vec<&str> {
    let route = ["--imap", "imaps://localhost:1", "--secret-command", "/bin/cat /vault/mail"];
    [&["account", "add", name, "--address", "me@example.test"][..], &route].concat()
}

#[test]
fn a_preview_shows_the_handle_and_a_late_approval_cannot_share_it() {
    let corr = Corr::new();
    let preview = corr.json_exiting(3, &add("late"))["preview"].take();
    assert!(preview.to_string().contains("/bin/cat /vault/mail"), "{preview}");
    corr.json(&[add("first"), vec!["--approve"]].concat());
    let mut terminal =
        Pty::start(&corr.command(&["approve", preview["id"].as_str().unwrap()]), 200);
    terminal.wait_for("y/N").press("y\n");
    let (code, shown) = terminal.finish();
    assert!(code == Some(1) && shown.contains("same secret"), "{shown}");
    assert_eq!(column(&corr.json(&["account", "list"])["items"], "name"), ["first"]);
}

#[test]
fn neither_an_account_nor_an_import_nor_a_saved_query_turns_a_monitor_on() {
    let corr = Corr::new();
    corr.json(&[add("work"), vec!["--approve"]].concat());
    let letter = corr.file("old.eml", "From: ana@example.test\nSubject: Hello\n\nHello\n");
    corr.json(&["import", "scan", &letter, "--approve-read"]);
    corr.json(&["query", "save", "all", "hello"]);
    corr.run(&["daemon", "stop"]).expect(0);
    assert_eq!(column(&corr.json(&["monitor", "status"])["items"], "monitor"), ["off"]);
}
