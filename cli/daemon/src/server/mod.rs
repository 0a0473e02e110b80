//! The daemon's life: it listens, serves each call through the guard, and leaves when it should.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use corr_core::guard::Guard;
use corr_core::host::Host;
use corr_core::reply::Reply;
use corr_core::{Code, Error, Result, operations};
use corr_local::Home;
use corr_local::ipc::{Listener, Stream};
use tokio::io::{AsyncReadExt, BufReader};
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::accounts::Accounts;
use crate::crash::{self, Boundary};
use crate::machine::LocalMachine;
use crate::monitor::Monitors;
use crate::protocol::{self, Build, Call, DaemonStatus, Event, Greeting, Hello};
use crate::settings::Texts;
use crate::store::Database;

const IDLE: Duration = Duration::from_mins(30);
const HOUSEKEEPING: Duration = Duration::from_secs(2);
/// How long a caller may take over its own part of the exchange.
const CALLER_PATIENCE: Duration = Duration::from_secs(30);
/// How long calls may go on once the daemon is leaving. Writes always finish.
const GRACE: Duration = Duration::from_secs(5);
const MOST_CONNECTIONS: usize = 512;
/// Further calls queue.
const MOST_CALLS: usize = 128;

struct Daemon {
    home: Home,
    listener: Arc<Listener>,
    guard: Arc<Guard>,
    build: Build,
    started: Instant,
    calls: Semaphore,
    leaving: watch::Sender<bool>,
}

/// Serves until told to stop, replaced by a newer binary or, unless it is a service, idle.
pub fn run(home: &Home, is_service: bool) -> Result<()> {
    corr_local::sandbox::harden_process();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(|error| Error::local("start the daemon", error))?;
    let result = runtime.block_on(crash::within(Boundary::Server, listen(home, is_service)));
    runtime.shutdown_background();
    result
}

/// A service waits for a daemon that runs already, which may hold writes that wait for approval.
async fn bind(home: &Home, is_service: bool) -> Result<Listener> {
    loop {
        home.create()?;
        match Listener::bind(home)? {
            Some(listener) => return Ok(listener),
            None if is_service => tokio::time::sleep(HOUSEKEEPING).await,
            None => {
                return Err(Error::new(Code::Conflict, "a daemon is already running")
                    .hint("`corr daemon stop` stops it."));
            }
        }
    }
}

async fn listen(home: &Home, is_service: bool) -> Result<()> {
    // Dropped last, since whoever sees the endpoint gone may take the databases for closed.
    let listener = Arc::new(bind(home, is_service).await?);
    let monitors = Monitors::new(home);
    let host = Host {
        settings: Arc::new(Accounts::new(home)?),
        store: Arc::new(Database::open(&home.state.join("state.db"))?),
        machine: Arc::new(LocalMachine::new(home)),
        monitoring: monitors.clone(),
        format: Arc::new(corr_formats::Mime),
        calendar_format: Arc::new(corr_formats::calendar::ICalendar),
    };
    let daemon = Arc::new(Daemon {
        home: home.clone(),
        listener: listener.clone(),
        guard: Guard::new(host),
        build: Build::this(),
        started: Instant::now(),
        calls: Semaphore::new(MOST_CALLS),
        leaving: watch::Sender::new(false),
    });
    monitors.start(&daemon.guard);
    tracing::info!("listening");

    let (mut connections, mut last_use) = (JoinSet::new(), Instant::now());
    let (mut leaving, mut housekeeping) =
        (daemon.leaving.subscribe(), tokio::time::interval(HOUSEKEEPING));
    let mut signal = std::pin::pin!(stop_signal());
    loop {
        tokio::select! {
            stream = daemon.listener.accept(), if connections.len() < MOST_CONNECTIONS => match stream {
                Ok(stream) => {
                    let conversation = daemon.clone().converse(stream);
                    connections.spawn(crash::within(Boundary::Request, conversation));
                }
                // Out of descriptors, most likely, and some will soon be free.
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            },
            Some(_) = connections.join_next() => last_use = Instant::now(),
            _ = housekeeping.tick() => {
                if connections.is_empty() && last_use.elapsed() < 2 * HOUSEKEEPING {
                    corr_local::memory::release_unused();
                }
                monitors.tend();
                crash::provoke(home, Boundary::Server);
                crash::provoke(home, Boundary::Background);
                // Counting also drops what has expired from memory.
                let in_use = daemon.guard.waiting() > 0 || daemon.guard.is_writing() || !connections.is_empty();
                if !daemon.listener.is_current() || (!in_use && !is_service && !monitors.is_needed() && last_use.elapsed() > IDLE) {
                    break;
                }
            }
            _ = leaving.changed() => break,
            () = &mut signal => break,
        }
    }
    tracing::info!("leaving");
    daemon.leaving.send_replace(true);
    monitors.stop().await;
    timeout(GRACE, async { while connections.join_next().await.is_some() {} }).await.ok();
    let _no_more_writes = daemon.guard.drain().await;
    corr_browser::close_all().await;
    let _no_more_refreshes = corr_oauth::settled().await;
    // The writes that just ended still have their answers to send.
    timeout(Duration::from_secs(1), async { while connections.join_next().await.is_some() {} })
        .await
        .ok();
    connections.shutdown().await;
    Ok(())
}

