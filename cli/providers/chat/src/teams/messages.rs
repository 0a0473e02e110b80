//! Reading messages.

use async_trait::async_trait;
use corr_core::chat::ports::Search;
use corr_core::chat::{Conversation, ConversationKey, MessageKey, Person, SharedFile};
use corr_core::collection::Listed;
use corr_core::{Code, Error, Result};
use corr_rest::{Call, Paged, unusable};
use futures_util::future::try_join;
use jiff::Timestamp;
use serde_json::{Value, json};
use url::Url;

use super::{PAGE, Teams, VENDOR, channel_of, text, time};
use crate::json::{Json, take_list};
use crate::memory::{Lookup, known_seat, stranger};
use crate::provider::{
    Batch, Content, Item, MOST_MESSAGES, MOST_UNREAD, Messages, Outline, Removals, Scope, latest,
    no_conversation, only_latest_unread, only_some, revision, root, tally,
};
use crate::search;

/// Graph takes no more at a time.
const SEARCH_PAGE: u32 = 25;

#[async_trait]
impl Messages for Teams {
    fn outline(&self, Item { conversation, json }: &Item) -> Option<Outline> {
        let thread = json.some("replyToId").filter(|_| channel_of(conversation).is_some());
        let (thread, message) = (thread.map(str::to_owned), json.some("id")?.into());
        let times = ["createdDateTime", "lastEditedDateTime", "deletedDateTime"];
        let times = times.map(|key| time(json, key));
        Some(Outline {
            key: MessageKey { conversation: conversation.clone(), thread, message },
            // The ETag also changes with a reaction.
            revision: revision(json["body"].text("content")),
            time: times[0]?,
            changed: times.into_iter().max()??.as_microsecond(),
            is_deleted: times[2].is_some(),
        })
    }

    fn content(&self, Item { json, .. }: &Item, lookup: &mut Lookup) -> Content {
        let mut reactions = Vec::new();
        for reaction in json.list("reactions") {
            let is_mine = reaction["user"]["user"]["id"] == lookup.me.key.0;
            tally(&mut reactions, text::emoji_of(reaction), is_mine);
        }
        let file = |file: &Value| {
            let key = file.some("id").filter(|_| file["contentType"] == "reference")?.into();
            let (name, media_type) = (file.line("name")?, "application/octet-stream".into());
            Some(SharedFile { key, name, media_type, size: None })
        };
        let is_live = |reply: &&Value| is_said(reply) && reply["deletedDateTime"].is_null();
        let replies =
            json["replies"].as_array().filter(|_| json["replies@odata.nextLink"].is_null());
        Content {
            author: self.author(&json["from"], lookup),
            text: text::of_message(json, lookup),
            is_edited: time(json, "lastEditedDateTime").is_some(),
            replies: replies.map(|replies| replies.iter().filter(is_live).count()),
            reactions,
            files: json.list("attachments").iter().filter_map(file).collect(),
        }
    }

    async fn history(
        &self,
        conversation: &ConversationKey,
        page: Option<&str>,
        limit: usize,
    ) -> Result<Batch> {
        let call = self.newest(conversation, limit.min(PAGE))?;
        let call = page.into_iter().fold(call, |call, page| call.query("$skiptoken", page));
        let mut answer = self.find(call, no_conversation).await?;
        let link = answer.some("@odata.nextLink").map(skip_token);
        let next = link.map(|token| token.ok_or_else(|| unusable(VENDOR))).transpose()?;
        Ok(Batch { next, ..said(conversation, take_list(&mut answer, "/value")) })
    }

    /// A chat has no threads, so there it is the message alone.
    async fn thread(&self, message: &MessageKey) -> Result<Batch> {
        let conversation = &message.conversation;
        let first = MessageKey { thread: None, message: root(message).into(), ..message.clone() };
        if channel_of(conversation).is_none() {
            return Ok(Batch { items: vec![self.one(&first).await?], ..Batch::default() });
        }
        let replies = self.get(&self.at(&first, &["replies"])?).query("$top", PAGE.to_string());
        let (first, mut batch) =
            try_join(self.one(&first), self.until(conversation, replies, &|_| false)).await?;
        batch.items.push(first);
        Ok(batch)
    }

