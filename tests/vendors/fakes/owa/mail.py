"""Messages. A listing has no recipients and only the start of a text, and a move changes an id."""

from base64 import b64decode
from datetime import UTC, datetime
from functools import lru_cache

from fakes.graph_mail import editing, sending
from fakes.graph_mail.shapes import change_key
from fakes.graph_mail.store import LAST_VERB
from fakes.letters import HEAD, Letter
from fakes.owa.folders import named
from fakes.owa.wire import each, fail, paged, path_name, restricted, shaped, typed, updates
from fakes.post import to_base64

FLAGS = {"flagged": "Flagged", "notFlagged": "NotFlagged"}
PEOPLE = {"To": "ToRecipients", "Cc": "CcRecipients", "Bcc": "BccRecipients", "Reply-To": "ReplyTo"}
NOT_LISTED = {"item:Body", "item:Attachments", *(f"message:{name}" for name in PEOPLE.values())}


@lru_cache(maxsize=1 << 14)
def _fixed(letter):
    """The properties that are in a message's bytes."""

    def people(field):
        found = letter.people(field)
        return [{"Name": n or a, "EmailAddress": a, "RoutingType": "SMTP"} for n, a in found]

    def names(field):
        return "; ".join(one["Name"] for one in people(field))

    author = next(iter(people("From")), {})
    return {f"message:{name}": people(field) for field, name in PEOPLE.items()} | {
        "item:Subject": letter.subject or None,
        "item:Size": len(letter.raw),
        "item:DisplayTo": names("To"),
        "item:DisplayCc": names("Cc"),
        "0xe02": names("Bcc"),
        "0xe03": names("Cc"),
        "0xe04": names("To"),
        "0x50": names("Reply-To") or None,
        "0x37": letter.subject,
        "0x1a": "IPM.Note",
        "0x1035": letter.field("message-id") or None,
        "message:From": {"Mailbox": author} if author else None,
        "0x42": author.get("Name"),
        "0x65": author.get("EmailAddress"),
        "0x5d02": author.get("EmailAddress"),
        "0x1039": letter.field("references") or None,
        "0x1042": letter.field("in-reply-to") or None,
    }


def _header(call, message):
    """Only what came from outside has one."""
    author = (_fixed(message.letter)["0x65"] or "").lower()
    is_own = message.properties["isDraft"] or author in (
        call.mailbox.address,
        *call.mailbox.aliases,
    )
    return None if is_own else HEAD.match(message.letter.raw)[0].decode(errors="replace") or None


def _file(message, place, one):
    name = "ItemAttachment" if one.type == "message/rfc822" else "FileAttachment"
    fields = {"Name": one.name, "ContentType": one.type, "Size": len(one.data) + 214}
    return typed(name, AttachmentId={"Id": f"{message.moving_id}#{place}"}, **fields)


def _time(seconds):
    return datetime.fromtimestamp(seconds, UTC)


CHANGING = {
    "item:ParentFolderId": lambda m: {"Id": m.folder.id},
    "item:DateTimeSent": lambda m: _time(m.letter.date or m.seconds),
    "item:DateTimeReceived": lambda m: _time(m.seconds),
    "item:LastModifiedTime": lambda m: _time(m.modified),
    "item:HasAttachments": lambda m: any(not one.is_inline for one in m.attachments),
    "item:Attachments": lambda m: [_file(m, *one) for one in enumerate(m.attachments)],
    "item:Body": lambda m: m.letter.text,
    "item:IsDraft": lambda m: m.properties["isDraft"],
    "item:Categories": lambda m: m.properties["categories"],
    "Keywords": lambda m: m.properties["categories"],
    "item:Flag": lambda m: {"FlagStatus": FLAGS[m.properties["flag"]["flagStatus"]]},
    "0x1090": lambda m: 2 if m.properties["flag"]["flagStatus"] == "flagged" else None,
    "0x1081": lambda m: int(m.extended.get(LAST_VERB) or 0) or None,
    "message:IsRead": lambda m: m.properties["isRead"],
    "message:InternetMessageId": lambda m: m.letter.field("message-id") or f"<{m.id[8:40]}@x.test>",
}


