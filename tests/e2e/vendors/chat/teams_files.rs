//! Teams' files: their consent, where they are stored, who may read them, and which links are followed.

use corr_test_support::Vendors;
use serde_json::{Value, json};

use crate::chat::fixture::{ME, Service, Workspace, assert_refused};
use crate::fixture::{Corr, column};

/// Ana posts a link to `url`, and the answer is what reading it gives.
fn read_link(chat: &Workspace, (conversation, name): (&Value, &str), url: &Value) -> Value {
    let files = json!([{"name": "notes.txt", "url": url}]);
    chat.order(
        "post",
        json!({"conversation": conversation, "by": "ana", "text": "See", "files": files}),
    );
    chat.ask("file", json!({"id": chat.latest(name)["files"][0]["id"]}))
}

fn config(chat: &Workspace) -> String {
    std::fs::read_to_string(chat.corr.home().join("config.toml")).unwrap()
}

fn post(chat: &Workspace, conversation: &str, name: &str) -> Value {
    let path = chat.corr.file(&format!("out/{name}"), "New");
    chat.write("post", json!({"conversation": conversation, "body": "Here", "attach": [path]}))
}

#[test]
fn files_are_never_asked_for_without_their_consent() {
    let (corr, vendors) = (Corr::new(), Vendors::start());
    corr.add_hosted("work", &vendors, ME, "microsoft", &["--services", "chat"]);
    Service::Teams.enable(&corr, &vendors, "work");
    let chat = Workspace { agent: None, corr, vendors, service: Service::Teams };
    let (direct, url) = (chat.direct("ana"), json!("https://example.sharepoint.com/a"));
    assert_refused(&read_link(&chat, (&direct, "@Ana Example"), &url), "unsupported", "chat,files");
    assert_refused(&post(&chat, "@Ana Example", "a.txt"), "unsupported", "chat,files");
    assert!(!chat.asked("graph.").iter().any(|seen| seen.line.contains("drive")));
    assert!(config(&chat).contains("version = 3"));
}

#[test]
fn an_attached_file_replaces_nothing_and_reaches_only_the_conversation() {
    let chat = Workspace::on(Service::Teams);
    chat.channel("general");
    chat.order("conversation", json!({"name": "Duo", "kind": "group", "members": ["ben"]}));
    chat.order("keep", json!({"name": "50% #1_.txt", "text": "Old", "channel": "general"}));
    for conversation in ["general", "Duo"] {
        assert_eq!(post(&chat, conversation, "50% #1?.txt")["status"], "done");
        let message = chat.latest(conversation);
        chat.done("edit", json!({"id": message["id"], "body": "There"}));
        let file = &chat.latest(conversation)["files"][0];
        assert_eq!(chat.ask("file", json!({"id": file["id"]}))["text"], "New");
    }
    assert!(config(&chat).contains("version = 4"));
    let stored = chat.order("stored", json!({}));
    assert_eq!(column(&stored, "text"), ["Old", "New", "New"]);
    assert_eq!(chat.latest("general")["files"][0]["name"], "50% #1_ 1.txt");
    assert_eq!([&stored[2]["readers"], &stored[2]["widely"]], [&json!(["ben"]), &json!(false)]);
}

#[test]
fn nothing_is_posted_when_a_member_could_not_open_the_file() {
    let chat = Workspace::on(Service::Teams);
    chat.order("person", json!({"handle": "gil", "kind": "guest"}));
    let group = json!({"name": "Trio", "kind": "group", "members": ["ana", "gil"]});
    let trio = chat.order("conversation", group);
    chat.order("set", json!({"shares_with_guests": false}));
    assert_refused(&post(&chat, "Trio", "a.txt"), "provider", "does not allow sharing");
    assert!(chat.held(&trio).is_empty());
}

#[test]
fn a_link_opens_only_its_authors_or_its_channels_files_and_only_from_sharepoint() {
    let chat = Workspace::on(Service::Teams);
    let (general, direct) = (chat.channel("general"), chat.direct("ana"));
    let (general, direct) = ((&general, "general"), (&direct, "@Ana Example"));
    let private = chat.order("keep", json!({"name": "salary.txt", "text": "Private"}));
    for place in [general, direct] {
        assert_refused(&read_link(&chat, place, &private), "denied", "neither its author's");
    }
    let elsewhere = json!("https://files.slack.com/files-pri/a/b");
    assert_refused(&read_link(&chat, direct, &elsewhere), "not_found", "");
    assert!(chat.asked("sharepoint").is_empty());

    let plan = json!({"name": "plan.txt", "text": "Plan", "channel": "general", "by": "ben"});
    let plan = chat.order("keep", plan);
    assert_eq!(read_link(&chat, general, &plan)["text"], "Plan");
    chat.order("set", json!({"downloads": "https://files.slack.com"}));
    assert_refused(&read_link(&chat, general, &plan), "denied", "another host");
    assert!(chat.asked("slack").is_empty());
}
