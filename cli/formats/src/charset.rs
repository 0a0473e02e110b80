//! Turns bytes into text, by the character set that is declared for them. Nothing is guessed.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// How far into a page a browser looks for its character set.
const PRESCAN_BYTES: usize = 1024;

/// Decodes as the WHATWG Encoding Standard does, so a byte order mark overrules the label.
pub(crate) fn decode<'a>(label: Option<&str>, bytes: &'a [u8]) -> Cow<'a, str> {
    if label.is_some_and(is_utf7) {
        return encodify::utf7::MAIL.decode_lossy(bytes).into();
    }
    label.and_then(named).unwrap_or(UTF_8).decode(bytes).0
}

/// A page without a label may declare its character set itself, as Word's do.
pub(crate) fn decode_html<'a>(label: Option<&str>, bytes: &'a [u8]) -> Cow<'a, str> {
    let has_label = label.is_some_and(|label| is_utf7(label) || named(label).is_some());
    match declared_in_page(bytes).filter(|_| !has_label) {
        Some(encoding) => encoding.decode(bytes).0,
        None => decode(label, bytes),
    }
}

/// Exchange writes its bounces in UTF-7 (RFC 2152), which the WHATWG leaves out.
pub(crate) fn is_utf7(label: &str) -> bool {
    ["utf-7", "unicode-1-1-utf-7"].iter().any(|name| label.eq_ignore_ascii_case(name))
}

pub(crate) fn named(label: &str) -> Option<&'static Encoding> {
    let label = label.to_ascii_lowercase();
    // IMAP servers report a missing label as us-ascii (RFC 2045 5.2), so both must mean the same.
    // cron and mailx give ASCII its other names, whatever bytes they send.
    if ["us-ascii", "ascii", "ansi_x3.4-1968"].contains(&label.as_str()) {
        return None;
    }
    let standard = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    // Programs also use their language's names, such as latin-1, euc_kr, cp932 and ms949.
    let code_page = || {
        let number = ["cp", "ms", "windows"].iter().find_map(|name| label.strip_prefix(name))?;
        codepage::to_encoding_no_replacement(number.trim_start_matches('-').parse().ok()?)
    };
    (standard(&label))
        .or_else(|| standard(&label.replace('_', "-")))
        .or_else(|| standard(&label.replace(['_', '-'], "")))
        .or_else(code_page)
}

fn declared_in_page(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(PRESCAN_BYTES)]);
    start.to_ascii_lowercase().split("<meta").skip(1).find_map(|rest| {
        let (_, value) = rest.split_once('>')?.0.split_once("charset=")?;
        let label = value.split(['"', '\'', ';', '/', ' ']).find(|word| !word.is_empty())?;
        // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        Some(named(label.trim())?.output_encoding())
    })
}
