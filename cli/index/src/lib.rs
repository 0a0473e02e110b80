//! An account's search index. It proves that a message cannot match, and never that it does, so
//! whatever is wrong with it costs only time.
//!
//! Start with [`Index::ruled_out`], which providers ask, and [`Source`], which they implement.
//! `grams` cuts text up, `sketch` makes a Bloom filter of a message, `segment` stores many of
//! those in a `sealed` file, and `build` keeps the segments in step with the mail.

mod build;
mod grams;
mod indexer;
mod key;
mod narrow;
mod sealed;
mod segment;
mod site;
mod sketch;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use corr_core::mail::FolderKey;
use corr_core::mail::ports::MailReader;
use corr_core::query::Filter;
use corr_core::route::SecretSource;
use corr_core::{Code, Error, Result, digest};
use tokio::sync::Mutex;

pub use crate::indexer::Indexer;
use crate::key::{Key, Manifest, Origin};
use crate::site::{Site, Stock};
pub use crate::sketch::{Sketch, Sketcher};

/// How long searches go without the index after its key could not be had.
const LOCKED_FOR: Duration = Duration::from_mins(5);

/// A provider whose mail can be indexed.
#[async_trait]
pub trait Source: MailReader {
    /// Here and in [`Self::sketch`], `Unsupported` says that its search cannot be predicted.
    async fn check(&self) -> Result<()>;
    async fn contents(&self, folder: &FolderKey) -> Result<Contents>;
    /// `messages` ascend. One that is left out stays a candidate, and is asked for again later.
    async fn sketch(
        &self,
        folder: &FolderKey,
        epoch: &str,
        messages: &[u64],
    ) -> Result<Vec<(u64, Sketch)>>;
}

pub struct Contents {
    /// For as long as this stays the same, a number stands for the same text, searched alike.
    pub epoch: String,
    pub messages: Vec<u64>,
}

/// The messages of a folder that cannot match.
pub struct RuledOut {
    /// It holds only while this is the folder's [`Contents::epoch`].
    pub epoch: String,
    /// In ascending order.
    pub messages: Vec<RangeInclusive<u64>>,
}

impl RuledOut {
    pub fn contains(&self, message: u64) -> bool {
        let after = self.messages.partition_point(|range| *range.start() <= message);
        self.messages[..after].last().is_some_and(|range| range.contains(&message))
    }
}

pub struct Index {
    site: Arc<Site>,
    place: String,
    secret: Option<Arc<dyn SecretSource>>,
    key: Mutex<Option<(Manifest, Instant, Result<Key>)>>,
    stock: Mutex<Option<Arc<Stock>>>,
}

impl Index {
    /// Touches nothing. `place` names the mailbox behind the account, and `secret` is what its
    /// secret command prints, if it has one.
    pub fn new(
        state: &Path,
        account_id: &str,
        place: String,
        secret: Option<Arc<dyn SecretSource>>,
    ) -> Self {
        let site = Site::at(state.join("indexes").join(digest::short_hash(16, [account_id])));
        Self { site, place, secret, key: Mutex::default(), stock: Mutex::default() }
    }

    /// Whether it is enabled, and the filter is of a kind that it can judge.
    pub fn may_narrow(&self, filter: &Filter) -> bool {
        narrow::can_judge(filter) && self.site.manifest().exists()
    }

    /// For each folder and its filter, what need not be searched, if the index can tell.
    pub async fn ruled_out(&self, plan: &[(&FolderKey, &Filter)]) -> Vec<Option<RuledOut>> {
        let narrowed = async {
            plan.iter().find(|(_, filter)| narrow::can_judge(filter))?;
            let stock = self.stock().await.ok()??;
            let plan: Vec<_> =
                plan.iter().map(|(key, filter)| (self.folder_id(key), (*filter).clone())).collect();
            let each =
                move || plan.iter().map(|(id, filter)| stock.ruled_out(id, filter)).collect();
            blocking(move || Ok(each())).await.ok()
        };
        narrowed.await.unwrap_or_else(|| plan.iter().map(|_| None).collect())
    }

    /// Pointing the account at another server must not make its sketches stand for other mail.
    fn folder_id(&self, folder: &FolderKey) -> String {
        digest::short_hash(26, [&self.place, &folder.0])
    }

    /// The segments as they are now. `None` if the index is off.
    async fn stock(&self) -> Result<Option<Arc<Stock>>> {
        let mut known = self.stock.lock().await;
        if let Some(stock) = known.as_ref().filter(|stock| stock.is_current()) {
            return Ok(Some(stock.clone()));
        }
        *known = None;
        let Some(manifest) = Manifest::read(&self.site)? else { return Ok(None) };
        let (key, site) = (self.key(manifest).await?, self.site.clone());
        *known = Some(Arc::new(blocking(move || Stock::read(site, key)).await?));
        Ok(known.clone())
    }

    async fn key(&self, manifest: Manifest) -> Result<Key> {
        let mut known = self.key.lock().await;
        // A key that is lost does not come back, and deriving it again would hold up a search.
        let is_lost = |error: &Error| error.code == Code::Conflict;
        if let Some((of, asked, key)) = &*known
            && *of == manifest
            && (key.as_ref().err().is_none_or(is_lost) || asked.elapsed() < LOCKED_FOR)
        {
            return key.clone();
        }
        let key = manifest.unlock(&self.site, self.secret.as_deref()).await;
        known.insert((manifest, Instant::now(), key)).2.clone()
    }

    /// Drops what is held in memory, so that the next use finds out how things stand.
    async fn forget(&self) {
        *self.key.lock().await = None;
        self.look_again().await;
    }

    /// The same, but keeps a key that was slow to derive.
    async fn look_again(&self) {
        self.key.lock().await.take_if(|(of, _, key)| of.key == Origin::Keyring || key.is_err());
        *self.stock.lock().await = None;
    }
}

/// Runs `work` where it holds up no other call.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|_| Error::new(Code::Internal, "work on the index stopped unexpectedly"))?
}
