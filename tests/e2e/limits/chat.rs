//! Chat, on the fakes of the services.

use serde_json::{Value, json};

use super::bench::without_error;
use super::{Bench, Outcome, as_stated_if, each, kept, len, q, run_of_q};
use crate::chat::fixture::Service::{Mattermost, Slack, Teams};
use crate::chat::fixture::{ME, Service};

/// The account `chat`, whose only conversation is `general`.
struct Room<'a>(&'a Bench, Service);

impl<'a> Room<'a> {
    fn on(it: &'a Bench, service: Service) -> Self {
        service.add(&it.corr, &it.vendors, "chat");
        service.enable(&it.corr, &it.vendors, "chat");
        let room = Self(it, service);
        room.order("conversation", json!({"name": "general", "members": ["ana"]}));
        room
    }

    fn order(&self, name: &str, arguments: Value) -> Value {
        self.0.vendors.order(ME, &format!("{}.{name}", self.1.fake()), arguments)
    }

    /// Posts, and gives the latest message as the service holds it.
    fn post(&self, flags: &str) -> Outcome<Value> {
        self.0.made("", &format!("-a chat chat post general {flags}"))?;
        Ok(self.held())
    }

    fn held(&self) -> Value {
        self.order("messages", json!({"conversation": "general"}))
            .as_array_mut()
            .unwrap()
            .pop()
            .unwrap()
    }

    fn latest(&self) -> Outcome<Value> {
        self.0.first("chat read general")
    }

    fn people(&self, count: usize) {
        let members: Vec<_> = (0..count).map(|number| format!("p{number}")).collect();
        self.order("conversation", json!({"name": "general", "members": members}));
    }

    fn directs(&self, count: usize) {
        for handle in (0..count).map(|number| format!("p{number}")) {
            let direct = self.order("conversation", json!({"kind": "direct", "members": [handle]}));
            self.order("post", json!({"conversation": direct, "by": handle, "text": "Hello"}));
        }
    }
}

fn files(it: &Bench, service: Service, count: usize) -> Outcome {
    (0..count).for_each(|number| drop(it.corr.file(&format!("f{number}.txt"), "A")));
    let flags = format!("--body A {}", each(count, "--attach f#.txt "));
    kept(len(&Room::on(it, service).post(&flags)?["files"]), count)
}

fn conversations(it: &Bench, service: Service, count: usize) -> Outcome {
    let room = Room::on(it, service);
    (1..count).for_each(|at| drop(room.order("conversation", json!({"name": format!("c{at}")}))));
    it.lists("chat list --limit 5000", count)
}

fn thread(it: &Bench, service: Service, count: usize) -> Outcome {
    let room = Room::on(it, service);
    let first = room.order("post", json!({"conversation": "general", "text": "First"}));
    let id = room.latest()?["id"].take();
    room.order("many", json!({"conversation": "general", "thread": first, "count": count - 1}));
    it.lists(&format!("chat thread {id} --limit 5000"), count)
}

/// Teams always says that it leaves channels out.
fn mentioned(it: &Bench, count: usize) -> Outcome {
    let mut page = it.corr.run(&["chat", "mentions", "--limit", "1000", "--json"]).json();
    let failures = page["failures"].as_array_mut().unwrap();
    failures.retain(|failure| !failure.to_string().contains("channels are left out"));
    kept(len(&without_error(page)?["items"]), count)
}

fn unread(it: &Bench, service: Service, count: usize) -> Outcome {
    let room = Room::on(it, service);
    let direct = room.order("conversation", json!({"kind": "direct", "members": ["ana"]}));
    room.order("many", json!({"conversation": direct, "count": count, "by": ["ana"]}));
    mentioned(it, count)
}

fn opened(it: &Bench, service: Service, count: usize) -> Outcome {
    Room::on(it, service).directs(count);
    mentioned(it, count)
}

fn people(it: &Bench, service: Service, count: usize, query: &str) -> Outcome {
    Room::on(it, service).people(count);
    it.ask(&format!("chat people {query} --limit 1000"))
        .map(|found| assert!(len(&found["items"]) > 0))
}

fn changes(it: &Bench, service: Service, size: usize) -> Outcome {
    let (room, count) = (Room::on(it, service), it.roughly(size));
    room.post("--body First")?;
    let cursor = it.ask("chat changes general")?["cursor"].take();
    room.order("many", json!({"conversation": "general", "count": count}));
    let told = it.ask(&format!("chat changes general --cursor {cursor} --limit 5000"))?;
    assert!(len(&told["items"]) >= count.min(it.limit));
    as_stated_if(told["reset"] == true)
}

