//! Where Chromium, Chrome and Edge are usually installed.

use std::io::Read;
use std::path::{Path, PathBuf};

use corr_core::{Code, Error, Result};

use crate::{env, os, process, user_home};

const ON_PATH: &str = "chromium chromium-browser google-chrome google-chrome-stable \
                       microsoft-edge microsoft-edge-stable";
const IN_APPLICATIONS: [&str; 3] = ["Google Chrome", "Microsoft Edge", "Chromium"];
const IN_PROGRAM_FILES: [&str; 3] = [
    r"Microsoft\Edge\Application\msedge",
    r"Google\Chrome\Application\chrome",
    r"Chromium\Application\chrome",
];
const NAME_ONE: &str = "name one with `corr account connect NAME --browser PROGRAM`";

/// The browser that the settings name, or else the first that can be used.
pub fn find(named: Option<&Path>) -> Result<PathBuf> {
    let places = named.map_or_else(usual_places, |path| vec![path.to_owned()]);
    let found: Vec<_> = places.into_iter().filter_map(os::executable).collect();
    if let Some(program) = found.iter().find(|program| !is_confined(program)) {
        return Ok(program.clone());
    }
    let (message, hint) = match (found.first(), named) {
        (Some(path), _) => (
            format!("{} is a Snap or Flatpak, which cannot use a private profile", path.display()),
            "Install Chrome, Edge or Chromium from a .deb or .rpm package",
        ),
        (None, Some(path)) => {
            (format!("the browser {} cannot be run", path.display()), "Install it")
        }
        (None, None) => ("there is no Chromium, Chrome or Edge here".into(), "Install one"),
    };
    Err(Error::new(Code::Local, message).hint(format!("{hint}, or {NAME_ONE}.")))
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, programs): (Vec<PathBuf>, Vec<String>) = if cfg!(target_os = "macos") {
        let roots = ["/".into()].into_iter().chain(user_home());
        let within = |name| format!("Applications/{name}.app/Contents/MacOS/{name}");
        (roots.collect(), IN_APPLICATIONS.map(within).into())
    } else if cfg!(windows) {
        (env::program_folders(), IN_PROGRAM_FILES.map(String::from).into())
    } else {
        return ON_PATH.split(' ').filter_map(process::system_tool).collect();
    };
    programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect()
}

/// Ubuntu's `chromium-browser` is a script that starts the Snap.
fn is_confined(program: &Path) -> bool {
    let mut start = Vec::new();
    std::fs::File::open(program).and_then(|file| file.take(4096).read_to_end(&mut start)).ok();
    let script = String::from_utf8_lossy(if start.starts_with(b"#!") { &start } else { &[] });
    program.canonicalize().is_ok_and(|path| path.ends_with("snap") || path.starts_with("/snap"))
        || ["/snap/bin/", "flatpak run"].iter().any(|sign| script.contains(sign))
}
