use std::fs;
use std::time::Duration;

use corr_core::mail::ports::MailReader;
use corr_core::mail::{Locator, Mark, Position};
use corr_core::{Code, limits};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::fixture::{Fixture, NOON, label, message};

const WITH_FILE: &str = "Subject: file\nContent-Type: multipart/mixed; boundary=b\n\n\
    --b\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n\
    R3LDvMOfZSBhdXMKWsO8cmljaA==\n\
    --b\nContent-Type: text/csv\nContent-Disposition: attachment; filename=a.csv\n\nx,y\n--b--\n";

#[tokio::test]
async fn reading_changes_nothing() {
    let mail = Fixture::with_folders(&[""]);
    mail.write("new/1", WITH_FILE, NOON);
    let locator = mail.all("").await.remove(0).locator;
    let unknown = Locator { item: "../../1".into(), ..locator.clone() };
    let mut answers = mail.maildir.read(&[unknown, locator.clone()]).await.unwrap();
    let content = answers.remove(1).unwrap();
    assert_eq!(answers[0].as_ref().unwrap_err().code, Code::NotFound);
    assert_eq!(content.text.trim_end(), "Grüße aus\nZürich");
    let file = mail.maildir.attachment(&locator, &content.attachments[0].part).await.unwrap();
    assert_eq!((file.name.as_str(), &file.bytes[..]), ("a.csv", &b"x,y"[..]));
    assert_eq!(mail.maildir.attachment(&locator, "9").await.unwrap_err().code, Code::NotFound);
    assert_eq!(mail.maildir.raw(&locator).await.unwrap(), WITH_FILE.as_bytes());
    assert_eq!(mail.files(""), ["new/1"]);
}

#[tokio::test]
async fn a_word_spelt_in_utf7_is_found() {
    let mail = Fixture::with_folders(&[""]);
    let bounce = "Subject: bounce\nContent-Type: text/plain; charset=utf-7\n\n+AGYAdQBsAGw-";
    mail.write("new/1", bounce, NOON);
    assert_eq!(mail.subjects("full").await, ["bounce"]);
}

#[tokio::test]
async fn every_kind_of_term_is_decided() {
    let mail = Fixture::with_folders(&["", ".Sent"]);
    fs::write(mail.path("dovecot-keywords"), "\u{feff}0 $Forwarded\r\n1 Work\r\n").unwrap();
    mail.write("cur/1:2,Sab", WITH_FILE, NOON);
    mail.write(".Sent/new/2", &message("old", NOON - 90 * 86_400), NOON);
    let long_header = format!("X-Trace: {}\n{}", "x".repeat(100_000), message("long", NOON + 5));
    mail.write("cur/3:2,F", &long_header, NOON);
    mail.write("cur/4:2,T", &message("trashed", NOON), NOON);
    mail.write("tmp/5", &message("unfinished", NOON), NOON);
    for (query, subjects) in [
        ("", &["long", "file", "old"][..]),
        ("has:attachment", &["file"]),
        ("-has:attachment", &["long", "old"]),
        ("\"aus zürich\"", &["file"]),
        ("-body:grüsse", &["long", "old"]),
        ("label:work OR in:sent", &["file", "old"]),
        ("is:unread from:ana", &["long", "old"]),
        ("-(is:flagged OR subject:old)", &["file"]),
        ("larger:50k", &["long"]),
        ("after:2026-05-01", &["long", "file"]),
        ("before:2026-05-01", &["old"]),
    ] {
        assert_eq!(mail.subjects(query).await, subjects, "{query}");
    }
    let marks = mail.all("subject:file").await.remove(0).marks;
    assert_eq!(marks, [Mark::Read, Mark::Forwarded, label("Work")].into());
}

#[tokio::test]
async fn a_locator_follows_renames_and_never_means_another_message() {
    let mail = Fixture::with_folders(&[""]);
    let locator = mail.put("new/1.host", "first").await;
    mail.rename("new/1.host", "cur/1.host,U=7:2,FS");
    assert_eq!(mail.summary(&locator).await.unwrap().marks, [Mark::Read, Mark::Flagged].into());
    // A restore from a backup gives the same bytes another time.
    mail.write("cur/1.host,U=7:2,FS", &message("first", NOON), NOON + 500);
    assert_eq!(mail.all("").await[0].locator, locator);
    assert_eq!(mail.summary(&locator).await.unwrap().headers.subject, "first");
    mail.write("cur/1.host,U=7:2,FS", &message("other", NOON), NOON + 1);
    assert_eq!(mail.summary(&locator).await, Err(Code::NotFound));
}

