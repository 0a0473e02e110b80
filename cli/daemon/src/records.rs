//! Small private files that each hold one dated record, which the next one replaces.
//!
//! A record has no field for free text, so neither an error nor an edited file can put any into a
//! report.

use corr_core::{Code, Error, Result, product};
use corr_local::{Home, files};
use jiff::civil::Date;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const FILE_BYTES: usize = 1024;

pub trait Record: Serialize + DeserializeOwned {
    /// Its name in the state directory.
    const FILE: &str;
}

/// A record, when it was made and by which version of this program.
#[derive(Debug, Serialize, Deserialize)]
pub struct Dated<R> {
    /// In UTC. A time of day could be matched with a server's log.
    pub day: Date,
    pub release: Release,
    #[serde(flatten)]
    pub record: R,
}

/// A version's three numbers, without any label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Release(u64, u64, u64);

#[derive(Serialize, Deserialize)]
struct Stored<R> {
    version: u32,
    #[serde(flatten)]
    dated: Dated<R>,
}

impl Release {
    pub fn this() -> Self {
        Self::try_from(product::VERSION.to_owned()).unwrap_or(Self(0, 0, 0))
    }
}

impl TryFrom<String> for Release {
    type Error = semver::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        semver::Version::parse(&text).map(|it| Self(it.major, it.minor, it.patch))
    }
}

impl From<Release> for String {
    fn from(Release(major, minor, patch): Release) -> Self {
        format!("{major}.{minor}.{patch}")
    }
}

pub fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

/// Replaces the record. The state directory must exist.
pub fn write<R: Record>(home: &Home, record: R) -> Result<()> {
    let dated = Dated { day: today(), release: Release::this(), record };
    let bytes = serde_json::to_vec(&Stored { version: VERSION, dated })
        .map_err(|cause| Error::new(Code::Internal, cause.to_string()))?;
    files::replace_own(&home.state, R::FILE, &bytes)
}

/// A file that is damaged, newer, too large, a link or open to others counts as none.
pub fn read<R: Record>(home: &Home) -> Option<Dated<R>> {
    let bytes = files::read_own(&home.state, R::FILE, FILE_BYTES).ok()?;
    let stored: Stored<R> = serde_json::from_slice(&bytes).ok()?;
    (stored.version == VERSION).then_some(stored.dated)
}
