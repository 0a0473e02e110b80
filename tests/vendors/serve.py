"""Fakes of the vendors' APIs on loopback: `Stage().open()`, or run this file.

As a program it takes one order a line as JSON, and answers each with one line. It ends with its
input, so it dies with its parent.
"""

import base64
import hashlib
import importlib
import json
import ssl
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from services import SERVICES
from web import Request
from world import Cut, Fault, World

sys.path.append(str(Path(__file__).parent.parent / "rig"))
from delay import Link
from servers import certificates


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError, Cut):
            super().handle()

    def answer(self):
        world, body = self.server.world, self.rfile.read(int(self.headers["content-length"] or 0))
        request = Request(world, self.command, self.headers["host"], self.path, self.headers, body)
        with world.lock:
            response = world.dispatch(request)
        length = {} if response.status in (101, 204) else {"content-length": len(response.body)}
        fields = "".join(f"{k}: {v}\r\n" for k, v in (response.headers | length).items())
        reason = self.responses.get(response.status, ["Unlisted"])[0]
        head = f"HTTP/1.1 {response.status} {reason}\r\n{fields}\r\n"
        self.wfile.write(head.encode() + response.body)
        if response.takeover:
            self.close_connection = True
            response.takeover(self.connection)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer


class Site(ThreadingHTTPServer):
    """One world on a port of its own, for all of its hosts."""

    request_queue_size = 128

    def __init__(self, tls, rtt_ms):
        super().__init__(("127.0.0.1", 0), Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.world, self.link = World(), Link(rtt_ms) if rtt_ms else None
        self.port = self.link.forward(self.server_port) if self.link else self.server_port
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def order(self, name, /, address="", **arguments):
        """`gmail.deliver` is `order_deliver(user, …)` in `fakes.gmail`. Others are below."""
        module, _, name = name.rpartition(".")
        owner = importlib.import_module(f"fakes.{module}") if module else self
        user = [self.world.user(address)] if address else []
        with self.world.lock:
            return getattr(owner, f"order_{name}")(*user, **arguments)

    def order_token(self, user):
        return self.world.issue(user)

    def order_requests(self):
        requests, self.world.requests = self.world.requests, []
        return requests

    def order_counts(self):
        return asdict(self.link.take_counts())

    def order_disturb(self, **fault):
        self.world.fault = Fault(**fault)

    def order_calm(self):
        fault, self.world.fault = self.world.fault, None
        return fault.struck if fault else 0

    def order_close(self):
        if self.link:
            self.link.close()
        threading.Thread(target=lambda: (self.shutdown(), self.server_close())).start()
        return self.world.violations


class Stage:
    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="vendors-")
        folder = Path(self._folder.name)
        certificates(folder)
        # Chromium names a key that it is to trust by this hash.
        export = ["openssl", "pkey", "-pubout", "-outform", "der", "-in", folder / "server.key"]
        key = hashlib.sha256(subprocess.check_output(export)).digest()
        (folder / "server.spki").write_bytes(base64.b64encode(key))
        self.ca, self.hosts = folder / "ca.pem", sorted({host for host, *_ in SERVICES})
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.tls.load_cert_chain(folder / "server.pem", folder / "server.key")

    def open(self, rtt_ms=0):
        return Site(self.tls, rtt_ms)


def main():
    stage, sites = Stage(), {}

    def obey(port, name, arguments):
        if name != "open":
            return (sites.pop if name == "close" else sites.get)(port).order(name, **arguments)
        site = stage.open(**arguments)
        sites[site.port] = site
        return {"port": site.port, "ca": str(stage.ca), "hosts": stage.hosts}

    for line in sys.stdin:
        try:
            answer = json.dumps({"Ok": obey(*json.loads(line))})
        except Exception:
            answer = json.dumps({"Err": traceback.format_exc()})
        print(answer, flush=True)


if __name__ == "__main__":
    main()
