//! `corr login --terminal`: shows each page as it comes, and sends each key as it is pressed.

use std::collections::VecDeque;

use corr_core::browser::{Stage, Step};
use corr_core::{Code, Error};
use corr_local::keyboard::{Key, Keyboard};

use super::prompt::Prompt;
use super::take;
use crate::terminal::{Stop, Terminal, render};

const HELP: &str = "\
A browser without a window opens Outlook, and its pages are shown here as text.
Type a control's number and Enter. In a field, Enter submits the form and Tab leaves it.
Check each page's origin before you type a password. Ctrl-C stops.";

pub(super) async fn run(terminal: &Terminal, name: &str) -> Result<(), Stop> {
    let mut keyboard = Keyboard::open().map_err(|cause| Error::local("read the keys", cause))?;
    render::note_aside(HELP)?;
    let Stage::Begun { attempt } = take(terminal, name, Step::Relay).await? else {
        return Err(Error::new(Code::Internal, "the sign-in did not begin").into());
    };
    let outcome = converse(terminal, name, &attempt, &mut keyboard).await;
    if outcome.is_err() {
        take(terminal, name, Step::End { attempt }).await.ok();
    }
    render::note_aside("")?;
    outcome
}

struct Keys<'a> {
    keyboard: &'a mut Keyboard,
    /// What was pressed while an earlier key was on its way.
    ahead: VecDeque<Key>,
}

impl Keys<'_> {
    async fn next(&mut self) -> Key {
        match self.ahead.pop_front() {
            Some(key) => key,
            None => self.keyboard.next().await,
        }
    }

    async fn until_stop(&mut self) {
        loop {
            match self.keyboard.next().await {
                Key::Stop => return,
                key => self.ahead.push_back(key),
            }
        }
    }
}

async fn converse(
    terminal: &Terminal,
    name: &str,
    attempt: &str,
    keyboard: &mut Keyboard,
) -> Result<(), Stop> {
    let look = |seen| Box::pin(take(terminal, name, Step::Look { attempt: attempt.into(), seen }));
    let (mut prompt, mut seen, mut looking) = (Prompt::default(), 0, look(0));
    let mut keys = Keys { keyboard, ahead: VecDeque::new() };
    let stopped = || {
        Error::new(Code::SignInNeeded, "the sign-in was stopped")
            .hint(format!("Run `corr login {name} --terminal` to begin again."))
    };
    loop {
        tokio::select! {
            stage = &mut looking => {
                match stage? {
                    Stage::SignedIn => return Ok(()),
                    Stage::Page { revision, frames } => {
                        seen = revision;
                        prompt.width = render::width();
                        prompt.show(frames);
                    }
                    Stage::Begun { .. } | Stage::Unchanged => {}
                }
                looking = look(seen);
            }
            key = keys.next() => {
                if key == Key::Stop {
                    return Err(stopped().into());
                }
                if let Some((control, event)) = prompt.press(key) {
                    let send = Step::Send { attempt: attempt.into(), control, event };
                    // A page that hangs must not take Ctrl-C with it.
                    let stage = tokio::select! {
                        stage = take(terminal, name, send) => stage,
                        () = keys.until_stop() => Err(stopped()),
                    };
                    match stage {
                        Ok(Stage::SignedIn) => return Ok(()),
                        Ok(_) => {}
                        Err(error) if error.code == Code::NotFound => prompt.lose_control(),
                        Err(error) => return Err(error.into()),
                    }
                }
            }
        }
        render::echo(&prompt.take_output())?;
    }
}
