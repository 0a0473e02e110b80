//! From Outlook Web's events to items.

use std::collections::HashMap;

use corr_core::Result;
use corr_core::calendar::{Answer, Guest, Status};
use corr_core::mail::Address;
use corr_formats::calendar::pattern::frame_named;
use corr_formats::calendar::{Entry, Frame, Time};
use corr_rest::outlook::words::{numbered, properties, shape, tag};
use corr_rest::outlook::{Shape, changed};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::recurrence;
use crate::global_id::uid;
use crate::service::Item;

const PROPERTIES: &str = "item:ParentFolderId item:Subject item:Body item:Categories \
    item:Importance item:Sensitivity item:HasAttachments item:ReminderIsSet \
    item:ReminderMinutesBeforeStart item:DisplayTo item:DisplayCc item:DisplayBcc calendar:UID \
    calendar:CalendarItemType calendar:RecurrenceId calendar:Start calendar:End \
    calendar:StartTimeZoneId calendar:IsAllDayEvent calendar:EnhancedLocation \
    calendar:LegacyFreeBusyStatus calendar:IsMeeting calendar:IsCancelled calendar:Organizer \
    calendar:MyResponseType calendar:IsResponseRequested calendar:RequiredAttendees \
    calendar:OptionalAttendees calendar:Resources calendar:Recurrence \
    calendar:ModifiedOccurrences calendar:DeletedOccurrences";
pub(super) const GUESTS: [&str; 3] = ["RequiredAttendees", "OptionalAttendees", "Resources"];

/// Asks for all that a [`Detail`] is made of.
pub(super) fn detail_shape() -> Value {
    let mut shape = shape("Item", properties(PROPERTIES).chain(twins().map(|(_, twin)| twin)));
    // Notes are left as HTML, since Exchange's text of them may include what is hidden.
    shape["BodyType"] = "Best".into();
    shape
}

