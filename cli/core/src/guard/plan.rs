//! The two halves of a write: a frozen [`Plan`], and an [`Action`] that needs an [`Approved`].

use std::sync::Arc;

use async_trait::async_trait;

use super::Context;
use crate::account::Account;
use crate::chat::{Audience, ConversationKind};
use crate::collection::Collection;
use crate::mail::{Address, Folder};
use crate::operations::{Effect, Row};
use crate::reply::{Details, ItemResult, Status};
use crate::store::{Evidence, Inverse};
use crate::{Code, Error, Result, digest};

const LONGEST_KEY: usize = 1000;

/// Proof that the guard let a plan through and journalled it. Every way to change an account, a
/// setting or a file asks for one, and only the guard can make one.
pub struct Approved {
    /// The journal entry of the write, if it has one.
    pub(super) write: Option<String>,
}

/// The chat conversation that a plan writes in.
#[derive(Clone)]
pub(crate) struct Venue {
    /// The conversation's id.
    pub(crate) id: String,
    pub(crate) audience: Audience,
    /// Whether the write adds a message to it.
    pub(crate) gains_message: bool,
}

impl Venue {
    /// Those whom an "always" covers. It ends when the conversation is opened up, or a direct or
    /// group chat gains someone.
    pub(super) fn readers(&self) -> Vec<String> {
        let Self { id, audience, .. } = self;
        let who = if audience.outsiders() == Some(true) { "all, outsiders too," } else { "all" };
        let is_open = audience.conversation.kind == ConversationKind::Channel;
        let place = if is_open { "public conversation" } else { "conversation" };
        let people = audience.people.iter().map(|person| format!("member {}", person.key.0));
        [format!("{who} in {place} {id}")].into_iter().chain(people).collect()
    }
}

/// How the last of a plan's folders comes by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    Created,
    /// It is the first of them, which brings along its mail and the folders below it.
    Renamed,
}

/// Everything that the guard judges a write by. Making one only reads.
pub(crate) struct Plan {
    /// `None` for a change of settings.
    pub(crate) account: Option<Arc<Account>>,
    pub(crate) effect: Effect,
    /// One line, such as "Move 3 messages to Archive".
    pub(crate) summary: String,
    /// A hash of the normalised payload: equal for writes that would do the same.
    pub(crate) digest: String,
    pub(crate) items: Vec<String>,
    pub(crate) recipients: Vec<Address>,
    /// The folders that it changes. Where mail or a folder goes is the last.
    pub(crate) folders: Vec<Folder>,
    pub(crate) naming: Option<Naming>,
    /// The calendars or task lists that it changes.
    pub(crate) collections: Vec<Collection>,
    pub(crate) venue: Option<Box<Venue>>,
    /// How many messages it puts into Trash or Junk.
    pub(crate) discards: usize,
    /// Another operation whose restrictions hold for it too.
    pub(crate) amounts_to: Option<&'static Row>,
    /// Whether no policy can spare it the question.
    pub(crate) always_asks: bool,
    /// The same key never runs twice.
    pub(crate) key: Option<String>,
    /// Whether the caller chose the key, and so wants the write even if one like it is in doubt.
    pub(crate) insists: bool,
    pub(crate) evidence: Option<Evidence>,
    /// Shown with the preview and with the result.
    pub(crate) warnings: Vec<String>,
    /// The memory that it holds while it waits.
    pub(crate) bytes: usize,
    pub(crate) action: Box<dyn Action>,
}

impl Plan {
    pub(crate) fn new(
        account: Option<&Arc<Account>>,
        effect: Effect,
        summary: String,
        digest: String,
        action: impl Action + 'static,
    ) -> Self {
        Self {
            account: account.cloned(),
            effect,
            summary,
            digest,
            items: Vec::new(),
            recipients: Vec::new(),
            folders: Vec::new(),
            naming: None,
            collections: Vec::new(),
            venue: None,
            discards: 0,
            amounts_to: None,
            always_asks: false,
            key: None,
            insists: false,
            evidence: None,
            warnings: Vec::new(),
            bytes: 0,
            action: Box::new(action),
        }
    }

    /// A write that finds nothing to do. It succeeds, so that a script can run it every day.
    pub(crate) fn nothing(account: &Arc<Account>, summary: &str) -> Self {
        let digest = digest::hash([summary]);
        Self::new(Some(account), Effect::Reversible, summary.into(), digest, Nothing)
    }

