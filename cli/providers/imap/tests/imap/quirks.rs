//! Dovecot made to act as other servers are reported to.

use std::collections::HashSet;

use corr_core::Code;
use corr_core::mail::ports::{Freshness, MailReader, MailWriter, Search};
use corr_core::mail::{Mark, Role};
use corr_core::query::{Field, Filter, Term};
use corr_imap::Imap;
use corr_test_support::{Action, Certificate};
use corr_transport::Endpoint;

use crate::account::{
    Account, Fate, GONE, adding, fate, fates, letter, offer, subjects, text, within,
};

const GMAIL_TRASH: &str = "[Gmail]/&BBoEPgRABDcEOAQ9BDA-";
const GMAIL_ALL: &str = "[Gmail]/&BBIEQQRP-";

/// A Russian Gmail account.
fn gmail() -> Account {
    let mut account = Account::new();
    for name in [GMAIL_TRASH, GMAIL_ALL] {
        account.other.command(&format!("CREATE \"{name}\""));
    }
    account.proxy.on_response(|line| match &*line.verb {
        "LIST" if line.contains(GMAIL_TRASH) => line.replace("LIST (", r"LIST (\Trash "),
        "LIST" if line.contains(GMAIL_ALL) => line.replace("LIST (", r"LIST (\All "),
        "LIST" => line.replace(r" \Trash", ""),
        _ => offer(line, "UIDPLUS MOVE ESEARCH LITERAL- X-GM-EXT-1"),
    });
    account
}

#[tokio::test]
async fn netease_opens_no_folder_before_id() {
    let mut account = Account::new();
    account.plant("Sent", &["one"]);
    let mut introduced = HashSet::new();
    account.proxy.on_command(move |line| {
        if line.contains(r#" ID ("name" "corr" "version" ""#) {
            introduced.insert(line.connection);
        }
        if line.verb == "SELECT" && !introduced.contains(&line.connection) {
            return line.answer("NO SELECT Unsafe Login. Please contact kefu@188.com for help");
        }
        Action::Pass
    });
    let found = account.find(Filter::ANY).await;
    assert_eq!((found.messages.len(), found.gaps), (1, vec![]));
}

#[tokio::test]
async fn proton_bridge_is_trusted_by_its_pinned_certificate() {
    let account = Account::behind(|proxy| proxy.certificate(Certificate::SelfSignedCa));
    let endpoint = Endpoint::new(account.proxy.server(), &account.proxy.pin()).unwrap();
    assert_eq!(
        Imap::new(endpoint, account.rig.login()).folders(Freshness::Known).await.unwrap().len(),
        6
    );
}

#[tokio::test]
async fn proton_label_expunge_is_never_reported_as_a_deletion() {
    for (offered, expected) in
        [("MOVE UIDPLUS", Fate::Done), ("MOVE", Fate::NotSent(Code::Unsupported))]
    {
        let mut account = Account::new();
        account.other.command("CREATE Labels/Work");
        account.plant("Labels/Work", &["one"]);
        account.proxy.on_response(move |line| match &*line.verb {
            "LIST" => line.replace(r"\Archive", r"\All"),
            _ => offer(line, offered),
        });
        let ids = account.ids("Labels/Work").await;
        assert_eq!(fate(&account.imap.delete(&ids).await[0]), expected);
        let deleted = usize::from(expected == Fate::Done);
        assert_eq!(
            account.sent("UID MOVE").iter().filter(|line| line.contains("Trash")).count(),
            deleted
        );
        assert_eq!(
            (account.stored("Labels/Work").len(), account.stored("Trash").len()),
            (1 - deleted, 0)
        );
    }
}

