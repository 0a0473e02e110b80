//! Signing in, and connections that are scarce, dropped or cut.

use std::collections::BTreeSet;

use corr_core::Code;
use corr_core::mail::Mark;
use corr_core::mail::ports::{Freshness, MailReader, MailWriter};
use corr_core::query::Filter;
use corr_test_support::{Action, Certificate, Mode};
use futures_util::future::join_all;

use crate::account::{Account, Fate, adding, fate, fates, letter, subjects};

async fn refusal(account: &Account) -> Code {
    account.imap.folders(Freshness::Current).await.unwrap_err().code
}

#[tokio::test]
async fn the_secret_is_not_even_fetched_without_verified_tls() {
    let preauth = Account::behind(|proxy| proxy.mode(Mode::StartTls));
    preauth.proxy.on_response(|line| line.replace("* OK [CAP", "* PREAUTH [CAP"));
    let silent = Account::behind(|proxy| proxy.mode(Mode::NoStartTls));
    silent.proxy.on_response(|line| line.replace("[CAPABILITY", "[X"));
    let mut accounts = vec![preauth, silent, Account::behind(|proxy| proxy.mode(Mode::NoStartTls))];
    for mode in [Mode::Tls, Mode::StartTls] {
        accounts
            .push(Account::behind(|proxy| proxy.mode(mode).certificate(Certificate::WrongName)));
    }
    for account in accounts {
        assert_eq!((refusal(&account).await, account.secret.reveals()), (Code::Tls, 0));
        assert!(account.proxy.commands().iter().all(|line| line.verb == "STARTTLS"));
    }
}

#[tokio::test]
async fn a_cold_start_takes_two_trips_and_starttls_two_more() {
    for (mode, expected) in [(Mode::Tls, 2), (Mode::StartTls, 4)] {
        let account = Account::behind(|proxy| proxy.mode(mode));
        let (trips, folders) = account.trips(account.imap.folders(Freshness::Current)).await;
        assert_eq!((trips, folders.unwrap().len()), (expected, 6));
        assert!(account.proxy.commands().iter().all(|line| line.secure || line.verb == "STARTTLS"));
    }
}

#[tokio::test]
async fn every_way_to_give_a_password_works() {
    for offered in ["AUTH=PLAIN", "LOGINDISABLED AUTH=LOGIN", ""] {
        let account = Account::offering(offered);
        assert_eq!(account.imap.folders(Freshness::Current).await.unwrap().len(), 6, "{offered}");
    }
    let account = Account::offering("LOGINDISABLED AUTH=XOAUTH2");
    assert_eq!((refusal(&account).await, account.secret.reveals()), (Code::Unsupported, 0));
}

#[tokio::test]
async fn a_refused_password_is_tried_once_for_all_who_wait() {
    let account = Account::new();
    account.proxy.on_command(|line| line.answer(&format!("NO Wrong: {}", line.text().trim())));
    let errors = join_all((0..4).map(|_| account.imap.folders(Freshness::Current))).await;
    for error in errors.into_iter().map(Result::unwrap_err) {
        assert!(error.code == Code::SignInNeeded && !error.message.contains("AUTHENTICATE"));
    }
    assert_eq!((account.proxy.connections(), account.secret.refusals()), (1, 1));
    account.proxy.on_command(|_| Action::Pass);
    assert!(account.imap.folders(Freshness::Current).await.is_ok());
}

#[tokio::test]
async fn a_server_that_allows_one_connection_serves_everything() {
    let mut account = Account::new();
    account.plant("INBOX", &["in"]);
    account.plant("Sent", &["out"]);
    account.proxy.on_command(|line| match line.connection {
        0 => Action::Pass,
        _ => line.answer("NO [ALERT] Too many simultaneous connections."),
    });
    for _ in 0..2 {
        for found in join_all((0..5).map(|_| account.find(Filter::ANY))).await {
            assert_eq!(found.messages.len(), 2);
        }
    }
    assert!(account.proxy.connections() <= 4 && account.secret.refusals() == 0);
}

