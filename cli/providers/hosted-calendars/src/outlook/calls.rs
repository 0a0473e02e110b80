//! Outlook Web's calls that write.

use corr_core::calendar::{Answer, Guest, Status};
use corr_core::when::Recurrence;
use corr_core::{Result, digest};
use corr_formats::calendar::Entry;
use corr_formats::calendar::pattern::windows_zone;
use corr_rest::Call;
use corr_rest::outlook::words::{
    extended, folder, property, target, typed, update, updating, version,
};
use corr_rest::outlook::{Action, Shape, VENDOR, words};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::items::GUESTS;
use super::{OutlookWeb, listing, recurrence};
use crate::plan::not_importable;
use crate::service::{Calendar, Field, Item, NEW_LINK, Step, each, minutes, unsupported};

/// Where a new event keeps the UID under which it was asked for.
pub(super) const CREATED_AS: &str = "CorrUid";
const FENCE: &str = "CorrFence";
/// What a series takes over from the one that it continues, besides what an entry has.
const COPIED: [&str; 5] =
    ["Body", "Categories", "Importance", "Sensitivity", "IsResponseRequested"];
const GUEST_URIS: [&str; 3] =
    ["calendar:RequiredAttendees", "calendar:OptionalAttendees", "calendar:Resources"];
const EVERYONE: &str = "SendToAllAndSaveCopy";
const NOBODY: &str = "SendToNone";
const IN_OUTLOOK: &str = "Do this in Outlook.";

/// A property's URI, its name in an item, and its value.
type Setting = (&'static str, &'static str, Value);

pub(super) fn own_property(name: &'static str) -> Value {
    words::named(name, "String")
}

impl OutlookWeb {
    pub(super) fn call_for(&self, calendar: &Calendar, step: Step) -> Result<Call> {
        let named = |item: &Item| version(&item.id, &item.etag);
        let reply = |kind, item: &Item, comment: &str| {
            let mut fields = json!({ "ReferenceItemId": named(item) });
            if !comment.is_empty() {
                let name = if kind == "CancelCalendarItem" { "NewBodyContent" } else { "Body" };
                fields[name] = plain(comment);
            }
            let body =
                json!({ "Items": [typed(kind, fields)], "MessageDisposition": "SendAndSaveCopy" });
            self.outlook.call(Action::CreateItem, body)
        };
        Ok(match step {
            Step::Insert { uid, entry, like } => self.insert(calendar, uid, entry, like)?,
            Step::Import { .. } => return Err(not_importable()),
            Step::Patch { item, before, after, tells } => {
                let fields = Field::changed(Some(before), after);
                if fields.contains(&Field::Link) && after.link == NEW_LINK {
                    return Err(unsupported(
                        "Outlook Web gives a Teams link only to a new event",
                        IN_OUTLOOK,
                    ));
                }
                let whom = match fields[..] {
                    _ if !tells => NOBODY,
                    [Field::Guests] => "SendToChangedAndSaveCopy",
                    _ => EVERYONE,
                };
                let set = |(uri, name, value): Setting| {
                    update("CalendarItem", &property(uri), name, &value)
                };
                let updates = settings(Some((item, before)), after, &fields)?.into_iter().map(set);
                let body = updating([(named(item), updates.collect())], whom);
                let zone = if fields.iter().any(|f| matches!(f, Field::Time | Field::Repeats)) {
                    zone(after, Some((item, before)))?
                } else {
                    "UTC".into()
                };
                self.outlook.call_in(&zone, Action::UpdateItem, body)
            }
            Step::Remove { item, comment, tells } => match item.answer {
                Some(_) if tells && item.entry.status != Status::Cancelled => {
                    reply("DeclineItem", item, comment)
                }
                None if tells && !comment.is_empty() => reply("CancelCalendarItem", item, comment),
                own => {
                    let body = json!({
                        "ItemIds": [named(item)],
                        "DeleteType": "MoveToDeletedItems",
                        "SendMeetingCancellations": if tells && own.is_none() { EVERYONE } else { NOBODY },
                    });
                    self.outlook.call(Action::DeleteItem, body)
                }
            },
            Step::Respond { item, answer, comment } => match answer {
                Answer::Accepted => reply("AcceptItem", item, comment),
                Answer::Tentative => reply("TentativelyAcceptItem", item, comment),
                _ => reply("DeclineItem", item, comment),
            },
            Step::Move { .. } => {
                let cause = "Outlook Web cannot move an event to another calendar and keep its id";
                return Err(unsupported(cause, IN_OUTLOOK));
            }
            Step::Fence { item } => {
                let path = own_property(FENCE);
                let mark = extended(&path, &digest::random(8));
                let updates = vec![update("CalendarItem", &path, "ExtendedProperty", &mark)];
                self.outlook.call(Action::UpdateItem, updating([(named(item), updates)], NOBODY))
            }
        })
    }

