//! `corr …` in prose and tables names commands and flags that exist.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Parser};
use regex_lite::Regex;

use super::sources;
use crate::fixture::Corr;

/// With `--help` at its end, a command is parsed and not run. Prose may leave out the value of a
/// last flag, or write a word in capitals for any value.
fn parses(corr: &Corr, mention: &str) -> bool {
    let Some(words) = shlex::split(mention) else { return false };
    let words = words.iter().map(String::as_str).skip(1);
    let words: Vec<_> = words.take_while(|word| !["<", ">", "|"].contains(word)).collect();
    let output = corr.run(&[&words[..], &["--help"]].concat());
    let excused = Regex::new("^error: (a value is required|[a-z ]+ '[A-Z]+')").unwrap();
    output.code == 0 || excused.is_match(&output.stderr)
}

#[test]
fn every_mention_parses() {
    let (corr, mut mentions) = (Corr::new(), BTreeSet::new());
    for (_, text) in sources::documents() {
        mentions.extend(Parser::new(&text).filter_map(|event| match event {
            Event::Code(code) if code.starts_with("corr ") => Some(code.to_string()),
            _ => None,
        }));
    }
    assert!(mentions.len() > 50, "{mentions:?}");
    mentions.retain(|mention| !parses(&corr, mention));
    assert!(mentions.is_empty(), "{mentions:#?}");
}

#[test]
fn a_wrong_mention_is_noticed() {
    let corr = Corr::new();
    for mention in ["corr mail lst", "corr undo ID --all", "corr completion dos", "corr task nap"] {
        assert!(!parses(&corr, mention), "{mention}");
    }
}
