//! Listings. One request tells which collections have changed, and only those are asked further.
//!
//! Each collection is kept in step as a whole, because servers' time filters miss occurrences: see
//! `query.rs`. Objects are fetched whole and expanded by the caller, since some Radicale releases
//! ignore changed occurrences in `expand` (RFC 4791, section 9.6.5).

use std::collections::BTreeMap;
use std::sync::Arc;

use corr_core::collection::{Kind, Listed};
use corr_core::{Code, Error, Result, limits};
use corr_objects::{Object, Shelved, Wanted};
use futures_util::{StreamExt, stream};

use crate::Dav;
use crate::catalog::{Place, State};
use crate::fetch::{BATCH, item_of, revision};
use crate::mirror::{Entry, Known, Mirror};
use crate::multistatus::{Resource, propfind};
use crate::query::query;

/// Radicale serves eight connections at once, and the person's other devices need some too.
const AT_ONCE_ON_RADICALE: usize = 3;
const AT_ONCE: usize = 6;

impl Dav {
    pub(crate) async fn list_everywhere(
        &self,
        kind: Kind,
        wanted: &Wanted,
    ) -> Result<Listed<Shelved>> {
        let Listed { items: mut places, mut gaps } = self.survey(true).await?;
        self.mirrors.review(&places);
        places.retain(|place| place.kinds.contains(&kind));
        let wanted = match (wanted, kind) {
            (Wanted::Between(_), Kind::Task) | (_, Kind::Contact) => &Wanted::All,
            _ => wanted,
        };
        let at_once = if self.site().await?.is_radicale { AT_ONCE_ON_RADICALE } else { AT_ONCE };
        let asked = places.iter().map(|place| Box::pin(self.list_in(kind, place, wanted)));
        let asked: Vec<_> = asked.collect();
        let answers: Vec<_> = stream::iter(asked).buffered(at_once).collect().await;
        self.mirrors.trim();
        let mut items = Vec::new();
        for (Place { collection, .. }, answer) in places.into_iter().zip(answers) {
            let named =
                |gap: Error| Error { message: format!("`{}`: {gap}", collection.name), ..gap };
            match answer {
                Ok(found) => {
                    gaps.extend(found.gaps.into_iter().map(named));
                    items.push(Shelved { collection, objects: found.items });
                }
                Err(gap) => gaps.push(named(gap)),
            }
        }
        Ok(Listed { items, gaps })
    }

    /// What has been fetched stays when the caller gives up, so that the next call gets further.
    pub(crate) async fn list_in(
        &self,
        kind: Kind,
        place: &Place,
        wanted: &Wanted,
    ) -> Result<Listed<Arc<Object>>> {
        let slot = self.mirrors.slot(place, kind);
        let mirror = &mut *slot.open().await;
        let is_radicale = self.site().await?.is_radicale;
        let mut gaps = Vec::new();
        if !mirror.state.holds_in(&place.state) {
            mirror.state = State::default();
            let state =
                if is_radicale { self.sure_state(place).await } else { place.state.clone() };
            if self.catch_up(kind, place, mirror, is_radicale).await? {
                mirror.state = state;
            } else {
                gaps.push(cut_short());
            }
        }
        let mut missing = mirror.missing(wanted);
        // Radicale takes longer to filter its items than to send them all.
        if missing.len() > BATCH && !is_radicale {
            self.sift(kind, place, wanted, mirror, &mut missing).await;
        }
        let keep = |object: Arc<Object>| {
            if let Some(entry) = mirror.entries.get_mut(&object.item) {
                entry.hold(kind, object);
            }
        };
        gaps.extend(self.fetch_all(place, &missing, keep).await?);
        Ok(Listed { items: mirror.objects(wanted), gaps })
    }

    /// Brings the names and ETags up to date, and says whether the server has given them all.
    async fn catch_up(
        &self,
        kind: Kind,
        place: &Place,
        mirror: &mut Mirror,
        is_radicale: bool,
    ) -> Result<bool> {
        let with_data = ["D:getetag ", self.service.data()].concat();
        if let Some(token) = &mirror.token
            && let Some((changed, next)) =
                unless_refused(self.changed_since(place, token, &with_data).await)?.flatten()
            // A new state without a change may be that of a new collection at the old URL.
            && !changed.is_empty()
        {
            for (item, resource) in changed {
                let old = mirror.entries.remove(&item);
                if !resource.is_missing() {
                    let entry = self.entry(kind, place, &item, resource, old);
                    mirror.entries.insert(item, entry);
                }
            }
            limits::check("objects in one collection", mirror.entries.len(), Object::COUNT)?;
            mirror.token = Some(next);
            return Ok(true);
        }
        let is_first = !std::mem::replace(&mut mirror.was_tried, true);
        let names = if is_first && is_radicale { &with_data } else { "D:getetag" };
        let queried = match kind {
            Kind::Contact => None,
            _ => unless_refused(self.resources(query(place, kind, "", names)).await)?,
        };
        let resources = match queried.filter(|resources| !is_cut(resources)) {
            Some(resources) => resources,
            None => self.resources(propfind(&place.url, "1", "D:getetag")).await?,
        };
        limits::check("objects in one collection", resources.len(), Object::COUNT)?;
        let (is_whole, mut entries) = (!is_cut(&resources), BTreeMap::new());
        for resource in resources.into_iter().filter(|resource| !resource.is_missing()) {
            if let Some(item) = item_of(place, &resource) {
                let entry = self.entry(kind, place, &item, resource, mirror.entries.remove(&item));
                entries.insert(item, entry);
            }
        }
        mirror.entries = entries;
        mirror.token = place.token.clone().filter(|_| is_whole);
        Ok(is_whole)
    }

    fn entry(
        &self,
        kind: Kind,
        place: &Place,
        item: &str,
        resource: Resource,
        old: Option<Entry>,
    ) -> Entry {
        let revision = revision(resource.found.text_of("D:getetag"));
        old.filter(|old| old.revision == revision && !revision.0.is_empty()).unwrap_or_else(|| {
            let path = resource.url.path().to_owned();
            let recent = || self.recent.get(&place.collection.key, item, &revision);
            let object = self.object(item, resource).ok().or_else(recent);
            let mut entry = Entry { path, revision, object: None, known: Known::Nothing };
            if let Some(object) = object {
                entry.hold(kind, object);
            }
            entry
        })
    }
}

/// `None` where the server cannot answer this question, but perhaps a plainer one.
fn unless_refused<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if matches!(error.code, Code::Provider | Code::Limit | Code::Conflict) => {
            Ok(None)
        }
        answer => answer.map(Some),
    }
}

pub(crate) fn is_cut(resources: &[Resource]) -> bool {
    resources.iter().any(|resource| resource.status == Some(507))
}

fn cut_short() -> Error {
    Error::new(Code::Limit, "the server lists only some of the items")
        .hint("Move old ones to another collection in the provider's own program.")
}
