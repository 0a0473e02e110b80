//! Reading messages.

use async_trait::async_trait;
use corr_core::chat::ports::Search;
use corr_core::chat::{ConversationKey, MessageKey, Person, SharedFile};
use corr_core::collection::Listed;
use corr_core::monitor::Ring;
use corr_core::{Error, Result};
use corr_rest::Call;
use futures_util::future::{try_join, try_join_all};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::directory::{Joined, is_direct};
use super::{Mattermost, PAGE, text};
use crate::json::{Json, take};
use crate::memory::Lookup;
use crate::provider::{
    Batch, Content, FILE_BYTES, Item, MOST_MESSAGES, MOST_UNREAD, Messages, Outline, Removals,
    Scope, attachment_texts, no_conversation, only_latest_unread, only_some, revision, root, tally,
};
use crate::{emoji, search};

/// `since` gives this many at most, and not the earliest.
const SINCE_CAP: usize = 1000;
/// All that a server without Elasticsearch finds.
const SEARCH_PAGE: usize = 100;

#[async_trait]
impl Messages for Mattermost {
    fn outline(&self, Item { conversation, json }: &Item) -> Option<Outline> {
        let (thread, message) = (json.some("root_id").map(str::to_owned), json.some("id")?.into());
        let times = ["create_at", "edit_at", "delete_at"].map(|key| json.number(key));
        Some(Outline {
            key: MessageKey { conversation: conversation.clone(), thread, message },
            revision: revision(json.text("message")),
            time: Timestamp::from_millisecond(times[0]).ok()?,
            changed: times.into_iter().max()?.checked_mul(1000)?,
            is_deleted: times[2] > 0,
        })
    }

    fn content(&self, Item { json, .. }: &Item, lookup: &mut Lookup) -> Content {
        let (props, metadata) = (&json["props"], &json["metadata"]);
        let mut author = lookup.person(json.text("user_id"));
        if props["from_webhook"] == "true" {
            let name = props.line("override_username").unwrap_or(author.name);
            author = Person { name, is_bot: true, ..author };
        }
        let attached = props.list("attachments").iter().flat_map(attachment_texts);
        let parts = json.some("message").into_iter().chain(attached);
        let parts: Vec<_> = parts.map(|part| text::of_markdown(part, lookup)).collect();
        let mut reactions = Vec::new();
        for reaction in metadata.list("reactions") {
            let emoji = emoji::shown(reaction.text("emoji_name"), text::TONES);
            tally(&mut reactions, emoji, reaction["user_id"] == lookup.me.key.0);
        }
        let file = |file: &Value| {
            Some(SharedFile {
                key: file.some("id")?.into(),
                name: file.line("name").unwrap_or_default(),
                media_type: file.line("mime_type").unwrap_or_default(),
                size: file["size"].as_u64(),
            })
        };
        Content {
            author,
            text: parts.join("\n"),
            is_edited: json.number("edit_at") > 0,
            // A reply carries the count of its whole thread.
            replies: json.some("root_id").map_or(Some(json.count("reply_count")), |_| None),
            reactions,
            files: metadata.list("files").iter().filter_map(file).collect(),
        }
    }

    async fn history(
        &self,
        conversation: &ConversationKey,
        page: Option<&str>,
        limit: usize,
    ) -> Result<Batch> {
        let mut batch = self.before(conversation, page, limit, true).await?;
        batch.items.retain(|item| item.json.some("root_id").is_none());
        Ok(batch)
    }

    async fn thread(&self, message: &MessageKey) -> Result<Batch> {
        let list = self.find(self.get(&["posts", root(message), "thread"]), Error::gone).await?;
        let mut posts = posts(list, Some(&message.conversation));
        posts.sort_by_key(|item| item.json.number("create_at"));
        let excess = posts.len().saturating_sub(MOST_MESSAGES);
        posts.drain(..excess);
        Ok(Batch { items: posts, ..Batch::default() }.cut_if(excess > 0))
    }

    async fn one(&self, key: &MessageKey) -> Result<Item> {
        let json = self.find(self.get(&["posts", &key.message]), Error::gone).await?;
        // A post can be moved, and what was allowed in one channel may not be in another.
        let is_it = json["id"] == key.message && json["channel_id"] == key.conversation.0;
        is_it.then(|| Item { conversation: key.conversation.clone(), json }).ok_or_else(Error::gone)
    }

    async fn search(&self, search: &Search, page: Option<&str>, _limit: usize) -> Result<Batch> {
        let mut terms = search::terms(search, "after:", "before:");
        let handle = search.from.as_ref().and_then(|from| from.handle.as_deref());
        terms.extend(handle.map(|handle| format!("from:{handle}")));
        match &search.within {
            Some(within) => match within.with.as_ref().and_then(|with| with.handle.as_ref()) {
                Some(handle) => terms.push(format!("in:@{handle}")),
                None => terms.push(format!("in:{}", self.channel(&within.key).await?.text("name"))),
            },
            None if terms.is_empty() => return Err(search::needs_words()),
            None => {}
        }
        let page = search::position(page)?;
        let body = json!({
            "terms": terms.join(" "), "is_or_search": false, "page": page, "per_page": SEARCH_PAGE,
        });
        let items =
            posts(self.ask(self.call("POST", &["posts", "search"]).json(&body)).await?, None);
        let next = (items.len() >= SEARCH_PAGE).then(|| (page + 1).to_string());
        let cut = (page == 1 && items.is_empty()).then(|| only_some("matches", SEARCH_PAGE));
        Ok(Batch { items, next, cut })
    }