#[tokio::test]
async fn gmail_deletes_only_from_its_trash() {
    let mut account = gmail();
    account.plant("INBOX", &["one", "two"]);
    let ids = account.ids("INBOX").await;
    assert_eq!(account.imap.delete(&ids[..1]).await, [Ok(None)]);
    let expunge = account.sent("UID EXPUNGE").remove(0);
    let opened =
        account.sent("SELECT").into_iter().rfind(|line| line.connection == expunge.connection);
    assert!(opened.unwrap().contains(GMAIL_TRASH));

    account.proxy.on_command(|line| {
        if line.verb == "UID STORE" { line.answer("NO Later") } else { Action::Pass }
    });
    assert_eq!(fates(&account.imap.delete(&ids[1..]).await), [Fate::Unknown]);
    assert_eq!(account.stored(GMAIL_TRASH), ["one"]);
}

#[tokio::test]
async fn gmail_system_folders_are_found_by_attribute_in_any_language() {
    let mut account = gmail();
    account.plant(GMAIL_TRASH, &["binned"]);
    let folders = account.imap.folders(Freshness::Current).await.unwrap();
    let trash = folders.iter().find(|folder| folder.role == Some(Role::Trash)).unwrap();
    assert_eq!(trash.name, "[Gmail]/Корзина");
    assert!(folders.iter().all(|folder| folder.name != "[Gmail]"));
    assert_eq!(subjects(&account.list("[Gmail]/Корзина").await), ["binned"]);
}

#[tokio::test]
async fn gmail_shows_one_message_in_several_folders() {
    let mut account = gmail();
    account.plant(GMAIL_ALL, &["archived", "a", "b", "c", "d"]);
    account.plant("INBOX", &["a", "b", "c", "d"]);
    account.plant("Sent", &["d"]);
    let (mut search, mut seen) =
        (Search { filter: Filter::ANY, below: None, limit: 1 }, Vec::new());
    while let Some(message) = account.imap.search(&search).await.unwrap().messages.pop() {
        let roles: Vec<_> = message.folders.iter().map(|folder| folder.role.unwrap()).collect();
        seen.push(format!("{} {roles:?}", message.headers.subject));
        search.below = Some(message.position);
    }
    seen.sort();
    let expected = [
        "a [Inbox, All]",
        "archived [All]",
        "b [Inbox, All]",
        "c [Inbox, All]",
        "d [Inbox, Sent, All]",
    ];
    assert_eq!(seen, expected);
}

#[tokio::test]
async fn gmail_keeps_a_moved_message_in_all_mail() {
    let mut account = gmail();
    account.plant(GMAIL_ALL, &["one"]);
    let (ids, inbox) = (account.ids("all mail").await, account.key("INBOX").await);
    account.proxy.on_command(|line| line.replace("UID MOVE", "UID COPY"));
    assert_eq!(fates(&account.imap.move_to(&ids, &inbox).await), [Fate::Done]);
    assert_eq!(account.ids("all mail").await, ids);
}

#[tokio::test]
async fn gmail_keywords_are_not_passed_off_as_labels() {
    let mut account = gmail();
    account.plant("INBOX", &["one"]);
    let label = Mark::Label("work".into());
    let marked = account.imap.mark(&account.ids("INBOX").await, &adding(label.clone())).await;
    assert_eq!(fates(&marked), [Fate::NotSent(Code::Unsupported)]);
    let search = Search { filter: Term::Marked(label).into(), below: None, limit: 1 };
    assert_eq!(account.imap.search(&search).await.unwrap_err().code, Code::Unsupported);
}

#[tokio::test]
async fn icloud_fetch_without_a_body_is_an_error() {
    let mut account = Account::new();
    account.plant("INBOX", &["one"]);
    let ids = account.ids("INBOX").await;
    assert_eq!(account.imap.raw(&ids[0]).await.unwrap(), letter("one"));
    assert!(account.sent("UID FETCH").pop().unwrap().contains("BODY.PEEK[]"));
    account.proxy.on_command(|line| {
        let text = line.text();
        let without = text.split_once(" BODY.PEEK[]").map(|(start, _)| format!("{start})\r\n"));
        without.map_or(Action::Pass, |command| Action::Rewrite(command.into()))
    });
    assert_eq!(account.imap.raw(&ids[0]).await.unwrap_err().code, Code::Provider);
    assert_eq!(account.imap.read(&ids).await.unwrap().remove(0).unwrap_err().code, Code::Provider);
}

