//! Creates, renames and removes folders.

use corr_core::mail::ports::Renamed;
use corr_core::mail::{Folder, FolderKey};
use corr_core::{Code, Error, WriteError, WriteResult};
use corr_rest::mail::settled;
use corr_rest::{Call, text};
use serde_json::{Value, json};

use crate::GraphMail;
use crate::folders::Tree;

const ROOT: &str = "msgfolderroot";

pub(crate) async fn create_folder(graph: &GraphMail, name: &str) -> WriteResult<Folder> {
    let tree = graph.current_tree().await.map_err(WriteError::NotSent)?;
    let (parent, own) = make_room(graph, &tree, name).await?;
    Ok(as_listed(graph, create(graph, parent.as_deref(), own).await?, name).await)
}

/// A new parent and a new name are two changes.
pub(crate) async fn rename_folder(
    graph: &GraphMail,
    key: &FolderKey,
    name: &str,
) -> WriteResult<Renamed> {
    let tree = graph.current_tree().await.map_err(WriteError::NotSent)?;
    changeable(&tree, key)?;
    let (id, (parent, own)) = (key.0.as_str(), make_room(graph, &tree, name).await?);
    let is_moved = tree.parent(id) != parent.as_deref();
    if is_moved {
        let to = json!({"destinationId": parent.as_deref().unwrap_or(ROOT)});
        let call = graph.call("POST", &["mailFolders", id, "move"]).json(&to);
        change(graph, &call, |tree| tree.parent(id) == parent.as_deref()).await?;
    }
    if tree.own_name(id) != own {
        let call = graph.call("PATCH", &["mailFolders", id]).json(&json!({"displayName": own}));
        change(graph, &call, |tree| tree.own_name(id) == own).await.map_err(|error| {
            if !is_moved {
                return error;
            }
            let message =
                format!("the folder was moved, but may have its old name ({})", error.cause());
            WriteError::Unknown(Error::new(Code::Provider, message).hint("List the folders."))
        })?;
    }
    Ok(Renamed { folder: as_listed(graph, key.0.clone(), name).await, keys: Vec::new() })
}

/// Graph would remove all that is in it, so that is checked first.
pub(crate) async fn remove_empty_folder(graph: &GraphMail, key: &FolderKey) -> WriteResult<()> {
    changeable(&*graph.current_tree().await.map_err(WriteError::NotSent)?, key)?;
    let look = graph
        .call("GET", &["mailFolders", &key.0])
        .query("$select", "totalItemCount,childFolderCount");
    let now = graph.api.read(&look).await.and_then(|answer| answer.json::<Value>());
    let now = now.map_err(WriteError::NotSent)?;
    if now["totalItemCount"] != 0 || now["childFolderCount"] != 0 {
        return Err(WriteError::Rejected(Folder::not_empty()));
    }
    change(graph, &graph.call("DELETE", &["mailFolders", &key.0]), |tree| {
        tree.get(&key.0).is_none()
    })
    .await?;
    *graph.tree.lock() = None;
    Ok(())
}

fn changeable(tree: &Tree, key: &FolderKey) -> WriteResult<()> {
    tree.get(&key.0).map(drop).ok_or_else(|| WriteError::Rejected(Folder::gone()))
}

/// Creates the missing folders above `name`. Returns the parent's id and the last level's name.
async fn make_room<'a>(
    graph: &GraphMail,
    tree: &Tree,
    name: &'a str,
) -> WriteResult<(Option<String>, &'a str)> {
    let (mut parent, mut start) = (None, 0);
    for (end, _) in name.match_indices('/') {
        let loose = name[..end].to_lowercase();
        parent =
            Some(match tree.folders.iter().find(|folder| folder.name.to_lowercase() == loose) {
                Some(existing) => existing.key.0.clone(),
                None => create(graph, parent.as_deref(), &name[start..end]).await?,
            });
        start = end + 1;
    }
    Ok((parent, &name[start..]))
}

async fn create(graph: &GraphMail, parent: Option<&str>, name: &str) -> WriteResult<String> {
    let call = match parent {
        Some(parent) => graph.call("POST", &["mailFolders", parent, "childFolders"]),
        None => graph.call("POST", &["mailFolders"]),
    };
    let answer = graph.api.write(&call.json(&json!({"displayName": name}))).await;
    let made =
        answer.and_then(|answer| answer.written()).map(|made: Value| text(&made["id"]).into());
    let look = async {
        let tree = graph.current_tree().await.ok()?;
        let mut ids = tree.folders.iter().map(|folder| &folder.key.0);
        ids.find(|id| tree.parent(id) == parent && tree.own_name(id) == name).cloned()
    };
    settled(made, look).await
}

async fn change(
    graph: &GraphMail,
    call: &Call,
    is_shown: impl Fn(&Tree) -> bool,
) -> WriteResult<()> {
    let look = async { is_shown(&*graph.current_tree().await.ok()?).then_some(()) };
    settled(graph.api.change(call).await.map(drop), look).await
}

/// The folder as Graph now lists it. The change stands even if that cannot be learned.
async fn as_listed(graph: &GraphMail, id: String, name: &str) -> Folder {
    let listed = graph.current_tree().await.ok().and_then(|tree| tree.get(&id).cloned());
    listed.unwrap_or_else(|| {
        *graph.tree.lock() = None;
        Folder { key: FolderKey(id), name: name.into(), role: None, shared: false, counts: None }
    })
}
