"""Times every contestant on the everyday mail jobs. It exits with 1 if `corr` misses a goal."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack

import servers
from corr import CorrCli, CorrCold, CorrMaildir, CorrMcp
from floor import ColdFloor, Floor
from jobs import Peer
from peers import EmailMcp, Himalaya, McpEmailServer
from race import Medians, cell, fastest, goal_ms, measure
from servers import Rig
from tables import number, table

Kinds = Mapping[str, Callable[[Rig], Peer]]
OURS: Kinds = {"corr CLI": CorrCli, "corr MCP": CorrMcp}
PEERS: Kinds = {"himalaya": Himalaya, "mcp-email-server": McpEmailServer, "email-mcp": EmailMcp}
WARM: Kinds = {"floor": Floor, **OURS, **PEERS}
COLD: Kinds = {"cold floor": ColdFloor, "corr CLI, cold": CorrCold}
# These have no round trip to vary.
LOCAL: Kinds = {"corr on Maildir": CorrMaildir}

JOBS = {
    "list": "list the newest 25",
    "search_from": "search a rare sender",
    "search_body": "search a rare word",
    "search_common": "search a common word",
    "read": "read a reply with an attachment",
    "read_html": "read an HTML newsletter",
    "flag": "flag 50",
    "move": "move 50",
    "send": "send",
}
COLD_JOBS = ("list", "read")
LOCAL_JOBS = ("list", "search_from", "search_body", "search_common", "read", "read_html")
# A scan of more bodies than this times the disk, and goes on after its client has given up.
MANY = 100_000

Rows = list[list[str]]


def enter(stack: ExitStack, rig: Rig, kinds: Kinds) -> dict[str, Peer]:
    return {name: stack.enter_context(kind(rig)) for name, kind in kinds.items()}


def warm_row(medians: Medians, rivals: Sequence[str] = tuple(PEERS)) -> list[str]:
    goal = goal_ms(fastest(medians, "floor"), fastest(medians, *rivals))
    return [number(goal), *(cell(medians, n, goal=goal if n in OURS else None) for n in WARM)]


def cold_row(medians: Medians) -> list[str]:
    goal = goal_ms(fastest(medians, "cold floor"), fastest(medians, "himalaya"))
    ours = cell(medians, "corr CLI, cold", goal=goal)
    return [number(goal), cell(medians, "cold floor"), ours, cell(medians, "himalaya")]


def local_row(medians: Medians) -> list[str]:
    peer = fastest(medians, *PEERS)
    return [number(peer) if peer else "", *(cell(medians, name) for name in LOCAL)]


def cost_rows(costs: Medians) -> Rows:
    starts = [f["start_ms"] for name in PEERS if (f := costs.get(name)) and "start_ms" in f]
    rows = {
        "ms from start to `tools/list`": ("start_ms", min(starts) / 20),
        "tools": ("tools", 16),
        "bytes of `tools/list`": ("tools_bytes", 12_000),
        "resident MiB": ("rss_mb", 30e6 / 2**20),
    }
    return [
        [title, number(goal), *(cell(costs, n, key, goal if n in OURS else None) for n in OURS)]
        + [cell(costs, name, key) for name in PEERS]
        for title, (key, goal) in rows.items()
    ]


def compare(rig: Rig, rtt: float, args: argparse.Namespace, rows: dict[str, Rows]) -> None:
    is_huge = args.messages > MANY
    with ExitStack() as stack:
        rig = stack.enter_context(servers.delayed(rtt, rig))[0]
        warm, cold = enter(stack, rig, WARM), enter(stack, rig, COLD)
        local = {} if rtt else enter(stack, rig, LOCAL)
        floor = warm["floor"]
        assert isinstance(floor, Floor)
        for job in (job for job in args.jobs if not is_huge or job != "search_body"):
            floor.reselect()
            peers = warm | (cold if job in COLD_JOBS else {}) | (local if job in LOCAL_JOBS else {})
            if is_huge and job == "search_common":
                peers = {name: peer for name, peer in peers.items() if name not in PEERS}
            medians, label = measure(peers, job, args.runs), [JOBS[job], f"{rtt:g}"]
            rivals = [name for name in PEERS if job != "send" or peers[name].files_sent_copy]
            rows["warm"].append(label + warm_row(medians, rivals))
            if cold.keys() <= peers.keys():
                rows["cold"].append(label + cold_row(medians))
            if local and local.keys() <= peers.keys():
                rows["local"].append([JOBS[job], *local_row(medians)])
        if not rtt:
            rows["costs"] = cost_rows(measure({n: warm[n] for n in (*OURS, *PEERS)}, "costs", 2))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--rtt", type=float, nargs="+", default=[0, 40, 150], help="milliseconds")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=[*JOBS])
    args = parser.parse_args()
    rows: dict[str, Rows] = defaultdict(list)
    with servers.up(args.messages, args.seed, fresh=(args.runs + 1) * len(args.rtt)) as rig:
        with Floor(rig) as first:  # Dovecot builds its caches for whoever asks first
            first.commands('SEARCH OR FROM "none" SUBJECT "none"')
        for rtt in args.rtt:
            compare(rig, rtt, args, rows)
    order = [*JOBS.values()]
    for kind in ("warm", "cold"):
        rows[kind].sort(key=lambda row: order.index(row[0]))
    headings = {
        "warm": ["ms (round trips)", "delay", "goal", *WARM],
        "cold": ["from a stopped daemon", "delay", "goal", *COLD, "himalaya"],
        "local": ["with local data", "fastest peer", *LOCAL],
        "costs": ["cost", "goal", *OURS, *PEERS],
    }
    return any([table(headings[kind], rows[kind]) for kind in headings if rows[kind]])


if __name__ == "__main__":
    sys.exit(main())
