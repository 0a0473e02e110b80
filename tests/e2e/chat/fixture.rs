//! An account with chat enabled at one of the fake services, and one way to ask both front ends.

use corr_test_support::Vendors;
use serde_json::{Value, json};

use crate::agents::agent::{Agent, Lifecycle, yes};
use crate::fixture::{Corr, column};

pub(crate) const ME: &str = "robin@example.org";
/// The arguments that the command line takes without a flag, in their order.
const POSITIONAL: [&str; 5] = ["conversation", "id", "emoji", "query", "text"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Service {
    Slack,
    Mattermost,
    Teams,
}

/// Where the services truly differ.
impl Service {
    /// In Teams people have an address and no handle.
    pub(crate) fn has_handles(self) -> bool {
        self != Self::Teams
    }

    /// A Teams chat has no threads, so a reply there is a message that quotes another.
    pub(crate) fn has_threads_in_chats(self) -> bool {
        self != Self::Teams
    }

    /// Graph does not say how far a person has read in a channel.
    pub(crate) fn knows_unread_in_channels(self) -> bool {
        self != Self::Teams
    }
}

impl Service {
    pub(crate) const ALL: [Self; 3] = [Self::Slack, Self::Mattermost, Self::Teams];

    /// The name of its fake.
    pub(crate) fn fake(self) -> &'static str {
        match self {
            Self::Slack => "slack",
            Self::Mattermost => "mattermost",
            Self::Teams => "teams",
        }
    }

    /// Adds an account here and signs it in, without enabling its chat.
    pub(crate) fn add(self, corr: &Corr, vendors: &Vendors, name: &str) {
        let (provider, flags) = match self {
            Self::Slack => ("slack", &[][..]),
            Self::Mattermost => ("mattermost", &[][..]),
            Self::Teams => ("microsoft", &["--services", "chat,channels,files"][..]),
        };
        corr.add_hosted(name, vendors, ME, provider, flags);
    }

    /// Enables its chat, and consents to the scopes that this gives a use to.
    pub(crate) fn enable(self, corr: &Corr, vendors: &Vendors, name: &str) {
        corr.run(&["chat", "enable", name, "--approve"]).expect(0);
        if self == Self::Teams {
            corr.sign_in(name, vendors, ME);
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Door {
    Cli,
    Mcp,
}

/// Account `work`. The fields drop in this order, so that the daemon stops before the fakes do.
pub(crate) struct Workspace {
    pub(crate) agent: Option<Agent>,
    pub(crate) corr: Corr,
    pub(crate) vendors: Vendors,
    pub(crate) service: Service,
}

impl Workspace {
    pub(crate) fn on(service: Service) -> Self {
        Self::at(service, Vendors::start())
    }

    pub(crate) fn at(service: Service, vendors: Vendors) -> Self {
        let corr = Corr::new();
        service.add(&corr, &vendors, "work");
        service.enable(&corr, &vendors, "work");
        Self { agent: None, corr, vendors, service }
    }

    pub(crate) fn through(self, door: Door) -> Self {
        let agent = (door == Door::Mcp).then(|| Agent::on(&self.corr, Lifecycle::Discover));
        Self { agent, ..self }
    }

    /// Replaces the policy with `general`, then the account's section with `own` in it.
    pub(crate) fn set_policy(&self, general: &str, own: &str) {
        self.corr.set_policy(&format!("{general}\n[accounts.work]\nchat = true\n{own}"));
    }

    /// One of the orders that `tests/vendors/fakes/workspace.py` lists.
    #[track_caller]
    pub(crate) fn order(&self, name: &str, arguments: Value) -> Value {
        self.vendors.order(ME, &format!("{}.{name}", self.service.fake()), arguments)
    }

    /// A public channel with Ana and Ben in it. Like the next two, it gives the service's own id.
    pub(crate) fn channel(&self, name: &str) -> Value {
        self.order("conversation", json!({"name": name, "members": ["ana", "ben"]}))
    }

    pub(crate) fn direct(&self, with: &str) -> Value {
        self.order("conversation", json!({"kind": "direct", "members": [with]}))
    }

    pub(crate) fn say(&self, conversation: &Value, by: &str, text: &str) -> Value {
        self.order("post", json!({"conversation": conversation, "by": by, "text": text}))
    }

    /// What the service holds in a conversation, the oldest first, without what was deleted.
    pub(crate) fn held(&self, conversation: &Value) -> Vec<Value> {
        let all = self.order("messages", json!({"conversation": conversation}));
        all.as_array().unwrap().iter().filter(|it| it["deleted"] == false).cloned().collect()
    }

    /// The JSON of `corr chat COMMAND`, or of the tool that serves it, whatever became of it.
    #[track_caller]
    pub(crate) fn ask(&self, command: &str, mut arguments: Value) -> Value {
        let Some(agent) = &self.agent else { return self.run(command, &arguments, &[]) };
        let (tool, action) = match command {
            "list" => ("chat_list", Some("conversations")),
            "mentions" | "people" => ("chat_list", Some(command)),
            "search" => ("chat_search", None),
            "post" | "reply" | "react" => ("chat_post", Some(command)),
            "edit" | "delete" => ("chat_edit", Some(command)),
            _ => ("chat_read", Some(command)),
        };
        arguments["action"] = json!(action);
        agent.call(tool, arguments).json
    }

    #[track_caller]
    fn run(&self, command: &str, arguments: &Value, more: &[&str]) -> Value {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut words = Vec::new();
        for (name, value) in arguments.as_object().unwrap() {
            match value {
                _ if POSITIONAL.contains(&name.as_str()) => {}
                Value::Null => {}
                Value::Bool(true) => words.push(format!("--{name}")),
                Value::Array(all) => {
                    words.extend(all.iter().map(|it| format!("--{name}={}", word(it))))
                }
                value => words.push(format!("--{name}={}", word(value))),
            }
        }
        words.extend(POSITIONAL.iter().filter_map(|name| arguments.get(name)).map(word));
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        self.corr.run(&[&["chat", command, "--json"], more, &words].concat()).json()
    }

    /// The items of a read that must succeed in full.
    #[track_caller]
    pub(crate) fn items(&self, command: &str, arguments: Value) -> Value {
        let mut page = self.ask(command, arguments);
        assert_eq!(page["failures"], json!([]), "{page:#}");
        page["items"].take()
    }

    #[track_caller]
    pub(crate) fn texts(&self, command: &str, arguments: Value) -> Vec<String> {
        column(&self.items(command, arguments), "text")
    }

    /// The newest message of a conversation.
    #[track_caller]
    pub(crate) fn latest(&self, conversation: &str) -> Value {
        self.items("read", json!({"conversation": conversation}))[0].take()
    }

    /// Prepares a write, and approves it if it waits.
    #[track_caller]
    pub(crate) fn write(&self, command: &str, arguments: Value) -> Value {
        let Some(agent) = &self.agent else { return self.run(command, &arguments, &["--approve"]) };
        let held = self.ask(command, arguments);
        held["token"].as_str().map_or(held.clone(), |token| agent.commit_with(token, yes()).json)
    }

    /// The id that a write gives, which must be done.
    #[track_caller]
    pub(crate) fn done(&self, command: &str, arguments: Value) -> Value {
        let mut written = self.write(command, arguments);
        assert_eq!(written["status"], "done", "{written:#}");
        written["results"][0]["id"].take()
    }
}

/// The request, or its write, failed with this code, and these words in its message or hint.
#[track_caller]
pub(crate) fn assert_refused(answer: &Value, code: &str, words: &str) {
    let error = answer.get("error").unwrap_or(&answer["results"][0]["error"]);
    assert!(error["code"] == code && error.to_string().contains(words), "{answer:#}");
}