#[tokio::test]
async fn results_are_live_once_a_listing_is_remembered() {
    let mail = Fixture::with_folders(&[""]);
    mail.put("cur/1:2,", "a").await;
    let remember = async || {
        tokio::time::sleep(Duration::from_millis(50)).await;
        mail.all("").await;
    };
    remember().await;
    mail.write("new/2", &message("b", NOON + 1), NOON + 1);
    assert_eq!(mail.subjects("").await, ["b", "a"]);
    remember().await;
    mail.rename("cur/1:2,", "cur/1:2,S");
    assert_eq!(mail.subjects("is:read").await, ["a"]);
    remember().await;
    mail.write("cur/1:2,S", &message("edited", NOON + 2), NOON + 2);
    assert_eq!(mail.subjects("").await, ["edited", "b"]);
}

#[tokio::test]
async fn what_a_header_has_left_in_memory_never_hides_a_match() {
    let mail = Fixture::with_folders(&[""]);
    let letter = |from, subject| format!("From: {from}\nSubject: {subject}\n\nHello.\n");
    mail.write("cur/1:2,", &letter("=?utf-8?q?J=C3=BCrgen_Wei=C3=9F?= <jw@a.example>", "a"), NOON);
    mail.write("new/2", &letter("ana@b.example", "Spring  plans"), NOON + 1);
    mail.write("cur/3:2,", &letter("bob@c.example", "c"), NOON + 2);
    let cases = [
        ("from:nobody", &[][..]),
        ("from:\"JÜRGEN weiss\"", &["a"]),
        ("from:jw", &["a"]),
        ("from:example -from:ana", &["c", "a"]),
        ("from:bob OR from:jw@a", &["c", "a"]),
        ("from:nobody OR hello -subject:\"ring plan\"", &["c", "a"]),
        ("from:spring OR subject:ana@", &[]),
    ];
    for (query, subjects) in cases.iter().chain(&cases) {
        assert_eq!(mail.subjects(query).await, *subjects, "{query}");
    }
    assert_eq!(mail.all("from:ana subject:\"ring plan\"").await.len(), 1);
    // In place and at the same size, which the folder's times do not show.
    mail.write("cur/3:2,", &letter("eve@c.example", "d"), NOON + 3);
    assert_eq!(mail.subjects("from:eve@").await, ["d"]);
}

#[tokio::test]
async fn a_message_too_large_to_read_is_listed_and_is_a_gap_in_a_body_search() {
    let mail = Fixture::with_folders(&[""]);
    mail.put("cur/1:2,", "small").await;
    mail.put("cur/2:2,", "huge").await;
    let huge = fs::File::options().write(true).open(mail.path("cur/2:2,")).unwrap();
    huge.set_len(limits::MESSAGE_BYTES as u64 + 1).unwrap();
    let locator = mail.all("subject:huge").await.remove(0).locator;
    assert_eq!(mail.maildir.raw(&locator).await.unwrap_err().code, Code::Limit);
    let found = mail.page("body:about", None, 10).await;
    assert_eq!((found.messages.len(), found.gaps.len()), (1, 1));
}

#[cfg(unix)]
#[tokio::test]
async fn an_unreadable_file_is_a_gap() {
    use std::os::unix::fs::PermissionsExt;
    let mail = Fixture::with_folders(&[""]);
    mail.write("cur/1:2,", &message("open", NOON), NOON);
    mail.write("cur/2:2,", &message("closed", NOON), NOON);
    mail.write("cur/empty", "", NOON);
    fs::set_permissions(mail.path("cur/2:2,"), fs::Permissions::from_mode(0o0)).unwrap();
    // Root reads it anyway.
    let closed = usize::from(fs::read(mail.path("cur/2:2,")).is_err());
    let found = mail.page("", None, 10).await;
    assert_eq!((found.messages.len(), found.gaps.len()), (3 - closed, closed));
}

/// Pages through messages given as a folder, an arrival and a date, both in half days from noon.
async fn assert_paged_in_order(messages: &[(bool, i64, i64)], limit: usize) {
    let mail = Fixture::with_folders(&["", ".Sent"]);
    let mut expected = Vec::new();
    for (number, (is_sent, received, date)) in messages.iter().enumerate() {
        let (received, date) = (NOON + received * 43_200, NOON + date * 43_200);
        let file = format!("{}cur/{number}:2,", if *is_sent { ".Sent/" } else { "" });
        mail.write(&file, &message("a", date), received);
        expected.push(if date > received + 86_400 { received } else { date });
    }
    expected.sort_unstable();
    let mut seen: Vec<Position> = Vec::new();
    loop {
        let page = mail.page("", seen.last().cloned(), limit).await;
        seen.extend(page.messages.into_iter().map(|one| one.position));
        assert_eq!(page.more, seen.len() < messages.len());
        if !page.more {
            break;
        }
    }
    assert!(seen.is_sorted_by(|one, next| one > next));
    assert_eq!(seen.iter().rev().map(|position| position.second).collect::<Vec<_>>(), expected);
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn pages_hold_every_message_once_in_order(
        messages in prop::collection::vec((any::<bool>(), 0..12_i64, -3..15_i64), 0..90),
        limit in 1..40_usize,
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(assert_paged_in_order(&messages, limit));
    }
}
