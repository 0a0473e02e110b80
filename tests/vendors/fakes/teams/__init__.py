"""Teams' chats and one team's channels, on Graph. `fakes.workspace` describes the orders.

A `thread` in a chat is a quotation. A file is a link into `fakes.drives`. The setting
`empty_first` starts each list with an empty page.
"""

import re

from fakes import graph
from fakes.graph_me import Profile
from fakes.teams.model import TENANT, Teams, plain, stamp
from fakes.workspace import day
from web import Response, Routes, reply

routes, unauthorized = Routes("/v1.0/"), graph.unauthorized
__getattr__ = Teams.orders

CHAT = ("chats/{key}", "me/chats/{key}", "users/{user}/chats/{key}")
CHANNEL = ("teams/{team}/channels/{key}",)
MESSAGE = [f"{place}/messages/{{message}}" for place in CHAT + CHANNEL]
MESSAGE.append(f"{CHANNEL[0]}/messages/{{root}}/replies/{{message}}")
# The scopes that suffice in a chat, and those in a channel.
LIST = "Chat.ReadBasic Chat.Read Chat.ReadWrite", "Channel.ReadBasic.All"
MEMBERS = LIST[0] + " ChatMember.Read", "ChannelMember.Read.All"
READ = "Chat.Read Chat.ReadWrite", "ChannelMessage.Read.All"
SEND = "ChatMessage.Send Chat.ReadWrite", "ChannelMessage.Send"
CHANGE = "Chat.ReadWrite", "ChannelMessage.ReadWrite"
TEAMS = ("Team.ReadBasic.All",) * 2
PEOPLE = ("User.ReadBasic.All User.Read.All",) * 2
MOST_BYTES = 100 * 1024


def missing():
    graph.refuse(404, "NotFound", "NotFound")


def bad(message):
    graph.refuse(400, "BadRequest", message)


class Call:
    """Finds the conversation and the message that the path names."""

    def __init__(self, request, user=None, team=None, key=None, root=None, message=None):
        self.request, (self.space, self.me) = request, Teams.of(request)
        self.team = team
        if user not in (None, self.me.id) or team not in (None, *self.space.teams()):
            graph.refuse(403, "Forbidden", "The caller has no access.")
        if key:
            self.place = self.space.visible(self.me, key) or missing()
            if self.place.is_channel != bool(team):
                missing()
        if message:
            self.message = found = self.space.messages.get(message) or missing()
            is_misplaced = team and (found.root and found.root.id) != root
            if found.conversation is not self.place or is_misplaced:
                missing()

    def page(self, items, default=20, most=50):
        if int(self.request.param("$top", 0)) > most:
            bad(f"The limit of '{most}' for Top query has been exceeded.")
        most, empty_first = (
            min(most, self.space.settings["page"]),
            self.space.settings["empty_first"],
        )
        return graph.page(self.request, items, default, most, empty_first)

    def allow(self, *options):
        for name in self.request.query.keys() - {*options, "$skiptoken"}:
            bad(f"Query option '{name}' is not allowed.")


def route(method, templates, scopes, ending=""):
    def register(handler):
        def serve(request, **names):
            if request.user.state(Profile).personal:
                graph.refuse(403, "Forbidden", "This API is not supported for MSA accounts.")
            graph.require_scope(request, *scopes["team" in names].split(), code="Forbidden")
            answer = handler(Call(request, **names))
            return Response(204) if answer is None else answer

        for template in templates:
            routes(method, template + ending)(serve)
        return handler

    return register


@route("GET", ["organization"], ("User.Read",))
def organization(call):
    return {"value": [graph.select(call.request, {"id": TENANT, "displayName": call.space.name})]}


@route("GET", ["users"], PEOPLE)
def people(call):
    everyone = [call.space.show_person(o) for o in call.space.people.values() if o.kind != "bot"]
    found = graph.order(call.request, graph.where(call.request, everyone))
    if re.search(r"contains\(", call.request.param("$filter", "")):
        graph.refuse(400, "Request_UnsupportedQuery", "Unsupported Query.")
    if search := call.request.param("$search"):
        if call.request.headers.get("consistencylevel") != "eventual":
            graph.refuse(400, "Request_UnsupportedQuery", "ConsistencyLevel:eventual is missing.")
        terms = re.findall(r'"(\w+):([^"]*)"', search.lower())
        found = [o for o in found if any(t in graph.value_at(o, n).lower() for n, t in terms)]
    return call.page(found, 100, 999)


@routes("GET", "users/{key}")
def person(request, key):
    graph.require_scope(request, *PEOPLE[0].split(), code="Authorization_RequestDenied")
    space, _ = Teams.of(request)
    found = next((one for one in space.people.values() if key in (one.id, one.email)), None)
    return graph.select(request, space.show_person(found or missing()))


