//! Whatever a domain publishes, the questions stay few, the verdict does not depend on the order of
//! the records, and a failed look-up never turns it into another. Damaged replies name only hosts.
//!
//! A line is a record, such as `_imaps._tcp.@ SRV 0 1 993 mail.@`, where `@` is the domain.

use std::collections::HashSet;

use corr_discovery::testing::Zone;
use corr_discovery::{Answer, Domain, Fault, Inquiry, Question, Verdict};
use serde_json::Value;

const DOMAIN: &str = "acme.example";

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let zone = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let record = |it: &Value| ["name", "type", "data"].map(|key| text(&it[key])).join(" ");
        let records: Vec<_> = case["records"].as_array().unwrap().iter().map(record).collect();
        format!("\0\0\n{}", records.join("\n").replace(&text(&case["domain"]), "@"))
    };
    super::bytes_of(include_str!("../../../cases/dns.jsonl").lines().map(zone))
}

pub(super) fn check(input: &[u8]) {
    let [chosen, place, lines @ ..] = input else { return };
    let text = String::from_utf8_lossy(lines).to_ascii_lowercase().replace('@', DOMAIN);
    let mut aliased = HashSet::new();
    let mut records: Vec<_> = text.lines().filter_map(record).take(40).collect();
    // The fake resolver would follow the first of two aliases.
    records.retain(|(owner, kind, _)| kind != "CNAME" || aliased.insert(labels(owner)));
    let zone = zone_of(&records);
    let (whole, asked) = inquire(|_, question| Some(zone.respond(&question.to_wire())));

    records.reverse();
    let reversed = zone_of(&records);
    assert_eq!(inquire(|_, question| Some(reversed.respond(&question.to_wire()))).0, whole);

    let chosen = usize::from(*chosen) % asked;
    let (partial, _) = inquire(|at, it| (at != chosen).then(|| zone.respond(&it.to_wire())));
    if let (Ok(partial), Ok(whole)) = (&partial, &whole) {
        assert_eq!((partial.family, partial.gateway), (whole.family, whole.gateway));
    }

    // The first line is laid over one reply.
    let damage = lines.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let _ = inquire(|at, question| {
        let mut reply = zone.respond(&question.to_wire());
        let overlaid = reply.iter_mut().skip((*place).into()).zip(damage);
        overlaid.filter(|_| at == chosen).for_each(|(byte, other)| *byte = *other);
        Some(reply)
    });
}

/// The verdict on the replies that `reply` gives, and the number of questions.
fn inquire(reply: impl Fn(usize, &Question) -> Option<Vec<u8>>) -> (Result<Verdict, Fault>, usize) {
    let (mut inquiry, mut asked) = (Inquiry::new(Domain::parse(DOMAIN).unwrap()), HashSet::new());
    for _ in 0..2 {
        let wave = inquiry.next_wave();
        assert!(wave.len() <= Inquiry::MAX_WAVE, "{wave:?}");
        for question in wave {
            let bytes = reply(asked.len(), &question).ok_or(Fault::Timeout);
            inquiry.learn(&question, bytes.and_then(|bytes| Answer::from_wire(&question, &bytes)));
            assert!(asked.insert(question), "asked twice");
        }
    }
    assert_eq!(inquiry.next_wave(), []);
    for service in inquiry.services() {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-".contains(&byte);
        assert!(service.port != 0 && service.host.bytes().all(is_plain), "{service:?}");
        assert!(service.host.parse::<std::net::IpAddr>().is_err(), "{service:?}");
    }
    let verdict = inquiry.verdict();
    assert!(verdict.iter().all(|found| Verdict::families().any(|known| known == found.family)));
    (verdict, asked.len())
}

type Record<'a> = (&'a str, String, &'a str);

fn zone_of(records: &[Record]) -> Zone {
    let mut zone = Zone::default();
    for (owner, kind, data) in records {
        zone.add(owner, kind, data);
    }
    zone
}

fn labels(name: &str) -> Vec<&str> {
    name.split('.').filter(|label| !label.is_empty()).collect()
}

/// The line's record, if DNS can carry it.
fn record(line: &str) -> Option<Record<'_>> {
    let is_name = |name: &str| name.len() < 250 && name.split('.').all(|label| label.len() < 64);
    let (owner, rest) = line.split_once(' ')?;
    let (kind, data) = rest.split_once(' ')?;
    let words: Vec<_> = data.split(' ').collect();
    let (host, numbers) = words.split_last()?;
    let has_host = |count| {
        numbers.len() == count
            && numbers.iter().all(|it| it.parse::<u16>().is_ok())
            && is_name(host)
    };
    let is_sound = match kind {
        "a" => data.parse::<std::net::Ipv4Addr>().is_ok(),
        "cname" => has_host(0),
        "mx" => has_host(1),
        "srv" => has_host(3),
        "txt" => data.len() < 1000 && !data.replace("\" \"", "").is_empty(),
        _ => false,
    };
    (is_sound && is_name(owner)).then(|| (owner, kind.to_ascii_uppercase(), data))
}
