//! A link such as `[a_test](../tests/e2e/file.rs)` in the table of controls names a test.

use std::collections::BTreeSet;
use std::process::Command;

use super::{in_repository, source};

const PAGE: &str = "docs/controls.md";
/// A row without a test must say why with these words.
const EXCUSE: &str = "No test here:";

/// The tests of this very program that run by default.
fn end_to_end() -> BTreeSet<String> {
    let list = |flags: &[&str]| -> BTreeSet<String> {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let listed = String::from_utf8(command.args(flags).output().unwrap().stdout).unwrap();
        listed.lines().filter_map(|line| Some(line.strip_suffix(": test")?.to_owned())).collect()
    };
    &list(&["--list"]) - &list(&["--list", "--ignored"])
}

/// Each link's text and file, but for links to other pages.
fn named(row: &str) -> impl Iterator<Item = (&str, &str)> {
    row.split('[').filter_map(|link| {
        let (name, rest) = link.split_once("](../")?;
        Some((name, rest.split_once(')')?.0))
    })
}

fn runs(name: &str, path: &str, end_to_end: &BTreeSet<String>) -> bool {
    let Ok(text) = std::fs::read_to_string(in_repository(path)) else { return false };
    if path.starts_with("tests/checker/") {
        return text.contains(&format!("\ntest(\"{name}\","))
            || text.contains(&format!("test(`{name}"));
    }
    if let Some(file) = path.strip_prefix("tests/e2e/") {
        let module = file.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
        // A macro makes one for each provider below that name.
        let (whole, family) = (format!("{module}::{name}"), format!("{module}::{name}::"));
        return end_to_end.iter().any(|test| *test == whole || test.starts_with(&family));
    }
    text.split_once(&format!("fn {name}()")).is_some_and(|(before, _)| {
        let attributes = before.rsplit(['}', ';']).next().unwrap();
        let is_test = attributes.contains("#[test]") || attributes.contains("#[tokio::test");
        // These cases have a harness of their own, where one that is not listed is dead code.
        (is_test || path.starts_with("cli/local/tests/children/cases/"))
            && !attributes.contains("#[ignore")
    })
}

#[test]
fn every_control_names_a_test_that_runs_or_says_why_not() {
    let (page, end_to_end) = (source(PAGE), end_to_end());
    let rows = page.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| Control"));
    let rows: Vec<_> = rows.collect();
    assert!(rows.len() > 80, "{} rows", rows.len());
    let bare = rows.iter().filter(|row| named(row).count() == 0 && !row.contains(EXCUSE));
    assert_eq!(bare.collect::<Vec<_>>(), [&""; 0]);
    let gone = named(&page).filter(|(name, path)| !runs(name, path, &end_to_end));
    assert_eq!(gone.collect::<Vec<_>>(), [], "{PAGE} names tests that do not run");
}

#[test]
fn a_test_that_is_gone_or_ignored_or_no_test_is_noticed() {
    let end_to_end = end_to_end();
    for (name, path) in [
        ("a_no_is", "tests/e2e/agents/approval.rs"),
        ("a_no_is_final", "tests/e2e/agents/gone.rs"),
        ("an_archive_unpacks_only_to_its_limit", "tests/e2e/update/refused.rs"),
        ("the_official_validators_accept_every_format", "release/src/tests/packing.rs"),
        ("a_send", "cli/daemon/src/server/tests.rs"),
        ("logs", "tests/checker/deployment.test.js"),
    ] {
        assert!(!runs(name, path, &end_to_end), "{name}");
    }
}
