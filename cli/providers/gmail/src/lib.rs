//! Mail on the Gmail API: reading, organising and sending.
//!
//! This file maps the ports onto the modules. Read `labels` next, which turns labels into folders
//! and marks, and then `view`, through which every message is fetched at most once.

mod labels;
mod memory;
mod query;
mod read;
mod row;
mod search;
mod view;
mod watch;
mod write;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use corr_core::mail::ports::{
    Found, Freshness, MailReader, MailSender, MailWriter, MarkChange, Moved, Renamed, Search,
};
use corr_core::mail::{
    Content, Envelope, File, Folder, FolderKey, Locator, Marks, Refiling, Summary,
};
use corr_core::monitor::Arrivals;
use corr_core::route::Login;
use corr_core::{Result, WriteResult};
use corr_rest::mail::{each_of, latest_in};
use corr_rest::{Api, Call, Quota, google};
use parking_lot::Mutex;

use self::labels::Labels;
use self::memory::Memory;

const BASE: &str = "https://gmail.googleapis.com/gmail/v1/users/me";
/// What Google allows one person in a minute. Each call states its cost.
const UNITS: u32 = 6000;

/// One account. It connects when first used.
pub struct Gmail {
    api: Api,
    address: String,
    labels: Mutex<Option<Arc<Labels>>>,
    memory: tokio::sync::Mutex<Memory>,
}

impl Gmail {
    pub fn new(login: Login) -> Self {
        let (address, quota) = (login.user.clone(), Quota::new(UNITS, Duration::from_mins(1)));
        let api = Api::new(&google::DIALECT, BASE, login).with_batching(google::BATCHING);
        let (labels, memory) = Default::default();
        Self { api: api.with_quota(quota), address, labels, memory }
    }

    fn get(&self, segments: &[&str], cost: u32) -> Call {
        self.api.call("GET", segments).costing(cost)
    }
}

#[async_trait]
impl MailReader for Gmail {
    async fn folders(&self, freshness: Freshness) -> Result<Vec<Folder>> {
        Ok(match freshness {
            Freshness::Known => self.known_labels().await?.folders.clone(),
            Freshness::Current => self.current_labels().await?.folders.clone(),
            Freshness::Counted => self.counted_folders().await?,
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

    /// By arrival, which a move keeps. A moved message is found by its id instead.
    async fn last_added(&self, folder: &FolderKey, count: usize) -> Result<Vec<Summary>> {
        Ok(search::run(self, &latest_in(folder, count)).await?.messages)
    }

    fn items_survive_moves(&self) -> bool {
        true
    }

    fn spare_reads(&self) -> usize {
        30
    }
}

#[async_trait]
impl MailWriter for Gmail {
    async fn mark(&self, messages: &[Locator], change: &MarkChange) -> Vec<WriteResult<Marks>> {
        each_of(write::mark(self, messages, change).await, messages.len())
    }

    async fn move_to(&self, messages: &[Locator], folder: &FolderKey) -> Vec<WriteResult<Moved>> {
        each_of(write::move_to(self, messages, folder).await, messages.len())
    }

    async fn move_back(
        &self,
        messages: &[Locator],
        folder: &FolderKey,
        way: &Refiling,
    ) -> Vec<WriteResult<Moved>> {
        each_of(write::move_back(self, messages, folder, way).await, messages.len())
    }

    async fn delete(&self, messages: &[Locator]) -> Vec<WriteResult<Option<String>>> {
        each_of(write::delete(self, messages).await, messages.len())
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
impl MailSender for Gmail {
    async fn submit(&self, envelope: &Envelope, raw: &[u8]) -> WriteResult<()> {
        write::submit(self, envelope, raw).await
    }

    /// Sending has no sign-in of its own, and a grant that may only read is no fault.
    async fn check(&self) -> Result<()> {
        self.current_labels().await.map(drop)
    }

    fn files_own_copy(&self) -> bool {
        true
    }
}
