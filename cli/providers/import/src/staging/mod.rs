//! One account's staging on the disk: an owner-only folder with a SQLite index (`1.sql`), and for
//! each import a pack, which is the bytes of its items one after another.
//!
//! A pack is synced before the index commits what points into it. So after any interruption the
//! index is right, and a pack is at worst too long.

mod claim;
mod index;
mod intake;
mod pack;
mod purge;

pub(crate) use claim::Claim;
use corr_core::Error;
use corr_core::collection::Kind;
use corr_core::imports::Tally;
pub(crate) use index::{Index, Item};
pub(crate) use intake::{Arrival, Intake};
pub(crate) use pack::Packs;
pub(crate) use purge::purge;
use serde::{Deserialize, Serialize};

/// How far an import has come.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub(crate) tally: Tally,
    pub(crate) is_complete: bool,
    /// The digest of the plan that the entry and the offset in it belong to.
    pub(crate) plan: String,
    pub(crate) entry: usize,
    pub(crate) offset: u64,
    pub(crate) problems: Vec<Error>,
}

/// The stored number of a kind of item. `None` is mail.
fn code(kind: Option<Kind>) -> u8 {
    match kind {
        None => 0,
        Some(Kind::Event) => 1,
        Some(Kind::Task) => 2,
        Some(Kind::Contact) => 3,
    }
}

const REMEDY: &str = "If the disk is full, make room and scan the same path again to go on. \
                      `corr import purge` removes the staging, even a damaged one.";

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::local("use the import staging", cause).hint(REMEDY)
}
