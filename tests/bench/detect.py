"""Times `corr integrate list` and `corr --version` in turns, and prints a table.

It exits with 1 if detection takes both more than twice as long and more than 10 ms.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corr import BINARY
from tables import judged, table

RUNS = 300
PATH_FOLDERS = 20
COMMANDS = ["--version", "integrate list --json", "integrate list"]


def developer(home: Path) -> dict[str, str]:
    """The environment of someone with a long PATH and five hosts."""
    folders = [home / f"bin{number}" for number in range(PATH_FOLDERS)]
    for folder in [*folders, home / ".cursor", home / ".config/zed"]:
        folder.mkdir(parents=True)
    for program in ("claude", "codex", "code"):
        (folders[-1] / program).touch(mode=0o755)
    return {"HOME": str(home), "PATH": ":".join(map(str, folders))}


def main() -> int:
    samples: dict[str, list[float]] = {command: [] for command in COMMANDS}
    printed = {}
    with tempfile.TemporaryDirectory() as home:
        env = developer(Path(home))
        for command in COMMANDS * RUNS:
            words = [str(BINARY), *command.split()]
            start = time.perf_counter()
            printed[command] = subprocess.run(words, env=env, capture_output=True, check=True)
            samples[command].append((time.perf_counter() - start) * 1000)
    hosts = json.loads(printed[COMMANDS[1]].stdout)["items"]
    found = sum(host["detection"] == "detected" for host in hosts)
    print(f"{found} of {len(hosts)} hosts detected, with {PATH_FOLDERS} folders on PATH.\n")
    medians = [statistics.median(samples[command]) for command in COMMANDS]
    most = max(2 * medians[0], 10)
    rows = (
        [f"`corr {command}`", judged(f"{median:.2f}", median > most), f"{median / medians[0]:.2f}"]
        for command, median in zip(COMMANDS, medians, strict=True)
    )
    return table(["command", "ms", "ratio"], rows)


if __name__ == "__main__":
    sys.exit(main())
