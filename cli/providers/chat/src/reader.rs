//! The reading port: turns what a provider lists into messages with names.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use async_trait::async_trait;
use corr_core::chat::ports::{ChatChanges, ChatReader, Page, Search};
use corr_core::chat::{
    Audience, ChatWrite, Conversation, ConversationKey, Message, MessageKey, Person, Rehearsal,
    Seat,
};
use corr_core::collection::{Freshness, Listed};
use corr_core::limits::PAGE_ITEMS;
use corr_core::mail::File;
use corr_core::monitor::Ring;
use corr_core::{Code, Error, Result};
use futures_util::future::{BoxFuture, try_join};

use crate::Chat;
use crate::memory::{Lookup, known_seat, with_names};
use crate::provider::{Batch, Item, Outline, Removals, Scope, only_some};

impl Chat {
    /// Forgets everything after a refusal, since the next credential may be someone else's.
    pub(crate) fn heed<T>(&self, outcome: Result<T>) -> Result<T> {
        if outcome.as_ref().is_err_and(|error| error.code == Code::SignInNeeded) {
            self.provider.memory().forget();
        }
        outcome
    }

    /// Each message once, the oldest first, the deleted ones included.
    pub(crate) fn outlines<'a>(&self, items: &'a [Item]) -> Listed<(Outline, &'a Item)> {
        let outline = |item| Some((self.provider.outline(item)?, item));
        let mut outlines: Vec<_> = items.iter().filter_map(outline).collect();
        let unreadable = items.len() - outlines.len();
        // Of two states of a message, the later one stays.
        outlines.sort_by_key(|(outline, _)| (outline.time, Reverse(outline.changed)));
        let mut keys = BTreeSet::new();
        outlines.retain(|(outline, _)| keys.insert(outline.key.clone()));
        let gap = || Error::new(Code::Provider, format!("{unreadable} messages cannot be read"));
        Listed { items: outlines, gaps: (unreadable > 0).then(gap).into_iter().collect() }
    }

    /// The oldest first, without the deleted ones.
    pub(crate) async fn messages(&self, me: &Person, items: &[Item]) -> Listed<Message> {
        let describe = |lookup: &mut Lookup| {
            let Listed { items, gaps } = self.outlines(items);
            let live = items.into_iter().filter(|(outline, _)| !outline.is_deleted);
            let message = |(outline, item): (Outline, _)| {
                let content = self.provider.content(item, lookup);
                outline.with(content, std::mem::take(&mut lookup.mentions_me))
            };
            Listed { items: live.map(message).collect(), gaps }
        };
        let (mut messages, gap) = with_names(&*self.provider, me, &describe).await;
        messages.gaps.extend(gap);
        messages
    }

    pub(crate) async fn message(&self, me: &Person, item: Item) -> Result<Message> {
        let Listed { mut items, mut gaps } = self.messages(me, &[item]).await;
        items.pop().ok_or_else(|| gaps.pop().unwrap_or_else(Error::gone))
    }

    /// The oldest first.
    async fn listing(&self, batch: BoxFuture<'_, Result<Batch>>) -> Result<Page> {
        let (seat, batch) = self.heed(try_join(self.seat(), batch).await)?;
        let mut messages = self.messages(&seat.actor, &batch.items).await;
        messages.gaps.extend(batch.cut);
        Ok(Page { messages, next: batch.next })
    }

    async fn page(&self, batch: BoxFuture<'_, Result<Batch>>) -> Result<Page> {
        let mut page = self.listing(batch).await?;
        page.messages.items.reverse();
        Ok(page)
    }
}

fn distinct(gaps: Vec<Error>) -> Vec<Error> {
    gaps.into_iter().fold(Vec::new(), |mut kept, gap| {
        kept.extend((!kept.contains(&gap)).then_some(gap));
        kept
    })
}

#[async_trait]
impl ChatReader for Chat {
    async fn seat(&self) -> Result<Seat> {
        self.heed(known_seat(&*self.provider).await)
    }

    async fn conversations(&self, freshness: Freshness) -> Result<Listed<Conversation>> {
        let (known, ask) = (&self.provider.memory().conversations, self.provider.conversations());
        if freshness == Freshness::Known {
            return self.heed(known.or(ask).await);
        }
        let mut all = self.heed(known.renew(ask).await)?;
        if freshness == Freshness::Counted {
            self.heed(self.provider.count_unread(&mut all).await)?;
            all.gaps = distinct(all.gaps);
        }
        Ok(all)
    }

