#!/usr/bin/env -S python3 -B
"""Real mail and calendar servers on loopback: `with servers.up() as rig`, or run this file.

Any address logs in with the password and has a mailbox of its own, where mail sent to it
arrives (reject@... is refused). Under root the servers run as `nobody`.
"""

import argparse
import json
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import corpus
import cyrus
from delay import Link
from process import ENV as ENV
from process import PASSWORD, RigError, configure, hand_over, in_background, reserved_port, serve
from relay import Relay

# imap, smtp: STARTTLS; cyrus_imap: no TLS, for planting mail; the others: TLS.
PORTS = {
    "dovecot": ("imap", "imaps", "smtp", "smtps"),
    "radicale": ("radicale",),
    "cyrus": ("cyrus", "cyrus_imap"),
}


@dataclass
class Rig:
    dir: Path  # gone when the rig stops
    ca: Path
    ports: dict[str, int]  # with any delay
    direct: dict[str, int]  # the same, never delayed or counted
    needles: dict[str, corpus.Needle]
    link: Link | None
    host: str = "localhost"
    user: str = corpus.OWNER
    password: str = PASSWORD

    def tls(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self.ca)

    def json(self) -> str:
        shown = {name: value for name, value in vars(self).items() if name != "link"}
        return json.dumps(shown, default=lambda v: str(v) if isinstance(v, Path) else asdict(v))


@contextmanager
def delayed(rtt_ms: float, *rigs: Rig) -> Iterator[list[Rig]]:
    """The same servers behind one slow network."""
    if not rtt_ms:
        yield [*rigs]
        return
    with closing(Link(rtt_ms)) as link:
        yield [
            replace(rig, link=link, ports={name: link.forward(p) for name, p in rig.direct.items()})
            for rig in rigs
        ]


def check_dovecot() -> None:
    if not shutil.which("dovecot", path=ENV["PATH"]):
        raise RigError("Dovecot is not installed: tests/run installs it, or names the packages")
    version = subprocess.check_output(["dovecot", "--version"], env=ENV, text=True).split()[0]
    if not version.startswith("2.3."):
        raise RigError(
            f"found Dovecot {version}, but dovecot.conf is written for 2.3, whose settings differ:"
            " use Debian 12 or Ubuntu 24.04, in a container if need be"
        )


def certificates(state: Path) -> None:
    """A CA whose key is thrown away, and a certificate for `localhost` (not 127.0.0.1)."""
    new = "openssl req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for rest in (
        "-subj /CN=rig-ca -keyout ca.key -out ca.pem -addext keyUsage=critical,keyCertSign"
        " -addext basicConstraints=critical,CA:TRUE",
        "-subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=DNS:localhost -addext extendedKeyUsage=serverAuth",
    ):
        subprocess.run(f"{new} {rest}".split(), cwd=state, env=ENV, check=True, capture_output=True)
    (state / "ca.key").unlink()


@contextmanager
def dovecot(state: Path, ports: dict[str, int], relay: int, config: str) -> Iterator[None]:
    check_dovecot()
    settings = configure(state, "dovecot.conf", ports | {"relay": relay}, config)
    hand_over(state)
    listening = [ports[name] for name in PORTS["dovecot"]]
    with serve(state / "dovecot.log", ["dovecot", "-F", "-c", settings], listening):
        yield


@contextmanager
def radicale(state: Path, ports: dict[str, int], config: str) -> Iterator[None]:
    if not shutil.which("radicale", path=ENV["PATH"]):
        raise RigError("Radicale is not installed: tests/run installs it")
    settings = configure(state, "radicale.conf", ports, config)
    configure(state, "radicale_login.py.in", {}).rename(state / "radicale_login.py")
    (state / "dav").mkdir(exist_ok=True)
    hand_over(state)
    command: list[str | Path] = ["radicale", "-C", settings]
    env = ENV | {"PYTHONPATH": str(state)}
    with serve(state / "radicale.log", command, [ports["radicale"]], env):
        yield


@contextmanager
def up(
    messages: int = 0,
    seed: int = 1,
    rtt_ms: float = 0,
    fresh: int = 0,
    servers: Mapping[str, str] = {"dovecot": ""},
) -> Iterator[Rig]:
    """Start `servers` on a fresh corpus. Each comes with text to append to its settings."""
    with ExitStack() as stack:
        # Not TMPDIR: socket paths must be short, and `nobody` must reach them.
        folder = tempfile.TemporaryDirectory(prefix="rig-", dir="/tmp", ignore_cleanup_errors=True)
        state = Path(stack.enter_context(folder))
        certificates(state)
        needles = corpus.mailbox(state / "mail" / corpus.OWNER / "Maildir", messages, seed, fresh)
        relay = Relay(state / "run/lmtp")
        stack.enter_context(in_background(relay))
        names = [name for server in servers for name in PORTS[server]]
        ports = {name: stack.enter_context(reserved_port()) for name in names}
        onward = relay.server_address[1]
        if "radicale" in servers:
            stack.enter_context(radicale(state, ports, servers["radicale"]))
        if "dovecot" in servers:
            stack.enter_context(dovecot(state, ports, onward, servers["dovecot"]))
        if "cyrus" in servers:
            stack.enter_context(cyrus.up(state, ports, onward, servers["cyrus"]))
        rig = Rig(state, state / "ca.pem", ports, ports, needles, None)
        yield stack.enter_context(delayed(rtt_ms, rig))[0]


def obey(rig: Rig, order: str) -> object:
    """`index` has Cyrus index new mail. `counts` gives the delay proxy's since the last time."""
    if order == "index":
        cyrus.index(rig.dir)
    elif order == "counts" and rig.link:
        return asdict(rig.link.take_counts())
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=0, help="0, or 100 and more")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rtt", type=float, default=0, help="milliseconds")
    for name in PORTS:
        text = "start it, with these settings appended (Dovecot starts if none is named)"
        parser.add_argument(f"--{name}", nargs="?", const="", metavar="SETTINGS", help=text)
    args = parser.parse_args()
    servers = {name: vars(args)[name] for name in PORTS if vars(args)[name] is not None}
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    try:
        with up(args.messages, args.seed, args.rtt, servers=servers or {"dovecot": ""}) as rig:
            print(rig.json(), flush=True)
            for line in sys.stdin:  # ends when the parent closes its pipe or dies
                print(json.dumps(obey(rig, line.strip())), flush=True)
    except (RigError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
