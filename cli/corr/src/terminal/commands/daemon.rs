//! `corr daemon run`, `status` and `stop`

use std::io::Write;
use std::path::PathBuf;

use clap::{Arg, ArgMatches};
use corr_core::Error;
use corr_core::reply::Reply;
use corr_daemon::crash::{self, Role};
use corr_local::Home;
use serde_json::json;

use crate::terminal::command::switch;
use crate::terminal::render::Printer;
use crate::terminal::{Exit, Terminal};

/// Each command's path, help line and example. `service` runs the last two.
pub(super) const COMMANDS: [(&str, &str, &str); 5] = [
    ("daemon.status", "Say whether the daemon runs", "corr daemon status"),
    (
        "daemon.stop",
        "Stop it once its writes have ended; waiting ones are dropped",
        "corr daemon stop",
    ),
    (
        "daemon.run",
        "Run it here; other commands start it by themselves",
        "CORR_LOG=debug corr daemon run",
    ),
    (
        "daemon.install",
        "Have systemd, launchd or Task Scheduler keep it running",
        "corr daemon install",
    ),
    ("daemon.uninstall", "Remove that service", "corr daemon uninstall"),
];

pub(super) fn arguments(verb: &str) -> Vec<Arg> {
    let home = Arg::new("home").long("home").value_name("DIR").help("In place of CORR_HOME");
    match verb {
        "run" => vec![
            switch("service", "Stay when idle, and wait for a running daemon to leave"),
            home.value_parser(clap::value_parser!(PathBuf)),
        ],
        "install" | "uninstall" => vec![switch("approve", "Approve it now, without being asked")],
        _ => Vec::new(),
    }
}

pub(crate) fn run(home: Home, printer: Printer, matches: &ArgMatches) -> u8 {
    let home = matches.get_one::<PathBuf>("home").map_or(home, |dir| Home::at(dir));
    crash::watch(Some(home.clone()), Role::Daemon, move |error| _ = tell(printer, error));
    let result = corr_daemon::run(&home, matches.get_flag("service"));
    result.map_or_else(|error| tell(printer, &error), |()| 0)
}

/// Says why the daemon ends, which is how the front end that started it learns of it.
fn tell(printer: Printer, error: &Error) -> u8 {
    if !printer.json {
        return printer.fail(error);
    }
    writeln!(std::io::stderr(), "{}", json!(error)).ok();
    error.code.exit_code()
}

pub(super) async fn status(terminal: &Terminal) -> Exit {
    let status = terminal.session.client.status().await?;
    let mut record = json!({ "running": status.is_some() });
    if corr_local::service::is_installed(terminal.session.client.home()) {
        record["service"] = true.into();
    }
    if let (Some(record), serde_json::Value::Object(status)) =
        (record.as_object_mut(), json!(status))
    {
        record.extend(status);
    }
    terminal.printer.reply(&Reply::Record(record))?;
    Ok(0)
}

pub(super) async fn stop(terminal: &Terminal) -> Exit {
    let stopped = terminal.session.client.stop().await?;
    let sentence = if stopped { "The daemon has stopped." } else { "No daemon was running." };
    terminal.printer.outcome(sentence, &json!({ "stopped": stopped }))?;
    if corr_local::service::is_installed(terminal.session.client.home()) {
        terminal.printer.hint("Its service starts it again; `corr daemon uninstall` ends that.")?;
    }
    Ok(0)
}
