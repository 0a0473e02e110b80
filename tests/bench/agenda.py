"""Times a week's agenda on Radicale.

It exits with 1 if `corr` misses a goal. An agenda must be at least twice as fast as the peer's, or
within 1.2 times the floor where the floor itself is not. Five accounts may take 1.3 times as long
as the slowest. That an unchanged account costs one request is counted by the provider's tests.
"""

import argparse
import math
import statistics
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime

import servers
from agenda_peers import Account, CaldavMcp, CorrCli, CorrMcp, Floor, Viewer
from events import START, WEEK, Calendar
from jobs import WrongAnswer
from mail import OURS
from mcp_client import McpError
from tables import judged, number, table

OTHER_ACCOUNTS, OTHER_EVENTS = 4, 500
FIVE, FIRST = "five accounts, ", "first agenda"
# Radicale takes seconds for a query of more events than this, so those are timed less often.
MANY = 2000

Medians = dict[str, float]  # in milliseconds; infinite for whoever failed or answered wrongly
Prepare = Callable[[Viewer, int], datetime]  # readies a contestant for a run; gives the week


def measure(viewers: Mapping[str, Viewer], prepare: Prepare, runs: int) -> Medians:
    """Contestants take turns, so a busy machine slows all alike."""
    samples: dict[str, list[float]] = {name: [] for name in viewers}
    medians: Medians = {}
    for run in range(runs):
        for name in [*samples]:
            try:
                got = viewers[name].agenda(prepare(viewers[name], run))
            except (WrongAnswer, McpError) as error:
                print(f"{name}: {' '.join(str(error).split())[:300]}", file=sys.stderr)
                del samples[name]
                medians[name] = math.inf
            else:
                samples[name].append(got.ms)
    return medians | {name: statistics.median(taken) for name, taken in samples.items()}


def same_week(_: Viewer, __: int) -> datetime:
    return START


def unseen_week(_: Viewer, run: int) -> datetime:
    return START + WEEK * (1 + run % 12)


def after_a_change(viewer: Viewer, _: int) -> datetime:
    calendar = viewer.accounts[0][1]
    calendar.add(weeks=0)
    # Radicale parses a new file once, which in life the upload pays for.
    Floor(viewer.accounts[0]).ask("GET", f"{calendar.path}{calendar.last}.ics")
    return START


def cold(viewer: Viewer, _: int) -> datetime:
    assert isinstance(viewer, CorrCli)
    viewer.forget()
    return START


def goal(floor: float, peer: float) -> float:
    """A peer that fails sets no mark."""
    return peer / 2 if floor <= peer / 2 < math.inf else 1.2 * floor


def cell(ms: float | None) -> str:
    return "" if ms is None else "fails" if math.isinf(ms) else number(ms)


def compare(accounts: Sequence[Account], runs: int, slow_runs: int) -> Iterator[list[str]]:
    """The first account is the slowest."""
    ours = dict(zip(OURS, (CorrCli, CorrMcp), strict=True))
    with ExitStack() as stack:
        others: dict[str, Viewer] = {"floor": Floor(accounts[0])}
        others["caldav-mcp"] = stack.enter_context(CaldavMcp(accounts[0]))
        # The floor and the peer remember nothing, so every row is the same work for them.
        rivals = measure(others, same_week, slow_runs)
    assert math.isfinite(rivals["floor"]), "the floor failed"
    with ExitStack() as stack:
        one = {name: stack.enter_context(kind(accounts[0])) for name, kind in ours.items()}
        rows = {FIRST: measure(one, cold, slow_runs)}
        rows["nothing has changed"] = measure(one, same_week, runs)
        rows["a week not yet seen"] = measure(one, unseen_week, runs)
        rows["after a change"] = measure(one, after_a_change, slow_runs)
    with ExitStack() as stack:
        five = {name: stack.enter_context(kind(*accounts)) for name, kind in ours.items()}
        rows[FIVE + FIRST] = measure(five, cold, slow_runs)
        rows[f"{FIVE}nothing has changed"] = measure(five, same_week, runs)
    for row, medians in rows.items():
        if row.startswith(FIVE):
            goals = {name: 1.3 * rows[row.removeprefix(FIVE)][name] for name in OURS}
        else:
            goals = dict.fromkeys(OURS, goal(rivals["floor"], rivals["caldav-mcp"]))
            medians = medians | rivals
        # A first agenda also finds the calendars, which the others do before they are timed.
        if row == FIRST:
            goals = {}
        shown = " / ".join(dict.fromkeys(map(cell, goals.values())))
        cells = [
            judged(cell(ms), math.isinf(ms) or ms > goals.get(name, math.inf))
            for name, ms in ((name, medians[name]) for name in OURS)
        ]
        yield [row, shown, cell(medians.get("floor")), *cells, cell(medians.get("caldav-mcp"))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[500, 10_000])
    parser.add_argument("--rtt", type=float, nargs="+", default=[0, 40, 150], help="milliseconds")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--slow-runs", type=int, default=2, help=f"above {MANY} events")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    lines: list[list[str]] = []
    with ExitStack() as stack:
        # A server for each account, as in life: one Radicale would answer them in turn.
        accounts: list[Account] = []
        for place, count in enumerate([*args.events, *[OTHER_EVENTS] * OTHER_ACCOUNTS]):
            rig = stack.enter_context(servers.up(servers={"radicale": ""}))
            accounts.append((rig, Calendar(rig, count, args.seed, first=place * 100_000 + 1)))
        with ThreadPoolExecutor(len(accounts)) as pool:  # a first answer builds Radicale's cache
            [*pool.map(lambda account: Floor(account).agenda(START), accounts)]
        for count, account in zip(args.events, accounts, strict=False):
            for rtt in args.rtt:
                rigs, calendars = zip(account, *accounts[-OTHER_ACCOUNTS:], strict=True)
                with servers.delayed(rtt, *rigs) as slow:
                    five = [*zip(slow, calendars, strict=True)]
                    rows = compare(five, args.runs, args.slow_runs if count > MANY else args.runs)
                    lines += [[job, f"{count:,}", f"{rtt:g}", *rest] for job, *rest in rows]
    return table(["ms", "events", "delay", "goal", "floor", *OURS, "caldav-mcp"], lines)


if __name__ == "__main__":
    sys.exit(main())
