//! `corr today`, on all accounts at once.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use corr_test_support::dav::{Homes, sample};
use corr_test_support::{Answer, HttpProxy};
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::agents::agent::{Agent, Lifecycle};
use crate::collections::{Backend, Desk, Kind, on_each_store};
use crate::fixture::{Corr, column};
use crate::tasks::todo;

on_each_store!(with_mail: the_day_of_all_accounts_comes_in_one_call);

/// What is planted holds for the days around now, so midnight may pass during a test. The second
/// account lasts as long as the result.
fn fill(desk: &Desk) -> impl Sized {
    let day = |days: i64| (Timestamp::now() + (24 * days).hours()).strftime("%Y%m%d").to_string();
    let event = |uid, title, start, end| {
        let days = format!("DTSTART;VALUE=DATE:{}\r\nDTEND;VALUE=DATE:{}", day(start), day(end));
        sample(Kind::Event, uid, title).replace("DTSTART:20260302T100000Z\r\nDURATION:PT1H", &days)
    };
    desk.plant("Personal", "fair.ics", event("fair", "Fair", -1, 3));
    desk.plant("Personal", "later.ics", event("later", "Later", 3, 4));
    let due = |days| format!("DUE;VALUE=DATE:{}", day(days));
    desk.plant("Tasks", "due.ics", todo("due", "Due", &due(0)));
    desk.plant("Tasks", "soon.ics", todo("soon", "Soon", &due(2)));
    desk.plant("Tasks", "done.ics", todo("done", "Done", &(due(0) + "\nSTATUS:COMPLETED")));
    let home = desk.add_account("home");
    home.plant("Tasks", "late.ics", todo("late", "Late", &due(-3)));
    let mut mailbox = Desk::mailbox(&desk.address);
    for (subject, flags) in [("Seen", "\\Seen"), ("Fresh", "")] {
        let letter = format!("From: ana@example.test\r\nSubject: {subject}\r\n\r\nHello\r\n");
        mailbox.append("INBOX", letter.as_bytes(), flags, None);
    }
    home
}

/// The titles of each part, or null.
fn parts(today: &Value) -> Value {
    let fields = [("events", "title"), ("tasks", "title"), ("unread", "subject")];
    json!(fields.map(|(part, field)| today[part].is_array().then(|| column(&today[part], field))))
}

fn the_day_of_all_accounts_comes_in_one_call(desk: &Desk) {
    let _home = fill(desk);
    assert_eq!(parts(&desk.corr.json(&["today"])), json!([["Fair"], ["Late", "Due"], ["Fresh"]]));
    assert_eq!(parts(&desk.corr.json(&["today", "-a", "home"])), json!([[], ["Late"], null]));
    assert_eq!(desk.corr.json(&["today", "--limit", "1"])["truncated"], json!(["tasks"]));
    let shown = desk.corr.run(&["today"]).expect(0).stdout;
    let places =
        ["Events", "Fair", "Tasks", "(late)", "Unread mail", "Fresh"].map(|w| shown.find(w));
    assert!(places[0].is_some() && places.is_sorted(), "{shown}");
    let said = Agent::on(&desk.corr, Lifecycle::Discover).call("today", json!({}));
    assert!(said.marks("Fair").marks("Late").marks("Fresh").text.len() < 600);
}

#[test]
fn a_model_is_told_only_the_days_that_are_not_today() {
    let desk = &Desk::with_mail(Backend::Vdir);
    let _home = fill(desk);
    let letter = b"From: bo@example.test\r\nSubject: Stale\r\n\r\nHello\r\n";
    Desk::mailbox(&desk.address).append("INBOX", letter, "", Some("05-Jan-2020 12:00:00 +0000"));
    let said = Agent::on(&desk.corr, Lifecycle::Discover).call("today", json!({}));
    let (today, text) = (&said.json, &said.text);
    let [late, due] = [0, 1].map(|at| &today["tasks"][at]);
    let [fresh, stale] = [0, 1].map(|at| &today["unread"][at]);
    let day = |iso: &Value| iso.as_str().unwrap()[..10].parse::<jiff::civil::Date>().unwrap();
    let id = |item: &Value| item["id"].as_str().unwrap().to_owned();
    let mut expected = vec![
        format!("Now: {}T", day(&today["now"]).strftime("%a %F")),
        format!("events:\n{}\n", day(&today["events"][0]["start"]).strftime("%a %F")),
        format!("{} overdue {} account:home | Late", id(late), day(&late["due"]).strftime("%a %F")),
        format!("\n2020-01-05\n{} | bo@example.test | Stale", id(stale)),
    ];
    // Midnight may have passed since they were planted.
    if day(&due["due"]) == day(&today["now"]) {
        expected.push(format!("\n{} account:{} | Due", id(due), due["account"].as_str().unwrap()));
        expected.push(format!("unread:\n{} | ana@example.test | Fresh", id(fresh)));
    }
    for part in expected {
        assert!(text.contains(&part), "{part:?} is not in {text}");
    }
}

#[test]
fn each_part_has_its_own_policy() {
    let desk = &Desk::with_mail(Backend::Vdir);
    let _home = fill(desk);
    desk.corr.set_policy(
        "[operations]\nmail.list = 'deny'\n[accounts.home.operations]\ntask.list = 'deny'",
    );
    let today = desk.corr.json(&["today"]);
    assert_eq!(parts(&today), json!([["Fair"], ["Due"], null]));
    assert_eq!(today["denied"], json!(["tasks", "unread"]));
    desk.corr.set_policy("[accounts.work.operations]\ntoday = 'deny'");
    assert_eq!(parts(&desk.corr.json(&["today"])), json!([[], ["Late"], null]));
    desk.corr.set_policy("");
    let narrowed = Agent::with_flags(&desk.corr, &["--account", "work", "--deny", "agenda"]);
    assert_eq!(parts(&narrowed.call("today", json!({})).json), json!([null, ["Due"], ["Fresh"]]));
}

#[test]
fn a_part_that_fails_is_reported_beside_the_rest() {
    let desk = &Desk::with_mail(Backend::Vdir);
    let _home = fill(desk);
    desk.corr.file("work.password", "wrong");
    desk.corr.run(&["daemon", "stop"]).expect(0);
    let today = desk.corr.json_exiting(6, &["today"]);
    assert_eq!(parts(&today), json!([["Fair"], ["Late", "Due"], null]));
    assert_eq!(column(&today["failures"], "account"), ["work"]);
    assert_eq!(today["failures"][0]["error"]["code"], "sign_in_needed");
}

/// The server answers neither account until both have asked.
#[test]
fn accounts_are_asked_at_once() {
    let (rig, corr) = (Desk::rig(), Corr::new());
    let proxy = HttpProxy::start(rig, rig.ports.radicale);
    for name in ["early", "late"] {
        let address = format!("{name}-riser@example.test");
        Homes::radicale(rig, &address).create(Kind::Task, "Tasks");
        corr.add_account(name, rig, &address, &["--caldav", &proxy.url()]);
    }
    let (asked, arrival) = (Mutex::new(HashSet::new()), Condvar::new());
    proxy.intercept(move |request, server| {
        let mut asked = asked.lock().unwrap();
        asked.insert(request.header("authorization").map(str::to_owned));
        arrival.notify_all();
        let waited = arrival.wait_timeout_while(asked, Duration::from_mins(1), |all| all.len() < 2);
        let is_alone = waited.unwrap().1.timed_out();
        if is_alone { Answer::Stall } else { server.ask(&request).into() }
    });
    assert_eq!(parts(&corr.json(&["today"])), json!([[], [], null]));
}
