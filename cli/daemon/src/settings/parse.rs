//! Strict, versioned TOML whose errors give the line and the cause, and never quote the line.

use std::ops::Range;
use std::path::Path;

use corr_core::config::Fault;
use corr_core::{Code, Error, Result};
use serde::de::DeserializeOwned;
use toml_edit::{Document, Item};

/// A file without a single setting means the defaults.
pub(super) fn file<T: DeserializeOwned + Default>(
    text: &str,
    path: &Path,
    version: u32,
    check: impl Fn(&T) -> Result<(), Fault>,
) -> Result<T> {
    let error = |span: Option<Range<usize>>, cause: &str| {
        let before = text.as_bytes().iter().take(span.unwrap_or_default().start);
        let line = before.filter(|byte| **byte == b'\n').count() + 1;
        Error::new(Code::Config, format!("{}, line {line}: {}", path.display(), cause.trim()))
            .hint("Correct that line. Nothing runs until the file is valid.")
    };
    let document = Document::parse(text.to_owned()).map_err(|fault| {
        let note = likely_slip(text, fault.span().unwrap_or_default().start);
        error(fault.span(), &format!("{}{note}", fault.message()))
    })?;
    if document.is_empty() {
        return Ok(T::default());
    }
    let stated = document.get("version");
    match stated.and_then(Item::as_integer) {
        Some(stated) if (1..=i64::from(version)).contains(&stated) => {}
        Some(newer) if newer > i64::from(version) => {
            let cause =
                format!("version {newer} is newer than this corr reads, which is {version}");
            return Err(error(stated.and_then(Item::span), &cause)
                .hint("Update corr. The file was not changed."));
        }
        _ => {
            let hint = format!("Put `version = {version}` at the top of the file.");
            return Err(
                error(stated.and_then(Item::span), "the version is missing or wrong").hint(hint)
            );
        }
    }
    let value = toml_edit::de::from_document(document.clone())
        .map_err(|fault| error(fault.span(), &without_value(fault.message())))?;
    check(&value).map_err(|Fault { keys, error: cause }| {
        let located = error(span_of(document.as_item(), &keys), &cause.message);
        Error { hint: cause.hint.or(located.hint.clone()), ..located }
    })?;
    Ok(value)
}

/// These lines look right to whoever pasted or typed them, so the parser's words would puzzle.
fn likely_slip(text: &str, offset: usize) -> &'static str {
    let (before, after) = text.split_at_checked(offset).unwrap_or_default();
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    if after.lines().next().is_some_and(|rest| rest.contains(['\u{a0}', '“', '”'])) {
        " (the line has a no-break space or curly quotes)"
    } else if line.starts_with("```") {
        " (the line is the fence of a Markdown code block)"
    } else if before[start..].contains('\\') {
        " (put a path with backslashes in single quotes)"
    } else {
        ""
    }
}

/// Serde quotes a value of the wrong type, which could be a password or a URL that holds one.
fn without_value(cause: &str) -> String {
    let wrong =
        cause.strip_prefix("invalid type: ").and_then(|rest| rest.rsplit_once(", expected "));
    match wrong {
        Some((found, expected)) => {
            let kind = found.split(['"', '`']).next().unwrap_or_default().trim();
            let is_table = expected.starts_with("struct ") || expected == "a map";
            format!("expected {}, found {kind}", if is_table { "a table" } else { expected })
        }
        None => cause.to_owned(),
    }
}

/// Where the deepest of `keys` that exists is written. A key with dots may stand for nested ones.
fn span_of(item: &Item, keys: &[String]) -> Option<Range<usize>> {
    let (first, rest) = keys.split_first()?;
    let table = item.as_table_like()?;
    if let Some((key, inner)) = table.get_key_value(first) {
        return span_of(inner, rest).or_else(|| key.span());
    }
    let nested: Vec<_> = first.split('.').map(str::to_owned).collect();
    (nested.len() > 1).then(|| span_of(item, &nested)).flatten()
}
