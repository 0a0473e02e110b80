//! Mail on an IMAP server, in as few round trips as the protocol allows.
//!
//! Start with [`Imap`], which implements the mail ports. `search`, `read` and `write` say what to
//! ask, `session` carries it over warm connections, and `protocol` is the wire format.

mod catalog;
mod folders;
mod message;
mod protocol;
mod read;
mod search;
mod session;
mod sharing;
mod sketching;
mod watch;
mod write;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use async_trait::async_trait;
use corr_core::mail::ports::{
    Found, Freshness, MailReader, MailWriter, MarkChange, Moved, Renamed, Search,
};
use corr_core::mail::{Content, File, Folder, FolderKey, Locator, Marks, Summary};
use corr_core::monitor::{Arrivals, Ring};
use corr_core::route::Login;
use corr_core::{Result, WriteResult};
use corr_transport::Endpoint;
use parking_lot::Mutex;

use crate::catalog::Catalog;
use crate::search::Index;
use crate::session::Pool;

/// One account's mailbox. It keeps folder names, UIDs and dates in memory, and no other content.
pub struct Imap {
    pool: Pool,
    catalog: Mutex<Option<Arc<Catalog>>>,
    indexes: Mutex<HashMap<FolderKey, Index>>,
    search_index: Option<Arc<corr_index::Index>>,
    /// Whether the server has refused to search for text outside ASCII.
    searches_ascii_only: AtomicBool,
    /// Whether the server has answered a MOVE with COPYUID, so that its silence means "not moved".
    reports_moves: AtomicBool,
}

impl Imap {
    /// Connects only when first used.
    pub fn new(endpoint: Endpoint, login: Login) -> Self {
        Self {
            pool: Pool::new(endpoint, login),
            catalog: Mutex::default(),
            indexes: Mutex::default(),
            search_index: None,
            searches_ascii_only: AtomicBool::default(),
            reports_moves: AtomicBool::default(),
        }
    }

    /// Searches skip what the index rules out, whenever it is enabled.
    pub fn with_index(self, index: Option<Arc<corr_index::Index>>) -> Self {
        Self { search_index: index, ..self }
    }
}

#[async_trait]
impl MailReader for Imap {
    async fn folders(&self, freshness: Freshness) -> Result<Vec<Folder>> {
        match freshness {
            Freshness::Known => Ok(self.known_catalog().await?.folders.clone()),
            Freshness::Current => Ok(self.current_catalog().await?.folders.clone()),
            Freshness::Counted => self.counted_folders().await,
        }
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

    async fn listen(&self, folder: &FolderKey, ring: Ring<'_>) -> Result<()> {
        watch::listen(self, folder, ring).await
    }

    async fn last_added(&self, folder: &FolderKey, count: usize) -> Result<Vec<Summary>> {
        read::last_added(self, folder, count).await
    }
}

#[async_trait]
impl MailWriter for Imap {
    async fn get_ready(&self) -> Result<()> {
        self.pool.ready_for_write().await
    }

    async fn mark(&self, messages: &[Locator], change: &MarkChange) -> Vec<WriteResult<Marks>> {
        write::mark(self, messages, change).await
    }

    async fn move_to(&self, messages: &[Locator], folder: &FolderKey) -> Vec<WriteResult<Moved>> {
        write::move_to(self, messages, folder).await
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
        write::add(self, folder, raw, marks).await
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
