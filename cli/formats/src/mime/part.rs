//! One part of a message, and how its bytes are decoded.

use std::borrow::Cow;

use corr_core::mail::{Attachment, File};
use corr_core::text::clean_line;

use super::transfer::TransferEncoding;
use super::{headers, parameters};

const NAME_BYTES: usize = 1024;

/// A part as its header or an IMAP server describes it, with nothing decoded.
#[derive(Debug, Clone, Default)]
pub struct Description {
    pub section: String,
    pub media_type: String,
    pub parameters: Vec<(String, String)>,
    pub disposition: Option<String>,
    pub disposition_parameters: Vec<(String, String)>,
    pub content_id: Option<String>,
    pub transfer_encoding: String,
    pub encoded_size: u64,
    pub children: Vec<Part>,
}

/// A node in a message's tree. An attached message is a leaf.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    /// As IMAP numbers it: "1" for a message of one part, and empty for a multipart root.
    pub section: String,
    /// In lower case, without parameters.
    pub media_type: String,
    pub encoded_size: u64,
    pub children: Vec<Part>,
    pub(super) name: Option<String>,
    pub(super) charset: Option<String>,
    pub(super) content_id: Option<String>,
    /// The content id of the child that a multipart/related starts with.
    pub(super) start: Option<String>,
    pub(super) marked_attachment: bool,
    pub(super) wrapping: Wrapping,
    pub(super) encoding: TransferEncoding,
}

/// How the lines of a plain text are broken (RFC 3676).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Wrapping {
    Fixed,
    Flowed { delete_space: bool },
}

impl Part {
    pub fn described(description: Description) -> Self {
        let Description { parameters, disposition_parameters, .. } = &description;
        let plain = |name| parameters::plain(parameters, name);
        let says = |name, word| plain(name).is_some_and(|value| value.eq_ignore_ascii_case(word));
        let id = |value: &str| headers::ids(value.as_bytes()).into_iter().next();
        let name_in = |parameters, key| {
            let name = clean_line(&parameters::decoded(parameters, key)?);
            // The end of an overlong name stays, because the extension is there.
            let start = name.ceil_char_boundary(name.len().saturating_sub(NAME_BYTES));
            (!name.is_empty()).then(|| name[start..].to_owned())
        };
        let media_type = description.media_type.trim().to_ascii_lowercase();
        Self {
            // RFC 2045 5.2 reads a missing or malformed type as plain text.
            media_type: if is_media_type(&media_type) { media_type } else { "text/plain".into() },
            name: name_in(disposition_parameters, "filename")
                .or_else(|| name_in(parameters, "name")),
            charset: plain("charset").map(|label| clean_line(label).to_ascii_lowercase()),
            content_id: description.content_id.as_deref().and_then(id),
            start: plain("start").and_then(id),
            marked_attachment: (description.disposition.as_deref())
                .is_some_and(|disposition| disposition.eq_ignore_ascii_case("attachment")),
            wrapping: if says("format", "flowed") {
                Wrapping::Flowed { delete_space: says("delsp", "yes") }
            } else {
                Wrapping::Fixed
            },
            encoding: TransferEncoding::named(&description.transfer_encoding),
            section: description.section,
            encoded_size: description.encoded_size,
            children: description.children,
        }
    }

    /// This part or the one below it that has the section number.
    pub fn find(&self, section: &str) -> Option<&Self> {
        if self.section == section {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.find(section))
    }

    /// A leaf as a file, given its transfer-encoded body.
    pub fn file(&self, encoded: &[u8]) -> File {
        File {
            name: self.file_name(),
            media_type: self.media_type.clone(),
            charset: self.charset.clone().filter(|label| label != "us-ascii"),
            content_id: self.content_id.clone().filter(|_| !self.media_type.starts_with("text/")),
            bytes: self.decode(encoded).into_owned(),
        }
    }

    pub(super) fn attachment(&self, encoded: Option<&[u8]>) -> Attachment {
        let size = match encoded {
            Some(encoded) => self.encoding.decoded_size(encoded) as u64,
            None => self.encoding.estimated_size(self.encoded_size),
        };
        let (part, media_type) = (self.section.clone(), self.media_type.clone());
        Attachment { part, name: self.file_name(), media_type, size }
    }

    pub(super) fn decode<'a>(&self, encoded: &'a [u8]) -> Cow<'a, [u8]> {
        self.encoding.decode(encoded)
    }

    fn file_name(&self) -> String {
        self.name.clone().unwrap_or_else(|| {
            let extension = match self.media_type.as_str() {
                "message/rfc822" | "message/global" => "eml",
                "application/ms-tnef" | "application/vnd.ms-tnef" => "dat",
                "application/octet-stream" => "bin",
                "text/calendar" => "ics",
                "text/plain" | "text/rfc822-headers" => "txt",
                "text/html" => "html",
                "image/jpeg" => "jpg",
                other => (mime_guess::get_mime_extensions_str(other))
                    .and_then(|extensions| extensions.first().copied())
                    .unwrap_or("bin"),
            };
            format!("part-{}.{extension}", self.section)
        })
    }
}

/// Whether the text is a type and a subtype (RFC 6838 4.2).
pub(super) fn is_media_type(text: &str) -> bool {
    text.split_once('/').is_some_and(|(kind, subtype)| is_token(kind) && is_token(subtype))
}

pub(super) fn is_token(text: &str) -> bool {
    (1..=127).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$&-^_.+".contains(&byte))
}
