//! Each account's DNS, TLS and sign-in.

use corr_core::{Code, Error};
use corr_daemon::reach::{Outcome, Reach};
use serde_json::json;

use super::finding::{Check, Finding};
use crate::session::Call;
use crate::terminal::Terminal;

pub(super) fn servers(name: &str, servers: &[Reach]) -> Vec<Finding> {
    let (dns, tls) = (Check("dns", Some(name)), Check("tls", Some(name)));
    if servers.is_empty() {
        return [dns, tls].map(|check| check.skipped("it has no server")).into();
    }
    let findings = servers.iter().flat_map(|Reach { service, server, outcome }| {
        let server = format!("{server} ({service})");
        let found = dns.passed(&format!("{server} has an address"));
        let advised = |error: &Error| {
            let hint = error.hint.as_deref().unwrap_or_default();
            error.clone().hint(format!("{hint} `corr account show {name}` shows what is set."))
        };
        match outcome {
            Outcome::NoAddress(error) => {
                [dns.failed(&advised(error)), tls.skipped(&format!("{server} has no address"))]
            }
            // The certificate file is read before the name is looked up.
            Outcome::NoTrust(error) => [
                dns.skipped(&format!("{server} has no usable certificate file")),
                tls.failed(&advised(error)),
            ],
            Outcome::NoTls(error) => [found, tls.failed(&advised(error))],
            Outcome::Verified(_) => [found, tls.passed(&format!("{server} is verified"))],
        }
    });
    findings.collect()
}

/// Tries once, because more attempts with a refused password could lock the account.
pub(super) async fn sign_in(
    terminal: &Terminal,
    (name, has_command): (&str, bool),
    servers: &[Reach],
    has_daemon: bool,
) -> Finding {
    let check = Check("sign-in", Some(name));
    if !servers.iter().all(|server| matches!(server.outcome, Outcome::Verified(_))) {
        return check.skipped("not all of its servers can be reached");
    } else if !has_daemon {
        return check.skipped("it needs the daemon");
    }
    let Err(error) = terminal.call(Call::new("account.check", json!({ "name": name }))).await
    else {
        return check.passed(if servers.is_empty() { "its folders open" } else { "it signs in" });
    };
    // A server's words, and a provider's, may hold the address.
    let details = format!("Run `corr account check {name}` for the details.");
    let (reason, fix) = match error.code {
        Code::SignInNeeded if has_command => (
            "its secret is missing or was refused",
            format!("Check what its secret command prints, then run `corr login {name}`."),
        ),
        Code::SignInNeeded => {
            ("it is signed out, or its sign-in was refused", format!("Run `corr login {name}`."))
        }
        Code::Network | Code::Tls => ("a connection failed while it signed in", details),
        _ if servers.is_empty() => ("its folders cannot be opened", details),
        _ => ("it cannot be read from, or sent through", details),
    };
    check.failed(&Error::new(error.code, reason).hint(fix))
}
