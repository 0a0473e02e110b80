//! Questions and answers in DNS wire format. Nothing else in the classifier sees a DNS message.

use hickory_proto::op::{Edns, Message, MessageType, OpCode, Query, ResponseCode};
use hickory_proto::rr::{DNSClass, Name, RData, Record, RecordType};

use crate::Fault;
use crate::domain::is_name_byte;

/// The largest UDP answer that crosses every network unfragmented.
const UDP_PAYLOAD: u16 = 1232;
/// The TC flag in the third byte of a message (RFC 1035, 4.1.1).
const TRUNCATED: u8 = 0b10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordKind {
    A,
    Cname,
    Mx,
    Srv,
    Txt,
}

/// One look-up. The name is absolute, in lower case and without its final dot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub name: String,
    pub kind: RecordKind,
}

/// What a resolver said about one question. It may be that there is no such record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    /// The name itself does not exist (NXDOMAIN), as opposed to lacking this type.
    pub(crate) no_such_name: bool,
    pub(crate) has_records: bool,
    /// The targets of the CNAME chain, in order.
    pub(crate) aliases: Vec<String>,
    /// MX or SRV targets, most preferred first.
    pub(crate) targets: Vec<Target>,
    /// TXT records in lower case, the strings of each joined (RFC 7208, 3.3).
    pub(crate) texts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    rank: (u16, std::cmp::Reverse<u16>),
    /// Empty for the root, which says that the service is not offered.
    pub(crate) host: String,
    pub(crate) port: u16,
}

impl Question {
    /// A recursive query with id 0, as DNS over HTTPS wants it (RFC 8484, 4.1). Over UDP the caller
    /// sets a random id and checks it. Empty for a name that DNS cannot carry, which an inquiry
    /// never asks about.
    pub fn to_wire(&self) -> Vec<u8> {
        let Ok(name) = Name::from_labels(self.name.split('.').map(str::as_bytes)) else {
            return Vec::new();
        };
        let mut edns = Edns::new();
        edns.set_max_payload(UDP_PAYLOAD);
        let mut message = Message::new(0, MessageType::Query, OpCode::Query);
        message.metadata.recursion_desired = true;
        message.add_query(Query::query(name, self.record_type())).set_edns(edns);
        message.to_vec().unwrap_or_default()
    }

    fn record_type(&self) -> RecordType {
        match self.kind {
            RecordKind::A => RecordType::A,
            RecordKind::Cname => RecordType::CNAME,
            RecordKind::Mx => RecordType::MX,
            RecordKind::Srv => RecordType::SRV,
            RecordKind::Txt => RecordType::TXT,
        }
    }

    fn is_answered_by(&self, message: &Message) -> bool {
        let [query] = message.queries.as_slice() else { return false };
        message.metadata.message_type == MessageType::Response
            && message.metadata.op_code == OpCode::Query
            && query.query_class == DNSClass::IN
            && query.query_type == self.record_type()
            && plain(&query.name) == self.name
    }
}

impl Answer {
    /// The longest message that is read.
    pub const MAX_BYTES: usize = 32 * 1024;
    pub const MAX_RECORDS: usize = 256;
    /// The longest CNAME chain that is followed.
    pub const MAX_ALIASES: usize = 8;

    /// Reads a resolver's reply to `question`. Records of other names are left out.
    pub fn from_wire(question: &Question, bytes: &[u8]) -> Result<Self, Fault> {
        let message = accepted(question, bytes)?;
        let records: Vec<(String, &RData)> = (message.answers.iter())
            .filter(|record| record.dns_class == DNSClass::IN)
            .map(|record| (plain(&record.name), &record.data))
            .collect();
        let aliases = alias_chain(&question.name, &records)?;
        let owner = aliases.last().unwrap_or(&question.name).clone();
        let mut answer = Self { aliases, ..Self::default() };
        for (name, data) in records {
            if name == owner && data.record_type() == question.record_type() {
                answer.add(data);
            }
        }
        answer.targets.sort();

        let is_nxdomain = message.metadata.response_code == ResponseCode::NXDomain;
        if is_nxdomain && answer.has_records {
            return Err(Fault::Malformed);
        }
        if answer.is_empty() && !message.answers.is_empty() {
            return Err(Fault::Mismatched);
        }
        if answer.is_empty() && !is_nxdomain && is_referral(&message.authorities) {
            return Err(Fault::ServerFailure);
        }
        // After a CNAME, NXDOMAIN speaks of the chain's end (RFC 6604, 3).
        answer.no_such_name = is_nxdomain && answer.aliases.is_empty();
        Ok(answer)
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_records && self.aliases.is_empty()
    }

    fn add(&mut self, data: &RData) {
        self.has_records = true;
        let mut target = |priority, weight, host, port| {
            let rank = (priority, std::cmp::Reverse(weight));
            self.targets.push(Target { rank, host: plain(host), port });
        };
        match data {
            RData::MX(mx) => target(mx.preference, 0, &mx.exchange, 0),
            RData::SRV(srv) => target(srv.priority, srv.weight, &srv.target, srv.port),
            RData::TXT(txt) => self
                .texts
                .push(String::from_utf8_lossy(&txt.txt_data.concat()).to_ascii_lowercase()),
            _ => {}
        }
    }
}

/// The message, if it is a whole and successful reply to the question.
fn accepted(question: &Question, bytes: &[u8]) -> Result<Message, Fault> {
    if bytes.len() > Answer::MAX_BYTES {
        return Err(Fault::Oversized);
    }
    // A truncated message may end inside a record, so the flag is read before the rest.
    if bytes.get(2).is_some_and(|flags| flags & TRUNCATED != 0) {
        return Err(Fault::Truncated);
    }
    let message = Message::from_vec(bytes).map_err(|_| Fault::Malformed)?;
    if !matches!(message.metadata.response_code, ResponseCode::NoError | ResponseCode::NXDomain) {
        Err(Fault::ServerFailure)
    } else if !question.is_answered_by(&message) {
        Err(Fault::Mismatched)
    } else if message.answers.len() > Answer::MAX_RECORDS {
        Err(Fault::Oversized)
    } else {
        Ok(message)
    }
}

fn alias_chain(start: &str, records: &[(String, &RData)]) -> Result<Vec<String>, Fault> {
    let mut chain: Vec<String> = Vec::new();
    loop {
        let current = chain.last().map_or(start, String::as_str);
        let mut targets = records.iter().filter_map(|(name, data)| match data {
            RData::CNAME(target) if name == current => Some(plain(target)),
            _ => None,
        });
        let Some(target) = targets.next() else { return Ok(chain) };
        // A name has one CNAME at most (RFC 2181, 10.1); picking one would depend on their order.
        if targets.any(|other| other != target) {
            return Err(Fault::Malformed);
        }
        if chain.len() == Answer::MAX_ALIASES {
            return Err(Fault::CnameLoop);
        }
        chain.push(target);
    }
}

/// A server that does not recurse points to others, which is not "no such record" (RFC 2308, 2.2).
fn is_referral(authorities: &[Record]) -> bool {
    let has = |kind| authorities.iter().any(|record| record.record_type() == kind);
    has(RecordType::NS) && !has(RecordType::SOA)
}

/// Lower case, without the final dot. A label may hold any byte, even a dot, so odd ones become `?`
/// and cannot pass for a label boundary.
fn plain(name: &Name) -> String {
    let safe = |byte: u8| if is_name_byte(byte) { char::from(byte) } else { '?' };
    let label = |label: &[u8]| label.iter().map(u8::to_ascii_lowercase).map(safe).collect();
    name.iter().map(label).collect::<Vec<String>>().join(".")
}
