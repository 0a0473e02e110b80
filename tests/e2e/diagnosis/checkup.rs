//! What `corr doctor` finds on this machine, and that its fixes work.

use std::fs;

use corr_test_support::Keyring;
use corr_update::layout::Receipt;
use serde_json::Value;

use super::{MARK, assert_finds, chmod, found, local, stand_in, state};
use crate::fixture::{BINARY, Corr, column};
use crate::update::world::World;
use crate::watched::{daemon_pid, signal};

/// Runs the command that the first finding of `check` names.
fn follow_fix(corr: &Corr, report: &Value, check: &str, more: &str) {
    let finding = found(report, check).remove(0);
    let command = finding.split_once(" | ").unwrap().1.split('`').nth(1).unwrap();
    let script = format!("corr() {{ '{BINARY}' \"$@\"; }}; {command} {more}");
    assert!(corr.program("/bin/sh").args(["-c", &script]).output().unwrap().status.success());
}

#[test]
fn a_newcomer_gets_every_check_and_the_first_step() {
    let corr = Corr::new();
    let report = corr.json(&["doctor"]);
    let checks = column(&report["checks"], "check").join(" ");
    assert_eq!(checks, "config permissions keyring daemon integrations install clock");
    assert_finds(&report, "config", "warning", "`corr setup`");
    assert_finds(&report, "daemon", "passed", "");
    assert_eq!((&report["warnings"], &report["failed"]), (&1.into(), &0.into()));
    corr.run(&["doctor", "--account", "nobody"]).expect(1);
    assert_finds(&corr.json(&["--demo", "doctor"]), "sign-in", "passed", "");
}

#[test]
fn broken_settings_are_located_and_stop_no_other_check() {
    let corr = local();
    let (file, secret) = (corr.home().join("config.toml"), format!("password = '{MARK}' oops"));
    let sound = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("{secret}\n{sound}")).unwrap();
    for _ in ["with the daemon running", "without it"] {
        let report = corr.json_exiting(1, &["doctor"]);
        assert_finds(&report, "config", "failed", "config.toml, line 1");
        assert_finds(&report, "sign-in", "skipped", "valid settings");
        assert_finds(&report, "permissions", "passed", "");
        assert!(!report.to_string().contains(MARK), "{report}");
        corr.run(&["daemon", "stop"]).expect(0);
    }
    fs::write(&file, sound).unwrap();
    corr.set_policy("[accounts.hoem]\npreset = 'read-only'");
    assert_finds(&corr.json_exiting(1, &["doctor"]), "config", "failed", "[accounts.hoem]");
    corr.set_policy("");
    fs::write(corr.home().join("update.toml"), "version = 9").unwrap();
    assert_finds(&corr.json_exiting(1, &["doctor"]), "config", "failed", "update.toml");
}

#[test]
fn each_exposed_place_is_named_with_the_command_that_closes_it() {
    let corr = local();
    let places = [
        (state(&corr, ""), 0o755, 1, "permissions"),
        (corr.home(), 0o777, 1, "permissions"),
        (state(&corr, "state.db"), 0o644, 1, "permissions"),
        (corr.home().join("config.toml"), 0o666, 1, "config"),
    ];
    for (path, mode, code, check) in places {
        corr.run(&["daemon", "stop"]).expect(0);
        chmod(&path, mode);
        follow_fix(&corr, &corr.json_exiting(code, &["doctor"]), check, "");
        assert_finds(&corr.json(&["doctor"]), check, "passed", "");
    }
}

#[test]
fn a_daemon_that_cannot_start_is_a_finding() {
    let corr = local();
    corr.run(&["daemon", "stop"]).expect(0);
    fs::write(state(&corr, "state.db"), "not a database").unwrap();
    let report = corr.json_exiting(1, &["doctor"]);
    assert_finds(&report, "daemon", "failed", "move it away");
    assert_finds(&report, "sign-in", "skipped", "daemon");
    assert_finds(&report, "install", "passed", "");
}

#[test]
#[ignore = "slow"]
fn a_daemon_that_hangs_is_a_finding_and_is_in_the_report() {
    let corr = local();
    let daemon = daemon_pid(&corr).unwrap();
    signal(&corr, "STOP", daemon);
    let (report, feedback) = (corr.run(&["doctor", "--json"]), corr.run(&["feedback"]));
    signal(&corr, "CONT", daemon);
    assert_finds(&report.expect(1).json(), "daemon", "failed", "does not answer");
    assert_eq!(feedback.json()["daemon"], "silent");
}

