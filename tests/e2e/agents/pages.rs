//! No mail makes a result too large for a host. `Agent` checks each size; these tests check that
//! nothing is lost on the way without a word.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::agent::Agent;
use super::world::{ANA, World, letter, parcel};
use crate::fixture::column;

fn addresses(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("A person with a long name <person{n}@example.test>")).collect()
}

/// One field of every item, from following the cursors.
fn every(agent: &Agent, tool: &str, mut arguments: Value, field: &str) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let page = agent.call(tool, arguments.clone()).ok();
        all.extend(column(&page.json["items"], field));
        let Some(next) = page.json["next"].as_str() else { return all };
        assert!(page.text.contains(&format!("next: {next}")));
        arguments["cursor"] = next.into();
    }
}

#[test]
fn long_text_comes_whole_in_pages_even_beside_huge_headers() {
    let world = World::new();
    let agent = world.agent();
    let people = addresses(400).join(",\n ");
    let names: Vec<_> = (0..400).map(|n| format!("{n} {}.csv", "long name ".repeat(8))).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), "a")).collect();
    // Each of these takes two bytes in JSON.
    let body = "\"\\\"\n".repeat(9000);
    let id = world.plant(
        "INBOX",
        &parcel(&"語 ".repeat(900), &format!("To: {people}\nCc: {people}\n"), &body, &files),
    );

    let first = agent.call("mail_read", json!({"id": id}));
    for list in ["to", "cc", "attachments"] {
        let more = first.json[format!("more_{list}")].as_u64().unwrap();
        assert_eq!(first.json[list].as_array().unwrap().len() as u64 + more, 400);
        assert!(first.text.contains(&format!("{more} more in `{list}`")));
    }
    let page = |page| agent.call("mail_read", json!({"id": id, "page": page})).field("/text");
    let whole: String = (1..=first.json["pages"].as_u64().unwrap()).map(page).collect();
    assert_eq!(whole.trim_end(), body.trim_end());

    agent.call("mail_thread", json!({"id": id})).ok();
    assert!(agent.call("mail_attachment", json!({"id": id})).text.contains("more in `items`"));
    let reply = agent.call("mail_reply", json!({"id": id, "all": true, "body": "Yes"}));
    assert!(reply.text.contains("more in `to`") && reply.text.contains(&reply.token()));
    agent.commit(&reply.token()).status("waiting");
    let shown = agent.questions().remove(0)["message"].to_string();
    assert!(shown.contains("<person399@example.test>"), "the person sees every recipient");
}

