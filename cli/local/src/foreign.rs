//! Other programs' settings files and commands. A file of theirs keeps its permissions, is never
//! reached through a link, and is replaced only while it still is what the caller read.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use corr_core::{Code, Error, Result};

use crate::files::{self, failed};
use crate::os;
use crate::process::{self, Bounds, Failure};

/// Claude Code keeps its history in its settings, which grow to megabytes.
pub const FILE_BYTES: usize = 32 << 20;
const BOUNDS: Bounds = Bounds { time: Duration::from_mins(2), output: 1 << 20 };

/// A file's text with its byte order mark, or `None` if there is no file. Reading follows links.
pub fn read(path: &Path) -> Result<Option<String>> {
    match files::read_regular(path, FILE_BYTES) {
        Err(error) if error.code == Code::NotFound => Ok(None),
        read => String::from_utf8(read?.1).map(Some).map_err(|_| {
            Error::new(Code::Config, format!("{} is not UTF-8 text", path.display()))
                .hint("Save it again with the encoding UTF-8.")
        }),
    }
}

/// Refuses a file, or the place for one, that is not plainly this user's to change. `base` and
/// what is above it are taken on trust: a home directory may well be a link.
pub fn check(base: &Path, path: &Path) -> Result<()> {
    for part in path.ancestors().take_while(|part| *part == path || *part != base) {
        let metadata = match part.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            found => found.map_err(failed("inspect", part))?,
        };
        if let Some(cause) = objection(&metadata) {
            return Err(Error::new(Code::Denied, format!("{} {cause}", part.display())));
        }
    }
    Ok(())
}

#[cfg(unix)]
fn objection(metadata: &Metadata) -> Option<&'static str> {
    use std::os::unix::fs::MetadataExt;
    let is_file = !metadata.is_dir();
    let causes = [
        (metadata.is_symlink(), "is a symbolic link, so something else may manage it"),
        (is_file && metadata.nlink() > 1, "has a hard link, which replacing it would break"),
        (metadata.uid() != os::user(), "belongs to another user"),
        (metadata.mode() & 0o002 != 0, "can be changed by every user"),
        (metadata.mode() & 0o200 == 0, "is read-only"),
    ];
    causes.into_iter().find_map(|(holds, cause)| holds.then_some(cause))
}

/// Who may change a file is left to the ACL that it inherits.
#[cfg(windows)]
fn objection(metadata: &Metadata) -> Option<&'static str> {
    use std::os::windows::fs::MetadataExt;
    use windows_sys::Win32::Storage::FileSystem::FILE_ATTRIBUTE_REPARSE_POINT;
    if metadata.file_attributes() & FILE_ATTRIBUTE_REPARSE_POINT != 0 {
        return Some("is a link, a junction or another reparse point");
    }
    (metadata.is_file() && metadata.permissions().readonly()).then_some("is read-only")
}

/// Takes the file from `before` to `after` in one step, where `None` is no file.
pub fn replace(path: &Path, before: Option<&str>, after: Option<&str>) -> Result<()> {
    let (failed, dir) = (failed("write", path), path.parent().unwrap_or(path));
    // One fixed name, so that what a killed run left is cleared by the next.
    let mut name = OsString::from(".corr-new-");
    name.push(path.file_name().unwrap_or_default());
    let staged = dir.join(name);
    files::create_dirs(dir)?;
    // On Windows a lock would keep this process, too, from reading the file.
    let old = File::open(path).ok().filter(|_| cfg!(unix));
    if let Some(Err(fs::TryLockError::WouldBlock)) = old.as_ref().map(File::try_lock) {
        return Err(changed(path));
    }
    fs::remove_file(&staged).ok();
    let swap = || {
        after.map(|text| stage(&staged, text, old.as_ref())).transpose().map_err(&failed)?;
        // As late as can be, since the file's program takes no lock.
        if path.is_symlink() || read(path)?.as_deref() != before {
            return Err(changed(path));
        }
        if after.is_some() { fs::rename(&staged, path) } else { fs::remove_file(path) }
            .and_then(|()| os::sync_dir(dir))
            .map_err(&failed)
    };
    swap().inspect_err(|_| drop(fs::remove_file(&staged)))
}

fn stage(path: &Path, text: &str, like: Option<&File>) -> io::Result<()> {
    let mut file = os::private_options().create_new(true).open(path)?;
    file.write_all(text.as_bytes())?;
    if let Some(metadata) = like.map(File::metadata).transpose()? {
        #[cfg(unix)]
        std::os::unix::fs::fchown(
            &file,
            None,
            Some(std::os::unix::fs::MetadataExt::gid(&metadata)),
        )?;
        file.set_permissions(metadata.permissions())?;
    }
    file.sync_all()
}

pub fn changed(path: &Path) -> Error {
    Error::new(Code::Conflict, format!("{} has changed since the plan was made", path.display()))
        .hint("It was left as it is. Run the command again to see a new plan.")
}

/// The program that `path` names, if it can be started without a shell.
pub fn runnable(path: PathBuf) -> Option<PathBuf> {
    os::executable(path)
}

/// Runs a program with `variables` besides the usual few, and returns whether it succeeded. What it
/// prints is dropped, as it may quote its settings.
pub async fn run(program: &Path, args: &[String], variables: &[(&str, &Path)]) -> Result<bool> {
    let run = async {
        let mut command = process::command(program)?;
        command.args(args).envs(variables.iter().copied());
        process::run(command, &[], BOUNDS).await
    };
    let action = format!("run {}", program.display());
    let failed = |failure| match failure {
        Failure::Io(_) => Error::local(&action, failure),
        _ => {
            Error::local(&action, failure).hint("See what it does when run by hand, or add --edit.")
        }
    };
    Ok(run.await.map_err(failed)?.status.success())
}
