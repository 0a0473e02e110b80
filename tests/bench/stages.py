"""An account on each provider that runs here, with what the steps need in it."""

import imaplib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from functools import partial
from pathlib import Path

import cyrus
import servers
from corr import BINARY
from hosted import ME, Hosted
from jobs import RECIPIENT
from peers import Program, output_of
from planting import append, conversation, direct_imap, note
from servers import Rig

TURNS = 12
INVITATION = """BEGIN:VCALENDAR VERSION:2.0 PRODID:-//corpus//EN METHOD:REQUEST BEGIN:VEVENT
UID:invitation{turn} DTSTAMP:20260101T000000Z DTSTART:{day}T090000Z DTEND:{day}T100000Z
SUMMARY:Review ORGANIZER:mailto:{host} ATTENDEE:mailto:{guest} END:VEVENT END:VCALENDAR"""


@dataclass
class Stage:
    env: dict[str, str]
    trips: Callable[[], int]  # since it was last asked
    has_mentions: bool = True  # Teams does not tell them of channels
    has_index: bool = False
    deliver: Callable[[Iterable[EmailMessage]], None] | None = None  # into the inbox
    files: Path = field(init=False)

    def __post_init__(self) -> None:
        self.files = Path(self.env["HOME"], "files")
        self.files.mkdir()
        (self.files / "notes.txt").write_text("Notes.\n")
        paths = f"['{self.files}']"
        policy = Path(self.env["CORR_HOME"], "policy.toml")
        rest = policy.read_text() if policy.exists() else "version = 1\n"
        policy.write_text(f"files = {{ attach_from = {paths}, save_to = {paths} }}\n{rest}")
        policy.chmod(0o600)


def letters(rig: Rig) -> Iterator[EmailMessage]:
    """For each turn a thread of three with a file, a newsletter, an invitation and old notes."""
    day = f"{datetime.now(UTC) + timedelta(days=3):%Y%m%d}"
    for turn in range(TURNS):
        thread = conversation(f"Plans{turn}.", ["One.", "Two.", "Three."], [RECIPIENT])
        thread[-1].add_attachment("a,b\n1,2\n" * 100, "csv", filename="numbers.csv")
        news, invitation = note(f"News{turn}."), note(f"Invitation{turn}.", sender=RECIPIENT)
        news["List-Unsubscribe"] = f"<mailto:{RECIPIENT}>"
        event = INVITATION.format(turn=turn, day=day, host=RECIPIENT, guest=rig.user)
        invitation.add_attachment("\r\n".join(event.split()), "calendar", filename="invite.ics")
        yield from [*thread, news, invitation, *(note(f"Old{turn}.") for _ in range(5))]


def deliver(name: str, rig: Rig, messages: Iterable[EmailMessage]) -> None:
    if name == "jmap":
        with imaplib.IMAP4("127.0.0.1", rig.direct["cyrus_imap"]) as imap:
            imap.login(rig.user, rig.password)
            append(imap, messages)
        cyrus.index(rig.dir)
    else:
        with direct_imap(rig) as imap:
            append(imap, messages)


def route(name: str, rig: Rig) -> list[str]:
    def https(port: str) -> str:
        return f"https://{rig.host}:{rig.ports[port]}/"

    smtp = ["--smtp", f"smtps://{rig.host}:{rig.ports['smtps']}"]
    imap = ["--imap", f"imaps://{rig.host}:{rig.ports['imaps']}", *smtp]
    if name == "jmap":
        return ["--jmap", https("cyrus")]
    if name == "maildir":
        return ["--maildir", f"{rig.dir}/mail/{rig.user}/Maildir", *smtp]
    if name == "vdir":
        (rig.dir / "vdir").mkdir()
        return [*imap, "--vdir", f"{rig.dir}/vdir"]
    return imap if name == "imap" else [*imap, "--caldav", https(name), "--carddav", https(name)]


@contextmanager
def on_rig(name: str, rtt: float) -> Iterator[Stage]:
    beside = {"jmap": "cyrus", "cyrus": "cyrus", "radicale": "radicale"}.get(name, "dovecot")
    with servers.up(rtt_ms=rtt, servers={"dovecot": "", beside: ""}) as rig:
        deliver(name, rig, letters(rig))
        home = Program(rig)
        env = home.env | {"CORR_HOME": f"{home.home}/corr"}
        (secret := home.home / "password").write_text(rig.password)
        add = ["account", "add", "rig", "--address", rig.user, "--approve", *route(name, rig)]
        output_of([BINARY, *add, "--ca-file", rig.ca, "--secret-command", f"cat {secret}"], env)
        try:
            yield Stage(
                env,
                lambda: rig.link.take_counts().trips if rig.link else 0,
                has_index=name != "jmap",
                deliver=partial(deliver, name, rig),
            )
        finally:
            output_of([BINARY, "daemon", "stop"], env)


@contextmanager
def on_fake(provider: str, services: str, fake: str, rtt: float) -> Iterator[Stage]:
    with Hosted(provider, services, round(rtt)) as account:
        general = account.ask(f"{fake}.conversation", address=ME, name="general", members=["ana"])
        account.ask(
            f"{fake}.many", address=ME, conversation=general, count=30, by=["ana"], text="Hi"
        )
        yield Stage(account.env, lambda: int(account.ask("counts")["trips"]), fake != "teams")


imap, jmap, maildir = (partial(on_rig, name) for name in ("imap", "jmap", "maildir"))
radicale, cyrus_dav, vdir = (partial(on_rig, name) for name in ("radicale", "cyrus", "vdir"))
slack = partial(on_fake, "slack", "chat", "slack")
mattermost = partial(on_fake, "mattermost", "chat", "mattermost")
teams = partial(on_fake, "microsoft", "chat,channels,files", "teams")
