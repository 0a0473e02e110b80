//! Files and processes on Windows. Files are as private as the directory whose ACL they inherit.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use corr_core::Result;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_REPARSE_POINT, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_READ_ATTRIBUTES, READ_CONTROL,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

pub(crate) use super::win32::{has_desktop, path_of, system_dir};
use super::{Kind, foreign, win32, wrong_kind};
use crate::files::failed;

/// An elevated process makes files that belong to the administrators rather than to its user.
const SYSTEM_OWNERS: [&str; 2] = ["S-1-5-32-544", "S-1-5-18"];

pub(crate) fn private_dirs() -> DirBuilder {
    DirBuilder::new()
}

/// Opens for reading and writing, never through a reparse point.
pub(crate) fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

pub(crate) fn check_private_path(path: &Path, kind: Kind) -> Result<()> {
    let file = OpenOptions::new()
        .access_mode(READ_CONTROL | FILE_READ_ATTRIBUTES)
        .custom_flags(FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_BACKUP_SEMANTICS)
        .open(path);
    check_private(&file.map_err(failed("inspect", path))?, path, kind)
}

/// Refuses the wrong type, another owner, and every reparse point, junctions included.
pub(crate) fn check_private(file: &File, path: &Path, kind: Kind) -> Result<()> {
    let metadata = file.metadata().map_err(failed("inspect", path))?;
    let is_link = metadata.file_attributes() & FILE_ATTRIBUTE_REPARSE_POINT != 0;
    if is_link || metadata.is_dir() != matches!(kind, Kind::Directory) {
        return Err(wrong_kind(path, kind));
    }
    check_settings(file, path)
}

pub(crate) fn check_settings(file: &File, path: &Path) -> Result<()> {
    let failed = failed("inspect", path);
    let owner = win32::Security::of(file).and_then(|security| security.owner()).map_err(&failed)?;
    let is_ours = owner == win32::user().map_err(&failed)? || SYSTEM_OWNERS.contains(&&*owner);
    if is_ours { Ok(()) } else { Err(foreign(path)) }
}

pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn is_stored_file(file: &File) -> io::Result<bool> {
    Ok(win32::is_on_disk(file) && file.metadata()?.is_file())
}

#[expect(clippy::unnecessary_wraps, reason = "Windows cannot sync a directory, but Unix can")]
pub(crate) fn sync_dir(_dir: &Path) -> io::Result<()> {
    Ok(())
}

/// The program that `path` names, with or without its extension. Batch files do not count, as
/// only a shell can run them.
pub(crate) fn executable(mut path: PathBuf) -> Option<PathBuf> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe")) {
        path.add_extension("exe");
    }
    path.is_file().then_some(path)
}

/// Starts the child away from this console, this directory and this process's standard pipes.
pub(crate) fn detach(command: &mut Command) {
    win32::keep_standard_handles();
    command.current_dir(system_dir()).creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
}

/// Lets the child inherit the handles on which Chromium reads and writes. It leaves when they close.
pub(crate) fn pass_debugging_pipes(
    command: &mut Command,
    input: io::PipeReader,
    output: io::PipeWriter,
) -> io::Result<(io::PipeReader, io::PipeWriter)> {
    let (read, written) = (win32::bequeath(&input)?, win32::bequeath(&output)?);
    command.arg(format!("--remote-debugging-io-pipes={read},{written}"));
    Ok((input, output))
}
