"""Outlook's page, and an organisation's sign-in pages on origins of their own.

Nothing here is Microsoft's markup. It has the shapes that matter: a redirect to another origin, a
password, a second factor in a frame from a third, cookies, and a script that calls with a bearer.
"""

import json
import secrets
from html import escape
from http.cookies import SimpleCookie

from web import Refused, Response, Routes, reply

routes = Routes()
IDENTITY, FACTOR = "https://id.example.org", "https://factor.example.net"
THIRD = "https://third.example.com"
CODE, NUMBER = "424242", "73"
ANY_ORIGIN = {"access-control-allow-origin": "*", "access-control-allow-headers": "authorization,*"}


class Browser:
    """What the servers remember about the browsers of one test."""

    def __init__(self, _world):
        self.pages = "passing"  # or "code", "push", "breaking", or one in `ask_password`
        self.user = None  # whom a passing page signs in
        self.password, self.form = None, {}
        self.origin = ""  # where the sign-in returns to, if not to where it began
        self.refusal, self.is_approved = 401, False
        self.cookies = {}  # to the user; codes and tickets too
        self.sessions = {}  # from the bearer to all the page's headers
        self.planted = []

    def plant(self, user=None):
        self.planted.append(f"planted-{secrets.token_hex(16)}")
        self.cookies[self.planted[-1]] = user
        return self.planted[-1]


def order_pages(user, kind="passing", origin="", refusal=401, password=None):
    """How the identity origin treats a browser without a cookie. "passing" is single sign-on."""
    state = user.world.state(Browser)
    state.pages, state.user, state.origin, state.refusal = kind, user, origin, refusal
    state.password = password


def order_approve(user):
    user.world.state(Browser).is_approved = True


def order_expire(user, cookies=False):
    user.world.expire()
    if cookies:
        user.world.state(Browser).cookies.clear()


def order_planted(user):
    return user.world.state(Browser).planted


def order_form(user):
    """What came with the right password."""
    return user.world.state(Browser).form


def order_bearers(user):
    """What only Outlook's origin may ever be sent."""
    sessions = user.world.state(Browser).sessions.values()
    return [value for session in sessions for value in session.values() if "planted-" in value]


def order_session(user):
    """The headers with which the page calls."""
    state, token = user.world.state(Browser), user.world.issue(user, scopes=set())
    state.planted.append(token)
    state.sessions[f"Bearer {token}"] = {
        "Authorization": f"Bearer {token}",
        "X-OWA-CANARY": state.plant(),
        "X-AnchorMailbox": f"SMTP:{user.address}",
        "X-OWA-SessionId": state.plant(),
    }
    return state.sessions[f"Bearer {token}"]


def authorize(request):
    """The user whose session a call to Outlook carries, whole."""
    state = request.world.state(Browser)
    session = state.sessions.get(request.headers.get("authorization"))
    if not (session and request.user):
        raise Refused(reply({}, state.refusal))
    for name, value in session.items():
        assert request.headers.get(name.lower()) == value, f"the call lacks its {name}"
    return request.user


def page(body, script=""):
    text = f"<!doctype html><link rel=icon href=data:,><body>{body}<script>{script}</script>"
    return Response(200, text.encode(), {"content-type": "text/html; charset=utf-8"})


def on_pause_key(field, action):
    """A script by which a test in front of a window learns that its keys reach the field."""
    # A click can arrive after the keys that followed it, so it must take no focus away.
    return f"""
        onkeydown = ({{ key }}) => {{ if (key == "Pause") {{ {field}.focus(); {action} }} }};
        onmousedown = (click) => {{
          click.preventDefault();
          if (document.activeElement == document.body) {field}.focus();
        }};"""


def until_approved(action):
    return f"""
        const poll = async () => await (await fetch("/approved")).json()
          ? {action} : setTimeout(poll, 200);
        poll();"""


def redirect(url, cookie=None):
    fields = {"set-cookie": f"session={cookie}; Secure; HttpOnly; Path=/; Max-Age=86400"}
    return Response(302, b"", {"location": url} | (fields if cookie else {}))


def visitor(request):
    cookie = SimpleCookie(request.headers.get("cookie", "")).get("session")
    return cookie and request.world.state(Browser).cookies.get(cookie.value)


@routes("GET", "/mail/")
def outlook(request):
    user = visitor(request)
    if request.world.state(Browser).pages == "breaking":
        return page("", "onload = () => location = 'https://nowhere.example/'")
    if not user:
        return redirect(f"{IDENTITY}/authorize?back={request.host}")
    # Decoys come first: a bearer for another origin, one that Outlook refuses and, unless the
    # pages are the quick ones, another site's frame that calls Outlook as somebody else.
    is_quick = request.world.state(Browser).pages == "passing"
    script = f"""
        const call = (url, headers) => fetch(url, {{ method: "POST", headers }}).catch(() => {{}});
        const decoy = {{ Authorization: "Bearer decoy" }};
        const own = "/owa/startupdata.ashx";
        const framed = {json.dumps(is_quick)} || new Promise((done) => onmessage = done);
        Promise.all([call("{THIRD}/owa/service.svc", decoy), call(own, decoy), framed])
          .then(() => call(own, {json.dumps(order_session(user) | {"X-Unlisted": "1"})}));"""
    frame = "" if is_quick else f"<iframe src={THIRD}/frame?back={request.host}></iframe>"
    return page(f"Loading Outlook {frame}", script)


