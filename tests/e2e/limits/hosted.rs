//! Mail, calendars, tasks and contacts on the fakes of the vendors.

use std::fs::File;

use corr_core::collection::Kind;
use corr_test_support::vendors::Fault;
use corr_test_support::{Rig, dav};
use serde_json::{Value, json};

use super::{Bench, Outcome, as_stated_by, each, kept, len, q, run_of_q};
use crate::vendors::account::{come_back, consent};

const ME: &str = "alice@example.test";
const GOOGLE_CALENDAR: [&str; 3] = ["google", "calendar", "google_calendar"];
const GRAPH_CALENDAR: [&str; 3] = ["microsoft", "calendar", "graph_calendar"];
const GOOGLE_TASKS: [&str; 3] = ["google", "tasks", "google_tasks"];
const GRAPH_TASKS: [&str; 3] = ["microsoft", "tasks", "graph_todo"];
const GRAPH_CONTACTS: [&str; 3] = ["microsoft", "contacts", "graph_contacts"];
const GMAIL: [&str; 3] = ["google", "mail", "gmail"];

/// Adds the account `cloud`, and gives a way to order its fake about.
fn cloud<'a>(
    it: &'a Bench,
    [provider, service, fake]: [&'a str; 3],
) -> impl Fn(&str, Value) -> Value {
    it.corr.add_hosted("cloud", &it.vendors, ME, provider, &["--services", service]);
    move |name, arguments| it.vendors.order(ME, &format!("{fake}.{name}"), arguments)
}

fn calendars(it: &Bench, vendor: [&str; 3], count: usize) -> Outcome {
    let order = cloud(it, vendor);
    order("first", json!({"title": "First"}));
    (1..count).for_each(|number| drop(order("create", json!({"title": number.to_string()}))));
    it.lists("-a cloud calendar list --limit 2000", count)
}

fn events(it: &Bench, vendor: [&str; 3], count: usize, line: &str, command: &str) -> Outcome {
    let order = cloud(it, vendor);
    let place = order("first", json!({"title": "First"}));
    for file in (0..count).map(|number| format!("e{number}")) {
        let text =
            dav::sample(Kind::Event, &file, "Choir").replace("SUMMARY", &format!("{line}SUMMARY"));
        order("put", json!({"place": place, "file": file + ".ics", "text": text}));
    }
    it.lists(&format!("-a cloud {command} --limit 20000"), count)
}

fn tasks(it: &Bench, vendor: [&str; 3], count: usize) -> Outcome {
    let order = cloud(it, vendor);
    let place = order("first", json!({"title": "First"}));
    order("seed", json!({"place": place, "count": count, "status": "NEEDS-ACTION"}));
    it.lists("-a cloud task list --limit 25", 25)
}

/// Creates a task with these flags, and gives the longest filler that is read back.
fn task(it: &Bench, vendor: [&str; 3], flags: &str) -> Outcome<usize> {
    cloud(it, vendor)("first", json!({"title": "First"}));
    let id = it.made("", &format!("-a cloud task create {flags}"))?;
    Ok(run_of_q(&it.ask(&format!("task read {id} --full"))?))
}

fn labels(it: &Bench, labels: &str) -> Outcome<Value> {
    let rig = Rig::builder().config("mail_max_keyword_length = 200").start();
    it.corr.add_account("real", &rig, &rig.user, &["--imap", &rig.imap_url()]);
    crate::watched::plant(&rig, "ana@example.test", "A");
    it.made("", &format!("-a real mail label --query in:inbox --add {labels}"))?;
    Ok(it.first("-a real mail list")?["labels"].take())
}

/// Adds an Outlook Web account with one message, and gives its id.
fn outlook_web(it: &Bench) -> Value {
    let raw = data_encoding::BASE64.encode(format!("{}\nHello", super::bench::HEAD).as_bytes());
    it.corr.add_hosted("cloud", &it.vendors, ME, "outlook-web", &[]);
    it.vendors.order(ME, "graph_mail.deliver", json!({"folder": "INBOX", "raw": raw}));
    it.first("-a cloud mail list").unwrap()["id"].take()
}

