//! The demo's chat workspace. It lives in memory, so what is written there lasts until the daemon
//! stops, and reaches nobody.

use std::sync::Arc;

use async_trait::async_trait;
use corr_core::chat::ports::{ChatChanges, ChatReader, ChatWriter, Page, Search};
use corr_core::chat::{
    Audience, ChatWrite, Conversation, ConversationKey, ConversationKind, Message, MessageKey,
    Person, PersonKey, Reaction, Rehearsal, Seat, SharedFile, Wording, shown,
};
use corr_core::collection::{Freshness, Listed, Revision};
use corr_core::mail::File;
use corr_core::{Error, Result, WriteError, WriteResult, digest, text};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

/// A message a line: conversation, the line that its thread starts on, age in minutes, author, text
/// and the name of a file.
const MESSAGES: &str = include_str!("../../sample/chat.txt");
const PROGRAMME: &str = "09:30 Welcome\n10:00 Keynote\n12:30 Lunch\n14:00 Workshops\n";
const ME: &str = "robin";
/// Messages of others that are younger than this many minutes are unread.
const UNREAD_MINUTES: i64 = 60;
const PEOPLE: [(&str, &str, &str); 3] = [
    (ME, "Robin Vale", "robin@example.com"),
    ("maya", "Maya Okafor", "maya@example.org"),
    ("sam", "Sam Whitlock", "sam@example.com"),
];
const CONVERSATIONS: [(&str, ConversationKind, &str); 3] = [
    ("general", ConversationKind::Channel, "News for everyone"),
    ("workshop", ConversationKind::Private, "Planning the spring workshop"),
    ("sam", ConversationKind::Direct, ""),
];

struct Entry {
    message: Message,
    files: Vec<File>,
    is_unread: bool,
    is_deleted: bool,
    /// The number of the write that last changed it.
    change: usize,
}

struct Workspace {
    /// The oldest first.
    entries: Mutex<Vec<Entry>>,
    /// Sets its change tokens apart from those of an earlier daemon.
    epoch: String,
}

pub(crate) fn ports() -> (Arc<dyn ChatReader>, Arc<dyn ChatWriter>) {
    let planted = |(line, text): (usize, &str)| {
        let cells: Vec<_> = text.split('|').collect();
        let [conversation, thread, age, author, text, files @ ..] = &cells[..] else { return None };
        let age: i64 = age.parse().ok()?;
        let key = MessageKey {
            conversation: ConversationKey((*conversation).into()),
            thread: (!thread.is_empty()).then(|| (*thread).into()),
            message: line.to_string(),
        };
        let file = |name: &&str| File {
            name: (*name).into(),
            media_type: "text/plain".into(),
            bytes: PROGRAMME.into(),
            ..File::default()
        };
        let mut entry = Entry::new(key, author, text, files.iter().map(file).collect());
        entry.message.time -= SignedDuration::from_mins(age);
        entry.message.mentions_me = text.contains("@Robin");
        entry.is_unread = age < UNREAD_MINUTES;
        Some(entry)
    };
    let entries = Mutex::new(MESSAGES.lines().enumerate().filter_map(planted).collect());
    let workspace = Arc::new(Workspace { entries, epoch: digest::random(8) });
    (workspace.clone(), workspace)
}

fn people() -> impl Iterator<Item = Person> {
    PEOPLE.into_iter().map(|(handle, name, address)| Person {
        key: PersonKey(handle.into()),
        name: name.into(),
        handle: Some(handle.into()),
        address: Some(address.into()),
        is_bot: false,
        is_outsider: false,
    })
}

fn person(handle: &str) -> Person {
    people().find(|person| person.key.0 == handle).expect("the sample names only its own people")
}

fn whole<T>(items: Vec<T>) -> Listed<T> {
    Listed { items, gaps: Vec::new() }
}

fn plain(wording: &Wording) -> String {
    text::clean(&shown(wording)).into_owned()
}

