//! Creates, renames and removes folders.

use std::sync::Arc;

use corr_core::mail::ports::Renamed;
use corr_core::mail::{Folder, FolderKey};
use corr_core::{Code, Error, Result, WriteError, WriteResult};

use super::confirmed;
use crate::Imap;
use crate::catalog::{Catalog, name_taken, no_such_folder};
use crate::folders::{counts_in, status};
use crate::protocol::Command;
use crate::session::{INBOX, Lease};

pub(crate) async fn create_folder(imap: &Imap, name: &str) -> WriteResult<Folder> {
    let catalog = imap.current_catalog().await.map_err(WriteError::NotSent)?;
    let name = free_name(&catalog, name)?;
    let mut connection = imap.pool.for_write(None).await.map_err(WriteError::NotSent)?;
    change(imap, &mut connection, Command::new("CREATE ").string(&name), "create the folder")
        .await?;
    // Many mail programs show only subscribed folders.
    connection.one(Command::new("SUBSCRIBE ").string(&name)).await.ok();
    drop(connection);
    Ok(as_listed(imap, &catalog, &name).await)
}

pub(crate) async fn rename_folder(
    imap: &Imap,
    folder: &FolderKey,
    name: &str,
) -> WriteResult<Renamed> {
    let (catalog, old) = existing(imap, folder).await?;
    let new = free_name(&catalog, name)?;
    if catalog.below(&old, &new).is_some() {
        return Err(WriteError::NotSent(
            Error::usage("a folder cannot be moved into itself").hint("Choose another name."),
        ));
    }
    let mut connection = away_from(imap, &catalog, &old).await.map_err(WriteError::NotSent)?;
    let command = Command::new("RENAME ").string(&old).syntax(" ").string(&new);
    change(imap, &mut connection, command, "rename the folder").await?;
    let names = catalog.folders.iter().filter_map(|folder| catalog.name_of(&folder.key));
    let names: Vec<_> = names
        .filter_map(|name| Some((name, format!("{new}{}", catalog.below(&old, name)?))))
        .collect();
    // Subscriptions do not follow a rename (RFC 3501, section 6.3.6).
    let subscriptions = names.iter().flat_map(|(old, new)| {
        [Command::new("UNSUBSCRIBE ").string(old), Command::new("SUBSCRIBE ").string(new)]
    });
    connection.run(subscriptions.collect()).await.ok();
    drop(connection);
    let keys = names.iter().map(|(old, new)| (FolderKey::of_name(old), FolderKey::of_name(new)));
    Ok(Renamed { keys: keys.collect(), folder: as_listed(imap, &catalog, &new).await })
}

pub(crate) async fn remove_empty_folder(imap: &Imap, folder: &FolderKey) -> WriteResult<()> {
    let (catalog, name) = existing(imap, folder).await?;
    let mut connection = away_from(imap, &catalog, &name).await.map_err(WriteError::NotSent)?;
    let counted =
        connection.one(status(&name)).await.and_then(|reply| reply.accepted("count the messages"));
    let counted = [counted.map_err(WriteError::NotSent)?];
    let is_parent = catalog
        .listed
        .iter()
        .any(|other| catalog.below(&name, &other.name).is_some_and(|rest| !rest.is_empty()));
    if is_parent || counts_in(&counted).get(name.as_str()).is_none_or(|counts| counts.total > 0) {
        let error = Error::new(Code::Conflict, "the folder holds messages or other folders");
        return Err(WriteError::Rejected(error.hint("Move them out first.")));
    }
    change(imap, &mut connection, Command::new("DELETE ").string(&name), "remove the folder")
        .await?;
    connection.one(Command::new("UNSUBSCRIBE ").string(&name)).await.ok();
    Ok(())
}

fn free_name(catalog: &Catalog, name: &str) -> WriteResult<String> {
    let spelled = catalog.spell(name).map_err(WriteError::NotSent)?;
    match catalog.name_of(&FolderKey::of_name(&spelled)) {
        Some(_) => Err(WriteError::Rejected(name_taken())),
        None => Ok(spelled),
    }
}

/// The current folders, and the server's name for one that may be changed.
async fn existing(imap: &Imap, folder: &FolderKey) -> WriteResult<(Arc<Catalog>, String)> {
    let catalog = imap.current_catalog().await.map_err(WriteError::NotSent)?;
    match catalog.name_of(folder).map(str::to_owned) {
        None => Err(WriteError::Rejected(no_such_folder())),
        // Renaming INBOX would move all its messages instead (RFC 3501, section 6.3.5).
        Some(name) if name == INBOX => Err(WriteError::Rejected(
            Error::usage("the inbox cannot be renamed or removed")
                .hint("Move its messages to another folder instead."),
        )),
        Some(name) => Ok((catalog, name)),
    }
}

/// A connection, once none has `folder` or one below it selected. Servers drop such connections,
/// or go on serving the old folder under a name that may come to mean another (RFC 2180, 3).
async fn away_from<'a>(imap: &'a Imap, catalog: &Catalog, folder: &str) -> Result<Lease<'a>> {
    let mut connection = imap.pool.for_write(Some(INBOX)).await?;
    connection.select(INBOX).await??;
    connection.evict_from(|selected| catalog.below(folder, selected).is_some());
    Ok(connection)
}

async fn change(
    imap: &Imap,
    connection: &mut Lease<'_>,
    command: Command<'_>,
    action: &str,
) -> WriteResult<()> {
    let reply = connection.one(command).await;
    // Whatever came of it, the folders are no longer known.
    *imap.catalog.lock() = None;
    confirmed(Some(&reply.map_err(WriteError::Unknown)?), action)
}

/// The folder as the server now lists it. The change stands even if that cannot be learned.
async fn as_listed(imap: &Imap, before: &Catalog, name: &str) -> Folder {
    let listed = imap.mailbox(&FolderKey::of_name(name)).await;
    listed.map_or_else(|_| before.describe(name, before.separator()), |mailbox| mailbox.folder)
}
