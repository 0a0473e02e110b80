//! Calendars and tasks on a CalDAV server (RFC 4791), or contacts on a CardDAV server (RFC 6352).
//!
//! Read `list.rs` first: it asks once what has changed in the whole account, and fetches only that.

mod catalog;
mod discover;
mod fetch;
mod href;
mod list;
mod mirror;
mod multistatus;
mod query;
mod recent;
mod schedule;
mod service;
mod sharing;
mod sync;
mod write;
mod xml;

use std::sync::Arc;

use async_trait::async_trait;
use corr_core::collection::{Collection, CollectionKey, Freshness, Kind, Listed, Revision};
use corr_core::{Result, WriteError, WriteResult};
use corr_objects::{Changes, History, Object, Shelf, Shelved, Wanted};
use corr_transport::https::Client;
use tokio::sync::{Mutex, OnceCell};
use url::Url;

use crate::catalog::Catalog;
use crate::discover::Site;
use crate::mirror::Mirrors;
use crate::recent::Recent;
pub use crate::service::Service;

pub struct Dav {
    client: Client,
    service: Service,
    /// As the account's settings have it.
    url: Url,
    site: Mutex<Option<Arc<Site>>>,
    schedules: OnceCell<bool>,
    own_addresses: OnceCell<Vec<String>>,
    catalog: Catalog,
    mirrors: Mirrors,
    recent: Recent,
    history: History,
}

impl Dav {
    /// `url` names a host, a principal, a home set or one collection. Nothing is asked yet.
    pub fn new(client: Client, service: Service, url: Url) -> Self {
        Self {
            client,
            service,
            url,
            site: Mutex::default(),
            schedules: OnceCell::new(),
            own_addresses: OnceCell::new(),
            catalog: Catalog::default(),
            mirrors: Mirrors::default(),
            recent: Recent::default(),
            history: History::default(),
        }
    }
}

#[async_trait]
impl Shelf for Dav {
    async fn collections(&self, kind: Kind, freshness: Freshness) -> Result<Vec<Collection>> {
        let places = match self.catalog.recent().filter(|_| freshness == Freshness::Known) {
            Some(places) => places,
            None => self.survey(false).await?.items.into(),
        };
        let places = places.iter().filter(|place| place.kinds.contains(&kind));
        Ok(places.map(|place| place.collection.clone()).collect())
    }

    async fn list(&self, kind: Kind, wanted: &Wanted) -> Result<Listed<Shelved>> {
        self.list_everywhere(kind, wanted).await
    }

    async fn get(&self, kind: Kind, place: &CollectionKey, item: &str) -> Result<Arc<Object>> {
        self.fetch_one(kind, &self.place(kind, place).await?, item).await
    }

    fn recall(
        &self,
        place: &CollectionKey,
        item: &str,
        revision: &Revision,
    ) -> Option<Arc<Object>> {
        self.recent.get(place, item, revision)
    }

    async fn changes(
        &self,
        kind: Kind,
        place: &CollectionKey,
        token: Option<&str>,
    ) -> Result<Changes> {
        self.changes_since(kind, &self.place(kind, place).await?, token).await
    }

    async fn schedules(&self) -> Result<bool> {
        self.schedules.get_or_try_init(|| self.ask_if_it_schedules()).await.copied()
    }

    async fn own_addresses(&self) -> Result<Vec<String>> {
        self.own_addresses.get_or_try_init(|| self.ask_own_addresses()).await.cloned()
    }

    async fn ask_busy(&self, request: &str) -> Result<Vec<(String, Result<Vec<u8>>)>> {
        self.post_busy_request(request).await
    }

    async fn add(
        &self,
        kind: Kind,
        place: &CollectionKey,
        uid: &str,
        bytes: Vec<u8>,
    ) -> WriteResult<Arc<Object>> {
        let place = self.destination(kind, place).await?;
        self.put(kind, &place, &Object::name_for(kind, uid), None, bytes).await
    }

    async fn replace(
        &self,
        kind: Kind,
        place: &CollectionKey,
        old: &Object,
        bytes: Vec<u8>,
    ) -> WriteResult<Arc<Object>> {
        let place = self.place(kind, place).await.map_err(WriteError::NotSent)?;
        self.put(kind, &place, &old.item, Some(old), bytes).await
    }

    async fn remove(&self, kind: Kind, place: &CollectionKey, old: &Object) -> WriteResult<()> {
        let place = self.place(kind, place).await.map_err(WriteError::NotSent)?;
        self.delete(kind, &place, old).await
    }

    async fn relocate(
        &self,
        kind: Kind,
        from: &CollectionKey,
        old: &Object,
        to: &CollectionKey,
    ) -> WriteResult<Arc<Object>> {
        let from = self.place(kind, from).await.map_err(WriteError::NotSent)?;
        self.move_to(kind, &from, old, &self.destination(kind, to).await?).await
    }

    async fn create_collection(&self, kind: Kind, name: &str) -> WriteResult<Collection> {
        self.make_collection(kind, name).await
    }
}
