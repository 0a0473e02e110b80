"""Times `--version` of corr and of himalaya in turns, and prints a table.

It exits with 1 if corr is the slower one, or larger than 30 MB.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corr import BINARY
from peers import INSTALLED
from tables import judged, table

RUNS = 500
MOST_BYTES = 30_000_000


def milliseconds(program: Path, home: str) -> float:
    start = time.perf_counter()
    subprocess.run([program, "--version"], env={"HOME": home}, capture_output=True, check=True)
    return (time.perf_counter() - start) * 1000


def main() -> int:
    ours, theirs = BINARY, INSTALLED / "conda/bin/himalaya"
    samples: dict[Path, list[float]] = {ours: [], theirs: []}
    with tempfile.TemporaryDirectory() as home:
        for run in range(RUNS):
            for program in (ours, theirs) if run % 2 else (theirs, ours):
                samples[program].append(milliseconds(program, home))
    medians = {program: statistics.median(times) for program, times in samples.items()}
    size, ratio = ours.stat().st_size, medians[ours] / medians[theirs]
    own = [judged(f"{ratio:.2f}", ratio > 1), judged(f"{size / 1e6:.1f}", size > MOST_BYTES)]
    peer = [f"{medians[theirs]:.2f}", "", f"{theirs.stat().st_size / 1e6:.1f}"]
    rows = [["`corr --version`", f"{medians[ours]:.2f}", *own], ["`himalaya --version`", *peer]]
    return table(["command", "ms", "ratio", "MB"], rows)


if __name__ == "__main__":
    sys.exit(main())