#[tokio::test]
async fn one_job_after_another_stays_on_the_connection_that_has_caught_up() {
    let mut account = Account::new();
    account.plant("INBOX", &["one"]);
    let ids = account.ids("INBOX").await;
    let used = || {
        let lines = account.proxy.commands().into_iter().filter(|line| line.verb == "UID FETCH");
        lines.map(|line| line.connection).collect::<BTreeSet<_>>().len()
    };
    join_all((0..3).map(|_| account.imap.read(&ids))).await;
    assert_eq!(used(), 3);
    account.proxy.reset();
    account.list("INBOX").await;
    account.imap.read(&ids).await.unwrap();
    assert_eq!(fates(&account.imap.mark(&ids, &adding(Mark::Read)).await), [Fate::Done]);
    assert_eq!(used(), 1);
}

#[tokio::test]
async fn dropped_connections_go_unnoticed() {
    let mut account = Account::new();
    account.plant("INBOX", &["one"]);
    let ids = account.ids("INBOX").await;
    account.proxy.cut_all();
    assert_eq!(fates(&account.imap.mark(&ids, &adding(Mark::Read)).await), [Fate::Done]);
    for action in [Action::Cut, Action::AnswerAndCut(b"* BYE Restarting\r\n".into())] {
        account.proxy.once("UID FETCH", action);
        assert_eq!(subjects(&account.list("INBOX").await), ["one"]);
    }
    account
        .proxy
        .on_command(|line| if line.verb == "UID FETCH" { Action::Cut } else { Action::Pass });
    account.proxy.reset();
    assert_eq!(account.imap.read(&ids).await.unwrap_err().code, Code::Network);
    assert_eq!(account.sent("UID FETCH").len(), 2);
}

#[tokio::test]
async fn the_connection_of_an_abandoned_read_is_not_used_again() {
    let mut account = Account::new();
    account.plant("INBOX", &["one"]);
    let ids = account.ids("INBOX").await;
    for _ in 0..6 {
        let (stalled, has_stalled) = tokio::sync::oneshot::channel();
        let mut stalled = Some(stalled);
        account.proxy.on_command(move |line| {
            let stalled = stalled.take_if(|_| line.verb == "UID FETCH");
            stalled
                .and_then(|stalled| stalled.send(()).ok())
                .map_or(Action::Pass, |()| Action::Stall)
        });
        tokio::select! {
            _ = account.imap.read(&ids) => panic!("a stalled read ended"),
            _ = has_stalled => {}
        }
    }
    assert_eq!(subjects(&account.list("INBOX").await), ["one"]);
}

#[tokio::test]
async fn a_cut_at_any_step_of_a_move_loses_nothing_and_repeats_nothing() {
    let steps = [
        ("MOVE", "UID MOVE"),
        ("UIDPLUS", "UID COPY"),
        ("UIDPLUS", "UID STORE"),
        ("UIDPLUS", "UID EXPUNGE"),
    ];
    for (offered, verb) in steps {
        for cut in [Action::Cut, Action::CutBeforeReply] {
            let mut account = Account::offering(offered);
            account.plant("INBOX", &["one"]);
            let (ids, archive) = (account.ids("INBOX").await, account.key("Archive").await);
            account.proxy.once(verb, cut);
            assert_eq!(fates(&account.imap.move_to(&ids, &archive).await), [Fate::Unknown]);
            assert_eq!(account.sent(verb).len(), 1);
            let (left, arrived) = (account.stored("INBOX"), account.stored("Archive"));
            assert!(arrived == ["one"] || (arrived.is_empty() && left == ["one"]), "{verb}");
        }
    }
}

#[tokio::test]
async fn an_add_whose_reply_is_lost_is_unknown_and_can_be_looked_for() {
    let account = Account::new();
    let sent = account.key("Sent").await;
    account.proxy.once("APPEND", Action::CutBeforeReply);
    assert_eq!(fate(&account.imap.add(&sent, &letter("one"), &[].into()).await), Fate::Unknown);
    assert_eq!(subjects(&account.imap.last_added(&sent, 5).await.unwrap()), ["one"]);
}