    async fn one(&self, key: &MessageKey) -> Result<Item> {
        let json = self.find(self.get(&self.at(key, &[])?), Error::gone).await?;
        Ok(Item { conversation: key.conversation.clone(), json })
    }

    /// A hit holds only a summary, so the messages themselves are then read in batches.
    async fn search(&self, search: &Search, page: Option<&str>, _limit: usize) -> Result<Batch> {
        let mut terms = search::terms(search, "sent>=", "sent<=");
        let from = search.from.as_ref().map(|from| from.address.as_ref().unwrap_or(&from.name));
        terms.extend(from.map(|from| format!("from:\"{}\"", from.replace('"', " "))));
        if let Some(within) = search.within.as_ref().filter(|_| terms.is_empty()) {
            return self.history(&within.key, page, PAGE).await;
        } else if terms.is_empty() {
            return Err(search::needs_words());
        }
        let from = search::position(page)?;
        let request = json!({"requests": [{
            "entityTypes": ["chatMessage"],
            "query": {"queryString": terms.join(" ")},
            "from": from,
            "size": SEARCH_PAGE,
        }]});
        let call = self.call("POST", &["search", "query"]).json(&request);
        let answer: Value = self.api.read(&call).await?.json()?;
        let found = &answer["value"][0]["hitsContainers"][0];
        let place = |hit: &Value| {
            let key = key_of(&hit["resource"])?;
            let call = self.get(&self.at(&key, &[]).ok()?);
            let is_wanted = search.within.as_ref().is_none_or(|one| one.key == key.conversation);
            is_wanted.then_some((key, call))
        };
        let (keys, calls): (Vec<_>, Vec<_>) = found.list("hits").iter().filter_map(place).unzip();
        let hits = found.list("hits").len();
        let has_more = found.is("moreResultsAvailable") && hits > 0;
        let next = has_more.then(|| (from as usize + hits).to_string());
        let mut batch = Batch { next, ..Batch::default() };
        let mut replies = Vec::new();
        for (key, answer) in keys.into_iter().zip(self.api.read_all(&calls).await) {
            match answer.and_then(|answer| answer.json()) {
                Ok(json) => batch.items.extend(said(&key.conversation, vec![json]).items),
                Err(error) if error.code != Code::NotFound => batch.cut = Some(error),
                Err(_) => replies.extend(channel_of(&key.conversation).is_some().then_some(key)),
            }
        }
        self.add_replies(replies, &mut batch).await?;
        Ok(batch)
    }

    async fn unread(&self) -> Result<Listed<(Item, bool)>> {
        let mut unread = self.unread_in_chats().await?;
        unread.gaps.extend(self.has_channels.then(|| {
            Error::new(
                Code::Limit,
                "channels are left out, since Graph does not say what is unread in them",
            )
            .hint("Teams' own Activity view has their mentions.")
        }));
        Ok(unread)
    }

    async fn count_unread(&self, all: &mut Listed<Conversation>) -> Result<()> {
        let (seat, unread) = try_join(known_seat(self), self.unread_in_chats()).await?;
        let by_others = unread.items.iter().map(|one| &one.0);
        let by_others =
            by_others.filter(|item| item.json["from"]["user"]["id"] != seat.actor.key.0);
        // A list of chats that goes on says nothing against those that were looked at.
        let is_sure = unread.gaps.iter().all(|gap| *gap == only_some("chats", PAGE));
        // The most recently active come first, and only those have been looked at.
        for chat in all.items.iter_mut().filter(|one| channel_of(&one.key).is_none()).take(PAGE) {
            let count = by_others.clone().filter(|item| item.conversation == chat.key).count();
            chat.unread = Some(count).filter(|count| *count > 0 || is_sure);
        }
        all.gaps.extend(unread.gaps);
        Ok(())
    }