limits! { slow:
    /// Limit: Alternatives in a chat query | 8
    alternatives: |it, n| {
        Room::on(it, Mattermost)
            .order("many", json!({"conversation": "general", "count": n, "text": "word{n}"}));
        let words: Vec<_> = (1..=n).map(|number| format!("word{number}")).collect();
        it.lists(&format!("chat search {}", words.join(" OR ")), n)
    },
    /// Limit: Mentions in a message | 50
    mentions: |it, n| {
        let room = Room::on(it, Mattermost);
        room.people(n);
        kept(len(&room.post(&format!("--body A {}", each(n, "--mention p# ")))?["notifies"]), n)
    },
    /// Limit: A Slack message | 12,000 characters
    slack_message: |it, n| {
        kept(run_of_q(&Room::on(it, Slack).post(&format!("--body {}", q(n)))?), n)
    },
    /// Limit: An edited Slack message | 4,000 characters
    slack_edit: |it, n| {
        let room = Room::on(it, Slack);
        room.post("--body A")?;
        it.made("", &format!("chat edit {} --body {}", room.latest()?["id"], q(n)))?;
        kept(run_of_q(&room.held()), n)
    },
    /// Limit: A Mattermost message, unless the server says otherwise | 16,383 characters
    mattermost_message: |it, n| {
        kept(run_of_q(&Room::on(it, Mattermost).post(&format!("--body {}", q(n)))?), n)
    },
    /// Limit: A Teams message, with its markup | 28,000 bytes
    teams_message: |it, n| {
        let n = it.roughly(n);
        kept(run_of_q(&Room::on(it, Teams).post(&format!("--body {}", q(n)))?), n)
    },
    /// Limit: Files in a post | 10
    slack_files: |it, n| files(it, Slack, n),
    /// Limit: Files in a post | 10
    mattermost_files: |it, n| files(it, Mattermost, n),
    /// Limit: A chat file that is read | 64 MiB
    file_bytes: |it, n| {
        let (room, file) = (Room::on(it, Mattermost), json!({"name": "a.txt", "text": q(n)}));
        room.order("post", json!({"conversation": "general", "text": "A", "files": [file]}));
        let id = room.latest()?["files"][0]["id"].take();
        it.ask(&format!("chat file {id}")).map(|read| assert!(run_of_q(&read) > 10_000))
    },
    /// Limit: Any other answer of a chat service | 16 MiB
    answer_bytes: |it, n| {
        let text = q(it.roughly(n));
        let room = Room::on(it, Mattermost);
        room.order("post", json!({"conversation": "general", "text": text, "raw": true}));
        room.latest().map(|message| assert!(run_of_q(&message) > 10_000))
    },
    /// Limit: Conversations; on Teams, channels | 2,000
    slack_conversations: |it, n| conversations(it, Slack, n),
    /// Limit: Conversations; on Teams, channels | 2,000
    mattermost_conversations: |it, n| conversations(it, Mattermost, n),
    /// Limit: Conversations; on Teams, channels | 2,000
    teams_channels: |it, n| conversations(it, Teams, n),
    /// Limit: Chats on Teams | 500
    teams_chats: |it, n| {
        Room::on(it, Teams).directs(n);
        it.lists("chat list --limit 1000", n + 1)
    },
    /// Limit: Messages of a chat thread | 2,000
    slack_thread: |it, n| thread(it, Slack, if n > it.limit { it.roughly(n) } else { n }),
    /// Limit: Messages of a chat thread | 2,000
    mattermost_thread: |it, n| thread(it, Mattermost, n),
    /// Limit: Conversations opened for unread mentions, on Mattermost and Teams | 20
    mattermost_opened: |it, n| opened(it, Mattermost, n),
    /// Limit: Conversations opened for unread mentions, on Mattermost and Teams | 20
    teams_opened: |it, n| opened(it, Teams, n),
    /// Limit: Conversations opened for an @channel on Slack | 12
    slack_opened: |it, n| opened(it, Slack, n - 1),
    /// Limit: Unread messages of a conversation, on Slack and Teams | 50
    slack_unread: |it, n| unread(it, Slack, n),
    /// Limit: Unread messages of a conversation, on Slack and Teams | 50
    teams_unread: |it, n| unread(it, Teams, n),
    /// Limit: Unread messages of a conversation, on Mattermost | 200
    mattermost_unread: |it, n| unread(it, Mattermost, n),
    /// Limit: Conversations with unread counts on Slack | 30
    slack_counted: |it, n| {
        Room::on(it, Slack).directs(n - 1);
        it.lists("chat list --unread --all", n - 1)
    },
    /// Limit: People on Slack; a whole address finds anyone | 4,000
    slack_people: |it, n| people(it, Slack, n - 2, "p399"),
    /// Limit: Matching people, on Mattermost and Teams | 100
    mattermost_people: |it, n| {
        // Mattermost also finds the letter in the addresses of the two who are there already.
        people(it, Mattermost, n - 2, "p")
    },
    /// Limit: Matching people, on Mattermost and Teams | 100
    teams_people: |it, n| people(it, Teams, n, "p"),
    /// Limit: Changes since a cursor, on Mattermost | 1,000
    mattermost_changes: |it, n| changes(it, Mattermost, n),
    /// Limit: Teams whose channels are listed | 100
    teams: |it, n| {
        Room::on(it, Teams).order("teams", json!({"count": n}));
        it.lists("chat list", 1)
    },
    /// Limit: Teams with unread counts on Mattermost | 50
    mattermost_teams: |it, n| {
        let room = Room::on(it, Mattermost);
        room.order("teams", json!({"count": n}));
        room.order("post", json!({"conversation": "general", "by": "ana", "text": "Hello"}));
        it.lists("chat list --unread", 1)
    },
    /// Limit: Messages that are read back to a cursor | 2,000
    read_back: |it, n| changes(it, Teams, n),
}
