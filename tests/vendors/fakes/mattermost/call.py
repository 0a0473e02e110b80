"""What every call to Mattermost goes through: its errors, its pages and what a test has spoiled."""

import gzip
import re
from http import HTTPStatus

from fakes.mattermost.model import Mattermost
from web import Refused, Response, Routes, reply

# The vendor's client reads JSON only from this exact type.
JSON = {"content-type": "application/json"}
LIMITS = {"x-ratelimit-limit": "101", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}


def error(status, key):
    body = {"id": key, "message": HTTPStatus(status).phrase, "request_id": "r" * 26}
    return reply(body | {"status_code": status}, status, JSON)


def fail(status, key):
    raise Refused(error(status, key))


def forbidden():
    fail(403, "api.context.permissions.app_error")


routes = Routes("/api/v4/")


def route(method, *templates, status=200):
    """Serves a handler, which takes a `Call` and the parts of the path."""

    def register(handler):
        def serve(request, **names):
            call = Call(request)
            settings = call.space.settings
            if settings["redirect"]:
                return Response(307, headers={"location": settings["redirect"]})
            if settings["throttled"]:
                settings["throttled"] -= 1
                return Response(429, b"limit exceeded\n", LIMITS | {"content-type": "text/plain"})
            if names.pop("user", "me") not in ("me", call.me.id):
                forbidden()
            call.team = names.pop("team", call.space.id)
            if call.team not in (call.space.id, *call.space.empty_teams):
                forbidden()
            answer = handler(call, **names)
            answer = answer if isinstance(answer, Response) else reply(answer, status, JSON)
            if settings["compress"] and answer.body:
                answer.body = gzip.compress(answer.body)
                answer.headers["content-encoding"] = "gzip"
            return answer

        for template in templates:
            routes(method, template)(serve)
        return handler

    return register


def valid(key):
    is_id = re.fullmatch("[a-z0-9]{26}", key)
    return key if is_id else fail(400, "api.context.invalid_url_param.app_error")


class Call:
    def __init__(self, request):
        self.request, self.param, self.json = request, request.param, request.json
        self.space, self.me = Mattermost.of(request)

    def flag(self, name):
        return self.param(name) in ("true", "1")

    def page(self, items):
        size = min(int(self.param("per_page", 60)), 200)
        return items[int(self.param("page", 0)) * size :][:size]

    def conversation(self, key):
        return self.space.visible(self.me, valid(key)) or forbidden()

    def writable(self, key):
        place = self.conversation(key)
        if place.archived:
            fail(400, "api.post.create_post.can_not_post_to_deleted.error")
        return place if self.me in place.members else forbidden()

    def message(self, key):
        found = self.space.messages.get(valid(key))
        if not found or found.deleted:
            fail(404, "app.post.get.app_error")
        self.conversation(found.conversation.id)
        return found

    def own(self, key):
        found = self.message(key)
        self.writable(found.conversation.id)
        return found if found.by is self.me else forbidden()
