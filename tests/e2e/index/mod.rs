//! The search index: its life, and that it never changes an answer.

mod identical;
mod lifecycle;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::fixture::Corr;

fn paths(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The directory of each index.
fn sites(corr: &Corr) -> Vec<PathBuf> {
    paths(&corr.home().join("state/indexes"))
}

fn segments(site: &Path) -> Vec<PathBuf> {
    paths(site).into_iter().filter(|path| !path.ends_with("index.json")).collect()
}

#[track_caller]
fn index(corr: &Corr, action: &str, account: &str) -> Value {
    corr.json(&["index", action, "--account", account])["items"][0].take()
}
