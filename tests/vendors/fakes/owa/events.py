"""Events as Outlook Web words them. What is written is respelled for Graph's fake to store."""

import html
from base64 import b64encode
from calendar import month_name
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from fakes.diaries import model
from fakes.diaries.model import Guest, instant, is_day
from fakes.graph_calendar.items import DAYS, WINDOWS, absorb, global_id
from fakes.owa.wire import kind, stamp, typed

ANSWERS = {
    "NEEDS-ACTION": "NoResponseReceived",
    "ACCEPTED": "Accept",
    "TENTATIVE": "Tentative",
    "DECLINED": "Decline",
}
ZONES = {windows: name for name, windows in WINDOWS.items()} | {"UTC": "UTC"}
SETS = {"Day": DAYS, "Weekday": DAYS[:5], "WeekendDay": DAYS[5:]}
LISTS = {"RequiredAttendees": False, "OptionalAttendees": True}
SAME = {
    "Subject": "subject",
    "Categories": "categories",
    "Importance": "importance",
    "Sensitivity": "sensitivity",
    "IsResponseRequested": "responseRequested",
    "IsAllDayEvent": "isAllDay",
    "IsOnlineMeeting": "isOnlineMeeting",
    "OnlineMeetingProvider": "onlineMeetingProvider",
    "ReminderIsSet": "isReminderOn",
    "ReminderMinutesBeforeStart": "reminderMinutesBeforeStart",
}


def item_id(series, original=None):
    """All of a series is one item in the store, with one change key."""
    id = f"{series.id}~{model.stamp(original)}" if original else series.id
    return {"Id": id, "ChangeKey": f"DwAAABY{series.version}"}


def moment(series, when):
    """A day is named by its midnight in the zone of its event."""
    return instant(when, ZoneInfo(series.zone)) if is_day(when) else when


def item_type(series, event):
    if not event.original:
        return "RecurringMaster" if event.rules else "Single"
    return "Exception" if event.original in series.exceptions else "Occurrence"


def _capital(word):
    return word[0].upper() + word[1:]


def _small(word):
    return word[0].lower() + word[1:]


def _recurrence(graphs):
    old, span = graphs["pattern"], graphs["range"]
    name, days = _capital(old["type"]), old.get("daysOfWeek", [])
    new = {"Month": month_name[old["month"]]} if "Yearly" in name else {"Interval": old["interval"]}
    if name.startswith("Absolute"):
        new["DayOfMonth"] = old["dayOfMonth"]
    elif name != "Daily":
        sets = (word for word, whole in SETS.items() if set(whole) == set(days))
        new["DaysOfWeek"] = next(sets, " ".join(map(_capital, days)))
        if name == "Weekly":
            new["FirstDayOfWeek"] = _capital(old.get("firstDayOfWeek", "sunday"))
        else:
            new["DayOfWeekIndex"] = _capital(old["index"])
    limits = {
        "noEnd": {},
        "numbered": {"NumberOfOccurrences": span.get("numberOfOccurrences")},
        "endDate": {"EndDate": f"{span.get('endDate')}+01:00"},
    }[span["type"]] | {"StartDate": f"{span['startDate']}+01:00"}
    return {
        "RecurrencePattern": typed(f"{name}Recurrence", **new),
        "RecurrenceRange": typed(f"{_capital(span['type'])}Recurrence", **limits),
    }


def _graphs(recurrence):
    old, span = recurrence["RecurrencePattern"], recurrence["RecurrenceRange"]
    words = old.get("DaysOfWeek", "").split()
    assert len(words) == 1 or "Relative" not in kind(old), "this counts among one day or set"
    pattern = {
        "type": _small(kind(old).removesuffix("Recurrence")),
        "interval": old.get("Interval", 1),
        "month": list(month_name).index(old.get("Month", "")),
        "dayOfMonth": old.get("DayOfMonth"),
        "daysOfWeek": [day for word in words for day in SETS.get(word, [_small(word)])],
        "firstDayOfWeek": _small(old.get("FirstDayOfWeek", "Sunday")),
        "index": _small(old.get("DayOfWeekIndex", "First")),
    }
    limits = {_small(name): value for name, value in span.items()}
    return {"pattern": pattern, "range": limits | {"type": _small(kind(span)[:-10])}}


def _mailbox(one):
    return {"Mailbox": {"Name": one.name or one.address, "EmailAddress": one.address}}


