//! The system's keyring: Secret Service, Keychain or Credential Manager.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
use corr_core::{Code, Error, Result};
use keyring_core::Entry;
use keyring_core::api::CredentialStoreApi;
use secrecy::zeroize::Zeroizing;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::{Semaphore, oneshot};
#[cfg(windows)]
use windows_native_keyring_store::Store;
#[cfg(all(unix, not(target_os = "macos")))]
use zbus_secret_service_keyring_store::Store;

use super::{Kind, parts};
use crate::process;

const SERVICE: &str = "corr";
const KEY_BYTES: usize = 200;
/// Leaves room for a person to unlock the keyring.
const DEADLINE: Duration = Duration::from_mins(1);
const NO_ENTRY: &str = "the keyring has no entry for it";
pub const NO_KEYRING: &str = "no keyring can be reached";
pub const NO_TOOL: &str = "secret-tool is not installed";
const NO_ANSWER: &str = "the keyring did not answer in 60 s, and may be locked";

/// A locked keyring can block a thread for good, so only this many are ever spent on it.
static THREADS: Semaphore = Semaphore::const_new(8);

/// The store is opened anew each time: the keyring may have started or restarted since the last.
fn entry(key: &str) -> keyring_core::Result<Entry> {
    Store::new()?.build(SERVICE, key, None)
}

/// Some of the library's errors hold the stored bytes, so none is shown as it is.
fn describe(error: &keyring_core::Error) -> &'static str {
    use keyring_core::Error::{Ambiguous, BadEncoding, NoEntry, NoStorageAccess};
    match error {
        NoEntry => NO_ENTRY,
        Ambiguous(_) => "the keyring has several entries for it",
        BadEncoding(_) => "its entry in the keyring is not text",
        NoStorageAccess(_) => "the keyring is locked",
        _ => NO_KEYRING,
    }
}

type Answer = keyring_core::Result<Option<Zeroizing<String>>>;

/// Does something to an entry. One that does not exist gives `None`.
async fn work(
    key: &str,
    action: Box<dyn FnOnce(Entry) -> Answer + Send>,
) -> Result<Option<Zeroizing<String>>, String> {
    let key = key.to_owned();
    let answer = async {
        let permit = THREADS.acquire().await.ok()?;
        let (sender, answer) = oneshot::channel();
        // Not `spawn_blocking`: a runtime cannot shut down while one of those is stuck.
        let thread = std::thread::Builder::new().spawn(move || {
            let _permit = permit;
            let _ = sender.send(match entry(&key).and_then(action) {
                Err(keyring_core::Error::NoEntry) => Ok(None),
                other => other.map_err(|error| describe(&error)),
            });
        });
        thread.ok()?;
        answer.await.ok()
    };
    Ok(tokio::time::timeout(DEADLINE, answer).await.ok().flatten().ok_or(NO_ANSWER)??)
}

pub(super) struct Entries;

impl parts::Entries for Entries {
    async fn get(&self, key: &str) -> Result<Option<SecretString>, String> {
        let text = work(key, Box::new(|entry| Ok(Some(entry.get_password()?.into())))).await?;
        Ok(text.map(|text| text.as_str().into()))
    }

    async fn set(&self, key: &str, text: &str) -> Result<(), String> {
        let text = Zeroizing::new(text.to_owned());
        let set = move |entry: Entry| entry.set_password(&text).map(|()| Some(text));
        Ok(work(key, Box::new(set)).await?.map(drop).ok_or("the keyring has no place for it")?)
    }

    async fn delete(&self, key: &str) -> Result<(), String> {
        work(key, Box::new(|entry| entry.delete_credential().map(|()| None))).await.map(drop)
    }
}

pub(super) async fn read(key: &str) -> Result<SecretString, String> {
    let text = parts::Entries::get(&Entries, key).await?.ok_or(NO_ENTRY)?;
    Ok(super::first_line(text.expose_secret()).ok_or("its entry in the keyring is empty")?)
}

/// Why [`enrol`] would fail here, if that can be told beforehand. It reads no password.
pub async fn keyring_obstacle() -> Option<String> {
    // `enrol` refuses this key, so no entry has it.
    const UNUSED: &str = "(probe)";
    let unreachable = read(UNUSED).await.err().filter(|cause| cause != NO_ENTRY);
    unreachable.or_else(|| enrolment(UNUSED).is_none().then(|| NO_TOOL.into()))
}

/// Removes the entry for `key`, if there is one. Blocks.
pub fn forget(key: &str) -> Result<()> {
    let key = key.to_owned();
    let (sender, answer) = std::sync::mpsc::channel();
    let remove = move || match entry(&key).and_then(|entry| entry.delete_credential()) {
        Ok(()) | Err(keyring_core::Error::NoEntry) => sender.send(Ok(())),
        Err(error) => sender.send(Err(describe(&error))),
    };
    // A thread that cannot start drops its sender, which reads as no answer.
    let _ = std::thread::Builder::new().spawn(remove);
    answer.recv_timeout(DEADLINE).unwrap_or(Err(NO_ANSWER)).map_err(|cause| {
        Error::local("remove the password", cause)
            .hint("Unlock the keyring and try again, or remove the entry with the system's tool.")
    })
}

/// Has the platform's own tool ask for a password and store it under `key`. This process sees only
/// the tool's exit status. Blocks for as long as the person takes.
pub fn enrol(kind: Kind, key: &str) -> Result<()> {
    let is_plain = key.starts_with(char::is_alphanumeric)
        && key.chars().all(|c| c.is_alphanumeric() || "-_.@+:/".contains(c));
    if !is_plain || key.len() > KEY_BYTES {
        return Err(Error::usage(format!("{key:?} cannot name a keyring entry"))
            .hint(format!("Use up to {KEY_BYTES} letters, digits, dots and dashes.")));
    }
    let (what, flag) = kind.words();
    let refuse = |cause: &str, hint: &str| {
        Error::new(Code::SignInNeeded, format!("cannot store the {what}: {cause}"))
            .hint(format!("{hint}, or add the account with {flag}."))
    };
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Err(refuse("there is no terminal to ask on", "Run this command in a terminal"));
    }
    let (tool, arguments) =
        enrolment(key).ok_or_else(|| refuse(NO_TOOL, "Install libsecret-tools (or libsecret)"))?;
    // It stays on this terminal, where it owns the prompt.
    let status = process::command(&tool)
        .and_then(|mut tool| tool.args(arguments).stdout(Stdio::from(io::stderr())).status())
        .map_err(|cause| Error::local(format_args!("run {}", tool.display()), cause))?;
    if status.success() {
        return Ok(());
    }
    let cause = format!("{} failed ({status})", tool.display());
    Err(refuse(&cause, "Check that the keyring is running and unlocked"))
}

/// The tool and arguments that make the very entry that `entry` finds. A key has no spaces.
fn enrolment(key: &str) -> Option<(PathBuf, Vec<String>)> {
    let (tool, arguments) = if cfg!(target_os = "macos") {
        // A final `-w` without a value prompts.
        ("security", format!("add-generic-password -U -s {SERVICE} -a {key} -w"))
    } else if cfg!(windows) {
        ("cmdkey", format!("/generic:{key}.{SERVICE} /user:{key} /pass"))
    } else {
        ("secret-tool", format!("store --label={SERVICE}:{key} service {SERVICE} username {key}"))
    };
    Some((process::system_tool(tool)?, arguments.split(' ').map(str::to_owned).collect()))
}
