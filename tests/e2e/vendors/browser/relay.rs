//! `corr login --terminal` on a pseudo-terminal.

use corr_core::Code;
use corr_core::policy::Narrowing;
use corr_core::request::{Assent, Caller, Request};
use corr_test_support::Pty;
use serde_json::json;

use super::{CODE, ME, Office};

const PASSWORD: &str = "zq pässword'\"<1😀";

/// Picks the control that the page last showed with these words.
fn pick(terminal: &mut Pty, words: &str) {
    let shown = terminal.text();
    let line = shown.lines().rfind(|line| line.ends_with(words)).expect(words);
    let number = line.trim_start().trim_start_matches('[').split(']').next().unwrap();
    terminal.press(&format!("{number}\n"));
}

fn fill(terminal: &mut Pty, words: &str, keys: &str) {
    pick(terminal, words);
    terminal.wait_for("Type in [").press(keys);
}

fn give_password(terminal: &mut Pty, password: &str) {
    terminal.wait_for("button: Next").wait_for("Number: ");
    fill(terminal, "field: Address", &format!("{ME}x\x7f\t"));
    fill(terminal, "password: Password", &format!("{password}\r"));
}

#[test]
fn a_password_and_a_code_sign_in_and_nothing_leaks() {
    let office = Office::new();
    let _daemon = office.log();
    office.order("pages", json!({ "kind": "code", "password": PASSWORD }));
    let mut terminal = office.relay();
    give_password(&mut terminal, "wrong");
    terminal.wait_for("That password is wrong.").wait_for("button: Next").wait_for("Number: ");
    pick(&mut terminal, "list: Language");
    terminal.wait_for("(2) Deutsch").press("2\n");
    pick(&mut terminal, "off: Stay signed in");
    terminal.wait_for("on: Stay signed in");
    give_password(&mut terminal, PASSWORD);
    terminal.wait_for("\nhttps://factor.example.net").wait_for("button: Verify");

    let arguments: String = office.processes().into_iter().map(|(_, line)| line).collect();
    assert!(arguments.contains("--remote-debugging-pipe"), "{arguments}");
    assert!(!arguments.contains("--remote-debugging-port"), "{arguments}");
    fill(&mut terminal, "field: Code", &format!("{CODE}\t"));
    pick(&mut terminal, "button: Verify");
    let (code, shown) = terminal.finish();
    assert!(code == Some(0) && shown.contains("Account work works"), "{shown}");
    assert!(shown.contains("\nhttps://id.example.org\n  | Sign in to Example\n"), "{shown}");
    for unseen in ["\x1b[2J", "\u{202e}", "Unseen text", "trap", "zq", "😀"] {
        assert!(!shown.contains(unseen), "{unseen:?} is in {shown}");
    }

    office.browser_ends();
    let form = office.order("form", json!({}));
    assert_eq!((&form["language"], &form["stay"]), (&json!("Deutsch"), &json!("on")));
    let audit = office.corr.json(&["audit"]).to_string();
    assert!((1..5).contains(&audit.matches("account.browse").count()), "{audit}");
    office
        .assert_nothing_leaked(PASSWORD, &[shown, arguments, audit, office.reads_mail()].concat());
}

#[test]
fn a_page_that_changes_by_itself_is_followed_while_a_phone_approves() {
    let office = Office::new();
    office.order("pages", json!({ "kind": "push", "password": PASSWORD }));
    let mut terminal = office.relay();
    give_password(&mut terminal, PASSWORD);
    terminal.wait_for("Enter 73 in your app.");
    office.needs_login();
    office.order("approve", json!({}));
    let (code, shown) = terminal.finish();
    assert_eq!(code, Some(0), "{shown}");
    office.reads_mail();
}

#[test]
fn a_page_that_hangs_does_not_hold_up_ctrl_c() {
    let office = Office::new();
    office.order("pages", json!({ "kind": "stuck" }));
    let mut terminal = office.relay();
    terminal.wait_for("field: Stuck").wait_for("Number: ");
    fill(&mut terminal, "field: Stuck", "ab\x03");
    let (code, shown) = terminal.finish();
    assert!(code == Some(4) && shown.contains("was stopped"), "{shown}");
    assert!(!shown.contains("has gone"), "{shown}");
    office.browser_ends();
}

/// Limit: Lines of a frame in the relay | 300
/// Limit: Characters of a line in the relay | 1,000
/// Limit: Controls of a frame in the relay | 100
#[test]
fn a_crowded_page_is_shown_up_to_the_limits() {
    let office = Office::new();
    office.order("pages", json!({ "kind": "crowded" }));
    let mut terminal = office.relay();
    terminal.wait_for("[100] button: choice 100\r\n").wait_for("Number: ").press("\x03");
    let (_, shown) = terminal.finish();
    assert!(shown.contains("aab\n") && shown.contains("| line 300\n"), "{shown}");
    assert!(!shown.contains("line 301") && !shown.contains("choice 101"), "{shown}");
}

#[test]
fn each_wrong_way_to_sign_in_names_the_right_one_and_starts_no_browser() {
    let office = Office::new();
    office.corr.add_signed_out("todo", &office.vendors, ME, "todoist", &[]);
    let cases: [(&[_], _, _); 5] = [
        (&["work", "--terminal"], 4, "only be shown at a terminal"),
        (&["work"], 4, "`corr login work --terminal`"),
        (&["work", "--no-browser"], 2, "`corr login work --terminal`"),
        (&["todo", "--terminal"], 2, "not on Outlook Web"),
        (&["nobody", "--terminal"], 1, "nobody"),
    ];
    for (words, code, advice) in cases {
        let refusal = office.corr.run(&[&["login"], words].concat()).expect(code).stderr;
        assert!(refusal.contains(advice), "{refusal}");
    }
    office.corr.json(&["account", "connect", "work", "--browser", "/absent", "--approve"]);
    let (code, shown) = office.relay().finish();
    assert!(code == Some(1) && shown.contains("/absent cannot be run"), "{shown}");
    office.needs_login();
    assert!(!office.browsers().exists() && office.vendors.take_requests().is_empty());
}

#[tokio::test]
async fn an_agent_can_take_no_step() {
    let office = Office::new();
    let client = corr_daemon::Client::new(corr_local::Home::at(&office.corr.home()));
    let send = json!({ "send": { "attempt": "a", "control": 1, "event": "activate" } });
    for step in [json!("relay"), json!({ "window": { "display": {} } }), send] {
        let request = Request {
            caller: Caller::Mcp { session: "s".into(), narrowing: Narrowing::default() },
            operation: "account.browse".into(),
            input: json!({ "name": "work", "step": step }),
            account: None,
            assent: Assent::None,
            zone: None,
        };
        assert_eq!(client.call(&request, &|_, _| {}).await.unwrap_err().code, Code::Denied);
    }
    assert!(!office.browsers().exists());
}
