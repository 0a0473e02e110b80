//! From Graph's events to items.

use corr_core::Result;
use corr_core::calendar::{Answer, Guest, Status};
use corr_core::mail::Address;
use corr_formats::calendar::pattern::{frame_named, from_date_time, from_pattern};
use corr_formats::calendar::{Entry, Frame, Time};
use corr_formats::lines::malformed;
use jiff::SignedDuration;
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::global_id::uid;
use crate::service::{Item, each, text, unreadable};

/// An event that was read with its exceptions, and then those.
pub(super) fn series(mut event: Value) -> Result<Vec<Item>> {
    let exceptions = event.as_object_mut().and_then(|event| event.remove("exceptionOccurrences"));
    let mut series = read(&event)?;
    let mut all = Vec::new();
    for exception in each(&exceptions.unwrap_or_default()) {
        all.push(of_series(exception.clone(), &series)?);
    }
    for id in each(&event["cancelledOccurrences"]).map(text) {
        // It reads OID.SERIES.2035-01-08, with the day on the series' own clocks.
        let day = id.rsplit('.').next().and_then(|day| day.parse::<jiff::civil::Date>().ok());
        let day = day.ok_or_else(|| malformed("a cancelled occurrence cannot be read"))?;
        let start = &series.entry.start;
        let original = Some(start.frame.at(day.to_datetime(start.wall.time())));
        let entry = Entry { original, ..series.entry.clone() };
        all.push(Item { id, entry, is_removed: true, ..series.clone() });
    }
    series.raw = event;
    all.insert(0, series);
    Ok(all)
}

/// An occurrence, named as its series names them.
pub(super) fn of_series(event: Value, series: &Item) -> Result<Item> {
    let mut item = read(&event)?;
    let (frame, original) = (&series.entry.start.frame, original(&event)?);
    item.entry.original =
        original.map(|at| if *frame == Frame::Date { at.nearest_day() } else { at });
    Ok(Item { raw: event, series: series.id.clone(), ..item })
}

pub(super) fn read(event: &Value) -> Result<Item> {
    let zone =
        event["recurrence"]["range"]["recurrenceTimeZone"].as_str().filter(|z| !z.is_empty());
    let frame = zone.or(event["originalStartTimeZone"].as_str()).and_then(frame_named);
    let has_strange_zone =
        frame.is_none() && event["recurrence"].is_object() && event["isAllDay"] != true;
    let entry = entry(event, &frame.unwrap_or(Frame::Utc));
    let entry = entry.map_err(|error| unreadable(&event["subject"], &error))?;
    let is_organizer = event["isOrganizer"] == true;
    Ok(Item {
        id: text(&event["id"]),
        etag: text(&event["@odata.etag"]),
        series: text(
            Some(&event["seriesMasterId"]).filter(|id| id.is_string()).unwrap_or(&event["id"]),
        ),
        uid: uid(&text(&event["iCalUId"])),
        own: entry.organizer.iter().filter(|_| is_organizer).cloned().collect(),
        answer: (!is_organizer).then(|| answer(&event["responseStatus"])),
        is_removed: false,
        has_strange_zone,
        raw: Value::Null,
        entry,
    })
}

fn original(event: &Value) -> Result<Option<Time>> {
    if event["type"] != "occurrence" && event["type"] != "exception" {
        return Ok(None);
    }
    let instant = text(&event["originalStart"]).parse();
    let instant = instant.map_err(|_| malformed("its place in its series cannot be read"))?;
    Ok(Some(Frame::Utc.exactly(instant, &TimeZone::UTC)))
}

fn entry(event: &Value, frame: &Frame) -> Result<Entry> {
    let (utc, is_all_day) = (TimeZone::UTC, event["isAllDay"] == true);
    let time = |name| {
        let time = from_date_time(&event[name])?;
        Ok::<_, corr_core::Error>(if is_all_day {
            time.nearest_day()
        } else {
            frame.exactly(time.instant(&utc), &utc)
        })
    };
    let is_ordinary_day = is_all_day && event["type"] == "occurrence";
    let rule =
        Some(&event["recurrence"]).filter(|rule| rule.is_object()).map(from_pattern).transpose()?;
    let guests: Vec<_> = each(&event["attendees"]).map(guest).collect();
    let has_organizer = !guests.is_empty() || event["isOrganizer"] != true;
    let (notes, link) = (text(&event["body"]["content"]), &event["onlineMeeting"]["joinUrl"]);
    let minutes = event["reminderMinutesBeforeStart"].as_i64().and_then(|n| i32::try_from(n).ok());
    let minutes = minutes.filter(|_| event["isReminderOn"] == true);
    Ok(Entry {
        original: if is_ordinary_day { Some(time("start")?) } else { original(event)? },
        start: time("start")?,
        end: time("end")?,
        repeats: rule.iter().map(|rule| format!("RRULE:{}", rule.0)).collect(),
        sequence: 0,
        status: if event["isCancelled"] == true { Status::Cancelled } else { Status::Confirmed },
        title: text(&event["subject"]),
        location: text(&event["location"]["displayName"]),
        notes: if event["body"]["contentType"] == "html" {
            corr_formats::html_to_text(&notes)
        } else {
            notes.replace("\r\n", "\n")
        },
        link: text(if link.is_string() { link } else { &event["onlineMeetingUrl"] }),
        busy: is_busy(&event["showAs"]),
        organizer: Some(&event["organizer"])
            .filter(|one| has_organizer && one.is_object())
            .map(address),
        guests,
        reminders: minutes
            .iter()
            .map(|minutes| SignedDuration::from_mins((*minutes).into()))
            .collect(),
    })
}

pub(super) fn is_busy(status: &Value) -> bool {
    status != "free" && status != "workingElsewhere"
}

pub(super) fn address(person: &Value) -> Address {
    Address::new(text(&person["emailAddress"]["name"]), text(&person["emailAddress"]["address"]))
}

fn answer(status: &Value) -> Answer {
    match status["response"].as_str() {
        Some("accepted" | "organizer") => Answer::Accepted,
        Some("tentativelyAccepted") => Answer::Tentative,
        Some("declined") => Answer::Declined,
        _ => Answer::Pending,
    }
}

fn guest(attendee: &Value) -> Guest {
    let optional = attendee["type"] == "optional";
    Guest { address: address(attendee), answer: answer(&attendee["status"]), optional }
}
