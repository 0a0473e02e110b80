//! Mail as text for a model.

use corr_core::reply::{Message, Reading};
use serde_json::Value;

use super::results::{not_shown, page};
use crate::wording::{header_lines, local};

pub(super) fn rows(messages: &[Message]) -> String {
    let accounts_differ = messages.iter().any(|message| message.account != messages[0].account);
    let row = |message: &Message| {
        let marks = [
            (message.unread, "unread"),
            (message.flagged, "flagged"),
            (message.has_attachments, "files"),
        ];
        let mut notes: Vec<_> =
            marks.into_iter().filter(|(set, _)| *set).map(|(_, mark)| mark.to_owned()).collect();
        notes.extend(message.labels.iter().map(|label| format!("label:{label}")));
        notes.extend(
            message
                .folders
                .iter()
                .filter(|folder| *folder != "INBOX")
                .map(|folder| format!("in:{folder}")),
        );
        notes.extend(accounts_differ.then(|| format!("account:{}", message.account)));
        let notes: String = notes.iter().flat_map(|note| [" ", note]).collect();
        let subject: String = message.subject.chars().take(150).collect();
        let from: String = message.from.to_string().chars().take(150).collect();
        format!("{} {}{notes} | {from} | {subject}", message.id, local(message.date, "%F %H:%M"))
    };
    messages.iter().map(row).collect::<Vec<_>>().join("\n")
}

pub(super) fn reading(reading: &Reading, json: &Value) -> String {
    let files = reading
        .attachments
        .iter()
        .map(|file| format!("{} {} ({} B)", file.id, file.name, file.size));
    let files = Some(("Files", files.collect::<Vec<_>>().join("; ")))
        .filter(|(_, files)| !files.is_empty());
    let fields = [("Subject", reading.message.subject.clone())]
        .into_iter()
        .chain(header_lines(reading))
        .chain(files)
        .chain(not_shown(json).map(|lists| ("Not shown", lists)));
    let lines: Vec<_> = fields.map(|(name, value)| format!("{name}: {value}")).collect();
    format!("{}\n\n{}", lines.join("\n"), page(&reading.body))
}
