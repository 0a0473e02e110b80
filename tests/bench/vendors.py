"""Everyday commands on a warm daemon at 40 ms round trip, through each interface.

The fakes work within these times, so the goals are round trips. It exits with 1 at a miss.
"""

import json
import statistics
import sys
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from email.utils import formatdate

from corr import BINARY
from hosted import ME, Hosted
from mcp_client import Client
from tables import judged, table

RTT_MS = 40
# More would wait for Gmail's quota.
RUNS = 4
# A job's name and goal, its command, its tool and arguments, and a word that it shows so often.
Job = tuple[str, int, list[object], str, dict[str, object], str, int]


def deliver(account: Hosted, fake: str, run: int) -> None:
    """Each run has 50 new messages, of which the list shows one half and the search the other."""
    for number in range(50):
        second = 1_600_000_000 + (run * 50 + number) * 60
        word = f"{'older' if number < 25 else 'newer'}{run}"
        head = f"From: ana@example.org\r\nSubject: {word}\r\nDate: {formatdate(second)}\r\n"
        raw = b64encode(f"{head}Message-ID: <{second}@example.org>\r\n\r\nHi.\r\n".encode())
        account.ask(
            f"{fake}.deliver", address=ME, folder="INBOX", raw=raw.decode(), received=second
        )


def mail(account: Hosted, fake: str, run: int) -> Iterator[Job]:
    deliver(account, fake, run)
    goal, query = 2 if fake == "gmail" else 1, f"subject:older{run}"
    yield "list 25", goal, ["mail", "list"], "mail_list", {}, f"newer{run}", 25
    search: dict[str, object] = {"query": query}
    yield "search 25", goal, ["mail", "search", query], "mail_search", search, f"older{run}", 25
    listed = json.loads(account.run("mail", "list", "--limit", 50, "--json"))["items"]
    ids = [message["id"] for message in listed]
    mark: dict[str, object] = {"ids": ids, "read": True}
    yield "mark 50", 1, ["mail", "mark", "--read", *ids], "mail_mark", mark, "", 0
    kept = account.ask(f"{fake}.messages", address=ME, folder="INBOX")
    if not all("\\Seen" in message["flags"] for message in kept):
        raise RuntimeError("a message was not marked")


def outlook_web(account: Hosted, fake: str, run: int) -> Iterator[Job]:
    """Its listings lack recipients and guests, so what has never been seen takes a second trip."""
    deliver(account, fake, run)
    yield "list 25 new ones", 2, ["mail", "list"], "mail_list", {}, f"newer{run}", 25
    yield "list 25", 1, ["mail", "list"], "mail_list", {}, f"newer{run}", 25
    query = f"subject:newer{run}"
    search: dict[str, object] = {"query": query}
    yield "search 25", 1, ["mail", "search", query], "mail_search", search, f"newer{run}", 25
    listed = json.loads(account.run("mail", "list", "--limit", 50, "--json"))["items"]
    ids = [message["id"] for message in listed]
    yield "read 10", 1, ["mail", "read", *ids[:10]], "mail_read", {"ids": ids[:10]}, "Hi.", 10
    mark: dict[str, object] = {"ids": ids, "read": True}
    yield "mark 50", 2, ["mail", "mark", "--read", *ids], "mail_mark", mark, "", 0
    place = account.ask("graph_calendar.find", address=ME, title="Calendar")
    event = "UID:a|SUMMARY:Standup|DTSTART:20350101T090000Z|DURATION:PT1H|RRULE:FREQ=DAILY"
    text = f"BEGIN:VCALENDAR|BEGIN:VEVENT|{event}|END:VEVENT|END:VCALENDAR|".replace("|", "\r\n")
    account.ask("graph_calendar.put", address=ME, place=place, file="a", text=text)
    week: list[object] = ["agenda", "--from", "2035-01-01"]
    for job, goal in (("a week that has changed", 2), ("a week", 1)):
        yield job, goal, week, "agenda", {"from": "2035-01-01"}, "Standup", 7


def chat(account: Hosted, fake: str, run: int) -> Iterator[Job]:
    authors, text = [f"user{number}" for number in range(25)], f"run{run}"
    channel = account.ask(f"{fake}.conversation", address=ME, name="general", members=authors)
    account.ask(f"{fake}.many", address=ME, conversation=channel, count=50, by=authors, text=text)
    read: dict[str, object] = {"conversation": "general", "limit": 50}
    command: list[object] = ["chat", "read", "general", "--limit", 50]
    yield "50 messages with names", 1, command, "chat_read", read, "User24 Example", 2


ROUTES = [
    ("Gmail", "google", "mail", "gmail", mail),
    ("Graph", "microsoft", "mail", "graph_mail", mail),
    ("Outlook Web", "outlook-web", "mail,calendar", "graph_mail", outlook_web),
    ("Slack", "slack", "chat", "slack", chat),
    ("Mattermost", "mattermost", "chat", "mattermost", chat),
    ("Teams", "microsoft", "chat,channels", "teams", chat),
]


def main() -> int:
    samples: dict[tuple[str, int], dict[str, list[tuple[float, int]]]] = defaultdict(dict)
    for route, provider, services, fake, jobs in ROUTES:
        for interface in ("CLI", "MCP"):
            with (
                Hosted(provider, services, RTT_MS) as account,
                closing(Client([BINARY, "mcp", "serve"], account.env)) as mcp,
            ):
                for run in range(RUNS + 1):
                    for job, goal, command, tool, arguments, word, count in jobs(
                        account, fake, run
                    ):
                        account.ask("counts")
                        began = time.perf_counter()
                        is_cli = interface == "CLI"
                        shown = account.run(*command) if is_cli else mcp.call(tool, **arguments)
                        sample = (
                            (time.perf_counter() - began) * 1000,
                            account.ask("counts")["trips"],
                        )
                        if word and shown.count(word) < count:
                            raise RuntimeError(f"{route}, {job}: a wrong answer:\n{shown}")
                        samples[f"{route}: {job}", goal].setdefault(interface, []).append(sample)
    rows = []
    for (job, goal), interfaces in samples.items():
        cells = []
        for _warm_up, *runs in interfaces.values():
            trips = statistics.median_high(trips for _, trips in runs)
            ms = statistics.median(ms for ms, _ in runs)
            cells.append(judged(f"{ms:.0f} ({trips})", trips > goal))
        rows.append([job, f"({goal})", *cells])
    return table(["ms (round trips)", "goal", "corr CLI", "corr MCP"], rows)


if __name__ == "__main__":
    sys.exit(main())
