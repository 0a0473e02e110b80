//! The collections of a vdir, and what is remembered of them between calls.
//!
//! A collection takes the kinds that its files hold and those it was made for. While nothing says
//! what it is for, it takes any.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use corr_core::Result;
use corr_core::collection::{Collection, CollectionKey, Kind, Listed};
use corr_objects::{Changes, History, Shelved, Wanted};
use parking_lot::{Mutex, MutexGuard};

use crate::folder::{Folder, Room};
use crate::layout;

/// By collection, and by whether it is for the `.vcf` files.
type Folders = BTreeMap<(CollectionKey, bool), Folder>;

pub(crate) struct Store {
    root: PathBuf,
    folders: Mutex<Folders>,
    history: History,
}

/// One call's turn. Calls take turns, so that two of our own writes never race.
pub(crate) struct Session<'a> {
    pub(crate) root: &'a Path,
    folders: MutexGuard<'a, Folders>,
    history: &'a History,
}

impl Store {
    pub(crate) fn new(root: PathBuf) -> Self {
        Self { root, folders: Mutex::default(), history: History::default() }
    }

    pub(crate) fn session(&self) -> Session<'_> {
        let folders = self.folders.lock();
        Session { root: &self.root, folders, history: &self.history }
    }
}

impl Session<'_> {
    pub(crate) fn collections(&mut self, kind: Kind) -> Result<Vec<Collection>> {
        Ok(self.survey(kind, None)?.items.into_iter().map(|shelved| shelved.collection).collect())
    }

    pub(crate) fn list(&mut self, kind: Kind, wanted: &Wanted) -> Result<Listed<Shelved>> {
        self.survey(kind, Some(wanted))
    }

    pub(crate) fn changes(
        &mut self,
        kind: Kind,
        key: &CollectionKey,
        token: Option<&str>,
    ) -> Result<Changes> {
        let path = layout::folder(self.root, kind, key)?;
        let now = self.folder(key, kind).scan(&path, kind, Some(&Wanted::All))?;
        self.trim();
        Ok(self.history.changes(now, token))
    }

    fn survey(&mut self, kind: Kind, wanted: Option<&Wanted>) -> Result<Listed<Shelved>> {
        let Listed { items: keys, mut gaps } = layout::keys(self.root)?;
        self.folders.retain(|(key, _), _| keys.binary_search(key).is_ok());
        let (mut items, mut meant) = (Vec::new(), Vec::new());
        for key in keys {
            let path = self.root.join(&key.0).components().collect::<PathBuf>();
            let folder = self.folder(&key, kind);
            let scanned = folder.scan(&path, kind, wanted);
            let Ok(mut found) = scanned.map_err(|gap| gaps.push(gap)) else { continue };
            let made_for = layout::made_for(&path);
            if folder.holds(kind) || made_for.contains(&kind) {
                meant.push(items.len());
            } else if !made_for.is_empty() || !folder.is_blank() {
                continue;
            }
            gaps.append(&mut found.gaps);
            items.push(Shelved { collection: layout::describe(&path, key), objects: found.items });
        }
        // New items then stay out of empty folders that are waiting for another kind.
        if let [only] = meant[..] {
            items[only].collection.is_default = items[only].collection.writable;
        }
        self.trim();
        Ok(Listed { items, gaps })
    }

    fn folder(&mut self, key: &CollectionKey, kind: Kind) -> &mut Folder {
        self.folders.entry((key.clone(), kind == Kind::Contact)).or_default()
    }

    fn trim(&mut self) {
        let mut room = Room::new();
        self.folders.values_mut().for_each(|folder| folder.trim(&mut room));
    }
}
