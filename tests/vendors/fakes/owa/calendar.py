"""The actions on events. A listing only names them, and nobody is told unless the call says so."""

import copy
from datetime import timedelta

from fakes.diaries.model import Event, unstamp
from fakes.graph_calendar.items import new_id
from fakes.owa.events import item_id, item_type, moment, read_time, store, values
from fakes.owa.wire import (
    each,
    fail,
    kind,
    member,
    outcome,
    paged,
    path_name,
    restricted,
    shaped,
    stamp,
    typed,
    updates,
)

REPLIES = {
    "AcceptItem": "ACCEPTED",
    "TentativelyAcceptItem": "TENTATIVE",
    "DeclineItem": "DECLINED",
}


def _calendar(call, name, writes=False):
    calendar = call.diary.calendars.get(name.get("BaseFolderId", name)["Id"])
    calendar = calendar or fail("ErrorFolderNotFound")
    return fail("ErrorAccessDenied") if writes and calendar.role == "reader" else calendar


def _aimed(call, name, writes=False):
    id, _, original = name["Id"].partition("~")
    holding = (one for one in call.diary.calendars.values() if id in one.events)
    calendar = next(holding, None) or fail("ErrorItemNotFound")
    series = _calendar(call, {"Id": calendar.id}, writes).events[id]
    if writes and name["ChangeKey"] != item_id(series)["ChangeKey"]:
        fail("ErrorIrresolvableConflict", "The change key does not match.")
    event = series.occurrence(unstamp(original)) if original else series
    return calendar, series, event or fail("ErrorCalendarOccurrenceIsDeletedFromRecurrence")


def _named(series, event):
    return typed("CalendarItem", ItemId=item_id(series, event.original))


def _times(event):
    return {"Start": stamp(moment(event, event.start)), "End": stamp(moment(event, event.end))}


def view(call):
    first, last = (read_time(call.body[f"Range{end}"]) for end in ("Start", "End"))

    def row(series, event):
        master = {"SeriesMasterItemId": item_id(series)} if event.original else {}
        more = {"CalendarItemType": item_type(series, event), "Subject": event.title}
        return _named(series, event) | master | more | _times(event)

    def rows():
        every = _calendar(call, call.body["CalendarId"]).events.values()
        return {
            "Items": [row(series, one) for series in every for one in series.between(first, last)]
        }

    return outcome(rows)


def find(call):
    assert call.body["ItemShape"]["AdditionalProperties"] == []

    def within(name):
        calendar = _calendar(call, name)
        found = restricted(
            call, calendar.events.values(), lambda e, uri: values(calendar, e, e)[uri]
        )
        return paged(call, "Items", found, lambda one: _named(one, one))

    return each(call.body["ParentFolderIds"], within)


def get(call):
    def one(name):
        calendar, series, event = _aimed(call, name)
        known = values(calendar, series, event)
        known |= {"Start": ""} if event.title in call.diary.spoilt else {}
        fields = shaped(call.body["ItemShape"], lambda uri: known[uri.rpartition(":")[2]])
        return {"Items": [_named(series, event) | fields]}

    return each(call.body["ItemIds"], one)


def links(call):
    def one(name):
        _, series, event = _aimed(call, name)
        link = {"OnlineMeetingProvider": "TeamsForBusiness", "OnlineMeetingJoinUrl": event.link}
        more = {"IsOnlineMeeting": bool(event.link)} | (link if event.link else {})
        return {"Items": [_named(series, event) | more]}

    return each(call.body["EventIds"], one)


def insert(call):
    def one(item):
        calendar, event = _calendar(call, call.body["SavedItemFolderId"], True), Event(uid=new_id())
        fields = {name: item[name] for name in item if name not in ("__type", "ExtendedProperty")}
        fields |= {path_name(p["ExtendedFieldURI"]): p["Value"] for p in item["ExtendedProperty"]}
        store(call, event, fields)
        event.id = new_id()
        event.file, calendar.events[event.id] = f"{event.id}.ics", event
        if call.body["SendMeetingInvitations"] != "SendToNone":
            call.diary.tell("REQUEST", event.guests, event)
        return {"Items": [_named(event, event)]}

    return each(call.body["Items"], one)


def update(call):
    told = call.body["SendCalendarInvitationsOrCancellations"]

    def one(change):
        calendar, series, event = _aimed(call, change["ItemId"], writes=True)
        assert event.is_organized_by(calendar.owner) or told == "SendToNone"
        fields = {member(uri) or uri: value for uri, value in updates(change).items()}
        before = copy.deepcopy(event)
        # What is refused leaves the event as it was.
        store(call, copy.deepcopy(event), fields)
        store(call, event, fields)
        series.keep(event)
        series.touch()
        event.follow(before)
        event.exceptions = {day: one for day, one in event.exceptions.items() if event.gives(day)}
        if told != "SendToNone":
            left = [one for one in before.guests if not event.guest(one.address)]
            new = [one for one in event.guests if not before.guest(one.address)]
            call.diary.tell("CANCEL", left, event)
            call.diary.tell("REQUEST", event.guests if "All" in told else new, event)
        return {"Items": [_named(series, event)]}

    return each(call.body["ItemChanges"], one)


def _remove(calendar, series, event):
    series.touch()
    if event.original:
        series.cancel(event.original)
    else:
        del calendar.events[series.id]


def delete(call):
    assert call.body["DeleteType"] == "MoveToDeletedItems"

    def one(name):
        calendar, series, event = _aimed(call, name, writes=True)
        _remove(calendar, series, event)
        if call.body["SendMeetingCancellations"] != "SendToNone":
            assert event.is_organized_by(calendar.owner)
            call.diary.tell("CANCEL", event.guests, event)

    return each(call.body["ItemIds"], one)


def create(call):
    """An answer or a cancellation."""
    assert call.body["MessageDisposition"] == "SendAndSaveCopy"

    def one(item):
        calendar, series, event = _aimed(call, item["ReferenceItemId"], writes=True)
        comment = (item.get("Body") or item.get("NewBodyContent") or {"Value": ""})["Value"]
        answer = REPLIES.get(kind(item))
        if event.is_organized_by(calendar.owner) == bool(answer):
            fail("ErrorCalendarIsOrganizerForAccept" if answer else "ErrorCalendarIsNotOrganizer")
        if answer:
            event.guest(calendar.owner).answer = answer
            series.keep(event)
            series.touch()
        people = [event.organizer] if answer else event.guests
        call.diary.tell("REPLY" if answer else "CANCEL", people, event, comment)
        if answer in (None, "DECLINED"):
            _remove(calendar, series, event)
        return {"Items": []}

    return each(call.body["Items"], one)


def availability(call):
    window = call.body["FreeBusyViewOptions"]["TimeWindow"]
    first, last = read_time(window["StartTime"]), read_time(window["EndTime"])
    assert last - first <= timedelta(days=42)

    def said(person):
        taken = call.diary.busy(person["Email"]["Address"], first, last)
        if taken is None:
            return {"ResponseMessage": outcome(fail, "ErrorMailRecipientNotFound")}
        items = [{"FreeBusyType": "Busy"} | _times(one) for one in taken]
        return {"ResponseMessage": outcome(dict), "CalendarView": {"Items": items}}

    return outcome(lambda: {"Responses": [said(one) for one in call.body["MailboxDataArray"]]})
