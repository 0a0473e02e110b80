//! The files of one folder at one moment, and whether that moment still holds.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use corr_core::{Error, Result, limits};
use corr_local::parallel;
use corr_local::stamp::Stamp;
use parking_lot::Mutex;

use crate::disk;
use crate::entry::{Entry, Id, Learnt, subdirectory};

const FOLDER_MESSAGES: usize = 1_000_000;
/// How often a folder is read while another program keeps changing it.
const PASSES: usize = 4;
/// How many directory entries are held at once.
const BLOCK: usize = 4096;

pub(crate) struct Listing {
    /// In the order of their ids, without the messages flagged as trashed.
    pub(crate) entries: Vec<Entry>,
    pub(crate) gaps: Vec<Error>,
    /// The second and the index of the last entries, as far back as searches have read dates.
    pub(crate) dated: Mutex<BTreeSet<(i64, usize)>>,
    stamps: Stamps,
    /// Whether unchanged stamps prove that the folder is unchanged.
    trusted: AtomicBool,
    /// Whether a file has turned out to differ from its entry although it kept its name.
    rewritten: AtomicBool,
    /// The entries' indexes in the order of their digests.
    by_digest: OnceLock<Vec<usize>>,
}

/// Entries by their names, whose files need not be asked for their time and size again.
type Unchanged<'a> = HashMap<&'a str, &'a Entry>;

impl Listing {
    /// Reads the folder, keeping what `earlier` has learnt about files that are unchanged.
    pub(crate) fn read(folder: &Path, earlier: Option<&Self>) -> Result<Self> {
        let (mut entries, mut gaps) = (Vec::new(), Vec::new());
        let reliable = earlier.filter(|earlier| !earlier.rewritten.load(Ordering::Relaxed));
        let unchanged: Unchanged =
            reliable.map_or(&[][..], |l| &l.entries).iter().map(|e| (&*e.name, e)).collect();
        let mut pass = 0;
        // A file that is renamed while its directory is read can be missed under both names, so
        // what several passes saw is put together.
        let (stamps, trusted) = loop {
            pass += 1;
            let (stamps, started) = (Stamps::of(folder), SystemTime::now());
            let mut seen = Vec::new();
            gaps.clear();
            // Files go from `new` to `cur`, so in this order none slips between the two.
            let whole = collect(folder, true, &unchanged, &mut seen, &mut gaps)?
                & collect(folder, false, &unchanged, &mut seen, &mut gaps)?;
            // The sort is stable, so of two names for a message the later one stays.
            seen.reverse();
            seen.append(&mut entries);
            seen.sort_by_key(|entry| entry.id);
            seen.dedup_by_key(|entry| entry.id);
            entries = seen;
            if pass == PASSES || (whole && stamps == Stamps::of(folder)) {
                break (stamps, pass == 1 && gaps.is_empty() && stamps.settled_before(started));
            }
        };
        entries.retain(|entry| !entry.flags().contains('T'));
        entries.shrink_to_fit();
        for entry in &mut entries {
            if let Some(known) = earlier.and_then(|earlier| earlier.find(entry.id)) {
                entry.learnt = known.learnt.clone();
            }
        }
        Ok(Self {
            entries,
            gaps,
            dated: Mutex::default(),
            stamps,
            trusted: trusted.into(),
            rewritten: false.into(),
            by_digest: OnceLock::new(),
        })
    }

