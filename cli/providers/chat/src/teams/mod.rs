//! Microsoft Teams, through Graph. A chat's key is its id, and a channel's is `TEAM/CHANNEL`.

mod directory;
mod files;
mod messages;
pub(crate) mod text;
mod writes;

use corr_core::chat::{ConversationKey, MessageKey};
use corr_core::route::Login;
use corr_core::{Code, Error, Result};
use corr_rest::{Api, Call, graph};
use jiff::Timestamp;
use serde_json::Value;

use self::files::Files;
use crate::json::Json;
use crate::memory::Memory;
use crate::provider::ANSWER_BYTES;

const VENDOR: &str = "Microsoft";
/// Graph refuses a larger one.
const PAGE: usize = 50;

pub(crate) struct Teams {
    api: Api,
    has_channels: bool,
    files: Option<Files>,
    memory: Memory,
}

impl Teams {
    pub(crate) fn new(login: Login, has_channels: bool, files: Option<Login>) -> Self {
        let files = files.map(|login| Files::new(graph::api(login)));
        Self { api: graph::api(login), has_channels, files, memory: Memory::default() }
    }

    fn files(&self) -> Result<&Files> {
        self.files.as_ref().ok_or_else(|| {
            Error::new(Code::Unsupported, "this account does not have Teams' files")
                .hint("Add it with `--services chat,files`, or open the file in Teams.")
        })
    }

    fn call(&self, method: &'static str, path: &[&str]) -> Call {
        self.api.call(method, path).most_bytes(ANSWER_BYTES)
    }

    fn get(&self, path: &[&str]) -> Call {
        self.call("GET", path)
    }

    async fn find(&self, call: Call, gone: fn() -> Error) -> Result<Value> {
        self.api.read(&call).await?.found(gone)?.json()
    }

    /// The path of a conversation, and then `rest`.
    fn within<'a>(&self, key: &'a ConversationKey, rest: &[&'a str]) -> Result<Vec<&'a str>> {
        match channel_of(key) {
            None => Ok([&["chats", &key.0], rest].concat()),
            Some(_) if !self.has_channels => {
                Err(Error::new(Code::Unsupported, "this account does not have Teams' channels")
                    .hint("Add it with `--services chat,channels`. An administrator must consent."))
            }
            Some((team, channel)) => Ok([&["teams", team, "channels", channel], rest].concat()),
        }
    }

    /// The path of a message, and then `rest`.
    fn at<'a>(&self, key: &'a MessageKey, rest: &[&'a str]) -> Result<Vec<&'a str>> {
        let own: &[&str] = match &key.thread {
            Some(root) => &["messages", root, "replies", &key.message],
            None => &["messages", &key.message],
        };
        self.within(&key.conversation, &[own, rest].concat())
    }
}

fn channel_of(key: &ConversationKey) -> Option<(&str, &str)> {
    key.0.split_once('/')
}

/// Graph gives the year 1 for "never".
fn time(object: &Value, key: &str) -> Option<Timestamp> {
    object.text(key).parse().ok().filter(|time| *time > Timestamp::UNIX_EPOCH)
}
