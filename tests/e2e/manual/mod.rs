//! Every command that the manual or a `--help` shows, typed at a terminal by a new user.
//!
//! `sources` finds the commands, `script.toml` says what they take for granted, and `reader` runs
//! them in a `world`. A new command is run without being listed anywhere.

mod mentions;
mod picture;
mod reader;
mod removal;
mod script;
mod sources;
mod world;

use std::sync::Mutex;

use corr_test_support::Rig;

use self::reader::Reader;
use self::script::Script;
use self::sources::{Line, Passage};

const READERS_AT_ONCE: usize = 3;

/// Each passage gets a new user. `PASSAGE=WORD` in the environment picks those with that in their name.
fn failures(rig: &Rig, passages: &[Passage]) -> Vec<String> {
    let (script, only) = (Script::load(), std::env::var("PASSAGE").unwrap_or_default());
    let waiting = Mutex::new(passages.iter().filter(|passage| passage.name.contains(&only)));
    let next = || waiting.lock().unwrap().next();
    let read = || -> Vec<_> {
        std::iter::from_fn(next).flat_map(|one| Reader::follow(rig, &script, one)).collect()
    };
    std::thread::scope(|scope| {
        let readers: Vec<_> = (0..READERS_AT_ONCE).map(|_| scope.spawn(read)).collect();
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect()
    })
}

#[track_caller]
fn assert_all_work(rig: &Rig, passages: &[Passage]) {
    let count: usize = passages.iter().map(|passage| passage.lines.len()).sum();
    assert!(count > 100, "only {count} commands were found");
    let failures = failures(rig, passages);
    assert!(failures.is_empty(), "of {count} commands:\n\n{}", failures.join("\n\n"));
}

#[test]
fn every_command_of_every_page_works() {
    assert_all_work(&Rig::builder().radicale().cyrus().start(), &sources::pages());
}

#[test]
fn every_example_of_every_help_works() {
    assert_all_work(&Rig::builder().radicale().start(), &sources::helps());
}

#[test]
fn a_wrong_or_foreign_command_in_a_new_page_is_noticed() {
    let page = "- A list:\n\n  ```console\n  $ corr mail list \\\n    --folder nowhere\n  ```\n\n\
                ```sh\ncorr mail lst\ncorr today\nhimalaya list\ncorr status   # exits 3\n```\n";
    let passage = sources::page("new.md", page);
    let failures = Reader::follow(&Rig::builder().radicale().start(), &Script::load(), &passage);
    let firsts: Vec<_> = failures.iter().map(|it| it.split(':').nth(1).unwrap()).collect();
    assert_eq!(firsts, ["4", "9", "11", "12"], "{failures:#?}");
}

#[test]
fn nothing_in_the_script_is_stale() {
    let passages = sources::pages().into_iter().chain(sources::helps());
    let lines: Vec<Line> = passages.flat_map(|passage| passage.lines).collect();
    assert_eq!(Script::load().stale(&lines), [""; 0]);
}
