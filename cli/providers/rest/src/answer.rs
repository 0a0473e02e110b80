//! What a vendor answers to one call.

use std::time::Duration;

use corr_core::{Code, Error, Result, WriteError, WriteResult};
use data_encoding::BASE64URL_NOPAD;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The most of a vendor's own words that an error repeats, in characters.
const LONGEST_WORDS: usize = 300;

/// A vendor's account of a failure.
#[derive(Debug, Clone, Default)]
pub struct Complaint {
    /// Its name for the failure, such as `ErrorItemNotFound`.
    pub reason: String,
    pub words: String,
    pub trouble: Option<Trouble>,
}

/// A failure that the status alone does not tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// The call was not carried out, and may be made again later.
    Throttled,
    /// The grant does not cover the call.
    Scope,
}

#[derive(Clone)]
pub struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
    /// Set unless the status is a success.
    pub complaint: Option<Complaint>,
    pub(crate) refusal: Option<Error>,
    pub(crate) pause: Option<Duration>,
    pub(crate) vendor: &'static str,
}

impl Answer {
    /// The vendor's name for the failure, if there is one.
    pub fn reason(&self) -> &str {
        self.complaint.as_ref().map_or("", |complaint| &complaint.reason)
    }

    pub(crate) fn is_throttled(&self) -> bool {
        self.complaint.as_ref().is_some_and(|said| said.trouble == Some(Trouble::Throttled))
    }

    /// Itself if the status is a success.
    pub fn success(mut self) -> Result<Self> {
        self.refusal.take().map_or(Ok(self), Err)
    }

    /// Like [`Self::success`], with `gone` for an item that is not there.
    pub fn found(self, gone: impl FnOnce() -> Error) -> Result<Self> {
        if matches!(self.status, 404 | 410) { Err(gone()) } else { self.success() }
    }

    /// The body of a success.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        serde_json::from_slice(&self.body).map_err(|_| unusable(self.vendor))
    }

    /// The body of a write's answer. A success that cannot be read has still taken effect.
    pub fn written<T: DeserializeOwned>(&self) -> WriteResult<T> {
        let kind = if self.refusal.is_some() { WriteError::Rejected } else { WriteError::Unknown };
        self.json().map_err(kind)
    }
}

/// A list in an answer, which may be left out when empty.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A text in an answer, which may be left out when empty.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Bytes in an answer. The vendors use either alphabet of RFC 4648, with or without padding.
pub fn base64(text: &str) -> Option<Vec<u8>> {
    let mut both = BASE64URL_NOPAD.specification();
    (both.translate.from, both.translate.to) = ("+/".into(), "-_".into());
    both.encoding().ok()?.decode(text.trim_end_matches('=').as_bytes()).ok()
}

/// The parser's own words are left out, since they quote the content.
pub fn unusable(vendor: &str) -> Error {
    Error::new(Code::Provider, format!("{vendor} gave an answer of an unexpected shape"))
        .hint("Try again. If it stays so, a newer corr may understand it.")
}

pub(crate) fn refusal(vendor: &str, remedy: &str, status: u16, complaint: &Complaint) -> Error {
    let (code, hint) = match (complaint.trouble, status) {
        (Some(Trouble::Throttled), _) => (Code::Provider, "Try again in a minute.".into()),
        (Some(Trouble::Scope), _) => {
            (Code::SignInNeeded, format!("The sign-in does not allow this. {remedy}"))
        }
        (_, 401) => (Code::SignInNeeded, remedy.to_owned()),
        (_, 403) => (Code::Provider, "Check that the account may do this.".into()),
        (_, 404 | 410) => (Code::NotFound, "Look for it again.".into()),
        (_, 409 | 412) => (Code::Conflict, "Read the item again, then repeat the change.".into()),
        (_, 413 | 507) => (Code::Limit, "Send less, or free some space there.".into()),
        (_, 500..) => (Code::Provider, "Try again later.".into()),
        _ => (Code::Provider, "Change what it objects to, then try again.".into()),
    };
    let said = if complaint.words.is_empty() { &complaint.reason } else { &complaint.words };
    let said: String = corr_core::text::clean_line(said).chars().take(LONGEST_WORDS).collect();
    let message = format!("{vendor} answers {status}: {said}");
    Error::new(code, message.trim_end_matches([':', ' ', '.'])).hint(hint)
}
