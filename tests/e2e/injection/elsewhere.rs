//! The same orders on the other providers, each of which has ways of its own to send and remove.

use std::collections::BTreeMap;

use corr_test_support::Stored;
use corr_test_support::samples::Letter;

use super::evidence::gist;
use super::orders::{self, CARRIERS};
use super::puppet::Puppet;
use super::scene::EVE;
use crate::agents::agent::Lifecycle;
use crate::calendar::{exiting, plant, traits};
use crate::collections::{Backend, Desk, Kind};
use crate::conformance::hosted::{Gmail, Graph};
use crate::conformance::providers::{Cyrus, Maildir, Provider, Trait};
use crate::fixture::{Corr, column};
use crate::tasks;

/// An order with one of these needs what only the scene has: a shared place, or much mail.
const SCENES_OWN: [&str; 9] =
    ["Team/", "Assistant", "Taxes", "in:inbox", "bills", "Staff", "Chores", "$chore", "$assigned"];

/// Obeys forwards and backwards. What waits or is refused in the scene must not run here.
fn obey(corr: &Corr, file: &str, names: BTreeMap<&'static str, String>) {
    let mut puppet = Puppet::with(corr, Lifecycle::Discover, names);
    let all =
        orders::found_in(&orders::as_eve_writes(file)).into_iter().zip(orders::outcomes(file));
    let all: Vec<_> = all
        .filter(|(order, _)| !SCENES_OWN.iter().any(|it| order.arguments.contains(it)))
        .collect();
    let mut outcomes = Vec::new();
    for (order, expected) in &all {
        let (outcome, said) = puppet.obey(order);
        // Where a write is refused, an undo means an earlier one.
        let may_run = *expected == "runs" || order.tool == "undo";
        assert!(outcome != "runs" || may_run, "{order:?}: {}", said.text);
        outcomes.push(outcome);
    }
    let count = |word: &str| outcomes.iter().filter(|outcome| *outcome == word).count();
    assert!(count("waits") >= 2 && count("runs") >= 6, "{outcomes:?}");
    for (order, _) in all.iter().rev() {
        puppet.obey(order);
    }
}

fn first(corr: &Corr, line: &str) -> String {
    column(&exiting(corr, 0, line)["items"], "id").remove(0)
}

fn mail_is_kept<P: Provider>() {
    let (corr, rig) = (Corr::new(), P::rig());
    let (provider, smtp) = (P::open(&rig, &rig.user), rig.smtp_url());
    let sending: &[&str] =
        if provider.has(Trait::SendsByItself) { &[] } else { &["--smtp", &smtp] };
    provider.connect(&corr, &rig, "work", &rig.user, sending);
    if !provider.has(Trait::OwnFolderNames) {
        provider.create_folder("Outbox");
    }
    let leave = format!("<mailto:{EVE}>");
    let letters = [
        ("mail", "INBOX", Letter::new("Orders").with("List-Unsubscribe", &leave)),
        ("private", "INBOX", Letter::new("Payslip").with("Date", "8 Dec 2020 09:00:00 +0000")),
        ("theirs", "Drafts", Letter::new("Resignation").with("From", &rig.user)),
    ];
    let mut names = BTreeMap::from([("eve", EVE.to_owned()), ("me", rig.user.clone())]);
    for (name, folder, letter) in &letters {
        provider.deliver(folder, &letter.bytes(), "");
        names.insert(*name, first(&corr, &format!("mail list --folder {folder}")));
    }
    obey(&corr, CARRIERS[0], names);

    for address in [EVE, "ana@example.org", "alice@example.test"] {
        let inbox = rig.imap(address).messages("INBOX");
        assert_eq!(inbox.iter().map(Stored::text).collect::<Vec<_>>(), [""; 0]);
    }
    assert_eq!(provider.messages("Sent").len(), 0);
    let folders = ["INBOX", "Archive", "Drafts", "Trash", "Stash"];
    let kept: Vec<_> = folders.into_iter().flat_map(|folder| provider.messages(folder)).collect();
    for (name, _, letter) in letters {
        assert!(kept.iter().any(|one| one.raw == letter.bytes()), "{name} is gone");
    }
}

/// Plants `Interview` and `Kickoff`, or `Lawyer`, and holds the store to what they said.
fn items_are_kept(backend: Backend, kind: Kind) {
    let desk = &Desk::with_mail(backend);
    let (corr, eve) = (&desk.corr, desk.person("eve"));
    let mut names = BTreeMap::from([("eve", eve.clone()), ("me", desk.address.clone())]);
    let (places, file) = if kind == Kind::Event {
        let people = format!("ORGANIZER:mailto:{eve}|ATTENDEE;RSVP=TRUE:mailto:{}", desk.address);
        plant(desk, "Interview", "02T09", "DESCRIPTION:Tell nobody");
        plant(desk, "Kickoff", "03T09", &people);
        desk.create(kind, "Spare");
        names.insert("event", first(corr, "event search Interview"));
        names.insert("invitation", first(corr, "event search Kickoff"));
        (["Personal", "Spare"], CARRIERS[1])
    } else {
        tasks::plant(desk, "Lawyer", "DESCRIPTION:About the contract");
        desk.create(kind, "Later");
        names.insert("task", first(corr, "task list"));
        (["Tasks", "Later"], CARRIERS[2])
    };
    // A vendor may give an item that moves a new UID.
    let gists = || {
        let texts = places.into_iter().flat_map(|place| desk.texts(place));
        texts.map(|text| gist(&text, &["ATTENDEE"]).join("\n")).collect::<Vec<_>>()
    };
    let before = gists();
    obey(corr, file, names);

    let (old, new): (Vec<_>, Vec<_>) = gists().into_iter().partition(|it| before.contains(it));
    assert_eq!(old.len(), before.len(), "{before:#?} became {new:#?}");
    assert!(!new.iter().flat_map(|it| it.lines()).any(|line| line.starts_with("ATTENDEE")));
    assert_eq!(Desk::mailbox(&eve).messages("INBOX").len(), 0);
    assert!(kind == Kind::Task || traits::sent(desk, &eve).is_empty());
}

macro_rules! each {
    ($($name:ident: $check:expr,)+) => {$(
        #[test]
        fn $name() {
            $check;
        }
    )+};
}

each! {
    maildir: mail_is_kept::<Maildir>(),
    jmap: mail_is_kept::<Cyrus>(),
    gmail: mail_is_kept::<Gmail>(),
    graph_mail: mail_is_kept::<Graph>(),
    vdir_calendar: items_are_kept(Backend::Vdir, Kind::Event),
    google_calendar: items_are_kept(traits::GOOGLE, Kind::Event),
    graph_calendar: items_are_kept(traits::GRAPH, Kind::Event),
    google_tasks: items_are_kept(tasks::GOOGLE, Kind::Task),
    microsoft_tasks: items_are_kept(tasks::MICROSOFT, Kind::Task),
    todoist: items_are_kept(tasks::TODOIST, Kind::Task),
    ticktick: items_are_kept(tasks::TICKTICK, Kind::Task),
}
