//! TickTick's Open API, for which no contract is published.

use std::collections::HashSet;

use async_trait::async_trait;
use corr_core::collection::Collection;
use corr_core::route::Login;
use corr_core::task::{Priority, Reminder, Status};
use corr_core::when::{Moment, Recurrence};
use corr_core::{Result, WriteError, WriteResult};
use corr_formats::calendar::{Length, Rule, Time};
use corr_rest::{Api, Complaint, Dialect, Trouble};
use futures_util::future::{join, join_all};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::fields::{Field, Fields, each, parsed, text, texts};
use crate::intent::{Act, Intent};
use crate::vendor::{Listing, MOST_ITEMS, Scope, Traits, Vendor, collection, found, stored};

static TRAITS: Traits = Traits {
    name: "TickTick",
    change_mode: "snapshot",
    content: &KEPT,
    lacks: &[Field::Parent],
    longest: (usize::MAX, usize::MAX),
    nests: true,
    forgets: true,
    shows_deleted: true,
};

static DIALECT: Dialect =
    Dialect { vendor: "TickTick", complaint, headers: &[], next_page: |_, _| None, at_once: 4 };

/// What an update sends back as it was, because TickTick may clear what is left out.
const KEPT: [&str; 14] = [
    "title",
    "content",
    "desc",
    "status",
    "priority",
    "tags",
    "items",
    "startDate",
    "dueDate",
    "isAllDay",
    "timeZone",
    "reminders",
    "repeatFlag",
    "parentId",
];
/// An answer stops at this many entries. Only the lists can be asked for from there on.
const CAP: usize = 200;
/// It stands for the inbox, whose own id is this with digits after it.
const INBOX: &str = "inbox";
const PRIORITIES: [(Priority, u8); 3] =
    [(Priority::High, 5), (Priority::Medium, 3), (Priority::Low, 1)];
const STATUSES: [(Status, i8); 3] = [(Status::Open, 0), (Status::Done, 2), (Status::Cancelled, -1)];

pub(crate) struct TickTick {
    api: Api,
    /// The lists that had no other member when last asked.
    private: Mutex<HashSet<String>>,
}

fn complaint(body: &Value) -> Complaint {
    let said = |keys: [&str; 2]| keys.iter().find_map(|key| text(&body[key])).unwrap_or_default();
    let (reason, words) =
        (said(["errorCode", "error"]), said(["errorMessage", "error_description"]));
    let trouble = match reason {
        "exceed_query_limit" => Some(Trouble::Throttled),
        "insufficient_scope" => Some(Trouble::Scope),
        _ => None,
    };
    Complaint { reason: reason.into(), words: words.into(), trouble }
}

fn is_in(list: &str, task: &Value) -> bool {
    text(&task["projectId"])
        .is_some_and(|own| own == list || list == INBOX && own.starts_with(INBOX))
}

/// A checklist has its notes under another name.
fn notes_key(task: &Value) -> &'static str {
    if task["kind"] == "CHECKLIST" { "desc" } else { "content" }
}

fn stamp(moment: &Moment, zone: &TimeZone) -> String {
    moment.start(zone).strftime("%Y-%m-%dT%H:%M:%S+0000").to_string()
}

/// The zone that its dates are written in.
fn zone_of(intent: &Intent) -> TimeZone {
    let zone = match &intent.new.due {
        Some(Moment::At(time)) => time.time_zone(),
        _ => intent.now.time_zone(),
    };
    if zone.iana_name().is_some() { zone.clone() } else { TimeZone::UTC }
}

fn body(intent: &Intent) -> Result<Value> {
    let (new, mut body) = (&intent.new, json!({"projectId": intent.list}));
    for key in KEPT.iter().chain(&["id", "projectId", "sortOrder"]) {
        if let Some(value) = intent.raw.get(key) {
            body[key] = value.clone();
        }
    }
    for field in intent.changed() {
        match field {
            Field::Title => body["title"] = json!(new.title),
            Field::Notes => body[notes_key(&intent.raw)] = json!(new.notes),
            Field::Status => {
                let code = STATUSES.into_iter().find(|(status, _)| *status == new.status);
                body["status"] = json!(code.map_or(0, |(_, code)| code));
            }
            Field::Due => {
                let zone = zone_of(intent);
                let end = match (&new.start, &new.due) {
                    (Some(Moment::Day(first)), Some(Moment::Day(last))) if first < last => {
                        Some(Moment::Day(last.tomorrow().unwrap_or(*last)))
                    }
                    _ => new.due.clone(),
                };
                let due = end.map(|end| stamp(&end, &zone));
                let start = new.start.as_ref().map(|start| stamp(start, &zone));
                (body["startDate"], body["dueDate"]) = (json!(start.or(due.clone())), json!(due));
                body["isAllDay"] = json!(matches!(new.due, Some(Moment::Day(_))));
                body["timeZone"] = json!(zone.iana_name().unwrap_or("UTC"));
            }
            Field::Priority => {
                let code = PRIORITIES.into_iter().find(|(one, _)| Some(*one) == new.priority);
                body["priority"] = json!(code.map_or(0, |(_, code)| code));
            }
            Field::Labels => body["tags"] = json!(new.labels),
            Field::Reminders => {
                let trigger = |reminder: &Reminder| match reminder {
                    Reminder::Before(lead) => Some(Length::exact(-*lead).value()),
                    Reminder::At(_) => None,
                };
                let triggers = new.reminders.iter().filter_map(trigger);
                body["reminders"] = triggers.map(|length| format!("TRIGGER:{length}")).collect();
            }
            Field::Repeat => {
                let rule = new.repeat.as_ref().zip(new.due.as_ref());
                let rule = rule.map(|(rule, due)| Rule::for_start(rule, &Time::date(due.date())));
                let rule = rule.transpose()?.map(|rule| format!("RRULE:{}", rule.text()));
                body["repeatFlag"] = json!(rule.unwrap_or_default());
            }
            Field::Time | Field::Parent => {}
        }
    }
    Ok(body)
}

