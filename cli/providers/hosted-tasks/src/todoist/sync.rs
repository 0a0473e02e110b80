//! Todoist's `sync` call. It keeps a mirror in memory current, and carries the commands of all who
//! wait at the same time, so that a batch of writes stays far within the quota.

use std::collections::{BTreeMap, HashMap};

use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_rest::{Answer, Api, Call, Trouble};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{TRAITS, complaint};
use crate::fields::{each, text};

/// Todoist takes 100 commands and 1 MiB, and the encoding may treble their size.
const MOST_COMMANDS: usize = 100;
const MOST_BYTES: usize = 300_000;
/// The token that asks for everything.
const START: &str = "*";

/// The account as of `token`, by ids. It is read only just after Todoist has confirmed it.
#[derive(Default)]
pub(super) struct Mirror {
    pub(super) token: Option<String>,
    pub(super) projects: BTreeMap<String, Value>,
    pub(super) items: BTreeMap<String, Value>,
    /// By their tasks' ids, and then by their own.
    reminders: HashMap<String, BTreeMap<String, Value>>,
}

/// The statuses of the commands, and the ids of what they made.
type Receipt = WriteResult<Value>;

pub(super) struct Syncer {
    pub(super) api: Api,
    /// How to sign in again.
    pub(super) remedy: String,
    mirror: Mutex<Mirror>,
    waiting: Mutex<Vec<(Vec<Value>, oneshot::Sender<Receipt>)>>,
    turn: tokio::sync::Mutex<()>,
}

impl Mirror {
    fn absorb(&mut self, answer: &mut Value) {
        fn put(all: &mut BTreeMap<String, Value>, one: Value) {
            let Some(id) = text(&one["id"]).map(str::to_owned) else { return };
            if one["is_deleted"] == true {
                all.remove(&id)
            } else {
                all.insert(id, one)
            };
        }
        if answer["full_sync"] == true {
            *self = Self::default();
        }
        self.token = text(&answer["sync_token"]).map(str::to_owned);
        let mut take = |key| match answer[key].take() {
            Value::Array(all) => all,
            _ => Vec::new(),
        };
        for (key, all) in [("projects", &mut self.projects), ("items", &mut self.items)] {
            for one in take(key) {
                put(all, one);
            }
        }
        for reminder in take("reminders") {
            let task = text(&reminder["item_id"]).unwrap_or_default();
            put(self.reminders.entry(task.into()).or_default(), reminder);
        }
    }

    /// The task with its reminders, less the times that follow from its own.
    pub(super) fn whole(&self, mut task: Value) -> Value {
        let all = text(&task["id"]).and_then(|id| self.reminders.get(id));
        let reminder = |one: &Value| match text(&one["type"]) {
            Some("relative") => Some(json!({"id": one["id"], "minutes": one["minute_offset"]})),
            Some("absolute") => Some(json!({"id": one["id"], "due": one["due"]})),
            _ => None,
        };
        let reminders = all.into_iter().flat_map(BTreeMap::values).filter_map(reminder).collect();
        if let Some(task) = task.as_object_mut() {
            task.insert("reminders".into(), reminders);
        }
        task
    }
}

impl Syncer {
    pub(super) fn new(api: Api, remedy: String) -> Self {
        let (mirror, waiting, turn) = Default::default();
        Self { api, remedy, mirror, waiting, turn }
    }

