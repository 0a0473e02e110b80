//! Shows a page in the person's own browser.

use std::process::Stdio;

use crate::{os, process};

/// Says whether a browser could be asked to open this HTTPS URL.
pub fn open(url: &str) -> bool {
    let (tool, arguments): (_, &[_]) = if cfg!(target_os = "macos") {
        ("open", &[])
    } else if cfg!(windows) {
        ("rundll32", &["url.dll,FileProtocolHandler"])
    } else {
        ("xdg-open", &[])
    };
    let has_desktop = crate::env::display().is_some();
    let tool = process::system_tool(tool).filter(|_| has_desktop && url.starts_with("https:"));
    tool.and_then(|tool| process::command(&tool).ok()).is_some_and(|mut command| {
        command.args(arguments).arg(url);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // The browser may be this very process, which must outlive a Ctrl-C here.
        os::detach(&mut command);
        command.spawn().is_ok()
    })
}
