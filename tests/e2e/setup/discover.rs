//! `corr discover` against a local resolver.

use corr_test_support::{Dns, Trouble};
use serde_json::{Value, json};

use crate::fixture::{Corr, Output};

const FASTMAIL: &[[&str; 3]] = &[["example.test", "MX", "10 in1-smtp.messagingengine.com."]];

fn discover(corr: &Corr, dns: &Dns, rest: &[&str]) -> Output {
    corr.run(&[&["discover", "--resolver", &dns.address.to_string()], rest].concat())
}

fn report(dns: &Dns, domain: &str) -> Output {
    discover(&Corr::new(), dns, &[domain, "--dns-only", "--json"])
}

#[test]
fn every_case_gets_its_family_and_gateway() {
    let (corr, mut wrong) = (Corr::new(), Vec::new());
    for line in include_str!("../../cases/dns.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let records = case["records"].as_array().unwrap().iter();
        let records: Vec<_> =
            records.map(|r| ["name", "type", "data"].map(|f| r[f].as_str().unwrap())).collect();
        let arguments = [case["domain"].as_str().unwrap(), "--dns-only", "--json"];
        let found = discover(&corr, &Dns::start(&records), &arguments).expect(0).json();
        if ["family", "gateway"].iter().any(|field| found[field] != case["expect"][field]) {
            wrong.push(format!("{}: {found}", case["expect"]));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(!corr.home().exists(), "discovery made settings or a daemon");
}

#[test]
fn a_failed_look_up_is_an_error_and_never_no_mail() {
    let faults = [
        (Trouble::Silent, "in 5 s"),
        (Trouble::ServerFailure, "failed or refused"),
        (Trouble::Refused, "failed or refused"),
        (Trouble::Garbled, "damaged"),
    ];
    for (trouble, cause) in faults {
        let error = &report(&Dns::troubled(&[], trouble), "example.test").expect(1).json()["error"];
        assert!(error["code"] == "network" && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn loss_forgery_and_truncation_change_nothing() {
    for trouble in [Trouble::Lossy, Trouble::Forged, Trouble::Truncated] {
        let found = report(&Dns::troubled(FASTMAIL, trouble), "example.test").expect(0).json();
        assert_eq!(found["family"], "fastmail", "{trouble:?}");
    }
    let tokens: Vec<_> = (0..40).map(|n| format!("verification={n:0200}")).collect();
    let mut records: Vec<_> = tokens.iter().map(|text| ["example.test", "TXT", text]).collect();
    records.push(["example.test", "TXT", "v=spf1 include:_spf.google.com -all"]);
    records.push(["example.test", "MX", "10 mxa-1.gslb.pphosted.com."]);
    assert_eq!(report(&Dns::start(&records), "example.test").expect(0).json()["family"], "google");
}

#[test]
fn the_catalogue_answers_without_the_web_the_settings_or_the_local_part() {
    let (corr, dns) = (Corr::new(), Dns::start(FASTMAIL));
    corr.set_policy("this is not TOML");
    let shown = discover(&corr, &dns, &["Zoë <Zoe.Ito@Example.TEST>"]).expect(0).stdout;
    for words in ["Fastmail", "imaps://imap.fastmail.com", "app password", "`corr setup you@"] {
        assert!(shown.contains(words), "{shown}");
    }
    assert!(!dns.queries().iter().any(|query| query.contains("zoe") || query.contains("config")));

    let unasked = Dns::start(&[]);
    assert_eq!(discover(&corr, &unasked, &["gmail.com", "--json"]).json()["family"], "google");
    assert!(unasked.queries().is_empty());
    discover(&corr, &unasked, &["192.0.2.1"]).expect(2);
}

#[test]
fn each_server_comes_with_its_source() {
    let dns = Dns::start(&[
        ["xn--bcher-kva.test", "MX", "10 mx.xn--bcher-kva.test."],
        ["_imaps._tcp.xn--bcher-kva.test", "SRV", "0 1 993 mail.xn--bcher-kva.test."],
        ["_submission._tcp.xn--bcher-kva.test", "SRV", "0 1 2587 smtp.other.test."],
    ]);
    let asked_the_web = || dns.queries().iter().any(|query| query.contains("autoconfig"));
    let found = report(&dns, "BÜCHER.test").expect(0).json();
    let servers = json!([
        {"protocol": "imap", "url": "imaps://mail.xn--bcher-kva.test", "source": "srv",
         "user": "address", "outside": false},
        {"protocol": "smtp", "url": "smtp://smtp.other.test:2587", "source": "srv",
         "user": "address", "outside": true},
    ]);
    assert_eq!((&found["servers"], &found["routes"]), (&servers, &json!(["imap-smtp"])));
    assert!(found["domain"] == "xn--bcher-kva.test" && !asked_the_web());
    assert_eq!(discover(&Corr::new(), &dns, &["bücher.test", "--json"]).json(), found);
    assert!(asked_the_web());
}
