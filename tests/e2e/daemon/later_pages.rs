//! The next pages of a list that was read whole.

use corr_test_support::Rig;
use corr_test_support::samples::Letter;
use serde_json::{Value, json};

use crate::agents::agent::{Agent, Lifecycle};
use crate::fixture::column;
use crate::watched::Watched;

fn was_asked(stage: &Watched, word: &str) -> bool {
    stage.imap.commands().iter().any(|line| line.verb.contains(word))
}

fn after(stage: &Watched, command: &[&str], page: &Value) -> Value {
    stage.imap.reset();
    stage.corr.json(&[command, &["--cursor", page["next"].as_str().unwrap()]].concat())
}

#[test]
fn folders_are_listed_again_only_for_a_first_page_or_after_a_write_and_follow_the_policy() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    let list = ["mail", "folders", "--limit", "1"];
    let second = after(&stage, &list, &stage.corr.json(&list));
    assert_eq!(column(&second["items"], "name"), ["Drafts"]);
    assert!(!was_asked(&stage, "LIST"));

    stage.corr.run(&["mail", "folder", "create", "New"]).expect(0);
    after(&stage, &list, &second);
    assert!(was_asked(&stage, "LIST"));

    stage.imap.reset();
    let first = stage.corr.json(&list);
    assert!(was_asked(&stage, "LIST"));
    stage.corr.set_policy("folders = ['INBOX', 'New']");
    assert_eq!(column(&after(&stage, &list, &first)["items"], "name"), ["New"]);
}

fn plant_thread(rig: &Rig, count: usize) {
    let mut imap = rig.imap(&rig.user);
    for number in 0..count {
        let letter = Letter::new("Plans").with("Message-ID", &format!("<{number}@example.org>"));
        imap.append("INBOX", &letter.with("References", "<0@example.org>").bytes(), "", None);
    }
}

#[test]
fn a_models_later_pages_of_a_thread_ask_nothing_until_a_write_and_follow_the_policy() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    plant_thread(&rig, 160);
    let (agent, id) =
        (Agent::on(&stage.corr, Lifecycle::Discover), &stage.corr.ids(&["mail", "list"])[0]);
    let page = |cursor: &Value| {
        stage.imap.reset();
        agent.call("mail_thread", json!({"id": id, "cursor": cursor})).json
    };
    let second = page(&page(&Value::Null)["next"]);
    assert!(second["items"][0]["text"].is_string() && !was_asked(&stage, "FETCH"));

    stage.corr.run(&["mail", "mark", "--query", "subject:Plans", "--flag"]).expect(0);
    let third = page(&second["next"]);
    assert_eq!(third["items"][0]["flagged"], true);

    stage.corr.set_policy("folders = ['Drafts']");
    let fourth = page(&third["next"]).to_string();
    assert!(fourth.contains("denied") && !fourth.contains("Plans"), "{fourth}");
}

#[test]
fn a_thread_is_searched_once_and_read_as_it_is_now() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    plant_thread(&rig, 3);
    let mut imap = rig.imap(&rig.user);
    let id = &stage.corr.ids(&["mail", "list"])[0];
    let thread = ["mail", "thread", id, "--limit", "2"];
    let first = stage.corr.json(&thread);
    imap.command("SELECT INBOX");
    imap.command(r"STORE 1:* +FLAGS (\Flagged)");
    let rest = after(&stage, &thread, &first);
    assert_eq!([&rest["items"][0]["flagged"], &rest["next"]], [&true.into(), &Value::Null]);
    assert!(!was_asked(&stage, "SEARCH"));
}
