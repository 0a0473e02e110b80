//! Tasks and contacts.

use corr_core::collection::Kind;
use corr_test_support::dav;

use super::{Bench, Outcome, each, kept, len, q, run_of_q, text};

/// Creates a task, and gives it as it is stored.
fn create(it: &Bench, flags: &str) -> Outcome<String> {
    it.made("", &format!("task create {flags}"))?;
    Ok(it.stored("vdir/tasks"))
}

/// The matches of a search for a card with these further lines.
fn card(it: &Bench, lines: &str) -> Outcome<serde_json::Value> {
    it.corr
        .file("vdir/people/a.vcf", format!("BEGIN:VCARD\nVERSION:3.0\nFN:Zoe\n{lines}END:VCARD\n"));
    Ok(it.ask("contact search zoe --all")?["items"].take())
}

limits! { quick:
    /// Limit: A task's title | 1,000 characters
    title: |it, n| kept(create(it, &"é".repeat(n))?.matches('é').count(), n),
    /// Limit: A task's notes | 100,000 bytes
    notes: |it, n| kept(run_of_q(&create(it, &format!("A --notes {}", q(n)))?), n),
    /// Limit: Labels in one task command | 50
    labels: |it, n| {
        kept(create(it, &format!("A --label {}", each(n, "é#,")))?.matches('é').count(), n)
    },
    /// Limit: A task's label | 100 characters
    label: |it, n| {
        kept(create(it, &format!("A --label {}", "é".repeat(n)))?.matches('é').count(), n)
    },
    /// Limit: Reminders in one task command | 10
    reminders: |it, n| {
        let flags: Vec<_> = (10..10 + n).map(|at| format!("--remind 2030-01-01T10:{at}")).collect();
        kept(create(it, &format!("A {}", flags.join(" ")))?.matches("BEGIN:VALARM").count(), n)
    },
    /// Limit: Addresses of a contact | 50
    addresses: |it, n| kept(len(&card(it, &each(n, "EMAIL:z#@x.example\n"))?), n),
    /// Limit: Phone numbers of a contact | 10
    phones: |it, n| kept(len(&card(it, &each(n, "TEL:55#\n"))?[0]["phones"]), n),
    /// Limit: A value of a contact | 300 characters
    value: |it, n| {
        let found = card(it, &format!("ORG:{}\n", "é".repeat(n)))?;
        kept(text(&found[0]["organization"]).chars().count(), n)
    },
}

limits! { slow:
    /// Limit: Tasks in one command, with their subtasks | 1,000
    batch: |it, n| {
        for name in (0..n).map(|number| number.to_string()) {
            it.corr.file(&format!("vdir/tasks/{name}.ics"), dav::sample(Kind::Task, &name, "A"));
        }
        it.made(
            "",
            &format!("task complete {}", it.corr.ids(&["task", "list", "--all"]).join(" ")),
        )?;
        kept(it.stored("vdir/tasks").matches("STATUS:COMPLETED").count(), n)
    },
}