#[tokio::test]
async fn yahoo_messagelimit_makes_results_partial() {
    let mut account = Account::offering("MESSAGELIMIT=2");
    account.plant("INBOX", &["one", "two", "three"]);
    account.plant("Sent", &["four"]);
    let found = account.find(within("INBOX")).await;
    assert_eq!((found.messages.len(), found.gaps[0].code), (3, Code::Limit));
    assert!(account.sent("UID FETCH")[0].contains(" 1:2 "));
    assert_eq!(account.find(within("Sent")).await.gaps, []);
    account.proxy.on_response(|line| line.replace("OK Search", "OK [MESSAGELIMIT 2 1] Search"));
    assert_eq!(account.find(within("Sent")).await.gaps[0].code, Code::Limit);
}

#[tokio::test]
async fn yahoo_unavailable_message_spares_the_others() {
    let mut account = Account::new();
    account.plant("INBOX", &["fine"; 50]);
    let ids = account.ids("INBOX").await;
    account.restart();
    account.proxy.on_command(|line| {
        let names_it = |range: &str| {
            let (low, high) = range.split_once(':').unwrap_or((range, range));
            (low.parse().unwrap()..=high.parse().unwrap_or(u32::MAX)).contains(&49)
        };
        // Nothing was expunged, so sequence numbers are UIDs.
        if let Some((_, rest)) = line.text().split_once(" FETCH ")
            && rest.split(' ').next().unwrap().split(',').any(names_it)
        {
            return line.answer("NO [UNAVAILABLE] UID FETCH Server error - Please try again later");
        }
        Action::Pass
    });
    let found = account.find(within("INBOX")).await;
    assert_eq!((found.messages.len(), found.gaps.len()), (25, 1));
    assert!(found.gaps[0].message.starts_with("1 of the messages in INBOX cannot be read"));
    let (trips, read) = account.trips(account.imap.read(&ids[..3])).await;
    let codes: Vec<_> = read.unwrap().into_iter().map(|read| read.err().map(|e| e.code)).collect();
    assert_eq!((trips, codes), (2, vec![None, Some(Code::Provider), None]));
}

#[tokio::test]
async fn exchange_badcharset_is_never_no_matches() {
    let mut account = Account::new();
    account.plant("INBOX", &["Grüße aus Wien", "Post aus Rom", "other"]);
    account.proxy.on_command(|line| match line.text().find("CHARSET") {
        Some(_) => {
            line.answer("NO [BADCHARSET (US-ASCII)] The specified charset is not supported.")
        }
        None => Action::Pass,
    });
    let foreign = text(Field::Subject, "Grüße aus");
    for (filter, count) in [(foreign.clone(), 2), (foreign.negated(), 3)] {
        let found = account.find(filter.clone()).await;
        assert_eq!((found.messages.len(), found.unevaluated, found.gaps), (count, filter, vec![]));
    }
    let found = account.find(text(Field::Subject, "Rom")).await;
    assert_eq!((found.messages.len(), found.unevaluated), (1, Filter::ANY));
}

#[tokio::test]
async fn microsoft_365_authenticated_but_not_connected_names_the_causes() {
    let account = Account::new();
    account.proxy.on_command(|line| match &*line.verb {
        "SELECT" => line.answer("BAD User is authenticated but not connected."),
        _ => Action::Pass,
    });
    let error = account.imap.folders(Freshness::Current).await.unwrap_err();
    assert!(error.code == Code::SignInNeeded && error.hint.unwrap().contains("this mailbox"));
}

#[tokio::test]
async fn modified_utf7_names_are_encoded_exactly_once() {
    let mut account = Account::direct();
    for (name, wire) in [("Entwürfe", "Entw&APw-rfe"), ("R&D", "R&-D"), ("&APw-", "&-APw-")] {
        let folder = account.imap.create_folder(name).await.unwrap();
        account.imap.add(&folder.key, &letter("one"), &[].into()).await.unwrap();
        assert_eq!((folder.name.as_str(), account.stored(wire).len()), (name, 1));
    }
}

