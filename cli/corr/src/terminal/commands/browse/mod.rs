//! The terminal's half of signing in to Outlook Web. The daemon owns the browser, and this process
//! never sees what comes of the sign-in.

mod prompt;
mod relay;

use corr_core::browser::{Stage, Step};
use corr_core::reply::Reply;
use corr_core::{Code, Error, Result};
use serde_json::json;

use super::login::{Options, is_interactive};
use crate::session::Call;
use crate::terminal::{Stop, Terminal, render};

async fn take(terminal: &Terminal, name: &str, step: Step) -> Result<Stage> {
    let call = Call::new("account.browse", json!({ "name": name, "step": step }));
    let stage = match terminal.session.call(call, &|_, _| {}).await? {
        Reply::Record(stage) => serde_json::from_value(stage).ok(),
        _ => None,
    };
    stage.ok_or_else(|| Error::new(Code::Internal, "the sign-in gave no stage"))
}

pub(super) async fn sign_in(terminal: &Terminal, name: &str, options: Options) -> Result<(), Stop> {
    let relayed = format!("`corr login {name} --terminal`");
    if options.is_relayed {
        if !is_interactive(terminal) {
            return Err(Error::new(
                Code::SignInNeeded,
                "the pages can only be shown at a terminal",
            )
            .hint(format!("Run {relayed} yourself, without --json or a pipe; with `ssh -t`."))
            .into());
        }
        return relay::run(terminal, name).await;
    }
    if options.no_browser || options.port.is_some() {
        let message = "Outlook Web signs in within corr's own browser, which has no URL or port";
        return Err(Error::usage(message).hint(format!("Over SSH, run {relayed}.")).into());
    }
    let display = corr_local::env::display().ok_or_else(|| {
        Error::new(Code::SignInNeeded, "there is no desktop for the browser's window")
            .hint(format!("Run {relayed} to sign in as text."))
    })?;
    render::note_aside(
        "Sign in to Outlook in the window that opens. It closes by itself.\n\
         If it asks whether to stay signed in, Yes lets corr renew the sign-in without you.",
    )?;
    take(terminal, name, Step::Window { display }).await?;
    Ok(())
}
