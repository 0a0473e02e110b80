"""Mattermost's markup, and how it shows the workspace."""

import base64
import hashlib
import html
import json
import re

from fakes.mattermost.events import Events
from fakes.workspace import EVERYONE, Workspace

TYPES = {"public": "O", "private": "P", "direct": "D", "group": "G"}
CODE = r"(?ms)^ {0,3}(`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^ {0,3}\1[`~]*[ \t]*$|\Z)"
INDENTED = r"(?:\A|\n[ \t]*\n)(?:(?: {4}|\t).*\n?)+"
# A span ends with its paragraph. An escape is taken first, so that it opens none.
SPAN = r"\\([!-/:-@\[-`{-~])|(?<!`)(`+)(?!`)(?:(?!\n[ \t]*\n)[\s\S])+?(?<!`)\2(?!`)"


def identifier(kind, seed):
    return base64.b32encode(hashlib.sha256(f"{kind}{seed}".encode()).digest())[:26].decode().lower()


def words(markdown):
    """What the server looks for mentions in: all but code, with escapes and entities undone."""
    text = re.sub(INDENTED, "\n\n", re.sub(CODE, "", markdown))
    text = html.unescape(re.sub(SPAN, lambda found: found[1] or " ", text))
    for word in re.findall(r"[\w:.@-]+", re.sub(r"https?://\S+", " ", text).lower()):
        word = word.lstrip(":.-_")
        yield from (word[:end] for end in range(len(word.rstrip(".-:_")), len(word) + 1))
        if not word.startswith("@"):
            yield from re.split("[.:-]", word)


def times(created, updated=0, deleted=0):
    return {"create_at": created, "update_at": updated or created, "delete_at": deleted}


