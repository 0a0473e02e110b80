//! Mail addresses, as they arrive and as people type them.

use std::{fmt, iter};

use idna::AsciiDenyList;
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_security::GeneralSecurityProfile;

use crate::{Error, Result, limits, text};

/// The longest address that SMTP carries (RFC 5321, section 4.5.3.1.3).
const ADDRESS_BYTES: usize = 254;
const LABEL_BYTES: usize = 63;
const FORMS: &str = "Write ana@example.com, Ana Costa <ana@example.com> or \
                     \"Costa, Ana\" <ana@example.com>, with commas between recipients.";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Address {
    /// The display name, or an empty string.
    pub name: String,
    pub address: String,
}

impl Address {
    pub fn new(name: impl Into<String>, address: impl Into<String>) -> Self {
        Self { name: name.into(), address: address.into() }
    }

    pub fn joined(addresses: &[Self]) -> String {
        addresses.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }

    /// As it is displayed, in at most `chars` characters. The name gives way first and the domain
    /// last, so that no sender can push the address out of sight.
    pub fn within(&self, chars: usize) -> String {
        let (whole, length) = (self.to_string(), self.address.chars().count());
        if whole.chars().count() <= chars {
            return whole;
        }
        if length > chars {
            return iter::once('…').chain(self.address.chars().skip(length + 1 - chars)).collect();
        }
        let room = (chars - length).saturating_sub("\"…\" <>".chars().count());
        let name = self.name.chars().take(room).chain((room > 0).then_some('…'));
        Self::new(name.collect::<String>(), &self.address).to_string()
    }

    pub fn domain(&self) -> &str {
        self.address.rsplit_once('@').map_or("", |(_, domain)| domain)
    }

    /// The form in which two addresses are compared.
    pub fn key(&self) -> String {
        self.address.to_lowercase()
    }

    /// Reads recipients as people type or paste them, with commas or semicolons between them.
    /// Each result [is valid](Self::is_valid) and has an ASCII domain. Blank text gives none.
    pub fn parse_list(text: &str) -> Result<Vec<Self>> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if text.contains(|c| c != '\t' && breaks_a_header(c)) {
            return Err(Error::usage("the recipients hold a line break or a control character")
                .hint("Put them on one line, with commas between them."));
        }
        let text = text::clean_line(text);
        let entries = split_entries(&text)?;
        limits::check("recipients", entries.len(), limits::RECIPIENTS)?;
        entries.into_iter().map(Self::parse_entry).collect()
    }

    /// Whether this is one mailbox that is safe to put into an SMTP envelope and a header.
    pub fn is_valid(&self) -> bool {
        let Some((local, domain)) = self.address.rsplit_once('@') else { return false };
        // A domain that IDNA has to tidy would be shown as one name and delivered to another.
        let is_as_shown = |ascii: String| {
            domain.is_ascii() || idna::domain_to_unicode(&ascii).0 == domain.to_lowercase()
        };
        self.address.len() <= ADDRESS_BYTES
            && !self.name.contains(breaks_a_header)
            && is_local_part(local)
            && ascii_domain(domain).is_some_and(is_as_shown)
    }

    fn parse_entry(entry: &str) -> Result<Self> {
        let (name, address) = name_and_address(entry);
        let parsed = || {
            let address = without_mailto(unquoted(address))?;
            let (local, domain) = address.rsplit_once('@')?;
            Some(Self::new(
                display_name(name, &address)?,
                format!("{local}@{}", ascii_domain(domain)?),
            ))
        };
        let parsed = parsed();
        let length = parsed.as_ref().map_or(0, |found| found.address.len());
        limits::check("bytes in a mail address", length, ADDRESS_BYTES)
            .map_err(|error| error.hint(FORMS))?;
        parsed.filter(Self::is_valid).ok_or_else(|| {
            let shown: String = entry.chars().take(ADDRESS_BYTES).collect();
            Error::usage(format!("\"{shown}\" is not a mail address")).hint(FORMS)
        })
    }
}

fn breaks_a_header(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
}

