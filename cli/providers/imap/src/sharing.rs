//! Who else can read a folder, by its namespace (RFC 2342) and its ACL (RFC 4314).

use corr_core::Result;
use corr_core::mail::Folder;

use crate::Imap;
use crate::folders::all_data;
use crate::protocol::{Command, Data, Topic};
use crate::session::INBOX;

/// Folders are compared, because many servers list an administrator on every one, and spell the
/// owner in their own way.
pub(crate) async fn widens_readers(imap: &Imap, from: &[Folder], to: &Folder) -> Result<bool> {
    let catalog = imap.known_catalog().await?;
    let name = match catalog.name_of(&to.key) {
        Some(name) => name.to_owned(),
        None => catalog.spell(&to.name)?,
    };
    if catalog.is_shared(&name) {
        return Ok(true);
    }
    // A new folder inherits from the nearest one above it.
    let known = catalog.folders.iter().filter_map(|folder| catalog.name_of(&folder.key));
    let nearest = known.filter(|known| catalog.below(known, &name).is_some()).max();
    let Some(to) = nearest.filter(|_| catalog.capabilities.has("ACL")) else { return Ok(false) };
    let mut from: Vec<_> = from.iter().filter_map(|folder| catalog.name_of(&folder.key)).collect();
    if from.is_empty() {
        from.push(INBOX);
    }
    let ask = |name: &&str| Command::new("GETACL ").string(name).about(Topic::Folders);
    let commands: Vec<_> = from.iter().chain([&to]).map(ask).collect();
    let (replies, _) = imap.pool.tour(&commands, &[]).await?;
    let readers = |folder: &str| {
        all_data(&replies).find_map(|data| match data {
            Data::Readers(name, readers) if name == folder => Some(readers),
            _ => None,
        })
    };
    // Only its administrator may see a folder's ACL, so one that is withheld is someone else's.
    let after = readers(to);
    let widens =
        |before: &Vec<String>| after.is_none_or(|all| all.iter().any(|who| !before.contains(who)));
    Ok(from.into_iter().filter_map(readers).any(widens))
}