    async fn audience(&self, conversation: &ConversationKey) -> Result<Audience> {
        self.heed(self.provider.audience(conversation).await)
    }

    async fn history(
        &self,
        conversation: &ConversationKey,
        page: Option<&str>,
        limit: usize,
    ) -> Result<Page> {
        self.page(self.provider.history(conversation, page, limit.max(1))).await
    }

    async fn thread(&self, message: &MessageKey) -> Result<Listed<Message>> {
        let messages = self.listing(self.provider.thread(message)).await?.messages;
        if messages.items.is_empty() { Err(Error::gone()) } else { Ok(messages) }
    }

    async fn read(&self, message: &MessageKey) -> Result<Message> {
        let (seat, item) = self.heed(try_join(self.seat(), self.provider.one(message)).await)?;
        self.message(&seat.actor, item).await
    }

    async fn search(&self, search: &Search, page: Option<&str>, limit: usize) -> Result<Page> {
        match &search.within {
            // History has no index that lags, but it has no replies either.
            Some(within) if !self.provider.has_threads(&within.key) => {
                let mut page = self.history(&within.key, page, usize::MAX).await?;
                let oldest = page.messages.items.last().map(|message| message.time);
                page.next.take_if(|_| oldest.is_some() && oldest < search.since);
                Ok(page)
            }
            _ => self.page(self.provider.search(search, page, limit.max(1))).await,
        }
    }

    async fn unread_mentions(&self, limit: usize) -> Result<Listed<Message>> {
        let (seat, unread) = self.heed(try_join(self.seat(), self.provider.unread()).await)?;
        let is_for_me = |(item, is_direct): &(Item, bool)| {
            let mut lookup = Lookup::new(self.provider.memory(), &seat.actor);
            let author = self.provider.content(item, &mut lookup).author;
            author.key != seat.actor.key && (*is_direct || lookup.mentions_me)
        };
        let items: Vec<_> = unread.items.into_iter().filter(is_for_me).map(|one| one.0).collect();
        let mut messages = self.messages(&seat.actor, &items).await;
        messages.items.reverse();
        // Below the caller's own bound, it sees from the count that there are more.
        let is_cut = limit >= PAGE_ITEMS && messages.items.len() > PAGE_ITEMS;
        messages.gaps.extend(is_cut.then(|| only_some("unread messages", PAGE_ITEMS)));
        messages.items.truncate(limit);
        messages.gaps.extend(unread.gaps);
        messages.gaps = distinct(messages.gaps);
        Ok(messages)
    }

    async fn people(&self, text: &str) -> Result<Listed<Person>> {
        self.heed(self.provider.people(text).await)
    }

    async fn file(&self, message: &MessageKey, file: &str) -> Result<File> {
        let (seat, item) = self.heed(try_join(self.seat(), self.provider.one(message)).await)?;
        let files = self.message(&seat.actor, item.clone()).await?.files;
        let shared = files.into_iter().find(|known| known.key == file);
        let shared = shared.ok_or_else(|| {
            Error::new(Code::NotFound, "the message no longer has this file")
                .hint("Read the message again.")
        })?;
        let bytes = self.heed(self.provider.download(&item, &shared).await)?;
        let (name, media_type) = (shared.name, shared.media_type);
        Ok(File { name, media_type, charset: None, content_id: None, bytes })
    }

    fn change_mode(&self) -> &'static str {
        match self.provider.removals() {
            Removals::Listed => "since",
            Removals::Absent(_) => "window",
        }
    }

    async fn changes(
        &self,
        conversation: &ConversationKey,
        thread: Option<&MessageKey>,
        token: Option<&str>,
    ) -> Result<ChatChanges> {
        let scope = Scope { conversation, thread };
        self.polls.check(scope)?;
        let found = self.heed(self.changes_in(scope, token).await)?;
        if !self.provider.allows_polling()
            && found.changed.items.is_empty()
            && found.removed.is_empty()
        {
            self.polls.note_idle(scope);
        }
        Ok(found)
    }

    async fn listen(&self, ring: Ring<'_>) -> Result<()> {
        self.provider.listen(ring).await
    }

    async fn rehearse(&self, write: &ChatWrite) -> Result<Rehearsal> {
        let target = self.heed(self.target(write).await)?;
        Ok(Rehearsal { notes: self.heed(self.provider.vet(write, target.as_ref()).await)? })
    }
}
