//! Which hosts are installed. It asks only whether fixed paths exist: it opens no file, lists no
//! folder, runs nothing and remembers nothing.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use corr_local::foreign;
use serde::Serialize;

use crate::{Catalogue, Host, Machine};

const PATH_FOLDERS: usize = 256;
const PATH_BYTES: usize = 32 << 10;
/// A network file system can hang on any look.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    Detected,
    NotDetected,
    /// A look failed, and no other found it.
    Unknown,
}

/// The kinds of sign that were found, the strongest first. They hold no path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    ProgramOnPath,
    ProgramOfPackageManager,
    Footprint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    PathTooLong,
    Inaccessible,
    TimedOut,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::PathTooLong => write!(
                formatter,
                "PATH is searched only to its first {PATH_FOLDERS} folders and {PATH_BYTES} bytes"
            ),
            Self::Inaccessible => formatter.write_str("some folders cannot be looked into"),
            Self::TimedOut => {
                write!(formatter, "the file system did not answer in {} s", PATIENCE.as_secs())
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Detection {
    pub presence: Presence,
    pub evidence: Vec<Evidence>,
}

pub struct Survey {
    /// In the catalogue's order.
    pub hosts: Vec<Detection>,
    /// Why the answer may be incomplete.
    pub problems: Vec<Problem>,
}

/// The paths that would show one host.
struct Probe {
    programs: Vec<String>,
    footprints: Vec<PathBuf>,
}

type Look = fn(&Probe, &[(Evidence, Vec<PathBuf>)]) -> Detection;

pub fn survey(catalogue: &Catalogue, machine: &Machine) -> Survey {
    survey_by(Probe::look, catalogue, machine)
}

fn survey_by(look: Look, catalogue: &Catalogue, machine: &Machine) -> Survey {
    let path = bounded_path(machine).to_vec();
    let is_cut = path.len() < machine.search_path.len();
    let managers = managers(catalogue, machine).filter(|dir| !path.contains(dir)).collect();
    let probes: Vec<_> = catalogue.hosts.iter().map(|host| Probe::of(host, machine)).collect();

    let (sender, receiver) = mpsc::channel();
    let look_at_all = move || {
        let folders =
            [(Evidence::ProgramOnPath, path), (Evidence::ProgramOfPackageManager, managers)]
                .map(|(kind, all)| (kind, all.into_iter().filter(|dir| dir.is_dir()).collect()));
        probes.iter().try_for_each(|probe| sender.send(look(probe, &folders)))
    };
    std::thread::Builder::new().spawn(look_at_all).ok();
    let deadline = Instant::now() + PATIENCE;
    let next = || receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    let mut hosts: Vec<_> = std::iter::from_fn(next).collect();

    let problems = [
        (is_cut, Problem::PathTooLong),
        (hosts.iter().any(|host| host.presence == Presence::Unknown), Problem::Inaccessible),
        (hosts.len() < catalogue.hosts.len(), Problem::TimedOut),
    ];
    hosts.resize(
        catalogue.hosts.len(),
        Detection { presence: Presence::Unknown, evidence: Vec::new() },
    );
    Survey { hosts, problems: problems.into_iter().filter(|p| p.0).map(|p| p.1).collect() }
}

pub(crate) fn bounded_path(machine: &Machine) -> &[PathBuf] {
    let mut bytes = 0;
    let fitting = machine.search_path.iter().take(PATH_FOLDERS).take_while(|dir| {
        bytes += dir.as_os_str().len();
        bytes <= PATH_BYTES
    });
    &machine.search_path[..fitting.count()]
}

pub(crate) fn managers(catalogue: &Catalogue, machine: &Machine) -> impl Iterator<Item = PathBuf> {
    catalogue.managers.iter().filter_map(|dir| Some(machine.resolve(dir)?.path))
}

impl Probe {
    fn of(host: &Host, machine: &Machine) -> Self {
        let settings = host.config.iter().chain(&host.formerly).filter_map(|t| machine.resolve(t));
        let settings = settings
            .map(|place| if host.shares_folder { place.path } else { place.folder().into() });
        let others = host.footprints.iter().filter_map(|t| Some(machine.resolve(t)?.path));
        Self { programs: host.programs.clone(), footprints: settings.chain(others).collect() }
    }

    fn look(&self, folders: &[(Evidence, Vec<PathBuf>)]) -> Detection {
        // npm's launchers on Windows are batch files, which show a host although we never run them.
        let is_program = |path: PathBuf| {
            (cfg!(windows) && path.with_extension("cmd").is_file())
                || foreign::runnable(path).is_some()
        };
        let has_program =
            |dir: &PathBuf| self.programs.iter().any(|name| is_program(dir.join(name)));
        let program = folders.iter().find(|(_, dirs)| dirs.iter().any(has_program));
        let mut evidence: Vec<_> = program.map(|(kind, _)| *kind).into_iter().collect();
        let mut presence = Presence::NotDetected;
        for footprint in &self.footprints {
            match footprint.metadata().map_err(|error| error.kind()) {
                Ok(_) => {
                    evidence.push(Evidence::Footprint);
                    break;
                }
                Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
                Err(_) => presence = Presence::Unknown,
            }
        }
        Detection {
            presence: if evidence.is_empty() { presence } else { Presence::Detected },
            evidence,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Os;

    const FOUND: Detection = Detection { presence: Presence::Detected, evidence: Vec::new() };

    fn survey_of_nothing(look: Look, catalogue: &Catalogue) -> Survey {
        let home = tempfile::tempdir().unwrap();
        let machine = Machine {
            os: Os::Linux,
            home: home.path().into(),
            folders: BTreeMap::new(),
            search_path: Vec::new(),
            context: "local",
        };
        survey_by(look, catalogue, &machine)
    }

    /// Limit: Detection of hosts | 5 s
    #[test]
    fn a_look_that_hangs_is_given_up_and_earlier_ones_are_kept() {
        let hangs_on_codex: Look = |probe, _| {
            if probe.programs == ["codex"] {
                let (_never_sends, receiver) = mpsc::channel::<()>();
                receiver.recv().ok();
            }
            FOUND
        };
        let (catalogue, began) = (Catalogue::load(), Instant::now());
        let survey = survey_of_nothing(hangs_on_codex, &catalogue);
        assert!(began.elapsed() >= Duration::from_secs(5));
        assert_eq!(survey.problems, [Problem::TimedOut]);
        let codex = catalogue.hosts.iter().position(|host| host.id == "codex").unwrap();
        let mut expected = vec![Presence::Detected; codex];
        expected.resize(catalogue.hosts.len(), Presence::Unknown);
        assert_eq!(survey.hosts.iter().map(|host| host.presence).collect::<Vec<_>>(), expected);
    }

    #[test]
    #[ignore = "slow"]
    fn a_look_is_awaited_for_five_seconds_and_no_longer() {
        fn takes<const MILLISECONDS: u64>(
            probe: &Probe,
            _: &[(Evidence, Vec<PathBuf>)],
        ) -> Detection {
            if probe.programs == ["codex"] {
                std::thread::sleep(Duration::from_millis(MILLISECONDS));
            }
            FOUND
        }
        let catalogue = Catalogue::load();
        assert_eq!(survey_of_nothing(takes::<4500>, &catalogue).problems, []);
        assert_eq!(survey_of_nothing(takes::<5500>, &catalogue).problems, [Problem::TimedOut]);
    }
}
