//! Moves and deletes messages.

use corr_core::WriteResult;
use corr_core::mail::ports::Moved;
use corr_core::mail::{FolderKey, Locator};
use corr_rest::outlook::{Action, Shape, is_gone, words};
use serde_json::{Value, json};

use super::{apply, settle};
use crate::OutlookMail;
use crate::row::Row;

/// A move ends a message's id just as a delete does, so a look cannot tell the two apart.
const INFERRED: &str = "Outlook's reply was lost. What is no longer in its folder counts as deleted, \
                        but another program may have moved it just then. A search would find it.";

/// The caller settles a lost reply, since only it can know a message under its new id.
pub(crate) async fn move_to(
    mail: &OutlookMail,
    messages: &[Locator],
    folder: &FolderKey,
) -> Vec<WriteResult<Moved>> {
    let to = words::target(&words::folder(&folder.0));
    let body =
        |rows: &[&Row]| json!({ "ItemIds": ids(rows), "ToFolderId": to, "ReturnNewItemIds": true });
    let moved = |outcome: Value| {
        let item = outcome.only("Items").and_then(|item| item.id("ItemId").map(String::from));
        let to = item.ok().map(|item| Locator { folder: folder.clone(), item });
        Moved { to, note: None, way_back: None }
    };
    let attempts = apply(mail, messages, Action::MoveItem, &body).await;
    attempts.into_iter().map(|(_, outcome)| outcome.map(moved)).collect()
}

/// Deleting unread mail would otherwise tell a sender who asked for a receipt.
pub(crate) async fn delete(
    mail: &OutlookMail,
    messages: &[Locator],
) -> Vec<WriteResult<Option<String>>> {
    let body = |rows: &[&Row]| json!({ "ItemIds": ids(rows), "DeleteType": "HardDelete", "SuppressReadReceipts": true });
    let mut attempts = apply(mail, messages, Action::DeleteItem, &body).await;
    settle(mail, messages, &mut attempts, &|now| now.as_ref().is_err_and(is_gone)).await;
    let note = |answer: Value| answer.is_null().then(|| INFERRED.to_owned());
    attempts.into_iter().map(|(_, outcome)| outcome.map(note)).collect()
}

fn ids(rows: &[&Row]) -> Value {
    rows.iter().map(|row| words::item(&row.locator.item)).collect()
}
