//! Graph's large attachments, drafts that change in place, and dates.

use std::fs;

use corr_test_support::samples::Letter;
use corr_test_support::vendors::Fault;
use corr_test_support::{HttpRequest, Pty};
use serde_json::json;

use super::Mailbox;
use super::mailbox::{ADDRESS, raw};
use crate::fixture::column;

const LARGE: &str = "send --to bob@example.test --bcc eve@example.test --subject Large --body Hi \
                     --attach large.bin --attach small.txt --approve";

fn with_files() -> (Mailbox, Vec<u8>) {
    let (mail, large) = (Mailbox::graph(), (0..=250).cycle().take(3_300_000).collect::<Vec<u8>>());
    mail.corr.file("large.bin", &large);
    mail.corr.file("small.txt", "small");
    (mail, large)
}

#[test]
fn large_files_go_up_without_the_bearer_and_come_down_alone() {
    let (mail, large) = with_files();
    mail.run(LARGE);
    let requests = mail.vendors.take_requests();
    let uploads: Vec<_> =
        requests.iter().filter(|one| one.line.starts_with("PUT outlook.office.com")).collect();
    assert_eq!(uploads.len(), 2);
    assert!(uploads.iter().all(|one| one.headers.get("authorization").is_none()));
    let [sent] = mail.sent().try_into().unwrap();
    assert_eq!(sent["to"], json!(["bob@example.test", "eve@example.test"]));
    assert!(!raw(&sent).contains("eve@") && mail.kept("Drafts").is_empty());

    let read = mail.run("read --query in:sent")["items"][0].take();
    assert_eq!(read["text"].as_str().unwrap().trim(), "Hi");
    assert!(mail.vendors.take_requests().iter().all(|one| !one.line.contains("$value")));
    let paths = column(&mail.run(&format!("save {} --to .", read["id"]))["results"], "path");
    assert!(fs::read(&paths[0]).unwrap() == large);
    assert_eq!(fs::read(&paths[1]).unwrap(), b"small");
}

#[test]
fn a_failed_upload_leaves_no_draft_and_shows_no_url() {
    let (mail, _) = with_files();
    mail.vendors.disturb(Fault::LostReply, "^PUT", 0, 1);
    let output = mail.attempt(LARGE).expect(1);
    assert_eq!((mail.vendors.calm(), mail.sent().len(), mail.kept("Drafts").len()), (1, 0, 0));
    assert!(!(output.stdout + &output.stderr).contains("planted"));
    let found = mail
        .corr
        .program("grep")
        .args(["-rlD", "skip", "authtoken"])
        .arg(mail.corr.home())
        .output();
    assert_eq!(found.unwrap().stdout, b"");
}

#[test]
fn an_upload_goes_to_no_other_origin() {
    let (mail, _) = with_files();
    mail.order("quirks", json!({"upload_host": "graph.microsoft.com"}));
    let output = mail.attempt(LARGE).expect(1);
    assert!(output.stdout.contains("another host") && !output.stdout.contains("planted"));
    assert!(mail.vendors.take_requests().iter().all(|one| !one.line.starts_with("PUT")));
    assert_eq!((mail.sent().len(), mail.kept("Drafts").len()), (0, 0));
}

#[test]
fn a_draft_that_was_edited_since_the_preview_is_kept() {
    let mail = Mailbox::graph();
    let id = mail.run("draft create --to bob@example.test --body First")["results"][0]["id"].take();
    let mut terminal =
        Pty::start(&mail.corr.command(&["mail", "draft", "send", id.as_str().unwrap()]), 80);
    terminal.wait_for("Approve?");
    let target =
        format!("/v1.0/me/messages/{}", mail.kept("Drafts")[0]["handle"].as_str().unwrap());
    let edit = HttpRequest::new("PATCH", &target)
        .with("host", "graph.microsoft.com")
        .with("authorization", &format!("Bearer {}", mail.vendors.token(ADDRESS)))
        .with("content-type", "application/json")
        .with_body(json!({"subject": "Edited in Outlook"}).to_string());
    assert_eq!(mail.vendors.https().ask(&edit).status, 200);
    terminal.press("y\n");
    let (code, shown) = terminal.finish();
    assert!(code == Some(1) && shown.contains("has changed"), "{shown}");
    assert_eq!(mail.sent().len(), 0);
    assert!(raw(&mail.kept("Drafts")[0]).contains("Edited in Outlook"));
}

#[test]
fn a_copy_that_comes_late_settles_a_lost_reply() {
    let mail = Mailbox::graph();
    mail.order("quirks", json!({"sent_lag": 12}));
    mail.vendors.disturb(Fault::LostReply, "sendMail", 0, 1);
    let line = "send --to bob@example.test --body Hi --key once --approve";
    mail.attempt(line).expect(5);
    for _ in 0..6 {
        mail.run("list");
    }
    mail.run(line);
    assert_eq!((mail.sent().len(), mail.kept("Drafts").len()), (1, 0));
}

on_each!([graph, outlook_web] a_date_far_ahead_counts_as_the_arrival_on_every_page);

fn a_date_far_ahead_counts_as_the_arrival_on_every_page(mail: &Mailbox) {
    mail.fill(40);
    // It came at 00:01:30 on their day.
    mail.plant_arriving(
        &Letter::new("forged").with("Date", "1 Jan 2090 00:00:00 +0000"),
        1_607_299_290,
    );
    for command in ["list", "search hello"] {
        let first = mail.run(&format!("{command} --limit 37"));
        assert_eq!(first["items"][0]["subject"], "n39");
        let rest = mail.subjects(&format!("{command} --cursor {}", first["next"]));
        assert_eq!(rest, ["n2", "forged", "n1", "n0"]);
    }
}

#[test]
fn ids_work_even_if_a_search_gives_ones_that_change() {
    let mail = Mailbox::graph();
    mail.order("quirks", json!({"search_ignores_id_type": true}));
    mail.fill(1);
    let id = mail.ids("search hello").remove(0);
    for command in ["mark --read", "archive", "trash", "read"] {
        mail.run(&format!("{command} {id}"));
    }
    assert_eq!(mail.kept("Trash").len(), 1);
}

#[test]
fn only_the_throttled_writes_of_a_batch_are_repeated() {
    let mail = Mailbox::graph();
    mail.fill(6);
    mail.vendors.disturb(Fault::Throttled, "/move$", 2, 3);
    mail.run("archive --query in:inbox");
    let mut moves = mail.vendors.take_requests();
    moves.retain(|one| one.line.ends_with("/move"));
    assert_eq!((moves.len(), mail.kept("Archive").len()), (9, 6));
}
