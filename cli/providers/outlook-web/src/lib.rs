//! Mail through the interface that Outlook Web's own page uses: reading, organising and sending.
//!
//! This file maps the ports onto the modules. Read `row` next, which says how a message is
//! spelled, and then `search`. A message gets another id when it moves.

mod folders;
mod read;
mod restriction;
mod row;
mod search;
mod watch;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use corr_core::mail::ports::{
    Found, Freshness, MailReader, MailSender, MailWriter, MarkChange, Moved, Renamed, Search,
};
use corr_core::mail::{Content, Envelope, File, Folder, FolderKey, Locator, Marks, Summary};
use corr_core::monitor::Arrivals;
use corr_core::route::Login;
use corr_core::{Result, WriteResult};
use corr_rest::mail::each_of;
use corr_rest::outlook::Outlook;
use parking_lot::Mutex;
use url::Url;

use self::folders::Tree;
use self::row::Known;

/// One account. It connects when first used.
pub struct OutlookMail {
    outlook: Outlook,
    tree: Mutex<Option<Arc<Tree>>>,
    /// The messages last seen. No listing has recipients, so this saves it a second round trip.
    known: Mutex<HashMap<String, Known>>,
}

impl OutlookMail {
    pub fn new(origin: &Url, login: Login) -> Self {
        let (tree, known) = Default::default();
        Self { outlook: Outlook::new(origin, login), tree, known }
    }
}

#[async_trait]
impl MailReader for OutlookMail {
    async fn folders(&self, freshness: Freshness) -> Result<Vec<Folder>> {
        let is_known = freshness == Freshness::Known;
        let tree = if is_known { self.known_tree().await } else { self.current_tree().await }?;
        Ok(if freshness == Freshness::Counted { &tree.counted } else { &tree.folders }.clone())
    }

    async fn search(&self, search: &Search) -> Result<Found> {
        search::run(self, search).await
    }

    async fn summaries(&self, messages: &[Locator]) -> Result<Vec<Result<Summary>>> {
        read::summaries(self, messages).await
    }

    async fn read(&self, messages: &[Locator]) -> Result<Vec<Result<Content>>> {
        read::contents(self, messages).await
    }

    async fn raw(&self, message: &Locator) -> Result<Vec<u8>> {
        read::raw(self, message).await
    }

    async fn attachment(&self, message: &Locator, part: &str) -> Result<File> {
        read::attachment(self, message, part).await
    }

    async fn last_added(&self, folder: &FolderKey, count: usize) -> Result<Vec<Summary>> {
        watch::last_added(self, folder, count).await
    }

    async fn arrivals(
        &self,
        folder: &FolderKey,
        token: Option<&str>,
        since: jiff::Timestamp,
    ) -> Result<Arrivals> {
        watch::arrivals(self, folder, token, since).await
    }

    async fn widens_readers(&self, from: &[Folder], to: &Folder) -> Result<bool> {
        folders::widens_readers(self, from, to).await
    }

    fn edits_drafts_in_place(&self) -> bool {
        true
    }
}

#[async_trait]
impl MailWriter for OutlookMail {
    async fn mark(&self, messages: &[Locator], change: &MarkChange) -> Vec<WriteResult<Marks>> {
        each_of(write::mark(self, messages, change).await, messages.len())
    }

    async fn move_to(&self, messages: &[Locator], folder: &FolderKey) -> Vec<WriteResult<Moved>> {
        write::move_to(self, messages, folder).await
    }

    async fn delete(&self, messages: &[Locator]) -> Vec<WriteResult<Option<String>>> {
        write::delete(self, messages).await
    }

    async fn add(&self, folder: &FolderKey, raw: &[u8], _: &Marks) -> WriteResult<Option<Locator>> {
        write::add_draft(self, folder, raw).await.map(Some)
    }

    async fn create_folder(&self, name: &str) -> WriteResult<Folder> {
        write::create_folder(self, name).await
    }

    async fn rename_folder(&self, folder: &FolderKey, name: &str) -> WriteResult<Renamed> {
        write::rename_folder(self, folder, name).await
    }

    async fn remove_empty_folder(&self, folder: &FolderKey) -> WriteResult<()> {
        write::remove_empty_folder(self, folder).await
    }
}

#[async_trait]
impl MailSender for OutlookMail {
    async fn submit(&self, envelope: &Envelope, raw: &[u8]) -> WriteResult<()> {
        write::submit(self, envelope, raw).await
    }

    /// Sending has no sign-in of its own.
    async fn check(&self) -> Result<()> {
        self.current_tree().await.map(drop)
    }

    fn files_own_copy(&self) -> bool {
        true
    }
}
