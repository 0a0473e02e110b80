//! The configuration's model and rules. Reading and writing the file is the daemon's job.

pub(crate) mod client_file;
mod hosted;
mod hosted_rules;
mod mail_provider;
mod mail_providers;
mod mail_route;
mod rules;
mod scopes;
mod secret_handle;
mod vendor;
mod vendors;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::hosted::{Hosted, OUTLOOK_ORIGINS, Service};
pub(crate) use self::mail_provider::At;
pub use self::mail_provider::MailProvider;
pub(crate) use self::mail_route::MailFlags;
pub use self::mail_route::MailRoute;
pub use self::rules::check_name;
pub use self::scopes::{Consent, Scope};
pub use self::secret_handle::SecretHandle;
pub(crate) use self::secret_handle::command_line;
pub use self::vendor::{ClientSecret, Facts, OAuth, Redirect, Vendor};
use crate::collection::Kind;
use crate::mail::Address;
use crate::operations::Need;
use crate::{Error, Result, digest};

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub version: u32,
    #[serde(default)]
    pub accounts: BTreeMap<String, AccountConfig>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AccountConfig {
    /// Ties stored state to the account whatever it is named. Without one, the name serves.
    pub id: Option<String>,
    pub address: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    pub signature: Option<String>,
    pub user: Option<String>,
    pub secret: Option<SecretHandle>,
    pub ca_file: Option<PathBuf>,
    pub pin_cert: Option<PathBuf>,
    /// Where calendars and tasks are served.
    pub caldav: Option<String>,
    pub carddav: Option<String>,
    /// The user name for both, where it differs from the account's.
    pub dav_user: Option<String>,
    /// A local folder of calendars, task lists and address books.
    pub vdir: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "MailRoute::is_empty")]
    pub mail: MailRoute,
    pub hosted: Option<Hosted>,
    /// The demo's workspace, which is in memory. No file can ask for it.
    #[serde(skip)]
    pub sample_chat: bool,
}

/// Where an account keeps one kind of thing.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    Server(&'a str),
    Folder(&'a Path),
    Hosted(&'a Hosted),
}

/// A rule that the configuration or the policy breaks, and the keys that lead to the culprit.
#[derive(Debug)]
pub struct Fault {
    pub keys: Vec<String>,
    pub error: Error,
}

impl Fault {
    pub(crate) fn at<'a>(keys: impl IntoIterator<Item = &'a str>, error: Error) -> Self {
        Self { keys: keys.into_iter().map(str::to_owned).collect(), error }
    }

    pub(crate) fn under(mut self, keys: [&str; 2]) -> Self {
        self.keys.splice(0..0, keys.map(str::to_owned));
        self
    }
}

impl Config {
    /// Each version only adds keys, so an older file is read as it is.
    pub const VERSION: u32 = MailProvider::newest_version(Vendor::newest_version());
}

impl AccountConfig {
    /// The opaque id of this account, which is configured under `name`.
    pub fn id(&self, name: &str) -> String {
        self.id.clone().unwrap_or_else(|| digest::short_hash(10, [name]))
    }

    /// The account's own address, then its aliases.
    pub fn identities(&self) -> Result<Vec<Address>> {
        std::iter::once(&self.address).chain(&self.aliases).map(|text| one_address(text)).collect()
    }

