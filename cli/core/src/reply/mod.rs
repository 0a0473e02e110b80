//! What operations answer. These types are the JSON that scripts rely on: add fields freely, and
//! never rename or remove one.

mod changes;
mod chat;
mod contact;
mod event;
mod mail;
mod preview;
mod saved;
mod task;
mod today;
mod write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use changes::Changes;
pub use chat::{Author, ChatChanges, ChatFile, ChatMessage, ChatReaction};
pub use contact::{Contact, ContactSource};
pub use event::{Agenda, Availability, Busy, Event, EventDetails, Guest, Stretch, Window};
pub use mail::{AttachmentInfo, Document, Message, Reading, TextPage};
pub use preview::{Details, Held, Preview, Question, Shown};
pub use saved::SavedRun;
pub use task::{Task, TaskChanges, TaskReading};
pub use today::Today;
pub use write::{ItemResult, Status, Written};

use crate::Error;

/// An answer, by the shape that a front end shows it in.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Messages(Page<Message>),
    Reading(Box<Reading>),
    Readings(Page<Reading>),
    Document(Document),
    Agenda(Agenda),
    Event(Box<EventDetails>),
    Availability(Availability),
    Tasks(Page<Task>),
    TaskReading(Box<TaskReading>),
    TaskReadings(Page<TaskReading>),
    TaskChanges(TaskChanges),
    Contacts(Page<Contact>),
    Chat(Page<ChatMessage>),
    ChatChanges(ChatChanges),
    Today(Box<Today>),
    Previews(Page<Preview>),
    Saved(Box<SavedRun>),
    /// Any list of flat objects; it is shown as a table.
    Rows(Page<Value>),
    /// Any object; it is shown as names and values.
    Record(Value),
    /// Exact bytes, which travel beside the JSON.
    Bytes(#[serde(skip)] Vec<u8>),
    Held(Held),
    /// For the MCP front end to put to the person; never shown to a model.
    Question(Question),
    Written(Written),
}

impl Reply {
    /// The cursor and the failures of a list.
    pub fn paging(&self) -> (Option<&str>, &[Failure]) {
        match self {
            Self::Messages(page) => page.paging(),
            Self::Readings(page) => page.paging(),
            Self::Agenda(agenda) => agenda.page.paging(),
            Self::Availability(times) => (None, &times.failures),
            Self::Tasks(page) | Self::TaskChanges(TaskChanges { page, .. }) => page.paging(),
            Self::TaskReadings(page) => page.paging(),
            Self::Contacts(page) => page.paging(),
            Self::Chat(page) | Self::ChatChanges(ChatChanges { page, .. }) => page.paging(),
            Self::Today(today) => (None, &today.failures),
            Self::Previews(page) => page.paging(),
            Self::Rows(page) => page.paging(),
            Self::Saved(run) => run.found.paging(),
            _ => (None, &[]),
        }
    }

    /// How many items a list has.
    pub fn item_count(&self) -> usize {
        match self {
            Self::Messages(page) => page.items.len(),
            Self::Readings(page) => page.items.len(),
            Self::Agenda(agenda) => agenda.page.items.len(),
            Self::Tasks(page) | Self::TaskChanges(TaskChanges { page, .. }) => page.items.len(),
            Self::TaskReadings(page) => page.items.len(),
            Self::Contacts(page) => page.items.len(),
            Self::Chat(page) | Self::ChatChanges(ChatChanges { page, .. }) => page.items.len(),
            Self::Previews(page) => page.items.len(),
            Self::Rows(page) => page.items.len(),
            Self::Saved(run) => run.found.item_count(),
            _ => 1,
        }
    }

    /// Adds the next page of the same list.
    pub fn extend(&mut self, next: Self) {
        match (self, next) {
            (Self::Messages(page), Self::Messages(next)) => page.extend(next),
            (Self::Readings(page), Self::Readings(next)) => page.extend(next),
            (Self::Previews(page), Self::Previews(next)) => page.extend(next),
            (Self::Agenda(agenda), Self::Agenda(next)) => agenda.page.extend(next.page),
            (Self::Tasks(page), Self::Tasks(next)) => page.extend(next),
            (Self::TaskReadings(page), Self::TaskReadings(next)) => page.extend(next),
            (Self::TaskChanges(page), Self::TaskChanges(next)) => page.extend(next),
            (Self::Contacts(page), Self::Contacts(next)) => page.extend(next),
            (Self::Chat(page), Self::Chat(next)) => page.extend(next),
            (Self::ChatChanges(page), Self::ChatChanges(next)) => page.extend(next),
            (Self::Rows(page), Self::Rows(next)) => page.extend(next),
            (Self::Saved(run), Self::Saved(next)) => run.found.extend(next.found),
            _ => {}
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Written(written) => written.status,
            Self::Held(_) | Self::Question(_) => Status::Waiting,
            _ if self.paging().1.is_empty() => Status::Done,
            _ => Status::Partial,
        }
    }

    /// The public JSON, which has no tag for the shape.
    pub fn to_json(&self) -> Value {
        if let Self::Saved(run) = self {
            let mut page = run.found.to_json();
            run.stamp(&mut page);
            return page;
        }
        match json(self) {
            Value::Object(tagged) => {
                tagged.into_iter().next().map(|(_, inner)| inner).unwrap_or_default()
            }
            other => other,
        }
    }
}

pub(crate) fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("replies have only text for keys and paths")
}

/// The length of a value's JSON.
pub fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).expect("replies have only text for keys and paths").len()
}

/// An operation's typed output.
pub(crate) trait Output: JsonSchema {
    fn reply(self) -> Reply;
}

/// An output that is shown as names and values.
#[derive(JsonSchema)]
#[serde(transparent)]
pub(crate) struct Record<T>(pub(crate) T);

impl<T: Serialize + JsonSchema> Output for Record<T> {
    fn reply(self) -> Reply {
        Reply::Record(json(&self.0))
    }
}

/// An output that is shown as a table.
#[derive(JsonSchema)]
#[serde(transparent)]
pub(crate) struct Rows<T>(pub(crate) Page<T>);

impl<T: Serialize + JsonSchema> Output for Rows<T> {
    fn reply(self) -> Reply {
        let Page { items, next, failures } = self.0;
        Reply::Rows(Page { items: items.iter().map(json).collect(), next, failures })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor of the next page.
    pub next: Option<String>,
    pub failures: Vec<Failure>,
}

impl<T> Page<T> {
    pub(crate) fn whole(items: Vec<T>) -> Self {
        Self { items, next: None, failures: Vec::new() }
    }

    fn extend(&mut self, mut next: Self) {
        next.failures.retain(|failure| !self.failures.contains(failure));
        self.items.extend(next.items);
        self.failures.extend(next.failures);
        self.next = next.next;
    }

    fn paging(&self) -> (Option<&str>, &[Failure]) {
        (self.next.as_deref(), &self.failures)
    }
}

/// Why part of a list is missing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub account: String,
    /// The item, where the failure concerns just one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub error: Error,
}

impl Failure {
    pub(crate) fn new(account: &str, error: Error) -> Self {
        Self { account: account.to_owned(), id: None, error }
    }
}

/// "1 message", "2 messages".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A size as people say it: "812 B", "98 kB", "1.4 MB".
pub fn size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..999_500 => format!("{} kB", (bytes + 500) / 1000),
        _ => {
            let tenths = (bytes + 50_000) / 100_000;
            format!("{}.{} MB", tenths / 10, tenths % 10)
        }
    }
}
