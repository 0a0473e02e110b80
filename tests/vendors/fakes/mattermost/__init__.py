"""A Mattermost server with one team. `fakes.workspace` describes the orders. It adds these:

    events {do, count?}   `drop`, `repeat` or `reorder` the next events; a reordered one comes after
                          the next that is sent. `close` ends the sockets politely, `cut` does not,
                          and `restart` also forgets what a client could have resumed
    sockets               how many are open
    teams {count}         adds teams without channels, up to so many in all

Settings: `redirect` is the URL that every answer points to; `compress` gzips every answer unasked;
`throttled` counts the plain-text 429s to come; `elasticsearch` lets search page; `max_post_size`;
`max_file_size`; `holes` lists the posts that `since` leaves out; `no_socket` refuses the upgrade.
`page` does nothing, since here a short page is the last.
"""

import mimetypes
import re

from fakes.mattermost.call import error, fail, forbidden, route, routes
from fakes.mattermost.model import Mattermost
from fakes.workspace import DAYS, EMOJI
from web import Response, parts

__all__ = ["routes"]
__getattr__ = Mattermost.orders
DONE = {"status": "OK"}


def unauthorized(_request):
    return error(401, "api.context.session_expired.app_error")


@route("GET", "websocket")
def websocket(call):
    if call.space.settings["no_socket"]:
        fail(400, "api.web_socket.connect.upgrade.app_error")
    return call.space.events.connect(call.request, call.me)


route("GET", "system/ping")(lambda _call: DONE)


@route("GET", "config/client")
def configuration(call):
    """Every value is a string."""
    settings = call.space.settings
    sizes = {"MaxPostSize": settings["max_post_size"], "MaxFileSize": settings["max_file_size"]}
    rest = {"Version": "11.9.0", "SiteName": call.space.name, "EnableFileAttachments": "true"}
    return {name: str(size) for name, size in sizes.items()} | rest


def people(call, fits, channel=None):
    everyone = call.conversation(channel).members if channel else call.space.people.values()
    found = sorted(filter(fits, everyone), key=lambda one: one.handle)
    return [call.space.show_person(one) for one in found]


@route("GET", "users")
def list_people(call):
    def fits(one):
        return one.kind != "deactivated" or not call.flag("active")

    return call.page(people(call, fits, call.param("in_channel")))


@route("POST", "users/ids", "users/usernames")
def some_people(call):
    keys = call.json() or fail(400, "api.context.invalid_body_param.app_error")
    by_id = call.request.path.endswith("ids")
    return people(call, lambda one: (one.id if by_id else one.handle) in keys)


@route("POST", "users/search")
def search_people(call):
    body = call.json()
    terms = body["term"].lower().lstrip("@").split()
    if not terms:
        fail(400, "api.context.invalid_body_param.app_error")

    def fits(one):
        names = [one.handle, one.email, *one.name.lower().split()]
        is_shown = one.kind != "deactivated" or body.get("allow_inactive")
        return is_shown and all(any(term in name for name in names) for term in terms)

    return people(call, fits, body.get("in_channel_id"))[: body.get("limit", 100)]


@route("GET", "users/{key}", "users/username/{key}", "users/email/{key}")
def person(call, key):
    key = call.me.id if key == "me" else key
    found = people(call, lambda one: key in (one.id, one.handle, one.email))
    return found[0] if found else fail(404, "app.user.missing_account.const")


route("GET", "teams/{team}", "teams/name/example")(lambda call: call.space.show_team())


@route("GET", "users/{user}/teams")
def teams(call):
    main = call.space.show_team()
    return [*(main | {"id": key, "name": key} for key in call.space.empty_teams), main]


@route("GET", "users/{user}/channels", "users/{user}/teams/{team}/channels")
def joined(call):
    found = call.space.joined(call.me)
    found = [one for one in found if not one.archived or call.flag("include_deleted")]
    return [call.space.show_conversation(one) for one in found]


@route("GET", "users/{user}/teams/{team}/channels/members")
def memberships(call):
    if call.team in call.space.empty_teams:
        return []
    return [call.space.show_membership(one, call.me) for one in call.space.joined(call.me)]


route("GET", "users/{user}/channel_members")(lambda call: call.page(memberships(call)))


@route("GET", "teams/{team}/channels")
def public_channels(call):
    found = [one for one in call.space.conversations.values() if one.kind == "public"]
    return call.page([call.space.show_conversation(one) for one in found if not one.archived])


@route("GET", "channels/{key}", "teams/{team}/channels/name/{key}")
def conversation(call, key):
    found = call.space.named(key) or fail(404, "app.channel.get.existing.app_error")
    return call.space.show_conversation(call.conversation(found.id))


