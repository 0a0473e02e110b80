"""Counts what five errands cost a model: the calls, and the bytes that it writes and reads.

Each server takes the cheapest way that its tools allow, and must show every fact that the errand
needs. It exits with 1 if `corr` takes more than half of the best peer's bytes. The lower bound is
the ratio of a server that sent those facts and nothing else: no id, date or name of a tool.
"""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack

import servers
from assistants import Assistant, CorrAssistant, Cost, EmailMcpAssistant, ServerAssistant
from desk import ANSWER, Desk
from jobs import WrongAnswer
from mcp_client import McpError
from tables import judged, table

ASSISTANTS: dict[str, Callable[[Desk], Assistant]] = {
    "corr": CorrAssistant,
    "mcp-email-server and caldav-mcp": ServerAssistant,
    "email-mcp and caldav-mcp": EmailMcpAssistant,
}


def triage(desk: Desk, assistant: Assistant) -> None:
    """Reads the unread mail from people, flags two of those, and archives the newsletters."""
    assistant.triage()
    assistant.must_have_shown(*desk.senders, *desk.subjects, *desk.requests)
    desk.check_triaged()


def answer(desk: Desk, assistant: Assistant) -> None:
    assistant.answer(ANSWER)
    assistant.must_have_shown(*desk.speakers, *desk.turns)
    assistant.must_have_written(ANSWER)
    desk.check_answered()


def summarise(desk: Desk, assistant: Assistant) -> None:
    assistant.summarise()
    if not assistant.has_file(desk.report):
        assistant.must_have_shown(*desk.findings)


def book(desk: Desk, assistant: Assistant) -> None:
    """An hour tomorrow, without guests, whom the peer cannot invite."""
    assistant.book()
    desk.check_booked()


def plan(desk: Desk, assistant: Assistant) -> None:
    assistant.plan()
    assistant.must_have_shown(
        *desk.meetings, *desk.tasks, *desk.senders[-10:], *desk.subjects[-10:]
    )


ERRANDS = {
    "plan the day": plan,
    "find and answer a thread": answer,
    "summarise an attachment": summarise,
    "book a meeting": book,
    "triage an inbox": triage,
}


def costs(kind: Callable[[Desk], Assistant], seed: int, shows: bool) -> dict[str, Cost]:
    """Of each errand that it can do."""
    found = {}
    with ExitStack() as stack:
        both = {"dovecot": "", "radicale": ""}
        desk = Desk(stack.enter_context(servers.up(servers=both)), seed)
        assistant = stack.enter_context(kind(desk))
        for title, errand in ERRANDS.items():
            assistant.begin()
            try:
                errand(desk, assistant)
            except (WrongAnswer, McpError) as error:
                print(f"{type(assistant).__name__}, {title}: {error}"[:400], file=sys.stderr)
            else:
                found[title] = assistant.cost()
            if shows:
                for call, result in zip(assistant.written, assistant.read, strict=False):
                    print(f"> {call}\n{result[:20_000]}\n", file=sys.stderr)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="each call and result, on stderr")
    args = parser.parse_args()
    ours, *theirs = (costs(kind, args.seed, args.show) for kind in ASSISTANTS.values())
    rows = []
    for title in ERRANDS:
        own, rivals = ours[title], [peer[title] for peer in theirs if title in peer]
        cells = [
            f"{found[title].talk:,} ({found[title].calls})" if title in found else "fails"
            for found in (ours, *theirs)
        ]
        best = min(it.talk for it in rivals)
        whole = (own.talk + own.tools) / min(it.talk + it.tools for it in rivals)
        ratios = [judged(f"{ratio:.2f}", ratio > 0.5) for ratio in (own.talk / best, whole)]
        rows.append([title, f"{own.facts:,}", *cells, f"{own.facts / best:.2f}", *ratios])
    ratios = ["lower bound", "ratio", "with `tools/list`"]
    return table(["bytes (calls)", "facts checked", *ASSISTANTS, *ratios], rows)


if __name__ == "__main__":
    sys.exit(main())
