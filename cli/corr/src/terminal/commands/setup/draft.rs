//! The account that setup is about to propose, as the input of `account.add`.

use corr_core::config::{Service, Vendor};
use corr_core::mail::Address;
use corr_discovery::Need;
use corr_lookup::{Protocol, Report};
use serde::Serialize;
use serde_json::json;

/// Leaves room for a number within the longest name of an account.
const NAME_BYTES: usize = 30;

#[derive(Clone, Default, Serialize)]
pub(super) struct Draft {
    pub(super) name: String,
    pub(super) address: String,
    pub(super) imap: Option<String>,
    pub(super) smtp: Option<String>,
    pub(super) jmap: Option<String>,
    pub(super) caldav: Option<String>,
    pub(super) carddav: Option<String>,
    pub(super) user: Option<String>,
    pub(super) smtp_user: Option<String>,
    pub(super) secret_command: Option<String>,
    pub(super) ca_file: Option<String>,
    pub(super) pin_cert: Option<String>,
    pub(super) alias: Vec<String>,
    pub(super) provider: Option<Vendor>,
    pub(super) services: Vec<Service>,
    pub(super) client_file: Option<String>,
    pub(super) client_id: Option<String>,
    pub(super) tenant: Option<String>,
    pub(super) grant_helper: Option<String>,
    pub(super) url: Option<String>,
}

impl Draft {
    /// It is named after the domain's first label, with a number where that is taken.
    pub(super) fn new<'a>(address: &Address, taken: impl Iterator<Item = &'a String>) -> Self {
        let taken: Vec<_> = taken.map(|name| name.to_lowercase()).collect();
        let label = address.domain().split('.').next().unwrap_or_default();
        let stem =
            if label.starts_with("xn--") || label.len() > NAME_BYTES { "mail" } else { label };
        let numbered = (2..=taken.len() + 1).map(|number| format!("{stem}{number}"));
        let name = [stem.to_owned()].into_iter().chain(numbered).find(|name| !taken.contains(name));
        Self { name: name.unwrap_or_default(), address: address.to_string(), ..Self::default() }
    }

    /// `own_name` serves where the address does not tell the name to sign in with.
    pub(super) fn with_servers(self, report: &Report, address: &Address, own_name: &str) -> Self {
        let address = address.address.as_str();
        let servers = report.mail_servers();
        let [imap, smtp, jmap] = [Protocol::Imap, Protocol::Smtp, Protocol::Jmap]
            .map(|protocol| servers.iter().find(|offer| offer.protocol == protocol));
        let [user, smtp_user] =
            [imap.or(jmap), smtp].map(|offer| Some(offer?.user.of(address).unwrap_or(own_name)));
        Self {
            imap: imap.map(|offer| offer.url.clone()),
            smtp: smtp.map(|offer| offer.url.clone()),
            jmap: jmap.map(|offer| offer.url.clone()),
            user: user.filter(|user| *user != address).map(Into::into),
            smtp_user: smtp_user.filter(|_| smtp_user != user).map(Into::into),
            ..self
        }
    }

    /// The same as a command line, with capitals for what is not known.
    pub(super) fn command(&self, report: &Report) -> String {
        let is_bridge = report.verdict.needs.contains(&Need::Bridge);
        let unknown = (self.jmap.is_none() && self.provider.is_none()).then_some("URL");
        let provider = json!(self.provider);
        let flags = [
            ("--address", Some(self.address.as_str())),
            ("--provider", provider.as_str()),
            ("--client-file", self.client_file.as_deref()),
            ("--client-id", self.client_id.as_deref()),
            ("--tenant", self.tenant.as_deref()),
            ("--url", self.url.as_deref()),
            ("--imap", self.imap.as_deref().or(unknown)),
            ("--smtp", self.smtp.as_deref().or(unknown)),
            ("--jmap", self.jmap.as_deref()),
            ("--user", self.user.as_deref()),
            ("--smtp-user", self.smtp_user.as_deref()),
            ("--ca-file", self.ca_file.as_deref().filter(|_| !is_bridge)),
            ("--pin-cert", is_bridge.then_some("PEM")),
        ];
        let given = flags.into_iter().filter_map(|(flag, value)| {
            let value = value?;
            let joint = if value.starts_with('-') { '=' } else { ' ' };
            Some(format!(" {flag}{joint}{}", shlex::try_quote(value).ok()?))
        });
        format!("corr account add {}{}", self.name, given.collect::<String>())
    }
}
