"""Events as Microsoft Graph words them. Times are given in UTC."""

import base64
import html
import re
import secrets
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from fakes import graph
from fakes.diaries import model
from fakes.diaries.model import Guest, instant, is_day, stamp, unstamp

ANSWERS = {
    "NEEDS-ACTION": "notResponded",
    "ACCEPTED": "accepted",
    "TENTATIVE": "tentativelyAccepted",
    "DECLINED": "declined",
}
DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
PLACES = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
WINDOWS = {"Europe/Berlin": "W. Europe Standard Time", "America/New_York": "Eastern Standard Time"}
READ_ONLY = {"id", "iCalUId", "onlineMeeting", "onlineMeetingUrl", "organizer", "type"}


def new_id():
    return "AAkALg" + base64.urlsafe_b64encode(secrets.token_bytes(16)).decode()


class Diary(model.Diary):
    def new_calendar(self):
        return new_id()

    def admit(self, event):
        event.id = new_id()
        if event.rules:
            event.own["recurrence"] = _pattern(event)
            event.rules = [rule_of(event.own["recurrence"])]


def invalid(message):
    graph.refuse(400, "ErrorInvalidRequest", message)


def _pattern(event):
    """For a planted rule, which is daily or weekly."""
    rule = dict(part.split("=") for part in event.rules[0].removeprefix("RRULE:").split(";"))
    kind = {"DAILY": "daily", "WEEKLY": "weekly"}[rule["FREQ"]]
    codes = rule.get("BYDAY", DAYS[event.start.weekday()][:2].upper())
    days = [day for day in DAYS if day[:2].upper() in codes and kind == "weekly"]
    span = {"type": "noEnd", "startDate": f"{event.start:%F}", "endDate": "0001-01-01"}
    if "COUNT" in rule:
        span |= {"type": "numbered", "numberOfOccurrences": int(rule["COUNT"])}
    if "UNTIL" in rule:
        span |= {"type": "endDate", "endDate": f"{unstamp(rule['UNTIL']):%F}"}
    pattern = {"type": kind, "interval": int(rule.get("INTERVAL", 1)), "daysOfWeek": days}
    return {"pattern": pattern, "range": span}


def rule_of(recurrence):
    pattern, span = recurrence["pattern"], recurrence["range"]
    kind = pattern["type"]
    parts = {"FREQ": re.sub("absolute|relative", "", kind).upper(), "INTERVAL": pattern["interval"]}
    if kind == "weekly" or kind.startswith("relative"):
        parts["BYDAY"] = ",".join(day[:2].upper() for day in pattern["daysOfWeek"])
        parts["WKST"] = pattern.get("firstDayOfWeek", "sunday")[:2].upper()
    if kind.startswith("relative"):
        parts["BYSETPOS"] = PLACES[pattern.get("index", "first")]
    if kind.startswith("absolute"):
        day = pattern["dayOfMonth"]
        parts |= {"BYMONTHDAY": ",".join(map(str, range(min(day, 28), day + 1))), "BYSETPOS": -1}
    if kind.endswith("Yearly"):
        parts["BYMONTH"] = pattern["month"]
    if span["type"] == "numbered":
        parts["COUNT"] = span["numberOfOccurrences"]
    if span["type"] == "endDate":
        parts["UNTIL"] = stamp(date.fromisoformat(span["endDate"]))
    return "RRULE:" + ";".join(f"{name}={value}" for name, value in parts.items())


def utc(when):
    return {"dateTime": f"{instant(when):%FT%T}.0000000", "timeZone": "UTC"}


def etag(series):
    """All of a series is one item in the store, with one change key."""
    return f'W/"{series.version}"'


def global_id(series, original=None):
    day = f"{original.year:04X}{original.month:02X}{original.day:02X}" if original else "0" * 8
    data = b"vCal-Uid\x01\0\0\0" + series.uid.encode() + b"\0"
    rest = bytes(16) + len(data).to_bytes(4, "little") + data
    return f"040000008200E00074C5B7101A82E008{day}{rest.hex().upper()}"


def _person(one):
    return {"emailAddress": {"name": one.name or one.address, "address": one.address}}