async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut term) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        tokio::select! {
            _ = term.recv() => return,
            Ok(()) = tokio::signal::ctrl_c() => return,
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}

impl Daemon {
    async fn converse(self: Arc<Self>, stream: Stream) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        let hello = timeout(CALLER_PATIENCE, protocol::receive(&mut stream, protocol::HELLO_BYTES))
            .await??;
        let greeting = self.greet(&hello);
        protocol::send(&mut stream, &greeting).await?;
        if !matches!(greeting, Greeting::Welcome(_)) {
            return Ok(());
        }
        let call: Call =
            timeout(CALLER_PATIENCE, protocol::receive(&mut stream, protocol::CALL_BYTES))
                .await??;
        if Texts::read(&self.home).is_ok_and(|texts| texts.digest() != call.settings) {
            return protocol::send(&mut stream, &Event::OtherSettings).await;
        }
        let _turn = self.calls.acquire().await;
        crash::provoke(&self.home, Boundary::Request);
        if crash::has_panicked() {
            return Ok(());
        }
        self.serve(call, stream).await
    }

    fn greet(&self, hello: &Hello) -> Greeting {
        if !self.listener.admits(&hello.bearer) {
            return Greeting::Refused(Error::new(
                Code::Denied,
                "the daemon does not accept this caller's credential",
            ));
        }
        let (waiting, understood) = (self.guard.waiting(), hello.protocol == protocol::PROTOCOL);
        // Waiting writes live only here, so they are served out while both sides still agree.
        let outdated = hello.build.is_newer_than(&self.build) && (waiting == 0 || !understood);
        if hello.stop || outdated {
            self.leaving.send_replace(true);
        }
        if *self.leaving.borrow() || crash::has_panicked() {
            return Greeting::Leaving;
        }
        if !understood {
            let message =
                format!("a daemon of another version, {}, is running", self.build.version);
            return Greeting::Refused(
                Error::new(Code::Conflict, message).hint("Update this copy of corr."),
            );
        }
        Greeting::Welcome(DaemonStatus {
            pid: std::process::id(),
            version: self.build.version.clone(),
            uptime_seconds: self.started.elapsed().as_secs(),
            waiting,
        })
    }

    async fn serve(
        &self,
        Call { id, request, .. }: Call,
        stream: BufReader<Stream>,
    ) -> io::Result<()> {
        let (mut from_caller, mut to_caller) = tokio::io::split(stream);
        let (report, mut reports) = watch::channel((0, None));
        let (began, operation) =
            (Instant::now(), operations::find(&request.operation).map_or("?", |row| row.id));
        let progress =
            Arc::new(move |done, total| report.send_modify(|last| *last = (done, total)));
        let mut work = std::pin::pin!(self.guard.handle(request, progress));
        let mut pause = std::pin::pin!(tokio::time::sleep(Duration::from_millis(100)));
        let mut result = loop {
            tokio::select! {
                result = &mut work => break result,
                () = &mut pause => {
                    pause.as_mut().reset((Instant::now() + Duration::from_millis(100)).into());
                    if reports.has_changed().unwrap_or(false) {
                        let (done, total) = *reports.borrow_and_update();
                        protocol::send(&mut to_caller, &Event::Progress { done, total }).await?;
                    }
                }
                _ = from_caller.read_u8() => {
                    tracing::debug!(id, operation, "cancelled");
                    return Ok(());
                }
            }
        };
        let failure = result.as_ref().err().map(|error| error.code);
        // A line for each key of a relayed sign-in would tell the password's length and rhythm.
        if operation != "account.browse" || failure.is_some() {
            tracing::debug!(id, operation, ?failure, elapsed = ?began.elapsed(), "served");
        }

        let news = result.as_ref().ok().and_then(Reply::news_of).map(str::to_owned);
        let bytes = if let Ok(Reply::Bytes(bytes)) = &mut result {
            Some(std::mem::take(bytes))
        } else {
            None
        };
        let frame = done_frame(id, result)?;
        let answer = async {
            protocol::write_frame(&mut to_caller, &frame).await?;
            if let Some(write) = news {
                from_caller.read_u8().await?;
                return self.guard.heard(&write).map_err(io::Error::other);
            }
            let Some(bytes) = bytes else { return Ok(()) };
            for chunk in bytes.chunks(protocol::CHUNK_BYTES).chain([&[][..]]) {
                protocol::write_frame(&mut to_caller, chunk).await?;
            }
            Ok(())
        };
        timeout(CALLER_PATIENCE, answer).await?
    }
}

/// The caller would hang up on a frame that is too large, so it gets an error instead.
fn done_frame(id: u64, result: Result<Reply>) -> serde_json::Result<Vec<u8>> {
    let done = |result| serde_json::to_vec(&Event::Done { id, result: Box::new(result) });
    let frame = done(result)?;
    match corr_core::limits::check("bytes in the answer", frame.len(), protocol::EVENT_BYTES) {
        Ok(()) => Ok(frame),
        Err(error) => done(Err(error)),
    }
}

#[cfg(test)]
mod tests;
