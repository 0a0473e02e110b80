//! Mail on Microsoft Graph, for work and personal accounts: reading, organising and sending.
//!
//! This file maps the ports onto the modules. Read `row` next, which says how a message is
//! spelled, and then `search`. Every id is an immutable one, so a message keeps it when it moves.

mod folders;
mod query;
mod read;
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
use corr_core::{Result, WriteResult};
use corr_rest::mail::{each_of, latest_in};
use corr_rest::{Api, Call, graph};
use parking_lot::Mutex;

use self::folders::Tree;
use self::row::State;

/// One account. It connects when first used.
pub struct GraphMail {
    api: Arc<Api>,
    uploads: Api,
    tree: Mutex<Option<Arc<Tree>>>,
    /// The messages last seen. It saves a look where Graph itself checks the version.
    states: Mutex<HashMap<String, State>>,
}

impl GraphMail {
    /// `api` is the account's [`graph::api`].
    pub fn new(api: Arc<Api>) -> Self {
        let (tree, states) = Default::default();
        Self { api, uploads: graph::uploads(), tree, states }
    }

    fn call(&self, method: &'static str, segments: &[&str]) -> Call {
        self.api.call(method, &[&["me"], segments].concat())
    }
}

#[async_trait]
impl MailReader for GraphMail {
    async fn folders(&self, freshness: Freshness) -> Result<Vec<Folder>> {
        Ok(match freshness {
            Freshness::Known => self.known_tree().await?.folders.clone(),
            Freshness::Current => self.current_tree().await?.folders.clone(),
            Freshness::Counted => self.current_tree().await?.counted.clone(),
        })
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

    /// By date, which a move keeps. A moved message is found by its id instead.
    async fn last_added(&self, folder: &FolderKey, count: usize) -> Result<Vec<Summary>> {
        Ok(search::run(self, &latest_in(folder, count)).await?.messages)
    }

    fn items_survive_moves(&self) -> bool {
        true
    }

    fn edits_drafts_in_place(&self) -> bool {
        true
    }
}

#[async_trait]
impl MailWriter for GraphMail {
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
        write::add(self, folder, raw).await.map(Some)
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
impl MailSender for GraphMail {
    async fn submit(&self, envelope: &Envelope, raw: &[u8]) -> WriteResult<()> {
        write::submit(self, envelope, raw).await
    }

    /// Sending has no sign-in of its own, and a grant that may only read is no fault.
    async fn check(&self) -> Result<()> {
        self.current_tree().await.map(drop)
    }

    fn files_own_copy(&self) -> bool {
        true
    }
}
