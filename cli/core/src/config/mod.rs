//! The configuration's model and rules. Reading and writing the file is the daemon's job.

pub(crate) mod client_file;
mod hosted;
mod hosted_rules;
mod scopes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::hosted::{Hosted, OUTLOOK_ORIGINS, Service, Vendor};
pub use self::scopes::{Consent, Scope};
use crate::collection::Kind;
use crate::mail::Address;
use crate::operations::Need;
use crate::route::Server;
use crate::{Code, Error, Result, digest, limits};

const MOST_ACCOUNTS: usize = 100;
const LONGEST_NAME: usize = 40;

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

/// Where a secret is kept. The secret itself has no place in the configuration.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SecretHandle {
    Keyring(String),
    Command(Vec<String>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MailRoute {
    pub imap: Option<String>,
    pub jmap: Option<String>,
    pub maildir: Option<PathBuf>,
    pub smtp: Option<String>,
    /// The SMTP user name, where it differs from the account's.
    pub smtp_user: Option<String>,
    /// Whether to put a copy into Sent. By default, unless the service is known to do so itself.
    pub save_sent: Option<bool>,
    /// The demo's outbox, which delivers nowhere. No file can ask for it.
    #[serde(skip)]
    pub sample_outbox: bool,
}

impl MailRoute {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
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
    pub const VERSION: u32 = 3;

    pub fn check(&self) -> Result<(), Fault> {
        limits::check("accounts", self.accounts.len(), MOST_ACCOUNTS)
            .map_err(|error| error.hint("Make room with `corr account remove`."))
            .map_err(|error| Fault::at(["accounts"], error))?;
        for (index, (name, account)) in self.accounts.iter().enumerate() {
            let checked = check_name(name).map_err(|error| Fault::at([], error));
            let mut earlier = self.accounts.iter().take(index);
            checked
                .and_then(|()| account.check())
                .and_then(|()| earlier.try_for_each(|other| check_apart((name, account), other)))
                .map_err(|fault| fault.under(["accounts", name]))?;
        }
        Ok(())
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let fits = |c: char| c.is_alphanumeric() || "-_.@".contains(c);
    if name.starts_with(char::is_alphanumeric)
        && name.chars().all(fits)
        && name.chars().count() <= LONGEST_NAME
    {
        return Ok(());
    }
    Err(Error::usage(format!("`{name}` cannot name an account"))
        .hint(format!("Use up to {LONGEST_NAME} letters, digits, dots, dashes or underscores.")))
}

type Named<'a> = (&'a String, &'a AccountConfig);

fn check_apart((name, account): Named, (other_name, other): Named) -> Result<(), Fault> {
    let shared = account.handles().find(|(_, own)| other.handles().any(|(_, their)| their == *own));
    let (key, what, hint) = if name.to_lowercase() == other_name.to_lowercase() {
        (None, "name", "Choose another name.")
    } else if account.id(name) == other.id(other_name) {
        (Some("id"), "id", "Remove the `id` line from the copied account.")
    } else if let Some((key, _)) = shared {
        let hint = "Give each account its own keyring entry or secret command, so that one \
                    server never receives another's password.";
        (Some(key), key.trim_start_matches("hosted."), hint)
    } else {
        return Ok(());
    };
    let message = format!("accounts `{other_name}` and `{name}` would have the same {what}");
    Err(Fault::at(key, Error::new(Code::Conflict, message).hint(hint)))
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
        let (imap, jmap) =
            (server("imap", self.mail.imap.as_ref()), server("jmap", self.mail.jmap.as_ref()));
        let (caldav, carddav) =
            (server("caldav", self.caldav.as_ref()), server("carddav", self.carddav.as_ref()));
        let maildir = self.mail.maildir.as_deref().map(|path| ("maildir", Source::Folder(path)));
        let vdir = self.vdir.as_deref().map(|path| ("vdir", Source::Folder(path)));
        let mail = imap.or(jmap).or(maildir);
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
        is_hosted || self.mail.smtp.is_some() || self.mail.jmap.is_some() || self.mail.sample_outbox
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
    pub fn servers(&self) -> impl Iterator<Item = (&'static [&'static str], &String)> {
        let all: [(&[&str], _); 5] = [
            (&["mail", "imap"], &self.mail.imap),
            (&["mail", "smtp"], &self.mail.smtp),
            (&["mail", "jmap"], &self.mail.jmap),
            (&["caldav"], &self.caldav),
            (&["carddav"], &self.carddav),
        ];
        all.into_iter().filter_map(|(keys, url)| Some((keys, url.as_ref()?)))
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
        if self.hosted.is_some() {
            3
        } else if self.has_collections() || self.dav_user.is_some() || self.mail.jmap.is_some() {
            2
        } else {
            1
        }
    }

    fn check_sources(&self) -> Result<(), Fault> {
        let refuse = |keys: &[&str], message: &str, hint: &str| {
            Err(Fault::at(keys.iter().copied(), Error::usage(message).hint(hint)))
        };
        let mail = &self.mail;
        let places = [mail.imap.is_some(), mail.jmap.is_some(), mail.maildir.is_some()];
        if places.into_iter().filter(|is_given| *is_given).count() != usize::from(!mail.is_empty())
        {
            let message = "an account reads its mail from exactly one place";
            return refuse(&["mail"], message, "Give an IMAP URL, a JMAP URL or a Maildir.");
        }
        if !self.serves(Need::Account) {
            let hint =
                "Give it --imap, --jmap, --maildir, --caldav, --carddav, --vdir or --provider.";
            return refuse(&[], "the account has no mail, calendar or address book", hint);
        }
        if self.vdir.is_some() && (self.caldav.is_some() || self.carddav.is_some()) {
            let message = "a vdir and a CalDAV or CardDAV server exclude each other";
            return refuse(&["vdir"], message, "Add the vdir as an account of its own.");
        }
        self.servers().try_for_each(|(keys, url)| {
            Server::configured(keys, url)
                .map(drop)
                .map_err(|error| Fault::at(keys.iter().copied(), error))
        })
    }

    fn check(&self) -> Result<(), Fault> {
        let refuse = |keys: &[&str], message: &str, hint: &str| {
            Err(Fault::at(keys.iter().copied(), Error::usage(message).hint(hint)))
        };
        let mail = &self.mail;
        one_address(&self.address).map_err(|error| Fault::at(["address"], error))?;
        self.identities().map_err(|error| Fault::at(["aliases"], error))?;
        self.hosted.iter().try_for_each(|hosted| hosted.check(self))?;
        self.check_sources()?;
        if let Some((key, _)) =
            self.handles().skip(1).find(|(_, h)| self.secret.as_ref() == Some(h))
        {
            let hint = "Give each its own keyring entry or command.";
            return refuse(
                &[key],
                "the vendor would get the password of the account's servers",
                hint,
            );
        }
        for (keys, user) in [
            (&["user"][..], &self.user),
            (&["mail", "smtp_user"], &mail.smtp_user),
            (&["dav_user"], &self.dav_user),
        ] {
            if user.as_ref().is_some_and(|user| user.is_empty() || user.contains(char::is_control))
            {
                let message = "the user name is empty or holds a control character";
                return refuse(keys, message, "Leave it out to sign in with the address.");
            }
        }
        for (keys, path) in [
            (&["mail", "maildir"][..], &mail.maildir),
            (&["vdir"], &self.vdir),
            (&["ca_file"], &self.ca_file),
            (&["pin_cert"], &self.pin_cert),
        ] {
            // The daemon has no working directory that the person could mean.
            if path.as_ref().is_some_and(|path| !path.is_absolute() && !path.starts_with("~")) {
                let hint = "Write the whole path, or one that starts with ~/.";
                return refuse(keys, "the path is empty or relative", hint);
            }
        }
        if self.ca_file.is_some() && self.pin_cert.is_some() {
            let message = "a CA file and a pinned certificate exclude each other";
            return refuse(&["pin_cert"], message, "Keep one of them.");
        }
        match &self.secret {
            None if self.servers().next().is_some() => {
                refuse(&[], "the account has a server but no `secret`", SecretHandle::FORMS)
            }
            Some(SecretHandle::Command(command))
                if !command.first().is_some_and(|program| PathBuf::from(program).is_absolute()) =>
            {
                let message = "the secret command does not start with an absolute path";
                refuse(&["secret"], message, SecretHandle::FORMS)
            }
            _ => Ok(()),
        }
    }
}

fn one_address(text: &str) -> Result<Address> {
    match <[Address; 1]>::try_from(Address::parse_list(text)?) {
        Ok([address]) => Ok(address),
        Err(_) => Err(Error::usage("expected exactly one address")
            .hint("Write you@example.org, or \"Your Name <you@example.org>\".")),
    }
}

impl SecretHandle {
    const FORMS: &str = "Write secret = { keyring = \"NAME\" } or secret = { command = \
                         [\"/usr/bin/pass\", \"show\", \"NAME\"] }.";

    fn forms(key: &str) -> String {
        Self::FORMS.replace("secret", key)
    }

    pub fn command(&self) -> Option<&[String]> {
        match self {
            Self::Keyring(_) => None,
            Self::Command(words) => Some(words),
        }
    }
}

impl<'de> Deserialize<'de> for SecretHandle {
    /// Serde's own errors quote the value, which here could be a password typed in the wrong place.
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(remote = "SecretHandle", rename_all = "snake_case")]
        enum Quoting {
            Keyring(String),
            Command(Vec<String>),
        }
        Quoting::deserialize(deserializer).map_err(|_| {
            let forms = Self::FORMS;
            serde::de::Error::custom(format!("`secret` says where the password is kept. {forms}"))
        })
    }
}

impl std::fmt::Display for SecretHandle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Keyring(key) => write!(formatter, "keyring entry {key}"),
            Self::Command(command) => write!(formatter, "command {}", command_line(command)),
        }
    }
}

pub(crate) fn command_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
