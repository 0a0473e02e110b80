//! Conversations, history, threads, mentions, people and files.

use serde_json::{Value, json};

use super::fixture::{Workspace, assert_refused};
use crate::fixture::column;

on_each_service!(
    conversations_are_listed_and_found_by_name,
    history_is_readable_and_keeps_its_ids,
    pages_lose_and_repeat_nothing,
    what_is_unread_is_shown_and_stays_unread,
    files_and_long_texts_come_in_pages,
);

fn conversations_are_listed_and_found_by_name(chat: &Workspace) {
    let general = chat.order("conversation", json!({"name": "general", "topic": "News"}));
    chat.order("conversation", json!({"name": "plans", "kind": "private", "members": ["ana"]}));
    chat.say(&general, "robin", "In the channel");
    for handle in ["ana", "ben"] {
        chat.order("person", json!({"handle": handle, "name": "Alex Twin"}));
        chat.say(&chat.direct(handle), handle, &format!("From {handle}"));
    }
    let listed = chat.items("list", json!({}));
    let mut kinds = column(&listed, "kind");
    kinds.sort();
    assert_eq!(kinds, ["channel", "direct", "direct", "private"]);
    let channel = listed.as_array().unwrap().iter().find(|it| it["kind"] == "channel").unwrap();
    assert_eq!(channel["topic"], "News");
    for name in [&channel["id"], &channel["name"], &json!("#General"), &json!("general")] {
        assert_eq!(chat.texts("read", json!({"conversation": name})), ["In the channel"]);
    }
    let read = |name: &str| chat.ask("read", json!({"conversation": name}));
    assert_refused(&read("@Alex Twin"), "usage", "more than one conversation");
    assert_refused(&read("#gener"), "not_found", "corr chat list");
    assert_eq!(chat.latest("@ben@example.org")["text"], "From ben");
    if chat.service.has_handles() {
        assert_eq!(chat.latest("@ana")["text"], "From ana");
    }
    chat.say(&chat.channel("later"), "ana", "Made since");
    assert_eq!(chat.latest("later")["text"], "Made since");

    let mut twins = column(&chat.items("people", json!({"text": "alex"})), "address");
    twins.sort();
    assert_eq!(twins, ["ana@example.org", "ben@example.org"]);
    assert_eq!(chat.items("people", json!({"text": "nobody"})), json!([]));
}

fn history_is_readable_and_keeps_its_ids(chat: &Workspace) {
    let general = chat.channel("general");
    let text = "{@ben} see {https://example.net/a|this} {:tada:} 1 < 2 & so\u{202e} on";
    let root = chat.say(&general, "ana", text);
    chat.order("many", json!({"conversation": general, "count": 2, "thread": root, "by": ["ben"]}));
    chat.order("react", json!({"message": root, "by": "ben", "emoji": "tada"}));
    let gone = chat.say(&general, "ben", "Soon gone");

    let history = chat.items("read", json!({"conversation": "general"}));
    let [last, first] = &history.as_array().unwrap()[..] else { panic!("{history:#}") };
    let shown = first["text"].as_str().unwrap();
    for part in ["@Ben Example see ", "https://example.net/a", "🎉 1 < 2 & so on"] {
        assert!(shown.contains(part), "{shown}");
    }
    assert_eq!(first["author"]["name"], "Ana Example");
    assert_eq!(first["reactions"], json!([{"emoji": "🎉", "count": 1, "mine": false}]));

    let thread = chat.items("thread", json!({"id": first["id"]}));
    assert_eq!(column(&thread, "text")[1..], ["Message 1", "Message 2"]);
    assert_eq!([&thread[0]["id"], &thread[2]["thread"]], [&first["id"]; 2]);
    chat.corr.run(&["daemon", "stop"]).expect(0);
    assert_eq!(
        column(&chat.items("thread", json!({"id": thread[2]["id"]})), "id"),
        column(&thread, "id")
    );

    chat.order("delete", json!({"message": gone}));
    assert_refused(&chat.ask("read", json!({"conversation": last["id"]})), "not_found", "gone");
    assert_refused(
        &chat.ask("thread", json!({"id": first["conversation"]})),
        "usage",
        "not the id",
    );
    assert_refused(
        &chat.ask("thread", json!({"id": "s0000000000"})),
        "not_found",
        "no chat message",
    );
    if let Some(agent) = &chat.agent {
        agent
            .call("chat_read", json!({"conversation": "general"}))
            .marks("Ana Example")
            .marks("#general");
        agent.call("chat_list", json!({})).marks("#general");
    }
    for file in std::fs::read_dir(chat.corr.home().join("state")).unwrap().flatten() {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        let stored = String::from_utf8_lossy(&bytes);
        assert!(!["Soon gone", "Ana Example", "general"].iter().any(|it| stored.contains(it)));
    }
}

