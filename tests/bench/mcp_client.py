"""Minimal MCP client over stdio."""

import json
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

# A person who approves at once.
ANSWERS: dict[str, dict[str, object]] = {
    "ping": {},
    "elicitation/create": {"action": "accept", "content": {"approve": True}},
}


class McpError(RuntimeError):
    """The server refused a request, died or did not answer in time."""


def tree_rss_kb(pid: int) -> int:
    """Resident memory of a process and its descendants, now."""
    total = 0
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        total = pages * os.sysconf("SC_PAGE_SIZE") // 1024
        for task in Path(f"/proc/{pid}/task").iterdir():
            total += sum(tree_rss_kb(int(c)) for c in (task / "children").read_text().split())
    return total


def shown(result: Mapping[str, Any]) -> str:
    """What a model would see: the text and embedded files, or else the structured content."""
    parts = result.get("content", [])
    text = "\n".join(it.get("text") or it.get("resource", {}).get("blob", "") for it in parts)
    return text or json.dumps(result.get("structuredContent"), ensure_ascii=False)


class Client:
    """Starts a server and lists its tools; `start_ms` runs from spawn to that answer."""

    def __init__(
        self,
        command: Sequence[str | Path],
        env: Mapping[str, str] | None = None,
        log: Path = Path(os.devnull),
        timeout: float = 120,
    ) -> None:
        self.timeout, self.last_ms, self._id = timeout, 0.0, 0
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        began, pipe = time.perf_counter(), subprocess.PIPE
        with log.open("ab") as err:
            self.process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=err, env=env, start_new_session=True
            )
        threading.Thread(target=self._read, daemon=True).start()
        try:
            client = {"name": "bench", "version": "1"}
            hello = {"capabilities": {"elicitation": {}}, "clientInfo": client}
            self.info = self.request("initialize", {"protocolVersion": "2025-06-18", **hello})
            self._send({"method": "notifications/initialized"})
            page = self.request("tools/list", {})
            self.tools: list[dict[str, Any]] = page["tools"]
            while page.get("nextCursor") and len(self.tools) < 1000 and page["tools"]:
                page = self.request("tools/list", {"cursor": page["nextCursor"]})
                self.tools = self.tools + page["tools"]
        except BaseException:
            self.close()
            raise
        self.start_ms = (time.perf_counter() - began) * 1000

    @property
    def tools_bytes(self) -> int:
        return len(json.dumps(self.tools, separators=(",", ":"), ensure_ascii=False).encode())

    def rss_kb(self) -> int:
        return tree_rss_kb(self.process.pid)

    def call(self, tool: str, /, **arguments: object) -> str:
        return shown(self.result(tool, arguments))

    def result(self, tool: str, arguments: Mapping[str, object]) -> dict[str, Any]:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise McpError(shown(result))
        return result

    def request(self, method: str, params: Mapping[str, object]) -> dict[str, Any]:
        self._id += 1
        began = time.perf_counter()
        self._send({"id": self._id, "method": method, "params": params})
        while True:
            try:
                line = self._lines.get(timeout=max(0, began + self.timeout - time.perf_counter()))
            except queue.Empty:
                self.close()  # or it would go on working while others are timed
                raise McpError(f"{method}: no answer in {self.timeout} s") from None
            if not line:
                raise McpError(f"{method}: the server closed its output")
            message = json.loads(line)
            if "method" in message and "id" in message:
                error = {"code": -32601, "message": "Method not found"}
                answer = ANSWERS.get(message["method"])
                reply = {"error": error} if answer is None else {"result": answer}
                self._send({"id": message["id"], **reply})
            elif message.get("id") == self._id:
                self.last_ms = (time.perf_counter() - began) * 1000
                if "error" in message:
                    raise McpError(message["error"])
                return dict(message["result"])

    def close(self) -> None:
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(0.5)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def _send(self, message: Mapping[str, object]) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()
        except (BrokenPipeError, ValueError):
            raise McpError("the server closed its input") from None

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")
