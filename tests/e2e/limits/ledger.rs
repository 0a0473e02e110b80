//! Holds `docs/limits.md` and the tests to each other. A test anywhere in the project claims a row
//! by a comment that has the word Limit, a colon, and the row's first two cells.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const CLAIM: &str = "Limit: ";

#[derive(Debug)]
pub(super) struct Row {
    what: String,
    limit: String,
    /// Empty for a refusal.
    pub(super) past_it: String,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Row {
    fn all() -> Vec<Self> {
        let page = fs::read_to_string(root().join("docs/limits.md")).unwrap();
        let rows =
            page.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| What |"));
        let row = |line: &str| {
            let mut cells = line.split('|').skip(1).map(|cell| cell.trim().to_owned());
            let mut next = || cells.next().unwrap_or_default();
            Self { what: next(), limit: next(), past_it: next() }
        };
        rows.map(row).collect()
    }

    pub(super) fn named_in(comment: &str) -> Self {
        let name = comment.trim().strip_prefix(CLAIM).unwrap();
        Self::all().into_iter().find(|row| row.name() == name).expect("the docs have no such row")
    }

    fn name(&self) -> String {
        format!("{} | {}", self.what, self.limit)
    }

    /// The number as it is written.
    pub(super) fn figure(&self) -> usize {
        self.limit.split(' ').next().unwrap().replace(',', "").parse().unwrap()
    }

    /// In bytes, seconds or whatever the row counts.
    pub(super) fn size(&self, is_time: bool) -> usize {
        let unit = match self.limit.split(' ').nth(1) {
            Some("KiB") => 1 << 10,
            Some("MiB") => 1 << 20,
            Some("GiB") => 1 << 30,
            Some("min") => 60,
            Some("hour" | "hours") => 3600,
            Some("days") if is_time => 86_400,
            _ => 1,
        };
        self.figure() * unit
    }
}

fn claims(folder: &Path, found: &mut BTreeSet<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("node_modules") {
            claims(&path, found);
        } else if path.extension().is_some_and(|kind| kind == "rs" || kind == "js") {
            let source = fs::read_to_string(&path).unwrap();
            let comments = source.lines().filter_map(|line| line.trim().strip_prefix("/// "));
            found.extend(comments.filter_map(|it| it.strip_prefix(CLAIM)).map(str::to_owned));
        }
    }
}

#[test]
fn each_row_has_a_case_or_a_reason_and_each_case_a_row() {
    let (rows, mut tested) = (Row::all(), BTreeSet::new());
    for folder in ["cli", "integrations", "tests"] {
        claims(&root().join(folder), &mut tested);
    }
    let reasons = fs::read_to_string(root().join("tests/e2e/limits/untested.txt")).unwrap();
    let reasons = reasons.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let excused: BTreeSet<_> =
        reasons.map(|line| line.rsplit_once(" | ").expect("a reason").0.to_owned()).collect();
    let stated: BTreeSet<_> = rows.iter().map(Row::name).collect();
    let known = &tested | &excused;
    let faults = [
        ("rows without a case", &stated - &known),
        ("cases or reasons without a row", &known - &stated),
        ("reasons for rows that have a case", &tested & &excused),
    ];
    assert!(faults.iter().all(|(_, names)| names.is_empty()), "{faults:#?}");
    assert_eq!(stated.len(), rows.len(), "a row stands twice");
}
