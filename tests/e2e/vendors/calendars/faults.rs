//! A fault at each request of each write makes nothing twice and loses nothing.

use corr_test_support::vendors::Fault;
use serde_json::json;

use super::{UNEVEN, plant_uneven_series};
use crate::calendar::traits::{GOOGLE, GRAPH, OUTLOOK_WEB, Trait, order, sent};
use crate::calendar::{JANUARY, done, ids, plant, run};
use crate::collections::{Desk, Kind};
use crate::fixture::{Output, column};

macro_rules! sweeps {
    ($($write:ident),+) => {$(
        mod $write {
            use super::{Desk, GOOGLE, GRAPH, OUTLOOK_WEB, Reach};

            #[test]
            fn at_each_lost_change() {
                for store in [GOOGLE, GRAPH] {
                    super::$write(&Desk::on(store), Reach::Changes);
                }
            }

            #[test]
            #[ignore = "hundreds of commands"]
            fn at_each_request() {
                for store in [GOOGLE, GRAPH] {
                    super::$write(&Desk::on(store), Reach::Requests);
                }
            }

            #[test]
            fn at_each_lost_change_on_outlook_web() {
                super::$write(&Desk::on(OUTLOOK_WEB), Reach::Changes);
            }

            #[test]
            #[ignore = "hundreds of commands"]
            fn at_each_request_on_outlook_web() {
                super::$write(&Desk::on(OUTLOOK_WEB), Reach::Requests);
            }
        }
    )+};
}

sweeps!(
    creating,
    editing,
    editing_all,
    cancelling,
    ending,
    answering,
    moving,
    splitting,
    undoing,
    creating_a_calendar
);

#[derive(Clone, Copy)]
enum Reach {
    /// A lost reply to each request that changes something.
    Changes,
    Requests,
}

/// Runs a command under a fault.
type Disturbed<'a> = &'a mut dyn FnMut(&str) -> Output;

/// Calls `attempt` for each fault at each step, with the number of the round.
fn each_fault(desk: &Desk, reach: Reach, attempt: &dyn Fn(usize, Disturbed)) {
    let (vendors, mut rounds) = (desk.vendors(), 0..);
    let mut next = || {
        let round = rounds.next().unwrap();
        // A daemon keeps within Google's quota, which so many commands would use up.
        if round % 10 == 9 && desk.backend == GOOGLE {
            run(&desk.corr, "daemon stop").expect(0);
        }
        round
    };
    if let Reach::Requests = reach {
        return vendors.at_each_step(|step| {
            attempt(next(), &mut |command| step.during(|| run(&desk.corr, command)));
        });
    }
    let mut strike = |skip| {
        let mut has_struck = false;
        attempt(next(), &mut |command| {
            let changes = "^(PATCH|DELETE|POST .*/calendars)|action=(Create|Update|Delete)";
            vendors.disturb(Fault::LostReply, changes, skip, 1);
            let output = run(&desk.corr, command);
            has_struck = vendors.calm() > 0;
            output
        });
        has_struck
    };
    assert!((0..20).take_while(|skip| strike(*skip)).count() > 0);
}

/// The agenda, with each event's calendar and answer.
fn state(desk: &Desk) -> String {
    let listed = done(desk, &format!("agenda {JANUARY}"));
    let events = listed["items"].as_array().unwrap().iter().map(|event| {
        let [start, title, calendar, answer] = ["start", "title", "calendar", "answer"]
            .map(|key| event[key].as_str().unwrap_or_default());
        let words = format!(
            "{} {} {title} {answer}{}",
            &start[8..10],
            &start[11..13],
            calendar.replace("Personal", "")
        );
        words.trim_end().to_owned()
    });
    events.collect::<Vec<_>>().join(", ")
}

/// `write` gives the command for the third occurrence's id. Bob is told of it at most `most` times.
/// The states are those before it, between its steps, and after it.
fn sweep(desk: &Desk, reach: Reach, prepare: impl Fn(), write: &str, states: &[&str], most: usize) {
    let (bob, before, after) = (desk.person("bob"), states[0], states[states.len() - 1]);
    each_fault(desk, reach, &|round, disturbed| {
        for place in ["Personal", "Team"] {
            desk.files(place).iter().for_each(|(file, _)| desk.remove(place, file));
        }
        prepare();
        let third = if before.is_empty() { String::new() } else { ids(desk, JANUARY).remove(2) };
        let write = write.replace("THIRD", &third).replace("ROUND", &round.to_string());
        let (write, told) = (format!("event {write} --approve --json"), sent(desk, &bob).len());
        let output = disturbed(&write);
        let (now, told) = (state(desk), sent(desk, &bob).len() - told);
        let context = format!("{:?}, round {round}: {now}, told {told}: {output:#?}", desk.backend);
        assert!(told <= most, "{context}");
        match output.code {
            0 => assert!(now == after && (told > 0 || most == 0), "{context}"),
            1 | 6 => assert_eq!(now, before, "{context}"),
            _ => assert!(output.code == 5 && states.contains(&&*now), "{context}"),
        }
        let is_between = now != before && now != after;
        assert!(!is_between || output.stdout.contains("but not each"), "{context}");
    });
}

