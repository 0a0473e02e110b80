//! Each kind of file, as its programs write it.

use serde_json::json;

use super::*;

#[test]
fn takeout_keeps_its_labels_and_its_quoted_lines() {
    let labels = |list: &str| format!("X-GM-THRID: 1\nX-Gmail-Labels: {list}\n");
    let mail = mbox([
        message("a", &labels("Inbox,Unread,\"Tax, 2020\""), ">From one\n>>From two\n\nFrom me"),
        message("b", &labels("=?UTF-8?Q?Sent,Starred,B=C3=BCro?="), "Hello"),
        message("c", &labels("Spam,Opened"), "Hello"),
    ]);
    for newline in ["\n", "\r\n"] {
        let (corr, mail) = (offline(), mail.replace('\n', newline));
        let archive = zip_of(&[
            ("Takeout/Mail/All mail Including Spam and Trash.mbox", mail.as_bytes()),
            ("Takeout/Calendar/robin.ics", CALENDAR.replace('\n', newline).as_bytes()),
            ("Takeout/Contacts/All.vcf", CARDS.replace('\n', newline).as_bytes()),
            ("Takeout/archive_browser.html", b"<p>"),
            ("__MACOSX/Takeout/._robin.ics", b"\0"),
        ]);
        let import = scan(&corr, &corr.file("takeout.zip", archive));
        let counts = ["messages", "events", "tasks", "contacts", "ignored"].map(|it| &import[it]);
        assert_eq!(json!(counts), json!([3, 1, 1, 2, 1]));
        for (query, expected) in [
            ("", "a b c"),
            ("in:inbox is:unread label:\"tax, 2020\"", "a"),
            ("in:sent is:flagged label:büro", "b"),
            ("-in:spam -is:unread", "b"),
            ("two", "a"),
        ] {
            assert_eq!(subjects(&corr, query), expected, "{query}");
        }
        let raw = corr.run(&["mail", "read", "--raw", "--query", "in:imported two"]).expect(0);
        let sent =
            message("a", &labels("Inbox,Unread,\"Tax, 2020\""), "From one\n>From two\n\nFrom me");
        assert_eq!(raw.stdout, sent.replace('\n', newline));
    }
}

#[test]
fn of_a_thunderbird_profile_only_the_mail_is_read() {
    let corr = offline();
    let status =
        |one: &str, two: &str| format!("X-Mozilla-Status: {one}\nX-Mozilla-Status2: {two}\n");
    let inbox = mbox([
        message("unread", &status("0000", "00000000"), "Hello"),
        message("flagged", &(status("0005", "00000000") + &status("0009", "00200000")), "Hello"),
        message("expunged", &status("0009", "00000000"), "Hello"),
        message("deleted", &status("0001", "00200000"), "Hello"),
    ]);
    let file = |name: &str, text: &str| corr.file(&format!(".thunderbird/x.default/{name}"), text);
    file("Mail/Local Folders/Inbox", &inbox);
    file("Mail/Local Folders/Inbox.msf", &plain_mbox(&["index"]));
    file(
        "ImapMail/example.org/Work.sbd/v1.2",
        &plain_mbox(&["nested"]).replace(SEPARATOR, "From \n"),
    );
    // They would be found, if they were opened.
    for name in ["key4.db", "cert9.db", "other.mbox", "cache2/entry", "Mail/Local Folders/key4.db"]
    {
        file(name, &plain_mbox(&["secret"]));
    }
    let logins = file("logins.json", &plain_mbox(&["secret"]));
    std::os::unix::fs::symlink("127.0.0.1:+1", Path::new(&logins).with_file_name("lock")).unwrap();

    let import = scan(&corr, ".thunderbird");
    assert_eq!((&import["messages"], &import["deleted"]), (&json!(3), &json!(2)));
    assert_eq!(subjects(&corr, ""), "flagged nested unread");
    assert_eq!(subjects(&corr, "in:inbox is:unread"), "unread");
    assert_eq!(subjects(&corr, "is:flagged"), "flagged");
    assert_eq!(subjects(&corr, "in:Work/v1.2"), "nested");
    assert_says(&scan_exiting(&corr, 1, &logins), "denied", "passwords");
}

