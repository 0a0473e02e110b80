//! Reading files with limits, and writing them privately and whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use corr_core::{Code, Error, Result};
use tempfile::NamedTempFile;

use crate::os;

/// The longest file name that common file systems take.
const NAME_BYTES: usize = 255;
/// How many files of one name a directory may collect.
const COPIES: usize = 10_000;
/// As many links as Linux follows.
const LINKS: usize = 40;

/// Reads a file that the person edits, or `None` if there is none. It may be a link.
pub fn read_settings(path: &Path, max_bytes: usize) -> Result<Option<String>> {
    let file = match open_regular(path) {
        // A policy whose link is broken must not read as "no policy".
        Err(error) if error.code == Code::NotFound && !path.is_symlink() => return Ok(None),
        opened => opened?,
    };
    os::check_settings(&file, path)?;
    let text = String::from_utf8(read_bounded(&file, path, max_bytes)?).map_err(|_| {
        Error::new(Code::Config, format!("{} is not UTF-8 text", path.display()))
            .hint("Save it again with the encoding UTF-8.")
    })?;
    Ok(Some(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned()))
}

/// Like [`read_settings`], for a file of ours, which states its version. An empty one may be what a
/// crash left of a policy, and must not read as the defaults.
pub fn read_versioned(path: &Path, max_bytes: usize) -> Result<Option<String>> {
    let text = read_settings(path, max_bytes).map_err(|error| match error.code {
        Code::Denied if !path.is_file() => error.hint("Move it away, or put the file there."),
        _ => error,
    })?;
    if text.as_ref().is_some_and(|text| text.trim().is_empty()) {
        return Err(Error::new(Code::Config, format!("{} is empty", path.display()))
            .hint("Restore it from a backup, or delete it to get the defaults."));
    }
    Ok(text)
}

/// Reads an ordinary file. The path returned has no links in it and names the very file that was
/// read, so a rule that is applied to it cannot be dodged by swapping a link.
pub fn read_regular(path: &Path, max_bytes: usize) -> Result<(PathBuf, Vec<u8>)> {
    let (resolved, file) = open_resolved(path)?;
    Ok((resolved, read_bounded(&file, path, max_bytes)?))
}

/// Like [`read_regular`], for a file that is too large to hold.
pub fn open_resolved(path: &Path) -> Result<(PathBuf, File)> {
    let file = open_regular(path)?;
    Ok((os::path_of(&file).map_err(failed("read", path))?, file))
}

/// Replaces a file in one step, durably. A link stays, and its target is replaced.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    write_together(&[(path, bytes)])
}

/// Like [`write_private`] for each file in turn, but a disk that lacks room for all changes none.
pub fn write_together(files: &[(&Path, &[u8])]) -> Result<()> {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let target = follow_links(path).map_err(failed("write", path))?;
        let dir = target.parent().unwrap_or(&target).to_owned();
        create_dirs(&dir)?;
        staged.push((stage(&dir, bytes).map_err(failed("write", path))?, path, target, dir));
    }
    staged.into_iter().try_for_each(|(file, path, target, dir)| {
        let replaced = file.persist(target).map_err(io::Error::from);
        replaced.and_then(|_| os::sync_dir(&dir)).map_err(failed("write", path))
    })
}

/// Replaces a file of a private directory in one step. A link is itself replaced, never followed.
pub fn replace_own(dir: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    os::check_private_path(dir, os::Kind::Directory)?;
    let path = dir.join(name);
    let write = || stage(dir, bytes)?.persist(&path).map(drop).map_err(io::Error::from);
    write().map_err(failed("write", &path))
}

/// Reads what [`replace_own`] wrote, unless it has become a link or others have access to it.
pub fn read_own(dir: &Path, name: &str, max_bytes: usize) -> Result<Vec<u8>> {
    let path = dir.join(name);
    os::check_private_path(dir, os::Kind::Directory)?;
    os::check_private_path(&path, os::Kind::File)?;
    read_bounded(&open_regular(&path)?, &path, max_bytes)
}

