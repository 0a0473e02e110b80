//! What the search index is told of a message, against what Dovecot finds in it.

use std::collections::HashMap;

use corr_core::Code;
use corr_core::query::Field;
use corr_index::{Sketch, Source};
use corr_test_support::{Action, Oddities};

use crate::account::{Account, letter};

const KEYS: [(Field, &str); 6] = [
    (Field::Body, "BODY"),
    (Field::Subject, "SUBJECT"),
    (Field::From, "FROM"),
    (Field::To, "TO"),
    (Field::Cc, "CC"),
    (Field::List, "HEADER List-Id"),
];

async fn sketches(account: &Account) -> corr_core::Result<HashMap<u64, Sketch>> {
    let inbox = account.key("INBOX").await;
    let contents = account.imap.contents(&inbox).await?;
    let sketches = account.imap.sketch(&inbox, &contents.epoch, &contents.messages).await?;
    Ok(sketches.into_iter().collect())
}

async fn check(seed: u64, messages: usize, terms: usize) {
    let (mut account, mut oddities) = (Account::direct(), Oddities::new(seed));
    let mail: Vec<_> = (0..messages).map(|_| oddities.message()).collect();
    for raw in &mail {
        account.other.append("INBOX", raw, "", None);
    }
    let sketches = sketches(&account).await.unwrap();
    assert_eq!(sketches.len(), messages);
    account.other.command("EXAMINE INBOX");
    let (mut hits, mut candidates) = (0, 0);
    for _ in 0..terms {
        let term = oddities.term();
        for (field, key) in KEYS {
            let search = format!("UID SEARCH CHARSET UTF-8 {key} {{{}+}}\r\n{term}", term.len());
            let answer = account.other.command(&search);
            let found = answer.lines().find_map(|line| line.strip_prefix("* SEARCH")).unwrap();
            for uid in found.split_whitespace().map(|uid| uid.parse::<usize>().unwrap()) {
                let raw = String::from_utf8_lossy(&mail[uid - 1]);
                assert!(sketches[&(uid as u64)].may_hold(field, &term), "{key} {term:?} in\n{raw}");
                hits += 1;
            }
            candidates += sketches.values().filter(|it| it.may_hold(field, &term)).count();
        }
    }
    // Keeping every message would pass too, and so would terms that find nothing.
    assert!(hits > terms && candidates < messages * terms * KEYS.len() / 2, "{hits} {candidates}");
}

#[tokio::test]
async fn nothing_that_dovecot_finds_is_ruled_out() {
    check(1, 120, 250).await;
}

#[tokio::test]
#[ignore = "slow"]
async fn nothing_that_dovecot_finds_is_ruled_out_on_other_seeds() {
    for seed in 2..8 {
        check(seed, 120, 1200).await;
    }
}

/// Limit: Text of an IMAP message in the index | 1 MiB
/// Limit: Parts of an IMAP message in the index | 32
#[tokio::test]
async fn a_body_past_a_limit_stays_a_candidate() {
    let mut account = Account::direct();
    for extra in [0, 1] {
        let long = "fox hen jay ok\r\n".repeat(1 << 16) + &"x".repeat(extra);
        let parts = "--b\r\n\r\nfox\r\n".repeat(31 + extra);
        let parts = format!("Content-Type: multipart/mixed; boundary=b\r\n\r\n{parts}--b--\r\n");
        for raw in [format!("Subject: long\r\n\r\n{long}"), parts] {
            account.other.append("INBOX", raw.as_bytes(), "", None);
        }
    }
    let sketches = sketches(&account).await.unwrap();
    let kept = [1, 2, 3, 4].map(|uid| sketches[&uid].may_hold(Field::Body, "elephant"));
    assert_eq!(kept, [false, false, true, true]);
    assert!(!sketches[&3].may_hold(Field::Subject, "elephant"));
}

#[tokio::test]
async fn another_server_is_trusted_for_addresses_only_and_gives_up_no_text() {
    let mut account = Account::offering("ESEARCH");
    account.plant("INBOX", &["one"]);
    let sketch = &sketches(&account).await.unwrap()[&1];
    let fields = [Field::From, Field::To, Field::Subject, Field::Body];
    assert_eq!(fields.map(|field| sketch.may_hold(field, "elephant")), [false, false, true, true]);
    assert!(account.proxy.transcript().iter().all(|line| !line.contains("About one")));
}

#[tokio::test]
async fn a_server_with_an_index_of_words_is_refused() {
    for announced in ["X-GM-EXT-1", "I18NLEVEL=1 THREAD=REFS SEARCH=FUZZY", "MESSAGELIMIT=1000"] {
        let refusal = Account::offering(announced).imap.check().await.unwrap_err();
        assert_eq!(refusal.code, Code::Unsupported);
    }
    // One finds only whole words, and the other finds a word by its stem.
    for (asked, meant) in [("\"lephan\"", "\"nothing\""), ("\"elephants\"", "\"elephant\"")] {
        let mut account = Account::new();
        account.other.append("INBOX", &letter("an elephant calf"), "", None);
        assert!(sketches(&account).await.is_ok());
        account.proxy.on_command(move |line| {
            if line.contains(asked) { line.replace(asked, meant) } else { Action::Pass }
        });
        assert_eq!(sketches(&account).await.unwrap_err().code, Code::Unsupported);
    }
}
