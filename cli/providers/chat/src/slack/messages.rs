//! Reading messages.

use async_trait::async_trait;
use corr_core::chat::ports::Search;
use corr_core::chat::{
    Conversation, ConversationKey, ConversationKind, MessageKey, Person, Reaction, SharedFile,
};
use corr_core::collection::Listed;
use corr_core::{Code, Error, Result};
use futures_util::future::{join_all, try_join3};
use jiff::Timestamp;
use serde_json::Value;

use super::{PAGE, Slack, next_cursor, text};
use crate::json::{Json, take_list};
use crate::memory::{Lookup, known_seat, stranger};
use crate::provider::{
    Batch, Content, Directory, Item, LATEST, MOST_MESSAGES, Messages, Outline, Removals, Scope,
    latest, only_latest_unread, only_some, revision, root,
};
use crate::{emoji, search};

/// Without an upper bound, Slack pages from the old end.
const FAR_FUTURE: &str = "9999999999.000000";
const SEARCH_PAGE: usize = 100;
/// How many conversations are asked how far they have been read, in a tier of 50 calls a minute.
const MOST_ASKED: usize = 24;
/// How many of those have their history read too, since search does not find an `@channel`.
const MOST_OPENED: usize = 12;
const MOST_COUNTED: usize = 30;

#[async_trait]
impl Messages for Slack {
    fn outline(&self, Item { conversation, json }: &Item) -> Option<Outline> {
        let message = json.text("ts");
        let changed = microseconds(message)?;
        // A search's matches name their thread only in their link.
        let linked = json.text("permalink").split_once("thread_ts=");
        let thread = json.some("thread_ts").or(linked.and_then(|link| link.1.split('&').next()));
        let thread = thread.filter(|thread| *thread != message).map(str::to_owned);
        Some(Outline {
            key: MessageKey { conversation: conversation.clone(), thread, message: message.into() },
            // Matches may lack the blocks, and Slack keeps the text in step with them.
            revision: json
                .some("text")
                .map_or_else(|| revision(&json["blocks"].to_string()), revision),
            time: Timestamp::from_microsecond(changed).ok()?,
            changed,
            is_deleted: json["subtype"] == "tombstone",
        })
    }

    fn content(&self, Item { json, .. }: &Item, lookup: &mut Lookup) -> Content {
        let bot = || {
            let name = json.some("username").or(json["bot_profile"].some("name"));
            Person { is_bot: true, ..stranger(json.text("bot_id"), name.unwrap_or("An app")) }
        };
        let reaction = |one: &Value| Reaction {
            emoji: emoji::shown(one.text("name"), text::TONES),
            count: one.count("count"),
            is_mine: has_reacted(one, lookup.me),
        };
        let file = |file: &Value| {
            Some(SharedFile {
                key: file.some("id").filter(|_| file["mode"] != "tombstone")?.into(),
                name: file.line("name").or(file.line("title")).unwrap_or_default(),
                media_type: file.line("mimetype").unwrap_or_default(),
                size: file["size"].as_u64(),
            })
        };
        Content {
            reactions: json.list("reactions").iter().map(reaction).collect(),
            author: json.some("user").map_or_else(bot, |user| lookup.person(user)),
            text: text::of_message(json, lookup),
            is_edited: json["edited"].is_object(),
            replies: json["permalink"].is_null().then(|| json.count("reply_count")),
            files: json.list("files").iter().filter_map(file).collect(),
        }
    }

    async fn history(
        &self,
        conversation: &ConversationKey,
        page: Option<&str>,
        limit: usize,
    ) -> Result<Batch> {
        let (limit, cursor) = (limit.min(PAGE).to_string(), page.unwrap_or_default());
        let fields = [("channel", &*conversation.0), ("limit", &limit), ("cursor", cursor)];
        let mut answer = self.ask("conversations.history", &fields).await?;
        let next = next_cursor(&answer);
        Ok(Batch { next, ..Batch::of(conversation, take_list(&mut answer, "/messages")) })
    }

    async fn thread(&self, message: &MessageKey) -> Result<Batch> {
        self.between(Scope { conversation: &message.conversation, thread: Some(message) }, "", "")
            .await
    }

