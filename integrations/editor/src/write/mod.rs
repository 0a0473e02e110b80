//! The splices that make each edit, by the layout of the container. Where a layout allows several,
//! all are offered, the tidiest first, and the document keeps the first that is sound.

mod bracketed;
mod indented;
mod lines;
mod render;
mod sections;

use std::ops::Range;

use serde_json::{Value, json};

use crate::tree::{Layout, Node};
use crate::{Format, Step};

type Splice = (Range<usize>, String);

/// A text and its habits.
pub(crate) struct Writer<'a> {
    format: Format,
    text: &'a str,
    newline: &'static str,
    /// One level of indentation.
    unit: &'a str,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(format: Format, text: &'a str) -> Self {
        let is_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        let unit = text.lines().find_map(|line| {
            let (indent, content) = line.split_at(lines::indentation(line).len());
            let is_content =
                content.starts_with(|c: char| c == '"' || c == '-' || c.is_alphabetic());
            let is_allowed = format != Format::Yaml || !indent.contains('\t');
            (is_content && is_allowed && !indent.is_empty()).then_some(indent)
        });
        Self {
            format,
            text,
            newline: if is_crlf { "\r\n" } else { "\n" },
            unit: unit.unwrap_or("  "),
        }
    }

    pub(crate) fn is_usual(&self) -> bool {
        (self.newline, self.unit) == ("\n", "  ")
    }

    /// The text that stands for the last node of `trail`, if that is null or empty.
    pub(crate) fn vacancy(&self, trail: &[&Node]) -> Option<Range<usize>> {
        let node = trail.last().filter(|node| node.is_vacant(self.text))?;
        if !Self::is_in_block(trail) {
            return Some(node.span.clone());
        }
        let key = self.text[..node.span.start].trim_end_matches([' ', '\t']);
        // A tag or an anchor may end in a colon too.
        let is_property = key.split_whitespace().next_back()?.starts_with(['!', '&']);
        (key.ends_with(':') && !is_property).then_some(key.len()..node.span.end)
    }

    fn is_in_block(trail: &[&Node]) -> bool {
        matches!(trail, [.., parent, _] if parent.layout() == Some(Layout::Indented))
    }

    /// `trail` ends at the deepest container on `path` that exists.
    pub(crate) fn insertions(&self, trail: &[&Node], path: &[Step], value: &Value) -> Vec<String> {
        let missing = &path[trail.len().saturating_sub(1)..];
        // The container as it would be with nothing else in it.
        let alone = missing.iter().rev().fold(value.clone(), |inner, step| match step {
            Step::Key(key) => json!({ *key: inner }),
            Step::Named(_) => json!([inner]),
        });
        let Some(parent) = trail.last() else {
            let root = match self.format {
                Format::Yaml => self.block(&alone, ""),
                _ => vec![self.spread(&alone, "")],
            };
            return vec![spliced(self.text, vec![self.lines_at(self.text.len(), &root)])];
        };
        let edits = match (self.vacancy(trail), parent.layout()) {
            (Some(span), _) if Self::is_in_block(trail) => vec![self.open_block(span, &alone)],
            (Some(span), _) => {
                let filled = self.spread(&alone, self.indent_at(span.start));
                vec![vec![(span, filled)]]
            }
            (_, Some(Layout::Bracketed)) => vec![self.add_in_brackets(parent, &alone)],
            (_, Some(Layout::Indented)) => self.add_to_block(parent, &alone),
            (_, Some(_)) => vec![self.add_to_table(parent, path, value, &alone)],
            (_, None) => Vec::new(),
        };
        edits.into_iter().map(|edit| spliced(self.text, edit)).collect()
    }

    /// `start` is where the member that holds `node` starts.
    pub(crate) fn replacement(&self, start: usize, node: &Node, value: &Value) -> String {
        let mut splice = (node.span.clone(), self.inline(value));
        if node.layout() == Some(Layout::Indented) || node.span.is_empty() {
            let colon = self.text[start..].find(':').map_or(start, |colon| start + colon + 1);
            splice = (colon..node.span.end, format!(" {}", splice.1));
        }
        spliced(self.text, vec![splice])
    }

    pub(crate) fn removals(&self, parent: &Node, index: usize) -> Vec<String> {
        let member = &parent.members[index];
        match parent.layout() {
            Some(Layout::Bracketed) => self.cut_from_brackets(parent, index),
            Some(Layout::Indented) => {
                vec![self.without_lines(vec![self.whole_lines(member.start..member.node.span.end)])]
            }
            _ => vec![self.without_lines(self.table_lines(member))],
        }
    }

    /// Takes away an empty root, with its lines unless something else is on them.
    pub(crate) fn without_root(&self, span: Range<usize>) -> String {
        let lines = self.whole_lines(span.clone());
        if self.text[lines.clone()].trim().len() == span.len() {
            self.without_lines(vec![lines])
        } else {
            spliced(self.text, vec![(span, String::new())])
        }
    }
}

/// Splices that start at one place are made in the order given.
pub(crate) fn spliced(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(span, _)| span.start);
    let added: usize = splices.iter().map(|(_, new)| new.len()).sum();
    let (mut result, mut done) = (String::with_capacity(text.len() + added), 0);
    for (span, new) in splices {
        result.extend([&text[done..span.start.max(done)], &new]);
        done = done.max(span.end);
    }
    result + &text[done..]
}
