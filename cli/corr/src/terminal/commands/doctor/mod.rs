//! `corr doctor`: everything that corr depends on, each with a verdict and its fix.
//!
//! It names accounts, servers and files, since a fix must. It shows no secret, no content and none
//! of a server's words. `live` is the deeper check of one account.

mod accounts;
mod clock;
mod finding;
mod live;
mod machine;

use clap::{Arg, ArgMatches};
use corr_core::config::Config;
use corr_core::{Code, Error, Result, product};
use corr_daemon::reach;
use serde_json::json;

use self::finding::{Check, Finding, Verdict};
use crate::terminal::{Exit, Stop, Terminal};

const NO_SETTINGS: &str = "it needs valid settings";

pub(super) fn arguments() -> Vec<Arg> {
    let help = "Instead, try every kind of read on this account; nothing is changed or marked";
    vec![Arg::new("live").long("live").value_name("ACCOUNT").help(help)]
}

/// Shows each finding as it is made, since a silent server makes the next one wait.
struct Report<'a> {
    terminal: &'a Terminal,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn add(&mut self, findings: impl IntoIterator<Item = Finding>) -> std::io::Result<()> {
        let printer = self.terminal.printer;
        for finding in findings {
            printer.note(&finding.lines(printer.demo))?;
            self.findings.push(finding);
        }
        Ok(())
    }

    fn conclude(self) -> Exit {
        let with = |verdict| self.findings.iter().filter(move |it| it.verdict == verdict);
        let verdicts = [Verdict::Passed, Verdict::Warning, Verdict::Failed, Verdict::Skipped];
        let [passed, warnings, failed, skipped] = verdicts.map(|verdict| with(verdict).count());
        self.terminal.printer.outcome(
            &format!(
                "\n{passed} passed, {failed} failed, {warnings} to look at, {skipped} skipped."
            ),
            &json!({
                "version": product::VERSION, "system": std::env::consts::OS,
                "checks": self.findings,
                "passed": passed, "warnings": warnings, "failed": failed, "skipped": skipped,
            }),
        )?;
        let needs_only_sign_in =
            with(Verdict::Failed).all(|it| it.code == Some(Code::SignInNeeded));
        Ok(match failed {
            0 => 0,
            _ if needs_only_sign_in => Code::SignInNeeded.exit_code(),
            _ => 1,
        })
    }
}

pub(super) async fn run(terminal: &Terminal, matches: &ArgMatches) -> Exit {
    if let Some(name) = matches.get_one::<String>("live") {
        return live::run(terminal, name).await;
    }
    let mut report = Report { terminal, findings: Vec::new() };
    match examine(&mut report).await {
        // A reader that has left must not make unfinished checks look passed.
        Err(Stop::ClosedPipe) => Ok(1),
        examined => examined.and_then(|()| report.conclude()),
    }
}

async fn examine(report: &mut Report<'_>) -> Result<(), Stop> {
    let (terminal, home) = (report.terminal, report.terminal.session.client.home());
    let settings = corr_daemon::settings::read(home);
    let config = settings.as_ref().ok().map(|settings| chosen(terminal, &settings.config));
    let config = config.transpose()?;
    report.add(machine::config(home, &settings))?;
    report.add(machine::permissions(home))?;
    report.add([machine::keyring(config.as_ref()).await])?;
    let daemon = machine::daemon(terminal, config.is_some()).await;
    let has_daemon = daemon.verdict != Verdict::Failed;
    report.add([daemon].into_iter().chain(machine::crash(home)))?;
    if config.is_none() {
        report.add(["dns", "tls", "sign-in"].map(|name| Check(name, None).skipped(NO_SETTINGS)))?;
    }
    let config = config.unwrap_or_default();
    let reached = reach::examine(&config).await;
    for ((name, account), servers) in config.accounts.iter().zip(&reached) {
        report.add(accounts::servers(name, servers))?;
        let has_command = account.handles().any(|(_, handle)| handle.command().is_some());
        report
            .add([accounts::sign_in(terminal, (name, has_command), servers, has_daemon).await])?;
    }
    report.add(machine::integrations())?;
    report.add([machine::install(home)])?;
    Ok(report.add(clock::examine(home, reached.iter().flatten()))?)
}

/// The accounts that `--account` leaves.
fn chosen(terminal: &Terminal, config: &Config) -> Result<Config> {
    let mut config = config.clone();
    let Some(only) = &terminal.account else { return Ok(config) };
    config.accounts.retain(|name, _| name.to_lowercase() == only.to_lowercase());
    if config.accounts.is_empty() {
        return Err(Error::new(Code::NotFound, format!("no account is named `{only}`"))
            .hint("Leave out --account to check them all."));
    }
    Ok(config)
}
