//! Record shapes that the labelled cases lack.

use corr_discovery::{Domain, NextStep, Route, ServiceKind};

use crate::{DOMAIN, inquire, zone};

const GATEWAY: &str = "@ MX 10 mxa-1.gslb.pphosted.com";
const OWN_MX: &str = "@ MX 10 mail.@";
const OUTLOOK: &str = "autodiscover.@ CNAME autodiscover.outlook.com";
pub(crate) const APPLE: [&str; 3] = [
    "_imaps._tcp.@ SRV 0 1 993 imap.mail.me.com",
    "_submission._tcp.@ SRV 0 1 587 smtp.mail.me.com",
    "_caldavs._tcp.@ SRV 0 1 443 caldav.icloud.com",
];

#[track_caller]
fn check(records: &[&str], family: &str, waves: usize) {
    let (inquiry, asked) = inquire(&zone(records), DOMAIN);
    assert_eq!((inquiry.verdict().unwrap().family, asked.len()), (family, waves), "{records:?}");
}

#[test]
fn only_terms_that_let_a_host_send_name_it() {
    for (policy, family) in [
        ("v=spf1 +include:_spf.google.com. -all", "google"),
        ("V=SPF1  INCLUDE:_SPF.Google.COM", "google"),
        ("v=spf1 include:_spf.goo\" \"gle.com -all", "google"),
        ("v=spf1 redirect=_spf.google.com", "google"),
        ("v=spf1 include:spf.improvmx.com include:_spf.google.com", "google"),
        ("v=spf1 -include:_spf.google.com ~all", "unknown"),
        ("v=spf1 ~include:_spf.google.com ?include:_spf.google.com", "unknown"),
        ("v=spf1 -all include:_spf.google.com", "unknown"),
        ("v=spf1 redirect=_spf.google.com ~all", "unknown"),
        ("v=spf1 a:_spf.google.com exists:_spf.google.com", "unknown"),
        ("v=spf1 include:%{i}._spf.google.com include: redirect=", "unknown"),
        ("v=spf10 include:_spf.google.com", "unknown"),
        ("spf2.0/pra include:_spf.google.com", "unknown"),
        ("v=spf1 include:amazonses.com include:mailgun.org include:sendgrid.net", "unknown"),
    ] {
        let waves = if family == "unknown" { 2 } else { 1 };
        check(&[GATEWAY, &format!("@ TXT {policy}")], family, waves);
    }
}

#[test]
fn nested_spf_is_followed_only_within_the_domains_own_policy() {
    for (term, name, family) in [
        ("include:_spf.@", "_spf.@", "google"),
        ("include:_spf.%{d}", "_spf.@", "google"),
        ("include:@.spf.flatten.example", "@.spf.flatten.example", "google"),
        ("redirect=_spf.parent.example", "_spf.parent.example", "google"),
        ("include:_spf.helpdesk.example", "_spf.helpdesk.example", "unknown"),
        ("include:_spf.not@", "_spf.not@", "unknown"),
        ("-include:_spf.@", "_spf.@", "unknown"),
    ] {
        let inner = format!("{name} TXT v=spf1 include:_spf.google.com -all");
        check(&[GATEWAY, &format!("@ TXT v=spf1 {term}"), &inner], family, 2);
    }
    let subdomain = zone(&[
        "eu.@ MX 10 mxa-1.gslb.pphosted.com",
        "eu.@ TXT v=spf1 include:_spf.@",
        "_spf.@ CNAME policy.elsewhere.example",
        "policy.elsewhere.example TXT v=spf1 include:_spf.google.com",
    ]);
    assert_eq!(inquire(&subdomain, "eu.acme.example").0.verdict().unwrap().family, "google");
}

/// Limit: Nested SPF names, on one level | 5
#[test]
fn the_fifth_nested_policy_is_read_and_the_sixth_is_not() {
    for (count, family) in [(5, "google"), (6, "unknown")] {
        let includes: Vec<_> = (1..=count).map(|n| format!("include:s{n}.@")).collect();
        let last = format!("s{count}.@ TXT v=spf1 include:_spf.google.com");
        check(&[GATEWAY, &format!("@ TXT v=spf1 {}", includes.join(" ")), &last], family, 2);
    }
}

