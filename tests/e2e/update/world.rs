//! A direct install of version A, and the servers that it updates from.
//!
//! A version is a small script that answers `--version` and leaves the rest to the one built
//! binary, which takes the script for its own file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use corr_test_support::releases::{Answer, ReleaseServer, Run, Sigstore, Tuf};
use corr_test_support::{Pty, eventually};
use corr_update::layout::{self, Receipt, Release, Sha256, Target};
use serde_json::{Value, json};
use tar::EntryType;

use crate::fixture::{BINARY, Corr, Output};

pub(super) const A: &str = corr_core::product::VERSION;
pub(super) const B: &str = "90.0.0";

pub(crate) struct World {
    pub(crate) corr: Corr,
    pub(crate) server: ReleaseServer,
    pub(super) sigstore: Sigstore,
    pub(super) tuf: Tuf,
    pub(crate) executable: PathBuf,
}

/// A release that a test may spoil before it is published.
pub(super) struct Draft {
    pub(super) release: Release,
    pub(super) archive: Vec<u8>,
    /// The name that the checksum list gives the archive.
    pub(super) listed_as: String,
    pub(super) run: Run,
}

pub(super) fn script(version: &str) -> String {
    format!(
        "#!/bin/sh\nversion={version}\n\
         [ \"$1\" != --version ] || exec echo corr $version\nexec '{BINARY}' \"$@\"\n"
    )
}

pub(super) fn target() -> Target {
    Target::this().unwrap()
}

/// Names are written as they are given, which the library would refuse to do.
pub(super) fn archive(entries: &[(&str, EntryType, &[u8])]) -> Vec<u8> {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut tar = tar::Builder::new(gzip);
    for (name, kind, data) in entries {
        let mut header = tar::Header::new_ustar();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        header.set_size(data.len() as u64);
        header.set_cksum();
        tar.append(&header, *data).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

/// Every file below `folder`, by its hash.
pub(super) fn files(folder: &Path) -> BTreeMap<String, Sha256> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, path) = (entry.file_name().into_string().unwrap(), entry.path());
        if path.is_dir() {
            found.extend(
                files(&path).into_iter().map(|(rest, hash)| (format!("{name}/{rest}"), hash)),
            );
        } else {
            found.insert(name, Sha256::of(&fs::read(path).unwrap()));
        }
    }
    found
}

impl Draft {
    /// Makes `binary` the archive's program.
    pub(super) fn pack(&mut self, binary: &str) {
        let folder = format!("{}/", self.release.stem(target()));
        self.archive = archive(&[
            (&folder, EntryType::Directory, b""),
            (&format!("{folder}LICENSE-MIT"), EntryType::Regular, b"Permission is hereby granted"),
            (&format!("{folder}corr"), EntryType::Regular, binary.as_bytes()),
        ]);
    }

    pub(super) fn list(&self) -> Vec<u8> {
        format!("{}  {}\n", Sha256::of(&self.archive), self.listed_as).into()
    }

    /// Where the server has the asset `name`.
    pub(super) fn path(&self, name: &str) -> String {
        format!("/owner/corr/releases/download/{}/{name}", self.release.tag())
    }

    pub(super) fn archive_path(&self) -> String {
        self.path(&self.release.archive(target()))
    }
}

impl World {
    pub(crate) fn new() -> Self {
        let world = Self::at(".local/bin/corr");
        world.write_receipt(script(A).as_bytes());
        world
    }

    /// Version A at `place` below the person's home, without a receipt.
    pub(super) fn at(place: &str) -> Self {
        let (corr, server) = (Corr::new(), ReleaseServer::start());
        let executable = corr.user_home().join(place);
        let world =
            Self { corr, server, sigstore: Sigstore::generate(), tuf: Tuf::generate(), executable };
        world.put(&script(A));
        world.tuf.publish(&world.server, 1, &world.sigstore.trusted_root());
        let stand_in = json!({
            "origin": world.server.origin,
            "certificate": world.server.certificate,
            "tuf_root": world.tuf.root(1, None),
            "executable": world.executable,
        });
        fs::create_dir_all(world.corr.home()).unwrap();
        fs::write(
            world.corr.home().join(corr_core::product::STAND_IN_MARKER),
            stand_in.to_string(),
        )
        .unwrap();
        world
    }

    /// Replaces the installed program.
    pub(super) fn put(&self, script: &str) {
        corr_test_support::write_script(&self.executable, script);
    }