impl Entry {
    fn new(key: MessageKey, author: &str, text: &str, files: Vec<File>) -> Self {
        let shared = files.iter().enumerate().map(|(number, file)| SharedFile {
            key: number.to_string(),
            name: file.name.clone(),
            media_type: file.media_type.clone(),
            size: Some(file.bytes.len() as u64),
        });
        let message = Message {
            key,
            revision: Revision("0".into()),
            author: person(author),
            time: Timestamp::now(),
            is_edited: false,
            text: text.into(),
            replies: None,
            reactions: Vec::new(),
            files: shared.collect(),
            mentions_me: false,
        };
        Self { message, files, is_unread: false, is_deleted: false, change: 0 }
    }

    /// Whether it is in the thread that starts with `root`, or without one outside all threads.
    fn is_in(&self, conversation: &ConversationKey, root: Option<&String>) -> bool {
        let key = &self.message.key;
        key.conversation == *conversation
            && (key.thread.as_ref() == root || Some(&key.message) == root)
    }
}

impl Workspace {
    /// The oldest first.
    fn messages(&self, wanted: &dyn Fn(&Entry) -> bool) -> Vec<Message> {
        let entries = self.entries.lock();
        let live = || entries.iter().filter(|entry| !entry.is_deleted);
        let counted = |Entry { message, .. }: &Entry| {
            let replies =
                live().filter(|it| it.message.key.thread.as_ref() == Some(&message.key.message));
            Message { replies: Some(replies.count()), ..message.clone() }
        };
        live().filter(|entry| wanted(entry)).map(counted).collect()
    }

    /// The sample is small enough for one page, of which the caller takes what it wants.
    fn page(&self, wanted: &dyn Fn(&Entry) -> bool) -> Page {
        let mut messages = self.messages(wanted);
        messages.sort_by_key(|message| std::cmp::Reverse(message.time));
        Page { messages: whole(messages), next: None }
    }
}

#[async_trait]
impl ChatReader for Workspace {
    async fn seat(&self) -> Result<Seat> {
        Ok(Seat { workspace: "sample".into(), workspace_name: "Sample".into(), actor: person(ME) })
    }

    async fn conversations(&self, _: Freshness) -> Result<Listed<Conversation>> {
        let conversation = |(name, kind, topic): (&str, _, &str)| {
            let key = ConversationKey(name.into());
            let is_here = |entry: &Entry| entry.message.key.conversation == key;
            let with = (kind == ConversationKind::Direct).then(|| person(name));
            Conversation {
                kind,
                name: with.as_ref().map_or(name, |person| &person.name).into(),
                team: None,
                with,
                topic: topic.into(),
                unread: Some(self.messages(&|entry| is_here(entry) && entry.is_unread).len()),
                last_activity: self.messages(&is_here).last().map(|message| message.time),
                writable: true,
                key,
            }
        };
        Ok(whole(CONVERSATIONS.map(conversation).into()))
    }

    async fn audience(&self, key: &ConversationKey) -> Result<Audience> {
        let all = self.conversations(Freshness::Current).await?.items;
        let conversation = all.into_iter().find(|it| it.key == *key).ok_or_else(Error::gone)?;
        let people: Vec<_> = conversation.with.iter().cloned().collect();
        let members = Some(if people.is_empty() { PEOPLE.len() } else { 2 });
        Ok(Audience { conversation, members, people, has_outsiders: Some(false) })
    }

    async fn history(&self, key: &ConversationKey, _: Option<&str>, _: usize) -> Result<Page> {
        Ok(self.page(&|entry| entry.is_in(key, None)))
    }

    async fn thread(&self, key: &MessageKey) -> Result<Listed<Message>> {
        self.read(key).await?;
        let root = key.thread.as_ref().unwrap_or(&key.message);
        Ok(whole(self.messages(&|entry| entry.is_in(&key.conversation, Some(root)))))
    }

    async fn read(&self, key: &MessageKey) -> Result<Message> {
        self.messages(&|entry| entry.message.key == *key).pop().ok_or_else(Error::gone)
    }

