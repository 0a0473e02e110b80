//! What earlier answers have shown, by which a later call saves a round trip. The server confirms
//! each of these as it is used.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde_json::{Value, json};

const BLOBS: usize = 2048;
/// Long enough for a command's next step. After that, the state has too often changed.
const JUST_NOW: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Recent {
    /// The blob and the size of messages, by their ids.
    blobs: Mutex<HashMap<String, (String, Option<u64>)>>,
    /// The id of the message that was last read alone. A reply or a new version is followed by a
    /// change to it.
    in_hand: Mutex<Option<String>>,
    look: Mutex<Option<(SystemTime, Value)>>,
}

impl Recent {
    pub(crate) fn note_blob(&self, email: &Value) {
        let (Some(id), Some(blob)) = (email["id"].as_str(), email["blobId"].as_str()) else {
            return;
        };
        let mut blobs = self.blobs.lock();
        if blobs.len() == BLOBS {
            blobs.clear();
        }
        // RFC 8620, section 1.2.
        if id.len().max(blob.len()) <= 255 {
            blobs.insert(id.to_owned(), (blob.to_owned(), email["size"].as_u64()));
        }
    }

    /// As an Email describes it.
    pub(crate) fn blob_of(&self, id: &str) -> Option<Value> {
        self.blobs.lock().get(id).map(|(blob, size)| json!({"blobId": blob, "size": size}))
    }

    pub(crate) fn hold(&self, id: &str) {
        *self.in_hand.lock() = Some(id.to_owned());
    }

    pub(crate) fn take_in_hand(&self) -> Option<String> {
        self.in_hand.lock().take()
    }

    /// Keeps the answer to an `Email/get` for one change.
    pub(crate) fn note_look(&self, look: Option<Value>) {
        *self.look.lock() = look.map(|look| (SystemTime::now(), look));
    }

    pub(crate) fn take_look(&self) -> Option<Value> {
        let (at, look) = self.look.lock().take()?;
        at.elapsed().is_ok_and(|age| age < JUST_NOW).then_some(look)
    }
}
