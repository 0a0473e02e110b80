"""Times every operation on every provider that runs here, through each interface.

There are no peers and no goals: it shows where to look next. The docs' table of operations says
which there are, and those that no step covers are named below the tables.
"""

import argparse
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager

import stages
import steps
from callers import OPERATIONS, Caller, Sample
from tables import number, table

Stage = Callable[[float], AbstractContextManager[stages.Stage]]
Steps = Callable[[Caller], None]

MAIL: dict[str, Stage] = {"IMAP": stages.imap, "JMAP": stages.jmap, "Maildir": stages.maildir}
DOMAINS: dict[str, tuple[Steps, dict[str, Stage]]] = {
    "mail": (steps.mail, MAIL),
    "monitor and index": (steps.background, MAIL),
    "calendars, tasks and contacts": (
        steps.collections,
        {"Radicale": stages.radicale, "Cyrus": stages.cyrus_dav, "vdir": stages.vdir},
    ),
    "chat, on fakes": (
        steps.chat,
        {"Slack": stages.slack, "Mattermost": stages.mattermost, "Teams": stages.teams},
    ),
}
INTERFACES = ("cold", "CLI", "MCP")


def cells(stage: stages.Stage, run: Steps, runs: int) -> dict[str, str]:
    samples: dict[str, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    # The cold turn comes first, and the one after it warms the daemon up.
    for turn, interface in enumerate(["cold", "CLI", *["CLI", "MCP"] * runs]):
        with Caller(stage, interface, turn) as caller:
            run(caller)
        for operation, sample in caller.samples if turn != 1 else []:
            samples[operation][interface].append(sample)
    return {operation: cell(by_interface) for operation, by_interface in samples.items()}


def cell(samples: dict[str, list[Sample]]) -> str:
    times = (samples.get(interface) for interface in INTERFACES)
    shown = [number(statistics.median(it.ms for it in some)) if some else "–" for some in times]
    trips = statistics.median_high(sample.trips for sample in samples["CLI"])
    return " / ".join(shown) + (f" ({trips})" if trips else "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rtt", type=float, default=40, help="milliseconds")
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--only", nargs="+", help="providers, as the tables name them")
    args = parser.parse_args()
    left = [*OPERATIONS]
    for domain, (run, providers) in DOMAINS.items():
        columns = {}
        for name in filter((args.only or providers).__contains__, providers):
            with providers[name](args.rtt) as stage:
                columns[name] = cells(stage, run, args.runs)
        if not columns:
            continue
        timed = [it for it in OPERATIONS if any(it in column for column in columns.values())]
        rows = ([f"`{it}`", *(column.get(it, "") for column in columns.values())] for it in timed)
        table([domain, *columns], rows)
        left = [operation for operation in left if operation not in timed]
    if left:
        print(f"Not in these tables: {', '.join(f'`{operation}`' for operation in left)}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
