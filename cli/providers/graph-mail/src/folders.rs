//! An account's folders. A folder's key is its id, which outlives a rename.
//!
//! A listing gives one level, but a delta query gives all, and from then on only what has changed.

use std::collections::HashMap;
use std::sync::Arc;

use corr_core::mail::{Counts, Folder, FolderKey, Role};
use corr_core::text::clean;
use corr_core::{Result, limits};
use corr_rest::{Answer, Call, text};
use serde_json::{Map, Value};
use url::Url;

use crate::GraphMail;

/// Their names are translated, and a folder does not say which it is.
const WELL_KNOWN: [(&str, Role); 6] = [
    ("inbox", Role::Inbox),
    ("drafts", Role::Drafts),
    ("sentitems", Role::Sent),
    ("archive", Role::Archive),
    ("junkemail", Role::Junk),
    ("deleteditems", Role::Trash),
];
const PROPERTIES: &str = "displayName,parentFolderId,isHidden,totalItemCount,unreadItemCount";
/// Also ends the climb where parents form a ring.
const DEPTH: usize = 100;

#[derive(Default)]
pub(crate) struct Tree {
    /// Those with a role first, then by name.
    pub(crate) folders: Vec<Folder>,
    /// The same, with their counts.
    pub(crate) counted: Vec<Folder>,
    entries: HashMap<String, Map<String, Value>>,
    roles: HashMap<String, Role>,
    /// Where to ask what has changed since.
    link: Option<Url>,
}

impl Tree {
    pub(crate) fn get(&self, id: &str) -> Option<&Folder> {
        self.folders.iter().find(|folder| folder.key.0 == id)
    }

    /// The id of the folder above, if there is one.
    pub(crate) fn parent(&self, id: &str) -> Option<&str> {
        let parent = self.entries.get(id)?.get("parentFolderId")?.as_str()?;
        self.entries.contains_key(parent).then_some(parent)
    }

    /// The inbox is spelled as on the other providers, so that scripts and policies carry over.
    pub(crate) fn own_name(&self, id: &str) -> &str {
        let (name, inbox) =
            (self.property(id, "displayName").map_or("", text), Role::Inbox.title());
        let is_inbox = self.roles.get(id) == Some(&Role::Inbox);
        if is_inbox && name.eq_ignore_ascii_case(inbox) { inbox } else { name }
    }

    fn property(&self, id: &str, name: &str) -> Option<&Value> {
        self.entries.get(id)?.get(name)
    }

    fn folder(&self, id: &str) -> Option<Folder> {
        let mut levels: Vec<_> =
            std::iter::successors(Some(id), |id| self.parent(id)).take(DEPTH).collect();
        levels.reverse();
        let is_hidden = |id: &&str| self.property(id, "isHidden") == Some(&true.into());
        let names: Vec<_> = levels.iter().map(|id| self.own_name(id)).collect();
        let count = |name| self.property(id, name).and_then(Value::as_u64).unwrap_or(0);
        (!levels.iter().any(is_hidden)).then(|| Folder {
            key: FolderKey(id.into()),
            name: clean(&names.join("/")).replace(['\n', '\t'], " "),
            role: self.roles.get(id).copied(),
            shared: false,
            counts: Some(Counts {
                total: count("totalItemCount"),
                unread: count("unreadItemCount"),
            }),
        })
    }

    /// A change may name only the properties that differ.
    fn follow(&mut self, changes: Vec<Map<String, Value>>) {
        for change in changes {
            let Some(id) = change.get("id").and_then(Value::as_str).map(String::from) else {
                continue;
            };
            if change.contains_key("@removed") {
                self.entries.remove(&id);
            } else {
                self.entries.entry(id).or_default().extend(change);
            }
        }
        self.counted = self.entries.keys().filter_map(|id| self.folder(id)).collect();
        Folder::sort(&mut self.counted);
        Folder::guess_roles(&mut self.counted);
        Folder::sort(&mut self.counted);
        self.folders =
            self.counted.iter().map(|one| Folder { counts: None, ..one.clone() }).collect();
    }
}

impl GraphMail {
    pub(crate) async fn known_tree(&self) -> Result<Arc<Tree>> {
        let known = self.tree.lock().clone();
        match known {
            Some(known) => Ok(known),
            None => self.fresh_tree().await,
        }
    }

    pub(crate) async fn current_tree(&self) -> Result<Arc<Tree>> {
        let Some(known) = self.tree.lock().clone() else { return self.fresh_tree().await };
        self.note_changes(&known, self.api.read(&self.changes_call(&known)).await?).await
    }

    /// Asks what has changed, as one call of a larger request.
    pub(crate) fn changes_call(&self, known: &Tree) -> Call {
        let call = match &known.link {
            Some(link) => self.api.call_at("GET", link.clone()),
            None => self.call("GET", &["mailFolders", "delta"]).query("$select", PROPERTIES),
        };
        call.header("prefer", "odata.maxpagesize=500")
    }

    /// Takes the answer to [`Self::changes_call`].
    pub(crate) async fn note_changes(&self, known: &Tree, answer: Answer) -> Result<Arc<Tree>> {
        // A link that is too old gives 410, or 400 with `SyncStateNotFound`.
        if matches!(answer.status, 400 | 404 | 410) || known.link.is_none() {
            return self.fresh_tree().await;
        }
        self.updated(known, answer).await
    }

    async fn fresh_tree(&self) -> Result<Arc<Tree>> {
        let mut empty = Tree::default();
        let own = WELL_KNOWN
            .map(|(name, _)| self.call("GET", &["mailFolders", name]).query("$select", "id"));
        let mut answers =
            self.api.read_all(&[&[self.changes_call(&empty)], &own[..]].concat()).await;
        let all = answers.remove(0)?;
        for ((_, role), answer) in WELL_KNOWN.into_iter().zip(answers) {
            let answer = answer?;
            // A mailbox may have no archive yet.
            if answer.status != 404 {
                empty.roles.insert(text(&answer.json::<Value>()?["id"]).into(), role);
            }
        }
        self.updated(&empty, all).await
    }

    async fn updated(&self, known: &Tree, answer: Answer) -> Result<Arc<Tree>> {
        let call = self.changes_call(known);
        let changes = self.api.pages_from(&call, answer, "value", limits::BATCH_ITEMS).await?;
        if changes.is_cut {
            return Err(self.api.unusable());
        }
        let link = changes.last["@odata.deltaLink"].as_str().and_then(|link| link.parse().ok());
        let (entries, roles) = (known.entries.clone(), known.roles.clone());
        let mut tree = Tree { entries, roles, link, ..Tree::default() };
        tree.follow(changes.items);
        Ok(self.tree.lock().insert(Arc::new(tree)).clone())
    }
}
