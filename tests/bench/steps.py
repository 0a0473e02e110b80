"""One turn through the operations of each domain. Each turn works on items of its own."""

from callers import Caller, Json
from jobs import RECIPIENT
from planting import note


def ids(answer: Json) -> list[str]:
    return [item["id"] for item in answer.get("items") or answer["results"]]


def find(do: Caller, word: str) -> list[str]:
    return ids(do.untimed("mail", "search", f"subject:{word}{do.turn}. in:inbox"))


def mail(do: Caller) -> None:
    name, text = f"turn{do.turn}", f"Text of turn {do.turn}."
    letter, news, old = {"id": find(do, "Plans")[0]}, find(do, "News")[0], find(do, "Old")
    do("mail.folders", {})
    do("mail.list", {})
    do("mail.search", {"query": f"subject:Plans{do.turn}"})
    file = do("mail.read", {"ids": [letter["id"]]})["attachments"][0]["id"]
    do("mail.thread", letter)
    do("mail.attachment", {"id": file})
    do("mail.save", {"ids": [file]}, "save", to=str(do.stage.files))
    do("mail.send", {}, to=[RECIPIENT], subject=name, body=text)
    do("mail.reply", letter, body=text)
    do("mail.forward", letter, to=[RECIPIENT], body=text)
    do("mail.unsubscribe", {"id": news}, "unsubscribe")
    for last in ("send", "delete"):
        made = do("mail.draft.create", {}, to=[RECIPIENT], subject=last, body=text)
        draft = {"id": ids(made)[0]}
        do("mail.draft.edit", draft, "edit", body=f"{text} More.")
        do(f"mail.draft.{last}", draft if last == "send" else {"ids": [draft["id"]]}, last)
    do("mail.folder.create", {"name": name}, "create_folder")
    do("mail.folder.rename", {"name": name, "to": f"{name}b"}, "rename_folder")
    do("mail.mark", {"ids": old}, flag=True)
    do("mail.label", {"ids": old}, "label", add=["taxes"])
    do("undo", {"id": do("mail.move", {"ids": old[:1]}, to=f"{name}b")["undo"]})
    do("mail.archive", {"ids": old[1:2]}, "archive")
    do("mail.trash", {"ids": old[2:3]}, "trash")
    do("mail.delete", {"ids": old[3:4]}, "delete")
    do("query.save", {"name": name, "query": "is:flagged"}, "save_query")
    do("query.list", {})
    do("query.run", {"name": name})
    do("query.delete", {"name": name}, "delete_query")
    do.untimed("query", "save", name, "is:unread", "--approve")
    do("query.purge", {})
    do("preference.propose", {"name": name, "value": text}, "propose_preference")


def background(do: Caller) -> None:
    """These go on talking to the server, so they have an account to themselves."""
    if do.stage.has_index:
        do("index.enable", {})
        do.untimed("index", "purge", "--approve")
    do.untimed("monitor", "enable", "--approve")
    do.untimed("monitor", "allow", "queue", "--approve")
    assert do.stage.deliver
    do.stage.deliver([note(f"Arrival{do.turn}.")])
    do.first_event()  # how long that takes is the monitor's own benchmark
    do("monitor.wait", {})
    do("monitor.ack", {"ids": ids(do("monitor.events", {}))})
    do.untimed("monitor", "disable", "--approve")


def collections(do: Caller) -> None:
    name, other = f"turn{do.turn}a", f"turn{do.turn}b"
    for kind in ("calendar", "tasklist"):
        do(f"{kind}.create", {"name": f"{kind}-{name}"})
        do(f"{kind}.create", {"name": f"{kind}-{other}"})
    here, there = f"calendar-{name}", f"calendar-{other}"
    do("calendar.list", {}, "calendars")
    made = do("event.create", {"title": name}, start="tomorrow 10:00", calendar=here)
    event = {"id": ids(made)[0]}
    do("agenda", {})
    do("event.search", {"query": name})
    do("event.read", event)
    do("event.free", {})
    do("event.edit", event, start="tomorrow 11:00")
    do("event.move", event, "move", to=there)
    do("event.cancel", event)
    do("event.respond", {"id": find(do, "Invitation")[0], "answer": "accept"}, calendar=here)
    here, there = f"tasklist-{name}", f"tasklist-{other}"
    do("tasklist.list", {}, "task_lists")
    task = {"ids": ids(do("task.create", {"title": name}, "create", list=here, due="today"))}
    do("task.list", {})
    do("task.search", {"query": name}, "search")
    do("task.read", task, "read")
    do("task.changes", {}, "changes", list=here)
    do("today", {})
    do("task.edit", task, "edit", priority="high")
    do("task.complete", task, "complete")
    do("task.reopen", task, "reopen")
    do("task.move", task, "move", to=there)
    do("task.delete", task, "delete")
    do("contact.search", {"query": "bob"})


def chat(do: Caller) -> None:
    general, text = {"conversation": "general"}, f"Turn{do.turn}"
    do("chat.list", {})
    if do.stage.has_mentions:
        do("chat.mentions", {}, "mentions")
    do("chat.people", {"text": "ana"}, "people")
    do("chat.post", general, body=text)
    post = {"id": ids(do("chat.read", general))[0]}
    do("chat.reply", post, "reply", body=f"{text} again")
    do("chat.react", post | {"emoji": "thumbsup"}, "react")
    do("chat.thread", post, "thread")
    do("chat.search", {"query": text})
    do("chat.changes", general, "changes")
    do("chat.edit", post, "edit", body=f"{text} once more")
    do("chat.delete", post, "delete")
    notes = do.stage.files / "notes.txt"
    do.untimed("chat", "post", "general", "--body", text, "--attach", notes, "--approve")
    newest = do.untimed("chat", "read", "general")["items"][0]
    do("chat.file", {"id": newest["files"][0]["id"]}, "file")
