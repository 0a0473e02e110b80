//! How a front end calls the daemon, starting it when there is none.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use corr_core::operations::{self, Effect};
use corr_core::reply::Reply;
use corr_core::request::Request;
use corr_core::{Code, Error, Result, limits};
use corr_local::ipc::{self, Stream};
use corr_local::{Home, process};
use secrecy::ExposeSecret;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::time::{sleep, timeout};

use crate::protocol::{self, Build, Call, DaemonStatus, Event, Greeting, Hello};
use crate::settings::Texts;

/// How long a daemon may take to start, to greet, or to finish its writes and leave.
const PATIENCE: Duration = Duration::from_secs(40);
const RECEIPT_PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(2);
const ATTEMPTS: usize = 3;

type Connection = BufReader<Stream>;

enum Presence {
    Serving(Connection, DaemonStatus),
    Leaving,
    Absent,
}

pub struct Client {
    home: Home,
    build: Build,
    calls: AtomicU64,
}

impl Client {
    pub fn new(home: Home) -> Self {
        Self { home, build: Build::this(), calls: AtomicU64::new(0) }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Dropping the future cancels a read. A write is never sent a second time.
    pub async fn call(
        &self,
        request: &Request,
        progress: &(dyn Fn(usize, Option<usize>) + Sync),
    ) -> Result<Reply> {
        if let Some(door) = corr_local::env::door() {
            return Box::pin(crate::runner::ask(door, request)).await;
        }
        let only_reads = operations::find(&request.operation)?.effect == Effect::Read;
        let mut failure =
            Error::new(Code::Conflict, "the settings files keep changing").hint("Try again.");
        for _ in 0..ATTEMPTS {
            let id = self.calls.fetch_add(1, Ordering::Relaxed);
            let call = Call { id, settings: Texts::read(&self.home)?.digest(), request };
            let frame =
                serde_json::to_vec(&call).map_err(|error| Error::usage(error.to_string()))?;
            limits::check("bytes in the request", frame.len(), protocol::CALL_BYTES)?;
            match exchange(self.connect().await?, id, &frame, progress).await {
                Ok(Some(result)) => return result,
                Ok(None) => {}
                Err(cause) if only_reads => {
                    failure = Error::local("get an answer from the daemon", cause)
                        .hint("`corr doctor` tells whether it crashed, and `corr daemon run` why it stops.");
                }
                Err(_) => {
                    return Err(Error::new(
                        Code::OutcomeUnknown,
                        "the daemon stopped before it answered",
                    )
                    .hint(
                        "Nothing was tried again. `corr journal` shows what became of the write.",
                    ));
                }
            }
        }
        Err(failure)
    }

    /// The running daemon's status. It starts none.
    pub async fn status(&self) -> Result<Option<DaemonStatus>> {
        Ok(match self.knock(false).await? {
            Presence::Serving(_, status) => Some(status),
            _ => None,
        })
    }

    /// Stops the daemon once its writes have ended. Returns whether there was one.
    pub async fn stop(&self) -> Result<bool> {
        let Some((_, first_bearer)) = ipc::connect(&self.home).await? else { return Ok(false) };
        self.knock(true).await?;
        let began = Instant::now();
        // Another bearer means that someone has already started the next daemon.
        while let Some((_, bearer)) = ipc::connect(&self.home).await?
            && bearer.expose_secret() == first_bearer.expose_secret()
        {
            pause(began).await?;
        }
        Ok(true)
    }

    async fn knock(&self, stop: bool) -> Result<Presence> {
        let Some((stream, bearer)) = ipc::connect(&self.home).await? else {
            return Ok(Presence::Absent);
        };
        let (bearer, mut stream) = (bearer.expose_secret().to_owned(), BufReader::new(stream));
        let hello = Hello { bearer, protocol: protocol::PROTOCOL, build: self.build.clone(), stop };
        let greeting = async {
            protocol::send(&mut stream, &hello).await?;
            protocol::receive(&mut stream, protocol::HELLO_BYTES).await
        };
        match timeout(PATIENCE, greeting).await.map_err(|_| unresponsive())? {
            Ok(Greeting::Welcome(status)) => Ok(Presence::Serving(stream, status)),
            Ok(Greeting::Refused(error)) => Err(error),
            Ok(Greeting::Leaving) | Err(_) => Ok(Presence::Leaving),
        }
    }

    async fn connect(&self) -> Result<Connection> {
        if let Presence::Serving(connection, _) = self.knock(false).await? {
            return Ok(connection);
        }
        self.home.create()?;
        // Of twenty front ends, one starts the daemon and the others find it.
        let _alone = ipc::start_lock(&self.home).await?;
        let (began, mut starting) = (Instant::now(), None::<process::Starting>);
        loop {
            let failure = starting.as_ref().and_then(process::Starting::failure);
            match self.knock(false).await? {
                Presence::Serving(connection, _) => return Ok(connection),
                Presence::Leaving => {}
                Presence::Absent => match failure.map(|report| start_failure(&report)) {
                    // The daemon before it had not quite gone.
                    Some(error) if error.code == Code::Conflict => starting = None,
                    Some(error) => return Err(error),
                    None if starting
                        .as_ref()
                        .is_none_or(|daemon| daemon.has_exited() && daemon.failure().is_none()) =>
                    {
                        starting =
                            Some(process::spawn_daemon(&self.home, &["daemon", "run", "--json"])?);
                    }
                    None => {}
                },
            }
            pause(began).await?;
        }
    }
}

/// The error that a daemon printed as it failed to start.
fn start_failure(report: &str) -> Error {
    let last = report.lines().last().unwrap_or_default();
    serde_json::from_str(last).unwrap_or_else(|_| Error::local("start the daemon", report.trim()))
}

async fn pause(began: Instant) -> Result<()> {
    if began.elapsed() > PATIENCE {
        return Err(unresponsive());
    }
    sleep(POLL.max(began.elapsed() / 20)).await;
    Ok(())
}

fn unresponsive() -> Error {
    Error::new(Code::Local, format!("the daemon does not answer in {} s", PATIENCE.as_secs()))
        .hint("It may be finishing a long write. Try again, or end the `corr daemon run` process.")
}

/// The call's result, or `None` if the daemon did not run it.
async fn exchange(
    mut connection: Connection,
    call: u64,
    frame: &[u8],
    progress: &(dyn Fn(usize, Option<usize>) + Sync),
) -> io::Result<Option<Result<Reply>>> {
    if protocol::write_frame(&mut connection, frame).await.is_err() {
        return Ok(None);
    }
    let mut result = loop {
        match protocol::receive(&mut connection, protocol::EVENT_BYTES).await? {
            Event::Progress { done, total } => progress(done, total),
            Event::OtherSettings => return Ok(None),
            Event::Done { id, result } if id == call => break *result,
            Event::Done { .. } => return Err(io::Error::other("the answer is to another call")),
        }
    };
    if result.as_ref().is_ok_and(|reply| reply.news_of().is_some()) {
        // The daemon hangs up once it has noted the receipt, so the next command cannot overtake it.
        let receipt = async {
            connection.write_u8(1).await?;
            connection.flush().await?;
            connection.read_u8().await
        };
        timeout(RECEIPT_PATIENCE, receipt).await.ok();
    }
    if let Ok(Reply::Bytes(bytes)) = &mut result {
        while let chunk @ [_, ..] =
            &protocol::read_frame(&mut connection, protocol::CHUNK_BYTES).await?[..]
        {
            bytes.extend_from_slice(chunk);
            if bytes.len() > limits::MESSAGE_BYTES {
                return Err(io::Error::other("the file is too large"));
            }
        }
    }
    Ok(Some(result))
}
