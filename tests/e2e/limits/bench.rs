//! A person with a Maildir and a vdir, whose every process is capped.

use std::cell::{LazyCell, OnceCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use corr_test_support::{Keyring, Vendors};
use serde_json::Value;

use super::clock::Clock;
use super::{Outcome, Past, Terms, kept, len, text};
use crate::agents::agent::{Agent, Lifecycle};
use crate::fixture::{Corr, Output};

pub(super) const HEAD: &str = "From: ana@example.org\nDate: 7 Dec 2020 09:00:00 +0000\n";

/// The fields drop in this order, so that the daemon stops before the fakes do.
pub(crate) struct Bench {
    clock: OnceCell<Clock>,
    pub(crate) corr: Corr,
    pub(super) vendors: LazyCell<Vendors>,
    pub(crate) limit: usize,
    daemon: OnceCell<Value>,
}

impl Bench {
    pub(super) fn run(
        terms: &Terms,
        limit: usize,
        size: usize,
        case: fn(&Self, usize) -> Outcome,
    ) -> Outcome {
        let mut corr = Corr::new();
        let bus = Keyring::address(&corr.user_home().join("bus"));
        corr.env.push(("DBUS_SESSION_BUS_ADDRESS".into(), bus));
        let (memory, cpu) = (terms.memory_mib << 20, terms.cpu_seconds);
        corr.caps = vec![format!("--data={memory}"), format!("--cpu={cpu}"), "--core=0".into()];
        let (clock, daemon) = Default::default();
        let it = Self { clock, corr, vendors: LazyCell::new(Vendors::start), limit, daemon };
        for folder in ["mail", "mail/.Drafts"] {
            it.folder(folder);
        }
        for (name, kind) in [("events", "VEVENT"), ("tasks", "VTODO"), ("people", "VCARD")] {
            it.corr.file(&format!("vdir/{name}/components"), kind);
        }
        it.configure("");
        let outcome = case(&it, size);
        if let Some(first) = it.daemon.get().filter(|pid| !pid.is_null() && !terms.is_time) {
            assert_eq!(&it.pid(), first, "the daemon died at size {size}: {outcome:?}");
        }
        outcome
    }

    /// The account `work`, and `more`. Nothing listens for its SMTP, so a send can only wait.
    pub(super) fn configure(&self, more: &str) -> String {
        let home = self.corr.user_home().display().to_string();
        let config = format!(
            "version = 2\n[accounts.work]\nid = 'aaaaaaaaaa'\naddress = 'alice@example.test'\n\
             secret = {{ command = ['/bin/false'] }}\nvdir = '{home}/vdir'\n\
             mail = {{ maildir = '{home}/mail', smtp = 'smtps://localhost:1' }}\n{more}"
        );
        let mut private = fs::DirBuilder::new();
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700).recursive(true);
        private.create(self.corr.home()).unwrap();
        fs::write(self.corr.home().join("config.toml"), &config).unwrap();
        config
    }

    /// From its first use on, the daemon's time stands still until a case moves it.
    pub(crate) fn clock(&self) -> &Clock {
        self.clock.get_or_init(|| Clock::start(&self.corr))
    }

    pub(super) fn pid(&self) -> Value {
        self.corr.json(&["daemon", "status"])["pid"].take()
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.corr.user_home().join(name)
    }

    /// For a limit on a sum that holds overheads too: 5% short of it, or 5% past it.
    pub(crate) fn roughly(&self, size: usize) -> usize {
        self.limit * if size > self.limit { 105 } else { 95 } / 100
    }

    /// Makes a Maildir folder.
    pub(super) fn folder(&self, name: &str) {
        for part in ["cur", "new", "tmp"] {
            fs::create_dir_all(self.path(name).join(part)).unwrap();
        }
    }

    /// The JSON of a command line, split as a shell would, or the first error in it.
    #[track_caller]
    pub(super) fn ask(&self, line: &str) -> Outcome<Value> {
        self.feed("", line)
    }

    /// A command that fails must leave the mail and the collections as they were.
    #[track_caller]
    pub(super) fn feed(&self, input: &str, line: &str) -> Outcome<Value> {
        let words = shlex::split(&format!("--json {line}")).unwrap();
        let stores = || ["mail", "vdir"].map(|name| sizes(&self.path(name)));
        let before = stores();
        let output = self.corr.pipe(input, &words.iter().map(String::as_str).collect::<Vec<_>>());
        self.daemon.get_or_init(|| self.pid());
        Self::judge(&output)
            .inspect_err(|past| assert!(stores() == before, "{past:?} left changes"))
    }

    #[track_caller]
    pub(crate) fn judge(output: &Output) -> Outcome<Value> {
        let answer = without_error(output.json())?;
        assert!(matches!(output.code, 0 | 3), "{output:#?}");
        Ok(answer)
    }

    /// Whether a list has all of `size` items.
    #[track_caller]
    pub(super) fn lists(&self, line: &str, size: usize) -> Outcome {
        kept(len(&self.ask(line)?["items"]), size)
    }

    #[track_caller]
    pub(super) fn first(&self, line: &str) -> Outcome<Value> {
        Ok(self.ask(line)?["items"][0].take())
    }

    /// The id of what a write made.
    #[track_caller]
    pub(super) fn made(&self, input: &str, line: &str) -> Outcome<String> {
        let done = self.feed(input, &format!("{line} --approve"))?;
        assert_eq!(done["status"], "done", "{done:#}");
        Ok(text(&done["results"][0]["id"]).to_owned())
    }

    pub(super) fn agent(&self) -> Agent {
        Agent::on(&self.corr, Lifecycle::Discover)
    }

    /// Puts a message into the inbox. `rest` is its further fields, an empty line and its body.
    pub(super) fn letter(&self, number: usize, rest: &str) {
        let raw = format!("{HEAD}Message-ID: <{number}@example.org>\n{rest}");
        self.corr.file(&format!("mail/cur/{number}:2,"), raw);
    }

    pub(super) fn letters(&self, count: usize) {
        (0..count).for_each(|number| self.letter(number, "\nHello"));
    }

    /// The one message of the inbox, whole.
    #[track_caller]
    pub(super) fn read(&self) -> Outcome<Value> {
        self.first("mail read --query in:inbox --full")
    }

    /// All the files in a folder as one text, with folded lines joined.
    pub(super) fn stored(&self, folder: &str) -> String {
        let files = sizes(&self.path(folder)).into_keys();
        let all: String = files.map(|path| fs::read_to_string(path).unwrap()).collect();
        all.replace("\r\n", "\n").replace("\n ", "")
    }
}

pub(super) fn without_error(answer: Value) -> Outcome<Value> {
    let parts = ["failures", "results"].into_iter().filter_map(|name| answer[name].as_array());
    let mut errors = [&answer].into_iter().chain(parts.flatten()).map(|part| &part["error"]);
    let first = errors.find(|error| error.is_object()).cloned();
    drop(errors);
    first.map_or(Ok(answer), |error| Err(Past::Told(error)))
}

/// Each file below a folder, with its size.
pub(super) fn sizes(folder: &Path) -> BTreeMap<PathBuf, u64> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        match entry.metadata().unwrap() {
            facts if facts.is_dir() => found.extend(sizes(&entry.path())),
            facts => drop(found.insert(entry.path(), facts.len())),
        }
    }
    found
}
