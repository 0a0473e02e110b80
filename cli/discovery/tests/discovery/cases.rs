//! The labelled domains of `tests/cases/dns.jsonl`.

use corr_discovery::testing::Zone;
use serde_json::{Value, json};

use crate::inquire;

fn cases() -> impl Iterator<Item = (String, Zone, Value)> {
    include_str!("../../../../tests/cases/dns.jsonl").lines().map(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut zone = Zone::default();
        for record in case["records"].as_array().unwrap() {
            let [name, kind, data] = ["name", "type", "data"].map(|k| record[k].as_str().unwrap());
            zone.add(name, kind, data);
        }
        (case["domain"].as_str().unwrap().to_lowercase(), zone, case)
    })
}

#[test]
fn every_case_gets_its_label() {
    for (domain, zone, case) in cases() {
        let verdict = inquire(&zone, &domain).0.verdict().unwrap();
        let found = json!({"family": verdict.family, "gateway": verdict.gateway});
        assert_eq!(found, case["expect"], "{domain}: {}", case["what"]);
    }
}

#[test]
fn a_consumer_domain_costs_no_wave_and_most_others_one() {
    let mut domains_by_waves = [0; 3];
    for (domain, zone, _) in cases() {
        let waves = inquire(&zone, &domain).1.len();
        assert_eq!(waves == 0, !domain.contains(".example."), "{domain}");
        domains_by_waves[waves] += 1;
    }
    assert!(domains_by_waves[1] > 2 * domains_by_waves[2], "{domains_by_waves:?}");
}

#[test]
fn a_verdict_is_made_of_ids() {
    let verdict = |domain| json!(inquire(&Zone::default(), domain).0.verdict().unwrap());
    let outlook = json!({
        "family": "outlook-com", "gateway": null, "signals": ["consumer-domain"],
        "routes": ["imap-smtp", "microsoft-graph", "outlook-web"], "unshipped_routes": [],
        "needs": ["oauth"], "next": "setup",
    });
    assert_eq!(verdict("outlook.com"), outlook);
    assert_eq!(verdict("gmail.com")["routes"], json!(["imap-smtp", "google"]));
    for (domain, next) in [
        ("gmail.com", "setup"),
        ("proton.me", "setup"),
        ("tuta.com", "unsupported"),
        ("duck.com", "use-destination"),
        ("nothing.example", "no-mail"),
    ] {
        assert_eq!(verdict(domain)["next"], next, "{domain}");
    }
}

#[test]
fn a_sovereign_cloud_of_microsoft_has_no_route() {
    const GATEWAY: &str = "@ MX 1 a.iphmx.com";
    const US: &str = "@ TXT v=spf1 include:spf.protection.office365.us";
    let cases: [(&[&str], _); 7] = [
        (&["@ MX 1 a.mail.protection.office365.us"], "not-yet"),
        (&["@ MX 1 a.mail.protection.partner.outlook.cn"], "not-yet"),
        (&[GATEWAY, US], "not-yet"),
        (&[GATEWAY, "autodiscover.@ CNAME autodiscover-dod.office365.us"], "not-yet"),
        (&["@ MX 1 a.mail.protection.outlook.com", US], "setup"),
        (&[GATEWAY, US, "autodiscover.@ CNAME autodiscover.outlook.com"], "setup"),
        (&[GATEWAY, "selector1._domainkey.@ CNAME a.onmicrosoft.com"], "setup"),
    ];
    for (records, next) in cases {
        let verdict = inquire(&crate::zone(records), crate::DOMAIN).0.verdict().unwrap();
        assert_eq!((verdict.family, verdict.next.id()), ("microsoft-365", next), "{records:?}");
        assert_eq!(verdict.routes.is_empty(), next == "not-yet");
    }
}
