//! Decides whether a message matches a [`Filter`].

use std::cell::OnceCell;
use std::slice;

use unicode_normalization::UnicodeNormalization;

use super::{Field, Filter, Term};
use crate::mail::{Address, Headers, Mark, Summary};

impl Filter {
    /// Whether the message matches, or `None` when that depends on a `body` that was not given.
    pub fn matches(&self, summary: &Summary, body: Option<&str>) -> Option<bool> {
        Candidate { summary, body, folded: Default::default() }.matches(self)
    }
}

struct Candidate<'a> {
    summary: &'a Summary,
    body: Option<&'a str>,
    /// One for each [`Field`], so that a field is folded once however many terms ask for it.
    folded: [OnceCell<String>; 8],
}

impl Candidate<'_> {
    fn matches(&self, filter: &Filter) -> Option<bool> {
        match filter {
            Filter::Term(term) => self.has(term),
            Filter::Not(inner) => self.matches(inner).map(|answer| !answer),
            Filter::And(parts) => self.decide(parts, false),
            Filter::Or(parts) => self.decide(parts, true),
        }
    }

    /// One part that answers `decisive` settles the whole, even when others are unknown.
    fn decide(&self, parts: &[Filter], decisive: bool) -> Option<bool> {
        let mut otherwise = Some(!decisive);
        for part in parts {
            match self.matches(part) {
                Some(answer) if answer == decisive => return Some(decisive),
                Some(_) => {}
                None => otherwise = None,
            }
        }
        otherwise
    }

    fn has(&self, term: &Term) -> Option<bool> {
        let Summary { folders, position, headers, marks, size, has_attachments, .. } = self.summary;
        Some(match term {
            Term::Text(field, text) => return self.contains(*field, &fold(text)),
            Term::Marked(Mark::Label(wanted)) => marks
                .iter()
                .any(|mark| matches!(mark, Mark::Label(label) if fold(label) == fold(wanted))),
            Term::Marked(mark) => marks.contains(mark),
            Term::HasAttachment => *has_attachments,
            Term::Since(time) => position.second >= time.as_second(),
            Term::Larger(bytes) => size > bytes,
            Term::In(place) => folders.iter().any(|folder| place.is(folder, folders)),
            Term::Related(id) => headers.lineage().any(|related| related == id),
        })
    }

    fn contains(&self, field: Field, needle: &str) -> Option<bool> {
        let body = if field == Field::Body { self.body? } else { "" };
        let text = self.folded[field as usize].get_or_init(|| match field {
            Field::Body => fold(body),
            _ => folded_header(&self.summary.headers, field),
        });
        match text.contains(needle) {
            false if field == Field::Anywhere => self.contains(Field::Body, needle),
            found => Some(found),
        }
    }
}

/// The text that a field's terms are looked for in, with one line for each value. No needle holds a
/// line break, so none spans two values.
pub fn folded_header(headers: &Headers, field: Field) -> String {
    let people = |list: &[Address]| {
        let lines = list.iter().map(|one| fold(&format!("{} <{}>", one.name, one.address)));
        lines.collect::<Vec<_>>().join("\n")
    };
    match field {
        Field::From => people(slice::from_ref(&headers.from)),
        Field::To => people(&headers.to),
        Field::Cc => people(&headers.cc),
        Field::Bcc => people(&headers.bcc),
        Field::Subject => fold(&headers.subject),
        Field::List => fold(headers.list_id.as_deref().unwrap_or_default()),
        Field::Anywhere => [Field::Subject, Field::From, Field::To, Field::Cc]
            .map(|field| folded_header(headers, field))
            .join("\n"),
        Field::Body => String::new(),
    }
}

/// The form in which text is compared: one letter case, composed accents and single spaces.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !folded.is_empty() {
            folded.push(' ');
        }
        if word.is_ascii() {
            folded.push_str(word);
            continue;
        }
        // Going through upper case also joins ß with ss and ς with σ. Turkish İ would keep its dot.
        let lower = word.nfc().map(|c| if c == 'İ' { 'i' } else { c }).flat_map(char::to_lowercase);
        folded.extend(lower.flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc());
    }
    folded.make_ascii_lowercase();
    folded
}
