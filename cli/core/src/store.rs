//! What the daemon keeps on disk for the guard: ids, the journal and the audit. None of it is
//! message content.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::collection::{CollectionKey, ItemKey, Kind, Revision};
use crate::mail::{FolderKey, Locator, Marks, Refiling};
use crate::reply::Status;
use crate::task::Progress;

/// Where a message was last seen, and the hashes that it is recognised by.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    pub mailbox: String,
    pub locator: Locator,
    pub fingerprint: String,
    pub thread: String,
    /// Whether it is a draft that this program wrote.
    pub own_draft: bool,
}

pub trait Ids: Send + Sync {
    /// The id of each message: the one it has, or a new one.
    fn identify(&self, messages: &[Sighting]) -> Result<Vec<String>>;
    /// Whether a message has an id at this locator.
    fn has_id(&self, mailbox: &str, locator: &Locator) -> Result<bool>;
    fn look_up(&self, ids: &[String]) -> Result<Vec<Option<Sighting>>>;
    /// Makes each id follow its message.
    fn reassign(&self, messages: &[(String, Sighting)]) -> Result<()>;
    fn rekey_folders(&self, mailbox: &str, keys: &[(FolderKey, FolderKey)]) -> Result<()>;
    /// The ids of some messages that were seen in a thread.
    fn in_thread(&self, thread: &str) -> Result<Vec<String>>;
    fn forget_mailbox(&self, mailbox: &str) -> Result<()>;
}

/// The ids of events, tasks, contacts and all that chat has. A place is one account's store of
/// one kind.
pub trait ItemIds: Send + Sync {
    /// The id of each item that starts with `letter`: the one it has, or a new one.
    fn identify_as(&self, letter: char, place: &str, keys: &[&ItemKey]) -> Result<Vec<String>>;
    fn identify_items(&self, kind: Kind, place: &str, keys: &[&ItemKey]) -> Result<Vec<String>> {
        self.identify_as(kind.letter(), place, keys)
    }
    /// The item's place and key.
    fn look_up_item(&self, id: &str) -> Result<Option<(String, ItemKey)>>;
    /// Makes an id follow its item.
    fn reassign_item(&self, id: &str, key: &ItemKey) -> Result<()>;
    /// The ids of what was last seen under this name or has moved from it, to report it as gone.
    fn items_at(&self, place: &str, collection: &CollectionKey, item: &str) -> Result<Vec<String>>;
    fn forget_items(&self, place: &str) -> Result<()>;
}

/// A message as a write left it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub id: String,
    pub fingerprint: String,
}

/// One step that reverts a write. It is stored, so variants are only ever added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inverse {
    /// Without `to`, into Trash.
    Move {
        messages: Vec<Version>,
        from: FolderKey,
        to: Option<FolderKey>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        way: Option<Refiling>,
    },
    Mark {
        messages: Vec<Version>,
        add: Marks,
        remove: Marks,
    },
    RestoreDraft {
        draft: Version,
        previous: Version,
    },
    RenameFolder {
        folder: FolderKey,
        name: String,
    },
    RemoveFolder {
        folder: FolderKey,
    },
    Tasks(Vec<TaskInverse>),
    RemoveEvent {
        id: String,
        revision: Revision,
    },
    MoveEvent {
        id: String,
        revision: Revision,
        to: CollectionKey,
    },
}

/// A task as a write left it, and the way back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskInverse {
    pub id: String,
    /// A hash of its content and its list.
    pub state: String,
    pub revert: TaskRevert,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskRevert {
    Remove,
    Restore(Progress),
    MoveTo(CollectionKey),
}

/// Where to look to learn whether a write happened. Stored like [`Inverse`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    MovedTo(FolderKey),
    SentCopy(Stamp),
    /// A new item, under a random UID of ours.
    Created(Kind, String),
    /// A new draft, by its fingerprint.
    Draft(String),
}

/// What sets a sent message apart from a repeat with the same content.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub fingerprint: String,
    /// The random half of its Message-ID.
    pub unique: String,
    pub date: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JournalEntry {
    pub id: String,
    pub time: Timestamp,
    /// The account's opaque id, or an empty string for a change of settings.
    pub account: String,
    pub operation: String,
    pub caller: String,
    /// A hash of the caller's key. At most one entry that has not failed holds it.
    pub key: Option<String>,
    /// A hash of the normalised payload.
    pub digest: String,
    pub status: Status,
    pub items: Vec<(String, Status)>,
    /// How many messages it puts into Trash or Junk.
    pub discards: usize,
    /// Present until the outcome is known and, for a send, until its copy is filed.
    pub evidence: Option<Evidence>,
    pub inverse: Vec<Inverse>,
    pub undone: bool,
    /// Whether it sends, moves or creates, and its caller has yet to learn that it happened. Once
    /// the entry exists, only [`Journal::acknowledge`] changes this.
    pub unheard: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum JournalQuery<'a> {
    Id(&'a str),
    Key(&'a str),
    /// An account's writes since then that are unheard and have not failed.
    Unheard(&'a str, Timestamp),
    /// An account's writes that are unknown and have evidence to look for.
    Unsettled(&'a str),
    Latest(usize),
    /// So many writes from before this one.
    Before(&'a str, usize),
}

pub trait Journal: Send + Sync {
    /// Inserts or replaces an entry. With `durable`, it survives a power cut once this returns.
    fn record(&self, entry: &JournalEntry, durable: bool) -> Result<()>;
    /// Notes that a caller has learnt what became of the write.
    fn acknowledge(&self, id: &str) -> Result<()>;
    /// The newest first.
    fn entries(&self, query: JournalQuery) -> Result<Vec<JournalEntry>>;
    /// How often anything could not be read or stored, since the store was opened.
    fn failures(&self) -> usize;
    /// How many messages callers of this kind have put into Trash or Junk since then.
    fn discards_since(&self, caller: &str, time: Timestamp) -> Result<usize>;
}

/// All that the audit holds. Every field but the time and the account's opaque id is one word
/// from a fixed set.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AuditEvent {
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub operation: String,
    pub effect: String,
    pub caller: String,
    pub account: String,
    pub provider: String,
    pub result: String,
    pub reason: String,
}

pub trait Audit: Send + Sync {
    fn append(&self, events: &[AuditEvent]) -> Result<()>;
    /// Up to `limit` events with their numbers, all below `below`, the newest first.
    fn events(&self, below: Option<i64>, limit: usize) -> Result<Vec<(i64, AuditEvent)>>;
    /// Checks the hash chain, and returns its length and last hash.
    fn verify(&self) -> Result<(i64, String)>;
}

/// A change of one entry, which holds only if the entry is still as it was reviewed.
#[derive(Debug, Clone)]
pub struct Swap {
    pub shelf: String,
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// How many entries the shelf may hold once this one is on it.
    pub most: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Swapped {
    Done,
    Stale,
    Full(usize),
}

/// Saved queries and preferences, which are the only text here that a caller chose.
pub trait Shelves: Send + Sync {
    /// Each entry's name and value, by name.
    fn shelf(&self, shelf: &str) -> Result<Vec<(String, String)>>;
    /// Makes all of the changes, or none.
    fn swap(&self, swaps: &[Swap]) -> Result<Swapped>;
    fn clear_shelf(&self, shelf: &str) -> Result<()>;
}

pub trait Store: Ids + ItemIds + Journal + Audit + Shelves {}

impl<T: Ids + ItemIds + Journal + Audit + Shelves> Store for T {}
