//! `corr daemon install` and `uninstall`

use clap::ArgMatches;
use corr_core::{Code, Error, text};
use corr_hosts::{Catalogue, Machine};
use corr_local::service::{self, Service, Step};
use serde_json::json;

use super::integrate::choose;
use crate::terminal::operation::AWAITING_APPROVAL;
use crate::terminal::{Exit, Terminal, input, render};

pub(super) async fn run(terminal: &Terminal, installs: bool, matches: &ArgMatches) -> Exit {
    let (printer, home) = (terminal.printer, terminal.session.client.home());
    if home.is_demo() {
        return Err(Error::usage("the sample account needs no service").into());
    }
    let absent = || {
        printer.outcome("No service is installed.", &json!({ "installed": false, "steps": [] }))?;
        Ok(0)
    };
    let service = match Service::of(home).await {
        // Removing nothing takes no service manager.
        Err(error)
            if error.code == Code::Unsupported && !installs && !service::is_installed(home) =>
        {
            return absent();
        }
        found => found?,
    };
    let steps = if installs {
        let running = std::env::current_exe().map_err(|cause| Error::local("find corr", cause))?;
        let catalogue = Catalogue::load();
        let machine = Machine::here(&catalogue)?;
        service.installing(&corr_hosts::lasting_path(&running, &catalogue, &machine))?
    } else {
        service.removing()
    };
    if steps.is_empty() {
        return absent();
    }
    let preview = steps.iter().map(describe).collect::<Vec<_>>().join("\n");
    let preview = text::clean(&preview);
    let is_approved = input::flag(matches, "approve");
    if !is_approved && !choose::can_ask(terminal) {
        printer.outcome(&preview, &json!({ "preview": { "steps": steps } }))?;
        printer.hint("Nothing has happened yet. Run this in a terminal, or add --approve.")?;
        return Ok(AWAITING_APPROVAL);
    }
    if !printer.json {
        render::note_aside(&preview)?;
    }
    if !is_approved && !matches!(choose::answer("Approve? [y/N] ").await?.as_str(), "y" | "yes") {
        printer.note("Declined. Nothing was changed.")?;
        return Ok(1);
    }
    service.apply(&steps).await?;
    let sentence = if installs {
        "The service is installed. It keeps a daemon running while you are signed in."
    } else {
        "The service is removed. Commands start the daemon when they need it."
    };
    printer.outcome(sentence, &json!({ "installed": installs, "steps": steps }))?;
    Ok(0)
}

fn describe(step: &Step) -> String {
    match step {
        Step::Write { path, text } => {
            format!("write {}\n    {}", path.display(), text.trim_end().replace('\n', "\n    "))
        }
        Step::Delete { path } => format!("delete {}", path.display()),
        Step::Run { command, .. } => {
            let line = shlex::try_join(command.iter().map(String::as_str));
            format!("run {}", line.unwrap_or_default())
        }
    }
}
