"""All that one test's vendors know: people, tokens, traffic and the faults to come."""

import importlib
import re
import secrets
import threading
import traceback
from dataclasses import dataclass, field

from services import SERVICES
from web import Refused, reply


class Cut(Exception):
    """The connection ends without an answer."""


@dataclass
class User:
    world: "World"
    address: str
    _states: dict = field(default_factory=dict)

    def state(self, kind):
        """This person's `kind(user)`, made when first needed."""
        if kind not in self._states:
            self._states[kind] = kind(self)
        return self._states[kind]


@dataclass
class Token:
    user: User
    scopes: set | None  # None for a personal token, which may do all and does not expire


@dataclass
class Fault:
    kind: str
    skip: int  # how many fitting requests pass first
    times: int
    pattern: str  # searched for in "METHOD HOST/PATH?QUERY"
    struck: int = 0


class World:
    def __init__(self):
        self.lock = threading.RLock()
        self.users, self.tokens, self._states = {}, {}, {}
        self.requests, self.violations, self.fault = [], [], None

    def user(self, address):
        return self.users.setdefault(address.lower(), User(self, address.lower()))

    def state(self, kind):
        """The `kind(world)` that all people share, such as a chat workspace."""
        if kind not in self._states:
            self._states[kind] = kind(self)
        return self._states[kind]

    def issue(self, user, scopes=None):
        token = f"planted-{secrets.token_hex(16)}"
        self.tokens[token] = Token(user, scopes)
        return token

    def expire(self):
        self.tokens = {text: token for text, token in self.tokens.items() if token.scopes is None}

    def dispatch(self, request):
        """Answers a request, or one call of a batch. Faults strike either."""
        line = f"{request.method} {request.host}{request.target}"
        seen = {"line": line, "headers": request.headers, "status": 0}
        self.requests.append(seen | {"body": request.body[:65536].decode(errors="replace")})
        seen, fault = self.requests[-1], self._strike(line)
        if fault == "cut":
            raise Cut
        if fault == "expired":
            self.expire()
        status = {"throttled": 429, "unavailable": 503}.get(fault)
        response = reply({}, status, {"retry-after": "0"}) if status else self._answer(request)
        if fault == "lost_reply":
            raise Cut
        response = reply({}, 500) if fault == "failed_late" else response
        seen["status"] = response.status
        return response

    def _strike(self, line):
        fault = self.fault
        if not fault or fault.struck >= fault.times or not re.search(fault.pattern, line):
            return None
        fault.skip -= 1
        if fault.skip >= 0:
            return None
        fault.struck += 1
        return fault.kind

    def _answer(self, request):
        # `corr doctor` asks a host's front page for the time, as nobody. No API lives there.
        paths = [path for host, path, *_ in SERVICES if host == request.host]
        is_front = (request.method, request.target) == ("GET", "/") and paths and all(paths)
        if is_front and "authorization" not in request.headers:
            return reply({}, 404)
        try:
            name, contract = next(
                (name, contract)
                for host, path, name, contract in SERVICES
                if host == request.host and re.match(path, request.path)
            )
            fake = importlib.import_module(f"fakes.{name}")
            contract = contract and importlib.import_module(f"contracts.{contract}")
            try:
                self._sign_in(request, fake)
                if contract:
                    contract.check_request(request)
                response = fake.routes.handle(request)
            except Refused as refused:
                response = refused.response
            if contract:
                contract.check_response(request, response)
            return response
        except Cut:
            raise
        except Exception:
            self.violations.append(f"{request.method} {request.target}\n{traceback.format_exc()}")
            return reply({"error": {"message": "the fake has recorded a violation"}}, 501)

    def _sign_in(self, request, fake):
        """A fake without `unauthorized` takes any caller."""
        scheme, _, text = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (token := self.tokens.get(text)):
            request.user, request.scopes = token.user, token.scopes
        elif hasattr(fake, "unauthorized"):
            raise Refused(fake.unauthorized(request))
