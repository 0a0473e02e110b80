//! Both installers go through the same cases, against a loopback server.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use corr_update::layout::{BUNDLE, CHECKSUMS, Channel, Receipt};
use tempfile::TempDir;

use super::*;
use crate::{Assets, pack};

/// A script for each target, which tells which one was installed.
fn script(version: &str, target: Target) -> String {
    format!("#!/bin/sh\necho {version} {}\n", target.triple())
}

fn release(version: &str) -> Assets {
    let project = project(version);
    let stages = Target::RELEASED.map(|it| stage_of(&project, it, script(version, it).into()));
    let mut assets = pack(&project, &stages).unwrap();
    assets.0.insert(BUNDLE.into(), b"a bundle".into());
    assets
}

fn serve(assets: Assets) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let lines = BufReader::new(&socket).lines().map_while(Result::ok);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let asset = head.split(' ').nth(1).and_then(|path| assets.0.get(&path[1..]));
            let (status, body) = asset.map_or((404, &[][..]), |body| (200, body));
            let head = format!("HTTP/1.0 {status} \r\nContent-Length: {}\r\n\r\n", body.len());
            let _ = socket.write_all(&[head.as_bytes(), body].concat());
        }
    });
    url
}

struct Machine {
    home: TempDir,
    /// The interpreter and its arguments.
    shell: Vec<String>,
    target: Target,
}

impl Machine {
    /// `uname` is a stand-in, so that one machine can play every target.
    fn new(shell: &[&str], target: Target) -> Self {
        let shell = shell.iter().map(ToString::to_string).collect();
        let machine = Self { home: tempfile::tempdir().unwrap(), shell, target };
        let (system, processor) = match (target.os(), target.arch()) {
            (Os::MacOs, processor) => ("Darwin", processor.replace("aarch64", "arm64")),
            (_, processor) => ("Linux", processor.to_owned()),
        };
        machine.provide("uname", &format!("[ $1 = -s ] && echo {system} || echo {processor}"));
        machine
    }

    fn provide(&self, program: &str, script: &str) {
        let script = format!("#!/bin/sh\n{script}\n");
        corr_test_support::write_script(self.home.path().join(program), &script);
    }

    fn folder(&self) -> PathBuf {
        self.home.path().join("my [own] $bin's")
    }

    fn program(&self) -> PathBuf {
        self.folder().join(self.target.binary())
    }

    /// Runs `release`'s installer against a server that has `served`. A failure gives its message.
    fn install(&self, release: &Assets, served: Assets, options: &[&str]) -> Result<(), String> {
        let is_windows = self.target.os() == Os::Windows;
        let name = if is_windows { "install.ps1" } else { "install.sh" };
        fs::write(self.home.path().join(name), &release.0[name]).unwrap();
        let (url, folder) = (serve(served), self.folder().display().to_string());
        let options = ["--from", &url, "--to", &folder].into_iter().chain(options.iter().copied());
        let spelled = |option: &str| match option.strip_prefix("--") {
            Some(name) if is_windows => format!("-{}", name.replace('-', "")),
            _ => option.to_owned(),
        };
        let done = Command::new(&self.shell[0])
            .args(&self.shell[1..])
            .arg(name)
            .args(options.map(spelled))
            .current_dir(self.home.path())
            .env_clear()
            .env("HOME", self.home.path())
            .env("PATH", format!("{}:/usr/bin:/bin", self.home.path().display()))
            .env(
                "PROCESSOR_ARCHITECTURE",
                self.target.arch().replace("aarch", "ARM").replace("x86_", "AMD"),
            )
            .envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")])
            .output()
            .unwrap();
        done.status.success().then_some(()).ok_or_else(|| String::from_utf8(done.stderr).unwrap())
    }

    #[track_caller]
    fn has(&self, version: &str, channel: Channel) {
        let program = script(version, self.target);
        assert_eq!(fs::read_to_string(self.program()).unwrap(), program);
        let receipt = Receipt::parse(&fs::read(self.folder().join(Receipt::FILE)).unwrap());
        assert_eq!(
            receipt,
            Some(Receipt::new(Some(channel), vec![Sha256::of(program.as_bytes())]))
        );
        assert_eq!(fs::read_dir(self.folder()).unwrap().count(), 2, "something was left behind");
    }
}

