//! Each layout, to the byte. The hosts' crate has the property test.

use corr_editor::Format::{self, Json, Toml, Yaml};
use corr_editor::{Document, Step};
use serde_json::json;

const MAP: &[Step] = &[Step::Key("s"), Step::Key("corr")];
const LIST: &[Step] = &[Step::Key("s"), Step::Named("corr")];

/// A text, and the same with the entry `{"name": "corr"}`.
#[rustfmt::skip]
const INSERTIONS: &[(Format, &[Step], &str, &str)] = &[
    (Json, MAP, "", "{\n  \"s\": {\n    \"corr\": {\n      \"name\": \"corr\"\n    }\n  }\n}\n"),
    (Json, MAP, "// c", "// c\n{\n  \"s\": {\n    \"corr\": {\n      \"name\": \"corr\"\n    }\n  }\n}"),
    (Json, MAP, r#"{"s":{"a":1}}"#, r#"{"s":{"a":1, "corr": { "name": "corr" }}}"#),
    (Json, MAP, "{\n\t\"s\": null\n}", "{\n\t\"s\": {\n\t\t\"corr\": {\n\t\t\t\"name\": \"corr\"\n\t\t}\n\t}\n}"),
    (Json, MAP, "{\"s\": {\r\n \"a\": 1 // b, c \r\n}}", "{\"s\": {\r\n \"a\": 1, // b, c \r\n \"corr\": {\r\n  \"name\": \"corr\"\r\n }\r\n}}"),
    (Json, MAP, "{\"s\": {\"a\": 1 /* , */ , }}", "{\"s\": {\"a\": 1 /* , */ , \"corr\": { \"name\": \"corr\" }, }}"),
    (Json, MAP, "{\"s\": { /* é */ }}", "{\"s\": { /* é */ \"corr\": { \"name\": \"corr\" } }}"),
    (Json, MAP, r#"{"h":["\ud83d","\udc00\""],"s":{"\ud83d":1}}"#, r#"{"h":["\ud83d","\udc00\""],"s":{"\ud83d":1, "corr": { "name": "corr" }}}"#),
    (Toml, MAP, "", "[s.corr]\nname = \"corr\"\n"),
    (Toml, MAP, "\u{feff}a = 1", "\u{feff}a = 1\n\n[s.corr]\nname = \"corr\""),
    (Toml, MAP, "[s]\r\n# c\r\n", "[s]\r\n# c\r\n\r\n[s.corr]\r\nname = \"corr\"\r\n"),
    (Toml, MAP, "s.a.b = 1\n", "s.a.b = 1\n\n[s.corr]\nname = \"corr\"\n"),
    (Toml, MAP, "s = { a.b = 1 }\n", "s = { a.b = 1, corr = { name = \"corr\" } }\n"),
    (Toml, LIST, "s = [] # c\n", "s = [{ name = \"corr\" }] # c\n"),
    (Toml, LIST, "s = [\n  { name = 'a' }, # c\n]\n", "s = [\n  { name = 'a' }, # c\n  { name = \"corr\" },\n]\n"),
    (Toml, LIST, "[[s]]\nname = 'a'\n", "[[s]]\nname = 'a'\n\n[[s]]\nname = \"corr\"\n"),
    (Yaml, MAP, "---\n", "---\ns:\n  corr:\n    name: \"corr\"\n"),
    (Yaml, MAP, "s: {} # é\nz: 1", "s: # é\n  corr:\n    name: \"corr\"\nz: 1"),
    (Yaml, MAP, "s:", "s:\n  corr:\n    name: \"corr\""),
    (Yaml, MAP, "\na:\r", "\na:\r\r\ns:\n  corr:\n    name: \"corr\""),
    (Yaml, MAP, "s: ~\n", "s:\n  corr:\n    name: \"corr\"\n"),
    (Yaml, MAP, "s: {a: 1}\n", "s: {a: 1, corr: { name: \"corr\" }}\n"),
    (Yaml, MAP, "s:\n a:\n  b:\n  # c: 1\n# z\n", "s:\n a:\n  b:\n  # c: 1\n corr:\n  name: \"corr\"\n# z\n"),
    (Yaml, MAP, "a: |+\n  t\n\n", "s:\n  corr:\n    name: \"corr\"\na: |+\n  t\n\n"),
    (Yaml, MAP, "a: &x {b: 1}\nc: *x\n...\n", "a: &x {b: 1}\nc: *x\ns:\n  corr:\n    name: \"corr\"\n...\n"),
    (Yaml, LIST, "s:\n- name: a\nz: 1\n", "s:\n- name: a\n- name: \"corr\"\nz: 1\n"),
    (Yaml, LIST, "s:\n  - &a\n    name: a\n", "s:\n  - &a\n    name: a\n  - name: \"corr\"\n"),
    (Yaml, LIST, "s: []\r\n", "s:\r\n  - name: \"corr\"\r\n"),
];

#[test]
fn an_insertion_follows_the_layout_and_removal_is_its_inverse() {
    for (format, path, before, after) in INSERTIONS {
        let inserted =
            Document::parse(*format, before).unwrap().insert(path, &json!({"name": "corr"}));
        let (text, scaffold) = inserted.unwrap_or_else(|error| panic!("{before:?}: {error}"));
        assert_eq!(text, *after);
        let removed = Document::parse(*format, after).unwrap().remove(path, Some(&scaffold));
        assert_eq!(removed.as_deref(), Ok(*before));
    }
}

#[test]
fn an_entry_that_something_else_wrote_is_removed() {
    #[rustfmt::skip]
    let cases = [
        (Json, "{\"s\": { // c\n \"corr\": 1 }}", "{\"s\": { // c\n  }}"),
        (Json, "{\"s\": {\n \"corr\": 1,\n \"a\": 2\n}}", "{\"s\": {\n \"a\": 2\n}}"),
        (Toml, "[s.corr]\na = [\n1]\n# z\n[z]\n\n[s.corr.env]\nb = 1\n", "# z\n[z]\n"),
        (Toml, "[s]\ncorr.a = 1\nb = 2\ncorr.c = 3\n", "[s]\nb = 2\n"),
        (Yaml, "s:\n  corr:\n    args:\n    - a\n    b: |\n      t\nz: 1\n", "s: {}\nz: 1\n"),
    ];
    for (format, before, after) in cases {
        assert_eq!(
            Document::parse(format, before).unwrap().remove(MAP, None).as_deref(),
            Ok(after)
        );
    }
}

#[test]
fn a_value_is_set_in_place() {
    #[rustfmt::skip]
    let cases = [
        (Json, "{\"s\": {\"corr\": 1 /* c */}}", "{\"s\": {\"corr\": [\"x\"] /* c */}}"),
        (Toml, "[s]\ncorr = 1 # c\n", "[s]\ncorr = [\"x\"] # c\n"),
        (Toml, "[s]\nb = 1\n[z]\n", "[s]\ncorr = [\"x\"]\nb = 1\n[z]\n"),
        (Yaml, "s:\n  corr:\n  - a\n  - b\n  z: 1\n", "s:\n  corr: [\"x\"]\n  z: 1\n"),
    ];
    for (format, before, after) in cases {
        let set = Document::parse(format, before).unwrap().set(MAP, &json!(["x"]));
        assert_eq!(set.as_deref(), Ok(after));
    }
}

#[test]
fn what_is_broken_or_ambiguous_is_refused_without_being_quoted() {
    let deep = "[".repeat(100_000);
    let cases = [
        (Json, "{\n\"secret\": 1\n\"b\": 2}", "not valid JSON at line 2"),
        (Json, "{'secret': 1}", "not valid JSON at line 1"),
        (Json, r#"{"s": {}, "s": {}}"#, "has `s` twice"),
        (Json, r#"{"s": ["secret"]}"#, "not a map"),
        (Json, "{\"a\": [[{\"b\":\n[1 secret]}]]}", "not valid JSON at line 2"),
        (Json, r#"{"a": [{"b": [1,, 2]}]}"#, "not valid"),
        (Json, r#"{"a": [{"b": [1}]]}"#, "not valid"),
        (Json, r#"{"a": [{"b" 1}]}"#, "not valid"),
        (Json, r#"{"a": ["\ud83d secret\q"]}"#, "not valid"),
        (Json, r#"{"a": ["secret"#, "not valid"),
        (Json, r#"{"a": {"b": 1,"#, "not valid"),
        (Json, "{} {}", "not valid"),
        (Json, "{} /* secret", "not valid"),
        (Json, &deep, "more than 128 levels"),
        (Toml, "a = 1\nb = secret\n", "not valid TOML at line 2"),
        (Yaml, "a: 1\n---\nb: secret\n", "not valid YAML at line 3"),
        (Yaml, "a: &a {s: {}}\n<<: *a\n", "merge key"),
        (Yaml, "a: &a {}\ns: *a\n", "not a map"),
        (Yaml, "s:\n  !secret: ~\n", "layout cannot be edited"),
        (Yaml, "s:\n  &secret: ~\n", "layout cannot be edited"),
        (Yaml, &deep, "not valid"),
    ];
    for (format, text, cause) in cases {
        let error = Document::parse(format, text).and_then(|d| d.insert(MAP, &json!({"a": 1})));
        let message = error.unwrap_err().message;
        assert!(message.contains(cause) && !message.contains("secret"), "{text:.40}: {message}");
    }
}
