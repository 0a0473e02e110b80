//! Faults on the way to a server. None makes a second event or a second invitation.

use std::sync::atomic::{AtomicBool, Ordering};

use corr_test_support::dav::Homes;
use corr_test_support::{Action, Answer, HttpProxy, Proxy};
use serde_json::json;

use super::invitations::inbox;
use super::{WEEK, assert_has, exiting, hour, lines, run};
use crate::agents::agent::{Agent, Lifecycle, yes};
use crate::collections::{Desk, Kind};
use crate::fixture::Corr;

/// An account with mail, whose calendar on Radicale and whose SMTP pass through proxies.
struct Stage {
    corr: Corr,
    dav: HttpProxy,
    smtp: Proxy,
    homes: Homes,
    calendar: String,
    guest: String,
}

impl Stage {
    fn new(name: &str) -> Self {
        let (rig, corr, me) = (Desk::rig(), Corr::new(), format!("{name}@example.test"));
        let (dav, smtp) = (HttpProxy::start(rig, rig.ports.radicale), Proxy::smtp(rig).start());
        let homes = Homes::radicale(rig, &me);
        let calendar = homes.create(Kind::Event, "Personal");
        let both = [&rig.ca, &smtp.ca].map(|ca| std::fs::read(ca).unwrap()).concat();
        let both = corr.file("both.pem", both);
        let mail = ["--imap", &rig.imap_url(), "--smtp", &smtp.url(), "--ca-file", &both];
        corr.add_account("work", rig, &me, &[&mail[..], &["--caldav", &dav.url()]].concat());
        Self { corr, dav, smtp, homes, calendar, guest: format!("guest-of-{me}") }
    }

    fn invite(&self) -> String {
        format!("event create Lunch --start 2035-01-02T12:00 --invite {} --approve", self.guest)
    }

    /// How many events there are, and how many mails the guest has got.
    fn counts(&self) -> (usize, usize) {
        (self.homes.files(&self.calendar).len(), inbox(&self.guest).len())
    }

    /// Loses the reply to a PUT and, if the server `stays_away`, every request after it.
    fn lose_put(&self, stays_away: bool) {
        let is_away = AtomicBool::new(false);
        self.dav.intercept(move |request, server| {
            if is_away.load(Ordering::SeqCst) {
                return Answer::Cut;
            }
            let response = server.ask(&request);
            if request.method != "PUT" {
                return response.into();
            }
            is_away.store(stays_away, Ordering::SeqCst);
            Answer::Cut
        });
    }
}

#[test]
fn a_lost_reply_is_settled_by_looking() {
    let stage = Stage::new("lost-reply");
    stage.lose_put(false);
    exiting(&stage.corr, 0, &stage.invite());
    assert_eq!(stage.counts(), (1, 1));
}

#[test]
fn a_command_in_doubt_is_not_carried_out_again() {
    let stage = Stage::new("in-doubt");
    for (made, command) in (1..).zip(["event create Solo --start 2035-01-02", &stage.invite()]) {
        stage.lose_put(true);
        assert_has(&run(&stage.corr, command).expect(5).stderr, "not tried again");
        stage.dav.pass_everything();
        run(&stage.corr, "daemon stop").expect(0);
        let again = exiting(&stage.corr, 0, command);
        assert_has(&again["warnings"], "earlier outcome");
        assert_eq!(again["warnings"].to_string().contains("may not have been told"), made == 2);
        assert_eq!(stage.counts(), (made, 0));
    }
    // Once its outcome is known, the same command is meant anew.
    exiting(&stage.corr, 0, &stage.invite());
    assert_eq!(stage.counts(), (3, 1));
}

#[test]
fn a_notice_that_fails_is_reported_and_not_tried_again() {
    let stage = Stage::new("failed-notice");
    stage.smtp.once("RCPT", Action::Answer("550 no such user\r\n".into()));
    let invite = stage.invite() + " --key k";
    let result = exiting(&stage.corr, 6, &invite);
    assert_eq!(result["results"][0]["status"], "done");
    assert_has(&result["results"][1]["error"], &format!("{} is not sent", stage.guest));
    exiting(&stage.corr, 6, &invite);
    assert_eq!(stage.counts(), (1, 0));
}

/// The preview's look at an event serves its rehearsal too, but never its write.
#[test]
fn a_write_looks_once_more_even_if_the_server_ignores_conditions() {
    let stage = Stage::new("unconditional");
    stage.homes.create(Kind::Event, "Work");
    let plant = |more| {
        stage.homes.put(&stage.calendar, "a.ics", hour("Plan", "02T09", more).as_bytes()).unwrap();
    };
    plant("");
    let id = stage.corr.ids(&["agenda", "--from", "2035-01-01"]).remove(0);
    stage.dav.intercept(|request, server| server.ask(&request.without("if-match")).into());
    let agent = Agent::on(&stage.corr, Lifecycle::Discover);
    let token = agent.call("event_edit", json!({"id": id, "title": "Mine"})).ok().token();
    plant("LOCATION:Theirs");
    agent.commit_with(&token, yes()).refused("conflict", "Nothing was overwritten");
    assert_has(&stage.homes.files(&stage.calendar)[0].1, "Theirs");

    for (line, expected) in [
        (format!("edit {id} --title Mine"), &["REPORT", "REPORT", "PUT", "REPORT"][..]),
        (format!("move {id} --to Work"), &["REPORT", "REPORT", "MOVE", "REPORT"]),
        (format!("cancel {id}"), &["REPORT", "REPORT", "DELETE"]),
    ] {
        stage.dav.take_requests();
        exiting(&stage.corr, 0, &format!("event {line} --approve"));
        // Whether the calendars are listed again depends on the time.
        let methods = stage.dav.take_requests().into_iter().map(|request| request.method);
        assert_eq!(methods.filter(|it| it != "PROPFIND").collect::<Vec<_>>(), expected, "{line}");
    }
}

/// The servers refuse to store most faults, so this one is made on the way.
#[test]
fn a_malformed_event_from_a_server_is_reported_beside_the_rest() {
    let stage = Stage::new("malformed");
    for (title, start) in [("Sound", "02T09"), ("Bad", "03T09")] {
        let file = format!("{title}.ics");
        stage.homes.put(&stage.calendar, &file, hour(title, start, "").as_bytes()).unwrap();
    }
    stage.dav.intercept(|request, server| {
        let response = server.ask(&request);
        let spoilt = response.text().replace("20350103T090000Z", "some day in June");
        response.with_body(spoilt).into()
    });
    let listed = exiting(&stage.corr, 6, &format!("agenda {WEEK}"));
    assert_eq!(lines(&listed), ["02 09:00 Sound"]);
    assert_has(&listed["failures"], "Bad.ics");
}
