//! The table of targets.

mod cursors;
mod dns;
mod frames;
mod host_config;
mod import;
mod mbox;
mod objects;
mod query;
mod settings;

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub struct Target {
    pub name: &'static str,
    pub seeds: fn() -> Vec<Vec<u8>>,
    pub check: fn(&[u8]),
}

macro_rules! targets {
    ($($name:ident),*) => {
        &[$(Target { name: stringify!($name), seeds: $name::seeds, check: $name::check }),*]
    };
}

pub const TARGETS: &[Target] =
    targets![cursors, dns, frames, host_config, import, mbox, objects, query, settings];

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().build().unwrap());

fn bytes_of<T: Into<Vec<u8>>>(seeds: impl IntoIterator<Item = T>) -> Vec<Vec<u8>> {
    seeds.into_iter().map(Into::into).collect()
}

/// Each seed once for each value of a first byte, by which a target chooses what to do.
fn with_choices(choices: u8, seeds: &[impl AsRef<[u8]>]) -> Vec<Vec<u8>> {
    let all = |choice| seeds.iter().map(move |seed| [&[choice], seed.as_ref()].concat());
    (0..choices).flat_map(all).collect()
}
