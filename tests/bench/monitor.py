"""Times each delivery until a raw IDLE client hears of it and until `monitor watch` prints it.

It exits with 1 if corr's median lag behind that client is above 50 ms.
"""

import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import servers
from corr import BINARY, Corr
from floor import Floor
from servers import Rig
from tables import judged, table

MESSAGES = 1000
RUNS = 40
MOST_LAG_MS = 50


def heard(lines: Iterable[bytes], word: bytes) -> tuple[float, bytes]:
    """When the next line with this word came, and the line."""
    line = next(line for line in lines if word in line)
    return time.perf_counter(), line


def deliver(rig: Rig, sender: Floor, number: int) -> None:
    header = f"From: {rig.user}\r\nSubject: Run {number}\r\nMessage-ID: <{number}@example.test>"
    message = f"{header}\r\n\r\nHello.\r\n"
    envelope = f"MAIL FROM:<{rig.user}>\r\nRCPT TO:<{rig.user}>\r\n"
    sender.replies(f"{envelope}BDAT {len(message)} LAST\r\n{message}", 3)


def measure(rig: Rig, corr: Corr, events: Iterable[bytes]) -> list[tuple[float, float]]:
    raw, sender, samples = Floor(rig), Floor(rig), []
    sender.commands("UNSELECT")
    raw.imap.sendall(b"i IDLE\r\n")
    heard(raw.imap_in, b"+ ")
    # It is not waited for: after a failure, its readers end only when the servers do.
    pool = ThreadPoolExecutor(2)
    for number in range(RUNS + 1):
        waits = pool.submit(heard, raw.imap_in, b"EXISTS"), pool.submit(heard, events, b"item")
        start = time.perf_counter()
        deliver(rig, sender, number)
        (floor, _), (ours, event) = (wait.result(timeout=120) for wait in waits)
        if f"Run {number}" not in corr.run("mail", "read", json.loads(event)["item"]):
            raise RuntimeError("the event names another message")
        samples.append(((floor - start) * 1000, (ours - start) * 1000))
        # Dovecot gathers changes for half a second, and each client must start afresh.
        time.sleep(1.1)
    return samples[1:]


def main() -> int:
    with servers.up(MESSAGES) as rig:
        corr = Corr(rig)
        corr.run("monitor", "enable", "--approve")
        corr.run("monitor", "allow", "queue", "--approve")
        command = [str(BINARY), "monitor", "watch"]
        with subprocess.Popen(command, env=corr.env, stdout=subprocess.PIPE) as watch:
            try:
                samples = measure(rig, corr, watch.stdout or [])
            finally:
                watch.kill()
                corr.close()
    lags = [ours - floor for floor, ours in samples]
    rows = []
    for name, times, most in (
        ("raw IDLE client", [floor for floor, _ in samples], math.inf),
        ("corr monitor watch", [ours for _, ours in samples], math.inf),
        ("lag", lags, MOST_LAG_MS),
    ):
        median = statistics.median(times)
        rows.append([name, judged(f"{median:.1f}", median > most), f"{max(times):.1f}"])
    return table(["ms", "median", "worst"], rows)


if __name__ == "__main__":
    sys.exit(main())
