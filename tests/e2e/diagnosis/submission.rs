//! Automatic submission, to a stand-in for `gh`.

use std::fs;

use corr_test_support::{Action, Proxy, Pty, Rig};
use serde_json::{Value, json};

use super::{MARK, keys, provoke, stand_in, state};
use crate::agents::agent::Agent;
use crate::fixture::Corr;
use crate::update::world::World;

const GH: &str = r#"printf '%s\n' "$*" >>~/gh.calls; env >~/gh.env; cat >~/gh.body
[ ! -e ~/gh.fails ] && echo https://example.test/issues/7"#;
const ON: [&str; 4] = ["feedback", "settings", "--automatic", "on"];
const FAULT: [&str; 4] = ["mail", "search", "in:inbox", MARK];

/// An account whose server refuses every search, in a build that has a repository.
struct Faulty {
    corr: Corr,
    _servers: (Proxy, Rig),
}

impl Faulty {
    fn new() -> Self {
        let (rig, mut corr) = (Rig::start(), World::new().corr);
        stand_in(&mut corr, "gh", GH);
        corr.env.push(("GH_TOKEN".into(), MARK.into()));
        let proxy = Proxy::imap(&rig).start();
        let route = ["--imap", &proxy.url(), "--ca-file", proxy.ca.to_str().unwrap()];
        corr.add_account("work", &rig, &rig.user, &route);
        proxy.on_command(|line| {
            if line.contains("SEARCH") { line.answer(&format!("NO {MARK}")) } else { Action::Pass }
        });
        Self { corr, _servers: (proxy, rig) }
    }

    fn answer(&self, keys: &str) -> Option<i32> {
        let mut terminal = Pty::start(&self.corr.command(&ON), 80);
        terminal.wait_for("PUBLIC issue").wait_for("[y/N]").press(keys);
        terminal.finish().0
    }

    fn fail_in_terminal(&self, args: &[&str]) -> String {
        let (code, shown) = Pty::start(&self.corr.command(args), 80).finish();
        assert_eq!(code, Some(1), "{shown}");
        shown
    }

    fn seen_by_gh(&self, what: &str) -> String {
        fs::read_to_string(self.corr.user_home().join(format!("gh.{what}"))).unwrap_or_default()
    }

    fn submissions(&self) -> usize {
        self.seen_by_gh("calls").lines().count()
    }

    /// Moves the last submission to an earlier day.
    fn let_a_day_pass(&self) {
        let file = state(&self.corr, "last-submitted.json");
        let mut last: Value = fs::read_to_string(&file).unwrap().parse().unwrap();
        last["day"] = "2020-01-01".into();
        fs::write(file, last.to_string()).unwrap();
    }
}

#[test]
fn it_is_off_until_a_person_at_a_terminal_agrees() {
    let it = Faulty::new();
    it.corr.pipe("y\n", &ON).expect(1);
    it.fail_in_terminal(&[&ON[..], &["--json"]].concat());
    assert_eq!(it.answer("\n"), Some(1));
    it.fail_in_terminal(&FAULT);
    assert_eq!(it.corr.json(&["feedback"])["last_error"]["code"], "provider");

    assert_eq!(it.answer("yes\n"), Some(0));
    assert_eq!(it.corr.json(&["feedback", "settings"])["automatic"], true);
    assert_eq!(it.corr.json(&["feedback", "settings", "--automatic", "off"])["automatic"], false);
    it.fail_in_terminal(&FAULT);

    assert_eq!(it.answer("y\n"), Some(0));
    let consent = state(&it.corr, "feedback.json");
    fs::write(&consent, fs::read_to_string(&consent).unwrap().replace("owner", "other")).unwrap();
    it.fail_in_terminal(&FAULT);
    assert_eq!(it.submissions(), 0);
}

#[test]
fn only_a_fault_in_a_terminal_is_submitted_once_in_the_small_schema() {
    let it = Faulty::new();
    it.answer("y\n");
    it.corr.run(&FAULT).expect(1);
    it.fail_in_terminal(&[&FAULT[..], &["--json"]].concat());
    it.fail_in_terminal(&["mail", "list", "--folder", MARK]);
    assert_eq!(it.submissions(), 0);

    let shown = it.fail_in_terminal(&FAULT);
    let [call, body, env] = ["calls", "body", "env"].map(|what| it.seen_by_gh(what));
    let issue = body.trim().trim_start_matches("```json").trim_end_matches("```").trim();
    assert_eq!(keys(&issue.parse().unwrap()), "schema version system processor command code");
    assert!(shown.contains(issue) && shown.contains("issues/7"), "{shown}");
    let ending = "/owner/corr --title Automatic report: mail.search failed --body-file -\n";
    assert!(call.starts_with("issue create --repo 127.0.0.1:") && call.ends_with(ending), "{call}");
    assert!(!format!("{call}{body}{env}").contains(MARK), "{body}{env}");

    it.let_a_day_pass();
    it.fail_in_terminal(&FAULT);
    assert_eq!(it.submissions(), 1);
    it.corr.file("gh.fails", "");
    let shown = it.fail_in_terminal(&["mail", "archive", "--query", MARK]);
    assert!(shown.contains("`gh auth status`"), "{shown}");
    assert_eq!(it.submissions(), 2);
}

#[test]
fn an_agent_can_neither_turn_it_on_nor_set_it_off() {
    let it = Faulty::new();
    let agent = Agent::with_flags(&it.corr, &[]);
    assert!(!json!(agent.tools()).to_string().contains("feedback"));
    assert!(corr_core::operations::TABLE.iter().all(|row| !row.id.contains("feedback")));
    it.answer("y\n");
    agent.call("mail_search", json!({"query": MARK}));
    let last = it.corr.json(&["feedback"])["last_error"].take();
    assert_eq!((&last["role"], &last["code"]), (&json!("mcp"), &json!("provider")));
    // Nor is its error picked up by a person's later command.
    assert_eq!(Pty::start(&it.corr.command(&["status"]), 80).finish().0, Some(0));
    assert_eq!(it.submissions(), 0);
}

#[test]
fn a_crash_is_never_submitted() {
    let it = Faulty::new();
    it.answer("y\n");
    provoke(&it.corr, "Process");
    assert!(it.fail_in_terminal(&["status"]).contains("internal fault"));
    provoke(&it.corr, "Request");
    assert_eq!(Pty::start(&it.corr.command(&["status"]), 80).finish().0, Some(0));
    assert_eq!(it.submissions(), 0);
    it.fail_in_terminal(&FAULT);
    let body = it.seen_by_gh("body");
    assert!(body.contains("provider") && !body.contains("crash") && !body.contains("line"));
}
