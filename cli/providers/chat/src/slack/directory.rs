//! People and conversations.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use corr_core::chat::{
    Audience, Conversation, ConversationKey, ConversationKind, Person, PersonKey, Seat,
};
use corr_core::collection::Listed;
use corr_core::text::clean_line;
use corr_core::{Code, Result};
use corr_rest::unusable;
use futures_util::future::{join_all, try_join};
use serde_json::Value;

use super::{PAGE, Slack, VENDOR, text};
use crate::json::{Json, take};
use crate::memory::{Lookup, Memory, Named, known_seat, names_of, stranger, with_names};
use crate::provider::{Directory, MOST_CONVERSATIONS, only_some};

/// More unknown people than this are first looked for in the list of members.
const FEW: usize = 6;
/// How many are looked up one by one at a time, which leaves room in their tier.
const MOST_LOOKUPS: usize = 80;
const MOST_PEOPLE: usize = 4000;
const PEOPLE_LIFE: Duration = Duration::from_mins(10);
/// In memory while the list of members has been read lately.
const LISTED: &str = "users.list";
/// How many group conversations are asked for their members. The others go by their handles.
const MOST_GROUPS: usize = 12;

#[async_trait]
impl Directory for Slack {
    fn memory(&self) -> &Memory {
        &self.memory
    }

    async fn seat(&self) -> Result<Seat> {
        let answer = self.ask("auth.test", &[]).await?;
        let (workspace, me) = (answer.some("team_id"), answer.some("user_id"));
        let (workspace, me) = workspace.zip(me).ok_or_else(|| unusable(VENDOR))?;
        if self.memory.get(me).is_none() {
            // The handle will do where the name cannot be read.
            self.learn_one(me, workspace).await.ok();
        }
        let actor = match self.memory.get(me) {
            Some(Named::Person(actor)) => actor,
            _ => Person { handle: answer.line("user"), ..stranger(me, answer.text("user")) },
        };
        let workspace_name = answer.line("team").unwrap_or_default();
        Ok(Seat { workspace: workspace.into(), workspace_name, actor })
    }

    async fn conversations(&self) -> Result<Listed<Conversation>> {
        let types = "public_channel,private_channel,mpim,im";
        let fields = [("types", types), ("exclude_archived", "true")];
        let list = self.all("users.conversations", &fields, "/channels", MOST_CONVERSATIONS);
        let (seat, (mut all, is_cut)) = try_join(known_seat(self), list).await?;
        all.retain(|channel| channel.some("id").is_some());
        let groups = all.iter_mut().filter(|channel| channel.is("is_mpim")).take(MOST_GROUPS);
        join_all(groups.map(|group| self.add_members(group))).await;
        for channel in all.iter().filter(|channel| kind(channel) == ConversationKind::Channel) {
            self.remember(channel);
        }
        let describe =
            |lookup: &mut Lookup| all.iter().map(|one| conversation(one, lookup)).collect();
        let (items, gap) = with_names(self, &seat.actor, &describe).await;
        let cut = is_cut.then(|| only_some("conversations", MOST_CONVERSATIONS));
        Ok(Listed { items, gaps: gap.into_iter().chain(cut).collect() })
    }

    async fn audience(&self, key: &ConversationKey) -> Result<Audience> {
        let (seat, mut channel) = try_join(known_seat(self), self.info(&key.0)).await?;
        if channel.is("is_mpim") {
            self.add_members(&mut channel).await?;
        }
        let describe =
            |lookup: &mut Lookup| (conversation(&channel, lookup), others(&channel, lookup));
        let ((conversation, people), _) = with_names(self, &seat.actor, &describe).await;
        let is_shared = channel.is("is_ext_shared") || channel.is("is_pending_ext_shared");
        let has_outsiders = is_shared || people.iter().any(|person| person.is_outsider);
        Ok(Audience {
            conversation,
            members: match people.len() {
                0 => Some(channel.count("num_members")).filter(|count| *count > 0),
                others => Some(others + 1),
            },
            // Slack does not say whether a channel has guests.
            has_outsiders: (has_outsiders || !people.is_empty()).then_some(has_outsiders),
            people,
        })
    }

    /// Slack cannot search for people, and the list of a large workspace uses up much of its tier.
    async fn people(&self, text: &str) -> Result<Listed<Person>> {
        let text = text.trim().to_lowercase();
        if text.find('@').is_some_and(|at| at > 0) {
            let workspace = known_seat(self).await?.workspace;
            // It may be only part of an address, or the app may lack the scope.
            let found = self.ask("users.lookupByEmail", &[("email", &text)]).await;
            let user = found.ok().filter(|answer| !answer["user"].is("deleted"));
            if let Some(person) = user.and_then(|answer| person(&answer["user"], &workspace)) {
                return Ok(Listed { items: vec![person], gaps: Vec::new() });
            }
        }
        let is_worth_keeping = |(time, all): &(Instant, Listed<Person>)| {
            all.items.len() > PAGE && time.elapsed() < PEOPLE_LIFE
        };
        let list = async {
            let (items, is_cut) = self.members(MOST_PEOPLE).await?;
            let gaps = is_cut.then(|| only_some("people", MOST_PEOPLE)).into_iter().collect();
            Ok((Instant::now(), Listed { items, gaps }))
        };
        Ok(match self.memory.people.peek().filter(is_worth_keeping) {
            Some((_, all)) => all,
            None => self.memory.people.renew(list).await?.1,
        })
    }