fn hosting(desk: &Desk) -> String {
    desk.create(Kind::Event, "Team");
    format!("ORGANIZER:mailto:{}|ATTENDEE:mailto:{}", desk.address, desk.person("bob"))
}

fn creating(desk: &Desk, reach: Reach) {
    hosting(desk);
    let create = format!(
        "create A --start 2035-01-02T09:00 --calendar Personal --invite {} --key kROUND",
        desk.person("bob")
    );
    sweep(desk, reach, || (), &create, &["", "02 09 A"], 1);
}

fn editing(desk: &Desk, reach: Reach) {
    let people = hosting(desk);
    let after = UNEVEN.replace("15 09 A", "15 09 B");
    sweep(
        desk,
        reach,
        || plant_uneven_series(desk, &people),
        "edit THIRD --title B",
        &[UNEVEN, &after],
        1,
    );
}

/// The exceptions have titles of their own, and take the place.
fn editing_all(desk: &Desk, reach: Reach) {
    let people = hosting(desk);
    let prepare = || plant_uneven_series(desk, &format!("LOCATION:Hall|{people}"));
    let edit = "edit THIRD --scope series --title B --location Attic";
    sweep(desk, reach, prepare, edit, &[UNEVEN, &UNEVEN.replace(" A", " B")], 3);
    assert_eq!(desk.only("Personal").matches("LOCATION:Attic").count(), 3);
}

/// Google keeps the moved occurrence beyond the new end, so that takes a second step.
fn ending(desk: &Desk, reach: Reach) {
    let people = hosting(desk);
    let states = [UNEVEN, "01 09 A, 08 09 Early, 23 09 Late", "01 09 A, 08 09 Early"];
    let cancel = "cancel THIRD --scope following";
    sweep(desk, reach, || plant_uneven_series(desk, &people), cancel, &states, 2);
}

/// An undo that fails must not reach the write before its own.
fn undoing(desk: &Desk, reach: Reach) {
    done(desk, "event create Kept --start 2035-01-01T09:00");
    each_fault(desk, reach, &|round, disturbed| {
        done(desk, &format!("event create A --start 2035-01-02T09:00 --key k{round}"));
        let (output, now) = (disturbed("undo --json"), state(desk));
        let is_undone = now == "01 09 Kept";
        assert!(is_undone || now == "01 09 Kept, 02 09 A", "{now}: {output:#?}");
        assert!(output.code == 5 || is_undone == (output.code == 0), "{now}: {output:#?}");
        if !is_undone {
            done(desk, &format!("event cancel {} --approve", ids(desk, JANUARY)[1]));
        }
    });
}

fn cancelling(desk: &Desk, reach: Reach) {
    let people = hosting(desk);
    let (cancel, after) = ("cancel THIRD --comment Sorry", UNEVEN.replace("15 09 A, ", ""));
    sweep(desk, reach, || plant_uneven_series(desk, &people), cancel, &[UNEVEN, &after], 1);
}

fn answering(desk: &Desk, reach: Reach) {
    hosting(desk);
    let people =
        format!("ORGANIZER:mailto:{}|ATTENDEE:mailto:{}", desk.person("bob"), desk.address);
    let prepare = || plant(desk, "A", "01T09", &format!("RRULE:FREQ=DAILY;COUNT=3|{people}"));
    let before = "01 09 A pending, 02 09 A pending, 03 09 A pending";
    let respond = "respond THIRD accept --scope series --comment ROUND";
    sweep(desk, reach, prepare, respond, &[before, &before.replace("pending", "accepted")], 1);
}

fn moving(desk: &Desk, reach: Reach) {
    let people = hosting(desk);
    let after = UNEVEN.replace(',', " Team,") + " Team";
    if !Trait::NoMoves.of(desk) {
        let write = "move THIRD --to Team --scope series";
        sweep(desk, reach, || plant_uneven_series(desk, &people), write, &[UNEVEN, &after], 1);
    }
}

/// Bob hears of the new series, its two exceptions, and the end of the old one and its exception.
fn splitting(desk: &Desk, reach: Reach) {
    let people = hosting(desk);
    let (split, after) =
        ("edit THIRD --scope following --start 11:00", "01 09 A, 08 09 Early, 15 11 A, 23 11 Late");
    sweep(desk, reach, || plant_uneven_series(desk, &people), split, &[UNEVEN, after], 5);
}

fn creating_a_calendar(desk: &Desk, reach: Reach) {
    each_fault(desk, reach, &|round, disturbed| {
        let output = disturbed(&format!("calendar create C{round}"));
        let names = column(&done(desk, "calendar list")["items"], "name");
        let made = names.iter().filter(|name| **name == format!("C{round}")).count();
        assert_eq!(made, usize::from(output.code == 0), "{output:#?}");
        order(desk, "drop", json!({ "title": format!("C{round}") }));
    });
}
