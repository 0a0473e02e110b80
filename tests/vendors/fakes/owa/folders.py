"""Folders of mail and calendars, which are one tree here."""

from fakes.graph_calendar.items import Diary
from fakes.graph_mail.orders import folder_at
from fakes.graph_mail.store import Mailbox
from fakes.owa.wire import each, fail, kind, paged, shaped, typed


class Shares(dict):
    """From a folder of mail to those who may read it."""

    def __init__(self, _user):
        super().__init__()


def order_share(user, reader, folder=None, calendar=None):
    if folder:
        user.state(Shares).setdefault(folder_at(user.state(Mailbox), folder), []).append(reader)
    for one in user.state(Diary).calendars.values():
        one.readers += [reader] * (one.title == calendar)


def named(call, name, code="ErrorFolderNotFound"):
    """The folder of mail with this id, or inside this target."""
    name, mailbox = name.get("BaseFolderId", name), call.mailbox
    found = (mailbox.folders if kind(name) == "FolderId" else mailbox.known).get(name["Id"])
    return found if found and found.is_within(mailbox.root) else fail(code)


def _permissions(default, readers):
    rights = [
        ({"DistinguishedUser": "Default"}, default),
        ({"DistinguishedUser": "Anonymous"}, "None"),
    ]
    rights += [({"PrimarySmtpAddress": one}, "FullDetails") for one in readers]
    return [{"UserId": who, "ReadItems": right} for who, right in rights]


def _of_mail(call, folder):
    mailbox, held = call.mailbox, call.mailbox.held(folder)
    readers = call.user.state(Shares).get(folder, [])
    return "Folder", folder.id, {
        "DisplayName": folder.name,
        "ParentFolderId": {"Id": folder.parent.id},
        "FolderClass": "IPF.Note",
        "DistinguishedFolderId": next((k for k, v in mailbox.known.items() if v is folder), None),
        "TotalCount": len(held),
        "UnreadCount": sum(not one.properties["isRead"] for one in held),
        "ChildFolderCount": len(mailbox.children(folder)),
        "EffectiveRights": {"CreateContents": True},
        "PermissionSet": {"Permissions": _permissions("None", readers)},
        "0x10f4": folder.is_hidden,
    }  # fmt: skip


def _of_calendar(call, calendar):
    """One that is someone else's looks like the person's own."""
    first = call.diary.default
    return "CalendarFolder", calendar.id, {
        "DisplayName": calendar.title,
        "ParentFolderId": {"Id": call.mailbox.root.id if calendar is first else first.id},
        "FolderClass": "IPF.Appointment",
        "DistinguishedFolderId": "calendar" if calendar is first else None,
        "TotalCount": len(calendar.events),
        "UnreadCount": None,
        "ChildFolderCount": 0,
        "EffectiveRights": {"CreateContents": calendar.role != "reader"},
        "PermissionSet": {"CalendarPermissions": _permissions("TimeOnly", calendar.readers)},
        "0x10f4": None,
    }  # fmt: skip


def _shown(call, described):
    name, id, values = described
    fields = shaped(call.body["FolderShape"], lambda uri: values[uri.removeprefix("folder:")])
    return typed(name, FolderId={"Id": id}, **fields)


def find(call):
    assert "folder:PermissionSet" not in str(call.body), "a listing has no permissions"

    def below(parent):
        top = named(call, parent)
        inside = [
            one for one in call.mailbox.folders.values() if one is not top and one.is_within(top)
        ]
        found = [_of_mail(call, one) for one in inside]
        found += [_of_calendar(call, one) for one in call.diary.calendars.values()]
        return paged(call, "Folders", found, lambda one: _shown(call, one))

    return each(call.body["ParentFolderIds"], below)


def get(call):
    def one(name):
        calendar = call.diary.calendars.get(name["Id"])
        found = _of_calendar(call, calendar) if calendar else _of_mail(call, named(call, name))
        return {"Folders": [_shown(call, found)]}

    return each(call.body["FolderIds"], one)


def _check_free(is_taken):
    if is_taken:
        fail("ErrorFolderExists", "A folder with the specified name already exists.")


def _changeable(call, name):
    folder = named(call, name)
    if folder in call.mailbox.known.values():
        fail("ErrorDeleteDistinguishedFolder", "Distinguished folders cannot be changed.")
    return folder


def create(call):
    def one(new):
        name, place = new["DisplayName"], call.body["ParentFolderId"]
        if kind(new) == "CalendarFolder":
            assert place["BaseFolderId"]["Id"] == "calendar"
            _check_free(name.lower() in (c.title.lower() for c in call.diary.calendars.values()))
            made = call.diary.add(name)
        else:
            parent = named(call, place, "ErrorParentFolderNotFound")
            _check_free(call.mailbox.child(parent, name))
            made = call.mailbox.add_folder(name, parent)
            shares = call.user.state(Shares)
            shares[made] = list(shares.get(parent, []))
        return {"Folders": [typed(kind(new), FolderId={"Id": made.id})]}

    return each(call.body["Folders"], one)


def update(call):
    def one(change):
        folder, [new] = _changeable(call, change["FolderId"]), change["Updates"]
        name = new["Folder"]["DisplayName"]
        _check_free(call.mailbox.child(folder.parent, name) not in (None, folder))
        folder.name = name

    return each(call.body["FolderChanges"], one)


def move(call):
    def one(name):
        folder, parent = _changeable(call, name), named(call, call.body["ToFolderId"])
        _check_free(call.mailbox.child(parent, folder.name))
        folder.parent = parent

    return each(call.body["FolderIds"], one)


def delete(call):
    def one(name):
        _changeable(call, name).parent = call.mailbox.known["recoverableitemsdeletions"]

    return each(call.body["FolderIds"], one)
