//! From text to the tree, with a library for each format.

pub(crate) mod json;
mod toml;
mod yaml;

use crate::Format;
use crate::tree::Node;

pub(crate) struct Parsed<'a> {
    pub(crate) root: Option<Node<'a>>,
    pub(crate) has_comments: bool,
}

/// How deep containers may lie within each other.
pub(crate) const DEPTH: usize = 128;

pub(crate) enum Fault {
    /// The offset of what the format does not allow.
    At(usize),
    TooDeep,
}

impl From<usize> for Fault {
    fn from(offset: usize) -> Self {
        Self::At(offset)
    }
}

pub(crate) fn parse(format: Format, text: &str) -> Result<Parsed<'_>, Fault> {
    match format {
        Format::Json => json::parse(text),
        Format::Toml => toml::parse(text),
        Format::Yaml => yaml::parse(text),
    }
}
