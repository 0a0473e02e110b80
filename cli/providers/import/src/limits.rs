//! What bounds an import. `docs/limits.md` lists these for users.

use corr_core::{Code, Error, Result};

/// Files and folders in one source, those inside archives included.
pub(crate) const ENTRIES: usize = 250_000;
pub(crate) const FOLDERS: usize = 10_000;
pub(crate) const DEPTH: usize = 32;
pub(crate) const ARCHIVE_ENTRIES: usize = 100_000;
/// What is read of an archive to learn its entries, and the longest path among them.
pub(crate) const ARCHIVE_LISTING_BYTES: u64 = 24 << 20;
pub(crate) const ARCHIVE_PATH_BYTES: usize = 1024;
/// Mail shrinks to a tenth at best. Small archives may do better, because they cannot do harm.
pub(crate) const ARCHIVE_RATIO: u64 = 200;
pub(crate) const ARCHIVE_SLACK_BYTES: u64 = 16 << 20;
/// One calendar or contact file, which is held in memory.
pub(crate) const COLLECTION_BYTES: u64 = 64 << 20;
/// One source, and all that one account has staged.
pub(crate) const GIB: u64 = 64;
pub(crate) const ITEMS: usize = 5_000_000;
pub(crate) const IMPORTS: usize = 1000;
/// What a scan leaves free on the disk, so that a purge can still be journalled.
#[cfg(unix)]
pub(crate) const SPARE_DISK_BYTES: u64 = 4 << 20;
/// How many unreadable items are named.
pub(crate) const PROBLEMS: usize = 20;

pub(crate) fn check_bytes(what: &str, bytes: u64) -> Result<()> {
    if bytes <= GIB << 30 {
        return Ok(());
    }
    Err(Error::new(Code::Limit, format!("{what} is larger than the limit of {GIB} GiB"))
        .hint("Import a part of it, or make room with `corr import purge`."))
}
