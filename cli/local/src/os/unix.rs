//! Files and processes on Unix.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use corr_core::Result;
use rustix::fs::{Access, FileType, Stat};
use rustix::process::{Pid, Signal};

use super::{Kind, foreign, untrusted, wrong_kind};
use crate::files::failed;

pub(crate) fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub(crate) fn private_dirs() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.mode(0o700);
    builder
}

/// Opens for reading and writing, never through a link, and creates with mode 0600.
pub(crate) fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options
}

pub(crate) fn check_private_path(path: &Path, kind: Kind) -> Result<()> {
    let stat = rustix::fs::lstat(path).map_err(|errno| failed("inspect", path)(errno.into()))?;
    check_private(&stat, path, kind)
}

/// Refuses the wrong type, another owner, and any access for other users.
pub(crate) fn check_private(stat: &Stat, path: &Path, kind: Kind) -> Result<()> {
    let expected = match kind {
        Kind::File => FileType::RegularFile,
        Kind::Directory => FileType::Directory,
        Kind::Socket => FileType::Socket,
    };
    if FileType::from_raw_mode(stat.st_mode) != expected {
        Err(wrong_kind(path, kind))
    } else if stat.st_uid != user() {
        Err(foreign(path))
    } else if stat.st_mode & 0o077 != 0 {
        Err(untrusted(path, "other users have access to it").hint(chmod("go-rwx", path)))
    } else {
        Ok(())
    }
}

/// Refuses settings that someone else could have written. Root may own them, as it does under Nix.
pub(crate) fn check_settings(file: &File, path: &Path) -> Result<()> {
    let metadata = file.metadata().map_err(failed("inspect", path))?;
    if ![user(), 0].contains(&metadata.uid()) {
        Err(foreign(path))
    } else if metadata.mode() & 0o002 != 0 {
        Err(untrusted(path, "every user can change it").hint(chmod("o-w", path)))
    } else {
        Ok(())
    }
}

fn chmod(change: &str, path: &Path) -> String {
    let path = path.to_string_lossy();
    format!("Run `chmod {change} {}`.", shlex::try_quote(&path).unwrap_or_default())
}

pub(crate) fn same_file(one: &Stat, other: &Stat) -> bool {
    (one.st_dev, one.st_ino) == (other.st_dev, other.st_ino)
}

/// Opening a FIFO would otherwise wait for a writer.
pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)
}

/// Whether this is a regular file that holds stored bytes, not a window into the kernel.
pub(crate) fn is_stored_file(file: &File) -> io::Result<bool> {
    #[cfg(target_os = "linux")]
    if rustix::fs::fstatfs(file)?.f_type == rustix::fs::PROC_SUPER_MAGIC
        || fs::read_link(descriptor_path(file)).is_ok_and(|path| path.starts_with("/sys"))
    {
        return Ok(false);
    }
    Ok(file.metadata()?.is_file())
}

/// Where the kernel says that an open file is.
pub(crate) fn path_of(file: &File) -> io::Result<PathBuf> {
    #[cfg(target_os = "macos")]
    let path = {
        use std::os::unix::ffi::OsStringExt;
        PathBuf::from(std::ffi::OsString::from_vec(rustix::fs::getpath(file)?.into_bytes()))
    };
    #[cfg(not(target_os = "macos"))]
    let path = fs::read_link(descriptor_path(file))?;
    if same_file(&rustix::fs::lstat(&path)?, &rustix::fs::fstat(file)?) {
        Ok(path)
    } else {
        Err(io::Error::other("it was replaced while it was being opened"))
    }
}

#[cfg(not(target_os = "macos"))]
pub(crate) fn descriptor_path(file: &impl std::os::fd::AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

#[expect(unsafe_code, reason = "rustix has no way to make one on macOS")]
pub(crate) fn make_pipe(path: &Path) -> io::Result<()> {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: The path is a C string that outlives the call.
    let status = unsafe { libc::mkfifo(path.as_ptr(), 0o600) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(crate) fn sync_dir(dir: &Path) -> io::Result<()> {
    File::open(dir)?.sync_all()
}

pub(crate) fn system_dir() -> PathBuf {
    "/usr/bin".into()
}

/// Whether this user is the one logged in at the screen, who then owns the console.
#[cfg(target_os = "macos")]
pub(crate) fn has_desktop() -> bool {
    fs::metadata("/dev/console").is_ok_and(|console| console.uid() == user())
}

/// The program that `path` names, if this user may run it.
pub(crate) fn executable(path: PathBuf) -> Option<PathBuf> {
    (path.is_file() && rustix::fs::access(&path, Access::EXEC_OK).is_ok()).then_some(path)
}

/// Starts the child in a session of its own, in `/`, with none of the descriptors that this
/// process inherited. A shell or agent host would otherwise wait on a pipe that the child holds.
#[expect(unsafe_code, reason = "the standard library has no safe way to run code before exec")]
pub(crate) fn detach(command: &mut Command) {
    let open: Vec<i32> = match fs::read_dir("/dev/fd") {
        Ok(list) => list.filter_map(|fd| fd.ok()?.file_name().to_str()?.parse().ok()).collect(),
        Err(_) => (0..1024).collect(),
    };
    let prepare = move || {
        for &descriptor in open.iter().filter(|&&descriptor| descriptor > 2) {
            // SAFETY: This touches no memory, and fails harmlessly on a closed descriptor.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        rustix::process::setsid()?;
        Ok(())
    };
    // SAFETY: `prepare` allocates nothing and makes only async-signal-safe calls.
    unsafe { command.current_dir("/").pre_exec(prepare) };
}

/// Gives a detached child the descriptors on which Chromium reads and writes, 3 and 4. Chromium
/// leaves when they close, and on Linux even a hung one dies with the thread that starts it.
#[expect(unsafe_code, reason = "the standard library has no safe way to run code before exec")]
pub(crate) fn pass_debugging_pipes(
    command: &mut Command,
    input: io::PipeReader,
    output: io::PipeWriter,
) -> io::Result<[std::os::fd::OwnedFd; 2]> {
    use rustix::io::fcntl_dupfd_cloexec as above;
    // Neither may be in the way of the other.
    let ends = [above(input, 5)?, above(output, 5)?];
    let numbers = ends.each_ref().map(std::os::fd::AsRawFd::as_raw_fd);
    let prepare = move || {
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // SAFETY: This touches no memory, and nothing in the child uses what it replaces.
        let is_passed = unsafe { libc::dup2(numbers[0], 3) == 3 && libc::dup2(numbers[1], 4) == 4 };
        if is_passed { Ok(()) } else { Err(io::Error::last_os_error()) }
    };
    // SAFETY: `prepare` allocates nothing and makes only async-signal-safe calls.
    unsafe { command.pre_exec(prepare) };
    Ok(ends)
}

/// Kills a detached child that has not been waited for, and whatever it started.
pub(crate) fn kill_family(child: u32) {
    if let Some(group) = Pid::from_raw(child.cast_signed()) {
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}