@routes("GET", "/frame")
def foreign_frame(request):
    headers = json.dumps(order_session(request.world.user("mallory@example.com")))
    script = f"""
        fetch("https://{request.param("back")}/owa/startupdata.ashx",
          {{ method: "POST", headers: {headers} }}).then(() => parent.postMessage("", "*"));"""
    return page("", script)


@routes("POST", "/owa/startupdata.ashx")
def start_up(request):
    authorize(request)
    return reply({}, headers=ANY_ORIGIN)


@routes("OPTIONS", "/owa/startupdata.ashx")
@routes("OPTIONS", "/owa/service.svc")
@routes("POST", "/owa/service.svc")
def welcome_anybody(_request):
    return reply({}, headers=ANY_ORIGIN)


@routes("GET", "/favicon.ico")
def icon(_request):
    return Response(404)


@routes("GET", "/auth")
def come_back(request):
    state = request.world.state(Browser)
    return redirect("/mail/", state.plant(state.cookies.pop(request.param("code"))))


def signed_in(request, user):
    state = request.world.state(Browser)
    back = state.origin or request.param("back")
    return redirect(f"https://{back}/auth?code={state.plant(user)}", state.plant(user))


def back(request):
    return f"back={escape(request.param('back'))}"


@routes("GET", "/authorize")
def ask_password(request, complaint=""):
    state = request.world.state(Browser)
    if state.pages == "broken":
        return redirect(f"https://nowhere.example/?code={state.plant()}")
    if state.pages == "crowded":
        lines = "".join(f"<p>line {number}" for number in range(2, 302))
        buttons = "".join(f"<button>choice {number}</button>" for number in range(1, 102))
        return page(f"<p>{'a' * 999}bc{lines}{buttons}")
    if state.pages == "stuck":
        return page('<input name=Stuck oninput="for (;;);">')
    if state.pages == "framed":
        frames = (f"<iframe height=30 srcdoc='frame {n}'></iframe>" for n in range(2, 18))
        script = "onload = () => last.innerHTML = '<button>Loaded</button>'"
        return page("".join(frames) + "<p id=last>", script)
    if state.pages == "stalling":
        if state.is_approved:
            return signed_in(request, state.user)
        return page("", until_approved("location.reload()"))
    if user := visitor(request) or (state.pages == "passing" and state.user):
        return signed_in(request, user)
    body = f"""<h1>Sign in&#27;[2J&#x202e; to Example</h1><p>{complaint}
        <p hidden>Unseen text</p><input name=trap style="opacity: 0">
        <form method=post action="/password?{back(request)}">
        <label>Address <input name=address></label>
        <label>Password <input name=password type=password></label>
        <select name=language aria-label=Language><option>English<option>Deutsch</select>
        <label><input name=stay type=checkbox> Stay signed in</label>
        <button>Next</button></form>"""
    if complaint:
        body += """<a id=relay download href="data:,planted-file"></a>
            <script>relay.click()</script>"""
    return page(body, on_pause_key("document.forms[0].address", "document.title = 'Password'"))


@routes("POST", "/password")
def ask_factor(request):
    state, form = request.world.state(Browser), request.form()
    if form["password"] != state.password:
        return ask_password(request, "That password is wrong.")
    state.form = form
    user = request.world.user(form["address"])
    finish = json.dumps(f"/finish?{back(request)}&ticket={state.plant(user)}&code=")
    if state.pages == "push":
        script = f"""
            setTimeout(() => note.innerText = "Enter {NUMBER} in your app.", 300);
            {until_approved(f"location = {finish}")}"""
        return page("<p id=note>Sending a notification", script)
    script = f"""
        onmousedown = (click) => click.preventDefault();
        onmessage = ({{ data }}) => {{
          if (!data) return document.title = "Code";
          onmessage = null;
          location = {finish} + data;
        }};"""
    return page(f"Second factor <iframe src={FACTOR}/code width=600 height=600></iframe>", script)


@routes("GET", "/approved")
def approved(request):
    return request.world.state(Browser).is_approved


@routes("GET", "/code")
def ask_code(_request):
    form = """<form onsubmit="parent.postMessage(code.value, '*'); return false">
        <input id=code placeholder=Code required pattern=[0-9]{6}><button>Verify</button></form>"""
    return page(form, on_pause_key("code", "code.value = ''; parent.postMessage('', '*')"))


@routes("GET", "/finish")
def finish(request):
    state = request.world.state(Browser)
    if not (state.is_approved if state.pages == "push" else request.param("code") == CODE):
        return ask_password(request, "The second factor failed.")
    return signed_in(request, state.cookies.pop(request.param("ticket")))
