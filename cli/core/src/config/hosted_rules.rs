//! What an account at a vendor must and must not say.

use std::path::Path;

use super::client_file::{is_google_client, is_word};
use super::{
    AccountConfig, ClientSecret, Fault, Hosted, OUTLOOK_ORIGINS, Redirect, SecretHandle, Service,
    Vendor,
};
use crate::Error;
use crate::route::https_url;

const SLACK_BASES: [&str; 2] = ["https://slack.com/api", "https://slack-gov.com/api"];

fn refuse(key: &str, message: impl Into<String>, hint: &str) -> Result<(), Fault> {
    Err(Fault::at(["hosted", key], Error::usage(message).hint(hint)))
}

impl Hosted {
    pub(super) fn check(&self, account: &AccountConfig) -> Result<(), Fault> {
        self.check_services(account)?;
        self.check_fields()?;
        self.check_sign_in()?;
        self.check_place()
    }

    fn check_services(&self, account: &AccountConfig) -> Result<(), Fault> {
        let vendor = self.provider;
        let offered = [vendor.facts().services, vendor.facts().further_services].concat();
        if self.services.is_empty() || self.services.iter().any(|s| !offered.contains(s)) {
            let words: Vec<_> = offered.iter().map(|service| service.word()).collect();
            let message = format!("the services of {} are {}", vendor.name(), words.join(", "));
            return refuse("services", message, "Name one or more of those.");
        }
        if self.has(Service::Mail) && self.has(Service::Imap) {
            return refuse("services", "mail and imap exclude each other", "Keep one of them.");
        }
        let addition = self.services.iter().find(|service| service.adds_to_chat());
        if let Some(addition) = addition.filter(|_| !self.has(Service::Chat)) {
            let message = format!("{} need chat", addition.word());
            return refuse("services", message, "Add chat to the services.");
        }
        let has_calendars = account.caldav.is_some() || account.vdir.is_some();
        let is_taken = |service: &&Service| match service {
            Service::Mail | Service::Imap => !account.mail.is_empty(),
            Service::Calendar | Service::Tasks => has_calendars,
            Service::Contacts => account.carddav.is_some() || account.vdir.is_some(),
            Service::Chat | Service::Channels | Service::Files => false,
        };
        if let Some(service) = self.services.iter().find(is_taken) {
            let message = format!("the account would have its {} in two places", service.word());
            let hint = "Leave it out of --services, or add the vendor as an account of its own.";
            return refuse("services", message, hint);
        }
        let has_trust = account.ca_file.is_some() || account.pin_cert.is_some();
        if (has_trust || account.secret.is_some()) && account.servers().next().is_none() {
            let message = format!("a password or a certificate never applies to {}", vendor.name());
            let hint = "Leave out --secret-command, --ca-file and --pin-cert.";
            return refuse("provider", message, hint);
        }
        Ok(())
    }

    fn check_fields(&self) -> Result<(), Fault> {
        let (vendor, is_oauth) = (self.provider, self.client_id.is_some());
        let has_oauth = vendor.facts().oauth.is_some();
        let takes_secret = is_oauth && vendor.client_secret() != ClientSecret::Never;
        let is_microsoft = vendor == Vendor::Microsoft;
        let is_web = vendor == Vendor::OutlookWeb;
        let has_url = is_web || matches!(vendor, Vendor::Slack | Vendor::Mattermost);
        let fields = [
            ("client_id", is_oauth, has_oauth),
            ("client_secret", self.client_secret.is_some(), takes_secret),
            ("grant_helper", self.grant_helper.is_some(), is_oauth),
            ("port", self.port.is_some(), is_oauth),
            ("tenant", self.tenant.is_some(), is_microsoft),
            ("token", self.token.is_some(), !is_oauth && !is_web),
            ("url", self.url.is_some(), has_url),
            ("browser", self.browser.is_some(), is_web),
        ];
        if vendor.needs_client() && !is_oauth {
            let hint = match vendor {
                Vendor::Google => "Give its JSON with --client-file. `corr setup` shows how.",
                Vendor::Microsoft => "Give its id with --client-id. `corr setup` shows how.",
                _ => "Give its id with --client-id. docs/sign-in.md shows how.",
            };
            let message = format!("{} needs an OAuth client of your own", vendor.name());
            return refuse("client_id", message, hint);
        }
        if let Some((key, ..)) = fields.iter().find(|(_, is_given, applies)| *is_given && !applies)
        {
            let way = match (is_web, is_oauth) {
                (true, _) => "a browser",
                (_, true) => "OAuth",
                _ => "a token",
            };
            let message = format!("`{key}` does not apply to {} with {way}", vendor.name());
            return refuse(key, message, "Leave it out.");
        }
        if self.browser.as_ref().is_some_and(|path| path.is_relative()) {
            let message = "the browser is not an absolute path";
            return refuse("browser", message, "Write the program's whole path.");
        }
        for (key, command) in [
            ("client_secret", self.client_secret.as_ref().and_then(SecretHandle::command)),
            ("token", self.token.as_ref().and_then(SecretHandle::command)),
            ("grant_helper", self.grant_helper.as_deref()),
        ] {
            if command.is_some_and(|words| words.first().is_none_or(|p| Path::new(p).is_relative()))
            {
                let message = "the command does not start with an absolute path";
                return refuse(key, message, "Write the program's whole path.");
            }
        }
        Ok(())
    }

