//! `corr setup`: from an address to an account that works. It only asks and explains; the account
//! is made by `account.add`, a password is taken by the platform's tool, and a grant by the daemon.

mod ask;
mod calendars;
mod draft;
mod guide;
mod servers;
mod sign_in;
mod vendor;

use std::collections::BTreeMap;
use std::path::Path;

use clap::{Arg, ArgMatches, ValueHint};
use corr_core::config::{AccountConfig, Service, Vendor};
use corr_core::limits::PEM_BYTES;
use corr_core::mail::Address;
use corr_core::operations::Need;
use corr_core::reply::{Held, Reply};
use corr_core::route::Trust;
use corr_core::{Code, Error, Result};
use corr_discovery::Domain;
use corr_local::{files, secrets};
use corr_lookup::{Options, Report};
use serde_json::json;

use self::draft::Draft;
use self::vendor::Host;
use super::discover::{self, explain};
use super::login;
use crate::session::Call;
use crate::terminal::{Exit, Stop, Terminal, approval, input};

type Accounts = BTreeMap<String, AccountConfig>;

pub(super) fn arguments() -> Vec<Arg> {
    let address = Arg::new("address")
        .value_name("ADDRESS")
        .help("Your address, or \"Your Name <address>\" [default: it asks]");
    let ca_file = (Arg::new("ca-file").long("ca-file").value_name("PEM"))
        .value_hint(ValueHint::FilePath)
        .help("Trust this certificate authority besides the system's");
    let browser = login::arguments()
        .into_iter()
        .filter(|flag| matches!(flag.get_id().as_str(), "no-browser" | "port"));
    [address].into_iter().chain(discover::lookup_flags()).chain([ca_file]).chain(browser).collect()
}

pub(super) async fn run(terminal: &Terminal, matches: &ArgMatches) -> Exit {
    if terminal.printer.demo {
        return Err(Error::usage("the sample needs no setup").hint("Leave out --demo.").into());
    }
    let given = matches.get_one::<String>("address").map(|text| corr_lookup::address_of(text));
    let given = given.transpose()?;
    let ca_file = matches.get_one::<String>("ca-file").map(|path| input::absolute(path));
    let ca_file = ca_file.transpose()?;
    let trust = ca_file.as_deref().map(read_pem).transpose()?;
    let options = discover::options(matches, trust.map_or(Trust::System, Trust::Authorities));
    let (no_browser, port) = (matches.get_flag("no-browser"), matches.get_one("port").copied());
    let browser = login::Options::guided(no_browser, port);
    let known = accounts(terminal)?;
    let start = |address: &Address| Draft { ca_file, ..Draft::new(address, known.keys()) };

    if !login::is_interactive(terminal) {
        let given = given.map(|(address, domain)| (start(&address), address, domain));
        return Err(without_terminal(given, &options, &known).await.into());
    }
    let (address, domain) = match given {
        Some(given) => given,
        None => ask::until("Your mail address:", corr_lookup::address_of).await?,
    };
    let (name, report, code) = if let Some((name, account)) = account_for(&known, &address) {
        let found = format!("{} is already account {name}. Checking it…", address.address);
        terminal.printer.note(&found)?;
        let code = sign_in::until_it_works(terminal, name, account, browser, false).await?;
        // The account works without it, so a look-up that fails is not worth a word.
        let report = if code == 0 && calendars::is_wanted(account) {
            corr_lookup::discover(domain, &options).await.ok()
        } else {
            None
        };
        (name.clone(), report, code)
    } else {
        let report = corr_lookup::discover(domain, &options).await;
        let (name, held) =
            Box::pin(propose(terminal, start(&address), &address, report.as_ref())).await?;
        let code = add(terminal, &name, &held, browser).await?;
        (name, report.ok(), code)
    };
    let Some(account) = accounts(terminal)?.remove(&name) else {
        return Ok(code);
    };
    if code != 0 {
        terminal.printer.hint(&repairs(&name, &account))?;
        return Ok(code);
    }
    if let Some(report) = report {
        calendars::offer(terminal, &report, &name, &account).await?;
    }
    terminal.printer.note(&closing_words(&name, &account))?;
    Box::pin(super::integrate::offer(terminal)).await?;
    Ok(0)
}

fn read_pem(path: &str) -> Result<Vec<u8>> {
    files::read_regular(Path::new(path), PEM_BYTES).map(|(_, bytes)| bytes)
}

fn accounts(terminal: &Terminal) -> Result<Accounts> {
    Ok(corr_daemon::settings::read(terminal.session.client.home())?.config.accounts)
}

/// An account that is only at a vendor of tasks or chat may have the same address, and is not meant.
fn account_for<'a>(
    accounts: &'a Accounts,
    address: &Address,
) -> Option<(&'a String, &'a AccountConfig)> {
    let is_meant = |account: &AccountConfig| {
        let vendor = account.hosted.as_ref().map(|hosted| hosted.provider);
        vendor.is_none_or(|vendor| vendor.facts().services.contains(&Service::Mail))
            || account.serves(Need::Mailbox)
    };
    let own = accounts.iter().filter(|(_, account)| {
        account.identities().is_ok_and(|own| own.iter().any(|own| own.key() == address.key()))
    });
    own.filter(|(_, account)| is_meant(account))
        .min_by_key(|(_, account)| !account.serves(Need::Mailbox))
}

