//! Mail on JMAP (RFC 8620 and RFC 8621): reading, organising and sending.
//!
//! This file maps the ports onto the modules. Read `api` next, which makes every call, and then
//! `search`. Headers and text are decoded here, so that a message reads as on any other provider.

mod api;
mod email;
mod mailboxes;
mod read;
mod recent;
mod refusal;
mod search;
mod session;
mod sharing;
mod watch;
mod write;

use std::sync::Arc;

use async_trait::async_trait;
use corr_core::mail::ports::{
    Found, Freshness, MailReader, MailSender, MailWriter, MarkChange, Moved, Renamed, Search,
};
use corr_core::mail::{
    Content, Envelope, File, Folder, FolderKey, Locator, Marks, Refiling, Summary,
};
use corr_core::monitor::{Arrivals, Ring};
use corr_core::route::{Login, Trust};
use corr_core::{Result, WriteResult};
use parking_lot::Mutex;
use url::Url;

use self::api::Api;
use self::mailboxes::Mailboxes;
use self::recent::Recent;

/// One account. It connects when first used.
pub struct Jmap {
    api: Api,
    mailboxes: Mutex<Option<Arc<Mailboxes>>>,
    searches: search::Memory,
    recent: Recent,
    files_own_copy: bool,
}

impl Jmap {
    /// `url` is the session's, or just its host. Unless it `files_own_copy`, a send leaves nothing
    /// in the account.
    pub fn new(url: &Url, trust: Result<Trust>, login: Login, files_own_copy: bool) -> Self {
        let (mailboxes, searches, recent) = Default::default();
        Self { api: Api::new(url, trust, login), mailboxes, searches, recent, files_own_copy }
    }
}

#[async_trait]
impl MailReader for Jmap {
    async fn folders(&self, freshness: Freshness) -> Result<Vec<Folder>> {
        Ok(match freshness {
            Freshness::Known => self.known_mailboxes().await?.folders.clone(),
            Freshness::Current => self.current_mailboxes().await?.folders.clone(),
            Freshness::Counted => self.counted_folders().await?,
        })
    }

    async fn widens_readers(&self, from: &[Folder], to: &Folder) -> Result<bool> {
        sharing::widens_readers(self, from, to).await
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

    async fn arrivals(
        &self,
        folder: &FolderKey,
        token: Option<&str>,
        since: jiff::Timestamp,
    ) -> Result<Arrivals> {
        watch::arrivals(self, folder, token, since).await
    }

    async fn listen(&self, _: &FolderKey, ring: Ring<'_>) -> Result<()> {
        self.api.listen(ring).await
    }

    async fn last_added(&self, folder: &FolderKey, count: usize) -> Result<Vec<Summary>> {
        read::last_added(self, folder, count).await
    }

    fn items_survive_moves(&self) -> bool {
        true
    }
}

#[async_trait]
impl MailWriter for Jmap {
    async fn mark(&self, messages: &[Locator], change: &MarkChange) -> Vec<WriteResult<Marks>> {
        write::mark(self, messages, change).await
    }

    async fn move_to(&self, messages: &[Locator], folder: &FolderKey) -> Vec<WriteResult<Moved>> {
        write::move_to(self, messages, folder, None).await
    }

    async fn move_back(
        &self,
        messages: &[Locator],
        folder: &FolderKey,
        way: &Refiling,
    ) -> Vec<WriteResult<Moved>> {
        write::move_to(self, messages, folder, Some(way)).await
    }

    async fn delete(&self, messages: &[Locator]) -> Vec<WriteResult<Option<String>>> {
        write::delete(self, messages).await
    }

    async fn add(
        &self,
        folder: &FolderKey,
        raw: &[u8],
        marks: &Marks,
    ) -> WriteResult<Option<Locator>> {
        write::add(self, folder, raw, marks).await.map(Some)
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
impl MailSender for Jmap {
    async fn submit(&self, envelope: &Envelope, raw: &[u8]) -> WriteResult<()> {
        write::submit(self, envelope, raw).await
    }

    /// Sending has no sign-in of its own, and a token that may only read is no fault.
    async fn check(&self) -> Result<()> {
        self.api.session().await.map(drop)
    }

    fn files_own_copy(&self) -> bool {
        self.files_own_copy
    }
}