/// Splits at the commas and semicolons outside quotes and brackets.
fn split_entries(text: &str) -> Result<Vec<&str>> {
    // Outlook puts semicolons between recipients, and then leaves `Costa, Ana <…>` unquoted.
    let commas_in_names = text.contains(';');
    let (mut entries, mut start, mut has_address) = (Vec::new(), 0, false);
    let mut closer = None;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        has_address |= character == '@';
        match (closer, character) {
            (Some('"'), '\\') => _ = characters.next(),
            (Some('"'), '”' | '“') => closer = None,
            (Some(end), _) => closer = (character != end).then_some(end),
            (None, '"' | '“' | '„') => closer = Some('"'),
            (None, '<') => closer = Some('>'),
            (None, '(') => closer = Some(')'),
            (None, ',')
                if commas_in_names && !has_address && !text[start..at].trim().is_empty() => {}
            (None, ',' | ';') => {
                entries.push(text[start..at].trim());
                (start, has_address) = (at + 1, false);
            }
            (None, _) => {}
        }
    }
    if let Some(closer) = closer {
        return Err(
            Error::usage(format!("a closing {closer} is missing from the recipients")).hint(FORMS)
        );
    }
    entries.push(text[start..].trim());
    entries.retain(|entry| !entry.is_empty());
    Ok(entries)
}

/// Takes apart `Name <address>` and the older `address (Name)`.
fn name_and_address(entry: &str) -> (&str, &str) {
    let angled = entry.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
    let commented = || entry.strip_suffix(')')?.split_once('(').map(|(a, name)| (name, a));
    let (name, address) = angled.or_else(commented).unwrap_or(("", entry));
    (name.trim(), address.trim())
}

/// Refuses a name with another address in it, which is a recipient whose comma was forgotten.
fn display_name(name: &str, address: &str) -> Option<String> {
    let inner = unquoted(name);
    if inner.len() == name.len() {
        let mut words = name.split(' ').map(|word| word.trim_matches(['(', ')', '<', '>']));
        let is_other = |word: &str| {
            word.len() > 1 && word.contains('@') && !word.eq_ignore_ascii_case(address)
        };
        return (!words.any(is_other)).then(|| name.to_owned());
    }
    let pieces: Vec<_> = inner.split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect();
    Some(pieces.join("\\").trim().to_owned())
}

/// What stands inside one pair of quotes around the whole text, or else the text.
fn unquoted(text: &str) -> &str {
    let inside = |quotes: &[char]| text.strip_prefix(quotes)?.strip_suffix(quotes);
    let double = inside(&['"', '“', '”', '„']);
    (double.filter(|inner| inner.matches('"').count() == inner.matches("\\\"").count()))
        .or_else(|| inside(&['\'']).filter(|inner| !inner.contains("' ")))
        .unwrap_or(text)
}

/// Refuses a link with fields (`?cc=…`), since they would be lost.
fn without_mailto(address: &str) -> Option<String> {
    match address.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("mailto") => {
            let decoded = percent_decode_str(rest.trim()).decode_utf8().ok();
            decoded.filter(|_| !rest.contains('?')).map(Into::into)
        }
        _ => Some(address.to_owned()),
    }
}

/// RFC 5321, section 4.1.2, with the letters of RFC 6531 and without what parsers disagree on.
fn is_local_part(local: &str) -> bool {
    let is_atom_character = |c: char| match c {
        '!'..='~' => !"\"(),.:;<>@[\\]".contains(c),
        _ => !c.is_ascii() && c.identifier_allowed(),
    };
    let is_made_of = |text: &str, extra: &str| {
        !text.is_empty() && text.chars().all(|c| is_atom_character(c) || extra.contains(c))
    };
    // Some servers decode an RFC 2047 word even here, into a different address.
    !local.contains("=?")
        && match local.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(quoted) => is_made_of(quoted, " ."),
            None => local.split('.').all(|atom| is_made_of(atom, "")),
        }
}

