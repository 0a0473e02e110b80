//! Which of the page's calls counts as a sign-in, and what is taken from it.

use corr_core::route::COMPANIONS;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

/// What answers only to a good token. Personal accounts have them one folder further down.
const SERVICES: [&str; 2] = ["service.svc", "startupdata.ashx"];
const FIELD_BYTES: usize = 32 << 10;

pub(crate) struct Authorization {
    pub(crate) origin: Url,
    pub(crate) field: SecretString,
    pub(crate) companions: Vec<(&'static str, SecretString)>,
}

impl Authorization {
    /// Takes it from a call that Outlook's own page made to `origin`, and that Outlook accepted.
    pub(crate) fn of(paused: &Value, origin: &Url) -> Option<Self> {
        let fields = paused["request"]["headers"].as_object()?;
        let field = |name: &str| {
            fields.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1.as_str()
        };
        let own = |url: &str| Url::parse(url).ok().filter(|url| url.origin() == origin.origin());
        let url = own(paused["request"]["url"].as_str()?)?;
        let is_service = SERVICES.contains(&url.path().strip_prefix("/owa/")?.rsplit('/').next()?);
        let is_accepted = (200..300).contains(&paused["responseStatusCode"].as_u64()?);
        // Another site's page could bring the token of a mailbox that its author reads.
        // The browser gives every such call an Origin, and Outlook's own may have none.
        let is_own = field("origin").is_none_or(|page| own(page).is_some());
        let secret = |name: &str| {
            let is_plain = |text: &&str| text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
            field(name).filter(|text| text.len() <= FIELD_BYTES).filter(is_plain)
        };
        // Personal accounts have the second scheme. Any other, such as Basic, may hold a password.
        let (scheme, token) = secret("authorization")?.split_once(' ')?;
        let is_token = ["bearer", "msauth1.0"].contains(&&*scheme.to_ascii_lowercase());
        let companion = |name| Some((name, secret(name)?.into()));
        (is_service && is_accepted && is_own && is_token && !token.is_empty()).then(|| Self {
            origin: origin.clone(),
            field: [scheme, " ", token].concat().into(),
            companions: COMPANIONS.into_iter().filter_map(companion).collect(),
        })
    }

    pub(crate) fn is(&self, field: &SecretString) -> bool {
        self.field.expose_secret() == field.expose_secret()
    }

    /// The mailbox's address, if the page names it by that and not by an id.
    pub(crate) fn address(&self) -> Option<String> {
        let (_, anchor) = self.companions.iter().find(|(name, _)| *name == "x-anchormailbox")?;
        let anchor = anchor.expose_secret().to_lowercase();
        Some(anchor.strip_prefix("smtp:")?.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const OWN: &str = "https://outlook.office.com/owa/service.svc?action=FindItem";

    fn taken(url: &str, status: u16, (name, value): (&str, &str)) -> Option<Authorization> {
        let mut fields = json!({ "Authorization": "Bearer a", "X-OWA-CANARY": "b", "Cookie": "c" });
        fields[name] = value.into();
        let paused =
            json!({ "request": { "url": url, "headers": fields }, "responseStatusCode": status });
        Authorization::of(&paused, &"https://outlook.office.com".parse().unwrap())
    }

    #[test]
    fn only_the_listed_fields_are_taken() {
        let own = taken(OWN, 200, ("Origin", "https://outlook.office.com")).unwrap();
        let companions: Vec<_> = own.companions.iter().map(|(name, _)| *name).collect();
        assert_eq!((own.field.expose_secret(), companions), ("Bearer a", vec!["x-owa-canary"]));
        assert!(taken(OWN, 200, ("Authorization", "MSAuth1.0 usertoken=\"a\"")).is_some());
    }

    #[test]
    fn only_an_accepted_call_of_outlooks_own_page_counts() {
        for url in [
            "http://outlook.office.com/owa/service.svc",
            "https://outlook.office.com:8443/owa/service.svc",
            "https://outlook.office.com.example.org/owa/service.svc",
            "https://outlook.office.com@example.org/owa/service.svc",
            "https://a.outlook.office.com/owa/service.svc",
            "https://outlook.live.com/owa/service.svc",
            "https://outlook.office.com/owa/../search/service.svc",
            "https://outlook.office.com/owa/telemetry",
        ] {
            assert!(taken(url, 200, ("Accept", "*/*")).is_none(), "{url}");
        }
        for status in [302, 401, 440, 500] {
            assert!(taken(OWN, status, ("Accept", "*/*")).is_none(), "{status}");
        }
        for field in [
            ("Origin", "https://example.org"),
            ("Origin", "null"),
            ("Authorization", "Basic YTpi"),
            ("Authorization", "Bearer "),
            ("Authorization", "Bearer a\r\nb: c"),
        ] {
            assert!(taken(OWN, 200, field).is_none(), "{field:?}");
        }
    }
}
