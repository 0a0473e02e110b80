//! Scripts that stand in for programs.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// Makes an executable file, and its folder.
///
/// A child writes it. If this process had it open while another test forks, that copy of the
/// descriptor would make running it fail with "Text file busy".
#[track_caller]
pub fn write_script(path: impl AsRef<Path>, text: &str) {
    let path = path.as_ref();
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer = Command::new("/bin/sh");
    writer.env_clear().env("PATH", "/usr/bin:/bin").stdin(Stdio::piped());
    let mut writer =
        writer.args(["-c", r#"cat >"$0" && chmod 755 "$0""#]).arg(path).spawn().unwrap();
    writer.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    assert!(writer.wait().unwrap().success());
}