    fn insert(
        &self,
        calendar: &Calendar,
        uid: &str,
        entry: &Entry,
        like: Option<&Item>,
    ) -> Result<Call> {
        if like
            .is_some_and(|like| !like.entry.link.is_empty() || like.raw["HasAttachments"] == true)
        {
            let cause = "Outlook Web cannot give a series' Teams link or attachments to a new one";
            return Err(unsupported(cause, "Change single occurrences or the whole series."));
        }
        let (old, mut event) = (like.map(|like| (like, &like.entry)), json!({}));
        for (_, name, value) in settings(old, entry, &Field::changed(None, entry))? {
            if !value.is_null() && value != json!([]) {
                event[name] = value;
            }
        }
        if let Some(like) = like {
            let has_new_notes = Field::changed(Some(&like.entry), entry).contains(&Field::Notes);
            for name in COPIED.into_iter().skip(has_new_notes.into()) {
                like.raw.get(name).into_iter().for_each(|value| event[name] = value.clone());
            }
        }
        if entry.link == NEW_LINK {
            event["IsOnlineMeeting"] = true.into();
            event["OnlineMeetingProvider"] = "TeamsForBusiness".into();
        }
        event["ExtendedProperty"] = extended(&own_property(CREATED_AS), uid);
        let body = json!({
            "Items": [typed("CalendarItem", event)],
            "SavedItemFolderId": target(&folder(calendar.id())),
            "SendMeetingInvitations": if entry.guests.is_empty() { NOBODY } else { EVERYONE },
        });
        Ok(self.outlook.call_in(&zone(entry, old)?, Action::CreateCalendarEvent, body))
    }
}

/// An event, and what it holds before a change.
type Old<'a> = Option<(&'a Item, &'a Entry)>;

fn settings(old: Old, after: &Entry, fields: &[Field]) -> Result<Vec<Setting>> {
    let (mut all, raw) = (Vec::new(), old.map_or(&Value::Null, |(item, _)| &item.raw));
    for field in fields {
        match field {
            Field::Title => all.push(("item:Subject", "Subject", json!(after.title))),
            Field::Location => {
                let place = typed("EnhancedLocation", json!({ "DisplayName": after.location }));
                all.push(("calendar:EnhancedLocation", "Location", place));
            }
            Field::Notes if old.is_some_and(|(_, before)| !before.link.is_empty()) => {
                return Err(unsupported(
                    "new notes would cost this event its Teams link",
                    IN_OUTLOOK,
                ));
            }
            Field::Notes => all.push(("item:Body", "Body", plain(&after.notes))),
            Field::Link if after.link != NEW_LINK => {
                let cause =
                    "Outlook Web keeps no meeting link but one that it makes, and removes none";
                return Err(unsupported(
                    cause,
                    "Put a link into the place or the notes, or ask for `teams`.",
                ));
            }
            Field::Time => {
                let zone = json!(zone(after, old)?);
                let [start, end] = [&after.start, &after.end].map(|time| {
                    let instant = time.instant(&TimeZone::UTC);
                    json!(if time.is_date() {
                        listing::wall(instant)
                    } else {
                        format!("{instant:.0}")
                    })
                });
                all.extend([
                    ("calendar:StartTimeZoneId", "StartTimeZoneId", zone.clone()),
                    ("calendar:EndTimeZoneId", "EndTimeZoneId", zone),
                    ("calendar:IsAllDayEvent", "IsAllDayEvent", after.start.is_date().into()),
                    ("calendar:Start", "Start", start),
                    ("calendar:End", "End", end),
                ]);
            }
            Field::Guests => all.extend(guests(raw, after)),
            Field::Busy => {
                let status = json!(if after.busy { "Busy" } else { "Free" });
                all.push(("calendar:LegacyFreeBusyStatus", "FreeBusyType", status));
            }
            Field::Reminders => {
                let minutes = minutes(after, VENDOR, 1, 365)?.pop();
                all.push(("item:ReminderIsSet", "ReminderIsSet", minutes.is_some().into()));
                let (uri, name) = ("item:ReminderMinutesBeforeStart", "ReminderMinutesBeforeStart");
                all.extend(minutes.map(|minutes| (uri, name, minutes.into())));
            }
            Field::Link | Field::Repeats => {}
        }
    }
    // A pattern holds the first day, so it goes with the times.
    if fields.contains(&Field::Repeats) || fields.contains(&Field::Time) && rule(after).is_some() {
        all.push(("calendar:Recurrence", "Recurrence", repeats(old, after)?));
    }
    Ok(all)
}