    /// The same plan under the key that the caller chose, if it chose one.
    pub(crate) fn keyed(self, key: Option<String>) -> Result<Self> {
        let Some(key) = key else { return Ok(self) };
        if key.trim().is_empty() || key.len() > LONGEST_KEY {
            return Err(Error::usage(format!("a key has from 1 to {LONGEST_KEY} bytes"))
                .hint("Use a short word of your own, such as invoice-17."));
        }
        Ok(Self { key: Some(format!("caller {key}")), insists: true, ..self })
    }

    /// Whether running it twice would tell someone twice, or make a second item. The digest of
    /// such a plan must leave out what is random in it, such as a new UID.
    pub(super) fn shows_if_repeated(&self) -> bool {
        !self.recipients.is_empty()
            || self.is_message()
            || matches!(self.evidence, Some(Evidence::Created(..) | Evidence::Draft(_)))
    }

    pub(super) fn moves(&self) -> bool {
        matches!(self.evidence, Some(Evidence::MovedTo(_)))
    }

    pub(super) fn renames(&self) -> bool {
        self.naming == Some(Naming::Renamed)
    }

    /// Whether it sends a mail or a chat message.
    pub(super) fn is_message(&self) -> bool {
        matches!(self.evidence, Some(Evidence::SentCopy(_)))
            || self.venue.as_ref().is_some_and(|venue| venue.gains_message)
    }

    /// What it sends or makes.
    pub(super) fn noun(&self) -> &'static str {
        match self.evidence {
            _ if self.is_message() => "message",
            Some(Evidence::Created(kind, _)) => kind.item(),
            Some(Evidence::Draft(_)) => "draft",
            _ => "change",
        }
    }

    /// The name of a place that it changes and that others see.
    pub(super) fn shared_place(&self) -> Option<&str> {
        let folders = self.folders.iter().map(|folder| (folder.shared, &folder.name));
        let collections = self.collections.iter().map(|place| (place.shared, &place.name));
        folders.chain(collections).find_map(|(shared, name)| shared.then_some(name.as_str()))
    }
}

#[async_trait]
pub(crate) trait Action: Send + Sync {
    /// What the person sees. It may read, so it is asked for only when a preview is shown.
    async fn details(&self, cx: &Context) -> Result<Details>;
    /// Carries out the plan. An error stands for the whole write: nothing changed, unless its code
    /// is `OutcomeUnknown`.
    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome>;
}

struct Nothing;

#[async_trait]
impl Action for Nothing {
    async fn details(&self, _: &Context) -> Result<Details> {
        Ok(Details::default())
    }

    async fn apply(&self, _: &Approved, _: &Context) -> Result<Outcome> {
        Ok(Outcome::default())
    }
}

#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) results: Vec<ItemResult>,
    /// The steps that revert what was done, in order.
    pub(crate) inverse: Vec<Inverse>,
    pub(crate) warnings: Vec<String>,
}

impl Outcome {
    pub(crate) fn done(id: impl Into<String>) -> Self {
        Self { results: vec![ItemResult::of(id, Ok(()))], ..Self::default() }
    }

    /// The same failure for each item, or for the write itself if it has none.
    pub(crate) fn failed(items: &[String], write: &str, error: &Error) -> Self {
        let ids = items.iter().map(String::as_str).chain(items.is_empty().then_some(write));
        Self {
            results: ids.map(|id| ItemResult::of(id, Err(error.clone()))).collect(),
            ..Self::default()
        }
    }

    /// A write notes ids after its provider has acted, so a failure of the store proves nothing.
    pub(super) fn doubt_local_failures(&mut self) {
        for item in &mut self.results {
            if let Some(error) = item.error.as_mut().filter(|error| error.code == Code::Local) {
                (error.code, item.status) = (Code::OutcomeUnknown, Status::Unknown);
            }
        }
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.results.extend(other.results);
        self.inverse.extend(other.inverse);
        other.warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    pub(crate) fn warn(&mut self, warning: impl Into<Option<String>>) {
        let new = warning.into().filter(|warning| !self.warnings.contains(warning));
        self.warnings.extend(new);
    }
}
