//! The mailbox's folders, of which some hold mail and some are calendars.

use std::collections::BTreeSet;

use corr_core::{Result, limits};
use serde_json::{Value, json};

use super::words::{folder, page, properties, shape, tag, well_known};
use super::{Action, Outlook, Shape, changed};

const PROPERTIES: &str = "folder:DisplayName folder:ParentFolderId folder:FolderClass \
    folder:DistinguishedFolderId folder:TotalCount folder:UnreadCount folder:ChildFolderCount \
    folder:EffectiveRights";
const IS_HIDDEN: u16 = 0x10f4;
/// Also ends the climb where parents form a ring.
const DEPTH: usize = 100;

/// A folder of any kind.
pub struct Listed {
    pub id: String,
    pub parent: String,
    pub name: String,
    /// Such as `inbox`, or empty.
    pub well_known: String,
    pub is_hidden: bool,
    /// As the server gave it.
    pub raw: Value,
}

impl Listed {
    fn of(raw: &Value) -> Result<Self> {
        Ok(Self {
            id: raw.id("FolderId")?.into(),
            parent: raw.id("ParentFolderId")?.into(),
            name: raw.text("DisplayName")?.into(),
            well_known: raw.maybe_text("DistinguishedFolderId")?.into(),
            is_hidden: raw.tagged(IS_HIDDEN)?.eq_ignore_ascii_case("true"),
            raw: raw.clone(),
        })
    }

    /// Itself and the folders above it, given a way to look them up.
    pub fn ancestry<'a>(&'a self, get: impl Fn(&str) -> Option<&'a Self>) -> Vec<&'a Self> {
        std::iter::successors(Some(self), |folder| get(&folder.parent)).take(DEPTH).collect()
    }
}

impl Outlook {
    pub async fn folders(&self) -> Result<Vec<Listed>> {
        let shape = shape("Folder", properties(PROPERTIES).chain([tag(IS_HIDDEN, "Boolean")]));
        let mut all = Vec::new();
        loop {
            let body = json!({
                "FolderShape": shape,
                "ParentFolderIds": [well_known("msgfolderroot")],
                "Traversal": "Deep",
                "Paging": page(all.len(), limits::PAGE_ITEMS),
            });
            let answer = self.read_one(&self.call(Action::FindFolder, body)).await?;
            let found = answer.object("RootFolder")?;
            let some = found.list("Folders")?;
            all.extend(some.iter().map(Listed::of).collect::<Result<Vec<_>>>()?);
            if found.flag("IncludesLastItemInRange")? {
                return Ok(all);
            }
            if some.is_empty() || all.len() > limits::BATCH_ITEMS {
                return Err(changed("IncludesLastItemInRange"));
            }
        }
    }

    /// Each folder with its permissions, which no listing has. See [`readers`].
    pub async fn permissions(&self, folders: &[&str]) -> Result<Vec<Result<Value>>> {
        let ids: Vec<_> = folders.iter().map(|id| folder(id)).collect();
        let shape = shape("Folder", properties("folder:PermissionSet"));
        let call = self.call(Action::GetFolder, json!({ "FolderShape": shape, "FolderIds": ids }));
        let all = self.read(&call, folders.len()).await?;
        Ok(all.into_iter().map(|one| one?.only("Folders")).collect())
    }
}

/// Who besides its owner may see more of a folder than when it is busy.
pub fn readers(folder: &Value) -> Result<BTreeSet<String>> {
    let list =
        if folder.kind()? == "CalendarFolder" { "CalendarPermissions" } else { "Permissions" };
    let mut readers = BTreeSet::new();
    for permission in folder.object("PermissionSet")?.list(list)? {
        if !matches!(permission.text("ReadItems")?, "None" | "TimeOnly") {
            readers.insert(permission.object("UserId")?.to_string());
        }
    }
    Ok(readers)
}
