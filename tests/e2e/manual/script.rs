//! Reads `script.toml`, which explains each field.

use std::collections::BTreeMap;
use std::fs;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::sources::Line;
use crate::fixture::in_repository;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Script {
    elsewhere: Vec<Elsewhere>,
    pub(super) answers: BTreeMap<String, String>,
    pub(super) work: Vec<String>,
    pub(super) placeholders: Vec<Placeholder>,
    premises: Vec<Premise>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(pub(super) Regex);

impl TryFrom<String> for Pattern {
    type Error = regex_lite::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Regex::new(&text).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Elsewhere {
    when: Pattern,
    test: Option<String>,
    why: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Placeholder {
    /// Its first group is what is replaced.
    pub(super) when: Pattern,
    pub(super) from: String,
    #[serde(default)]
    pub(super) at: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Premise {
    when: Pattern,
    #[serde(default)]
    pub(super) apart: bool,
    #[serde(default)]
    pub(super) once: bool,
    #[serde(default)]
    pub(super) orders: Vec<(String, Value)>,
    #[serde(default)]
    pub(super) first: Vec<String>,
    pub(super) types: Option<String>,
    pub(super) stop_at: Option<String>,
    pub(super) exits: Option<i32>,
}

impl Script {
    pub(super) fn load() -> Self {
        let text = fs::read_to_string(in_repository("tests/e2e/manual/script.toml")).unwrap();
        toml_edit::de::from_str(&text).unwrap_or_else(|error| panic!("{error}"))
    }

    pub(super) fn runs_here(&self, line: &Line) -> bool {
        !self.elsewhere.iter().any(|entry| entry.when.0.is_match(&line.text))
    }

    /// Each with its number.
    pub(super) fn premises(&self, line: &Line) -> Vec<(usize, &Premise)> {
        self.premises.iter().enumerate().filter(|(_, it)| it.when.0.is_match(&line.text)).collect()
    }

    /// Patterns that fit no command, and excuses without a test that exists or a reason.
    pub(super) fn stale(&self, lines: &[Line]) -> Vec<&str> {
        let patterns = (self.elsewhere.iter().map(|it| &it.when))
            .chain(self.placeholders.iter().map(|it| &it.when))
            .chain(self.premises.iter().map(|it| &it.when));
        let unused = patterns.filter(|it| !lines.iter().any(|line| it.0.is_match(&line.text)));
        let unfounded = (self.elsewhere.iter())
            .filter(|it| !it.test.as_deref().map_or(it.why.is_some(), exists))
            .map(|it| &it.when);
        unused.chain(unfounded).map(|pattern| pattern.0.as_str()).collect()
    }
}

/// A file, or `FILE FUNCTION`.
fn exists(test: &str) -> bool {
    let (path, name) = test.split_once(' ').unzip();
    fs::read_to_string(in_repository(path.unwrap_or(test)))
        .is_ok_and(|text| name.is_none_or(|name| text.contains(&format!("fn {name}()"))))
}
