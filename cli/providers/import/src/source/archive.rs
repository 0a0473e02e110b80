//! Zip archives, which are read in place: no name in one ever becomes a path that is opened.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use corr_core::limits::check;
use corr_core::{Code, Error, Result};
use corr_local::stamp::Stamp;
use zip::ZipArchive;
use zip::read::Config;
use zip::unstable::read::ZipIterable;

use super::survey::{LINK, Listing, Node, SPECIAL};
use super::{Origin, unreadable};
use crate::limits;

const FILE_TYPE: u32 = 0o170_000;
const REGULAR: u32 = 0o100_000;

pub(super) type Archive = ZipArchive<BufReader<Rationed>>;

/// A file of which only so much may be read, since the library keeps a whole listing in memory.
pub(super) struct Rationed(File, Arc<AtomicU64>);

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let left = self.1.load(Ordering::Relaxed).saturating_sub(count as u64);
        self.1.store(left, Ordering::Relaxed);
        if left == 0 { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(count) }
    }
}

impl Seek for Rationed {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

pub(super) fn open(path: &Path, stamp: Stamp) -> Result<Archive> {
    let ration = Arc::new(AtomicU64::new(limits::ARCHIVE_LISTING_BYTES));
    let mut file = BufReader::new(Rationed(super::open(path, stamp)?, ration.clone()));
    let damaged = |cause| match ration.load(Ordering::Relaxed) {
        0 => {
            let most = limits::ARCHIVE_LISTING_BYTES >> 20;
            excessive(path, &format!("has a list of files of over {most} MiB"))
        }
        _ => unreadable(path, cause).hint("Download or pack it again."),
    };
    let count = ZipIterable::try_new(&mut file, Config::default()).map_err(damaged)?.len();
    check("files in the archive", count, limits::ARCHIVE_ENTRIES)?;
    let archive = ZipArchive::new(file).map_err(damaged)?;
    ration.store(u64::MAX, Ordering::Relaxed);
    Ok(archive)
}

fn excessive(path: &Path, cause: &str) -> Error {
    Error::new(Code::Limit, format!("the archive {} {cause}", path.display()))
        .hint("Nothing was imported. If you trust it, unpack it and scan the folder.")
}

fn unsafe_archive(path: &Path, cause: &str) -> Error {
    Error::new(Code::Denied, format!("the archive {} {cause}", path.display()))
        .hint("Nothing was imported. No export program writes such an archive.")
}

pub(super) fn list(path: &Path, origin: &Origin) -> Result<Listing> {
    let (archive, shared) = (open(path, origin.stamp)?, Arc::<Path>::from(path));
    if archive.has_duplicate_names() {
        return Err(unsafe_archive(path, "has two files of one name"));
    }
    let (mut listing, mut unpacked) = (Listing::from([(path.to_owned(), Vec::new())]), 0_u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(|cause| unreadable(path, cause))?;
        let name = entry.name().map_err(|cause| unreadable(path, cause))?;
        check("bytes in a path in the archive", name.len(), limits::ARCHIVE_PATH_BYTES)?;
        let mut levels = levels(&name)
            .ok_or_else(|| unsafe_archive(path, &format!("names a path outside it, {name}")))?;
        let is_folder = entry.is_dir() || name.ends_with('\\');
        let leaf = if is_folder { None } else { levels.pop() };
        check("levels of folders in the archive", levels.len(), limits::DEPTH)?;
        let mut directory = path.to_owned();
        for level in levels {
            let inner = directory.join(level);
            if !listing.contains_key(&inner) {
                listing.entry(directory).or_default().push((level.into(), Node::Folder));
                listing.insert(inner.clone(), Vec::new());
                check("folders in the archive", listing.len(), limits::FOLDERS)?;
            }
            directory = inner;
        }
        let (size, member) = (entry.size(), Some((shared.clone(), index)));
        unpacked = unpacked.saturating_add(size);
        if is_overpacked(size, entry.compressed_size()) || is_overpacked(unpacked, origin.size) {
            let (most, slack) = (limits::ARCHIVE_RATIO, limits::ARCHIVE_SLACK_BYTES >> 20);
            let cause = format!("unpacks to over {slack} MiB and {most} times its size");
            return Err(excessive(path, &cause));
        }
        let node = match entry.unix_mode().map_or(0, |mode| mode & FILE_TYPE) {
            _ if entry.is_symlink() => LINK,
            0 | REGULAR => Node::File(Origin { size, member, ..origin.clone() }),
            _ => SPECIAL,
        };
        listing.entry(directory).or_default().extend(leaf.map(|leaf| (leaf.into(), node)));
    }
    Ok(listing)
}

fn is_overpacked(unpacked: u64, packed: u64) -> bool {
    unpacked > packed.saturating_mul(limits::ARCHIVE_RATIO).max(limits::ARCHIVE_SLACK_BYTES)
}

/// `None` for a name that leads out of its archive on any system.
fn levels(name: &str) -> Option<Vec<&str>> {
    let levels: Vec<_> = name.split(['/', '\\']).filter(|it| !matches!(*it, "" | ".")).collect();
    let has_drive = matches!(name.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..]);
    let leaves = name.starts_with(['/', '\\']) || has_drive || levels.contains(&"..");
    (!leaves && !name.contains('\0')).then_some(levels)
}

pub(super) fn member(archive: &mut Archive, index: usize) -> io::Result<Box<dyn Read + '_>> {
    let file = archive.by_index(index)?;
    Ok(Box::new(Truthful { left: file.size(), file }))
}

/// Fails where an entry unpacks to more than the size that the survey went by.
struct Truthful<R> {
    file: R,
    left: u64,
}

impl<R: Read> Read for Truthful<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let left = self.left.checked_sub(count as u64);
        self.left = left.ok_or_else(|| io::Error::other("it is larger than its archive says"))?;
        Ok(count)
    }
}
