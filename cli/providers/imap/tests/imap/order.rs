//! Pages against a model, on seeded mailboxes whose dates have little to do with their UIDs.

use std::cmp::Reverse;

use corr_core::mail::ports::{MailReader, Search};
use corr_core::mail::{Mark, Position};
use corr_core::query::{Field, Filter, Term};
use jiff::Timestamp;

use crate::account::{Account, text, within};

const HOUR: i64 = 3600;
const START: i64 = 1_700_000_000;

struct Planted {
    folder: &'static str,
    uid: u32,
    subject: String,
    second: i64,
    is_read: bool,
}

struct Model {
    account: Account,
    messages: Vec<Planted>,
    seed: u64,
    count: i64,
}

impl Model {
    fn roll(&mut self, sides: i64) -> i64 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        i64::try_from(self.seed >> 33).unwrap() % sides
    }

    fn plant(&mut self, count: usize) {
        for _ in 0..count {
            self.count += 1;
            let now = START + self.count * HOUR;
            let long_ago = now - self.roll(3000) * HOUR;
            let (received, date) = match self.roll(20) {
                0 => (long_ago, Some(long_ago)),
                1 => (now, Some(long_ago)),
                2 => (long_ago, None),
                3 => (now, Some(now + 9000 * HOUR)),
                4 => (long_ago, Some(long_ago + 24 * HOUR)),
                5 => (now, Some(START + 300 * HOUR)),
                _ => (now, Some(now - self.roll(100))),
            };
            let folder = if self.roll(6) == 0 { "Archive" } else { "INBOX" };
            let subject =
                format!("{} {}", if self.roll(3) == 0 { "pear" } else { "plum" }, self.count);
            let field =
                date.map(|date| format!("Date: {}\r\n", at(date).strftime("%d %b %Y %T +0000")));
            let raw =
                format!("{}Subject: {subject}\r\n\r\nA {subject}.\r\n", field.unwrap_or_default());
            let arrival = at(received).strftime("%d-%b-%Y %T +0000").to_string();
            let is_read = self.roll(4) > 0;
            let flags = if is_read { r"\Seen" } else { "" };
            let uid = self.account.other.append(folder, raw.as_bytes(), flags, Some(&arrival));
            let second = Position::second_of(date.map(at), at(received));
            self.messages.push(Planted { folder, uid, subject, second, is_read });
        }
    }

    fn expunge_from_inbox(&mut self, low: u32, high: u32) {
        let store = format!(r"UID STORE {low}:{high} +FLAGS.SILENT (\Deleted)");
        self.account.elsewhere("INBOX", &[&store, "EXPUNGE"]);
        self.messages.retain(|m| m.folder != "INBOX" || !(low..=high).contains(&m.uid));
    }

    /// Compares up to `pages` pages with the model. With `restart`, every page is a cold one.
    async fn check(
        &mut self,
        filter: Filter,
        wanted: impl Fn(&Planted) -> bool,
        (limit, pages, restart): (usize, usize, bool),
    ) {
        let mut expected: Vec<_> = self.messages.iter().filter(|message| wanted(message)).collect();
        expected.sort_by_key(|m| {
            Reverse((m.second, m.uid, corr_core::mail::FolderKey::of_name(m.folder)))
        });
        let mut search = Search { filter, below: None, limit };
        for (number, page) in expected.chunks(limit).enumerate().take(pages) {
            if restart {
                self.account.restart();
            }
            let found = self.account.imap.search(&search).await.unwrap();
            let got: Vec<_> =
                found.messages.iter().map(|m| (&m.headers.subject, m.position.second)).collect();
            assert_eq!(
                got,
                page.iter().map(|m| (&m.subject, m.second)).collect::<Vec<_>>(),
                "{search:?}"
            );
            assert!(found.more || (number + 1) * limit >= expected.len());
            assert_eq!((found.unevaluated, found.gaps), (Filter::ANY, vec![]));
            search.below = found.messages.last().map(|message| message.position.clone());
        }
        if expected.len() <= limit * pages {
            let rest = self.account.imap.search(&search).await.unwrap();
            assert!(rest.messages.is_empty() && !rest.more);
        }
    }
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn since(second: i64) -> Filter {
    Term::Since(at(second)).into()
}

#[tokio::test]
async fn pages_follow_the_dates_without_gaps_or_repeats() {
    let mut model = Model { account: Account::direct(), messages: Vec::new(), seed: 7, count: 0 };
    let in_inbox = |message: &Planted| message.folder == "INBOX";
    model.plant(1500);
    model.check(within("INBOX"), in_inbox, (25, 14, false)).await;
    model.plant(150);
    model.check(within("INBOX"), in_inbox, (25, 2, false)).await;
    model.expunge_from_inbox(1100, 1330);
    model.check(within("INBOX"), in_inbox, (100, 99, false)).await;
    model.check(Filter::ANY, |_| true, (400, 99, true)).await;

    let (low, high) = (START + 300 * HOUR, START + 1200 * HOUR + 17);
    for (low, high) in [(low, high), (low + 1, high), (START - 999 * HOUR, low), (low, low + 1)] {
        model.account.restart();
        let period = Filter::all_of([since(low), since(high).negated()]);
        model.check(period, |m| (low..high).contains(&m.second), (40, 3, false)).await;
    }
    model.account.restart();
    model
        .check(text(Field::Subject, "plum"), |m| m.subject.contains("plum"), (90, 99, false))
        .await;
    // Bodies are searched in windows, and a late date can lie in any of them.
    for (word, paging) in [
        ("pear", (25, 99, false)),
        ("plum", (30, 3, true)),
        ("7.", (9, 99, false)),
        (" 3", (5, 4, true)),
    ] {
        let has_word = |m: &Planted| format!("A {}.", m.subject).contains(word);
        model.check(text(Field::Body, word), has_word, paging).await;
        let recent = Filter::all_of([text(Field::Body, word), since(low), since(high).negated()]);
        model
            .check(recent, |m| has_word(m) && (low..high).contains(&m.second), (20, 2, false))
            .await;
    }
    model.account.restart();
    model
        .check(Filter::from(Term::Marked(Mark::Read)).negated(), |m| !m.is_read, (7, 9, false))
        .await;
}