@route("GET", ["teams/{team}"], TEAMS)
def team(call):
    shown = {"id": call.space.team, "displayName": call.space.name, "tenantId": TENANT}
    return graph.select(call.request, shown)


@route("GET", ["me/joinedTeams"], TEAMS)
def teams(call):
    call.allow("$select")
    return {"value": [team(call) | {"id": key} for key in call.space.teams()]}


@route("GET", ["teams/{team}/channels"], LIST)
def channels(call):
    call.allow("$select", "$filter")
    keys = call.space.conversations if call.team == call.space.team else []
    places = (call.space.visible(call.me, key) for key in keys)
    shown = [call.space.show_channel(one) for one in places if one and one.is_channel]
    return call.page(graph.where(call.request, shown), 1000, 1000)


@route("GET", ["chats", "me/chats", "users/{user}/chats"], LIST)
def chats(call):
    call.allow("$top", "$expand", "$filter", "$orderby", "$select")
    places = [one for one in call.space.joined(call.me) if not one.is_channel]
    if order := call.request.param("$orderby"):
        if order != "lastMessagePreview/createdDateTime desc":
            bad("QueryOptions to order by this are not supported.")
        places.sort(key=lambda one: -one.messages[-1].created if one.messages else 0)
    expand = call.request.param("$expand", "")
    shown = [call.space.show_chat(one, call.me, expand) for one in places]
    return call.page(graph.where(call.request, shown))


@route("GET", CHAT + CHANNEL, LIST)
def conversation(call):
    if call.place.is_channel:
        return graph.select(call.request, call.space.show_channel(call.place))
    expand = call.request.param("$expand", "")
    return graph.select(call.request, call.space.show_chat(call.place, call.me, expand))


@route("GET", CHAT + CHANNEL, MEMBERS, "/members")
def members(call):
    return call.page(call.space.show_members(call.place), 100, 999)


@route("POST", CHAT, CHANGE, "/markChatReadForUser")
def mark_read(call):
    call.place.read[call.me] = call.space.now()


@route("GET", CHAT, READ, "/messages")
def chat_messages(call):
    """A filter is ignored unless the order names the same property."""
    call.allow("$top", "$orderby", "$filter")
    request, shown = call.request, [call.space.show(one) for one in call.place.messages]
    name, _, direction = request.param("$orderby", "lastModifiedDateTime desc").partition(" ")
    operators = {"lastModifiedDateTime": {"gt", "lt"}, "createdDateTime": {"lt"}}
    if name not in operators or direction != "desc":
        bad("QueryOptions to order by this are not supported.")
    used = set(re.findall(rf"{name} (\w+)", request.param("$filter", "")))
    if used and request.param("$orderby"):
        shown = graph.where(request, shown) if used <= operators[name] else bad("Invalid filter.")
    return call.page(sorted(shown, key=lambda one: one[name], reverse=True))


@route("GET", CHANNEL, READ, "/messages")
def channel_messages(call):
    """The thread that changed last comes first."""
    call.allow("$top", "$expand")
    roots = [one for one in call.place.messages if not one.root]
    roots.sort(key=lambda root: -max(one.updated for one in [root, *root.replies]))
    shown = [call.space.show(one) for one in roots]
    if call.request.param("$expand") == "replies":
        for root, one in zip(roots, shown, strict=True):
            one["replies"] = [call.space.show(answer) for answer in root.replies[::-1]]
            one["replies@odata.count"] = len(root.replies)
    return call.page(shown)


@route("GET", CHANNEL, READ, "/messages/{message}/replies")
def replies(call):
    call.allow("$top")
    return call.page([call.space.show(one) for one in call.message.replies[::-1]])


@route("GET", MESSAGE, READ)
def one_message(call):
    call.allow()
    return call.space.show(call.message)


def content(call, sent):
    """A mention needs both its tag in the body and its entry in the list."""
    text, kind = sent["body"].get("content"), sent["body"].get("contentType", "text")
    if call.place.archived:
        graph.refuse(403, "Forbidden", "The channel is archived.")
    if not text:
        bad("Missing body content")
    if len(text.encode()) > MOST_BYTES:
        graph.refuse(413, "RequestEntityTooLarge", "The message is too large.")
    mentions = sent.get("mentions") or []
    tags = re.findall(r"""<at id=["']?(\d+)""", text) if kind == "html" else []
    if set(map(int, tags)) != {one["id"] for one in mentions}:
        bad("The mentions and the <at> tags of the body do not match.")
    return text, {"type": kind, "mentions": mentions, "attachments": sent.get("attachments") or []}


