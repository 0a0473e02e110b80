//! Mail as text for a model.

use corr_core::reply::{Message, Reading};
use serde_json::Value;

use super::results::{not_shown, page};
use crate::wording::{header_lines, local};

/// The most characters of a sender or a subject in a row.
const LONGEST: usize = 150;

pub(super) fn rows(messages: &[Message]) -> String {
    headings(messages.iter()).collect::<Vec<_>>().join("\n")
}

fn headings<'a>(
    messages: impl Iterator<Item = &'a Message> + Clone,
) -> impl Iterator<Item = String> {
    let first = messages.clone().next().map(|message| &message.account);
    let accounts_differ = messages.clone().any(|message| Some(&message.account) != first);
    messages.map(move |message| {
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
        let subject: String = message.subject.chars().take(LONGEST).collect();
        let from: String = message.from.to_string().chars().take(LONGEST).collect();
        format!("{} {}{notes} | {from} | {subject}", message.id, local(message.date, "%F %H:%M"))
    })
}

/// Each of several begins with its row of a list, which is shorter than the fields that it holds.
pub(super) fn readings(all: &[Reading], json: &Value) -> Vec<String> {
    const IN_A_ROW: [&str; 4] = ["From", "Date", "Id", "Marks"];
    let headings = headings(all.iter().map(|reading| &reading.message));
    let one = |(index, (reading, heading)): (usize, (&Reading, String))| {
        // A long name would push the sender's address out of the row.
        let Message { from, subject, .. } = &reading.message;
        if [&from.to_string(), subject].iter().any(|text| text.chars().count() > LONGEST) {
            return self::reading(reading, &json[index]);
        }
        let fields = header_lines(reading).into_iter().filter(|(name, _)| !IN_A_ROW.contains(name));
        below(heading, fields, reading, &json[index])
    };
    all.iter().zip(headings).enumerate().map(one).collect()
}

pub(super) fn reading(reading: &Reading, json: &Value) -> String {
    let heading = format!("Subject: {}", reading.message.subject);
    below(heading, header_lines(reading).into_iter(), reading, json)
}

fn below(
    heading: String,
    fields: impl Iterator<Item = (&'static str, String)>,
    reading: &Reading,
    json: &Value,
) -> String {
    let files = reading
        .attachments
        .iter()
        .map(|file| format!("{} {} ({} B)", file.id, file.name, file.size));
    let files = Some(("Files", files.collect::<Vec<_>>().join("; ")))
        .filter(|(_, files)| !files.is_empty());
    let fields = fields.chain(files).chain(not_shown(json).map(|lists| ("Not shown", lists)));
    let lines = fields.map(|(name, value)| format!("{name}: {value}"));
    let lines: Vec<_> = std::iter::once(heading).chain(lines).collect();
    format!("{}\n\n{}", lines.join("\n"), page(&reading.body))
}
