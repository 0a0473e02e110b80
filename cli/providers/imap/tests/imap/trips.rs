//! What each job costs on a warm connection.

use corr_core::mail::ports::{Freshness, MailReader, MailWriter};
use corr_core::mail::{Counts, Mark};
use corr_core::query::{Field, Filter};

use crate::account::{Account, Fate, adding, fates, letter, subjects, text, within};

#[tokio::test]
async fn a_list_read_mark_move_or_add_is_one_trip() {
    let mut account = Account::new();
    account.plant("INBOX", &["one", "two", "three"]);
    let (ids, archive) = (account.ids("INBOX").await, account.key("Archive").await);
    account.plant("INBOX", &["four"]);
    account.elsewhere("INBOX", &[r"UID STORE 1 +FLAGS (\Deleted)", "EXPUNGE"]);
    let Account { imap, .. } = &account;

    let (trips, list) = account.trips(account.list("INBOX")).await;
    assert_eq!((trips, subjects(&list)), (1, vec!["four", "three", "two"]));
    let (trips, read) = account.trips(imap.read(&ids[..2])).await;
    assert_eq!((trips, read.unwrap()[1].as_ref().unwrap().text.trim()), (1, "About two."));
    let (trips, marked) = account.trips(imap.mark(&ids[..2], &adding(Mark::Flagged))).await;
    assert_eq!((trips, fates(&marked)), (1, vec![Fate::Done, Fate::Done]));
    let (trips, moved) = account.trips(imap.move_to(&ids[..2], &archive)).await;
    assert_eq!((trips, fates(&moved)), (1, vec![Fate::Done, Fate::Done]));
    let (trips, added) = account.trips(imap.add(&archive, &letter("five"), &[].into())).await;
    assert_eq!((trips, added.unwrap().unwrap().folder), (1, archive));
    let (trips, list) = account.trips(account.list("INBOX")).await;
    assert_eq!((trips, subjects(&list)), (1, vec!["four"]));
}

#[tokio::test]
async fn a_search_of_every_folder_leaves_the_inbox_selected() {
    // Three connections search side by side. Unless the rows come along, two then fetch them.
    for (mut account, expected) in [(Account::new(), 3), (Account::offering("ESEARCH"), 3 + 2)] {
        account.plant("INBOX", &["red fox", "hen"]);
        account.plant("Sent", &["grey fox"]);
        account.find(text(Field::Anywhere, "warm")).await;

        let (trips, found) = account.trips(account.find(text(Field::Anywhere, "fox"))).await;
        assert_eq!(found.messages.len(), 2);
        assert_eq!((account.proxy.connections(), trips), (3, expected));
        assert!(account.sent("SELECT").iter().all(|line| !line.contains("INBOX")));
    }
}

#[tokio::test]
async fn more_hits_than_come_along_with_a_search_are_all_found() {
    let foxes: Vec<_> = (0..40).map(|number| format!("fox {number}")).collect();
    let foxes: Vec<_> = foxes.iter().map(String::as_str).collect();
    for mut account in [Account::new(), Account::direct()] {
        account.plant("INBOX", &foxes);
        let found = account.find(text(Field::Subject, "fox")).await;
        let latest: Vec<_> = foxes.iter().rev().take(25).copied().collect();
        assert_eq!((subjects(&found.messages), found.more), (latest, true));
    }
}

#[tokio::test]
async fn a_common_word_is_one_trip_once_a_list_has_brought_the_dates() {
    let mut account = Account::new();
    for day in 1..=31 {
        let arrival = format!("{day:02}-Jan-2026 10:00:00 +0000");
        for _ in 0..2 {
            account.other.append("INBOX", &letter("fox"), "", Some(&arrival));
        }
    }
    let listed = account.list("INBOX").await;
    let common = Filter::all_of([within("INBOX"), text(Field::Subject, "fox")]);
    let (trips, found) = account.trips(account.find(common)).await;
    assert_eq!((trips, found.messages, found.more), (1, listed, true));
}

#[tokio::test]
async fn the_first_list_of_the_inbox_is_one_trip_after_the_folders() {
    let mut account = Account::new();
    account.plant("INBOX", &["one", "two"]);
    account.imap.folders(Freshness::Known).await.unwrap();
    let (trips, list) = account.trips(account.list("INBOX")).await;
    assert_eq!((trips, subjects(&list)), (1, vec!["two", "one"]));
}

#[tokio::test]
async fn a_first_list_is_right_after_the_folder_has_shrunk_or_grown() {
    let many: Vec<_> = (0..40).map(|number| number.to_string()).collect();
    let many: Vec<_> = many.iter().map(String::as_str).collect();
    let mut account = Account::direct();
    account.plant("INBOX", &many);
    account.imap.folders(Freshness::Known).await.unwrap();
    account.elsewhere("INBOX", &[r"UID STORE 3:* +FLAGS (\Deleted)", "EXPUNGE"]);
    assert_eq!(subjects(&account.list("INBOX").await), ["1", "0"]);

    account.restart();
    account.imap.folders(Freshness::Known).await.unwrap();
    account.plant("INBOX", &many);
    let latest: Vec<_> = many.iter().rev().take(25).copied().collect();
    assert_eq!(subjects(&account.list("INBOX").await), latest);
}

#[tokio::test]
async fn counted_folders_are_one_trip_with_or_without_list_status() {
    for mut account in [Account::new(), Account::offering("")] {
        account.imap.folders(Freshness::Known).await.unwrap();
        account.plant("INBOX", &["new"]);
        account.other.append("INBOX", &letter("old"), r"\Seen", None);
        let (trips, folders) = account.trips(account.imap.folders(Freshness::Counted)).await;
        let folders = folders.unwrap();
        assert_eq!((trips, folders[0].counts), (1, Some(Counts { total: 2, unread: 1 })));
        assert!(folders.iter().all(|folder| folder.counts.is_some()));
        assert_eq!(account.trips(account.imap.folders(Freshness::Known)).await.0, 0);
    }
}
