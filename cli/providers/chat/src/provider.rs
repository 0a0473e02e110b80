//! What differs between the vendors. Messages stay in the vendor's JSON until they are to be shown.

use async_trait::async_trait;
use corr_core::chat::ports::Search;
use corr_core::chat::{
    Audience, ChatWrite, Conversation, ConversationKey, Message, MessageKey, Person, Reaction,
    Seat, SharedFile,
};
use corr_core::collection::{Listed, Revision};
use corr_core::monitor::Ring;
use corr_core::{Code, Error, Result, WriteResult, digest};
use corr_rest::Call;
use jiff::Timestamp;
use serde_json::Value;

use crate::json::Json;
use crate::memory::{Lookup, Memory};

/// The largest answer that is not a file.
pub(crate) const ANSWER_BYTES: usize = 16 << 20;
pub(crate) const FILE_BYTES: usize = 64 << 20;
pub(crate) const MOST_CONVERSATIONS: usize = 2000;
/// The most messages that are read of one thread, or for one answer about changes.
pub(crate) const MOST_MESSAGES: usize = 2000;
/// How many messages make a first snapshot, and are searched for a post whose reply was lost.
pub(crate) const LATEST: usize = 50;
/// How many conversations are opened to look for unread mentions.
pub(crate) const MOST_UNREAD: usize = 20;

pub(crate) trait Provider: Directory + Messages + Writes {}

impl<T: Directory + Messages + Writes> Provider for T {}

/// People and conversations. Each call asks the vendor.
#[async_trait]
pub(crate) trait Directory: Send + Sync {
    fn memory(&self) -> &Memory;
    async fn seat(&self) -> Result<Seat>;
    async fn conversations(&self) -> Result<Listed<Conversation>>;
    async fn audience(&self, conversation: &ConversationKey) -> Result<Audience>;
    async fn people(&self, text: &str) -> Result<Listed<Person>>;
    /// Puts into memory what a [`Lookup`] has missed.
    async fn learn(&self, missing: Vec<String>) -> Result<()>;
}

#[async_trait]
pub(crate) trait Messages: Send + Sync {
    /// None if the item is not a readable message.
    fn outline(&self, item: &Item) -> Option<Outline>;
    fn content(&self, item: &Item, lookup: &mut Lookup) -> Content;
    async fn history(
        &self,
        conversation: &ConversationKey,
        page: Option<&str>,
        limit: usize,
    ) -> Result<Batch>;
    async fn thread(&self, message: &MessageKey) -> Result<Batch>;
    async fn one(&self, message: &MessageKey) -> Result<Item>;
    async fn search(&self, search: &Search, page: Option<&str>, limit: usize) -> Result<Batch>;
    /// Unread messages, each with whether it was sent directly to the actor.
    async fn unread(&self) -> Result<Listed<(Item, bool)>>;
    /// Fills in [`Conversation::unread`] where that takes further calls.
    async fn count_unread(&self, _conversations: &mut Listed<Conversation>) -> Result<()> {
        Ok(())
    }
    /// The bytes of one of the message's files.
    async fn download(&self, message: &Item, file: &SharedFile) -> Result<Vec<u8>>;
    /// At least the messages whose [`Outline::changed`] is after `floor`. `mark` is what the last
    /// call for this cursor left in it.
    async fn since(&self, scope: Scope<'_>, floor: i64, mark: &mut String) -> Result<Batch>;
    fn removals(&self) -> Removals;
    /// Whether the vendor's terms let changes be asked for in a loop.
    fn allows_polling(&self) -> bool {
        true
    }
    /// It never ends where the vendor pushes nothing.
    async fn listen(&self, _ring: Ring<'_>) -> Result<()> {
        std::future::pending().await
    }
}

#[async_trait]
pub(crate) trait Writes: Send + Sync {
    /// Refuses what the vendor cannot do, and gives notes for the preview.
    async fn vet(&self, write: &ChatWrite, target: Option<&Item>) -> Result<Vec<String>>;
    /// Does all that nobody else can see yet, such as uploading files.
    async fn stage(&self, seat: &Seat, write: &ChatWrite, target: Option<&Item>) -> Result<Staged>;
    /// Gives the message that the vendor answers with, or null.
    async fn send(&self, call: &Call) -> WriteResult<Value>;
    /// Whether a reply here goes into a thread, instead of quoting.
    fn has_threads(&self, _conversation: &ConversationKey) -> bool {
        true
    }
}

/// A message as the vendor gave it.
#[derive(Clone)]
pub(crate) struct Item {
    pub(crate) conversation: ConversationKey,
    pub(crate) json: Value,
}

#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) items: Vec<Item>,
    pub(crate) next: Option<String>,
    /// Set if a bound was reached, so that messages are missing.
    pub(crate) cut: Option<Error>,
}

/// What is known of a message without looking up a name.
pub(crate) struct Outline {
    pub(crate) key: MessageKey,
    pub(crate) revision: Revision,
    pub(crate) time: Timestamp,
    /// In microseconds: when it was last written or deleted, as far as the vendor can list by that.
    pub(crate) changed: i64,
    pub(crate) is_deleted: bool,
}

