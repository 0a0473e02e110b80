//! Each field of each answer is taken away, and given another type.

use std::collections::BTreeSet;

use serde_json::json;

use super::Office;
use crate::calendar::{JANUARY, run};

/// The fields whose change goes unnoticed, although the command's result differs.
fn unnoticed(office: &Office, lines: &[String]) -> Vec<String> {
    let mut unnoticed = BTreeSet::new();
    for line in lines {
        let attempt = || run(&office.corr, &format!("{line} --json"));
        attempt().expect(0);
        office.order("owa.fields", json!({}));
        let sound = attempt().expect(0).stdout;
        let fields: Vec<String> =
            serde_json::from_value(office.order("owa.fields", json!({}))).unwrap();
        assert!(fields.len() > 10, "{line}: {fields:?}");
        for (field, how) in fields.iter().flat_map(|field| [(field, "drop"), (field, "retype")]) {
            office.order("owa.mutate", json!({"field": field, "how": how}));
            let output = attempt();
            if output.code != 0 {
                let is_clear =
                    matches!(output.code, 1 | 6) && output.stdout.contains("unexpected shape");
                assert!(is_clear, "{line}, {how} {field}: {output:#?}");
            } else if output.stdout != sound {
                unnoticed.insert(format!("{how} {field}"));
            }
        }
        office.order("owa.mutate", json!({}));
    }
    unnoticed.into_iter().collect()
}

#[test]
fn a_changed_answer_about_mail_is_an_error() {
    let office = Office::open();
    let read = format!("mail read {}", office.ids("mail list").join(" "));
    let lines = ["mail folders".into(), "mail list".into(), read];
    assert_eq!(unnoticed(&office, &lines), [""; 0]);

    let listed = office.ids("mail list");
    office.order("owa.mutate", json!({"how": "generalise"}));
    assert_eq!(office.ids("mail list"), listed);
}

/// Nothing else tells whether a series has exceptions, as `docs/calendar-providers.md` says.
#[test]
fn a_changed_answer_about_events_is_an_error() {
    let office = Office::open();
    let agenda = format!("agenda {JANUARY}");
    let ids = office.ids(&agenda);
    let lines = [
        agenda,
        format!("event read {}", ids[0]),
        format!("event read {}", ids[1]),
        "event search late".into(),
        "event free --from 2035-01-01 --to 2035-01-02 --with bob@example.test".into(),
    ];
    let event = crate::calendar::hour("Away", "01T13", "");
    let bob = |name, arguments| office.vendors.order("bob@example.test", name, arguments);
    let place = bob("graph_calendar.find", json!({"title": "Calendar"}));
    bob("graph_calendar.put", json!({"place": place, "file": "a", "text": event}));
    assert_eq!(unnoticed(&office, &lines), ["drop ModifiedOccurrences"]);
}
