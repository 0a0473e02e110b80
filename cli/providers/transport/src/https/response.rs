//! What is answered.

use std::fmt;
use std::time::Duration;

use corr_core::{Code, Error, Result};
use hyper::{HeaderMap, StatusCode};
use jiff::Timestamp;
use url::Url;

use super::request::host;

pub struct Response {
    pub status: u16,
    /// Where the redirects ended.
    pub url: Url,
    pub(super) headers: HeaderMap,
    pub body: Vec<u8>,
}

/// Reads seconds or a date (RFC 9110, section 10.2.3). `sent` is the answer's own Date field.
pub fn parse_retry_after(text: &str, sent: Option<&str>) -> Option<Duration> {
    let text = text.trim();
    // Microsoft Graph may give a fraction.
    let seconds = text.parse().ok().and_then(|s| Duration::try_from_secs_f64(s).ok());
    seconds.or_else(|| {
        let date = |text| Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp());
        let now = sent.and_then(date).unwrap_or_else(Timestamp::now);
        date(text)?.duration_since(now).try_into().ok()
    })
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers(name).next()
    }

    /// Every field of that name.
    pub fn headers(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let values = self.headers.get_all(name).into_iter();
        values.filter_map(|value| str::from_utf8(value.as_bytes()).ok())
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Itself if the status is a success, else [`Self::refusal`].
    pub fn success(self) -> Result<Self> {
        if self.is_success() { Ok(self) } else { Err(self.refusal()) }
    }

    /// The status as an error, for callers that can say nothing better.
    pub fn refusal(&self) -> Error {
        let (code, hint) = match self.status {
            403 => (Code::Provider, "Check that the account may do this on the server."),
            404 | 410 => (Code::NotFound, "Check the URL."),
            409 | 412 => (Code::Conflict, "Read the item again, then repeat the change."),
            413 | 507 => (Code::Limit, "Send less, or free some space on the server."),
            429 | 500.. => (Code::Provider, "Try again later."),
            _ => (Code::Provider, "Check the URL."),
        };
        let status = StatusCode::from_u16(self.status).ok();
        let reason = status.and_then(|status| status.canonical_reason()).unwrap_or_default();
        let message = format!("{} answers {} {reason}", host(&self.url), self.status);
        Error::new(code, message.trim_end()).hint(hint)
    }

    /// The target, as written, if this is a redirect.
    pub fn redirect(&self) -> Option<&str> {
        self.header("location").filter(|_| matches!(self.status, 301..=303 | 307 | 308))
    }

    /// The pause that a busy server asks for.
    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after").filter(|_| matches!(self.status, 429 | 503))?;
        parse_retry_after(text, self.header("date"))
    }
}

/// Leaves out the URL and the content, which are private.
impl fmt::Debug for Response {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} with {} bytes", self.status, self.body.len())
    }
}
