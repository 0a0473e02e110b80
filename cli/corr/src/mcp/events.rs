//! Events and free times as compact text for a model.

use corr_core::reply::{Agenda, Availability, Event, EventDetails, Stretch};
use corr_core::text::clean_line;
use jiff::civil::Date;

use super::compact::{by_day, of_all, row, take_common};
use crate::wording::event as wording;

/// The most characters of a title or a place in a list.
const LONGEST: usize = 150;
const DAY: &str = "%a %F";

/// The day on which it starts, and its hours.
fn day_and_hours(time: &Stretch) -> (String, String) {
    let first = time.days().0;
    let until = wording::until(time, first).map(|until| format!(" {until}")).unwrap_or_default();
    let hours = format!("{}{until}", time.hours_on(first).trim_end_matches("–…"));
    (first.strftime(DAY).to_string(), hours)
}

fn time(time: &Stretch) -> String {
    let (day, hours) = day_and_hours(time);
    format!("{day} {hours}")
}

pub(super) fn rows(events: &[Event], today: Option<Date>) -> String {
    let Some(first) = events.first() else { return "No events.".into() };
    let accounts_differ = events.iter().any(|event| event.account != first.account);
    let calendars_differ = events.iter().any(|event| event.calendar != first.calendar);
    let short = |text: &str| clean_line(text).chars().take(LONGEST).collect::<String>();
    let notes = |event: &Event| {
        let mut notes: Vec<_> = wording::marks(event).iter().map(|it| format!("({it})")).collect();
        notes.extend(event.free.then(|| "(free)".into()));
        notes.extend(event.recurring.then(|| "repeats".into()));
        notes.extend(calendars_differ.then(|| format!("in:{}", short(&event.calendar))));
        notes.extend(accounts_differ.then(|| format!("account:{}", event.account)));
        notes
    };
    let mut notes: Vec<_> = events.iter().map(notes).collect();
    let common = of_all(&take_common(&mut notes));
    let rows = events.iter().zip(notes).map(|(event, notes)| {
        let (day, hours) = day_and_hours(&event.time);
        let mut cells = vec![short(wording::title(event))];
        cells.extend(Some(short(&event.location)).filter(|place| !place.is_empty()));
        (day, row(format!("{} {hours}", event.id), notes, cells))
    });
    let today = today.map(|day| day.strftime(DAY).to_string());
    common.into_iter().chain(by_day(rows, today)).collect::<Vec<_>>().join("\n")
}

pub(super) fn agenda(agenda: &Agenda) -> String {
    let lines = agenda.window.iter().map(wording::window).chain([rows(&agenda.page.items, None)]);
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn fields(details: &EventDetails) -> String {
    let title = ("Title", clean_line(wording::title(&details.event)));
    let line = |(name, value): (&str, String)| match name {
        "" => format!("  {value}"),
        _ => format!("{name}: {value}"),
    };
    [title].into_iter().chain(wording::fields(details)).map(line).collect::<Vec<_>>().join("\n")
}

pub(super) fn availability(times: &Availability) -> String {
    let mut lines = vec![wording::window(&times.window), format!("Free, {}:", times.within)];
    lines.extend(times.free.iter().map(time));
    lines.extend(times.free.is_empty().then(|| "Never.".into()));
    lines.extend((!times.busy.is_empty()).then(|| "Busy:".into()));
    lines.extend(times.busy.iter().map(|busy| format!("{} {}", time(&busy.time), busy.who)));
    lines.join("\n")
}
