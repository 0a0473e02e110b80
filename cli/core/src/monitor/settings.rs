//! What the person has consented to. It is stored, and only approved commands change it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Not, RangeInclusive};
use std::path::PathBuf;

use jiff::civil::Time;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Source;
use crate::config::Fault;
use crate::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Monitors {
    pub version: u32,
    /// By the account's id, so that a monitor follows it through a change of name.
    #[serde(default)]
    pub accounts: BTreeMap<String, Monitor>,
}

impl Monitors {
    pub const VERSION: u32 = 1;

    pub fn check(&self) -> Result<(), Fault> {
        self.accounts.iter().try_for_each(|(id, monitor)| {
            monitor.check().map_err(|error| Fault::at(["accounts", id], error))
        })
    }
}

/// That it exists is the consent to collection. Each further consent is a field.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Monitor {
    pub sources: Vec<Source>,
    /// Of a saved query, this is the text that the person reviewed. It is never looked up again.
    #[serde(default)]
    pub query: String,
    pub saved: Option<SavedFilter>,
    #[serde(default)]
    pub notify: bool,
    pub quiet_hours: Option<QuietHours>,
    pub debounce_seconds: u32,
    pub per_hour: u32,
    #[serde(default)]
    pub queue: bool,
    #[serde(default)]
    pub content: bool,
    pub runner: Option<Runner>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub runner_network: bool,
    pub destination: Option<Destination>,
}

/// The saved query that a filter was taken from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedFilter {
    pub name: String,
    pub revision: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runner {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub readable: Vec<PathBuf>,
    pub seconds: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Destination {
    pub url: String,
    pub ca_file: Option<PathBuf>,
}

fn within(what: &str, value: u32, range: RangeInclusive<u32>) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    let refusal = || {
        Error::usage(format!("{what} must be from {least} to {most}, not {value}"))
            .hint("Give a number in that range.")
    };
    range.contains(&value).then_some(()).ok_or_else(refusal)
}

impl Monitor {
    pub(crate) fn check(&self) -> Result<()> {
        within("the debounce in seconds", self.debounce_seconds, 0..=3600)?;
        within("the number of dispatches an hour", self.per_hour, 1..=3600)?;
        if let Some(runner) = &self.runner {
            within("the time limit in seconds", runner.seconds, 1..=3600)?;
            if !runner.readable.iter().chain([&runner.program]).all(|path| path.is_absolute()) {
                return Err(Error::usage("a runner's paths must be absolute"));
            }
        }
        self.destination.as_ref().map(Destination::url).transpose()?;
        if self.runner_network && self.runner.is_none() {
            return Err(Error::usage("there is no runner to give the network to")
                .hint("Run `corr monitor allow runner` first."));
        }
        if !self.queue && (self.runner.is_some() || self.destination.is_some()) {
            return Err(Error::usage("a runner or a destination needs the queue")
                .hint("Run `corr monitor allow queue` first."));
        }
        Ok(())
    }

    pub(crate) fn is_filtered(&self) -> bool {
        !self.query.trim().is_empty()
    }

    /// The consents that have been given, in the order in which they advance.
    pub(crate) fn consents(&self) -> Vec<&'static str> {
        let all = [
            ("collection", true),
            ("queue", self.queue),
            ("runner", self.runner.is_some()),
            ("content", self.content),
            ("egress", self.runner_network || self.destination.is_some()),
        ];
        all.into_iter().filter_map(|(word, is_given)| is_given.then_some(word)).collect()
    }
}

impl Destination {
    pub fn url(&self) -> Result<Url> {
        let is_safe = |url: &Url| {
            url.scheme() == "https" && url.username().is_empty() && url.password().is_none()
        };
        Url::parse(self.url.trim()).ok().filter(is_safe).ok_or_else(|| {
            Error::usage("a destination is an HTTPS URL without a user name or a password")
                .hint("Write https://HOST[:PORT][/PATH].")
        })
    }

    /// All of it that is shown once it is set, since a path often holds a token.
    pub(crate) fn origin(&self) -> String {
        self.url().map(|url| url.origin().ascii_serialization()).unwrap_or_default()
    }
}

/// A stretch of each day on this machine's clock. It may span midnight, and its end is exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct QuietHours(Time, Time);

impl QuietHours {
    pub fn cover(self, time: Time) -> bool {
        let Self(start, end) = self;
        if start < end { (start..end).contains(&time) } else { !(end..start).contains(&time) }
    }
}

impl TryFrom<String> for QuietHours {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let time = |text: &str| {
            let (hour, minute) = text.trim().split_once(':').unwrap_or((text.trim(), "0"));
            match (hour.parse().ok()?, minute.parse().ok()?) {
                (24, 0) => Some(Time::MIN),
                (hour, minute) => Time::new(hour, minute, 0, 0).ok(),
            }
        };
        let ends = text.split_once(['-', '–']).and_then(|(from, to)| time(from).zip(time(to)));
        ends.filter(|(start, end)| start != end).map(|(start, end)| Self(start, end)).ok_or_else(
            || {
                Error::usage(format!("`{text}` is no stretch of the day"))
                    .hint("Write two different times, such as 22:00-07:00.")
            },
        )
    }
}

impl fmt::Display for QuietHours {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.0.strftime("%H:%M"), self.1.strftime("%H:%M"))
    }
}

impl From<QuietHours> for String {
    fn from(hours: QuietHours) -> Self {
        hours.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quiet_hours_may_span_midnight_and_end_before_their_end() {
        let covered = |text: &str| {
            let hours = QuietHours::try_from(text.to_owned()).ok()?;
            let is_quiet = |hour: &i8| hours.cover(Time::new(*hour, 0, 0, 0).unwrap());
            Some((0..24).filter(is_quiet).collect::<Vec<_>>())
        };
        assert_eq!(covered("22:00-02:00"), Some(vec![0, 1, 22, 23]));
        assert_eq!(covered(" 9 – 11:30"), Some(vec![9, 10, 11]));
        assert_eq!(covered("22-24"), Some(vec![22, 23]));
        for wrong in ["", "9", "9-9", "25-3", "9:60-10", "night"] {
            assert_eq!(covered(wrong), None, "{wrong}");
        }
    }
}
