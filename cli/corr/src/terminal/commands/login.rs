//! `corr login`. The platform's own tool asks for a password or token, and the daemon gets a grant,
//! so this process sees none of them.

use std::io::{self, IsTerminal};

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use corr_core::config::{AccountConfig, Consent, SecretHandle, Service, Vendor};
use corr_core::host::Settings;
use corr_core::operations::Need;
use corr_core::{Code, Error, Result};
use corr_local::secrets::{self, Kind};
use serde_json::json;

use super::{browse, consent};
use crate::session::Call;
use crate::terminal::{Exit, Stop, Terminal, render};

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub(super) no_browser: bool,
    pub(super) port: Option<u16>,
    pub(super) service: Option<Service>,
    /// Whether Outlook Web's pages are shown as text.
    pub(super) is_relayed: bool,
}

impl Options {
    /// For a sign-in that follows from another command, which has no `--terminal`.
    pub(super) fn guided(no_browser: bool, port: Option<u16>) -> Self {
        let is_relayed = no_browser || corr_local::env::display().is_none();
        Self { no_browser, port, service: None, is_relayed }
    }
}

pub(super) fn arguments() -> Vec<Arg> {
    vec![
        Arg::new("name").value_name("ACCOUNT").required(true).help("The account's name"),
        (Arg::new("no-browser").long("no-browser").action(ArgAction::SetTrue))
            .help("Only print the URL, for a browser that reaches this machine through ssh -L"),
        (Arg::new("port").long("port").value_name("PORT").value_parser(value_parser!(u16))).help(
            "The loopback port that the browser comes back to [default: the account's, or any]",
        ),
        (Arg::new("service").long("service").value_name("SERVICE").ignore_case(true))
            .value_parser(value_parser!(Service))
            .help("Ask only for the consent that covers this service"),
        (Arg::new("terminal").long("terminal").action(ArgAction::SetTrue))
            .conflicts_with_all(["no-browser", "port"])
            .help("Show Outlook Web's sign-in pages as text instead of in a window, as over SSH"),
    ]
}

/// The settings, and the account's name as they spell it.
pub(super) fn find(terminal: &Terminal, name: &str) -> Result<(Settings, String, AccountConfig)> {
    let settings = corr_daemon::settings::read(terminal.session.client.home())?;
    let mut accounts = settings.config.accounts.iter();
    let found = accounts.find(|(known, _)| known.to_lowercase() == name.to_lowercase());
    // The daemon has the words for an unknown account.
    let (name, account) = found.map_or_else(
        || (name.to_owned(), AccountConfig::default()),
        |(name, account)| (name.clone(), account.clone()),
    );
    Ok((settings, name, account))
}

/// What the person types. Google's client secret comes only from its file.
fn keyring_entries(account: &AccountConfig) -> Vec<(Kind, &str)> {
    let hosted = account.hosted.as_ref();
    let typed_client = hosted.filter(|hosted| hosted.provider != Vendor::Google);
    let handles = [
        (Kind::Password, account.secret.as_ref()),
        (Kind::Token, hosted.and_then(|hosted| hosted.token.as_ref())),
        (Kind::ClientSecret, typed_client.and_then(|hosted| hosted.client_secret.as_ref())),
    ];
    let entries = handles.into_iter().filter_map(|(kind, handle)| match handle? {
        SecretHandle::Keyring(key) => Some((kind, key.as_str())),
        SecretHandle::Command(_) => None,
    });
    entries.collect()
}

fn is_browsers(account: &AccountConfig) -> bool {
    account.hosted.as_ref().is_some_and(|hosted| hosted.provider == Vendor::OutlookWeb)
}

fn first_try(account: &AccountConfig) -> &'static str {
    if account.serves(Need::Mailbox) {
        "Try `corr mail list`."
    } else if account.serves(Need::Chat) {
        "Try `corr chat list`."
    } else {
        "Try `corr today`."
    }
}

