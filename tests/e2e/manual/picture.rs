//! The README's picture is the demo's real output. `UPDATE_DOCS=1` rewrites it.

use std::fmt::Write;
use std::fs;

use anstyle::{Color, RgbColor};
use anstyle_svg::{Term, WIN10_CONSOLE};
use corr_test_support::{Pty, eventually};
use regex_lite::Regex;

use crate::fixture::Corr;
use crate::fixture::in_repository;

const COLUMNS: u16 = 98;
const ERASE_LINE: &str = "\x1b[2K";
const QUESTION: &str = "Approve? [y/N";
const SEND: &str = "mail send --to maya@example.org --subject Venue --body 'Please book it.'";

/// The sample is dated back from now, so the clock stands still on one Saturday morning.
const SETTINGS: [(&str, &str); 5] = [
    ("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1"),
    ("FAKETIME", "2027-03-06 10:00:00"),
    ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    ("NO_FAKE_STAT", "1"),
    ("TERM", "xterm-256color"),
];

fn session() -> String {
    let mut corr = Corr::new();
    corr.env.extend(SETTINGS.map(|(name, value)| (name.into(), value.into())));
    let start = |line: &str| {
        let mut command = corr.command(&["--demo"]);
        Pty::start(command.args(shlex::split(line).unwrap()), COLUMNS)
    };
    // One that a command starts would not get the clock.
    let _daemon = start("daemon run");
    eventually(|| (corr.json(&["--demo", "daemon", "status"])["running"] == true).then_some(()));

    let (code, today) = start("today").finish();
    assert_eq!(code, Some(0), "{today}");
    let asked = start(SEND).wait_for(QUESTION).wait_for("] ").text();
    let mut screen = String::new();
    for (line, shown) in [("today", today), (SEND, asked)] {
        // On a busy machine a spinner comes first, and is erased.
        let shown = shown.rsplit(ERASE_LINE).next().unwrap();
        writeln!(screen, "\x1b[92m$\x1b[0m \x1b[1mcorr --demo {line}\x1b[0m\n{shown}").unwrap();
    }
    screen
}

#[test]
fn the_picture_shows_what_the_demo_prints() {
    let grey = |level| Color::Rgb(RgbColor(level, level, level));
    let term = Term::new().palette(WIN10_CONSOLE).fg_color(grey(0xe0)).bg_color(grey(0x16));
    let (picture, path) = (term.render_svg(&session()), in_repository("docs/images/terminal.svg"));
    // Each home has ids of its own.
    let id = Regex::new(r"\b[ekms][0-9a-v]{10}\b").unwrap();
    let stored = fs::read_to_string(&path).unwrap_or_default();
    if id.replace_all(&stored, "ID") != id.replace_all(&picture, "ID") {
        assert!(std::env::var_os("UPDATE_DOCS").is_some(), "UPDATE_DOCS=1 writes this:\n{picture}");
        fs::write(path, picture).unwrap();
    }
}