    pub(super) fn write_receipt(&self, binary: &[u8]) {
        let receipt = json!({ "version": 1, "sha256": [Sha256::of(binary)] });
        fs::write(self.executable.with_file_name(Receipt::FILE), receipt.to_string()).unwrap();
    }

    pub(super) fn draft(&self, version: &str) -> Draft {
        let release = Release::parse(version).unwrap();
        let run = Run::release(&format!("{}/owner/corr", self.server.origin), &release.tag());
        let listed_as = release.archive(target());
        let mut draft = Draft { release, archive: Vec::new(), listed_as, run };
        draft.pack(&script(version));
        draft
    }

    pub(crate) fn publish(&self, version: &str) {
        self.serve(&self.draft(version));
    }

    /// Signs it and makes it the latest. The archive is behind a redirect, as on GitHub.
    pub(super) fn serve(&self, draft: &Draft) {
        let (list, stored) = (draft.list(), format!("/storage/{}", draft.release));
        self.serve_bundle(draft, &self.sigstore.sign(&list, &draft.run));
        self.server.set(&draft.path(layout::CHECKSUMS), Answer::File(list));
        self.server.set(&stored, Answer::File(draft.archive.clone()));
        self.server.set(&draft.archive_path(), Answer::Redirect(stored));
        self.list("/latest", &json!({ "tag_name": draft.release.tag(), "draft": false }));
    }

    pub(super) fn serve_bundle(&self, draft: &Draft, bundle: &Value) {
        self.server.set(&draft.path(layout::BUNDLE), Answer::File(bundle.to_string().into()));
    }

    /// Sets an answer of the API.
    pub(super) fn list(&self, ending: &str, answer: &Value) {
        let path = format!("/repos/owner/corr/releases{ending}");
        self.server.set(&path, Answer::File(answer.to_string().into()));
    }

    pub(super) fn command(&self, args: &[&str]) -> Command {
        let mut command = self.corr.program(&self.executable);
        command.args(args);
        command
    }

    pub(super) fn run(&self, args: &[&str]) -> Output {
        Output::of(&self.command(args).output().unwrap())
    }

    #[track_caller]
    pub(super) fn json(&self, code: i32, args: &[&str]) -> Value {
        self.run(&[args, &["--json"]].concat()).expect(code).json()
    }

    /// What a command that must fail says.
    #[track_caller]
    pub(super) fn error(&self, args: &[&str]) -> String {
        self.run(args).expect(1).stderr
    }

    /// An update must fail for `reason`, and change nothing of the install.
    #[track_caller]
    pub(super) fn assert_refuses(&self, reason: &str) {
        let mut before = self.files();
        let error = self.error(&["update"]);
        assert!(error.contains(reason) && error.contains("hint:"), "{reason:?} is not in {error}");
        before.insert(".corr-update.lock".into(), Sha256::of(b""));
        assert_eq!(self.files(), before);
        assert_eq!(self.version(), A);
    }

    pub(super) fn version(&self) -> String {
        self.run(&["--version"]).expect(0).stdout.trim().replace("corr ", "")
    }

    /// The process id of the daemon, which is started if there is none.
    pub(super) fn daemon(&self) -> Value {
        self.json(0, &["status"]);
        self.json(0, &["daemon", "status"])["pid"].clone()
    }

    pub(super) fn files(&self) -> BTreeMap<String, Sha256> {
        files(self.executable.parent().unwrap())
    }

    /// Starts a command and holds it at `step`, until the file that is returned is removed.
    pub(super) fn pause(&self, args: &[&str], step: &str) -> (Pty, PathBuf) {
        let file = self.corr.home().join(format!("pause-{step}"));
        fs::write(&file, "").unwrap();
        let running = Pty::start(&self.command(args), 80);
        eventually(|| (file.metadata().unwrap().len() > 0).then_some(()));
        (running, file)
    }

    /// Adds an account on an empty Maildir.
    pub(super) fn add_account(&self) {
        let mail = self.corr.user_home().join("Mail");
        for folder in ["cur", "new", "tmp"] {
            fs::create_dir_all(mail.join(folder)).unwrap();
        }
        let account = ["--address", "me@example.test", "--maildir", mail.to_str().unwrap()];
        self.json(0, &[&["account", "add", "home", "--approve"][..], &account].concat());
    }
}
