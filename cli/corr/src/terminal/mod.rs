//! The command line. `command` builds it from the table, `operation` runs a row of it, and
//! `commands` holds the few commands that are not rows.

mod approval;
pub(crate) mod command;
mod commands;
mod input;
mod operation;
mod render;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::sync::OnceLock;

use clap::ArgMatches;
use corr_core::reply::Reply;
use corr_core::request::Caller;
use corr_core::{Code, Error, text};
use corr_daemon::crash::{self, Boundary, Role};
use corr_local::Home;
use indicatif::{ProgressBar, ProgressStyle};

use self::render::Printer;
use crate::last_error;
use crate::session::{Call, Session};

/// Why a command ended early.
pub(crate) enum Stop {
    Failed(Error),
    /// Whoever was reading the output has gone, as `head` does.
    ClosedPipe,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(Error::local("write the output", error)),
        }
    }
}

/// A command's exit code, if it ran to its end.
pub(crate) type Exit = Result<u8, Stop>;

/// What every command has at hand.
pub(crate) struct Terminal {
    session: Session,
    printer: Printer,
    account: Option<String>,
    /// The first failure that the daemon told of, which may be only a part of an answer.
    failure: OnceLock<Code>,
}

impl Terminal {
    /// Whether a person sits before this command, and it is about their own accounts.
    fn is_for_a_person(&self) -> bool {
        !self.printer.json
            && !self.printer.demo
            && io::stdin().is_terminal()
            && io::stdout().is_terminal()
            && io::stderr().is_terminal()
    }

    /// Calls the daemon, showing progress if the work turns out to be long.
    async fn call(&self, call: Call<'_>) -> corr_core::Result<Reply> {
        let bar = OnceLock::new();
        let bar = || {
            bar.get_or_init(|| {
                let style = ProgressStyle::with_template("{spinner} Working… {msg} ({elapsed})");
                ProgressBar::new_spinner().with_style(style.expect("the template is valid"))
            })
        };
        let unit = if call.operation == "import.scan" { " MB" } else { "" };
        let progress = |done, total: Option<usize>| match total {
            Some(total) => bar().set_message(format!("{done} of {total}{unit}")),
            None => bar().set_message(format!("{done} found")),
        };
        let mut work = std::pin::pin!(self.session.call(call, &progress));
        let mut pause = std::time::Duration::from_millis(500);
        let mut shown = None;
        loop {
            if let Ok(result) = tokio::time::timeout(pause, &mut work).await {
                shown.map(ProgressBar::finish_and_clear);
                last_error::within(&result).map(|code| self.failure.set(code));
                return result;
            }
            shown.insert(bar()).tick();
            pause = std::time::Duration::from_millis(100);
        }
    }
}

pub(crate) fn main(arguments: Vec<OsString>) -> u8 {
    let wants_json =
        arguments.iter().take_while(|a| *a != "--").any(|a| a == "--json" || a == "--jsonl");
    // `run` does this again, once the arguments have told more.
    crash::watch(Home::locate().ok(), Role::Cli, move |error| {
        _ = Printer::new(wants_json).fail(error)
    });
    let parsed = command::parse(&input::protect_negations(arguments));
    let matches = match parsed.map_err(input::without_urls) {
        Ok(matches) => matches,
        Err(usage) if usage.use_stderr() && wants_json => {
            let text = usage.render().to_string();
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            let error = Error::usage(text::clean_line(cause)).hint("Add --help to see the usage.");
            return Printer::new(true).fail(&error);
        }
        Err(usage) => {
            usage.print().ok();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let (path, matches) = leaf(&matches);
    let json = matches.get_flag("json") || input::flag(matches, "jsonl");
    let printer = Printer { json, demo: matches.get_flag("demo") || path == "demo" };
    match run(&path, matches, printer) {
        Ok(code) => code,
        Err(Stop::ClosedPipe) => 0,
        Err(Stop::Failed(error)) => printer.fail(&error),
    }
}

/// The command that was chosen, as dotted words, and its arguments.
fn leaf(mut matches: &ArgMatches) -> (String, &ArgMatches) {
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    (words.join("."), matches)
}

fn run(path: &str, matches: &ArgMatches, printer: Printer) -> Exit {
    let home = Home::locate().map(|home| if printer.demo { home.demo() } else { home });
    let role = if path == "mcp.serve" { Role::Mcp } else { Role::Cli };
    // Over MCP, standard output is the protocol's.
    let teller = Printer { json: printer.json && role == Role::Cli, ..printer };
    crash::watch(home.clone().ok(), role, move |error| _ = teller.fail(error));
    if let Some(exit) = commands::run_without_home(path, matches) {
        return exit;
    }
    if path == "import.scan" && !input::flag(matches, "approve_read") {
        return commands::import::boundary(printer, matches);
    }
    let home = home?;
    if path == "daemon.run" {
        return Ok(commands::daemon::run(home, printer, matches));
    }
    if !printer.json {
        // Finding the zone that times are shown in takes about as long as the daemon's answer.
        std::thread::Builder::new().spawn(jiff::tz::TimeZone::system).ok();
    }
    let account = matches.get_one::<String>("account").cloned();
    crash::provoke(&home, Boundary::Process);
    let session = Session::new(home, Caller::Cli);
    let terminal = Terminal { session, printer, account, failure: OnceLock::new() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let exit = runtime.block_on(async {
        match command::row_for(path) {
            Some(row) => operation::run(&terminal, row, matches).await,
            None => commands::run(&terminal, path, matches).await,
        }
    });
    let (exit, failure) = match exit {
        Err(Stop::Failed(error)) => (Ok(printer.fail(&error)), Some(error.code)),
        Ok(1..) => (exit, terminal.failure.get().copied()),
        _ => (exit, None),
    };
    // Looking into a failure must not replace its record.
    let failure = failure.filter(|_| !path.starts_with("feedback") && path != "doctor");
    let home = terminal.session.client.home();
    if let Some(error) = failure.and_then(|code| last_error::note(home, role, path, code)) {
        runtime.block_on(Box::pin(commands::feedback::automatic::follow(&terminal, error)));
    } else if matches!(exit, Ok(0)) {
        runtime.block_on(commands::update::background::follow(&terminal, path));
    }
    // A read of standard input may still be pending.
    runtime.shutdown_background();
    exit
}
