use corr_core::collection::Kind::{self, Event};
use corr_core::{Code, WriteError};
use corr_objects::Shelf;
use corr_test_support::Answer;

use crate::account::{Account, event, names, rejected, title};

on_each_server!(
    an_object_is_added_edited_moved_and_removed,
    a_concurrent_edit_is_a_conflict,
    what_a_write_has_left_is_fetched_at_most_once,
    nothing_else_is_overwritten,
    a_lost_reply_is_settled_by_looking,
    a_lost_request_is_not_taken_for_done,
    a_move_falls_back_on_copying_only_where_nobody_is_told,
);

async fn an_object_is_added_edited_moved_and_removed(account: Account) {
    let (dav, key) = (&account.dav, account.key("Personal").await);
    let work = dav.create_collection(Event, "R&D <1>").await.unwrap();
    dav.create_collection(Kind::Task, "Chores").await.unwrap();
    assert_eq!(names(dav, Event).await, ["Personal", "R&D <1>"]);
    assert_eq!(names(dav, Kind::Task).await, ["Chores"]);

    let added = dav.add(Event, &key, "../a b", event("../a b", "First")).await.unwrap();
    assert_eq!(account.agenda().await, ["First"]);
    let edited = dav.replace(Event, &key, &added, event("../a b", "Second")).await.unwrap();
    assert_eq!(account.agenda().await, ["Second"]);
    let moved = dav.relocate(Event, &key, &edited, &work.key).await.unwrap();
    assert_eq!(account.stored(&account.homes.find("R&D <1>").unwrap()), ["Second"]);
    assert_eq!(dav.get(Event, &key, &edited.item).await.unwrap_err(), Event.gone());
    dav.remove(Event, &work.key, &moved).await.unwrap();
    assert!(account.agenda().await.is_empty());
    assert_eq!(rejected(dav.remove(Event, &work.key, &moved).await), Event.gone());
    let revived = dav.replace(Event, &work.key, &moved, event("../a b", "Third")).await;
    assert_eq!(rejected(revived), Event.gone());

    for request in account.proxy.take_requests() {
        let is_write = ["PUT", "DELETE", "MOVE"].contains(&&*request.method);
        let condition = request.header("if-match").or(request.header("if-none-match"));
        assert_eq!(condition.is_some(), is_write, "{}", request.method);
    }
}

async fn a_concurrent_edit_is_a_conflict(account: Account) {
    account.homes.create(Event, "Work");
    let (dav, (key, old), work) =
        (&account.dav, account.held("a").await, account.key("Work").await);
    account.plant("a", "Theirs");
    assert_eq!(rejected(dav.replace(Event, &key, &old, event("a", "Mine")).await), Event.changed());
    assert_eq!(rejected(dav.remove(Event, &key, &old).await), Event.changed());
    assert_eq!(rejected(dav.relocate(Event, &key, &old, &work).await), Event.changed());
    assert_eq!(account.stored(&account.personal), ["Theirs"]);
}

async fn what_a_write_has_left_is_fetched_at_most_once(account: Account) {
    let (dav, (key, old)) = (&account.dav, account.held("a").await);
    account.agenda().await;
    account.methods();
    let edited = dav.replace(Event, &key, &old, event("a", "Second")).await.unwrap();
    // Cyrus sends it with its answer.
    assert_eq!(account.methods(), if account.is_cyrus { &["PUT"][..] } else { &["PUT", "REPORT"] });
    assert_eq!(account.agenda().await, ["Second"]);
    let requests = account.proxy.take_requests();
    assert!(requests.iter().all(|request| !request.text().contains("multiget")));

    let stored = dav.get(Event, &key, &edited.item).await.unwrap();
    assert_eq!((&stored.revision, title(&stored.bytes)), (&edited.revision, title(&edited.bytes)));
    assert!(dav.recall(&key, &old.item, &old.revision).is_none());
    account.plant("a", "Theirs");
    assert_eq!(account.agenda().await, ["Theirs"]);

    let theirs = dav.get(Event, &key, &edited.item).await.unwrap();
    account.methods();
    dav.remove(Event, &key, &theirs).await.unwrap();
    assert_eq!(account.methods(), ["DELETE"]);
}

