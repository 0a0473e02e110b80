//! Asks the server which folders there are, and keeps the answer.

use std::collections::HashMap;
use std::sync::Arc;

use corr_core::mail::{Counts, Folder, FolderKey};
use corr_core::{Error, Result};

use crate::Imap;
use crate::catalog::{Catalog, Mailbox, no_such_folder};
use crate::protocol::{Capabilities, Command, Data, Namespaces, Reply, Topic};
use crate::session::{INBOX, Visit};

const COUNTS: &str = "(MESSAGES UNSEEN)";

impl Imap {
    pub(crate) fn cached_catalog(&self) -> Option<Arc<Catalog>> {
        self.catalog.lock().clone()
    }

    pub(crate) async fn known_catalog(&self) -> Result<Arc<Catalog>> {
        match self.cached_catalog() {
            Some(catalog) => Ok(catalog),
            None => self.first_catalog().await,
        }
    }

    pub(crate) async fn current_catalog(&self) -> Result<Arc<Catalog>> {
        let Some(known) = self.cached_catalog() else { return self.first_catalog().await };
        let (replies, _) = self.pool.tour(&[list(&known.capabilities, false)], &[]).await?;
        self.note_folders(&known.capabilities, known.namespaces.clone(), &replies)
    }

    /// The known folders, or the current ones if any of `keys` is not among them.
    pub(crate) async fn catalog_with(&self, keys: &[&FolderKey]) -> Result<Arc<Catalog>> {
        match self.cached_catalog() {
            Some(known) if keys.iter().all(|key| known.name_of(key).is_some()) => Ok(known),
            _ => self.current_catalog().await,
        }
    }

    pub(crate) async fn mailbox(&self, key: &FolderKey) -> Result<Mailbox> {
        self.catalog_with(&[key]).await?.mailbox(key).ok_or_else(no_such_folder)
    }

    /// Why a message cannot be reached when its folder would not open.
    pub(crate) async fn gone_or(&self, key: &FolderKey, refusal: Error) -> Error {
        match self.current_catalog().await {
            Ok(catalog) if catalog.name_of(key).is_none() => Error::gone(),
            _ => refusal,
        }
    }

    /// Opening the inbox rides along: it proves the account, and is what most work needs next.
    async fn first_catalog(&self) -> Result<Arc<Catalog>> {
        let capabilities = self.pool.for_write(None).await?.capabilities().clone();
        let mut commands = vec![list(&capabilities, false)];
        if capabilities.has("NAMESPACE") {
            commands.push(Command::new("NAMESPACE").about(Topic::Folders));
        }
        let (replies, inbox) = self.pool.tour(&commands, &[Visit::to(INBOX)]).await?;
        for visited in inbox {
            let (selection, key) = (visited?.selection, FolderKey::of_name(INBOX));
            self.indexes.lock().entry(key).or_default().note_selection(&selection);
        }
        let namespaces = all_data(&replies).find_map(|data| match data {
            Data::Namespaces(namespaces) => Some(namespaces.clone()),
            _ => None,
        });
        self.note_folders(&capabilities, namespaces.unwrap_or_default(), &replies)
    }

    /// Keeps the folders in `replies`, of which the first is to [`list`].
    pub(crate) fn note_folders(
        &self,
        capabilities: &Capabilities,
        namespaces: Namespaces,
        replies: &[Reply],
    ) -> Result<Arc<Catalog>> {
        if let Some(refused) = replies.first().filter(|reply| !reply.is_ok()) {
            return Err(refused.refusal("list the folders"));
        }
        let listed = all_data(replies).filter_map(|data| match data {
            Data::Listed(listed) => Some(listed.clone()),
            _ => None,
        });
        let catalog = Arc::new(Catalog::new(capabilities.clone(), namespaces, listed.collect()));
        *self.catalog.lock() = Some(catalog.clone());
        self.indexes.lock().retain(|key, _| catalog.name_of(key).is_some());
        Ok(catalog)
    }

    pub(crate) async fn counted_folders(&self) -> Result<Vec<Folder>> {
        let known = self.known_catalog().await?;
        let at_once = known.capabilities.has("LIST-STATUS");
        let mut commands = vec![list(&known.capabilities, at_once)];
        if !at_once {
            commands.extend(known.folders.iter().filter_map(|f| known.name_of(&f.key)).map(status));
        }
        let (mut replies, _) = self.pool.tour(&commands, &[]).await?;
        let current = self.note_folders(&known.capabilities, known.namespaces.clone(), &replies)?;
        let unasked =
            current.folders.iter().filter(|f| !at_once && known.name_of(&f.key).is_none());
        let commands: Vec<_> =
            unasked.filter_map(|f| current.name_of(&f.key)).map(status).collect();
        replies.extend(self.pool.tour(&commands, &[]).await?.0);
        let counts = counts_in(&replies);
        let counted = current.folders.iter().map(|folder| {
            let counts = current.name_of(&folder.key).and_then(|name| counts.get(name)).copied();
            Folder { counts, ..folder.clone() }
        });
        Ok(counted.collect())
    }
}

/// The command that lists every folder.
pub(crate) fn list(capabilities: &Capabilities, with_counts: bool) -> Command<'static> {
    // Once there are options, special uses come only when asked for (RFC 6154, section 2).
    let uses =
        capabilities.has("SPECIAL-USE") && (with_counts || capabilities.has("LIST-EXTENDED"));
    let options = match (uses, with_counts) {
        (true, true) => format!(" RETURN (SPECIAL-USE STATUS {COUNTS})"),
        (false, true) => format!(" RETURN (STATUS {COUNTS})"),
        (true, false) => " RETURN (SPECIAL-USE)".into(),
        (false, false) => String::new(),
    };
    Command::new(format_args!(r#"LIST "" "*"{options}"#)).about(Topic::Folders)
}

pub(crate) fn status(folder: &str) -> Command<'static> {
    Command::new("STATUS ").string(folder).syntax(format_args!(" {COUNTS}")).about(Topic::Folders)
}

/// The counts in these replies, by the server's name for the folder.
pub(crate) fn counts_in(replies: &[Reply]) -> HashMap<&str, Counts> {
    let counts = all_data(replies).filter_map(|data| match data {
        Data::Counts(name, counts) => Some((name.as_str(), *counts)),
        _ => None,
    });
    counts.collect()
}

pub(crate) fn all_data(replies: &[Reply]) -> impl Iterator<Item = &Data> {
    replies.iter().flat_map(|reply| &reply.data)
}
