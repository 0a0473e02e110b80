"""Times searches for fresh terms with corr's index, beside the peers and notmuch, at no delay.

It exits with 1 if `corr` on IMAP is not twenty times as fast as the fastest peer.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import servers
from corr import CorrCli, CorrMaildir, CorrMcp
from floor import Floor
from mail import JOBS, PEERS, Kinds, enter
from peers import Program, output_of
from race import cell, fastest, measure
from servers import Rig
from tables import number, table


def install() -> None:
    """notmuch is not on conda-forge, so it comes from Debian."""
    if not shutil.which("notmuch"):
        command = "apt-get install -qqy --no-install-recommends notmuch".split()
        subprocess.run(["sudo", *command] if os.geteuid() else command, check=True)


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


class CorrIndexed(CorrCli):
    """The server still confirms every match. Without a keyring, the key is the password's."""

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.build_s = seconds_of(lambda: self.run("index", "enable"))
        status = Path(f"/proc/{self.json('daemon', 'status')['pid']}/status").read_text()
        self.peak_mb = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024

    def costs(self) -> dict[str, float]:
        size = self.json("index", "status")["items"][0]["bytes"]
        return {"build_s": self.build_s, "peak_mb": self.peak_mb, "index_mb": size / 2**20}


class CorrIndexedMcp(CorrMcp):
    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.run("index", "enable")


class CorrIndexedMaildir(CorrIndexed, CorrMaildir):
    pass


class Notmuch(Program):
    """It reads Dovecot's files, and answers from its index alone, as of its last `notmuch new`."""

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        # By default it would put its index among the mail, and rename files to match its tags.
        self.index = self.home / "index"
        self.index.mkdir()
        (self.home / ".notmuch-config").write_text(
            f"[database]\npath={self.index}\nmail_root={rig.dir}/mail/{rig.user}/Maildir\n"
            "[maildir]\nsynchronize_flags=false\n"
        )
        quiet = subprocess.DEVNULL
        self.build_s = seconds_of(
            lambda: subprocess.run(
                ["notmuch", "new"], env=self.env, stdout=quiet, stderr=quiet, check=True
            )
        )

    def do_search(self, field: str, term: str) -> str:
        command = ["notmuch", "search", "--format=json", "--limit=25", f"{field}:{term}"]
        return output_of(command, self.env)

    def costs(self) -> dict[str, float]:
        size = sum(file.stat().st_size for file in self.index.rglob("*") if file.is_file())
        return {"build_s": self.build_s, "index_mb": size / 2**20}


OURS: Kinds = {"corr CLI": CorrIndexed, "corr MCP": CorrIndexedMcp}
ON_DISK: Kinds = {"corr on Maildir": CorrIndexedMaildir, "notmuch": Notmuch}
COSTS = {"build_s": "seconds to build", "peak_mb": "peak MiB meanwhile", "index_mb": "MiB on disk"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with ExitStack() as stack:
        rig = stack.enter_context(servers.up(args.messages, args.seed, fresh=args.runs + 1))
        with Floor(rig) as first:  # Dovecot builds its caches for whoever asks first
            first.commands('SEARCH OR FROM "none" SUBJECT "none"')
        peers, indexed = enter(stack, rig, PEERS), enter(stack, rig, {**OURS, **ON_DISK})
        rows = []
        for job in ("search_from", "search_body"):
            # Apart, or the peers' slow turns would use up the time for the others'.
            peer = fastest(measure(peers, job, args.runs), *PEERS)
            assert peer is not None, "every peer failed"
            medians, goal = measure(indexed, job, args.runs), peer / 20
            cells = [cell(medians, name, goal=goal if name in OURS else None) for name in indexed]
            rows.append([JOBS[job], number(peer), number(goal), *cells])
        builders = ["corr CLI", *ON_DISK]
        costs = measure({name: indexed[name] for name in builders}, "costs", 0)
    is_missed = table(["ms with an index", "fastest peer", "goal", *indexed], rows)
    table(
        ["cost of an index", *builders],
        ([title, *(cell(costs, name, key) for name in builders)] for key, title in COSTS.items()),
    )
    return is_missed


if __name__ == "__main__":
    sys.exit(main())
