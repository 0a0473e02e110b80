//! Outlook Web's own interface: Exchange Web Services, spelled in JSON.
//!
//! Microsoft documents the meaning of its fields, as those of EWS, but not the spelling. So nothing
//! is asked beyond [`Action`], and every answer is read through [`Shape`].

mod folders;
mod shape;
pub mod words;

use corr_core::route::Login;
use corr_core::{Code, Error, Result, WriteError, WriteResult, digest, limits};
use data_encoding::HEXLOWER;
use futures_util::future::try_join_all;
use serde_json::{Value, json};
use url::Url;

pub use self::folders::{Listed, readers};
pub use self::shape::{Shape, changed};
use self::words::typed;
use crate::answer::refusal;
use crate::{Answer, Api, Call, Complaint, Dialect, Trouble, text};

pub const VENDOR: &str = "Outlook Web";

static DIALECT: Dialect = Dialect {
    vendor: VENDOR,
    complaint,
    headers: &[("x-requested-with", "XMLHttpRequest")],
    next_page: |_, _| None,
    at_once: 6,
};

/// Exchange may have carried out what failed with one of these.
const IN_DOUBT: [&str; 6] = [
    "ErrorInternalServerError",
    "ErrorInternalServerTransientError",
    "ErrorTimeoutExpired",
    "ErrorConnectionFailed",
    "ErrorMailboxStoreUnavailable",
    "ErrorMailboxFailover",
];

/// All that is ever asked. A variant's name is the action's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    FindFolder,
    GetFolder,
    CreateFolder,
    UpdateFolder,
    MoveFolder,
    DeleteFolder,
    FindItem,
    GetItem,
    GetAttachment,
    CreateItem,
    UpdateItem,
    MoveItem,
    DeleteItem,
    GetCalendarView,
    GetCalendarEvent,
    CreateCalendarEvent,
    GetUserAvailabilityInternal,
}

/// One account. It connects when first used, and only to its origin.
pub struct Outlook {
    pub api: Api,
}

impl Outlook {
    pub fn new(origin: &Url, login: Login) -> Self {
        let base = format!("{}/owa/service.svc", origin.origin().ascii_serialization());
        Self { api: Api::new(&DIALECT, &base, login) }
    }

    /// A call whose times are in UTC.
    pub fn call(&self, action: Action, body: Value) -> Call {
        self.call_in("UTC", action, body)
    }

    /// `zone` is a Windows name. A new event takes it for its own.
    pub fn call_in(&self, zone: &str, action: Action, body: Value) -> Call {
        let name = format!("{action:?}");
        let (envelope, request, version) = match action {
            Action::CreateCalendarEvent => ("CreateItem", "CreateItem", "V2017_08_18"),
            Action::GetCalendarView => (&*name, &*name, "V2017_08_18"),
            Action::GetUserAvailabilityInternal => (&*name, "GetUserAvailability", "Exchange2013"),
            _ => (&*name, &*name, "Exchange2013"),
        };
        let zone = typed("TimeZoneDefinitionType", json!({ "Id": zone }));
        let context = typed("TimeZoneContext", json!({ "TimeZoneDefinition": zone }));
        let header = json!({ "RequestServerVersion": version, "TimeZoneContext": context });
        let parts = json!({
            "Header": typed("JsonRequestHeaders", header),
            "Body": typed(&format!("{request}Request"), body),
        });
        let mut whole = typed(&format!("{envelope}JsonRequest"), parts);
        if action == Action::GetUserAvailabilityInternal {
            whole = json!({ "request": whole });
        }
        (self.api.call("POST", &[]).query("action", &name))
            .header("x-owa-actionname", format!("{name}Action"))
            .header("action", name)
            .header("client-request-id", request_id())
            .json(&whole)
            .most_bytes(limits::MESSAGE_BYTES)
    }

    /// The body of the answer to an action that has no list of outcomes.
    pub async fn body(&self, call: &Call) -> Result<Value> {
        body(&self.api.read(call).await?).map_err(WriteError::cause)
    }

    /// The outcome for each of the `count` things that the call names, in their order.
    pub async fn read(&self, call: &Call, count: usize) -> Result<Vec<Result<Value>>> {
        let all = outcomes(&self.api.read(call).await?, count).map_err(WriteError::cause)?;
        Ok(all.into_iter().map(|one| one.map_err(WriteError::cause)).collect())
    }

    pub async fn read_one(&self, call: &Call) -> Result<Value> {
        self.read(call, 1).await?.remove(0)
    }

    /// Like [`Self::read`], for a call that is never made twice.
    pub async fn write(&self, call: &Call, count: usize) -> Vec<WriteResult<Value>> {
        let all = self.api.write(call).await.and_then(|answer| outcomes(&answer, count));
        all.unwrap_or_else(|failure| vec![Err(failure); count])
    }