    async fn download(&self, message: &Item, file: &SharedFile) -> Result<Vec<u8>> {
        self.files()?.download(message, &file.key).await
    }

    /// Microsoft's rules ask for a range of dates wherever a list takes one.
    async fn since(&self, scope: Scope<'_>, floor: i64, _mark: &mut String) -> Result<Batch> {
        let conversation = scope.conversation;
        if let Some(thread) = scope.thread {
            return self.thread(thread).await;
        }
        let floor = Timestamp::from_millisecond(floor / 1000).unwrap_or(Timestamp::UNIX_EPOCH);
        if channel_of(conversation).is_some() {
            // A channel's list takes no filter, and is in the order of each thread's last change.
            let is_old = |one: &Value| time(one, "lastModifiedDateTime") <= Some(floor);
            let is_past = |one: &Value| is_old(one) && one.list("replies").iter().all(is_old);
            return self.until(conversation, self.newest(conversation, PAGE)?, &is_past).await;
        }
        // The filter is ignored unless the order names the same property.
        let call = self.get(&self.within(conversation, &["messages"])?);
        let call =
            call.query("$top", PAGE.to_string()).query("$orderby", "lastModifiedDateTime desc");
        let call = call.query("$filter", format!("lastModifiedDateTime gt {floor}"));
        self.until(conversation, call, &|_| false).await
    }

    fn removals(&self) -> Removals {
        Removals::Listed
    }

    fn allows_polling(&self) -> bool {
        false
    }
}

impl Teams {
    async fn unread_in_chats(&self) -> Result<Listed<(Item, bool)>> {
        let read = |chat: &Value| time(&chat["viewpoint"], "lastMessageReadDateTime");
        let Paged { items: mut chats, is_cut, .. } = self.chats("lastMessagePreview", PAGE).await?;
        chats.retain(|chat| time(&chat["lastMessagePreview"], "createdDateTime") > read(chat));
        let mut unread = Listed::default();
        unread.gaps.extend(is_cut.then(|| only_some("chats", PAGE)));
        unread
            .gaps
            .extend((chats.len() > MOST_UNREAD).then(|| only_some("unread chats", MOST_UNREAD)));
        let key = |chat: &Value| ConversationKey(chat.text("id").into());
        let calls = chats.iter().take(MOST_UNREAD).map(|chat| self.newest(&key(chat), PAGE));
        let calls: Vec<Call> = calls.collect::<Result<_>>()?;
        for (chat, answer) in chats.iter().zip(self.api.read_all(&calls).await) {
            match answer.and_then(|answer| answer.json()) {
                Ok(mut page) => {
                    let mut messages = take_list(&mut page, "/value");
                    let is_unread = |one: &Value| time(one, "createdDateTime") > read(chat);
                    if page.some("@odata.nextLink").is_some() && messages.iter().all(is_unread) {
                        unread.gaps.push(only_latest_unread(PAGE));
                    }
                    messages.retain(is_unread);
                    let items = said(&key(chat), messages).items;
                    let is_direct = chat["chatType"] != "meeting";
                    unread.items.extend(items.into_iter().map(|item| (item, is_direct)));
                }
                Err(error) => unread.gaps.push(error),
            }
        }
        Ok(unread)
    }

    fn newest(&self, conversation: &ConversationKey, size: usize) -> Result<Call> {
        let call = self.get(&self.within(conversation, &["messages"])?);
        let call = call.query("$top", size.to_string());
        Ok(match channel_of(conversation) {
            Some(_) => call.query("$expand", "replies"),
            None => call.query("$orderby", "createdDateTime desc"),
        })
    }

