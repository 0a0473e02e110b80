//! Gmail's labels as folders and marks. A folder's key is the label's id, which outlives a rename.
//!
//! A message in Trash or Junk is only there. Any other is in the inbox, Drafts or Sent, or else in
//! the archive, which has no label. Each label of the person's own is a further folder, and a mark.

use std::sync::Arc;

use corr_core::Result;
use corr_core::mail::{Counts, Folder, FolderKey, Mark, Marks, Role};
use corr_core::query::fold;
use corr_core::text::clean;
use corr_rest::{Answer, Call, list, text};
use serde_json::Value;

use crate::Gmail;

pub(crate) const INBOX: &str = "INBOX";
pub(crate) const DRAFT: &str = "DRAFT";
pub(crate) const SENT: &str = "SENT";
pub(crate) const SPAM: &str = "SPAM";
pub(crate) const TRASH: &str = "TRASH";
pub(crate) const UNREAD: &str = "UNREAD";
pub(crate) const STARRED: &str = "STARRED";
pub(crate) const ARCHIVE: &str = "-archive";

const ROLES: [(&str, Role); 6] = [
    (INBOX, Role::Inbox),
    (DRAFT, Role::Drafts),
    (SENT, Role::Sent),
    (ARCHIVE, Role::Archive),
    (SPAM, Role::Junk),
    (TRASH, Role::Trash),
];

#[derive(PartialEq)]
pub(crate) struct Labels {
    /// Those with a role first, then by name.
    pub(crate) folders: Vec<Folder>,
}

impl Labels {
    fn of(listed: &[Value]) -> Self {
        let folder = |id: &str, name, role| Folder {
            key: FolderKey(id.into()),
            name,
            role,
            shared: false,
            counts: None,
        };
        let own = listed.iter().filter(|label| label["type"] == "user");
        let name = |label: &Value| clean(text(&label["name"])).replace(['\n', '\t'], " ");
        let mut folders: Vec<_> =
            own.map(|one| folder(text(&one["id"]), name(one), None)).collect();
        for (id, role) in ROLES {
            // Mail programs make labels named Archive or Junk, which must not pass for these.
            let is_taken = folders.iter().any(|own| own.name.eq_ignore_ascii_case(role.title()));
            let prefix = if is_taken { "[Gmail]/" } else { "" };
            folders.push(folder(id, format!("{prefix}{}", role.title()), Some(role)));
        }
        Folder::sort(&mut folders);
        Self { folders }
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Folder> {
        self.folders.iter().find(|folder| folder.key.0 == id)
    }

    /// The labels that the person made.
    pub(crate) fn own(&self) -> &[Folder] {
        &self.folders[ROLES.len()..]
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Folder> {
        let name = fold(name);
        self.own().iter().find(|folder| fold(&folder.name) == name)
    }

    /// The folders of a message with these labels.
    pub(crate) fn folders_of(&self, ids: &[String]) -> Vec<Folder> {
        self.folders.iter().filter(|folder| is_in(ids, &folder.key.0)).cloned().collect()
    }

    pub(crate) fn marks_of(&self, ids: &[String]) -> Marks {
        let own = self.own().iter().filter(|folder| has(ids, &folder.key.0));
        let flags = [
            (UNREAD, false, Mark::Read),
            (STARRED, true, Mark::Flagged),
            (DRAFT, true, Mark::Draft),
        ];
        let flags = flags.into_iter().filter(|(id, is_set, _)| has(ids, id) == *is_set);
        flags.map(|(.., mark)| mark).chain(own.map(|one| Mark::Label(one.name.clone()))).collect()
    }
}

pub(crate) fn has(ids: &[String], id: &str) -> bool {
    ids.iter().any(|one| one == id)
}

/// Whether a message with these labels is in the folder that has this key.
pub(crate) fn is_in(ids: &[String], key: &str) -> bool {
    match [TRASH, SPAM].into_iter().find(|id| has(ids, id)) {
        Some(only) => key == only,
        None if key == ARCHIVE => ![INBOX, DRAFT, SENT].iter().any(|id| has(ids, id)),
        None => has(ids, key),
    }
}

impl Gmail {
    pub(crate) fn labels_call(&self) -> Call {
        self.get(&["labels"], 1)
    }

    /// Takes the answer to [`Self::labels_call`].
    pub(crate) fn note_labels(&self, answer: &Answer) -> Result<Arc<Labels>> {
        let labels = Labels::of(list(&answer.json::<Value>()?["labels"]));
        Ok(self.labels.lock().insert(Arc::new(labels)).clone())
    }

    pub(crate) async fn known_labels(&self) -> Result<Arc<Labels>> {
        let known = self.labels.lock().clone();
        match known {
            Some(known) => Ok(known),
            None => self.current_labels().await,
        }
    }

    pub(crate) async fn current_labels(&self) -> Result<Arc<Labels>> {
        self.note_labels(&self.api.read(&self.labels_call()).await?)
    }

    /// Gmail keeps no count of the archive.
    pub(crate) async fn counted_folders(&self) -> Result<Vec<Folder>> {
        let mut folders = self.current_labels().await?.folders.clone();
        let counted: Vec<_> = folders.iter_mut().filter(|folder| folder.key.0 != ARCHIVE).collect();
        let calls: Vec<_> =
            counted.iter().map(|one| self.get(&["labels", &one.key.0], 1)).collect();
        for (folder, answer) in counted.into_iter().zip(self.api.read_all(&calls).await) {
            folder.counts = answer?.json().ok().map(|label: Value| {
                let count = |name| label[name].as_u64().unwrap_or(0);
                Counts { total: count("messagesTotal"), unread: count("messagesUnread") }
            });
        }
        Ok(folders)
    }
}
