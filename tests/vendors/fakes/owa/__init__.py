"""Outlook Web's `service.svc`: another way into the mailbox and the calendars of Graph's fakes.

Nothing about it is published. Meanings follow the documents of EWS, and spellings follow public
clients. A call that `schema` does not know, or that lacks a field of the page's, is a violation.
Tests seed it with the orders of `graph_mail` and `graph_calendar`, and have these besides:

- `share(reader, folder)` lets someone read a folder of mail, and `share(reader, calendar)` that.
- `together(count)` answers none of the next calls before so many have come.
- `mutate(field, how)` changes the field in all answers: "drop", "retype", or "" to stop.
  "generalise" gives each message the type of a bare item.
- `fields()` gives the names of the fields in the answers since the last time.
- `fail(action, code)` makes the next such action fail, with status 200.
- `forbid(action)` answers each such action with status 403.
- `meddle(action, times)` has someone else make a change just before so many of these actions:
  a new folder before "FindFolder", and a new version of each message before "UpdateItem".
"""

import threading
import uuid
from collections import Counter

from fakes import owa_sign_in
from fakes.owa import calendar, folders, mail, schema
from fakes.owa.folders import order_share  # noqa: F401
from fakes.owa.wire import Call, failure, listed
from web import Refused, Routes, reply

routes = Routes()
ACTIONS = {
    "FindFolder": folders.find,
    "GetFolder": folders.get,
    "CreateFolder": folders.create,
    "UpdateFolder": folders.update,
    "MoveFolder": folders.move,
    "DeleteFolder": folders.delete,
    "GetAttachment": mail.attachment,
    "MoveItem": mail.move,
    "GetCalendarView": calendar.view,
    "GetCalendarEvent": calendar.links,
    "CreateCalendarEvent": calendar.insert,
    "GetUserAvailabilityInternal": calendar.availability,
}
# These take messages and events alike.
SHARED = {
    "FindItem": "find",
    "GetItem": "get",
    "CreateItem": "create",
    "UpdateItem": "update",
    "DeleteItem": "delete",
}


class Habits:
    def __init__(self, user):
        self.awaited, self.arrival = 0, threading.Condition(user.world.lock)
        self.field, self.how, self.seen, self.failures = "", "", set(), {}
        self.meddling, self.forbidden = Counter(), set()

    def gather(self):
        if self.awaited:
            self.awaited -= 1
            self.arrival.notify_all()
            assert self.arrival.wait_for(lambda: not self.awaited, 30), "a call waits for another"

    def changed(self, value):
        if isinstance(value, list):
            return [self.changed(one) for one in value]
        if not isinstance(value, dict):
            return value
        self.seen |= value.keys()
        value = {name: self.changed(one) for name, one in value.items()}
        if self.field in value and self.how == "drop":
            del value[self.field]
        if self.field in value and self.how == "retype":
            value[self.field] = -1.5
        if self.how == "generalise" and value.get("__type") == "Message:#Exchange":
            value["__type"] = "Item:#Exchange"
        return value


def order_mutate(user, field="", how=""):
    vars(user.state(Habits)).update(field=field, how=how)


def order_together(user, count):
    user.state(Habits).awaited = count


def order_fields(user):
    habits = user.state(Habits)
    seen, habits.seen = habits.seen, set()
    return sorted(seen)


def order_fail(user, action, code):
    user.state(Habits).failures[action] = code


def order_forbid(user, action):
    user.state(Habits).forbidden.add(action)


def order_meddle(user, action, times):
    user.state(Habits).meddling[action] = times


def meddle(mailbox, action):
    if action == "FindFolder":
        mailbox.add_folder(uuid.uuid4().hex, mailbox.known["inbox"])
    else:
        for message in mailbox.messages.values():
            mailbox.touch(message)


@routes("POST", "/owa/service.svc")
def serve(request):
    user, action = owa_sign_in.authorize(request), request.param("action")
    expected = {
        "action": action,
        "x-owa-actionname": f"{action}Action",
        "x-requested-with": "XMLHttpRequest",
        "content-type": "application/json",
    }
    assert expected.items() <= request.headers.items() and request.query.keys() == {"action"}
    uuid.UUID(request.headers["client-request-id"])
    zone, body = schema.opened(action, request.json())
    call, habits = Call(request, user, zone, body), user.state(Habits)
    habits.gather()
    call.mailbox.requests += 1
    if habits.meddling[action]:
        habits.meddling[action] -= 1
        meddle(call.mailbox, action)
    if action in habits.forbidden:
        raise Refused(reply({"Body": failure("ErrorAccessDenied", "Access is denied.")}, 403))
    if code := habits.failures.pop(action, None):
        answer = listed([failure(code, "It was asked to fail.")])
    elif action in SHARED:
        is_event = call.is_about_events()
        answer = getattr(calendar if is_event else mail, SHARED[action])(call)
    else:
        answer = ACTIONS[action](call)
    whole = {"Header": {"ServerVersionInfo": {"MajorVersion": 15}}, "Body": answer}
    return habits.changed(whole)
