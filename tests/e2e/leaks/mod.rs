//! Runs every operation with marked content and secrets, and searches all that corr keeps, logs,
//! reports or hands to a child. A new operation needs a line in `services` or `keeping`.

mod keeping;
mod search;
mod services;
mod session;

use std::collections::BTreeSet;

use corr_core::collection::Kind;
use corr_core::operations::TABLE;
use corr_test_support::Rig;
use corr_test_support::dav::Homes;
use data_encoding::BASE64;
use serde_json::json;

use self::services::letter;
use self::session::{Session, TELL};
use crate::agents::agent::{Agent, Lifecycle};
use crate::calendar::hour;
use crate::chat::fixture::ME;
use crate::fixture::column;

/// In every subject, address, text, file name, link, search and key.
const CONTENT: &str = "qzcontentmark";
/// In the environment of every command, as another program's key would be.
const AMBIENT: &str = "qzambientmark";
/// The fakes start each token, code and client secret with the last.
const NOWHERE: [&str; 3] = [CONTENT, AMBIENT, "planted-"];

const IMPORTED: &str = "qzimportedmark";
const QUERY: &str = "qzquerymark";
const WISH: &str = "qzwishmark";
const QUEUED: &str = "qzqueuedmark";
/// In the names of folders, labels, calendars and lists.
const NAME: &str = "qznamemark";
/// Each mark that may be kept, and how the names of its places start. `docs/storage.md` has them.
const EXCEPTIONS: [(&str, &[&str]); 5] = [
    (IMPORTED, &["state/imports/"]),
    (QUERY, &["state/state.db"]),
    (WISH, &["state/state.db"]),
    (QUEUED, &["state/monitor.db"]),
    // Undoing needs a label's name, and a folder's former one.
    (NAME, &["state/state.db"]),
];

/// The operations that are not run here, and why.
const NOT_RUN: [(&str, &str); 1] =
    [("account.browse", "it needs a browser; `vendors::browser::relay` searches for its secrets")];

impl Session {
    fn add_accounts(&self) {
        let Self { corr, rig, vendors, .. } = self;
        let password = self.install("password", &format!("echo {}", rig.password));
        let (imap, smtp, dav) = (rig.imap_url(), rig.smtp_url(), rig.radicale_url());
        let (user, authority) = (&rig.user, rig.ca.display());
        self.done(&format!(
            "account add first --address {user} --imap {imap} --smtp {smtp} --ca-file {authority} \
             --secret-command 'sh {password}' --approve"
        ));
        self.done("account rename first work --approve");
        self.done(&format!("account connect work --caldav {dav} --carddav {dav} --approve"));
        let homes = Homes::radicale(rig, user);
        homes.create(Kind::Task, "Tasks");
        let people = format!("ORGANIZER:mailto:{CONTENT}@example.test|ATTENDEE:mailto:{user}");
        let invitation = hour(&format!("Kickoff {CONTENT}"), "09T09", &people);
        homes.put(&homes.create(Kind::Event, "Personal"), "a.ics", invitation.as_bytes()).unwrap();
        rig.imap(user).append("INBOX", &letter(CONTENT).bytes(), "", None);

        corr.grant_helper();
        let helper = std::fs::read_to_string(corr.user_home().join("grant-helper")).unwrap();
        let helper =
            format!("sh {} {}/vault", self.install("grants", &helper), corr.user_home().display());
        let raw = BASE64.encode(&letter(CONTENT).bytes());
        for (name, fake) in [("google", "gmail"), ("microsoft", "graph_mail")] {
            corr.add_hosted(name, vendors, ME, name, &["--grant-helper", &helper]);
            vendors.order(ME, &format!("{fake}.deliver"), json!({"folder": "INBOX", "raw": raw}));
        }
        corr.add_hosted("slack", vendors, ME, "slack", &[]);
    }

