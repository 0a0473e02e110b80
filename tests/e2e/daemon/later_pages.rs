//! The next pages of a list that was read whole.

use corr_test_support::Rig;
use corr_test_support::samples::Letter;
use serde_json::Value;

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

#[test]
fn a_thread_is_searched_once_and_read_as_it_is_now() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    let mut imap = rig.imap(&rig.user);
    for number in 0..3 {
        let letter = Letter::new("Plans").with("Message-ID", &format!("<{number}@example.org>"));
        imap.append("INBOX", &letter.with("References", "<0@example.org>").bytes(), "", None);
    }
    let id = &stage.corr.ids(&["mail", "list"])[0];
    let thread = ["mail", "thread", id, "--limit", "2"];
    let first = stage.corr.json(&thread);
    imap.command("SELECT INBOX");
    imap.command(r"STORE 1:* +FLAGS (\Flagged)");
    let rest = after(&stage, &thread, &first);
    assert_eq!([&rest["items"][0]["flagged"], &rest["next"]], [&true.into(), &Value::Null]);
    assert!(!was_asked(&stage, "SEARCH"));
}