#[test]
fn a_maildir_keeps_its_folders_and_marks_and_stays_as_it_was() {
    let corr = offline();
    for (name, subject) in
        [("new/1", "a"), ("cur/2:2,FSa", "b"), (".B&APw-ro.Old/cur/3:2,S", "c"), ("tmp/4", "d")]
    {
        corr.file(&format!("Mail/{name}"), message(subject, "", "Hello"));
    }
    corr.file("Mail/dovecot-keywords", "0 Taxes\n");
    // A second copy in one folder adds its marks.
    corr.file("Mail/cur/5:2,S", message("b", "", "Hello"));
    for (link, target) in [
        (".Old", ".B&APw-ro.Old"),
        (".dovecot.sieve", "dovecot-keywords"),
        ("dovecot.index", "tmp/4"),
    ] {
        std::os::unix::fs::symlink(target, corr.user_home().join("Mail").join(link)).unwrap();
    }
    let state = || -> Vec<_> {
        let of = |path: PathBuf| {
            (path.metadata().unwrap().modified().unwrap(), std::fs::read(&path).ok(), path)
        };
        tree(&corr.user_home()).into_iter().map(of).collect()
    };
    let before = state();
    scan(&corr, "Mail");
    assert_eq!(subjects(&corr, "in:inbox is:unread"), "a");
    assert_eq!(subjects(&corr, "in:inbox is:flagged label:taxes"), "b");
    assert_eq!(subjects(&corr, "-in:inbox in:Büro/Old"), "c");
    assert_eq!(subjects(&corr, ""), "a b c");
    corr.json(&["import", "purge", "--approve"]);
    assert_eq!(state(), before);
}

#[test]
fn duplicates_are_recognised_and_outlive_the_import_that_brought_them() {
    let corr = offline();
    let other_body = message("a", "", "Not the same");
    let first = plain_mbox(&["a", "b", "a"]) + &mbox([other_body]);
    let first = scan(&corr, &corr.file("one.mbox", first));
    assert_eq!((&first["messages"], &first["duplicates"]), (&json!(3), &json!(1)));
    let as_saved = format!("\u{feff}{}", message("b", "Received: by x\n", "Hello\n"));
    corr.file("more/b.EML", as_saved.replace('\n', "\r\n"));
    corr.file("more/c.eml", message("c", "", "Hello"));
    corr.file("more/one.ics", CALENDAR);
    let wide = "\u{feff}".encode_utf16().chain(CALENDAR.encode_utf16());
    corr.file("more/two.ics", wide.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let second = scan(&corr, "more");
    assert_eq!((&second["messages"], &second["duplicates"]), (&json!(1), &json!(3)));
    assert_eq!(subjects(&corr, ""), "a a b c");

    let shared = column(&search(&corr, "subject:b"), "id").remove(0);
    corr.json(&["import", "purge", first["id"].as_str().unwrap(), "--approve"]);
    assert_eq!(subjects(&corr, ""), "b c");
    assert_eq!(corr.json(&["mail", "read", &shared])["text"], "Hello\n");
    let holds_it = |path: &PathBuf| {
        String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).contains("Not the same")
    };
    assert!(!staging(&corr).iter().any(holds_it));
}

#[test]
fn what_cannot_be_read_is_reported_beside_the_rest() {
    let corr = offline();
    let mail = plain_mbox(&["a"]) + &mbox(["\0\0\0\n".into()]) + &plain_mbox(&["b"]);
    corr.file("all/a.mbox", mail);
    corr.file("all/b.vcf", format!("BEGIN:VCARD\nFN:Cut off\n{CARDS}"));
    corr.file("all/c.zip", "PK\x03\x04 and no more");
    let answer = scan_exiting(&corr, 6, "all");
    let counts = ["messages", "contacts", "unreadable"].map(|it| &answer["items"][0][it]);
    assert_eq!(json!(counts), json!([2, 2, 3]));
    assert!(answer["failures"].to_string().contains("message at byte 180 of"), "{answer:#}");
    assert_eq!(subjects(&corr, ""), "a b");
    assert_says(&scan_exiting(&corr, 1, &corr.file("a.txt", "Dear Ben")), "unsupported", "no mbox");
    let old = corr.file("old.eml", message("c", "", "Hello").replace('\n', "\r"));
    assert_says(&scan_exiting(&corr, 1, &old), "unsupported", "CR alone");
    assert_eq!(corr.ids(&["import", "list"]).len(), 1);
}

#[test]
fn text_in_an_unnamed_code_page_is_reported_and_not_garbled() {
    let corr = offline();
    let card = |name: &[u8]| {
        [b"BEGIN:VCARD\nVERSION:2.1\nEMAIL:a@example.org\nFN", name, b"\nEND:VCARD\n"].concat()
    };
    let (unnamed, named) = (card(b":Jos\xe9"), card(b";CHARSET=Windows-1252:Zo\xeb"));
    corr.file("all/a.vcf", [unnamed, named, card(b":Ren\xc3\n \xa9e")].concat());
    let event = b"BEGIN:VEVENT\nUID:a\nDTSTART:20300101T100000Z\nSUMMARY:Caf\xe9\nEND:VEVENT\n";
    corr.file("all/b.ics", [&b"BEGIN:VCALENDAR\n"[..], event, b"END:VCALENDAR\n"].concat());
    let answer = scan_exiting(&corr, 6, "all");
    let counts = ["contacts", "events", "unreadable"].map(|it| &answer["items"][0][it]);
    assert_eq!(json!(counts), json!([2, 0, 2]));
    assert!(answer["failures"].to_string().contains("save the file as UTF-8"), "{answer:#}");
}
