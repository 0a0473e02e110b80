"""Puts mail on the rig's Dovecot, beside its corpus and past its delay."""

import imaplib
import itertools
import re
import socket
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid

from corpus import OWNER
from servers import Rig

# Each message is dated after the last, and after the corpus.
SECONDS = itertools.count(int(time.time()) - 6 * 3600)


@contextmanager
def direct_imap(rig: Rig, user: str = "") -> Iterator[imaplib.IMAP4]:
    with imaplib.IMAP4_SSL(rig.host, rig.direct["imaps"], ssl_context=rig.tls()) as imap:
        imap.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        imap.login(user or rig.user, rig.password)
        yield imap


def uid_set(uids: Sequence[int]) -> str:
    return ",".join(map(str, uids))


def note(subject: str, text: str = "Noted.", sender: str = "ana@firm1.example") -> EmailMessage:
    message = EmailMessage(SMTP)
    message["From"], message["To"], message["Subject"] = sender, OWNER, subject
    message["Date"], message["Message-ID"] = formatdate(next(SECONDS)), make_msgid(domain="mx.test")
    message.set_content(text)
    return message


def append(imap: imaplib.IMAP4, messages: Iterable[EmailMessage]) -> list[int]:
    """Gives their UIDs in the inbox."""
    answers = (imap.append("INBOX", "", "", message.as_bytes()) for message in messages)
    return [int(re.findall(r"APPENDUID \d+ (\d+)", str(answer))[0]) for answer in answers]


def conversation(subject: str, texts: Sequence[str], people: Sequence[str]) -> list[EmailMessage]:
    """Each message quotes the last, with up to 3,000 characters of what that quoted. Their
    Message-IDs count from `<0.…>`, and end with `<last.…>`."""
    messages, quoted, domain = [], "", make_msgid(domain="mx.test")[1:]
    ids = [f"<{place}.{domain}" for place in (*range(len(texts) - 1), "last")]
    for place, text in enumerate(texts):
        sender = people[place % len(people)]
        message = note(f"{'Re: ' if place else ''}{subject}", f"{text}\n{quoted}", sender)
        message.replace_header("Message-ID", ids[place])
        if place:
            message["In-Reply-To"] = ids[place - 1]
            message["References"] = " ".join([ids[0], *ids[max(1, place - 9) : place]])
        history = f"{text}\n{quoted}"[:3000].replace("\n", "\n> ")
        quoted = f"\nOn {message['Date']}, {sender} wrote:\n> {history}\n"
        messages.append(message)
    return messages