def _value(call, message, uri):
    if uri == "0x7d":
        return _header(call, message)
    return CHANGING[uri](message) if uri in CHANGING else _fixed(message.letter)[uri]


def _id(message):
    return typed("Message", ItemId={"Id": message.moving_id, "ChangeKey": change_key(message)})


def _finder(call):
    known = {one.moving_id: one for one in call.mailbox.held()}
    return lambda name: known.get(name["Id"]) or fail("ErrorItemNotFound")


def _content(raw):
    return {"CharacterSet": "UTF-8", "Value": to_base64(raw)}


def find(call):
    shape, [order] = call.body["ItemShape"], call.body["SortOrder"]
    assert not NOT_LISTED & set(map(path_name, shape["AdditionalProperties"]))
    assert shape.keys() == {"__type", "BaseShape", "AdditionalProperties"}

    def row(message):
        def start(uri):
            value = _value(call, message, uri)
            return value[:255] if isinstance(value, str) else value

        return _id(message) | shaped(shape, start)

    def within(name):
        held = restricted(call, call.mailbox.held(named(call, name)), lambda *a: _value(call, *a))
        held.sort(key=CHANGING[path_name(order["Path"])], reverse=True)
        return paged(call, "Items", held, row)

    return each(call.body["ParentFolderIds"], within)


def get(call):
    shape, known = call.body["ItemShape"], _finder(call)

    def one(name):
        message = known(name)
        item = _id(message) | shaped(shape, lambda uri: _value(call, message, uri))
        if "Body" in item:
            markup = message.letter.body("html")
            item["Body"] = {
                "BodyType": "HTML" if markup else "Text",
                "Value": markup or item["Body"],
            }
        if shape.get("IncludeMimeContent"):
            item["MimeContent"] = _content(message.letter.raw)
        return {"Items": [item]}

    return each(call.body["ItemIds"], one)


def attachment(call):
    def one(name):
        id, _, place = name["Id"].rpartition("#")
        message = _finder(call)({"Id": id})
        file = message.attachments[int(place)]
        shown = _file(message, place, file)
        if file.type == "message/rfc822":
            return {"Attachments": [shown | {"Item": {"MimeContent": _content(file.data)}}]}
        return {"Attachments": [shown | {"Content": to_base64(file.data)}]}

    return each(call.body["AttachmentIds"], one)


def create(call):
    mailbox, place = call.mailbox, named(call, call.body["SavedItemFolderId"])

    def one(item):
        letter = Letter(b64decode(item["MimeContent"]["Value"], validate=True))
        message = editing.new_draft(mailbox, place, letter)
        if call.body["MessageDisposition"] == "SaveOnly":
            return {"Items": [_id(message)]}
        assert place is mailbox.known["sentitems"]
        sending.send_new(call.request, mailbox, message)
        return {"Items": []}

    return each(call.body["Items"], one)


def update(call):
    known = _finder(call)
    assert call.body["SendCalendarInvitationsOrCancellations"] == "SendToNone"

    def one(change):
        message = known(change["ItemId"])
        if change["ItemId"]["ChangeKey"] != change_key(message):
            fail("ErrorIrresolvableConflict", "The change key does not match.")
        for uri, value in updates(change).items():
            if uri == "0x1081":
                message.extended[LAST_VERB] = value
            elif uri == "item:Flag":
                status = next(key for key in FLAGS if FLAGS[key] == value["FlagStatus"])
                message.properties["flag"] = {"flagStatus": status}
            elif uri == "item:Categories":
                message.properties["categories"] = value or []
            else:
                message.properties[{"message:IsRead": "isRead"}[uri]] = value
        return {"Items": [_id(call.mailbox.touch(message))]}

    return each(call.body["ItemChanges"], one)


def move(call):
    known = _finder(call)

    def one(name):
        message = known(name)
        call.mailbox.move(message, named(call, call.body["ToFolderId"], "ErrorToFolderNotFound"))
        return {"Items": [_id(message)]}

    return each(call.body["ItemIds"], one)


def delete(call):
    assert call.body["DeleteType"] == "HardDelete" and call.body["SuppressReadReceipts"]
    known = _finder(call)
    return each(call.body["ItemIds"], lambda name: call.mailbox.remove(known(name)))
