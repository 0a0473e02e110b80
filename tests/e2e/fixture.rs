//! The built binary in a home of its own, with a cleared environment.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use corr_test_support::Rig;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_corr");

/// Its daemon stops when it is dropped.
pub(crate) struct Corr {
    folder: TempDir,
    /// The whole environment of every command.
    pub(crate) env: Vec<(String, String)>,
    /// Flags of `prlimit` for every command, and so for the daemon that one of them starts.
    pub(crate) caps: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Output {
    pub(crate) fn of(output: &std::process::Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let code = output.status.code().unwrap_or(-1);
        Self { code, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub(crate) fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:#?}"))
    }
}

impl Corr {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name).display().to_string();
        std::fs::create_dir(path("user")).unwrap();
        let env = [
            ("HOME", path("user")),
            ("CORR_HOME", path("corr")),
            ("PATH", "/usr/bin:/bin".into()),
            ("TZ", "UTC".into()),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value)).into();
        Self { env, folder, caps: Vec::new() }
    }

    /// A fresh home with the rig's mailbox as account `work`.
    pub(crate) fn on(rig: &Rig) -> Self {
        let corr = Self::new();
        corr.add_account(
            "work",
            rig,
            &rig.user,
            &["--imap", &rig.imap_url(), "--smtp", &rig.smtp_url()],
        );
        corr
    }

    /// The person's home directory, which is also the working directory.
    pub(crate) fn user_home(&self) -> PathBuf {
        self.folder.path().join("user")
    }

    /// `CORR_HOME`.
    pub(crate) fn home(&self) -> PathBuf {
        self.folder.path().join("corr")
    }

    /// Writes a file below the person's home directory, and returns its whole path.
    pub(crate) fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.user_home().join(name);
        write(&path, contents.as_ref());
        path.display().to_string()
    }

    /// Replaces the policy. The version line is added.
    pub(crate) fn set_policy(&self, toml: &str) {
        write(&self.home().join("policy.toml"), format!("version = 1\n{toml}\n").as_bytes());
    }

    /// Adds an account that signs in to the rig. Unless `route` says whom to trust, the rig's CA.
    pub(crate) fn add_account(&self, name: &str, rig: &Rig, address: &str, route: &[&str]) {
        let password = self.password_flags(name, rig);
        let has_trust = route.contains(&"--ca-file") || route.contains(&"--pin-cert");
        let mut args = vec!["account", "add", name, "--address", address, "--approve"];
        args.extend(password.iter().take(if has_trust { 2 } else { 4 }).map(String::as_str));
        self.run(&[&args, route].concat()).expect(0);
    }

    /// The flags for the rig's password, then those for its authority.
    pub(crate) fn password_flags(&self, name: &str, rig: &Rig) -> [String; 4] {
        let secret = format!("cat {}", self.file(&format!("{name}.password"), &rig.password));
        ["--secret-command".into(), secret, "--ca-file".into(), rig.ca.display().to_string()]
    }

    /// Any program, in this environment and with nothing on standard input.
    pub(crate) fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(self.env.iter().cloned());
        command.current_dir(self.user_home()).stdin(Stdio::null());
        command
    }

    /// The same under [`Self::caps`].
    pub(crate) fn capped(&self, program: impl AsRef<Path>) -> Command {
        if self.caps.is_empty() {
            return self.program(program);
        }
        let mut command = self.program("/usr/bin/prlimit");
        command.args(&self.caps).arg(program.as_ref());
        command
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.capped(BINARY);
        command.args(args);
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Output {
        Output::of(&self.command(args).output().unwrap())
    }

    pub(crate) fn pipe(&self, input: impl AsRef<[u8]>, args: &[&str]) -> Output {
        let mut command = self.command(args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // It may refuse before it has read everything.
        child.stdin.take().unwrap().write_all(input.as_ref()).ok();
        Output::of(&child.wait_with_output().unwrap())
    }

    /// The JSON of a command that must exit with `code`.
    #[track_caller]
    pub(crate) fn json_exiting(&self, code: i32, args: &[&str]) -> Value {
        self.run(&[args, &["--json"]].concat()).expect(code).json()
    }

    /// The JSON of a command that must succeed.
    #[track_caller]
    pub(crate) fn json(&self, args: &[&str]) -> Value {
        self.json_exiting(0, args)
    }

    /// The ids that a list or search gives.
    #[track_caller]
    pub(crate) fn ids(&self, args: &[&str]) -> Vec<String> {
        column(&self.json(args)["items"], "id")
    }
}

impl Drop for Corr {
    fn drop(&mut self) {
        for args in [&["daemon", "stop"][..], &["--demo", "daemon", "stop"]] {
            self.command(args).output().ok();
        }
    }
}

/// A process that ends when this is dropped.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub(crate) fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// One text field of each object in a list.
#[track_caller]
pub(crate) fn column(items: &Value, field: &str) -> Vec<String> {
    let items = items.as_array().unwrap_or_else(|| panic!("not a list: {items}"));
    items.iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

fn write(path: &Path, contents: &[u8]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}
