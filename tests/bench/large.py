"""Times the jobs on large things. It exits with 1 if `corr` misses a goal."""

import argparse
import random
import sys
from contextlib import ExitStack
from dataclasses import replace
from hashlib import sha256

import corpus
import servers
from corpus import WORDS, Needle
from corr import Corr, CorrCli, CorrMcp
from floor import ROW, Floor
from jobs import Peer
from mail import OURS, WARM, enter, warm_row
from planting import append, conversation, direct_imap, note
from process import hand_over
from race import measure
from servers import Rig
from tables import table

MESSAGES = 500
ACCOUNTS = 10
JOBS = {
    "save": "save a 25 MB attachment",
    "thread": "read a thread of 200",
    "list": "list the newest 25 of ten accounts",
    "folders": "list 2,000 folders",
}


def plant(rig: Rig, seed: int) -> None:
    """The subjects end in the references of their UIDs, as in the corpus."""
    rng = random.Random(seed)
    scan, data = note(f"The scan R-{MESSAGES + 1:06}"), rng.randbytes(25_000_000)
    scan.add_attachment(data, "application", "octet-stream", filename="scan.bin")
    refs = [f"R-{MESSAGES + 2 + place:06}" for place in range(200)]
    texts = [f"{' '.join(rng.choices(WORDS, k=rng.randint(15, 90)))} {ref}" for ref in refs]
    thread = conversation(f"Venue {refs[-1]}", texts, [f"p{n}@firm{n}.example" for n in range(5)])
    with direct_imap(rig) as imap:
        rig.needles["attachment"] = Needle(sha256(data).hexdigest(), uids=append(imap, [scan]))
        last = thread[-1]["Message-ID"]
        rig.needles["thread"] = Needle(last, uids=append(imap, thread), refs=refs)


def plant_folders(rig: Rig) -> None:
    refs = [f"R-{number:06}" for number in range(2000)]
    with direct_imap(rig) as imap:
        for number, ref in enumerate(refs):
            imap.create(f"Clients{number % 40}/{ref}")
    rig.needles["folders"] = Needle("", refs=refs)


def other_accounts(rig: Rig, seed: int) -> list[str]:
    """Their mail is that of the first, but older, so that the first's is the newest of all."""
    users = [f"user{number}@example.test" for number in range(1, ACCOUNTS)]
    for user in users:
        corpus.mailbox(rig.dir / "mail" / user / "Maildir", MESSAGES, seed)
    hand_over(rig.dir / "mail")
    return users


class Floors(Floor):
    """Asks all accounts before it listens to any."""

    def __init__(self, rig: Rig, users: list[str]) -> None:
        super().__init__(rig)
        self.others = [Floor(replace(rig, user=user)) for user in users]

    def do_list(self, limit: int) -> str:
        for other in self.others:
            other.ask(f"FETCH {other.exists - limit + 1}:* {ROW}")
        newest = super().do_list(limit)
        for other in self.others:
            other.hear(1)
        return newest


def with_accounts(stack: ExitStack, rig: Rig, users: list[str]) -> dict[str, Peer]:
    """No peer lists several accounts in one call."""
    ours: list[Corr] = [stack.enter_context(kind(rig)) for kind in (CorrCli, CorrMcp)]
    for corr in ours:
        for number, user in enumerate(users):
            corr.add_account(f"other{number}", user)
    return {"floor": stack.enter_context(Floors(rig, users)), **dict(zip(OURS, ours, strict=True))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rtt", type=float, nargs="+", default=[0, 40, 150], help="milliseconds")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=[*JOBS])
    args = parser.parse_args()
    rows = []
    with servers.up(MESSAGES, args.seed) as direct:
        plant(direct, args.seed)
        direct.needles["newest"] = Needle("", refs=direct.needles["thread"].refs[-1:])
        users = other_accounts(direct, args.seed)
        for job in args.jobs:
            if job == "folders":
                plant_folders(direct)
            for rtt in args.rtt:
                with ExitStack() as stack:
                    rig = stack.enter_context(servers.delayed(rtt, direct))[0]
                    is_ten = job == "list"
                    peers = with_accounts(stack, rig, users) if is_ten else enter(stack, rig, WARM)
                    rows.append([JOBS[job], f"{rtt:g}", *warm_row(measure(peers, job, args.runs))])
    return table(["ms (round trips)", "delay", "goal", *WARM], rows)


if __name__ == "__main__":
    sys.exit(main())