    async fn learn(&self, mut missing: Vec<String>) -> Result<()> {
        if missing.len() > FEW && self.memory.get(LISTED).is_none() {
            self.memory.put(LISTED, Named::Nobody);
            // Those whom this does not find are asked for below.
            self.members(missing.len().clamp(PAGE, MOST_PEOPLE)).await.ok();
            missing.retain(|key| self.memory.get(key).is_none());
        }
        let workspace = known_seat(self).await?.workspace;
        let some = missing.iter().take(MOST_LOOKUPS).map(|key| self.learn_one(key, &workspace));
        join_all(some).await.into_iter().collect::<Result<()>>()?;
        if missing.len() > MOST_LOOKUPS { Err(only_some("people", MOST_LOOKUPS)) } else { Ok(()) }
    }
}

impl Slack {
    pub(super) async fn info(&self, channel: &str) -> Result<Value> {
        let fields = [("channel", channel), ("include_num_members", "true")];
        Ok(take(&mut self.ask("conversations.info", &fields).await?, "/channel"))
    }

    /// The active ones. All are remembered.
    async fn members(&self, most: usize) -> Result<(Vec<Person>, bool)> {
        let (workspace, mut active) = (known_seat(self).await?.workspace, Vec::new());
        let mut note = |user: Value| {
            let Some(person) = person(&user, &workspace) else { return };
            self.memory.put_person(&person);
            active.extend(Some(person).filter(|_| !user.is("deleted")));
        };
        let is_cut = self.each("users.list", &[], "/members", most, &mut note).await?;
        Ok((active, is_cut))
    }

    async fn add_members(&self, group: &mut Value) -> Result<()> {
        let fields = [("channel", group.text("id"))];
        group["members"] =
            self.all("conversations.members", &fields, "/members", PAGE).await?.0.into();
        Ok(())
    }

    async fn learn_one(&self, key: &str, workspace: &str) -> Result<()> {
        let found = match key.strip_prefix('#') {
            Some(channel) => self.info(channel).await.map(|channel| label(&channel)),
            None => (self.ask("users.info", &[("user", key)]).await)
                .map(|answer| person(&answer["user"], workspace).map(Named::Person)),
        };
        let named = found.or_else(|e| if e.code == Code::NotFound { Ok(None) } else { Err(e) })?;
        self.memory.put(key, named.unwrap_or(Named::Nobody));
        Ok(())
    }

    fn remember(&self, channel: &Value) {
        let named = label(channel).unwrap_or(Named::Nobody);
        self.memory.put(&format!("#{}", channel.text("id")), named);
    }
}

fn label(channel: &Value) -> Option<Named> {
    channel.line("name").map(Named::Label)
}

fn person(user: &Value, workspace: &str) -> Option<Person> {
    let (key, profile) = (user.some("id")?, &user["profile"]);
    let name = profile.line("real_name").or(profile.line("display_name")).or(user.line("name"));
    // In an Enterprise organisation, colleagues may have another home workspace.
    let is_elsewhere = user.some("team_id").is_some_and(|team| team != workspace)
        && !user["enterprise_user"].list("teams").iter().any(|team| team == workspace);
    Some(Person {
        key: PersonKey(key.into()),
        name: name.unwrap_or_else(|| clean_line(key)),
        handle: user.line("name"),
        address: profile.line("email"),
        is_bot: user.is("is_bot") || key == "USLACKBOT",
        is_outsider: user.is("is_restricted") || user.is("is_stranger") || is_elsewhere,
    })
}

fn kind(channel: &Value) -> ConversationKind {
    match ["is_im", "is_mpim", "is_private"].map(|flag| channel.is(flag)) {
        [true, ..] => ConversationKind::Direct,
        [_, true, _] => ConversationKind::Group,
        [.., true] => ConversationKind::Private,
        _ => ConversationKind::Channel,
    }
}

/// The other members of a direct or group conversation.
fn others(channel: &Value, lookup: &mut Lookup) -> Vec<Person> {
    let keys = channel.list("members").iter().filter_map(Value::as_str);
    let keys = keys.filter(|_| channel.is("is_mpim")).chain(channel.some("user"));
    let me = lookup.me;
    keys.filter(|key| *key != me.key.0).map(|key| lookup.person(key)).collect()
}

fn conversation(channel: &Value, lookup: &mut Lookup) -> Conversation {
    let (kind, people) = (kind(channel), others(channel, lookup));
    let with = (kind == ConversationKind::Direct).then(|| lookup.person(channel.text("user")));
    let own = channel.line("name").unwrap_or_default();
    let name = match (&with, own.strip_prefix("mpdm-").and_then(|rest| rest.rsplit_once('-'))) {
        (Some(with), _) => with.name.clone(),
        _ if !people.is_empty() => names_of(&people),
        (_, Some((handles, _))) if kind == ConversationKind::Group => handles.replace("--", ", "),
        _ => own,
    };
    Conversation {
        key: ConversationKey(channel.text("id").into()),
        kind,
        name,
        team: None,
        with,
        topic: clean_line(&text::of_mrkdwn(channel["topic"].text("value"), lookup)),
        unread: channel["unread_count_display"]
            .is_u64()
            .then(|| channel.count("unread_count_display")),
        last_activity: None,
        writable: channel["is_member"] != false
            && !["is_archived", "is_read_only", "is_user_deleted"].iter().any(|f| channel.is(f)),
    }
}
