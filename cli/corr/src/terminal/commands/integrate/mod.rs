//! `corr integrate`. It runs in this process, without the daemon, and no agent is offered it.

mod change;
pub(super) mod choose;
mod look;

use std::path::Path;

use clap::{Arg, ArgMatches, ValueHint};
use corr_core::{Code, Error, Result};
use corr_hosts::{Catalogue, Host, Lifecycle, Machine, Narrowing, Presence, Request, State, Verb};
use corr_local::{Home, foreign};
use serde_json::json;

use crate::terminal::command::switch;
use crate::terminal::{Exit, Stop, Terminal, input};

const INTERRUPTED: u8 = 130;

/// Each command's path, help line and examples.
pub(super) const COMMANDS: &[(&str, &str, &[&str])] = &[
    (
        "integrate.list",
        "Show the agent hosts that corr knows, and which are here",
        &["corr integrate list"],
    ),
    (
        "integrate.install",
        "Give hosts the MCP server and the Skill, after showing the plan",
        &[
            "corr integrate install",
            "corr integrate install claude-code zed",
            "corr integrate install cursor --scope project --read-only --account work",
        ],
    ),
    (
        "integrate.doctor",
        "Check each host's entry; it starts nothing and reads no mail",
        &["corr integrate doctor"],
    ),
    ("integrate.repair", "Mend a stale path or an outdated Skill", &["corr integrate repair"]),
    ("integrate.remove", "Take out all that install put in", &["corr integrate remove codex"]),
    (
        "integrate.export",
        "Write the plugins and the Skill into a directory, to install them by hand",
        &["corr integrate export ~/corr-packages"],
    ),
];

pub(super) fn arguments(command: &str) -> Vec<Arg> {
    let hosts =
        |help| Arg::new("hosts").value_name("HOST").num_args(1..).value_delimiter(',').help(help);
    let scope = (Arg::new("scope").long("scope").value_name("SCOPE"))
        .value_parser(["user", "project"])
        .default_value("user")
        .help("Your own settings, or those of the project in this directory");
    let connected = || hosts("Such as claude-code or zed [default: all that are connected]");
    let edit = switch("edit", "Edit a host's file even where it has a command for that");
    let approve = switch("approve", "Apply the plan now, without being asked");
    match command {
        "list" => vec![hosts("Only these")],
        "doctor" => vec![hosts("Such as claude-code or zed [default: all that are found]"), scope],
        "install" => vec![
            hosts("Such as claude-code or zed [default: choose among those found]"),
            scope,
            switch("read-only", "Give the agent only reads"),
            switch("drafts-only", "Give it only reads and drafts").conflicts_with("read-only"),
            switch("plugin", "Install the Skill as the host's own kind of package"),
            edit,
            approve,
        ],
        "repair" => vec![connected(), scope, approve],
        "remove" => vec![connected(), scope, edit, approve],
        _ => vec![
            (Arg::new("folder").value_name("DIR").required(true).value_hint(ValueHint::DirPath))
                .help("A new or empty directory"),
        ],
    }
}

/// The hosts that exist, and this machine.
struct World {
    catalogue: Catalogue,
    machine: Machine,
}

impl World {
    fn here() -> Result<Self> {
        let catalogue = Catalogue::load();
        Ok(Self { machine: Machine::here(&catalogue)?, catalogue })
    }

    fn lifecycle(&self, in_project: bool) -> Result<Lifecycle<'_>> {
        let running = std::env::current_exe().map_err(|cause| Error::local("find corr", cause))?;
        let project = in_project.then(std::env::current_dir).transpose();
        let project = project.map_err(|cause| Error::local("find this directory", cause))?;
        if project
            .as_ref()
            .is_some_and(|dir| self.machine.home.canonicalize().is_ok_and(|home| home == *dir))
        {
            return Err(Error::usage("your home directory is not a project")
                .hint("Go to the project's directory, or leave out --scope project."));
        }
        // Never the sample's home: with --demo the entry carries that flag instead.
        Lifecycle::new(&self.catalogue, &self.machine, &running, Home::locate()?, project)
    }

    fn named<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Vec<&Host>> {
        let mut hosts: Vec<&Host> = Vec::new();
        for name in names {
            let host = self.catalogue.find(name)?;
            if hosts.iter().all(|known| known.id != host.id) {
                hosts.push(host);
            }
        }
        Ok(hosts)
    }

    /// Those that are detected or were installed into, and that have this scope.
    fn found(&self, terminal: &Terminal, lifecycle: &Lifecycle) -> Result<Vec<&Host>, Stop> {
        let (survey, recorded) =
            (corr_hosts::survey(&self.catalogue, &self.machine), lifecycle.recorded()?);
        look::warn_of(terminal, &survey)?;
        let hosts = self.catalogue.hosts.iter().zip(survey.hosts).filter(|(host, detection)| {
            detection.presence == Presence::Detected || recorded.contains(&host.id)
        });
        Ok(hosts.map(|(host, _)| host).filter(|host| lifecycle.serves(host)).collect())
    }
}