#[test]
fn lists_of_wide_messages_and_folders_lose_no_item() {
    let world = World::new();
    let agent = world.agent();
    let headers = format!("To: {}\nReferences: <root@example.test>\n", addresses(60).join(",\n "));
    let wide = |n| letter(&format!("{n} {}", "wide ".repeat(150)), &headers, &"text ".repeat(150));
    world.plant_all("INBOX", (0..60).map(wide));
    let ids = world.corr.ids(&["mail", "list", "--all"]);
    assert_eq!(every(&agent, "mail_list", json!({"limit": 1000}), "id"), ids);
    assert_eq!(every(&agent, "mail_search", json!({"query": "wide"}), "id"), ids);
    assert_eq!(every(&agent, "mail_read", json!({"ids": ids}), "id"), ids);
    assert_eq!(every(&agent, "mail_thread", json!({"id": ids[0]}), "id").len(), 60);

    let names: Vec<_> = (0..160).map(|n| format!("{n}{}", "x".repeat(200))).collect();
    world.create_folders(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let listed = every(&agent, "mail_folders", json!({}), "name");
    assert_eq!((listed.len(), BTreeSet::from_iter(&listed).len()), (166, 166));
}

#[test]
fn huge_arguments_are_not_echoed_whole() {
    let world = World::new();
    let agent = world.agent();
    let id = world.plant("INBOX", &letter("Plans", "", "Hello"));
    let huge = "\"x".repeat(50_000);
    agent.call("mail_list", json!({"account": huge})).refused("not_found", "more bytes");
    agent.call("mail_list", json!({huge.as_str(): 1})).refused("usage", "more bytes");
    agent.call("mail_send", json!({"to": ANA, "body": "\n\"".repeat(50_000)})).token();

    let ids: Vec<_> =
        [id].into_iter().chain((0..300).map(|n| format!("m{n}{}", &huge[..900]))).collect();
    assert!(agent.call("mail_read", json!({"ids": ids})).text.contains("more in `failures`"));
    let moved = agent.call("mail_move", json!({"action": "archive", "ids": ids})).status("partial");
    assert!(moved.text.contains(&moved.field("/undo")) && moved.json["more_results"].is_u64());
}

/// A result's lines between its markings, without the random part of its dividers.
fn lines(agent: &Agent, tool: &str, arguments: Value) -> Vec<String> {
    let text = agent.call(tool, arguments).ok().text;
    let inner = text.lines().skip(1).take_while(|line| !line.starts_with("</untrusted-"));
    inner.map(|line| if line.starts_with("<next-") { "<next/>" } else { line }.into()).collect()
}

#[test]
fn a_list_says_once_what_its_rows_share() {
    let world = World::new();
    let agent = world.agent();
    let [one, two] = ["One", "Two"].map(|it| world.plant("INBOX", &letter(it, "", "Hi.")));
    let old = world.plant("Archive", &letter("Old", "", "Hi.").replace("Mon, 7", "Sun, 6"));
    let row = |id, rest, subject| format!("{id} 09:00{rest} | Ana <{ANA}> | {subject}");
    let (first, second) = (row(&two, "", "Two"), row(&one, "", "One"));
    let third = row(&old, " in:Archive", "Old");
    assert_eq!(
        lines(&agent, "mail_search", json!({})),
        ["All: unread", "2026-12-07", &first, &second, "2026-12-06", &third]
    );
    let alone = lines(&agent, "mail_search", json!({"query": "two"}));
    assert_eq!(alone, ["2026-12-07", &row(&two, " unread", "Two")]);
    assert_eq!(
        lines(&agent, "mail_folders", json!({}))[..3],
        ["All: account:work", "name | role | unread | total", "INBOX | inbox | 2 | 2"]
    );
}

#[test]
fn several_messages_say_once_what_they_share_and_keep_what_differs() {
    let world = World::new();
    let (agent, to) = (world.agent(), "To: bo@example.test\n");
    let answer = format!("{to}Cc: cy@example.test\nIn-Reply-To: <Plans@example.test>\n");
    let letters = [("Plans", to), ("RE: Plans", &answer), ("Other", "")];
    let ids =
        letters.map(|(subject, headers)| world.plant("INBOX", &letter(subject, headers, "Hi.")));
    let row = |place: usize| format!("{} 2026-12-07 09:00 | Ana <{ANA}>", ids[place]);
    let shared = "All: unread\nAll: Subject: Plans\nAll: To: bo@example.test";
    assert_eq!(
        lines(&agent, "mail_thread", json!({"query": "subject:plans"})).join("\n"),
        format!("{shared}\n{}\n\nHi.\n<next/>\n{}\nCc: cy@example.test\n\nHi.", row(0), row(1))
    );
    assert_eq!(
        lines(&agent, "mail_read", json!({"ids": [ids[0], ids[2]]})).join("\n"),
        format!("All: unread\n{} | Plans\n{to}\nHi.\n<next/>\n{} | Other\n\nHi.", row(0), row(2))
    );
}

#[test]
fn a_long_name_leaves_the_address_in_a_row() {
    let world = World::new();
    let posing = format!("From: \"boss@bank.test {}\"", "Long ".repeat(40));
    world.plant("INBOX", &letter("Named", "", "Hi.").replace("From: Ana", &posing));
    let row = lines(&world.agent(), "mail_list", json!({})).remove(1);
    assert!(row.ends_with(&format!("…\" <{ANA}> | Named")), "{row}");
}

#[test]
fn a_long_name_or_subject_hides_nothing_among_several_messages() {
    let (world, long) = (World::new(), "Long ".repeat(34));
    let named = letter("Named", "", "Hi.").replace("From: Ana", &format!("From: {long}"));
    let ids = [named, letter(&format!("{long}End"), "", "Hi.")].map(|it| world.plant("INBOX", &it));
    let read = world.agent().call("mail_read", json!({ "ids": ids })).text;
    assert_eq!([read.matches(ANA).count(), read.matches("Long End").count()], [2, 1], "{read}");
}
