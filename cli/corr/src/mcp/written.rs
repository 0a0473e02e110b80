//! The outcome of a write, for a model.

use corr_core::reply::{Status, Written};
use rmcp::model::CallToolResult;
use serde_json::json;

use super::answer::{Answer, ERROR_BYTES};
use super::fit::{MOST_BYTES, fitted, shortened};

pub(super) fn result(written: &mut Written, demo: bool) -> CallToolResult {
    // Where not all can be listed, those that failed matter most.
    written.results.sort_by_key(|item| item.status == Status::Done);
    let mut answer = Answer::new(fitted(&json!(written)));
    // It names the folder, calendar, list or conversation.
    let summary = answer.foreign(&shortened(&written.summary, ERROR_BYTES));
    answer.lines.push(format!("{}: {summary}", written.status.word()));
    match (written.status, written.results.as_slice()) {
        (Status::Waiting, [write]) => answer.advise(format!(
            "The user has not approved it. They can run `corr {}approvals approve {}` in their own \
             terminal; then call commit again to learn the outcome.",
            if demo { "--demo " } else { "" },
            write.id,
        )),
        (Status::Running, _) => answer.advise("Call commit again to learn the outcome.".into()),
        (Status::Declined, _) => {
            answer.advise("The user said no. Nothing happened; do not ask again.".into())
        }
        (Status::Expired, _) => {
            answer.advise("Nobody approved it in time. Nothing happened.".into())
        }
        (Status::Done, [only]) if only.id.starts_with(['m', 'e', 'k', 's']) => {
            answer.lines.push(format!("id: {}", only.id))
        }
        _ => {}
    }
    answer.lines.extend(written.undo.iter().map(|id| format!("undo: {id}")));
    let (failures, mut room) = (written.failures(), MOST_BYTES / 4);
    for (index, (ids, error)) in failures.iter().enumerate() {
        if room == 0 {
            answer.lines.push(format!("Not shown: {} more errors", failures.len() - index));
            break;
        }
        let line = format!("{}: {}", shortened(ids, ERROR_BYTES / 4), answer.explain(error));
        room = room.saturating_sub(line.len());
        answer.lines.push(line);
    }
    // Warnings quote senders and servers, and a saved file has the name that its sender gave it.
    let (repeated, warnings): (Vec<_>, Vec<_>) =
        written.warnings.iter().partition(|warning| warning.starts_with(Written::REPEATED));
    answer.lines.extend(repeated.into_iter().cloned());
    let warnings = warnings.into_iter().map(|warning| format!("Warning: {warning}"));
    let saved =
        written.results.iter().filter_map(|item| Some(format!("saved: {}", item.path.as_ref()?)));
    let quoted: Vec<_> = warnings.chain(saved).collect();
    if !quoted.is_empty() {
        answer.add_foreign(&quoted.join("\n"), MOST_BYTES / 3);
    }
    answer.finish(matches!(written.status, Status::Failed | Status::Unknown | Status::Expired))
}
