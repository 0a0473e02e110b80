"""Fifty clients, half of them over MCP, call one daemon at the same moment, again and again.

The run has eleven spells. In every second one, ten more callers wait for an account whose server
has stalled. It exits with 1 for any wrong or failed answer, or for a ratio above its bound.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import servers
from corr import BINARY, Corr
from crowd_client import Member
from delay import Link
from jobs import WrongAnswer
from tables import judged, table

CLIENTS, ACCOUNTS, WAITERS, SPELLS = 50, 5, 10, 11
MOST_GROWTH, MOST_SLOWING = 1.2, 1.25


@dataclass
class Spell:
    call_ms: list[float] = field(default_factory=list)
    heap_kb: list[float] = field(default_factory=list)
    descriptors: list[float] = field(default_factory=list)

    def sample(self, pid: int) -> None:
        status, open_files = Path(f"/proc/{pid}/status").read_text(), Path(f"/proc/{pid}/fd")
        self.heap_kb.append(int(re.findall(r"RssAnon:\s*(\d+)", status)[0]))
        # Only root may list the daemon's. Since Linux 6.2, the folder's size is their number.
        self.descriptors.append(open_files.stat().st_size or len(os.listdir(open_files)))


def join(corr: Corr, stack: ExitStack) -> list[Member]:
    names = [f"team{number}" for number in range(ACCOUNTS)]
    for name in names:
        corr.add_account(name, f"{name}@example.test")
        (corr.home / name).mkdir()
        corr.run("account", "connect", name, "--vdir", corr.home / name, "--approve")
        corr.run("tasklist", "create", "Tasks", "--account", name, "--approve")
    members = [
        stack.enter_context(closing(Member(corr, number, names[number % ACCOUNTS])))
        for number in range(CLIENTS)
    ]
    for member in members:
        corr.run("task", "add", member.mark, "--account", member.account)
    return members


@contextmanager
def stall(corr: Corr, link: Link) -> Iterator[None]:
    """The account's connection is warm when its server falls silent."""
    command = ["mail", "list", "--account", "rig"]
    corr.run(*command)
    link.rtt, calm, nowhere = 3600, link.rtt, subprocess.DEVNULL
    waiters = [
        subprocess.Popen([BINARY, *command], env=corr.env, stdout=nowhere, stderr=nowhere)
        for _ in range(WAITERS)
    ]
    try:
        yield
        if any(waiter.poll() == 0 for waiter in waiters):
            raise WrongAnswer("a stalled server has answered")
    finally:
        for waiter in waiters:
            waiter.kill()
            waiter.wait()
        link.rtt = calm


def play(
    corr: Corr, link: Link, members: Sequence[Member], seconds: float, pause: float
) -> tuple[list[Spell], list[BaseException]]:
    def timed(member: Member, turn: int) -> float:
        began = time.perf_counter()
        member.step(turn)()
        return (time.perf_counter() - began) * 1000

    spells, turn = [Spell() for _ in range(SPELLS)], 0
    faults: list[BaseException] = []
    pid = corr.json("daemon", "status")["pid"]
    with ThreadPoolExecutor(len(members)) as pool:
        for number, spell in enumerate(spells):
            end = time.monotonic() + seconds / SPELLS
            with stall(corr, link) if number % 2 else nullcontext():
                while (began := time.monotonic()) < end:
                    turn += 1
                    for call in [pool.submit(timed, member, turn) for member in members]:
                        if fault := call.exception():
                            faults.append(fault)
                        else:
                            spell.call_ms.append(call.result())
                    time.sleep(max(0, began + pause - time.monotonic()))
                    spell.sample(pid)
    return spells, faults


def report(spells: Sequence[Spell], faults: int) -> bool:
    """Whether every ratio is within its bound. The first two spells warm the daemon up."""
    early, late, median = spells[2], spells[-1], statistics.median
    calm, stalled = ([ms for one in spells[first::2] for ms in one.call_ms] for first in (2, 1))
    rows = [
        ("heap in KB, early and late", early.heap_kb, late.heap_kb, MOST_GROWTH),
        ("descriptors, early and late", early.descriptors, late.descriptors, MOST_GROWTH),
        ("ms a call, without and with the stall", calm, stalled, MOST_SLOWING),
    ]
    calls = sum(len(spell.call_ms) for spell in spells)
    print(f"{calls:,} calls, of which {faults} were wrong or failed.\n")
    lines = []
    for name, first, second, bound in rows:
        one, other = median(first), median(second)
        ratio = judged(f"{other / one:.2f}", other > bound * one)
        lines.append([name, f"{one:,.0f}", f"{other:,.0f}", ratio, str(bound)])
    return not table(["median of", "first", "second", "ratio", "bound"], lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--pause", type=float, default=3, help="seconds between a client's calls")
    parser.add_argument("--answers-only", action="store_true", help="let no ratio fail the run")
    args = parser.parse_args()
    with ExitStack() as stack:
        rig = stack.enter_context(servers.up())
        # Only the first account is reached through the link.
        (slow,) = stack.enter_context(servers.delayed(1, rig))
        corr = stack.enter_context(closing(Corr(slow)))
        corr.rig = rig
        assert slow.link
        members = join(corr, stack)
        spells, faults = play(corr, slow.link, members, args.seconds, args.pause)
        for fault in faults[:20]:
            print(repr(fault), file=sys.stderr)
        for member in members:
            member.check_server()
    is_within = report(spells, len(faults))
    return int(bool(faults) or not (is_within or args.answers_only))


if __name__ == "__main__":
    sys.exit(main())
