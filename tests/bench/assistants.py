"""The calls with which a model that wastes nothing would do each errand, on each server."""

import base64
import json
import re
from contextlib import ExitStack
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple

from agenda_peers import start_caldav_mcp, url
from corr import CorrMcp, token_in
from desk import MEETING, REPORT, TOPIC, Desk
from jobs import RECIPIENT, WrongAnswer
from mcp_client import Client, shown
from peers import EmailMcp, Mcp, McpEmailServer

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def squeezed(text: str) -> str:
    """Without what wrapping, JSON and quoted-printable put between words."""
    return re.sub(r"\s|\\[rn]|=\\?r?\\?n?", "", text)


class Cost(NamedTuple):
    calls: int
    talk: int  # bytes of arguments and results
    facts: int  # of those, what no server could leave out: the senders' words and addresses
    tools: int  # bytes of `tools/list`, of all the servers that these errands take


class Assistant(ExitStack):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.servers: list[Client] = []
        self.begin()

    def begin(self) -> None:
        self.written: list[str] = []
        self.read: list[str] = []
        self.facts: list[str] = []

    def use(self, server: Client, tool: str, /, **arguments: object) -> str:
        self.written.append(tool + json.dumps(arguments, separators=(",", ":")))
        self.read.append(shown(server.result(tool, arguments)))
        return self.read[-1]

    def cost(self) -> Cost:
        talk, facts = ("".join(it).encode() for it in (self.written + self.read, self.facts))
        tools = sum(server.tools_bytes for server in self.servers)
        return Cost(len(self.written), len(talk), len(facts), tools)

    def must_have_shown(self, *facts: str) -> None:
        self.facts += facts
        seen = squeezed("".join(self.read))
        if missing := [fact for fact in facts if squeezed(fact) not in seen]:
            raise WrongAnswer(f"{len(missing)} facts are missing, such as {missing[0]!r}")

    def must_have_written(self, text: str) -> None:
        self.facts.append(text)
        if text not in "".join(self.written):
            raise WrongAnswer(f"{text!r} was never written")

    def has_file(self, data: bytes) -> bool:
        """A model that reads PDF can do with the file itself."""
        return base64.b64encode(data).decode() in "".join(self.read)

    def triage(self) -> None:
        raise NotImplementedError

    def answer(self, text: str) -> None:
        raise NotImplementedError

    def summarise(self) -> None:
        raise NotImplementedError

    def book(self) -> None:
        raise NotImplementedError

    def plan(self) -> None:
        raise NotImplementedError


class CorrAssistant(Assistant):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        corr = self.enter_context(CorrMcp(desk.rig))
        corr.run("account", "connect", "rig", "--caldav", url(desk.rig), "--approve")
        corr.restart()
        self.mcp = corr.mcp
        self.servers = [self.mcp]

    def call(self, tool: str, **arguments: object) -> str:
        return self.use(self.mcp, tool, **arguments)

    def ids(self, query: str) -> list[str]:
        return re.findall(r"^(m\w+) ", self.call("mail_search", query=query, limit=1), re.M)

    def triage(self) -> None:
        rows = self.call("mail_search", query="is:unread")
        letters, news = (re.findall(rf"^(m\w+) .*{it}", rows, re.M) for it in ("@firm", "news@"))
        self.call("mail_read", ids=letters)
        self.call("mail_mark", ids=letters[:2], flag=True)
        self.call("mail_move", ids=news, action="archive")

    def answer(self, text: str) -> None:
        thread = self.call("mail_thread", query=f'subject:"{TOPIC}"')
        last = re.findall(r"^(m\w+) \d{4}-", thread, re.M)[-1]
        preview = self.call("mail_reply", id=last, body=text)
        self.call("commit", token=token_in(preview))

    def summarise(self) -> None:
        files = self.call("mail_attachment", id=self.ids(f'subject:"{REPORT}"')[0])
        self.call("mail_attachment", id=re.findall(r"^(a\S+)", files, re.M)[0])

    def book(self) -> None:
        span = {"from": "tomorrow", "to": "in 2 days"}
        self.call("event_free", **span, days="mon-sun", duration="1h")
        self.must_have_shown(f"{self.desk.slot:%H:%M}")
        self.call("event_create", title=MEETING, start=f"tomorrow {self.desk.slot:%H:%M}")

    def plan(self) -> None:
        self.call("today")


