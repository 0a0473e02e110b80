//! A query is refused with advice, or gives a filter that can be written out and read back.

use corr_core::mail::Mark;
use corr_core::query::{Field, Filter, Place, Term, parse};
use corr_core::{Code, limits, text};
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

pub(super) fn seeds() -> Vec<Vec<u8>> {
    super::bytes_of([
        r#"from:(ana OR ben) -subject:"two \" words" {a b} 'tis 'so it is'"#,
        "to:a cc:b bcc:c body:“grüße” list:news.example label:Büro in:anywhere folder:Sent",
        "is:unread is:flagged | is:answered AND NOT is:draft has:attachment a or b and c",
        "after:2026-12-01 before:2027/01/02 since:yesterday older:\"1 Dec 2026\" newer:1799055000",
        "newer_than:7d older_than:1y newer_than:3m older_than:12h after:2026-12-01T09:30:00+01:00",
        "larger:10M smaller:1.5kb size:0 smaller:0 *wild* +1 re:plan https://example.org/a_(b)",
        "-(a -(b OR -{c d})) \u{1b}[31m\u{200d}🏴\u{feff}\u{202e} form:me AROUND",
    ])
}

pub(super) fn check(input: &[u8]) {
    let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
    let now = ZonedDateTime::new("2027-03-28T00:30:00Z".parse().unwrap(), berlin);
    let filter = match parse(&String::from_utf8_lossy(input), &now) {
        Ok(filter) => filter,
        Err(error) => {
            assert!(matches!(error.code, Code::Usage | Code::Limit), "{error:?}");
            assert!(error.hint.is_some(), "{error:?}");
            return assert_eq!(text::clean(&error.message), error.message);
        }
    };
    assert!(filter.terms().len() <= limits::QUERY_TERMS);
    for (term, _) in filter.terms() {
        if let Term::Text(_, text) = term {
            assert!(!text.is_empty() && !text.contains(char::is_control), "{text:?}");
        }
    }
    let filter = filter.rewrite(&mut |term, _| match spelled(term) {
        Some(_) => term.clone().into(),
        None => Term::HasAttachment.into(),
    });
    let query = written(&filter);
    match parse(&query, &now) {
        Ok(again) => assert_eq!(again, filter, "{query}"),
        // Every bracket is written out, and imported mail may be asked for in some places only.
        Err(error) => assert!(error.code == Code::Limit || query.contains("in:"), "{query}"),
    }
}

fn written(filter: &Filter) -> String {
    let joined = |parts: &[Filter]| parts.iter().map(written).collect::<Vec<_>>().join(" ");
    match filter {
        _ if *filter == Filter::NONE => "smaller:0".into(),
        _ if *filter == Filter::ANY => "-smaller:0".into(),
        Filter::Term(term) => spelled(term).unwrap(),
        Filter::Not(inner) => format!("-{}", written(inner)),
        Filter::And(parts) => format!("({})", joined(parts)),
        Filter::Or(parts) => format!("{{{}}}", joined(parts)),
    }
}

/// `None` where the language has no spelling that is sure to mean exactly this.
fn spelled(term: &Term) -> Option<String> {
    let quoted = |operator: &str, value: &str| {
        let is_plain = !value.contains(['\\', '“', '”', '„', '‟', '＂']);
        (is_plain && text::clean_line(value) == value)
            .then(|| format!("{operator}\"{}\"", value.replace('"', "\\\"")))
    };
    match term {
        Term::Text(Field::Anywhere, text) => quoted("", text),
        Term::Text(field, text) => quoted(&format!("{field:?}:"), text),
        Term::Marked(Mark::Label(label)) => quoted("label:", label),
        Term::Marked(mark) => Some(format!("is:{mark:?}")),
        Term::HasAttachment => Some("has:attachment".into()),
        Term::Larger(bytes) => u32::try_from(*bytes).ok().map(|bytes| format!("larger:{bytes}")),
        Term::In(Place::Named(name)) => quoted("in:", name),
        Term::In(Place::Anywhere) => Some("in:anywhere".into()),
        Term::Since(_) | Term::In(_) | Term::Related(_) => None,
    }
}
