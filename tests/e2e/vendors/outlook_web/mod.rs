//! Outlook Web's interface: answers that change their shape or fail, and what a warm read costs.

mod shapes;

use corr_test_support::Vendors;
use corr_test_support::samples::Letter;
use corr_test_support::vendors::Fault;
use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::calendar::{JANUARY, assert_has, exiting, hour, run};
use crate::doctor::assert_sound;
use crate::fixture::{Corr, column};

const ME: &str = "alice@example.test";
const SEND: &str = "mail send --to bob@example.test --body Hi --approve";

/// Mail and calendar, with one of most things in them.
struct Office {
    corr: Corr,
    vendors: Vendors,
}

impl Office {
    fn open() -> Self {
        let office = Self { corr: Corr::new(), vendors: Vendors::start() };
        office.corr.add_hosted("work", &office.vendors, ME, "outlook-web", &[]);
        let letter = |subject, day| {
            Letter::new(subject).with("Date", &format!("{day} Dec 2020 09:00 +0000"))
        };
        office.deliver(
            "INBOX",
            &letter("Theirs", 1).file("a.txt", b"a"),
            r"\Seen \Flagged \Answered todo",
        );
        let own =
            letter("Own", 2).with("From", &format!("Al <{ME}>")).with("Cc", "cy@example.test");
        office.deliver("INBOX", &own, "");
        let more = format!(
            "RRULE:FREQ=WEEKLY;COUNT=4|EXDATE:20350108T090000Z|LOCATION:Hall|DESCRIPTION:Notes|\
             CONFERENCE:https://teams.example/a|ORGANIZER;CN=Bob:mailto:bob@example.test|\
             ATTENDEE;PARTSTAT=ACCEPTED:mailto:{ME}|ATTENDEE;ROLE=OPT-PARTICIPANT:mailto:cy@example.test|\
             BEGIN:VALARM|TRIGGER:-PT5M|END:VALARM|END:VEVENT|BEGIN:VEVENT|UID:Sync|SUMMARY:Late|\
             RECURRENCE-ID:20350115T090000Z|DTSTART:20350116T090000Z|DURATION:PT1H"
        );
        office.plant("sync", &hour("Sync", "01T09", &more));
        office
    }

    #[track_caller]
    fn order(&self, name: &str, arguments: Value) -> Value {
        self.vendors.order(ME, name, arguments)
    }

    fn deliver(&self, folder: &str, letter: &Letter, flags: &str) {
        let raw = BASE64.encode(&letter.bytes());
        self.order("graph_mail.deliver", json!({"folder": folder, "raw": raw, "flags": flags}));
    }

    fn plant(&self, file: &str, text: &str) {
        let place = self.order("graph_calendar.find", json!({"title": "Calendar"}));
        let refusal =
            self.order("graph_calendar.put", json!({"place": place, "file": file, "text": text}));
        assert_eq!(refusal, Value::Null);
    }

    #[track_caller]
    fn ids(&self, line: &str) -> Vec<String> {
        column(&exiting(&self.corr, 0, line)["items"], "id")
    }

    /// The actions since the last time, sorted.
    fn actions(&self) -> Vec<String> {
        let requests = self.vendors.take_requests();
        let named = requests.iter().filter_map(|one| one.line.split_once("service.svc?action="));
        let mut actions: Vec<_> = named.map(|(_, action)| action.to_owned()).collect();
        actions.sort();
        actions
    }
}

/// The fake answers none of a command's calls before it has them all.
#[test]
fn a_warm_list_or_read_is_one_round_trip() {
    let office = Office::open();
    office.plant("solo", &hour("Solo", "30T09", ""));
    let (messages, agenda) = (office.ids("mail list").join(" "), format!("agenda {JANUARY}"));
    let event = office.ids(&agenda).pop().unwrap();
    let cases: [(&str, &[&str]); 5] = [
        ("mail list", &["FindFolder", "FindItem"]),
        ("mail search hello", &["FindFolder", "FindItem"]),
        (&format!("mail read {messages}"), &["GetItem"]),
        (&agenda, &["FindFolder", "GetCalendarView"]),
        (&format!("event read {event}"), &["GetCalendarEvent", "GetFolder", "GetItem"]),
    ];
    for (line, actions) in cases {
        office.actions();
        office.order("owa.together", json!({"count": actions.len()}));
        exiting(&office.corr, 0, line);
        assert_eq!(office.actions(), actions, "{line}");
    }
    office.deliver("INBOX", &Letter::new("New"), "");
    assert_eq!(office.ids("mail list").len(), 3);
    assert_eq!(office.actions(), ["FindFolder", "FindItem", "GetItem"]);
}

