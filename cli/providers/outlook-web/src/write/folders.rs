//! Creates, renames and removes folders.

use corr_core::mail::ports::Renamed;
use corr_core::mail::{Folder, FolderKey};
use corr_core::{Code, Error, WriteError, WriteResult};
use corr_rest::mail::settled;
use corr_rest::outlook::words::{folder, new_folder, property, target, typed, well_known};
use corr_rest::outlook::{Action, Listed, Shape};
use serde_json::{Value, json};

use crate::OutlookMail;
use crate::folders::Tree;

/// The id of the folder above one, which at the top there is not.
type Parent = Option<String>;

pub(crate) async fn create_folder(mail: &OutlookMail, name: &str) -> WriteResult<Folder> {
    let tree = mail.current_tree().await.map_err(WriteError::NotSent)?;
    let (parent, own) = make_parent(mail, &tree, name).await?;
    let key = FolderKey(create(mail, &parent, own).await?);
    Ok(described(mail, key, name).await)
}

/// A new parent and a new name are two changes.
pub(crate) async fn rename_folder(
    mail: &OutlookMail,
    key: &FolderKey,
    name: &str,
) -> WriteResult<Renamed> {
    let tree = mail.current_tree().await.map_err(WriteError::NotSent)?;
    let (old, id) = (existing(&tree, key)?, folder(&key.0));
    let (parent, own) = make_parent(mail, &tree, name).await?;
    let moves = parent_of(&tree, old) != parent;
    if moves {
        let body = json!({ "FolderIds": [id], "ToFolderId": target(&named(&parent)) });
        let has_moved =
            |tree: &Tree| existing(tree, key).is_ok_and(|f| parent_of(tree, f) == parent);
        change(mail, Action::MoveFolder, body, &has_moved).await?;
    }
    if old.name != own {
        let (path, new) = (property("folder:DisplayName"), json!({ "DisplayName": own }));
        let update =
            typed("SetFolderField", json!({ "Path": path, "Folder": typed("Folder", new) }));
        let changes = [typed("FolderChange", json!({ "FolderId": id, "Updates": [update] }))];
        let is_named = |tree: &Tree| existing(tree, key).is_ok_and(|now| now.name == own);
        match change(mail, Action::UpdateFolder, json!({ "FolderChanges": changes }), &is_named)
            .await
        {
            Err(failure) if moves => {
                let cause = format!(
                    "the folder has moved, perhaps under its old name: {}",
                    failure.cause()
                );
                let error = Error::new(Code::Provider, cause).hint("List the folders.");
                return Err(WriteError::Unknown(error));
            }
            renamed => renamed?,
        }
    }
    Ok(Renamed { folder: described(mail, key.clone(), name).await, keys: Vec::new() })
}

/// The server would remove all that is in it, so that is checked first. What arrives in between
/// can still be recovered in Outlook.
pub(crate) async fn remove_empty_folder(mail: &OutlookMail, key: &FolderKey) -> WriteResult<()> {
    let tree = mail.current_tree().await.map_err(WriteError::NotSent)?;
    for count in ["TotalCount", "ChildFolderCount"] {
        if existing(&tree, key)?.raw.number(count).map_err(WriteError::NotSent)? > 0 {
            return Err(WriteError::Rejected(Folder::not_empty()));
        }
    }
    let body = json!({ "FolderIds": [folder(&key.0)], "DeleteType": "SoftDelete" });
    let removed = change(mail, Action::DeleteFolder, body, &|tree| tree.get(key).is_none()).await;
    mail.tree.lock().take();
    removed
}

fn existing<'a>(tree: &'a Tree, key: &FolderKey) -> WriteResult<&'a Listed> {
    tree.listed.get(&key.0).ok_or_else(|| WriteError::Rejected(Folder::gone()))
}

fn parent_of(tree: &Tree, folder: &Listed) -> Parent {
    tree.listed.contains_key(&folder.parent).then(|| folder.parent.clone())
}

fn named(parent: &Parent) -> Value {
    parent.as_deref().map_or_else(|| well_known("msgfolderroot"), folder)
}

/// Creates the missing folders above `name`. Returns the last of them and the last level's name.
async fn make_parent<'a>(
    mail: &OutlookMail,
    tree: &Tree,
    name: &'a str,
) -> WriteResult<(Parent, &'a str)> {
    let (above, mut rest) = tree.above(name);
    let mut parent = above.map(|folder| folder.key.0.clone());
    while let Some((level, below)) = rest.split_once('/') {
        (parent, rest) = (Some(create(mail, &parent, level).await?), below);
    }
    Ok((parent, rest))
}

async fn create(mail: &OutlookMail, parent: &Parent, name: &str) -> WriteResult<String> {
    let body = new_folder(&named(parent), "Folder", "IPF.Note", name);
    let made = mail.outlook.write_one(&mail.outlook.call(Action::CreateFolder, body)).await;
    let id = |outcome: Value| outcome.only("Folders")?.id("FolderId").map(String::from);
    let look = async {
        let tree = mail.current_tree().await.ok()?;
        let is_it = |one: &&Listed| one.name == name && parent_of(&tree, one) == *parent;
        Some(tree.listed.values().find(is_it)?.id.clone())
    };
    settled(made.and_then(|outcome| id(outcome).map_err(WriteError::Unknown)), look).await
}

async fn change(
    mail: &OutlookMail,
    action: Action,
    body: Value,
    shows: &(dyn Fn(&Tree) -> bool + Sync),
) -> WriteResult<()> {
    let outcome = mail.outlook.write_one(&mail.outlook.call(action, body)).await;
    settled(outcome.map(drop), async { shows(&*mail.current_tree().await.ok()?).then_some(()) })
        .await
}

/// The folder as it is now listed. The change stands even if that cannot be learned.
async fn described(mail: &OutlookMail, key: FolderKey, name: &str) -> Folder {
    mail.tree.lock().take();
    let listed = mail.current_tree().await.ok().and_then(|tree| tree.get(&key).cloned());
    listed.unwrap_or(Folder { key, name: name.into(), role: None, shared: false, counts: None })
}
