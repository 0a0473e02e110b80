"""Lets contestants take turns at a job, and judges corr's times against the others'."""

import statistics
import sys
from collections.abc import Mapping

from jobs import Peer, WrongAnswer
from mcp_client import McpError
from tables import judged, number

# After so much timed work a job gets no further turn, unless it has had only its warm-up.
PATIENCE_MS = 15_000

Figures = dict[str, float]
Medians = dict[str, Figures | None]  # None: it failed or answered wrongly


def measure(peers: Mapping[str, Peer], job: str, runs: int) -> Medians:
    """Medians after a warm-up. Contestants take turns, so a busy machine slows all alike."""
    samples: dict[str, list[Figures]] = {name: [] for name in peers}
    medians: Medians = {}
    for run in range(runs + 1):
        # Whoever goes first also catches up on the last turn's changes, so the order rotates.
        names = [*samples]
        for name in names[run % len(names) :] + names[: run % len(names)]:
            try:
                got = getattr(peers[name], job)()
            except NotImplementedError:
                del samples[name]
            except (WrongAnswer, McpError) as error:
                print(f"{name}, {job}: {' '.join(str(error).split())[:200]}", file=sys.stderr)
                del samples[name]
                medians[name] = None
            else:
                if job != "costs":
                    got = {"ms": got.ms, "bytes": len(got.text.encode()), "trips": got.wire.trips}
                samples[name].append(got)
        spent = sum(it.get("ms", 0) for taken in samples.values() for it in taken)
        if run and spent > PATIENCE_MS:
            break
    for name, (first, *rest) in samples.items():
        kept = rest or [first]
        medians[name] = {key: statistics.median(sample[key] for sample in kept) for key in first}
    return medians


def fastest(medians: Medians, *names: str) -> float | None:
    return min((figures["ms"] for name in names if (figures := medians.get(name))), default=None)


def goal_ms(floor: float | None, peer: float | None) -> float:
    """Twice as fast as the fastest peer that does the same work, or close to the floor."""
    assert floor is not None, "the floor failed"
    return max((peer or 0) / 2, 1.2 * floor + 5)


def cell(medians: Medians, name: str, key: str = "ms", goal: float | None = None) -> str:
    figures = medians.get(name, {})
    if figures is None:
        return judged("fails", goal is not None)
    if key not in figures:
        return ""
    shown = f"{figures[key]:,.0f}" if key == "tools" else number(figures[key])
    if key == "ms" and figures["trips"]:
        shown += f" ({figures['trips']:.0f})"
    return judged(shown, goal is not None and figures[key] > goal)
