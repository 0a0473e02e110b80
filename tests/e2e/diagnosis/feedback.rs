//! `corr feedback`, by hand.

use std::fs;

use corr_test_support::Pty;
use serde_json::{Value, json};

use super::{MARK, add_local_account, keys, local, provoke, stand_in};
use crate::fixture::Corr;
use crate::update::world::World;
use crate::watched::daemon_pid;

#[test]
fn the_report_holds_only_listed_fields_and_nothing_private() {
    let mut corr = local();
    corr.json(&["account", "rename", "home", MARK, "--approve"]);
    corr.env.extend(["USER", "LANG", "HOSTNAME"].map(|name| (name.into(), MARK.into())));
    corr.run(&["mail", "list", "--folder", MARK]).expect(1);
    provoke(&corr, "Process");
    corr.run(&["status"]).expect(1);
    let report = corr.json(&["feedback"]);
    let fields = "schema version system processor installed_by settings_error routes daemon \
                  last_error last_crash";
    assert_eq!(keys(&report), fields);
    assert_eq!(keys(&report["last_error"]), "day release role command code");
    assert_eq!(keys(&report["last_crash"]), "day release role boundary line column");
    assert_eq!((&report["routes"], &report["daemon"]), (&json!(["maildir"]), &json!("running")));
    assert_eq!(corr.run(&["feedback"]).expect(0).json(), report);

    fs::write(corr.home().join("config.toml"), format!("version = 3\n{MARK} = 1")).unwrap();
    let broken = corr.json(&["feedback"]);
    assert_eq!(broken["settings_error"], "config");
    let all = format!("{report}{broken}");
    assert!([MARK, "/", "@"].iter().all(|private| !all.contains(private)), "{all}");
}

#[test]
fn the_whole_report_is_shown_before_it_is_saved_copied_or_opened() {
    let mut corr = World::new().corr;
    // The report goes into a file, so the clipboard's tool can tell what was shown by then.
    stand_in(&mut corr, "xclip", "cp ~/shown ~/shown-by-then; cat >~/clipboard");
    stand_in(&mut corr, "gh", "touch ~/submitted");
    corr.file("report.json", "precious");
    let mut feedback = corr.command(&["feedback", "--copy", "--save", "report.json"]);
    feedback.stdout(fs::File::create(corr.user_home().join("shown")).unwrap());
    assert!(feedback.output().unwrap().status.success());
    let read = |name| fs::read_to_string(corr.user_home().join(name)).unwrap();
    for copy in ["shown-by-then", "clipboard", "report (2).json"] {
        assert_eq!(read(copy).trim(), read("shown").trim(), "{copy}");
    }
    assert_eq!(read("report.json"), "precious");
    assert_eq!(read("shown").parse::<Value>().unwrap()["installed_by"], "installer");

    for (answer, is_opened) in [("\n", false), ("y\n", true)] {
        let mut terminal = Pty::start(&corr.command(&["feedback", "--open"]), 80);
        terminal.wait_for("\"last_crash\": null\r\n}").wait_for("[y/N]").press(answer);
        let (code, shown) = terminal.finish();
        let has_form = shown.contains("/owner/corr/issues/new?body=What+happened");
        assert_eq!((code == Some(0), has_form), (is_opened, is_opened), "{shown}");
    }
    assert!(!corr.user_home().join("submitted").exists());
}

#[test]
fn nothing_is_done_with_a_report_that_could_not_be_printed() {
    let corr = Corr::new();
    let mut feedback = corr.command(&["feedback", "--save", "report.json"]);
    feedback.stdout(fs::File::options().write(true).open("/dev/full").unwrap());
    assert_eq!(feedback.output().unwrap().status.code(), Some(1));
    assert!(!corr.user_home().join("report.json").exists());
}

#[test]
fn it_contacts_nobody_and_starts_no_daemon() {
    let world = World::new();
    add_local_account(&world.corr);
    world.corr.run(&["daemon", "stop"]).expect(0);
    assert_eq!(Pty::start(&world.corr.command(&["feedback"]), 80).finish().0, Some(0));
    // A look for a release is noted before the command that starts it ends.
    assert!(!super::state(&world.corr, "update.json").exists());
    assert_eq!((world.server.requests().len(), daemon_pid(&world.corr)), (0, None));
}

#[test]
fn a_build_without_a_repository_says_so() {
    if corr_core::product::HAS_REPOSITORY {
        return;
    }
    let corr = Corr::new();
    for args in [&["feedback", "--open"][..], &["feedback", "settings", "--automatic", "on"]] {
        let (code, shown) = Pty::start(&corr.command(args), 80).finish();
        assert!(code == Some(1) && shown.contains("names no repository"), "{shown}");
    }
}
