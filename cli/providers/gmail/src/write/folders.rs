//! Creates, renames and removes labels. Gmail nests them by the slashes in their names alone.

use corr_core::mail::ports::Renamed;
use corr_core::mail::{Folder, FolderKey};
use corr_core::{Code, Error, WriteError, WriteResult};
use corr_rest::Call;
use corr_rest::mail::settled;
use serde_json::{Value, json};

use crate::Gmail;
use crate::labels::Labels;

pub(crate) async fn create_folder(gmail: &Gmail, name: &str) -> WriteResult<Folder> {
    let labels = gmail.current_labels().await.map_err(WriteError::NotSent)?;
    make_room(gmail, &labels, name).await?;
    name_label(gmail, gmail.api.call("POST", &["labels"]), name).await
}

/// Those below it go first, so that the same rename finishes one that was cut short.
pub(crate) async fn rename_folder(
    gmail: &Gmail,
    key: &FolderKey,
    name: &str,
) -> WriteResult<Renamed> {
    let labels = gmail.current_labels().await.map_err(WriteError::NotSent)?;
    let old = changeable(&labels, key)?;
    let renamed = |label: &Folder| format!("{name}{}", &label.name[old.name.len()..]);
    let is_taken = |label| labels.named(&renamed(label)).is_some_and(|other| other != label);
    if below(&labels, old).any(is_taken) {
        let error = Error::new(Code::Conflict, "a folder below it would get a name that is taken");
        return Err(WriteError::Rejected(error.hint("Choose another name.")));
    }
    make_room(gmail, &labels, name).await?;
    let patch = |key: &FolderKey| gmail.api.call("PATCH", &["labels", &key.0]);
    for label in below(&labels, old).collect::<Vec<_>>() {
        name_label(gmail, patch(&label.key), &renamed(label)).await?;
    }
    Ok(Renamed { folder: name_label(gmail, patch(key), name).await?, keys: Vec::new() })
}

/// Gmail would remove a label that is in use, so that is checked first.
pub(crate) async fn remove_empty_folder(gmail: &Gmail, key: &FolderKey) -> WriteResult<()> {
    let labels = gmail.current_labels().await.map_err(WriteError::NotSent)?;
    let has_children = below(&labels, changeable(&labels, key)?).next().is_some();
    let call = gmail.get(&["messages"], 5).query("includeSpamTrash", "true");
    let call = call.query("labelIds", &key.0).query("maxResults", "1");
    let inside =
        gmail.api.pages::<Value>(&call, "messages", 1).await.map_err(WriteError::NotSent)?;
    if has_children || !inside.items.is_empty() {
        return Err(WriteError::Rejected(Folder::not_empty()));
    }
    let removed = gmail.api.change(&gmail.api.call("DELETE", &["labels", &key.0]).costing(5)).await;
    *gmail.labels.lock() = None;
    let look = async { gmail.current_labels().await.ok()?.get(&key.0).is_none().then_some(()) };
    settled(removed.map(drop), look).await
}

fn changeable<'a>(labels: &'a Labels, key: &FolderKey) -> WriteResult<&'a Folder> {
    let found = labels.own().iter().find(|label| label.key == *key);
    found.ok_or_else(|| WriteError::Rejected(Folder::gone()))
}

fn below<'a>(labels: &'a Labels, parent: &Folder) -> impl Iterator<Item = &'a Folder> {
    let start = format!("{}/", parent.name);
    labels.own().iter().filter(move |label| label.name.starts_with(&start))
}

/// Creates the missing labels above `name`, without which Gmail shows it unnested.
async fn make_room(gmail: &Gmail, labels: &Labels, name: &str) -> WriteResult<()> {
    for (end, _) in name.match_indices('/') {
        if Folder::find(&labels.folders, &name[..end]).is_none() {
            name_label(gmail, gmail.api.call("POST", &["labels"]), &name[..end]).await?;
        }
    }
    Ok(())
}

async fn name_label(gmail: &Gmail, call: Call, name: &str) -> WriteResult<Folder> {
    let answer = gmail.api.write(&call.json(&json!({"name": name})).costing(5)).await;
    *gmail.labels.lock() = None;
    let named = answer.and_then(|answer| answer.written()).map(|label: Value| {
        let key = FolderKey(corr_rest::text(&label["id"]).into());
        Folder { key, name: name.into(), role: None, shared: false, counts: None }
    });
    let look =
        async { gmail.current_labels().await.ok()?.own().iter().find(|f| f.name == name).cloned() };
    settled(named, look).await
}
