//! `update.toml`, beside the configuration. It is a file of its own so that a broken or newer
//! configuration never stands in the way of an update.

use std::fmt::Display;
use std::path::PathBuf;

use corr_core::{Code, Error, Result};
use corr_local::{Home, files};
use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

use crate::layout::Channel;

const VERSION: i64 = 1;
const FILE_BYTES: usize = 64 << 10;

/// What is not set is `None`, in the file and in a change to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub channel: Option<Channel>,
    pub check: Option<bool>,
    pub automatic: Option<bool>,
}

impl Settings {
    pub fn path(home: &Home) -> PathBuf {
        home.config.join("update.toml")
    }

    pub fn read(home: &Home) -> Result<Self> {
        Self::of(document(home)?, home)
    }

    fn of(mut document: DocumentMut, home: &Home) -> Result<Self> {
        document.remove("version");
        toml_edit::de::from_document(document).map_err(|fault| invalid(home, fault))
    }

    /// Writes what is set, and keeps the rest of the file with its comments. A file that would
    /// still be wrong is left as it is.
    pub fn write(self, home: &Home) -> Result<()> {
        let mut document = document(home)?;
        let changes = toml_edit::ser::to_document(&self).map_err(|fault| invalid(home, fault))?;
        for (key, value) in changes.iter() {
            let decor = document.get(key).and_then(|old| Some(old.as_value()?.decor().clone()));
            document[key] = value.clone();
            if let Some((new, decor)) = document[key].as_value_mut().zip(decor) {
                *new.decor_mut() = decor;
            }
        }
        Self::of(document.clone(), home)?;
        files::write_private(&Self::path(home), document.to_string().as_bytes())
    }

    /// Whether to look for a release in the background.
    pub fn checks(self) -> bool {
        self.check.unwrap_or(true)
    }

    /// Whether to install what that finds.
    pub fn installs(self) -> bool {
        self.automatic.unwrap_or(false)
    }
}

fn document(home: &Home) -> Result<DocumentMut> {
    let text = files::read_versioned(&Settings::path(home), FILE_BYTES)?.unwrap_or_default();
    let mut document = text.parse::<DocumentMut>().map_err(|fault| invalid(home, fault))?;
    if document.is_empty() {
        document["version"] = toml_edit::value(VERSION);
    }
    match document.get("version").and_then(toml_edit::Item::as_integer) {
        Some(VERSION) => Ok(document),
        Some(newer) if newer > VERSION => {
            Err(invalid(home, format_args!("version {newer} is newer than this corr reads"))
                .hint("Use the newer corr, or move the file away. It was not changed."))
        }
        _ => Err(invalid(home, format_args!("it must start with `version = {VERSION}`"))),
    }
}

fn invalid(home: &Home, cause: impl Display) -> Error {
    let message = format!("{}: {}", Settings::path(home).display(), cause.to_string().trim());
    Error::new(Code::Config, message).hint("Correct the file, or delete it to get the defaults.")
}
