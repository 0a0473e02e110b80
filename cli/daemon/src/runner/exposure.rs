//! A process that handles untrusted content never shares an environment with a credential.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use corr_core::monitor::Runner;
use corr_core::{Code, Error, Result};
use corr_local::sandbox::cell;
use corr_local::{Home, expand_home};

const ARGUMENT: &str = "what a secret command reads";
const SECRET_STORES: [&str; 6] = [
    "~/.local/share/keyrings",
    "~/.local/share/kwalletd",
    "~/Library/Keychains",
    "~/.password-store",
    "~/.gnupg",
    "~/.ssh",
];

/// The paths that the person named, as they now resolve, unless the runner could then read what it
/// must not. Each comes after the folders above it.
pub(super) fn readable(home: &Home, runner: &Runner) -> Result<Vec<PathBuf>> {
    let resolve = |path: &PathBuf| {
        path.canonicalize().map_err(|cause| Error::local(format!("find {}", path.display()), cause))
    };
    let mut named = runner.readable.iter().map(resolve).collect::<Result<Vec<_>>>()?;
    named.sort();
    let own = [vec![resolve(&runner.program)?], named.clone()].concat();
    let all = [cell::system_paths(), own.clone()].concat();
    for (path, what) in guarded(home)? {
        // One that is not there yet may come to be.
        let path = expand_home(&path);
        let path = path.canonicalize().unwrap_or(path);
        // A secret command may well name a file of the system's that every user can read.
        let is_private = path.metadata().is_ok_and(|it| it.mode() & 0o004 == 0);
        let granted = if what == ARGUMENT && !is_private { &own } else { &all };
        if let Some(open) = granted.iter().find(|it| path.starts_with(it) || it.starts_with(&path))
        {
            let message = format!("through {} the runner could read {what}", open.display());
            return Err(Error::new(Code::Denied, message)
                .hint(format!("Name only what it needs, or keep {} elsewhere.", path.display())));
        }
    }
    Ok(named)
}

fn guarded(home: &Home) -> Result<Vec<(PathBuf, &'static str)>> {
    let own = [home.state.clone(), home.config_file(), home.policy_file()];
    let mut all: Vec<_> = own.map(|path| (path, "corr's own files")).into();
    all.extend(SECRET_STORES.map(|path| (path.into(), "a store of secrets")));
    for account in crate::settings::read(home)?.config.accounts.values() {
        let mail = account.mail.folder().map(|(_, path)| path);
        let local = mail.into_iter().chain(account.vdir.as_deref());
        all.extend(local.map(|path| (path.to_owned(), "all of an account's content")));
        // The first word is the program, which is no secret.
        let arguments = account.secret_commands().flat_map(|words| words.iter().skip(1));
        let files =
            arguments.map(Path::new).filter(|path| path.is_absolute() || path.starts_with("~"));
        all.extend(files.map(|path| (path.to_owned(), ARGUMENT)));
    }
    Ok(all)
}
