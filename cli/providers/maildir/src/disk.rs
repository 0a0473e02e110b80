//! File operations that follow no link and replace no file.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// Opens a regular file. Whatever else has taken its place counts as not found.
pub(crate) fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        // Opening a named pipe would otherwise wait for a writer.
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags);
    }
    #[cfg(windows)]
    {
        const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
        std::os::windows::fs::OpenOptionsExt::custom_flags(
            &mut options,
            FILE_FLAG_OPEN_REPARSE_POINT,
        );
    }
    let file = match options.read(true).open(path) {
        Err(_) if path.is_symlink() => return Err(ErrorKind::NotFound.into()),
        opened => opened?,
    };
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(ErrorKind::NotFound.into()) }
}

/// A regular file's [`modified`] and size, and `None` for anything else.
pub(crate) type State = Option<(u64, u64)>;

pub(crate) fn state(metadata: &Metadata) -> State {
    metadata.is_file().then(|| (modified(metadata), metadata.len()))
}

/// In nanoseconds, and never before 1970.
pub(crate) fn modified(metadata: &Metadata) -> u64 {
    let since = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.map_or(0, |since| since.as_nanos().try_into().unwrap_or(u64::MAX))
}

/// Spares the system a walk of the whole path for each file.
#[cfg(unix)]
pub(crate) struct Directory(std::os::fd::OwnedFd);

#[cfg(unix)]
impl Directory {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        Ok(Self(rustix::fs::open(path, flags, Mode::empty())?))
    }

    pub(crate) fn state_of(&self, name: &str) -> io::Result<State> {
        use rustix::fs::{AtFlags, FileType, statat};
        let stat = statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?;
        let since = i128::from(stat.st_mtime) * 1_000_000_000 + i128::from(stat.st_mtime_nsec);
        let modified = since.max(0).try_into().unwrap_or(u64::MAX);
        let is_file = FileType::from_raw_mode(stat.st_mode) == FileType::RegularFile;
        Ok(is_file.then_some((modified, stat.st_size.cast_unsigned())))
    }
}

#[cfg(not(unix))]
pub(crate) struct Directory(std::path::PathBuf);

#[cfg(not(unix))]
impl Directory {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        std::path::absolute(path).map(Self)
    }

    pub(crate) fn state_of(&self, name: &str) -> io::Result<State> {
        Ok(state(&self.0.join(name).symlink_metadata()?))
    }
}

/// Turns "not found" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

pub(crate) fn is_directory(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// Makes a private directory, unless a real one is there.
pub(crate) fn ensure_directory(path: &Path) -> io::Result<()> {
    let builder = &mut DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    builder.create(path).or_else(|error| if is_directory(path) { Ok(()) } else { Err(error) })
}

/// Makes a private file where there is none.
pub(crate) fn create(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// Writes `content` to the disk at `staging`, then has `publish` rename it. A failure leaves no file.
pub(crate) fn write_through(
    staging: &Path,
    mut content: impl Read,
    modified: SystemTime,
    publish: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    let file = create(staging)?;
    let mut write = |mut file: File| {
        io::copy(&mut content, &mut file)?;
        file.set_modified(modified)?;
        file.sync_all()
    };
    write(file).and_then(|()| publish(staging)).inspect_err(|_| _ = fs::remove_file(staging))
}

/// Renames, and fails when `to` exists.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            // NFS and some FUSE file systems lack the flag.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            result => return Ok(result?),
        }
    }
    match if_present(to.symlink_metadata())? {
        Some(_) => Err(ErrorKind::AlreadyExists.into()),
        None => fs::rename(from, to),
    }
}

/// Makes a directory's entries durable, where the system can.
pub(crate) fn sync_directory(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    File::open(path)?.sync_all().or_else(|error| match error.kind() {
        ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(()),
        _ => Err(error),
    })
}
