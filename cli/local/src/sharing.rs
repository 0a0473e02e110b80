//! The programs that carry a text off at the person's wish: the clipboard's tool, and `gh`.

use std::path::PathBuf;
use std::time::Duration;

use corr_core::{Code, Error, Result};

use crate::process::{self, Bounds};

const BOUNDS: Bounds = Bounds { time: Duration::from_secs(30), output: 4096 };

pub async fn copy(text: &str) -> Result<()> {
    let is_wayland = crate::env::display().is_some_and(|it| it.contains_key("WAYLAND_DISPLAY"));
    let (name, arguments): (_, &[_]) = if cfg!(target_os = "macos") {
        ("pbcopy", &[])
    } else if cfg!(windows) {
        ("clip", &[])
    } else if is_wayland {
        ("wl-copy", &[])
    } else {
        ("xclip", &["-selection", "clipboard"])
    };
    feed(name, arguments, text).await.map(drop)
}

/// Where GitHub's own program is. It keeps its sign-in itself, and is handed no token.
pub fn gh() -> Result<PathBuf> {
    find("gh")
}

/// Opens a public issue in `repository`, which is `HOST/OWNER/NAME`. Gives what `gh` prints.
pub async fn open_issue(repository: &str, title: &str, body: &str) -> Result<String> {
    let arguments = ["issue", "create", "--repo", repository, "--title", title, "--body-file", "-"];
    feed("gh", &arguments, body).await
}

fn find(name: &str) -> Result<PathBuf> {
    let missing = || Error::new(Code::NotFound, format!("{name} is not installed"));
    process::find_program(name).ok_or_else(missing)
}

async fn feed(name: &str, arguments: &[&str], text: &str) -> Result<String> {
    let program = find(name)?;
    let run = async {
        let mut command = process::command(&program)?;
        command.args(arguments);
        process::run(command, text.as_bytes(), BOUNDS).await
    };
    let finished = run.await.map_err(|cause| Error::local(format_args!("run {name}"), cause))?;
    if !finished.status.success() {
        return Err(Error::new(Code::Local, format!("{name} failed ({})", finished.status)));
    }
    Ok(String::from_utf8_lossy(&finished.output).into_owned())
}
