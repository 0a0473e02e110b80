//! Which parts of a message to fetch for the search index, and the sketch that they make.

use std::collections::BTreeMap;

use corr_core::query::Field;
use corr_formats::mime::{self, Part};
use corr_index::{Sketch, Sketcher};

use super::Reach;
use crate::protocol::Fetched;

pub(super) const FIELDS: [(&str, Field); 6] = [
    ("From", Field::From),
    ("To", Field::To),
    ("Cc", Field::Cc),
    ("Bcc", Field::Bcc),
    ("List-Id", Field::List),
    ("Subject", Field::Subject),
];
/// Dovecot writes these into an address that it cannot parse, and then searches the result.
const STAND_INS: &str = "MISSING_MAILBOX MISSING_DOMAIN SYNTAX_ERROR INVALID_ROUTE";
/// A message with more text or parts than this is searched every time.
const TEXT_BYTES: u64 = 1 << 20;
const PARTS: usize = 32;

/// A word of a message's text, whose [`inflected`] form is not in it.
pub(super) struct Sample {
    pub(super) uid: u32,
    pub(super) word: String,
}

pub(super) fn inflected(word: &str) -> String {
    format!("{word}s")
}

pub(super) fn sketch_all(
    messages: &BTreeMap<u32, Fetched>,
    reach: Reach,
) -> (Vec<(u64, Sketch)>, Option<Sample>) {
    let (mut all, mut sample) = (Vec::new(), None);
    for (&uid, message) in messages {
        let (mut sketcher, text) = (Sketcher::default(), text(message));
        add_header(&mut sketcher, message.header.as_deref().unwrap_or_default());
        sketcher.add(Field::Body, text.as_deref().filter(|_| reach == Reach::Everything));
        if reach == Reach::Addresses {
            sketcher.add(Field::Subject, None);
        }
        let sketch = sketcher.finish();
        // Only in plain ASCII is it sure what the server takes for a word.
        if sample.is_none()
            && let Some(text) = text.filter(|text| text.is_ascii())
        {
            let is_fit = |word: &&str| {
                (6..=12).contains(&word.len())
                    && word.bytes().all(|byte| byte.is_ascii_lowercase())
                    && !sketch.may_hold(Field::Body, &inflected(word))
            };
            sample = text.split(' ').find(is_fit).map(|word| Sample { uid, word: word.into() });
        }
        all.push((uid.into(), sketch));
    }
    (all, sample)
}

fn add_header(sketcher: &mut Sketcher, header: &[u8]) {
    // A server that cannot read a message just now may give an empty header for it.
    let is_whole =
        header.len() < corr_core::limits::HEADER_BYTES && mime::fields(header).next().is_some();
    for (name, field) in FIELDS {
        let named = mime::fields(header).filter(|(it, _)| it.eq_ignore_ascii_case(name.as_bytes()));
        for (_, value) in named {
            sketcher.add(field, mime::certain_value(value).as_deref());
            if !matches!(field, Field::Subject | Field::List) {
                sketcher.add(field, Some(STAND_INS));
            }
        }
        if !is_whole {
            sketcher.add(field, None);
        }
    }
}

fn all_parts(root: &Part) -> Vec<&Part> {
    [root].into_iter().chain(root.children.iter().flat_map(all_parts)).collect()
}

fn is_text(part: &Part) -> bool {
    part.media_type.starts_with("text/")
}

/// `None` for a message that is not to be judged. The search also goes into attached messages.
pub(super) fn text_bytes(root: &Part) -> Option<u64> {
    let parts = all_parts(root);
    let texts = parts.iter().filter(|part| is_text(part));
    let bytes = texts.fold(0, |sum, part| part.encoded_size.saturating_add(sum));
    let has_message = parts.iter().any(|part| part.media_type.starts_with("message/"));
    (bytes <= TEXT_BYTES && parts.len() <= PARTS && !has_message).then_some(bytes)
}

/// The FETCH items for each text, and for the header of each part below the root.
pub(super) fn items(root: &Part) -> String {
    let parts = all_parts(root);
    let headers = parts[1..].iter().map(|part| format!("BODY.PEEK[{}.MIME]", part.section));
    let texts = parts.iter().filter(|part| is_text(part));
    let items: Vec<_> =
        headers.chain(texts.map(|part| format!("BODY.PEEK[{}]", part.section))).collect();
    items.join(" ")
}

/// All that a search of the body can see, if that is beyond doubt.
fn text(message: &Fetched) -> Option<String> {
    let root = message.structure.as_deref().filter(|root| text_bytes(root).is_some())?;
    let mut text = String::new();
    for (at, part) in all_parts(root).into_iter().enumerate() {
        let own = || message.section(&format!("{}.MIME", part.section));
        if !part.is_certain(if at == 0 { message.header.as_deref()? } else { own()? }) {
            return None;
        }
        if is_text(part) {
            let encoded = message.section(&part.section)?;
            text += &part
                .certain_text(encoded)
                .filter(|_| encoded.len() as u64 == part.encoded_size)?;
            text.push('\n');
        }
    }
    Some(text)
}
