//! What the calendar suite does not cover of Google and Microsoft.

macro_rules! on_both {
    ($($check:ident),+ $(,)?) => {$(
        mod $check {
            $crate::collections::on_each_store!(@tests on, $check, [
                google: $crate::calendar::traits::GOOGLE,
                graph: $crate::calendar::traits::GRAPH
            ]);
        }
    )+};
}

/// Like `on_both`, and through Outlook Web too.
macro_rules! on_all {
    ($($check:ident),+ $(,)?) => {$(
        mod $check {
            $crate::collections::on_each_store!(@tests on, $check, [
                google: $crate::calendar::traits::GOOGLE,
                graph: $crate::calendar::traits::GRAPH,
                outlook_web: $crate::calendar::traits::OUTLOOK_WEB
            ]);
        }
    )+};
}

mod faults;
mod outlook_web;
mod reading;
mod writing;

use crate::calendar::{JANUARY, agenda, hour};
use crate::collections::Desk;

/// Five Mondays, of which the second is changed, the fourth moved and the fifth cancelled.
fn plant_uneven_series(desk: &Desk, more: &str) {
    let changed = |day, start, title| {
        format!(
            "|END:VEVENT|BEGIN:VEVENT|UID:A|RECURRENCE-ID:203501{day}T090000Z|SUMMARY:{title}|\
             DTSTART:203501{start}0000Z|DURATION:PT1H|{more}"
        )
    };
    let (second, fourth) = (changed("08", "08T09", "Early"), changed("22", "23T09", "Late"));
    let lines = format!("RRULE:FREQ=WEEKLY;COUNT=5|EXDATE:20350129T090000Z|{more}{second}{fourth}");
    desk.plant("Personal", "A.ics", hour("A", "01T09", &lines));
}

const UNEVEN: &str = "01 09 A, 08 09 Early, 15 09 A, 23 09 Late";

fn january(desk: &Desk) -> String {
    agenda(desk, JANUARY).join(", ").replace(":00", "")
}
