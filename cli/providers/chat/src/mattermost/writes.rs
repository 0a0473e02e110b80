//! Posting, editing, deleting and reacting.

use async_trait::async_trait;
use corr_core::chat::{ChatWrite, ConversationKey, Seat};
use corr_core::mail::File;
use corr_core::{Code, Error, Result, WriteResult, limits};
use corr_rest::{Call, unusable};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::text::{TONES, compose};
use super::{Mattermost, VENDOR};
use crate::emoji;
use crate::json::Json;
use crate::provider::{Item, Messages, Staged, Writes, root};

/// Where the server's settings do not say.
const USUAL_CHARACTERS: usize = 16_383;
const MOST_FILES: usize = 10;
/// The server forgets `pending_post_id` within a minute, but keeps a post's properties.
const TAG: &str = "corr_nonce";

#[async_trait]
impl Writes for Mattermost {
    async fn vet(&self, write: &ChatWrite, target: Option<&Item>) -> Result<Vec<String>> {
        let (wording, files) = match write {
            ChatWrite::Post { wording, files, .. } => (wording, &files[..]),
            ChatWrite::Edit { wording, .. } => (wording, &[][..]),
            ChatWrite::React { emoji, .. } => {
                return reaction_name(emoji, target).map(|_| Vec::new());
            }
            ChatWrite::Delete { target } if target.key.thread.is_some() => return Ok(Vec::new()),
            ChatWrite::Delete { target } => {
                return Ok(match self.thread(&target.key).await?.items.len().saturating_sub(1) {
                    0 => Vec::new(),
                    1 => vec!["The reply in its thread is deleted with it.".into()],
                    count => {
                        vec![format!("The {count} replies in its thread are deleted with it.")]
                    }
                });
            }
        };
        let call = self.get(&["config", "client"]).query("format", "old");
        let settings = self.settings.or(self.ask(call)).await?;
        let most = |key, usual| settings.text(key).parse().unwrap_or(usual);
        let length = compose(wording)?.chars().count();
        limits::check("characters", length, most("MaxPostSize", USUAL_CHARACTERS))?;
        limits::check("files", files.len(), MOST_FILES)?;
        for file in files {
            if settings["EnableFileAttachments"] == "false" {
                return Err(Error::new(Code::Unsupported, "this server takes no files")
                    .hint("Post a link instead."));
            }
            limits::check("bytes in a file", file.bytes.len(), most("MaxFileSize", usize::MAX))?;
        }
        Ok(Vec::new())
    }

    async fn stage(&self, seat: &Seat, write: &ChatWrite, item: Option<&Item>) -> Result<Staged> {
        let me = seat.actor.key.0.clone();
        Ok(match write {
            ChatWrite::Post { conversation, reply_to, wording, files, nonce } => {
                let ids =
                    try_join_all(files.iter().map(|file| self.upload(conversation, file))).await?;
                let post = json!({
                    "channel_id": conversation.0,
                    "root_id": reply_to.as_ref().map_or("", |target| root(&target.key)),
                    "message": compose(wording)?,
                    "file_ids": ids,
                    "props": {TAG: nonce, "remove_link_preview": "true"},
                });
                let (call, nonce) = (self.call("POST", &["posts"]).json(&post), nonce.clone());
                // Posting would otherwise show the person as online.
                Staged::new(call.query("set_online", "false"), move |post| {
                    post["props"][TAG] == nonce
                })
            }
            ChatWrite::Edit { target, wording } => {
                let message = compose(wording)?;
                let call = self.call("PUT", &["posts", &target.key.message, "patch"]);
                Staged::new(call.json(&json!({ "message": message })), move |post| {
                    post["message"] == message
                })
            }
            ChatWrite::Delete { target } => {
                Staged::new(self.call("DELETE", &["posts", &target.key.message]), |_| false)
            }
            ChatWrite::React { target, emoji, remove } => {
                let (post, name, remove) =
                    (&target.key.message, reaction_name(emoji, item)?, *remove);
                let call = if remove {
                    self.call("DELETE", &["users", &me, "posts", post, "reactions", &name])
                } else {
                    let reaction = json!({"user_id": me, "post_id": post, "emoji_name": name});
                    self.call("POST", &["reactions"]).json(&reaction)
                };
                Staged::new(call, move |post| {
                    let mut all = post["metadata"].list("reactions").iter();
                    all.any(|one| one["emoji_name"] == name && one["user_id"] == me) != remove
                })
            }
        })
    }

    async fn send(&self, call: &Call) -> WriteResult<Value> {
        self.api.write(call).await?.written()
    }
}

impl Mattermost {
    /// Gives the id of a file that nobody sees yet, so it does no harm to send it twice.
    async fn upload(&self, conversation: &ConversationKey, file: &File) -> Result<String> {
        let call = self.call("POST", &["files"]).query("channel_id", &conversation.0);
        let call =
            call.query("filename", &file.name).bytes("application/octet-stream", &file.bytes[..]);
        let answer = self.ask(call).await?;
        Ok(answer["file_infos"][0].some("id").ok_or_else(|| unusable(VENDOR))?.into())
    }
}

fn reaction_name(given: &str, target: Option<&Item>) -> Result<String> {
    let in_use = target.into_iter().flat_map(|target| target.json["metadata"].list("reactions"));
    emoji::name_of(given, TONES, in_use.map(|reaction| reaction.text("emoji_name")))
}
