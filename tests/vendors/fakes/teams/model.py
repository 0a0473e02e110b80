"""Teams' markup, and how Graph shows the workspace."""

import json
import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from html import escape, unescape
from itertools import count
from pathlib import PurePosixPath
from urllib.parse import quote

from fakes.graph_me import Profile
from fakes.workspace import EMOJI, EVERYONE, File, Workspace

TENANT = "7d1c0f3e-52a4-4c6b-9a57-0e8f3b6d2c41"
SHAREPOINT = "https://example.sharepoint.com"


def stamp(milliseconds):
    time = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=milliseconds)
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def plain(message):
    is_html = message.extra.get("type", "html") == "html"
    return unescape(re.sub("<[^>]*>", "", message.raw)) if is_html else message.raw


def identity(person):
    shown = {"id": person.id, "displayName": person.name}
    if person.kind == "bot":
        kind = {"@odata.type": "#microsoft.graph.teamworkApplicationIdentity"}
        return {"user": None, "application": shown | kind | {"applicationIdentityType": "bot"}}
    kind = {"@odata.type": "#microsoft.graph.teamworkUserIdentity", "userIdentityType": "aadUser"}
    return {"application": None, "user": shown | kind}


@dataclass(frozen=True)
class Folder:
    id: str
    drive: str
    url: str


@dataclass
class Stored:
    file: File
    folder: Folder
    readers: set = field(default_factory=set)  # besides its owner
    is_shared_widely: bool = False

    @property
    def url(self):
        return f"{self.folder.url}/{quote(self.file.name)}"


