//! Tasks and contacts as compact text for a model. What anyone may have written comes last on a line.

use corr_core::reply::{Changes, Contact, Task, TaskReading};
use corr_core::task::Status;
use jiff::civil::Date;

use super::compact::{of_all, row, take_common};
use crate::wording::task::{fields, moment, provenance};

const TITLE_CHARS: usize = 150;

pub(super) fn rows(tasks: &[Task], today: Option<Date>) -> String {
    let Some(first) = tasks.first() else { return "No tasks.".into() };
    let accounts_differ = tasks.iter().any(|task| task.account != first.account);
    let names_list = today.is_none() || tasks.iter().any(|task| task.list != first.list);
    let notes = |task: &Task| {
        let status = (task.status != Status::Open).then(|| task.status.word().to_owned());
        let notes = [
            task.priority.map(|priority| priority.word().into()),
            task.repeats.as_ref().map(|_| "repeats".into()),
            task.has_notes.then(|| "notes".into()),
            task.parent.as_ref().map(|id| format!("parent:{id}")),
            accounts_differ.then(|| format!("account:{}", task.account)),
            names_list.then(|| format!("list:{}", task.list)),
        ];
        let labels = task.labels.iter().map(|label| format!("label:{label}"));
        let notes = [status].into_iter().chain(deadline(task, today)).chain(notes);
        notes.flatten().chain(labels).collect()
    };
    let mut notes: Vec<_> = tasks.iter().map(notes).collect();
    let common = of_all(&take_common(&mut notes));
    let rows = tasks.iter().zip(notes).map(|(task, notes)| {
        row(task.id.clone(), notes, vec![task.title.chars().take(TITLE_CHARS).collect()])
    });
    common.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

/// When it is due, and whether that has passed. The overview of `today` has named that day.
fn deadline(task: &Task, today: Option<Date>) -> [Option<String>; 2] {
    let overdue = task.overdue.then(|| "overdue".to_owned());
    let due = task.due.as_deref().map(moment);
    let (Some(today), Some(due)) = (today, &due) else {
        return [due.map(|due| format!("due {due}")), overdue];
    };
    match due.split_once(&today.to_string()) {
        Some((_, "")) => [None, overdue],
        Some((_, time)) => [Some(format!("due{time}")), overdue],
        None => [overdue.or_else(|| Some("due".into())), Some(due.clone())],
    }
}

pub(super) fn reading(reading: &TaskReading) -> String {
    let mut lines = vec![format!("Title: {}", reading.task.title)];
    lines.extend(fields(reading).into_iter().map(|(name, value)| format!("{name}: {value}")));
    if !reading.subtasks.is_empty() {
        lines.push(format!("Subtasks:\n{}", rows(&reading.subtasks, None)));
    }
    format!("{}\n\n{}", lines.join("\n"), super::results::page(&reading.notes))
}

/// What goes with the changed items, in this program's own words.
pub(super) fn change_lines<T>(changes: &Changes<T>) -> impl Iterator<Item = String> {
    let Changes { page, removed, reset, cursor } = changes;
    let lines = [
        reset.then(|| "reset: the whole list starts here; forget what was known of it".into()),
        (!removed.is_empty()).then(|| format!("removed: {}", removed.join(" "))),
        page.next.is_none().then(|| format!("cursor for later changes: {cursor}")),
    ];
    lines.into_iter().flatten()
}

pub(super) fn contacts(contacts: &[Contact]) -> String {
    let Some(first) = contacts.first() else { return "Nobody found. Ask the user.".into() };
    let accounts_differ = contacts.iter().any(|contact| contact.account != first.account);
    let row = |contact: &Contact| {
        let cells = [
            Some(contact.address.clone().unwrap_or_else(|| "no address".into())),
            Some(provenance(contact.source).into()),
            (contact.sent > 0).then(|| format!("sent:{}", contact.sent)),
            accounts_differ.then(|| format!("account:{}", contact.account)),
            Some(contact.name.clone()),
            contact.label.clone(),
            contact.organization.clone(),
            Some(contact.phones.join(", ")),
        ];
        cells.into_iter().flatten().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" | ")
    };
    contacts.iter().map(row).collect::<Vec<_>>().join("\n")
}
