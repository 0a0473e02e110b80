//! Events, and the files and collections that hold them.

use std::fs;

use corr_core::collection::Kind;
use corr_test_support::Rig;
use corr_test_support::dav::Homes;

use super::{Bench, Outcome, as_stated_if, each, kept, len, padded, q, run_of_q, text};

const BEGIN: &str = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nDTSTART:20300101T100000Z\n";
const END: &str = "END:VEVENT\nEND:VCALENDAR\n";
const WEEK: &str = "agenda --from 2030-01-01 --all";

/// Creates an event, and gives it as it is stored.
fn create(it: &Bench, flags: &str) -> Outcome<String> {
    it.made("", &format!("event create --start 2030-01-01T10:00 {flags}"))?;
    Ok(it.stored("vdir/events"))
}

/// Stores an event with these further lines, and counts its occurrences in its first week.
fn occurrences(it: &Bench, lines: &str) -> Outcome<usize> {
    it.corr.file("vdir/events/a.ics", [BEGIN, lines, END].concat());
    Ok(len(&it.ask(WEEK)?["items"]))
}

fn is_listed(it: &Bench, lines: &str) -> Outcome {
    assert_eq!(occurrences(it, lines)?, 1);
    Ok(())
}

fn window(it: &Bench, command: &str, days: usize) -> Outcome {
    let to = day(days) + "T00:00";
    let window = it.ask(&format!("{command} --from 2030-01-01 --to {to}"))?["window"].take();
    assert!(text(&window["to"]).starts_with(&to), "{window}");
    Ok(())
}

/// So many days after the first of 2030.
fn day(days: usize) -> String {
    (jiff::civil::date(2030, 1, 1) + jiff::Span::new().days(i64::try_from(days).unwrap()))
        .to_string()
}

/// `pattern` for each of so many days from February 2030 on, with `#` as its 10:00.
fn each_day(count: usize, pattern: &str) -> String {
    let time = |number| day(31 + number).replace('-', "") + "T100000Z";
    (0..count).map(|number| pattern.replace('#', &time(number))).collect()
}

/// A daily series with so many changed occurrences after its first week.
fn changed(it: &Bench, count: usize, range: &str) -> Outcome {
    let one = format!("END:VEVENT\nBEGIN:VEVENT\nUID:a\nRECURRENCE-ID{range}:#\nDTSTART:#\n");
    assert_eq!(occurrences(it, &format!("RRULE:FREQ=DAILY\n{}", each_day(count, &one)))?, 7);
    Ok(())
}

/// Fills the calendar with events of 2026, and finds the one of 2030 among them.
fn among(it: &Bench, others: usize, bytes_each: usize) -> Outcome {
    for number in 0..others {
        let start =
            BEGIN.replace("UID:a", &format!("UID:{number}")).replace("2030", "2026") + "X-LONG:";
        it.corr.file(
            &format!("vdir/events/{number}.ics"),
            padded(&start, "q", &format!("\n{END}"), bytes_each),
        );
    }
    it.lists(WEEK, 1)
}