impl TickTick {
    pub(crate) fn new(login: Login) -> Self {
        let api = Api::new(&DIALECT, "https://api.ticktick.com/open/v1", login);
        Self { api, private: Mutex::default() }
    }

    async fn projects(&self) -> Result<Vec<Value>> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        loop {
            let call = self.api.call("GET", &["project"]).query("offset", all.len().to_string());
            let mut page: Vec<Value> =
                self.api.read(&call.query("limit", CAP.to_string())).await?.json()?;
            // The offset may be ignored.
            page.retain(|project| seen.insert(project["id"].to_string()));
            let is_last = page.len() < CAP || all.len() >= MOST_ITEMS;
            all.extend(page);
            if is_last {
                return Ok(all);
            }
        }
    }

    /// A list whose members cannot be told counts as shared.
    async fn note_private(&self, lists: &[Collection]) {
        let call = |list: &Collection| self.api.call("GET", &["project", &list.key.0, "members"]);
        let answers = self.api.read_all(&lists.iter().map(call).collect::<Vec<_>>()).await;
        let private = lists.iter().zip(answers).filter_map(|(list, answer)| {
            let members: Vec<Value> = answer.ok()?.json().ok()?;
            members.iter().all(|member| member["self"] == true).then(|| list.key.0.clone())
        });
        *self.private.lock() = private.collect();
    }

    async fn listing(&self, list: &str, scope: Scope) -> Result<Listing> {
        let done = async {
            if scope == Scope::Open {
                return Ok(Vec::new());
            }
            let call = self.api.call("POST", &["task", "completed"]);
            self.api.read(&call.json(&json!({"projectIds": [list]}))).await?.json::<Vec<Value>>()
        };
        let open = self.api.call("GET", &["project", list, "data"]);
        let (open, done) = join(self.api.read(&open), done).await;
        let (open, done): (Value, _) = (open?.json()?, done?);
        let cut = (done.len() >= CAP).then_some("200 done tasks");
        let tasks = each(&open["tasks"]).cloned().chain(done);
        Ok(Listing { tasks: tasks.filter(|task| is_in(list, task)).collect(), cut })
    }
}

