//! Tells the desktop, the runner and the destination of events: after the debounce, outside quiet
//! hours, within the rate limit, and until the circuit breaker opens.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use corr_core::limits::PEM_BYTES;
use corr_core::monitor::{Batch, Destination, Event, Job, Monitor, Watch};
use corr_core::reply::count;
use corr_core::route::Trust;
use corr_core::{Code, Error, Result, digest};
use corr_local::{dialog, files};
use corr_transport::https::{Client, Origins, Request};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::Shared;
use super::dispatches::Standing;
use super::queue::Audience;

/// So many failures in a row open the circuit breaker.
const FAILURES: u32 = 5;
/// How often a sink that is held back sees whether it still is.
const RECHECK: Duration = Duration::from_secs(10);
const POST_PATIENCE: Duration = Duration::from_secs(30);
const ANSWER_BYTES: usize = 64 << 10;
/// How many events a notification spells out.
const SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Desktop,
    Runner,
    Destination,
}

impl Sink {
    pub(super) const ALL: [Self; 3] = [Self::Desktop, Self::Runner, Self::Destination];

    pub(super) fn word(self) -> &'static str {
        ["notification", "runner", "destination"][self as usize]
    }

    /// The most events in one dispatch.
    fn batch(self) -> usize {
        if self == Self::Runner { 100 } else { 1000 }
    }

    /// A hash of its settings, if the monitor has it. Another program or URL is another sink.
    pub(super) fn identity(self, monitor: &Monitor) -> Option<String> {
        let settings = match self {
            Self::Desktop => monitor.notify.then(String::new),
            Self::Runner => monitor.runner.as_ref().map(|it| it.program.display().to_string()),
            Self::Destination => monitor.destination.as_ref().map(|it| it.url.clone()),
        };
        settings.map(|settings| digest::hash([settings]))
    }

    pub(super) fn problem(self, standing: &Standing) -> Option<String> {
        let (word, cause) = (self.word(), standing.cause.as_ref()?);
        Some(if standing.failures < FAILURES {
            format!("{word}: {cause}.")
        } else {
            format!(
                "{word}: stopped after {FAILURES} failures: {cause}. Run `corr monitor resume`."
            )
        })
    }
}

pub(super) async fn serve(shared: Arc<Shared>, watch: Watch, sink: Sink) {
    let (mut news, part) = (shared.generation.subscribe(), format!("{} queue", sink.word()));
    loop {
        news.mark_unchanged();
        let outcome = dispatch(&shared, &watch, sink).await;
        shared.report(&watch, &part, outcome.as_ref().err());
        match outcome {
            Ok(true) => {}
            Ok(false) => drop(news.changed().await),
            Err(_) => sleep(RECHECK).await,
        }
    }
}

/// Says whether there was anything to do.
async fn dispatch(shared: &Shared, watch: &Watch, sink: Sink) -> Result<bool> {
    let (queue, account, monitor) = (&shared.queue, &watch.account.id, &watch.monitor);
    let scope = [(account.clone(), watch.sources.clone())];
    let standing = queue.standing(account, sink)?.filter(|it| it.failures < FAILURES);
    let Some(Standing { told, failures, dispatches_this_hour, .. }) = standing else {
        return Ok(false);
    };
    if queue.events(&scope, told, 1, Audience::Sinks)?.is_empty() {
        return Ok(false);
    }
    sleep(Duration::from_secs(monitor.debounce_seconds.into()) * 3_u32.pow(failures)).await;
    let now = Timestamp::now().to_zoned_datetime(TimeZone::system()).time();
    if dispatches_this_hour >= monitor.per_hour
        || monitor.quiet_hours.is_some_and(|it| it.cover(now))
    {
        sleep(RECHECK).await;
        return Ok(true);
    }
    let mut events = queue.events(&scope, told, sink.batch(), Audience::Sinks)?;
    queue.withhold(&watch.guard, &mut events)?;
    let Some(last) = events.last().map(|event| Event::number_of(&event.id)).transpose()? else {
        return Ok(true);
    };
    queue.begin_dispatch(account, sink)?;
    let batch = Batch::new(&watch.account.name, events, monitor.content);
    let cause = deliver(shared, watch, sink, batch).await.err().map(|error| error.message);
    let is_done = cause.is_none();
    // A notification that nobody could be shown is not worth showing later.
    let (told, failures) =
        if is_done || sink == Sink::Desktop { (last, 0) } else { (told, failures + 1) };
    queue.end_dispatch(account, sink, &Standing { told, failures, cause, dispatches_this_hour })?;
    if sink != Sink::Desktop {
        watch.audit(sink.word(), is_done)?;
    }
    Ok(true)
}

async fn deliver(shared: &Shared, watch: &Watch, sink: Sink, batch: Batch) -> Result<()> {
    let monitor = &watch.monitor;
    match (sink, &monitor.runner, &monitor.destination) {
        (Sink::Runner, Some(runner), _) => {
            let (content, network) = (monitor.content, monitor.runner_network);
            crate::runner::run(
                &shared.home,
                watch,
                &Job { runner: runner.clone(), batch, content, network },
            )
            .await
        }
        (Sink::Destination, _, Some(destination)) => post(destination, &batch).await,
        _ => {
            let (title, text) = notice(&batch);
            dialog::notify(&title, &text).await
        }
    }
}

/// The answer is never read, and a redirect is a failure.
async fn post(destination: &Destination, batch: &Batch) -> Result<()> {
    let url = destination.url()?;
    let trust = destination.ca_file.as_ref().map_or(Ok(Trust::System), |path| {
        files::read_regular(path, PEM_BYTES).map(|(_, pem)| Trust::Authorities(pem))
    });
    let client = Client::new(Origins::exactly(&url), trust, None).without_redirects();
    let request = Request::new("POST", url).body("application/json", json!(batch).to_string());
    let late = |_| {
        let seconds = POST_PATIENCE.as_secs();
        Error::new(Code::Network, format!("the destination did not answer in {seconds} s"))
    };
    let answer = timeout(POST_PATIENCE, client.write(request.most_bytes(ANSWER_BYTES))).await;
    match answer.map_err(late)??.status {
        200..300 => Ok(()),
        status => Err(Error::new(Code::Provider, format!("it answered with status {status}"))),
    }
}

/// A notification's title and text.
fn notice(batch: &Batch) -> (String, String) {
    let counts: Vec<_> =
        batch.counts.iter().map(|(of, number)| count(*number, of.noun())).collect();
    let mut text = String::new();
    for event in batch.events.iter().take(SHOWN) {
        let content: Vec<_> = event.from.iter().chain(&event.title).map(String::as_str).collect();
        let line = if content.is_empty() { event.item.clone() } else { content.join(": ") };
        writeln!(text, "{line}").ok();
    }
    if batch.count > SHOWN {
        write!(text, "and {} more", batch.count - SHOWN).ok();
    }
    (format!("{}: {}", batch.account, counts.join(", ")), text.trim_end().to_owned())
}
