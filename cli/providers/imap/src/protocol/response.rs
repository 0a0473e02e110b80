//! Turns one framed response into what it says. A malformed one says nothing, and spoils no other.

use corr_core::mail::Counts;

use super::value::{Value, values};
use super::{Fetched, Topic, Uids};

/// An OK, NO, BAD, BYE or PREAUTH line.
#[derive(Debug, Clone, Default)]
pub(crate) struct Status {
    /// In upper case.
    pub(crate) word: String,
    /// What stands in square brackets.
    code: String,
    pub(crate) text: String,
}

impl Status {
    /// Reads a response that has lost its tag.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let (word, rest) = first_word(line);
        let word = ["OK", "NO", "BAD", "BYE", "PREAUTH"]
            .into_iter()
            .find(|known| word.eq_ignore_ascii_case(known.as_bytes()))?;
        let rest = String::from_utf8_lossy(rest.trim_ascii());
        // A keyword in PERMANENTFLAGS may hold a bracket.
        let end = rest.find(")]").map(|at| at + 1).filter(|_| rest.starts_with("[PERM"));
        let (code, text) = match end.or_else(|| rest.find(']')) {
            Some(end) if rest.starts_with('[') => (&rest[1..end], &rest[end + 1..]),
            _ => ("", &*rest),
        };
        Some(Self { word: word.into(), code: code.into(), text: text.trim().into() })
    }

    /// The arguments of the response code, if it has this name.
    pub(crate) fn code(&self, name: &str) -> Option<&str> {
        let (found, arguments) = self.code.split_once(' ').unwrap_or((&self.code, ""));
        found.eq_ignore_ascii_case(name).then_some(arguments)
    }
}

/// A line of a LIST answer.
#[derive(Debug, Clone)]
pub(crate) struct Listed {
    /// As the server spells it.
    pub(crate) name: String,
    pub(crate) separator: Option<char>,
    /// In lower case.
    pub(crate) attributes: Vec<String>,
}

/// The prefixes of folder names (RFC 2342).
#[derive(Debug, Clone, Default)]
pub(crate) struct Namespaces {
    pub(crate) personal: Vec<String>,
    pub(crate) shared: Vec<String>,
}

/// An untagged response.
pub(crate) enum Data {
    Status(Status),
    Capabilities(String),
    Exists(u32),
    Listed(Listed),
    Counts(String, Counts),
    Namespaces(Namespaces),
    /// A folder, and those whom its ACL lets read it.
    Readers(String, Vec<String>),
    /// `None` for a search result that cannot be read, which must not pass for an empty one.
    Hits(Option<Uids>),
    Fetched(u32, Fetched),
}

impl Data {
    /// Reads a response that has lost its `* `.
    pub(super) fn parse(response: &[u8]) -> Option<Self> {
        if let Some(status) = Status::parse(response) {
            return Some(Self::Status(status));
        }
        let (first, rest) = first_word(response);
        let number = Value::Atom(first).number::<u32>();
        let (name, rest) = if number.is_some() { first_word(rest) } else { (first, rest) };
        let text = || String::from_utf8_lossy(rest);
        match name.to_ascii_uppercase().as_slice() {
            b"CAPABILITY" => Some(Self::Capabilities(text().into_owned())),
            b"EXISTS" => number.map(Self::Exists),
            b"LIST" => listed(&values(rest)).map(Self::Listed),
            b"STATUS" => counts(&values(rest)),
            b"NAMESPACE" => Some(Self::Namespaces(namespaces(&values(rest)))),
            b"ACL" => readers(&values(rest)),
            b"SEARCH" => Some(Self::Hits(hits(&text()))),
            b"ESEARCH" => Some(Self::Hits(extended_hits(&text()))),
            b"FETCH" => Fetched::parse(values(rest).first()?).map(|(uid, m)| Self::Fetched(uid, m)),
            _ => None,
        }
    }

    /// The kind of command that asks for this.
    pub(super) fn topic(&self) -> Topic {
        let describes_folder = |status: &Status| {
            ["UIDVALIDITY", "UIDNEXT", "PERMANENTFLAGS"]
                .iter()
                .any(|name| status.code(name).is_some())
        };
        match self {
            Self::Exists(_) => Topic::Select,
            Self::Status(status) if describes_folder(status) => Topic::Select,
            Self::Hits(_) => Topic::Search,
            Self::Fetched(..) => Topic::Fetch,
            Self::Listed(_) | Self::Counts(..) | Self::Namespaces(_) | Self::Readers(..) => {
                Topic::Folders
            }
            Self::Status(_) | Self::Capabilities(_) => Topic::Other,
        }
    }
}

