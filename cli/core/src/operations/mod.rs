//! Everything that a caller can do. An operation is one file and one line of [`TABLE`], from which
//! its command, its tool, its policy, its audit and its reference page all follow.
//!
//! Every file in a group's folder is a module, by `automod`. rustfmt does not look behind a macro,
//! so `.ci/format` names those files to it.

mod account;
mod agenda;
mod chat;
mod collection;
mod contact;
mod event;
mod import;
mod index;
mod mail;
mod monitor;
mod oversight;
mod preference;
mod prelude;
mod query;
mod row;
mod settings_change;
mod table;
mod task;
mod today;

pub(crate) use mail::search::{joined, words};
pub use row::{Effect, Need, Row};
pub(crate) use row::{Operation, Read, Write};
pub use table::{GROUPS, TABLE, TOOLS, Tool};

use crate::{Error, Result};

pub fn find(id: &str) -> Result<&'static Row> {
    TABLE
        .iter()
        .find(|row| row.id == id)
        .ok_or_else(|| Error::usage(format!("there is no operation `{id}`")))
}

/// An operation that a policy can name: one that works on an account.
pub fn governed(id: &str) -> Result<&'static Row> {
    let rows = || TABLE.iter().filter(|row| row.need != Need::Nothing);
    rows().find(|row| row.id == id).ok_or_else(|| {
        let ids: Vec<_> = rows().map(|row| row.id).collect();
        Error::usage(format!("`{id}` is not an operation that a policy can name"))
            .hint(format!("Use one of these: {}.", ids.join(", ")))
    })
}
