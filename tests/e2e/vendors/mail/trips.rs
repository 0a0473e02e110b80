//! What the usual commands cost on a warm daemon, in requests. `tests/bench/run vendors` times them.

use corr_test_support::vendors::Seen;
use serde_json::json;

use super::Mailbox;

/// How many requests crossed the network. The log also holds each call of a batch.
fn crossings(log: &[Seen]) -> usize {
    let calls = |one: &Seen| {
        one.body.matches("application/http").count() + one.body.matches(r#""method":"#).count()
    };
    log.len() - log.iter().map(calls).sum::<usize>()
}

/// The requests of a list, a search and a mark, each of messages that were not seen before.
fn requests(mail: &Mailbox) -> [Vec<Seen>; 3] {
    mail.fill(3);
    mail.run("list");
    mail.fill(90);
    let log = |line: &str, count: usize, list: &str| {
        mail.vendors.take_requests();
        assert_eq!(mail.run(line)[list].as_array().unwrap().len(), count);
        mail.vendors.take_requests()
    };
    let list = log("list", 25, "items");
    let search = log("search hello before:2020-12-07T00:40:00Z", 25, "items");
    let ids = mail.ids("list --limit 50").join(" ");
    let mark = log(&format!("mark --read {ids}"), 50, "results");
    let read = mail.kept("INBOX").into_iter().filter(|one| one["flags"] == json!([r"\Seen"]));
    assert_eq!(read.count(), 50);
    [list, search, mark]
}

#[test]
fn gmail_lists_in_two_and_marks_in_one() {
    assert_eq!(requests(&Mailbox::gmail()).map(|log| crossings(&log)), [2, 2, 1]);
}

#[test]
fn graph_lists_in_one_and_marks_without_a_look() {
    let [list, search, mark] = requests(&Mailbox::graph());
    // A batch holds 20 calls, and these three travel side by side.
    assert_eq!([&list, &search, &mark].map(|log| crossings(log)), [1, 1, 3]);
    assert!(mark.iter().all(|one| !one.line.starts_with("GET")));
}