    async fn search(&self, _: &Search, _: Option<&str>, _: usize) -> Result<Page> {
        Ok(self.page(&|_| true))
    }

    async fn unread_mentions(&self, _: usize) -> Result<Listed<Message>> {
        Ok(self.page(&|entry| entry.is_unread).messages)
    }

    async fn people(&self, _: &str) -> Result<Listed<Person>> {
        Ok(whole(people().collect()))
    }

    async fn file(&self, key: &MessageKey, file: &str) -> Result<File> {
        let entries = self.entries.lock();
        let entry = entries.iter().find(|entry| entry.message.key == *key && !entry.is_deleted);
        entry
            .and_then(|entry| entry.files.get(file.parse::<usize>().ok()?).cloned())
            .ok_or_else(Error::gone)
    }

    fn change_mode(&self) -> &'static str {
        "sample"
    }

    async fn changes(
        &self,
        conversation: &ConversationKey,
        thread: Option<&MessageKey>,
        token: Option<&str>,
    ) -> Result<ChatChanges> {
        let since = token.and_then(|token| token.strip_prefix(&self.epoch)?.parse::<usize>().ok());
        let latest = self.entries.lock().iter().map(|entry| entry.change).max().unwrap_or_default();
        let is_news = |entry: &Entry| {
            entry.is_in(conversation, thread.map(|key| &key.message)) && Some(entry.change) > since
        };
        let changed = whole(self.messages(&is_news));
        let entries = self.entries.lock();
        let gone =
            entries.iter().filter(|entry| since.is_some() && entry.is_deleted && is_news(entry));
        let removed = gone.map(|entry| entry.message.key.clone()).collect();
        Ok(ChatChanges {
            changed,
            removed,
            is_reset: since.is_none(),
            token: format!("{}{latest}", self.epoch),
        })
    }

    async fn rehearse(&self, _: &ChatWrite) -> Result<Rehearsal> {
        Ok(Rehearsal::default())
    }
}

#[async_trait]
impl ChatWriter for Workspace {
    async fn apply(&self, _: &Seat, write: &ChatWrite) -> WriteResult<Option<Message>> {
        let mut entries = self.entries.lock();
        let change = entries.iter().map(|entry| entry.change).max().unwrap_or_default() + 1;
        let mut at = entries.len();
        if let Some(target) = write.target() {
            let found =
                entries.iter().position(|it| it.message.key == target.key && !it.is_deleted);
            at = found.ok_or_else(|| WriteError::Rejected(Error::gone()))?;
            if entries[at].message.revision != target.revision {
                return Err(WriteError::Rejected(Message::changed()));
            }
        }
        match write {
            ChatWrite::Post { conversation, reply_to, wording, files, nonce } => {
                let parent = reply_to.as_ref().map(|target| &target.key);
                let thread = parent.map(|key| key.thread.as_ref().unwrap_or(&key.message).clone());
                let key = MessageKey {
                    conversation: conversation.clone(),
                    thread,
                    message: nonce.clone(),
                };
                at = entries.len();
                entries.push(Entry::new(key, ME, &plain(wording), files.clone()));
            }
            ChatWrite::Edit { wording, .. } => {
                let message = &mut entries[at].message;
                (message.text, message.is_edited) = (plain(wording), true);
                message.revision = Revision(change.to_string());
            }
            ChatWrite::Delete { .. } => entries[at].is_deleted = true,
            ChatWrite::React { emoji, remove, .. } => {
                let name = emoji.trim_matches(':');
                let emoji = if name.is_ascii() { format!(":{name}:") } else { name.into() };
                let reactions = &mut entries[at].message.reactions;
                reactions.retain(|reaction| reaction.emoji != emoji);
                reactions.extend((!remove).then_some(Reaction { emoji, count: 1, is_mine: true }));
            }
        }
        let entry = &mut entries[at];
        entry.change = change;
        Ok((!entry.is_deleted).then(|| entry.message.clone()))
    }
}
