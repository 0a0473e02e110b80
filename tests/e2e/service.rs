//! `corr daemon install`, against a stand-in for `systemctl` that only records its arguments.

use std::fs;
use std::path::{Path, PathBuf};

use corr_test_support::{eventually, write_script};

use crate::fixture::Corr;

/// A home with an awkward name, whose `PATH` has nothing but the stand-in.
fn with_systemctl(exit_code: u8) -> Corr {
    let mut corr = Corr::new();
    let script = format!("#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\nexit {exit_code}\n");
    write_script(corr.user_home().join("bin/systemctl"), &script);
    for (name, folder) in [("PATH", "bin"), ("CORR_HOME", "my 5% $home")] {
        corr.env.push((name.into(), corr.user_home().join(folder).display().to_string()));
    }
    corr
}

/// The calls since this was last asked, without those that only look.
fn calls(corr: &Corr) -> Vec<String> {
    let path = corr.user_home().join("calls");
    let text = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let calls = text.lines().map(|line| line.strip_prefix("--user ").unwrap());
    calls.filter(|call| !call.starts_with("show")).map(String::from).collect()
}

fn previewed_unit(corr: &Corr) -> PathBuf {
    let preview = corr.json_exiting(3, &["daemon", "install"]);
    preview["preview"]["steps"][0]["path"].as_str().unwrap().into()
}

#[test]
fn it_is_installed_and_removed_only_with_approval() {
    let corr = with_systemctl(0);
    let unit = previewed_unit(&corr);
    assert!(unit.starts_with(corr.user_home()) && !unit.exists() && calls(&corr).is_empty());
    let name = unit.file_name().unwrap().display();
    for _ in 0..2 {
        corr.json(&["daemon", "install", "--approve"]);
        let enable = format!("enable {}", unit.display());
        assert_eq!(calls(&corr), [enable, "daemon-reload".into(), format!("start {name}")]);
    }
    assert!(fs::read_to_string(&unit).unwrap().contains("/my 5%% $$home\"\n"));
    assert_eq!(corr.json(&["daemon", "status"])["service"], true);
    assert!(corr.run(&["daemon", "stop"]).stderr.contains("corr daemon uninstall"));
    let verifier = Path::new("/usr/bin/systemd-analyze");
    if verifier.exists() {
        let mut verify = corr.program(verifier);
        verify.env("XDG_RUNTIME_DIR", corr.user_home()).args(["--user", "verify"]).arg(&unit);
        let said = String::from_utf8(verify.output().unwrap().stderr).unwrap();
        assert!(!said.contains(&name.to_string()), "{said}");
    }

    corr.json_exiting(3, &["daemon", "uninstall"]);
    assert!(unit.exists() && calls(&corr).is_empty());
    corr.json(&["daemon", "uninstall", "--approve"]);
    let wanted = [format!("stop {name}"), format!("disable {name}"), "daemon-reload".into()];
    assert!(calls(&corr) == wanted && !unit.exists());
    assert_eq!(corr.json(&["daemon", "uninstall"])["installed"], false);
}

#[test]
fn a_file_of_the_persons_own_is_left_alone() {
    let corr = with_systemctl(0);
    let unit = corr.file(previewed_unit(&corr).to_str().unwrap(), "[Service]\n");
    for verb in ["install", "uninstall"] {
        let said = corr.json_exiting(1, &["daemon", verb, "--approve"]);
        assert_eq!(said["error"]["code"], "conflict");
    }
    assert!(fs::read_to_string(unit).unwrap() == "[Service]\n" && calls(&corr).is_empty());
}

#[test]
fn without_a_service_manager_nothing_is_written() {
    let corr = with_systemctl(1);
    for cause in ["no session", "not installed"] {
        let said = corr.run(&["daemon", "install", "--approve"]).expect(1).stderr;
        assert!(said.contains(cause) && said.contains("daemon run --service"), "{said}");
        assert_eq!(corr.json(&["daemon", "uninstall"])["installed"], false);
        fs::remove_file(corr.user_home().join("bin/systemctl")).ok();
    }
    assert!(!corr.user_home().join(".config").exists());
}

#[test]
fn the_service_takes_over_from_a_daemon_that_was_running() {
    let corr = Corr::new();
    corr.json(&["status"]);
    let mut command = corr.command(&["daemon", "run", "--service", "--home"]);
    let mut service = command.arg(corr.home()).env_remove("CORR_HOME").spawn().unwrap();
    assert_ne!(corr.json(&["daemon", "status"])["pid"], service.id());
    corr.json(&["daemon", "stop"]);
    eventually(|| (corr.json(&["daemon", "status"])["pid"] == service.id()).then_some(()));
    corr.json(&["daemon", "stop"]);
    assert!(service.wait().unwrap().success());
}
