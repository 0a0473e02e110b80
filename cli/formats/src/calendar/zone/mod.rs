//! What a `TZID` means. A zone that cannot be told is an error, and never a guess.

mod defined;
mod describe;

use std::collections::HashMap;
use std::sync::Arc;

use corr_core::{Result, limits};
use defined::Defined;
pub use describe::add_zones;
pub(super) use describe::copy_zones;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use parking_lot::Mutex;

use super::time::instant_in;
use super::{Frame, Time};
use crate::lines::{Component, Property, malformed, unescape};

/// One text instead of a table, whose pointers would be relocated at every start.
const WINDOWS: &str = include_str!("windows.txt");
/// The most zones that one object may use.
const ZONES: usize = 50;

#[derive(Debug, Clone)]
pub struct Zone {
    id: Arc<str>,
    rules: Rules,
}

#[derive(Debug, Clone)]
enum Rules {
    Known(TimeZone),
    Defined(Arc<Defined>),
}

impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Zone {
    /// `None` for UTC, and for a zone without an IANA name.
    pub(super) fn named(zone: &TimeZone) -> Option<Self> {
        let name = zone.iana_name().filter(|name| !matches!(*name, "UTC" | "Etc/UTC"))?;
        Some(Self { id: name.into(), rules: Rules::Known(zone.clone()) })
    }

    /// The `TZID`, as the file spells it.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn known(&self) -> Option<&TimeZone> {
        if let Rules::Known(zone) = &self.rules { Some(zone) } else { None }
    }

    pub(super) fn offset(&self, instant: Timestamp) -> Offset {
        match &self.rules {
            Rules::Known(zone) => zone.to_offset(instant),
            Rules::Defined(zone) => zone.offset(instant),
        }
    }

    pub(super) fn instant(&self, wall: DateTime) -> Timestamp {
        match &self.rules {
            Rules::Known(zone) => instant_in(zone, wall),
            Rules::Defined(zone) => zone.instant(wall),
        }
    }
}

/// Reads the times of one `VCALENDAR`.
#[derive(Debug)]
pub struct Zones<'a> {
    calendar: &'a Component,
    found: Mutex<HashMap<String, Result<Zone>>>,
}

impl<'a> Zones<'a> {
    pub fn of(calendar: &'a Component) -> Self {
        Self { calendar, found: Mutex::default() }
    }

    pub fn time(&self, property: &Property) -> Result<Time> {
        self.time_in(property, property.value())
    }

    /// The time in the item's property of that name, if it has one.
    pub fn get(&self, item: &Component, name: &str) -> Result<Option<Time>> {
        let property = item.get(name).filter(|property| !property.value().is_empty());
        property.map(|property| self.time(property)).transpose()
    }

    /// One of the values of a property that holds several, such as `EXDATE`.
    pub fn time_in(&self, property: &Property, value: &str) -> Result<Time> {
        let time = Time::parse(value)?;
        if property.has("VALUE", "DATE") {
            return Ok(Frame::Date.at(time.wall));
        }
        Ok(match property.parameter("TZID") {
            Some(id) if time.frame == Frame::Floating && !id.is_empty() => {
                // Exchange writes `UTC` or `tzone://Microsoft/Utc` for a time without a zone.
                let is_utc =
                    id.rsplit('/').next().is_some_and(|end| end.eq_ignore_ascii_case("UTC"));
                if is_utc { Frame::Utc } else { Frame::Zone(self.zone(id)?) }.at(time.wall)
            }
            _ => time,
        })
    }

    fn zone(&self, id: String) -> Result<Zone> {
        let mut found = self.found.lock();
        if let Some(zone) = found.get(&id) {
            return zone.clone();
        }
        limits::check("time zones in one item", found.len() + 1, ZONES)?;
        let zone = self.rules(&id).map(|rules| Zone { id: id.as_str().into(), rules });
        found.insert(id, zone.clone());
        zone
    }

