"""What a test does behind the product's back. The package's docstring lists it."""

from base64 import b64decode
from dataclasses import replace

from fakes.graph_mail.shapes import summary
from fakes.graph_mail.store import FORWARDED, LAST_VERB, REPLIED, REPLIED_TO_ALL, Mailbox
from fakes.letters import Letter
from fakes.post import folder_name, samples, to_base64

FOLDERS = {"INBOX": "inbox", "Sent": "sentitems", "Junk": "junkemail", "Trash": "deleteditems"}
VERBS = {REPLIED: r"\Answered", REPLIED_TO_ALL: r"\Answered", FORWARDED: "$Forwarded"}


def folder_at(mailbox, path, creates=False):
    folder = mailbox.root
    for name in folder_name(path).split("/"):
        known = folder is mailbox.root and mailbox.known.get(FOLDERS.get(name))
        found = known or mailbox.child(folder, name)
        assert found or creates, f"there is no folder {path}"
        folder = found or mailbox.add_folder(name, folder)
    return folder


def _set_flags(message, flags):
    flags = flags.split()
    message.properties |= {
        "isRead": r"\Seen" in flags,
        "flag": {"flagStatus": "flagged" if r"\Flagged" in flags else "notFlagged"},
        "categories": [flag for flag in flags if flag[0] != "\\" and flag != "$Forwarded"],
    }
    message.extended[LAST_VERB] = next((verb for verb in VERBS if VERBS[verb] in flags), "")


def _flags(message):
    properties = message.properties
    flags = [r"\Seen"] * properties["isRead"] + [r"\Draft"] * properties["isDraft"]
    flags += [r"\Flagged"] * (properties["flag"].get("flagStatus") == "flagged")
    flags += filter(None, [VERBS.get(message.extended.get(LAST_VERB))])
    return sorted(flags + properties["categories"])


def order_create_folder(user, folder):
    folder_at(user.state(Mailbox), folder, creates=True)


def order_deliver(user, folder, raw, flags="", received=None):
    mailbox, letter = user.state(Mailbox), Letter(b64decode(raw))
    is_draft = folder == "Drafts" or r"\Draft" in flags
    message = mailbox.add(folder_at(mailbox, folder), letter, received or letter.date, is_draft)
    _set_flags(message, flags)
    return message.id


def order_messages(user, folder):
    mailbox = user.state(Mailbox)
    place = folder_at(mailbox, folder)
    held = [one for one in mailbox.messages.values() if one.folder is place]
    return [{"handle": m.id, "flags": _flags(m), "raw": to_base64(m.letter.raw)} for m in held]


def order_set_flags(user, folder, handle, flags):
    mailbox = user.state(Mailbox)
    assert mailbox.messages[handle].folder is folder_at(mailbox, folder)
    _set_flags(mailbox.touch(mailbox.messages[handle]), flags)


def order_expunge(user, folder, handle):
    mailbox = user.state(Mailbox)
    assert mailbox.messages[handle].folder is folder_at(mailbox, folder)
    mailbox.remove(mailbox.messages[handle])


def order_seed(user, count, seed=1, fresh=0):
    mailbox, (letters, needles) = user.state(Mailbox), samples(count, seed, fresh)
    for letter, flags, seconds in letters:
        message = mailbox.add(mailbox.known["inbox"], letter, seconds)
        _set_flags(message, flags)
        # Parsed now, so that no listing that is timed pays for it.
        summary(message)
    return needles


def order_alias(user, alias):
    user.state(Mailbox).aliases.add(alias.lower())


def order_expire_delta(user):
    user.state(Mailbox).cursors.clear()


def order_quirks(user, **quirks):
    mailbox = user.state(Mailbox)
    mailbox.quirks = replace(mailbox.quirks, **quirks)
