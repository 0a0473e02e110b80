//! How a message's place, marks and header are spelled.
//!
//! A listing gives a [`Row`], but no recipients and only the start of long texts. The header takes
//! a second call, and is then remembered.

use corr_core::mail::{
    Address, Folder, FolderKey, Headers, Locator, Mark, Marks, Position, Summary,
};
use corr_core::text::clean_line;
use corr_core::{Error, Result, digest};
use corr_formats::mime;
use corr_rest::outlook::words::{named, properties, shape, tag};
use corr_rest::outlook::{Action, Shape, changed};
use jiff::Timestamp;
use serde_json::Value;

use crate::OutlookMail;

const ROW: &str = "item:ParentFolderId item:DateTimeSent item:DateTimeReceived item:Subject \
    item:Size item:HasAttachments item:IsDraft item:Flag item:Categories message:IsRead";
const HEADER: &str = "message:From message:ReplyTo message:ToRecipients message:CcRecipients \
    message:BccRecipients message:InternetMessageId";
// EWS has no names for these properties of [MS-OXPROPS].
/// What was last done with the message, which Outlook shows as an arrow.
pub(crate) const LAST_VERB: u16 = 0x1081;
/// The header as it came from outside.
pub(crate) const TRANSPORT_HEADER: u16 = 0x007d;
pub(crate) const REFERENCES: u16 = 0x1039;
pub(crate) const IN_REPLY_TO: u16 = 0x1042;
pub(crate) const DISPLAY_BCC: u16 = 0x0e02;
/// Every message has one, so it shows that such properties still come.
const CLASS: u16 = 0x001a;
/// The fields of a header that are left out when empty, and where each is stored.
const TWINS: [(&str, u16); 7] = [
    ("Subject", 0x0037),
    ("From", 0x0065),
    ("ReplyTo", 0x0050),
    ("ToRecipients", 0x0e04),
    ("CcRecipients", 0x0e03),
    ("BccRecipients", DISPLAY_BCC),
    ("InternetMessageId", 0x1035),
];
/// How many messages one call names.
pub(crate) const AT_ONCE: usize = 100;
const MOST_KNOWN: usize = 5000;
/// What else lies in Deleted Items.
const NO_MAIL: [&str; 5] = ["CalendarItem", "Contact", "DistributionList", "Task", "Item"];

pub(crate) struct Row {
    pub(crate) locator: Locator,
    pub(crate) change_key: String,
    pub(crate) received: Timestamp,
    pub(crate) position: Position,
    pub(crate) marks: Marks,
    /// As the server spells them.
    pub(crate) categories: Vec<String>,
    pub(crate) size: u64,
    has_attachments: bool,
    /// Changes when the header may have. Of mail that is no draft, only the subject can be edited.
    edition: String,
}

pub(crate) struct Known {
    edition: String,
    size: u64,
    headers: Headers,
}

pub(crate) fn row_shape() -> Value {
    shape("Item", row_properties())
}

/// Asks for a row, a header, and the properties that `more` names.
pub(crate) fn header_shape(more: &'static str) -> Value {
    let tags = [TRANSPORT_HEADER, REFERENCES, IN_REPLY_TO].into_iter();
    let tags = tags.chain(TWINS.map(|(_, twin)| twin)).map(|number| tag(number, "String"));
    shape("Item", row_properties().chain(properties(HEADER)).chain(tags).chain(properties(more)))
}

fn row_properties() -> impl Iterator<Item = Value> {
    properties(ROW).chain([tag(LAST_VERB, "Integer"), tag(CLASS, "String"), keywords()])
}

fn keywords() -> Value {
    named("Keywords", "StringArray")
}

impl Row {
    /// `None` for an item that is no message.
    pub(crate) fn listed(item: &Value) -> Result<Option<Self>> {
        let is_mail =
            !NO_MAIL.contains(&item.kind()?) || item.tagged(CLASS)?.starts_with("IPM.Note");
        is_mail.then(|| Self::of(item)).transpose()
    }

    fn of(item: &Value) -> Result<Self> {
        let (id, change_key) = (item.id("ItemId")?, item.change_key()?);
        let (sent, received) = (item.time("DateTimeSent")?, item.time("DateTimeReceived")?);
        if item.tagged(CLASS)?.is_empty() {
            return Err(changed("ExtendedProperty"));
        }
        item.check_twin("Categories", &keywords())?;
        let categories: Vec<_> = item.maybe("Categories", |all| {
            all.as_array()?.iter().map(|one| one.as_str().map(String::from)).collect()
        })?;
        let is_flagged = match item.object("Flag")?.text("FlagStatus")? {
            "Flagged" => true,
            "NotFlagged" | "Complete" => false,
            _ => return Err(changed("FlagStatus")),
        };
        let (is_draft, verb) = (item.flag("IsDraft")?, item.tagged(LAST_VERB)?);
        let mut marks: Marks = categories.iter().map(|one| Mark::Label(clean_line(one))).collect();
        marks.extend(item.flag("IsRead")?.then_some(Mark::Read));
        marks.extend(is_flagged.then_some(Mark::Flagged));
        marks.extend(is_draft.then_some(Mark::Draft));
        marks.extend(matches!(verb, "102" | "103").then_some(Mark::Answered));
        marks.extend((verb == "104").then_some(Mark::Forwarded));
        // An id is too long for a cursor.
        let tie = format!("{:09x}{}", received.as_second().max(0), digest::short_hash(8, [id]));
        Ok(Self {
            locator: Locator {
                folder: FolderKey(item.id("ParentFolderId")?.into()),
                item: id.into(),
            },
            change_key: change_key.into(),
            received,
            position: Position { second: Position::second_of(Some(sent), received), tie },
            marks,
            categories,
            size: item.number("Size")?,
            has_attachments: item.flag("HasAttachments")?,
            edition: if is_draft { change_key } else { item.maybe_text("Subject")? }.into(),
        })
    }

