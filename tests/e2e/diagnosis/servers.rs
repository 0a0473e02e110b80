//! What `corr doctor` finds of an account's servers.

use corr_test_support::{Certificate, HttpProxy, HttpResponse, Mode, Proxy, Rig};
use jiff::{Timestamp, ToSpan};

use super::{MARK, assert_finds, found};
use crate::fixture::Corr;
use crate::watched::Watched;

fn behind(rig: &Rig, proxy: &Proxy) -> Corr {
    let (corr, ca) = (Corr::new(), proxy.ca.display().to_string());
    corr.add_account("work", rig, &rig.user, &["--imap", &proxy.url(), "--ca-file", &ca]);
    corr
}

#[test]
fn sound_servers_pass_and_a_refusal_shows_none_of_their_words() {
    let rig = Rig::start();
    let Watched { corr, imap, .. } = &Watched::on(&rig);
    let report = corr.json(&["doctor"]);
    for (check, count) in [("dns", 2), ("tls", 2), ("sign-in", 1)] {
        let passed = found(&report, check).into_iter().filter(|line| line.starts_with("passed"));
        assert_eq!(passed.count(), count, "{report:#}");
    }

    imap.reset();
    imap.on_command(|line| line.answer(&format!("NO [AUTHENTICATIONFAILED] Not you, {MARK}")));
    let shown = corr.run(&["doctor"]).expect(4);
    assert!(shown.stdout.contains("`corr login work`"), "{shown:#?}");
    let attempts = imap.commands().into_iter().filter(|line| line.contains("AUTHENTICATE"));
    assert_eq!(attempts.count(), 1);
    let all = format!("{}{}{report}", shown.stdout, shown.stderr);
    assert!([MARK, &rig.user, &rig.password].iter().all(|private| !all.contains(private)), "{all}");
}

#[test]
fn each_fault_of_tls_is_told_apart_and_no_sign_in_follows() {
    let rig = Rig::start();
    for (mode, certificate, words) in [
        (Mode::Tls, Certificate::Expired, "expired"),
        (Mode::StartTls, Certificate::WrongName, "another host name"),
        (Mode::NoStartTls, Certificate::Trusted, "offers no STARTTLS"),
    ] {
        let proxy = Proxy::imap(&rig).mode(mode).certificate(certificate).start();
        let report = behind(&rig, &proxy).json_exiting(1, &["doctor"]);
        assert_finds(&report, "dns", "passed", "localhost");
        assert_finds(&report, "tls", "failed", words);
        assert_finds(&report, "sign-in", "skipped", "");
    }
}

#[test]
fn starttls_is_proved_without_the_password_or_the_daemon() {
    let (rig, corr) = (Rig::start(), Corr::new());
    let [imap, smtp] = [Proxy::imap, Proxy::smtp].map(|to| to(&rig).mode(Mode::StartTls).start());
    let both = [&imap.ca, &smtp.ca].map(|ca| std::fs::read(ca).unwrap()).concat();
    let both = corr.file("both.pem", both);
    let route = ["--imap", &imap.url(), "--smtp", &smtp.url(), "--ca-file", &both];
    corr.add_account("work", &rig, &rig.user, &route);
    corr.run(&["daemon", "stop"]).expect(0);
    std::fs::write(super::state(&corr, "state.db"), "not a database").unwrap();
    let report = corr.json_exiting(1, &["doctor"]);
    assert_finds(&report, "tls", "passed", "(imap)");
    assert_finds(&report, "tls", "passed", "(smtp)");
    let commands = [imap.commands(), smtp.commands()].concat();
    assert!(!commands.iter().any(|line| line.contains("AUTH") || line.contains("LOGIN")));

    std::fs::remove_file(both).unwrap();
    assert_finds(&corr.json_exiting(1, &["doctor"]), "tls", "failed", "both.pem");
}

#[test]
fn the_clock_is_held_to_a_servers() {
    let (rig, corr) = (Rig::builder().radicale().without_dovecot().start(), Corr::new());
    let proxy = HttpProxy::start(&rig, rig.ports.radicale);
    corr.add_account("work", &rig, &rig.user, &["--caldav", &proxy.url()]);
    assert_finds(&corr.json(&["doctor"]), "clock", "passed", "agrees");
    for (hours, words) in [(-2, "minutes ahead of"), (2, "minutes behind")] {
        let date = (Timestamp::now() + hours.hours()).strftime("%a, %d %b %Y %T GMT").to_string();
        proxy.intercept(move |request, server| match request.header("authorization") {
            None => {
                HttpResponse::new(401).with("www-authenticate", "Basic").with("date", &date).into()
            }
            Some(_) => server.ask(&request).into(),
        });
        assert_finds(&corr.json_exiting(1, &["doctor"]), "clock", "failed", words);
    }
}
