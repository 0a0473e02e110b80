//! What each vendor's module provides.

use async_trait::async_trait;
use corr_core::collection::{Collection, CollectionKey};
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result, WriteError, WriteResult, digest};
use corr_rest::Answer;
use jiff::ZonedDateTime;
use serde_json::Value;

use crate::fields::{Field, Fields};
use crate::intent::Intent;

/// The most that is read of one list, and the most lists.
pub(crate) const MOST_ITEMS: usize = 10_000;

pub(crate) struct Traits {
    pub(crate) name: &'static str,
    /// See [`corr_core::task::ports::TaskReader::change_mode`].
    pub(crate) change_mode: &'static str,
    /// The keys of a task that hold something, shown or not. The others tell where it is or when it
    /// was saved, or differ from one kind of answer to the next.
    pub(crate) content: &'static [&'static str],
    /// What cannot be set at all.
    pub(crate) lacks: &'static [Field],
    /// The longest title and the longest notes, in characters.
    pub(crate) longest: (usize, usize),
    /// Whether a task may have subtasks, which are then completed and deleted with it.
    pub(crate) nests: bool,
    /// Whether a listing leaves out what was done long ago.
    pub(crate) forgets: bool,
    /// Whether a deleted task, when asked for by its id, may pass for an open one.
    pub(crate) shows_deleted: bool,
}

/// A task in the vendor's own form.
#[derive(Clone)]
pub(crate) struct Item {
    pub(crate) id: String,
    pub(crate) list: String,
    pub(crate) raw: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Open,
    All,
}

/// The tasks of one list.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) tasks: Vec<Value>,
    /// Which bound left some out.
    pub(crate) cut: Option<&'static str>,
}

/// What has happened in a list, by the vendor's own account.
#[derive(Default)]
pub(crate) struct Delta {
    /// The ids of the tasks that are new or changed. `None` if the token was missing or has expired.
    pub(crate) touched: Option<Vec<String>>,
    pub(crate) left: Vec<String>,
    pub(crate) token: String,
}

#[async_trait]
pub(crate) trait Vendor: Send + Sync {
    fn traits(&self) -> &'static Traits;

    /// Unless they are `for_writing`, a list that is not known to be private may count as shared.
    async fn lists(&self, for_writing: bool) -> Result<Vec<Collection>>;

    async fn add_list(&self, name: &str) -> WriteResult<Collection>;

    /// One for each of these lists, in their order.
    async fn listings(&self, lists: &[&str], scope: Scope) -> Vec<Result<Listing>>;

    /// The task for each list and id, or `None` if it is not in that list.
    async fn fetch(&self, keys: &[(&str, &str)]) -> Vec<Result<Option<Value>>>;

    /// `None` where the vendor keeps no account of changes.
    async fn delta(&self, _list: &str, _token: Option<&str>) -> Result<Option<Delta>> {
        Ok(None)
    }

    fn fields(&self, task: &Value, now: &ZonedDateTime) -> Result<Fields>;

    /// Refuses what [`Traits`] cannot tell, and gives the rest the form that it will be stored in.
    fn review(&self, intent: &mut Intent) -> Result<()>;

    /// Gives the task as it now is, if the answer holds it.
    async fn write(&self, intent: &Intent) -> WriteResult<Option<Value>>;
}

impl Traits {
    pub(crate) fn fingerprint(&self, task: &Value) -> String {
        let is_set = |value: &Value| match value {
            Value::Null => false,
            Value::Bool(is_set) => *is_set,
            Value::String(text) => !text.is_empty(),
            Value::Array(values) => !values.is_empty(),
            _ => true,
        };
        digest::hash(self.content.iter().map(|key| {
            let mut value = Some(&task[key]).filter(|v| is_set(v)).cloned().unwrap_or_default();
            value.sort_all_objects();
            value.to_string()
        }))
    }

    pub(crate) fn cannot(&self, what: &str, hint: &str) -> Error {
        Error::new(Code::Unsupported, format!("{} cannot {what}", self.name)).hint(hint)
    }

    pub(crate) fn unusable(&self) -> Error {
        corr_rest::unusable(self.name)
    }
}

impl Item {
    pub(crate) fn of(list: &str, raw: Value) -> Option<Self> {
        let id = raw["id"].as_str().filter(|id| !id.is_empty())?.to_owned();
        Some(Self { id, list: list.to_owned(), raw })
    }
}

impl From<corr_rest::Paged<Value>> for Listing {
    fn from(paged: corr_rest::Paged<Value>) -> Self {
        Self { tasks: paged.items, cut: paged.is_cut.then_some("10,000 tasks") }
    }
}

/// A private list that can be written to.
pub(crate) fn collection(id: &Value, name: &Value) -> Option<Collection> {
    Some(Collection {
        key: CollectionKey(id.as_str()?.to_owned()),
        name: clean_line(name.as_str().unwrap_or_default()),
        writable: true,
        shared: false,
        is_default: false,
    })
}

/// The body of an answer, unless what was asked for is not there.
pub(crate) fn found(answer: Result<Answer>) -> Result<Option<Value>> {
    let answer = answer?;
    if matches!(answer.status, 404 | 410) {
        return Ok(None);
    }
    let answer = answer.success()?;
    if answer.body.is_empty() { Ok(None) } else { answer.json().map(Some) }
}

/// The task in the answer to a write, if there is one.
pub(crate) fn stored(answer: WriteResult<Answer>) -> WriteResult<Option<Value>> {
    let answer = answer?;
    if answer.status == 412 {
        return Err(WriteError::Rejected(corr_core::collection::Kind::Task.changed()));
    }
    let answer = answer.success().map_err(WriteError::Rejected)?;
    Ok(answer.json::<Value>().ok().filter(|task| task["id"].is_string()))
}

/// For a further call of a write that has begun, whose refusal cannot mean that nothing changed.
/// The task is then read again, and what it lacks is reported.
pub(crate) fn further(outcome: WriteResult<Option<Value>>) -> WriteResult<Option<Value>> {
    match outcome {
        Err(WriteError::NotSent(_) | WriteError::Rejected(_)) => Ok(None),
        outcome => outcome,
    }
}