    /// The system's database comes first, because a file's own rules go stale when a country
    /// changes its clocks. But a name such as EST or GMT is also used for zones with summer time,
    /// so there the file's rules say what is meant.
    fn rules(&self, id: &str) -> Result<Rules> {
        let known = by_name(id);
        let is_place = |zone: &TimeZone| {
            zone.iana_name().is_some_and(|name| name.contains('/') && !name.starts_with("Etc/"))
        };
        match (known, definition(self.calendar, id)) {
            (Some(zone), None) => Ok(Rules::Known(zone)),
            (Some(zone), _) if is_place(&zone) => Ok(Rules::Known(zone)),
            (known, Some(definition)) => match Defined::read(definition) {
                Ok(defined) => Ok(Rules::Defined(Arc::new(defined))),
                Err(error) => known.map(Rules::Known).ok_or_else(|| {
                    malformed(format!("the time zone `{id:.80}` cannot be read: {error}"))
                }),
            },
            (None, None) => Err(malformed(format!(
                "the time zone `{id:.80}` is unknown, and the item does not define it"
            ))),
        }
    }
}

fn definition<'a>(calendar: &'a Component, id: &str) -> Option<&'a Component> {
    // Exchange escapes a comma in the property and not in the parameter, and others do in both.
    let id = unescape(id);
    let is_named =
        |zone: &&Component| zone.text("TZID").trim().trim_matches('"').eq_ignore_ascii_case(&id);
    calendar.children("VTIMEZONE").find(is_named)
}

/// The Windows name of a zone, or else of one whose clocks agree with it for ten years from `from`.
pub(super) fn windows_name(zone: &Zone, from: Timestamp) -> Option<String> {
    let rows = WINDOWS.lines().filter_map(|line| line.split_once('='));
    let region = zone.id().split('/').next().unwrap_or_default();
    let mut rows: Vec<_> = rows.filter(|(name, _)| !name.starts_with('#')).collect();
    rows.sort_by_key(|(_, id)| (*id != zone.id(), !id.starts_with(region)));
    let hours =
        (0..10 * 366 * 24).map(|hour| from.checked_add(jiff::SignedDuration::from_hours(hour)));
    let agrees =
        |other: TimeZone| hours.clone().flatten().all(|at| other.to_offset(at) == zone.offset(at));
    let is_it = |id: &str| id == zone.id() || corr_core::when::zone(id).is_ok_and(agrees);
    let (name, _) = rows.into_iter().find(|(_, id)| is_it(id))?;
    Some(match name.split_once(" (") {
        _ if name.starts_with("UTC") || name.contains("Time Zone") => name.into(),
        Some((name, country)) => format!("{name} Standard Time ({country}"),
        None => format!("{name} Standard Time"),
    })
}

/// By a Windows name or an IANA name, which may follow a prefix such as `/mozilla.org/20050126_1/`.
pub(super) fn by_name(id: &str) -> Option<TimeZone> {
    // Java's name for a fixed offset, `GMT+05:30`. With hours alone, POSIX means the opposite sign.
    if let Some(offset) = id.strip_prefix("GMT").or(id.strip_prefix("UTC"))
        && offset.starts_with(['+', '-'])
        && offset.len() <= "+00:00".len()
        && let Ok(offset) = defined::offset(offset)
    {
        return Some(TimeZone::fixed(offset));
    }
    let short = id.to_ascii_lowercase().replace(" standard time", "");
    let mut windows = WINDOWS.lines().filter_map(|line| line.split_once('='));
    let is_windows = short.len() < id.len() || short.starts_with("utc") || short.contains(' ');
    if is_windows
        && let Some((_, name)) = windows.find(|(name, _)| name.eq_ignore_ascii_case(&short))
    {
        return corr_core::when::zone(name).ok();
    }
    // No IANA name has more than three parts.
    let tails = id.rmatch_indices('/').take(3).map(|(at, _)| &id[at + 1..]).collect::<Vec<_>>();
    let mut names = std::iter::once(id).chain(tails.into_iter().rev());
    // Debian's database has a link of this name to the machine's own zone.
    names.find_map(|name| {
        corr_core::when::zone(name).ok().filter(|_| !name.eq_ignore_ascii_case("localtime"))
    })
}

#[cfg(test)]
#[test]
fn every_windows_name_is_a_zone() {
    let rows: Vec<_> = WINDOWS.lines().filter_map(|line| line.split_once('=')).collect();
    assert!(rows.len() > 130);
    for (name, iana) in rows {
        let zone = by_name(&format!("{name} Standard Time")).expect(name);
        assert_eq!(zone.iana_name(), Some(iana));
    }
}