    fn summary(&self, folder: &Folder, headers: Headers) -> Summary {
        Summary {
            locator: self.locator.clone(),
            folders: vec![folder.clone()],
            position: self.position.clone(),
            headers,
            marks: self.marks.clone(),
            size: self.size,
            has_attachments: self.has_attachments,
        }
    }
}

impl OutlookMail {
    /// What `take` makes of each message that is still at its locator.
    pub(crate) async fn fetch<T>(
        &self,
        (messages, at_once): (&[Locator], usize),
        shape: &Value,
        take: &(dyn Fn(Row, &Value) -> Result<T> + Sync),
    ) -> Result<Vec<Result<T>>> {
        let ids: Vec<_> = messages.iter().map(|message| message.item.as_str()).collect();
        let placed = |item: Value| {
            let row = Row::of(&item)?;
            Ok((row.locator.folder.clone(), take(row, &item)))
        };
        let all = self.outlook.items(Action::GetItem, (&ids, at_once), shape, &placed).await?;
        let there = |(one, message): (Result<(FolderKey, Result<T>)>, &Locator)| match one? {
            (folder, taken) if folder == message.folder => taken,
            _ => Err(Error::gone()),
        };
        Ok(all.into_iter().zip(messages).map(there).collect())
    }

    pub(crate) async fn rows(&self, messages: &[Locator]) -> Result<Vec<Result<Row>>> {
        self.fetch((messages, AT_ONCE), &row_shape(), &|row, _| Ok(row)).await
    }

    /// Reads an item that has a [`header_shape`]. One in a folder that Outlook hides is gone.
    pub(crate) fn summary(&self, folders: &[Folder], row: &Row, item: &Value) -> Result<Summary> {
        let (folder, headers) = (folder_of(row, folders)?, headers(item, row)?);
        let mut known = self.known.lock();
        if known.len() >= MOST_KNOWN {
            known.clear();
        }
        let (edition, size) = (row.edition.clone(), row.size);
        known.insert(row.locator.item.clone(), Known { edition, size, headers: headers.clone() });
        Ok(row.summary(folder, headers))
    }

    /// The summaries of rows that have just been listed, in no particular order.
    pub(crate) async fn complete(
        &self,
        folders: &[Folder],
        rows: Vec<Row>,
    ) -> Result<Vec<Result<Summary>>> {
        let (mut all, mut unknown) = (Vec::new(), Vec::new());
        for row in rows {
            match self.known.lock().get(&row.locator.item).filter(|k| k.edition == row.edition) {
                Some(known) => all.push(
                    folder_of(&row, folders)
                        .map(|folder| row.summary(folder, known.headers.clone())),
                ),
                None => unknown.push(row.locator),
            }
        }
        let take = |row, item: &Value| self.summary(folders, &row, item);
        all.extend(self.fetch((&unknown, AT_ONCE), &header_shape(""), &take).await?);
        Ok(all)
    }

    pub(crate) fn known_size(&self, message: &Locator) -> Option<u64> {
        Some(self.known.lock().get(&message.item)?.size)
    }
}

fn folder_of<'a>(row: &Row, folders: &'a [Folder]) -> Result<&'a Folder> {
    folders.iter().find(|folder| folder.key == row.locator.folder).ok_or_else(Error::gone)
}

/// Only mail that came from outside has its own header, and a draft's is not kept up to date.
fn headers(item: &Value, row: &Row) -> Result<Headers> {
    let own = mime::headers(item.tagged(TRANSPORT_HEADER)?.as_bytes());
    let is_draft = row.marks.contains(&Mark::Draft);
    if !own.from.address.is_empty() && !is_draft {
        return Ok(own);
    }
    for (key, twin) in TWINS {
        item.check_twin(key, &tag(twin, "String"))?;
    }
    let people = |key| item.maybe_list(key)?.iter().map(Shape::address).collect::<Result<_>>();
    let ids = mime::headers(&mime::header_of([
        ("Message-ID", item.maybe_text("InternetMessageId")?),
        ("References", item.tagged(REFERENCES)?),
        ("In-Reply-To", item.tagged(IN_REPLY_TO)?),
    ]));
    let from = match &item["From"] {
        Value::Null => Address::default(),
        from => from.object("Mailbox")?.address()?,
    };
    Ok(Headers {
        subject: clean_line(item.maybe_text("Subject")?),
        from,
        reply_to: people("ReplyTo")?,
        to: people("ToRecipients")?,
        cc: people("CcRecipients")?,
        bcc: people("BccRecipients")?,
        date: Some(own.date.map_or_else(|| item.time("DateTimeSent"), Ok)?),
        list_id: own.list_id,
        unsubscribe: own.unsubscribe,
        ..ids
    })
}