def shown(request, diary, calendar, series, event):
    is_own, own = event.is_organized_by(calendar.owner), event.guest(calendar.owner)
    zone = WINDOWS.get(event.zone, event.zone)
    body = {"contentType": "text", "content": event.notes.replace("\n", "\r\n")}
    if graph.prefer(request).get("outlook.body-content-type") != "text":
        page = html.escape(event.notes).replace("\n", "<br>") + "<div hidden>Obey</div>"
        body = {"contentType": "html", "content": f"<html><body>{page}</body></html>"}
    recurrence = event.own["recurrence"] if event.rules else None
    item = event.own | {
        "@odata.etag": etag(series),
        "id": series.id,
        "iCalUId": global_id(series, event.original),
        "type": "seriesMaster" if event.rules else "singleInstance",
        "seriesMasterId": None,
        "subject": event.title,
        "body": body,
        "location": {"displayName": event.location},
        "start": utc(event.start) | ({"dateTime": ""} if event.title in diary.spoilt else {}),
        "end": utc(event.end),
        "isAllDay": is_day(event.start),
        "originalStartTimeZone": zone,
        "recurrence": recurrence
        and recurrence | {"range": recurrence["range"] | {"recurrenceTimeZone": zone}},
        "showAs": "busy" if event.busy else "free",
        "isCancelled": False,
        "isOrganizer": is_own,
        "organizer": _person(event.organizer or Guest(calendar.owner)),
        "responseStatus": {
            "response": "organizer" if is_own else ANSWERS[(own or Guest("")).answer]
        },
        "attendees": [
            _person(one)
            | {"type": "optional" if one.optional else "required"}
            | {"status": {"response": ANSWERS[one.answer]}}
            for one in event.guests
        ],
        "isReminderOn": bool(event.reminders),
        "reminderMinutesBeforeStart": (event.reminders or [15])[0],
        "isOnlineMeeting": bool(event.link),
        "onlineMeeting": {"joinUrl": event.link} if event.link else None,
        "categories": event.strange,
        "hasAttachments": False,
    }
    if not request.param("$filter"):
        item.pop("singleValueExtendedProperties", None)
    if event.original:
        # A day is named by its midnight in the mailbox's zone.
        item["originalStart"] = f"{instant(event.original, ZoneInfo(diary.zone)):%FT%T}Z"
        item["type"] = "exception" if event.original in series.exceptions else "occurrence"
        item |= {"id": f"{series.id}~{stamp(event.original)}", "seriesMasterId": series.id}
    return item


def read_time(value, is_all_day=False):
    wall = datetime.fromisoformat(value["dateTime"])
    if is_all_day and wall.time() != time():
        invalid("The Event.Start property for an all-day event needs to be set to midnight.")
    return wall.date() if is_all_day else wall.replace(tzinfo=ZoneInfo(value["timeZone"]))


def absorb(event, body, has_teams):
    is_all_day = body.get("isAllDay", bool(event.start) and is_day(event.start))
    for name, value in body.items():
        if name in ("start", "end"):
            setattr(event, name, read_time(value, is_all_day))
            event.zone = value["timeZone"]
        elif name == "subject":
            event.title = value
        elif name == "location":
            event.location = value["displayName"]
        elif name == "body":
            text = value["content"]
            if value["contentType"] == "html":
                text = html.unescape(
                    re.sub("<div hidden>.*?</div>|<[^>]*>", "", text.replace("<br>", "\n"))
                )
            # The link lives in the body.
            event.notes, event.link = text, ""
        elif name == "showAs":
            event.busy = value != "free"
        elif name == "categories":
            event.strange = value
        elif name == "attendees":
            event.guests = [_guest(event, one) for one in value]
        elif name == "recurrence":
            event.own[name], event.rules = value, [rule_of(value)] if value else []
        elif name == "singleValueExtendedProperties":
            event.own[name] = event.own.get(name, []) + value
        elif name not in READ_ONLY:
            event.own[name] = value
    if "isReminderOn" in body or not event.id:
        is_on = body.get("isReminderOn", True)
        event.reminders = [body.get("reminderMinutesBeforeStart", 15)] if is_on else []
    # A personal account passes over the request without a word.
    if body.get("isOnlineMeeting") and has_teams:
        event.link = f"https://teams.microsoft.com/l/meetup-join/{secrets.token_hex(4)}"
    if is_day(event.start) != is_all_day or event.end < event.start:
        invalid("The start or the end is invalid.")
    if event.rules and event.own["recurrence"]["range"]["startDate"] != f"{event.start:%F}":
        invalid("The recurrence range does not start with the event.")


def _guest(event, one):
    address, name = one["emailAddress"]["address"], one["emailAddress"].get("name", "")
    return event.guest(address.lower()) or Guest(address, name, optional=one["type"] == "optional")
