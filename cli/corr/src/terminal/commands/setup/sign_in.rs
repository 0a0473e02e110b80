//! From an account in the settings to one that is known to work.

use corr_core::config::{AccountConfig, SecretHandle, Vendor};
use corr_core::reply::Status;
use corr_core::request::Assent;
use corr_core::{Code, Result};
use corr_local::secrets;
use serde_json::json;

use super::{ask, guide};
use crate::session::Call;
use crate::terminal::commands::login::{self, Options};
use crate::terminal::{Exit, Stop, Terminal};

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// Signs in an account that was added just now. One with a password is taken out again unless that
/// works. One at a vendor stays, since an administrator's consent can take days.
pub(super) async fn first_time(
    terminal: &Terminal,
    name: &str,
    account: &AccountConfig,
    options: Options,
) -> Exit {
    if account.hosted.is_some() {
        return until_it_works(terminal, name, account, options, true).await;
    }
    let exit = tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => {
            terminal.printer.note("").ok();
            Ok(INTERRUPTED)
        }
        exit = until_it_works(terminal, name, account, options, true) => exit,
    };
    if matches!(exit, Ok(0)) {
        return exit;
    }
    let remove = Call::new("account.remove", json!({ "name": name }));
    let removed = terminal.call(Call { assent: Assent::Flag, ..remove }).await;
    terminal.printer.note(&match removed {
        Ok(reply) if reply.status() == Status::Done => {
            format!("Account {name} was not kept. Run `corr setup` to start afresh.")
        }
        _ => format!("Account {name} cannot sign in yet. Run `corr setup` again to repair it."),
    })?;
    exit
}

/// Checks the account, and offers another try for as long as one could help.
pub(super) async fn until_it_works(
    terminal: &Terminal,
    name: &str,
    account: &AccountConfig,
    options: Options,
    mut is_signed_out: bool,
) -> Exit {
    let key = match &account.secret {
        Some(SecretHandle::Keyring(key)) => Some(key),
        _ => None,
    };
    loop {
        let attempt = async {
            match (&account.hosted, key) {
                (Some(hosted), _) if is_signed_out => {
                    terminal.printer.note(&format!(
                        "\n{}{}",
                        guide::consent(hosted),
                        guide::AGAIN
                    ))?;
                    if hosted.provider != Vendor::OutlookWeb {
                        terminal.printer.note(guide::ELSEWHERE)?;
                    }
                    terminal.printer.note("")?;
                    Box::pin(login::obtain(terminal, name, options)).await?;
                }
                (None, Some(key)) if is_signed_out => type_password(terminal, key.clone()).await?,
                _ => {}
            }
            Ok(terminal.call(Call::new("account.check", json!({ "name": name }))).await?)
        };
        let error = match attempt.await {
            Ok(_) => return Ok(0),
            Err(Stop::Failed(error)) => error,
            Err(other) => return Err(other),
        };
        is_signed_out =
            error.code == Code::SignInNeeded && (key.is_some() || account.hosted.is_some());
        let code = terminal.printer.fail(&error);
        if is_signed_out {
            terminal.printer.note(&format!("Setup can run `corr login {name}` for you now."))?;
        }
        let question = match (is_signed_out, &account.hosted) {
            (true, Some(_)) => "Sign in again?",
            (true, None) => "Type the password again?",
            (false, _) => "Try again?",
        };
        if !ask::confirm(question, is_signed_out).await.unwrap_or(false) {
            return Ok(code);
        }
    }
}

async fn type_password(terminal: &Terminal, key: String) -> Result<(), Stop> {
    // `secret-tool` takes Ctrl-C for a letter of the password, so the way out is named.
    let note = "Type the password, or nothing to back out. It goes straight into the keyring.";
    terminal.printer.note(note)?;
    Ok(ask::blocking(move || secrets::enrol(secrets::Kind::Password, &key)).await?)
}
