//! An HTTPS server whose files a test changes as it goes.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use rustls::crypto::aws_lc_rs;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::listener::Listener;

#[derive(Clone)]
pub enum Answer {
    File(Vec<u8>),
    /// Half of the file, after the length of all of it.
    Truncated(Vec<u8>),
    /// A byte of the file for each message, and the rest once the sender has gone.
    Dripping(Vec<u8>, Arc<Mutex<Receiver<()>>>),
    /// Zeros, for as long as they are read.
    Endless,
    Redirect(String),
    Status(u16),
}

pub struct ReleaseServer {
    pub origin: String,
    /// In PEM.
    pub certificate: String,
    answers: Arc<Mutex<HashMap<String, Answer>>>,
    requests: Arc<Mutex<Vec<String>>>,
    _listener: Listener,
}

impl ReleaseServer {
    pub fn start() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let (chain, certificate) = (vec![made.cert.der().clone()], made.cert.pem());
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = Arc::new(config.with_single_cert(chain, made.signing_key.into()).unwrap());
        let answers = Arc::<Mutex<HashMap<String, Answer>>>::default();
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let (served, seen) = (answers.clone(), requests.clone());
        let serve = move |socket: TcpStream| {
            socket.set_nodelay(true)?;
            let mut tls = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            while let head @ [first, ..] = &read_head(&mut tls)?[..] {
                seen.lock().unwrap().push(head.join("\n"));
                let path = first.split(' ').nth(1).unwrap_or_default();
                let answer = served.lock().unwrap().get(path).cloned();
                answer.unwrap_or(Answer::Status(404)).send(&mut tls)?;
            }
            Ok(())
        };
        let listener = Listener::serve(TcpListener::bind("127.0.0.1:0").unwrap(), serve);
        let origin = format!("https://{}", listener.address);
        Self { origin, certificate, answers, requests, _listener: listener }
    }

    pub fn set(&self, path: &str, answer: Answer) {
        self.answers.lock().unwrap().insert(path.into(), answer);
    }

    /// The head of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// It is empty once the client has gone.
fn read_head(client: impl io::Read) -> io::Result<Vec<String>> {
    let lines = BufReader::new(client).lines();
    lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty)).collect()
}

impl Answer {
    /// An error hangs up.
    fn send(&self, client: &mut impl Write) -> io::Result<()> {
        let head =
            |start: &str, length| format!("HTTP/1.1 {start}\r\ncontent-length: {length}\r\n\r\n");
        let (head, body) = match self {
            Self::File(bytes) => (head("200 OK", bytes.len()), &bytes[..]),
            Self::Truncated(bytes) => (head("200 OK", bytes.len()), &bytes[..bytes.len() / 2]),
            Self::Dripping(bytes, _) => (head("200 OK", bytes.len()), &[][..]),
            Self::Endless => ("HTTP/1.1 200 OK\r\n\r\n".into(), &[][..]),
            Self::Redirect(url) => (head(&format!("302 Found\r\nlocation: {url}"), 0), &[][..]),
            Self::Status(status) => (head(&format!("{status} No"), 0), &[][..]),
        };
        client.write_all(&[head.as_bytes(), body].concat())?;
        client.flush()?;
        match self {
            Self::Truncated(_) => Err(io::ErrorKind::ConnectionAborted.into()),
            Self::Dripping(bytes, drops) => bytes.chunks(1).try_for_each(|byte| {
                drops.lock().unwrap().recv().ok();
                client.write_all(byte).and_then(|()| client.flush())
            }),
            Self::Endless => io::copy(&mut io::repeat(0), client).map(drop),
            _ => Ok(()),
        }
    }
}