/// Makes an empty private file unless there is one, for a library that opens it by name.
pub fn create_private(path: &Path) -> Result<()> {
    // Closing any descriptor of a database would drop this process's SQLite locks on it, so an
    // existing file is checked without opening it.
    match os::private_options().create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            Err(failed("create", path)(error))
        }
        _ => os::check_private_path(path, os::Kind::File),
    }
}

/// Makes a directory that only this user can enter, and refuses an existing one that is not so.
pub fn private_dir(path: &Path) -> Result<()> {
    create_dirs(path)?;
    os::check_private_path(path, os::Kind::Directory)
}

/// Saves a new file in `dir` as `name`, or as "name (2).ext" and so on when that is taken.
pub fn save_new(dir: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    // Windows would end the name at a NUL, and take what follows a colon for a hidden stream.
    let is_special = |c: char| c == '\0' || (cfg!(windows) && c == ':');
    if Path::new(name).file_name() != Some(name.as_ref()) || name.contains(is_special) {
        return Err(Error::usage(format!("{name:?} is not a plain file name")));
    }
    create_dirs(dir)?;
    let mut staged = stage(dir, bytes).map_err(failed("save a file in", dir))?;
    for copy in 1..=COPIES {
        let path = dir.join(numbered(name, copy));
        match staged.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if path.symlink_metadata().is_ok() => staged = taken.file,
            Err(other) => return Err(failed("save", &path)(other.error)),
        }
    }
    Err(Error::new(Code::Limit, format!("{} has {COPIES} files named {name}", dir.display()))
        .hint("Save it in another folder."))
}

/// Makes the missing directories of `path`, each private.
pub(crate) fn create_dirs(path: &Path) -> Result<()> {
    os::private_dirs().recursive(true).create(path).map_err(failed("create", path))
}

/// Turns a failure to `action` the file at `path` into advice.
pub(crate) fn failed(action: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| {
        let error = Error::local(format_args!("{action} {}", path.display()), &cause);
        match cause.kind() {
            ErrorKind::NotFound => Error { code: Code::NotFound, ..error }.hint("Check the path."),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                error.hint("Check its permissions. If corr runs in a sandbox, allow this path.")
            }
            _ => error,
        }
    }
}

fn open_regular(path: &Path) -> Result<File> {
    let failed = failed("read", path);
    // Merely opening a device can act on it, so the type is checked before as well as after.
    if fs::metadata(path).map_err(&failed)?.is_file() {
        let file = os::open_without_waiting(path).map_err(&failed)?;
        if os::is_stored_file(&file).map_err(&failed)? {
            return Ok(file);
        }
    }
    Err(Error::new(Code::Denied, format!("{} is not an ordinary file", path.display()))
        .hint("Name a file, not a folder, pipe, device or system entry."))
}

fn read_bounded(file: &File, path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    let failed = failed("read", path);
    let size = usize::try_from(file.metadata().map_err(&failed)?.len()).unwrap_or(usize::MAX);
    if size <= max_bytes {
        let mut bytes = Vec::with_capacity(size);
        // It may still be growing.
        file.take((max_bytes as u64).saturating_add(1)).read_to_end(&mut bytes).map_err(&failed)?;
        if bytes.len() <= max_bytes {
            return Ok(bytes);
        }
    }
    let message = format!("{} is larger than the limit of {max_bytes} bytes", path.display());
    Err(Error::new(Code::Limit, message).hint("Use a smaller file."))
}

/// Unlike `canonicalize`, this also finds a target that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links form a loop"))
}

/// A complete private file under a temporary name, removed unless it is given a real one.
fn stage(dir: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix(".corr-").tempfile_in(dir)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn numbered(name: &str, copy: usize) -> String {
    // A leading dot starts no extension, and neither does one far from the end.
    let dot = name.rfind('.').filter(|&dot| dot > 0 && name.len() - dot <= 16);
    let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
    let ending = if copy == 1 { extension.to_owned() } else { format!(" ({copy}){extension}") };
    format!("{}{ending}", &stem[..stem.floor_char_boundary(NAME_BYTES - ending.len())])
}
