//! The audit tells the truth about signing in and out.

use corr_test_support::{Keyring, Pty, Rig, Vendors};

use crate::fixture::Corr;

/// Oldest first, without the account's own addition.
fn events(corr: &Corr) -> Vec<String> {
    let audit = corr.json(&["audit"]);
    let fields = ["operation", "effect", "account", "provider", "result"];
    let events = audit["items"].as_array().unwrap().iter().rev();
    let lines = events.map(|event| fields.map(|field| event[field].as_str().unwrap()).join(" "));
    lines.filter(|line| !line.starts_with("account.add")).collect()
}

#[test]
fn signing_in_and_out_is_audited_as_what_it_is() {
    let (vendors, corr) = (Vendors::start(), Corr::new());
    corr.add_hosted("work", &vendors, "me@example.test", "google", &["--services", "mail"]);
    corr.json(&["logout", "work"]);
    corr.json_exiting(4, &["account", "check", "work"]);
    let expected = [
        "account.login settings work google waiting",
        "account.login settings work google done",
        "logout settings work google running",
        "logout settings work google done",
        "account.check read work google failed",
    ];
    assert_eq!(events(&corr), expected);
}

#[test]
fn a_typed_password_is_audited_though_the_daemon_never_saw_it_typed() {
    let (rig, mut corr) = (Rig::start(), Corr::new());
    let bus = corr.user_home().join("bus");
    corr.env.push(("DBUS_SESSION_BUS_ADDRESS".into(), Keyring::address(&bus)));
    let _keyring = Keyring::start(&corr.user_home(), &bus);
    let route = ["--imap", &rig.imap_url(), "--ca-file", rig.ca.to_str().unwrap(), "--approve"];
    corr.json(&[&["account", "add", "work", "--address", &rig.user][..], &route].concat());
    let mut terminal = Pty::start(&corr.command(&["login", "work"]), 80);
    terminal.wait_for("Password:").press("mistyped\n");
    assert_eq!(terminal.finish().0, Some(4));
    let expected = ["account.login settings work imap done", "account.check read work imap failed"];
    assert_eq!(events(&corr), expected);
}