/// The account's name and its preview. Nothing has been changed when it ends.
async fn propose(
    terminal: &Terminal,
    draft: Draft,
    address: &Address,
    report: Result<&Report, &Error>,
) -> Result<(String, Held), Stop> {
    let mut draft = match report {
        Ok(report) => {
            match Host::of(report) {
                Some(host) => {
                    terminal.printer.note(&explain::host(report))?;
                    if host.prefers_browser(terminal).await? {
                        let draft = host.in_browser(draft);
                        return Ok((draft.name.clone(), preview(terminal, &draft).await?));
                    }
                    if !host.prefers_password(terminal).await? {
                        return host.propose(terminal, draft).await;
                    }
                    terminal.printer.note(&explain::password_route(report).join("\n"))?;
                }
                None => terminal.printer.note(&explain::findings(report))?,
            }
            servers::choose(terminal, report, draft, address).await?
        }
        Err(error) => {
            terminal.printer.fail(error);
            servers::by_hand("Type the servers in instead?", false, draft, address).await?
        }
    };
    if let Some(cause) = secrets::keyring_obstacle().await {
        terminal.printer.note(&format!(
            "The password cannot go into a keyring here: {cause}.\n\
             Instead, corr can run a command that prints it, such as `pass show mail`."
        ))?;
        let hint = "Type a command that prints the password, not the password.";
        draft.secret_command = Some(ask::command("The command, or nothing to stop:", hint).await?);
    }
    let held = preview(terminal, &draft).await?;
    Ok((draft.name, held))
}

async fn preview(terminal: &Terminal, draft: &Draft) -> Result<Held, Stop> {
    match terminal.call(Call::new("account.add", json!(draft))).await? {
        Reply::Held(held) => Ok(held),
        _ => Err(Error::new(Code::Internal, "the account came without a preview").into()),
    }
}

async fn add(terminal: &Terminal, name: &str, held: &Held, browser: login::Options) -> Exit {
    terminal.printer.note("")?;
    let code = approval::ask(terminal, &held.preview).await?;
    match accounts(terminal)?.get(name) {
        Some(account) if code == 0 => sign_in::first_time(terminal, name, account, browser).await,
        _ => Ok(code.max(1)),
    }
}

/// The ways on from an account that is there and does not work.
fn repairs(name: &str, account: &AccountConfig) -> String {
    let afresh = format!("To start afresh, run `corr account remove {name}`.");
    if account.hosted.is_none() {
        return afresh;
    }
    format!(
        "Account {name} is kept: run `corr setup` with its address again to finish.\n\
         To go without a service, run `corr account connect {name} --services LIST`.\n{afresh}"
    )
}

fn closing_words(name: &str, account: &AccountConfig) -> String {
    let mail = "corr mail list\n  corr mail search 'is:unread newer_than:7d'\n  ";
    let [mail, chat] = [(Need::Mailbox, mail), (Need::Chat, "corr chat list\n  ")]
        .map(|(need, lines)| if account.serves(need) { lines } else { "" });
    format!(
        "\nAccount {name} works. Things to try:\n  \
         corr today\n  {mail}{chat}\
         corr integrate install    # connects your AI agents\n\
         Todoist, TickTick, Slack and Mattermost are added with `corr account add --provider`."
    )
}

/// Says what to run instead, as exactly as is known.
async fn without_terminal(
    given: Option<(Draft, Address, Domain)>,
    options: &Options,
    known: &Accounts,
) -> Error {
    let refusal =
        Error::usage("setup asks questions, so it needs a terminal, without --json or a pipe");
    let advice = |command: &str, caution: &str| {
        refusal.clone().hint(format!(
            "Run it in a terminal, or add the account with\n  `{command}`\n{caution}\
             Add --secret-command 'PROGRAM ARGS' for a password that cannot be typed."
        ))
    };
    let Some((draft, address, domain)) = given else {
        return advice("corr account add NAME --address ADDRESS --imap URL --smtp URL", "");
    };
    if let Some((name, _)) = account_for(known, &address) {
        return refusal.hint(format!("The account exists: run `corr account check {name}`."));
    }
    let report = match corr_lookup::discover(domain, options).await {
        Ok(report) => report,
        Err(error) => return error,
    };
    if let Some(error) = explain::obstacle(&report) {
        return error;
    }
    if let Some(host) = Host::of(&report) {
        let mut hint = host.advice(draft.clone(), &report);
        if host.vendor == Vendor::Microsoft {
            let command = host.in_browser(draft.clone()).command(&report);
            hint =
                format!("{hint}\nOr, to sign in to Outlook Web in a browser, run\n  `{command}`");
        }
        if report.mail_server().is_some() {
            let command = draft.with_servers(&report, &address, "USER").command(&report);
            hint = format!("{hint}\nOr, for mail alone with an app password, run\n  `{command}`");
        }
        return refusal.hint(hint);
    }
    let is_outside = report.mail_servers().iter().any(|offer| offer.outside);
    let caution = if is_outside { explain::caution(&report) + "\n" } else { String::new() };
    advice(&draft.with_servers(&report, &address, "USER").command(&report), &caution)
}