/// The rest of a [`Message`]. Its text is not yet cleaned.
pub(crate) struct Content {
    pub(crate) author: Person,
    pub(crate) text: String,
    pub(crate) is_edited: bool,
    pub(crate) replies: Option<usize>,
    pub(crate) reactions: Vec<Reaction>,
    pub(crate) files: Vec<SharedFile>,
}

/// A conversation without its replies, or one thread.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) conversation: &'a ConversationKey,
    pub(crate) thread: Option<&'a MessageKey>,
}

/// How a vendor shows that a message was deleted.
#[derive(Clone, Copy)]
pub(crate) enum Removals {
    Listed,
    /// It is no longer there. The function names a message by its [`Outline::changed`].
    Absent(fn(i64) -> String),
}

/// The one call that makes a write visible.
pub(crate) struct Staged {
    pub(crate) call: Call,
    /// Whether a message looks as the write would leave it.
    pub(crate) shows: Box<dyn Fn(&Value) -> bool + Send + Sync>,
    /// Whether no other post can look so.
    pub(crate) is_tagged: bool,
}

impl Staged {
    pub(crate) fn new(call: Call, shows: impl Fn(&Value) -> bool + Send + Sync + 'static) -> Self {
        Self { call, shows: Box::new(shows), is_tagged: true }
    }
}

impl Batch {
    pub(crate) fn of(conversation: &ConversationKey, messages: Vec<Value>) -> Self {
        let item = |json| Item { conversation: conversation.clone(), json };
        Self { items: messages.into_iter().map(item).collect(), ..Self::default() }
    }

    pub(crate) fn cut_if(self, is_cut: bool) -> Self {
        Self { cut: is_cut.then(|| only_some("messages", MOST_MESSAGES)), ..self }
    }
}

impl Outline {
    pub(crate) fn with(self, content: Content, mentions_me: bool) -> Message {
        let Content { author, text, is_edited, replies, reactions, files } = content;
        let Self { key, revision, time, .. } = self;
        let text = corr_core::text::clean(&text).into_owned();
        Message {
            key,
            revision,
            author,
            time,
            is_edited,
            text,
            replies,
            reactions,
            files,
            mentions_me,
        }
    }
}

/// A whole thread, or about [`LATEST`] messages of a conversation, whose pages may be short.
pub(crate) async fn latest(messages: &dyn Messages, scope: Scope<'_>) -> Result<Batch> {
    const MOST_PAGES: usize = 10;
    if let Some(thread) = scope.thread {
        return messages.thread(thread).await;
    }
    let mut all = Batch::default();
    for _ in 0..MOST_PAGES {
        let page = messages.history(scope.conversation, all.next.as_deref(), LATEST).await?;
        all.items.extend(page.items);
        all.next = page.next;
        if all.next.is_none() || all.items.len() >= LATEST {
            break;
        }
    }
    Ok(all)
}

pub(crate) fn revision(text: &str) -> Revision {
    Revision(digest::short_hash(16, [text]))
}

/// The message that starts the thread which this one is in, or would start.
pub(crate) fn root(message: &MessageKey) -> &str {
    message.thread.as_deref().unwrap_or(&message.message)
}

/// Counts one more person's reaction.
pub(crate) fn tally(reactions: &mut Vec<Reaction>, emoji: String, is_mine: bool) {
    const MOST_KINDS: usize = 200;
    if let Some(same) = reactions.iter_mut().find(|reaction| reaction.emoji == emoji) {
        (same.count, same.is_mine) = (same.count + 1, same.is_mine || is_mine);
    } else if reactions.len() < MOST_KINDS {
        reactions.push(Reaction { emoji, count: 1, is_mine });
    }
}

/// The texts of the attachments that bots put under a message, on Slack and on Mattermost.
pub(crate) fn attachment_texts(attachment: &Value) -> Vec<&str> {
    let fields = attachment.list("fields").iter().flat_map(|f| [f.some("title"), f.some("value")]);
    let own = ["pretext", "title", "title_link", "text"].map(|key| attachment.some(key));
    let texts: Vec<_> = own.into_iter().chain(fields).flatten().collect();
    if texts.is_empty() { attachment.some("fallback").into_iter().collect() } else { texts }
}

pub(crate) fn only_some(what: &str, most: usize) -> Error {
    Error::new(Code::Limit, format!("some {what} are left out, since at most {most} are read"))
        .hint("Narrow the request, or use the vendor's own app for the rest.")
}

pub(crate) fn only_latest_unread(most: usize) -> Error {
    only_some("unread messages of one conversation", most)
}

pub(crate) fn no_conversation() -> Error {
    Error::new(Code::NotFound, "the conversation is gone, or this account is no longer in it")
        .hint("Run `corr chat list` for the current ones.")
}

pub(crate) fn bad_page() -> Error {
    Error::usage("the cursor does not belong to this list").hint("Start again without it.")
}
