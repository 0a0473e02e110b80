//! Mail as text for a model.

use corr_core::reply::{Message, Reading};
use jiff::civil::Date;
use serde_json::Value;

use super::compact::{by_day, of_all, row, take_common};
use super::results::{not_shown, page};
use crate::wording::{header_lines, local};

/// The most characters of a sender or a subject in a row.
const LONGEST: usize = 150;

/// In the overview of `today` all are unread, and their day and order tell enough of when they came.
pub(super) fn rows(messages: &[Message], today: Option<Date>) -> String {
    let (common, notes) = notes(&messages.iter().collect::<Vec<_>>(), today.is_none());
    let rows = messages.iter().zip(notes).map(|(message, notes)| {
        let time = if today.is_some() { String::new() } else { local(message.date, " %H:%M") };
        let subject = message.subject.chars().take(LONGEST).collect();
        let cells = vec![message.from.within(LONGEST), subject];
        (local(message.date, "%F"), row(format!("{}{time}", message.id), notes, cells))
    });
    let rows = by_day(rows, today.map(|day| day.to_string()));
    common.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

/// The line of the marks and places that all have, and each message's other ones.
fn notes(messages: &[&Message], marks_unread: bool) -> (Option<String>, Vec<Vec<String>>) {
    let accounts_differ = messages.iter().any(|message| message.account != messages[0].account);
    let of_one = |message: &&Message| {
        let marks = [
            (message.unread && marks_unread, "unread"),
            (message.flagged, "flagged"),
            (message.has_attachments, "files"),
        ];
        let marks = marks.into_iter().filter(|(set, _)| *set).map(|(_, mark)| mark.to_owned());
        let labels = message.labels.iter().map(|label| format!("label:{label}"));
        let folders = message.folders.iter().filter(|folder| *folder != "INBOX");
        let folders = folders.map(|folder| format!("in:{folder}"));
        let account = accounts_differ.then(|| format!("account:{}", message.account));
        marks.chain(labels).chain(folders).chain(account).collect()
    };
    let mut notes: Vec<_> = messages.iter().map(of_one).collect();
    (of_all(&take_common(&mut notes)), notes)
}

/// Each of several begins with a row, which is shorter than the fields that it holds. A row has its
/// own day, and what all share comes before any text, so that no text can speak of another message.
pub(super) fn readings(all: &[Reading], json: &Value, divider: &str) -> String {
    const IN_A_ROW: [&str; 4] = ["From", "Date", "Id", "Marks"];
    let messages: Vec<_> = all.iter().map(|reading| &reading.message).collect();
    let (common, notes) = notes(&messages, true);
    let mut fields: Vec<_> = all.iter().map(header_lines).collect();
    for fields in &mut fields {
        fields.retain(|(name, _)| !IN_A_ROW.contains(name));
    }
    let mut topics: Vec<_> = messages.iter().map(|message| vec![topic(message)]).collect();
    let topic = take_common(&mut topics).pop().map(|topic| ("Subject", topic.to_owned()));
    let has_one_topic = topic.is_some();
    let shared = topic.into_iter().chain(take_common(&mut fields));
    let shared = shared.filter_map(|(name, value)| of_all(&[format!("{name}: {value}")]));
    let one = |(index, (notes, fields)): (usize, (_, Vec<_>))| {
        let Message { id, date, from, subject, .. } = messages[index];
        let mut cells = vec![from.to_string()];
        cells.extend((!has_one_topic).then(|| subject.clone()));
        let heading = row(format!("{id} {}", local(*date, "%F %H:%M")), notes, cells);
        below(heading, fields.into_iter(), &all[index], &json[index])
    };
    let texts: Vec<_> = notes.into_iter().zip(fields).enumerate().map(one).collect();
    common.into_iter().chain(shared).chain([texts.join(divider)]).collect::<Vec<_>>().join("\n")
}

/// The subject that a message shares with its answers.
fn topic(message: &Message) -> &str {
    match message.subject.split_at_checked("re: ".len()) {
        Some((start, rest)) if start.eq_ignore_ascii_case("re: ") => rest,
        _ => &message.subject,
    }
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
