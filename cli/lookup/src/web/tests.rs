//! The look-ups against a TLS server on loopback. Whatever a name resolves to, only that server is
//! ever dialled.

use std::cell::Cell;
use std::io;
use std::net::IpAddr;
use std::time::Duration;

use corr_test_support::Site;
use corr_transport::Plain;
use corr_transport::https::Public;
use tokio::time::{Instant, sleep, sleep_until};

use super::*;

const FILE: &str = include_str!("../../tests/config-v1.1.xml");
const OWN_HOST: &str = "autoconfig.example.org/mail/config-v1.1.xml";
const WELL_KNOWN: &str = "example.org/.well-known/autoconfig/mail/config-v1.1.xml";
const MAIL: &str = "imaps://mail.example.org smtp://smtp.example.net";
const NAMES: &[&str] = &["example.org", "*.example.org", "host.example.net"];

struct Fake {
    site: Site,
    /// The addresses of every name but `inner.example.org`.
    addresses: &'static str,
    dials: Cell<usize>,
}

impl Network for Fake {
    async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>> {
        let addresses = if host == "inner.example.org" { "10.0.0.1" } else { self.addresses };
        Ok(addresses.split_whitespace().map(|address| address.parse().unwrap()).collect())
    }

    async fn dial(&self, _: &Public, _: u16) -> io::Result<Plain> {
        self.dials.set(self.dials.get() + 1);
        Plain::connect(self.site.address).await
    }
}

impl Fake {
    fn serving(pages: &[(&str, String)]) -> Self {
        Self { site: Site::start(NAMES, pages), addresses: "11.0.0.1 2a00::1", dials: 0.into() }
    }

    /// The URLs that were found, and the causes of failures.
    async fn look_trusting(&self, trust: &Trust) -> (String, String) {
        let (offers, failures) = look(self, trust, &Domain::parse("example.org").unwrap()).await;
        let urls: Vec<_> = offers.iter().map(|offer| offer.url.as_str()).collect();
        (urls.join(" "), failures.iter().map(|failure| &*failure.error.message).collect())
    }

    async fn look(&self) -> (String, String) {
        self.look_trusting(&self.site.trust).await
    }
}

