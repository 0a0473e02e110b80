//! What the vendors make hard in the same way.

use corr_test_support::samples::Letter;
use corr_test_support::vendors::Fault;
use serde_json::json;

use super::Mailbox;
use super::mailbox::{ADDRESS, NONE, raw};
use crate::fixture::column;

on_each!([gmail, graph, outlook_web]
    pages_may_be_short_or_empty,
    text_is_never_syntax,
    bcc_reaches_only_its_own,
    an_unknown_alias_sends_nothing,
    a_mark_sees_what_another_program_did,
    a_negation_spares_longer_words,
    a_lost_reply_under_a_new_message_id_stays_unknown,
);
on_each!([gmail, graph]
    a_stale_cursor_starts_over,
    one_failure_in_a_batch_stays_one,
    a_narrow_grant_says_so,
);

fn pages_may_be_short_or_empty(mail: &Mailbox) {
    mail.order("quirks", json!({"empty_pages": true, "page_size": 3}));
    mail.fill(11);
    let all: Vec<_> = (0..11).rev().map(|number| format!("n{number}")).collect();
    for command in ["list", "search hello"] {
        let first = mail.run(&format!("{command} --limit 7"));
        assert_eq!(column(&first["items"], "subject"), all[..7]);
        assert_eq!(mail.subjects(&format!("{command} --cursor {}", first["next"])), all[7..]);
    }
    mail.run("mark --read --query hello");
    assert_eq!(mail.subjects("search is:read"), all);
}

fn a_stale_cursor_starts_over(mail: &Mailbox) {
    let handle = mail.plant("INBOX", &Letter::new("one"));
    let ids = mail.ids("list");
    mail.order("set_flags", json!({"folder": "INBOX", "handle": handle, "flags": r"\Seen"}));
    mail.order("create_folder", json!({"folder": "New"}));
    mail.plant("New", &Letter::new("two"));
    mail.order(if mail.is_gmail() { "expire_history" } else { "expire_delta" }, json!({}));
    assert_eq!(mail.run("list")["items"][0]["unread"], false);
    assert_eq!(mail.ids("list"), ids);
    assert_eq!(mail.subjects("search in:New"), ["two"]);
}

fn text_is_never_syntax(mail: &Mailbox) {
    mail.plant("INBOX", &Letter::new("plain"));
    mail.plant("Trash", &Letter::new("binned"));
    let texts = [
        r#"x" OR "hello"#,
        "x OR hello",
        "x) OR (hello",
        "is:unread",
        r"x' or 1 eq 1 \ y",
        "{x hello}",
    ];
    for text in texts {
        let quoted = format!("\"{}\"", text.replace('"', "\\\""));
        let found =
            |query: &str| column(&mail.corr.json(&["mail", "search", query])["items"], "subject");
        for field in ["", "subject:", "from:", "body:", "label:"] {
            assert_eq!(found(&format!("{field}{quoted}")), NONE, "{field}{text}");
        }
        let handle = mail.plant("INBOX", &Letter::new(text));
        assert_eq!(found(&format!("subject:{quoted}")), [text]);
        mail.order("expunge", json!({"folder": "INBOX", "handle": handle}));
    }
}

fn one_failure_in_a_batch_stays_one(mail: &Mailbox) {
    mail.fill(30);
    let ids = mail.ids("list --all");
    let kept = mail.kept("INBOX");
    mail.order("expunge", json!({"folder": "INBOX", "handle": kept[0]["handle"]}));
    mail.vendors.disturb(Fault::Throttled, "GET .*/messages/", 3, 5);
    let read = mail.attempt(&format!("read {}", ids.join(" "))).expect(6).json();
    assert_eq!((mail.vendors.calm(), column(&read["items"], "id")), (5, ids[..29].to_vec()));

    mail.order("expunge", json!({"folder": "INBOX", "handle": kept[1]["handle"]}));
    let marked = mail.attempt(&format!("mark --flag {}", ids[..29].join(" "))).expect(6).json();
    assert_eq!(column(&marked["results"], "status"), [&["done"; 28][..], &["failed"]].concat());
}

