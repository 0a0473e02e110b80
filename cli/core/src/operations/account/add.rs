//! `corr account add`

use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::connect::Collections;
use super::hosting::Hosting;
use crate::config::{AccountConfig, MailFlags, MailRoute, SecretHandle, Source};
use crate::digest;
use crate::host::SettingsChange;
use crate::operations::prelude::*;
use crate::reply::Details;

/// Add an account, once you have approved the preview
///
/// The password stays in the system's keyring, where `corr login` puts it, or behind
/// --secret-command. It is never an argument.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Add {
    /// A short name, such as work
    name: String,
    /// Your address, or "Your Name <address>"
    #[arg(long)]
    address: String,
    #[command(flatten)]
    #[serde(flatten)]
    mail: MailFlags,
    /// smtps://HOST[:PORT] for TLS, or smtp://HOST[:PORT] for STARTTLS
    #[arg(long, value_name = "URL")]
    smtp: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    collections: Collections,
    /// The name to sign in with [default: the address]
    #[arg(long)]
    user: Option<String>,
    /// The name for the SMTP server, where it differs [default: the user]
    #[arg(long, value_name = "USER", requires = "smtp")]
    smtp_user: Option<String>,
    /// A program that prints the password; it is run without a shell
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    secret_command: Option<String>,
    /// Trust this certificate authority besides the system's
    #[arg(long, value_name = "PEM", value_hint = ValueHint::FilePath)]
    ca_file: Option<PathBuf>,
    /// Trust only this certificate, as Proton Bridge needs
    #[arg(long, value_name = "PEM", conflicts_with = "ca_file", value_hint = ValueHint::FilePath)]
    pin_cert: Option<PathBuf>,
    /// Another address that the account may send as
    #[arg(long, value_name = "ADDRESS")]
    alias: Vec<String>,
    /// Text to end each message with
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    signature: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    hosting: Hosting,
}

impl Operation for Add {
    const ID: &str = "account.add";
    const EFFECT: Effect = Effect::Settings;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &[
        "corr account add work --address me@example.org --imap imaps://mail.example.org --smtp smtps://mail.example.org",
        "corr account add home --address me@example.net --imap imaps://example.net --secret-command 'pass show mail'",
        "corr account add local --address me@example.org --maildir ~/Maildir --vdir ~/.calendars",
        "corr account add cloud --address me@example.org --caldav https://dav.example.org --carddav https://dav.example.org",
        "corr account add gmail --address me@gmail.com --provider google --client-file client_secret.json",
        "corr account add office --address me@example.com --provider outlook-web",
    ];
}

impl Write for Add {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let mut account = AccountConfig {
            id: Some(digest::random(10)),
            address: self.address.trim().to_owned(),
            aliases: self.alias,
            signature: self.signature,
            user: self.user,
            ca_file: self.ca_file,
            pin_cert: self.pin_cert,
            mail: MailRoute {
                smtp: self.smtp.map(|url| url.trim().to_owned()),
                smtp_user: self.smtp_user,
                ..self.mail.into_route()
            },
            ..AccountConfig::default()
        };
        self.collections.apply(&mut account);
        let name = self.name;
        let import = self.hosting.apply(cx, &name, &mut account).await?;
        account.secret = match self.secret_command {
            Some(line) => Some(SecretHandle::Command(words(&line)?)),
            None => keyring_entry(&name, &account),
        };
        let (summary, details) = (format!("Add account {name}"), describe(&name, &account));
        let warnings = secrets_in_plain_sight(&account);
        let change = SettingsChange::AddAccount { name, account: Box::new(account) };
        Ok(Plan { warnings, ..change.plan_importing(cx, summary, details, import)? })
    }
}

pub(super) fn words(command: &str) -> Result<Vec<String>> {
    shlex::split(command).ok_or_else(|| Error::usage("the command has an unclosed quote"))
}

/// Where the password goes by default. The name is bound to the servers, so that a reused account
/// name never finds another account's password.
pub(super) fn keyring_entry(name: &str, account: &AccountConfig) -> Option<SecretHandle> {
    account.servers().next()?;
    let route = account.servers().map(|(_, url)| url).chain(account.user.as_deref());
    let suffix = digest::short_hash(6, route.chain([account.address.as_str()]));
    Some(SecretHandle::Keyring(format!("{name}-{suffix}")))
}

/// Everything that decides where the password goes.
pub(super) fn describe(name: &str, account: &AccountConfig) -> Details {
    let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let mut details =
        Details::default().line("address", &account.address).lines("aliases", &account.aliases);
    details = match account.mail.place() {
        Some((provider, Source::Server(url))) => details.line(provider.key(), url),
        Some((provider, Source::Folder(path))) => details.line(provider.key(), path.display()),
        _ => details,
    };
    let details = details
        .line_if("smtp", account.mail.smtp.as_ref())
        .line_if("caldav", account.caldav.as_ref())
        .line_if("carddav", account.carddav.as_ref())
        .line_if("vdir", path(&account.vdir))
        .line_if("user", account.user.as_ref())
        .line_if("smtp_user", account.mail.smtp_user.as_ref())
        .line_if("dav_user", account.dav_user.as_ref())
        .line_if("secret", account.secret.as_ref())
        .line_if("ca_file", path(&account.ca_file))
        .line_if("pin_cert", path(&account.pin_cert))
        .line_if("signature", account.signature.as_ref());
    super::hosting::describe(details, name, account)
}

pub(super) fn secrets_in_plain_sight(account: &AccountConfig) -> Vec<String> {
    let mut programs = account
        .handles()
        .filter_map(|(_, handle)| Path::new(handle.command()?.first()?).file_stem());
    let warning = programs.any(|program| program == "echo" || program == "printf").then(|| {
        "The command's arguments are stored in the configuration. If they are the password, use the \
         keyring or a password manager instead."
            .to_owned()
    });
    warning.into_iter().collect()
}
