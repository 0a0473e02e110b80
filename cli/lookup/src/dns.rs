//! Carries questions to a recursive resolver: UDP first, and TCP after truncation (RFC 7766).
//! Every name is absolute, so no search domain applies.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use corr_core::{Code, Error, Result};
use corr_discovery::{Answer, Fault, Question, RecordKind};
use futures_util::future::{join, select_ok};
use hickory_proto::op::{Message, ResponseCode};
use hickory_proto::rr::RecordType;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::{sleep, timeout};

/// When each attempt starts, at the next resolver in turn. Earlier ones go on beside it.
const STARTS: [Duration; 4] =
    [Duration::ZERO, Duration::from_millis(400), Duration::from_secs(1), Duration::from_secs(2)];
const DEADLINE: Duration = Duration::from_secs(5);
/// More than the questions allow, for resolvers that overlook it.
const DATAGRAM_BYTES: usize = 4096;
/// The TC flag in the third byte of a message (RFC 1035, section 4.1.1).
const TRUNCATED: u8 = 0b10;

pub(crate) struct Resolver {
    servers: Vec<SocketAddr>,
}

impl Resolver {
    pub(crate) fn new(given: Option<SocketAddr>) -> Result<Self> {
        let servers = given.map_or_else(crate::system::resolvers, |server| Ok(vec![server]))?;
        Ok(Self { servers })
    }

    pub(crate) async fn answer(&self, question: &Question) -> Result<Answer, Fault> {
        self.ask(&question.to_wire(), &|reply| Answer::from_wire(question, reply)).await
    }

    /// A host's addresses of both families. It has none only if both look-ups say so.
    pub(crate) async fn resolve(&self, host: &str) -> Result<Vec<IpAddr>> {
        let of_kind = async |kind| {
            let name = host.trim_end_matches('.').to_owned();
            let wire = Question { name, kind: RecordKind::A }.to_wire();
            let mut query = Message::from_vec(&wire).map_err(|_| Fault::Malformed)?;
            query.queries.iter_mut().for_each(|asked| asked.query_type = kind);
            let wire = query.to_vec().map_err(|_| Fault::Malformed)?;
            self.ask(&wire, &|reply| addresses(&query, reply)).await
        };
        match join(of_kind(RecordType::A), of_kind(RecordType::AAAA)).await {
            (Ok(old), Ok(new)) => Ok([old, new].concat()),
            (Ok(some), Err(_)) | (Err(_), Ok(some)) if !some.is_empty() => Ok(some),
            (Err(fault), _) | (_, Err(fault)) => Err(Error { hint: None, ..failed(host, fault) }),
        }
    }

    async fn ask<T>(
        &self,
        query: &[u8],
        read: &dyn Fn(&[u8]) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let attempts = STARTS.iter().zip(self.servers.iter().cycle()).map(|(start, server)| {
            Box::pin(async move {
                if !start.is_zero() {
                    sleep(*start).await;
                }
                read(&exchange(*server, query).await.map_err(|_| Fault::Unreachable)?)
            })
        });
        let first = timeout(DEADLINE, select_ok(attempts)).await.map_err(|_| Fault::Timeout)?;
        first.map(|(answer, _)| answer)
    }
}

/// A fresh port and a random id make a reply hard to forge from off the path (RFC 5452).
async fn exchange(server: SocketAddr, query: &[u8]) -> io::Result<Vec<u8>> {
    let mut id = [0; 2];
    getrandom::fill(&mut id).map_err(|_| io::ErrorKind::Other)?;
    let query = [&id, query.get(2..).unwrap_or_default()].concat();
    let any: IpAddr =
        if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind(SocketAddr::new(any, 0)).await?;
    socket.connect(server).await?;
    socket.send(&query).await?;
    let mut buffer = vec![0; DATAGRAM_BYTES];
    loop {
        let length = socket.recv(&mut buffer).await?;
        let reply = &buffer[..length];
        if !reply.starts_with(&id) {
            continue;
        }
        if length < DATAGRAM_BYTES && reply.get(2).is_none_or(|flags| flags & TRUNCATED == 0) {
            return Ok(reply.to_vec());
        }
        return over_tcp(server, &query).await;
    }
}

async fn over_tcp(server: SocketAddr, query: &[u8]) -> io::Result<Vec<u8>> {
    let length = u16::try_from(query.len()).map_err(|_| io::ErrorKind::InvalidInput)?;
    let mut stream = TcpStream::connect(server).await?;
    stream.write_all(&[&length.to_be_bytes(), query].concat()).await?;
    let mut reply = vec![0; stream.read_u16().await?.into()];
    stream.read_exact(&mut reply).await?;
    if reply.get(..2) == query.get(..2) {
        Ok(reply)
    } else {
        Err(io::ErrorKind::InvalidData.into())
    }
}

/// Every address in the reply, whatever its owner: each is checked, and TLS proves the name.
fn addresses(query: &Message, reply: &[u8]) -> Result<Vec<IpAddr>, Fault> {
    let reply = Message::from_vec(reply).map_err(|_| Fault::Malformed)?;
    match reply.metadata.response_code {
        ResponseCode::NoError | ResponseCode::NXDomain if reply.queries == query.queries => {
            Ok(reply.answers.iter().filter_map(|record| record.data.ip_addr()).collect())
        }
        ResponseCode::NoError | ResponseCode::NXDomain => Err(Fault::Mismatched),
        _ => Err(Fault::ServerFailure),
    }
}

pub(crate) fn failed(name: &str, fault: Fault) -> Error {
    let cause = match fault {
        Fault::Timeout => &format!("the resolver did not answer in {} s", DEADLINE.as_secs()),
        Fault::Unreachable => "the resolver cannot be reached",
        Fault::ServerFailure => "the resolver failed or refused to answer",
        Fault::CnameLoop => {
            &format!("its CNAME records loop, or take more than {} steps", Answer::MAX_ALIASES)
        }
        Fault::Oversized => &format!(
            "the answer has more than {} bytes or {} records",
            Answer::MAX_BYTES,
            Answer::MAX_RECORDS
        ),
        Fault::Mismatched => "the resolver answered another question",
        Fault::Truncated | Fault::Malformed | Fault::Redirect => "the answer is damaged",
    };
    Error::new(Code::Network, format!("cannot look up {name}: {cause}")).hint(
        "Check the spelling and the network, or name another resolver with --resolver IP:PORT.",
    )
}

#[cfg(test)]
mod tests {
    use corr_test_support::{Dns, Trouble};

    use super::*;

    const RECORDS: &[[&str; 3]] = &[
        ["www.example.org", "CNAME", "example.org."],
        ["example.org", "A", "192.0.2.1"],
        ["example.org", "A", "192.0.2.2"],
    ];

    #[tokio::test]
    async fn addresses_come_from_the_resolver_that_works() {
        let (silent, good) = (Dns::troubled(&[], Trouble::Silent), Dns::start(RECORDS));
        let resolver = Resolver { servers: vec![silent.address, good.address] };
        let both: [IpAddr; 2] = [[192, 0, 2, 1].into(), [192, 0, 2, 2].into()];
        assert_eq!(resolver.resolve("www.example.org").await.unwrap(), both);
        assert!(resolver.resolve("other.example.org").await.unwrap().is_empty());
    }

    #[tokio::test]
    async fn a_failure_is_not_an_absent_address() {
        let failing = Dns::troubled(RECORDS, Trouble::ServerFailure);
        let resolver = Resolver::new(Some(failing.address)).unwrap();
        assert_eq!(resolver.resolve("example.org").await.unwrap_err().code, Code::Network);
    }
}