    async fn unread(&self) -> Result<Listed<(Item, bool)>> {
        let Listed { items: mut joined, mut gaps } = self.joined().await?;
        joined.retain(|one| {
            one.membership.count("mention_count") > 0
                || is_direct(&one.channel) && one.unread() > Some(0)
        });
        gaps.extend((joined.len() > MOST_UNREAD).then(|| only_some("conversations", MOST_UNREAD)));
        let each: Vec<_> = joined.iter().take(MOST_UNREAD).map(|one| self.unread_in(one)).collect();
        let mut items = Vec::new();
        for one in try_join_all(each).await? {
            items.extend(one.items);
            gaps.extend(one.gaps);
        }
        Ok(Listed { items, gaps })
    }

    async fn download(&self, _message: &Item, file: &SharedFile) -> Result<Vec<u8>> {
        let call = self.get(&["files", &file.key]).most_bytes(FILE_BYTES);
        Ok(self.api.read(&call).await?.success()?.body)
    }

    /// `since` alone can have holes. So wherever the WebSocket does not vouch that nothing has
    /// happened, the posts are also read back to the floor. `since` is asked in any case, because
    /// a dropped event shows only when the next one comes.
    async fn since(&self, scope: Scope<'_>, floor: i64, mark: &mut String) -> Result<Batch> {
        let before = std::mem::replace(mark, self.mark(&scope.conversation.0).await);
        let is_quiet = !before.is_empty() && before == *mark;
        let (conversation, floor) = (scope.conversation, floor / 1000);
        let call = self.posts_of(conversation).query("since", floor.max(1).to_string());
        let snapshot = async |is_skipped| match scope.thread {
            _ if is_skipped => Ok(Batch::default()),
            Some(thread) => self.thread(thread).await,
            None => self.back_to(conversation, floor).await,
        };
        let (list, mut batch) =
            try_join(self.find(call, no_conversation), snapshot(is_quiet)).await?;
        let is_capped = list["posts"].as_object().is_some_and(|all| all.len() >= SINCE_CAP);
        if is_capped {
            batch = if is_quiet { snapshot(false).await? } else { batch };
            // Edits and deletions of earlier posts may be among those left out.
            batch = batch.cut_if(true);
        }
        batch.items.extend(posts(list, Some(conversation)));
        batch.items.retain(|Item { json, .. }| {
            let is_here = match scope.thread.map(root) {
                Some(root) => json["root_id"] == root || json["id"] == root,
                None => json.some("root_id").is_none(),
            };
            // An edit leaves the old text behind as a deleted post.
            is_here && json.some("original_id").is_none()
        });
        Ok(batch)
    }

    fn removals(&self) -> Removals {
        Removals::Listed
    }

    async fn listen(&self, ring: Ring<'_>) -> Result<()> {
        self.ring_on_posts(ring).await
    }
}

impl Mattermost {
    fn posts_of(&self, conversation: &ConversationKey) -> Call {
        self.get(&["channels", &conversation.0, "posts"])
    }

    /// A page that is anchored at a post, so that new ones do not shift it.
    async fn before(
        &self,
        conversation: &ConversationKey,
        anchor: Option<&str>,
        limit: usize,
        only_roots: bool,
    ) -> Result<Batch> {
        let call = self.posts_of(conversation).query("per_page", limit.min(PAGE).to_string());
        let call = call.query("collapsedThreads", only_roots.to_string());
        let call = anchor.into_iter().fold(call, |call, anchor| call.query("before", anchor));
        let list = self.find(call, no_conversation).await?;
        let oldest = list.list("order").last().and_then(Value::as_str);
        let next = oldest.filter(|_| list["prev_post_id"] != "").map(str::to_owned);
        Ok(Batch { items: posts(list, Some(conversation)), next, cut: None })
    }

    /// The posts from the latest back to `floor`, in milliseconds.
    async fn back_to(&self, conversation: &ConversationKey, floor: i64) -> Result<Batch> {
        let mut all = Batch::default();
        for _ in 0..MOST_MESSAGES {
            let page = self.before(conversation, all.next.as_deref(), PAGE, true).await?;
            let is_there = page.items.iter().any(|item| item.json.number("create_at") <= floor);
            all.items.extend(page.items);
            all.next = page.next.filter(|_| !is_there);
            if all.next.is_none() || all.items.len() >= MOST_MESSAGES {
                break;
            }
        }
        let is_cut = all.next.take().is_some();
        Ok(all.cut_if(is_cut))
    }

    async fn unread_in(&self, joined: &Joined) -> Result<Listed<(Item, bool)>> {
        let key = ConversationKey(joined.channel.text("id").into());
        let Batch { mut items, next, .. } = self.before(&key, None, PAGE, false).await?;
        let is_unread = |item: &Item| {
            item.json.number("create_at") > joined.membership.number("last_viewed_at")
        };
        let cut = (next.is_some() && items.iter().all(is_unread)).then(|| only_latest_unread(PAGE));
        items.retain(|item| is_unread(item) && !item.json.text("type").starts_with("system_"));
        let items = items.into_iter().map(|item| (item, is_direct(&joined.channel))).collect();
        Ok(Listed { items, gaps: cut.into_iter().collect() })
    }
}

/// Those in a list's `order`. Its map also holds the posts that start their threads.
fn posts(mut list: Value, within: Option<&ConversationKey>) -> Vec<Item> {
    let mut by_id = take(&mut list, "/posts");
    let item = |id: &Value| {
        let json = by_id.get_mut(id.as_str()?)?.take();
        let conversation = ConversationKey(json.some("channel_id")?.into());
        within.is_none_or(|key| *key == conversation).then_some(Item { conversation, json })
    };
    list.list("order").iter().filter_map(item).collect()
}
