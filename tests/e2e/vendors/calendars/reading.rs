//! Calendars, pages, round trips and other people's time.

use corr_test_support::Vendors;
use corr_test_support::vendors::Fault;
use serde_json::json;

use super::{UNEVEN, january, plant_uneven_series};
use crate::calendar::traits::{GRAPH, order};
use crate::calendar::{
    JANUARY, WEEK, agenda, assert_has, done, exiting, hour, ics, ids, lines, plant, preview,
    refused,
};
use crate::collections::{Desk, Kind};
use crate::fixture::{Corr, column};

on_both!(calendars_say_who_sees_and_who_writes, a_failure_leaves_the_rest_of_an_agenda,);
on_all!(
    small_and_empty_pages_lose_nothing,
    a_day_of_a_series_is_the_same_in_every_zone,
    a_colleague_is_busy_when_the_vendor_says_so,
);

fn calendars_say_who_sees_and_who_writes(desk: &Desk) {
    let bob = desk.person("bob");
    order(desk, "create", json!({ "title": "Team", "readers": [bob] }));
    order(desk, "create", json!({ "title": "Bob", "owner": bob, "role": "writer" }));
    // As an administrator sees it, whom its permissions do not name.
    order(desk, "create", json!({ "title": "Staff", "owner": bob, "role": "owner" }));
    order(desk, "create", json!({ "title": "Holidays", "owner": bob, "role": "reader" }));
    done(desk, "calendar create Sport");
    let create = |calendar| format!("event create A --start 2035-01-02 --calendar {calendar}");
    for shared in ["Team", "Bob", "Staff"] {
        assert_eq!(preview(desk, &create(shared))["effect"], "external");
    }
    refused(desk, &create("Holidays"), "denied", "read-only");
    done(desk, &create("Sport"));
    assert_has(&desk.only("Sport"), "SUMMARY:A");
    // Whoever cannot be ruled out may see it.
    desk.vendors().disturb(Fault::Unavailable, "/acl|/calendarPermissions", 0, 1000);
    assert_eq!(preview(desk, &create("Sport"))["effect"], "external");
}

fn small_and_empty_pages_lose_nothing(desk: &Desk) {
    desk.create(Kind::Event, "Sport");
    plant_uneven_series(desk, "X-OWN:1");
    order(desk, "behave", json!({ "page": 1, "empty_first": true }));
    assert_eq!(january(desk), UNEVEN);
    assert_eq!(agenda(desk, "--from 2028-01-01 --to 2037-01-01").len(), 4);
    assert_eq!(lines(&done(desk, "event search LAT")), ["23 09:00 Late"]);
    done(desk, &format!("event cancel {} --approve", ids(desk, JANUARY)[2]));
    assert_eq!(january(desk), "01 09 A, 08 09 Early, 23 09 Late");
}

fn a_failure_leaves_the_rest_of_an_agenda(desk: &Desk) {
    desk.create(Kind::Event, "Sport");
    desk.plant("Sport", "run.ics", hour("Run", "01T07", ""));
    plant(desk, "Sound", "02T09", "");
    plant(desk, "Bad", "03T09", "");
    order(desk, "behave", json!({ "spoilt": ["Bad"] }));
    let listed = exiting(&desk.corr, 6, &format!("agenda {WEEK}"));
    assert_eq!(lines(&listed), ["01 07:00 Run", "02 09:00 Sound"]);
    assert_has(&listed["failures"], "`Bad` cannot be read");

    order(desk, "behave", json!({ "spoilt": [] }));
    let sport = &desk.place("Sport")[..16];
    desk.vendors().disturb(Fault::Throttled, sport, 0, 2);
    assert_eq!((agenda(desk, WEEK).len(), desk.vendors().calm()), (3, 2));
    desk.vendors().disturb(Fault::Unavailable, sport, 0, 1000);
    let listed = exiting(&desk.corr, 6, &format!("agenda {WEEK}"));
    assert_eq!(lines(&listed), ["02 09:00 Sound", "03 09:00 Bad"]);
    assert_has(&listed["failures"], "the calendar Sport cannot be read");
}

fn a_day_of_a_series_is_the_same_in_every_zone(desk: &Desk) {
    order(desk, "behave", json!({ "zone": "Asia/Tokyo" }));
    let days = "DTSTART;VALUE=DATE:20350101|RRULE:FREQ=DAILY;COUNT=3";
    desk.plant("Personal", "a.ics", ics("a", "Fair", days));
    for title in ["Show", "Sale"] {
        done(desk, &format!("event edit {} --title {title} --approve", ids(desk, WEEK)[1]));
    }
    done(desk, &format!("event cancel {} --approve", ids(desk, WEEK)[2]));
    assert_eq!(agenda(desk, &format!("{WEEK} --zone Pacific/Honolulu")), ["01 Fair", "02 Sale"]);
}

fn a_colleague_is_busy_when_the_vendor_says_so(desk: &Desk) {
    let ana = desk.add_account("ana");
    ana.plant("Personal", "a.ics", hour("Secret", "01T09", "RRULE:FREQ=DAILY;INTERVAL=100"));
    let free = format!(
        "event free --account work --from 2035-01-01 --to 2035-05-01 --with {}",
        ana.address
    );
    let starts = column(&done(desk, &free)["busy"], "start");
    assert_eq!(starts, ["2035-01-01T09:00:00+00:00", "2035-04-11T09:00:00+00:00"]);
}

#[test]
fn a_personal_account_has_no_teams_and_no_schedules() {
    let desk = &Desk::on(GRAPH);
    desk.vendors().order(&desk.address, "graph_me.account", json!({ "personal": true }));
    refused(desk, "event create A --start 2035-01-02 --link teams", "unsupported", "Teams");
    let free = exiting(&desk.corr, 6, &format!("event free {WEEK} --with ana@example.test"));
    assert_eq!(free["failures"][0]["error"]["code"], "unsupported");
    done(desk, "event create A --start 2035-01-02");
}

#[test]
fn a_warm_agenda_asks_for_all_calendars_at_once() {
    for (provider, fake) in [("google", "google_calendar"), ("microsoft", "graph_calendar")] {
        let (vendors, corr, me) = (Vendors::start(), Corr::new(), "al@example.test");
        corr.add_hosted("work", &vendors, me, provider, &["--services", "calendar"]);
        let add = |title| vendors.order(me, &format!("{fake}.create"), json!({ "title": title }));
        let [_, _] = ["Team", "Sport"].map(add);
        exiting(&corr, 0, &format!("agenda {WEEK}"));
        vendors.take_requests();
        exiting(&corr, 0, &format!("agenda {JANUARY}"));
        // The list of calendars, and beside it a batch of three.
        let seen = vendors.take_requests();
        assert_eq!(
            (seen.len(), seen.iter().filter(|one| one.line.contains("batch")).count()),
            (5, 1)
        );

        let file = json!({ "place": add("New"), "file": "a", "text": hour("Run", "01T07", "") });
        vendors.order(me, &format!("{fake}.put"), file);
        assert_eq!(lines(&exiting(&corr, 0, &format!("agenda {WEEK}"))), ["01 07:00 Run"]);
    }
}