#[tokio::test]
async fn a_multistatus_that_reports_a_failure_is_no_removal() {
    let account = Account::radicale();
    let (key, old) = account.held("a").await;
    let locked = r#"<multistatus xmlns="DAV:"><response><href>a.ics</href>
        <status>HTTP/1.1 423 Locked</status></response></multistatus>"#;
    account.refuse("DELETE", 207, locked);
    let outcome = account.dav.remove(Event, &key, &old).await;
    assert!(matches!(outcome, Err(WriteError::Unknown(_))), "{outcome:?}");
}

async fn nothing_else_is_overwritten(account: Account) {
    let place = account.homes.create(Event, "Work");
    account.homes.put(&place, "a.ics", &event("other", "Other")).unwrap();
    let (dav, (key, old), work) =
        (&account.dav, account.held("a").await, account.key("Work").await);
    assert_eq!(rejected(dav.relocate(Event, &key, &old, &work).await).code, Code::Conflict);
    assert_eq!(account.stored(&place), ["Other"]);
    dav.remove(Event, &key, &old).await.unwrap();
    dav.add(Event, &key, "b", event("b", "First")).await.unwrap();
    assert_eq!(
        rejected(dav.add(Event, &key, "b", event("b", "Second")).await).code,
        Code::Conflict
    );
    assert_eq!(account.stored(&account.personal), ["First"]);
}

fn is_write(method: &str) -> bool {
    !["PROPFIND", "REPORT", "OPTIONS"].contains(&method)
}

async fn a_lost_reply_is_settled_by_looking(account: Account) {
    account.proxy.intercept(|request, server| {
        let answer = server.ask(&request);
        if is_write(&request.method) { Answer::Cut } else { answer.into() }
    });
    let (dav, key) = (&account.dav, account.key("Personal").await);
    let work = dav.create_collection(Event, "Work").await.unwrap().key;
    let added = dav.add(Event, &key, "a", event("a", "First")).await.unwrap();
    let edited = dav.replace(Event, &key, &added, event("a", "Second")).await.unwrap();
    let moved = dav.relocate(Event, &key, &edited, &work).await.unwrap();
    assert_eq!(title(&moved.bytes), "Second");
    dav.remove(Event, &work, &moved).await.unwrap();
    let mut writes = account.methods();
    writes.retain(|method| is_write(method));
    assert_eq!(writes, ["MKCALENDAR", "PUT", "PUT", "MOVE", "DELETE"]);
}

async fn a_lost_request_is_not_taken_for_done(account: Account) {
    let (dav, (key, old)) = (&account.dav, account.held("a").await);
    account.plant("a", "Theirs");
    account.proxy.intercept(|request, server| {
        if is_write(&request.method) { Answer::Cut } else { server.ask(&request).into() }
    });
    for outcome in [
        dav.add(Event, &key, "b", event("b", "New")).await.map(drop),
        dav.replace(Event, &key, &old, event("a", "Mine")).await.map(drop),
        dav.remove(Event, &key, &old).await,
    ] {
        assert!(matches!(outcome, Err(WriteError::Unknown(_))), "{outcome:?}");
    }
}

async fn a_move_falls_back_on_copying_only_where_nobody_is_told(account: Account) {
    let place = account.homes.create(Event, "Work");
    let ((key, old), work) = (account.held("a").await, account.key("Work").await);
    account.refuse("MOVE", 405, "");
    let outcome = account.dav.relocate(Event, &key, &old, &work).await;
    assert_eq!(outcome.is_err(), account.is_cyrus);
    let counts = [&account.personal, &place].map(|place| account.stored(place).len());
    assert_eq!(counts, if account.is_cyrus { [1, 0] } else { [0, 1] });
}

#[tokio::test]
async fn a_lost_refusal_is_not_taken_for_success() {
    let account = Account::radicale();
    let key = account.key("Personal").await;
    account.dav.add(Event, &key, "a", event("a", "First")).await.unwrap();
    account.rewrite(|request, answer| {
        if request.method == "PUT" { corr_test_support::HttpResponse::new(504) } else { answer }
    });
    let outcome = account.dav.add(Event, &key, "a", event("a", "Second")).await;
    assert!(matches!(outcome, Err(WriteError::Unknown(_))), "{outcome:?}");
}
