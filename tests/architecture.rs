//! Holds the crates to the invariants in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

/// What a provider may depend on, unless it has a line in `LAYERS`.
const FOR_A_PROVIDER: &[&str] = &["core", "formats", "index", "local", "rest", "transport"];

/// Each other crate, and those of ours that it may depend on. The daemon may also use any provider.
const LAYERS: &[(&str, &[&str])] = &[
    ("core", &[]),
    ("discovery", &[]),
    ("lookup", &["core", "discovery", "transport"]),
    ("formats", &["core"]),
    ("local", &["core"]),
    ("database", &["core", "local"]),
    ("index", &["core", "local"]),
    ("update", &["core", "local", "transport"]),
    ("providers/transport", &["core"]),
    ("providers/imap", &["core", "formats", "index", "transport"]),
    ("providers/objects", &["core", "formats"]),
    ("providers/maildir", &["core", "formats", "index", "local"]),
    ("providers/dav", &["core", "objects", "transport"]),
    ("providers/vdir", &["core", "local", "objects"]),
    ("providers/import", &["core", "database", "formats", "local", "maildir", "objects"]),
    ("providers/rest", &["core", "transport"]),
    ("providers/oauth", &["core", "local", "transport"]),
    ("providers/browser", &["core", "local", "transport"]),
    ("daemon", &["core", "database", "formats", "index", "local"]),
    ("corr", &["core", "local", "daemon", "discovery", "lookup", "update", "hosts", "packages"]),
    ("../integrations/editor", &["core"]),
    ("../integrations/packages", &["core"]),
    ("../integrations/hosts", &["core", "local", "editor", "packages"]),
];

fn cli() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Every crate of the binary, and what it may depend on.
fn crates() -> Vec<(String, &'static [&'static str])> {
    let names = fs::read_dir(cli().join("providers")).unwrap().map(|it| it.unwrap().file_name());
    let providers = names.map(|name| (format!("providers/{}", name.display()), FOR_A_PROVIDER));
    let unlisted = providers.filter(|(name, _)| LAYERS.iter().all(|(listed, _)| listed != name));
    LAYERS.iter().map(|(name, allowed)| ((*name).to_owned(), *allowed)).chain(unlisted).collect()
}

/// The names under a crate's `dependencies`, for any target.
fn dependencies(name: &str) -> Vec<String> {
    let manifest: toml_edit::DocumentMut =
        fs::read_to_string(cli().join(name).join("Cargo.toml")).unwrap().parse().unwrap();
    let targets = manifest
        .get("target")
        .and_then(|targets| targets.as_table_like())
        .into_iter()
        .flat_map(|t| t.iter());
    let tables = targets.map(|(_, target)| target).chain([manifest.as_item()]);
    let lists = tables.filter_map(|table| table.get("dependencies")?.as_table_like());
    lists.flat_map(|list| list.iter().map(|(name, _)| name.to_owned())).collect()
}

#[track_caller]
fn assert_never_says(name: &str, words: &[&str]) {
    let is_source =
        |path: &PathBuf| path.extension().is_some_and(|e| e == "rs") && !path.ends_with("tests.rs");
    for path in files(&cli().join(name).join("src")).into_iter().filter(is_source) {
        let text = fs::read_to_string(&path).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        assert_eq!(
            words.iter().find(|word| product.contains(**word)),
            None,
            "in {}",
            path.display()
        );
    }
}

#[test]
fn dependencies_point_inward() {
    let all = [files(&cli()), files(&cli().join("../integrations"))].concat();
    let manifests = all.iter().filter(|path| path.ends_with("Cargo.toml"));
    assert_eq!(manifests.count(), crates().len(), "every crate needs its line in LAYERS");
    for (name, allowed) in crates() {
        for ours in dependencies(&name).iter().filter_map(|name| name.strip_prefix("corr-")) {
            let is_joined = name == "daemon" && cli().join("providers").join(ours).is_dir();
            assert!(is_joined || allowed.contains(&ours), "{name} depends on {ours}");
        }
    }
}

#[test]
fn the_inner_crates_only_compute() {
    for name in
        ["core", "discovery", "formats", "../integrations/editor", "../integrations/packages"]
    {
        let outside = [
            "fs::",
            "::net",
            "process::",
            "env::",
            "io::std",
            "TimeZone::system",
            ".canonicalize(",
            ".exists(",
        ];
        assert_never_says(name, &outside);
        assert!(!dependencies(name).contains(&"rusqlite".to_owned()));
    }
}

#[test]
fn only_local_starts_a_process() {
    for (name, _) in crates().iter().filter(|(name, _)| name != "local") {
        assert_never_says(name, &["process::Command", "process::{Command", ".spawn()"]);
    }
}

#[test]
fn nothing_relaxes_the_check_of_a_release() {
    assert_never_says("update", &["any_identity", "skip_tlog", "skip_sct", "skip_certificate"]);
    let manifest = fs::read_to_string(cli().join("corr/Cargo.toml")).unwrap();
    let (built, tested) = manifest.split_once("[dev-dependencies]").unwrap();
    assert!(!built.contains("stand-ins") && tested.contains("stand-ins"));
}
