//! People and conversations.

use std::collections::HashMap;

use async_trait::async_trait;
use corr_core::Result;
use corr_core::chat::{
    Audience, Conversation, ConversationKey, ConversationKind, Person, PersonKey, Seat,
};
use corr_core::collection::Listed;
use corr_core::text::clean_line;
use corr_rest::unusable;
use futures_util::future::{try_join, try_join_all, try_join3, try_join4};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Mattermost, PAGE, VENDOR};
use crate::json::Json;
use crate::memory::{Lookup, Memory, Named, known_seat, names_of, stranger, with_names};
use crate::provider::{Directory, MOST_CONVERSATIONS, no_conversation, only_some};

const MOST_PEOPLE: usize = 100;
const MOST_TEAMS: usize = 50;

/// A channel that the actor is in.
pub(super) struct Joined {
    pub(super) channel: Value,
    /// How far it has been read.
    pub(super) membership: Value,
    team: Option<String>,
}

#[async_trait]
impl Directory for Mattermost {
    fn memory(&self) -> &Memory {
        &self.memory
    }

    async fn seat(&self) -> Result<Seat> {
        let me = self.ask(self.get(&["users", "me"])).await?;
        let actor = self.remember(&me).ok_or_else(|| unusable(VENDOR))?;
        Ok(Seat {
            workspace: self.workspace.clone(),
            workspace_name: self.workspace.clone(),
            actor,
        })
    }

    async fn conversations(&self) -> Result<Listed<Conversation>> {
        let (seat, joined) = try_join(known_seat(self), self.joined()).await?;
        let describe = |lookup: &mut Lookup| {
            joined.items.iter().map(|one| conversation(one, lookup)).collect()
        };
        let (items, gap) = with_names(self, &seat.actor, &describe).await;
        Ok(Listed { items, gaps: gap.into_iter().chain(joined.gaps).collect() })
    }

    async fn audience(&self, key: &ConversationKey) -> Result<Audience> {
        let stats = self.find(self.get(&["channels", &key.0, "stats"]), no_conversation);
        let teams = self.list(self.get(&["users", "me", "teams"]));
        let (seat, channel, stats, teams) =
            try_join4(known_seat(self), self.channel(key), stats, teams).await?;
        let mut people = Vec::new();
        if is_direct(&channel) {
            let members = self.list(self.get(&["users"]).query("in_channel", &key.0)).await?;
            people.extend(members.iter().filter_map(|user| self.remember(user)));
            people.retain(|person| person.key != seat.actor.key);
        }
        let has_outsiders = stats.count("guest_count") > 0
            || channel.is("shared")
            || people.iter().any(|person| person.is_outsider);
        let joined = Joined { team: team_of(&channel, &teams), channel, membership: Value::Null };
        let describe = |lookup: &mut Lookup| conversation(&joined, lookup);
        Ok(Audience {
            conversation: with_names(self, &seat.actor, &describe).await.0,
            members: Some(stats.count("member_count")),
            people,
            has_outsiders: Some(has_outsiders),
        })
    }

    async fn people(&self, text: &str) -> Result<Listed<Person>> {
        let call = match text.trim() {
            "" => self
                .get(&["users"])
                .query("active", "true")
                .query("per_page", (MOST_PEOPLE + 1).to_string()),
            term => (self.call("POST", &["users", "search"]))
                .json(&json!({"term": term, "limit": MOST_PEOPLE + 1})),
        };
        let users = self.list(call).await?;
        let cut = (users.len() > MOST_PEOPLE).then(|| only_some("people", MOST_PEOPLE));
        let items = users.iter().take(MOST_PEOPLE).filter_map(|user| self.remember(user)).collect();
        Ok(Listed { items, gaps: cut.into_iter().collect() })
    }

    /// A key is an id, or `@` and a handle.
    async fn learn(&self, missing: Vec<String>) -> Result<()> {
        let handles: Vec<_> = missing.iter().filter_map(|key| key.strip_prefix('@')).collect();
        let ids: Vec<_> =
            missing.iter().map(|key| &**key).filter(|k| !k.starts_with('@')).collect();
        let calls = [("ids", &ids), ("usernames", &handles)].into_iter().flat_map(|(by, keys)| {
            keys.chunks(PAGE).map(move |keys| self.call("POST", &["users", by]).json(&keys))
        });
        let calls: Vec<_> = calls.map(|call| self.list(call)).collect();
        let users = try_join_all(calls).await?;
        for key in &missing {
            self.memory.put(key, Named::Nobody);
        }
        for user in users.iter().flatten() {
            self.remember(user);
        }
        Ok(())
    }
}