fn ascii_domain(domain: &str) -> Option<String> {
    let is_label = |label: &str| {
        (1..=LABEL_BYTES).contains(&label.len()) && !label.starts_with('-') && !label.ends_with('-')
    };
    let domain = Some(domain).filter(|domain| domain.len() <= ADDRESS_BYTES)?;
    let ascii = idna::domain_to_ascii_cow(domain.as_bytes(), AsciiDenyList::STD3).ok()?;
    ascii.split('.').all(is_label).then(|| ascii.into_owned())
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            "" => formatter.write_str(&self.address),
            // Quoted, so that a name cannot pass for an address or for a second recipient.
            name if name.contains(['@', '<', '>', ',', ';', '"']) => {
                write!(formatter, "\"{}\" <{}>", name.replace('"', "'"), self.address)
            }
            name => write!(formatter, "{name} <{}>", self.address),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::Code;

    #[test]
    fn a_cut_takes_the_name_before_the_address_and_the_domain_last() {
        let sender = Address::new("boss@bank.test of the Bank", "eve@evil.test");
        assert_eq!(sender.within(99), sender.to_string());
        assert_eq!(sender.within(33), "\"boss@bank.test…\" <eve@evil.test>");
        assert_eq!([sender.within(13), sender.within(11)], ["eve@evil.test", "…@evil.test"]);
        assert!((1..50).all(|chars| sender.within(chars).chars().count() <= chars));
    }

    #[test]
    fn reads_recipients_as_people_write_them() {
        let cases: &[(&str, &[(&str, &str)])] = &[
            (" ", &[]),
            (
                "\u{feff} a@b ,; O'Neil+x@Example.COM;\r\n",
                &[("", "a@b"), ("", "O'Neil+x@example.com")],
            ),
            ("Zoë\t Ito< z@b >", &[("Zoë Ito", "z@b")]),
            (r#""Ito, \"Z\" <x@y>" <z@b>, c@d"#, &[("Ito, \"Z\" <x@y>", "z@b"), ("", "c@d")]),
            ("“Ito, Zoë” <z@b>", &[("Ito, Zoë", "z@b")]),
            ("Ito, Zoë <z@b>; 'c@d', e@f", &[("Ito, Zoë", "z@b"), ("", "c@d"), ("", "e@f")]),
            ("z@b (Ito, Zoë)", &[("Ito, Zoë", "z@b")]),
            ("MAILTO:a%2Bx@b, z@b <mailto:z@b>", &[("", "a+x@b"), ("z@b", "z@b")]),
            ("jörg@Bücher.example", &[("", "jörg@xn--bcher-kva.example")]),
            ("\"a b\"@c", &[("", "\"a b\"@c")]),
        ];
        for (text, expected) in cases {
            let expected: Vec<_> = expected.iter().map(|(n, a)| Address::new(*n, *a)).collect();
            assert_eq!(Address::parse_list(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn refuses_what_would_lose_or_add_a_recipient() {
        let cases = "ana|@b|a@|a@b@c|a..b@c|a@b.|a@-b|a@[127.0.0.1]|a@b c@d|a@b C <c@d>|\
                     A <a@b> C <c@d>|\"A\" <a@b> \"C\" <c@d>|a@b (c@d)|ben, Ana <a@b>|A <a@b|\"A <a@b>|\
                     A <a@b> x|A <a@b, c@d>|a@b\r\nBcc: c@d|a\0@b|mailto:a%0D%0A@b|mailto:a@b?cc=c@d|\
                     mailto:?to=a@b|=?utf-8?q?a?=@b|team: a@b;";
        for text in cases.split('|') {
            assert_eq!(Address::parse_list(text).map_err(|e| e.code), Err(Code::Usage), "{text}");
        }
        let many = |count| Address::parse_list(&"a@b,".repeat(count));
        assert_eq!(many(limits::RECIPIENTS).unwrap().len(), limits::RECIPIENTS);
        assert_eq!(many(limits::RECIPIENTS + 1).unwrap_err().code, Code::Limit);
    }

    #[test]
    fn judges_received_addresses() {
        for address in ["a@B.example", "用户@例子.example", "a@bücher.example"] {
            assert!(Address::new("A, B", address).is_valid(), "{address}");
        }
        let long = format!("{}@b", "a".repeat(ADDRESS_BYTES));
        for address in ["", "a@b>", "a b@c", "a\u{200b}@b", "a@b\u{ad}c", "\"a>\"@b", &long] {
            assert!(!Address::new("", address).is_valid(), "{address}");
        }
        assert!(!Address::new("A\r\nBcc: c@d", "a@b").is_valid());
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn what_is_accepted_is_safe(text in r#"(a@b|<a@b>|mailto:|%0a|[ ,;"“'\\<>()\r\nü]){0,6}"#) {
            for one in Address::parse_list(&text).unwrap_or_default() {
                prop_assert!(!one.to_string().contains(char::is_control));
                prop_assert!(!one.address.contains(['<', '>', ',', ';']));
                prop_assert_eq!(one.address.matches('@').count(), 1);
            }
        }
    }
}
