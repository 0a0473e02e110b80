//! An account's services at a vendor whose API is its own, and how it signs in there.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{SecretHandle, Vendor};
use crate::collection::Kind;
use crate::operations::Need;
use crate::route::https_url;

/// Where Outlook Web is served: for work and school, the same at its older name, and for personal
/// accounts.
pub const OUTLOOK_ORIGINS: [&str; 3] =
    ["https://outlook.cloud.microsoft", "https://outlook.office.com", "https://outlook.live.com"];

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Service {
    Mail,
    /// Microsoft mail over IMAP and SMTP, instead of `mail`
    Imap,
    Calendar,
    Contacts,
    Tasks,
    Chat,
    /// Teams channels besides `chat`, to which an administrator must consent
    Channels,
    /// The files of Teams besides `chat`, by a consent that reaches all of your files
    Files,
}

/// No field can name another host for a vendor whose hosts are fixed, or hold a secret.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hosted {
    pub provider: Vendor,
    pub services: BTreeSet<Service>,
    /// The person's own OAuth client. Without one, `token` signs in.
    pub client_id: Option<String>,
    pub client_secret: Option<SecretHandle>,
    /// The program that keeps OAuth grants where there is no keyring.
    pub grant_helper: Option<Vec<String>>,
    /// The Microsoft Entra tenant.
    pub tenant: Option<String>,
    /// The port of the redirect, where the client is registered with a fixed one.
    pub port: Option<u16>,
    /// A token that the person made at the vendor.
    pub token: Option<SecretHandle>,
    /// The Mattermost server, Slack's API base for government workspaces, or Outlook Web's origin.
    pub url: Option<String>,
    /// The browser for Outlook Web, where it is not in a usual place.
    pub browser: Option<PathBuf>,
}

impl Service {
    pub fn adds_to_chat(self) -> bool {
        matches!(self, Self::Channels | Self::Files)
    }

    pub fn word(self) -> String {
        crate::reply::json(&self).as_str().unwrap_or_default().to_owned()
    }
}

impl Hosted {
    pub(super) fn version(&self) -> u32 {
        let since = self.provider.facts().since;
        if self.has(Service::Files) { since.max(4) } else { since }
    }

    pub fn tenant(&self) -> &str {
        self.tenant.as_deref().unwrap_or("common")
    }

    /// The one origin of an Outlook Web account.
    pub fn outlook_origin(&self) -> Option<Url> {
        let url = https_url(self.url.as_deref().unwrap_or(OUTLOOK_ORIGINS[0])).ok()?;
        let is_known = OUTLOOK_ORIGINS.contains(&url.as_str().trim_end_matches('/'));
        (self.provider == Vendor::OutlookWeb && is_known).then_some(url)
    }

    /// The key under which the grant helper keeps an imported client secret, if it does.
    pub fn key_at_helper(&self) -> Option<&str> {
        let command = self.client_secret.as_ref()?.command()?;
        match command.strip_prefix(self.grant_helper.as_deref()?)? {
            [verb, key] if verb == "get" && key.starts_with("client-") => Some(key),
            _ => None,
        }
    }

    pub fn has(&self, service: Service) -> bool {
        self.services.contains(&service)
    }

    /// The service that meets a need. For any account, it is the first.
    pub fn service(&self, need: Need) -> Option<Service> {
        let wanted: &[Service] = match need {
            Need::Mailbox | Need::Sender | Need::SaveFolder => &[Service::Mail, Service::Imap],
            Need::Collections(Kind::Event) => &[Service::Calendar],
            Need::Collections(Kind::Task) => &[Service::Tasks],
            Need::Collections(Kind::Contact) => &[Service::Contacts],
            Need::Chat => &[Service::Chat],
            Need::Nothing | Need::Account => return self.services.first().copied(),
        };
        wanted.iter().copied().find(|service| self.has(*service))
    }
}
