//! Posting, editing, deleting and reacting.

use async_trait::async_trait;
use corr_core::chat::{ChatWrite, Seat, Target};
use corr_core::mail::File;
use corr_core::{Code, Error, Result, WriteError, WriteResult, digest, limits};
use corr_rest::{Call, unusable};
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::messages::has_reacted;
use super::text::{Composed, TONES, compose};
use super::{Slack, VENDOR};
use crate::emoji;
use crate::json::{Json, take};
use crate::provider::{Item, Staged, Writes, root};

const POST_CHARACTERS: usize = 12_000;
const EDIT_CHARACTERS: usize = 4000;
const MOST_FILES: usize = 10;
/// Slack's documents say of these that part of the call may have succeeded.
const LEFT_OPEN: [&str; 4] = ["internal_error", "fatal_error", "service_unavailable", ""];

#[async_trait]
impl Writes for Slack {
    async fn vet(&self, write: &ChatWrite, target: Option<&Item>) -> Result<Vec<String>> {
        let fits = |wording, most| {
            limits::check("characters", compose(wording, "").text.chars().count(), most)
        };
        match write {
            ChatWrite::Post { wording, files, .. } => {
                fits(wording, POST_CHARACTERS)?;
                limits::check("files", files.len(), MOST_FILES)?;
                if files.iter().any(|file| file.bytes.is_empty()) {
                    return Err(Error::new(Code::Unsupported, "Slack takes no empty file")
                        .hint("Leave it out."));
                }
            }
            ChatWrite::Edit { wording, .. } => fits(wording, EDIT_CHARACTERS)?,
            ChatWrite::React { emoji, .. } => drop(reaction_name(emoji, target)?),
            ChatWrite::Delete { .. } => {
                if target.is_some_and(|target| target.json.count("reply_count") > 0) {
                    return Ok(vec!["The replies in its thread stay.".into()]);
                }
            }
        }
        Ok(Vec::new())
    }

    async fn stage(&self, seat: &Seat, write: &ChatWrite, item: Option<&Item>) -> Result<Staged> {
        match write {
            ChatWrite::Post { conversation, reply_to, wording, files, nonce } => {
                let thread = reply_to.as_ref().map_or("", |target| root(&target.key));
                let Composed { blocks, text } = compose(wording, nonce);
                if !files.is_empty() {
                    let place = [("channel_id", &*conversation.0), ("thread_ts", thread)];
                    return self
                        .stage_files(files, &[place[0], place[1], ("blocks", &blocks)])
                        .await;
                }
                let fields = [
                    ("channel", &*conversation.0),
                    ("thread_ts", thread),
                    ("blocks", &blocks),
                    ("text", &text),
                    ("parse", "none"),
                    ("mrkdwn", "false"),
                    ("unfurl_links", "false"),
                    ("unfurl_media", "false"),
                ];
                Ok(tagged(self.call("chat.postMessage", &fields).await?, nonce.clone()))
            }
            ChatWrite::Edit { target, wording } => {
                let tag = digest::random(16);
                let Composed { blocks, text } = compose(wording, &tag);
                let [channel, ts] = naming(target, "ts");
                let fields = [channel, ts, ("blocks", &blocks), ("text", &text), ("parse", "none")];
                Ok(tagged(self.call("chat.update", &fields).await?, tag))
            }
            ChatWrite::Delete { target } => {
                Ok(Staged::new(self.call("chat.delete", &naming(target, "ts")).await?, |_| false))
            }
            ChatWrite::React { target, emoji, remove } => {
                let (name, me, remove) = (reaction_name(emoji, item)?, seat.actor.clone(), *remove);
                let method = if remove { "reactions.remove" } else { "reactions.add" };
                let [channel, ts] = naming(target, "timestamp");
                let call = self.call(method, &[channel, ts, ("name", &name)]).await?;
                Ok(Staged::new(call, move |message| {
                    let mut all = message.list("reactions").iter();
                    all.any(|one| one["name"] == name && has_reacted(one, &me)) != remove
                }))
            }
        }
    }

    async fn send(&self, call: &Call) -> WriteResult<Value> {
        let mut answer: Value = self.api.write(call).await?.written()?;
        match answer.text("error") {
            _ if answer.is("ok") => Ok(take(&mut answer, "/message")),
            "already_reacted" | "no_reaction" => Ok(Value::Null),
            open if LEFT_OPEN.contains(&open) => Err(WriteError::Unknown(self.failure(&answer))),
            _ => Err(WriteError::Rejected(self.failure(&answer))),
        }
    }
}

impl Slack {
    async fn stage_files(&self, files: &[File], post: super::Fields<'_>) -> Result<Staged> {
        let ids = try_join_all(files.iter().map(|file| self.upload(file))).await?;
        let list = ids.iter().map(|id| json!({ "id": id })).collect::<Value>().to_string();
        let fields = [post, &[("files", &list)]].concat();
        let call = self.call("files.completeUploadExternal", &fields).await?;
        Ok(Staged::new(call, move |message| {
            message.list("files").iter().any(|file| ids.iter().any(|id| file["id"] == *id))
        }))
    }

    /// Gives the id of a file that nobody sees yet.
    async fn upload(&self, file: &File) -> Result<String> {
        let fields = [("filename", &*file.name), ("length", &file.bytes.len().to_string())];
        let slot = self.ask("files.getUploadURLExternal", &fields).await?;
        self.files.upload(slot.text("upload_url"), &file.bytes).await?;
        Ok(slot.some("file_id").ok_or_else(|| unusable(VENDOR))?.into())
    }
}

fn naming<'a>(target: &'a Target, field: &'a str) -> [(&'a str, &'a str); 2] {
    [("channel", &target.key.conversation.0), (field, &target.key.message)]
}

/// Slack has no key against repeats, but keeps the id of a block.
fn tagged(call: Call, tag: String) -> Staged {
    Staged::new(call, move |message| message["blocks"][0]["block_id"] == tag)
}

fn reaction_name(given: &str, target: Option<&Item>) -> Result<String> {
    let in_use = target.into_iter().flat_map(|target| target.json.list("reactions"));
    emoji::name_of(given, TONES, in_use.map(|reaction| reaction.text("name")))
}
