//! An index's directory, and the segments in it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Weak};

use corr_core::query::Filter;
use corr_core::{Error, Result, digest};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::key::Key;
use crate::segment::Segment;
use crate::{RuledOut, sealed};

const MANIFEST: &str = "index.json";

pub(crate) struct Site {
    pub(crate) folder: PathBuf,
    /// Held by whoever adds files or removes the index.
    pub(crate) turn: Arc<tokio::sync::Mutex<()>>,
    /// Tells builders to give up their turn.
    pub(crate) stop: Notify,
    changes: AtomicU64,
}

impl Site {
    /// An account is joined anew when its settings change, while the old one may still be building.
    /// Both get the same site.
    pub(crate) fn at(folder: PathBuf) -> Arc<Self> {
        static ALL: Mutex<BTreeMap<PathBuf, Weak<Site>>> = Mutex::new(BTreeMap::new());
        let mut all = ALL.lock();
        let known = all.entry(folder.clone()).or_default();
        let site = known.upgrade().unwrap_or_else(|| {
            let (turn, stop, changes) = Default::default();
            Arc::new(Self { folder, turn, stop, changes })
        });
        *known = Arc::downgrade(&site);
        site
    }

    pub(crate) fn manifest(&self) -> PathBuf {
        self.folder.join(MANIFEST)
    }

    /// The name of its entry in the keyring, which is known even when its files are lost.
    pub(crate) fn entry(&self) -> String {
        format!("index-{}", digest::short_hash(16, [self.folder.as_os_str().as_encoded_bytes()]))
    }

    pub(crate) fn bytes(&self) -> u64 {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
    }

    pub(crate) fn add(&self, key: &Key, segment: Vec<u8>) -> Result<()> {
        let written = sealed::write(key, &self.folder.join(digest::random(32)), segment);
        self.changes.fetch_add(1, SeqCst);
        written
    }

    /// A file that stays is found again, and does no harm meanwhile.
    pub(crate) fn discard(&self, file: &Path) {
        if fs::remove_file(file).is_ok() {
            self.changes.fetch_add(1, SeqCst);
        }
    }

    pub(crate) fn remove(&self) -> Result<()> {
        let removed = fs::remove_dir_all(&self.folder);
        self.changes.fetch_add(1, SeqCst);
        match removed {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(self.failure("remove", cause)),
            _ => Ok(()),
        }
    }

    fn failure(&self, action: &str, cause: std::io::Error) -> Error {
        Error::local(format_args!("{action} {}", self.folder.display()), cause)
    }
}

/// The segments at one moment.
pub(crate) struct Stock {
    pub(crate) site: Arc<Site>,
    pub(crate) key: Key,
    pub(crate) folders: HashMap<String, Vec<Arc<Segment>>>,
    /// Damaged segments, and what an interrupted write has left.
    pub(crate) strays: Vec<PathBuf>,
    changes: u64,
}

impl Stock {
    pub(crate) fn read(site: Arc<Site>, key: Key) -> Result<Self> {
        let changes = site.changes.load(SeqCst);
        let (mut folders, mut strays) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        let files = fs::read_dir(&site.folder).map_err(|cause| site.failure("read", cause))?;
        for file in files.flatten().filter(|file| file.file_name() != MANIFEST) {
            let is_file = file.file_type().is_ok_and(|kind| kind.is_file());
            match is_file.then(|| Segment::open(&key, file.path())) {
                Some(Ok(it)) => folders.entry(it.folder.clone()).or_default().push(Arc::new(it)),
                _ => strays.push(file.path()),
            }
        }
        Ok(Self { site, key, folders, strays, changes })
    }

    pub(crate) fn is_current(&self) -> bool {
        self.changes == self.site.changes.load(SeqCst)
    }

    pub(crate) fn segments(&self) -> impl Iterator<Item = &Arc<Segment>> {
        self.folders.values().flatten()
    }

    /// Reads every page, and gives the segments that have a bad one.
    pub(crate) fn damaged(&self) -> Vec<&Path> {
        self.segments().filter(|it| !it.is_whole(&self.key)).map(|it| it.path.as_path()).collect()
    }

    pub(crate) fn ruled_out(&self, folder: &str, filter: &Filter) -> Option<RuledOut> {
        let segments = self.folders.get(folder)?;
        let epoch = segments.first()?.epoch.clone();
        let mut runs = Vec::<(u64, u64)>::new();
        for segment in segments.iter().filter(|segment| segment.epoch == epoch) {
            let Ok(candidates) = segment.candidates(&self.key, filter) else {
                // Its messages are then unseen, and so are taken in again.
                self.site.discard(&segment.path);
                continue;
            };
            let mut candidates = candidates.into_iter().peekable();
            for (at, entry) in segment.entries.iter().enumerate() {
                match runs.last_mut() {
                    _ if candidates.next_if_eq(&at).is_some() => {}
                    Some((_, last)) if last.checked_add(1) == Some(entry.message) => *last += 1,
                    _ => runs.push((entry.message, entry.message)),
                }
            }
        }
        runs.sort_unstable();
        let messages = runs.into_iter().map(|(first, last)| RangeInclusive::new(first, last));
        Some(RuledOut { epoch, messages: messages.collect() })
    }
}
