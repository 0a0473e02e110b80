//! Marks, moves and deletes messages.
//!
//! An Email's id stays the same wherever it goes, so each is first checked to be at its locator.

use std::collections::{BTreeMap, HashMap, HashSet};

use corr_core::mail::ports::{MarkChange, Moved};
use corr_core::mail::{FolderKey, Locator, Marks, Refiling};
use corr_core::{Error, Result, WriteError, WriteResult};
use serde_json::{Map, Value, json};

use super::{destroyed, pointer, updated};
use crate::api::{Answer, Call};
use crate::email::{self, Email};
use crate::refusal::Refusal;
use crate::{Jmap, read};

/// How often a change looks again because mail arrived or changed meanwhile.
const LOOKS: usize = 5;
const KEYWORDS: &str = "keywords";

type Patch = Map<String, Value>;

/// What to do with one Email.
enum Change {
    Patch(Patch),
    Destroy,
}

pub(crate) async fn mark(
    jmap: &Jmap,
    messages: &[Locator],
    change: &MarkChange,
) -> Vec<WriteResult<Marks>> {
    let entry = |mark, value| Ok((email::keyword(mark)?, value));
    let removed = change.remove.iter().map(|mark| entry(mark, Value::Null));
    let added = change.add.iter().map(|mark| entry(mark, true.into()));
    match removed.chain(added).collect::<Result<Patch>>() {
        Ok(keywords) => {
            apply(jmap, messages, |email, _| {
                (Change::Patch(marking(email, &keywords)), email.marks())
            })
            .await
        }
        Err(error) => vec![Err(WriteError::NotSent(error)); messages.len()],
    }
}

/// Cyrus does not decode the escapes in a patch's path (RFC 8620, section 5.3), and would store
/// `a/b` as `a~1b`. For such a keyword the whole set is replaced.
fn marking(email: &Email, changed: &Patch) -> Patch {
    if !changed.keys().any(|keyword| keyword.contains(['/', '~'])) {
        return changed
            .iter()
            .map(|(name, value)| (pointer(KEYWORDS, name), value.clone()))
            .collect();
    }
    let mut all: Patch =
        email.keywords().map(|name| (name.to_ascii_lowercase(), true.into())).collect();
    all.extend(changed.clone());
    all.retain(|_, value| !value.is_null());
    Patch::from_iter([(KEYWORDS.to_owned(), all.into())])
}

pub(crate) async fn move_to(
    jmap: &Jmap,
    messages: &[Locator],
    folder: &FolderKey,
    way: Option<&Refiling>,
) -> Vec<WriteResult<Moved>> {
    let decide = |email: &Email, from: &HashSet<&str>| {
        let mut patch = if way.is_some() { Patch::new() } else { leaving(from) };
        for also in way.iter().flat_map(|way| &way.enter) {
            patch.insert(pointer("mailboxIds", &also.0), true.into());
        }
        patch.insert(pointer("mailboxIds", &folder.0), true.into());
        let to = Locator { folder: folder.clone(), item: email.id().to_owned() };
        // Moving it back would take it out of a folder that it was in before.
        let way_back = email.mailboxes().any(|mailbox| mailbox == folder.0).then(|| Refiling {
            enter: from.iter().map(|&mailbox| FolderKey(mailbox.into())).collect(),
            leave: Vec::new(),
        });
        (Change::Patch(patch), Moved { to: Some(to), note: None, way_back })
    };
    apply(jmap, messages, decide).await
}

pub(crate) async fn delete(jmap: &Jmap, messages: &[Locator]) -> Vec<WriteResult<Option<String>>> {
    let decide = |email: &Email, from: &HashSet<&str>| {
        if email.mailboxes().all(|mailbox| from.contains(mailbox)) {
            return (Change::Destroy, None);
        }
        let note = "A message that is in other folders too was removed only from this one.";
        (Change::Patch(leaving(from)), Some(note.to_owned()))
    };
    apply(jmap, messages, decide).await
}

fn leaving(folders: &HashSet<&str>) -> Patch {
    folders.iter().map(|folder| (pointer("mailboxIds", folder), Value::Null)).collect()
}

/// `decide` is given an Email and the folders in which it was named, and also gives the result.
async fn apply<T: Clone>(
    jmap: &Jmap,
    messages: &[Locator],
    decide: impl Fn(&Email, &HashSet<&str>) -> (Change, T),
) -> Vec<WriteResult<T>> {
    let at_once = match jmap.api.session().await {
        Ok(session) => session.objects_in_get.min(session.objects_in_set),
        Err(error) => return vec![Err(WriteError::NotSent(error)); messages.len()],
    };
    let mut results = Vec::with_capacity(messages.len());
    for some in messages.chunks(at_once) {
        match portion(jmap, some, &decide).await {
            Ok(done) => results.extend(done),
            Err(error) => {
                // The rest would only meet the same fault.
                results.resize(results.len() + some.len(), Err(error.clone()));
                results.resize(messages.len(), Err(WriteError::NotSent(error.cause())));
                break;
            }
        }
    }
    results
}

