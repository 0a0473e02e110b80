"""Those who can show a week's agenda: the floor, `corr` and a peer."""

import base64
import json
import re
import socket
import subprocess
from collections.abc import Sequence
from datetime import datetime

from corr import BINARY, every_page
from events import WEEK, Calendar, Occurrence
from jobs import Peer, Result, expect
from mcp_client import Client
from peers import INSTALLED, NPM, Mcp, Program, output_of
from servers import Rig

PEER = INSTALLED / "npm/node_modules/caldav-mcp"
REF = r"E-\d{6}"

Account = tuple[Rig, Calendar]


def install() -> None:
    if not PEER.exists():
        subprocess.run([*NPM, "caldav-mcp@0.10.0"], check=True)


class Viewer(Peer):
    accounts: Sequence[Account]

    def do_agenda(self, start: datetime) -> str:
        raise NotImplementedError

    def shown(self, text: str) -> list[object]:
        """Whoever does not expand a series is checked only for the right events."""
        return [*sorted({*re.findall(REF, text)})]

    def due(self, week: list[Occurrence]) -> list[object]:
        return [*sorted({ref for ref, _ in week})]

    def agenda(self, start: datetime) -> Result:
        result = self._time(lambda: self.do_agenda(start))
        week = sorted(one for _, calendar in self.accounts for one in calendar.week(start))
        shown, due = self.shown(result.text), self.due(week)
        wrong = ({*shown} ^ {*due}, len(shown))
        return expect("missing or extra, and the count", wrong, (set(), len(due)), result)


class Floor(Viewer):
    """One query on a new connection, since Radicale keeps none open."""

    def __init__(self, account: Account) -> None:
        super().__init__(account[0])
        self.accounts, self.tls = [account], self.rig.tls()

    def do_agenda(self, start: datetime) -> str:
        query = (
            '<calendar-query xmlns="urn:ietf:params:xml:ns:caldav" xmlns:d="DAV:"><d:prop>'
            '<calendar-data/></d:prop><filter><comp-filter name="VCALENDAR">'
            f'<comp-filter name="VEVENT"><time-range start="{start:%Y%m%dT%H%M%SZ}" end='
            f'"{start + WEEK:%Y%m%dT%H%M%SZ}"/></comp-filter></comp-filter>'
            "</filter></calendar-query>"
        )
        return self.ask("REPORT", self.accounts[0][1].path, query)

    def ask(self, method: str, path: str, body: str = "") -> str:
        rig = self.rig
        basic = base64.b64encode(f"{rig.user}:{rig.password}".encode()).decode()
        raw = socket.create_connection((rig.host, rig.ports["radicale"]), timeout=900)
        raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self.tls.wrap_socket(raw, server_hostname=rig.host) as tls, tls.makefile("rb") as said:
            tls.sendall(
                f"{method} {path} HTTP/1.0\r\nAuthorization: Basic {basic}\r\n"
                f"Depth: 1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            return said.read().decode()


def url(rig: Rig) -> str:
    return f"https://{rig.host}:{rig.ports['radicale']}/"


def start_caldav_mcp(peer: Mcp) -> Client:
    login = {"USERNAME": peer.rig.user, "PASSWORD": peer.rig.password}
    peer.start_node("caldav-mcp/dist/index.js", "CALDAV_", BASE_URL=url(peer.rig), **login)
    return peer.mcp


class CaldavMcp(Viewer, Mcp):
    def __init__(self, account: Account) -> None:
        super().__init__(account[0])
        self.accounts = [account]
        start_caldav_mcp(self)

    def do_agenda(self, start: datetime) -> str:
        rig, calendar = self.accounts[0]
        span = {"start": start.isoformat(), "end": (start + WEEK).isoformat()}
        return self.mcp.call("list-events", calendarUrl=url(rig) + calendar.path[1:], **span)


class CorrCli(Viewer, Program):
    """Every agenda is a new process; the daemon keeps the connections and what it has read."""

    def __init__(self, *accounts: Account) -> None:
        super().__init__(accounts[0][0])
        self.accounts = accounts
        for number, (rig, _) in enumerate(accounts):
            (secret := self.home / f"password{number}").write_text(rig.password)
            self.run(
                *("account", "add", f"rig{number}", "--address", rig.user, "--approve"),
                *("--caldav", url(rig), "--ca-file", rig.ca),
                *("--secret-command", f"cat {secret}"),
            )

    def run(self, *args: object) -> str:
        return output_of([BINARY, *args], self.env)

    def forget(self) -> None:
        """Leaves a running daemon that has not talked to the server."""
        self.run("daemon", "stop")
        self.run("account", "list")

    def do_agenda(self, start: datetime) -> str:
        return self.run("agenda", "--from", start.date(), "--to", (start + WEEK).date(), "--json")

    def shown(self, text: str) -> list[object]:
        events = json.loads(text)["items"]
        return [(re.findall(REF, event["title"])[0], event["start"][:16]) for event in events]

    def due(self, week: list[Occurrence]) -> list[object]:
        return [(ref, f"{start:%Y-%m-%dT%H:%M}".removesuffix("T00:00")) for ref, start in week]

    def close(self) -> None:
        self.run("daemon", "stop")


class CorrMcp(CorrCli, Mcp):
    """A long agenda comes in pages, and all of them are timed."""

    def __init__(self, *accounts: Account) -> None:
        super().__init__(*accounts)
        self.start(BINARY, "mcp", "serve")

    def do_agenda(self, start: datetime) -> str:
        span = {"from": f"{start.date()}", "to": f"{(start + WEEK).date()}"}
        return every_page(self.mcp, "agenda", **span)

    def shown(self, text: str) -> list[object]:
        return [*re.findall(REF, text)]

    def due(self, week: list[Occurrence]) -> list[object]:
        return [ref for ref, _ in week]

    def close(self) -> None:
        Mcp.close(self)
        CorrCli.close(self)
