//! The port to an account's search index, which only ever spares a provider work.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;
use crate::guard::{Approved, Progress};
use crate::query::Filter;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Off,
    /// It is taking in mail. Searches use what it has so far.
    Building,
    On,
    /// Searches go without it.
    Unusable,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Report {
    pub state: State,
    pub messages: usize,
    /// Of those, the ones with a part that it cannot judge, which is searched every time.
    pub unjudged: usize,
    /// Its size on disk.
    pub bytes: u64,
    /// Where its key comes from.
    pub key: Option<String>,
    /// What is amiss, and what to do about it.
    pub note: Option<String>,
}

/// In each method, `folders` holds only `in:` terms, and says which folders may be in the index.
#[async_trait]
pub trait SearchIndex: Send + Sync {
    /// Makes the index or brings it up to date, and tells which folders could not be read.
    /// Dropping the future interrupts it, and what is done stays.
    async fn enable(&self, folders: Filter, progress: Progress) -> Result<Vec<crate::Error>>;
    async fn report(&self) -> Report;
    /// Has an enabled index catch up in the background, unless it has just done so.
    fn follow(&self, folders: Filter);
    /// Removes the files and the key. Returns a warning if the key may remain.
    async fn purge(&self, approved: &Approved) -> Result<Option<String>>;
}