    /// Every page, up to one that ends with a message that `is_past`.
    async fn until(
        &self,
        conversation: &ConversationKey,
        first: Call,
        is_past: &(dyn Fn(&Value) -> bool + Sync),
    ) -> Result<Batch> {
        let (mut messages, mut next) = (Vec::new(), Some(first));
        for _ in 0..MOST_MESSAGES {
            let Some(call) = next.take_if(|_| messages.len() < MOST_MESSAGES) else { break };
            let mut page = self.find(call, no_conversation).await?;
            messages.append(&mut take_list(&mut page, "/value"));
            let link =
                page.some("@odata.nextLink").filter(|_| !messages.last().is_some_and(is_past));
            let url = link.map(Url::parse).transpose().map_err(|_| unusable(VENDOR))?;
            next = url.map(|url| self.api.call_at("GET", url));
        }
        Ok(said(conversation, messages).cut_if(next.is_some()))
    }

    /// A hit may not name its thread, without which a reply cannot be asked for. So it is looked
    /// for in its channel's latest threads.
    async fn add_replies(&self, mut wanted: Vec<MessageKey>, batch: &mut Batch) -> Result<()> {
        let mut lacking = 0;
        while let Some(conversation) = wanted.first().map(|key| key.conversation.clone()) {
            let here: Vec<_> =
                wanted.extract_if(.., |key| key.conversation == conversation).collect();
            let roots = latest(self, Scope { conversation: &conversation, thread: None }).await?;
            let all = roots.items.iter().flat_map(|root| root.json.list("replies"));
            let found = all.filter(|reply| here.iter().any(|key| reply["id"] == key.message));
            let found = said(&conversation, found.cloned().collect()).items;
            lacking += here.len().saturating_sub(found.len());
            batch.items.extend(found);
        }
        if lacking > 0 {
            let message = format!("{lacking} matches are deleted, or are replies in older threads");
            batch.cut = Some(Error::new(Code::Limit, message).hint("Search in Teams for those."));
        }
        Ok(())
    }

    fn author(&self, from: &Value, lookup: &mut Lookup) -> Person {
        let (user, app) = (&from["user"], &from["application"]);
        let Some(key) = user.some("id") else {
            let name = app.some("displayName").unwrap_or("An app");
            return Person { is_bot: true, ..stranger(app.text("id"), name) };
        };
        let Some(name) = user.some("displayName").filter(|_| key != lookup.me.key.0) else {
            return lookup.person(key);
        };
        let (tenant, seat) = (user.some("tenantId"), self.memory.seat.peek());
        let is_outsider = user.some("userIdentityType").is_some_and(|kind| kind != "aadUser")
            || tenant.zip(seat).is_some_and(|(tenant, seat)| tenant != seat.workspace);
        Person { is_outsider, ..stranger(key, name) }
    }
}

/// Calls, joins and the like are listed as messages too.
fn is_said(message: &Value) -> bool {
    message["messageType"] == "message"
}

fn said(conversation: &ConversationKey, mut messages: Vec<Value>) -> Batch {
    messages.retain(is_said);
    Batch::of(conversation, messages)
}

fn parameter(link: &str, name: &str) -> Option<String> {
    let url = Url::parse(link).ok()?;
    let found = url.query_pairs().find(|(key, _)| key.eq_ignore_ascii_case(name));
    Some(found?.1.into_owned())
}

/// A cursor is shown to callers, so it must not be the link itself.
fn skip_token(link: &str) -> Option<String> {
    parameter(link, "$skiptoken")
}

fn key_of(hit: &Value) -> Option<MessageKey> {
    let (message, channel) = (hit.some("id")?.to_owned(), &hit["channelIdentity"]);
    let Some((team, channel)) = channel.some("teamId").zip(channel.some("channelId")) else {
        let conversation = ConversationKey(hit.some("chatId")?.into());
        return Some(MessageKey { conversation, thread: None, message });
    };
    let linked =
        ["webUrl", "webLink"].iter().find_map(|key| parameter(hit.text(key), "parentMessageId"));
    let thread = hit.some("replyToId").map(str::to_owned).or(linked).filter(|id| *id != message);
    Some(MessageKey { conversation: ConversationKey(format!("{team}/{channel}")), thread, message })
}
