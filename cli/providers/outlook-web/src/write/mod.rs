//! Everything that changes the mailbox. No call here is made twice unless the server refused it.

mod folders;
mod marks;
mod messages;
mod submit;

use corr_core::mail::Locator;
use corr_core::{WriteError, WriteResult};
use corr_rest::outlook::Action;
use serde_json::Value;

pub(crate) use self::folders::{create_folder, remove_empty_folder, rename_folder};
pub(crate) use self::marks::mark;
pub(crate) use self::messages::{delete, move_to};
pub(crate) use self::submit::{add_draft, submit};
use crate::OutlookMail;
use crate::row::{AT_ONCE, Row};

/// A message as it was just before a write, and the server's word on that.
type Attempt = (Option<Row>, WriteResult<Value>);

/// Looks at the messages, and makes a call with the `body` for those that are at their locators.
async fn apply(
    mail: &OutlookMail,
    messages: &[Locator],
    action: Action,
    body: &(dyn Fn(&[&Row]) -> Value + Sync),
) -> Vec<Attempt> {
    let mut attempts = Vec::with_capacity(messages.len());
    for some in messages.chunks(AT_ONCE) {
        let rows = match mail.rows(some).await {
            Ok(rows) => rows,
            Err(error) => {
                attempts
                    .extend(some.iter().map(|_| (None, Err(WriteError::NotSent(error.clone())))));
                continue;
            }
        };
        let there: Vec<_> = rows.iter().flatten().collect();
        let mut outcomes = Vec::new().into_iter();
        if !there.is_empty() {
            let call = mail.outlook.call(action, body(&there));
            outcomes = mail.outlook.write(&call, there.len()).await.into_iter();
        }
        attempts.extend(rows.into_iter().map(|row| match row {
            Ok(row) => (Some(row), outcomes.next().expect("each row has an outcome")),
            Err(error) => (None, Err(WriteError::Rejected(error))),
        }));
    }
    attempts
}

/// Turns each outcome in doubt into a success, with null for the answer, where a new look at its
/// message `shows` one.
async fn settle(
    mail: &OutlookMail,
    messages: &[Locator],
    attempts: &mut [Attempt],
    shows: &(dyn Fn(&corr_core::Result<Row>) -> bool + Sync),
) {
    let all = messages.iter().cloned().zip(attempts);
    let (places, lost): (Vec<_>, Vec<_>) =
        all.filter(|(_, attempt)| matches!(attempt.1, Err(WriteError::Unknown(_)))).unzip();
    for (attempt, now) in lost.into_iter().zip(mail.rows(&places).await.unwrap_or_default()) {
        if shows(&now) {
            attempt.1 = Ok(Value::Null);
        }
    }
}
