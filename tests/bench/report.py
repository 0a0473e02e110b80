"""Runs each command that stands in a comment of the performance pages, and puts what it prints
below it. Then it lists the missed goals, each with its reason, and draws the chart."""

import os
import random
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from chart import chart
from tables import markdown, rows_of

ROOT = Path(__file__).parents[2]
PAGE, OPERATIONS = ROOT / "docs/performance.md", ROOT / "docs/reference/timings.md"
CHART, CHARTED = ROOT / "docs/images/performance.svg", "mail --messages 50000 "
REASONS = tomllib.loads(Path(__file__).with_name("reasons.toml").read_text())["reason"]
BLOCK = re.compile(r"<!-- (?P<title>.+?): (?P<command>.+) -->\n(?P<text>(?s:.*?))<!-- end -->")


def replace(page: Path, title: str, text: str) -> None:
    old = page.read_text()
    block = next(it for it in BLOCK.finditer(old) if it["title"] == title)
    page.write_text(f"{old[: block.start('text')]}\n{text.strip()}\n\n{old[block.end('text') :]}")


def run(command: str, seed: int) -> str:
    """A benchmark exits with 1 when it misses a goal, but also when it breaks."""
    words = command.replace("SEED", str(seed)).split()
    print(*words, file=sys.stderr)
    done = subprocess.run(words, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if not any(rows_of(done.stdout)) or (done.returncode and "**" not in done.stdout):
        sys.exit(f"{command} failed, or missed a goal that it does not mark:\n{done.stdout}")
    return done.stdout + (f"Seed {seed}." if "SEED" in command else "")


def misses() -> Iterator[tuple[str, str, str]]:
    """The table, the job and the column of each bold cell."""
    for block in BLOCK.finditer(PAGE.read_text()):
        for row in rows_of(block["text"]) if block["command"].startswith("tests/") else []:
            job = next(iter(row.values()))
            yield from ((block["title"], job, name) for name in row if "**" in row[name])


def explained() -> str:
    grouped: dict[str, dict[str, None]] = defaultdict(dict)
    counts: dict[str, int] = defaultdict(int)
    for title, job, column in misses():
        fitting = (it["text"] for it in REASONS if re.search(it["for"], f"{title}/{job}/{column}"))
        reason = next(fitting, "Not profiled.")
        grouped[reason][job] = None
        counts[reason] += 1
    rows = (["; ".join(jobs), str(counts[reason]), reason] for reason, jobs in grouped.items())
    return markdown(["Job", "Cells", "What the profile shows"], rows)


def main() -> int:
    seed = int(os.environ.get("SEED", random.randrange(100, 10_000)))
    for page in (PAGE, OPERATIONS):
        for block in BLOCK.finditer(page.read_text()):
            command = block["command"]
            if command.startswith("tests/") and any(it in command for it in sys.argv[1:] or [""]):
                replace(page, block["title"], run(command, seed))
    replace(PAGE, "Missed goals", explained())
    charted = next(it for it in BLOCK.finditer(PAGE.read_text()) if CHARTED in it["command"])
    rows = [it for it in rows_of(charted["text"]) if it.get("delay") == "40" and "floor" in it]
    CHART.write_text(chart("50,000 messages at 40 ms round trip", rows))
    return any(misses())


if __name__ == "__main__":
    sys.exit(main())
