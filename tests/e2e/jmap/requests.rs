//! How many requests a command costs, and that saving them never costs a message.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use corr_test_support::eventually;
use corr_test_support::samples::Letter;

use super::{Stage, asks_for, calls};
use crate::fixture::column;

#[test]
fn a_warm_list_search_or_read_is_one_request() {
    let stage = Stage::new();
    stage.fill(40);
    let report = Letter::new("report").html("<p>Sales <b>rose</b></p>").file("a.bin", &[7; 9000]);
    stage.plant("Archive", [(report, None)]);
    let ids = stage.listed("list --limit 3", "id").join(" ");
    let report = stage.listed("search rose", "id").remove(0);
    let next = stage.mail(0, "list --limit 10")["next"].take();
    let send = "send --to bob@example.test --body Hi --approve";
    stage.proxy.take_requests();
    for (line, requests) in [
        (format!("list --limit 10 --cursor {}", next.as_str().unwrap()), 1),
        ("list".into(), 1),
        ("search hello".into(), 1),
        ("search from:ana is:unread -subject:zebra after:2020-01-01".into(), 1),
        (format!("read {report}"), 1),
        (format!("read {ids}"), 1),
        ("folders".into(), 1),
        (format!("mark {ids} --flag"), 2),
        (format!("archive {ids}"), 2),
        // The upload and the look at the identities go side by side.
        (send.into(), 3),
    ] {
        stage.mail(0, &line);
        assert_eq!(stage.proxy.take_requests().len(), requests, "{line}");
    }
    assert!(stage.proxy.connections() <= 2);
}

#[test]
fn a_write_brings_along_what_its_next_step_would_ask() {
    let stage = Stage::new();
    stage.fill(1);
    let id = stage.listed("list", "id").remove(0);
    let made = stage.mail(0, "draft create --to bob@example.test --body Hi");
    let draft = column(&made["results"], "id").remove(0);
    for (line, last) in [
        (format!("reply {id} --body Yes --approve"), ["Email/import", "Email/set"]),
        (format!("draft edit {draft} --body Hello"), ["Email/import", "Email/set"]),
        (format!("draft send {draft} --approve"), ["Email/import", "Email/set"]),
        ("folder create Plans".into(), ["Mailbox/get", "Mailbox/set"]),
    ] {
        stage.proxy.take_requests();
        stage.mail(0, &line);
        let requests = stage.proxy.take_requests();
        let ends = requests.last_chunk::<2>().unwrap().each_ref();
        assert_eq!(ends.map(|request| calls(request)[0][0].clone()), last, "{line}");
    }
    assert_eq!(stage.listed("search is:answered", "id"), [id]);
    assert_eq!(["Drafts", "Trash", "Sent"].map(|folder| stage.kept_in(folder)), [0, 1, 2]);
}

#[test]
fn a_look_that_was_brought_along_counts_only_while_nothing_has_changed() {
    let stage = Stage::new();
    let made = stage.mail(0, "draft create --subject Old");
    let draft = column(&made["results"], "id").remove(0);
    let other = Mutex::new(stage.rig.cyrus_imap(&stage.rig.user));
    stage.proxy.intercept(move |request, server| {
        let response = server.ask(&request);
        if asks_for(&request, "Email/import") {
            let mut imap = other.lock().unwrap();
            imap.command("SELECT Drafts");
            imap.command("MOVE 1 Archive");
        }
        response.into()
    });
    stage.mail(0, &format!("draft edit {draft} --subject New"));
    assert_eq!(["Drafts", "Archive", "Trash"].map(|folder| stage.kept_in(folder)), [1, 1, 0]);
}

#[test]
fn a_known_message_is_downloaded_while_its_place_is_confirmed() {
    let stage = Stage::new();
    stage.fill(1);
    let id = stage.listed("list", "id").remove(0);
    let is_downloading = AtomicBool::new(false);
    stage.proxy.intercept(move |request, server| {
        is_downloading.fetch_or(request.path.starts_with("/jmap/download"), SeqCst);
        eventually(|| is_downloading.load(SeqCst).then_some(()));
        server.ask(&request).into()
    });
    let forward = format!("forward {id} --to bob@example.test --approve");
    stage.mail(0, &forward);
    let mut imap = stage.rig.cyrus_imap(&stage.rig.user);
    imap.command("SELECT INBOX");
    imap.command("MOVE 1 Archive");
    assert_eq!(stage.mail(1, &forward)["error"]["code"], "not_found");
}

#[test]
fn forged_missing_and_equal_dates_keep_their_place_on_every_page() {
    let stage = Stage::new();
    let dated = |subject: &str, date| Letter::new(subject).with("Date", date);
    let noon = "5 Dec 2020 12:00:00 +0000";
    let same =
        (0..12).map(|n| (dated(&format!("same{n}"), noon), Some("05-Dec-2020 12:00:00 +0000")));
    stage.plant("INBOX", same);
    stage.fill(12);
    stage.plant(
        "INBOX",
        [
            (dated("forged", "1 Jan 2037 00:00:00 +0000"), Some("03-Dec-2020 12:00:00 +0000")),
            (dated("undated", ""), Some("06-Dec-2020 12:00:00 +0000")),
            (dated("oldest", "1 Jan 1999 00:00:00 +0000"), None),
        ],
    );
    let all = stage.listed("list --all", "subject");
    assert_eq!([&all[0], &all[12], &all[25], &all[26]], ["n11", "undated", "forged", "oldest"]);
    assert_eq!(stage.paged("list --limit 2", || ()), all);
    assert_eq!(stage.paged("list --limit 7", || drop(stage.corr.run(&["daemon", "stop"]))), all);
    assert_eq!(stage.listed("search before:2020-12-05", "subject"), ["forged", "oldest"]);

    // Each message that leaves shifts all of the server's results.
    let archive_the_first = || {
        stage.mail(0, &format!("archive {}", stage.listed("list --limit 1", "id")[0]));
    };
    assert_eq!(stage.paged("list --limit 4", archive_the_first), all);
}

#[test]
fn a_header_is_searched_inside_its_words_and_text_is_no_syntax() {
    let stage = Stage::new();
    let letter = Letter::new("Quarterly").text("It is NOT done: 50% of c++ (see a.example/x).");
    stage.plant("INBOX", [(letter, None), (Letter::new("other").text("Done 50 times."), None)]);
    for query in
        ["subject:arterl", "body:50%", "body:c++", "body:a.example/x", "body:NOT", "body:%"]
    {
        assert_eq!(stage.listed(&format!("search {query}"), "subject"), ["Quarterly"], "{query}");
        assert_eq!(stage.listed(&format!("search -{query}"), "subject"), ["other"], "-{query}");
    }
}

#[test]
fn a_message_in_two_folders_is_listed_once_and_deleted_from_one() {
    let stage = Stage::new();
    for folder in ["INBOX", "Archive", "Trash"] {
        stage.plant(folder, [(Letter::new("twice"), None)]);
    }
    let found = stage.mail(0, "search")["items"].take();
    assert_eq!(found[0]["folders"], serde_json::json!(["INBOX", "Archive"]));
    assert!(found[1].is_null());
    stage.mail(0, "delete --query in:trash --approve");
    assert_eq!(["INBOX", "Archive", "Trash"].map(|folder| stage.kept_in(folder)), [1, 1, 0]);
}
