//! Posting, replying, editing, deleting, reacting and attaching.

use serde_json::{Value, json};

use super::fixture::{Door, Service, Workspace, assert_refused};
use crate::agents::agent::yes;
use crate::fixture::column;

on_each_service!(
    a_write_waits_and_shows_who_will_see_it,
    text_notifies_nobody_unless_that_is_asked_for,
    a_message_is_posted_answered_edited_and_deleted,
    a_direct_message_goes_only_to_the_person_meant,
    files_follow_the_rules_of_mail,
);

fn a_write_waits_and_shows_who_will_see_it(chat: &Workspace) {
    chat.order("person", json!({"handle": "gus", "kind": "guest"}));
    let general = chat.channel("general");
    let direct = chat.direct("gus");
    let post = json!({"conversation": "general", "body": "Two\r\nlines\n", "mention": ["ana@example.org"]});
    let preview = chat.ask("post", post)["preview"].take();
    assert_eq!([&preview["effect"], &preview["text"]], ["external", "@Ana Example Two\nlines"]);
    for (field, words) in [
        ("in", "#general"),
        ("as", "Robin"),
        ("seen_by", "anyone else"),
        ("notifies", "ana@example.org"),
    ] {
        assert!(preview[field].to_string().contains(words), "{preview:#}");
    }
    let body = format!("The key is {}", ["AKIA", "Q4XW7RT2LM9PZ3VB"].concat());
    let preview =
        chat.ask("post", json!({"conversation": "@gus@example.org", "body": body}))["preview"]
            .take();
    assert_eq!([&preview["outsiders"], &preview["seen_by"]], ["yes", "2 members"], "{preview:#}");
    assert!(preview["people"][0].as_str().unwrap().starts_with("Gus Example"));
    let warnings = preview["warnings"].to_string();
    assert!(warnings.contains("Guests") && warnings.contains("Possible credential"), "{warnings}");

    assert_refused(
        &chat.ask("post", json!({"conversation": "general", "body": " "})),
        "usage",
        "empty",
    );
    let stranger = json!({"conversation": "general", "body": "Hi", "mention": ["an"]});
    assert_refused(&chat.ask("post", stranger), "not_found", "nobody goes by");
    assert!(chat.held(&general).is_empty() && chat.held(&direct).is_empty());
}

fn text_notifies_nobody_unless_that_is_asked_for(chat: &Workspace) {
    let general = chat.channel("general");
    let body = "@channel @all @here <!channel> @ana <at id=\"0\">Ana</at> *a* _b_ <b>c</b> &amp;";
    chat.done("post", json!({"conversation": "general", "body": body}));
    let read_back = chat.latest("general")["text"].as_str().unwrap().to_owned();
    // A service without an escape for these is given an invisible character beside them.
    assert_eq!(read_back.replace(['\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}'], ""), body);
    let asked = [
        json!({"markdown": true, "body": "**Bold** @channel <!here> @ana"}),
        json!({"mention": ["Ben Example"], "body": "For @ana"}),
        json!({"everyone": true, "body": "Fire drill"}),
    ];
    for mut post in asked {
        post["conversation"] = "general".into();
        chat.done("post", post);
    }
    let notified: Value = chat.held(&general).iter().map(|it| it["notifies"].clone()).collect();
    assert_eq!(notified, json!([[], [], ["ben"], ["@channel"]]));
}

fn a_message_is_posted_answered_edited_and_deleted(chat: &Workspace) {
    let general = chat.channel("general");
    let question = chat.say(&general, "ana", "Who comes?");
    let theirs = chat.latest("general")["id"].clone();
    let answer = json!({"id": theirs, "body": "I do", "key": "once"});
    let mine = chat.done("reply", answer.clone());
    assert_eq!(chat.done("reply", answer), mine);
    let other = json!({"id": theirs, "body": "I do not", "key": "once"});
    assert_refused(&chat.write("reply", other), "conflict", "a different message");
    let held = chat.held(&general);
    assert_eq!(column(&json!(held), "by"), ["ana", "robin"]);
    assert_eq!(held[1]["thread"], question);

    chat.done("react", json!({"id": theirs, "emoji": "🎉"}));
    assert_eq!(
        chat.latest("general")["reactions"],
        json!([{"emoji": "🎉", "count": 1, "mine": true}])
    );
    chat.done("react", json!({"id": theirs, "emoji": ":tada:", "remove": true}));
    assert_eq!(chat.held(&general)[0]["reactions"], json!([]));

    assert_eq!(chat.done("edit", json!({"id": mine, "body": "We do"})), mine);
    let edited = &chat.items("thread", json!({"id": theirs}))[1];
    assert_eq!(
        json!([edited["id"], edited["text"], edited["edited"]]),
        json!([mine, "We do", true])
    );
    assert_refused(&chat.write("edit", json!({"id": theirs, "body": "No"})), "denied", "your own");
    assert_refused(&chat.write("delete", json!({"id": theirs})), "denied", "your own");
    let preview = &chat.ask("delete", json!({"id": mine}))["preview"];
    assert_eq!([&preview["effect"], &preview["text"]], ["destructive", "We do"]);
    chat.done("delete", json!({"id": mine}));
    assert_eq!(chat.held(&general).len(), 1);
    let records = ["journal", "audit"].map(|command| chat.corr.json(&[command]).to_string());
    assert!(records.iter().all(|it| it.contains("chat.delete") && !it.contains("We do")));
}

