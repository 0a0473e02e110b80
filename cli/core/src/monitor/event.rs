//! What a monitor tells. These types are JSON that scripts, runners and destinations rely on.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Runner;
use crate::collection::Kind;
use crate::operations::Need;
use crate::{Error, Result, text};

/// The most of a sender and of a title that an event holds.
pub(super) const CONTENT_CHARS: usize = 200;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Mail,
    #[value(alias = "calendars")]
    Calendar,
    Tasks,
    Chat,
}

impl Source {
    pub const ALL: [Self; 4] = [Self::Mail, Self::Calendar, Self::Tasks, Self::Chat];

    pub fn word(self) -> &'static str {
        ["mail", "calendar", "tasks", "chat"][self as usize]
    }

    /// What one of its events is to a person.
    pub fn noun(self) -> &'static str {
        ["new message", "calendar change", "task change", "chat message"][self as usize]
    }

    pub(crate) fn need(self) -> Need {
        match self {
            Self::Mail => Need::Mailbox,
            Self::Calendar => Need::Collections(Kind::Event),
            Self::Tasks => Need::Collections(Kind::Task),
            Self::Chat => Need::Chat,
        }
    }

    /// The operations that watching amounts to: one that lists, and with a filter one that searches.
    pub(crate) fn operations(self, is_filtered: bool) -> &'static [&'static str] {
        let both: &[_] = match self {
            Self::Mail => &["mail.list", "mail.search"],
            Self::Calendar => &["agenda", "event.search"],
            Self::Tasks => &["task.list", "task.search"],
            Self::Chat => &["chat.read", "chat.search"],
        };
        &both[..=usize::from(is_filtered)]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    New,
    Changed,
    Removed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// `n` and a number that only rises.
    pub id: String,
    pub account: String,
    pub source: Source,
    pub kind: Change,
    /// The id of the message, event or task, as every other command takes it.
    pub item: String,
    /// When it was noticed.
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// The sender, organizer or author. Only with the consent to content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The subject, the title, or the start of a chat message. Only with the consent to content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Event {
    /// The queue gives it its id, and whoever reads it its account's name as it then is.
    pub fn new(source: Source, kind: Change, item: String) -> Self {
        let (id, account, from, title) = Default::default();
        Self { id, account, source, kind, item, time: Timestamp::now(), from, title }
    }

    pub(super) fn about(self, from: &str, title: &str) -> Self {
        let brief = |all: &str| {
            let start: String = all.chars().take(CONTENT_CHARS).collect();
            Some(text::clean_line(&start)).filter(|line| !line.is_empty())
        };
        Self { from: brief(from), title: brief(title), ..self }
    }

    /// The event as someone may see it who has, or lacks, the consent to content.
    pub fn shown(self, account: &str, content: bool) -> Self {
        let (from, title) = if content { (self.from, self.title) } else { (None, None) };
        Self { account: account.to_owned(), from, title, ..self }
    }

    pub fn id_of(number: i64) -> String {
        format!("n{number}")
    }

    pub fn number_of(id: &str) -> Result<i64> {
        let number = id.trim().strip_prefix(['n', 'N']).and_then(|digits| digits.parse().ok());
        number.filter(|number| *number >= 0).ok_or_else(|| {
            Error::usage(format!("`{id}` is not the id of a monitor's event"))
                .hint("Such ids are n and a number; `corr monitor events` gives them.")
        })
    }
}

/// Events of one account, as a runner or a destination gets them.
#[derive(Debug, Clone, Serialize)]
pub struct Batch {
    pub version: u32,
    pub account: String,
    pub count: usize,
    pub counts: BTreeMap<Source, usize>,
    pub events: Vec<Event>,
}

impl Batch {
    pub fn new(account: &str, events: Vec<Event>, content: bool) -> Self {
        let mut counts = BTreeMap::new();
        for event in &events {
            *counts.entry(event.source).or_default() += 1;
        }
        let events: Vec<_> = events.into_iter().map(|it| it.shown(account, content)).collect();
        Self { version: 1, account: account.to_owned(), count: events.len(), counts, events }
    }
}

/// One run of a runner, and the consents that it runs under.
#[derive(Debug, Clone)]
pub struct Job {
    pub runner: Runner,
    pub batch: Batch,
    pub content: bool,
    pub network: bool,
}
