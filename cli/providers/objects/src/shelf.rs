//! A store of whole objects, which knows nothing of what they mean.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use corr_core::collection::{Collection, CollectionKey, Freshness, Kind, Listed, Revision};
use corr_core::{Code, Error, Result, WriteError, WriteResult, digest};
use jiff::Timestamp;
use parking_lot::Mutex;

/// One file or resource. A shelf hands out the same `Arc` while its store confirms it unchanged.
#[derive(Debug)]
pub struct Object {
    /// Its name within its collection.
    pub item: String,
    pub revision: Revision,
    pub bytes: Vec<u8>,
    /// Times outside which none of its events takes place, in any zone. Whoever parses it first
    /// sets this, so that later agendas can skip it.
    pub extent: OnceLock<Range<Timestamp>>,
}

impl Object {
    /// The largest object that is read or stored.
    pub const BYTES: usize = 10 << 20;
    /// The most objects that are listed from one collection.
    pub const COUNT: usize = 200_000;
    /// The most that the objects of one such listing may weigh.
    pub const LISTED_BYTES: usize = 256 << 20;

    pub fn new(item: String, revision: Revision, bytes: Vec<u8>) -> Self {
        Self { item, revision, bytes, extent: OnceLock::new() }
    }

    /// What a new object is called. A UID is a stranger's text, so none of it is used as it is.
    pub fn name_for(kind: Kind, uid: &str) -> String {
        let extension = if kind == Kind::Contact { "vcf" } else { "ics" };
        format!("{}.{extension}", digest::short_hash(32, [uid]))
    }

    /// The name of the component that holds an item of this kind.
    pub fn component(kind: Kind) -> &'static str {
        match kind {
            Kind::Event => "VEVENT",
            Kind::Task => "VTODO",
            Kind::Contact => "VCARD",
        }
    }

    /// Whether a line opens such a component. It says nothing of whether the rest can be read.
    pub fn has(&self, component: &str) -> bool {
        self.bytes.split(|byte| matches!(byte, b'\r' | b'\n')).any(|line| {
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            line.split_at_checked("BEGIN:".len()).is_some_and(|(start, name)| {
                start.eq_ignore_ascii_case(b"BEGIN:")
                    && name.trim_ascii().eq_ignore_ascii_case(component.as_bytes())
            })
        })
    }

    /// Refuses bytes that could not be read back.
    pub fn check_size(bytes: &[u8]) -> WriteResult<()> {
        if bytes.len() <= Self::BYTES {
            return Ok(());
        }
        let message = format!("the item is larger than the limit of {} MiB", Self::BYTES >> 20);
        Err(WriteError::NotSent(Error::new(Code::Limit, message).hint("Shorten its text.")))
    }
}

/// Narrows a listing. A shelf may give more than is wanted, and never less.
#[derive(Debug, Clone)]
pub enum Wanted {
    All,
    Between(Range<Timestamp>),
    Uid(String),
}

#[derive(Debug)]
pub struct Shelved {
    pub collection: Collection,
    pub objects: Vec<Arc<Object>>,
}

#[derive(Debug)]
pub struct Changes {
    pub changed: Listed<Arc<Object>>,
    /// The names of the objects that have gone.
    pub removed: Vec<String>,
    /// Whether the token was missing or no longer known, so that `changed` is everything.
    pub is_whole: bool,
    pub token: String,
}

/// Tells what changed where the store keeps no log, by comparing listings. A token is a hash of its
/// listing, so even after a restart it shows that nothing has changed.
#[derive(Default)]
pub struct History(Mutex<VecDeque<(String, BTreeMap<String, Revision>)>>);

impl History {
    /// How many objects all remembered listings may name, and how many listings there may be.
    const ROOM: (usize, usize) = (50_000, 64);