#[test]
fn a_lost_folder_fails_its_account_alone_and_shows_no_address() {
    let corr = local();
    let vdir =
        corr.file("vdir/personal/displayname", "Personal").replace("/personal/displayname", "");
    corr.json(&["account", "add", "plans", "--address", "a@b.test", "--vdir", &vdir, "--approve"]);
    fs::remove_dir_all(corr.user_home().join(MARK)).unwrap();
    let shown = corr.run(&["doctor"]).expect(1).stdout;
    assert!(shown.contains("`corr account check home`") && !shown.contains(MARK), "{shown}");
    assert_finds(&corr.json(&["doctor", "--account", "PLANS"]), "sign-in", "passed", "");
}

#[test]
fn the_keyring_is_asked_only_when_an_account_uses_it() {
    let mut corr = Corr::new();
    let bus = corr.user_home().join("bus");
    corr.env.push(("DBUS_SESSION_BUS_ADDRESS".into(), Keyring::address(&bus)));
    assert_finds(&corr.json(&["doctor"]), "keyring", "skipped", "no account");
    // With this folder there, a host that nothing stands in for is neither looked up nor dialled.
    fs::create_dir(corr_transport::stand_in::folder(&corr.home())).unwrap();
    let account = "address = 'a@b.test'\nsecret.keyring = 'work'\nmail.imap = 'imaps://b.test'";
    let config = format!("version = 1\n[accounts.work]\n{account}");
    fs::write(corr.home().join("config.toml"), config).unwrap();
    let report = corr.json_exiting(1, &["doctor"]);
    assert_finds(&report, "keyring", "failed", "--secret-command");
    assert_finds(&report, "dns", "failed", "b.test");
    assert_finds(&report, "tls", "skipped", "no address");
    let _keyring = Keyring::start(&corr.user_home(), &bus);
    assert_finds(&corr.json_exiting(1, &["doctor"]), "keyring", "passed", "");
}

#[test]
fn a_hosts_broken_entry_is_found_and_its_file_never_quoted() {
    let corr = local();
    corr.json(&["integrate", "install", "cursor", "--approve"]);
    assert_finds(&corr.json(&["doctor"]), "integrations", "passed", "connected");
    corr.file(".cursor/mcp.json", "{}");
    follow_fix(&corr, &corr.json(&["doctor"]), "integrations", "--approve");
    assert_finds(&corr.json(&["doctor"]), "integrations", "passed", "connected");
    corr.file(".cursor/mcp.json", format!("{{ \"key\": {MARK} ]"));
    let report = corr.json_exiting(1, &["doctor"]);
    assert_finds(&report, "integrations", "failed", "`corr integrate doctor cursor`");
    assert!(!report.to_string().contains(MARK), "{report}");
}

#[test]
fn the_kind_of_install_is_told_without_asking_anyone() {
    let mut world = World::new();
    assert_finds(&world.corr.json(&["doctor"]), "install", "passed", "its own installer");
    stand_in(&mut world.corr, "corr", "exit 1");
    assert_finds(&world.corr.json(&["doctor"]), "install", "warning", "PATH leads to another");
    fs::write(world.executable.with_file_name(Receipt::FILE), "{").unwrap();
    assert_finds(&world.corr.json_exiting(1, &["doctor"]), "install", "failed", "installer again");
    assert_eq!(world.server.requests(), [""; 0]);
}

#[test]
fn a_clock_behind_the_files_and_an_unknown_zone_get_a_warning() {
    let mut corr = local();
    assert_finds(&corr.json(&["doctor"]), "clock", "skipped", "no server");
    let config = fs::File::options().write(true).open(corr.home().join("config.toml")).unwrap();
    config.set_modified(std::time::SystemTime::now() + std::time::Duration::from_hours(1)).unwrap();
    corr.env.push(("TZ".into(), "Europe/Atlantis".into()));
    let report = corr.json(&["doctor"]);
    assert_finds(&report, "clock", "warning", "timedatectl");
    assert_finds(&report, "clock", "warning", "Set TZ");
}