/// The first word, and what follows the space behind it.
pub(super) fn first_word(line: &[u8]) -> (&[u8], &[u8]) {
    let end = line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len());
    (&line[..end], line.get(end + 1..).unwrap_or_default())
}

fn listed(values: &[Value<'_>]) -> Option<Listed> {
    let [attributes, separator, name, ..] = values else { return None };
    let attributes = attributes.list()?.iter().filter_map(Value::text);
    Some(Listed {
        name: name.folder()?,
        separator: separator.text().and_then(|text| text.chars().next()),
        attributes: attributes.map(|attribute| attribute.to_ascii_lowercase()).collect(),
    })
}

fn counts(values: &[Value<'_>]) -> Option<Data> {
    let [name, items, ..] = values else { return None };
    let count =
        |wanted| items.pairs().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?.1.number();
    Some(Data::Counts(
        name.folder()?,
        Counts { total: count("MESSAGES")?, unread: count("UNSEEN")? },
    ))
}

/// RFC 4314, section 3.6. An identifier that starts with `-` takes rights away.
fn readers(values: &[Value<'_>]) -> Option<Data> {
    let (name, entries) = values.split_first()?;
    let reader = |entry: &[Value<'_>]| {
        let (who, rights) = (entry[0].text()?, entry[1].text()?);
        (rights.contains('r') && !who.starts_with('-')).then_some(who)
    };
    Some(Data::Readers(name.folder()?, entries.chunks_exact(2).filter_map(reader).collect()))
}

fn namespaces(values: &[Value<'_>]) -> Namespaces {
    let prefixes = |kinds: &[Value<'_>]| {
        let all = kinds.iter().filter_map(Value::list).flatten();
        all.filter_map(|namespace| namespace.list()?.first()?.text()).collect()
    };
    let (personal, shared) = values.split_at(values.len().min(1));
    Namespaces { personal: prefixes(personal), shared: prefixes(shared) }
}

fn hits(text: &str) -> Option<Uids> {
    let numbers = text.split_whitespace().take_while(|word| !word.starts_with('('));
    numbers.map(|number| number.parse::<u32>().ok()).collect()
}

/// RFC 4731, section 3.1. Without hits there is no `ALL`.
fn extended_hits(text: &str) -> Option<Uids> {
    let mut words = text.split_whitespace().skip_while(|word| !word.eq_ignore_ascii_case("ALL"));
    words.nth(1).map_or(Some(Vec::new()), Uids::ranges_in).map(Uids::of_ranges)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FETCH: &[u8] = b"3 FETCH (X-NEW (1 (2)) FLAGS (\\Seen) INTERNALDATE \" 2-Jan-2027 \
        01:00:00 +0100\" BODYSTRUCTURE (\"text\") BODY[HEADER.FIELDS (To Cc)] {2}\r\n\r\n UID 9)\r\n";

    #[test]
    fn an_unknown_or_broken_item_spoils_no_other() {
        let Some(Data::Fetched(9, message)) = Data::parse(FETCH) else { panic!() };
        assert_eq!(message.received.unwrap().to_string(), "2027-01-02T00:00:00Z");
        assert_eq!(message.flags.unwrap(), [r"\Seen"]);
        assert_eq!(message.header.unwrap(), b"\r\n");
        assert!(message.structure.is_none());
        let undated = Data::parse(b"1 FETCH (UID 4 INTERNALDATE NIL)\r\n");
        assert!(matches!(undated, Some(Data::Fetched(4, Fetched { received: None, .. }))));
    }

    #[test]
    fn a_response_cut_anywhere_never_gives_another_uid() {
        for end in 0..FETCH.len() {
            assert!(matches!(Data::parse(&FETCH[..end]), None | Some(Data::Fetched(9, _))));
        }
    }

    #[test]
    fn search_results_are_read_or_known_to_be_unreadable() {
        let read = |line: &str| match Data::parse(line.as_bytes()) {
            Some(Data::Hits(hits)) => hits.map(|hits| hits.to_string()),
            _ => panic!(),
        };
        assert_eq!(read("SEARCH 3 1 2 9 (MODSEQ 5)\r\n").unwrap(), "1:3,9");
        assert_eq!(read("esearch (TAG \"c1\") UID ALL 7,4:2\r\n").unwrap(), "2:4,7");
        assert_eq!(read("ESEARCH (TAG \"c1\") UID\r\n").unwrap(), "");
        assert_eq!(read("SEARCH 1 x\r\n"), None);
    }

    #[test]
    fn a_code_is_kept_apart_from_its_text() {
        let status = Status::parse("no [Unavailable]é [1]\r\n".as_bytes()).unwrap();
        assert_eq!(status.code("UNAVAILABLE"), Some(""));
        assert_eq!((status.word.as_str(), status.text.as_str()), ("NO", "é [1]"));
    }
}
