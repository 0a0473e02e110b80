//! The WebSocket, which only says what can no longer be trusted. Nothing that it carries is shown
//! or kept, and no answer depends on an event having arrived.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use corr_core::monitor::Ring;
use corr_core::{Code, Error, Result, digest};
use corr_transport::https::WebSocket;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::timeout;

use super::Mattermost;
use crate::json::Json;

const EVENT_BYTES: usize = 1 << 20;
const MOST_CHANNELS: usize = 1024;
const OPENING: Duration = Duration::from_secs(15);
/// How long it stays open after changes were last asked for.
const UNUSED: Duration = Duration::from_mins(10);
/// The pause after a server, or what stands before it, has refused the upgrade.
const REFUSED: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(super) struct Watch(tokio::sync::Mutex<Link>);

#[derive(Default)]
struct Link {
    /// The listening task ends when this is dropped.
    stream: Option<Arc<Mutex<Stream>>>,
    refused: Option<Instant>,
}

/// What one connection has heard.
struct Stream {
    /// Changes with each connection and each gap.
    epoch: String,
    next: i64,
    /// The number of each channel's latest event, by the hash of its id.
    channels: HashMap<String, i64>,
    are_names_stale: bool,
    is_open: bool,
    used: Instant,
}

impl Stream {
    fn new() -> Self {
        Self {
            epoch: digest::random(8),
            next: 0,
            channels: HashMap::new(),
            are_names_stale: false,
            is_open: true,
            used: Instant::now(),
        }
    }

    fn hear(&mut self, event: &Value) {
        // An earlier number is a repeat, or fills a gap that has already been dealt with.
        let Some(number) = event["seq"].as_i64().filter(|number| *number >= self.next) else {
            return;
        };
        if number > self.next || self.channels.len() >= MOST_CHANNELS {
            self.epoch = digest::random(8);
            self.channels.clear();
        }
        self.next = number.saturating_add(1);
        match event.text("event") {
            "posted" | "post_edited" | "post_deleted" => {
                self.channels.insert(hashed(event["broadcast"].text("channel_id")), number);
            }
            "user_updated" => self.are_names_stale = true,
            _ => {}
        }
    }

    fn mark(&self, channel: &str) -> String {
        format!("{}{:x}", self.epoch, self.channels.get(&hashed(channel)).map_or(0, |n| *n))
    }
}

fn hashed(channel: &str) -> String {
    digest::short_hash(12, [channel])
}

impl Mattermost {
    /// It stays the same only while one connection has missed no event and heard none about this
    /// channel. It is empty without a connection.
    pub(super) async fn mark(&self, channel: &str) -> String {
        let mut link = self.watch.0.lock().await;
        link.stream.take_if(|stream| !stream.lock().is_open);
        if link.stream.is_none() && link.refused.is_none_or(|time| time.elapsed() > REFUSED) {
            link.stream = self.open().await.ok().map(|(socket, stream)| {
                let stream = Arc::new(Mutex::new(stream));
                tokio::spawn(listen(socket, Arc::downgrade(&stream)));
                stream
            });
            link.refused = link.stream.is_none().then(Instant::now);
        }
        let Some(mut stream) = link.stream.as_deref().map(Mutex::lock) else {
            return String::new();
        };
        stream.used = Instant::now();
        if std::mem::take(&mut stream.are_names_stale) {
            self.memory.forget_names();
        }
        stream.mark(channel)
    }

    /// Rings once connected, and whenever there may be a new post.
    pub(super) async fn ring_on_posts(&self, ring: Ring<'_>) -> Result<()> {
        let (mut socket, mut stream) = self.open().await?;
        ring();
        while let Some(event) = next_event(&mut socket).await {
            let (epoch, next) = (stream.epoch.clone(), stream.next);
            stream.hear(&event);
            if stream.epoch != epoch || stream.next > next && event["event"] == "posted" {
                ring();
            }
        }
        Err(ended())
    }

    async fn open(&self) -> Result<(WebSocket, Stream)> {
        let opening = async {
            let url = self.get(&["websocket"]).url().clone();
            let mut socket = self.api.client().websocket(&url, EVENT_BYTES).await?;
            let mut stream = Stream::new();
            // The server greets only once it has accepted the token.
            stream.hear(&next_event(&mut socket).await.ok_or_else(ended)?);
            Ok((socket, stream))
        };
        timeout(OPENING, opening).await.map_err(|_| ended())?
    }
}

async fn next_event(socket: &mut WebSocket) -> Option<Value> {
    serde_json::from_str(&socket.next().await?).ok()
}

fn ended() -> Error {
    Error::new(Code::Network, "Mattermost's WebSocket has ended").hint("Check the network.")
}

async fn listen(mut socket: WebSocket, stream: Weak<Mutex<Stream>>) {
    loop {
        let event = timeout(UNUSED, next_event(&mut socket)).await.ok().flatten();
        let Some(stream) = stream.upgrade() else { return };
        let mut stream = stream.lock();
        let Some(event) = event.filter(|_| stream.used.elapsed() < UNUSED) else {
            stream.is_open = false;
            return;
        };
        stream.hear(&event);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mark_changes_with_a_gap_or_news_and_not_with_repeats() {
        let mut stream = Stream::new();
        let mut changes = |number: usize, channel: &str| {
            let before = stream.mark("a");
            stream.hear(
                &json!({"seq": number, "event": "posted", "broadcast": {"channel_id": channel}}),
            );
            assert!(stream.channels.len() <= MOST_CHANNELS);
            stream.mark("a") != before
        };
        let events = [(0, "b"), (1, "a"), (1, "a"), (2, "b"), (4, "b"), (3, "a"), (5, "b")];
        let expected = [false, true, false, false, true, false, false];
        assert_eq!(events.map(|(number, channel)| changes(number, channel)), expected);
        assert_eq!((6..2000).filter(|number| changes(*number, &number.to_string())).count(), 1);
    }
}
