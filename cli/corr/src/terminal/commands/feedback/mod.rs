//! `corr feedback`: a report that is safe to publish, printed before anything is done with it.

pub(in crate::terminal) mod automatic;
mod report;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, ValueHint, value_parser};
use corr_core::{Code, Error, Result};
use corr_local::{browser, files, sharing};
use corr_update::layout::Repository;
use serde::Serialize;
use serde_json::json;

use self::report::Report;
use crate::terminal::command::switch;
use crate::terminal::{Exit, Stop, Terminal, approval, render};

pub(super) fn commands() -> [(&'static str, Command); 2] {
    let (path, report) = super::new(
        "feedback",
        "Print a report of the last error and crash that is safe to publish; nothing is sent",
        &["corr feedback", "corr feedback --copy", "corr feedback --save report.json"],
        arguments(),
    );
    let settings = super::new(
        "feedback.settings",
        "Show or change whether corr reports its own faults by itself",
        &["corr feedback settings", "corr feedback settings --automatic on"],
        automatic::arguments(),
    );
    [(path, report.args_conflicts_with_subcommands(true)), settings]
}

fn arguments() -> Vec<Arg> {
    let save = Arg::new("save").long("save").value_name("FILE").value_hint(ValueHint::FilePath);
    vec![
        switch("copy", "Then copy it to the clipboard"),
        save.value_parser(value_parser!(PathBuf)).help("Then save it as a new file"),
        switch("open", "Then ask whether to open a new issue's form with it in a browser"),
    ]
}

pub(super) async fn run(terminal: &Terminal, matches: &ArgMatches) -> Exit {
    let (report, printer) = (Report::gather(&terminal.session.client).await, terminal.printer);
    let text = pretty(&report);
    printer.outcome(&text, &json!(report))?;
    io::stdout().flush()?;
    let (to_copy, to_open) = (matches.get_flag("copy"), matches.get_flag("open"));
    let file = matches.get_one::<PathBuf>("save");
    if let Some(file) = file {
        render::note_aside(&format!("Saved as {}.", save(file, &text)?.display()))?;
    }
    if to_copy {
        let copied = sharing::copy(&text).await;
        copied.map_err(|error| error.hint("Copy the report from above, or use --save FILE."))?;
        render::note_aside("Copied.")?;
    }
    if to_open {
        open(terminal, &text)?;
    } else if !to_copy && file.is_none() {
        printer.hint(
            "That is the whole report, and nothing was sent. Add --copy, --save or --open.",
        )?;
    }
    Ok(0)
}

/// A file that exists is kept, and the report gets a similar name.
fn save(file: &Path, text: &str) -> Result<PathBuf> {
    let path = std::path::absolute(file).ok().filter(|path| !path.is_dir());
    let parts = path.as_ref().and_then(|path| path.parent().zip(path.file_name()?.to_str()));
    let (folder, name) = parts.ok_or_else(|| {
        Error::usage("--save needs the name of a file").hint("Write --save report.json.")
    })?;
    files::save_new(folder, name, format!("{text}\n").as_bytes())
}

fn open(terminal: &Terminal, text: &str) -> Result<(), Stop> {
    let repository = repository(terminal)?;
    let url = repository.issue_form(&format!("What happened:\n\n\n{}", fenced(text)));
    if terminal.is_for_a_person() {
        // The report is in the page's address, so opening the page already shows it to the site.
        confirm(&format!("Open a form at {} with this report in it?", repository.url()))?;
        if browser::open(&url) {
            return Ok(render::note_aside("Nothing is submitted until you do so there.")?);
        }
    }
    Ok(render::note_aside(&format!("To fill in the form, go to:\n{url}"))?)
}

fn repository(terminal: &Terminal) -> Result<Repository> {
    corr_update::origin::repository(terminal.session.client.home()).ok_or_else(|| {
        Error::new(Code::Unsupported, "this build names no repository to report to")
            .hint("Give what `corr feedback` prints to whoever you got corr from.")
    })
}

/// Anything but a yes ends the command.
fn confirm(question: &str) -> Result<(), Stop> {
    let (mut keyboard, mut line) =
        (approval::keyboard().ok_or_else(approval::needs_terminal)?, String::new());
    render::prompt(&format!("{question} [y/N] "))?;
    keyboard.read_line(&mut line)?;
    if matches!(line.trim().to_lowercase().as_str(), "y" | "yes") {
        return Ok(());
    }
    Err(Error::new(Code::Denied, "you declined, so nothing was done").into())
}

fn pretty(value: &impl Serialize) -> String {
    format!("{:#}", json!(value))
}

fn fenced(json: &str) -> String {
    format!("```json\n{json}\n```\n")
}
