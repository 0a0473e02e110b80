//! A small disk that can be filled: a tmpfs in a mount namespace, which holds the temporary folder.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::Command;

const MOUNTED: &str = "CORR_SMALL_DISK";
const PAGE: u64 = 4096;

pub(super) struct Disk {
    /// `None` where no namespace is allowed.
    ballast: Option<PathBuf>,
}

impl Disk {
    /// Outside the namespace, this runs the calling test again inside it, and gives `None`.
    pub(super) fn for_this_test() -> Option<Self> {
        if let Some(folder) = std::env::var_os(MOUNTED) {
            return Some(Self { ballast: Some(PathBuf::from(folder).join("ballast")) });
        }
        let folder = tempfile::tempdir().unwrap();
        let inside = || {
            let is_root = fs::read_to_string("/proc/self/status").unwrap().contains("\nUid:\t0\t");
            let (user, dropped) = if is_root {
                (&[][..], "")
            } else {
                (&["--map-current-user", "--keep-caps"][..], "--inh-caps=-all --ambient-caps=-all")
            };
            let script = format!(
                r#"mount -t tmpfs -o size=24m,mode=755 small "$TMPDIR" && exec setpriv {dropped} "$@""#
            );
            let mut command = Command::new("unshare");
            command.arg("--mount").args(user).args(["sh", "-c", &script, "sh"]);
            command.env("TMPDIR", folder.path()).env(MOUNTED, folder.path());
            command
        };
        if !inside().arg("true").output().unwrap().status.success() {
            return Some(Self { ballast: None });
        }
        let mut test = inside();
        test.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
        let output = test.args(["--exact", "--include-ignored"]).stderr(io::stderr()).output();
        let said = String::from_utf8_lossy(&output.unwrap().stdout).into_owned();
        // Another test's closing line must not be counted as this program's.
        assert!(said.contains("ok. 1 passed"), "{}", said.replace("test result:", "result:"));
        None
    }

    pub(super) fn can_fill(&self) -> bool {
        self.ballast.is_some()
    }

    /// Leaves only so many pages free.
    pub(super) fn fill(&self, pages: u64) {
        let mut ballast = File::create(self.ballast.as_ref().unwrap()).unwrap();
        let full = io::copy(&mut io::repeat(0), &mut ballast).unwrap_err();
        assert_eq!(full.kind(), io::ErrorKind::StorageFull);
        ballast.set_len(ballast.metadata().unwrap().len() - pages * PAGE).unwrap();
    }

    pub(super) fn free(&self) {
        self.ballast.iter().for_each(|ballast| drop(fs::remove_file(ballast)));
    }
}