    async fn one(&self, key: &MessageKey) -> Result<Item> {
        let thread = key.thread.as_ref().map(|_| key);
        let scope = Scope { conversation: &key.conversation, thread };
        let items = self.between(scope, &key.message, &key.message).await?.items;
        items.into_iter().find(|item| item.json["ts"] == key.message).ok_or_else(Error::gone)
    }

    async fn search(&self, search: &Search, page: Option<&str>, _limit: usize) -> Result<Batch> {
        let mut terms = search::terms(search, "after:", "before:");
        terms.extend(search.from.iter().map(|from| format!("from:<@{}>", from.key.0)));
        terms.extend(search.within.iter().map(|within| match &within.with {
            Some(with) => format!("in:<@{}>", with.key.0),
            None => format!("in:<#{}>", within.key.0),
        }));
        if terms.is_empty() {
            return Err(search::needs_words());
        }
        self.matches(&terms.join(" "), search::position(page)?).await
    }

    /// Slack has no list of these. Search says where to look, and each conversation how far it has
    /// been read.
    async fn unread(&self) -> Result<Listed<(Item, bool)>> {
        let mention = format!("<@{}>", known_seat(self).await?.actor.key.0);
        let known = self.memory.conversations.or(self.conversations());
        let (mentions, direct, mut known) =
            try_join3(self.matches(&mention, 0), self.matches("to:me", 0), known).await?;
        // Where the last match of a search that goes on is unread, those after it may be too.
        let ends = [&mentions, &direct].map(|batch| {
            batch.next.as_ref().and(batch.items.last()).map(|last| last.json["ts"].clone())
        });
        let mut found: Vec<_> = mentions.items.into_iter().chain(direct.items).collect();
        found.sort_by_key(|item| std::cmp::Reverse(microseconds(item.json.text("ts"))));
        known.items.sort_by_key(|conversation| conversation.kind != ConversationKind::Direct);
        let mut places = Vec::new();
        let searched = found.iter().map(|item| (&item.conversation, MOST_ASKED));
        let joined = known.items.iter().map(|conversation| (&conversation.key, MOST_OPENED));
        for (key, most) in searched.chain(joined) {
            if places.len() < most && !places.contains(&key) {
                places.push(key);
            }
        }
        let mut unread = Listed::default();
        let opened = &places[..places.len().min(MOST_OPENED)];
        let mut listed = known.items.iter().map(|conversation| &conversation.key);
        if places.len() > MOST_OPENED || listed.any(|key| !opened.contains(&key)) {
            unread.gaps.push(not_all_opened());
        }
        let ask = |(index, place)| self.unread_in(place, &found, index < MOST_OPENED);
        for outcome in join_all(places.into_iter().enumerate().map(ask).collect::<Vec<_>>()).await {
            let one =
                outcome.unwrap_or_else(|error| Listed { items: Vec::new(), gaps: vec![error] });
            unread.items.extend(one.items);
            unread.gaps.extend(one.gaps.into_iter().filter(|gap| gap.code != Code::NotFound));
        }
        if unread
            .items
            .iter()
            .any(|(item, _)| ends.iter().flatten().any(|ts| item.json["ts"] == *ts))
        {
            unread.gaps.push(only_some("mentions", SEARCH_PAGE));
        }
        Ok(unread)
    }

    async fn count_unread(&self, all: &mut Listed<Conversation>) -> Result<()> {
        let me = known_seat(self).await?.actor.key.0;
        let mut some: Vec<_> = all.items.iter_mut().collect();
        some.sort_by_key(|conversation| conversation.kind != ConversationKind::Direct);
        some.truncate(MOST_COUNTED);
        let counts = join_all(some.iter().map(|one| self.unread_in(&one.key, &[], true))).await;
        for (conversation, unread) in some.into_iter().zip(counts) {
            let by_others = |unread: &Listed<(Item, _)>| {
                unread.items.iter().filter(|(item, _)| item.json["user"] != me).count()
            };
            conversation.unread = unread.as_ref().map(by_others).ok();
            all.gaps.extend(unread.into_iter().flat_map(|unread| unread.gaps));
        }
        Ok(())
    }