    /// An agent's write, approved in a dialog, and one of the person's that is declined.
    fn use_approvals(&mut self) {
        let agent = Agent::start(self.logged("mcp", &["mcp", "serve"]), Lifecycle::Discover, false);
        let to = format!("{CONTENT}@example.test");
        agent.call("mail_search", json!({"query": CONTENT})).ok();
        let send = json!({"to": to, "body": CONTENT, "account": "work"});
        let token = agent.call("mail_send", send).token();
        for _ in 0..2 {
            agent.commit(&token).status("done");
        }
        let held = self.exiting(3, &format!("mail send --to {to} --subject {CONTENT} -a work"));
        self.done("approvals list");
        self.done(&format!("approvals decline {}", held["preview"]["id"].as_str().unwrap()));
        self.secrets.extend([token, held["token"].as_str().unwrap().into()]);
    }

    fn leave(&self) {
        for line in ["account list", "account show work", "account check work", "policy show"] {
            self.done(line);
        }
        for line in ["chat disable slack", "policy forget", "account remove microsoft"] {
            self.done(&format!("{line} --approve"));
        }
        self.done("logout google");
        for line in [
            "audit verify",
            "audit list --all --json",
            "journal --all --json",
            "doctor --json",
            "doctor --live work",
            "feedback",
        ] {
            self.keep_report(line);
        }
    }

    fn operations_not_run(&self) -> Vec<&'static str> {
        let audit = self.done("audit list --all")["items"].take();
        let run: BTreeSet<_> = column(&audit, "operation").into_iter().collect();
        TABLE.iter().map(|row| row.id).filter(|id| !run.contains(*id)).collect()
    }
}

#[test]
fn no_operation_leaves_content_or_a_secret_outside_the_exceptions() {
    let mut session = Session::new(Rig::builder().radicale().start());
    session.add_accounts();
    let invitation = session.id("event search Kickoff -a work");
    session.done(&format!("event respond {invitation} accept --comment {CONTENT} --approve"));
    for account in ["work", "google", "microsoft"] {
        session.use_mail(account);
    }
    for account in ["work", "google"] {
        session.use_collections(account);
    }
    session.use_chat("slack");
    session.use_approvals();
    session.use_monitor();
    session.keep_text();
    assert_eq!(session.leaks(), []);
    let kept = |session: &Session| session.findings().into_iter().map(|(mark, _)| mark).collect();
    let all: BTreeSet<String> = kept(&session);
    assert_eq!(all, EXCEPTIONS.map(|(mark, _)| mark.to_owned()).into());

    session.erase_text();
    session.leave();
    session.restart();
    assert_eq!(session.leaks(), []);
    assert_eq!(kept(&session), [NAME.to_owned()].into(), "{:?}", session.findings());
    assert_eq!(session.operations_not_run(), NOT_RUN.map(|(id, _)| id));

    let places = session.places();
    let seen = |name: &str| String::from_utf8_lossy(&places[&format!("seen/{name}")]).into_owned();
    assert!(seen("log-daemon").contains("mail.reply"));
    for child in ["password", "grants", "zenity", "daemon"] {
        assert!(seen(&format!("child-{child}")).contains("HOME="), "{child}");
    }
    let page = include_str!("../../../docs/storage.md");
    for name in places.keys().filter_map(|place| place.strip_prefix("state/")) {
        let name = name.split('/').next().unwrap().replace("-wal", "").replace("-shm", "");
        assert!(page.contains(&format!("`{name}")), "docs/storage.md lacks {name}");
    }
}

#[test]
fn a_mark_that_is_planted_in_any_kind_of_place_is_found() {
    let session = Session::new(Rig::start());
    session.done("status");
    assert_eq!(session.leaks(), []);
    let state = rusqlite::Connection::open(session.corr.home().join("state/state.db")).unwrap();
    state
        .execute("INSERT INTO kept VALUES ('a', 'b', ?)", [BASE64.encode(QUEUED.as_ref())])
        .unwrap();
    session.corr.file(&format!("tmp/{CONTENT}"), "");
    session
        .corr
        .program("sh")
        .args(["-c", TELL, "careless", &session.rig.password])
        .status()
        .unwrap();
    let leaks = session.leaks();
    let expected = [
        (AMBIENT, "seen/child-careless"),
        (&session.rig.password, "seen/child-careless"),
        (QUEUED, "state/state.db-wal"),
        (CONTENT, &format!("tmp/{CONTENT}")),
    ];
    assert_eq!(leaks, expected.map(|(mark, place)| (mark.to_owned(), place.to_owned())));
}
