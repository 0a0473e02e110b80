//! Chat on Slack, Mattermost and Microsoft Teams.
//!
//! Start with `provider`, which says what each of the three folders implements, one file for each
//! trait, with `text` for its markup. [`Chat`] builds the port on that, so that names, change tokens
//! and the checks around a write are the same for all.

mod changes;
mod emoji;
mod json;
mod markdown;
mod mattermost;
mod memory;
mod polls;
mod provider;
mod reader;
mod search;
mod slack;
mod teams;
#[cfg(test)]
mod tests;
mod writer;

use corr_core::Result;
use corr_core::route::Login;

use self::polls::Polls;
use self::provider::Provider;

/// One account's chat, as both of its ports. It connects when first used.
pub struct Chat {
    provider: Box<dyn Provider>,
    writing: tokio::sync::Mutex<()>,
    polls: Polls,
}

impl Chat {
    /// `base` picks one of Slack's own API bases.
    pub fn slack(base: Option<&str>, login: Login) -> Result<Self> {
        Ok(Self::on(Box::new(slack::Slack::new(base, login)?)))
    }

    pub fn mattermost(url: &str, login: Login) -> Result<Self> {
        Ok(Self::on(Box::new(mattermost::Mattermost::new(url, login)?)))
    }

    /// Channels and files each need a consent of their own, and are never asked for without it.
    pub fn teams(login: Login, has_channels: bool, files: Option<Login>) -> Self {
        Self::on(Box::new(teams::Teams::new(login, has_channels, files)))
    }

    fn on(provider: Box<dyn Provider>) -> Self {
        Self { provider, writing: tokio::sync::Mutex::default(), polls: Polls::default() }
    }
}