limits! { quick:
    /// Limit: Window of an agenda or an event search | 3,660 days
    agenda_window: |it, n| window(it, "agenda", n),
    /// Limit: Window of `event free` | 366 days
    free_window: |it, n| window(it, "event free", n),
    /// Limit: People in `--with` | 50
    free_people: |it, n| {
        let output = it.corr.run(&["event", "free", "--json", "--with", &each(n, "p#@x.example,")]);
        // A vdir knows nobody else's time, and says so of each of them.
        if output.code == 1 {
            Bench::judge(&output).map(drop)
        } else {
            kept(output.stdout.matches("@x.example").count(), n)
        }
    },
    /// Limit: An event's title, place or link | 2,000 characters
    title: |it, n| kept(create(it, &"é".repeat(n))?.matches('é').count(), n),
    /// Limit: An event's notes, or a comment | 100,000 bytes
    notes: |it, n| kept(run_of_q(&create(it, &format!("A --notes {}", q(n)))?), n),
    /// Limit: People told by one write | 500
    guests: |it, n| {
        let invite = each(n, "p#@x.example,");
        let held = it.ask(&format!("event create A --start 2030-01-01T10:00 --invite {invite}"))?;
        let shown = held["preview"].to_string();
        kept((0..n).filter(|number| shown.contains(&format!("p{number}@x.example"))).count(), n)
    },
    /// Limit: Reminders of an event | 20
    reminders: |it, n| {
        kept(
            create(it, &format!("A {}", each(n, "--remind 1#m ")))?.matches("BEGIN:VALARM").count(),
            n,
        )
    },
    /// Limit: A new calendar's or task list's name | 200 characters
    name: |it, n| {
        it.made("", &format!("calendar create {}", "é".repeat(n)))?;
        kept(it.ask("calendar list")?.to_string().matches('é').count(), n)
    },
    /// Limit: Nested components of an iCalendar or vCard file | 16 levels
    levels: |it, n| is_listed(it, &("BEGIN:X-A\n".repeat(n - 2) + &"END:X-A\n".repeat(n - 2))),
    /// Limit: Time zones of an item | 50
    zones: |it, n| {
        let names = jiff::tz::db().available().filter(|name| name.as_str().starts_with("America/"));
        let dates = names.take(n).map(|name| format!("EXDATE;TZID={name}:20310101T100000\n"));
        is_listed(it, &dates.chain(["RRULE:FREQ=YEARLY\n".into()]).collect::<String>())
    },
    /// Limit: Rules of a series | 8
    rules: |it, n| is_listed(it, &each(n, "RRULE:FREQ=YEARLY;INTERVAL=1#\n")),
    /// Limit: A rule | 4,000 bytes
    rule_bytes: |it, n| {
        is_listed(it, &format!("RRULE:{}\n", padded("FREQ=YEARLY", " ", "", n - 2) + ";;"))
    },
    /// Limit: Changes to all later occurrences of a series | 100
    ranges: |it, n| changed(it, n, ";RANGE=THISANDFUTURE"),
    /// Limit: Added and excluded dates of a series | 10,000
    dates: |it, n| is_listed(it, &format!("RRULE:FREQ=YEARLY\n{}", each_day(n, "EXDATE:#\n"))),
    /// Limit: Occurrences of a series in a window, beyond one a day | 1,000
    in_a_window: |it, n| {
        let count = occurrences(it, &format!("RRULE:FREQ=MINUTELY;COUNT={}\n", n + 7));
        count.map(|count| assert_eq!(count, n + 7))
    },
    /// Limit: Folders in a vdir, with its own | 1,000
    vdir_folders: |it, n| {
        (4..n).for_each(|number| fs::create_dir(it.path(&format!("vdir/c{number}"))).unwrap());
        kept(len(&it.ask("calendar list --all")?["items"]) + 3, n)
    },
    /// Limit: Nested folders in a vdir | 3 levels
    vdir_levels: |it, n| {
        it.corr.file(&format!("vdir{}/a.ics", "/a".repeat(n)), [BEGIN, END].concat());
        as_stated_if(len(&it.ask(WEEK)?["items"]) == 0)
    },
}

limits! { slow:
    /// Limit: An iCalendar or vCard file | 10 MiB
    file_bytes: |it, n| is_listed(it, &padded("X-LONG:", "q", "\n", n - BEGIN.len() - END.len())),
    /// Limit: Lines of an iCalendar or vCard file | 200,000
    lines: |it, n| is_listed(it, &"X-A:q\n".repeat(n - 6)),
    /// Limit: Changed occurrences of a series | 10,000
    changed_occurrences: |it, n| changed(it, n, ""),
    /// Limit: Steps that a series' rule takes | 500,000
    steps: |it, n| {
        // A count can only be followed from the start.
        let start = jiff::civil::date(2030, 1, 1).at(0, 0, 0, 0)
            - jiff::Span::new().minutes(i64::try_from(it.roughly(n)).unwrap());
        let begin = BEGIN.replace("20300101T100000", &start.strftime("%Y%m%dT%H%M%S").to_string());
        let rule = format!("RRULE:FREQ=MINUTELY;COUNT={}\n", it.roughly(n) + 1);
        it.corr.file("vdir/events/a.ics", [&begin, &rule, END].concat());
        it.lists(WEEK, 1)
    },
    /// Limit: Files in a collection | 200,000
    files: |it, n| {
        it.corr.file("vdir/events/a.ics", [BEGIN, END].concat());
        among(it, n - 1, 120)
    },
    /// Limit: A collection | 256 MiB
    collection_bytes: |it, n| {
        let one = 1 << 16;
        let (start, others) = (format!("{BEGIN}X-LONG:"), n / one - 1);
        it.corr
            .file("vdir/events/a.ics", padded(&start, "q", &format!("\n{END}"), n - others * one));
        among(it, others, one)
    },
    /// Limit: Events of one listing, in memory | 128 MiB
    listing_bytes: |it, n| {
        let (count, notes) = (it.roughly(n) >> 20, q(1 << 20));
        for number in 0..count {
            let begin = BEGIN.replace("UID:a", &format!("UID:{number}"));
            it.corr.file(
                &format!("vdir/events/{number}.ics"),
                format!("{begin}DESCRIPTION:{notes}\n{END}"),
            );
        }
        it.lists(WEEK, count)
    },
    /// Limit: Collections of an account on a server | 1,000
    collections: |it, n| {
        let rig = Rig::builder().without_dovecot().radicale().start();
        let homes = Homes::radicale(&rig, &rig.user);
        (0..n).for_each(|number| drop(homes.create(Kind::Event, &number.to_string())));
        it.corr.add_account("real", &rig, &rig.user, &["--caldav", &rig.radicale_url()]);
        it.lists("-a real calendar list --all", n)
    },
}
