//! Writes a filter as a restriction, which then holds for at least every match.
//!
//! Outlook Web's search of words is not used: it leaves a folder behind in the mailbox, and has
//! been seen to answer with nothing, as if that were a success.

use std::ops::Range;

use corr_core::mail::Mark;
use corr_core::query::{Field, Filter, Term};
use corr_rest::outlook::words::{compare, joined, property, tag, typed};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::row::{DISPLAY_BCC, IN_REPLY_TO, LAST_VERB, REFERENCES, TRANSPORT_HEADER};

pub(crate) const SENT: &str = "item:DateTimeSent";
pub(crate) const RECEIVED: &str = "item:DateTimeReceived";
/// Exchange counts time from the year 1601, and reads none after the year 9999.
const TIMES: Range<i64> = -11_644_473_600..253_370_764_800;
/// The sender's name, and their address in two forms.
const SENDER: [u16; 3] = [0x0042, 0x0065, 0x5d02];
const FLAG_STATUS: u16 = 0x1090;

/// The tests that must all hold, for a filter without places.
pub(crate) fn tests(filter: &Filter, period: &Range<i64>) -> Vec<Value> {
    let askable = filter.rewrite(&mut |term, negated| match (test(term), negated) {
        (Some(_), false) => term.clone().into(),
        (_, true) if matches!(term, Term::Marked(Mark::Read) | Term::HasAttachment) => {
            term.clone().into()
        }
        (_, true) => Filter::NONE,
        (None, false) => Filter::ANY,
    });
    let start = (period.start > TIMES.start).then(|| since(SENT, period.start));
    // A message that is dated far ahead counts by its arrival.
    let end = (period.end < TIMES.end)
        .then(|| joined("Or", [SENT, RECEIVED].map(|time| before(time, period.end))));
    askable.conjuncts().iter().filter_map(spelled).chain(start).chain(end).collect()
}

/// Whether the server's answer to a term is taken as it is.
pub(crate) fn decides(term: &Term) -> bool {
    match term {
        Term::Text(Field::Body, _) => true,
        Term::Text(Field::Anywhere, text) => !text.contains(['@', '<', '>']),
        _ => false,
    }
}

pub(crate) fn since(time: &'static str, second: i64) -> Value {
    compare(&property(time), "IsGreaterThanOrEqualTo", &instant(second))
}

pub(crate) fn before(time: &'static str, second: i64) -> Value {
    compare(&property(time), "IsLessThan", &instant(second))
}

pub(crate) fn has_message_id(id: &str) -> Value {
    compare(&property("message:InternetMessageId"), "IsEqualTo", &format!("<{id}>"))
}

fn instant(second: i64) -> String {
    Timestamp::from_second(second.clamp(TIMES.start, TIMES.end)).unwrap_or_default().to_string()
}

fn spelled(filter: &Filter) -> Option<Value> {
    let each = |parts: &[Filter]| parts.iter().map(spelled).collect::<Option<Vec<_>>>();
    match filter {
        Filter::Term(term) => test(term),
        Filter::Not(inner) => spelled(inner).map(|inner| not(&inner)),
        Filter::And(parts) => Some(joined("And", each(parts)?)),
        Filter::Or(parts) => Some(joined("Or", each(parts)?)),
    }
}

fn not(test: &Value) -> Value {
    typed("Not", json!({ "Item": test }))
}

fn contains(path: &Value, text: &str) -> Value {
    let fields = json!({
        "Item": path,
        "Constant": typed("Constant", json!({ "Value": text })),
        "ContainmentMode": "Substring",
        "ContainmentComparison": "IgnoreCase",
    });
    typed("Contains", fields)
}

fn test(term: &Term) -> Option<Value> {
    let is_set = |uri| compare(&property(uri), "IsEqualTo", "true");
    let equals = |number, value| compare(&tag(number, "Integer"), "IsEqualTo", value);
    Some(match term {
        Term::Text(field, text) => return text_test(*field, text),
        Term::Marked(Mark::Read) => is_set("message:IsRead"),
        Term::Marked(Mark::Flagged) => equals(FLAG_STATUS, "2"),
        Term::Marked(Mark::Answered) => joined("Or", ["102", "103"].map(|v| equals(LAST_VERB, v))),
        Term::Marked(Mark::Forwarded) => equals(LAST_VERB, "104"),
        Term::Marked(Mark::Label(name)) => contains(&property("item:Categories"), name),
        Term::HasAttachment => is_set("item:HasAttachments"),
        Term::Larger(bytes) => {
            let bytes = i32::try_from(*bytes).ok()?.to_string();
            compare(&property("item:Size"), "IsGreaterThan", &bytes)
        }
        Term::Related(id) => {
            let naming = |number| contains(&tag(number, "String"), &format!("<{id}>"));
            joined("Or", [has_message_id(id), naming(REFERENCES), naming(IN_REPLY_TO)])
        }
        Term::Marked(Mark::Draft) | Term::Since(_) | Term::In(_) => return None,
    })
}

fn text_test(field: Field, text: &str) -> Option<Value> {
    let (header, sender) = (tag(TRANSPORT_HEADER, "String"), SENDER.map(|n| tag(n, "String")));
    let [subject, body, to, cc] =
        ["item:Subject", "item:Body", "item:DisplayTo", "item:DisplayCc"].map(property);
    let any = |paths: &[Value]| joined("Or", paths.iter().map(|path| contains(path, text)));
    // Recipients' addresses are only in the header, and one's own mail has none.
    let recipient = |names: Value| {
        let is_own = not(&typed("Exists", json!({ "Item": header })));
        joined("Or", [contains(&names, text), contains(&header, text), is_own])
    };
    Some(match field {
        Field::Subject => any(&[subject]),
        Field::Body => any(&[body]),
        // It may span a name and its address, which the server keeps apart.
        _ if text.contains(['<', '>']) => return None,
        Field::Anywhere => {
            let addresses = text.contains('@').then(|| header.clone());
            let paths = [subject, body, to, cc].into_iter().chain(sender).chain(addresses);
            any(&paths.collect::<Vec<_>>())
        }
        Field::From => any(&sender),
        Field::To => recipient(to),
        Field::Cc => recipient(cc),
        Field::Bcc => recipient(tag(DISPLAY_BCC, "String")),
        Field::List if text.is_ascii() => any(std::slice::from_ref(&header)),
        Field::List => return None,
    })
}
