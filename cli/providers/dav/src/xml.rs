//! XML as a small tree, matched by namespace and never by the server's prefixes.
//!
//! A name is written with our own prefix, such as `D:href`, both to match and to ask.

use corr_core::{Code, Error, Result};
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::ResolveResult;
use quick_xml::{NsReader, XmlVersion};

const DEPTH: usize = 32;
const ELEMENTS: usize = 2_000_000;
const SPACES: [(&str, &str); 5] = [
    ("D", "DAV:"),
    ("C", "urn:ietf:params:xml:ns:caldav"),
    ("A", "urn:ietf:params:xml:ns:carddav"),
    ("CS", "http://calendarserver.org/ns/"),
    ("OC", "http://owncloud.org/ns"),
];

#[derive(Debug, Default)]
pub(crate) struct Element {
    /// One of any other namespace has an empty prefix.
    pub(crate) name: String,
    /// Its `name` attribute, which is the only one that matters here.
    pub(crate) label: Option<Box<str>>,
    /// With line ends as they were sent.
    pub(crate) text: String,
    pub(crate) children: Vec<Element>,
}

impl Element {
    pub(crate) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(crate) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.child(name).is_some()
    }

    /// The first of that name, however deep.
    pub(crate) fn find(&self, name: &str) -> Option<&Self> {
        self.child(name).or_else(|| self.children.iter().find_map(|child| child.find(name)))
    }

    /// A child's text, unless it is blank.
    pub(crate) fn text_of(&self, name: &str) -> Option<&str> {
        Some(self.child(name)?.text.trim()).filter(|text| !text.is_empty())
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Self> {
        let index = self.children.iter().position(|child| child.name == name)?;
        Some(self.children.swap_remove(index))
    }

    fn opened(space: &ResolveResult, start: &BytesStart) -> Self {
        let is_bound = |uri| matches!(space, ResolveResult::Bound(space) if space.0 == uri);
        let prefix = SPACES.iter().find(|(_, uri)| is_bound(*uri)).map_or("", |(prefix, _)| prefix);
        let label = start.try_get_attribute("name").ok().flatten();
        let label = label.and_then(|label| label.normalized_value(XmlVersion::Implicit1_0).ok());
        let name = [prefix, ":", start.local_name().into_inner()].concat();
        Self { name, label: label.map(Into::into), ..Self::default() }
    }
}

/// Reads a whole document. Entities that it declares itself are not expanded.
pub(crate) fn parse(bytes: &[u8]) -> Result<Element> {
    parse_taking(bytes, |child| Ok(Some(child)))
}

/// Offers each child of the root to `take` as soon as it is whole, and keeps those it gives back.
pub(crate) fn parse_taking(
    bytes: &[u8],
    mut take: impl FnMut(Element) -> Result<Option<Element>>,
) -> Result<Element> {
    let text = String::from_utf8_lossy(bytes);
    let mut reader = NsReader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let (mut current, mut above) = (Element::default(), Vec::new());
    let mut elements = 0;
    loop {
        match reader.read_resolved_event().map_err(unusable)? {
            (_, Event::Start(_)) if above.len() == DEPTH || elements == ELEMENTS => {
                let message =
                    format!("the server's answer has more than {ELEMENTS} parts or {DEPTH} levels");
                return Err(Error::new(Code::Limit, message).hint("Check the account's URL."));
            }
            (space, Event::Start(start)) => {
                above.push(std::mem::replace(&mut current, Element::opened(&space, &start)));
                elements += 1;
            }
            (_, Event::End(_)) => {
                let parent = above.pop().ok_or_else(|| unusable("it ends before it starts"))?;
                let closed = std::mem::replace(&mut current, parent);
                if above.is_empty() {
                    return Ok(closed);
                }
                current.children.extend(if above.len() == 1 {
                    take(closed)?
                } else {
                    Some(closed)
                });
            }
            (_, Event::Text(text)) => current.text.push_str(&text),
            (_, Event::CData(text)) => current.text.push_str(&text),
            (_, Event::GeneralRef(name)) => match name.resolve_char_ref() {
                Ok(Some(character)) => current.text.push(character),
                Ok(None) => current.text.push_str(
                    quick_xml::escape::resolve_predefined_entity(&name)
                        .ok_or_else(|| unusable("it uses an unknown entity"))?,
                ),
                Err(_) => current.text.push(char::REPLACEMENT_CHARACTER),
            },
            (_, Event::Eof) => return Err(unusable("it is cut short")),
            _ => {}
        }
    }
}

pub(crate) fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Provider, format!("the server's answer is not the XML of WebDAV: {cause}"))
        .hint("Check the account's URL.")
}

/// A request's body, in which our prefixes are declared.
pub(crate) fn document(root: &str, content: &str) -> String {
    let spaces = SPACES.map(|(prefix, uri)| format!(r#" xmlns:{prefix}="{uri}""#)).concat();
    format!(r#"<?xml version="1.0" encoding="utf-8"?><{root}{spaces}>{content}</{root}>"#)
}

/// Asks for the properties, whose names are separated by white space.
pub(crate) fn prop(names: &str) -> String {
    let names: String = names.split_whitespace().flat_map(|name| ["<", name, "/>"]).collect();
    format!("<D:prop>{names}</D:prop>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_namespaces_and_text_is_whole() {
        let xml = "\u{feff}<?xml version='1.0'?><a xmlns='DAV:' xmlns:D='urn:other' xmlns:x='DAV:'>\
                   <D:href>no</D:href><x:href>a&#13;\n&amp;<![CDATA[<b>]]>\r\n.</x:href></a>";
        let root = parse(xml.as_bytes()).unwrap();
        assert_eq!((&*root.name, root.text_of("D:href")), ("D:a", Some("a\r\n&<b>\r\n.")));
    }

    #[test]
    fn what_is_not_whole_or_not_bounded_is_refused() {
        let deep = "<a>".repeat(DEPTH + 1) + &"</a>".repeat(DEPTH + 1);
        let entity = "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>";
        for xml in ["", "Welcome", "<a><b/>", "<a></b>", "</a>", entity, &deep] {
            assert!(parse(xml.as_bytes()).is_err(), "{xml}");
        }
    }
}
