//! The checks of calendars, tasks and contacts.

use std::collections::BTreeSet;

use corr_core::collection::Kind;
use corr_core::operations::Need;
use jiff::ToSpan;
use serde_json::Value;

use super::probe::{Check, Miss, Outcome, Probe, ids, require, text, word};

pub(super) const CALENDARS: Need = Need::Collections(Kind::Event);
pub(super) const TASKS: Need = Need::Collections(Kind::Task);
pub(super) const CONTACTS: Need = Need::Collections(Kind::Contact);

pub(super) const CALENDAR_CHECKS: &[Check] = &[
    ("the calendars can be listed", |probe| Box::pin(lists(probe, "calendar"))),
    ("two windows hold what their sum does", |probe| Box::pin(windows_add_up(probe))),
    ("an event reads as listed", |probe| Box::pin(reads_event(probe))),
    ("a search finds by title", |probe| Box::pin(finds_event(probe))),
];

pub(super) const TASK_CHECKS: &[Check] = &[
    ("the task lists can be listed", |probe| Box::pin(lists(probe, "tasklist"))),
    ("pages continue each other", |probe| Box::pin(probe.pages_join("task list", &[]))),
    ("a task reads as listed", |probe| Box::pin(reads_task(probe))),
    ("a search finds by title", |probe| Box::pin(finds_task(probe))),
    ("a cursor for changes goes on", |probe| Box::pin(task_changes(probe))),
];

pub(super) const CONTACT_CHECKS: &[Check] =
    &[("a contact is found by its address", |probe| Box::pin(finds_contact(probe)))];

async fn lists(probe: &Probe<'_>, command: &str) -> Outcome {
    probe.first(command, &[], "there is none").await.map(drop)
}

/// The flags for a window, in days from today.
fn window(from: i64, to: i64) -> String {
    let today = jiff::ZonedDateTime::now().date();
    format!("--from {} --to {} --limit 1000", today + from.days(), today + to.days())
}

async fn some_event(probe: &Probe<'_>) -> Outcome<Value> {
    let lack = "there is no event within two weeks";
    probe.first(&format!("agenda {}", window(-14, 14)), &[], lack).await
}

async fn windows_add_up(probe: &Probe<'_>) -> Outcome {
    some_event(probe).await?;
    let agenda = async |from, to| probe.items(&format!("agenda {}", window(from, to)), &[]).await;
    let (halves, whole) =
        ([agenda(-14, 0).await?, agenda(0, 14).await?].concat(), agenda(-14, 14).await?);
    if whole.len() >= corr_core::limits::PAGE_ITEMS {
        return Err(Miss::Lacks("there are too many events to compare"));
    }
    let set = |events| ids(events).into_iter().collect::<BTreeSet<_>>();
    require(set(&halves) == set(&whole), "an event is missing from one of them")
}

async fn reads_event(probe: &Probe<'_>) -> Outcome {
    probe.reads_alike("event read", &some_event(probe).await?, "id title start end").await
}

async fn finds_event(probe: &Probe<'_>) -> Outcome {
    let event = some_event(probe).await?;
    probe
        .finds(&format!("event search {}", window(-14, 14)), &[word(&event["title"])?], &event)
        .await
}

async fn some_task(probe: &Probe<'_>) -> Outcome<Value> {
    probe.first("task list --limit 1", &[], "there is no open task").await
}

async fn reads_task(probe: &Probe<'_>) -> Outcome {
    probe.reads_alike("task read", &some_task(probe).await?, "id title list status due").await
}

async fn finds_task(probe: &Probe<'_>) -> Outcome {
    let task = some_task(probe).await?;
    probe.finds("task search --limit 1000", &[word(&task["title"])?], &task).await
}

async fn task_changes(probe: &Probe<'_>) -> Outcome {
    let list = probe.first("tasklist", &[], "there is no list").await?;
    let name = shlex::try_quote(text(&list["name"])).unwrap_or_default();
    probe.continues(&format!("task changes --limit 1000 --list={name}"), &[]).await
}

async fn finds_contact(probe: &Probe<'_>) -> Outcome {
    let is_saved = |one: &&Value| one["source"] == "address_book" && one["address"].is_string();
    let some = probe.items("contact search", &["e"]).await?;
    let contact =
        some.iter().find(is_saved).ok_or(Miss::Lacks("no contact with an address was found"))?;
    let found = probe.items("contact search", &[text(&contact["address"])]).await?;
    let mut saved = found.iter().filter(is_saved);
    require(saved.any(|one| one["address"] == contact["address"]), "it is not among the results")
}
