//! A machine in a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use corr_core::Result;
use corr_hosts::{Catalogue, Host, Lifecycle, Machine, Narrowing, Os, Plan, Request, State, Verb};
use corr_local::Home;
use tempfile::TempDir;

pub(crate) static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::load);

pub(crate) struct Desk {
    pub(crate) root: TempDir,
    pub(crate) machine: Machine,
    /// The file of the program that is being registered.
    pub(crate) running: PathBuf,
    pub(crate) home: Home,
    pub(crate) project: Option<PathBuf>,
}

pub(crate) fn host(id: &str) -> &'static Host {
    CATALOGUE.find(id).unwrap()
}

pub(crate) fn request(verb: Verb, id: &str) -> Request {
    let hosts = vec![id.into()];
    Request { verb, hosts, narrowing: Narrowing::default(), plugin: false, edit: false }
}

pub(crate) fn write(path: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub(crate) fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

impl Desk {
    pub(crate) fn new() -> Self {
        // Without a disk under it, a thousand syncs take no time.
        let root = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let at = |name| root.path().join(name);
        fs::create_dir(at("user")).unwrap();
        write(&at("bin/corr"), "");
        let machine = Machine {
            os: Os::Linux,
            home: at("user"),
            folders: BTreeMap::new(),
            search_path: vec![at("bin")],
            context: "local",
        };
        let home = Home { config: at("corr/config"), state: at("corr/state") };
        Self { machine, running: at("bin/corr"), home, project: None, root }
    }

    /// A path below the user's home.
    pub(crate) fn at(&self, path: &str) -> PathBuf {
        self.machine.home.join(path)
    }

    /// Puts a shell script on `PATH`.
    #[cfg(unix)]
    pub(crate) fn program(&self, name: &str, script: &str) {
        let path = self.root.path().join("bin").join(name);
        corr_test_support::write_script(path, &format!("#!/bin/sh\n{script}\n"));
    }

    pub(crate) fn lifecycle(&self) -> Lifecycle<'_> {
        let (home, project) = (self.home.clone(), self.project.clone());
        Lifecycle::new(&CATALOGUE, &self.machine, &self.running, home, project).unwrap()
    }

    pub(crate) fn config(&self, id: &str) -> PathBuf {
        self.lifecycle().diagnose(host(id)).unwrap().config
    }

    pub(crate) fn state(&self, id: &str) -> State {
        self.lifecycle().diagnose(host(id)).unwrap().state
    }

    pub(crate) fn plan(&self, request: &Request) -> Plan {
        self.lifecycle().plan(host(&request.hosts[0]), request)
    }

    pub(crate) fn apply(&self, request: &Request, plan: &Plan) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(self.lifecycle().apply(host(&plan.id), request, plan))
    }

    #[track_caller]
    pub(crate) fn run(&self, request: &Request) -> Plan {
        let plan = self.plan(request);
        assert_eq!(self.apply(request, &plan), Ok(()), "{}", plan.id);
        plan
    }

    #[track_caller]
    pub(crate) fn does(&self, verb: Verb, id: &str) -> Plan {
        self.run(&request(verb, id))
    }

    /// Every folder and file below the user's home, with each file's text.
    pub(crate) fn everything(&self) -> BTreeMap<PathBuf, Option<String>> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.machine.home.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                folders.extend(path.is_dir().then(|| path.clone()));
                found.insert(path.clone(), fs::read_to_string(path).ok());
            }
        }
        found
    }
}
