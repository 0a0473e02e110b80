//! The commands that are not operations, because they concern this process, its terminal or the
//! daemon itself.

mod approve;
mod browse;
mod consent;
pub(super) mod daemon;
mod demo;
mod discover;
mod doctor;
pub(super) mod feedback;
pub(super) mod import;
mod integrate;
pub(super) mod login;
mod manual;
mod serve;
mod service;
mod setup;
pub(super) mod update;
mod watch;

use clap::{ArgMatches, Command};

use super::command::{ending_with, examples, last_word};
use super::{Exit, Terminal};

pub(super) const GROUPS: &[(&str, &str)] = &[
    ("integrate", "Connect corr to the AI agents on this machine"),
    ("mcp", "Serve an AI agent"),
    ("daemon", "See, stop or run the background process that holds the connections"),
];

fn new(
    path: &'static str,
    about: &'static str,
    example: &[&str],
    arguments: Vec<clap::Arg>,
) -> (&'static str, Command) {
    let command = Command::new(last_word(path)).about(about).args(arguments);
    (path, ending_with(command, &examples(example)))
}

pub(super) fn all() -> Vec<(&'static str, Command)> {
    let (approve, approve_help) = (
        "Carry out waiting writes, after seeing each; it needs a terminal",
        ["corr approvals approve w4h7k2m9p1"],
    );
    let (alias, short_form) = new("approve", approve, &approve_help, approve::arguments());
    let (update, updater) = new(
        "update",
        "Replace corr with its latest release, after verifying the signature",
        &["corr update", "corr update --check", "corr update --rollback"],
        update::arguments(),
    );
    let integrate = integrate::COMMANDS.iter().map(|(path, about, example)| {
        new(path, about, example, integrate::arguments(last_word(path)))
    });
    let mut all = vec![
        new("approvals.approve", approve, &approve_help, approve::arguments()),
        (alias, short_form.hide(true)),
        new(
            "setup",
            "Go from your address to a working account, step by step",
            &["corr setup", "corr setup 'Robin Vale <robin@example.org>'"],
            setup::arguments(),
        ),
        new(
            "discover",
            "Find out who hosts a domain's mail and how corr can reach it; no password is used",
            &["corr discover example.org", "corr discover robin@example.org --dns-only --json"],
            discover::arguments(),
        ),
        new(
            "login",
            "Sign in with a browser, or put a password or token into the keyring, and test it",
            &[
                "corr login work",
                "corr login work --no-browser --port 8765",
                "corr login office --terminal",
            ],
            login::arguments(),
        ),
        new(
            "doctor",
            "Check the settings, the daemon, each account and the agent hosts, and name each fix",
            &["corr doctor", "corr doctor --account work --json", "corr doctor --live work"],
            doctor::arguments(),
        ),
        new(
            "mcp.serve",
            "Speak MCP on standard input and output; flags can only narrow the policy",
            &[
                "corr mcp serve",
                "corr mcp serve --read-only --account work",
                "corr --demo mcp serve",
            ],
            serve::arguments(),
        ),
        new(
            "monitor.watch",
            "Print each event as a line of JSON, as it happens",
            &["corr monitor watch", "corr monitor watch --after n17"],
            watch::arguments(),
        ),
        new(
            "demo",
            "Take a tour of a sample account, with no account and no network",
            &["corr demo"],
            Vec::new(),
        ),
        // Its own flags would be ignored before `settings`.
        (update, updater.args_conflicts_with_subcommands(true)),
        new(
            "update.settings",
            "Show or change the channel, the daily check and automatic installation",
            &["corr update settings", "corr update settings --channel preview --automatic on"],
            update::settings::arguments(),
        ),
        new(
            "completion",
            "Print a shell's completion script",
            &["corr completion zsh > ~/.zfunc/_corr"],
            manual::shell_argument(),
        ),
        new(
            "man",
            "Write the manual pages into a directory",
            &["corr man ~/.local/share/man/man1"],
            manual::folder_argument(),
        ),
    ];
    all.extend(daemon::COMMANDS.map(|(path, about, example)| {
        new(path, about, &[example], daemon::arguments(last_word(path)))
    }));
    all.extend(integrate);
    all.extend(feedback::commands());
    all
}

/// Runs a command that needs neither settings nor the daemon, if `path` is one.
pub(super) fn run_without_home(path: &str, matches: &ArgMatches) -> Option<Exit> {
    match path {
        "completion" => Some(manual::completion(matches)),
        "discover" => Some(discover::run(matches)),
        "man" => Some(manual::pages(matches)),
        _ => None,
    }
}

pub(super) async fn run(terminal: &Terminal, path: &str, matches: &ArgMatches) -> Exit {
    match path {
        "approvals.approve" | "approve" => approve::run(terminal, matches).await,
        "setup" => setup::run(terminal, matches).await,
        "login" => login::run(terminal, matches).await,
        "doctor" => Box::pin(doctor::run(terminal, matches)).await,
        "feedback" => Box::pin(feedback::run(terminal, matches)).await,
        "feedback.settings" => feedback::automatic::settings(terminal, matches),
        "mcp.serve" => serve::run(terminal, matches).await,
        "monitor.watch" => watch::run(terminal, matches).await,
        "demo" => demo::run(terminal).await,
        "daemon.status" => daemon::status(terminal).await,
        "daemon.install" | "daemon.uninstall" => {
            Box::pin(service::run(terminal, path == "daemon.install", matches)).await
        }
        "daemon.stop" => daemon::stop(terminal).await,
        "update" => Box::pin(update::run(terminal, matches)).await,
        "update.settings" => update::settings::run(terminal, matches),
        _ if path.starts_with("integrate.") => {
            Box::pin(integrate::run(terminal, &path["integrate.".len()..], matches)).await
        }
        _ => unreachable!("`{path}` is in `all` but is not run"),
    }
}
