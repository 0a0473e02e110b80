//! The account's collections and the state of each, from one request for each home set.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use corr_core::collection::{Collection, CollectionKey, Kind, Listed};
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result, WriteError, WriteResult, limits};
use corr_objects::Object;
use futures_util::future::join_all;
use jiff::Timestamp;
use parking_lot::Mutex;
use url::Url;

use crate::discover::Site;
use crate::multistatus::{Multistatus, Resource, propfind};
use crate::{Dav, Service, href, sharing};

const COLLECTIONS: usize = 1000;
/// Whether a collection is shared decides about approval, so that is not believed for long.
const RECENT: Duration = Duration::from_secs(2);
const DESCRIPTION: &str = "D:resourcetype D:displayname C:supported-calendar-component-set C:schedule-default-calendar-URL";

#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) collection: Collection,
    /// With a final slash.
    pub(crate) url: Url,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) state: State,
    /// Its sync token. Radicale is not asked for one, which costs it more than a whole listing.
    pub(crate) token: Option<String>,
}

/// What the server says of a collection's content as a whole.
#[derive(Clone, Default)]
pub(crate) struct State {
    /// Its `getctag` and its sync token.
    tag: Option<String>,
    /// Radicale reads every item to compute a tag, but its `getlastmodified` covers the members too
    /// and takes a tenth of the time.
    modified: Option<Timestamp>,
    /// Whether that second had passed, after which any change shows in it (RFC 9110, section
    /// 8.8.2.2).
    is_settled: bool,
}

impl State {
    pub(crate) fn needs_tag(&self) -> bool {
        self.tag.is_some() && !self.is_settled
    }

    /// Whether the content is still the same in the state `now`.
    pub(crate) fn holds_in(&self, now: &Self) -> bool {
        self.modified == now.modified
            && match (&self.tag, &now.tag) {
                (Some(before), Some(now)) => before == now,
                _ => self.is_settled,
            }
    }
}

type Seen = Option<(SystemTime, Arc<[Place]>)>;

/// The collections as last seen, and when by the wall clock, which counts a machine's sleep.
#[derive(Default)]
pub(crate) struct Catalog(Mutex<Seen>);

impl Catalog {
    fn known(&self) -> Option<Arc<[Place]>> {
        Some(self.0.lock().clone()?.1)
    }

    pub(crate) fn recent(&self) -> Option<Arc<[Place]>> {
        let (seen, places) = self.0.lock().clone()?;
        seen.elapsed().is_ok_and(|age| age < RECENT).then_some(places)
    }
}

impl Dav {
    pub(crate) async fn place(&self, kind: Kind, key: &CollectionKey) -> Result<Place> {
        let find = |all: &[Place]| all.iter().find(|place| place.collection.key == *key).cloned();
        if let Some(place) = self.catalog.known().and_then(|all| find(&all)) {
            return Ok(place);
        }
        let Listed { items, mut gaps } = self.survey(false).await?;
        let gone = Error::new(Code::NotFound, format!("the {} is gone", kind.collection()));
        find(&items).ok_or_else(|| gaps.pop().unwrap_or(gone.hint("List them again.")))
    }

    /// A place that takes this kind. Google refuses a task with a bare 403, so the components are
    /// checked first (RFC 4791, section 5.2.3).
    pub(crate) async fn destination(&self, kind: Kind, key: &CollectionKey) -> WriteResult<Place> {
        let place = self.place(kind, key).await.map_err(WriteError::NotSent)?;
        if place.kinds.contains(&kind) {
            return Ok(place);
        }
        let message = format!("`{}` does not take {}s", place.collection.name, kind.item());
        let hint = format!("Choose another {}.", kind.collection());
        Err(WriteError::NotSent(Error::new(Code::Unsupported, message).hint(hint)))
    }

    /// A state on Radicale that a later survey can confirm. Only a collection that has just changed
    /// needs its tag for that.
    pub(crate) async fn sure_state(&self, place: &Place) -> State {
        let mut state = place.state.clone();
        if state.modified.is_some() && !state.is_settled && state.tag.is_none() {
            let own = self.resources(propfind(&place.url, "0", "CS:getctag")).await;
            state.tag = own.unwrap_or_default().first().and_then(tag);
        }
        state
    }

    /// The collections as they are now.
    pub(crate) async fn survey(&self, with_states: bool) -> Result<Listed<Place>> {
        let site = self.site().await?;
        let needs_tags = with_states && (!site.is_radicale || self.mirrors.needs_tags());
        let mut found = self.survey_roots(&site, needs_tags).await;
        // One broken file keeps Radicale from computing the tags of all collections.
        if needs_tags && found.as_ref().is_err_and(|error| error.code == Code::Provider) {
            found = self.survey_roots(&site, false).await;
        }
        match &found {
            Ok(found) => {
                *self.catalog.0.lock() = Some((SystemTime::now(), found.items.clone().into()));
            }
            // The account may have moved, so the next call starts from its URL.
            Err(error) if matches!(error.code, Code::NotFound | Code::Provider) => {
                *self.site.lock().await = None;
            }
            Err(_) => {}
        }
        found
    }