    pub async fn write_one(&self, call: &Call) -> WriteResult<Value> {
        self.write(call, 1).await.remove(0)
    }

    /// What `take` makes of each item, of which one call asks for `at_once`. `action` is `GetItem`
    /// or `GetCalendarEvent`.
    pub async fn items<T>(
        &self,
        action: Action,
        (ids, at_once): (&[&str], usize),
        shape: &Value,
        take: &(dyn Fn(Value) -> Result<T> + Sync),
    ) -> Result<Vec<Result<T>>> {
        let list = if action == Action::GetItem { "ItemIds" } else { "EventIds" };
        let some = |ids| async move {
            let ids: &[&str] = ids;
            let named: Vec<_> = ids.iter().map(|id| words::item(id)).collect();
            let call = self.call(action, json!({ "ItemShape": shape, list: named }));
            let item = |(outcome, id): (Result<Value>, &&str)| {
                let item = outcome?.only("Items")?;
                if item.id("ItemId")? == *id { take(item) } else { Err(changed("ItemId")) }
            };
            let outcomes = self.read(&call, ids.len()).await?;
            Ok::<Vec<_>, Error>(outcomes.into_iter().zip(ids).map(item).collect())
        };
        let asked: Vec<_> = ids.chunks(at_once).map(some).collect();
        Ok(try_join_all(asked).await?.into_iter().flatten().collect())
    }
}

/// The `count` outcomes in an answer. One that cannot be read may have taken effect.
pub fn outcomes(answer: &Answer, count: usize) -> WriteResult<Vec<WriteResult<Value>>> {
    match body(answer)?.pointer_mut("/ResponseMessages/Items").map(Value::take) {
        Some(Value::Array(all)) if all.len() == count => Ok(all.into_iter().map(outcome).collect()),
        _ => Err(WriteError::Unknown(changed("ResponseMessages"))),
    }
}

/// A failure comes with status 200 too.
pub fn outcome(message: Value) -> WriteResult<Value> {
    let [class, code] = ["ResponseClass", "ResponseCode"].map(|key| text(&message[key]));
    match (class, code) {
        ("Success", "NoError") => Ok(message),
        ("Error", _) | (_, "ErrorBatchProcessingStopped") if code.starts_with("Error") => {
            let kind =
                if IN_DOUBT.contains(&code) { WriteError::Unknown } else { WriteError::Rejected };
            Err(kind(failure(&said(&message))))
        }
        _ => Err(WriteError::Unknown(changed("ResponseClass"))),
    }
}

fn body(answer: &Answer) -> WriteResult<Value> {
    // This status is about the service's address, and must not read as an item that is gone.
    if matches!(answer.status, 404 | 410) {
        return Err(WriteError::Rejected(changed("service.svc")));
    }
    let body = answer.written::<Value>()?.get_mut("Body").map(Value::take);
    match body.filter(Value::is_object) {
        None => Err(WriteError::Unknown(changed("Body"))),
        Some(body) if body["ResponseClass"].is_null() => Ok(body),
        Some(body) => outcome(body),
    }
}

fn complaint(whole: &Value) -> Complaint {
    said(&whole["Body"])
}

fn said(message: &Value) -> Complaint {
    let reason = text(&message["ResponseCode"]).to_owned();
    let words = message["MessageText"].as_str().unwrap_or(text(&message["FaultMessage"])).into();
    let trouble = (reason == "ErrorServerBusy").then_some(Trouble::Throttled);
    Complaint { reason, words, trouble }
}

/// The error that Graph's status for the same failure would give.
fn failure(complaint: &Complaint) -> Error {
    let status = match &*complaint.reason {
        "ErrorItemNotFound" | "ErrorCalendarOccurrenceIsDeletedFromRecurrence" => {
            return Error::gone();
        }
        "ErrorFolderNotFound" | "ErrorToFolderNotFound" | "ErrorParentFolderNotFound" => {
            return corr_core::mail::Folder::gone();
        }
        "ErrorIrresolvableConflict" | "ErrorStaleObject" | "ErrorFolderExists" => 409,
        "ErrorQuotaExceeded" | "ErrorMessageSizeExceeded" => 413,
        "ErrorAccessDenied" | "ErrorSendAsDenied" => 403,
        reason if IN_DOUBT.contains(&reason) => 500,
        _ => 400,
    };
    let error = refusal(VENDOR, "", status, complaint);
    let message = error.message.replacen(&status.to_string(), &complaint.reason, 1);
    Error { hint: error.hint, ..Error::new(error.code, message) }
}

/// Whether the error says that an item or a folder is not there.
pub fn is_gone(error: &Error) -> bool {
    error.code == Code::NotFound
}

fn request_id() -> String {
    let hex = HEXLOWER.encode(digest::random(16).as_bytes());
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
