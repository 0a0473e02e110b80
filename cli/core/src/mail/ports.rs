//! What a mail provider implements.
//!
//! Calls take batches and answer in the order asked, one result an item, so that one bad message
//! never fails the rest. Every call ends by itself when the provider stalls. A read may be dropped
//! at any point; a write is always driven to its end.

use async_trait::async_trait;

use super::{
    Body, Content, Envelope, File, Folder, FolderKey, Locator, Marks, Outgoing, Position, Refiling,
    Role, Summary,
};
use crate::monitor::{Arrivals, Ring};
use crate::query::{Filter, Place, Term};
use crate::{Result, WriteResult};

/// How much a caller needs to know about the folders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// The list as last seen will do, so it costs no round trip once known.
    Known,
    Current,
    /// Current, and with [`Folder::counts`].
    Counted,
}

#[derive(Debug, Clone)]
pub struct Search {
    /// Says which folders count too: see [`Filter::per_folder`].
    pub filter: Filter,
    /// Only messages whose position is less than this.
    pub below: Option<Position>,
    pub limit: usize,
}

impl Search {
    /// The least that no provider can answer without its server. Some servers accept a sign-in and
    /// then refuse every folder, so this opens one.
    pub fn probe() -> Self {
        Self { filter: Term::In(Place::Role(Role::Inbox)).into(), below: None, limit: 1 }
    }
}

#[derive(Debug, Clone)]
pub struct Found {
    /// The greatest positions first: `limit` of them, unless there are no more. Where folders
    /// are labels, a message comes once, with all of them.
    pub messages: Vec<Summary>,
    /// Whether further messages may match.
    pub more: bool,
    /// What the caller must still check on each message; [`Filter::ANY`] when nothing.
    pub unevaluated: Filter,
    /// Why the answer is partial: an unreadable message or folder, or a server's cap.
    pub gaps: Vec<crate::Error>,
}

