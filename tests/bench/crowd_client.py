"""One of the crowd: a terminal or an agent that works only on things which bear its own mark."""

import imaplib
import re
import time
from collections.abc import Callable

from corr import BINARY, Corr, commit
from jobs import WrongAnswer
from mcp_client import Client
from servers import Rig

MARK = re.compile(r"client\d+x")


def mailbox(rig: Rig, address: str) -> imaplib.IMAP4:
    imap = imaplib.IMAP4_SSL(rig.host, rig.direct["imaps"], ssl_context=rig.tls())
    imap.login(address, rig.password)
    return imap


class Member:
    def __init__(self, corr: Corr, number: int, account: str) -> None:
        self.corr, self.number, self.account = corr, number, account
        self.mark, self.sent, self.is_flagged = f"client{number}x", 0, False
        with mailbox(corr.rig, f"{account}@example.test") as imap:
            letter = f"From: ana@example.test\r\nSubject: {self.mark}\r\n\r\nFor {self.mark}.\r\n"
            imap.append("INBOX", "", imaplib.Time2Internaldate(time.time()), letter.encode())
        self.id = corr.json("mail", "search", self.mark, "--account", account)["items"][0]["id"]
        self.mcp = Client([BINARY, "mcp", "serve"], corr.env) if number % 2 else None

    def step(self, turn: int) -> Callable[[], None]:
        steps = [self.read, self.search, self.flag, self.search_flagged, self.tasks]
        # Each sends once in twenty turns, and all five steps are under way in every turn.
        turn += self.number // 2
        return self.send if turn % 21 == 20 else steps[turn % len(steps)]

    def ask(self, command: str, *words: str, **arguments: object) -> str:
        """`words` are for the command line, and `arguments` say the same to the tool."""
        if self.mcp:
            return self.mcp.call(command.replace(" ", "_"), account=self.account, **arguments)
        return self.corr.run(*command.split(), *words, "--account", self.account, "--json")

    def expect(self, answer: str, is_there: bool = True) -> None:
        if set(MARK.findall(answer)) != ({self.mark} if is_there else set()):
            raise WrongAnswer(f"{self.mark} was told: {answer}")

    def read(self) -> None:
        self.expect(self.ask("mail read", self.id, ids=[self.id]))

    def search(self) -> None:
        query = f"in:inbox subject:{self.mark}"
        self.expect(self.ask("mail search", query, query=query))

    def flag(self) -> None:
        self.is_flagged = not self.is_flagged
        word = "flag" if self.is_flagged else "unflag"
        self.ask("mail mark", self.id, f"--{word}", ids=[self.id], **{word: True})

    def search_flagged(self) -> None:
        query = f"in:inbox is:flagged subject:{self.mark}"
        self.expect(self.ask("mail search", query, query=query), self.is_flagged)

    def tasks(self) -> None:
        if self.mcp:
            self.expect(self.mcp.call("task_list", account=self.account, query=self.mark))
        else:
            self.expect(self.ask("task search", self.mark))

    def send(self) -> None:
        self.sent += 1
        to, subject = f"{self.mark}@example.test", f"{self.mark} {self.sent}"
        flags = ("--to", to, "--subject", subject, "--body", "Hello.", "--approve")
        answer = self.ask("mail send", *flags, to=[to], subject=subject, body="Hello.")
        if self.mcp:
            self.expect(answer)
            commit(self.mcp, answer)

    def check_server(self) -> None:
        """What it has sent has arrived once, and its flag is as it left it."""
        with mailbox(self.corr.rig, f"{self.mark}@example.test") as imap:
            arrived = int(imap.select("INBOX", readonly=True)[1][0] or 0)
        with mailbox(self.corr.rig, f"{self.account}@example.test") as imap:
            imap.select("INBOX", readonly=True)
            is_flagged = bool(imap.search(None, "FLAGGED", "SUBJECT", self.mark)[1][0])
        if (arrived, is_flagged) != (self.sent, self.is_flagged):
            raise WrongAnswer(f"{self.mark}: {arrived} of {self.sent} arrived, flag {is_flagged}")

    def close(self) -> None:
        if self.mcp:
            self.mcp.close()