fn pages_lose_and_repeat_nothing(chat: &Workspace) {
    let general = chat.channel("general");
    chat.channel("other");
    // So long that a model's page ends in the middle of the service's.
    let text = format!("{{n}} {}", "word ".repeat(400));
    chat.order("many", json!({"conversation": general, "count": 23, "text": text, "by": ["ana"]}));
    let (mut numbers, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let page =
            chat.ask("read", json!({"conversation": "general", "limit": 10, "cursor": cursor}));
        let number = |text: &String| text.split(' ').next().unwrap().parse::<usize>().unwrap();
        numbers.extend(column(&page["items"], "text").iter().map(number));
        cursor = page["next"].clone();
        if cursor.is_null() {
            break;
        }
        chat.say(&general, "ben", "It pushes the others down");
        let elsewhere = chat.ask("read", json!({"conversation": "other", "cursor": cursor}));
        assert_refused(&elsewhere, "usage", "cursor");
    }
    assert_eq!(numbers, (1..=23).rev().collect::<Vec<_>>());
}

fn what_is_unread_is_shown_and_stays_unread(chat: &Workspace) {
    let (general, direct) = (chat.channel("general"), chat.direct("ana"));
    chat.say(&general, "ben", "{@robin} long ago");
    chat.say(&direct, "ana", "Already seen");
    for conversation in [&general, &direct] {
        chat.order("read", json!({"conversation": conversation}));
    }
    chat.say(&general, "ben", "For nobody");
    chat.say(&general, "ben", "{@robin} your turn");
    chat.say(&direct, "ana", "Lunch?");
    let all = ["Lunch?", "@Robin Example your turn"];
    let expected = &all[..if chat.service.knows_unread_in_channels() { 2 } else { 1 }];
    assert_eq!(chat.latest("general")["mentions_me"], true);
    chat.latest("@ana@example.org");
    let mentions = chat.ask("mentions", json!({}));
    assert_eq!(column(&mentions["items"], "text"), expected);
    assert_eq!(mentions["failures"] == json!([]), chat.service.knows_unread_in_channels());
    let unread = chat.ask("list", json!({"unread": true}));
    assert_eq!(column(&unread["items"], "id").len(), expected.len(), "{unread:#}");
    assert_eq!(unread["failures"] == json!([]), chat.service.knows_unread_in_channels());
    let today = match &chat.agent {
        Some(agent) => agent.call("today", json!({})).marks("Lunch?").json,
        None => chat.corr.json(&["today"]),
    };
    assert_eq!(column(&today["mentions"], "text"), expected);
    let is_cut = today["truncated"] == json!(["mentions"]);
    assert!(
        is_cut != chat.service.knows_unread_in_channels() && today["failures"][0].is_null(),
        "{today}"
    );
}

fn files_and_long_texts_come_in_pages(chat: &Workspace) {
    let (general, long) = (chat.channel("general"), "All work and no play.\n".repeat(1000));
    let files = json!([{"name": "notes.txt", "text": long}]);
    chat.order(
        "post",
        json!({"conversation": general, "by": "ana", "text": "See", "files": files}),
    );
    let file = &chat.latest("general")["files"][0];
    assert_eq!(file["name"], "notes.txt");
    let page = |page: usize| chat.ask("file", json!({"id": file["id"], "page": page}));
    let whole = column(&json!([page(1), page(2)]), "text").concat();
    assert_eq!(whole.trim_end(), long.trim_end());

    let long = "語".repeat(9000);
    chat.say(&general, "ana", &long);
    let id = &chat.latest("general")["id"];
    let page = |page: usize| chat.texts("read", json!({"conversation": id, "page": page})).concat();
    assert_eq!(page(1) + &page(2), long);
}
