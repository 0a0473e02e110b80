//! Where Outlook Web's calendars differ from Graph's.

use serde_json::json;

use crate::calendar::traits::{OUTLOOK_WEB, order};
use crate::calendar::{WEEK, assert_has, done, exiting, lines, plant, preview, refused, written};
use crate::collections::Desk;

#[test]
fn only_the_first_calendar_is_known_to_be_private() {
    let desk = &Desk::on(OUTLOOK_WEB);
    let bob = desk.person("bob");
    order(desk, "create", json!({ "title": "Bob", "owner": bob, "role": "writer" }));
    order(desk, "create", json!({ "title": "Holidays", "owner": bob, "role": "reader" }));
    done(desk, "calendar create Sport");
    let create = |calendar| format!("event create A --start 2035-01-02 --calendar {calendar}");
    for shared in ["Bob", "Sport"] {
        assert_eq!(preview(desk, &create(shared))["effect"], "external");
    }
    refused(desk, &create("Holidays"), "denied", "read-only");
    done(desk, &format!("{} --approve", create("Sport")));
    assert_has(&desk.only("Sport"), "SUMMARY:A");
    done(desk, &create("Personal"));
    desk.vendors().order(
        &desk.address,
        "owa.share",
        json!({ "calendar": "Personal", "reader": bob }),
    );
    assert_eq!(preview(desk, &create("Personal"))["effect"], "external");
}

#[test]
fn only_a_new_event_gets_a_teams_link_and_it_stays() {
    let desk = &Desk::on(OUTLOOK_WEB);
    let id = written(desk, "event create Call --start 2035-01-02T09:00 --link teams");
    done(desk, &format!("event edit {id} --title Sooner --start 8:00 --approve"));
    assert_has(&done(desk, &format!("event read {id}"))["meeting_link"], "teams.microsoft.com");
    refused(desk, &format!("event edit {id} --clear link"), "unsupported", "removes none");
    refused(desk, &format!("event edit {id} --notes Hi"), "unsupported", "Teams link");
    let id = written(desk, "event create Later --start 2035-01-03T09:00");
    refused(desk, &format!("event edit {id} --link teams"), "unsupported", "only to a new event");
}

#[test]
fn a_series_takes_a_zone_with_the_same_clocks_or_none() {
    let desk = &Desk::on(OUTLOOK_WEB);
    let create = |zone| format!("event create A --start '2035-03-05 9am {zone}'");
    done(desk, &format!("{} --repeat 'weekly 2 times'", create("America/Toronto")));
    let march = "agenda --from 2035-03-01 --to 2035-04-01";
    assert_eq!(lines(&done(desk, march)), ["05 14:00 A", "12 13:00 A"]);
    refused(
        desk,
        &format!("{} --repeat weekly", create("Antarctica/Troll")),
        "unsupported",
        "no zone",
    );
    done(desk, &create("Antarctica/Troll"));
    assert_eq!(lines(&done(desk, march))[0], "05 09:00 A");
}

#[test]
fn an_event_that_cannot_be_read_is_named_beside_the_rest() {
    let desk = &Desk::on(OUTLOOK_WEB);
    plant(desk, "Sound", "02T09", "");
    plant(desk, "Bad", "03T09", "");
    order(desk, "behave", json!({ "spoilt": ["Bad"] }));
    let listed = exiting(&desk.corr, 6, &format!("agenda {WEEK}"));
    assert_eq!(lines(&listed), ["02 09:00 Sound"]);
    assert_has(&listed["failures"], "`Bad` cannot be read");
}
