//! The folders that hold mail. A folder's key is its id, which outlives a rename and a move.

use std::collections::HashMap;
use std::sync::Arc;

use corr_core::Result;
use corr_core::mail::{Counts, Folder, FolderKey, Locator, Role};
use corr_core::text::clean;
use corr_rest::outlook::{Listed, Shape, changed, readers};

use crate::OutlookMail;

pub(crate) struct Tree {
    /// Those with a role first, then by name.
    pub(crate) folders: Vec<Folder>,
    /// The same, with their counts.
    pub(crate) counted: Vec<Folder>,
    /// Folders of every kind, by their ids.
    pub(crate) listed: HashMap<String, Listed>,
}

impl Tree {
    fn of(all: Vec<Listed>) -> Result<Self> {
        let listed: HashMap<_, _> = all.into_iter().map(|one| (one.id.clone(), one)).collect();
        let mut counted = Vec::new();
        for one in listed.values() {
            let levels = one.ancestry(|id| listed.get(id));
            if !holds_mail(one)? || levels.iter().any(|level| level.is_hidden) {
                continue;
            }
            let names: Vec<_> = levels.into_iter().rev().map(own_name).collect();
            let (total, unread) = (one.raw.number("TotalCount")?, one.raw.number("UnreadCount")?);
            counted.push(Folder {
                key: FolderKey(one.id.clone()),
                name: clean(&names.join("/")).replace(['\n', '\t'], " "),
                role: role(one),
                shared: false,
                counts: Some(Counts { total, unread }),
            });
        }
        // Every mailbox has these. Without their roles, Trash would pass for any other folder.
        if [Role::Inbox, Role::Trash].iter().any(|r| Folder::with_role(&counted, *r).is_none()) {
            return Err(changed("DistinguishedFolderId"));
        }
        Folder::sort(&mut counted);
        Folder::guess_roles(&mut counted);
        Folder::sort(&mut counted);
        let folders = counted.iter().map(|one| Folder { counts: None, ..one.clone() }).collect();
        Ok(Self { folders, counted, listed })
    }

    pub(crate) fn get(&self, key: &FolderKey) -> Option<&Folder> {
        self.folders.iter().find(|folder| folder.key == *key)
    }

    /// The deepest folder above `name` that exists, and the rest of the name.
    pub(crate) fn above<'a>(&self, name: &'a str) -> (Option<&Folder>, &'a str) {
        let existing = |(end, _)| {
            let start = name[..end].to_lowercase();
            let found = self.folders.iter().find(|folder| folder.name.to_lowercase() == start)?;
            Some((Some(found), &name[end + 1..]))
        };
        name.rmatch_indices('/').find_map(existing).unwrap_or((None, name))
    }
}

/// A folder that was imported may have no class.
fn holds_mail(folder: &Listed) -> Result<bool> {
    let class = folder.raw.maybe_text("FolderClass")?;
    let is_for_mail = class.is_empty() || class == "IPF.Imap" || class.starts_with("IPF.Note");
    Ok(folder.raw.kind()? == "Folder" && is_for_mail)
}

fn role(folder: &Listed) -> Option<Role> {
    Some(match &*folder.well_known {
        "inbox" => Role::Inbox,
        "drafts" => Role::Drafts,
        "sentitems" => Role::Sent,
        "archive" => Role::Archive,
        "junkemail" => Role::Junk,
        "deleteditems" => Role::Trash,
        _ => return None,
    })
}

/// The inbox is spelled as on the other providers, so that scripts and policies carry over.
fn own_name(folder: &Listed) -> &str {
    let inbox = Role::Inbox.title();
    let is_it = role(folder) == Some(Role::Inbox) && folder.name.eq_ignore_ascii_case(inbox);
    if is_it { inbox } else { &folder.name }
}

impl OutlookMail {
    pub(crate) async fn known_tree(&self) -> Result<Arc<Tree>> {
        let Some(known) = self.tree.lock().clone() else { return self.current_tree().await };
        Ok(known)
    }

    pub(crate) async fn current_tree(&self) -> Result<Arc<Tree>> {
        let tree = Arc::new(Tree::of(self.outlook.folders().await?)?);
        Ok(self.tree.lock().insert(tree).clone())
    }

    /// One that has these messages' folders, if they exist.
    pub(crate) async fn tree_for(&self, messages: &[Locator]) -> Result<Arc<Tree>> {
        let known = self.known_tree().await?;
        let has_all = messages.iter().all(|message| known.get(&message.folder).is_some());
        if has_all { Ok(known) } else { self.current_tree().await }
    }
}

/// A new folder takes the permissions of the one above it. Those that cannot be read count as
/// wider, so that the person is asked.
pub(crate) async fn widens_readers(
    mail: &OutlookMail,
    from: &[Folder],
    to: &Folder,
) -> Result<bool> {
    let tree = mail.known_tree().await?;
    let Some(to) = tree.get(&to.key).or(tree.above(&to.name).0) else { return Ok(false) };
    let ids: Vec<_> = from.iter().chain([to]).map(|folder| folder.key.0.as_str()).collect();
    let all = mail.outlook.permissions(&ids).await?.into_iter();
    let mut all: Vec<_> = all.map(|folder| readers(&folder?)).collect();
    let Some(Ok(after)) = all.pop() else { return Ok(true) };
    let has_them = |before: &Result<_>| before.as_ref().is_ok_and(|before| after.is_subset(before));
    Ok(!after.is_empty() && (all.is_empty() || !all.iter().all(has_them)))
}