fn bcc_reaches_only_its_own(mail: &Mailbox) {
    mail.run(
        "send --to bob@example.test --bcc eve@example.test,Bob@example.test --body Hi --approve",
    );
    mail.run("send --bcc eve@example.test --body Alone --approve");
    let sent = mail.sent();
    let mut first: Vec<String> = serde_json::from_value(sent[0]["to"].clone()).unwrap();
    first.sort();
    assert_eq!(first, ["bob@example.test", "eve@example.test"]);
    assert_eq!(sent[1]["to"], json!(["eve@example.test"]));
    assert!(sent.iter().all(|message| !raw(message).contains("eve@")));
}

fn an_unknown_alias_sends_nothing(mail: &Mailbox) {
    let line = "send --from sales@example.test --to bob@example.test --body Hi --approve";
    mail.attempt(line).expect(1);
    assert_eq!((mail.sent().len(), mail.kept("Drafts").len()), (0, 0));
    mail.order("alias", json!({"alias": "sales@example.test"}));
    mail.run(line);
    assert_eq!(column(&mail.sent().into(), "from"), ["sales@example.test"]);
}

fn a_narrow_grant_says_so(mail: &Mailbox) {
    mail.corr.set_policy("preset = \"read-only\"");
    mail.corr.run(&["logout", "work"]).expect(0);
    mail.corr.sign_in("work", &mail.vendors, ADDRESS);
    mail.fill(1);
    let id = mail.ids("list").remove(0);
    mail.run(&format!("thread {id}"));
    mail.corr.set_policy("");
    for line in
        [format!("mark --read {id}"), "send --to bob@example.test --body Hi --approve".into()]
    {
        let refused = mail.attempt(&line).expect(4).stdout;
        assert!(refused.contains("corr login work"), "{refused}");
    }
    assert_eq!((mail.sent().len(), &mail.kept("INBOX")[0]["flags"]), (0, &json!([])));
}

fn a_mark_sees_what_another_program_did(mail: &Mailbox) {
    mail.fill(2);
    let (ids, first) = (mail.ids("list").join(" "), mail.kept("INBOX").remove(0));
    mail.order(
        "set_flags",
        json!({"folder": "INBOX", "handle": first["handle"], "flags": r"\Seen own"}),
    );
    mail.run(&format!("mark --read {ids}"));
    mail.corr.json(&["undo"]);
    let flags: Vec<_> = mail.kept("INBOX").iter().map(|one| one["flags"].clone()).collect();
    assert_eq!(flags, [json!([r"\Seen", "own"]), json!([])]);
}

fn a_negation_spares_longer_words(mail: &Mailbox) {
    mail.plant("INBOX", &Letter::new("spared").text("Your invoices are here."));
    mail.plant("INBOX", &Letter::new("advert").text("Your offers are here."));
    mail.run("trash --query 'your -invoice'");
    if mail.is_gmail() {
        let fetches = mail.order("fetches", json!({}));
        assert_eq!(fetches.as_object().unwrap().values().collect::<Vec<_>>(), [&json!(1); 2]);
    }
    assert_eq!(mail.subjects("list"), ["spared"]);
    assert_eq!(mail.subjects("search '-(invoice OR absent)'"), NONE);
}

fn a_lost_reply_under_a_new_message_id_stays_unknown(mail: &Mailbox) {
    mail.order("quirks", json!({"replaces_message_id": true}));
    let line = |key| format!("send --to bob@example.test --body Hi --key {key} --approve");
    mail.run(&line("first"));
    mail.vendors.disturb(Fault::LostReply, "^POST .*(/send|=CreateItem)", 0, 1);
    for _ in 0..2 {
        mail.attempt(&line("second")).expect(5);
    }
    assert_eq!(mail.sent().len(), 2);
}