impl Mattermost {
    pub(super) async fn channel(&self, key: &ConversationKey) -> Result<Value> {
        self.find(self.get(&["channels", &key.0]), no_conversation).await
    }

    pub(super) async fn joined(&self) -> Result<Listed<Joined>> {
        let [channels, teams] =
            ["channels", "teams"].map(|what| self.list(self.get(&["users", "me", what])));
        let (_, mut channels, teams) = try_join3(known_seat(self), channels, teams).await?;
        let members = teams.iter().take(MOST_TEAMS).map(|team| {
            self.list(self.get(&["users", "me", "teams", team.text("id"), "channels", "members"]))
        });
        let memberships = try_join_all(members.collect::<Vec<_>>()).await?;
        let mut memberships: HashMap<_, _> = (memberships.into_iter().flatten())
            .map(|membership| (membership.text("channel_id").to_owned(), membership))
            .collect();
        channels.retain(|channel| channel.some("id").is_some() && channel.number("delete_at") == 0);
        channels.sort_by_key(|channel| std::cmp::Reverse(channel.number("last_post_at")));
        let cut = (channels.len() > MOST_CONVERSATIONS)
            .then(|| only_some("conversations", MOST_CONVERSATIONS));
        let joined = |channel: Value| Joined {
            membership: memberships.remove(channel.text("id")).unwrap_or_default(),
            team: team_of(&channel, &teams),
            channel,
        };
        let items = channels.into_iter().take(MOST_CONVERSATIONS).map(joined).collect();
        let untold =
            (teams.len() > MOST_TEAMS).then(|| only_some("teams' unread counts", MOST_TEAMS));
        Ok(Listed { items, gaps: cut.into_iter().chain(untold).collect() })
    }

    fn remember(&self, user: &Value) -> Option<Person> {
        let full = clean_line(&format!("{} {}", user.text("first_name"), user.text("last_name")));
        let full = Some(full).filter(|name| !name.is_empty());
        let person = Person {
            key: PersonKey(user.some("id")?.into()),
            name: full.or(user.line("nickname")).or(user.line("username"))?,
            handle: user.line("username"),
            address: user.line("email"),
            is_bot: user.is("is_bot"),
            is_outsider: user.text("roles").contains("system_guest")
                || user.some("remote_id").is_some(),
        };
        self.memory.put_person(&person);
        self.memory.put(&format!("@{}", user.text("username")), Named::Person(person.clone()));
        Some(person)
    }
}

pub(super) fn is_direct(channel: &Value) -> bool {
    matches!(channel.text("type"), "D" | "G")
}

fn team_of(channel: &Value, teams: &[Value]) -> Option<String> {
    let team = teams.iter().find(|team| team["id"] == channel["team_id"]);
    team.filter(|_| teams.len() > 1)?.line("display_name")
}

impl Joined {
    pub(super) fn unread(&self) -> Option<usize> {
        let read = self.membership.is_object().then(|| self.membership.count("msg_count"))?;
        Some(self.channel.count("total_msg_count").saturating_sub(read))
    }
}

fn conversation(joined: &Joined, lookup: &mut Lookup) -> Conversation {
    let (channel, me) = (&joined.channel, lookup.me);
    let (mut name, mut with) = (channel.line("name").unwrap_or_default(), None);
    let kind = match channel.text("type") {
        "D" => {
            let other = channel.text("name").split("__").find(|key| *key != me.key.0);
            name.clone_from(&with.insert(lookup.person(other.unwrap_or(&me.key.0))).name);
            ConversationKind::Direct
        }
        "G" => {
            let handles = channel.text("display_name").split(", ");
            let person = |handle| match lookup.get(&format!("@{handle}")) {
                Named::Person(person) => person,
                _ => stranger(handle, handle),
            };
            let others = handles.filter(|handle| Some(*handle) != me.handle.as_deref());
            name = names_of(&others.map(person).collect::<Vec<_>>());
            ConversationKind::Group
        }
        "O" => ConversationKind::Channel,
        _ => ConversationKind::Private,
    };
    let last = Some(channel.number("last_post_at")).filter(|time| *time > 0);
    Conversation {
        key: ConversationKey(channel.text("id").into()),
        kind,
        name,
        team: joined.team.clone(),
        with,
        topic: channel.line("header").or(channel.line("purpose")).unwrap_or_default(),
        unread: joined.unread(),
        last_activity: last.and_then(|time| Timestamp::from_millisecond(time).ok()),
        writable: channel.number("delete_at") == 0,
    }
}
