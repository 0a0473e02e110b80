//! Sets and clears marks. Labels are Outlook's categories, which are replaced as a whole.
//!
//! Each change names the version that it is meant for, so the server refuses it if another program
//! has changed the message since the look. It is then made anew from a fresh one.

use corr_core::mail::ports::MarkChange;
use corr_core::mail::{Locator, Mark, Marks};
use corr_core::query::fold;
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_rest::mail::check_labels;
use corr_rest::outlook::Action;
use corr_rest::outlook::words::{extended, property, tag, typed, update, updating, version};
use serde_json::{Value, json};

use super::{Attempt, apply, settle};
use crate::OutlookMail;
use crate::row::{LAST_VERB, Row};

const REPEATS: usize = 3;

pub(crate) async fn mark(
    mail: &OutlookMail,
    messages: &[Locator],
    change: &MarkChange,
) -> Result<Vec<WriteResult<Marks>>> {
    check_labels(change)?;
    if change.add.union(&change.remove).any(|mark| *mark == Mark::Draft) {
        return Err(Error::new(Code::Unsupported, "Outlook itself says what is a draft"));
    }
    let body = |rows: &[&Row]| {
        let one = |row: &&Row| (version(&row.locator.item, &row.change_key), updates(row, change));
        updating(rows.iter().map(one), "SendToNone")
    };
    let mut attempts = apply(mail, messages, Action::UpdateItem, &body).await;
    for _ in 0..REPEATS {
        let all = messages.iter().cloned().zip(&mut attempts);
        let (places, stale): (Vec<_>, Vec<_>) = all.filter(|(_, one)| is_stale(one)).unzip();
        let again = apply(mail, &places, Action::UpdateItem, &body).await;
        stale.into_iter().zip(again).for_each(|(attempt, anew)| *attempt = anew);
    }
    for attempt in attempts.iter_mut().filter(|attempt| is_stale(attempt)) {
        let message = format!("others changed the message more than {REPEATS} times meanwhile");
        let conflict = Error::new(Code::Conflict, message).hint("It is not marked. Try again.");
        attempt.1 = Err(WriteError::Rejected(conflict));
    }
    // The caller would look too, but could not learn what to undo.
    let shows = |now: &Result<Row>| now.as_ref().is_ok_and(|now| is_shown(change, now));
    settle(mail, messages, &mut attempts, &shows).await;
    let before =
        |(row, outcome): Attempt| outcome.map(|_| row.map(|r| r.marks).unwrap_or_default());
    Ok(attempts.into_iter().map(before).collect())
}

fn is_stale((_, outcome): &Attempt) -> bool {
    matches!(outcome, Err(WriteError::Rejected(error)) if error.code == Code::Conflict)
}

fn is_category(category: &str, label: &str) -> bool {
    fold(&clean_line(category)) == fold(label)
}

fn is_shown(change: &MarkChange, row: &Row) -> bool {
    let has = |mark: &Mark| match mark {
        Mark::Label(label) => row.categories.iter().any(|one| is_category(one, label)),
        _ => row.marks.contains(mark),
    };
    change.add.iter().all(has) && !change.remove.iter().any(has)
}

/// At most one for each field, and at least one, since the server takes no empty change.
fn updates(row: &Row, change: &MarkChange) -> Vec<Value> {
    let after = |mark| {
        change.add.contains(mark) || row.marks.contains(mark) && !change.remove.contains(mark)
    };
    let named = || change.add.union(&change.remove);
    let changes = |mark| named().any(|one| one == mark);
    let set = |uri, name, value: Value| update("Message", &property(uri), name, &value);
    let mut updates = Vec::new();
    if changes(&Mark::Flagged) {
        let status = if after(&Mark::Flagged) { "Flagged" } else { "NotFlagged" };
        updates.push(set("item:Flag", "Flag", typed("FlagType", json!({ "FlagStatus": status }))));
    }
    let verb = [(Mark::Forwarded, "104"), (Mark::Answered, "102")]
        .into_iter()
        .filter_map(|(mark, verb)| {
            let is_cleared = change.remove.contains(&mark) && row.marks.contains(&mark);
            if change.add.contains(&mark) { Some(verb) } else { is_cleared.then_some("0") }
        })
        .max();
    if let Some(verb) = verb {
        let path = tag(LAST_VERB, "Integer");
        updates.push(update("Message", &path, "ExtendedProperty", &extended(&path, verb)));
    }
    let mut categories = row.categories.clone();
    for mark in named() {
        let Mark::Label(label) = mark else { continue };
        if !change.add.contains(mark) {
            categories.retain(|one| !is_category(one, label));
        } else if !categories.iter().any(|one| is_category(one, label)) {
            categories.push(label.clone());
        }
    }
    if categories != row.categories {
        updates.push(set("item:Categories", "Categories", categories.into()));
    }
    if changes(&Mark::Read) || updates.is_empty() {
        updates.push(set("message:IsRead", "IsRead", after(&Mark::Read).into()));
    }
    updates
}
