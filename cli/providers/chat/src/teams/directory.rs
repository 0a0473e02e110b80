//! People and conversations.

use async_trait::async_trait;
use corr_core::chat::{Audience, Conversation, ConversationKey, ConversationKind, Person, Seat};
use corr_core::collection::Listed;
use corr_core::{Code, Result};
use corr_rest::graph::literal;
use corr_rest::unusable;
use corr_rest::{Call, Paged};
use futures_util::future::{try_join, try_join3};
use serde_json::Value;

use super::{PAGE, Teams, VENDOR, channel_of, time};
use crate::json::Json;
use crate::memory::{Memory, Named, known_seat, names_of, stranger};
use crate::provider::{Directory, MOST_CONVERSATIONS, no_conversation, only_some};

const MOST_PEOPLE: usize = 100;
const MOST_TEAMS: usize = 100;
const MOST_CHATS: usize = 500;
const USER: &str = "id,displayName,mail,userPrincipalName";

#[async_trait]
impl Directory for Teams {
    fn memory(&self) -> &Memory {
        &self.memory
    }

    async fn seat(&self) -> Result<Seat> {
        let me = self.get(&["me"]).query("$select", USER);
        let tenant = self.get(&["organization"]).query("$select", "id,displayName");
        let (me, tenant) = try_join(self.api.read(&me), self.api.read(&tenant)).await?;
        let (me, tenant): (Value, Value) = (me.json()?, tenant.json()?);
        let tenant = &tenant["value"][0];
        Ok(Seat {
            workspace: tenant.some("id").ok_or_else(|| unusable(VENDOR))?.into(),
            workspace_name: tenant.line("displayName").unwrap_or_default(),
            actor: person(&me).ok_or_else(|| unusable(VENDOR))?,
        })
    }

    async fn conversations(&self) -> Result<Listed<Conversation>> {
        let chats = self.chats("members,lastMessagePreview", MOST_CHATS);
        let (seat, chats, mut all) = try_join3(known_seat(self), chats, self.channels()).await?;
        all.gaps.extend(chats.is_cut.then(|| only_some("chats", MOST_CHATS)));
        let chats = chats.items.iter().filter(|chat| chat.some("id").is_some());
        all.items.extend(chats.map(|one| chat(one, &others(one.list("members"), &seat), &seat)));
        Ok(all)
    }

    async fn audience(&self, key: &ConversationKey) -> Result<Audience> {
        let own = self.find(self.get(&self.within(key, &[])?), no_conversation);
        let Some((team, _)) = channel_of(key) else {
            // `$expand` would give only the first 25.
            let members = self.get(&self.within(key, &["members"])?);
            let members = async {
                let first = self.api.read(&members).await?.found(no_conversation)?;
                self.api.pages_from(&members, first, "value", MOST_CONVERSATIONS).await
            };
            let (seat, own, members) = try_join3(known_seat(self), own, members).await?;
            let people = others(&members.items, &seat);
            return Ok(Audience {
                conversation: chat(&own, &people, &seat),
                members: Some(members.items.len()),
                has_outsiders: Some(people.iter().any(|person| person.is_outsider)),
                people,
            });
        };
        let (own, teams) = try_join(own, self.teams()).await?;
        let team = teams.items.iter().find(|known| known["id"] == team);
        let conversation = channel(team.ok_or_else(no_conversation)?, &own);
        // Listing a channel's members would take one more consent of an administrator.
        Ok(Audience { conversation, members: None, people: Vec::new(), has_outsiders: None })
    }

    async fn people(&self, text: &str) -> Result<Listed<Person>> {
        let mut call = self.get(&["users"]).query("$select", USER);
        if !text.trim().is_empty() {
            let starts = |field| format!("startswith({field},{})", literal(text.trim()));
            let fields = ["displayName", "surname", "mail", "userPrincipalName"];
            call = call.query("$filter", fields.map(starts).join(" or "));
        }
        let users: Paged<Value> = self.api.pages(&call, "value", MOST_PEOPLE).await?;
        let gaps = users.is_cut.then(|| only_some("people", MOST_PEOPLE)).into_iter().collect();
        Ok(Listed { items: users.items.iter().filter_map(person).collect(), gaps })
    }