@route("POST", "channels/direct", "channels/group", status=201)
def open_conversation(call):
    members = list(dict.fromkeys(map(call.space.person_by_id, call.json())))
    if None in members or call.me not in members:
        fail(400, "api.context.invalid_body_param.app_error")
    kind = call.request.path.rpartition("/")[2]
    return call.space.show_conversation(call.space.open(kind, members))


@route("POST", "channels/members/{user}/view")
def view(call):
    call.conversation(call.json()["channel_id"]).read[call.me] = call.space.now()
    return DONE


@route("GET", "channels/{key}/stats")
def statistics(call, key):
    members = [one for one in call.conversation(key).members if one.kind != "deactivated"]
    guests = sum(one.kind == "guest" for one in members)
    counts = {"member_count": len(members), "guest_count": guests}
    return counts | {"channel_id": key, "pinnedpost_count": 0, "files_count": 0}


@route("GET", "channels/{key}/members")
def members(call, key):
    place = call.conversation(key)
    return [call.space.show_membership(place, one) for one in call.page(place.members)]


@route("GET", "channels/{key}/members/{member}")
def membership(call, key, member):
    place = call.conversation(key)
    found = call.me if member == "me" else call.space.person_by_id(member)
    if found not in place.members:
        fail(404, "app.channel.get_member.missing.app_error")
    return call.space.show_membership(place, found)


def post_list(call, listed, among=()):
    """`posts` is in no order, and also holds the roots of the replies."""
    roots = [one.root for one in listed if one.root]
    posts = {one.id: call.space.show(one) for one in [*listed, *roots]}
    older = [one.id for one in among if listed and one.created < listed[-1].created]
    newer = [one.id for one in among if listed and one.created > listed[0].created]
    return {
        "order": [one.id for one in listed],
        "posts": dict(sorted(posts.items())),
        "prev_post_id": "".join(older[-1:]),
        "next_post_id": "".join(newer[:1]),
        "first_inaccessible_post_time": 0,
    }


@route("GET", "channels/{key}/posts")
def history(call, key):
    place = call.conversation(key)
    if call.flag("include_deleted"):
        forbidden()
    every = [one for one in place.messages if not (one.root and call.flag("collapsedThreads"))]
    if (since := int(call.param("since", 0))) > 0:
        assert not call.request.query.keys() & {"page", "per_page", "before", "after"}
        holes = call.space.settings["holes"]
        found = [one for one in every if one.updated > since and one.id not in holes]
        return post_list(call, found[:1000][::-1])
    live = [one for one in every if not one.deleted]
    if not (key := call.param("after") or call.param("before")):
        return post_list(call, call.page(live[::-1]), live)
    if not (anchor := call.space.messages.get(key)):
        return post_list(call, [])
    if call.param("after"):
        found = call.page([one for one in live if one.created > anchor.created])[::-1]
    else:
        found = call.page([one for one in live[::-1] if one.created < anchor.created])
    return post_list(call, found, live)


@route("GET", "users/{user}/channels/{key}/posts/unread")
def around_marker(call, key):
    place = call.conversation(key)
    live = [one for one in place.live() if not (one.root and call.flag("collapsedThreads"))]
    at = sum(one.created <= place.read.get(call.me, 0) for one in live)
    before, after = (min(int(call.param(f"limit_{end}", 60)), 200) for end in ("before", "after"))
    return post_list(call, live[max(at - before, 0) : at + after][::-1], live)


@route("GET", "posts/{key}/thread")
def thread(call, key):
    """Every page starts with the post that was named."""
    first = call.message(key)
    root, is_up = first.root or first, call.param("direction") == "up"
    rest = [one for one in [root, *root.live_replies()] if one is not first]
    if call.param("fromPost") and not call.param("fromCreateAt"):
        fail(400, "api.context.invalid_body_param.app_error")
    if start := int(call.param("fromCreateAt", 0)):
        rest = [one for one in rest if (one.created < start if is_up else one.created > start)]
    rest, size = rest[::-1] if is_up else rest, int(call.param("perPage", 0))
    if size > 200:
        fail(400, "api.context.invalid_body_param.app_error")
    return post_list(call, [first, *rest[: size or None]]) | {"has_next": 0 < size < len(rest)}


