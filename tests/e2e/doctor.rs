//! `corr doctor --live`.

use corr_test_support::Rig;
use serde_json::Value;

use crate::fixture::{Corr, column};
use crate::watched::Watched;

fn checks(report: &Value, verdict: &str) -> Vec<String> {
    let mut checks = report["checks"].as_array().unwrap().clone();
    checks.retain(|check| check["verdict"] == verdict);
    column(&checks.into(), "check")
}

/// Nothing fails, and at least `least` checks have had something to look at.
#[track_caller]
pub(crate) fn assert_sound(corr: &Corr, account: &str, least: usize) {
    let report = corr.json(&["doctor", "--live", account]);
    assert!(checks(&report, "passed").len() >= least, "{report:#}");
    let report = corr.json(&["doctor", "--account", account]);
    let passed = checks(&report, "passed");
    assert!(
        ["dns", "tls", "sign-in"].iter().all(|it| passed.contains(&(*it).into())),
        "{report:#}"
    );
}

#[test]
fn every_service_is_checked_and_the_report_holds_no_content() {
    let corr = Corr::new();
    let report = corr.json(&["--demo", "doctor", "--live", "demo"]);
    let mut services = column(&report["checks"], "service");
    services.dedup();
    assert_eq!(services, ["mail", "calendar", "tasks", "contacts", "chat"]);
    assert!(checks(&report, "passed").len() >= 20, "{report:#}");
    let shown = corr.run(&["--demo", "doctor", "--live", "demo"]).expect(0);
    let all = format!("{report}{}{}", shown.stdout, shown.stderr).to_lowercase();
    for private in ["@", "demo", "robin", "invoice", "poster", "maya"] {
        assert!(!all.contains(private), "{private} in {all}");
    }
}

#[test]
fn an_unknown_account_is_not_called_sound() {
    let refusal = Corr::new().run(&["--demo", "doctor", "--live", "nobody"]);
    assert!(refusal.code != 0 && refusal.stderr.contains("no account is named"), "{refusal:#?}");
}

#[test]
fn it_only_reads_and_notices_a_server_that_answers_wrongly() {
    let rig = Rig::builder().messages(100).start();
    let Watched { corr, imap: proxy, smtp: _smtp } = Watched::on(&rig);
    let marks = || rig.imap(&rig.user).messages("INBOX").into_iter().map(|message| message.flags);
    let before: (Vec<_>, _) = (marks().collect(), corr.ids(&["journal"]));
    assert_sound(&corr, "WORK", 8);
    assert_eq!((marks().collect(), corr.ids(&["journal"])), before);

    proxy.on_command(|line| line.replace("FROM ", "BCC "));
    let report = corr.json_exiting(1, &["doctor", "--live", "work"]);
    assert_eq!(checks(&report, "failed"), ["a search finds by sender"]);
}

#[test]
fn the_policy_applies_and_a_refused_password_is_tried_once() {
    let rig = Rig::builder().messages(100).start();
    let corr = Corr::on(&rig);
    corr.set_policy("[operations]\nmail.read = 'deny'");
    let report = corr.json(&["doctor", "--live", "work"]);
    assert!(checks(&report, "skipped").iter().any(|check| check.contains("reads as")), "{report}");

    corr.file("work.password", "wrong");
    corr.run(&["daemon", "stop"]).expect(0);
    let report = corr.json_exiting(4, &["doctor", "--live", "work"]);
    assert_eq!(column(&report["checks"], "code"), ["sign_in_needed"]);
}