    fn check_sign_in(&self) -> Result<(), Fault> {
        let vendor = self.provider;
        let Some(id) = &self.client_id else {
            return match self.token {
                Some(_) => Ok(()),
                None if vendor == Vendor::OutlookWeb => Ok(()),
                None => {
                    refuse("token", "the account has no `token`", &SecretHandle::forms("token"))
                }
            };
        };
        // It is not quoted, in case it is the secret.
        let is_id = match vendor {
            Vendor::Google => is_google_client(id),
            Vendor::Microsoft => {
                id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                    && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
            }
            _ => is_word(id),
        };
        if !is_id {
            let message = format!("that is not the id of a client at {}", vendor.name());
            return refuse("client_id", message, "Copy the client's id, not its name or secret.");
        }
        if vendor.needs_client_secret() && self.client_secret.is_none() {
            let hint = SecretHandle::forms("client_secret");
            return refuse("client_secret", "the account has no `client_secret`", &hint);
        }
        let oauth = vendor.facts().oauth.as_ref();
        let is_fixed = oauth.is_some_and(|oauth| oauth.redirect == Redirect::FixedPort);
        if self.port == Some(0) || (is_fixed && self.port.is_none()) {
            let hint = "Register http://127.0.0.1:8765/ as the redirect, and give --port 8765.";
            return refuse("port", "the client's redirect needs a fixed port", hint);
        }
        Ok(())
    }

    fn check_place(&self) -> Result<(), Fault> {
        let is_label = |label: &str| {
            (1..64).contains(&label.len())
                && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        let tenant = self.tenant();
        let is_known = ["common", "organizations", "consumers"].contains(&&*tenant.to_lowercase());
        let is_id = tenant.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        let is_tenant = is_known || is_id || tenant.contains('.');
        if !is_tenant || tenant.len() > 253 || !tenant.split('.').all(is_label) {
            let hint = "Give its id, its domain, or one of common, organizations and consumers.";
            return refuse("tenant", "that is not a Microsoft Entra tenant", hint);
        }
        let url = self.url.as_deref().and_then(|url| https_url(url).ok());
        let base = url.as_ref().map_or("", |url| url.as_str().trim_end_matches('/'));
        match self.provider {
            Vendor::Slack if self.url.is_some() && !SLACK_BASES.contains(&base) => {
                let hint = format!("Give {}, or leave it out.", SLACK_BASES.join(" or "));
                return refuse("url", "Slack has no API at that URL", &hint);
            }
            Vendor::OutlookWeb if self.outlook_origin().is_none() => {
                let hint = format!("Give one of {}.", OUTLOOK_ORIGINS.join(", "));
                return refuse("url", "Outlook Web is not at that URL", &hint);
            }
            Vendor::Mattermost => {
                let is_name = |host: &str| {
                    host.contains('.')
                        && !host.ends_with(".localhost")
                        && host.split('.').all(is_label)
                };
                if !url.is_some_and(|url| url.path() == "/" && url.domain().is_some_and(is_name)) {
                    let hint =
                        "Give --url https://HOST[:PORT] with a public DNS name, and nothing more.";
                    return refuse("url", "Mattermost needs the origin of its server", hint);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
