//! Starting, finding, replacing and leaving.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use corr_test_support::{Rig, eventually};

use crate::fixture::{BINARY, Corr, Output};
use crate::watched::{daemon_pid, plant, send, signal};

fn has_ended(pid: u64) -> Option<()> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"));
    status.map_or(true, |status| status.contains("zombie")).then_some(())
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn twenty_front_ends_at_once_share_one_daemon() {
    let corr = Corr::new();
    for after_a_kill in [false, true] {
        let start = |number: usize| {
            let subject = number.to_string();
            let args = ["--demo", "mail", "send", "--to", "a@example.org", "--body", "Hi"];
            let mut command = corr.command(&args);
            command.args(["--subject", &subject]).stdout(Stdio::piped()).stderr(Stdio::piped());
            command.spawn().unwrap()
        };
        for child in (0..20).map(start).collect::<Vec<_>>() {
            Output::of(&child.wait_with_output().unwrap()).expect(3);
        }
        // Waiting writes live in one daemon's memory, so no second one has served any.
        let status = corr.json(&["--demo", "daemon", "status"]);
        assert_eq!(status["waiting"], 20, "after a kill: {after_a_kill}");
        let pid = status["pid"].as_u64().unwrap();
        signal(&corr, "KILL", pid);
        eventually(|| has_ended(pid));
    }
}

#[test]
fn a_host_that_strips_the_environment_finds_the_same_daemon() {
    let mut corr = Corr::new();
    corr.env.retain(|(name, _)| name != "CORR_HOME");
    let elsewhere = corr.user_home().join("elsewhere");
    std::fs::create_dir(&elsewhere).unwrap();
    let mut desktop = corr.command(&["status"]);
    for name in ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR"] {
        desktop.env(name, &elsewhere);
    }
    desktop.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/bus", elsewhere.display()));
    Output::of(&desktop.output().unwrap()).expect(0);

    let pid = daemon_pid(&corr).expect("the stripped front end sees it");
    corr.json(&["status"]);
    assert_eq!(daemon_pid(&corr), Some(pid));
    assert!(corr.user_home().join(".local/state/corr/state.db").exists());
}

#[test]
fn a_binary_installed_over_the_running_one_takes_over() {
    let corr = Corr::new();
    let installed = corr.user_home().join("corr");
    let mut pids = HashSet::new();
    for hours_ago in [2, 1] {
        // Copied by a child, since a file that this process has had open for writing may be busy.
        let mut install = corr.program("/usr/bin/install");
        assert!(install.arg(BINARY).arg(&installed).status().unwrap().success());
        let written = SystemTime::now() - Duration::from_hours(hours_ago);
        std::fs::File::open(&installed).unwrap().set_modified(written).unwrap();
        for _ in 0..2 {
            Output::of(&corr.program(&installed).arg("status").output().unwrap()).expect(0);
            // The same version from another place lives beside it.
            pids.insert(daemon_pid(&corr).unwrap());
        }
    }
    assert_eq!(pids.len(), 2);
}

#[test]
fn it_leaves_when_told_to_or_when_its_home_is_deleted() {
    let corr = Corr::new();
    let ways: [&dyn Fn(u64); 3] = [
        &|_| drop(corr.run(&["daemon", "stop"]).expect(0)),
        &|pid| signal(&corr, "TERM", pid),
        &|_| std::fs::remove_dir_all(corr.home()).unwrap(),
    ];
    for end in ways {
        corr.json(&["status"]);
        let pid = daemon_pid(&corr).unwrap();
        end(pid);
        eventually(|| has_ended(pid));
        assert_eq!(daemon_pid(&corr), None);
    }
    assert!(!corr.home().exists());
}

#[test]
fn it_is_silent_unless_asked_and_never_keeps_or_logs_content() {
    let rig = Rig::start();
    let corr = Corr::on(&rig);
    plant(&rig, "hidden-sender@example.test", "hidden-subject");
    let private = ["hidden-", "Hello.", &rig.password];
    for level in ["", "trace"] {
        corr.run(&["daemon", "stop"]).expect(0);
        let mut daemon = corr.command(&["daemon", "run"]);
        daemon.env("CORR_LOG", level).stdout(Stdio::piped()).stderr(Stdio::piped());
        let daemon = daemon.spawn().unwrap();
        eventually(|| daemon_pid(&corr));
        let id = corr.ids(&["mail", "search", "hidden-subject", "from:hidden-sender"]).remove(0);
        for args in [vec!["mail", "read", &id], send("hidden-to@example.test", "hidden-reply")] {
            assert_eq!(corr.run(&args).expect(0).stderr, "");
        }
        corr.run(&["daemon", "stop"]).expect(0);
        let said = Output::of(&daemon.wait_with_output().unwrap()).expect(0);
        assert_eq!((&said.stdout[..], said.stderr.is_empty()), ("", level.is_empty()), "{said:?}");
        assert!(!private.iter().chain(&["@"]).any(|word| said.stderr.contains(word)), "{said:?}");
    }
    for file in files_under(&corr.home()) {
        let name = file.file_name().unwrap().to_str().unwrap();
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        let is_known = name == "config.toml" || name.starts_with("state.db");
        assert!(is_known || text.is_empty(), "{name}");
        assert!(!private.iter().any(|word| text.contains(word)), "{name}");
    }
}

#[test]
fn a_stopped_daemon_has_closed_its_database() {
    let corr = Corr::new();
    for _ in 0..20 {
        corr.run(&["status"]).expect(0);
        corr.run(&["daemon", "stop"]).expect(0);
        assert!(!corr.home().join("state/state.db-wal").exists());
    }
}