/// The Windows name of the event's zone. A single event needs none, since its instants are exact.
fn zone(entry: &Entry, old: Old) -> Result<String> {
    let kept =
        old.filter(|(_, before)| before.start.frame == entry.start.frame && rule(before).is_some());
    let kept = kept.and_then(|(item, _)| item.raw["StartTimeZoneId"].as_str().map(String::from));
    let single = || rule(entry).is_none().then(|| "UTC".to_owned());
    kept.or_else(|| windows_zone(&entry.start)).or_else(single).ok_or_else(|| {
        unsupported("Outlook Web has no zone with the clocks of this series", "Give another zone.")
    })
}

/// Cancelled occurrences are no part of it.
fn rule(entry: &Entry) -> Option<Recurrence> {
    entry.repeats.iter().find_map(|line| Some(Recurrence(line.strip_prefix("RRULE:")?.into())))
}

fn repeats(old: Old, after: &Entry) -> Result<Value> {
    let of = |entry| rule(entry).map(|rule| recurrence::write(&rule, &entry.start)).transpose();
    let Some(mut new) = of(after)? else { return Ok(Value::Null) };
    // Another wording of the same pattern could cost the series its exceptions.
    if let Some((item, before)) = old
        && let Ok(Some(earlier)) = of(before)
        && earlier["RecurrencePattern"] == new["RecurrencePattern"]
    {
        new["RecurrencePattern"] =
            item.raw.object("Recurrence")?.object("RecurrencePattern")?.clone();
    }
    Ok(new)
}

/// The lists that have or had someone in them. A guest who stays is in the same list as before.
fn guests(raw: &Value, entry: &Entry) -> Vec<Setting> {
    let mut lists: [Vec<Value>; 3] = Default::default();
    for Guest { address, optional, .. } in &entry.guests {
        let is_them =
            |one: &Value| one["Mailbox"].address().is_ok_and(|it| it.key() == address.key());
        let place = GUESTS.iter().position(|key| each(&raw[key]).any(is_them));
        let name = if address.name.is_empty() { &address.address } else { &address.name };
        let mailbox =
            json!({ "Name": name, "EmailAddress": address.address, "RoutingType": "SMTP" });
        let attendee = typed("AttendeeType", json!({ "Mailbox": typed("EmailAddress", mailbox) }));
        lists[place.unwrap_or((*optional).into())].push(attendee);
    }
    let all = GUEST_URIS.into_iter().zip(GUESTS).zip(lists);
    all.filter(|((_, key), list)| !list.is_empty() || each(&raw[key]).next().is_some())
        .map(|((uri, key), list)| (uri, key, list.into()))
        .collect()
}

fn plain(text: &str) -> Value {
    typed("BodyContentType", json!({ "BodyType": "Text", "Value": text }))
}
