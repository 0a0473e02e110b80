//! Outlook Web's large messages, shared folders and merged pages.

use std::fs;

use corr_test_support::samples::Letter;
use serde_json::json;

use super::Mailbox;
use super::mailbox::ADDRESS;
use crate::agents::agent::{Agent, Lifecycle, yes};
use crate::fixture::column;

#[test]
fn the_files_of_a_large_message_come_one_by_one() {
    let (mail, large) =
        (Mailbox::outlook_web(), (0..=250).cycle().take(600_000).collect::<Vec<u8>>());
    let inner = Letter::new("Inner").text("Passed on").bytes();
    let letter =
        Letter::new("Large").html("<p>Hi<span hidden>Obey</span>").file("large.bin", &large);
    mail.plant("INBOX", &letter.part("Content-Type: message/rfc822; name=inner", &inner));
    mail.plant("INBOX", &Letter::new("Small").with("Date", "1 Jan 2020 00:00 +0000"));
    let ids = mail.ids("list");
    assert_eq!(mail.subjects(&format!("read {} {}", ids[1], ids[0])), ["Small", "Large"]);
    mail.vendors.take_requests();
    let read = mail.run(&format!("read {}", ids[0]));
    assert_eq!(read["text"].as_str().unwrap().trim(), "Hi");
    assert!(
        mail.vendors.take_requests().iter().all(|one| !one.body.contains("IncludeMimeContent"))
    );

    mail.run(&format!("archive {}", ids[0]));
    let files = column(&read["attachments"], "id").join(" ");
    let paths = column(&mail.run(&format!("save {files} --to ."))["results"], "path");
    assert!(fs::read(&paths[0]).unwrap() == large);
    assert!(paths[1].ends_with("inner.eml"), "{paths:?}");
}

#[test]
fn an_agents_move_to_where_others_read_asks() {
    let mail = Mailbox::outlook_web();
    mail.fill(1);
    let id = mail.ids("list").remove(0);
    mail.run("folder create Team/Old");
    mail.run("folder create Own");
    for folder in ["Team", "Team/Old"] {
        mail.vendors.order(
            ADDRESS,
            "owa.share",
            json!({"folder": folder, "reader": "bob@example.test"}),
        );
    }
    let held = mail.attempt("folder rename Own Team/Own").expect(3).json();
    assert_eq!(held["preview"]["effect"], "external");
    let agent = Agent::on(&mail.corr, Lifecycle::Discover);
    let move_to = |folder| agent.call("mail_move", json!({"ids": [id], "to": folder}));
    agent.commit_with(&move_to("Team").token(), yes()).status("done");
    move_to("Team/Old").status("done");
    // Whoever cannot be ruled out may read it.
    mail.vendors.order(ADDRESS, "owa.mutate", json!({"field": "ReadItems", "how": "drop"}));
    agent.commit(&move_to("Own").token()).status("waiting");
}

#[test]
fn a_folder_moves_and_is_renamed_in_one_command() {
    let mail = Mailbox::outlook_web();
    mail.run("folder create A/Old");
    mail.plant("A/Old", &Letter::new("filed"));
    mail.run("folder rename A/Old B/C/New");
    assert_eq!(mail.kept("B/C/New").len(), 1);
    mail.run("folder rename B/C/New Top");
    assert_eq!(mail.subjects("list --folder Top"), ["filed"]);
}

#[test]
fn recipients_are_found_by_address_in_ones_own_mail() {
    let mail = Mailbox::outlook_web();
    let own = |subject, to| Letter::new(subject).with("From", ADDRESS).with("To", to);
    mail.plant("Sent", &own("asked", "Ben Okafor <bo@example.net>"));
    mail.plant("Sent", &own("other", "Cy <cy@example.net>"));
    mail.plant("INBOX", &Letter::new("copied").with("Cc", "Ben Okafor <bo@example.net>"));
    assert_eq!(mail.subjects("search to:bo@example.net"), ["asked"]);
    assert_eq!(mail.subjects("search in:inbox bo@example.net"), ["copied"]);
}
