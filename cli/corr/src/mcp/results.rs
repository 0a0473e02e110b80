//! Results for a model: compact text, the same as typed JSON, and foreign text marked as such.
//! Hosts differ in which of the two the model sees, so each says what to do next.

use corr_core::reply::{Reply, TextPage};
use corr_core::{Code, Error, limits};
use rmcp::model::CallToolResult;
use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::Answer;
use super::compact::of_all;
use super::fit::{self, MOST_BYTES, fitted, shortened};
use super::{chat, events, mail, task, today, written};

/// A hint names flags, which a model knows as arguments. A quoted command stays as it is.
fn without_flags(hint: &str) -> String {
    let argument = |word: &str| {
        let Some(flag) = word.strip_prefix("--") else { return word.to_owned() };
        let name = flag.trim_end_matches(|c: char| c.is_ascii_punctuation());
        format!("`{}`{}", name.replace('-', "_"), &flag[name.len()..])
    };
    let prose = |text: &str| text.split(' ').map(argument).collect::<Vec<_>>().join(" ");
    let parts = hint.split('`').enumerate();
    let parts = parts.map(|(index, part)| if index % 2 == 0 { prose(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("`")
}

pub(super) fn failure(error: &Error) -> CallToolResult {
    let error = Error { hint: error.hint.as_deref().map(without_flags), ..error.clone() };
    let mut answer = Answer::new(fitted(&json!({ "error": error })));
    let explained = answer.explain(&error);
    answer.lines.push(explained);
    answer.finish(true)
}

/// `demo` says whether the commands that the person is told need `--demo`.
pub(super) fn answer(mut reply: Reply, demo: bool) -> CallToolResult {
    let (too_many, mut more_items) = (fit::items_that_fit(&reply), 0);
    match (&mut reply, too_many) {
        (Reply::Written(written), _) => return written::result(written, demo),
        (Reply::Record(record), _) => return record_result(fitted(record)),
        // The model's copy of a text is folded and cut; the person is always shown all of it.
        (Reply::Held(held), _) => {
            let text = &mut held.preview.details.text;
            let folded = text.as_deref().map(corr_core::text::fold_quotes);
            *text = folded.map(|text| shortened(&text, limits::PAGE_BYTES / 2));
        }
        (Reply::Rows(page), Some(count)) if page.next.is_none() => {
            more_items = page.items.split_off(count).len();
        }
        _ => {}
    }
    // The text is made from what fits, so that the two forms agree.
    let tagged = fitted(&json!(reply));
    let shown = Reply::deserialize(&tagged).ok();
    let json = match (&shown, tagged) {
        (Some(run @ Reply::Saved(_)), _) => Some(run.to_json()),
        (_, Value::Object(shapes)) => shapes.into_values().next(),
        _ => None,
    };
    let (Some(shown), Some(mut json)) = (shown, json) else { return not_for_a_model() };
    if more_items > 0 {
        json["more_items"] = more_items.into();
    }
    read_result(&shown, Answer::new(json))
}

/// An agent may have named the saved queries, at a sender's bidding.
fn record_result(record: Value) -> CallToolResult {
    let mut own = record.clone();
    let saved = own.as_object_mut().and_then(|fields| fields.shift_remove("saved_queries"));
    let mut answer = Answer { lines: vec![own.to_string()], ..Answer::new(record) };
    if let Some(saved) = saved {
        answer.add_foreign(&format!("saved_queries: {saved}"), MOST_BYTES);
    }
    answer.finish(false)
}

fn not_for_a_model() -> CallToolResult {
    failure(&Error::new(Code::Internal, "this answer is not for a model"))
}

fn read_result(reply: &Reply, mut answer: Answer) -> CallToolResult {
    let (json, divider) = (&answer.json, format!("\n<next-{}/>\n", answer.mark));
    let foreign = match reply {
        Reply::Messages(page) if page.items.is_empty() => "No messages.".into(),
        Reply::Readings(page) if page.items.is_empty() => "No messages.".into(),
        Reply::Messages(page) => mail::rows(&page.items, None),
        Reply::Reading(one) => mail::reading(one, json),
        Reply::Readings(page) => mail::readings(&page.items, &json["items"], &divider),
        Reply::Document(document) => {
            format!("File: {}\n\n{}", document.attachment.name, page(&document.body))
        }
        Reply::Agenda(agenda) => events::agenda(agenda),
        Reply::Event(details) => format!("{}\n\n{}", events::fields(details), page(&details.notes)),
        Reply::Availability(times) => events::availability(times),
        Reply::Tasks(page) => task::rows(&page.items, None),
        Reply::TaskChanges(changes) => task::rows(&changes.page.items, None),
        Reply::TaskReading(one) => task::reading(one),
        Reply::TaskReadings(page) => {
            let readings: Vec<_> = page.items.iter().map(task::reading).collect();
            readings.join(&divider)
        }
        Reply::Contacts(page) => task::contacts(&page.items),
        Reply::Chat(page) => chat::rows(&page.items),
        Reply::ChatChanges(changes) => chat::rows(&changes.page.items),
        Reply::Today(day) => today::text(day),
        Reply::Rows(page) => table(&page.items),
        Reply::Held(held) => held.preview.to_string(),
        Reply::Saved(run) => {
            answer.lines.push(run.notice());
            answer.add_foreign(&format!("{}: {}", run.name, run.query), MOST_BYTES);
            return read_result(&run.found, answer);
        }
        _ => return not_for_a_model(),
    };
    let whole = if matches!(reply, Reply::Reading(_)) {
        None
    } else {
        Some(json.get("preview").unwrap_or(json))
    };
    let left_out = whole.and_then(not_shown);
    answer.add_foreign(&foreign, MOST_BYTES);
    match reply {
        Reply::TaskChanges(changes) => answer.lines.extend(task::change_lines(changes)),
        Reply::ChatChanges(changes) => answer.lines.extend(task::change_lines(changes)),
        _ => {}
    }
    let (next, failures) = reply.paging();
    answer.lines.extend(next.map(|next| format!("next: {next}")));
    for failure in failures {
        let explained = answer.explain(&failure.error);
        let what = failure.id.as_ref().unwrap_or(&failure.account);
        answer.lines.push(format!("Missing, {what}: {explained}"));
    }
    answer.lines.extend(left_out.map(|lists| format!("Not shown: {lists}")));
    if let Reply::Held(held) = reply {
        answer.advise(format!(
            "Nothing has happened yet. To go ahead, call commit with token: {}",
            held.token
        ));
    }
    answer.finish(false)
}

pub(super) fn not_shown(object: &Value) -> Option<String> {
    fit::left_out(object).reduce(|all, one| format!("{all}, {one}"))
}

pub(super) fn page(TextPage { text, page, pages }: &TextPage) -> String {
    let text = text.trim_end();
    if *pages > 1 { format!("{text}\n[page {page} of {pages}]") } else { text.to_owned() }
}

fn table(items: &[Value]) -> String {
    let Some(Value::Object(first)) = items.first() else { return "None.".into() };
    let cell = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Null | Value::Bool(false) => String::new(),
        other => other.to_string(),
    };
    let differs = |name: &&String| items.iter().any(|item| item[name] != first[*name]);
    let (columns, common): (Vec<_>, Vec<_>) = match first.keys().partition(differs) {
        (columns, common) if Vec::is_empty(&columns) => (common, columns),
        split => split,
    };
    let common = common.into_iter().map(|name| (name, cell(&first[name])));
    let common = common.filter(|(_, value)| !value.is_empty());
    let common: Vec<_> = common.map(|(name, value)| format!("{name}:{value}")).collect();
    let line = |cell: &dyn Fn(&String) -> String| {
        columns.iter().copied().map(cell).collect::<Vec<_>>().join(" | ")
    };
    let rows = items.iter().map(|item| line(&|name| cell(&item[name])));
    let lines = of_all(&common).into_iter().chain([line(&String::clone)]).chain(rows);
    lines.collect::<Vec<_>>().join("\n")
}