#[async_trait]
impl Vendor for TickTick {
    fn traits(&self) -> &'static Traits {
        &TRAITS
    }

    async fn lists(&self, for_writing: bool) -> Result<Vec<Collection>> {
        let list = |project: &Value| {
            let list = collection(&project["id"], &project["name"])?;
            let writable = text(&project["permission"]).is_none_or(|right| right == "write");
            let is_other = project["closed"] == true
                || project["kind"] == "NOTE"
                || list.key.0.starts_with(INBOX);
            (!is_other).then_some(Collection { writable, ..list })
        };
        let projects = self.projects().await?;
        let mut lists: Vec<_> = projects.iter().filter_map(list).collect();
        if for_writing {
            self.note_private(&lists).await;
        }
        for list in &mut lists {
            list.shared = !self.private.lock().contains(&list.key.0);
        }
        let own =
            projects.iter().find(|one| text(&one["id"]).is_some_and(|id| id.starts_with(INBOX)));
        let inbox = collection(&json!(INBOX), own.map_or(&json!("Inbox"), |own| &own["name"]));
        lists.splice(..0, inbox.map(|inbox| Collection { is_default: true, ..inbox }));
        Ok(lists)
    }

    async fn add_list(&self, name: &str) -> WriteResult<Collection> {
        let call = self.api.call("POST", &["project"]).json(&json!({"name": name}));
        let list: Value = self.api.write(&call).await?.written()?;
        collection(&list["id"], &list["name"]).ok_or(WriteError::Unknown(TRAITS.unusable()))
    }

    async fn listings(&self, lists: &[&str], scope: Scope) -> Vec<Result<Listing>> {
        join_all(lists.iter().map(|list| self.listing(list, scope))).await
    }

    async fn fetch(&self, keys: &[(&str, &str)]) -> Vec<Result<Option<Value>>> {
        let call = |(list, id): &(&str, &str)| self.api.call("GET", &["project", list, "task", id]);
        let answers = self.api.read_all(&keys.iter().map(call).collect::<Vec<_>>()).await;
        let answers = keys.iter().zip(answers);
        answers.map(|((list, _), answer)| Ok(found(answer)?.filter(|t| is_in(list, t)))).collect()
    }

    fn fields(&self, task: &Value, now: &ZonedDateTime) -> Result<Fields> {
        let zone = text(&task["timeZone"]).and_then(|name| corr_core::when::zone(name).ok());
        let zone = zone.unwrap_or_else(|| now.time_zone().clone());
        let moment = |key: &str| -> Result<_> {
            let time = text(&task[key]).map(parsed::<Timestamp>).transpose()?;
            let time = time.map(|time| time.to_zoned_datetime(zone.clone()));
            let is_day = task["isAllDay"] == true;
            Ok(time.map(|time| if is_day { Moment::Day(time.date()) } else { Moment::At(time) }))
        };
        let start = moment("startDate")?;
        let due = match (&start, moment("dueDate")?) {
            // A range of days ends at the midnight after its last.
            (Some(Moment::Day(first)), Some(Moment::Day(end))) if *first < end => {
                end.yesterday().ok().map(Moment::Day)
            }
            (_, due) => due.or(start.clone()),
        };
        let start = start.filter(|start| Some(start) != due.as_ref());
        // A trigger counts from the start.
        let reminder = |trigger: &Value| {
            let offset = Length::parse(text(trigger)?.rsplit(':').next()?).ok()?.roughly();
            let Some(start) = &start else { return offset.checked_neg().map(Reminder::Before) };
            let time = start.start(&zone).checked_add(offset).ok()?;
            Some(Reminder::At(time.to_zoned_datetime(zone.clone())))
        };
        let status = STATUSES.into_iter().find(|(_, code)| task["status"] == *code);
        let priority = PRIORITIES.into_iter().find(|(_, code)| task["priority"] == *code);
        let rule = text(&task["repeatFlag"]).map(|rule| rule.trim_start_matches("RRULE:"));
        Ok(Fields {
            status: status.map_or(Status::Open, |(status, _)| status),
            completed: text(&task["completedTime"]).and_then(|time| time.parse().ok()),
            priority: priority.map(|(priority, _)| priority),
            labels: texts(&task["tags"]),
            parent: text(&task["parentId"]).map(str::to_owned),
            reminders: each(&task["reminders"]).filter_map(reminder).collect(),
            repeat: rule.map(|rule| Recurrence(rule.into())),
            due,
            start,
            ..Fields::new(&task["title"], &task[notes_key(task)])
        })
    }

    fn review(&self, intent: &mut Intent) -> Result<()> {
        let is_fixed = |reminder: &Reminder| matches!(reminder, Reminder::At(_));
        if intent.sets(Field::Reminders) && intent.new.reminders.iter().any(is_fixed) {
            let hint = "Say how long before it is due, as in --remind 30m.";
            return Err(TRAITS.cannot("store a reminder at a fixed time", hint));
        }
        if let (Some(start), Act::Edit) = (&intent.old.start, &intent.act) {
            if intent.sets(Field::Reminders) && !intent.new.reminders.is_empty() {
                let hint = "Set the reminder in TickTick itself.";
                return Err(TRAITS.cannot("count from the end of a task that has a start", hint));
            }
            // Both are dates or both are times, and the start is the earlier.
            let stays = intent.new.due.as_ref().is_some_and(|due| {
                let local = intent.now.time_zone();
                std::mem::discriminant(start) == std::mem::discriminant(due)
                    && start.start(local) <= due.start(local)
            });
            if !stays {
                intent.new.start = None;
                intent.notes.push("Its start is removed.".into());
            }
        }
        if intent.act == Act::Advance {
            intent.is_final("TickTick keeps the occurrence as a done task of its own");
        }
        Ok(())
    }

    async fn write(&self, intent: &Intent) -> WriteResult<Option<Value>> {
        let (id, api) = (intent.id.as_str(), &self.api);
        let list = text(&intent.raw["projectId"]).unwrap_or(&intent.list);
        let body = || body(intent).map_err(WriteError::NotSent);
        let complete = || api.call("POST", &["project", list, "task", id, "complete"]);
        let call = match &intent.act {
            Act::Create => api.call("POST", &["task"]).json(&body()?),
            Act::Delete => api.call("DELETE", &["project", list, "task", id]),
            Act::Move(to) => (api.call("POST", &["task", "move"]))
                .json(&json!([{"fromProjectId": list, "toProjectId": to, "taskId": id}])),
            Act::Advance => complete(),
            Act::Mark if intent.new.status == Status::Done => complete(),
            Act::Mark | Act::Edit => api.call("POST", &["task", id]).json(&body()?),
        };
        // The answer to an update may echo what was not stored.
        Ok(stored(api.write(&call).await)?.filter(|_| intent.act == Act::Create))
    }
}
