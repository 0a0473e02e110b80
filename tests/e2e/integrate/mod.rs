//! `corr integrate`, as a person and a script use it. The hosts' crate tests each host and format.

mod commands;
mod own_commands;
mod real_hosts;
mod validators;
mod wording;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::fixture::{BINARY, Corr};

/// A home whose `PATH` is `~/bin`, with nothing but corr in it, so no host of this machine shows.
fn newcomer() -> Corr {
    let mut corr = Corr::new();
    let bin = corr.user_home().join("bin");
    fs::create_dir(&bin).unwrap();
    symlink(BINARY, bin.join("corr")).unwrap();
    corr.env.push(("PATH".into(), bin.display().to_string()));
    corr
}

/// Puts a shell script on `PATH`.
fn script(corr: &Corr, name: &str, text: &str) {
    let script = format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{text}\n");
    corr_test_support::write_script(corr.user_home().join("bin").join(name), &script);
}

fn read(corr: &Corr, name: &str) -> String {
    fs::read_to_string(corr.user_home().join(name)).unwrap_or_default()
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let inner = |entry: fs::DirEntry| {
        if entry.file_type().unwrap().is_dir() {
            files_below(&entry.path())
        } else {
            vec![entry.path()]
        }
    };
    entries.flat_map(inner).collect()
}
