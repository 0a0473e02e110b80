//! A new user's first minutes: the demo, help, completions and the manual.

use std::path::Path;
use std::process::Command;

use super::shown;
use crate::fixture::{Corr, Output};

fn assert_is_the_tour(shown: &str) {
    let mut rest = shown;
    for part in [
        "Lunch with Zoë",
        "Confirm the date",
        "Book fair",
        "Parcel Desk",
        "Invoice 2041",
        "Hi Robin",
        "waits for approval",
        "--demo integrate install",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part} in:\n{shown}")).1;
    }
}

#[test]
fn the_demo_starts_afresh_each_time_and_touches_no_account() {
    let corr = Corr::new();
    for _ in 0..2 {
        assert_is_the_tour(&shown(&corr, 80, &["demo"]));
        assert_eq!(corr.ids(&["--demo", "approvals"]).len(), 1);
        corr.json(&["--demo", "mail", "trash", "--query", "in:inbox"]);
    }
    assert!(!corr.home().join("config.toml").exists());
}

#[test]
fn a_command_without_its_group_is_pointed_to() {
    let said = |line: &str| Corr::new().run(&line.split(' ').collect::<Vec<_>>()).expect(2).stderr;
    assert!(said("search invoice").contains("'mail search', 'event search'"));
    assert!(said("--demo send").contains("'mail send'"));
    assert!(said("inbox").contains("'mail list'"));
    assert!(!said("calendar search").contains("mail"));
    assert!(said("-a work mail show m1").contains("'mail read'"));
    assert!(said("event delete e1").contains("'event cancel'"));
    assert!(said("mail draft list").contains("'mail list --folder drafts'"));
}

#[test]
fn a_terminal_speaks_to_its_user_and_not_about_them() {
    let corr = Corr::new();
    let maildir = corr.user_home().join("mail");
    std::fs::create_dir(&maildir).unwrap();
    let add = ["account", "add", "home", "--address", "me@example.org", "--approve", "--maildir"];
    corr.run(&[&add[..], &[maildir.to_str().unwrap()]].concat()).expect(0);
    for (line, step) in [
        ("agenda", "In a terminal, run `corr setup`"),
        ("monitor allow queue", "hint: Run `corr monitor enable`."),
        ("preference propose tone Brief", "it applies after `corr preference confirm"),
    ] {
        let output = corr.run(&line.split(' ').collect::<Vec<_>>());
        let said = output.stdout + &output.stderr;
        assert!(said.contains(step), "{said}");
    }
}

#[test]
fn examples_in_help_can_be_copied_at_any_width() {
    let corr = Corr::new();
    let examples = |columns| {
        let help = shown(&corr, columns, &["account", "add", "--help"]);
        help.split_once("Examples:\n").unwrap().1.to_owned()
    };
    assert_eq!(examples(40), examples(200));
    assert!(examples(80).lines().all(|line| line.len() <= 80));
    assert!(examples(80).replace("\\\n", "").lines().all(|line| line.starts_with("  corr ")));
}

#[test]
fn every_shell_has_completions_and_bash_runs_its_own() {
    let corr = Corr::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = corr.run(&["completion", shell]).expect(0).stdout;
        assert!(script.contains("unsubscribe") && script.contains("pin-cert"), "{shell}");
        corr.file(shell, script);
    }
    let line = "source ./bash; COMP_WORDS=(corr mail sea); COMP_CWORD=2; _corr corr sea mail; \
                echo ${COMPREPLY[@]}";
    let completed = corr.program("bash").args(["-c", line]).output().unwrap();
    assert_eq!(Output::of(&completed).stdout, "search\n");
}

#[test]
fn each_command_has_a_manual_page_with_its_examples() {
    let corr = Corr::new();
    corr.run(&["man", "pages"]).expect(0);
    for name in ["corr", "corr-mail-send", "corr-mail-draft-edit", "corr-mcp-serve"] {
        let page =
            std::fs::read_to_string(corr.user_home().join(format!("pages/{name}.1"))).unwrap();
        assert!(page.contains(".SH SYNOPSIS") && page.contains(".SH EXAMPLES\n.nf"), "{name}");
    }
}

#[test]
#[ignore = "builds the last commit in release mode"]
fn an_installed_corr_runs_the_demo_outside_the_checkout() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap();
    let mut corr = Corr::new();
    let root = corr.user_home().join("installed");
    let install = |more: &str| {
        let mut install = Command::new(env!("CARGO"));
        install.args(["install", "--locked", "--git", &format!("file://{}", checkout.display())]);
        install.arg("--root").arg(&root).arg(more).current_dir(corr.user_home());
        Output::of(&install.env_remove("CARGO_NET_OFFLINE").output().unwrap())
    };
    // Offline, Cargo refuses even a local clone. Asking for a package that the repository lacks
    // makes the clone and stops before any registry is asked.
    assert!(install("only-clone").stderr.contains("could not find `only-clone`"));
    install("--offline").expect(0);

    corr.env.retain(|(name, _)| name != "CORR_HOME");
    let demo = corr.program(root.join("bin/corr")).arg("demo").output().unwrap();
    assert_is_the_tour(&Output::of(&demo).expect(0).stdout);
}