    pub fn changes(&self, mut now: Listed<Arc<Object>>, since: Option<&str>) -> Changes {
        let mut states = self.0.lock();
        let before = states.iter().find(|(token, _)| Some(token.as_str()) == since);
        let before = before.map(|(_, state)| state);
        // What could not be read this time is not known to have gone.
        let mut state = before.filter(|_| !now.gaps.is_empty()).cloned().unwrap_or_default();
        state.extend(now.items.iter().map(|object| (object.item.clone(), object.revision.clone())));
        let fields = state.iter().flat_map(|(item, revision)| [item, &revision.0]);
        let token = format!("listing-{}", digest::short_hash(24, fields));
        let before = before.or(Some(&state).filter(|_| Some(token.as_str()) == since));
        let is_whole = before.is_none();
        let mut removed = Vec::new();
        if let Some(before) = before {
            now.items.retain(|object| before.get(&object.item) != Some(&object.revision));
            removed.extend(before.keys().filter(|item| !state.contains_key(*item)).cloned());
        }
        states.retain(|(known, _)| *known != token);
        let mut named = state.len();
        states.retain(|(_, older)| {
            named += older.len();
            named <= Self::ROOM.0
        });
        states.push_front((token.clone(), state));
        states.truncate(Self::ROOM.1);
        Changes { changed: now, removed, is_whole, token }
    }
}

/// The rules of [`corr_core::mail::ports`] hold here too. A write whose condition fails is
/// `Rejected` with [`Kind::changed`] or [`Kind::gone`], and one whose reply was lost is `Unknown`
/// only if looking at the object does not tell.
#[async_trait]
pub trait Shelf: Send + Sync {
    /// The collections that take this kind.
    async fn collections(&self, kind: Kind, freshness: Freshness) -> Result<Vec<Collection>>;
    /// From every such collection, as they are now. One that cannot be read is a gap.
    async fn list(&self, kind: Kind, wanted: &Wanted) -> Result<Listed<Shelved>>;
    /// The object as it is now.
    async fn get(&self, kind: Kind, place: &CollectionKey, item: &str) -> Result<Arc<Object>>;
    /// The object as it was in this revision, if that is still at hand. It may have changed since.
    fn recall(&self, _: &CollectionKey, _item: &str, _: &Revision) -> Option<Arc<Object>> {
        None
    }
    async fn changes(
        &self,
        kind: Kind,
        place: &CollectionKey,
        token: Option<&str>,
    ) -> Result<Changes>;
    /// Whether the store itself tells guests and organizers of a change (RFC 6638).
    async fn schedules(&self) -> Result<bool>;
    /// The URIs by which a store that schedules knows the person (RFC 6638 2.4.1), if it tells.
    async fn own_addresses(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
    /// Asks the store about other people's time with an iTIP free/busy request, and gives each
    /// address with its `VFREEBUSY` answer. `Unsupported` unless it [`Shelf::schedules`].
    async fn ask_busy(&self, request: &str) -> Result<Vec<(String, Result<Vec<u8>>)>>;

    /// Stores a new object under a name that follows from a hash of its UID, never over another.
    /// Here and below, the answer is the object as the store now has it.
    async fn add(
        &self,
        kind: Kind,
        place: &CollectionKey,
        uid: &str,
        bytes: Vec<u8>,
    ) -> WriteResult<Arc<Object>>;
    /// Here and below, only while the store still has `old`'s revision.
    async fn replace(
        &self,
        kind: Kind,
        place: &CollectionKey,
        old: &Object,
        bytes: Vec<u8>,
    ) -> WriteResult<Arc<Object>>;
    async fn remove(&self, kind: Kind, place: &CollectionKey, old: &Object) -> WriteResult<()>;
    /// Moves it without telling its guests, and never loses it.
    async fn relocate(
        &self,
        kind: Kind,
        from: &CollectionKey,
        old: &Object,
        to: &CollectionKey,
    ) -> WriteResult<Arc<Object>>;
    async fn create_collection(&self, kind: Kind, name: &str) -> WriteResult<Collection>;
}
