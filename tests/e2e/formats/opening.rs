//! Everything in the released home is still there.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{PACK, RELEASED, released};
use crate::calendar::exiting;
use crate::disk::files_below;
use crate::fixture::column;

#[test]
fn every_format_states_its_version() {
    for (name, bytes) in files_below(Path::new(RELEASED)) {
        let text = String::from_utf8(bytes).unwrap();
        let states = ["version = ", "\"version\": "].iter().any(|words| text.contains(words));
        // A pack is bare items, whose index has the version. `update::stored` has the other.
        assert_eq!(states, name != PACK && name != "state/update.json", "{name}");
    }
}

#[test]
fn the_released_settings_open_whole_and_stay_as_they_are() {
    let corr = &released();
    let settings = || {
        let mut files = files_below(&corr.home());
        files.retain(|name, _| name.contains(".toml") || name.contains(".json"));
        files
    };
    let (before, done) = (settings(), |line| exiting(corr, 0, line));
    assert_eq!(column(&done("account list")["items"], "name"), ["hosted", "server", "work"]);
    assert!(done("account show server").to_string().contains("https://localhost:1/dav/"));

    let policy = done("policy");
    let work = &policy["accounts"]["work"];
    assert_eq!(policy["approval_seconds"], 900);
    assert_eq!(policy["files"]["attach_from"], json!(["~/Outgoing"]));
    assert_eq!(
        [&work["denied"], &work["recipients"], &work["always"]],
        [&json!(["mail.delete"]), &json!(["@example.org"]), &json!(["mail.trash"])]
    );
    assert!(lists(&policy["accounts"]["server"]["denied"], "mail.move"));

    let update = done("update settings");
    assert_eq!([&update["channel"], &update["check"]], [&json!("preview"), &json!(false)]);
    assert_eq!(settings(), before);
}

fn lists(list: &serde_json::Value, word: &str) -> bool {
    list.as_array().unwrap().contains(&word.into())
}

#[test]
fn the_released_state_opens_whole() {
    let corr = &released();
    let done = |line| exiting(corr, 0, line);
    let audit = done("audit verify");
    assert_eq!([&audit["intact"], &audit["events"]], [&json!(true), &json!(29)]);
    assert_eq!(done("journal --all")["items"].as_array().unwrap().len(), 12);

    assert_eq!(done("mail read mv8qnt25j99")["flagged"], true);
    done("undo wer7vjc7dm");
    assert_eq!(done("mail read mv8qnt25j99")["flagged"], false);
    assert!(done("task read k3pgv4pibnj").to_string().contains("Call Ana"));

    assert_eq!(column(&done("query list -a work")["items"], "query"), ["invoice is:unread"]);
    done("preference confirm p78sfb4psd --approve");
    assert_eq!(column(&done("preference list")["preferences"], "value"), ["Cheers", "Brief"]);
}

#[test]
fn the_released_monitor_and_import_open_whole() {
    let corr = &released();
    let done = |line: &str| exiting(corr, 0, line);
    let event = done("monitor events")["items"][0].take();
    assert_eq!([&event["id"], &event["title"]], ["n1", "News"]);
    done("monitor ack n1");

    assert_eq!(column(&done("import list -a work")["items"], "id"), ["igic0drobvc"]);
    let found = column(&done("mail search in:imported lake -a work")["items"], "id").concat();
    assert_eq!(done(&format!("mail read {found}"))["text"], "Remember the lake?\n");
}

#[test]
fn the_released_ledger_still_tells_what_to_remove() {
    let corr = &released();
    exiting(corr, 0, "integrate remove cursor --approve");
    // Only the ledger knows that corr made this file.
    let left: Vec<_> = fs::read_dir(corr.user_home().join(".cursor")).unwrap().flatten().collect();
    assert_eq!(left.iter().map(fs::DirEntry::file_name).collect::<Vec<_>>(), ["rules"]);
}
