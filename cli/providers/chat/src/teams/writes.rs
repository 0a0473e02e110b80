//! Posting, editing, deleting and reacting.

use async_trait::async_trait;
use corr_core::chat::{ChatWrite, ConversationKey, Piece, Seat};
use corr_core::mail::File;
use corr_core::text::clean_line;
use corr_core::{Result, WriteError, WriteResult, limits};
use corr_rest::Call;
use serde_json::{Value, json};

use super::text::{compose, emoji_of, of_body};
use super::{Teams, channel_of, files};
use crate::emoji;
use crate::json::Json;
use crate::markdown::escape;
use crate::provider::{Directory, Item, Staged, Writes, root};

/// Teams' documented limit for one message, with its mentions.
const MESSAGE_BYTES: usize = 28_000;

#[async_trait]
impl Writes for Teams {
    async fn vet(&self, write: &ChatWrite, target: Option<&Item>) -> Result<Vec<String>> {
        let fits = |wording, conversation| {
            self.within(conversation, &[])?;
            let bytes = compose(wording, conversation, false).to_string().len();
            limits::check("bytes in the message", bytes, MESSAGE_BYTES)
        };
        let mut notes = Vec::new();
        match write {
            ChatWrite::Post { conversation, reply_to, wording, files, .. } => {
                fits(wording, conversation)?;
                if reply_to.is_some() && !self.has_threads(conversation) {
                    notes.push("A chat has no threads, so this quotes the message.".into());
                }
                if !files.is_empty() {
                    self.files()?;
                    notes.push(files::note(conversation));
                }
            }
            ChatWrite::Edit { target, wording } => fits(wording, &target.key.conversation)?,
            ChatWrite::React { emoji, .. } => drop(reaction_type(emoji, target)?),
            ChatWrite::Delete { .. } => {}
        }
        Ok(notes)
    }

    async fn stage(&self, seat: &Seat, write: &ChatWrite, item: Option<&Item>) -> Result<Staged> {
        let me = seat.actor.key.0.clone();
        Ok(match write {
            ChatWrite::Post { conversation, reply_to, wording, files, .. } => {
                let attachments = self.share(conversation, files).await?;
                let message = with_attachments(wording, conversation, &attachments);
                let post = |rest| Ok(self.call("POST", &self.within(conversation, rest)?));
                let call: Result<Call> = match reply_to.as_ref().map(|target| root(&target.key)) {
                    None => post(&["messages"]).map(|call| call.json(&message)),
                    Some(root) if self.has_threads(conversation) => {
                        post(&["messages", root, "replies"]).map(|call| call.json(&message))
                    }
                    Some(quoted) => post(&["messages", "replyWithQuote"]).map(|call| {
                        call.json(&json!({"messageIds": [quoted], "replyMessage": message}))
                    }),
                };
                match attachments.first().map(|first| first["id"].clone()) {
                    Some(id) => Staged::new(call?, move |other| {
                        other.list("attachments").iter().any(|one| one["id"] == id)
                    }),
                    None => Staged { is_tagged: false, ..saying(call?, &message) },
                }
            }
            ChatWrite::Edit { target, wording } => {
                let kept = item.map_or(&[][..], |item| item.json.list("attachments"));
                let message = with_attachments(wording, &target.key.conversation, kept);
                saying(self.call("PATCH", &self.at(&target.key, &[])?).json(&message), &message)
            }
            ChatWrite::Delete { target } => {
                let mut path = self.at(&target.key, &["softDelete"])?;
                // Graph documents this action for a chat only under its user.
                if !self.has_threads(&target.key.conversation) {
                    path.splice(..0, ["users", &*me]);
                }
                Staged::new(self.call("POST", &path), |_| false)
            }
            ChatWrite::React { target, emoji, remove } => {
                let (kind, remove) = (reaction_type(emoji, item)?, *remove);
                let action = if remove { "unsetReaction" } else { "setReaction" };
                let call = self.call("POST", &self.at(&target.key, &[action])?);
                let call = call.json(&json!({ "reactionType": kind }));
                Staged::new(call, move |message| {
                    let is_it = |one: &Value| {
                        emoji::is_same(&emoji_of(one), &kind) && one["user"]["user"]["id"] == me
                    };
                    message.list("reactions").iter().any(is_it) != remove
                })
            }
        })
    }

    async fn send(&self, call: &Call) -> WriteResult<Value> {
        let answer = self.api.write(call).await?.success().map_err(WriteError::Rejected)?;
        Ok(answer.json().unwrap_or_default())
    }

    fn has_threads(&self, conversation: &ConversationKey) -> bool {
        channel_of(conversation).is_some()
    }
}

impl Teams {
    async fn share(&self, conversation: &ConversationKey, files: &[File]) -> Result<Vec<Value>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let readers = self.audience(conversation).await?.people;
        self.files()?.share(conversation, &readers, files).await
    }
}

/// An attachment is shown only where the body has a place for it.
fn with_attachments(wording: &[Piece], to: &ConversationKey, attachments: &[Value]) -> Value {
    let mut message = compose(wording, to, !attachments.is_empty());
    if !attachments.is_empty() {
        let place = |one: &Value| {
            format!("<attachment id=\"{}\"></attachment>", escape(one.text("id")).replace('"', ""))
        };
        let places: String = attachments.iter().map(place).collect();
        message["body"]["content"] = (places + message["body"].text("content")).into();
        message["attachments"] = attachments.into();
    }
    message
}

/// Teams rewrites a body's markup, so only its words can be compared.
fn saying(call: Call, message: &Value) -> Staged {
    let words = clean_line(&of_body(message));
    Staged::new(call, move |other| clean_line(&of_body(other)) == words)
}

/// Graph takes the emoji itself, and tells spellings apart, so one that is there already is kept.
fn reaction_type(given: &str, target: Option<&Item>) -> Result<String> {
    let tones = |index| format!("::{index}");
    let meant = emoji::shown(&emoji::name_of(given, tones, std::iter::empty())?, tones);
    if meant.starts_with(':') {
        return Err(emoji::unknown(given));
    }
    let mut in_use = target.into_iter().flat_map(|target| target.json.list("reactions"));
    let same = in_use.find(|one| emoji::is_same(one.text("reactionType"), &meant));
    Ok(same.map_or(meant, |one| one.text("reactionType").into()))
}