fn each_target_installs_and_upgrades(shell: &[&str], targets: &[Target]) {
    let (old, new) = (release("1.0.0-preview.1"), release("1.0.0"));
    for &target in targets {
        let machine = Machine::new(shell, target);
        machine.install(&old, old.clone(), &[]).unwrap();
        machine.has("1.0.0-preview.1", Channel::Preview);
        machine.install(&new, new.clone(), &[]).unwrap();
        machine.has("1.0.0", Channel::Stable);
        machine.install(&new, new.clone(), &["--channel", "preview"]).unwrap();
        machine.has("1.0.0", Channel::Preview);
    }
}

fn what_fails_a_check_changes_nothing(machine: &Machine) {
    let (old, new) = (release("1.0.0"), release("1.1.0"));
    machine.install(&old, old.clone(), &[]).unwrap();
    let refuses = |served: Assets, options: &[&str], reason: &str| {
        let message = machine.install(&new, served, options).unwrap_err();
        assert!(message.contains(reason), "{message}");
        machine.has("1.0.0", Channel::Stable);
    };
    let with = |name: &str, bytes: &[u8]| {
        let mut served = new.clone();
        served.0.insert(name.into(), bytes.into());
        served
    };
    let archive = |version| project(version).release.archive(machine.target);
    refuses(with(&archive("1.1.0"), &old.0[&archive("1.0.0")]), &[], "damaged");
    refuses(with(&archive("1.1.0"), &new.0[&archive("1.1.0")][..100]), &[], "damaged");
    refuses(Assets::default(), &[], "download");
    refuses(new.clone(), &["--channel", "nightly"], "nightly");
    refuses(new.clone(), &["--require-signature"], "cosign");

    machine.provide("cosign", "exit 1");
    refuses(new.clone(), &[], "accept");
    machine.provide("cosign", "echo \"$@\" >\"$HOME/asked\"");
    refuses(with(CHECKSUMS, &old.0[CHECKSUMS]), &[], "list");
    machine.install(&new, new.clone(), &["--require-signature"]).unwrap();
    machine.has("1.1.0", Channel::Stable);
    let identity = format!(
        "--certificate-identity {REPOSITORY}/.github/workflows/release.yml@refs/tags/v1.1.0 \
         --certificate-oidc-issuer https://token.actions.githubusercontent.com "
    );
    assert!(fs::read_to_string(machine.home.path().join("asked")).unwrap().contains(&identity));
}

fn another_installs_file_is_left_alone(machine: &Machine) {
    let (new, theirs) = (release("1.0.0"), machine.home.path().join("theirs"));
    fs::create_dir(machine.folder()).unwrap();
    fs::write(&theirs, "theirs").unwrap();
    let placings: [fn(&Path, &Path) -> _; 2] =
        [|from, to| symlink(from, to), |from, to| fs::hard_link(from, to)];
    for place in placings {
        place(&theirs, &machine.program()).unwrap();
        assert!(machine.install(&new, new.clone(), &[]).unwrap_err().contains("installer"));
        assert_eq!(fs::read_to_string(machine.program()).unwrap(), "theirs");
        fs::remove_file(machine.program()).unwrap();
    }
}

fn passes_every_case(shell: &[&str], targets: &[Target]) {
    each_target_installs_and_upgrades(shell, targets);
    what_fails_a_check_changes_nothing(&Machine::new(shell, targets[0]));
    another_installs_file_is_left_alone(&Machine::new(shell, targets[0]));
}

#[test]
fn the_shell_installer_checks_before_it_installs() {
    passes_every_case(&["/bin/sh"], &Target::RELEASED[..4]);
}

#[test]
#[ignore = "needs PowerShell"]
fn the_powershell_installer_checks_before_it_installs() {
    let tools = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tools")).arg("pwsh").output();
    let path = String::from_utf8(tools.unwrap().stdout).unwrap();
    let pwsh = format!("{}/pwsh", path.split(':').next().unwrap());
    passes_every_case(&[&pwsh, "-NoProfile", "-NonInteractive", "-File"], &Target::RELEASED[4..]);
}
