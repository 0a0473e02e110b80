//! Fuzz targets. Each file in `targets` has seeds, and a `check` that panics when an input breaks
//! a property.
//!
//! A parser that is private to its crate is compiled here from its own source file, so that no crate
//! exports it for this alone. The rest of this file is what those sources expect around them.

mod targets;

use corr_core::{Error, Result, calendar, digest, mail};
pub use targets::{TARGETS, Target};

#[path = "../../../cli/daemon/src/protocol.rs"]
#[expect(dead_code, unreachable_pub)]
mod protocol;
#[path = "../../../cli/daemon/src/settings/mod.rs"]
#[expect(dead_code, unreachable_pub)]
mod settings;

#[path = "../../../cli/core/src/schedule/position.rs"]
#[expect(dead_code)]
mod event_cursor;
#[path = "../../../cli/core/src/schedule/ids.rs"]
mod event_ids;
#[path = "../../../cli/core/src/mailbox/cursor.rs"]
mod mail_cursor;
#[path = "../../../cli/core/src/paging/cursor.rs"]
mod sealed_cursor;

#[path = "../../../cli/providers/import/src/scan/header.rs"]
mod header;
#[path = "../../../cli/providers/import/src/scan/mbox.rs"]
mod mbox;
#[path = "../../../cli/providers/import/src/scan/objects.rs"]
mod objects;

struct Found {
    account: corr_core::account::Account,
    event: calendar::Event,
}

mod paging {
    pub(crate) fn foreign_cursor() -> crate::Error {
        crate::Error::usage("not a cursor")
    }
}

mod reply {
    pub(crate) fn json(value: &impl serde::Serialize) -> serde_json::Value {
        serde_json::to_value(value).unwrap()
    }
}

mod sample {
    use std::path::{Path, PathBuf};

    pub(crate) const OWNER: &str = "robin@example.org";

    pub(crate) fn vdir(maildir: &Path) -> PathBuf {
        maildir.join("vdir")
    }
}
