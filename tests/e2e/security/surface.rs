//! What the product does not offer at all, and the checks that every change must pass.

use std::process::Command;

use super::{in_repository, source};
use crate::fixture::Output;

#[test]
fn no_tool_takes_a_url_a_header_a_command_or_a_script() {
    let open =
        ["url", "uri", "host", "header", "method", "command", "script", "payload", "password"];
    let offered: Vec<_> =
        corr_core::operations::TABLE.iter().filter(|row| row.tool.is_some()).collect();
    assert!(offered.len() > 40);
    for row in offered {
        let schema = (row.input_schema)(&mut schemars::SchemaGenerator::default()).to_value();
        for name in schema["properties"].as_object().into_iter().flat_map(|all| all.keys()) {
            let mut words = name.split('_').map(|word| word.trim_end_matches('s'));
            assert!(!words.any(|word| open.contains(&word)), "{} takes {name}", row.id);
        }
    }
}

#[test]
fn only_a_sign_in_listens_on_the_network() {
    let mut grep = Command::new("/bin/grep");
    grep.args(["-rl", "TcpListener", "--include=*.rs", "--exclude=tests.rs"]);
    grep.args(["--exclude-dir=tests", "cli", "integrations"]).current_dir(in_repository(""));
    let files = Output::of(&grep.output().unwrap()).expect(0).stdout;
    let listens = |path: &&str| {
        let text = source(path);
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        product.contains("TcpListener")
    };
    assert_eq!(
        files.lines().filter(listens).collect::<Vec<_>>(),
        ["cli/providers/oauth/src/redirect.rs"]
    );
}

#[test]
fn every_change_and_every_release_passes_each_kind_of_check() {
    let runs = |path: &str, commands: &[&str]| {
        let text = source(path);
        for command in commands {
            let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            assert!(lines.any(|line| line.contains(command)), "{path} lacks {command}");
        }
    };
    runs(
        ".ci/run",
        &[".ci/format --check", "cargo clippy", "ripsecrets --strict", "check licenses"],
    );
    runs(".ci/format", &["cargo fmt --all"]);
    assert_eq!(source(".ci/run").lines().last(), Some("tests/run"));
    runs(".github/workflows/ci.yml", &["run: .ci/run", "run: tests/race", "check advisories"]);
    runs(".github/workflows/release.yml", &["uses: ./.github/workflows/ci.yml"]);
}