#[tokio::test]
async fn without_move_the_original_goes_only_after_the_copy() {
    let mut account = Account::offering("UIDPLUS");
    account.other.append("INBOX", &letter("theirs"), r"\Deleted", None);
    account.plant("INBOX", &["ours"]);
    let (ids, archive) = (account.ids("INBOX").await, account.key("Archive").await);
    account.proxy.on_command(|line| {
        if line.verb == "UID COPY" { line.answer("NO Full") } else { Action::Pass }
    });
    assert_eq!(
        fates(&account.imap.move_to(&ids, &archive).await),
        [Fate::Rejected(Code::Provider)]
    );
    assert_eq!(account.stored("INBOX"), [r"theirs \Deleted", "ours"]);

    account.proxy.on_command(|_| Action::Pass);
    let moved = account.imap.move_to(&ids, &archive).await.remove(0).unwrap();
    assert_eq!((moved.to, moved.note), (account.ids("Archive").await.pop(), None));
    assert_eq!(account.stored("INBOX"), [r"theirs \Deleted"]);
}

#[tokio::test]
async fn without_uidplus_or_any_extension_the_original_stays_flagged() {
    let mut account = Account::configured("imap_capability = IMAP4rev1");
    account.plant("INBOX", &["Grüße", "two"]);
    let found = account.find(text(Field::Anywhere, "grü")).await;
    let (ids, archive) = ([found.messages[0].locator.clone()], account.key("Archive").await);
    assert_eq!(
        account.imap.read(&ids).await.unwrap()[0].as_ref().unwrap().text.trim(),
        "About Grüße."
    );
    account.imap.mark(&ids, &adding(Mark::Read)).await.remove(0).unwrap();
    assert!(account.imap.move_to(&ids, &archive).await.remove(0).unwrap().note.is_some());
    assert_eq!(fates(&account.imap.move_to(&ids, &archive).await), [GONE]);
    assert!(account.imap.delete(&account.ids("INBOX").await).await.remove(0).unwrap().is_some());
    account.imap.add(&archive, &letter("three"), &[].into()).await.unwrap();

    assert_eq!(account.list("INBOX").await, []);
    assert_eq!(account.stored("INBOX"), [r"Grüße \Deleted \Seen", r"two \Deleted"]);
    assert_eq!(account.stored("Archive"), [r"Grüße \Seen", "three"]);
    let extensions = ["EXPUNGE", "CLOSE", "MOVE", "RETURN", "+}", "NAMESPACE", " ID "];
    let commands = account.proxy.commands();
    assert!(commands.iter().all(|line| !extensions.iter().any(|word| line.contains(word))));
}

#[tokio::test]
async fn inbox_namespace_prefix_and_separator_come_from_the_server() {
    let mut account = Account::configured("namespace inbox {\nprefix = INBOX.\nseparator = .\n}");
    let folder = account.imap.create_folder("Work/2027").await.unwrap();
    account.imap.add(&folder.key, &letter("one"), &[].into()).await.unwrap();
    assert_eq!((folder.name.as_str(), account.stored("INBOX.Work.2027").len()), ("Work/2027", 1));
    assert_eq!(account.folder("sent").await.name, "Sent");
    assert_eq!(fate(&account.imap.create_folder("v1.2").await), Fate::NotSent(Code::Usage));
}

#[tokio::test]
async fn hmailserver_wrong_size_cuts_nothing_off() {
    let mut account = Account::new();
    account.plant("INBOX", &["one"]);
    let size = format!("RFC822.SIZE {}", letter("one").len());
    account.proxy.on_response(move |line| line.replace(&size, "RFC822.SIZE 20"));
    let ids = account.ids("INBOX").await;
    let content = account.imap.read(&ids).await.unwrap().remove(0).unwrap();
    assert_eq!((content.summary.size, content.text.trim()), (20, "About one."));
    assert_eq!(account.imap.raw(&ids[0]).await.unwrap(), letter("one"));
}
