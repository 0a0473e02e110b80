//! What is known of each collection's objects, in memory only. It is served again only while the
//! server reports the state in which it was listed, and an object only while it has the same ETag.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use corr_core::collection::{CollectionKey, Kind, Revision};
use corr_objects::{Object, Wanted};
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::catalog::{Place, State};
use crate::fetch::{Link, is_other_kind};

/// How many bytes of objects an account keeps. Of the rest it keeps the names, ETags and times.
const BYTES: usize = 32 << 20;

pub(crate) struct Entry {
    /// As the server spells it.
    pub(crate) path: String,
    pub(crate) revision: Revision,
    /// `None` until it is fetched, and once its memory has been given back.
    pub(crate) object: Option<Arc<Object>>,
    pub(crate) known: Known,
}

/// What tells, without its bytes, that an object is not wanted.
pub(crate) enum Known {
    Nothing,
    OtherKind,
    /// Its [`Object::extent`].
    Within(Range<Timestamp>),
    /// It does not recur, and the server says that it lies outside this span.
    Outside(Range<Timestamp>),
}

impl Entry {
    pub(crate) fn hold(&mut self, kind: Kind, object: Arc<Object>) {
        if self.revision != object.revision {
            (self.revision, self.known) = (object.revision.clone(), Known::Nothing);
        }
        if is_other_kind(kind, &object) {
            self.known = Known::OtherKind;
        } else {
            self.object = Some(object);
        }
    }

    pub(crate) fn is_wanted(&self, wanted: &Wanted) -> bool {
        match (&self.known, wanted) {
            (Known::OtherKind, _) => false,
            (Known::Within(extent), Wanted::Between(span)) => {
                extent.start <= span.end && span.start <= extent.end
            }
            (Known::Outside(wide), Wanted::Between(span)) => {
                span.start < wide.start || wide.end < span.end
            }
            _ => true,
        }
    }
}

/// The objects of one kind in one collection, by their names.
#[derive(Default)]
pub(crate) struct Mirror {
    /// Taken before the listing, so that a change in between makes it stale.
    pub(crate) state: State,
    /// From which the server can tell what has changed since.
    pub(crate) token: Option<String>,
    /// Whether a listing was ever begun.
    pub(crate) was_tried: bool,
    pub(crate) entries: BTreeMap<String, Entry>,
}

impl Mirror {
    /// The wanted objects that are not at hand.
    pub(crate) fn missing(&self, wanted: &Wanted) -> Vec<Link> {
        let missing =
            self.entries.iter().filter(|(_, e)| e.object.is_none() && e.is_wanted(wanted));
        missing.map(|(item, entry)| Link { item: item.clone(), path: entry.path.clone() }).collect()
    }

    pub(crate) fn objects(&self, wanted: &Wanted) -> Vec<Arc<Object>> {
        let entries = self.entries.values().filter(|entry| entry.is_wanted(wanted));
        entries.filter_map(|entry| entry.object.clone()).collect()
    }

    /// Notes the times that readers have found, which outlast the bytes.
    fn learn(&mut self) {
        for entry in self.entries.values_mut() {
            if let Some(extent) = entry.object.as_ref().and_then(|object| object.extent.get()) {
                entry.known = Known::Within(extent.clone());
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Slot {
    mirror: tokio::sync::Mutex<Mirror>,
    is_doubted: AtomicBool,
}

impl Slot {
    /// Listings of one collection take turns, so the second finds what the first has fetched.
    pub(crate) async fn open(&self) -> tokio::sync::MutexGuard<'_, Mirror> {
        let mut mirror = self.mirror.lock().await;
        if self.is_doubted.swap(false, SeqCst) {
            mirror.state = State::default();
        }
        mirror.learn();
        mirror
    }
}

type Slots = BTreeMap<(CollectionKey, usize), Arc<Slot>>;

/// Housekeeping passes over a mirror that is in use.
#[derive(Default)]
pub(crate) struct Mirrors(Mutex<Slots>);

impl Mirrors {
    pub(crate) fn slot(&self, place: &Place, kind: Kind) -> Arc<Slot> {
        self.0.lock().entry((place.collection.key.clone(), kind as usize)).or_default().clone()
    }

    /// Forgets the collections that have gone, and gives what is unchanged the present state, which
    /// may be cheaper to confirm next time. `places` are in the order of their keys.
    pub(crate) fn review(&self, places: &[Place]) {
        self.0.lock().retain(|(key, _), slot| {
            let index = places.binary_search_by(|place| place.collection.key.cmp(key));
            if let (Ok(index), Ok(mut mirror)) = (index, slot.mirror.try_lock()) {
                let now = &places[index].state;
                mirror.state =
                    if mirror.state.holds_in(now) { now.clone() } else { <_>::default() };
            }
            index.is_ok()
        });
    }

    /// Whether anything can be confirmed by a tag alone.
    pub(crate) fn needs_tags(&self) -> bool {
        let slots = self.0.lock();
        let mut sure = slots.values().filter(|slot| !slot.is_doubted.load(SeqCst));
        sure.any(|slot| slot.mirror.try_lock().is_ok_and(|mirror| mirror.state.needs_tag()))
    }

    /// After a write of our own, since a server of many machines may be slow to show it in a tag.
    pub(crate) fn doubt(&self, place: &Place) {
        for (_, slot) in self.0.lock().iter().filter(|((key, _), _)| *key == place.collection.key) {
            slot.is_doubted.store(true, SeqCst);
        }
    }

    /// Keeps as many objects as fit, first those in use, which are likely to be wanted again.
    pub(crate) fn trim(&self) {
        let slots = self.0.lock();
        let mut mirrors: Vec<_> =
            slots.values().filter_map(|slot| slot.mirror.try_lock().ok()).collect();
        for mirror in &mut mirrors {
            mirror.learn();
        }
        let mut room = BYTES;
        for in_use in [true, false] {
            for entry in mirrors.iter_mut().flat_map(|mirror| mirror.entries.values_mut()) {
                let object = entry.object.as_ref().filter(|o| (Arc::strong_count(o) > 1) == in_use);
                match room.checked_sub(object.map_or(0, |object| object.bytes.len())) {
                    Some(rest) => room = rest,
                    None => entry.object = None,
                }
            }
        }
    }
}
