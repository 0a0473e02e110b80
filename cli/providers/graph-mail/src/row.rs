//! How a message's place, marks and summary are spelled in Graph.

use corr_core::mail::{Address, FolderKey, Headers, Locator, Mark, Marks, Position, Summary};
use corr_core::text::clean_line;
use corr_core::{Error, Result, digest};
use corr_formats::mime;
use corr_rest::{Answer, Call, list, text};
use jiff::Timestamp;
use serde_json::Value;

use crate::GraphMail;
use crate::folders::Tree;

const PROPERTIES: &str = "parentFolderId,conversationId,isRead,isDraft,flag,categories,\
    hasAttachments,sentDateTime,receivedDateTime,internetMessageId,internetMessageHeaders,subject,\
    from,replyTo,toRecipients,ccRecipients,bccRecipients";
// Graph has no names for these properties of [MS-OXPROPS].
const SIZE: &str = "Integer 0xe08";
pub(crate) const REFERENCES: &str = "String 0x1039";
pub(crate) const IN_REPLY_TO: &str = "String 0x1042";
/// What was last done with the message, which Outlook shows as an arrow.
pub(crate) const LAST_VERB: &str = "Integer 0x1081";
const MOST_STATES: usize = 2000;

pub(crate) struct Row(pub(crate) Value);

/// What a change of marks needs to know about a message. It holds no content.
#[derive(Clone)]
pub(crate) struct State {
    pub(crate) version: String,
    pub(crate) folder: FolderKey,
    pub(crate) marks: Marks,
    pub(crate) size: u64,
}

/// Has the call ask for what a [`Summary`] needs.
pub(crate) fn asking(call: Call) -> Call {
    let ids = [SIZE, REFERENCES, IN_REPLY_TO, LAST_VERB].map(|id| format!("id eq '{id}'"));
    let extended = format!("singleValueExtendedProperties($filter={})", ids.join(" or "));
    call.query("$select", PROPERTIES).query("$expand", extended)
}

impl GraphMail {
    pub(crate) fn row_call(&self, id: &str) -> Call {
        asking(self.call("GET", &["messages", id]))
    }

    /// Takes the answer to [`Self::row_call`], if the message is still at its locator.
    pub(crate) fn row_at(&self, message: &Locator, answer: Answer) -> Result<Row> {
        let row = Row(answer.found(Error::gone)?.json()?);
        self.remember(&message.item, row.state());
        (row.folder() == message.folder.0).then_some(row).ok_or_else(Error::gone)
    }

    pub(crate) async fn rows(&self, messages: &[Locator]) -> Vec<Result<Row>> {
        let mut rows = Vec::with_capacity(messages.len());
        for some in messages.chunks(crate::read::AT_ONCE) {
            let calls: Vec<_> = some.iter().map(|one| self.row_call(&one.item)).collect();
            let answers = self.api.read_all(&calls).await;
            rows.extend(some.iter().zip(answers).map(|(one, answer)| self.row_at(one, answer?)));
        }
        rows
    }

    pub(crate) fn remember(&self, id: &str, state: State) {
        let mut states = self.states.lock();
        if states.len() >= MOST_STATES {
            states.clear();
        }
        states.insert(id.into(), state);
    }

    pub(crate) fn last_seen(&self, message: &Locator) -> Option<State> {
        self.states.lock().get(&message.item).filter(|seen| seen.folder == message.folder).cloned()
    }
}

impl Row {
    pub(crate) fn id(&self) -> &str {
        text(&self.0["id"])
    }

    pub(crate) fn folder(&self) -> &str {
        text(&self.0["parentFolderId"])
    }

    pub(crate) fn state(&self) -> State {
        State {
            version: text(&self.0["@odata.etag"]).into(),
            folder: FolderKey(self.folder().into()),
            marks: self.marks(),
            size: self.extended(SIZE).parse().unwrap_or(0),
        }
    }

    /// Every message that Graph lists after this one lies below this.
    pub(crate) fn frontier(&self) -> Option<Position> {
        Some(Position { second: self.time("sentDateTime")?.as_second(), tie: "~".into() })
    }

    /// A message in a folder that Outlook hides counts as gone.
    pub(crate) fn summary(&self, tree: &Tree, item: &str) -> Result<Summary> {
        let folder = tree.get(self.folder()).ok_or_else(Error::gone)?;
        let received = self.time("receivedDateTime").unwrap_or_default();
        let State { marks, size, .. } = self.state();
        Ok(Summary {
            locator: Locator { folder: folder.key.clone(), item: item.into() },
            folders: vec![folder.clone()],
            position: Position {
                second: Position::second_of(self.time("sentDateTime"), received),
                // An id is too long for a cursor.
                tie: format!(
                    "{:09x}{}",
                    received.as_second().max(0),
                    digest::short_hash(8, [item])
                ),
            },
            headers: self.headers(),
            marks,
            size,
            has_attachments: self.0["hasAttachments"] == true,
        })
    }

    fn time(&self, name: &str) -> Option<Timestamp> {
        self.0[name].as_str()?.parse().ok()
    }

    fn extended(&self, id: &str) -> &str {
        let mut all = list(&self.0["singleValueExtendedProperties"]).iter();
        all.find(|one| text(&one["id"]).eq_ignore_ascii_case(id))
            .map_or("", |one| text(&one["value"]))
    }

    fn marks(&self) -> Marks {
        let verb = self.extended(LAST_VERB);
        let flags = [
            (Mark::Read, self.0["isRead"] == true),
            (Mark::Flagged, self.0["flag"]["flagStatus"] == "flagged"),
            (Mark::Draft, self.0["isDraft"] == true),
            (Mark::Answered, matches!(verb, "102" | "103")),
            (Mark::Forwarded, verb == "104"),
        ];
        let labels =
            list(&self.0["categories"]).iter().map(|one| Mark::Label(clean_line(text(one))));
        flags
            .into_iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(mark, _)| mark)
            .chain(labels)
            .collect()
    }

    /// Only mail that came from outside has its own header, and a draft's is not kept up to date.
    fn headers(&self) -> Headers {
        let own = list(&self.0["internetMessageHeaders"]).iter();
        let own = own.map(|field| (text(&field["name"]), text(&field["value"])));
        let own = mime::headers(&mime::header_of(own));
        if !own.from.address.is_empty() && self.0["isDraft"] != true {
            return own;
        }
        let ids = mime::headers(&mime::header_of([
            ("Message-ID", text(&self.0["internetMessageId"])),
            ("References", self.extended(REFERENCES)),
            ("In-Reply-To", self.extended(IN_REPLY_TO)),
        ]));
        let people = |name: &str| list(&self.0[name]).iter().map(address).collect();
        Headers {
            subject: clean_line(text(&self.0["subject"])),
            from: address(&self.0["from"]),
            reply_to: people("replyTo"),
            to: people("toRecipients"),
            cc: people("ccRecipients"),
            bcc: people("bccRecipients"),
            date: own.date.or_else(|| self.time("sentDateTime")),
            list_id: own.list_id,
            unsubscribe: own.unsubscribe,
            ..ids
        }
    }
}

/// Graph repeats the address where there is no name.
fn address(recipient: &Value) -> Address {
    let [name, address] =
        ["name", "address"].map(|key| clean_line(text(&recipient["emailAddress"][key])));
    Address::new(if name == address { String::new() } else { name }, address)
}
