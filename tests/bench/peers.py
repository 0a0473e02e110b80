"""Pinned peers, set up for the rig.

Each peer keeps its defaults, but for the account, the rig's CA and what a comment explains.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import servers
from jobs import RECIPIENT, Peer, WrongAnswer
from mcp_client import Client, tree_rss_kb
from servers import Rig

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
INSTALLED = CACHE / "corresync-bench"
NPM = [*"npm install --ignore-scripts --no-audit --no-fund --prefix".split(), f"{INSTALLED}/npm"]


def install() -> None:
    """The only step that needs a network. It needs micromamba and npm too."""
    at = INSTALLED
    if (at / "complete").exists():
        return
    conda = "-qy --override-channels -c conda-forge himalaya=1.1.0 nodejs=22".split()
    subprocess.run(["micromamba", "create", "-p", at / "conda", *conda], check=True)
    subprocess.run([sys.executable, "-m", "venv", at / "venv"], check=True)
    subprocess.run([at / "venv/bin/pip", "install", "-q", "mcp-email-server==1.13.3"], check=True)
    subprocess.run([*NPM, "@codefuturist/email-mcp@0.2.0"], check=True)
    (at / "complete").touch()


class Program(Peer):
    """A peer that is a program: a HOME of its own, a cleared environment, no network."""

    def __init__(self, rig: Rig) -> None:
        if [name for _, name in socket.if_nameindex() if re.match("eth|en|wl|ww", name)]:
            raise RuntimeError("peers must run in a network namespace: use tests/bench/run")
        super().__init__(rig)
        self.at = INSTALLED
        self.home = Path(tempfile.mkdtemp(prefix="home-", dir=rig.dir))
        self.env = servers.ENV | {"HOME": str(self.home), "TZ": "UTC"}
        self.env |= {"SSL_CERT_FILE": str(rig.ca), "NODE_EXTRA_CA_CERTS": str(rig.ca)}


class Mcp(Program):
    """A stdio MCP server, started once and kept warm."""

    def start(self, *command: str | Path, prefix: str = "", **settings: object) -> None:
        self.command = command
        self.env |= {prefix + name: str(value) for name, value in settings.items()}
        self.mcp = Client(command, self.env, self.home / "stderr.log")

    def restart(self) -> None:
        self.mcp.close()
        self.start(*self.command)

    def start_node(self, script: str, prefix: str, **settings: object) -> None:
        node, modules = self.at / "conda/bin/node", self.at / "npm/node_modules"
        self.start(node, modules / script, prefix=prefix, **settings)

    def costs(self) -> dict[str, float]:
        with closing(Client(self.command, self.env)) as fresh:
            tools = {"tools": len(fresh.tools), "tools_bytes": fresh.tools_bytes}
            return {"start_ms": fresh.start_ms, "rss_mb": self.mcp.rss_kb() / 1024, **tools}

    def close(self) -> None:
        self.mcp.close()


def output_of(command: Sequence[object], env: dict[str, str], stdin: str = "") -> str:
    words = [*map(str, command)]
    try:
        done = subprocess.run(
            words, env=env, input=stdin.encode(), capture_output=True, timeout=120
        )
    except subprocess.TimeoutExpired as error:
        raise WrongAnswer(str(error)) from None
    if done.returncode:
        raise WrongAnswer((done.stdout + done.stderr).decode()[-300:])
    return done.stdout.decode()


class Himalaya(Program):
    """A command line: every job is a new process and a new connection."""

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        config = f'downloads-dir = "{self.home}"\n'
        config += f'[accounts.rig]\ndefault = true\nemail = "{rig.user}"\n'
        for key, kind in (("backend", "imap"), ("message.send.backend", "smtp")):
            config += (
                f'{key} = {{ type = "{kind}", host = "{rig.host}", port = {rig.ports[kind + "s"]},'
                f' encryption.type = "tls", login = "{rig.user}",'
                f' auth.type = "password", auth.raw = "{rig.password}" }}\n'
            )
        (self.home / "config.toml").write_text(config)
        self.command = [f"{self.at}/conda/bin/himalaya", "-c", f"{self.home}/config.toml"]

    def run(self, *args: object, stdin: str = "") -> str:
        return output_of([*self.command, *args], self.env, stdin)

    def do_list(self, limit: int) -> str:
        return self.run("-o", "json", "envelope", "list", "-s", limit)

    def do_search(self, field: str, term: str) -> str:
        return self.run("-o", "json", "envelope", "list", "-s", 25, field, term)

    def do_read(self, uid: int) -> str:
        return self.run("message", "read", "--preview", uid)

    def do_flag(self, uids: Sequence[int]) -> str:
        return self.run("flag", "add", "flagged", *uids)

    def do_move(self, uids: Sequence[int], folder: str) -> str:
        return self.run("message", "move", folder, *uids)

    def do_send(self, to: str, subject: str, body: str) -> str:
        message = f"From: {self.rig.user}\nTo: {to}\nSubject: {subject}\n\n{body}\n"
        return self.run("message", "send", stdin=message)

    def do_save(self, uid: int, name: str, folder: Path) -> str:
        said = self.run("attachment", "download", uid)
        shutil.move(self.home / name, folder)
        return said

    def do_thread(self, uid: int, message_id: str) -> str:
        return self.run("message", "thread", "--preview", uid)

    def do_folders(self) -> str:
        return self.run("-o", "json", "folder", "list")

    def costs(self) -> dict[str, float]:
        command, null, peak = [*self.command, "envelope", "list", "-s25"], subprocess.DEVNULL, 0
        with subprocess.Popen(command, env=self.env, stdout=null, stderr=null) as child:
            while child.poll() is None:
                time.sleep(0.002)  # also lets it become itself before the first sample
                peak = max(peak, tree_rss_kb(child.pid))
        return {"rss_mb": peak / 1024}


class McpEmailServer(Mcp):
    files_sent_copy = True

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.start(
            self.at / "venv/bin/mcp-email-server",
            "stdio",
            prefix="MCP_EMAIL_SERVER_",
            EMAIL_ADDRESS=rig.user,
            PASSWORD=rig.password,
            IMAP_HOST=rig.host,
            IMAP_PORT=rig.ports["imaps"],
            SMTP_HOST=rig.host,
            SMTP_PORT=rig.ports["smtps"],
            ALLOWED_RECIPIENTS=RECIPIENT,  # by default it sends to nobody
            ENABLE_ATTACHMENT_DOWNLOAD="true",  # and hands out no attachment
            ENABLE_ATTACHMENT_CONTENT="true",
        )

    def call(self, tool: str, **arguments: object) -> str:
        return self.mcp.call(tool, account_name="default", **arguments)

    def do_list(self, limit: int) -> str:
        return self.call("list_emails_metadata", page_size=limit)

    def do_search(self, field: str, term: str) -> str:
        key = "from_address" if field == "from" else field
        return self.call("list_emails_metadata", page_size=25, **{key: term})

    def do_read(self, uid: int) -> str:
        return self.call("get_emails_content", email_ids=[str(uid)])

    def do_flag(self, uids: Sequence[int]) -> str:
        ids = [*map(str, uids)]
        return self.call("set_email_flags", email_ids=ids, operation="add", flags=[r"\Flagged"])

    def do_move(self, uids: Sequence[int], folder: str) -> str:
        return self.call("move_emails", email_ids=[*map(str, uids)], destination_mailbox=folder)

    def do_send(self, to: str, subject: str, body: str) -> str:
        return self.call("send_email", recipients=[to], subject=subject, body=body)

    def do_save(self, uid: int, name: str, folder: Path) -> str:
        file = {"email_id": str(uid), "attachment_name": name}
        return self.call("download_attachment", **file, save_path=f"{folder}/{name}")

    def do_folders(self) -> str:
        return self.call("list_mailboxes")


class EmailMcp(Mcp):
    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.start_node(
            "@codefuturist/email-mcp/dist/main.js",
            "MCP_EMAIL_",
            ADDRESS=rig.user,
            PASSWORD=rig.password,
            IMAP_HOST=rig.host,
            IMAP_PORT=rig.ports["imaps"],
            SMTP_HOST=rig.host,
            SMTP_PORT=rig.ports["smtps"],
        )

    def call(self, tool: str, **arguments: object) -> str:
        return self.mcp.call(tool, account="default", **arguments)

    def do_list(self, limit: int) -> str:
        return self.call("list_emails", pageSize=limit)

    def do_search(self, field: str, term: str) -> str:
        if field == "from":
            return self.call("list_emails", pageSize=25, **{"from": term})
        return self.call("search_emails", pageSize=25, query=term)

    def do_read(self, uid: int) -> str:
        return self.call("get_email", emailId=str(uid))

    def do_flag(self, uids: Sequence[int]) -> str:
        return self.call("bulk_action", action="flag", ids=uids)

    def do_move(self, uids: Sequence[int], folder: str) -> str:
        return self.call("bulk_action", action="move", ids=uids, destination=folder)

    def do_send(self, to: str, subject: str, body: str) -> str:
        return self.call("send_email", to=[to], subject=subject, body=body)

    def do_thread(self, uid: int, message_id: str) -> str:
        self.mcp.timeout = 10  # two minutes are not enough either
        return self.call("get_thread", message_id=message_id, format="stripped")

    def do_folders(self) -> str:
        self.mcp.timeout = 10  # it takes a round trip for each
        return self.call("list_mailboxes")

    def look(self, uids: Sequence[int]) -> None:
        self.do_list(1)