def create(call, sent, root=None):
    text, extra = content(call, sent)
    files = []
    for link in (one for one in extra["attachments"] if one["contentType"] == "reference"):
        # Graph takes a wrong link, and Teams then shows a file that does not open.
        stored = call.space.at(link["contentUrl"])
        assert (link["id"], link["name"]) == (stored.file.id, stored.file.name)
        assert f'<attachment id="{link["id"]}">' in text and extra["type"] == "html"
        files.append(stored.file)
    message = call.space.post(call.place, call.me, text, root=root, extra=extra, files=files)
    return reply(call.space.show(message), 201)


route("POST", CHAT + CHANNEL, SEND, "/messages")(lambda call: create(call, call.request.json()))


@route("POST", CHANNEL, SEND, "/messages/{message}/replies")
def answer(call):
    return create(call, call.request.json(), call.message)


@route("POST", CHAT, SEND, "/messages/replyWithQuote")
def quote(call):
    sent = call.request.json()
    root = call.space.messages.get(sent["messageIds"][0])
    return create(call, sent["replyMessage"], root if root in call.place.live() else missing())


def own(call):
    if call.message.by is not call.me:
        graph.refuse(403, "Forbidden", "Only the sender can change a message.")
    return call.message


@route("PATCH", MESSAGE, CHANGE)
def edit(call):
    message = missing() if call.message.deleted else own(call)
    text, message.extra = content(call, call.request.json())
    call.space.edit(message, text)


@route("POST", MESSAGE, CHANGE, "/softDelete")
def delete(call):
    if call.request.path.startswith("/v1.0/chats/"):
        graph.refuse(405, "UnknownError", "A chat's message is deleted under its user.")
    if not own(call).deleted:
        call.space.delete(call.message)


@route("POST", MESSAGE, SEND, "/setReaction")
@route("POST", MESSAGE, SEND, "/unsetReaction")
def react(call):
    emoji, remove = call.request.json()["reactionType"], "/unset" in call.request.path
    if emoji.isascii():
        bad(f"Unicode '{emoji}' in the payload is not supported")
    call.space.react(missing() if call.message.deleted else call.message, call.me, emoji, remove)


def hit(space, message):
    """It has a summary and no body, and its sender looks like that of a mail."""
    place = message.conversation
    sender = {"emailAddress": {"name": message.by.name, "address": message.by.email}}
    resource = {
        "@odata.type": "microsoft.graph.chatMessage",
        "id": message.id,
        "createdDateTime": stamp(message.created),
        "lastModifiedDateTime": stamp(message.updated),
        "etag": str(message.updated),
        "chatId": place.id,
        "channelIdentity": {"channelId": place.id}
        | ({"teamId": space.team} if place.is_channel else {}),
        "from": sender,
        "webLink": f"{space.link(place)}/{message.id}",
    }
    return {"hitId": f"hit-{message.id}", "summary": plain(message)[:200], "resource": resource}


@route("POST", ["search/query"], (" ".join(READ),))
def search(call):
    (asked,), space, me = call.request.json()["requests"], call.space, call.me
    assert asked["entityTypes"] == ["chatMessage"]

    def is_named(person, value):
        return value.lower() in f"{person.name} {person.email}".lower()

    def mentions(message, value):
        people = (space.people.get(handle) for handle in space.notifies(message))
        return value.replace("-", "") in [one.id.replace("-", "") for one in people if one]

    def is_read(message):
        return message not in message.conversation.unread(me)

    def flag(test):
        return lambda message, value: bool(test(message)) == (value.lower() == "true")

    operators = {
        "from": lambda message, value: is_named(message.by, value),
        "to": lambda message, value: any(is_named(o, value) for o in message.conversation.members),
        "mentions": mentions,
        "ismentioned": flag(lambda message: mentions(message, me.id)),
        "isread": flag(is_read),
        "hasattachment": flag(lambda message: message.files),
        "sent": lambda message, value: day(message) == value[:10],
        "sent>": lambda message, value: day(message) > value[:10],
        "sent<": lambda message, value: day(message) < value[:10],
        "sent>=": lambda message, value: day(message) >= value[:10],
        "sent<=": lambda message, value: day(message) <= value[:10],
    }
    text = re.sub(r"\bsent ?([<>]=?) ?", r"sent\1:", asked["query"]["queryString"])
    found = space.search(me, text.replace(" AND ", " ").replace("NOT ", "-"), operators)
    start = asked.get("from", 0)
    end = start + min(asked.get("size", 25), space.settings["page"])
    hits = [hit(space, one) for one in found[start:end]]
    # The total counts this page only, and no hits leave the list out.
    container = {"total": len(hits), "moreResultsAvailable": end < len(found)}
    container |= {"hits": hits} if hits else {}
    return {"value": [{"searchTerms": [], "hitsContainers": [container]}]}
