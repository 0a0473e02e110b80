//! Creates, renames and removes mailboxes.

use corr_core::mail::ports::Renamed;
use corr_core::mail::{Folder, FolderKey, Role};
use corr_core::{Code, Error, WriteError, WriteResult};
use serde_json::{Map, Value, json};

use super::{NEW, created, destroyed, updated};
use crate::Jmap;
use crate::mailboxes::Mailboxes;
use crate::refusal::Refusal;

pub(crate) async fn create_folder(jmap: &Jmap, name: &str) -> WriteResult<Folder> {
    let mailboxes = jmap.current_mailboxes().await.map_err(WriteError::NotSent)?;
    let (parent, own) = make_room(jmap, &mailboxes, name).await?;
    let key = FolderKey(create(jmap, &parent, own).await?);
    Ok(as_listed(jmap, key, name).await)
}

pub(crate) async fn rename_folder(
    jmap: &Jmap,
    key: &FolderKey,
    name: &str,
) -> WriteResult<Renamed> {
    let mailboxes = jmap.current_mailboxes().await.map_err(WriteError::NotSent)?;
    if name.starts_with(&format!("{}/", changeable(&mailboxes, key)?.name)) {
        let error = Error::usage("a folder cannot be moved into itself");
        return Err(WriteError::NotSent(error.hint("Choose another name.")));
    }
    let (parent, own) = make_room(jmap, &mailboxes, name).await?;
    let update = json!({"update": {&key.0: {"name": own, "parentId": parent}}});
    updated(&set(jmap, update).await?, &key.0)?;
    Ok(Renamed { folder: as_listed(jmap, key.clone(), name).await, keys: Vec::new() })
}

/// The server refuses one that holds anything (RFC 8621, section 2.5).
pub(crate) async fn remove_empty_folder(jmap: &Jmap, key: &FolderKey) -> WriteResult<()> {
    changeable(&*jmap.current_mailboxes().await.map_err(WriteError::NotSent)?, key)?;
    let destroy = json!({"destroy": [key.0], "onDestroyRemoveEmails": false});
    destroyed(&set(jmap, destroy).await?, &key.0)
}

fn changeable<'a>(mailboxes: &'a Mailboxes, key: &FolderKey) -> WriteResult<&'a Folder> {
    let error = match mailboxes.get(key) {
        Some(folder) if folder.role != Some(Role::Inbox) => return Ok(folder),
        Some(_) => Error::usage("the inbox cannot be renamed or removed")
            .hint("Move its messages to another folder instead."),
        None => Folder::gone(),
    };
    Err(WriteError::Rejected(error))
}

/// Creates the missing folders above `name`. Returns the parent's id and the last level's name.
async fn make_room<'a>(
    jmap: &Jmap,
    mailboxes: &Mailboxes,
    name: &'a str,
) -> WriteResult<(Value, &'a str)> {
    let existing = |name: &str| mailboxes.folders.iter().find(|folder| folder.name == name);
    if existing(name).is_some() {
        let error = Error::new(Code::Conflict, "a folder of that name exists already");
        return Err(WriteError::Rejected(error.hint("Choose another name.")));
    }
    let mut cuts = name.rmatch_indices('/').map(|(at, _)| at);
    let nearest = cuts.find_map(|at| Some((existing(&name[..at])?.key.0.as_str().into(), at + 1)));
    let (mut parent, start) = nearest.unwrap_or((Value::Null, 0));
    let mut rest = &name[start..];
    while let Some((level, below)) = rest.split_once('/') {
        (parent, rest) = (create(jmap, &parent, level).await?.into(), below);
    }
    Ok((parent, rest))
}

async fn create(jmap: &Jmap, parent: &Value, name: &str) -> WriteResult<String> {
    // Many mail programs show only subscribed folders.
    let mailbox = json!({"name": name, "parentId": parent, "isSubscribed": true});
    Ok(created(&set(jmap, json!({"create": {NEW: mailbox}})).await?, NEW)?.to_owned())
}

async fn set(jmap: &Jmap, arguments: Value) -> WriteResult<Value> {
    let call = ("Mailbox/set", arguments);
    let answer = jmap.api.write_and_look([call], Some(Mailboxes::call())).await;
    // Whatever came of it, the folders are no longer known.
    *jmap.mailboxes.lock() = None;
    let ([answer], listed) = answer?;
    if let Some(listed) = listed {
        jmap.note_mailboxes(Ok(listed)).await.ok();
    }
    let answer = answer.map_err(Refusal::of_write)?;
    let refused = ["notCreated", "notUpdated"].iter().filter_map(|list| answer[list].as_object());
    let mut refusals = refused.flat_map(Map::values).cloned().map(Refusal);
    // Cyrus calls a name that it does not allow its own failure, but nothing is half changed
    // (RFC 8620, section 5.3).
    match refusals.find(|refusal| matches!(refusal.kind(), "serverFail" | "invalidProperties")) {
        Some(refusal) => {
            let hint = "Choose another name, such as a shorter one without signs.";
            Err(WriteError::Rejected(Error::from(refusal).hint(hint)))
        }
        None => Ok(answer),
    }
}

/// The folder as the server now lists it. The change stands even if that cannot be learned.
async fn as_listed(jmap: &Jmap, key: FolderKey, name: &str) -> Folder {
    let listed = jmap.known_mailboxes().await.ok().and_then(|all| all.get(&key).cloned());
    listed.unwrap_or(Folder { key, name: name.to_owned(), role: None, shared: false, counts: None })
}
