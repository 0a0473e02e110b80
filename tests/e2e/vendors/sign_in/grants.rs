//! Staying signed in, and signing out.

use std::process::Stdio;

use corr_core::Code;
use corr_core::policy::Narrowing;
use corr_core::request::{Assent, Caller, Request};
use corr_test_support::vendors::Fault;
use corr_test_support::{Vendors, eventually};
use serde_json::json;

use super::{ME, assert_says, in_keyring, kept, log_in, signed_out, start_keyring};
use crate::fixture::Corr;
use crate::vendors::account::{CLIENT_SECRET, ENTRA_CLIENT};

const CHECK: [&str; 3] = ["account", "check", "work"];

/// Todoist, whose refresh tokens work only once.
fn rotating() -> (Vendors, Corr) {
    let (vendors, corr) = signed_out("todoist", &["--client-id", "client"]);
    log_in(&corr, &vendors, &[]).expect(0);
    vendors.take_requests();
    (vendors, corr)
}

fn refreshes(vendors: &Vendors) -> usize {
    vendors.take_requests().iter().filter(|seen| seen.body.contains("=refresh_token")).count()
}

/// Has the helper run `line` before it stores anything.
fn before_storing(corr: &Corr, line: &str) {
    let helper = std::fs::read_to_string(corr.user_home().join("grant-helper")).unwrap();
    corr.file("grant-helper", format!("if [ \"$2\" = set ]; then {line}; fi\n{helper}"));
}

#[test]
fn many_callers_share_one_refresh() {
    let (vendors, corr) = rotating();
    vendors.order(ME, "oauth.expire", json!({}));
    std::thread::scope(|scope| {
        for args in [&CHECK[..], &["task", "list"]].repeat(4) {
            scope.spawn(|| corr.run(args).expect(0));
        }
    });
    assert_eq!(refreshes(&vendors), 1);
}

#[test]
fn a_write_is_repeated_with_a_new_token_and_done_once() {
    let (vendors, corr) = rotating();
    vendors.disturb(Fault::Expired, "^POST api.todoist.com/api", 0, 1);
    corr.json(&["task", "create", "Once"]);
    assert_eq!((vendors.calm(), refreshes(&vendors)), (1, 1));
    assert_eq!(corr.ids(&["task", "list"]).len(), 1);
}

#[test]
fn a_token_near_its_end_is_not_sent() {
    let (vendors, corr) = signed_out("microsoft", &["--services", "contacts"]);
    vendors.order(ME, "oauth.browser", json!({ "lifetime": 0 }));
    log_in(&corr, &vendors, &["--service", "contacts"]).expect(0);
    vendors.order(ME, "oauth.expire", json!({}));
    corr.run(&CHECK).expect(0);
    assert!(vendors.take_requests().iter().all(|seen| seen.status != 401));
}

