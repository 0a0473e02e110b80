//! Reads and writes Internet messages.
//!
//! A message is a tree of [`Part`]s. [`Layout`] finds that tree in a message's bytes, and
//! [`Part::described`] builds it from a server's description. From there on both take the same
//! path, so every provider reads a message alike.

mod certain;
mod compose;
mod content;
mod decompose;
mod fields;
mod flowed;
mod headers;
mod hosted;
mod layout;
mod markdown;
mod parameters;
mod part;
mod transfer;

use corr_core::Result;
use corr_core::mail::ports::MailFormat;
use corr_core::mail::{Body, Outgoing};

pub use certain::certain_value;
pub use fields::{decode_words, fields};
pub use headers::{header_date, headers};
pub use hosted::{Tree, header_of, with_bcc};
pub use layout::Layout;
pub use part::{Description, Part};

/// The format of Internet mail (RFC 5322 and RFC 2045).
#[derive(Debug, Clone, Copy, Default)]
pub struct Mime;

impl MailFormat for Mime {
    fn compose(&self, message: &Outgoing) -> Result<Vec<u8>> {
        compose::compose(message)
    }

    fn decompose(&self, raw: &[u8]) -> Result<Outgoing> {
        decompose::decompose(raw)
    }

    fn html(&self, body: &Body) -> String {
        match body {
            Body::Plain(text) | Body::Calendar { text, .. } => crate::html::of_text(text),
            Body::Markdown(source) => markdown::to_html(source),
            Body::Html { html, .. } => html.clone(),
        }
    }
}
