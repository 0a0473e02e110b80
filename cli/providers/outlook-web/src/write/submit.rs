//! Stores a draft or sends a message, each in one call, which leaves nothing half made.

use std::time::Duration;

use corr_core::mail::{Envelope, Folder, FolderKey, Locator, Role};
use corr_core::{Code, Error, WriteError, WriteResult};
use corr_formats::mime;
use corr_rest::mail::settled;
use corr_rest::outlook::words::{folder, target, typed, well_known};
use corr_rest::outlook::{Action, Shape};
use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::OutlookMail;
use crate::restriction::{RECEIVED, has_message_id};
use crate::watch::latest;

/// Exchange sends in the background, so the copy comes late. In milliseconds.
const LOOKS: [u64; 3] = [0, 250, 1000];

pub(crate) async fn add_draft(
    mail: &OutlookMail,
    drafts: &FolderKey,
    raw: &[u8],
) -> WriteResult<Locator> {
    let tree = mail.known_tree().await.map_err(WriteError::NotSent)?;
    if Folder::with_role(&tree.folders, Role::Drafts).is_none_or(|own| own.key != *drafts) {
        let cause = "Outlook Web stores only drafts, and files its own copy of sent mail";
        let hint = "Remove `save_sent` from the account's settings.";
        return Err(WriteError::NotSent(Error::new(Code::Unsupported, cause).hint(hint)));
    }
    let made = create(mail, raw, "SaveOnly", &folder(&drafts.0)).await.and_then(|outcome| {
        let item = outcome.only("Items").and_then(|item| item.id("ItemId").map(String::from));
        Ok(Locator { folder: drafts.clone(), item: item.map_err(WriteError::Unknown)? })
    });
    settled(made, find(mail, Role::Drafts, raw)).await
}

pub(crate) async fn submit(mail: &OutlookMail, envelope: &Envelope, raw: &[u8]) -> WriteResult<()> {
    // Exchange takes the recipients from the header, and removes Bcc from what it delivers.
    let raw = mime::with_bcc(envelope, raw);
    let sent = create(mail, &raw, "SendAndSaveCopy", &well_known("sentitems")).await;
    let copy = async {
        for pause in LOOKS {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            if find(mail, Role::Sent, &raw).await.is_some() {
                return Some(());
            }
        }
        None
    };
    settled(sent.map(drop), copy).await
}

async fn create(mail: &OutlookMail, raw: &[u8], how: &str, place: &Value) -> WriteResult<Value> {
    let content = json!({ "CharacterSet": "UTF-8", "Value": BASE64.encode(raw) });
    let message = json!({ "MimeContent": typed("MimeContentType", content), "IsRead": true });
    let body = json!({
        "Items": [typed("Message", message)],
        "MessageDisposition": how,
        "SavedItemFolderId": target(place),
    });
    mail.outlook.write_one(&mail.outlook.call(Action::CreateItem, body)).await
}

/// The message in a folder that has this one's Message-ID.
async fn find(mail: &OutlookMail, role: Role, raw: &[u8]) -> Option<Locator> {
    let (id, tree) = (mime::headers(raw).message_id?, mail.known_tree().await.ok()?);
    let folder = &Folder::with_role(&tree.folders, role)?.key;
    Some(latest(mail, folder, &[has_message_id(&id)], RECEIVED, 1).await.ok()?.pop()?.locator)
}
