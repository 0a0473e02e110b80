//! The daily look for a release, and what is remembered between commands. The front end decides
//! which commands may come here.

use std::path::PathBuf;

use corr_core::{Code, Error, Result};
use corr_local::{Home, files, process};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Updater;
use crate::layout::Release;

const DAY_SECONDS: u64 = 24 * 60 * 60;
const VERSION: u64 = 1;
const FILE_BYTES: usize = 4096;

/// While its file cannot be read there are no looks, since it may name a release to avoid. Times
/// are Unix seconds.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Memory {
    looked: i64,
    told: i64,
    latest: Option<Release>,
    /// What was rolled back from. It is not offered again.
    declined: Option<Release>,
}

fn path(home: &Home) -> PathBuf {
    home.state.join("update.json")
}

impl Memory {
    fn read(home: &Home) -> Result<Self> {
        let path = path(home);
        let Some(text) = files::read_versioned(&path, FILE_BYTES)? else {
            return Ok(Self::default());
        };
        let stored = text.parse::<Value>().unwrap_or_default();
        // The first files stated no version.
        let version = stored.get("version").map_or(Some(VERSION), Value::as_u64);
        let cause =
            if version > Some(VERSION) { "was written by a newer corr" } else { "is damaged" };
        let stored = Some(stored).filter(|stored| stored.is_object() && version == Some(VERSION));
        stored.and_then(|stored| serde_json::from_value(stored).ok()).ok_or_else(|| {
            Error::new(Code::Config, format!("{} {cause}", path.display())).hint(
                "Delete it. It only holds when corr last looked for a release, and the answer.",
            )
        })
    }

    fn change(home: &Home, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut memory = Self::read(home)?;
        change(&mut memory);
        home.create()?;
        let mut stored = json!(memory);
        stored["version"] = VERSION.into();
        files::write_private(&path(home), stored.to_string().as_bytes())
    }
}

/// Refuses a file that would stop the daily look without a word.
pub fn check(home: &Home) -> Result<()> {
    Memory::read(home).map(drop)
}

/// A newer release that an earlier look found, at most once a day. If a look is due, this program
/// is started with `look`, and nothing waits for it.
pub fn news(updater: &Updater, look: &[&str]) -> Result<Option<Release>> {
    if !updater.settings.checks() {
        return Ok(None);
    }
    let (home, now) = (&updater.home, jiff::Timestamp::now().as_second());
    let memory = Memory::read(home)?;
    // A time in the future was written by a wrong clock.
    let is_due = |last: i64| now.abs_diff(last) >= DAY_SECONDS;
    let news = memory.latest.filter(|latest| is_due(memory.told) && is_wanted(updater, latest));
    if news.is_some() {
        Memory::change(home, |memory| memory.told = now)?;
    }
    if is_due(memory.looked) {
        // Noted first, so that a failing look is not repeated at every command.
        Memory::change(home, |memory| memory.looked = now)?;
        process::spawn_daemon(home, look)?;
    }
    Ok(news)
}

/// Asks the server, and remembers its answer for [`news`].
pub async fn look(updater: &Updater) -> Result<Option<Release>> {
    let latest = updater.latest().await?;
    Memory::change(&updater.home, |memory| memory.latest.clone_from(&latest))?;
    Ok(latest.filter(|latest| is_wanted(updater, latest)))
}

fn is_wanted(updater: &Updater, release: &Release) -> bool {
    release > updater.running()
        && updater.channel().offers(release)
        && Memory::read(&updater.home).is_ok_and(|memory| memory.declined.as_ref() != Some(release))
}

pub(crate) fn decline(home: &Home, release: &Release) -> Result<()> {
    Memory::change(home, |memory| memory.declined = Some(release.clone()))
}