limits! { slow:
    /// Limit: Labels in one mail command | 50
    mail_labels: |it, n| kept(len(&labels(it, each(n, "l#,").trim_end_matches(','))?), n),
    /// Limit: A message's label | 100 bytes
    mail_label: |it, n| kept(run_of_q(&labels(it, &q(n))?), n),
    /// Limit: A message for Gmail, as encoded | 35 MiB
    gmail_message: |it, n| {
        drop(cloud(it, GMAIL));
        File::create(it.path("a")).unwrap().set_len(it.roughly(n) as u64 * 57 / 78).unwrap();
        it.made("", "-a cloud mail send --to bob@example.test --subject A --body B --attach a")?;
        it.lists("-a cloud mail list --folder sent", 1)
    },
    /// Limit: Further tries of a throttled call to a vendor | 3
    throttled: |it, n| {
        cloud(it, GOOGLE_TASKS)("first", json!({"title": "First"}));
        it.ask("-a cloud tasklist list")?;
        it.vendors.disturb(Fault::Throttled, "POST", 0, n);
        as_stated_by("again", it.made("", "-a cloud task create A"))
    },
    /// Limit: Calendars of an account at a vendor | 1,000
    google_calendars: |it, n| calendars(it, GOOGLE_CALENDAR, n),
    /// Limit: Calendars of an account at a vendor | 1,000
    graph_calendars: |it, n| calendars(it, GRAPH_CALENDAR, n),
    /// Limit: Events from a vendor's calendar in one listing | 10,000
    google_events: |it, n| events(it, GOOGLE_CALENDAR, n, "", "agenda --from 2026-03-02"),
    /// Limit: Series of a Microsoft calendar in a search without dates | 1,000
    graph_series: |it, n| {
        events(it, GRAPH_CALENDAR, n, "RRULE:FREQ=DAILY;COUNT=2\r\n", "event search Choir")
    },
    /// Limit: Tasks of a vendor's list | 10,000
    google_tasks: |it, n| tasks(it, GOOGLE_TASKS, n),
    /// Limit: Tasks of a vendor's list | 10,000
    graph_tasks: |it, n| tasks(it, GRAPH_TASKS, n),
    /// Limit: A title on Microsoft To Do | 255 characters
    graph_title: |it, n| kept(task(it, GRAPH_TASKS, &q(n))?, n),
    /// Limit: A title on Todoist | 500 characters
    todoist_title: |it, n| kept(task(it, ["todoist", "tasks", "todoist"], &q(n))?, n),
    /// Limit: Notes on Google Tasks | 8,192 characters
    google_notes: |it, n| kept(task(it, GOOGLE_TASKS, &format!("A --notes {}", q(n)))?, n),
    /// Limit: Notes on Todoist | 16,383 characters
    todoist_notes: |it, n| {
        kept(task(it, ["todoist", "tasks", "todoist"], &format!("A --notes {}", q(n)))?, n)
    },
    /// Limit: Reminders of a Google event | 5
    google_reminders: |it, n| {
        cloud(it, GOOGLE_CALENDAR)("first", json!({"title": "First"}));
        let id = it.made(
            "",
            &format!(
                "-a cloud event create A --start 2030-01-01T10:00 {}",
                each(n, "--remind 1#m ")
            ),
        )?;
        kept(len(&it.ask(&format!("event read {id}"))?["reminders"]), n)
    },
    /// Limit: Contacts of a Google account or a Microsoft folder | 50,000
    contacts: |it, n| {
        let order = cloud(it, ["google", "contacts", "google_people"]);
        order("seed", json!({"place": order("first", json!({"title": "First"})), "count": n}));
        it.lists(&format!("-a cloud contact search p{}@seed.test", n - 1), 1)
    },
    /// Limit: Contact folders of a Microsoft account, besides the main one | 500
    contact_folders: |it, n| {
        let order = cloud(it, GRAPH_CONTACTS);
        let places = (0..n).map(|at| order("create", json!({"title": at.to_string()})));
        order("seed", json!({"place": places.collect::<Vec<_>>().pop(), "count": 1}));
        it.lists("-a cloud contact search p0@seed.test", 1)
    },
    /// Limit: An answer of Todoist's MCP server | 8 MiB
    upstream_answer: |it, n| {
        let order = cloud(it, ["todoist-mcp", "tasks", "todoist_mcp"]);
        order(
            "change",
            json!({"tool": "find-tasks", "changes": {"description": q(it.roughly(n))}}),
        );
        it.lists("-a cloud task list", 0)
    },
    /// Limit: An answer with a token | 64 KiB
    token_answer: |it, n| {
        it.corr.add_signed_out("cloud", &it.vendors, ME, "google", &["--services", "tasks"]);
        it.vendors.order(ME, "oauth.browser", json!({"answer_bytes": n}));
        let browser = |url: &str| drop(come_back(&consent(&it.vendors, url)));
        Bench::judge(&it.corr.log_in(&["cloud", "--json"], browser)).map(drop)
    },
    /// Limit: Changes to the folders during a search of Outlook Web | 3
    restless_folders: |it, n| {
        outlook_web(it);
        it.vendors.order(ME, "owa.meddle", json!({"action": "FindFolder", "times": n}));
        it.lists("-a cloud mail list", 1)
    },
    /// Limit: Changes by others to a message that is being marked on Outlook Web | 3
    restless_message: |it, n| {
        let id = outlook_web(it);
        it.vendors.order(ME, "owa.meddle", json!({"action": "UpdateItem", "times": n}));
        let marked = it.ask(&format!("mail mark --flag {id}")).map(drop);
        it.lists("-a cloud mail search is:flagged", usize::from(marked.is_ok())).unwrap();
        marked
    },
}
