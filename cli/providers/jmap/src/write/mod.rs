//! Everything that changes the account. No request here is sent twice.

mod folders;
mod messages;
mod submit;

use corr_core::mail::{FolderKey, Locator, Marks};
use corr_core::{Result, WriteError, WriteResult};
use serde_json::{Value, json};

pub(crate) use self::folders::{create_folder, remove_empty_folder, rename_folder};
pub(crate) use self::messages::{delete, mark, move_to};
pub(crate) use self::submit::submit;
use crate::api::Call;
use crate::refusal::{Refusal, unusable};
use crate::{Jmap, email};

/// The creation id of the one object that a call makes.
const NEW: &str = "new";

pub(crate) async fn add(
    jmap: &Jmap,
    folder: &FolderKey,
    raw: &[u8],
    marks: &Marks,
) -> WriteResult<Locator> {
    let blob = jmap.api.upload(raw).await.map_err(WriteError::NotSent)?;
    let call = import(&blob, folder, marks).map_err(WriteError::NotSent)?;
    let [answer] = messages::write_and_look_ahead(jmap, [call]).await?;
    let answer = answer.map_err(Refusal::of_write)?;
    jmap.recent.note_blob(&answer["created"][NEW]);
    // Cyrus keeps the same bytes only once, as RFC 8621 allows in section 4.8.
    let item = if let Some(existing) = answer["notCreated"][NEW]["existingId"].as_str() {
        let patch = json!({existing: {pointer("mailboxIds", &folder.0): true}});
        updated(&jmap.api.write_one(("Email/set", json!({"update": patch}))).await?, existing)?;
        existing
    } else {
        created(&answer, NEW)?
    };
    Ok(Locator { folder: folder.clone(), item: item.to_owned() })
}

fn import(blob: &Value, folder: &FolderKey, marks: &Marks) -> Result<Call> {
    let keywords = marks.iter().map(|mark| Ok((email::keyword(mark)?, true)));
    let email = json!({
        "blobId": blob,
        "mailboxIds": {&folder.0: true},
        "keywords": keywords.collect::<Result<Value>>()?,
    });
    Ok(("Email/import", json!({"emails": {NEW: email}})))
}

/// The path of one member of a set, in a patch (RFC 6901, section 3).
fn pointer(property: &str, member: &str) -> String {
    format!("{property}/{}", member.replace('~', "~0").replace('/', "~1"))
}

fn created<'a>(answer: &'a Value, name: &str) -> WriteResult<&'a str> {
    let refusal = &answer["notCreated"][name];
    // Nothing is half made, whatever the server calls its error (RFC 8620, section 5.3).
    if refusal.is_object() {
        return Err(WriteError::Rejected(Refusal(refusal.clone()).into()));
    }
    answer["created"][name]["id"].as_str().ok_or_else(|| failure(refusal))
}

fn updated(answer: &Value, id: &str) -> WriteResult<()> {
    answer["updated"].get(id).map(drop).ok_or_else(|| failure(&answer["notUpdated"][id]))
}

fn destroyed(answer: &Value, id: &str) -> WriteResult<()> {
    let mut all = answer["destroyed"].as_array().into_iter().flatten();
    all.find(|one| *one == id).map(drop).ok_or_else(|| failure(&answer["notDestroyed"][id]))
}

fn failure(error: &Value) -> WriteError {
    match error {
        Value::Null => WriteError::Unknown(unusable("it does not say what became of the change")),
        error => Refusal(error.clone()).of_write(),
    }
}