    async fn download(&self, _message: &Item, file: &SharedFile) -> Result<Vec<u8>> {
        let answer = self.ask("files.info", &[("file", &file.key)]).await?;
        self.files.download(answer["file"].text("url_private"), &file.media_type).await
    }

    async fn since(&self, scope: Scope<'_>, floor: i64, _mark: &mut String) -> Result<Batch> {
        self.between(scope, &ts(floor), FAR_FUTURE).await
    }

    fn removals(&self) -> Removals {
        Removals::Absent(ts)
    }
}

impl Slack {
    /// Both bounds are included.
    async fn between(&self, scope: Scope<'_>, oldest: &str, latest: &str) -> Result<Batch> {
        let (method, thread) = match scope.thread {
            Some(thread) => ("conversations.replies", root(thread)),
            None => ("conversations.history", ""),
        };
        let fields = [
            ("channel", &*scope.conversation.0),
            ("ts", thread),
            ("oldest", oldest),
            ("latest", latest),
            ("inclusive", "true"),
        ];
        let (messages, is_cut) = self.all(method, &fields, "/messages", MOST_MESSAGES).await?;
        Ok(Batch::of(scope.conversation, messages).cut_if(is_cut))
    }

    async fn matches(&self, query: &str, position: u32) -> Result<Batch> {
        let page = (position + 1).to_string();
        let count = SEARCH_PAGE.to_string();
        let fields = [("query", query), ("sort", "timestamp"), ("count", &count), ("page", &page)];
        let mut answer = self.ask("search.messages", &fields).await?;
        let item = |json: Value| {
            Some(Item { conversation: ConversationKey(json["channel"].some("id")?.into()), json })
        };
        let matches = take_list(&mut answer, "/messages/matches");
        let has_more = answer["messages"]["paging"].number("pages") > i64::from(position) + 1;
        let items = matches.into_iter().filter_map(item).collect();
        Ok(Batch { items, next: has_more.then_some(page), cut: None })
    }

    /// `found` adds the replies in threads, which history leaves out.
    async fn unread_in(
        &self,
        key: &ConversationKey,
        found: &[Item],
        is_opened: bool,
    ) -> Result<Listed<(Item, bool)>> {
        let channel = self.info(&key.0).await?;
        let Some(read) = microseconds(channel.text("last_read")) else {
            return Ok(Listed::default());
        };
        let is_unread = |item: &Item| microseconds(item.json.text("ts")) > Some(read);
        let (mut items, mut gaps) = (Vec::new(), Vec::new());
        if is_opened && channel["unread_count"] != 0 {
            let batch = latest(self, Scope { conversation: key, thread: None }).await?;
            let is_cut = batch.next.is_some() && batch.items.iter().all(is_unread);
            gaps.extend(is_cut.then(|| only_latest_unread(LATEST)));
            items = batch.items;
        }
        items.extend(found.iter().filter(|item| item.conversation == *key).cloned());
        items.retain(is_unread);
        let is_direct = channel.is("is_im") || channel.is("is_mpim");
        Ok(Listed { items: items.into_iter().map(|item| (item, is_direct)).collect(), gaps })
    }
}

fn not_all_opened() -> Error {
    let message = format!(
        "some may be missing: within Slack's rate limits, your name is looked for in {MOST_ASKED} \
         conversations, and an @channel in {MOST_OPENED}"
    );
    Error::new(Code::Limit, message).hint("Slack's own Activity view has them all.")
}

pub(super) fn has_reacted(reaction: &Value, me: &Person) -> bool {
    reaction.list("users").iter().any(|user| *user == me.key.0)
}

/// A message's id is also its time, and a float would lose some of it.
fn microseconds(ts: &str) -> Option<i64> {
    let (seconds, fraction) = ts.split_once('.').filter(|parts| parts.1.len() == 6)?;
    let (seconds, fraction): (i64, u32) = (seconds.parse().ok()?, fraction.parse().ok()?);
    seconds.checked_mul(1_000_000)?.checked_add(fraction.into())
}

fn ts(microseconds: i64) -> String {
    format!("{:010}.{:06}", microseconds / 1_000_000, microseconds % 1_000_000)
}
