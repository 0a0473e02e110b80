//! Every environment variable that this program reads, or hands to a child.

use std::collections::BTreeMap;
use std::env::{split_paths, var_os};
use std::ffi::OsString;
use std::path::PathBuf;

/// A directory for the configuration, the state and the daemon's endpoint, in place of the
/// platform's usual ones.
pub const CORR_HOME: &str = "CORR_HOME";

/// Turns on diagnostics, on standard error, at a level such as `debug`. A daemon that is started
/// on demand has nowhere to write them and does not inherit it: use `corr daemon run`.
pub const CORR_LOG: &str = "CORR_LOG";

/// Set for a monitor's runner: the folder through which it reaches the daemon.
pub const CORR_DOOR: &str = "CORR_DOOR";

/// The caller's time zone. It goes with each request, so the daemon does not inherit it.
const TZ: &str = "TZ";

/// Where a secret command and the platform's keyring and dialog tools are looked for.
const PATH: &str = "PATH";

/// Either one says that there is a desktop to show a dialog on.
const DISPLAYS: [&str; 2] = ["DISPLAY", "WAYLAND_DISPLAY"];

/// Where the session's sockets are. It never decides where this program's own files are.
const XDG_RUNTIME_DIR: &str = "XDG_RUNTIME_DIR";

/// All that a front end tells the daemon about the desktop on which a browser's window opens.
pub(crate) const DISPLAY: [&str; 5] =
    [DISPLAYS[0], DISPLAYS[1], "XAUTHORITY", XDG_RUNTIME_DIR, "XDG_SESSION_TYPE"];

/// All that the daemon, a secret command or a dialog inherits, in groups.
const INHERITED: &[&[&str]] = &[
    &[PATH, "HOME", "USER", "LOGNAME", "TMPDIR"],
    &["LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "TZDIR"],
    &["SSL_CERT_FILE", "SSL_CERT_DIR"],
    // The keyring and dialogs.
    &DISPLAYS,
    &["XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE"],
    // Password managers find their stores and agents by these.
    &[XDG_RUNTIME_DIR, "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS"],
    &["GNUPGHOME", "GPG_TTY", "TERM", "PASSWORD_STORE_DIR", "SSH_AUTH_SOCK"],
    // Windows.
    &["SystemRoot", "SystemDrive", "windir", "PATHEXT", "TEMP", "TMP", "USERNAME"],
    &["USERPROFILE", "APPDATA", "LOCALAPPDATA", "ProgramData", "ProgramFiles"],
];

/// An empty variable counts as unset.
fn read(name: &str) -> Option<OsString> {
    var_os(name).filter(|value| !value.is_empty())
}

pub(crate) fn home() -> Option<PathBuf> {
    read(CORR_HOME).map(PathBuf::from)
}

pub fn door() -> Option<PathBuf> {
    read(CORR_DOOR).map(PathBuf::from)
}

pub fn time_zone() -> Option<String> {
    var_os(TZ)?.into_string().ok()
}

/// The Windows user whom a scheduled task belongs to.
pub(crate) fn user_name() -> String {
    read("USERNAME").unwrap_or_default().to_string_lossy().into_owned()
}

pub fn log() -> Option<String> {
    read(CORR_LOG)?.into_string().ok()
}

/// A variable that `integrations/hosts/catalogue.toml` names: one that moves an agent host's
/// folder, or shows an SSH or WSL session.
pub fn of_host(name: &str) -> Option<OsString> {
    read(name)
}

/// The absolute entries of `PATH`. The others would depend on the working directory.
pub fn search_path() -> Vec<PathBuf> {
    split_paths(&read(PATH).unwrap_or_default()).filter(|dir| dir.is_absolute()).collect()
}

#[cfg(all(unix, not(target_os = "macos")))]
pub(crate) fn has_display() -> bool {
    DISPLAYS.into_iter().any(|name| read(name).is_some())
}

/// This process's desktop, if it has one. The daemon may have started on another, or on none.
pub fn display() -> Option<BTreeMap<String, String>> {
    #[cfg(all(unix, not(target_os = "macos")))]
    let has_desktop = has_display();
    #[cfg(any(windows, target_os = "macos"))]
    let has_desktop = crate::os::has_desktop();
    let pair = |name: &str| Some((name.to_owned(), read(name)?.into_string().ok()?));
    has_desktop.then(|| DISPLAY.into_iter().filter_map(pair).collect())
}

/// Where Windows installs programs.
pub(crate) fn program_folders() -> Vec<PathBuf> {
    let older = read("ProgramFiles").map(|folder| [folder, " (x86)".into()].into_iter().collect());
    let all = [older, read("ProgramFiles"), read("LOCALAPPDATA")];
    all.into_iter().flatten().map(PathBuf::from).collect()
}

/// The environment of a child.
pub(crate) fn inherited() -> impl Iterator<Item = (&'static str, OsString)> {
    INHERITED.iter().copied().flatten().filter_map(|&name| {
        let restored = || (name == XDG_RUNTIME_DIR).then(usual_runtime_dir).flatten();
        Some((name, read(name).or_else(restored)?))
    })
}

/// Codex strips the XDG and D-Bus variables. With this one back, tools find the session bus.
fn usual_runtime_dir() -> Option<OsString> {
    #[cfg(unix)]
    let dir = Some(PathBuf::from(format!("/run/user/{}", crate::os::user())));
    #[cfg(windows)]
    let dir = None::<PathBuf>;
    dir.filter(|dir| dir.is_dir()).map(PathBuf::into_os_string)
}
