//! What a server says about itself: its URLs, the account and its limits (RFC 8620, section 2).

use corr_core::{Code, Error, Result};
use corr_transport::https::Response;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::sync::Semaphore;
use url::Url;

use crate::refusal::unusable;

pub(crate) const CORE: &str = "urn:ietf:params:jmap:core";
pub(crate) const MAIL: &str = "urn:ietf:params:jmap:mail";
pub(crate) const SHARING: &str = "urn:ietf:params:jmap:mail:share";
pub(crate) const SUBMISSION: &str = "urn:ietf:params:jmap:submission";

/// RFC 6570, section 3.2.2.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// The most objects in one call, however many the server would take.
const OBJECTS: usize = 4096;
/// What one object adds to a request, with room for long ids.
const BYTES_AN_OBJECT: usize = 512;

pub(crate) struct Session {
    pub(crate) state: Value,
    pub(crate) account: String,
    pub(crate) is_shared: bool,
    pub(crate) tells_sharing: bool,
    pub(crate) can_send: bool,
    pub(crate) calls_in_request: usize,
    pub(crate) objects_in_get: usize,
    pub(crate) objects_in_set: usize,
    pub(crate) request_bytes: usize,
    pub(crate) upload_bytes: usize,
    pub(crate) requests: Semaphore,
    pub(crate) uploads: Semaphore,
    url: Url,
    document: Value,
}

impl Session {
    pub(crate) fn of(response: &Response) -> Result<Self> {
        let document: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let core = &document["capabilities"][CORE];
        if !core.is_object() {
            return Err(not_jmap());
        }
        let account = mail_account(&document).ok_or_else(|| {
            Error::new(Code::Unsupported, "the server offers this login no mail over JMAP")
                .hint("If the password is an API token, give it access to mail.")
        })?;
        // The numbers are the least that RFC 8620 suggests, for a server that states none.
        let limit = |name: &str, least: usize| {
            let stated = core[name].as_u64().filter(|stated| *stated > 0);
            stated.map_or(least, |stated| usize::try_from(stated).unwrap_or(usize::MAX))
        };
        let request_bytes = limit("maxSizeRequest", 10_000_000);
        let objects =
            |name| limit(name, 500).min(request_bytes / BYTES_AN_OBJECT).clamp(1, OBJECTS);
        let turns = |name| Semaphore::new(limit(name, 4).min(Semaphore::MAX_PERMITS));
        let described = &document["accounts"][account];
        Ok(Self {
            state: document["state"].clone(),
            account: account.to_owned(),
            is_shared: described["isPersonal"] == false,
            // Stalwart names it only for the account.
            tells_sharing: [&document["capabilities"], &described["accountCapabilities"]]
                .iter()
                .any(|capabilities| capabilities.get(SHARING).is_some()),
            can_send: described["accountCapabilities"].get(SUBMISSION).is_some(),
            calls_in_request: limit("maxCallsInRequest", 16),
            objects_in_get: objects("maxObjectsInGet"),
            objects_in_set: objects("maxObjectsInSet"),
            request_bytes,
            upload_bytes: limit("maxSizeUpload", 50_000_000),
            requests: turns("maxConcurrentRequests"),
            uploads: turns("maxConcurrentUpload"),
            url: response.url.clone(),
            document,
        })
    }

    /// Fills in one of the URL templates. Cyrus gives them without a host.
    pub(crate) fn url(&self, name: &str, blob: &str) -> Result<Url> {
        let missing = || unusable(format_args!("its session has no valid {name}"));
        let values = [
            ("{accountId}", self.account.as_str()),
            ("{blobId}", blob),
            ("{type}", "application/octet-stream"),
            ("{name}", "blob"),
            ("{types}", "Email"),
            ("{closeafter}", "no"),
            ("{ping}", "120"),
        ];
        let template = self.document[name].as_str().ok_or_else(missing)?.to_owned();
        let filled = values.iter().fold(template, |text, (variable, value)| {
            text.replace(variable, &utf8_percent_encode(value, ESCAPED).to_string())
        });
        self.url.join(&filled).map_err(|_| missing())
    }
}

fn mail_account(document: &Value) -> Option<&str> {
    document["primaryAccounts"][MAIL].as_str().or_else(|| {
        let mut accounts = document["accounts"].as_object()?.iter();
        let has_own_mail = |account: &Value| {
            account["isPersonal"] == true && account["accountCapabilities"].get(MAIL).is_some()
        };
        accounts.find(|(_, account)| has_own_mail(account)).map(|(id, _)| id.as_str())
    })
}

pub(crate) fn not_jmap() -> Error {
    Error::new(Code::Provider, "there is no JMAP session at the account's URL")
        .hint("Give --jmap the session URL that the provider names, or only https://HOST.")
}
