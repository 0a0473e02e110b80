//! Reads messages by their locators.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use corr_core::mail::{Attachment, Content, File, FolderKey, Locator, Summary};
use corr_core::{Error, Result, limits};
use futures_util::future::{OptionFuture, join_all, try_join};
use serde_json::{Value, json};

use crate::Jmap;
use crate::api::{self, Call};
use crate::email::{self, Email};
use crate::mailboxes::Mailboxes;
use crate::refusal::unusable;

/// How much of a text comes with its message. A longer one is downloaded.
const VALUE_BYTES: usize = 512 << 10;
/// With two texts each, their answer stays within the transport's limit.
const CONTENTS_AT_ONCE: usize = 50;

/// An `Email/get` of these ids.
pub(crate) fn get<'a>(mut arguments: Value, ids: impl IntoIterator<Item = &'a str>) -> Call {
    arguments["ids"] = BTreeSet::from_iter(ids).into_iter().collect();
    ("Email/get", arguments)
}

/// The message, if it is still at its locator.
pub(crate) fn at<'a>(emails: &'a HashMap<String, Email>, message: &Locator) -> Result<&'a Email> {
    emails.get(&message.item).filter(|email| email.is_in(&message.folder)).ok_or_else(Error::gone)
}

pub(crate) async fn summaries(jmap: &Jmap, messages: &[Locator]) -> Result<Vec<Result<Summary>>> {
    let mut summaries = Vec::new();
    for some in messages.chunks(rows_at_once(jmap).await?) {
        let emails = fetch(jmap, email::row(None), some).await?;
        let mailboxes = mailboxes_of(jmap, some).await?;
        summaries
            .extend(some.iter().map(|one| summary(&mailboxes, at(&emails, one)?, &one.folder)));
    }
    Ok(summaries)
}

pub(crate) async fn contents(jmap: &Jmap, messages: &[Locator]) -> Result<Vec<Result<Content>>> {
    let mut arguments = email::row(Some("bodyValues"));
    arguments["fetchTextBodyValues"] = true.into();
    arguments["fetchHTMLBodyValues"] = true.into();
    arguments["maxBodyValueBytes"] = VALUE_BYTES.into();
    let mut contents = Vec::new();
    for some in messages.chunks(rows_at_once(jmap).await?.min(CONTENTS_AT_ONCE)) {
        let emails = fetch(jmap, arguments.clone(), some).await?;
        let mailboxes = mailboxes_of(jmap, some).await?;
        let each = some.iter().map(async |one| {
            let email = at(&emails, one)?;
            content(jmap, email, summary(&mailboxes, email, &one.folder)?).await
        });
        contents.extend(join_all(each.collect::<Vec<_>>()).await);
    }
    Ok(contents)
}

async fn content(jmap: &Jmap, email: &Email, summary: Summary) -> Result<Content> {
    let root = email.structure(&|described| converted(email, described).is_some())?;
    let (mut bodies, mut left) = (HashMap::new(), limits::MESSAGE_BYTES);
    for section in root.text_sections() {
        let Some(described) = email.leaf(section) else { continue };
        let body = match converted(email, described) {
            Some(text) => Cow::from(text.as_bytes()),
            None => download(jmap, described).await?.into(),
        };
        limits::check("bytes of text in the message", body.len(), left)?;
        left -= body.len();
        bodies.insert(section, body);
    }
    let body = |section: &str| bodies.get(section).map(|body| &**body);
    Ok(Content { summary, text: root.text(body), attachments: root.attachments(body) })
}

/// A text as the server decoded it, unless that shows signs of a mislabelled character set. Those
/// are read from their bytes, as on any other provider.
fn converted<'a>(email: &'a Email, described: &Value) -> Option<&'a str> {
    let body = &email.0["bodyValues"][described["partId"].as_str()?];
    let is_sound = body["isEncodingProblem"] != true && body["isTruncated"] != true;
    let is_garbled = |text: &&str| text.contains(|c| matches!(c, '\u{80}'..='\u{9f}' | '\u{fffd}'));
    body["value"].as_str().filter(|text| is_sound && !is_garbled(text))
}