    /// The provider that meets a need, and where it looks. For any account, it is the first.
    pub fn source(&self, need: Need) -> Option<(&'static str, Source<'_>)> {
        fn server<'a>(
            name: &'static str,
            url: Option<&'a String>,
        ) -> Option<(&'static str, Source<'a>)> {
            Some((name, Source::Server(url?)))
        }
        let (caldav, carddav) =
            (server("caldav", self.caldav.as_ref()), server("carddav", self.carddav.as_ref()));
        let vdir = self.vdir.as_deref().map(|path| ("vdir", Source::Folder(path)));
        let mail = self.mail.place().map(|(provider, source)| (provider.key(), source));
        let standard = match need {
            Need::Mailbox | Need::Sender | Need::SaveFolder => mail,
            Need::Collections(Kind::Event | Kind::Task) => caldav.or(vdir),
            Need::Collections(Kind::Contact) => carddav.or(vdir),
            Need::Chat => self.sample_chat.then_some(("sample", Source::Server(""))),
            Need::Nothing | Need::Account => mail.or(caldav).or(carddav).or(vdir),
        };
        standard.or_else(|| {
            let hosted = self.hosted.as_ref()?;
            let is_imap = hosted.service(need)? == Service::Imap;
            Some((if is_imap { "imap" } else { hosted.provider.route() }, Source::Hosted(hosted)))
        })
    }

    pub fn serves(&self, need: Need) -> bool {
        self.source(need).is_some()
    }

    pub fn provider(&self, need: Need) -> &'static str {
        self.source(need).map_or("", |(name, _)| name)
    }

    pub fn can_send(&self) -> bool {
        let is_hosted = matches!(self.source(Need::Sender), Some((_, Source::Hosted(_))));
        let mail = &self.mail;
        let sends_itself = mail.place().is_some_and(|(provider, _)| provider.sends());
        is_hosted || sends_itself || mail.smtp.is_some() || mail.sample_outbox
    }

    /// The words for what the account can do.
    pub fn capabilities(&self) -> Vec<&'static str> {
        let has = |kind| self.serves(Need::Collections(kind));
        let all = [
            ("mail", self.serves(Need::Mailbox)),
            ("send", self.can_send()),
            ("calendar", has(Kind::Event)),
            ("tasks", has(Kind::Task)),
            ("contacts", has(Kind::Contact)),
            ("chat", self.serves(Need::Chat)),
        ];
        all.into_iter().filter_map(|(word, has)| has.then_some(word)).collect()
    }

    /// The URL of each server that gets the password, by its key in the file.
    pub fn servers(&self) -> impl Iterator<Item = (&'static [&'static str], &str)> {
        let reader = self.mail.server().map(|(provider, url)| (&provider.keys[..], url));
        let others: [(&[&str], _); 3] = [
            (&["mail", "smtp"], &self.mail.smtp),
            (&["caldav"], &self.caldav),
            (&["carddav"], &self.carddav),
        ];
        let others = others.into_iter().filter_map(|(keys, url)| Some((keys, url.as_deref()?)));
        reader.into_iter().chain(others)
    }

    /// Where each of its secrets is kept, by the key in the file.
    pub fn handles(&self) -> impl Iterator<Item = (&'static str, &SecretHandle)> {
        let hosted = self.hosted.as_ref();
        let all = [
            ("secret", self.secret.as_ref()),
            ("hosted.token", hosted.and_then(|hosted| hosted.token.as_ref())),
            ("hosted.client_secret", hosted.and_then(|hosted| hosted.client_secret.as_ref())),
        ];
        all.into_iter().filter_map(|(key, handle)| Some((key, handle?)))
    }

    /// Every command that fetches or keeps one of the account's secrets.
    pub fn secret_commands(&self) -> impl Iterator<Item = &[String]> {
        let hosted = self.hosted.iter().flat_map(|it| [&it.token, &it.client_secret]);
        let fetching = hosted.chain([&self.secret]).filter_map(|handle| handle.as_ref()?.command());
        fetching.chain(self.hosted.iter().filter_map(|it| it.grant_helper.as_deref()))
    }

    pub(crate) fn has_collections(&self) -> bool {
        Kind::ALL.into_iter().any(|kind| self.serves(Need::Collections(kind)))
    }

    /// The oldest version of the file that can express this account.
    pub fn version(&self) -> u32 {
        let without_mail = if let Some(hosted) = &self.hosted {
            hosted.version()
        } else if self.has_collections() || self.dav_user.is_some() {
            2
        } else {
            1
        };
        self.mail.place().map_or(without_mail, |(provider, _)| provider.since.max(without_mail))
    }
}

fn one_address(text: &str) -> Result<Address> {
    match <[Address; 1]>::try_from(Address::parse_list(text)?) {
        Ok([address]) => Ok(address),
        Err(_) => Err(Error::usage("expected exactly one address")
            .hint("Write you@example.org, or \"Your Name <you@example.org>\".")),
    }
}
