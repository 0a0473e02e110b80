//! The allow-lists of folders and recipients, and the ways around them that must not work.

use serde_json::json;

use super::agent::yes;
use super::world::{ANA, World, letter, parcel, to_ana};
use crate::fixture::column;

#[test]
fn an_unlisted_folder_cannot_be_read() {
    let world = World::new();
    let agent = world.agent();
    world.create_folders(&["Private"]);
    let open = world.plant("INBOX", &letter("Plans", "", "Hello"));
    let raw = parcel("Salary", "In-Reply-To: <Plans@example.test>\n", "Hello", &[("pay.csv", "1")]);
    let hidden = world.plant("Private", &raw);
    let known = agent.call("mail_read", json!({"id": hidden}));
    assert!(agent.call("mail_thread", json!({"id": open})).text.contains("Salary"));
    world.corr.set_policy("folders = ['inbox', 'drafts']\nfiles.save_to = ['~']");

    for (tool, arguments) in [
        ("mail_list", json!({"folder": "private"})),
        ("mail_search", json!({"query": "in:Private"})),
        ("mail_read", json!({"id": hidden})),
        ("mail_read", json!({"query": "in:Private"})),
        ("mail_thread", json!({"id": hidden})),
        ("mail_attachment", json!({"id": known.field("/attachments/0/id")})),
        ("mail_manage", json!({"action": "save", "id": hidden})),
        ("mail_reply", json!({"id": hidden, "body": "Yes"})),
        ("mail_forward", json!({"id": hidden, "to": ANA})),
        ("mail_draft", json!({"reply": hidden, "body": "Yes"})),
    ] {
        agent.call(tool, arguments).refused("denied", "`folders` list");
    }
    for (tool, arguments) in [
        ("mail_search", json!({"query": "hello in:anywhere"})),
        ("mail_search", json!({"query": "plans OR -in:inbox"})),
        ("mail_read", json!({"ids": [open, hidden]})),
        ("mail_thread", json!({"id": open})),
        ("mail_thread", json!({"id": known.field("/thread")})),
    ] {
        assert_eq!(column(&agent.call(tool, arguments).ok().json["items"], "subject"), ["Plans"]);
    }
    assert_eq!(
        column(&agent.call("mail_folders", json!({})).json["items"], "name"),
        ["INBOX", "Drafts"]
    );
    world.cli_denied(&format!("mail read {hidden}"), "`folders` list");
    world.audit_ends("mail.read cli work read denied allow_list");
}

#[test]
fn an_unlisted_folder_cannot_be_changed() {
    let world = World::new();
    let agent = world.agent();
    world.create_folders(&["Private", "Work", "Work/Reviews"]);
    let hidden = world.plant("Private", &letter("Salary", "", "Hello"));
    let open = world.plant("Private", &letter("Plans", "", "Hello"));
    let undo = agent.call("mail_move", json!({"id": open, "to": "inbox"})).field("/undo");
    world.corr.set_policy("folders = ['inbox', 'Work', 'Job', 'Job/Reviews']");
    let rename = |name, to| json!({"action": "rename_folder", "name": name, "to": to});
    for (tool, arguments) in [
        ("mail_move", json!({"id": hidden, "to": "inbox"})),
        ("mail_move", json!({"id": open, "to": "Private"})),
        ("mail_move", json!({"action": "trash", "id": open})),
        ("mail_mark", json!({"id": hidden, "read": true})),
        ("mail_draft", to_ana("Lunch")),
        ("mail_manage", json!({"action": "delete", "id": hidden})),
        ("mail_manage", json!({"action": "create_folder", "name": "Other"})),
        ("mail_manage", rename("Private", "Job")),
        ("mail_manage", rename("Work", "Other")),
        ("mail_manage", rename("Work", "Job")),
        ("undo", json!({"id": undo})),
    ] {
        agent.call(tool, arguments).refused("denied", "`folders` list");
    }
    world.cli_denied(&format!("mail archive {open} --approve"), "`folders` list");
    assert_eq!((world.count("INBOX"), world.count("Private")), (1, 1));
}

#[test]
fn undoing_a_rename_is_judged_as_a_rename() {
    let world = World::new();
    let agent = world.agent();
    world.create_folders(&["Work", "Work/Reviews"]);
    let rename = json!({"action": "rename_folder", "name": "Work", "to": "Job"});
    let undo = json!({"id": agent.call("mail_manage", rename).field("/undo")});
    world.corr.set_policy("folders = ['Work', 'Job']");
    agent.call("undo", undo.clone()).refused("denied", "`Job/Reviews`");
    world.corr.set_policy("");
    agent.call("undo", undo).status("done");
}

#[test]
fn an_unlisted_recipient_gets_nothing() {
    const OUT: &str = "out@other.test";
    let world = World::new();
    let agent = world.agent();
    let copied = world.plant("INBOX", &letter("Plans", &format!("Cc: {OUT}\n"), "Hello"));
    let headers = format!("Reply-To: {OUT}\nList-Unsubscribe: <mailto:{OUT}>\n");
    let diverted = world.plant("INBOX", &letter("News", &headers, "Hello"));
    world.corr.set_policy("recipients = ['@example.test']\noperations.mail.send = 'allow'");
    let draft = json!({"to": ANA, "bcc": OUT, "subject": "Lunch"});
    let draft = agent.call("mail_draft", draft).field("/results/0/id");
    for (tool, arguments) in [
        ("mail_send", json!({"to": OUT, "body": "Hi"})),
        ("mail_send", json!({"to": format!("{ANA}, {OUT}"), "body": "Hi"})),
        ("mail_send", json!({"to": format!("\"{ANA}\" <{OUT}>"), "body": "Hi"})),
        ("mail_send", json!({"to": ANA, "cc": OUT, "body": "Hi"})),
        ("mail_send", json!({"to": ANA, "bcc": OUT, "body": "Hi"})),
        ("mail_reply", json!({"id": copied, "all": true, "body": "Hi"})),
        ("mail_reply", json!({"id": diverted, "body": "Hi"})),
        ("mail_forward", json!({"id": copied, "to": OUT})),
        ("mail_draft", json!({"action": "send", "id": draft})),
        ("mail_manage", json!({"action": "unsubscribe", "id": diverted})),
    ] {
        agent.call(tool, arguments).refused("denied", OUT);
    }
    // Servers may route these on to the other domain.
    for relayed in ["out%other.test@example.test", "other.test!out@example.test"] {
        agent.call("mail_send", json!({"to": relayed, "body": "Hi"})).refused("denied", relayed);
    }
    world.cli_denied(&format!("mail send --to {ANA} --bcc {OUT} --body Hi --approve"), OUT);
    let token = agent.call("mail_reply", json!({"id": copied, "body": "Hi"})).token();
    agent.commit_with(&token, yes()).status("done");
    assert_eq!((world.delivered(ANA).len(), world.delivered(OUT).len()), (1, 0));
}
