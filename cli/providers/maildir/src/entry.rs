//! One message file, and what it is known by while its name changes.

use std::fmt;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;

use crate::disk;
use crate::name::Name;
use crate::traces::Traces;

const SEALED_BYTES: usize = 4096;

/// One state of a file: its time, size and lasting name. Ids sort by arrival.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id {
    /// The modification time, in nanoseconds.
    pub(crate) modified: u64,
    pub(crate) digest: u64,
}

impl Id {
    pub(crate) fn of(name: &str, metadata: &Metadata) -> Self {
        Self { modified: disk::modified(metadata), digest: digest(name, metadata.len()) }
    }

    pub(crate) fn received(self) -> Timestamp {
        Timestamp::from_nanosecond(self.modified.into()).unwrap_or(Timestamp::MAX)
    }
}

/// Of fixed width, so that the text sorts as the id does.
impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}{:016x}", self.modified, self.digest)
    }
}

/// What a locator holds. It leaves out the file's time, which backups and `touch` change.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Handle {
    /// As in [`Id`].
    pub(crate) digest: u64,
    /// Of the file's first bytes, so that another message under a reused name is not taken for it.
    pub(crate) seal: u32,
}

impl Handle {
    pub(crate) fn new(name: &str, size: u64, seal: u32) -> Self {
        Self { digest: digest(name, size), seal }
    }

    pub(crate) fn parse(item: &str) -> Option<Self> {
        let (digest, seal) = item.split_at_checked(16)?;
        let digest = u64::from_str_radix(digest, 16).ok()?;
        Some(Self { digest, seal: u32::from_str_radix(seal, 16).ok()? })
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}{:08x}", self.digest, self.seal)
    }
}

fn digest(name: &str, size: u64) -> u64 {
    fnv(Name::parse(name).lasting_fields().flat_map(str::bytes).chain(size.to_le_bytes()))
}

/// [`Handle::seal`] for a file that starts with these bytes.
pub(crate) fn seal(start: &[u8]) -> u32 {
    (fnv(start.iter().copied().take(SEALED_BYTES)) >> 32) as u32
}

/// FNV-1a, which is quick and stable. No sender picks a file's name.
fn fnv(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) id: Id,
    pub(crate) name: Box<str>,
    /// Whether it lies in `new` and not in `cur`.
    pub(crate) is_new: bool,
    pub(crate) size: u64,
    /// The low bits of the inode number, where there is one.
    pub(crate) inode: u32,
    pub(crate) learnt: Learnt,
}

/// What reading the file has shown. It holds for as long as the id does.
#[derive(Debug, Clone, Default)]
pub(crate) struct Learnt {
    /// [`corr_core::mail::Position::second`].
    pub(crate) second: OnceLock<i64>,
    pub(crate) has_attachments: OnceLock<bool>,
    pub(crate) seal: OnceLock<u32>,
    /// A Bloom filter of the message ids that its header names.
    pub(crate) lineage: OnceLock<u64>,
    pub(crate) traces: OnceLock<Traces>,
}

pub(crate) fn subdirectory(is_new: bool) -> &'static str {
    if is_new { "new" } else { "cur" }
}

/// A folder's `cur` and `new`, each opened when it is first needed.
pub(crate) struct Directories<'a> {
    folder: &'a Path,
    opened: [OnceLock<io::Result<disk::Directory>>; 2],
}

impl<'a> Directories<'a> {
    pub(crate) fn of(folder: &'a Path) -> Self {
        Self { folder, opened: Default::default() }
    }

    fn get(&self, is_new: bool) -> io::Result<&disk::Directory> {
        let open = || disk::Directory::open(&self.folder.join(subdirectory(is_new)));
        let opened = self.opened[usize::from(is_new)].get_or_init(open);
        opened.as_ref().map_err(|cause| cause.kind().into())
    }
}

impl Entry {
    pub(crate) fn flags(&self) -> &str {
        Name::parse(&self.name).flags
    }

    pub(crate) fn seal(&self, folder: &Path) -> io::Result<u32> {
        if let Some(known) = self.learnt.seal.get() {
            return Ok(*known);
        }
        let mut start = Vec::with_capacity(SEALED_BYTES);
        self.open(folder)?.take(SEALED_BYTES as u64).read_to_end(&mut start)?;
        Ok(*self.learnt.seal.get_or_init(|| seal(&start)))
    }

    pub(crate) fn path(&self, folder: &Path) -> PathBuf {
        folder.join(subdirectory(self.is_new)).join(&*self.name)
    }

    /// Fails with "not found" unless the file is still this message.
    pub(crate) fn open(&self, folder: &Path) -> io::Result<File> {
        let (file, metadata) = disk::open(&self.path(folder))?;
        self.confirm(&metadata).map(|()| file)
    }

    /// The path, or "not found" unless the file there is still this message.
    pub(crate) fn confirmed_path(&self, folder: &Path) -> io::Result<PathBuf> {
        let path = self.path(folder);
        self.confirm(&path.symlink_metadata()?).map(|()| path)
    }

    /// The same check, at less cost for each of many files.
    pub(crate) fn confirm_in(&self, directories: &Directories) -> io::Result<()> {
        self.has(directories.get(self.is_new)?.state_of(&self.name)?)
    }

    fn confirm(&self, metadata: &Metadata) -> io::Result<()> {
        self.has(disk::state(metadata))
    }

    fn has(&self, state: disk::State) -> io::Result<()> {
        let is_same = state == Some((self.id.modified, self.size));
        if is_same { Ok(()) } else { Err(ErrorKind::NotFound.into()) }
    }
}
