//! `corr doctor --live`: what the conformance suites ask of reads, asked of a person's own account.
//!
//! The report is built only from this program's own words, so it is safe to publish.

mod chat;
mod collections;
mod mail;
mod probe;

use std::time::Instant;

use corr_core::config::AccountConfig;
use corr_core::operations::Need;
use corr_core::{Code, product};
use serde::Serialize;
use serde_json::json;

use self::probe::{Check, Miss, Probe};
use crate::session::Call;
use crate::terminal::commands::login;
use crate::terminal::{Exit, Terminal};

const SUITES: [(&str, Need, &[Check]); 5] = [
    ("mail", Need::Mailbox, mail::CHECKS),
    ("calendar", collections::CALENDARS, collections::CALENDAR_CHECKS),
    ("tasks", collections::TASKS, collections::TASK_CHECKS),
    ("contacts", collections::CONTACTS, collections::CONTACT_CHECKS),
    ("chat", Need::Chat, chat::CHECKS),
];

#[derive(Serialize)]
struct Finding {
    service: &'static str,
    route: &'static str,
    check: &'static str,
    verdict: &'static str,
    reason: Option<&'static str>,
    code: Option<Code>,
    milliseconds: u128,
}

pub(super) async fn run(terminal: &Terminal, name: &str) -> Exit {
    let (.., account) = login::find(terminal, name)?;
    if account == AccountConfig::default() {
        // The daemon has the words for an unknown account.
        terminal.call(Call::new("account.show", json!({ "name": name }))).await?;
    }
    let (probe, printer) = (Probe { terminal, account: name }, terminal.printer);
    let (version, system) = (product::VERSION, std::env::consts::OS);
    printer.note(&format!("{} {version} on {system}", product::PROGRAM))?;
    let mut findings = Vec::new();
    for (service, need, checks) in SUITES.into_iter().filter(|suite| account.serves(suite.1)) {
        let route = account.provider(need);
        printer.note(&format!("\n{service} ({route})"))?;
        for check in checks {
            let finding = examine(&probe, service, route, check).await;
            printer.note(&finding.line())?;
            // More attempts with a refused password could lock the account.
            let is_hopeless =
                matches!(finding.code, Some(Code::SignInNeeded | Code::Network | Code::Tls));
            findings.push(finding);
            if is_hopeless {
                break;
            }
        }
    }
    let count = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
    let [passed, failed, skipped] = ["passed", "failed", "skipped"].map(count);
    printer.outcome(
        &format!(
            "\n{passed} passed, {failed} failed, {skipped} skipped. This report holds no address, \
             name or content."
        ),
        &json!({
            "version": version, "system": system, "checks": findings,
            "passed": passed, "failed": failed, "skipped": skipped,
        }),
    )?;
    let worst = findings.iter().filter(|finding| finding.verdict == "failed");
    let worst = worst.map(|finding| finding.code.map_or(1, Code::exit_code)).max();
    if findings.iter().any(|finding| finding.verdict == "failed" && finding.code.is_some()) {
        printer.hint("`corr account check ACCOUNT` shows a server's own words.")?;
    }
    Ok(worst.map_or(0, |code| if code == Code::SignInNeeded.exit_code() { code } else { 1 }))
}

async fn examine(
    probe: &Probe<'_>,
    service: &'static str,
    route: &'static str,
    (check, run): &Check,
) -> Finding {
    let began = Instant::now();
    let outcome = match run(probe).await {
        // A real account may change between two reads.
        Err(Miss::Wrong(_)) => run(probe).await,
        outcome => outcome,
    };
    let (verdict, reason, code) = match outcome {
        Ok(()) => ("passed", None, None),
        Err(Miss::Lacks(what)) => ("skipped", Some(what), None),
        Err(Miss::Wrong(how)) => ("failed", Some(how), None),
        Err(Miss::Refused(code @ (Code::Denied | Code::Unsupported))) => {
            ("skipped", None, Some(code))
        }
        Err(Miss::Refused(code)) => ("failed", None, Some(code)),
    };
    let milliseconds = began.elapsed().as_millis();
    Finding { service, route, check, verdict, reason, code, milliseconds }
}

impl Finding {
    fn line(&self) -> String {
        let Self { verdict, check, milliseconds, .. } = self;
        let code = json!(self.code);
        let why = self.reason.or(code.as_str()).map(|why| format!(": {why}")).unwrap_or_default();
        format!("  {verdict:<7} {milliseconds:>6} ms  {check}{why}")
    }
}
