//! What FETCH responses say about one message.

use corr_formats::mime::Part;
use jiff::Timestamp;

use super::structure;
use super::value::Value;

/// An item is `None` when the server left it out or garbled it.
#[derive(Default)]
pub(crate) struct Fetched {
    pub(crate) flags: Option<Vec<String>>,
    pub(crate) received: Option<Timestamp>,
    pub(crate) size: Option<u64>,
    pub(crate) structure: Option<Box<Part>>,
    pub(crate) header: Option<Vec<u8>>,
    /// Bodies by section number. The whole message has the empty number.
    sections: Vec<(String, Vec<u8>)>,
}

impl Fetched {
    /// The UID and the items. News that names no UID is of no use.
    pub(super) fn parse(items: &Value<'_>) -> Option<(u32, Self)> {
        let (mut uid, mut fetched) = (None, Self::default());
        for (name, value) in items.pairs() {
            match name.to_ascii_uppercase().as_str() {
                "UID" => uid = value.number(),
                "FLAGS" => {
                    fetched.flags =
                        value.list().map(|all| all.iter().filter_map(Value::text).collect());
                }
                "INTERNALDATE" => fetched.received = value.bytes().and_then(arrival),
                "RFC822.SIZE" => fetched.size = value.number(),
                "BODYSTRUCTURE" => fetched.structure = structure::parse(value).map(Box::new),
                name => _ = fetched.add_section(name, value),
            }
        }
        Some((uid?, fetched))
    }

    fn add_section(&mut self, name: &str, value: &Value<'_>) -> Option<()> {
        let (section, _) = name.strip_prefix("BODY[")?.split_once(']')?;
        let bytes = value.bytes()?.to_vec();
        if section.starts_with("HEADER") {
            self.header = Some(bytes);
        } else {
            self.sections.push((section.to_owned(), bytes));
        }
        Some(())
    }

    /// A server may spread a message's items over several responses (RFC 3501, section 7.4.2).
    pub(crate) fn merge(&mut self, later: Self) {
        self.flags = later.flags.or(self.flags.take());
        self.received = later.received.or(self.received);
        self.size = later.size.or(self.size);
        self.structure = later.structure.or(self.structure.take());
        // Two fetches may ask for fewer and for more fields, and be answered in either order.
        self.header = self.header.take().into_iter().chain(later.header).max_by_key(Vec::len);
        self.sections.extend(later.sections);
    }

    pub(crate) fn section(&self, number: &str) -> Option<&[u8]> {
        self.sections.iter().find(|(name, _)| name == number).map(|(_, bytes)| bytes.as_slice())
    }

    pub(crate) fn take_section(&mut self, number: &str) -> Option<Vec<u8>> {
        let at = self.sections.iter().position(|(name, _)| name == number)?;
        Some(self.sections.swap_remove(at).1)
    }

    pub(crate) fn is_deleted(&self) -> bool {
        self.flags.iter().flatten().any(|flag| flag.eq_ignore_ascii_case(r"\Deleted"))
    }
}

fn arrival(text: &[u8]) -> Option<Timestamp> {
    Timestamp::strptime("%d-%b-%Y %H:%M:%S %z", text.trim_ascii()).ok()
}