/// Limit: Waves of six DNS questions about a domain | 2
#[test]
fn loops_and_floods_of_includes_stay_within_two_waves() {
    let loops = "@ TXT v=spf1 include:@ include:a.@ include:a.@";
    check(&[GATEWAY, loops, "a.@ TXT v=spf1 include:@ include:a.@"], "unknown", 2);
    let includes: Vec<_> = (0..500).map(|n| format!("include:s{n}.@")).collect();
    let flood = format!("@ TXT v=spf1 {}", includes.join(" "));
    let key = "selector1._domainkey.@ CNAME selector1-a._domainkey.a.n-v1.dkim.mail.microsoft";
    check(&[GATEWAY, &flood, key], "microsoft-365", 2);
}

#[test]
fn behind_a_gateway_the_evidence_must_agree() {
    let google = "@ TXT v=spf1 include:_spf.google.com";
    let microsoft = "@ TXT v=spf1 include:spf.protection.outlook.com";
    check(&[GATEWAY, google, microsoft], "unknown", 2);
    check(&[GATEWAY, google, microsoft, OUTLOOK], "microsoft-365", 1);
    check(&[GATEWAY, google, OUTLOOK], "unknown", 1);
    check(&[GATEWAY, "@ TXT v=spf1 include:secureserver.net", OUTLOOK], "microsoft-365", 1);
    check(&[GATEWAY, "@ MX 20 smtp.google.com", microsoft], "google", 1);
    check(&[GATEWAY, "@ MX 20 smtp.google.com", OUTLOOK], "conflict", 1);
    check(&[GATEWAY, "fm1._domainkey.@ CNAME fm1.@.dkim.fmhosted.com"], "fastmail", 2);
    check(&[GATEWAY, "s1._domainkey.@ CNAME s1.domainkey.u1.wl.sendgrid.net"], "unknown", 2);
    check(&[GATEWAY, "_imaps._tcp.@ SRV 0 1 993 mail.@"], "unknown", 2);
}

#[test]
fn the_most_preferred_gateway_is_named() {
    let records = ["@ MX 20 a.mimecast.com", "@ MX 5 mx1.hc1.iphmx.com", GATEWAY];
    assert_eq!(inquire(&zone(&records), DOMAIN).0.verdict().unwrap().gateway, Some("cisco"));
}

