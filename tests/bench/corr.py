"""`corr` as a contestant, through each interface, with its default policy."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mcp_client import Client, tree_rss_kb
from peers import Mcp, Program, output_of
from servers import Rig

BINARY = Path(os.environ.get("CORR_BINARY", Path(__file__).parents[2] / "target/release/corr"))


def token_in(preview: str) -> str:
    return str(re.findall(r"token: (\w+)", preview)[-1])


def commit(mcp: Client, preview: str) -> str:
    return mcp.call("commit", token=token_in(preview))


def every_page(mcp: Client, tool: str, **arguments: object) -> str:
    pages = [mcp.call(tool, **arguments)]
    while cursor := re.findall(r"^next: (\S+)", pages[-1], re.MULTILINE):
        pages.append(mcp.call(tool, **arguments, cursor=cursor[-1]))
    return "\n".join(pages)


class Corr(Program):
    """A home with the rig's account, and the ids of the messages that jobs name."""

    files_sent_copy = True

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.add_account("rig", rig.user)
        self.ids: dict[int, str] = {}
        for name in filter(rig.needles.__contains__, ("read", "read_html", "attachment", "thread")):
            uid = rig.needles[name].uids[-1]
            found = self.json("mail", "search", f"subject:R-{uid:06}", "--limit", 1)
            self.ids[uid] = found["items"][0]["id"]
        # The restart leaves nothing of this in memory.
        self.run("daemon", "stop")
        self.run("status")

    def add_account(self, name: str, address: str) -> None:
        rig = self.rig
        (secret := self.home / f"password-{name}").write_text(rig.password)
        self.run(
            *("account", "add", name, "--address", address, "--approve", *self.route()),
            *("--smtp", f"smtps://{rig.host}:{rig.ports['smtps']}", "--ca-file", rig.ca),
            *("--secret-command", f"cat {secret}"),
        )

    def look(self, uids: Sequence[int]) -> None:
        listed = self.json("mail", "list", "--limit", len(uids))["items"]
        self.ids |= {uid: item["id"] for uid, item in zip(reversed(uids), listed, strict=True)}

    def route(self) -> Sequence[str]:
        return ("--imap", f"imaps://{self.rig.host}:{self.rig.ports['imaps']}")

    def run(self, *args: object) -> str:
        return output_of([BINARY, *args], self.env)

    def json(self, *args: object) -> dict[str, Any]:
        return dict(json.loads(self.run(*args, "--json")))

    def ids_of(self, uids: Sequence[int]) -> Sequence[str]:
        return [self.ids[uid] for uid in uids]

    def daemon_mb(self) -> float:
        return tree_rss_kb(self.json("daemon", "status")["pid"]) / 1024

    def close(self) -> None:
        self.run("daemon", "stop")


class CorrCli(Corr):
    """Every job is a new process; the daemon keeps the connections."""

    def do_list(self, limit: int) -> str:
        return self.run("mail", "list", "--limit", limit, "--json")

    def do_search(self, field: str, term: str) -> str:
        return self.run("mail", "search", f"{field}:{term}", "--json")

    def do_read(self, uid: int) -> str:
        return self.run("mail", "read", self.ids[uid])

    def do_flag(self, uids: Sequence[int]) -> str:
        return self.run("mail", "mark", *self.ids_of(uids), "--flag")

    def do_move(self, uids: Sequence[int], folder: str) -> str:
        return self.run("mail", "move", *self.ids_of(uids), "--to", folder)

    def do_send(self, to: str, subject: str, body: str) -> str:
        return self.run(
            "mail", "send", "--to", to, "--subject", subject, "--body", body, "--approve"
        )

    def do_save(self, uid: int, name: str, folder: Path) -> str:
        return self.run("mail", "save", self.ids[uid], "--to", folder)

    def do_thread(self, uid: int, message_id: str) -> str:
        return self.run("mail", "thread", self.ids[uid], "--all", "--jsonl")

    def do_folders(self) -> str:
        return self.run("mail", "folders", "--all", "--jsonl")

    def costs(self) -> dict[str, float]:
        return {"rss_mb": self.daemon_mb()}


class CorrCold(CorrCli):
    """Every job also starts the daemon, which connects and logs in."""

    def get_ready(self) -> None:
        self.run("daemon", "stop")


class CorrMaildir(CorrCli):
    """The same mail read from disk, which no peer here does. It leaves the files to Dovecot."""

    def route(self) -> Sequence[str]:
        return ("--maildir", f"{self.rig.dir}/mail/{self.rig.user}/Maildir")

    def look(self, uids: Sequence[int]) -> None:
        pass

    def do_flag(self, uids: Sequence[int]) -> str:
        raise NotImplementedError

    def do_move(self, uids: Sequence[int], folder: str) -> str:
        raise NotImplementedError

    def do_send(self, to: str, subject: str, body: str) -> str:
        raise NotImplementedError


class CorrMcp(Corr, Mcp):
    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.start(BINARY, "mcp", "serve")

    def do_list(self, limit: int) -> str:
        return self.mcp.call("mail_list", limit=limit)

    def do_search(self, field: str, term: str) -> str:
        return self.mcp.call("mail_search", query=f"{field}:{term}")

    def do_read(self, uid: int) -> str:
        return self.mcp.call("mail_read", ids=[self.ids[uid]])

    def do_flag(self, uids: Sequence[int]) -> str:
        return self.mcp.call("mail_mark", ids=self.ids_of(uids), flag=True)

    def do_move(self, uids: Sequence[int], folder: str) -> str:
        return self.mcp.call("mail_move", ids=self.ids_of(uids), to=folder)

    def do_send(self, to: str, subject: str, body: str) -> str:
        """The preview, the question to the person and the commit."""
        return commit(self.mcp, self.mcp.call("mail_send", to=[to], subject=subject, body=body))

    def do_thread(self, uid: int, message_id: str) -> str:
        return every_page(self.mcp, "mail_thread", id=self.ids[uid])

    def do_folders(self) -> str:
        return every_page(self.mcp, "mail_folders")

    def costs(self) -> dict[str, float]:
        costs = Mcp.costs(self)
        return costs | {"rss_mb": costs["rss_mb"] + self.daemon_mb()}

    def close(self) -> None:
        Mcp.close(self)
        Corr.close(self)
