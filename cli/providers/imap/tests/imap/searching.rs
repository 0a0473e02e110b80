//! What searches find, and that they find it as it is now.

use corr_core::mail::Mark;
use corr_core::mail::ports::{Freshness, MailReader, MailWriter};
use corr_core::query::{Field, Filter, Term};

use crate::account::{Account, Fate, adding, fates, letter, subjects, text, within};

#[tokio::test]
async fn what_another_client_just_did_shows_at_once() {
    let mut account = Account::direct();
    account.plant("INBOX", &["one", "two", "three"]);
    let mut unseen = account.ids("INBOX").await.remove(0);
    account.plant("INBOX", &["four"]);
    assert_eq!(subjects(&account.list("INBOX").await), ["four", "three", "two", "one"]);

    account.elsewhere("INBOX", &[r"UID STORE 1 +FLAGS (\Flagged)"]);
    assert_eq!(subjects(&account.find(Term::Marked(Mark::Flagged).into()).await.messages), ["one"]);
    account.elsewhere("INBOX", &[r"UID STORE 2:3 +FLAGS (\Deleted)", "UID EXPUNGE 2"]);
    assert_eq!(subjects(&account.list("INBOX").await), ["four", "one"]);
    account.elsewhere("INBOX", &[r"UID STORE 3 -FLAGS (\Deleted)"]);
    assert_eq!(subjects(&account.list("INBOX").await), ["four", "three", "one"]);

    account.plant("INBOX", &["five"]);
    unseen.item = format!("{}.5", unseen.item.split_once('.').unwrap().0);
    assert_eq!(fates(&account.imap.mark(&[unseen], &adding(Mark::Read)).await), [Fate::Done]);
    assert_eq!(account.stored("INBOX")[3], r"five \Seen");
    account.plant("INBOX", &["six"]);
    let folders = account.imap.folders(Freshness::Counted).await.unwrap();
    assert_eq!(folders[0].counts.unwrap().total, 5);
}

#[tokio::test]
async fn a_folder_made_or_removed_elsewhere_is_noticed() {
    let mut account = Account::direct();
    account.list("INBOX").await;
    for (name, filter) in [("First", within("first")), ("Second", text(Field::Subject, "Second"))] {
        account.other.command(&format!("CREATE {name}"));
        account.plant(name, &[name]);
        assert_eq!(subjects(&account.find(filter).await.messages), [name]);
    }
    account.other.command("DELETE First");
    assert_eq!(account.list("First").await, []);
    account.other.command("DELETE Second");
    account.other.command("CREATE Second");
    account.plant("Second", &["again"]);
    let found = account.find(Filter::ANY).await;
    assert_eq!((subjects(&found.messages), &*found.gaps), (vec!["again"], &[][..]));
}

#[tokio::test]
async fn a_selected_folder_that_is_made_anew_shows_its_new_mail() {
    let mut account = Account::direct();
    // Dovecot notices about half of the time by itself.
    for round in 0..12 {
        let subject = format!("round {round}");
        account.other.command("CREATE Again");
        account.plant("Again", &[&subject]);
        assert_eq!(subjects(&account.list("Again").await), [&subject]);
        account.other.command("DELETE Again");
    }
}

#[tokio::test]
async fn each_term_finds_what_it_means() {
    let mut account = Account::direct();
    let full = "Received: by heron\r\nFrom: a@x.test\r\nTo: b@x.test\r\nCc: c@x.test\r\nBcc: d@x.test\r\n\
                List-Id: <birds.x.test>\r\nReferences: <root@x.test>\r\nSubject: full\r\n\r\n";
    let full = format!("{full}{}\r\n", "Grüße ".repeat(100));
    account.other.append("INBOX", full.as_bytes(), r"\Answered $Forwarded Work", None);
    account.other.append("INBOX", &letter(r#"a "b" \ (c) {3}"#), "", None);
    let others = [
        Term::Marked(Mark::Answered),
        Term::Marked(Mark::Forwarded),
        Term::Marked(Mark::Label("work".into())),
        Term::Larger(600),
        Term::Related("root@x.test".into()),
    ];
    let fields =
        [(Field::From, "a@x"), (Field::To, "b@x"), (Field::Cc, "C@X"), (Field::Bcc, "d@x")];
    let texts = [(Field::List, "birds"), (Field::Body, "GRÜ"), (Field::Anywhere, "c@x.test")];
    let texts = fields.into_iter().chain(texts).map(|(field, word)| text(field, word));
    for filter in texts.chain(others.map(Filter::from)) {
        assert_eq!(subjects(&account.find(filter.clone()).await.messages), ["full"], "{filter:?}");
    }
    let found = account.find(text(Field::Subject, r#""b" \ (c) {3}"#)).await;
    assert_eq!((found.messages.len(), found.unevaluated), (1, Filter::ANY));
    for nothing in [
        text(Field::Anywhere, "heron"),
        text(Field::Subject, "x\"\r\nc9 DELETE Archive\r\n"),
        text(Field::Subject, "x\0"),
        Term::Marked(Mark::Label("two words".into())).into(),
        Term::Larger(u64::MAX).into(),
    ] {
        assert_eq!(account.find(nothing.clone()).await.messages, []);
        assert_eq!(account.find(nothing.negated()).await.messages.len(), 2);
    }
    let many = (0..200).map(|n| text(Field::Anywhere, &format!("word{n}")));
    let found = account.find(Filter::any_of(many.chain([text(Field::Subject, "full")]))).await;
    assert_eq!(subjects(&found.messages), ["full"]);
}

#[tokio::test]
async fn what_the_server_cannot_decide_is_widened_and_handed_back() {
    let mut account = Account::direct();
    account.other.append("INBOX", &letter("fox"), "", Some("07-Dec-2026 09:00:00 +0000"));
    let just_after = Filter::from(Term::Since("2026-12-07T09:00:01Z".parse().unwrap()));
    for vague in [Filter::from(Term::HasAttachment), just_after] {
        for vague in [vague.clone().negated(), vague] {
            let either = Filter::any_of([vague, text(Field::Subject, "hen")]);
            let found =
                account.find(Filter::all_of([text(Field::Subject, "fox"), either.clone()])).await;
            assert_eq!((subjects(&found.messages), &found.unevaluated), (vec!["fox"], &either));
        }
    }
}