/// Reads mail. Nothing here marks a message as read. A message that is no longer at its locator
/// gives [`crate::Error::gone`].
#[async_trait]
pub trait MailReader: Send + Sync {
    /// The folders that can hold messages.
    async fn folders(&self, freshness: Freshness) -> Result<Vec<Folder>>;
    async fn search(&self, search: &Search) -> Result<Found>;
    /// The same, for a caller that has the messages at `known` already. They may be left out.
    async fn search_beyond(&self, search: &Search, _known: &[Locator]) -> Result<Found> {
        self.search(search).await
    }
    async fn summaries(&self, messages: &[Locator]) -> Result<Vec<Result<Summary>>>;
    /// Text and attachment lists, without downloading large attachments.
    async fn read(&self, messages: &[Locator]) -> Result<Vec<Result<Content>>>;
    /// The message's exact bytes.
    async fn raw(&self, message: &Locator) -> Result<Vec<u8>>;
    /// One decoded attachment, without downloading the others.
    async fn attachment(&self, message: &Locator, part: &str) -> Result<File>;
    /// The `count` messages last put into a folder, whatever their dates, the last first. This is
    /// where a write whose reply was lost is looked for.
    async fn last_added(&self, folder: &FolderKey, count: usize) -> Result<Vec<Summary>>;
    /// What has come into a folder since a token; without one, nothing. Where the token cannot be
    /// continued, it is all that the folder has received at or after `since`.
    async fn arrivals(
        &self,
        _folder: &FolderKey,
        _token: Option<&str>,
        _since: jiff::Timestamp,
    ) -> Result<Arrivals> {
        Err(Arrivals::unsupported())
    }
    /// Rings once it listens, and whenever mail may have come into the folder. It returns when its
    /// connection ends; a provider without push never does.
    async fn listen(&self, _folder: &FolderKey, _ring: Ring<'_>) -> Result<()> {
        std::future::pending().await
    }
    /// Whether someone can read `to` who cannot read each of `from`, beyond what
    /// [`Folder::shared`] tells. `to` need not exist yet. No `from` stands for the inbox.
    async fn widens_readers(&self, _from: &[Folder], _to: &Folder) -> Result<bool> {
        Ok(false)
    }
    /// Whether a moved message keeps its [`Locator::item`], and so can be looked for directly.
    fn items_survive_moves(&self) -> bool {
        false
    }
    /// Whether another program can change a draft and leave its locator as it was.
    fn edits_drafts_in_place(&self) -> bool {
        false
    }
    /// How many summaries may be read for a mere precaution. A quota may allow only few.
    fn spare_reads(&self) -> usize {
        usize::MAX
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MarkChange {
    pub add: Marks,
    pub remove: Marks,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Moved {
    /// Where the message is now, when the provider says. It may have kept it in another folder.
    pub to: Option<Locator>,
    /// Anything the person should know, such as an original that could only be flagged as deleted.
    pub note: Option<String>,
    /// What undoes it exactly, where a message can be in several folders.
    pub way_back: Option<Refiling>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Renamed {
    pub folder: Folder,
    /// The old and new keys of the folder and of those below it.
    pub keys: Vec<(FolderKey, FolderKey)>,
}

/// Changes a mailbox. A message that is no longer at its locator is `Rejected` with
/// [`crate::Error::gone`]. Nothing here is ever tried twice once it may have reached the provider.
#[async_trait]
pub trait MailWriter: Send + Sync {
    /// Spends now the round trips that the next [`Self::add`] would begin with. It changes nothing.
    async fn get_ready(&self) -> Result<()> {
        Ok(())
    }
    /// Returns each message's marks from before the change.
    async fn mark(&self, messages: &[Locator], change: &MarkChange) -> Vec<WriteResult<Marks>>;
    /// Keeps marks and arrival times. No message is already in `folder`.
    async fn move_to(&self, messages: &[Locator], folder: &FolderKey) -> Vec<WriteResult<Moved>>;
    /// Undoes moves by their [`Moved::way_back`], which leads into `folder`.
    async fn move_back(
        &self,
        messages: &[Locator],
        folder: &FolderKey,
        _way: &Refiling,
    ) -> Vec<WriteResult<Moved>> {
        self.move_to(messages, folder).await
    }
    /// Deletes these messages for good, and no others. Returns a note, as in [`Moved::note`].
    async fn delete(&self, messages: &[Locator]) -> Vec<WriteResult<Option<String>>>;
    /// Stores a message, and returns where it is when the provider says.
    async fn add(
        &self,
        folder: &FolderKey,
        raw: &[u8],
        marks: &Marks,
    ) -> WriteResult<Option<Locator>>;
    /// `name` is spelled as in [`Folder::name`].
    async fn create_folder(&self, name: &str) -> WriteResult<Folder>;
    async fn rename_folder(&self, folder: &FolderKey, name: &str) -> WriteResult<Renamed>;
    /// Refuses a folder that holds a message or another folder.
    async fn remove_empty_folder(&self, folder: &FolderKey) -> WriteResult<()>;
}

/// Sends mail.
#[async_trait]
pub trait MailSender: Send + Sync {
    /// Sends `raw` (CRLF line ends) to every recipient or to none: one refused recipient is
    /// `Rejected` before any of the message is handed over.
    async fn submit(&self, envelope: &Envelope, raw: &[u8]) -> WriteResult<()>;
    /// Signs in and sends nothing.
    async fn check(&self) -> Result<()>;
    /// Whether the service puts its own copy into Sent.
    fn files_own_copy(&self) -> bool;
}

/// Turns messages into bytes and back.
pub trait MailFormat: Send + Sync {
    /// The message with CRLF line ends. It has a Bcc field only if `headers.bcc` has entries.
    fn compose(&self, message: &Outgoing) -> Result<Vec<u8>>;
    /// A stored message with all its files, to be edited, forwarded or sent.
    fn decompose(&self, raw: &[u8]) -> Result<Outgoing>;
    /// A body as a piece of HTML, which more may follow.
    fn html(&self, body: &Body) -> String;
}
