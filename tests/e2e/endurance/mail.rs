//! The writes of mail, on each provider of the conformance suite.

use std::cell::Cell;

use corr_test_support::Rig;
use corr_test_support::samples::Letter;

use super::case::{Case, Route, Stage};
use crate::calendar::exiting;
use crate::conformance::hosted::{Gmail, Graph};
use crate::conformance::providers::{Cyrus, Dovecot, Maildir, Provider, Trait};
use crate::fixture::{Corr, column};

pub(super) const STANDARD: &[Route] = &[
    Route { name: "IMAP", open: Mailbox::on::<Dovecot> },
    Route { name: "JMAP", open: Mailbox::on::<Cyrus> },
    Route { name: "Maildir", open: Mailbox::on::<Maildir> },
];
pub(super) const HOSTED: &[Route] = &[
    Route { name: "Gmail", open: Mailbox::on::<Gmail> },
    Route { name: "Graph", open: Mailbox::on::<Graph> },
];

const BOB: &str = "bob@example.test";
const FOLDERS: [&str; 5] = ["INBOX", "Archive", "Drafts", "Sent", "Trash"];
/// No write is aimed at this message.
const BYSTANDER: &str = "bystander";

struct Mailbox {
    corr: Corr,
    provider: Box<dyn Provider>,
    bob: Dovecot,
    has_bystander: Cell<bool>,
    _rig: Rig,
}

impl Mailbox {
    fn on<P: Provider + 'static>() -> Box<dyn Stage> {
        let (corr, rig) = (Corr::new(), P::rig());
        let (provider, smtp) = (Box::new(P::open(&rig, &rig.user)), ["--smtp", &rig.smtp_url()]);
        let flags = if provider.has(Trait::SendsByItself) { &[][..] } else { &smtp };
        provider.connect(&corr, &rig, "work", &rig.user, flags);
        let bob = Dovecot::open(&rig, BOB);
        Box::new(Self { corr, provider, bob, has_bystander: Cell::new(false), _rig: rig })
    }

    /// `place` is a folder, `Bob` for his inbox, or a flag.
    fn count(&self, place: &str, word: &str) -> usize {
        let mut kept = match place {
            "Bob" => self.bob.messages("INBOX"),
            flag if flag.starts_with('\\') => self.provider.messages("INBOX"),
            folder => self.provider.messages(folder),
        };
        kept.retain(|one| !place.starts_with('\\') || one.flags.iter().any(|flag| flag == place));
        kept.iter().filter(|one| String::from_utf8_lossy(&one.raw).contains(word)).count()
    }

    fn clear(&self) {
        if !self.has_bystander.replace(true) {
            let letter = Letter::new(BYSTANDER).with("Date", "1 Dec 2020 09:00:00 +0000");
            self.provider.deliver("INBOX", &letter.bytes(), "");
        }
        let own = FOLDERS.map(|folder| (&*self.provider, folder));
        for (provider, folder) in own.into_iter().chain([(&self.bob as &dyn Provider, "INBOX")]) {
            for one in provider.messages(folder) {
                if !String::from_utf8_lossy(&one.raw).contains(BYSTANDER) {
                    provider.expunge(folder, &one.handle);
                }
            }
        }
    }
}

impl Stage for Mailbox {
    fn corr(&self) -> &Corr {
        &self.corr
    }

    fn writes(&self) -> Vec<&'static str> {
        let sends = ["send", "send", "reply", "draft send"];
        [&sends[..], &["draft", "draft edit", "archive", "trash", "undo", "mark", "delete"]]
            .concat()
    }

    fn prepare(&self, write: &str, mark: &str) -> Case<'_> {
        self.clear();
        let (old, new) = (format!("old{mark}"), format!("new{mark}"));
        let run = |line: &str| exiting(&self.corr, 0, line);
        let received = || {
            self.provider.deliver("INBOX", &Letter::new(&old).with("From", BOB).bytes(), "");
            column(&run("mail list --limit 1")["items"], "id").remove(0)
        };
        let drafted = || {
            let draft = run(&format!("mail draft create --to {BOB} --subject {old}"));
            column(&draft["results"], "id").remove(0)
        };
        // Each place, the word that is looked for there, and how often it should end up there.
        let (line, places): (_, &[(&str, &String, usize)]) = match write {
            "send" => (
                format!("mail send --to {BOB} --subject {new} --body Hello"),
                &[("Bob", &new, 1), ("Sent", &new, 1), ("Drafts", &new, 0)],
            ),
            "reply" => (
                format!("mail reply {} --body {new}", received()),
                &[("Bob", &new, 1), ("Sent", &new, 1), ("INBOX", &old, 1)],
            ),
            "draft send" => (
                format!("mail draft send {}", drafted()),
                &[("Bob", &old, 1), ("Sent", &old, 1), ("Drafts", &old, 0)],
            ),
            "draft" => (format!("mail draft create --subject {new}"), &[("Drafts", &new, 1)]),
            "draft edit" => (
                format!("mail draft edit {} --subject {new}", drafted()),
                &[("Drafts", &new, 1), ("Drafts", &old, 0)],
            ),
            "archive" => (
                format!("mail archive {}", received()),
                &[("Archive", &old, 1), ("INBOX", &old, 0)],
            ),
            "trash" => {
                (format!("mail trash {}", received()), &[("Trash", &old, 1), ("INBOX", &old, 0)])
            }
            "undo" => (
                format!("undo {}", run(&format!("mail archive {}", received()))["undo"]),
                &[("INBOX", &old, 1), ("Archive", &old, 0)],
            ),
            "mark" => (
                format!("mail mark --flag {}", received()),
                &[(r"\Flagged", &old, 1), ("INBOX", &old, 1)],
            ),
            _ => (format!("mail delete {}", received()), &[("INBOX", &old, 0)]),
        };
        let mut places: Vec<_> =
            places.iter().map(|(at, word, n)| (*at, (*word).clone(), *n)).collect();
        places.push(("INBOX", BYSTANDER.into(), 1));
        let after: Vec<_> = places.iter().map(|(_, _, count)| *count).collect();
        let sends = places[0].0 == "Bob";
        let look = move || places.iter().map(|(place, word, _)| self.count(place, word)).collect();
        let case = Case::new(line.replace('"', "") + " --approve", &after, look);
        if sends { case.keyed() } else { case }
    }
}