class Mattermost(Workspace):
    id = identifier("team", 0)
    defaults = (
        ("max_post_size", 16383),
        ("max_file_size", 104857600),
        ("elasticsearch", False),
        ("redirect", None),
        ("compress", False),
        ("throttled", 0),
        ("holes", ()),
        ("no_socket", False),
    )
    empty_teams = ()
    new_id = staticmethod(identifier)

    def __init__(self, world):
        super().__init__(world)
        self.events = Events()

    def markup(self, kind, value, label=None):
        if kind in ("person", "channel"):
            return f"@{value.handle}" if kind == "person" else f"~{value.name}"
        if kind == "text":
            return re.sub(r"[\\`*_\[\]]", r"\\\g<0>", value)
        form = {"wide": "@{}", "emoji": ":{}:", "bold": "**{}**", "code": "`{}`", "link": "{}"}
        return f"[{label}]({value})" if label else form[kind].format(value)

    def notifies(self, message):
        names = {word[1:] for word in words(message.raw) if word.startswith("@")}
        wide = {EVERYONE} if names & {"channel", "here", "all"} else set()
        return (names & self.people.keys()) | wide

    def is_mentioned(self, person, message):
        named = self.notifies(message) & {person.handle, EVERYONE}
        return bool(named) or not message.conversation.is_channel

    def delete(self, message):
        """A thread goes with its root."""
        super().delete(message)
        for reply in message.live_replies():
            reply.deleted = reply.updated = message.deleted

    def changed(self, what, message, reaction=None):
        place = message.conversation
        if reaction:
            event = "reaction_added" if what == "reacted" else "reaction_removed"
            data = {"reaction": json.dumps(self.show_reaction(message, *reaction))}
        else:
            event = "posted" if what == "posted" else f"post_{what}"
            data = {"post": json.dumps(self.show(message))}
        if what == "posted":
            data |= {"channel_type": TYPES[place.kind], "sender_name": f"@{message.by.handle}"}
        self.events.publish(place, event, data)

    def order_events(self, _me, do, count=1):
        self.events.order(do, count)

    def order_sockets(self, _me):
        return sum(bool(session.outbox) for session in self.events.sessions.values())

    def show_person(self, person):
        first, _, last = person.name.partition(" ")
        return times(1, deleted=int(person.kind == "deactivated")) | {
            "id": person.id,
            "username": person.handle,
            "email": person.email,
            "first_name": first,
            "last_name": last,
            "roles": "system_guest" if person.kind == "guest" else "system_user",
            "locale": "en",
            **dict.fromkeys(("auth_service", "nickname", "position"), ""),
            **({"is_bot": True} if person.kind == "bot" else {}),
        }

    def order_teams(self, _me, count):
        """The team with the channels becomes the last of so many."""
        self.empty_teams = [identifier("team", number) for number in range(1, count)]

    def show_team(self):
        empty = (
            "description",
            "email",
            "company_name",
            "allowed_domains",
            "invite_id",
            "scheme_id",
        )
        shown = {"id": self.id, "name": "example", "display_name": self.name, "type": "O"}
        shown |= {"allow_open_invite": False, "group_constrained": False}
        return times(1) | shown | dict.fromkeys(empty, "")

    def show_conversation(self, place):
        roots = [one for one in place.messages if not one.root]
        name = title = place.name
        if place.kind == "direct":
            name, title = "__".join(sorted((place.members[0].id, place.members[-1].id))), ""
        elif place.kind == "group":
            name, title = place.id, ", ".join(sorted(one.handle for one in place.members))
        return times(place.created, deleted=place.created * place.archived) | {
            "id": place.id,
            "team_id": self.id if place.is_channel else "",
            "type": TYPES[place.kind],
            "name": name,
            "display_name": title,
            "header": place.topic,
            "last_post_at": place.messages[-1].created if place.messages else 0,
            "last_root_post_at": roots[-1].created if roots else 0,
            "total_msg_count": len(place.messages),
            "total_msg_count_root": len(roots),
            "group_constrained": False,
            **dict.fromkeys(("purpose", "creator_id", "scheme_id"), ""),
        }

    def show_membership(self, place, person):
        unread = place.unread(person)
        read = [one for one in place.messages if one not in unread]
        mentions = [one for one in unread if self.is_mentioned(person, one)]
        return {
            "channel_id": place.id,
            "user_id": person.id,
            "roles": "channel_guest" if person.kind == "guest" else "channel_user",
            "last_viewed_at": place.read.get(person, 0),
            "last_update_at": place.read.get(person, place.created),
            "msg_count": len(read),
            "msg_count_root": sum(not one.root for one in read),
            "mention_count": len(mentions),
            "mention_count_root": sum(not one.root for one in mentions),
            "urgent_mention_count": 0,
            "notify_props": {"mark_unread": "all"},
            "scheme_user": person.kind != "guest",
            "scheme_admin": False,
        }

    def show_file(self, file):
        return times(file.created) | {
            "id": file.id,
            "user_id": file.by.id,
            "channel_id": file.message.conversation.id if file.message else "",
            "name": file.name,
            "extension": file.name.rpartition(".")[2],
            "size": len(file.data),
            "mime_type": file.type,
            "archived": False,
            **({"post_id": file.message.id} if file.message else {}),
        }

    def show_reaction(self, message, emoji, by, at):
        return {"user_id": by.id, "post_id": message.id, "emoji_name": emoji, "create_at": at}

    def show(self, message):
        metadata = {
            "files": [self.show_file(file) for file in message.files],
            "reactions": [self.show_reaction(message, *one) for one in message.reactions],
        }
        props = {"from_bot": "true"} if message.by.kind == "bot" else {}
        replies = (message.root or message).live_replies()
        return times(message.created, message.updated, message.deleted) | {
            "id": message.id,
            "edit_at": message.edited,
            "is_pinned": False,
            "user_id": message.by.id,
            "channel_id": message.conversation.id,
            "root_id": message.root.id if message.root else "",
            "message": "" if message.deleted else message.raw,
            "type": "system_join_channel" if message.system else "",
            "props": props | message.extra.get("props", {}),
            "reply_count": len(replies),
            "last_reply_at": replies[-1].created if replies and not message.root else 0,
            "metadata": {name: some for name, some in metadata.items() if some},
            **dict.fromkeys(("original_id", "hashtags", "pending_post_id"), ""),
            **({"file_ids": [file.id for file in message.files]} if message.files else {}),
        }