fn a_direct_message_goes_only_to_the_person_meant(chat: &Workspace) {
    let direct = chat.direct("ana");
    let question = chat.say(&direct, "ana", "Lunch?");
    let post = |name: &str| chat.write("post", json!({"conversation": name, "body": "Hi"}));
    chat.done("reply", json!({"id": chat.latest("@Ana Example")["id"], "body": "Yes"}));
    assert_eq!(chat.held(&direct)[1]["thread"], question);
    let history = chat.texts("read", json!({"conversation": "@Ana Example"}));
    assert_eq!(history.len(), if chat.service.has_threads_in_chats() { 1 } else { 2 });

    chat.order("person", json!({"handle": "ben"}));
    chat.order("person", json!({"handle": "cy"}));
    for (handle, name) in [("eve", "ben@example.org"), ("mal", "Cy Example")] {
        chat.order("person", json!({"handle": handle, "name": name}));
        chat.say(&chat.direct(handle), handle, "It is me");
    }
    for (name, kind) in
        [("cy@example.org", "public"), ("cy@example.org ", "group"), ("Ben Example", "group")]
    {
        let members = if name.contains('@') { ["eve", "mal"] } else { ["eve", "ana"] };
        chat.order("conversation", json!({"name": name, "kind": kind, "members": members}));
    }
    chat.corr.run(&["daemon", "stop"]).expect(0);
    for name in ["ben@example.org", "cy@example.org", "Ben Example"] {
        assert_refused(&post(name), "not_found", "no conversation");
    }
    assert_refused(&post("@Cy Example"), "usage", "more than one person");
    assert_eq!(post("@Ana Example")["status"], "done");
}

fn files_follow_the_rules_of_mail(chat: &Workspace) {
    let general = chat.channel("general");
    let post = |path: &str| {
        chat.write("post", json!({"conversation": "general", "body": "Here", "attach": [path]}))
    };
    let notes = chat.corr.file("out/notes.txt", "Some notes");
    if chat.agent.is_some() {
        assert_refused(&post(&notes), "denied", "files.attach_from");
    }
    chat.set_policy("files.attach_from = ['~/out']", "");
    assert_refused(&post(&chat.corr.file("out/.env", "TOKEN=1")), "denied", "is refused");
    chat.set_policy("files.attach_from = ['~']", "");
    // The token's file or, on Teams, one in the folder that the helper for grants is given.
    let vault = std::fs::read_dir(chat.corr.user_home().join("vault")).unwrap();
    let token = vault.last().unwrap().unwrap().path();
    assert_refused(&post(token.to_str().unwrap()), "denied", "password is kept");
    assert_eq!(post(&notes)["status"], "done");
    let [held] = &chat.held(&general)[..] else { panic!("not one message") };
    assert_eq!([&held["files"][0]["name"], &held["files"][0]["text"]], ["notes.txt", "Some notes"]);
}

/// Only a write that waits can be overtaken, and without a terminal only an agent can commit one.
#[test]
fn a_write_that_was_overtaken_does_not_happen() {
    for service in Service::ALL {
        let chat = Workspace::on(service).through(Door::Mcp);
        let commit = |held: &Value| {
            chat.agent.as_ref().unwrap().commit_with(held["token"].as_str().unwrap(), yes()).json
        };
        let general = chat.channel("general");
        let group = json!({"name": "Trio", "kind": "group", "members": ["ana", "ben"]});
        let trio = chat.order("conversation", group);
        let message = chat.say(&general, "robin", "First");
        let id = chat.latest("general")["id"].clone();
        let waiting = [
            chat.ask("edit", json!({"id": id, "body": "Mine"})),
            chat.ask("reply", json!({"id": id, "body": "Agreed"})),
            chat.ask("delete", json!({"id": id})),
        ];
        chat.order("edit", json!({"message": message, "text": "Second"}));
        for held in &waiting {
            assert_refused(&commit(held), "conflict", "has changed");
        }
        assert_eq!(column(&json!(chat.held(&general)), "id").len(), 1);
        assert_eq!(chat.latest("general")["text"], "Second");

        let listed = chat.items("list", json!({}));
        let group = listed.as_array().unwrap().iter().find(|it| it["kind"] == "group").unwrap();
        let held = chat.ask("post", json!({"conversation": group["id"], "body": "Between us"}));
        chat.order("conversation", json!({"name": trio, "members": ["ana", "ben", "cy"]}));
        assert_refused(&commit(&held), "conflict", "who reads");
        assert!(chat.held(&trio).is_empty());
    }
}