pub(super) async fn run(terminal: &Terminal, command: &str, matches: &ArgMatches) -> Exit {
    if command == "export" {
        return export(terminal, matches.get_one::<String>("folder").expect("it is required"));
    }
    let world = World::here()?;
    let named =
        world.named(matches.get_many::<String>("hosts").unwrap_or_default().map(String::as_str))?;
    if command == "list" {
        return look::list(terminal, &world, &named);
    }
    let lifecycle =
        world.lifecycle(matches.get_one::<String>("scope").is_some_and(|s| s == "project"))?;
    let is_named = !named.is_empty();
    let mut hosts = if is_named { named } else { world.found(terminal, &lifecycle)? };
    let verb = match command {
        "doctor" => return look::doctor(terminal, &lifecycle, &hosts),
        "install" => Verb::Install,
        "repair" => Verb::Repair,
        _ => Verb::Remove,
    };
    let request = Request {
        verb,
        hosts: Vec::new(),
        narrowing: if verb == Verb::Install {
            narrowing(terminal, matches)?
        } else {
            Narrowing::default()
        },
        plugin: input::flag(matches, "plugin"),
        edit: input::flag(matches, "edit"),
    };
    if !is_named && verb != Verb::Install {
        // Trouble in a host that corr was never put into is not this command's concern.
        let recorded = lifecycle.recorded()?;
        hosts.retain(|host| recorded.contains(&host.id) || is_connected(&lifecycle, host));
    } else if hosts.is_empty() {
        return Err(Error::new(Code::NotFound, "no agent host was found on this machine")
            .hint("Name one, as in `corr integrate install claude-code`. `corr integrate list` shows all.")
            .into());
    }
    let is_approved = matches.get_flag("approve");
    interruptible(terminal, async {
        if !is_named && verb == Verb::Install && !is_approved && choose::can_ask(terminal) {
            hosts = choose::among(terminal, &world, hosts).await?;
        }
        change::run(terminal, &lifecycle, &hosts, request, is_approved).await
    })
    .await
}

/// The state of each host that corr was put into. No other host's settings are read.
pub(super) fn diagnose_connected() -> Result<Vec<corr_hosts::Diagnosis>> {
    let world = World::here()?;
    let lifecycle = world.lifecycle(false)?;
    let recorded = lifecycle.recorded()?;
    let hosts = world.catalogue.hosts.iter().filter(|host| recorded.contains(&host.id));
    hosts.map(|host| lifecycle.diagnose(host)).collect()
}

/// The last step of `corr setup`. The account works whatever becomes of it.
pub(super) async fn offer(terminal: &Terminal) -> Result<(), Stop> {
    let connect = async {
        let world = World::here()?;
        let lifecycle = world.lifecycle(false)?;
        let mut hosts = world.found(terminal, &lifecycle)?;
        hosts.retain(|host| !is_connected(&lifecycle, host));
        if hosts.is_empty() {
            return Ok(0);
        }
        terminal.printer.note("")?;
        let hosts = choose::among(terminal, &world, hosts).await?;
        let (narrowing, plugin, edit) = Default::default();
        let request = Request { verb: Verb::Install, hosts: Vec::new(), narrowing, plugin, edit };
        change::run(terminal, &lifecycle, &hosts, request, false).await
    };
    match interruptible(terminal, connect).await {
        Err(Stop::Failed(error)) => {
            terminal.printer.fail(&error);
            Ok(())
        }
        other => other.map(drop),
    }
}

fn is_connected(lifecycle: &Lifecycle, host: &Host) -> bool {
    lifecycle.diagnose(host).is_ok_and(|diagnosis| {
        matches!(
            diagnosis.state,
            State::Healthy | State::Disabled | State::StalePath | State::VersionDrift
        )
    })
}

/// A host's command runs in a session of its own, so Ctrl-C must end it from here.
async fn interruptible(terminal: &Terminal, work: impl Future<Output = Exit>) -> Exit {
    tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => Ok(terminal.printer.note("").map(|()| INTERRUPTED)?),
        exit = work => exit,
    }
}

fn narrowing(terminal: &Terminal, matches: &ArgMatches) -> Result<Narrowing> {
    let preset = ["read-only", "drafts-only"].into_iter().find(|flag| matches.get_flag(flag));
    if let Some(name) = &terminal.account {
        corr_core::config::check_name(name)?;
        // An agent may be connected before any account is added.
        let accounts = corr_daemon::settings::read(terminal.session.client.home())?.config.accounts;
        let names: Vec<_> = accounts.into_keys().collect();
        if !names.is_empty()
            && !names.iter().any(|known| known.to_lowercase() == name.to_lowercase())
        {
            return Err(Error::new(Code::NotFound, format!("no account is named `{name}`"))
                .hint(format!("The accounts are: {}.", names.join(", "))));
        }
    }
    Ok(Narrowing {
        preset: preset.map(|flag| format!("--{flag}")),
        account: terminal.account.clone(),
        demo: terminal.printer.demo,
    })
}

fn export(terminal: &Terminal, folder: &str) -> Exit {
    let folder = input::absolute(folder)?;
    if std::fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some()) {
        let error = Error::new(Code::Conflict, format!("{folder} is not empty"));
        return Err(error.hint("Name a new directory.").into());
    }
    let files = corr_packages::catalogue("packages");
    for (name, text) in &files {
        foreign::replace(&Path::new(&folder).join(name), None, Some(text))?;
    }
    let sentence =
        format!("{folder} is a marketplace, with the plugins and the Skill in `packages`.");
    let names: Vec<_> = files.keys().collect();
    terminal.printer.outcome(&sentence, &json!({ "folder": folder, "files": names }))?;
    Ok(0)
}