/// The fields that are left out when empty, and where [MS-OXPROPS] stores each.
fn twins() -> [(&'static str, Value); 2] {
    [("Subject", tag(0x0037, "String")), ("Location", numbered("Appointment", 0x8208, "String"))]
}

/// An event, a series or an exception, as one call tells of it.
#[derive(Clone)]
pub(super) struct Detail {
    pub item: Item,
    /// The ids and versions of a series' exceptions.
    pub exceptions: Vec<(String, String)>,
    cancelled: Vec<Timestamp>,
}

impl Detail {
    pub(super) fn of(event: Value, link: String) -> Result<Self> {
        let (id, frame) = (event.id("ItemId")?, zone(&event));
        let entry = Entry { link, ..entry(&event, frame.as_ref().unwrap_or(&Frame::Utc))? };
        let is_organizer = is_organizer(&event)?;
        let exception = |one: &Value| Ok((one.id("ItemId")?.into(), one.change_key()?.into()));
        let exceptions = event.maybe_list("ModifiedOccurrences")?.iter().map(exception);
        let cancelled = event.maybe_list("DeletedOccurrences")?.iter().map(|one| one.time("Start"));
        let (exceptions, cancelled) =
            (exceptions.collect::<Result<_>>()?, cancelled.collect::<Result<_>>()?);
        let item = Item {
            id: id.into(),
            etag: event.change_key()?.into(),
            series: id.into(),
            uid: uid(event.text("UID")?),
            own: entry.organizer.iter().filter(|_| is_organizer).cloned().collect(),
            answer: if is_organizer { None } else { Some(answer(&event)?) },
            is_removed: false,
            has_strange_zone: frame.is_none()
                && !entry.repeats.is_empty()
                && !entry.start.is_date(),
            entry,
            raw: event,
        };
        Ok(Self { item, exceptions, cancelled })
    }

    /// Itself, then its changed and its cancelled occurrences.
    pub(super) fn with(self, details: &HashMap<String, Result<Self>>) -> Result<Vec<Item>> {
        let (series, mut all) = (&self.item, Vec::new());
        for (id, _) in &self.exceptions {
            all.push(exception(details[id].clone()?.item, series)?);
        }
        for start in &self.cancelled {
            let entry = Entry { original: Some(time_in(series, *start)), ..series.entry.clone() };
            let (id, raw) = (format!("{} {start}", series.id), Value::Null);
            all.push(Item { id, entry, is_removed: true, raw, ..series.clone() });
        }
        all.insert(0, self.item);
        Ok(all)
    }
}

/// An occurrence in a view, which is its series at another time.
pub(super) fn ordinary(row: &Value, series: &Item) -> Result<Item> {
    let (start, end) = (time_in(series, row.time("Start")?), time_in(series, row.time("End")?));
    let (original, repeats) = (Some(start.clone()), Vec::new());
    Ok(Item {
        id: row.id("ItemId")?.into(),
        etag: row.change_key()?.into(),
        entry: Entry { original, start, end, repeats, ..series.entry.clone() },
        has_strange_zone: false,
        ..series.clone()
    })
}

/// Names an exception as its series names them.
pub(super) fn exception(mut item: Item, series: &Item) -> Result<Item> {
    let original = item.entry.original.ok_or_else(|| changed("CalendarItemType"))?;
    item.entry.original = Some(time_in(series, original.instant(&TimeZone::UTC)));
    Ok(Item { series: series.id.clone(), ..item })
}

/// Reads the answer to `GetCalendarEvent`.
#[expect(clippy::needless_pass_by_value, reason = "that is how items are handed over")]
pub(super) fn link(event: Value) -> Result<String> {
    let is_teams =
        event["IsOnlineMeeting"] == true && event["OnlineMeetingProvider"] == "TeamsForBusiness";
    let read = if is_teams { Shape::text } else { Shape::maybe_text };
    read(&event, "OnlineMeetingJoinUrl").map(String::from)
}

pub(super) fn is_busy(event: &Value) -> Result<bool> {
    match event.text("FreeBusyType")? {
        "Free" | "WorkingElsewhere" => Ok(false),
        "Busy" | "Tentative" | "OOF" | "NoData" => Ok(true),
        _ => Err(changed("FreeBusyType")),
    }
}

fn zone(event: &Value) -> Option<Frame> {
    event["StartTimeZoneId"].as_str().and_then(frame_named)
}

fn time_in(series: &Item, instant: Timestamp) -> Time {
    time(instant, series.entry.start.is_date(), &zone(&series.raw).unwrap_or(Frame::Utc))
}

/// A whole day is named by its midnight, in UTC or in the event's own zone.
fn time(instant: Timestamp, is_day: bool, frame: &Frame) -> Time {
    let is_utc_midnight = is_day && instant.as_second() % 86_400 == 0;
    let time = if is_utc_midnight { &Frame::Utc } else { frame }.exactly(instant, &TimeZone::UTC);
    if is_day { time.nearest_day() } else { time }
}

fn is_organizer(event: &Value) -> Result<bool> {
    Ok(!event.flag("IsMeeting")? || event.text("ResponseType")? == "Organizer")
}

fn entry(event: &Value, frame: &Frame) -> Result<Entry> {
    twins().iter().try_for_each(|(key, twin)| event.check_twin(key, twin))?;
    let (original, repeats) = match event.text("CalendarItemType")? {
        "Single" => (None, Vec::new()),
        "RecurringMaster" => {
            event.text("StartTimeZoneId")?;
            (None, vec![format!("RRULE:{}", recurrence::read(event.object("Recurrence")?)?.0)])
        }
        "Exception" => (Some(time(event.time("RecurrenceId")?, false, &Frame::Utc)), Vec::new()),
        _ => return Err(changed("CalendarItemType")),
    };
    let (is_day, is_meeting) = (event.flag("IsAllDayEvent")?, event.flag("IsMeeting")?);
    let organizer = is_meeting.then(|| event.object("Organizer")?.object("Mailbox")?.address());
    let organizer = organizer.transpose()?;
    let guests = guests(event, organizer.as_ref())?;
    let has_organizer = !guests.is_empty() || !is_organizer(event)?;
    let minutes = event
        .flag("ReminderIsSet")?
        .then(|| event.field("ReminderMinutesBeforeStart", |n| i32::try_from(n.as_i64()?).ok()));
    let is_cancelled = is_meeting && event.flag("IsCancelled")?;
    Ok(Entry {
        original,
        start: time(event.time("Start")?, is_day, frame),
        end: time(event.time("End")?, is_day, frame),
        repeats,
        sequence: 0,
        status: if is_cancelled { Status::Cancelled } else { Status::Confirmed },
        title: event.maybe_text("Subject")?.into(),
        location: event.maybe("Location", |at| at.as_str().or(at["DisplayName"].as_str()))?.into(),
        notes: notes(event.object("Body")?)?,
        link: String::new(),
        busy: is_busy(event)?,
        organizer: organizer.filter(|_| has_organizer),
        guests,
        reminders: minutes
            .transpose()?
            .iter()
            .map(|n| SignedDuration::from_mins((*n).into()))
            .collect(),
    })
}

fn notes(body: &Value) -> Result<String> {
    match (body.text("BodyType")?, body.text("Value")?) {
        ("HTML", page) => Ok(corr_formats::html_to_text(page)),
        ("Text", text) => Ok(text.replace("\r\n", "\n")),
        _ => Err(changed("BodyType")),
    }
}

/// An empty list is left out. The lines of names that Outlook shows tell whether it is empty.
fn guests(event: &Value, organizer: Option<&Address>) -> Result<Vec<Guest>> {
    let lines = [
        event.maybe_text("DisplayTo")?,
        event.maybe_text("DisplayCc")?,
        event.maybe_text("DisplayBcc")?,
    ];
    let mut all = Vec::new();
    for (key, names) in GUESTS.into_iter().zip(lines) {
        let is_named = |host: &Address| ![&*host.name, &*host.address, ""].contains(&names);
        let list =
            if organizer.is_some_and(is_named) { event.list(key) } else { event.maybe_list(key) };
        for one in list? {
            let address = one.object("Mailbox")?.address()?;
            all.push(Guest { address, answer: answer(one)?, optional: key == GUESTS[1] });
        }
    }
    Ok(all)
}

fn answer(of: &Value) -> Result<Answer> {
    match of.text("ResponseType")? {
        "Accept" | "Organizer" => Ok(Answer::Accepted),
        "Tentative" => Ok(Answer::Tentative),
        "Decline" => Ok(Answer::Declined),
        "Unknown" | "NoResponseReceived" => Ok(Answer::Pending),
        _ => Err(changed("ResponseType")),
    }
}
