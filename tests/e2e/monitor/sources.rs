//! Calendars, tasks and chat, on each of their providers.

use corr_test_support::dav::sample;
use corr_test_support::samples::Letter;
use corr_test_support::vendors::{Fault, Vendors};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{Monitor, on_maildir, told};
use crate::chat::fixture::{Service, Workspace};
use crate::collections::{Desk, Kind, on_each_store};
use crate::fixture::Corr;

on_each_store!([google: crate::calendar::traits::GOOGLE, graph: crate::calendar::traits::GRAPH] events_are_told_once);
on_each_store!([
    google: crate::tasks::GOOGLE,
    microsoft: crate::tasks::MICROSOFT,
    todoist: crate::tasks::TODOIST,
    ticktick: crate::tasks::TICKTICK,
    todoist_mcp: crate::tasks::TODOIST_MCP,
] tasks_are_told_once);

fn events_are_told_once(desk: &Desk) {
    let own = ["event", "create", "Plan of our own", "--start", "tomorrow 3pm"];
    changes_are_told_once(desk, Kind::Event, ("calendar", "Personal"), &own);
}

fn tasks_are_told_once(desk: &Desk) {
    changes_are_told_once(
        desk,
        Kind::Task,
        ("tasks", "Tasks"),
        &["task", "create", "Plan of our own"],
    );
}

fn changes_are_told_once(desk: &Desk, kind: Kind, (source, place): (&str, &str), own: &[&str]) {
    let day =
        (Timestamp::now() + SignedDuration::from_hours(24 * 7)).strftime("%Y%m%d").to_string();
    let plant = |uid: &str, title: &str| {
        desk.plant(
            place,
            &format!("{uid}.ics"),
            sample(kind, uid, title).replace("20260302", &day),
        );
    };
    for uid in ["stays", "changes", "goes"] {
        plant(uid, &format!("Plan that {uid}"));
    }
    let monitor = Monitor(&desk.corr);
    let refused = monitor.run(&format!("enable --watch {source} --query is:unread")).expect(1);
    assert!(refused.stderr.contains("means nothing"), "{refused:?}");
    monitor.approve(&[
        &format!("enable --watch {source} --query plan"),
        "allow queue",
        "allow content",
    ]);
    desk.corr.run(own).expect(0);
    desk.corr.run(&["daemon", "stop"]).expect(0);
    plant("new", "Plan that is new");
    plant("other", "Something else");
    plant("changes", "Plan that has changed");
    desk.remove(place, "goes.ics");
    let mut all = told(&monitor.await_events(3));
    all.sort();
    assert_eq!(all, ["changed Plan that has changed", "new Plan that is new", "removed"]);
    plant("last", "Plan that is last");
    assert_eq!(told(&monitor.after_restart(4)[3..]), ["new Plan that is last"]);
}

/// A workspace with a past, and after the monitor is on three messages, of which one is news.
fn chat_on(service: Service) -> Workspace {
    let workspace = Workspace::on(service);
    let [open, closed] = ["general", "board"].map(|name| workspace.channel(name));
    workspace.say(&open, "ana", "Before");
    workspace.set_policy("", "conversations = [\"#general\"]");
    Monitor(&workspace.corr).approve(&["enable", "allow queue", "allow content"]);
    workspace.say(&closed, "ana", "Outside the policy");
    workspace.done("post", json!({"conversation": "#general", "body": "Our own"}));
    workspace.say(&open, "ben", "News");
    workspace
}

#[test]
fn slack_is_polled() {
    let workspace = chat_on(Service::Slack);
    assert_eq!(told(&Monitor(&workspace.corr).after_restart(1)), ["new News"]);
}

#[test]
fn mattermost_pushes() {
    let workspace = chat_on(Service::Mattermost);
    assert_eq!(told(&Monitor(&workspace.corr).await_events(1)), ["new News"]);
}

#[test]
fn teams_is_polled_once_a_day_even_across_restarts() {
    let workspace = Workspace::on(Service::Teams);
    let (direct, monitor) = (workspace.direct("ana"), Monitor(&workspace.corr));
    monitor.approve(&["enable", "allow queue", "allow content"]);
    workspace.say(&direct, "ana", "News");
    workspace.corr.run(&["daemon", "stop"]).expect(0);
    workspace.vendors.take_requests();
    // A change of the settings waits for a look.
    monitor.approve(&["enable --debounce 1"]);
    assert_eq!((workspace.vendors.take_requests().len(), monitor.events().len()), (0, 0));

    workspace.corr.run(&["daemon", "stop"]).expect(0);
    let mut python = workspace.corr.program("/usr/bin/python3");
    let age = "import glob, sqlite3, sys\n\
        with sqlite3.connect(*glob.glob(sys.argv[1] + '/**/monitor.db', recursive=True)) as db:\n \
        db.execute(\"UPDATE cursors SET cursor = json_set(cursor, '$.looked', '2020-01-01T00:00:00Z')\")";
    assert!(python.args(["-c", age]).arg(workspace.corr.home()).status().unwrap().success());
    assert_eq!(told(&monitor.await_events(1)), ["new News"]);
}

