"""Runs an operation, given as its id and its tool's arguments, through one interface."""

import json
import re
import subprocess
import time
from contextlib import ExitStack, closing
from pathlib import Path
from select import select
from typing import Any, NamedTuple

from corr import BINARY
from jobs import WrongAnswer
from mcp_client import Client, McpError
from peers import output_of
from stages import Stage
from tables import rows_of

REFERENCE = Path(__file__).parents[2] / "docs/reference/operations.md"
OPERATIONS = {row["Operation"].strip("`"): row for row in rows_of(REFERENCE.read_text())}
# A monitor looks at least once a minute.
PATIENCE_S = 90

Json = dict[str, Any]


class Sample(NamedTuple):
    ms: float
    trips: int


class Caller(ExitStack):
    def __init__(self, stage: Stage, interface: str, turn: int) -> None:
        super().__init__()
        self.stage, self.interface, self.turn = stage, interface, turn
        self.samples: list[tuple[str, Sample]] = []
        self.mcp = self.enter_context(closing(Client([BINARY, "mcp", "serve"], stage.env)))

    def __call__(self, operation: str, words: Json, action: str = "", /, **flags: object) -> Json:
        """A command takes `words` without their names. A write includes its approval."""
        try:
            return self.timed(operation, words, action, flags)
        except (McpError, WrongAnswer) as error:
            if not (wait := re.search(r"used up.*?(\d+) seconds", str(error), re.DOTALL)):
                raise
        time.sleep(int(wait[1]) + 1)  # for Slack's quota
        return self.timed(operation, words, action, flags)

    def timed(self, operation: str, words: Json, action: str, flags: Json) -> Json:
        tool = OPERATIONS[operation]["MCP tool"].strip("`")
        if self.interface == "cold":
            self.untimed("daemon", "stop")
        self.stage.trips()
        began = time.perf_counter()
        if self.interface == "MCP" and tool:
            answer = self.use(tool, words | flags | ({"action": action} if action else {}))
        elif operation == "monitor.wait":
            answer = self.first_event()
        else:
            answer = self.untimed(*command(operation, words, flags))
        sample = Sample((time.perf_counter() - began) * 1000, self.stage.trips())
        if answer.get("failures") or answer.get("status", "done") not in ("done", "open"):
            raise RuntimeError(f"{operation}: {answer}")
        if tool or self.interface != "MCP":
            self.samples.append((operation, sample))
        return answer

    def use(self, tool: str, arguments: Json) -> Json:
        answer: Json = self.mcp.result(tool, arguments)["structuredContent"]
        return self.use("commit", {"token": answer["token"]}) if "preview" in answer else answer

    def untimed(self, *words: object) -> Json:
        return dict(json.loads(output_of([BINARY, *words, "--json"], self.stage.env)))

    def first_event(self) -> Json:
        """`monitor watch` prints the events that wait, and never ends by itself."""
        line = [str(BINARY), "monitor", "watch"]
        with subprocess.Popen(line, env=self.stage.env, stdout=subprocess.PIPE) as watch:
            try:
                assert watch.stdout
                if not select([watch.stdout], [], [], PATIENCE_S)[0]:
                    raise RuntimeError("the monitor tells of no event")
                return dict(json.loads(watch.stdout.readline()))
            finally:
                watch.kill()


def spread(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def command(operation: str, words: Json, flags: Json) -> list[object]:
    line: list[object] = [*operation.split(".")]
    line += [word for value in words.values() for word in spread(value)]
    for name, value in flags.items():
        for one in spread(value):
            line += [f"--{name}"] if one is True else [f"--{name}", one]
    is_guarded = OPERATIONS[operation]["Least effect"] != "read" and operation != "monitor.ack"
    return line + (["--approve"] if is_guarded else [])
