//! One YAML document. An alias is never expanded, so no file can grow in memory.

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, StructureStyle};
use serde_json::Value;

use super::{DEPTH, Fault, Parsed};
use crate::tree::{Kind, Layout, Member, Node};

type Located<'a> = (Event<'a>, Range<usize>);

struct Reader<'a> {
    text: &'a str,
    events: std::iter::Peekable<std::vec::IntoIter<Located<'a>>>,
}

pub(super) fn parse(text: &str) -> Result<Parsed<'_>, Fault> {
    let mut events = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| error.marker().byte_offset().unwrap_or(0))?;
        let is_frame = matches!(
            event,
            Event::StreamStart { .. }
                | Event::StreamEnd { .. }
                | Event::DocumentStart { .. }
                | Event::DocumentEnd { .. }
        );
        if !is_frame {
            let span = span.byte_range().filter(|span| text.get(span.clone()).is_some());
            events.push((event, span.ok_or(0_usize)?));
        }
    }
    let mut reader = Reader { text, events: events.into_iter().peekable() };
    let root = reader.events.peek().is_some().then(|| reader.node(0, 0)).transpose()?;
    match reader.events.next() {
        // A second document.
        Some((_, span)) => Err(Fault::At(span.start)),
        // A lone `---` holds a null that is not written.
        None => Ok(Parsed {
            root: root.filter(|root| !root.span.is_empty()),
            has_comments: text.contains('#'),
        }),
    }
}

impl<'a> Reader<'a> {
    /// A null that is not written is placed at `here`.
    fn node(&mut self, depth: usize, here: usize) -> Result<Node<'a>, Fault> {
        let (event, span) = self.events.next().ok_or(here)?;
        let source = self.text[span.clone()].trim_end();
        let trimmed = span.start..span.start + source.len();
        match event {
            _ if depth > DEPTH => Err(Fault::TooDeep),
            Event::Scalar { style: ScalarStyle::Plain { .. }, value, .. } => Ok(match &*value {
                "" | "~" if source != "~" => Node::scalar(here..here, Value::Null),
                plain => Node::scalar(trimmed, typed(plain)),
            }),
            Event::Scalar { value, .. } => Ok(Node::scalar(trimmed, value.into())),
            Event::MappingStart { style, .. } => self.container(Kind::Map, style, span, depth),
            Event::SequenceStart { style, .. } => self.container(Kind::List, style, span, depth),
            _ => Ok(Node::scalar(trimmed, source.into())),
        }
    }

    /// Anchors and comments may stand between an item and its dash.
    fn dash_before(&self, item: usize) -> Option<usize> {
        let mut end = item;
        self.text[..item].rsplit('\n').find_map(|line| {
            let content = line.trim_start();
            let dash = content.starts_with('-').then_some(end - content.len());
            end = end.saturating_sub(line.len() + 1);
            dash
        })
    }

    fn container(
        &mut self,
        kind: fn(Layout) -> Kind,
        style: StructureStyle,
        opening: Range<usize>,
        depth: usize,
    ) -> Result<Node<'a>, Fault> {
        // `[a: b]` holds a flow map that has no braces.
        let has_brackets =
            style == StructureStyle::Flow && self.text[opening.start..].starts_with(['[', '{']);
        let kind = kind(if has_brackets { Layout::Bracketed } else { Layout::Indented });
        let (mut members, mut end) = (Vec::new(), opening.start);
        let is_end = |(event, _): &Located| {
            matches!(event, Event::MappingEnd { .. } | Event::SequenceEnd { .. })
        };
        let closing = loop {
            if let Some((_, closing)) = self.events.next_if(is_end) {
                break closing;
            }
            let first = self.node(depth + 1, end)?;
            let member = if matches!(kind, Kind::Map(_)) {
                let rest = self.text[first.span.end..].trim_start_matches([' ', '\t']);
                let here =
                    rest.strip_prefix(':').map_or(first.span.end, |r| self.text.len() - r.len());
                let key =
                    first.value().as_str().map_or_else(|| first.value().to_string(), Into::into);
                Member { key, start: first.span.start, node: self.node(depth + 1, here)? }
            } else {
                let dash = (!has_brackets).then(|| self.dash_before(first.span.start)).flatten();
                Member { key: String::new(), start: dash.unwrap_or(first.span.start), node: first }
            };
            end = member.node.span.end;
            members.push(member);
        };
        let span = if has_brackets {
            let is_closed = self.text[closing.start..].starts_with([']', '}']);
            opening.start..is_closed.then_some(closing.start + 1).ok_or(opening.start)?
        } else {
            members.first().map_or(end, |first| first.start.min(end))..end
        };
        Ok(Node { span, kind, members: members.into() })
    }
}

fn typed(plain: &str) -> Value {
    match plain {
        "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => plain.parse().map_or_else(|_| plain.into(), Value::Number),
    }
}
