//! Replies that a resolver should not give.

use corr_discovery::{Answer, Domain, Fault, Inquiry, Question, RecordKind};
use hickory_proto::op::{Message, MessageType, ResponseCode};
use hickory_proto::rr::rdata::{MX, NS};
use hickory_proto::rr::{DNSClass, Name, RData, Record};

use crate::{DOMAIN, inquire, zone};

const GOOGLE: &str = "@ MX 1 smtp.google.com";

fn mx() -> Question {
    Question { name: DOMAIN.to_owned(), kind: RecordKind::Mx }
}

fn name(text: &str) -> Name {
    Name::from_ascii(text).unwrap()
}

fn mx_record(owner: &str, host: Name) -> Record {
    Record::from_rdata(name(owner), 1, RData::MX(MX::new(1, host)))
}

/// The family of a domain at Google, once the reply about its MX has been changed.
fn family_after(change: impl Fn(&mut Message)) -> Result<&'static str, Fault> {
    let mut inquiry = Inquiry::new(Domain::parse(DOMAIN).unwrap());
    for _ in 0..2 {
        for question in inquiry.next_wave() {
            let reply = zone(&[GOOGLE]).respond(&question.to_wire());
            let mut reply = Message::from_vec(&reply).unwrap();
            if question == mx() {
                change(&mut reply);
            }
            inquiry.learn(&question, Answer::from_wire(&question, &reply.to_vec().unwrap()));
        }
    }
    inquiry.verdict().map(|verdict| verdict.family)
}

fn family<T: AsRef<str>>(records: &[T]) -> Result<&'static str, Fault> {
    inquire(&zone(records), DOMAIN).0.verdict().map(|verdict| verdict.family)
}

#[test]
fn a_failed_reply_is_not_an_empty_one() {
    for code in [ResponseCode::ServFail, ResponseCode::Refused, ResponseCode::FormErr] {
        assert_eq!(family_after(|m| m.metadata.response_code = code), Err(Fault::ServerFailure));
    }
    assert_eq!(family_after(|m| m.metadata.truncation = true), Err(Fault::Truncated));
    let contradiction = family_after(|m| m.metadata.response_code = ResponseCode::NXDomain);
    assert_eq!(contradiction, Err(Fault::Malformed));
    let referral = family_after(|m| {
        m.answers.clear();
        m.add_authority(Record::from_rdata(name("example."), 1, RData::NS(NS(name("a.nic.")))));
    });
    assert_eq!(referral, Err(Fault::ServerFailure));
}

#[test]
fn a_reply_must_be_about_the_question() {
    let changes: [fn(&mut Message); 6] = [
        |m| m.metadata.message_type = MessageType::Query,
        |m| m.queries.clear(),
        |m| m.queries[0].name = name("other.example."),
        |m| m.queries[0].query_type = hickory_proto::rr::RecordType::TXT,
        |m| m.answers[0].name = name("other.example."),
        |m| m.answers[0].dns_class = DNSClass::CH,
    ];
    for change in changes {
        assert_eq!(family_after(change), Err(Fault::Mismatched));
    }
    assert_eq!(family_after(|m| m.queries[0].name = name("ACME.Example.")), Ok("google"));
    let stray = mx_record("other.example.", name("mx.zoho.eu."));
    assert_eq!(family_after(|m| m.answers.push(stray.clone())), Ok("google"));
}

#[test]
fn a_dot_inside_a_label_is_no_boundary() {
    let host = Name::from_labels([&b"smtp.google"[..], b"com"]).unwrap();
    let record = mx_record("acme.example.", host);
    assert_eq!(family_after(|m| m.answers = vec![record.clone()]), Ok("unknown"));
}

/// Limit: Steps of a CNAME chain | 8
#[test]
fn a_cname_chain_is_followed_for_eight_steps() {
    let chain = |steps: usize| {
        let mut records: Vec<_> = (1..steps).map(|n| format!("{n}.@ CNAME {}.@", n + 1)).collect();
        records.extend(["@ CNAME 1.@".to_owned(), format!("{steps}.{GOOGLE}")]);
        family(&records)
    };
    assert_eq!((chain(8), chain(9)), (Ok("google"), Err(Fault::CnameLoop)));
    assert_eq!(family(&["@ CNAME a.@", "a.@ CNAME @"]), Err(Fault::CnameLoop));
    let forked = [GOOGLE, "autodiscover.@ CNAME a.@", "autodiscover.@ CNAME b.@"];
    assert_eq!(family(&forked), Err(Fault::Malformed));
}

/// Limit: Records in a DNS answer | 256
#[test]
fn a_huge_record_set_is_read_whole_or_refused() {
    let with_others = |count| {
        let others = (0..count).map(|n| format!("@ MX 0 m{n}.@"));
        family(&others.chain([GOOGLE.to_owned()]).collect::<Vec<_>>())
    };
    assert_eq!((with_others(255), with_others(256)), (Ok("google"), Err(Fault::Oversized)));
}

/// Limit: A DNS answer | 32 KiB
#[test]
fn an_answer_is_read_up_to_its_size() {
    let padded = |size| {
        let mut reply = zone(&[GOOGLE]).respond(&mx().to_wire());
        reply.resize(size, 0);
        Answer::from_wire(&mx(), &reply).err()
    };
    assert_eq!((padded(32 << 10), padded((32 << 10) + 1)), (None, Some(Fault::Oversized)));
}

#[test]
fn a_reply_cut_short_is_refused() {
    let reply = zone(&[GOOGLE]).respond(&mx().to_wire());
    for length in 0..reply.len() {
        assert_eq!(Answer::from_wire(&mx(), &reply[..length]), Err(Fault::Malformed), "{length}");
    }
}
