//! The flags that give an account its services at a vendor.

use std::path::PathBuf;

use clap::ValueHint;

use super::add::words;
use crate::config::{
    AccountConfig, Hosted, OUTLOOK_ORIGINS, SecretHandle, Service, Vendor, command_line,
};
use crate::digest;
use crate::operations::prelude::*;
use crate::operations::settings_change::Import;
use crate::reply::Details;

#[derive(Default, PartialEq, Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Vendors")]
pub(super) struct Hosting {
    /// Use this vendor's own API
    #[arg(long, value_name = "VENDOR", ignore_case = true)]
    provider: Option<Vendor>,
    /// What to use there [default: all but imap and Teams]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    #[serde(default)]
    services: Vec<Service>,
    /// The JSON file of your own Google Desktop client
    #[arg(long, value_name = "FILE", conflicts_with_all = ["client_id", "client_secret_command"], value_hint = ValueHint::FilePath)]
    client_file: Option<PathBuf>,
    /// The id of your own OAuth client
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// A program that prints the client's secret [default: the keyring]
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    client_secret_command: Option<String>,
    /// A program that keeps the OAuth grants [default: the keyring]
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    grant_helper: Option<String>,
    /// The Microsoft Entra tenant [default: common]
    #[arg(long)]
    tenant: Option<String>,
    /// The port that the client's redirect is registered with
    #[arg(long)]
    port: Option<u16>,
    /// A program that prints your Todoist, Slack or Mattermost token [default: the keyring]
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    token_command: Option<String>,
    /// The Mattermost server, or Outlook Web's origin, at https://HOST
    #[arg(long)]
    url: Option<String>,
    /// The Chromium, Chrome or Edge for Outlook Web [default: the first that is found]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::ExecutablePath)]
    browser: Option<PathBuf>,
}

impl Hosting {
    /// Gives the account these settings. A secret stays only with what it was given for.
    pub(super) async fn apply(
        self,
        cx: &Context,
        name: &str,
        account: &mut AccountConfig,
    ) -> Result<Option<Import>> {
        if self == Self::default() {
            return Ok(None);
        }
        let provider = self.provider.or(account.hosted.as_ref().map(|known| known.provider));
        let provider = provider.ok_or_else(|| {
            Error::usage("these flags are for an account at a vendor").hint("Add --provider.")
        })?;
        if self.client_file.is_some() && provider != Vendor::Google {
            return Err(Error::usage("only Google has a client file").hint("Give --client-id."));
        }
        let import = match &self.client_file {
            Some(path) => Some(Import::of(cx, path).await?),
            None => None,
        };
        let known = account.hosted.take().filter(|known| known.provider == provider);
        let client_id = import.as_ref().map(|import| import.client_id.clone());
        let mut hosted =
            Self { client_id: client_id.or(self.client_id), ..self }.over(provider, known)?;

        let (client, url) = (hosted.client_id.as_deref(), hosted.url.as_deref());
        let bound = [&account.id(name), provider.route(), client.or(url).unwrap_or_default()];
        let suffix = digest::short_hash(16, bound);
        let client_key = format!("client-{suffix}");
        if import.is_some() {
            hosted.client_secret = hosted.grant_helper.as_ref().map(|helper| {
                SecretHandle::Command([helper, &["get".into(), client_key.clone()][..]].concat())
            });
        }
        if provider == Vendor::Google && import.is_none() && hosted.client_secret.is_none() {
            return Err(Error::usage("Google needs an OAuth client of your own, and its secret")
                .hint("Give its JSON with --client-file. `corr setup` shows how."));
        }
        if provider.needs_client_secret() && hosted.client_id.is_some() {
            hosted.client_secret.get_or_insert(SecretHandle::Keyring(client_key));
        } else if provider == Vendor::OutlookWeb {
            hosted.url.get_or_insert_with(|| outlook_origin(&account.address).into());
        } else if hosted.client_id.is_none() {
            hosted.token.get_or_insert(SecretHandle::Keyring(format!("token-{suffix}")));
        }
        account.hosted = Some(hosted);
        Ok(import)
    }

    fn over(self, provider: Vendor, known: Option<Hosted>) -> Result<Hosted> {
        let command = |line: Option<String>| line.as_deref().map(words).transpose();
        let handle = |line| command(line).map(|words| words.map(SecretHandle::Command));
        let trimmed = |text: Option<String>| text.map(|text| text.trim().to_owned());
        let mut new = Hosted {
            provider,
            services: self.services.into_iter().collect(),
            client_id: trimmed(self.client_id),
            client_secret: handle(self.client_secret_command)?,
            grant_helper: command(self.grant_helper)?,
            tenant: trimmed(self.tenant),
            port: self.port,
            token: handle(self.token_command)?,
            url: trimmed(self.url),
            browser: self.browser,
        };
        let usual = || provider.facts().services.iter().copied().collect();
        if new.services.is_empty() {
            new.services = known.as_ref().map_or_else(usual, |known| known.services.clone());
        }
        let Some(known) = known else { return Ok(new) };
        new.tenant = new.tenant.or(known.tenant);
        new.url = new.url.or(known.url.clone());
        new.browser = new.browser.or(known.browser);
        if new.token.is_none() {
            new.client_id = new.client_id.or(known.client_id.clone());
            new.grant_helper = new.grant_helper.or(known.grant_helper);
            new.port = new.port.or(known.port);
        }
        if (&new.client_id, &new.url) == (&known.client_id, &known.url) {
            new.client_secret = new.client_secret.or(known.client_secret);
            new.token = new.token.or(known.token);
        }
        Ok(new)
    }
}

/// Personal accounts have an origin of their own, and most have an address such as hotmail.co.uk.
fn outlook_origin(address: &str) -> &'static str {
    let domain = address.rsplit('@').next().unwrap_or_default().trim_end_matches('>');
    let domain = domain.to_ascii_lowercase();
    let (name, ending) = domain.split_once('.').unwrap_or_default();
    let country = ending.trim_start_matches("co.").trim_start_matches("com.");
    let is_personal = ["outlook", "hotmail", "live", "msn"].contains(&name)
        && (ending == "com" || country.len() == 2);
    OUTLOOK_ORIGINS[if is_personal { 2 } else { 0 }]
}

/// Adds everything that decides where the vendor's secrets are kept and sent.
pub(super) fn describe(details: Details, name: &str, account: &AccountConfig) -> Details {
    let Some(hosted) = &account.hosted else { return details };
    let services: Vec<_> = hosted.services.iter().map(|service| service.word()).collect();
    let store = hosted.grant_helper.as_ref().map_or("keyring entry", |_| "helper's entry");
    let grant = |consent| format!("{store} {}", account.grant_key(name, hosted, consent));
    let grants: Vec<_> = hosted.consents().into_iter().map(grant).collect();
    (details.line("provider", hosted.provider.route()).lines("services", &services))
        .line_if("url", hosted.url.as_ref())
        .line_if("browser", hosted.browser.as_ref().map(|path| path.display()))
        .line_if("tenant", hosted.tenant.as_ref())
        .line_if("client_id", hosted.client_id.as_ref())
        .line_if("client_secret", hosted.client_secret.as_ref())
        .line_if("port", hosted.port)
        .line_if("grant_helper", hosted.grant_helper.as_deref().map(command_line))
        .lines("grants", &grants)
        .line_if("token", hosted.token.as_ref())
}
