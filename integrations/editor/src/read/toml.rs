//! TOML.

use toml_edit::{Document, Item, TableLike, Value};

use super::{Fault, Parsed};
use crate::tree::{Kind, Layout, Member, Node};

pub(super) fn parse(text: &str) -> Result<Parsed<'_>, Fault> {
    let document = Document::parse(text).map_err(|error| error.span().unwrap_or_default().start)?;
    let root = map(document.as_table(), Layout::Implied, None);
    // One inside a string counts too, which errs on the careful side.
    Ok(Parsed { root: Some(root), has_comments: text.contains('#') })
}

fn item<'a>(item: &Item) -> Node<'a> {
    let section = |table: &toml_edit::Table| {
        let is_implied = table.is_implicit() || table.is_dotted();
        map(table, if is_implied { Layout::Implied } else { Layout::Section }, table.span())
    };
    match item {
        Item::None => Node::scalar(0..0, serde_json::Value::Null),
        Item::Value(inner) => value(inner),
        Item::Table(table) => section(table),
        Item::ArrayOfTables(tables) => list(tables.iter().map(section), Layout::Implied, 0..0),
    }
}

fn value<'a>(value: &Value) -> Node<'a> {
    let span = value.span().unwrap_or_default();
    match value {
        Value::String(text) => Node::scalar(span, text.value().as_str().into()),
        Value::Integer(number) => Node::scalar(span, (*number.value()).into()),
        Value::Float(number) => Node::scalar(span, number.value().to_string().into()),
        Value::Boolean(flag) => Node::scalar(span, (*flag.value()).into()),
        Value::Datetime(time) => Node::scalar(span, time.value().to_string().into()),
        Value::Array(items) => list(items.iter().map(self::value), Layout::Bracketed, span),
        Value::InlineTable(table) if table.is_dotted() => map(table, Layout::Implied, None),
        Value::InlineTable(table) => map(table, Layout::Bracketed, Some(span)),
    }
}

fn map<'a>(
    table: &dyn TableLike,
    layout: Layout,
    span: Option<std::ops::Range<usize>>,
) -> Node<'a> {
    let member = |(key, inner): (&str, &Item)| {
        let start = table.key(key).and_then(toml_edit::Key::span).unwrap_or_default().start;
        Member { key: key.into(), start, node: item(inner) }
    };
    let members: Vec<_> = table.iter().map(member).collect();
    let span = span.filter(|_| layout != Layout::Implied).unwrap_or_else(|| {
        let start = members.iter().map(|member| member.start).min().unwrap_or(0);
        start..members.iter().map(|member| member.node.span.end).max().unwrap_or(0)
    });
    Node { span, kind: Kind::Map(layout), members: members.into() }
}

fn list<'a>(
    items: impl Iterator<Item = Node<'a>>,
    layout: Layout,
    span: std::ops::Range<usize>,
) -> Node<'a> {
    let members = items.map(|node| Member { key: String::new(), start: node.span.start, node });
    Node { span, kind: Kind::List(layout), members: members.collect::<Vec<_>>().into() }
}