pub(super) fn is_interactive(terminal: &Terminal) -> bool {
    !terminal.printer.json && io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub(super) async fn run(terminal: &Terminal, matches: &ArgMatches) -> Exit {
    let options = Options {
        no_browser: matches.get_flag("no-browser"),
        port: matches.get_one("port").copied(),
        service: matches.get_one("service").copied(),
        is_relayed: matches.get_flag("terminal"),
    };
    let name = matches.get_one::<String>("name").expect("it is required");
    let (settings, known, account) = find(terminal, name)?;
    if options.is_relayed && settings.config.accounts.contains_key(&known) && !is_browsers(&account)
    {
        return Err(Error::usage(format!("account `{known}` is not on Outlook Web"))
            .hint("Leave out --terminal. Over SSH, OAuth takes --no-browser.")
            .into());
    }
    Box::pin(sign_in(terminal, name, options)).await
}

fn type_in(terminal: &Terminal, name: &str, (kind, key): (Kind, &str)) -> Result<(), Stop> {
    let (what, _) = kind.words();
    if !is_interactive(terminal) {
        let message = format!("the {what} can only be typed at a terminal");
        return Err(Error::new(Code::SignInNeeded, message)
            .hint(format!("Run `corr login {name}` yourself, without --json or a pipe."))
            .into());
    }
    render::prompt(&format!("Type the {what} of {name}, which goes straight into the keyring.\n"))?;
    Ok(secrets::enrol(kind, key)?)
}

/// Gets all that the account signs in with, without testing it.
pub(super) async fn obtain(terminal: &Terminal, name: &str, options: Options) -> Result<(), Stop> {
    let (settings, name, account) = find(terminal, name)?;
    let hosted = account.hosted.as_ref();
    let only = match (options.service, hosted) {
        (None, _) => None,
        (Some(service), Some(hosted)) if hosted.has(service) => {
            Some(Consent::of(hosted.provider, service))
        }
        (Some(service), _) => {
            let message = format!("account `{name}` has no {} at a vendor", service.word());
            return Err(Error::usage(message).hint("Leave out --service.").into());
        }
    };
    for entry in keyring_entries(&account) {
        if only.is_none() || entry.0 != Kind::Password {
            type_in(terminal, &name, entry)?;
            // The daemon had no part in that, but keeps the audit.
            terminal.call(Call::new("account.login", json!({ "name": name }))).await?;
        }
    }
    if is_browsers(&account) {
        return Box::pin(browse::sign_in(terminal, &name, options)).await;
    }
    let Some(hosted) = hosted else { return Ok(()) };
    for consent in hosted.consents().into_iter().filter(|c| only.is_none_or(|only| only == *c)) {
        consent::ask(terminal, (&name, hosted), &settings, consent, options).await?;
    }
    Ok(())
}

async fn sign_in(terminal: &Terminal, name: &str, options: Options) -> Exit {
    obtain(terminal, name, options).await?;
    let sentence = if let Some(service) = options.service {
        // The other services may still be without a consent.
        format!("Account {name} is signed in for {}.", service.word())
    } else {
        terminal.call(Call::new("account.check", json!({ "name": name }))).await?;
        format!("Account {name} works. {}", first_try(&find(terminal, name)?.2))
    };
    terminal.printer.outcome(&sentence, &json!({ "account": name, "signed_in": true }))?;
    Ok(0)
}

fn needs_sign_in(account: &AccountConfig) -> bool {
    let needs_consent = account.hosted.iter().any(|hosted| !hosted.consents().is_empty());
    needs_consent || is_browsers(account) || !keyring_entries(account).is_empty()
}

/// A new vendor or service is of no use before a sign-in. The password stays as it was.
pub(crate) fn after_connecting(terminal: &Terminal, name: &str, matches: &ArgMatches) -> Exit {
    let (_, name, account) = find(terminal, name)?;
    let is_new = matches.contains_id("provider") || matches.contains_id("services");
    if is_new && needs_sign_in(&AccountConfig { secret: None, ..account }) {
        terminal.printer.hint(&format!("Next, run `corr login {name}` in a terminal."))?;
    }
    Ok(0)
}

/// Takes a new account on to signing in, where it needs that.
pub(crate) async fn after_adding(terminal: &Terminal, name: &str) -> Exit {
    let (.., account) = find(terminal, name)?;
    if !needs_sign_in(&account) {
        terminal.printer.hint(first_try(&account))?;
    } else if is_interactive(terminal) {
        return Box::pin(sign_in(terminal, name, Options::guided(false, None))).await;
    } else {
        terminal.printer.hint(&format!("Next, run `corr login {name}` in a terminal."))?;
    }
    Ok(0)
}
