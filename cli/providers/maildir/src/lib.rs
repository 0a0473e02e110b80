//! Mail in a local Maildir, shared safely with the programs that fill it.
//!
//! This file hands each call of the mail ports to a blocking thread. Read `store.rs` first: it
//! finds a message's file whatever it is called by now.

mod disk;
mod entry;
mod folders;
mod keywords;
mod listing;
mod message;
mod name;
mod order;
mod read;
mod search;
mod sieve;
mod sketching;
mod spelling;
mod store;
mod traces;
mod tree;
mod watch;
mod write;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use corr_core::mail::ports::{
    Found, Freshness, MailReader, MailWriter, MarkChange, Moved, Renamed, Search,
};
use corr_core::mail::{Content, File, Folder, FolderKey, Locator, Marks, Summary};
use corr_core::monitor::{Arrivals, Ring};
use corr_core::query::Filter;
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_index::Index;

pub use crate::keywords::Keywords;
use crate::search::Verdicts;
pub use crate::sieve::{Skimmer, widened};
use crate::store::Store;
pub use crate::tree::{folder_name, is_bookkeeping};

pub struct Maildir {
    store: Arc<Store>,
    index: Option<Arc<Index>>,
}

impl Maildir {
    /// Touches nothing on the disk: a `root` that is no Maildir fails each call instead.
    pub fn new(root: PathBuf) -> Self {
        Self { store: Arc::new(Store::new(root)), index: None }
    }

    /// Searches skip what the index rules out, whenever it is enabled.
    pub fn with_index(self, index: Option<Arc<Index>>) -> Self {
        Self { index, ..self }
    }

    async fn ruled_out(&self, filter: &Filter) -> Result<Verdicts> {
        let Some(index) = self.index.as_ref().filter(|index| index.may_narrow(filter)) else {
            return Ok(Verdicts::new());
        };
        let folders = self.run(Store::tree).await??.folders;
        let plan = filter.per_folder(&folders);
        let asked: Vec<_> = plan.iter().map(|(folder, filter)| (&folder.key, filter)).collect();
        let answers = index.ruled_out(&asked).await;
        let verdicts = plan.into_iter().zip(answers).filter_map(|((folder, filter), answer)| {
            Some((folder.key.clone(), (filter, answer.filter(|it| it.epoch == sketching::EPOCH)?)))
        });
        Ok(verdicts.collect())
    }

    /// Fails only if `work` panics or the runtime shuts down.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> T + Send + 'static,
    ) -> Result<T> {
        let store = self.store.clone();
        let done = tokio::task::spawn_blocking(move || work(&store)).await;
        done.map_err(|_| Error::new(Code::Internal, "work on the Maildir stopped unexpectedly"))
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> WriteResult<T> + Send + 'static,
    ) -> WriteResult<T> {
        self.run(work).await.map_err(WriteError::Unknown)?
    }

    async fn write_each<T: Send + 'static>(
        &self,
        messages: &[Locator],
        work: impl FnOnce(&Store, &[Locator]) -> Result<Vec<Result<T>>> + Send + 'static,
    ) -> Vec<WriteResult<T>> {
        let owned = messages.to_vec();
        match self.write(move |store| work(store, &owned).map_err(WriteError::Rejected)).await {
            Ok(results) => results.into_iter().map(|r| r.map_err(WriteError::Rejected)).collect(),
            Err(error) => messages.iter().map(|_| Err(error.clone())).collect(),
        }
    }
}

/// Ends a search on its thread when the caller stops waiting for it.
#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[async_trait]
impl MailReader for Maildir {
    async fn folders(&self, freshness: Freshness) -> Result<Vec<Folder>> {
        self.run(move |store| store.folders(freshness)).await?
    }

    async fn search(&self, search: &Search) -> Result<Found> {
        let guard = CancelOnDrop::default();
        let (search, cancelled) = (search.clone(), guard.0.clone());
        let verdicts = self.ruled_out(&search.filter).await?;
        self.run(move |store| store.search(&search, &verdicts, &cancelled)).await?
    }

    async fn summaries(&self, messages: &[Locator]) -> Result<Vec<Result<Summary>>> {
        let messages = messages.to_vec();
        self.run(move |store| store.read(&messages, message::summary)).await?
    }

    async fn read(&self, messages: &[Locator]) -> Result<Vec<Result<Content>>> {
        let messages = messages.to_vec();
        self.run(move |store| store.read(&messages, message::content)).await?
    }

    async fn raw(&self, message: &Locator) -> Result<Vec<u8>> {
        let message = message.clone();
        self.run(move |store| store.read_one(message, message::raw)).await?
    }

    async fn attachment(&self, message: &Locator, part: &str) -> Result<File> {
        let (message, part) = (message.clone(), part.to_owned());
        self.run(move |store| store.read_one(message, |one| message::attachment(one, &part)))
            .await?
    }

    async fn arrivals(
        &self,
        folder: &FolderKey,
        token: Option<&str>,
        _: jiff::Timestamp,
    ) -> Result<Arrivals> {
        let (folder, token) = (folder.clone(), token.map(str::to_owned));
        self.run(move |store| store.arrivals(&folder, token.as_deref())).await?
    }

    async fn listen(&self, folder: &FolderKey, ring: Ring<'_>) -> Result<()> {
        watch::listen(self, folder.clone(), ring).await
    }

    async fn last_added(&self, folder: &FolderKey, count: usize) -> Result<Vec<Summary>> {
        let folder = folder.clone();
        self.run(move |store| store.last_added(&folder, count)).await?
    }
}

#[async_trait]
impl MailWriter for Maildir {
    async fn mark(&self, messages: &[Locator], change: &MarkChange) -> Vec<WriteResult<Marks>> {
        let change = change.clone();
        self.write_each(messages, move |store, messages| store.mark(messages, &change)).await
    }

    async fn move_to(&self, messages: &[Locator], folder: &FolderKey) -> Vec<WriteResult<Moved>> {
        let folder = folder.clone();
        self.write_each(messages, move |store, messages| store.move_to(messages, &folder)).await
    }

    async fn delete(&self, messages: &[Locator]) -> Vec<WriteResult<Option<String>>> {
        self.write_each(messages, Store::delete).await
    }

    async fn add(
        &self,
        folder: &FolderKey,
        raw: &[u8],
        marks: &Marks,
    ) -> WriteResult<Option<Locator>> {
        let (folder, raw, marks) = (folder.clone(), raw.to_vec(), marks.clone());
        self.write(move |store| store.add(&folder, &raw, &marks).map(Some)).await
    }

    async fn create_folder(&self, name: &str) -> WriteResult<Folder> {
        let name = name.to_owned();
        self.write(move |store| folders::create(&store.root, &name)).await
    }

    async fn rename_folder(&self, folder: &FolderKey, name: &str) -> WriteResult<Renamed> {
        let (folder, name) = (folder.clone(), name.to_owned());
        self.write(move |store| folders::rename(&store.root, &folder, &name)).await
    }

    async fn remove_empty_folder(&self, folder: &FolderKey) -> WriteResult<()> {
        let folder = folder.clone();
        self.write(move |store| {
            folders::remove_empty(&store.root, &folder).map_err(WriteError::Rejected)
        })
        .await
    }
}
