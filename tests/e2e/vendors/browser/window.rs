//! `corr login` on an X server of the test's own, with real key presses.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use corr_test_support::eventually;
use serde_json::json;

use super::{CODE, ME, Office, Running};
use crate::fixture::Output;

const PASSWORD: &str = "zqwindowpassword";

/// The daemon has started without it, as one that an agent starts does.
pub(super) fn give_desktop(office: &mut Office) -> Running {
    let mut screen = office.corr.program("/usr/bin/Xvfb");
    screen.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-nolisten", "unix"]);
    // On a busy machine a key would be down for long enough to repeat.
    screen.arg("-r");
    let mut screen = Running(screen.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let number = BufReader::new(screen.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    office.corr.env.push(("DISPLAY".into(), format!(":{number}")));
    office.order("pages", json!({ "kind": "code", "password": PASSWORD }));
    screen
}

fn log_in(office: &Office) -> Child {
    let mut login = office.corr.command(&["login", "work"]);
    login.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn xdotool(office: &Office, words: &[&str]) -> bool {
    office.corr.program("/usr/bin/xdotool").args(words).output().unwrap().status.success()
}

/// There is no window manager to give the focus. Says whether a key has reached the page, which
/// then takes this title.
fn try_to_focus(office: &Office, title: &str) -> bool {
    let find = ["search", "--onlyvisible", "--name"];
    let click = ["windowfocus", "%1", "mousemove", "--window", "%1", "400", "500", "click", "1"];
    if xdotool(office, &[&find[..], &[" - Chromium$"], &click].concat()) {
        xdotool(office, &["key", "Pause"]);
    }
    xdotool(office, &[&find[..], &[&format!("^{title}")]].concat())
}

#[test]
fn a_person_signs_in_within_a_window_and_nothing_leaks() {
    let mut office = Office::new();
    let _daemon = office.log();
    let _screen = give_desktop(&mut office);
    let mut login = log_in(&office);
    eventually(|| try_to_focus(&office, "Password").then_some(()));
    let arguments: String = office.processes().into_iter().map(|(_, line)| line).collect();
    assert!(!arguments.contains("--headless"), "{arguments}");
    assert!(xdotool(&office, &["type", &format!("{ME}\t{PASSWORD}\n")]));
    // Each stage has a wait of its own, as one for all could run out on a busy machine.
    eventually(|| try_to_focus(&office, "Code").then_some(()));
    // A frame that has just come can lose the focus again. Each try empties its field.
    eventually(|| {
        if try_to_focus(&office, "Code") {
            xdotool(&office, &["type", &format!("{CODE}\n")]);
        }
        (office.order("bearers", json!({})) != json!([])).then_some(())
    });
    office.browser_ends();
    eventually(|| login.try_wait().unwrap());
    let done = Output::of(&login.wait_with_output().unwrap()).expect(0);
    assert!(done.stdout.contains("Account work works"), "{done:?}");
    // The cookies that the window got also serve the browser that has none.
    office.order("expire", json!({}));
    let shown = [done.stdout, done.stderr, arguments, office.reads_mail()].concat();
    office.assert_nothing_leaked(PASSWORD, &shown);
}

#[test]
fn closing_the_window_or_the_command_ends_the_sign_in() {
    let mut office = Office::new();
    let _screen = give_desktop(&mut office);
    let mut login = log_in(&office);
    eventually(|| try_to_focus(&office, "Password").then_some(()));
    eventually(|| {
        xdotool(&office, &["key", "ctrl+w"]);
        login.try_wait().unwrap()
    });
    let refusal = Output::of(&login.wait_with_output().unwrap()).expect(4).stderr;
    assert!(refusal.contains("was closed") && refusal.contains("corr login work"), "{refusal}");
    office.browser_ends();

    let login = Running(log_in(&office));
    eventually(|| (!office.processes().is_empty()).then_some(()));
    drop(login);
    office.browser_ends();
    office.needs_login();
}