@route("POST", "posts/search", "teams/{team}/posts/search")
def search(call):
    body, space = call.json(), call.space

    def is_in(message, value):
        place = message.conversation
        partners = [f"@{one.handle}" for one in place.members if place.kind == "direct"]
        return value.lstrip("~") in (space.show_conversation(place)["name"], *partners)

    operators = DAYS | {"in": is_in, "channel": is_in}
    operators["from"] = lambda message, value: message.by.handle == value.lstrip("@")
    terms = re.findall(r'(?:"[^"]*"|\S)+', body["terms"])
    if not terms:
        fail(400, "api.context.invalid_body_param.app_error")
    filters = [term for term in terms if term.partition(":")[0] in operators]
    either = [term for term in terms if term not in filters and body["is_or_search"]]
    queries = [" ".join([*filters, term]) for term in either] or [body["terms"]]
    found = {one for text in queries for one in space.search(call.me, text, operators)}
    found = [
        o for o in found if body.get("include_deleted_channels") or not o.conversation.archived
    ]
    found.sort(key=lambda one: -one.created)
    page, size = body.get("page", 0), body.get("per_page", 60)
    if space.settings["elasticsearch"]:
        found = found[page * size :][:size]
    else:
        found = [] if page else found[:100]
    return post_list(call, found) | {"matches": {}}


def checked_text(call, text):
    if len(text) > call.space.settings["max_post_size"]:
        fail(400, "model.post.is_valid.message_length.app_error")
    return text


@route("POST", "posts", status=201)
def post(call):
    """A `pending_post_id` is known for 30 seconds, and is given back only here."""
    body, space = call.json(), call.space
    place, pending = call.writable(body["channel_id"]), body.get("pending_post_id", "")
    recent = (one for one in place.live() if one.created > space.now() - 30000)
    message = next((one for one in recent if pending and one.extra.get("pending") == pending), None)
    root = space.messages.get(body.get("root_id"))
    if body.get("root_id") and (root not in place.live() or root.root):
        fail(400, "api.post.create_post.root_id.app_error")
    files = [space.files.get(key) for key in body.get("file_ids", ())]
    if len(files) > 10:
        fail(400, "model.post.is_valid.file_ids.app_error")
    files = [file for file in files if file and file.by is call.me and not file.message]
    extra = {"pending": pending, "props": body.get("props") or {}}
    text = checked_text(call, body.get("message", ""))
    message = message or space.post(place, call.me, text, root=root, files=files, extra=extra)
    return space.show(message) | {"pending_post_id": pending}


route("GET", "posts/{key}")(lambda call, key: call.space.show(call.message(key)))


@route("POST", "posts/ids")
def some_posts(call):
    found = filter(None, map(call.space.messages.get, call.json()))
    return [call.space.show(o) for o in found if call.space.visible(call.me, o.conversation.id)]


@route("PUT", "posts/{key}/patch")
def patch(call, key):
    message, body = call.own(key), call.json()
    text = checked_text(call, body.get("message", message.raw))
    if "props" in body:
        message.extra["props"] = body["props"]
    call.space.edit(message, text)
    return call.space.show(message)


@route("DELETE", "posts/{key}")
def delete(call, key):
    call.space.delete(call.own(key))
    return DONE


@route("GET", "posts/{key}/reactions")
def reactions(call, key):
    return call.space.show(call.message(key))["metadata"].get("reactions")


@route("POST", "reactions")
def react(call):
    body = call.json()
    message = call.message(body["post_id"])
    call.writable(message.conversation.id)
    if body["user_id"] != call.me.id:
        forbidden()
    if body["emoji_name"] not in EMOJI:
        fail(404, "app.emoji.get_by_name.no_result")
    call.space.react(message, call.me, body["emoji_name"])
    return body | {"create_at": message.updated}


@route("DELETE", "users/{user}/posts/{key}/reactions/{emoji}")
def unreact(call, key, emoji):
    call.space.react(call.message(key), call.me, emoji, remove=True)
    return DONE


@route("POST", "files", status=201)
def upload(call):
    request, channel, files = call.request, call.param("channel_id"), []
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        for fields, data in parts(request):
            names = dict(re.findall(r'(\w+)="([^"]*)"', fields["content-disposition"]))
            channel = data.decode() if names["name"] == "channel_id" else channel
            files += [(names["filename"], data)] if "filename" in names else []
    else:
        files = [(request.query["filename"][0], request.body)]
    call.writable(channel or "")
    if any(len(data) > call.space.settings["max_file_size"] for _, data in files):
        fail(413, "api.file.upload_file.too_large_detailed.app_error")
    stored = [
        call.space.store(call.me, name, data, mimetypes.guess_type(name)[0] or "")
        for name, data in files
    ]
    return {"file_infos": [call.space.show_file(file) for file in stored], "client_ids": []}


def readable(call, key):
    file = call.space.files.get(key) or fail(404, "app.file_info.get.app_error")
    if file.message:
        call.message(file.message.id)
    return file if file.message or file.by is call.me else forbidden()


route("GET", "files/{key}/info")(lambda call, key: call.space.show_file(readable(call, key)))


@route("GET", "posts/{key}/files/info")
def files_of(call, key):
    return [call.space.show_file(file) for file in call.message(key).files]


@route("GET", "files/{key}")
def download(call, key):
    file = readable(call, key)
    return Response(200, file.data, {"content-type": file.type or "application/octet-stream"})
