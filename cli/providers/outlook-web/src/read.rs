//! Reads messages by their locators.
//!
//! A small message is read from its bytes, as on any other provider. Of a large one only the body
//! and the list of files are fetched.

use std::slice::from_ref;

use corr_core::mail::{Attachment, Content, File, Locator, Summary};
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result, digest};
use corr_formats::mime::{Description, Layout, Part};
use corr_rest::outlook::words::typed;
use corr_rest::outlook::{Action, Shape, changed};
use futures_util::future::try_join;
use serde_json::{Value, json};

use crate::OutlookMail;
use crate::row::{AT_ONCE, header_shape, row_shape};

const SMALL_BYTES: u64 = 512 << 10;
const BODIES_AT_ONCE: usize = 25;
/// Starts the part of a large message, which is otherwise a section number.
const LISTED: &str = "w";

pub(crate) async fn summaries(
    mail: &OutlookMail,
    messages: &[Locator],
) -> Result<Vec<Result<Summary>>> {
    let tree = mail.tree_for(messages).await?;
    let take = |row, item: &Value| mail.summary(&tree.folders, &row, item);
    mail.fetch((messages, AT_ONCE), &header_shape(""), &take).await
}

pub(crate) async fn contents(
    mail: &OutlookMail,
    messages: &[Locator],
) -> Result<Vec<Result<Content>>> {
    let tree = mail.tree_for(messages).await?;
    // Sizes say what to ask for, and a list has usually shown them.
    let sizes: Vec<_> = match messages.iter().map(|one| mail.known_size(one)).collect() {
        Some(sizes) => sizes,
        None => (mail.rows(messages).await?.iter())
            .map(|row| row.as_ref().map_or(u64::MAX, |row| row.size))
            .collect(),
    };
    let of_kind = |is_small: bool| {
        let (tree, sizes) = (&tree, &sizes);
        async move {
            let all = messages.iter().zip(sizes);
            let some = all.filter(|(_, size)| (**size <= SMALL_BYTES) == is_small);
            let some: Vec<_> = some.map(|(message, _)| message.clone()).collect();
            let shape = if is_small { with_bytes(header_shape("")) } else { body_shape() };
            let take = |row, item: &Value| {
                let summary = mail.summary(&tree.folders, &row, item)?;
                if is_small { from_bytes(summary, item) } else { from_body(summary, item) }
            };
            mail.fetch((&some, BODIES_AT_ONCE), &shape, &take).await.map(Vec::into_iter)
        }
    };
    let (mut small, mut large) = try_join(of_kind(true), of_kind(false)).await?;
    let next = |size: &u64| if *size <= SMALL_BYTES { small.next() } else { large.next() };
    Ok(sizes.iter().filter_map(next).collect())
}

pub(crate) async fn raw(mail: &OutlookMail, message: &Locator) -> Result<Vec<u8>> {
    let shape = with_bytes(row_shape());
    mail.fetch((from_ref(message), 1), &shape, &|_, item| bytes(item)).await?.remove(0)
}

pub(crate) async fn attachment(mail: &OutlookMail, message: &Locator, part: &str) -> Result<File> {
    if !part.starts_with(LISTED) {
        let raw = raw(mail, message).await?;
        let layout = Layout::of(&raw)?;
        let (found, body) = (layout.root().find(part), layout.body(part));
        return Ok(found.ok_or_else(Attachment::missing)?.file(body.unwrap_or_default()));
    }
    let shape = header_shape("item:Attachments");
    let all =
        mail.fetch((from_ref(message), 1), &shape, &|_, item| files(item)).await?.remove(0)?;
    let found = all.into_iter().find(|(_, file)| file.part == part);
    let (id, Attachment { name, media_type, .. }) = found.ok_or_else(Attachment::missing)?;
    let body = json!({
        "AttachmentShape": with_bytes(typed("AttachmentResponseShape", json!({}))),
        "AttachmentIds": [typed("RequestAttachmentId", json!({ "Id": id }))],
    });
    let answer = mail.outlook.read_one(&mail.outlook.call(Action::GetAttachment, body)).await?;
    let file = answer.only("Attachments")?;
    let bytes = match file.kind()? {
        "FileAttachment" => file.bytes("Content")?,
        "ItemAttachment" => bytes(file.object("Item")?)?,
        "ReferenceAttachment" => {
            let cause = "the attachment is a link to a file in the cloud";
            return Err(Error::new(Code::Unsupported, cause).hint("Open the message in Outlook."));
        }
        _ => return Err(changed("Attachments")),
    };
    Ok(File { name, media_type, bytes, ..File::default() })
}

fn with_bytes(mut shape: Value) -> Value {
    shape["IncludeMimeContent"] = true.into();
    shape
}

fn body_shape() -> Value {
    let mut shape = header_shape("item:Body item:Attachments");
    shape["BodyType"] = "Best".into();
    shape
}

fn bytes(item: &Value) -> Result<Vec<u8>> {
    item.object("MimeContent")?.bytes("Value")
}

fn from_bytes(summary: Summary, item: &Value) -> Result<Content> {
    let raw = bytes(item)?;
    let layout = Layout::of(&raw)?;
    let body = |section: &str| layout.body(section);
    Ok(Content {
        summary,
        text: layout.root().text(body),
        attachments: layout.root().attachments(body),
    })
}

fn from_body(summary: Summary, item: &Value) -> Result<Content> {
    let body = item.object("Body")?;
    let media_type = match body.text("BodyType")? {
        "HTML" => "text/html".into(),
        "Text" => "text/plain".into(),
        _ => return Err(changed("BodyType")),
    };
    let (parameters, value) = (vec![("charset".into(), "utf-8".into())], body.text("Value")?);
    let part = Part::described(Description { media_type, parameters, ..Description::default() });
    let attachments = files(item)?.into_iter().map(|(_, file)| file).collect();
    Ok(Content { summary, text: part.text(|_| Some(value.as_bytes())), attachments })
}

/// Each with the server's id. That changes when the message moves, so the part is made of what stays.
fn files(item: &Value) -> Result<Vec<(String, Attachment)>> {
    let has_some = item.flag("HasAttachments")?;
    let all = if has_some { item.list("Attachments") } else { item.maybe_list("Attachments") }?;
    let listed = |(place, file): (usize, &Value)| {
        let (mut name, size) = (clean_line(file.maybe_text("Name")?), file.number("Size")?);
        let stated = file.maybe_text("ContentType")?.split(';').next().filter(|t| t.contains('/'));
        let mut media_type = stated.unwrap_or("application/octet-stream");
        if file.kind()? == "ItemAttachment" {
            (name, media_type) = (name + ".eml", "message/rfc822");
        }
        let part = digest::short_hash(8, [&place.to_string(), &name]);
        let (part, media_type) = (format!("{LISTED}{part}"), clean_line(media_type).to_lowercase());
        Ok((file.id("AttachmentId")?.into(), Attachment { part, name, media_type, size }))
    };
    all.iter().enumerate().map(listed).collect()
}