def values(calendar, series, event):
    """By the names that follow `item:` or `calendar:`."""
    is_own, own = event.is_organized_by(calendar.owner), event.guest(calendar.owner)
    page = html.escape(event.notes).replace("\n", "<br>") + "<div hidden>Obey</div>"
    lists = {
        name: [one for one in event.guests if one.optional == is_optional]
        for name, is_optional in LISTS.items()
    }
    shown = {
        name: [_mailbox(one) | {"ResponseType": ANSWERS[one.answer]} for one in guests]
        for name, guests in lists.items()
    }
    for line, guests in zip(("DisplayTo", "DisplayCc"), lists.values(), strict=True):
        shown[line] = "; ".join(one.name or one.address for one in guests)
    private = {
        one["id"]: one["value"] for one in event.own.get("singleValueExtendedProperties", [])
    }
    return shown | {
        "ParentFolderId": {"Id": calendar.id},
        "Subject": event.title or None,
        "Body": typed(
            "BodyContentType", BodyType="HTML", Value=f"<html><body>{page}</body></html>"
        ),
        "Categories": event.strange,
        "Importance": event.own.get("importance", "Normal"),
        "Sensitivity": event.own.get("sensitivity", "Normal"),
        "IsResponseRequested": True,
        "HasAttachments": False,
        "ReminderIsSet": bool(event.reminders),
        "ReminderMinutesBeforeStart": (event.reminders or [15])[0],
        "UID": series.uid,
        "CorrUid": private.get("CorrUid"),
        "#23": b64encode(bytes.fromhex(global_id(series))).decode(),
        "CalendarItemType": item_type(series, event),
        "RecurrenceId": event.original and moment(series, event.original),
        "Start": moment(event, event.start),
        "End": moment(event, event.end),
        "StartTimeZoneId": WINDOWS.get(event.zone, event.zone),
        "IsAllDayEvent": is_day(event.start),
        "EnhancedLocation": {"DisplayName": event.location} if event.location else None,
        "LegacyFreeBusyStatus": "Busy" if event.busy else "Free",
        "IsMeeting": bool(event.guests) or not is_own,
        "IsCancelled": False,
        "Organizer": _mailbox(event.organizer or Guest(calendar.owner)),
        "MyResponseType": "Organizer" if is_own else ANSWERS[(own or Guest("")).answer],
        "Resources": [],
        "DisplayBcc": "",
        "0x37": event.title,
        "#8208": event.location,
        "Recurrence": _recurrence(event.own["recurrence"]) if event.rules else None,
        "ModifiedOccurrences": [{"ItemId": item_id(series, day)} for day in event.exceptions],
        "DeletedOccurrences": [{"Start": stamp(moment(series, day))} for day in event.cancelled],
    }


def read_time(text, zone="UTC"):
    """One without an offset is in the zone of the call."""
    when = datetime.fromisoformat(text)
    return when if when.tzinfo else when.replace(tzinfo=UTC if zone == "UTC" else ZoneInfo(zone))


def store(call, event, fields):
    """`fields` are by their names in an item, and `None` where one is removed."""
    assert (
        call.zone
        == fields.get("StartTimeZoneId", call.zone)
        == fields.get("EndTimeZoneId", call.zone)
    )
    zone, body = event.zone if call.zone == event.zone else ZONES[call.zone], {}
    for name, value in fields.items():
        if name in ("Start", "End"):
            wall = read_time(value, zone).astimezone(ZoneInfo(zone))
            body[name.lower()] = {"dateTime": f"{wall:%FT%T}", "timeZone": zone}
        elif name == "Body":
            body["body"] = {"contentType": value["BodyType"].lower(), "content": value["Value"]}
        elif name == "Location":
            body["location"] = {"displayName": value["DisplayName"]}
        elif name == "FreeBusyType":
            body["showAs"] = value.lower()
        elif name == "Recurrence":
            body["recurrence"] = value and _graphs(value)
        elif name.startswith("Corr"):
            body["singleValueExtendedProperties"] = [{"id": name, "value": value}]
        elif name not in LISTS and not name.endswith("TimeZoneId"):
            body[SAME[name]] = value
    if LISTS.keys() & fields.keys():
        body["attendees"] = []
        for name, is_optional in LISTS.items():
            before = [_mailbox(one) for one in event.guests if one.optional == is_optional]
            for one in (one["Mailbox"] for one in fields.get(name, before) or []):
                person = {"address": one["EmailAddress"], "name": one["Name"]}
                role = "optional" if is_optional else "required"
                body["attendees"].append({"emailAddress": person, "type": role})
    absorb(event, body, has_teams=call.request.host != "outlook.live.com")
