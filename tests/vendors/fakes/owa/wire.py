"""What all actions share: the call, its outcomes, and restrictions."""

import operator
from dataclasses import dataclass
from datetime import UTC, datetime

from fakes.graph import refuse
from fakes.graph_calendar.items import Diary
from fakes.graph_mail.store import Mailbox
from web import Refused

SIGNS = {
    "IsEqualTo": operator.eq,
    "IsGreaterThan": operator.gt,
    "IsGreaterThanOrEqualTo": operator.ge,
    "IsLessThan": operator.lt,
}


@dataclass
class Call:
    request: object
    user: object
    zone: str
    body: dict

    @property
    def mailbox(self):
        return self.user.state(Mailbox)

    @property
    def diary(self):
        return self.user.state(Diary)

    def is_about_events(self):
        body = self.body
        if "Items" in body:
            return kind(body["Items"][0]) != "Message"
        ids = body.get("ItemIds") or body.get("ParentFolderIds")
        # A calendar and an event have another start to their ids than all that is mail.
        return (ids or [body["ItemChanges"][0]["ItemId"]])[0]["Id"].startswith("AAkALg")


def typed(name, /, **fields):
    return {"__type": f"{name}:#Exchange"} | fields


def kind(value):
    return value["__type"].removesuffix(":#Exchange")


def stamp(when):
    when = when if isinstance(when, datetime) else datetime.fromtimestamp(int(when), UTC)
    return f"{when.astimezone(UTC):%FT%T}Z"


def fail(code, words="The specified object was not found in the store."):
    refuse(400, code, words)


def failure(code, words):
    return {"ResponseClass": "Error", "ResponseCode": code, "MessageText": words}


def outcome(act, *arguments):
    """What Graph refuses with a status comes here within a success."""
    try:
        return {"ResponseClass": "Success", "ResponseCode": "NoError"} | (act(*arguments) or {})
    except Refused as refused:
        error = refused.response.json()["error"]
        return failure(error["code"], error["message"])


def listed(outcomes):
    return {"ResponseMessages": {"Items": outcomes}}


def each(things, act):
    return listed([outcome(act, one) for one in things])


def paged(call, key, things, show):
    paging = call.body["Paging"]
    sizes = paging["MaxEntriesReturned"], call.mailbox.quirks.page_size, call.diary.page
    start, most = paging["Offset"], min(sizes)
    found = {
        key: [show(one) for one in things[start : start + most]],
        "TotalItemsInView": len(things),
        "IncludesLastItemInRange": start + most >= len(things),
    }
    return {"RootFolder": found}


def path_name(path):
    """Such as `item:Subject`, `0x7d` or `CorrUid`."""
    if "PropertyTag" in path:
        return hex(int(path["PropertyTag"], 16))
    return path.get("FieldURI") or path.get("PropertyName") or f"#{path['PropertyId']:x}"


def shaped(shape, value_of):
    """The properties that are asked for, under their names. Empty ones are left out."""
    shown = {}
    for path in shape["AdditionalProperties"]:
        uri = path_name(path)
        if (value := value_of(uri)) is None or value == []:
            continue
        if "FieldURI" in path:
            shown[member(uri)] = stamp(value) if isinstance(value, datetime) else value
        else:
            where = {name: part for name, part in path.items() if name != "__type"}
            where |= {"PropertyTag": uri} if "PropertyTag" in path else {}
            text = str(value).lower() if isinstance(value, bool) else str(value)
            stored = {"Values": value} if isinstance(value, list) else {"Value": text}
            shown.setdefault("ExtendedProperty", []).append({"ExtendedFieldURI": where} | stored)
    return shown


def member(uri):
    others = {
        "EnhancedLocation": "Location",
        "LegacyFreeBusyStatus": "FreeBusyType",
        "MyResponseType": "ResponseType",
    }
    name = uri.partition(":")[2]
    return others.get(name, name)


def updates(change):
    """Each update's path and new value, which is `None` where it is removed."""
    found = {}
    for update in change["Updates"]:
        path, value = path_name(update["Path"]), None
        if kind(update) == "SetItemField":
            [(name, value)] = [one for one in update["Item"].items() if one[0] != "__type"]
            if name == "ExtendedProperty":
                assert value[0]["ExtendedFieldURI"] == update["Path"]
                value = value[0]["Value"]
            else:
                assert name == member(path), "ErrorUpdatePropertyMismatch"
        assert path not in found, f"{path} is changed twice"
        found[path] = value
    assert found, "a change has no update"
    return found


def holds(test, value_of):
    name = kind(test)
    if name == "RestrictionType":
        return holds(test["Item"], value_of)
    if name in ("And", "Or"):
        return (all if name == "And" else any)(holds(one, value_of) for one in test["Items"])
    if name == "Not":
        return not holds(test["Item"], value_of)
    value = value_of(path_name(test["Item"]))
    if value is None or name == "Exists":
        return value is not None
    if name == "Contains":
        texts = value if isinstance(value, list) else [value]
        return any(test["Constant"]["Value"].lower() in text.lower() for text in texts)
    readers = {datetime: datetime.fromisoformat, bool: {"true": True, "false": False}.get}
    constant = readers.get(type(value), type(value))(test["FieldURIOrConstant"]["Item"]["Value"])
    return SIGNS[name](value, constant)


def restricted(call, things, value_of):
    test = call.body.get("Restriction")
    return [
        one for one in things if not test or holds(test, lambda uri, one=one: value_of(one, uri))
    ]