#[test]
fn icloud_needs_exactly_apples_three_services() {
    let with = |more: &[&'static str]| [&APPLE[..], more].concat();
    check(&APPLE, "icloud", 1);
    check(&with(&[GATEWAY]), "icloud", 1);
    check(&with(&["_imaps._tcp.@ SRV 9 1 993 mail.@"]), "standards", 2);
    check(&with(&["@ MX 1 smtp.google.com"]), "google", 1);
    check(&with(&["@ MX 1 mx01.mail.icloud.com", OUTLOOK]), "conflict", 1);
    check(&[GATEWAY, "@ TXT v=spf1 include:icloud.com"], "unknown", 1);
    check(&[GATEWAY, "@ MX 20 mx01.mail.icloud.com", APPLE[0]], "standards", 1);
}

#[test]
fn a_zone_that_means_several_things_is_told_apart() {
    let ses = "@ MX 10 inbound-smtp.eu-west-1.amazonaws.com";
    let workmail = "autodiscover.@ CNAME autodiscover.mail.eu-west-1.awsapps.com";
    check(&[ses], "amazon-ses", 1);
    check(&[ses, workmail], "amazon-workmail", 1);
    check(&["@ MX 10 eforward1.registrar-servers.com"], "namecheap-forwarding", 1);
    check(&["@ MX 10 mx1.privateemail.com"], "namecheap", 1);
    for rented in [
        "ec2-192-0-2-1.eu-west-1.compute.amazonaws.com",
        "static.1.2.0.192.clients.your-server.de",
        "vps-1.vps.ovh.net",
        "1.2.0.192.host.secureserver.net",
    ] {
        check(&[&format!("@ MX 10 {rented}")], "unknown", 2);
    }
}

#[test]
fn no_mail_takes_a_lone_null_mx_or_no_record_at_all() {
    check(&["@ MX 0 .", APPLE[0]], "no-mail", 1);
    check(&["@ MX 0 .", "@ MX 10 smtp.google.com"], "unknown", 1);
    check(&["www.@ A 192.0.2.1"], "no-mail", 2);
    check(&["@ A 192.0.2.1"], "unknown", 2);
    check(&["_imaps._tcp.@ SRV 0 0 0 ."], "unknown", 2);
    check(&["_imap._tcp.@ SRV 0 0 0 ."], "unknown", 2);
    check(&["@ TXT v=spf1 include:_spf.google.com"], "unknown", 2);
    check(&["@ CNAME gone.example"], "unknown", 2);
    check(&["@ CNAME other.example", "other.example MX 1 smtp.google.com"], "google", 1);
}

#[test]
fn any_service_shows_a_standard_server() {
    for kind in ServiceKind::ALL {
        check(&[OWN_MX, &format!("_{kind}._tcp.@ SRV 0 1 993 mail.@")], "standards", 2);
    }
    check(&[OWN_MX, "_imaps._tcp.@ SRV 0 1 993 localhost"], "standards", 2);
    for useless in ["0 mail.@", "993 .", "993 2130706433", "993 192.0.2.1", "993 a/b.@"] {
        check(&[OWN_MX, &format!("_imaps._tcp.@ SRV 0 1 {useless}")], "unknown", 2);
    }
}

#[test]
fn services_give_routes_and_come_most_preferred_first() {
    let records = [
        OWN_MX,
        "_imaps._tcp.@ SRV 10 9 993 c.@",
        "_imaps._tcp.@ SRV 0 1 993 b.@",
        "_imaps._tcp.@ SRV 0 5 993 A.@",
        "_submissions._tcp.@ SRV 0 1 465 d.@",
        "_jmap._tcp.@ SRV 0 1 443 e.@",
    ];
    let (inquiry, waves) = inquire(&zone(&records), DOMAIN);
    let hosts: Vec<_> = inquiry.services().into_iter().map(|service| service.host).collect();
    assert_eq!(hosts, ["a", "b", "c", "d", "e"].map(|label| format!("{label}.{DOMAIN}")));
    let verdict = inquiry.verdict().unwrap();
    assert_eq!(
        (verdict.routes, verdict.next),
        (vec![Route::ImapSmtp, Route::Jmap], NextStep::Setup)
    );
    assert_eq!(waves[1].len(), 3, "IMAP is known, so only submission, JMAP and CardDAV are asked");
}

#[test]
fn servers_are_those_of_the_region_and_never_a_guess() {
    let imap = |records: &[&str], domain| {
        let inquiry = inquire(&zone(records), domain).0;
        let url = inquiry.servers().and_then(|servers| servers.imap);
        assert_eq!(inquiry.verdict().unwrap().next == NextStep::Setup, url.is_some());
        url
    };
    assert_eq!(imap(&[], "gmx.com"), Some("imaps://imap.gmx.com"));
    assert_eq!(imap(&[], "gmx.de"), Some("imaps://imap.gmx.net"));
    assert_eq!(imap(&["@ MX 1 mx.zoho.eu"], DOMAIN), Some("imaps://imap.zoho.eu"));
    assert_eq!(imap(&["@ MX 1 mx.zoho.eu", "@ MX 2 mx.zoho.com"], DOMAIN), None);
    assert_eq!(imap(&["@ MX 1 mx1-hosting.jellyfish.systems"], DOMAIN), None);
    assert_eq!(imap(&[GATEWAY, "autodiscover.@ CNAME adsredir.ionos.info"], DOMAIN), None);
}

#[test]
fn a_domain_is_accepted_only_in_normal_form() {
    let longest = [63, 63, 63, 61].map(|length| "a".repeat(length)).join(".");
    for name in ["a.b", "xn--bcher-kva.xn--p1ai", "163.com", &longest] {
        assert_eq!(Domain::parse(name).unwrap().as_str(), name);
    }
    let (too_long, long_label) = (format!("{longest}a"), format!("{}.com", "a".repeat(64)));
    for name in [
        "",
        "com",
        "A.com",
        "a.com.",
        ".a.com",
        "a..com",
        "-a.com",
        "a-.com",
        "a_b.com",
        "a b.com",
        "bücher.de",
        "a@b.com",
        "192.0.2.1",
        "127.1",
        "1.0x7f",
        "[::1]",
        &too_long,
        &long_label,
    ] {
        assert!(Domain::parse(name).is_err(), "{name}");
    }
    // No name can exist below the longest one, so none is asked.
    let (inquiry, waves) = inquire(&zone(&[format!("{longest} MX 1 smtp.google.com")]), &longest);
    assert_eq!((inquiry.verdict().unwrap().family, waves.concat().len()), ("google", 2));
}