    /// Messages nearly always come with their authors' names.
    async fn learn(&self, missing: Vec<String>) -> Result<()> {
        let call = |key: &String| self.get(&["users", key]).query("$select", USER);
        let calls: Vec<Call> = missing.iter().take(MOST_PEOPLE).map(call).collect();
        for (key, answer) in missing.iter().zip(self.api.read_all(&calls).await) {
            let found = match answer?.json() {
                Err(error) if error.code == Code::NotFound => None,
                user => person(&user?),
            };
            self.memory.put(key, found.map_or(Named::Nobody, Named::Person));
        }
        if missing.len() > MOST_PEOPLE { Err(only_some("people", MOST_PEOPLE)) } else { Ok(()) }
    }
}

impl Teams {
    /// The most recently active first.
    pub(super) async fn chats(&self, expand: &str, most: usize) -> Result<Paged<Value>> {
        let call = self.get(&["me", "chats"]).query("$expand", expand);
        let call = call.query("$orderby", "lastMessagePreview/createdDateTime desc");
        self.api.pages(&call.query("$top", PAGE.to_string()), "value", most).await
    }

    async fn teams(&self) -> Result<Paged<Value>> {
        self.api.pages(&self.get(&["me", "joinedTeams"]), "value", MOST_CONVERSATIONS).await
    }

    async fn channels(&self) -> Result<Listed<Conversation>> {
        let mut all = Listed::default();
        if !self.has_channels {
            return Ok(all);
        }
        let teams = self.teams().await?.items;
        all.gaps.extend((teams.len() > MOST_TEAMS).then(|| only_some("teams", MOST_TEAMS)));
        let call = |team: &Value| self.get(&["teams", team.text("id"), "channels"]);
        let calls: Vec<Call> = teams.iter().take(MOST_TEAMS).map(call).collect();
        for (index, answer) in self.api.read_all(&calls).await.into_iter().enumerate() {
            let listing = async {
                self.api.pages_from(&calls[index], answer?, "value", MOST_CONVERSATIONS + 1).await
            };
            match listing.await {
                Ok(paged) => {
                    all.items.extend(paged.items.iter().map(|c| channel(&teams[index], c)))
                }
                Err(error) if error.code == Code::SignInNeeded => return Err(error),
                Err(error) => all.gaps.push(error),
            }
        }
        if all.items.len() > MOST_CONVERSATIONS {
            all.items.truncate(MOST_CONVERSATIONS);
            all.gaps.push(only_some("channels", MOST_CONVERSATIONS));
        }
        Ok(all)
    }
}

fn person(user: &Value) -> Option<Person> {
    let (key, principal) = (user.some("id")?, user.line("userPrincipalName"));
    let is_outsider = principal.as_ref().is_some_and(|name| name.contains("#EXT#"));
    let name = user.some("displayName").or(principal.as_deref()).unwrap_or(key);
    let named = stranger(key, name);
    Some(Person { address: user.line("mail").or(principal), is_outsider, ..named })
}

fn others(members: &[Value], seat: &Seat) -> Vec<Person> {
    let member = |member: &Value| {
        let key = member.some("userId").or(member.some("id"))?;
        let is_outsider = member.list("roles").iter().any(|role| role == "guest")
            || member.some("tenantId").is_some_and(|tenant| tenant != seat.workspace);
        let name = member.some("displayName").or(member.some("email")).unwrap_or(key);
        Some(Person { address: member.line("email"), is_outsider, ..stranger(key, name) })
    };
    members.iter().filter_map(member).filter(|person| person.key != seat.actor.key).collect()
}

fn chat(chat: &Value, people: &[Person], seat: &Seat) -> Conversation {
    let is_direct = chat["chatType"] == "oneOnOne";
    let with = is_direct.then(|| people.first().unwrap_or(&seat.actor).clone());
    let name = with.as_ref().map(|with| with.name.clone()).or(chat.line("topic"));
    Conversation {
        key: ConversationKey(chat.text("id").into()),
        kind: if is_direct { ConversationKind::Direct } else { ConversationKind::Group },
        name: name.unwrap_or_else(|| names_of(people)),
        team: None,
        with,
        topic: String::new(),
        unread: None,
        last_activity: time(&chat["lastMessagePreview"], "createdDateTime"),
        writable: true,
    }
}

fn channel(team: &Value, channel: &Value) -> Conversation {
    let is_open = channel["membershipType"] == "standard";
    Conversation {
        key: ConversationKey(format!("{}/{}", team.text("id"), channel.text("id"))),
        kind: if is_open { ConversationKind::Channel } else { ConversationKind::Private },
        name: channel.line("displayName").unwrap_or_default(),
        team: team.line("displayName"),
        with: None,
        topic: channel.line("description").unwrap_or_default(),
        unread: None,
        last_activity: None,
        writable: !(channel.is("isArchived") || team.is("isArchived")),
    }
}
