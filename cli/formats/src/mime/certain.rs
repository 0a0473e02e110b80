//! Decodes only what every decoder reads alike, for predicting another program's search.
//!
//! Programs differ on broken encodings, on repeated fields, and on the tables of multi-byte
//! character sets. All of that gives `None` here, where the rest of this module does its best.

use std::borrow::Cow;

use encodify::{base64, qp};

use super::Part;
use super::fields::fields;
use super::transfer::TransferEncoding;
use crate::charset;

const UTF8: [&str; 4] = ["utf-8", "utf8", "us-ascii", "ascii"];
/// How the labels of single-byte character sets begin. Where their tables differ, one program has
/// a control character or a sign, and ours a letter.
const SINGLE_BYTE: [&str; 5] = ["iso-8859-", "windows-125", "cp125", "koi8-r", "latin1"];
/// These spell ASCII as ASCII, until an escape or a high byte comes.
const MULTI_BYTE: [&str; 9] = [
    "iso-2022-jp",
    "shift_jis",
    "euc-jp",
    "euc-kr",
    "ks_c_5601-1987",
    "gb2312",
    "gbk",
    "gb18030",
    "big5",
];
const ESCAPE: u8 = 0x1b;

impl Part {
    /// Whether `header`, the part's own, can be taken to describe nothing but this part.
    pub fn is_certain(&self, header: &[u8]) -> bool {
        let values = |wanted: &str| -> Vec<_> {
            let named =
                fields(header).filter(|(name, _)| name.eq_ignore_ascii_case(wanted.as_ref()));
            named.map(|(_, value)| String::from_utf8_lossy(value).to_ascii_lowercase()).collect()
        };
        let is_typed = match values("content-type").as_slice() {
            [] => true,
            [value] => {
                value.starts_with(&self.media_type)
                    && value.matches("charset").count() <= 1
                    && !value.contains("charset*")
            }
            _ => false,
        };
        let is_encoded = match values("content-transfer-encoding").as_slice() {
            [] => self.encoding == TransferEncoding::Identity,
            [value] => {
                ["7bit", "8bit", "binary", "base64", "quoted-printable"].contains(&value.as_str())
                    && TransferEncoding::named(value) == self.encoding
            }
            _ => false,
        };
        is_typed && is_encoded && header.len() < corr_core::limits::HEADER_BYTES
    }

    /// A text that has every word of this leaf, markup included.
    pub fn certain_text(&self, encoded: &[u8]) -> Option<String> {
        let bytes = match self.encoding {
            TransferEncoding::Identity => encoded.into(),
            TransferEncoding::Base64 => strict_base64(encoded)?.into(),
            TransferEncoding::QuotedPrintable => qp::BODY.strict().decode(encoded).ok()?,
            TransferEncoding::Uuencode => return None,
        };
        characters(self.charset.as_deref().unwrap_or(UTF8[0]), &bytes).map(Cow::into_owned)
    }
}

/// A text that has every word of a field's value, with its encoded words both decoded and not.
pub fn certain_value(value: &[u8]) -> Option<String> {
    let value = str::from_utf8(value).ok()?;
    // A program that drops a comment joins the encoded words around it.
    if value.contains('(') && value.matches("=?").count() > 1 {
        return None;
    }
    let (mut text, mut rest) = (String::new(), value);
    while let Some((before, word)) = rest.split_once("=?") {
        let [label, kind, tail] = word.splitn(3, '?').collect::<Vec<_>>()[..] else { return None };
        let encoded;
        (encoded, rest) = tail.split_once("?=")?;
        if encoded.contains(|c: char| c == '?' || !c.is_ascii_graphic()) {
            return None;
        }
        let bytes = match kind {
            "b" | "B" => strict_base64(encoded.as_bytes())?,
            "q" | "Q" if !encoded.ends_with('=') => {
                qp::BODY.strict().decode(encoded.as_bytes()).ok()?.into_owned()
            }
            _ => return None,
        };
        let label = label.to_ascii_lowercase();
        text += before;
        text += &declared(&label, &bytes)?;
    }
    Some(if rest.len() == value.len() {
        value.to_owned()
    } else {
        format!("{text}{rest}\n{value}")
    })
}

fn strict_base64(encoded: &[u8]) -> Option<Vec<u8>> {
    let mut symbols = encoded.to_vec();
    symbols.retain(|byte| !matches!(byte, b'\r' | b'\n'));
    base64::STANDARD.decode(symbols).ok()
}

/// The text as declared, and as a program that does not know the label reads it.
fn characters<'a>(label: &str, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    let text = declared(label, bytes)?;
    if text.as_bytes() == bytes {
        return Some(text);
    }
    Some(format!("{text}\n{}", String::from_utf8_lossy(bytes)).into())
}

fn declared<'a>(label: &str, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    let is_plain = || bytes.is_ascii() && !bytes.contains(&ESCAPE);
    if UTF8.contains(&label) || (MULTI_BYTE.contains(&label) && is_plain()) {
        return str::from_utf8(bytes).ok().map(Cow::from);
    }
    let encoding = charset::named(label).filter(|encoding| encoding.is_single_byte())?;
    let is_listed = SINGLE_BYTE.iter().any(|start| label.starts_with(start));
    is_listed.then(|| encoding.decode_without_bom_handling(bytes).0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mime::Layout;

    fn text_of(header: &str, body: &[u8]) -> Option<String> {
        let raw = [header.as_bytes(), b"\r\n\r\n", body].concat();
        let layout = Layout::of(&raw).unwrap();
        layout.root().certain_text(body).filter(|_| layout.root().is_certain(header.as_bytes()))
    }

    #[test]
    fn a_part_is_decoded_only_beyond_doubt() {
        let (base64, quoted) =
            ("Content-Transfer-Encoding: BASE64", "Content-Transfer-Encoding: quoted-printable");
        for (header, body, expected) in [
            (base64, &b"Zm94\r\naGVu\r\n"[..], Some("foxhen")),
            (base64, b"Zm8=\r\naGVu\r\n", None),
            (base64, b"Zm94\r\n-- footer", None),
            (quoted, b"f=\r\no=78", Some("fox")),
            (quoted, b"a=zz", None),
            ("Content-Transfer-Encoding: base64; x=y", b"Zm94", None),
            ("Content-Type: text/plain; charset=iso-8859-1", b"f\xfcr", Some("für\nf\u{fffd}r")),
            ("Content-Type: text/plain", b"f\xfcr", None),
            ("Content-Type: text/plain; charset=utf-7", b"+AGY-ox", None),
            ("Content-Type: text/plain; charset=ibm037", b"fox", None),
            ("Content-Type: text/plain; charset=shift_jis", b"fox", Some("fox")),
            ("Content-Type: text/plain; charset=shift_jis", b"\x87\x40", None),
            ("Content-Type: image/png\r\nContent-Type: text/plain", b"fox", None),
        ] {
            assert_eq!(text_of(header, body).as_deref(), expected, "{header} {body:?}");
        }
    }

    #[test]
    fn a_value_is_decoded_only_beyond_doubt() {
        let value = "a =?UTF-8?Q?f=C3=BCr?= =?latin1?b?/A==?= b";
        assert_eq!(certain_value(value.as_bytes()), Some(format!("a für ü b\n{value}")));
        for doubtful in
            ["=?utf-8?q?a b?=", "=?utf-8?q?=C3?= =?utf-8?q?=BC?=", "=?x?q?a?=", "=?utf-8?b?Zm9?="]
        {
            assert_eq!(certain_value(doubtful.as_bytes()), None, "{doubtful}");
        }
    }
}
