//! The files that hold the items' bytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use corr_core::Result;
use corr_local::files;

use super::{Item, failed};

const BUFFER_BYTES: usize = 1 << 20;
pub(super) const ENDING: &str = "pack";

pub(super) fn path(root: &Path, import: &str) -> PathBuf {
    root.join(import).with_extension(ENDING)
}

/// A pack that is being added to.
pub(super) struct Pack {
    file: File,
    written: u64,
    buffer: Vec<u8>,
}

impl Pack {
    /// Drops whatever lies beyond the `committed` bytes.
    pub(super) fn open(root: &Path, import: &str, committed: u64) -> Result<Self> {
        let path = path(root, import);
        files::create_private(&path)?;
        let file = File::options().read(true).write(true).open(&path).map_err(failed)?;
        if file.metadata().map_err(failed)?.len() < committed {
            return Err(cut_short(&path));
        }
        file.set_len(committed).map_err(failed)?;
        Ok(Self { file, written: committed, buffer: Vec::with_capacity(2 * BUFFER_BYTES) })
    }

    pub(super) fn len(&self) -> u64 {
        self.written + self.buffer.len() as u64
    }

    pub(super) fn truncate(&mut self, length: u64) -> io::Result<()> {
        if length < self.written {
            self.file.set_len(length)?;
            self.written = length;
        }
        self.buffer.truncate(usize::try_from(length - self.written).unwrap_or(usize::MAX));
        Ok(())
    }

    /// The bytes from `start` on.
    pub(super) fn read_from(&mut self, start: u64) -> io::Result<impl Read> {
        self.file.seek(SeekFrom::Start(start))?;
        let skipped = usize::try_from(start.saturating_sub(self.written)).unwrap_or(usize::MAX);
        let on_disk = (&self.file).take(self.written.saturating_sub(start));
        Ok(on_disk.chain(self.buffer.get(skipped..).unwrap_or_default()))
    }

    pub(super) fn sync(&mut self) -> io::Result<()> {
        self.flush()?;
        self.file.sync_data()?;
        #[cfg(unix)]
        if let Ok(disk) = rustix::fs::fstatvfs(&self.file)
            && disk.f_blocks > 0
            && disk.f_bavail.saturating_mul(disk.f_frsize) < crate::limits::SPARE_DISK_BYTES
        {
            return Err(io::Error::new(io::ErrorKind::StorageFull, "the disk is full"));
        }
        Ok(())
    }
}

impl Write for Pack {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.written))?;
        self.file.write_all(&self.buffer)?;
        self.written = self.len();
        self.buffer.clear();
        Ok(())
    }
}

/// Reads items, and keeps the last pack open.
pub(crate) struct Packs {
    root: PathBuf,
    last: Option<(String, File)>,
}

impl Packs {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), last: None }
    }

    pub(super) fn reader(&mut self, item: &Item) -> io::Result<impl Read> {
        let mut file = match self.last.take().filter(|(name, _)| *name == item.pack) {
            Some((_, file)) => file,
            None => File::open(path(&self.root, &item.pack))?,
        };
        file.seek(SeekFrom::Start(item.start))?;
        Ok((&self.last.insert((item.pack.clone(), file)).1).take(item.size))
    }

    /// The first `length` bytes of an item.
    pub(crate) fn read(&mut self, item: &Item, length: u64) -> Result<Vec<u8>> {
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        let mut bytes = vec![0; length.min(corr_core::limits::MESSAGE_BYTES)];
        let read = self.reader(item).and_then(|mut reader| reader.read_exact(&mut bytes));
        read.map_err(|cause| {
            let path = path(&self.root, &item.pack);
            match cause.kind() {
                std::io::ErrorKind::UnexpectedEof => cut_short(&path),
                _ => failed(format_args!("{}: {cause}", path.display())),
            }
        })?;
        Ok(bytes)
    }
}

fn cut_short(path: &Path) -> corr_core::Error {
    failed(format_args!("{} was cut short", path.display()))
}