fn ok(body: &str) -> String {
    format!("200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

fn moved(to: &str) -> String {
    format!("301 Moved\r\nLocation: {to}\r\nSet-Cookie: seen=1\r\n\r\n")
}

fn locked() -> String {
    "401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"x\"\r\n\r\n".into()
}

#[tokio::test]
async fn each_place_is_asked_once_and_told_nothing() {
    let chunked = format!("{:x}\r\n{FILE}\r\n0\r\n\r\n", FILE.len());
    let fake = Fake::serving(&[
        (WELL_KNOWN, moved("https://host.example.net/file")),
        ("host.example.net/file", format!("200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{chunked}")),
        (
            "example.org/.well-known/jmap",
            ok(r#"{"capabilities":{"urn:ietf:params:jmap:core":{}}}"#),
        ),
        ("example.org/.well-known/caldav", moved("/dav/")),
        ("example.org/dav/", locked()),
        ("example.org/.well-known/carddav", ok("<html>Welcome</html>")),
    ]);
    let found = format!("{MAIL} https://example.org/.well-known/jmap https://example.org/dav/");
    assert_eq!(fake.look().await, (found, String::new()));
    let requests = fake.site.requests();
    assert_eq!(requests.len(), 7);
    for request in requests {
        let names: Vec<_> = request.lines().filter_map(|line| line.split_once(':')).collect();
        let names: Vec<_> = names.iter().map(|(name, _)| *name).collect();
        assert!(names == ["host", "user-agent", "connection"] && !request.contains('?'));
    }
}

#[tokio::test]
async fn a_site_behind_a_password_is_no_server() {
    let pages = [(WELL_KNOWN, locked()), ("example.org/.well-known/jmap", locked())];
    assert_eq!(Fake::serving(&pages).look().await, (String::new(), String::new()));
}

#[tokio::test]
async fn an_address_that_is_not_public_is_never_dialled() {
    for addresses in ["127.0.0.1", "192.168.0.1", "11.0.0.1 fe80::1", "::ffff:11.0.0.1", ""] {
        let fake = Fake { addresses, ..Fake::serving(&[(OWN_HOST, ok(FILE))]) };
        let (found, failures) = fake.look().await;
        assert_eq!((found.as_str(), fake.dials.get()), ("", 0), "{addresses}");
        assert_eq!(failures.contains("not public"), !addresses.is_empty());
    }
}

#[tokio::test]
async fn what_cannot_be_trusted_is_a_failure_and_offers_nothing() {
    let large = format!("200 OK\r\n\r\n{FILE}{}", " ".repeat(fetch::BODY_BYTES));
    let cases = [
        (moved("http://example.org/file"), "plain HTTPS", 5),
        (moved("https://me:word@example.org/file"), "plain HTTPS", 5),
        (moved("https://inner.example.org/file"), "not public", 5),
        (moved("https://0x0a000001/file"), "not public", 5),
        (moved("https://[::1]/file"), "not public", 5),
        (moved("https://other.example.net/file"), "for another host name", 6),
        (moved("config-v1.1.xml"), "too often", 9),
        (large, "limit", 5),
        (ok(FILE).replace("</clientConfig>", ""), "no usable answer", 5),
        ("503 Busy\r\n\r\n".into(), "answers 503", 5),
    ];
    for (answer, cause, dials) in cases {
        let fake = Fake::serving(&[(OWN_HOST, answer), ("example.org/file", ok(FILE))]);
        let (found, failures) = fake.look().await;
        assert!(found.is_empty() && failures.contains(cause), "{cause}: {found} {failures}");
        assert_eq!(fake.dials.get(), dials, "{cause}");
    }
}

/// Limit: Body of an HTTPS look-up | 256 KiB
#[tokio::test]
async fn a_page_is_read_up_to_its_size() {
    let look = async |size: usize| {
        let page = ok(&(FILE.to_owned() + &" ".repeat(size - FILE.len())));
        Fake::serving(&[(OWN_HOST, page)]).look().await
    };
    assert_eq!(look(256 << 10).await, (MAIL.into(), String::new()));
    let (found, failures) = look((256 << 10) + 1).await;
    assert!(found.is_empty() && failures.contains("262144"), "{failures}");
}

/// Limit: Redirects of an HTTPS look-up | 4
#[tokio::test]
async fn four_redirects_are_followed() {
    let places = [OWN_HOST, "example.org/1", "example.org/2", "example.org/3", "example.org/4"];
    for (count, expected) in [(4, MAIL), (5, "")] {
        let places = [&places[..count], &["example.org/file"]].concat();
        let hops = places.windows(2).map(|hop| (hop[0], moved(&format!("https://{}", hop[1]))));
        let pages: Vec<_> = hops.chain([("example.org/file", ok(FILE))]).collect();
        let (found, failures) = Fake::serving(&pages).look().await;
        assert_eq!((&*found, failures.contains("too often")), (expected, count == 5));
    }
}

/// Limit: Servers from one autoconfig file | 16
#[tokio::test]
async fn sixteen_servers_of_a_file_are_offered() {
    let server = |number| {
        format!(
            "<incomingServer type='imap'><hostname>m{number}.example.org</hostname><port>993</port>\
             <socketType>SSL</socketType><authentication>password-cleartext</authentication>\
             </incomingServer>"
        )
    };
    for count in [16, 17] {
        let servers: String = (0..count).map(server).collect();
        let file = format!("<clientConfig><emailProvider>{servers}</emailProvider></clientConfig>");
        let (found, _) = Fake::serving(&[(OWN_HOST, ok(&file))]).look().await;
        assert_eq!(found.split(' ').count(), 16);
    }
}

#[tokio::test]
async fn an_unknown_authority_is_sent_no_request() {
    let fake = Fake::serving(&[(OWN_HOST, ok(FILE))]);
    let (found, failures) = fake.look_trusting(&Trust::System).await;
    assert!(found.is_empty() && failures.contains("certificate"), "{failures}");
    assert!(fake.site.requests().is_empty());
    assert_eq!(fake.look().await.0, MAIL);
}

/// Limit: An HTTPS look-up | 6 s
#[tokio::test]
#[ignore = "slow"]
async fn a_look_up_may_take_six_seconds() {
    /// Finds that a host has no address. Timers fire in their order, however late.
    struct Slow(Instant, bool);
    impl Network for Slow {
        async fn addresses(&self, _: &str) -> Result<Vec<IpAddr>> {
            let Self(began, is_late) = *self;
            if is_late {
                sleep(Duration::from_secs(7)).await;
                tokio::task::yield_now().await;
            } else {
                sleep_until(began + Duration::from_secs(5)).await;
            }
            Ok(Vec::new())
        }
        async fn dial(&self, _: &Public, _: u16) -> io::Result<Plain> {
            unreachable!("there is no address")
        }
    }
    let domain = Domain::parse("example.org").unwrap();
    for (is_late, failed) in [(false, 0), (true, PLACES.len())] {
        let (_, failures) = look(&Slow(Instant::now(), is_late), &Trust::System, &domain).await;
        assert_eq!(failures.len(), failed);
    }
}

#[tokio::test]
async fn a_silent_host_is_given_up() {
    struct Silent;
    impl Network for Silent {
        async fn addresses(&self, _: &str) -> Result<Vec<IpAddr>> {
            Ok(vec![[11, 0, 0, 1].into()])
        }
        async fn dial(&self, _: &Public, _: u16) -> io::Result<Plain> {
            std::future::pending().await
        }
    }
    let (_, failures) = look(&Silent, &Trust::System, &Domain::parse("example.org").unwrap()).await;
    assert_eq!(failures.len(), PLACES.len());
}