#[test]
fn a_failure_inside_a_success_is_a_failure() {
    let office = Office::open();
    let fail = |action, code| office.order("owa.fail", json!({"action": action, "code": code}));
    for (action, line) in
        [("FindItem", "mail list"), ("FindFolder", "mail folders"), ("CreateItem", SEND)]
    {
        fail(action, "ErrorServerBusy");
        assert_has(&exiting(&office.corr, 1, line), "ErrorServerBusy");
    }
    // Neither this failure nor an answer of another shape says that nothing was sent.
    fail("CreateItem", "ErrorTimeoutExpired");
    exiting(&office.corr, 5, &format!("{SEND} --subject Late"));
    assert_eq!(office.order("graph_mail.sent_count", json!({})), 0);
    office.order("owa.mutate", json!({"field": "ResponseClass", "how": "drop"}));
    for _ in 0..2 {
        exiting(&office.corr, 5, &format!("{SEND} --subject Odd --key odd"));
    }
    assert_eq!(office.order("graph_mail.sent_count", json!({})), 1);
}

#[test]
fn an_ended_session_names_the_login_and_writes_nothing() {
    let office = Office::open();
    let message = office.ids("mail list").remove(0);
    office.order("owa_sign_in.pages", json!({"kind": "code", "refusal": 440}));
    office.order("owa_sign_in.expire", json!({"cookies": true}));
    for line in ["mail list", "agenda", &format!("mail archive {message}"), SEND] {
        assert_has(&run(&office.corr, line).expect(4).stderr, "corr login work");
    }
    assert_eq!(office.order("graph_mail.sent_count", json!({})), 0);
}

#[test]
fn a_403_to_a_renewed_session_is_about_the_request_and_asks_for_no_sign_in() {
    let office = Office::open();
    office.order("owa.forbid", json!({"action": "CreateItem"}));
    let refusal = exiting(&office.corr, 1, SEND);
    assert_has(&refusal, "answers 403: Access is denied");
    assert!(!refusal.to_string().contains("corr login"), "{refusal}");
    assert_eq!(office.order("graph_mail.sent_count", json!({})), 0);
    assert_eq!(office.ids("mail list").len(), 2);
}

#[test]
fn a_delete_without_a_reply_says_what_is_known() {
    let office = Office::open();
    let delete = format!("mail delete {} --approve", office.ids("mail list")[0]);
    office.vendors.disturb(Fault::Cut, "DeleteItem", 0, 1);
    let hint = &exiting(&office.corr, 5, &delete)["results"][0]["error"]["hint"];
    assert_eq!(
        hint,
        "It was not tried again. Check the account, or `corr journal`, before you repeat it."
    );
    office.vendors.disturb(Fault::LostReply, "DeleteItem", 0, 1);
    assert_has(&exiting(&office.corr, 0, &delete)["warnings"], "another program may have moved it");

    let answered = format!("mail delete {} --approve", office.ids("mail list")[0]);
    assert!(!exiting(&office.corr, 0, &answered).to_string().contains("reply was lost"));
}

#[test]
fn the_doctor_tries_each_read() {
    let office = Office::open();
    for (minute, word) in ["Apples", "Bread", "Cheese", "Dates", "Eggs"].into_iter().enumerate() {
        let letter = Letter::new(word).with("Date", &format!("7 Dec 2020 09:0{minute}:00 +0000"));
        office.deliver("INBOX", &letter.file("list.txt", b"Salt"), "");
    }
    let today = jiff::ZonedDateTime::now().date().strftime("%Y%m%d");
    let lines = format!("DTSTART:{today}T090000Z|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=3");
    office.plant("now", &crate::calendar::ics("now", "Flour", &lines));
    assert_sound(&office.corr, "work", 13);
}