const ADDRESS: &str = "alice@example.test";

fn on_vendor(provider: &str) -> (Vendors, Corr) {
    let (vendors, corr) = (Vendors::start(), Corr::new());
    corr.add_hosted("work", &vendors, ADDRESS, provider, &["--services", "mail"]);
    (vendors, corr)
}

fn deliver_at(vendors: &Vendors, fake: &str, subject: &str) {
    let raw = data_encoding::BASE64.encode(&Letter::new(subject).bytes());
    let letter = json!({"folder": "INBOX", "raw": raw, "received": Timestamp::now().as_second()});
    vendors.order(ADDRESS, &format!("{fake}.deliver"), letter);
}

#[test]
fn gmail_and_graph_go_on_from_a_cursor_that_has_expired() {
    let fakes =
        [("google", "gmail", "expire_history"), ("microsoft", "graph_mail", "expire_delta")];
    for (provider, fake, expire) in fakes {
        let (vendors, corr) = on_vendor(provider);
        deliver_at(&vendors, fake, "Past");
        let monitor = Monitor(&corr);
        monitor.approve(&["enable", "allow queue", "allow content"]);
        deliver_at(&vendors, fake, "Told");
        monitor.after_restart(1);
        deliver_at(&vendors, fake, "Unheard of");
        vendors.order(ADDRESS, &format!("{fake}.{expire}"), json!({}));
        assert_eq!(told(&monitor.after_restart(2)), ["new Told", "new Unheard of"], "{provider}");
    }
}

#[test]
fn a_message_that_the_server_withholds_is_told_later() {
    let (vendors, corr) = on_vendor("google");
    let monitor = Monitor(&corr);
    monitor.approve(&["enable", "allow queue", "allow content"]);
    corr.run(&["daemon", "stop"]).expect(0);
    vendors.disturb(Fault::Unavailable, "/messages/|batch", 0, 1000);
    deliver_at(&vendors, "gmail", "Withheld");
    monitor.await_problem("mail:");
    vendors.calm();
    assert_eq!(told(&monitor.after_restart(1)), ["new Withheld"]);
}

#[test]
fn mail_that_comes_before_any_look_has_succeeded_is_told() {
    let corr = on_maildir();
    let (monitor, [here, away]) =
        (Monitor(&corr), ["work", "away"].map(|it| corr.user_home().join(it)));
    std::fs::rename(&here, &away).unwrap();
    corr.file("away/new/past", Letter::new("Past").bytes());
    monitor.approve(&["enable", "allow queue", "allow content"]);
    monitor.await_problem("mail:");
    let now = Timestamp::now().strftime("%d %b %Y %H:%M:%S +0000").to_string();
    for number in 0..60 {
        corr.file(
            &format!("away/new/{number}"),
            Letter::new(&format!("News {number}")).with("Date", &now).bytes(),
        );
    }
    std::fs::rename(away, here).unwrap();
    let all = told(&monitor.after_restart(60));
    assert!(all.len() == 60 && all.iter().all(|it| it.starts_with("new News")), "{all:?}");
}

#[test]
fn anywhere_covers_a_new_folder_but_never_sent_or_drafts() {
    let rig = corr_test_support::Rig::start();
    let (corr, mut other) = (Corr::on(&rig), rig.imap(&rig.user));
    let monitor = Monitor(&corr);
    monitor.approve(&["enable --query in:anywhere", "allow queue", "allow content"]);
    corr.run(&["daemon", "stop"]).expect(0);
    other.command("CREATE Fresh");
    let now = Timestamp::now().strftime("%d %b %Y %H:%M:%S +0000").to_string();
    for folder in ["Sent", "Drafts", "Junk", "Fresh"] {
        let letter = Letter::new(folder).with("Date", &now);
        other.append(folder, &letter.bytes(), "", None);
    }
    assert_eq!(told(&monitor.await_events(2)), ["new Junk", "new Fresh"]);
}

#[test]
fn a_long_name_leaves_the_address_in_an_event() {
    let corr = on_maildir();
    let monitor = Monitor(&corr);
    monitor.approve(&["enable", "allow queue", "allow content"]);
    let from = format!("{}<eve@example.org>", "Long ".repeat(60));
    let written = corr.file("work/tmp/named", Letter::new("Named").with("From", &from).bytes());
    std::fs::rename(written, corr.user_home().join("work/new/named")).unwrap();
    let from = monitor.await_events(1)[0]["from"].take();
    assert!(from.as_str().unwrap().ends_with("… <eve@example.org>"), "{from}");
}
