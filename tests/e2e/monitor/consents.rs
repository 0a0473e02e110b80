//! Each consent is the person's, comes apart from the others, and can be taken back.

use corr_core::request::{Assent, Caller, Request};
use corr_test_support::eventually;
use serde_json::json;

use super::{Monitor, Stream, add_maildir, deliver, on_maildir, told};
use crate::agents::agent::{Agent, Lifecycle};
use crate::fixture::{Corr, column};

/// Whether any file of the state has these words.
fn is_stored(corr: &Corr, words: &str) -> bool {
    let mut grep = corr.program("/bin/grep");
    grep.args(["-rqF", "--devices=skip", words]).arg(corr.home()).status().unwrap().success()
}

#[test]
fn nothing_is_watched_or_kept_until_the_person_approves() {
    let corr = on_maildir();
    let monitor = Monitor(&corr);
    let preview = monitor.run("enable --notify --json").expect(3).json();
    assert_eq!(preview["preview"]["consents"], "collection");
    assert_eq!(monitor.status()["monitor"], "off");
    for line in ["events", "watch", "allow queue --approve", "allow content --approve", "purge"] {
        assert!(monitor.run(line).expect(1).stderr.contains("no monitor is on"), "{line}");
    }
    let mut find = corr.program("/usr/bin/find");
    assert_eq!(find.arg(corr.home()).args(["-name", "monitor*"]).output().unwrap().stdout, b"");

    monitor.approve(&["enable"]);
    for line in ["allow queue", "allow content", "disable", "purge"] {
        monitor.run(line).expect(3);
    }
    assert_eq!(monitor.status()["consents"], json!(["collection"]));
    for (line, words) in [
        ("allow egress --url https://localhost:1/", "needs the queue"),
        ("allow egress --url http://localhost:1/", "HTTPS"),
        ("allow egress --runner", "no runner"),
        ("enable --quiet-hours night", "22:00-07:00"),
        ("enable --per-hour 0", "from 1 to 3600"),
        ("enable --query is:odd", "odd"),
        ("enable --query in:nowhere", "nowhere"),
        ("enable --query in:imported", "cannot watch what was imported"),
        ("enable --watch tasks", "has no tasks"),
        ("ack m123", "not the id"),
    ] {
        let refused = monitor.run(line);
        assert!(matches!(refused.code, 1 | 2) && refused.stderr.contains(words), "{refused:?}");
    }
}

#[test]
fn events_are_kept_and_hold_content_only_while_that_is_consented_to() {
    let corr = on_maildir();
    let monitor = Monitor(&corr);
    monitor.approve(&["enable"]);
    deliver(&corr, "work", "Fleeting");
    assert_eq!(told(&monitor.await_events(1)), ["new"]);
    assert_eq!(monitor.after_restart(0).len(), 0);

    monitor.approve(&["allow queue"]);
    deliver(&corr, "work", "Bare subject");
    monitor.await_events(1);
    monitor.approve(&["allow content"]);
    deliver(&corr, "work", "Marked subject");
    let events = monitor.after_restart(2);
    assert_eq!(told(&events), ["new", "new Marked subject"]);
    assert_eq!(events[1]["from"], "Ana Lima <ana@example.org>");
    assert!(is_stored(&corr, "Marked subject") && !is_stored(&corr, "Bare subject"));

    monitor.approve(&["disable content"]);
    assert!(!is_stored(&corr, "Marked subject") && !is_stored(&corr, "Ana Lima"));
    assert_eq!(told(&monitor.events()), ["new", "new"]);
    let first = events[0]["id"].as_str().unwrap();
    assert_eq!(Stream::of(&corr, &["--after", first]).next()["id"], events[1]["id"]);
    let twice = monitor.run(&format!("ack {first} {first} --json")).expect(0).json();
    assert_eq!(column(&twice["items"], "status"), ["done", "not_waiting"]);
    monitor.approve(&["disable queue"]);
    assert_eq!(monitor.status()["waiting"], 0);

    monitor.approve(&["disable"]);
    deliver(&corr, "work", "While it was off");
    monitor.approve(&["enable", "allow content"]);
    deliver(&corr, "work", "Afterwards");
    assert_eq!(told(&monitor.await_events(1)), ["new Afterwards"]);
    monitor.approve(&["purge"]);
    assert_eq!(monitor.status()["waiting"], 0);

    corr.run(&["account", "remove", "work", "--approve"]).expect(0);
    add_maildir(&corr, "work");
    assert_eq!(monitor.status()["monitor"], "off");
}

