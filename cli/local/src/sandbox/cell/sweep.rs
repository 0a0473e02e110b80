//! Removes what a guest left behind. `remove_dir_all` fails at a folder that its owner may not list,
//! and runs out of descriptors or stack in a deep one.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use corr_core::digest;
use rustix::fs::{AtFlags, CWD, Mode, chmodat};

/// A process that has just been killed can still finish one call.
const ATTEMPTS: usize = 3;

/// Removes `top` with all that is below it. No guest may be able to change `top`'s own entries.
///
/// Each folder is lifted into `top` before it is opened, so a guest that still runs cannot put a
/// link in its place.
pub fn sweep(top: &Path) -> io::Result<()> {
    (1..ATTEMPTS).fold(flatten(top), |done, _| done.or_else(|_| flatten(top)))
}

fn flatten(top: &Path) -> io::Result<()> {
    let entries = match fs::read_dir(top) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    let mut waiting = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    while let Some(path) = waiting.pop() {
        if !path.symlink_metadata()?.is_dir() {
            fs::remove_file(path)?;
            continue;
        }
        fs::set_permissions(&path, Permissions::from_mode(0o700))?;
        for entry in fs::read_dir(&path)? {
            let inner = entry?.path();
            if fs::remove_file(&inner).or_else(|_| fs::remove_dir(&inner)).is_err() {
                // Only a writable folder can be moved. Linux lacks this call, but there a guest
                // cannot change a mode, so a folder that it has filled is writable.
                chmodat(CWD, &inner, Mode::RWXU, AtFlags::SYMLINK_NOFOLLOW).ok();
                let lifted = top.join(digest::random(16));
                fs::rename(inner, &lifted)?;
                waiting.push(lifted);
            }
        }
        fs::remove_dir(path)?;
    }
    fs::remove_dir(top)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{DirBuilderExt, symlink};

    use super::*;

    #[test]
    fn closed_folders_go_and_no_link_is_followed() {
        // Root could otherwise list any folder. Only this test's thread loses them.
        #[cfg(target_os = "linux")]
        super::super::linux::drop_capabilities().unwrap();
        let place = tempfile::tempdir().unwrap();
        let (top, kept) = (place.path().join("top"), place.path().join("kept"));
        fs::create_dir_all(kept.join("inner")).unwrap();
        for (name, mode) in [("", 0o700), ("a", 0o300), ("a/b", 0o300), ("a/b/closed", 0)] {
            fs::DirBuilder::new().mode(mode).create(top.join(name)).unwrap();
        }
        fs::write(top.join("a/b/file"), "").unwrap();
        for link in ["link", "a/link"] {
            symlink(&kept, top.join(link)).unwrap();
        }
        sweep(&top).unwrap();
        assert!(!top.exists() && kept.join("inner").exists());
        sweep(&top).unwrap();
    }
}
