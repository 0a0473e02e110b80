//! What is asked for.

use corr_test_support::Vendors;

use super::{assert_says, log_in, signed_out};
use crate::fixture::Corr;
use crate::vendors::account::{come_back, consent};

/// The scopes of each consent, without their URL prefixes.
fn asked(corr: &Corr, vendors: &Vendors, services: &[&str]) -> Vec<String> {
    let mut all = Vec::new();
    for service in services {
        let browser = |url: &str| {
            let page = corr_core::route::https_url("https://localhost").unwrap().join(url).unwrap();
            let scope = page.query_pairs().find(|(name, _)| name == "scope").unwrap().1;
            all.push(scope.replace("https://www.googleapis.com/auth/", ""));
            come_back(&consent(vendors, url));
        };
        corr.log_in(&["work", "--service", service], browser).expect(0);
    }
    all
}

#[test]
fn the_policy_decides_googles_scopes_and_tasks_stand_alone() {
    let (vendors, corr) = signed_out("google", &["--services", "mail,tasks"]);
    for (policy, mail, tasks) in [
        ("", "https://mail.google.com/", "tasks"),
        ("[operations]\n\"mail.delete\" = \"deny\"", "gmail.modify", "tasks"),
        ("preset = \"drafts-only\"", "gmail.modify", "tasks.readonly"),
        ("[accounts.work]\npreset = \"read-only\"", "gmail.readonly", "tasks.readonly"),
    ] {
        corr.set_policy(policy);
        let expected = [&*format!("{mail} openid email"), tasks].map(str::to_owned);
        assert_eq!(asked(&corr, &vendors, &["mail", "tasks"]), expected);
    }
}

#[test]
fn a_read_only_account_can_write_nowhere() {
    let services = ["--services", "mail,calendar,contacts,tasks,chat,channels,files"];
    for (provider, flags, services) in [
        ("microsoft", &services[..], &["mail", "chat", "files"][..]),
        ("google", &["--services", "calendar,contacts"], &["calendar"]),
        ("todoist", &["--client-id", "client"], &["tasks"]),
        ("ticktick", &[], &["tasks"]),
    ] {
        let (vendors, corr) = signed_out(provider, flags);
        corr.set_policy("preset = \"read-only\"");
        for scope in asked(&corr, &vendors, services).join(" ").to_lowercase().split([' ', ',']) {
            let own = ["openid", "email", "profile", "offline_access", "calendar.freebusy"];
            let reads = scope.contains("read") && !scope.contains("write");
            assert!(reads || own.contains(&scope), "{scope}");
        }
    }
}

#[test]
fn a_wider_policy_needs_a_new_consent_and_a_narrower_one_does_not() {
    for (provider, flags) in [
        ("google", &["--services", "tasks"][..]),
        ("microsoft", &["--services", "tasks"]),
        ("todoist", &["--client-id", "client"]),
        ("ticktick", &[]),
    ] {
        let (vendors, corr) = signed_out(provider, flags);
        corr.set_policy("preset = \"read-only\"");
        log_in(&corr, &vendors, &[]).expect(0);
        corr.set_policy("");
        for args in [["account", "check", "work"], ["task", "create", "New"]] {
            assert_says(&corr.run(&args).expect(4), &["corr login work"]);
        }
        log_in(&corr, &vendors, &[]).expect(0);
        corr.json(&["task", "create", "New"]);
        corr.set_policy("preset = \"read-only\"");
        corr.json(&["account", "check", "work"]);
    }
}
