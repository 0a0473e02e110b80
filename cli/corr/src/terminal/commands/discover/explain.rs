//! A report in words, for `discover` and `setup` alike.

use corr_core::config::Vendor;
use corr_core::{Code, Error};
use corr_discovery::{Need, NextStep, Route, Verdict, catalogue};
use corr_lookup::{Offer, Protocol, Report, Source};

/// Who hosts the domain, its servers, and what the provider demands.
pub(crate) fn findings(report: &Report) -> String {
    let mut lines = vec![host(report)];
    match vendor(report) {
        Some(Vendor::Google) => {
            lines.push(
                "corr reaches it through Google's APIs, with an OAuth client of your own,\n\
                        or its mail alone over IMAP:"
                    .into(),
            );
            lines.extend(password_route(report));
        }
        Some(_) => lines.push(
            "It takes no password. corr reaches it through Microsoft Graph or IMAP,\n\
                               with OAuth and an Entra application of your own, or through Outlook Web,\n\
                               with a sign-in in a browser."
                .into(),
        ),
        None => lines.extend(password_route(report)),
    }
    lines.join("\n")
}

/// The vendor whose own API reaches the domain's accounts.
pub(crate) fn vendor(report: &Report) -> Option<Vendor> {
    report.verdict.routes.iter().find_map(|route| match route {
        Route::Google => Some(Vendor::Google),
        Route::MicrosoftGraph => Some(Vendor::Microsoft),
        _ => None,
    })
}

/// The servers that take a password, and what the provider demands for them.
pub(crate) fn password_route(report: &Report) -> Vec<String> {
    let mut lines: Vec<_> = report.servers.iter().map(server).collect();
    let is_usable = obstacle(report).is_none();
    if is_usable && report.mail_server().is_none() {
        lines.push("No mail server is known. Your provider's help pages will name it.".into());
        let mut causes: Vec<_> = report.failures.iter().map(|f| &f.error.message).collect();
        causes.dedup();
        lines.extend(causes.iter().map(|cause| format!("  A look-up over HTTPS failed: {cause}.")));
    }
    if is_usable {
        lines.extend(report.verdict.needs.iter().map(|need| demand(*need).to_owned()));
        let help = catalogue::family(report.verdict.family).and_then(|family| family.help);
        lines.extend(help.map(|page| format!("See {page}")));
    }
    lines
}

fn provider(report: &Report) -> &str {
    catalogue::family(report.verdict.family).map_or(&report.domain, |family| family.name)
}

pub(crate) fn host(report: &Report) -> String {
    let Report { domain, verdict, .. } = report;
    let said = match verdict.family {
        Verdict::NO_MAIL => format!("The records of {domain} name no mail server"),
        Verdict::CONFLICT => format!("The records of {domain} name more than one provider"),
        Verdict::STANDARDS | Verdict::UNKNOWN if report.servers.is_empty() => {
            format!("The records of {domain} name no provider that corr knows")
        }
        Verdict::STANDARDS | Verdict::UNKNOWN => format!("{domain} publishes its servers"),
        _ => format!("Mail for {domain} goes to {}", provider(report)),
    };
    match verdict.gateway.and_then(catalogue::gateway) {
        Some(gateway) => format!("{said}.\nIt passes through {} first.", gateway.name),
        None => format!("{said}."),
    }
}

fn server(offer: &Offer) -> String {
    let name = match offer.protocol {
        Protocol::Imap => "IMAP",
        Protocol::Smtp => "SMTP",
        Protocol::Jmap => "JMAP",
        Protocol::Caldav => "CalDAV",
        Protocol::Carddav => "CardDAV",
    };
    let source = match offer.source {
        Source::Catalogue => "corr's catalogue",
        Source::Autoconfig => "its autoconfig file",
        Source::WellKnown => "its web server",
        Source::Srv => "its SRV record",
    };
    let remark = if offer.outside { "; outside" } else { "" };
    format!("  {name:<7}  {}  (from {source}{remark})", offer.url)
}

fn demand(need: Need) -> &'static str {
    match need {
        Need::AppPassword => "It wants an app password, not the one for its website.",
        Need::Oauth => "It accepts only OAuth, and no password.",
        Need::Bridge => {
            "Its bridge program must run on this computer. Use the password that it shows,\n\
             and export its certificate, which corr will trust alone (--pin-cert)."
        }
        Need::EnableImap => "IMAP must be switched on in its settings.",
        Need::PaidPlan => "IMAP needs a paid plan there.",
    }
}

/// Why no account can be set up from this report, if none can.
pub(crate) fn obstacle(report: &Report) -> Option<Error> {
    const EXPORT: &str =
        "corr can still read an export of the mail: `corr account add --maildir DIR`.";
    let (name, verdict) = (provider(report), &report.verdict);
    let (cause, hint) = match verdict.next {
        NextStep::Setup | NextStep::SetupManual => return None,
        NextStep::NotYet if report.mail_server().is_some() => return None,
        NextStep::NotYet if verdict.unshipped_routes.contains(&Route::MicrosoftGraph) => (
            format!(
                "{name} needs OAuth, which this version of corr lacks in sovereign clouds such as this one"
            ),
            EXPORT,
        ),
        NextStep::NotYet if verdict.needs.contains(&Need::Oauth) => {
            (format!("{name} needs OAuth, which this version of corr lacks there"), EXPORT)
        }
        NextStep::NotYet => (format!("{name} offers neither IMAP nor JMAP"), EXPORT),
        NextStep::Unsupported => (format!("{name} lets in only its own apps"), EXPORT),
        NextStep::UseDestination => (
            format!("{name} passes mail on to another address"),
            "Run `corr setup` with the address where the mail ends up. If you have bought a \
             mailbox there, add it with `corr account add`.",
        ),
        NextStep::NoMail => (format!("{name} receives no mail"), "Check the spelling."),
        NextStep::AskAdmin => (
            "corr will not guess which of them holds your mailbox".into(),
            "Ask its administrator for the servers, and type them into `corr setup`.",
        ),
    };
    Some(Error::new(Code::Unsupported, cause).hint(hint))
}

pub(crate) fn caution(Report { domain, .. }: &Report) -> String {
    format!(
        "corr does not know a server that is outside {domain}.\n\
         Records can be stale or forged: go on only if you know it as your provider's."
    )
}

pub(super) fn next_step(report: &Report) -> String {
    let setup = format!("Next, run `corr setup you@{}`", report.domain);
    match obstacle(report) {
        Some(Error { message, hint, .. }) => format!("{message}.\n{}", hint.unwrap_or_default()),
        None if report.verdict.next == NextStep::Setup => format!("{setup}."),
        None => format!("{setup}, which asks for what is missing."),
    }
}
