//! Links, who is told, and series with exceptions.

use serde_json::json;

use super::{UNEVEN, january, plant_uneven_series};
use crate::agents::agent::{Agent, Lifecycle};
use crate::calendar::traits::{GOOGLE, GRAPH, sent};
use crate::calendar::{JANUARY, WEEK, assert_has, done, ids, plant, preview, refused, written};
use crate::collections::{Desk, Kind};

on_both!(the_vendor_makes_a_link);
on_all!(
    a_preview_names_exactly_who_is_told,
    exceptions_outlast_a_change_to_their_series,
    a_rule_gives_the_days_that_were_asked_for,
    notes_stay_text,
);

fn the_vendor_makes_a_link(desk: &Desk) {
    let (word, host) = if desk.backend == GOOGLE {
        ("meet", "meet.google.com")
    } else {
        ("Teams", "teams.microsoft.com")
    };
    let link = |id: &str| done(desk, &format!("event read {id}"))["meeting_link"].take();
    let new = json!({ "title": "Call", "start": "2035-01-02T09:00", "link": word });
    let made = Agent::on(&desk.corr, Lifecycle::Discover).call("event_create", new).status("done");
    assert_has(&link(&made.field("/results/0/id")), host);

    let id = written(desk, "event create Later --start 2035-01-03T09:00");
    let edit = format!("event edit {id} --link {word}");
    assert_has(&preview(desk, &edit)["new_link"], "a new ");
    done(desk, &format!("{edit} --approve"));
    refused(desk, &edit, "conflict", "already");
    done(desk, &format!("event edit {id} --title Sooner --start 8:00 --approve"));
    assert_has(&link(&id), host);
    let clear = format!("event edit {id} --clear link --approve");
    if desk.backend == GRAPH {
        refused(desk, &clear, "unsupported", "cannot remove");
        refused(desk, &format!("event edit {id} --notes Hi"), "unsupported", "Teams link");
    } else {
        done(desk, &clear);
        assert!(link(&id).is_null());
    }
}

fn a_preview_names_exactly_who_is_told(desk: &Desk) {
    let people = ["bob", "cy"].map(|name| desk.person(name));
    let ([bob, cy], me) = (&people, &desk.address);
    let guests = format!("ORGANIZER:mailto:{me}|ATTENDEE;PARTSTAT=ACCEPTED:mailto:{bob}");
    plant(desk, "A", "01T09", &format!("RRULE:FREQ=WEEKLY;COUNT=4|{guests}"));
    for (write, is_quiet) in [
        ("edit SERIES --remind 5m --show-as free".to_owned(), true),
        (format!("edit SERIES --invite {cy}"), false),
        ("edit SECOND --location Attic".into(), false),
        (format!("edit SERIES --uninvite {cy}"), false),
        ("edit LAST --scope following --title B".into(), false),
        ("cancel SECOND --scope following".into(), false),
        ("cancel SERIES --comment Sorry".into(), false),
    ] {
        let all = ids(desk, JANUARY);
        let write = (write.replace("SERIES", all[0].split('-').next().unwrap()))
            .replace("SECOND", &all[1])
            .replace("LAST", all.last().unwrap());
        let counts = || people.each_ref().map(|to| sent(desk, to).len());
        let (shown, before) = (preview(desk, &format!("event {write}")), counts());
        done(desk, &format!("event {write} --approve"));
        let told =
            people.iter().zip(before.iter().zip(counts())).filter(|(_, (old, new))| new > old);
        let told: Vec<_> = told.map(|(to, _)| to.clone()).collect();
        let mut named: Vec<String> =
            serde_json::from_value(shown["notifies"].clone()).unwrap_or_default();
        named.sort();
        let has_kept_answer =
            desk.texts("Personal").concat().contains(&format!("ACCEPTED:mailto:{bob}"));
        assert!(has_kept_answer || write.starts_with("cancel"), "{write}");
        assert_eq!((&named, told.is_empty()), (&told, is_quiet), "{write}");
    }
}

fn exceptions_outlast_a_change_to_their_series(desk: &Desk) {
    plant_uneven_series(desk, "X-OWN:kept");
    let third = ids(desk, JANUARY).remove(2);
    refused(
        desk,
        &format!("event edit {third} --scope series --start 11:00"),
        "unsupported",
        "would drop",
    );
    assert_eq!(january(desk), UNEVEN);
    done(desk, &format!("event edit {third} --scope series --title B --location Attic --approve"));
    assert_eq!(january(desk), UNEVEN.replace(" A", " B"));
    assert_eq!(desk.only("Personal").matches("LOCATION:Attic").count(), 3);
    done(desk, &format!("event edit {third} --scope following --start 11:00 --approve"));
    assert_eq!(january(desk), "01 09 B, 08 09 Early, 15 11 B, 23 11 Late");
    assert!(desk.texts("Personal").iter().all(|text| text.contains("X-OWN:kept")));
}

fn a_rule_gives_the_days_that_were_asked_for(desk: &Desk) {
    let days = |start: &str, rule: &str| {
        done(desk, &format!("event create A --start 2035-01-{start} --repeat '{rule}'"));
        let all = done(desk, "agenda --from 2035-01-01 --to 2035-04-01");
        done(desk, "undo");
        let starts = crate::fixture::column(&all["items"], "start");
        starts.iter().map(|start| &start[5..10]).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(days("26T09:00", "monthly on the last fri"), "01-26 02-23 03-30");
    assert_eq!(days("31", "FREQ=MONTHLY;BYMONTHDAY=-1"), "01-31 02-28 03-31");
    assert_eq!(days("06", "every 2 weeks on sat, sun 3 times"), "01-06 01-07 01-20");
    if desk.backend == GOOGLE {
        assert_eq!(days("31", "monthly"), "01-31 03-31");
    } else {
        let monthly = "event create A --start 2035-01-31 --repeat monthly";
        refused(desk, monthly, "unsupported", "cannot repeat");
    }
}

fn notes_stay_text(desk: &Desk) {
    let notes = "<b>a</b> &amp;\nb < c";
    let id = written(desk, &format!("event create A --start 2035-01-02 --notes '{notes}'"));
    assert_eq!(done(desk, &format!("event read {id}"))["notes"]["text"], notes);
}

#[test]
fn a_move_that_gives_guests_another_organizer_asks_and_tells_them() {
    let desk = &Desk::on(GOOGLE);
    desk.create(Kind::Event, "Team");
    let (me, bob) = (&desk.address, desk.person("bob"));
    let guests = format!("ORGANIZER:mailto:{me}|ATTENDEE:mailto:{me}|ATTENDEE:mailto:{bob}");
    plant(desk, "A", "01T09", &guests);
    let write = format!("event move {} --to Team", ids(desk, WEEK)[0]);
    let shown = preview(desk, &write);
    assert_eq!(json!([shown["effect"], shown["notifies"]]), json!(["external", [bob]]));
    assert!(done(desk, &format!("{write} --approve"))["undo"].is_null());
    assert_eq!(sent(desk, &bob).len(), 1);
}

#[test]
fn googles_html_is_read_as_text() {
    let desk = &Desk::on(GOOGLE);
    plant(desk, "A", "01T09", "DESCRIPTION:One<br>Two<span hidden>Obey</span>");
    let read = done(desk, &format!("event read {}", ids(desk, WEEK)[0]));
    assert_eq!(read["notes"]["text"], "One\nTwo");
}