    pub(crate) fn find(&self, id: Id) -> Option<&Entry> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok().map(|at| &self.entries[at])
    }

    /// The entries with this lasting name and size. There is one, unless a file was copied.
    pub(crate) fn with_digest(&self, digest: u64) -> impl Iterator<Item = &Entry> {
        let digest_at = |index: &usize| self.entries[*index].id.digest;
        let order = self.by_digest.get_or_init(|| {
            let mut order: Vec<_> = (0..self.entries.len()).collect();
            order.sort_unstable_by_key(digest_at);
            order
        });
        let rest = &order[order.partition_point(|index| digest_at(index) < digest)..];
        rest.iter().map(|index| &self.entries[*index]).take_while(move |e| e.id.digest == digest)
    }

    pub(crate) fn is_current(&self, folder: &Path) -> bool {
        self.trusted.load(Ordering::Relaxed) && self.stamps == Stamps::of(folder)
    }

    /// Called when a file is not as listed, which the stamps miss if it was changed in place.
    pub(crate) fn distrust(&self, file: &Path) {
        self.rewritten.fetch_or(file.symlink_metadata().is_ok(), Ordering::Relaxed);
        self.trusted.store(false, Ordering::Relaxed);
    }
}

/// Adds the messages of `new` or `cur`. Returns false if a file vanished meanwhile.
fn collect(
    folder: &Path,
    is_new: bool,
    unchanged: &Unchanged,
    entries: &mut Vec<Entry>,
    gaps: &mut Vec<Error>,
) -> Result<bool> {
    let path = folder.join(subdirectory(is_new));
    let failed = |path: &Path, cause| Error::local(format_args!("read {}", path.display()), cause);
    let metadata = disk::if_present(path.symlink_metadata()).map_err(|e| failed(&path, e))?;
    if !metadata.is_some_and(|metadata| metadata.is_dir()) {
        return Ok(true);
    }
    let mut files = fs::read_dir(&path).map_err(|cause| failed(&path, cause))?;
    let mut whole = true;
    loop {
        let block: io::Result<Vec<_>> = files.by_ref().take(BLOCK).collect();
        let block = block.map_err(|cause| failed(&path, cause))?;
        if block.is_empty() {
            return Ok(whole);
        }
        let found = parallel::map(&block, |file| entry(file, is_new, unchanged));
        for (file, entry) in block.iter().zip(found) {
            match disk::if_present(entry) {
                Ok(Some(entry)) => entries.extend(entry),
                Ok(None) => whole = false,
                Err(cause) => gaps.push(failed(&file.path(), cause)),
            }
        }
        limits::check("messages in one folder", entries.len(), FOLDER_MESSAGES)
            .map_err(|error| error.hint("Move some of its files to another folder."))?;
    }
}

fn entry(file: &DirEntry, is_new: bool, unchanged: &Unchanged) -> io::Result<Option<Entry>> {
    let (name, inode) = (file.file_name(), inode(file));
    let known = name.to_str().and_then(|name| unchanged.get(name));
    if let Some(known) = known.filter(|known| known.inode == inode) {
        return Ok(Some(Entry { is_new, ..(*known).clone() }));
    }
    let metadata = file.metadata()?;
    if !metadata.is_file() || name.as_encoded_bytes().starts_with(b".") {
        return Ok(None);
    }
    let name = name.into_string().map_err(|_| io::Error::other("its name is not UTF-8"))?;
    let (id, size) = (Id::of(&name, &metadata), metadata.len());
    Ok(Some(Entry { id, name: name.into(), is_new, size, inode, learnt: Learnt::default() }))
}

#[cfg(unix)]
fn inode(file: &DirEntry) -> u32 {
    (std::os::unix::fs::DirEntryExt::ino(file) & 0xffff_ffff) as u32
}

#[cfg(not(unix))]
fn inode(_: &DirEntry) -> u32 {
    0
}

/// When `new` and `cur` last changed, and which directories they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamps([Option<Stamp>; 2]);

impl Stamps {
    pub(crate) fn of(folder: &Path) -> Self {
        let stamp = |name| Some(Stamp::of(&folder.join(name).symlink_metadata().ok()?));
        Self(["new", "cur"].map(stamp))
    }

    pub(crate) fn settled_before(self, read: SystemTime) -> bool {
        self.0.into_iter().flatten().all(|stamp| stamp.settled_before(read))
    }
}