#[test]
fn a_rotation_outlives_its_caller_and_the_daemon_waits_for_it() {
    let (vendors, corr) = rotating();
    before_storing(&corr, r#"touch "$1/waiting"; until [ -e "$1/go" ]; do sleep 0.02; done"#);
    vendors.order(ME, "oauth.expire", json!({}));
    let mut caller = corr.command(&CHECK).stdout(Stdio::null()).spawn().unwrap();
    eventually(|| kept(&corr, "waiting").pop());
    caller.kill().and_then(|()| caller.wait()).unwrap();
    let mut stop = corr.command(&["daemon", "stop"]).stdout(Stdio::null()).spawn().unwrap();
    corr.file("vault/go", "");
    stop.wait().unwrap();
    corr.run(&CHECK).expect(0);
}

#[test]
fn a_rotated_grant_is_stored_before_use_and_survives_a_failing_store() {
    let (vendors, corr) = rotating();
    before_storing(&corr, "exit 1");
    vendors.order(ME, "oauth.expire", json!({}));
    assert_says(&corr.run(&CHECK).expect(4), &["cannot store the grant"]);
    assert!(vendors.take_requests().last().unwrap().line.ends_with("/oauth/access_token"));
    corr.grant_helper();
    corr.run(&CHECK).expect(0);
    corr.run(&["daemon", "stop"]).expect(0);
    corr.run(&CHECK).expect(0);
}

#[test]
fn a_busy_vendor_is_no_reason_to_sign_in_but_a_revoked_grant_is() {
    let (vendors, corr) = rotating();
    corr.add_hosted("other", &vendors, "al@example.org", "todoist", &[]);
    vendors.order(ME, "oauth.expire", json!({}));
    vendors.disturb(Fault::Unavailable, "/oauth/", 0, 99);
    assert_says(&corr.run(&CHECK).expect(1), &["Try again later"]);
    vendors.calm();
    corr.run(&CHECK).expect(0);

    vendors.order(ME, "oauth.revoke", json!({}));
    let error = &corr.json_exiting(4, &CHECK)["error"];
    assert_eq!(error["hint"], "Run `corr login work`.");
    corr.run(&["account", "check", "other"]).expect(0);
    assert_eq!(corr.json_exiting(6, &["task", "list"])["failures"][0]["account"], "work");
}

#[test]
fn ticktick_is_never_refreshed_and_its_secret_is_not_opened_again() {
    let (vendors, corr) = signed_out("ticktick", &[]);
    log_in(&corr, &vendors, &[]).expect(0);
    std::fs::remove_file(corr.user_home().join("vault/work")).unwrap();
    corr.run(&["daemon", "stop"]).expect(0);
    corr.run(&CHECK).expect(0);
    vendors.order(ME, "oauth.expire", json!({}));
    assert_says(&corr.run(&CHECK).expect(4), &["corr login work"]);
    assert_eq!(refreshes(&vendors), 0);
}

#[test]
fn a_stored_grant_holds_no_client_secret() {
    for (provider, flags) in [("google", &["--services", "contacts"][..]), ("ticktick", &[])] {
        let (vendors, corr) = signed_out(provider, flags);
        log_in(&corr, &vendors, &[]).expect(0);
        let [name] = &kept(&corr, "grant-")[..] else { panic!("not one grant") };
        let grant = std::fs::read_to_string(corr.user_home().join("vault").join(name)).unwrap();
        assert!(grant.contains("planted") && !grant.contains(CLIENT_SECRET), "{grant}");
        assert_eq!(grant.contains("planted-refresh"), provider == "google");
    }
}

#[test]
fn logout_revokes_and_keeps_the_client() {
    let (vendors, corr) = signed_out("google", &["--services", "contacts,tasks"]);
    log_in(&corr, &vendors, &[]).expect(0);
    assert_eq!(kept(&corr, "grant-").len(), 2);
    assert_eq!(corr.json(&["logout", "WORK"])["notes"], json!([]));
    assert_eq!(vendors.order(ME, "oauth.grants", json!({})), json!([]));
    assert_eq!((kept(&corr, "grant-").len(), kept(&corr, "client-").len()), (0, 1));
    assert_says(&corr.run(&["task", "list"]).expect(4), &["not signed in"]);
    log_in(&corr, &vendors, &[]).expect(0);
}

#[tokio::test]
async fn an_agent_can_neither_sign_in_nor_out() {
    let (_vendors, corr) = rotating();
    let client = corr_daemon::Client::new(corr_local::Home::at(&corr.home()));
    for operation in ["account.login", "logout"] {
        let request = Request {
            caller: Caller::Mcp { session: "s".into(), narrowing: Narrowing::default() },
            operation: operation.into(),
            input: json!({ "name": "work", "service": "tasks" }),
            account: None,
            assent: Assent::None,
            zone: None,
        };
        assert_eq!(client.call(&request, &|_, _| {}).await.unwrap_err().code, Code::Denied);
    }
    assert_eq!(kept(&corr, "grant-").len(), 1);
}

#[test]
fn a_long_grant_lives_in_parts_of_the_keyring() {
    let (vendors, mut corr) = (Vendors::start(), Corr::new());
    let _keyring = start_keyring(&mut corr);
    corr.stand_in(&vendors);
    let add = ["account", "add", "work", "--address", ME, "--provider", "microsoft", "--approve"];
    corr.json(&[&add[..], &["--services", "contacts", "--client-id", ENTRA_CLIENT]].concat());
    corr.sign_in("work", &vendors, ME);
    for _ in 0..2 {
        corr.run(&["daemon", "stop"]).expect(0);
        corr.run(&CHECK).expect(0);
        assert_eq!(in_keyring(&corr).matches("secret = ").count(), 4);
    }
    assert_says(&corr.run(&["logout", "work"]).expect(0), &["myapps.microsoft.com"]);
    assert_eq!(in_keyring(&corr), "");
}
