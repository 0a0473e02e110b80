//! The writes of chat, on each service.

use serde_json::{Value, json};

use super::case::{Case, Route, Stage};
use crate::chat::fixture::{Service, Workspace};
use crate::fixture::Corr;

pub(super) const ROUTES: &[Route] = &[
    Route { name: "Slack", open: || open(Service::Slack) },
    Route { name: "Mattermost", open: || open(Service::Mattermost) },
    Route { name: "Teams", open: || open(Service::Teams) },
];

fn open(service: Service) -> Box<dyn Stage> {
    let chat = Workspace::on(service);
    chat.channel("general");
    Box::new(chat)
}

impl Stage for Workspace {
    fn corr(&self) -> &Corr {
        &self.corr
    }

    fn writes(&self) -> Vec<&'static str> {
        vec!["post", "post", "reply", "edit", "delete", "react"]
    }

    fn prepare(&self, write: &str, mark: &str) -> Case<'_> {
        let (general, old, new) = (json!("general"), format!("old{mark}"), format!("new{mark}"));
        self.say(&general, "robin", &old);
        let latest = self.corr.ids(&["chat", "read", "general", "--limit", "1"]).remove(0);
        let (line, after) = match write {
            "post" => (format!("chat post general --body {new}"), [1, 1]),
            "reply" => (format!("chat reply {latest} --body {new}"), [1, 1]),
            "edit" => (format!("chat edit {latest} --body {new}"), [1, 0]),
            "react" => (format!("chat react {latest} tada"), [1, 1]),
            _ => (format!("chat delete {latest}"), [0, 0]),
        };
        let write = write.to_owned();
        let takes_key = matches!(&*write, "post" | "reply");
        let look = move || {
            let held = self.held(&general);
            let saying = |word: &str| -> Vec<&Value> {
                held.iter().filter(|it| it["raw"].to_string().contains(word)).collect()
            };
            let reactions = |it: &&Value| it["reactions"].as_array().unwrap().len();
            match &*write {
                "react" => vec![saying(&old).iter().map(reactions).sum(), saying(&old).len()],
                "delete" => vec![saying(&old).len(), saying(&new).len()],
                _ => vec![saying(&new).len(), saying(&old).len()],
            }
        };
        let case = Case::new(line + " --approve", &after, look);
        if takes_key { case.keyed() } else { case }
    }
}
