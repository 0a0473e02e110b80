//! Opening a public issue through `gh` when a command fails. It is off until a person at a terminal
//! turns it on, and never reads the crash record.

use clap::{Arg, ArgMatches};
use corr_core::reply::Reply;
use corr_core::{Code, Error, text};
use corr_daemon::records::{self, Record, Release};
use corr_local::{Home, sharing};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::report::{BUILD, Build};
use crate::last_error::{Command, LastError};
use crate::terminal::commands::update::settings::toggle;
use crate::terminal::{Exit, Stop, Terminal, render};

/// Failures that are more likely this program's than the person's or the network's.
const FAULTS: [Code; 2] = [Code::Internal, Code::Provider];

#[derive(Serialize, Deserialize)]
struct Consent {
    automatic: bool,
    /// Where the person was told that issues go. A build for another repository must ask again.
    repository: String,
}

impl Record for Consent {
    const FILE: &str = "feedback.json";
}

#[derive(Serialize, Deserialize)]
struct Submitted(LastError);

impl Record for Submitted {
    const FILE: &str = "last-submitted.json";
}

/// All that is ever submitted.
#[derive(Serialize)]
struct Issue {
    #[serde(flatten)]
    build: Build,
    command: Command,
    code: Code,
}

impl Issue {
    fn of(command: Command, code: Code) -> String {
        super::pretty(&Self { build: BUILD, command, code })
    }
}

pub(super) fn arguments() -> Vec<Arg> {
    vec![toggle("automatic", "Open a public issue with gh when corr is at fault; off at first")]
}

/// The repository that the person has agreed to submit to.
fn agreed(home: &Home) -> Option<String> {
    let consent = records::read::<Consent>(home)?.record;
    let is_same = corr_update::origin::repository(home)?.url() == consent.repository;
    (consent.automatic && is_same).then_some(consent.repository)
}

pub(in crate::terminal) fn settings(terminal: &Terminal, matches: &ArgMatches) -> Exit {
    let home = terminal.session.client.home();
    if let Some(&automatic) = matches.get_one::<bool>("automatic") {
        let repository = if automatic { ask(terminal)? } else { String::new() };
        home.create()?;
        records::write(home, Consent { automatic, repository })?;
    }
    terminal.printer.reply(&Reply::Record(json!({ "automatic": agreed(home).is_some() })))?;
    Ok(0)
}

fn ask(terminal: &Terminal) -> Result<String, Stop> {
    let repository = super::repository(terminal)?.url().to_owned();
    if !terminal.is_for_a_person() {
        return Err(Error::new(Code::Denied, "turning this on needs a person at a terminal")
            .hint("Run this command yourself, without --json, --demo or a pipe.")
            .into());
    }
    sharing::gh().map_err(|error| error.hint("Install GitHub's CLI, and run `gh auth login`."))?;
    render::note_aside(&format!(
        "When a command in a terminal fails with the code `internal` or `provider`, corr will \
         open a PUBLIC issue at {repository}, under the GitHub account that gh is signed in to, \
         and at most once a day. An issue holds no more than this:\n{}",
        Issue::of(Command("mail.list"), Code::Provider)
    ))?;
    super::confirm("Turn it on?")?;
    Ok(repository)
}

/// The command has failed and said so. Nothing here changes its output or its exit code.
pub(in crate::terminal) async fn follow(terminal: &Terminal, error: LastError) {
    let home = terminal.session.client.home();
    if !FAULTS.contains(&error.code) || !terminal.is_for_a_person() {
        return;
    }
    let Some(repository) = agreed(home) else { return };
    let is_repeat = records::read::<Submitted>(home).is_some_and(|last| {
        last.day == records::today() || (last.release, last.record.0) == (Release::this(), error)
    });
    // Noted first, so that a failing `gh` is not tried again at every command.
    if is_repeat || records::write(home, Submitted(error)).is_err() {
        return;
    }
    let issue = Issue::of(error.command, error.code);
    if render::note_aside(&format!("Submitting this to {repository}:\n{issue}")).is_err() {
        return;
    }
    let title = format!("Automatic report: {} failed", error.command.0);
    let place = repository.trim_start_matches("https://");
    let outcome = match sharing::open_issue(place, &title, &super::fenced(&issue)).await {
        Ok(url) => format!("Submitted: {}", text::clean_line(url.trim())),
        Err(error) => format!("It may not have been submitted: {error}. See `gh auth status`."),
    };
    terminal.printer.hint(&outcome).ok();
    terminal.printer.hint("`corr feedback settings --automatic off` ends this.").ok();
}