/// Where some messages are and what marks they have, in one state of the account.
struct Look {
    emails: HashMap<String, Email>,
    state: Value,
    /// Whether it came with an earlier request, and so counts only while its state holds.
    is_early: bool,
}

impl Look {
    fn call<'a>(ids: impl IntoIterator<Item = &'a str>) -> Call {
        read::get(email::only("id mailboxIds keywords"), ids)
    }

    fn of(answer: Value, is_early: bool) -> Result<Self> {
        Ok(Self { state: answer["state"].clone(), emails: Email::all(answer)?, is_early })
    }

    async fn now(jmap: &Jmap, messages: &[Locator]) -> Result<Self> {
        let call = Self::call(messages.iter().map(|message| message.item.as_str()));
        Self::of(jmap.api.read_one(call).await?, false)
    }

    fn early(jmap: &Jmap, messages: &[Locator]) -> Option<Self> {
        let look = Self::of(jmap.recent.take_look()?, true).ok()?;
        let has_all = messages.iter().all(|message| read::at(&look.emails, message).is_ok());
        (has_all && look.state.is_string()).then_some(look)
    }
}

/// Stores or sends a message, and looks at the one that it may answer or replace. That spares the
/// change which follows its own look.
pub(super) async fn write_and_look_ahead<const N: usize>(
    jmap: &Jmap,
    calls: [Call; N],
) -> WriteResult<[Answer; N]> {
    let look = jmap.recent.take_in_hand().map(|id| Look::call([id.as_str()]));
    let (answers, seen) = jmap.api.write_and_look(calls, look).await?;
    jmap.recent.note_look(seen);
    Ok(answers)
}

async fn portion<T: Clone>(
    jmap: &Jmap,
    messages: &[Locator],
    decide: &impl Fn(&Email, &HashSet<&str>) -> (Change, T),
) -> WriteResult<Vec<WriteResult<T>>> {
    let (mut looks, mut early) = (1..LOOKS, Look::early(jmap, messages));
    loop {
        let Look { emails, state, is_early } = match early.take() {
            Some(look) => look,
            None => Look::now(jmap, messages).await.map_err(WriteError::NotSent)?,
        };
        let mut named = BTreeMap::<_, HashSet<_>>::new();
        for message in messages.iter().filter(|message| read::at(&emails, message).is_ok()) {
            named.entry(message.item.as_str()).or_default().insert(message.folder.0.as_str());
        }
        let changes: BTreeMap<_, _> =
            named.iter().map(|(id, from)| (*id, decide(&emails[*id], from))).collect();
        let answer = if changes.is_empty() {
            Value::Null
        } else {
            match jmap.api.write([("Email/set", arguments(&changes, state, is_early))]).await? {
                [Err(refusal)] if refusal.kind() == "stateMismatch" && looks.next().is_some() => {
                    continue;
                }
                [answer] => answer.map_err(Refusal::of_write)?,
            }
        };
        let result = |message: &Locator| {
            let id = read::at(&emails, message).map_err(WriteError::Rejected)?.id();
            if ["notUpdated", "notDestroyed"]
                .iter()
                .any(|not| answer[not][id]["type"] == "notFound")
            {
                return Err(WriteError::Rejected(Error::gone()));
            }
            match &changes[id] {
                (Change::Patch(_), result) => updated(&answer, id).map(|()| result.clone()),
                (Change::Destroy, result) => destroyed(&answer, id).map(|()| result.clone()),
            }
        };
        return Ok(messages.iter().map(result).collect());
    }
}

fn arguments<T>(changes: &BTreeMap<&str, (Change, T)>, state: Value, is_early: bool) -> Value {
    let (mut update, mut destroy) = (Map::new(), Vec::new());
    for (id, (change, _)) in changes {
        match change {
            Change::Patch(patch) => drop(update.insert((*id).to_owned(), patch.clone().into())),
            Change::Destroy => destroy.push(*id),
        }
    }
    // The state covers all mail, so only what could lose another's change is worth failing over it.
    let overwrites = update.values().any(|patch: &Value| patch.get(KEYWORDS).is_some());
    let state = if is_early || overwrites || !destroy.is_empty() { state } else { Value::Null };
    json!({"ifInState": state, "update": update, "destroy": destroy})
}
