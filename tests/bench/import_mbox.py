"""Imports a generated mbox, has Python's mailbox module read it, and prints a table.

It exits with 1 if corr takes 100 MB of memory or more, or is less than five times as fast.
The temporary folder (TMPDIR) needs room for twice the file.
"""

import argparse
import base64
import json
import mailbox
import os
import random
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from corr import BINARY
from tables import judged, table

MOST_MEGABYTES = 100
LEAST_RATIO = 5
WORDS = "the plan for our spring workshop needs a room and an invoice From Monday on".split()


def generate(path: Path, size: int) -> int:
    """Writes mail as Takeout does, one message in ten with a file, and returns their number."""
    chance = random.Random(1)
    prose = [" ".join(chance.choices(WORDS, k=chance.randint(50, 1500))) for _ in range(100)]
    texts = [textwrap.fill(f"Hello, {text}", 76).replace("\nFrom ", "\n>From ") for text in prose]
    files = [base64.encodebytes(chance.randbytes(n * 10_000)).decode() for n in range(1, 20)]
    hops = "Received: from relay.example.org by mx.example.org with ESMTPS id 1\n" * 12
    count = 0
    with path.open("wb") as out:
        while out.tell() < size:
            when = time.gmtime(1_400_000_000 + chance.randrange(300_000_000))
            parts = [f"Content-Type: text/plain\n\n{chance.choice(texts)}\n"]
            if count % 10 == 0:
                kind = "Content-Type: application/pdf\nContent-Transfer-Encoding: base64"
                parts.append(f"{kind}\n\n{chance.choice(files)}")
            body = "--b\n".join(parts)
            out.write(
                f"From {count}@xxx {time.strftime('%a %b %d %X +0000 %Y', when)}\n"
                f"X-Gmail-Labels: Inbox,Opened,Project {count % 20}\n{hops}"
                f"From: Sender <s{count % 500}@example.org>\nTo: robin@example.org\n"
                f"Subject: Message {count}.\nMessage-ID: <{count}@example.org>\n"
                f"Date: {time.strftime('%a, %d %b %Y %X +0000', when)}\n"
                "Content-Type: multipart/mixed; boundary=b\n\n"
                f"--b\n{body}--b--\n\n".encode()
            )
            count += 1
        out.flush()
        os.fsync(out.fileno())
    return count


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def copy(source: Path) -> None:
    """The disk's floor: an import cannot be faster than a durable copy."""
    with tempfile.TemporaryFile(dir=source.parent) as out, source.open("rb") as file:
        shutil.copyfileobj(file, out, 1 << 20)
        out.flush()
        os.fsync(out.fileno())


def peak_megabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e6


def measure(binary: Path, home: Path, size: int) -> int:
    def corr(*args: str) -> dict[str, Any]:
        env = {"HOME": str(home), "CORR_HOME": str(home / "corr")}
        done = subprocess.run([binary, *args, "--json"], env=env, capture_output=True, check=True)
        return dict(json.loads(done.stdout))

    path, maildir = home / "all.mbox", home / "mail"
    count = generate(path, size)
    maildir.mkdir()
    floor, _ = timed(lambda: copy(path))
    try:
        account = ("--address", "robin@example.org", "--maildir", str(maildir), "--approve")
        corr("account", "add", "bench", *account)
        ours, answer = timed(lambda: corr("import", "scan", str(path), "--approve-read"))
        memory = peak_megabytes(corr("daemon", "status")["pid"])
        searches = {}
        for query in ("", "from:s7@", 'subject:"Message 7."', "nowhere"):
            whole, start = f"in:imported {query}".strip(), time.perf_counter()
            corr("mail", "search", whole)
            searches[whole] = time.perf_counter() - start
    finally:
        corr("daemon", "stop")
    theirs, read = timed(lambda: sum(1 for _ in mailbox.mbox(path, create=False)))
    split, _ = timed(lambda: len(mailbox.mbox(path, create=False)))
    if not count == read == answer["items"][0]["messages"]:
        sys.exit(f"{count} messages were written, Python read {read}, and corr said {answer}")

    print(f"{path.stat().st_size / 1e6:,.0f} MB, {count:,} messages.\n")
    rows = {
        "`corr import scan`": ours,
        "Python's `mailbox`, reading every message": theirs,
        "Python's `mailbox`, only counting them": split,
        "A copy with fsync": floor,
    } | {f"First page of `{query}`": took for query, took in searches.items()}
    lines = [[name, f"{seconds:.2f}", f"{seconds / ours:.2f}"] for name, seconds in rows.items()]
    lines[0][1] = judged(lines[0][1], theirs < LEAST_RATIO * ours)
    lines.append(["The daemon's peak", judged(f"{memory:.0f} MB", memory >= MOST_MEGABYTES), ""])
    return table(["import", "seconds", "against the import"], lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        return measure(BINARY, Path(home), arguments.megabytes * 1_000_000)


if __name__ == "__main__":
    sys.exit(main())
