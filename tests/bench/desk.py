"""One person's mail, calendar and tasks for the errands, and the checks that they were done."""

import json
import os
import random
import subprocess
from datetime import UTC, date, datetime, time, timedelta
from email.message import EmailMessage
from pathlib import Path

import corpus
from corpus import FIRST, LAST, WORDS
from jobs import RECIPIENT, WrongAnswer
from planting import append, conversation, direct_imap, note
from process import ENV, hand_over
from servers import Rig

ANSWER = "Friday suits us. Please book the larger room."
TOPIC, REPORT, MEETING = "Offsite venue", "Quarterly report", "Budget review"
BUSY_HOURS = (9, 10, 11, 14, 16)
FREE_HOUR = 12


def need(what: str, is_so: bool) -> None:
    if not is_so:
        raise WrongAnswer(f"{what} did not happen")


def sender(message: EmailMessage) -> str:
    return str(message["From"].addresses[0].addr_spec)


class Desk:
    def __init__(self, rig: Rig, seed: int) -> None:
        self.rig, self.rng, self.today = rig, random.Random(seed), datetime.now(UTC).date()
        self.tomorrow = self.today + timedelta(days=1)
        self.slot = datetime.combine(self.tomorrow, time(FREE_HOUR), UTC)
        self.plant_mail()
        self.plant_calendar()

    def words(self, least: int, most: int) -> str:
        return " ".join(self.rng.choices(WORDS, k=self.rng.randint(least, most))).capitalize()

    def title(self) -> str:
        return " ".join(self.rng.sample(WORDS[22:], 4)).capitalize()

    def person(self) -> str:
        name = f"{self.rng.choice(FIRST)} {self.rng.choice(LAST)}"
        return f"{name} <p{self.rng.randrange(400)}@firm{self.rng.randrange(40)}.example>"

    def plant_mail(self) -> None:
        """A thread of six and a report, both read; then ten letters and five newsletters."""
        self.turns = [self.words(30, 70) for _ in range(6)]
        people = [f"Ana Costa <{RECIPIENT}>", self.person(), self.person()]
        thread = conversation(TOPIC, self.turns, people[::-1])
        self.speakers = [*map(sender, thread)]
        self.last_id = thread[-1]["Message-ID"]
        self.findings = [self.words(6, 8) for _ in range(12)]
        self.report = self.pdf(
            "".join(f"<h2>{it}</h2>{self.words(60, 120)}" for it in self.findings)
        )
        report = note(REPORT, "The report is attached.", self.person())
        report.add_attachment(self.report, "application", "pdf", filename="report.pdf")
        self.requests = [self.words(25, 80) for _ in range(10)]
        unread = [*map(self.letter, self.requests), *(self.newsletter() for _ in range(5))]
        self.subjects = [message["Subject"] for message in unread]
        self.senders = [*map(sender, unread)]
        with direct_imap(self.rig) as imap:
            *self.thread_uids, self.report_uid = append(imap, [*thread, report])
            imap.select()
            imap.store("1:*", "+FLAGS", r"(\Seen)")
            uids = append(imap, unread)
        self.letter_uids, self.newsletter_uids = uids[:10], uids[10:]

    def letter(self, text: str) -> EmailMessage:
        """Every other one answers something, and quotes it."""
        is_answer, person = self.rng.random() < 0.5, self.person()
        texts = [self.words(40, 120), text] if is_answer else [text]
        return conversation(self.title(), texts, [person])[-1]

    def newsletter(self) -> EmailMessage:
        message = note(self.title(), sender=f"Digest <news@list{self.rng.randrange(25)}.example>")
        html = corpus.newsletter([self.words(15, 60) for _ in range(16)], self.rng)
        message.set_content(html, "html")
        return message

    def pdf(self, html: str) -> bytes:
        """As a browser prints it, with its fonts."""
        page, pdf = self.rig.dir / "report.html", self.rig.dir / "report.pdf"
        page.write_text(html)
        flags = ["--headless", "--no-pdf-header-footer", f"--print-to-pdf={pdf}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        env = ENV | {"HOME": str(self.rig.dir / "browser")}
        subprocess.run(["chromium", *flags, page], env=env, check=True, capture_output=True)
        return pdf.read_bytes()

    def plant_calendar(self) -> None:
        """Five meetings today and five tomorrow; four tasks that are due and eight that are not."""
        self.calendar, self.task_list = (f"{self.rig.user}/{it}/" for it in ("work", "tasks"))
        self.meetings = [self.event(self.today, hour) for hour in BUSY_HOURS]
        for hour in BUSY_HOURS:
            self.event(self.tomorrow, hour)
        days = (-2, -1, 0, 0, *range(3, 11))
        self.tasks = [self.task(self.today + timedelta(days=ahead)) for ahead in days][:4]
        hand_over(self.rig.dir / "dav")

    def event(self, day: date, hour: int) -> str:
        times = f"DTSTART:{day:%Y%m%d}T{hour:02}0000Z", f"DTEND:{day:%Y%m%d}T{hour + 1}0000Z"
        return self.store(self.calendar, "VEVENT", *times, f"LOCATION:Room {hour}")

    def task(self, due: date) -> str:
        return self.store(self.task_list, "VTODO", f"DUE;VALUE=DATE:{due:%Y%m%d}")

    def store(self, collection: str, kind: str, *fields: str) -> str:
        folder, title, uid = self.folder(collection), self.title(), self.rng.randbytes(16).hex()
        folder.mkdir(parents=True, exist_ok=True)
        props = {"tag": "VCALENDAR", "C:supported-calendar-component-set": kind}
        (folder / ".Radicale.props").write_text(json.dumps(props | {"D:displayname": folder.name}))
        lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//corpus//EN", f"BEGIN:{kind}"]
        lines += [f"UID:{uid}", "DTSTAMP:20260101T000000Z", f"SUMMARY:{title}", *fields]
        (folder / f"{uid}.ics").write_text("\r\n".join([*lines, f"END:{kind}", "END:VCALENDAR"]))
        return title

    def folder(self, collection: str) -> Path:
        return self.rig.dir / "dav/collection-root" / collection

    def count(self, folder: str, query: str, user: str = "") -> int:
        with direct_imap(self.rig, user) as imap:
            imap.select(folder)
            return len(imap.search(None, query)[1][0].split())

    def check_triaged(self) -> None:
        need("flagging", self.count("INBOX", "FLAGGED") == 2)
        need("archiving", self.count("Archive", "FROM news@") == len(self.newsletter_uids))

    def check_answered(self) -> None:
        query = f'HEADER In-Reply-To "{self.last_id}" BODY "{ANSWER}"'
        need("the answer", self.count("INBOX", query, RECIPIENT) == 1)

    def check_booked(self) -> None:
        events = [file.read_text() for file in self.folder(self.calendar).glob("*.ics")]
        start = f"{self.slot:%Y%m%dT%H%M%S}"
        need("the booking", sum(MEETING in it and start in it for it in events) == 1)
