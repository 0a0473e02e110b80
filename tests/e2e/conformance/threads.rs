//! Whole conversations.

use std::ops::Range;

use corr_test_support::samples::Letter;

use super::Mail;
use super::mail::at_minute;
use super::providers::Trait;
use crate::fixture::column;

on_each_provider!(include_sent_and_no_strangers, follow_in_reply_to_alone, may_be_long);

/// Message `number`, which says so in its text, with these messages as its References.
fn post(number: usize, subject: &str, parent: Option<usize>, references: &[usize]) -> Letter {
    let id = |number: &usize| format!("<{number}@example.org>");
    at_minute(number, subject)
        .with("Message-ID", &id(&number))
        .with("In-Reply-To", &parent.as_ref().map(id).unwrap_or_default())
        .with("References", &references.iter().map(id).collect::<Vec<_>>().join("\n "))
        .text(&format!("#{number}#"))
}

/// The numbers in the conversation of message `number`.
fn thread_of(mail: &Mail, number: usize) -> Vec<usize> {
    let thread = mail.run(&format!("thread --query 'in:anywhere body:#{number}#'"));
    let texts = column(&thread["items"], "text");
    texts.iter().map(|text| text.trim().trim_matches('#').parse().unwrap()).collect()
}

/// `all`, without the answers under another subject where the service would miss them.
fn expected(mail: &Mail, all: Range<usize>, missed: impl Fn(usize) -> bool) -> Vec<usize> {
    all.filter(|number| !(mail.has(Trait::ThreadsBySubject) && missed(*number))).collect()
}

fn include_sent_and_no_strangers(mail: &Mail) {
    mail.plant("INBOX", &post(4, "New topic", Some(2), &[1, 2]));
    mail.plant("Archive", &post(1, "Plans", None, &[]));
    mail.plant("Sent", &post(2, "Re: Plans", Some(1), &[1]));
    mail.plant("INBOX", &post(3, "AW: Plans", Some(1), &[1]));
    mail.plant("Junk", &post(5, "Re: Plans", Some(1), &[1]));
    // The same subject, and an id that holds the other's.
    mail.plant("INBOX", &post(11, "Plans", None, &[]));
    mail.plant("INBOX", &post(12, "No id", None, &[]).with("Message-ID", ""));
    for number in 1..=4 {
        let missed = |other| other > 2 && other != number;
        assert_eq!(thread_of(mail, number), expected(mail, 1..5, missed));
    }
    assert_eq!(thread_of(mail, 5), expected(mail, 1..6, |other| matches!(other, 3 | 4)));
    assert_eq!(thread_of(mail, 11), [11]);
    assert_eq!(thread_of(mail, 12), [12]);

    if mail.has(Trait::ThreadsBySubject) {
        // What follows needs the whole conversation from any of its messages.
        for (subject, number) in [("AW: Plans", 3), ("New topic", 4)] {
            mail.provider.expunge("INBOX", &mail.kept("INBOX", subject).handle);
            mail.plant("INBOX", &post(number, "Re: Plans", Some(1), &[1]));
        }
    }
    let thread = mail.run("read --query body:#4#")["items"][0]["thread"].take();
    let by_thread_id = mail.run(&format!("thread {thread}"));
    assert_eq!(column(&by_thread_id["items"], "thread"), [thread.as_str().unwrap(); 4]);

    assert_eq!(mail.run("thread --query 'body:#2# OR body:#4#'"), by_thread_id);
    assert_eq!(mail.refusal("thread --query subject:Plans"), "usage");
    assert_eq!(mail.refusal("thread --query subject:Absent"), "not_found");

    let start = mail.run(&format!("thread {thread} --limit 3"));
    assert_eq!(column(&start["items"], "text"), ["#1#\n", "#2#\n", "#3#\n"]);
    let rest = mail.run(&format!("thread {thread} --all --cursor {}", start["next"]));
    assert_eq!(column(&rest["items"], "text"), ["#4#\n"]);
    assert!(rest["next"].is_null());
}

fn follow_in_reply_to_alone(mail: &Mail) {
    mail.plant("INBOX", &post(0, "Chain", None, &[]));
    for number in 1..120 {
        let subject = if number < 117 { "Re: Chain".into() } else { format!("Turn {number}") };
        mail.plant(["INBOX", "Sent"][number % 2], &post(number, &subject, Some(number - 1), &[]));
    }
    mail.plant("INBOX", &post(200, "Re: Chain", Some(199), &[]));
    for number in [0, 60, 119] {
        assert_eq!(
            thread_of(mail, number),
            expected(mail, 0..120, |other| other > number.max(116))
        );
    }
}

fn may_be_long(mail: &Mail) {
    mail.plant("INBOX", &post(0, "Long", None, &[]));
    for number in 1..200 {
        mail.plant("INBOX", &post(number, "Re: Long", Some(number - 1), &[0, number - 1]));
    }
    mail.plant("INBOX", &post(200, "Re: Long", Some(70), &[]));
    mail.plant("INBOX", &post(201, "Aside", Some(199), &[198, 199]));
    for number in [100, 201] {
        assert_eq!(
            thread_of(mail, number),
            expected(mail, 0..202, |other| other > number.max(200))
        );
    }
}
