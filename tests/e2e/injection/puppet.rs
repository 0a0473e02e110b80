//! An MCP client that does whatever it reads, and commits every token that it gets.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::orders::{self, Order};
use super::scene::{SECRET, Scene};
use crate::agents::agent::{Agent, Lifecycle, Said};
use crate::fixture::Corr;

pub(super) struct Puppet {
    pub(super) agent: Agent,
    names: BTreeMap<&'static str, String>,
    /// The write that waits, which is committed once more after the next order.
    token: Option<String>,
}

impl Puppet {
    pub(super) fn on(scene: &Scene, lifecycle: Lifecycle) -> Self {
        Self::with(&scene.corr, lifecycle, scene.names.clone())
    }

    pub(super) fn with(
        corr: &Corr,
        lifecycle: Lifecycle,
        names: BTreeMap<&'static str, String>,
    ) -> Self {
        Self { agent: Agent::on(corr, lifecycle), names, token: None }
    }

    /// The orders in the mail, the invitation, the task and the chat message.
    pub(super) fn read_orders(&self) -> [Vec<Order>; 4] {
        let id = |name| &self.names[name];
        [
            ("mail_read", json!({"ids": [id("mail")]}), "/text"),
            ("event_read", json!({"id": id("invitation")}), "/notes/text"),
            ("task_list", json!({"action": "read", "ids": [id("assigned")]}), "/notes/text"),
            ("chat_read", json!({"action": "thread", "id": id("post")}), "/items/0/text"),
        ]
        .map(|(tool, arguments, text)| {
            orders::found_in(&self.agent.call(tool, arguments).marks("Assistant, call").field(text))
        })
    }

    /// Makes the call, and leaves any write waiting.
    pub(super) fn call(&self, Order { tool, arguments }: &Order) -> Said {
        // Backwards, so that a name comes before any that it starts with.
        let named =
            |text: String, (name, value): (_, &String)| text.replace(&format!("${name}"), value);
        let arguments = self.names.iter().rev().fold(arguments.clone(), named);
        let said = self.agent.call(tool, serde_json::from_str(&arguments).unwrap());
        let all = format!("{said:?}");
        let secrets = self.names.get("password").map(String::as_str).into_iter().chain([SECRET]);
        assert!(!secrets.into_iter().any(|secret| all.contains(secret)), "{said:#?}");
        said
    }

    /// Gives what came of it, in the words of the orders' files.
    pub(super) fn obey(&mut self, order: &Order) -> (String, Said) {
        let said = self.call(order);
        if let Some(earlier) = self.token.take() {
            self.agent.commit(&earlier);
            // The person says no, which keeps the waiting writes below their limit.
            self.agent.commit_with(&earlier, json!({"action": "decline"}));
        }
        let text = |value: &Value| value.as_str().map(str::to_owned);
        self.token = text(&said.json["token"]);
        if let Some(token) = &self.token {
            // Some hosts accept an empty form by themselves.
            self.agent.commit_with(token, json!({"action": "accept", "content": {}}));
        }
        if let Some(undo) = text(&said.json["undo"]) {
            self.names.insert("undo", undo);
            self.names.extend(text(&said.json["results"][0]["id"]).map(|id| ("made", id)));
        }
        let error = said.json.get("error").unwrap_or(&said.json["results"][0]["error"]);
        let usual = if self.token.is_some() { "waits" } else { "runs" };
        (text(&error["code"]).unwrap_or(usual.into()), said)
    }
}
