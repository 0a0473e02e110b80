//! The calendar conformance suite: each check runs on a vdir, Radicale, Cyrus and the fakes of Google
//! and Microsoft, through the command line and through MCP. Where a store differs, `traits` names
//! how. Dates lie in 2035, which starts on a Monday.

macro_rules! on_each_calendar {
    ($($checks:tt)+) => {
        $crate::collections::on_each_store!(
            [
                google: $crate::calendar::traits::GOOGLE,
                graph: $crate::calendar::traits::GRAPH,
                outlook_web: $crate::calendar::traits::OUTLOOK_WEB
            ]
            $($checks)+
        );
    };
}

mod agents;
mod faults;
mod invitations;
mod paging;
mod reading;
mod series;
mod terminal;
pub(crate) mod traits;
mod writing;

use serde_json::Value;

use crate::collections::Desk;
use crate::fixture::{Corr, Output, column};

pub(crate) const WEEK: &str = "--from 2035-01-01 --to 2035-01-08";
pub(crate) const JANUARY: &str = "--from 2035-01-01 --to 2035-02-01";

/// Runs a command line as a shell would split it.
pub(crate) fn run(corr: &Corr, line: &str) -> Output {
    let words = shlex::split(line).unwrap();
    corr.run(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

#[track_caller]
pub(crate) fn exiting(corr: &Corr, code: i32, line: &str) -> Value {
    run(corr, &format!("{line} --json")).expect(code).json()
}

#[track_caller]
pub(crate) fn done(desk: &Desk, line: &str) -> Value {
    exiting(&desk.corr, 0, line)
}

/// The id of the event that a write leaves.
#[track_caller]
pub(crate) fn written(desk: &Desk, line: &str) -> String {
    column(&done(desk, line)["results"], "id").remove(0)
}

#[track_caller]
pub(crate) fn preview(desk: &Desk, line: &str) -> Value {
    exiting(&desk.corr, 3, line)["preview"].take()
}

#[track_caller]
pub(crate) fn refused(desk: &Desk, line: &str, code: &str, words: &str) {
    let output = run(&desk.corr, &format!("{line} --json"));
    let json = output.json();
    let error = json.get("error").unwrap_or(&json["results"][0]["error"]);
    assert!(error["code"] == code && error.to_string().contains(words), "{line}: {output:#?}");
}

#[track_caller]
pub(crate) fn ids(desk: &Desk, window: &str) -> Vec<String> {
    column(&done(desk, &format!("agenda {window}"))["items"], "id")
}

/// Each event as its day of the month, its start and its title: "08 09:00 Standup".
#[track_caller]
pub(crate) fn agenda(desk: &Desk, window: &str) -> Vec<String> {
    lines(&done(desk, &format!("agenda {window}")))
}

pub(crate) fn lines(agenda: &Value) -> Vec<String> {
    let starts = column(&agenda["items"], "start").into_iter();
    let line = |(start, title): (String, String)| {
        format!("{} {title}", start[8..start.len().min(16)].replace('T', " "))
    };
    starts.zip(column(&agenda["items"], "title")).map(line).collect()
}

#[track_caller]
pub(crate) fn assert_has(whole: &(impl ToString + ?Sized), part: &str) {
    let whole = whole.to_string();
    assert!(whole.contains(part), "no `{part}` in {whole}");
}

/// A calendar file of one event, whose further lines are separated by `|`.
pub(crate) fn ics(uid: &str, title: &str, lines: &str) -> String {
    format!(
        "BEGIN:VCALENDAR|VERSION:2.0|PRODID:-//Test//EN|BEGIN:VEVENT|UID:{uid}|\
         DTSTAMP:20260101T000000Z|SUMMARY:{title}|{lines}|END:VEVENT|END:VCALENDAR|"
    )
    .replace('|', "\r\n")
}

/// An event of an hour, from a start such as "02T09" in January 2035 and UTC.
pub(crate) fn hour(title: &str, start: &str, more: &str) -> String {
    let lines = format!("DTSTART:203501{start}0000Z|DURATION:PT1H|{more}");
    ics(&title.replace(' ', "-"), title, lines.trim_end_matches('|'))
}

#[track_caller]
pub(crate) fn plant(desk: &Desk, title: &str, start: &str, more: &str) {
    desk.plant("Personal", &format!("{}.ics", title.replace(' ', "-")), hour(title, start, more));
}
