//! A home in which every process logs all that it can, and every child tells how it was started.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::process::{Child, Command};

use corr_test_support::{Rig, Vendors, eventually, write_script};
use serde_json::Value;

use super::search::marks_in;
use super::{AMBIENT, EXCEPTIONS, NOWHERE};
use crate::calendar::exiting;
use crate::disk::files_below;
use crate::fixture::{Corr, Output, column};
use crate::watched::daemon_pid;

/// A line of shell that notes the arguments and the environment of the script that it is in.
pub(super) const TELL: &str =
    r#"cat /proc/$$/cmdline /proc/$$/environ >>"$HOME/seen/child-${0##*/}""#;

/// The fields drop in this order, so that the daemon stops first.
pub(super) struct Session {
    pub(super) corr: Corr,
    pub(super) vendors: Vendors,
    pub(super) rig: Rig,
    daemon: Option<Child>,
    /// Secrets that came about on the way, such as approval tokens.
    pub(super) secrets: Vec<String>,
}

impl Session {
    pub(super) fn new(rig: Rig) -> Self {
        let (mut corr, vendors) = (Corr::new(), Vendors::start());
        let folder = |name| {
            let path = corr.user_home().join(name);
            fs::create_dir(&path).unwrap();
            path.display().to_string()
        };
        let (_, temporary, programs) = (folder("seen"), folder("tmp"), folder("bin"));
        corr.env.extend([
            ("CORR_LOG".into(), "trace".into()),
            ("TMPDIR".into(), temporary),
            ("PATH".into(), format!("{programs}:/usr/bin:/bin")),
            ("DISPLAY".into(), ":stand-in".into()),
            ("DBUS_SESSION_BUS_ADDRESS".into(), format!("unix:path={programs}/no-bus")),
            ("OTHER_PROGRAMS_KEY".into(), AMBIENT.into()),
        ]);
        let secrets = vec![rig.password.clone()];
        let mut session = Self { corr, vendors, rig, daemon: None, secrets };
        session.install("zenity", "cat >/dev/null");
        session.daemon = Some(session.logged("daemon", &["daemon", "run"]).spawn().unwrap());
        eventually(|| daemon_pid(&session.corr));
        session
    }

    /// Puts a shell script on the path, which tells how it was started.
    pub(super) fn install(&self, name: &str, script: &str) -> String {
        let path = self.corr.user_home().join("bin").join(name);
        write_script(&path, &format!("#!/bin/sh\n{TELL}\n{script}\n"));
        path.display().to_string()
    }

    pub(super) fn logged(&self, name: &str, args: &[&str]) -> Command {
        let path = self.corr.user_home().join(format!("seen/log-{name}"));
        let mut command = self.corr.command(args);
        command.stderr(File::options().create(true).append(true).open(path).unwrap());
        command
    }

    #[track_caller]
    pub(super) fn exiting(&self, code: i32, line: &str) -> Value {
        let words = shlex::split(&format!("--json {line}")).unwrap();
        let mut command = self.logged("cli", &words.iter().map(String::as_str).collect::<Vec<_>>());
        let output = Output::of(&command.output().unwrap());
        assert_eq!(output.code, code, "{line}: {}", output.stdout);
        output.json()
    }

    #[track_caller]
    pub(super) fn done(&self, line: &str) -> Value {
        self.exiting(0, line)
    }

    /// The id of the first item that a command lists or writes.
    #[track_caller]
    pub(super) fn id(&self, line: &str) -> String {
        let said = self.done(line);
        let id = column(said.get("results").unwrap_or(&said["items"]), "id").into_iter().next();
        id.unwrap_or_else(|| panic!("{line}: {said}"))
    }

    /// Keeps what a command prints, for those whose reports people pass on.
    pub(super) fn keep_report(&self, line: &str) {
        let output = crate::calendar::run(&self.corr, line);
        assert!(output.code != 2 && !output.stdout.is_empty(), "{line}: {output:#?}");
        self.corr.file(&format!("seen/report-{}", line.replace(' ', "-")), output.stdout);
    }

    /// Stops the daemon, and looks at one that a command starts on demand.
    pub(super) fn restart(&mut self) {
        exiting(&self.corr, 0, "daemon stop");
        self.daemon.take().map(|mut daemon| daemon.wait().unwrap());
        self.done("status");
        let pid = daemon_pid(&self.corr).unwrap();
        let told = ["cmdline", "environ"].map(|part| fs::read(format!("/proc/{pid}/{part}")));
        self.corr.file("seen/child-daemon", told.map(Result::unwrap).concat());
    }

    /// corr's home, its temporary folder, and all that was logged, reported or told.
    pub(super) fn places(&self) -> BTreeMap<String, Vec<u8>> {
        let mut places = files_below(&self.corr.home());
        for folder in ["seen", "tmp"] {
            let files = files_below(&self.corr.user_home().join(folder)).into_iter();
            places.extend(files.map(|(name, bytes)| (format!("{folder}/{name}"), bytes)));
        }
        places
    }

    /// Each mark that is somewhere, with that place.
    pub(super) fn findings(&self) -> Vec<(String, String)> {
        let marks = NOWHERE.into_iter().chain(EXCEPTIONS.map(|(mark, _)| mark));
        let marks: Vec<_> = marks.chain(self.secrets.iter().map(String::as_str)).collect();
        let in_place = |(place, bytes): (String, Vec<u8>)| {
            let found = marks_in(&[place.as_bytes(), &bytes].concat(), &marks).into_iter();
            found.map(|mark| (mark.to_owned(), place.clone())).collect::<Vec<_>>()
        };
        self.places().into_iter().flat_map(in_place).collect()
    }

    /// The findings that no exception covers.
    pub(super) fn leaks(&self) -> Vec<(String, String)> {
        let is_allowed = |(mark, place): &(String, String)| {
            let places = EXCEPTIONS.iter().filter(|(of, _)| of == mark).flat_map(|(_, all)| *all);
            places.into_iter().any(|start| place.starts_with(start))
        };
        self.findings().into_iter().filter(|finding| !is_allowed(finding)).collect()
    }
}
