//! The debugging protocol: JSON messages, each ended by a NUL, on two pipes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use corr_core::{Code, Error, Result};
use corr_local::chromium::Pipes;
use parking_lot::Mutex;
use secrecy::zeroize::Zeroizing;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

const MESSAGE_BYTES: u64 = 64 << 20;
const PATIENCE: Duration = Duration::from_mins(1);

/// The calls that wait for an answer, or `None` once the browser has hung up.
type Waiting = Arc<Mutex<Option<HashMap<u64, oneshot::Sender<Option<Value>>>>>>;

/// The parameters of each `Fetch.requestPaused`, the only event that is listened to.
pub(crate) type Paused = mpsc::Receiver<Value>;

pub(crate) struct Pipe {
    commands: std::sync::mpsc::Sender<Zeroizing<String>>,
    waiting: Waiting,
    next_id: AtomicU64,
}

#[derive(Deserialize)]
struct Message {
    id: Option<u64>,
    result: Option<Value>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
}

/// A page, or a frame that has a process of its own.
#[derive(Deserialize)]
pub(crate) struct Target {
    #[serde(rename = "targetId")]
    pub(crate) id: String,
    #[serde(rename = "type")]
    kind: String,
    pub(crate) url: String,
}

impl Target {
    pub(crate) fn is_page(&self) -> bool {
        self.kind == "page"
    }
}

pub(crate) fn closed() -> Error {
    Error::new(Code::SignInNeeded, "the browser was closed before the sign-in was done")
}

impl Pipe {
    pub(crate) fn open(Pipes { mut commands, answers }: Pipes) -> Result<(Self, Paused)> {
        let (sender, outgoing) = std::sync::mpsc::channel::<Zeroizing<String>>();
        let (pause, paused) = mpsc::channel(1024);
        let waiting: Waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let callers = waiting.clone();
        let write =
            move || outgoing.iter().try_for_each(|text| commands.write_all(text.as_bytes()));
        let read = move || listen(BufReader::new(answers), &callers, &pause);
        let failed = |cause| Error::local("talk to the browser", cause);
        thread::Builder::new().spawn(write).map_err(failed)?;
        thread::Builder::new().spawn(read).map_err(failed)?;
        Ok((Self { commands: sender, waiting, next_id: 1.into() }, paused))
    }

    /// Sends a command to a target's `session`, or without one to the browser.
    pub(crate) fn tell(&self, session: Option<&str>, method: &str, params: Value) {
        self.write(self.next_id.fetch_add(1, Relaxed), session, method, params);
    }

    fn write(&self, id: u64, session: Option<&str>, method: &str, params: Value) {
        let mut message = json!({ "id": id, "method": method });
        message["params"] = params;
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        self.commands.send(Zeroizing::new(format!("{message}\0"))).ok();
    }

    /// Waits for the answer however long it takes.
    pub(crate) async fn wait(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<Value> {
        let (id, (answer, answered)) = (self.next_id.fetch_add(1, Relaxed), oneshot::channel());
        (self.waiting.lock().as_mut()).ok_or_else(closed)?.insert(id, answer);
        self.write(id, session, method, params);
        // The browser's own words are left out, since they may quote a page.
        let refused = || Error::new(Code::Local, format!("the browser refused {method}"));
        answered.await.map_err(|_| closed())?.ok_or_else(refused)
    }

    pub(crate) async fn call(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<Value> {
        let answer = tokio::time::timeout(PATIENCE, self.wait(session, method, params)).await;
        answer.map_err(|_| Error::new(Code::Local, "the browser does not answer"))?
    }

    /// The pages, then their frames.
    pub(crate) async fn targets(&self) -> Result<Vec<Target>> {
        let filter = json!({ "filter": [{ "type": "page" }, { "type": "iframe" }] });
        let found = self.call(None, "Target.getTargets", filter).await?["targetInfos"].take();
        let mut targets: Vec<Target> = serde_json::from_value(found).unwrap_or_default();
        targets.sort_by(|a, b| (b.is_page(), &a.id).cmp(&(a.is_page(), &b.id)));
        Ok(targets)
    }

    /// Gives the session in which a target takes commands.
    pub(crate) async fn attach(&self, target: &str) -> Result<String> {
        let target = json!({ "targetId": target, "flatten": true });
        let attached = self.call(None, "Target.attachToTarget", target).await?;
        Ok(attached["sessionId"].as_str().unwrap_or_default().to_owned())
    }
}

fn listen(mut answers: impl BufRead, waiting: &Waiting, pause: &mpsc::Sender<Value>) {
    let waiting = || waiting.lock();
    loop {
        let mut bytes = Zeroizing::new(Vec::new());
        answers.by_ref().take(MESSAGE_BYTES).read_until(0, &mut bytes).ok();
        let Some((0, text)) = bytes.split_last() else { break };
        match serde_json::from_slice(text) {
            Ok(Message { id: Some(id), result, .. }) => {
                if let Some(caller) = waiting().as_mut().and_then(|all| all.remove(&id)) {
                    caller.send(result).ok();
                }
            }
            Ok(Message { method: Some(name), params, .. }) if name == "Fetch.requestPaused" => {
                pause.blocking_send(params).ok();
            }
            _ => {}
        }
    }
    waiting().take();
}
