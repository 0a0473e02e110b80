//! Any output that has no form of its own: flat objects as a table, the rest as names and values.

use corr_core::text;
use jiff::Timestamp;
use serde_json::Value;

use super::table::{self, Column};
use super::{DIM, paint};
use crate::wording::local;

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
        _ => value.is_null(),
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(set) => if *set { "yes" } else { "no" }.into(),
        Value::String(text) => text::clean_line(text),
        Value::Array(items) => items.iter().map(inline).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

pub(super) fn rows(items: &[Value]) -> Vec<String> {
    let Some(Value::Object(first)) = items.first() else { return vec!["None.".into()] };
    let says_something =
        |name: &&String| items.iter().any(|item| !is_blank(&item[name]) && item[name] != false);
    let column = |name: &String| {
        let cell = |item: &Value| match item[name].as_str().map(str::parse::<Timestamp>) {
            Some(Ok(time)) if name == "time" => local(time, "%F %R"),
            _ => inline(&item[name]),
        };
        let cells: Vec<_> = items.iter().map(cell).collect();
        // A heading gives way before a short value does.
        let longest = cells.iter().map(|cell| cell.chars().count().clamp(4, 12)).max();
        let least = longest.and_then(|least| u16::try_from(least).ok());
        let heading = name.replace('_', " ").to_uppercase();
        let is_whole = ["id", "time", "note"].contains(&name.as_str());
        Column { heading, cells, least: least.filter(|_| !is_whole) }
    };
    let columns: Vec<_> = first.keys().filter(says_something).map(column).collect();
    table::lines(&columns).unwrap_or_else(|| super::spaced(items.iter().map(fields)))
}

pub(super) fn fields(value: &Value) -> Vec<String> {
    indented(value, "")
}

fn indented(value: &Value, indent: &str) -> Vec<String> {
    let Value::Object(fields) = value else { return vec![format!("{indent}{}", inline(value))] };
    let (mut lines, deeper) = (Vec::new(), format!("{indent}  "));
    for (name, value) in fields.iter().filter(|(_, value)| !is_blank(value)) {
        let name = text::clean_line(name);
        let label = format!("{indent}{}", paint(DIM, &format!("{name}:")));
        match value {
            Value::Object(_) => lines.extend([label].into_iter().chain(indented(value, &deeper))),
            Value::Array(items) if items.iter().any(Value::is_object) => {
                lines.push(label);
                lines.extend(super::spaced(items.iter().map(|item| indented(item, &deeper))));
            }
            Value::Array(items) => {
                let margin = indent.len() + name.chars().count() + 2;
                let list = wrapped(items, margin).join(&format!("\n{:margin$}", ""));
                lines.push(format!("{label} {list}"));
            }
            _ => lines.push(format!("{label} {}", inline(value))),
        }
    }
    lines
}

/// A list in as many lines as it needs to the right of `margin`. No item is split.
fn wrapped(items: &[Value], margin: usize) -> Vec<String> {
    let room = table::width().map_or(usize::MAX, |width| usize::from(width).saturating_sub(margin));
    let mut lines = Vec::<String>::new();
    for (index, item) in items.iter().enumerate() {
        let item = inline(item) + if index + 1 < items.len() { "," } else { "" };
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < room => line.extend([" ", &item]),
            _ => lines.push(item),
        }
    }
    lines
}
