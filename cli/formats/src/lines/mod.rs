//! The content lines that iCalendar (RFC 5545 3.1) and vCard (RFC 6350 3.2) are made of.
//!
//! A [`Document`] is lossless: a line that is not changed is written back with the bytes it came
//! with. Names are compared in any letter case. Text from here has not been cleaned yet.

mod component;
mod folding;
mod property;

use std::borrow::Cow;

pub use component::Component;
use corr_core::{Code, Error, Result, limits};
use encoding_rs::{Encoding, UTF_8};
pub(crate) use folding::{fold, unfold};
pub use property::{Property, escape, split, unescape};

/// The largest object that is read.
pub const OBJECT_BYTES: usize = 16 << 20;
const LINES: usize = 200_000;
const DEPTH: usize = 16;

/// A whole file.
#[derive(Debug, Clone)]
pub struct Document {
    /// Has no name, and holds what is at the top level.
    top: Component,
    /// What ends a new line: the same as the file's first.
    newline: &'static str,
}

impl Document {
    pub fn new(root: Component) -> Self {
        let mut top = Component::nameless();
        top.add_child(root);
        Self { top, newline: "\r\n" }
    }

    /// Refuses a file that is too large, or whose `BEGIN` and `END` lines do not pair up.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        limits::check("bytes in one calendar or contact file", bytes.len(), OBJECT_BYTES)?;
        let bytes = without_mark(bytes);
        let (mut current, mut outer) = (Component::nameless(), Vec::new());
        for (index, line) in properties(&bytes).enumerate() {
            limits::check("lines in one calendar or contact file", index + 1, LINES)?;
            if line.is("BEGIN") {
                limits::check("components inside each other", outer.len() + 1, DEPTH)?;
                outer.push(std::mem::replace(&mut current, Component::begun_by(line)));
            } else if line.is("END") {
                let Some(parent) = outer.pop().filter(|_| current.is(line.value())) else {
                    return Err(malformed(format!("END:{:.40} has no BEGIN", line.value())));
                };
                let child = std::mem::replace(&mut current, parent);
                current.add_child(child.ended_by(line));
            } else {
                current.append(line);
            }
        }
        if !outer.is_empty() {
            return Err(malformed(format!("BEGIN:{:.40} has no END", current.name())));
        }
        let first_end = bytes.iter().find(|byte| matches!(byte, b'\r' | b'\n'));
        Ok(Self { top: current, newline: if first_end == Some(&b'\n') { "\n" } else { "\r\n" } })
    }

    /// The components at the top level with this name, such as `VCALENDAR` or `VCARD`.
    pub fn roots<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Component> {
        self.top.children(name)
    }

    /// The first of [`Document::roots`].
    pub fn root(&self, name: &str) -> Result<&Component> {
        self.top.components().find(|root| root.is(name)).ok_or_else(|| missing(name))
    }

    pub fn root_mut(&mut self, name: &str) -> Result<&mut Component> {
        self.top.components_mut().find(|root| root.is(name)).ok_or_else(|| missing(name))
    }

    /// In UTF-8 without a byte order mark, which Radicale refuses.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.top.each_line(&mut |line| line.write(self.newline, &mut bytes));
        bytes
    }
}

/// Something in a file that cannot be understood. `cause` is a lower-case clause.
pub fn malformed(cause: impl Into<String>) -> Error {
    Error::new(Code::Provider, cause).hint("Repair or remove it in the program that wrote it.")
}

/// Whether reading would garble some text: it is not UTF-8, and names no `CHARSET` as vCard 2.1 may.
pub fn has_unknown_encoding(bytes: &[u8]) -> bool {
    let is_broken = |bytes: &[u8]| str::from_utf8(bytes).is_err();
    is_broken(bytes)
        && is_broken(&unfold(bytes))
        && properties(bytes).all(|line| line.parameter("CHARSET").is_none())
}

fn missing(name: &str) -> Error {
    malformed(format!("there is no BEGIN:{name}"))
}

/// Every line, `BEGIN` and `END` included, without regard to how they nest.
pub(crate) fn properties(bytes: &[u8]) -> impl Iterator<Item = Property> {
    folding::lines(bytes).map(Property::read)
}

/// The lines that start with one of these names, at a fraction of the cost of parsing the file.
pub(crate) fn skim(bytes: &[u8], names: &[&str]) -> Vec<Property> {
    let starts = |line: &[u8], name: &str| {
        line.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
    };
    let bytes = without_mark(bytes);
    let wanted = folding::lines(&bytes).filter(|line| names.iter().any(|name| starts(line, name)));
    wanted.map(Property::read).collect()
}

fn without_mark(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some((encoding, length)) if encoding == UTF_8 => bytes[length..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}