    async fn survey_roots(&self, site: &Site, with_tags: bool) -> Result<Listed<Place>> {
        let asked = site.roots.iter().map(|root| self.survey_root(site, root, with_tags));
        let mut found = Listed::default();
        for answer in join_all(asked).await {
            match answer {
                Ok(mut one) => {
                    found.items.append(&mut one.items);
                    found.gaps.append(&mut one.gaps);
                }
                Err(error) if site.roots.len() == 1 => return Err(error),
                Err(gap) => found.gaps.push(gap),
            }
        }
        limits::check("collections in one account", found.items.len(), COLLECTIONS)?;
        found.items.sort_by(|one, other| one.collection.key.cmp(&other.collection.key));
        found.items.dedup_by(|one, other| one.collection.key == other.collection.key);
        match found.gaps.first() {
            Some(error) if found.items.is_empty() => Err(error.clone()),
            _ => Ok(found),
        }
    }

    async fn survey_root(&self, site: &Site, root: &Url, with_tags: bool) -> Result<Listed<Place>> {
        let states = match (site.is_radicale, with_tags) {
            (true, true) => "D:getlastmodified CS:getctag",
            (true, false) => "D:getlastmodified",
            (false, true) => "CS:getctag D:sync-token",
            (false, false) => "",
        };
        let names = [DESCRIPTION, sharing::PROPERTIES, states].join(" ");
        let depth = if site.is_one_collection { "0" } else { "1" };
        let began = Timestamp::now();
        let response = self.client.read(propfind(root, depth, &names)).await?;
        // The earliest that the server's clock can have shown when it looked.
        let taken = Timestamp::now().duration_since(began);
        let looked = response.header("date").and_then(http_date);
        let looked = looked.and_then(|date| date.checked_sub(taken).ok()).map(|at| at.min(began));

        let resources = Multistatus::of(&response)?.resources;
        let default = resources.iter().find_map(|one| one.link("C:schedule-default-calendar-URL"));
        let mut found = Listed::default();
        for resource in resources {
            if resource.is(self.service.resource_type()) {
                let mut place = self.describe(site, &resource, looked);
                place.collection.is_default = match &default {
                    Some(default) => href::same(default, &place.url),
                    // Cyrus names none (RFC 6638, section 9.2), but delivers to this one.
                    None => href::last_segment(&place.url).eq_ignore_ascii_case("default"),
                };
                found.items.push(place);
            } else if !resource.found.has("D:resourcetype") && !resource.is_missing() {
                let name = href::last_segment(&resource.url);
                let gap =
                    Error::new(Code::Provider, format!("the server does not describe `{name}`"));
                found.gaps.push(gap.hint("Check that the account may read it."));
            }
        }
        Ok(found)
    }

    fn describe(&self, site: &Site, resource: &Resource, looked: Option<Timestamp>) -> Place {
        let found = &resource.found;
        let components = found.child("C:supported-calendar-component-set");
        // A calendar that names no components takes all.
        let takes = |kind: &Kind| {
            components.filter(|set| set.has("C:comp")).is_none_or(|set| {
                let mut names = set.all("C:comp").filter_map(|component| component.label.as_ref());
                names.any(|name| name.eq_ignore_ascii_case(Object::component(*kind)))
            })
        };
        let kinds = match self.service {
            Service::CalDav => [Kind::Event, Kind::Task].into_iter().filter(takes).collect(),
            Service::CardDav => vec![Kind::Contact],
        };
        let segment = href::last_segment(&resource.url);
        // Radicale calls a collection without a name by its whole path.
        let is_path = |name: &str| site.is_radicale && name.ends_with(&format!("/{segment}"));
        let name = found.text_of("D:displayname").filter(|name| !is_path(name));
        let collection = Collection {
            key: CollectionKey(href::canonical(&resource.url)),
            name: clean_line(name.unwrap_or(&segment)),
            writable: sharing::is_writable(resource),
            shared: sharing::is_shared(resource, site),
            is_default: false,
        };
        let modified = found.text_of("D:getlastmodified").filter(|_| site.is_radicale);
        let modified = modified.and_then(http_date);
        let end = modified.and_then(|time| time.checked_add(Duration::from_millis(1050)).ok());
        let is_settled = end.zip(looked).is_some_and(|(end, looked)| end < looked);
        let state = State { tag: tag(resource), modified, is_settled };
        let token = found.text_of("D:sync-token").map(str::to_owned);
        Place { collection, url: href::as_folder(resource.url.clone()), kinds, state, token }
    }
}

fn tag(resource: &Resource) -> Option<String> {
    let tags =
        ["CS:getctag", "D:sync-token"].map(|name| resource.found.text_of(name).unwrap_or(""));
    (tags != ["", ""]).then(|| tags.join("\n"))
}

fn http_date(text: &str) -> Option<Timestamp> {
    jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()
}
