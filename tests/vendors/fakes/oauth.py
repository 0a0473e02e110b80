"""The authorization servers of Google, Microsoft, Todoist and TickTick.

The consent page answers at once, for the person whom `oauth.browser` has put at the browser.
"""

import base64
import hashlib
import json
import secrets
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from web import Refused, Response, Routes, reply

routes = Routes()
CLIENT_SECRET = "planted-client-secret"
IDENTITY = {"openid", "profile", "email", "offline_access"}


@dataclass
class Grant:
    vendor: str
    user: object
    asked: dict  # the query of the consent page
    scopes: list


class Desk:
    def __init__(self, _world):
        self.user, self.refusal, self.unticked, self.lifetime = None, None, [], 3599
        self.codes, self.refresh_tokens, self.answer_bytes = {}, {}, 0


def order_browser(user, refusal=None, unticked=(), lifetime=3599, answer_bytes=0):
    desk = user.world.state(Desk)
    desk.answer_bytes = answer_bytes
    desk.user, desk.refusal, desk.unticked, desk.lifetime = user, refusal, unticked, lifetime


def order_expire(user):
    user.world.expire()


def order_revoke(user):
    revoke_all(user)


def order_grants(user):
    """The scopes of each refresh token that works."""
    grants = user.world.state(Desk).refresh_tokens.values()
    return [grant.scopes for grant in grants if grant.user is user]


def revoke_all(user):
    world, desk = user.world, user.world.state(Desk)
    desk.refresh_tokens = {k: v for k, v in desk.refresh_tokens.items() if v.user is not user}
    world.tokens = {k: v for k, v in world.tokens.items() if v.user is not user}


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def refuse(error, description="", status=400):
    raise Refused(reply({"error": error, "error_description": description}, status))


def authorize(request, vendor):
    desk = request.world.state(Desk)
    asked = {name: values[-1] for name, values in request.query.items()}
    target = urlsplit(asked["redirect_uri"])
    assert asked["response_type"] == "code" and asked["client_id"] and len(asked["state"]) >= 20
    assert "client_secret" not in asked
    assert target.scheme == "http"
    assert target.hostname == ("localhost" if vendor == "microsoft" else "127.0.0.1")
    assert asked.get("code_challenge_method") == (None if vendor == "ticktick" else "S256")
    scopes = asked["scope"].split("," if vendor == "todoist" else " ")
    resources = {scope.startswith("https://outlook.") for scope in set(scopes) - IDENTITY}
    assert len(resources) == 1, "a token is for one resource"
    code = f"planted-code-{secrets.token_hex(16)}"
    desk.codes[code] = Grant(
        vendor, desk.user, asked, [s for s in scopes if s not in desk.unticked]
    )
    answer = (desk.refusal or {"code": code}) | {"state": asked["state"]}
    return Response(302, headers={"location": f"http://{target.netloc}/?{urlencode(answer)}"})


def check_client(request, grant):
    form, client = request.form(), grant.asked["client_id"]
    if grant.vendor == "ticktick":
        assert "client_secret" not in form and "code_verifier" not in form
        pair = base64.b64encode(f"{client}:{CLIENT_SECRET}".encode()).decode()
        known = request.headers.get("authorization") == f"Basic {pair}"
    else:
        allowed = {"google": [CLIENT_SECRET], "microsoft": [None], "todoist": [CLIENT_SECRET, None]}
        known = form["client_id"] == client and form.get("client_secret") in allowed[grant.vendor]
    if not known:
        refuse("invalid_client", status=401)


def token(request, vendor):
    assert not request.query
    assert request.headers["content-type"] == "application/x-www-form-urlencoded"
    desk, form = request.world.state(Desk), request.form()
    is_first = form["grant_type"] == "authorization_code"
    grant = desk.codes.pop(form["code"], None) if is_first else refreshed(desk, form, vendor)
    if not grant or grant.vendor != vendor:
        refuse("invalid_grant", "AADSTS70000: Not valid." if vendor == "microsoft" else "")
    check_client(request, grant)
    if is_first:
        assert form["redirect_uri"] == grant.asked["redirect_uri"]
    if is_first and vendor != "ticktick":
        assert 43 <= len(form["code_verifier"]) <= 128
        challenge = encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        assert challenge == grant.asked["code_challenge"]
    answer = {
        "access_token": request.world.issue(grant.user, set(grant.scopes)),
        "token_type": "Bearer",
        "expires_in": desk.lifetime,
        "scope": ("," if vendor == "todoist" else " ").join(grant.scopes),
    }
    if gives_refresh_token(grant, is_first):
        # Microsoft's are longer than an entry of Windows' Credential Manager.
        size = 1400 if vendor == "microsoft" else 16
        answer["refresh_token"] = f"planted-refresh-{secrets.token_hex(size)}"
        desk.refresh_tokens[answer["refresh_token"]] = grant
    if "openid" in grant.scopes:
        claim = "email" if vendor == "google" else "preferred_username"
        claims = encode(json.dumps({claim: grant.user.address}).encode())
        answer["id_token"] = f"e30.{claims}.planted-signature"
    padded = json.dumps(answer).encode().ljust(desk.answer_bytes)
    return Response(200, padded, {"content-type": "application/json"})


def refreshed(desk, form, vendor):
    assert form["grant_type"] == "refresh_token" and vendor != "ticktick"
    # Only Todoist ends a refresh token with its use.
    take = desk.refresh_tokens.pop if vendor == "todoist" else desk.refresh_tokens.get
    return take(form["refresh_token"], None)


def gives_refresh_token(grant, is_first):
    if grant.vendor == "google":
        return is_first and grant.asked.get("access_type") == "offline"
    # TickTick documents none, so one that comes all the same must not be kept.
    return grant.vendor != "microsoft" or "offline_access" in grant.scopes


def serve(vendor, page, endpoint):
    def on(place, method, handler):
        host, _, path = place.partition("/")

        @routes(method, f"/{path}")
        def _(request, **_names):
            assert request.host == host
            return handler(request, vendor)

    on(page, "GET", authorize)
    on(endpoint, "POST", token)


ENTRA = "login.microsoftonline.com/{tenant}/oauth2/v2.0"
serve("google", "accounts.google.com/o/oauth2/v2/auth", "oauth2.googleapis.com/token")
serve("microsoft", f"{ENTRA}/authorize", f"{ENTRA}/token")


@routes("GET", "/oauth/authorize")
def authorize_tasks(request):
    return authorize(
        request, {"app.todoist.com": "todoist", "ticktick.com": "ticktick"}[request.host]
    )


@routes("POST", "/oauth/{name}")
def token_tasks(request, name):
    vendors = {
        ("api.todoist.com", "access_token"): "todoist",
        ("ticktick.com", "token"): "ticktick",
    }
    return token(request, vendors[request.host, name])


@routes("POST", "/revoke")
def revoke(request):
    assert request.host == "oauth2.googleapis.com" and not request.query
    grant = request.world.state(Desk).refresh_tokens.get(request.form()["token"])
    if not grant:
        refuse("invalid_token")
    revoke_all(grant.user)
    return {}