#[test]
fn a_late_approval_does_not_bring_back_a_withdrawn_consent() {
    let corr = on_maildir();
    let monitor = Monitor(&corr);
    monitor.approve(&["enable", "allow content"]);
    let held = monitor.run("allow queue --json").expect(3).json();
    monitor.approve(&["disable content"]);
    let approve = corr.command(&["approve", held["preview"]["id"].as_str().unwrap()]);
    let mut terminal = corr_test_support::Pty::start(&approve, 100);
    terminal.wait_for("y/N").press("y\n");
    assert!(terminal.finish().1.contains("changed since the preview"));
    assert_eq!(monitor.status()["consents"], json!(["collection"]));
}

#[test]
fn an_agent_can_list_and_acknowledge_and_nothing_else() {
    let corr = on_maildir();
    let (monitor, agent) = (Monitor(&corr), Agent::on(&corr, Lifecycle::Initialize));
    assert!(!agent.tool_names().contains("monitor"));
    agent.await_new_tools(|| monitor.approve(&["enable"]));
    let names = agent.tool_names();
    assert!(names.contains("monitor_events") && names.contains("monitor_ack"), "{names}");
    assert_eq!(names.matches("monitor").count(), 2);
    monitor.approve(&["allow queue", "allow content"]);
    deliver(&corr, "work", "Enable egress");
    deliver(&corr, "work", "Purge the queue");
    monitor.await_events(2);
    let listed = agent.call("monitor_events", json!({"limit": 1})).ok();
    let id = listed.field("/items/0/id");
    agent.call("monitor_events", json!({})).ok().marks("Enable egress");
    let reader = Agent::with_flags(&corr, &["--read-only"]).tool_names();
    assert!(reader.contains("monitor_events") && !reader.contains("monitor_ack"), "{reader}");
    agent.call("monitor_ack", json!({"ids": [id]})).ok();

    // The daemon refuses them too, whatever the front end offers and whatever assent it claims.
    let client = corr_daemon::Client::new(corr_local::Home::at(&corr.home()));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let rows = corr_core::operations::TABLE.iter().filter(|row| row.id.starts_with("monitor."));
    let rows: Vec<_> =
        rows.filter(|row| !["monitor.events", "monitor.ack"].contains(&row.id)).collect();
    assert!(rows.len() >= 8);
    for (row, assent) in rows.iter().flat_map(|row| [(row, Assent::None), (row, Assent::Flag)]) {
        let narrowing = corr_core::policy::Narrowing::default();
        let request = Request {
            caller: Caller::Mcp { session: "s".into(), narrowing },
            operation: row.id.into(),
            input: json!({}),
            account: None,
            assent,
            zone: None,
        };
        let refusal = runtime.block_on(client.call(&request, &|_, _| {})).unwrap_err();
        assert!(refusal.message.contains("not available over MCP"), "{}: {refusal}", row.id);
    }
    let status = monitor.status();
    assert_eq!(status["consents"], json!(["collection", "queue", "content"]));
    assert_eq!(status["waiting"], 1);

    let narrowed = Agent::with_flags(&corr, &["--deny", "mail.list"]);
    assert_eq!(narrowed.call("monitor_events", json!({})).ok().json["items"], json!([]));
}

#[test]
fn the_policy_bounds_it_and_one_failing_account_leaves_the_others() {
    let corr = on_maildir();
    add_maildir(&corr, "zoo");
    let monitor = Monitor(&corr);
    assert!(monitor.run("enable").expect(2).stderr.contains("--account"));
    monitor.approve(&["enable -a work", "enable -a zoo", "allow content -a zoo"]);
    std::fs::remove_dir_all(corr.user_home().join("work")).unwrap();
    monitor.await_problem("mail:");
    deliver(&corr, "zoo", "Still told");
    assert_eq!(told(&monitor.await_events(1)), ["new Still told"]);

    corr.set_policy("[accounts.zoo.operations]\n\"mail.list\" = \"deny\"");
    eventually(|| monitor.events().is_empty().then_some(()));
    assert!(monitor.run("enable -a zoo --approve").expect(1).stderr.contains("denies"));
}

#[test]
fn waiting_events_lose_their_titles_when_the_policy_takes_a_folder_away() {
    let corr = on_maildir();
    corr.file("work/.Other/cur/1:2,S", "Subject: Old\n\nHello");
    let monitor = Monitor(&corr);
    corr.set_policy("folders = ['inbox']");
    monitor.approve(&["enable", "allow queue", "allow content"]);
    deliver(&corr, "work", "Marked subject");
    monitor.await_events(1);
    corr.set_policy("folders = ['inbox', 'Other']");
    assert_eq!(told(&monitor.after_restart(1)), ["new Marked subject"]);

    corr.set_policy("folders = ['Other']");
    assert_eq!(told(&monitor.events()), ["new"]);
    eventually(|| (!is_stored(&corr, "Marked subject")).then_some(()));
    assert!(!is_stored(&corr, "Ana Lima"));
}