class PeerAssistant(Assistant):
    """It knows the accounts' names and the calendars' URLs, which would each cost a call."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.dav = start_caldav_mcp(self.enter_context(Mcp(desk.rig)))

    def events(self, start: datetime) -> None:
        span = {"start": start.isoformat(), "end": (start + DAY).isoformat()}
        self.use(self.dav, "list-events", calendarUrl=self.url(self.desk.calendar), **span)

    def url(self, collection: str) -> str:
        return url(self.desk.rig) + collection

    def unread(self, most: int) -> None:
        raise NotImplementedError

    def book(self) -> None:
        slot, calendar = self.desk.slot, self.url(self.desk.calendar)
        self.events(datetime.combine(slot.date(), time(), UTC))
        span = {"start": slot.isoformat(), "end": (slot + HOUR).isoformat()}
        self.use(self.dav, "create-event", calendarUrl=calendar, summary=MEETING, **span)

    def plan(self) -> None:
        start = datetime.combine(self.desk.today, time(), UTC)
        self.events(start)
        due = (start + DAY).isoformat()
        self.use(self.dav, "list-todos", calendarUrl=self.url(self.desk.task_list), due_before=due)
        self.unread(10)


def texts(uids: list[int]) -> list[str]:
    return [*map(str, uids)]


class ServerAssistant(PeerAssistant):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.mcp = self.enter_context(McpEmailServer(desk.rig)).mcp
        self.servers = [self.mcp, self.dav]

    def call(self, tool: str, **arguments: object) -> str:
        return self.use(self.mcp, tool, account_name="default", **arguments)

    def unread(self, most: int) -> None:
        self.call("list_emails_metadata", seen=False, page_size=most)

    def triage(self) -> None:
        letters = texts(self.desk.letter_uids)
        self.unread(25)
        self.call("get_emails_content", email_ids=letters)
        self.call("set_email_flags", email_ids=letters[:2], operation="add", flags=[r"\Flagged"])
        self.call("archive_emails", email_ids=texts(self.desk.newsletter_uids))

    def answer(self, text: str) -> None:
        self.call("list_emails_metadata", subject=TOPIC)
        self.call("get_emails_content", email_ids=texts(self.desk.thread_uids))
        answer = {"subject": f"Re: {TOPIC}", "body": text, "in_reply_to": self.desk.last_id}
        self.call("send_email", recipients=[RECIPIENT], **answer)

    def summarise(self) -> None:
        uid = str(self.desk.report_uid)
        self.call("list_emails_metadata", subject=REPORT)
        self.call("get_emails_content", email_ids=[uid])
        self.call("get_attachment_content", email_id=uid, attachment_name="report.pdf")


class EmailMcpAssistant(PeerAssistant):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.mcp = self.enter_context(EmailMcp(desk.rig)).mcp
        self.servers = [self.mcp, self.dav]

    def call(self, tool: str, **arguments: object) -> str:
        return self.use(self.mcp, tool, account="default", **arguments)

    def unread(self, most: int) -> None:
        self.call("list_emails", seen=False, pageSize=most)

    def triage(self) -> None:
        letters = self.desk.letter_uids
        self.unread(25)
        self.call("get_emails", ids=texts(letters), format="stripped")
        self.call("bulk_action", action="flag", ids=letters[:2])
        news = self.desk.newsletter_uids
        self.call("bulk_action", action="move", ids=news, destination="Archive")

    def answer(self, text: str) -> None:
        uids = texts(self.desk.thread_uids)
        self.call("list_emails", subject=TOPIC)
        self.call("get_emails", ids=uids, format="stripped")
        self.call("reply_email", emailId=uids[-1], body=text)

    def summarise(self) -> None:
        uid = str(self.desk.report_uid)
        self.call("list_emails", subject=REPORT)
        self.call("get_email", emailId=uid, format="stripped")
        self.call("download_attachment", id=uid, filename="report.pdf")
