//! The operations on mail, calendars, tasks, contacts and chat, with marked text in every field.

use corr_test_support::samples::Letter;
use serde_json::json;

use super::session::Session;
use super::{CONTENT as C, NAME};
use crate::chat::fixture::ME;

/// A message with the mark in each part.
pub(super) fn letter(mark: &str) -> Letter {
    Letter::new(&format!("{mark} subject"))
        .with("From", &format!("{mark} Name <{mark}@example.test>"))
        .with("Cc", &format!("{mark}-cc@example.test"))
        .with("List-Id", &format!("<{mark}.example.test>"))
        .with("List-Unsubscribe", &format!("<mailto:{mark}-leave@example.test>"))
        .html(&format!("<p>{mark} body <a href='https://{mark}.example.test'>link</a>"))
        .file(&format!("{mark}.csv"), format!("{mark},cell").as_bytes())
}

impl Session {
    /// The account has [`letter`] in its inbox.
    pub(super) fn use_mail(&self, account: &str) {
        let on = |line: String| format!("{line} -a {account}");
        let id = self.id(&on("mail list".into()));
        let file = self.done(&format!("mail read {id}"))["attachments"][0]["id"].take();
        let (file, own) = (file.as_str().unwrap(), self.corr.file(&format!("{C}.txt"), C));
        let fields = format!("--to {C}-to@example.test --subject {C} --body {C} --attach {own}");
        let drafts = [0; 2].map(|_| self.id(&on(format!("mail draft create {fields}"))));
        for line in [
            format!("mail search {C} OR from:{C} --limit 1"),
            format!("mail thread {id}"),
            format!("mail attachment {file}"),
            format!("mail save {file}"),
            format!("contact search {C}"),
            format!("mail send {fields} --key {C}-{account} --approve"),
            format!("mail reply {id} --all --body {C} --approve"),
            format!("mail forward {id} {fields} --approve"),
            format!("mail unsubscribe {id} --approve"),
            format!("mail draft edit {} --body '{C} again'", drafts[0]),
            format!("mail draft send {} --approve", drafts[0]),
            format!("mail draft delete {}", drafts[1]),
            format!("mail folder create {NAME}"),
            format!("mail folder rename {NAME} {NAME}-new"),
            format!("mail move {id} --to {NAME}-new"),
            "undo".into(),
            "mail folders".into(),
            format!("mail mark {id} --flag"),
            format!("mail label {id} --add {NAME}"),
            format!("mail archive {id}"),
            format!("mail trash {id}"),
            format!("mail delete {id} --approve"),
        ] {
            self.done(&on(line));
        }
        // Errors quote what they were given.
        self.exiting(1, &on(format!("mail list --folder {C}")));
        self.exiting(1, &on(format!("mail read m{C}")));
    }

    /// The account has a calendar and a list already.
    pub(super) fn use_collections(&self, account: &str) {
        let on = |line: String| format!("{line} -a {account}");
        let event =
            format!("--start 2035-01-02T09:00 --location {C} --notes {C} --key {C}{account}");
        let event = self.id(&on(format!("event create {C} {event}")));
        let task = self.id(&on(format!("task create {C} --notes {C} --due 2035-01-02")));
        for line in [
            format!("calendar create {NAME}-days"),
            format!("tasklist create {NAME}-list"),
            "calendar list".into(),
            "tasklist list".into(),
            "agenda --from 2035-01-01".into(),
            "today".into(),
            format!("event search {C}"),
            format!("event read {event}"),
            "event free --from 2035-01-01".into(),
            format!("event move {event} --to {NAME}-days"),
            format!("event edit {event} --title {C}2 --invite {C}@example.test --approve"),
            format!("event cancel {event} --approve"),
            "task list".into(),
            format!("task search {C}"),
            format!("task read {task}"),
            format!("task edit {task} --title {C}2 --approve"),
            format!("task complete {task}"),
            format!("task reopen {task}"),
            format!("task move {task} --to {NAME}-list"),
            format!("task changes --list {NAME}-list"),
            format!("task delete {task} --approve"),
        ] {
            self.done(&on(line));
        }
    }

    pub(super) fn use_chat(&self, account: &str) {
        let order = |name, with| self.vendors.order(ME, &format!("{account}.{name}"), with);
        order("conversation", json!({"name": C, "topic": C, "members": [C]}));
        let (text, files) =
            (format!("{C} {{@robin}}"), json!([{"name": format!("{C}.txt"), "text": C}]));
        order("post", json!({"conversation": C, "by": C, "text": text, "files": files}));
        self.done(&format!("chat enable {account} --approve"));
        let on = |line: String| format!("{line} -a {account}");
        let theirs = self.done(&on(format!("chat read '#{C}'")))["items"][0].take();
        let [id, file] = [&theirs["id"], &theirs["files"][0]["id"]].map(|id| id.as_str().unwrap());
        let own = self.id(&on(format!("chat post '#{C}' --body {C} --key {C}{account} --approve")));
        for line in [
            "chat list".into(),
            "chat mentions".into(),
            format!("chat people {C}"),
            format!("chat thread {id}"),
            format!("chat file {file}"),
            format!("chat changes '#{C}'"),
            format!("chat search {C}"),
            format!("chat reply {id} --body {C} --mention {C} --approve"),
            format!("chat react {id} tada --approve"),
            format!("chat edit {own} --body {C}2 --approve"),
            format!("chat delete {own} --approve"),
        ] {
            self.done(&on(line));
        }
    }
}