class Teams(Workspace):
    id, team = TENANT, "3f6b8a90-1d27-4e55-8c03-b94a7e215d68"
    defaults = (("empty_first", False), ("downloads", SHAREPOINT), ("shares_with_guests", True))

    def __init__(self, world):
        super().__init__(world)
        self.mentions, self.tags, self.stored = {}, count(), {}
        self.empty_teams = []

    def folder(self, place=None, owner=None):
        """A channel's, or the one for the files of a person's chats."""
        if place and place.is_channel:
            path = f"sites/example/Shared Documents/{place.name}"
            return Folder(f"F{place.id[3:11]}", "b!team", f"{SHAREPOINT}/{quote(path)}")
        path = f"personal/{owner.handle}/Documents/Microsoft Teams Chat Files"
        return Folder(f"F{owner.id[:8]}", f"b!{owner.handle}", f"{SHAREPOINT}/{quote(path)}")

    def at(self, url):
        return next((one for one in self.stored.values() if one.url == url), None)

    def keep(self, file, folder, readers=()):
        """A taken name gets a number."""
        stored, name, numbers = (
            Stored(file, folder, set(readers)),
            PurePosixPath(file.name),
            count(1),
        )
        while self.at(stored.url):
            file.name = f"{name.stem} {next(numbers)}{name.suffix}"
        self.stored[file.id] = stored
        return stored

    def post(self, conversation, by, raw, at=None, **more):
        for file in more.get("files", ()):
            if not file.url and file.id not in self.stored:
                self.keep(file, self.folder(conversation, by), conversation.members)
        return super().post(conversation, by, raw, at, **more)

    def order_keep(self, me, name, text, channel=None, by=None):
        owner, place = self.person(by) if by else me, channel and self.named(channel)
        file = self.store(owner, name, text.encode())
        return self.keep(file, self.folder(place, owner), place.members if place else ()).url

    def order_stored(self, _me):
        return [
            {"url": one.url, "text": one.file.data.decode(), "widely": one.is_shared_widely}
            | {"readers": sorted(reader.handle for reader in one.readers)}
            for one in self.stored.values()
        ]

    def new_id(self, kind, seed):
        if kind == "message":
            return str(seed)
        if kind == "person":
            return self.world.user(seed).state(Profile).id
        key = uuid.uuid5(uuid.NAMESPACE_OID, str(seed))
        ending = {"direct": "unq.gbl.spaces", "group": "thread.v2"}.get(kind, "thread.tacv2")
        return str(key) if kind == "file" else f"19:{key.hex}@{ending}"

    def markup(self, kind, value, label=None):
        if kind == "text":
            return escape(value, False).replace("\n", "<br>")
        if kind in ("person", "wide"):
            number, name = next(self.tags), value.name if kind == "person" else "Everyone"
            whole = {"conversation": {"displayName": name, "conversationIdentityType": "channel"}}
            mentioned = identity(value) if kind == "person" else whole
            self.mentions[number] = {"id": number, "mentionText": name, "mentioned": mentioned}
            return f'<at id="{number}">{escape(name)}</at>'
        if kind == "channel":
            return f'<a href="{self.link(value)}">#{escape(value.name)}</a>'
        return {
            "emoji": f'<emoji id="{value}" alt="{EMOJI.get(value)}" title="{value}"></emoji>',
            "bold": f"<strong>{escape(value)}</strong>",
            "code": f"<code>{escape(value)}</code>",
            "link": f'<a href="{escape(value)}">{escape(label or value)}</a>',
        }[kind]

    def render(self, text):
        return f"<p>{super().render(text)}</p>"

    def mentions_in(self, message):
        """A client sends its own list. An order's were noted when its text was rendered."""
        numbers = map(int, re.findall(r'<at id="(\d+)"', message.raw))
        noted = [self.mentions[number] for number in numbers if number in self.mentions]
        return message.extra.get("mentions", noted)

    def notifies(self, message):
        users = [one["mentioned"].get("user") for one in self.mentions_in(message)]
        people = [self.person_by_id(user["id"]) for user in users if user]
        is_wide = any(one["mentioned"].get("conversation") for one in self.mentions_in(message))
        return {one.handle for one in people if one} | ({EVERYONE} if is_wide else set())

    def order_about(self, me):
        return super().order_about(me) | {"team": self.team}

    def teams(self):
        return [*self.empty_teams, self.team]

    def order_teams(self, _me, count):
        """The team with the channels becomes the last of so many."""
        self.empty_teams = [f"{self.team[:-4]}{number:04}" for number in range(1, count)]

    def order_edit(self, me, message, text, raw=False):
        self.messages[message].extra.clear()
        super().order_edit(me, message, text, raw)

    def order_react(self, me, message, emoji, **how):
        super().order_react(me, message, EMOJI.get(emoji, emoji), **how)

    def link(self, place):
        return f"https://teams.microsoft.com/l/channel/{quote(place.id)}"

    def show_person(self, person):
        first, _, last = person.name.partition(" ")
        names = {"displayName": person.name, "givenName": first, "surname": last}
        return names | {"id": person.id, "mail": person.email, "userPrincipalName": person.email}

    def show_members(self, place):
        return [
            {
                "@odata.type": "#microsoft.graph.aadUserConversationMember",
                "id": f"membership-{one.id}",
                "roles": ["guest"] if one.kind == "guest" else [],
                "displayName": one.name,
                "userId": one.id,
                "email": one.email,
                "tenantId": TENANT,
            }
            for one in place.members
            if one.kind != "bot"
        ]

    def show_channel(self, place):
        return {
            "id": place.id,
            "createdDateTime": stamp(place.created),
            "displayName": place.name,
            "description": place.topic or None,
            "membershipType": "standard" if place.kind == "public" else "private",
            "isArchived": place.archived,
            "tenantId": TENANT,
            "webUrl": self.link(place),
        }

    def show_chat(self, place, me, expand):
        shown = {
            "id": place.id,
            "topic": place.name or None,
            "chatType": "oneOnOne" if place.kind == "direct" else "group",
            "createdDateTime": stamp(place.created),
            # A new message does not move it.
            "lastUpdatedDateTime": stamp(place.created),
            "tenantId": TENANT,
            "viewpoint": {
                "isHidden": False,
                "lastMessageReadDateTime": stamp(place.read.get(me, 0)),
            },
        }
        if "members" in expand:
            shown["members"] = self.show_members(place)[:25]
        if "lastMessagePreview" in expand:
            last = self.show(place.messages[-1]) if place.messages else None
            kept = ("id", "createdDateTime", "messageType", "body", "from")
            shown["lastMessagePreview"] = last and {name: last[name] for name in kept} | {
                "isDeleted": bool(last["deletedDateTime"])
            }
        return shown

    def attachments(self, message):
        found = [
            {"id": file.id, "contentType": "reference", "name": file.name}
            | {"contentUrl": file.url or self.stored[file.id].url}
            for file in message.files
        ]
        # A chat has no threads, only quotations.
        if (root := message.root) and not message.conversation.is_channel:
            quoted = {"messageId": root.id, "messagePreview": plain(root)}
            content = json.dumps(quoted | {"messageSender": identity(root.by)})
            found.append({"id": root.id, "contentType": "messageReference", "content": content})
        return found

    def show(self, message):
        place, attachments = message.conversation, self.attachments(message)
        tags = "".join(f'<attachment id="{one["id"]}"></attachment>' for one in attachments)
        kind, content = message.extra.get("type", "html"), message.raw
        if tags:
            kind, content = "html", (content if kind == "html" else escape(content)) + tags
        channel = {"teamId": self.team, "channelId": place.id}
        shown = {
            "id": message.id,
            "etag": str(message.updated),
            "replyToId": message.root.id if message.root and place.is_channel else None,
            "messageType": "message",
            "createdDateTime": stamp(message.created),
            "lastModifiedDateTime": stamp(message.updated),
            "lastEditedDateTime": stamp(message.edited) if message.edited else None,
            "deletedDateTime": stamp(message.deleted) if message.deleted else None,
            "subject": None,
            "chatId": None if place.is_channel else place.id,
            "channelIdentity": channel if place.is_channel else None,
            "importance": "normal",
            "webUrl": f"{self.link(place)}/{message.id}" if place.is_channel else None,
            "from": identity(message.by),
            "body": {"contentType": kind, "content": content},
            "attachments": attachments
            + [one for one in message.extra.get("attachments", []) if one not in attachments],
            "mentions": self.mentions_in(message),
            "reactions": [
                {"reactionType": emoji, "createdDateTime": stamp(at)}
                | {"user": {"user": {"id": by.id, "displayName": None}}}
                for emoji, by, at in message.reactions
            ],
        }
        if message.system:
            body = {"contentType": "html", "content": "<systemEventMessage/>"}
            shown |= {"messageType": "unknownFutureValue", "from": None, "body": body}
        if message.deleted:
            shown |= {"attachments": [], "mentions": [], "reactions": []}
            shown["body"] = {"contentType": "html", "content": ""}
        return shown