    pub(super) fn mirror(&self) -> MutexGuard<'_, Mirror> {
        self.mirror.lock()
    }

    fn call(&self, token: &str, commands: &[Value]) -> Call {
        let commands = (!commands.is_empty()).then(|| json!(commands).to_string());
        let fields =
            [("sync_token", token), ("resource_types", r#"["projects","items","reminders"]"#)];
        let commands = commands.as_deref().map(|commands| ("commands", commands));
        self.api.call("POST", &["sync"]).form(fields.into_iter().chain(commands))
    }

    /// What has changed since a token, or `None` if Todoist no longer knows it.
    pub(super) async fn since(&self, token: &str) -> Result<Option<Value>> {
        let answer = self.api.read(&self.call(token, &[])).await?;
        if matches!(answer.status, 400 | 410) {
            return Ok(None);
        }
        Ok(Some(answer.json::<Value>()?).filter(|changes| changes["full_sync"] != true))
    }

    pub(super) async fn refresh(&self) -> Result<()> {
        self.send(Vec::new()).await.map(drop).map_err(WriteError::cause)
    }

    /// The mirror is current afterwards. See [`status`] for what became of each command.
    pub(super) async fn send(&self, commands: Vec<Value>) -> Receipt {
        let (sender, mut receiver) = oneshot::channel();
        self.waiting.lock().push((commands, sender));
        // Others that were started with this one get to join it.
        tokio::task::yield_now().await;
        let _turn = self.turn.lock().await;
        loop {
            match receiver.try_recv() {
                Ok(receipt) => return receipt,
                Err(oneshot::error::TryRecvError::Empty) => self.serve().await,
                Err(oneshot::error::TryRecvError::Closed) => {
                    let error = Error::new(Code::Network, "the call to Todoist was cut short");
                    return Err(WriteError::Unknown(error));
                }
            }
        }
    }

    async fn serve(&self) {
        let (commands, senders): (Vec<_>, Vec<_>) = {
            let mut waiting = self.waiting.lock();
            // Whoever has given up must not have a write made later.
            waiting.retain(|(_, sender)| !sender.is_closed());
            let (mut count, mut bytes) = (0, 0);
            let fitting = waiting.iter().take_while(|(commands, _)| {
                let is_first = count == 0;
                count += commands.len();
                bytes += json!(commands).to_string().len();
                is_first || count <= MOST_COMMANDS && bytes <= MOST_BYTES
            });
            let fitting = fitting.count();
            waiting.drain(..fitting).unzip()
        };
        let receipt = self.exchange(&commands.concat()).await;
        for sender in senders {
            sender.send(receipt.clone()).ok();
        }
    }

    async fn exchange(&self, commands: &[Value]) -> Receipt {
        let token = self.mirror().token.clone();
        let mut answer = self.ask(token.as_deref().unwrap_or(START), commands).await?;
        if token.is_some() && matches!(answer.status, 400 | 410) {
            // Nothing was carried out, and the commands keep their keys.
            answer = self.ask(START, commands).await?;
        }
        let mut answer: Value = answer.written()?;
        if !answer["sync_token"].is_string() {
            return Err(WriteError::Unknown(TRAITS.unusable()));
        }
        self.mirror().absorb(&mut answer);
        Ok(answer)
    }

    async fn ask(&self, token: &str, commands: &[Value]) -> WriteResult<Answer> {
        let call = self.call(token, commands);
        if commands.is_empty() {
            return self.api.read(&call).await.map_err(WriteError::NotSent);
        }
        self.api.write(&call).await
    }
}

/// What became of one command. A 200 may hold any failure.
pub(super) fn status(receipt: &Value, command: &Value, remedy: &str) -> WriteResult<()> {
    let status = &receipt["sync_status"][text(&command["uuid"]).unwrap_or_default()];
    if status == "ok" {
        return Ok(());
    }
    let Some(words) = text(&status["error"]) else {
        return Err(WriteError::Unknown(TRAITS.unusable()));
    };
    let refusal =
        |code, hint| Error::new(code, format!("Todoist refuses: {words:.300}")).hint(hint);
    Err(match status["http_code"].as_u64() {
        _ if complaint(status).trouble == Some(Trouble::Scope) => {
            WriteError::Rejected(refusal(Code::SignInNeeded, remedy))
        }
        Some(500..) => WriteError::Unknown(refusal(Code::Provider, "Try again later.")),
        Some(429) => WriteError::Rejected(refusal(Code::Provider, "Try again in a minute.")),
        Some(404) => WriteError::Rejected(refusal(Code::NotFound, "Look for it again.")),
        _ => WriteError::Rejected(refusal(Code::Provider, "Change what it objects to.")),
    })
}

/// The ids of the tasks that an answer tells of, and whether each may be in the list.
pub(super) fn mentioned<'a>(
    changes: &'a Value,
    list: &'a str,
) -> impl Iterator<Item = (&'a str, bool)> {
    let is_there = move |item: &Value| item["project_id"] == list && item["is_deleted"] != true;
    let items = each(&changes["items"]).filter_map(move |i| Some((text(&i["id"])?, is_there(i))));
    items.chain(each(&changes["reminders"]).filter_map(|one| Some((text(&one["item_id"])?, true))))
}