/// A blob that is known is downloaded while the server confirms where the message is.
pub(crate) async fn raw(jmap: &Jmap, message: &Locator) -> Result<Vec<u8>> {
    let known = jmap.recent.blob_of(&message.item);
    let early = OptionFuture::from(known.as_ref().map(|blob| download(jmap, blob)));
    let look = async {
        let emails = fetch(jmap, email::only("id mailboxIds blobId size"), [message]).await?;
        at(&emails, message).map(|email| email.0.clone())
    };
    let (email, early) = try_join(look, async { Ok(early.await) }).await?;
    match early.zip(known.as_ref()) {
        Some((bytes, known)) if known["blobId"] == email["blobId"] => bytes,
        _ => download(jmap, &email).await,
    }
}

pub(crate) async fn attachment(jmap: &Jmap, message: &Locator, part: &str) -> Result<File> {
    let emails = fetch(jmap, email::row(None), [message]).await?;
    let email = at(&emails, message)?;
    let root = email.structure(&|_| false)?;
    let (found, described) =
        root.find(part).zip(email.leaf(part)).ok_or_else(Attachment::missing)?;
    Ok(File { bytes: download(jmap, described).await?, ..found.file(&[]) })
}

/// By arrival, which a move keeps. A moved message is found by its id instead.
pub(crate) async fn last_added(
    jmap: &Jmap,
    folder: &FolderKey,
    count: usize,
) -> Result<Vec<Summary>> {
    let (mut latest, mut goes_on) = (Vec::new(), true);
    while goes_on && latest.len() < count {
        let (position, limit) = (latest.len(), count - latest.len());
        let query = json!({
            "filter": {"inMailbox": folder.0},
            "sort": [{"property": "receivedAt", "isAscending": false}],
            "position": position,
            "limit": limit,
        });
        let ids;
        (ids, goes_on) =
            api::window(&jmap.api.read_one(("Email/query", query)).await?, position, limit)?;
        latest.extend(ids.into_iter().map(|item| Locator { folder: folder.clone(), item }));
    }
    // The only way for one to fail is to be gone.
    Ok(summaries(jmap, &latest).await?.into_iter().flatten().collect())
}

pub(crate) async fn rows_at_once(jmap: &Jmap) -> Result<usize> {
    Ok(jmap.api.session().await?.objects_in_get.min(limits::PAGE_ITEMS + 24))
}

async fn fetch<'a>(
    jmap: &Jmap,
    arguments: Value,
    messages: impl IntoIterator<Item = &'a Locator>,
) -> Result<HashMap<String, Email>> {
    let call = get(arguments, messages.into_iter().map(|message| message.item.as_str()));
    let emails = Email::all(jmap.api.read_one(call).await?)?;
    for email in emails.values() {
        jmap.recent.note_blob(&email.0);
        if emails.len() == 1 {
            jmap.recent.hold(email.id());
        }
    }
    Ok(emails)
}

async fn mailboxes_of(jmap: &Jmap, messages: &[Locator]) -> Result<Arc<Mailboxes>> {
    let known = jmap.known_mailboxes().await?;
    if messages.iter().all(|message| known.get(&message.folder).is_some()) {
        return Ok(known);
    }
    jmap.current_mailboxes().await
}

fn summary(mailboxes: &Mailboxes, email: &Email, folder: &FolderKey) -> Result<Summary> {
    email.summary(mailboxes.get(folder).into_iter().cloned().collect())
}

/// The blob of a message or a part.
async fn download(jmap: &Jmap, described: &Value) -> Result<Vec<u8>> {
    let size = described["size"].as_u64().map(|size| size.try_into().unwrap_or(usize::MAX));
    limits::check("bytes to download", size.unwrap_or(0), limits::MESSAGE_BYTES)?;
    if size == Some(0) && described.get("partId").is_some() {
        return Ok(Vec::new());
    }
    let blob = described["blobId"].as_str().ok_or_else(|| unusable("a part has no blob"))?;
    jmap.api.download(blob).await
}
