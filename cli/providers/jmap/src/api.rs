//! Method calls and blobs, within the limits that the session states (RFC 8620, sections 3 and 6).

use std::sync::Arc;

use corr_core::route::{Login, Trust};
use corr_core::{Code, Error, Result, WriteError, WriteResult, limits};
use corr_transport::https::{Client, Origins, Request, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use crate::refusal::{Refusal, unusable};
use crate::session::{CORE, MAIL, SHARING, SUBMISSION, Session, not_jmap};
use crate::sharing::SHARE_WITH;

const SESSION_BYTES: usize = 4 << 20;
/// Holds, within an answer, the answer of the call that it implies (RFC 8621, section 7.5).
pub(crate) const IMPLIED: &str = "#implied";

/// A method's name and its arguments, without the account.
pub(crate) type Call = (&'static str, Value);
pub(crate) type Answer = Result<Value, Refusal>;

/// The `#ids` argument that takes the ids which the `Email/query` at `place` finds.
pub(crate) fn ids_from(place: usize) -> Value {
    json!({"resultOf": place.to_string(), "name": "Email/query", "path": "/ids"})
}

pub(crate) struct Api {
    client: Client,
    url: Url,
    session: Mutex<Option<Arc<Session>>>,
    fetching: tokio::sync::Mutex<()>,
}

impl Api {
    pub(crate) fn new(url: &Url, trust: Result<Trust>, login: Login) -> Self {
        let mut url = url.clone();
        if url.path() == "/" {
            url.set_path("/.well-known/jmap");
        }
        let client = Client::new(Origins::around(&url), trust, Some(login));
        Self { client, url, session: Mutex::default(), fetching: tokio::sync::Mutex::default() }
    }

    pub(crate) async fn session(&self) -> Result<Arc<Session>> {
        let _alone = self.fetching.lock().await;
        if let Some(known) = self.session.lock().clone() {
            return Ok(known);
        }
        let request = Request::get(self.url.clone()).header("accept", "application/json");
        let response = self.client.read(request.most_bytes(SESSION_BYTES)).await?;
        if matches!(response.status, 404 | 405) {
            return Err(not_jmap());
        }
        let session = Arc::new(Session::of(&response.success()?)?);
        Ok(self.session.lock().insert(session).clone())
    }

    pub(crate) async fn read<const N: usize>(&self, calls: [Call; N]) -> Result<[Answer; N]> {
        self.read_all(calls.into()).await?.try_into().map_err(|_| unanswered())
    }

    /// One request, unless the server takes too few calls in one.
    pub(crate) async fn read_all(&self, mut calls: Vec<Call>) -> Result<Vec<Answer>> {
        let session = self.session().await?;
        let at_once = if calls.len() <= session.calls_in_request { calls.len() } else { 1 };
        let mut answers: Vec<Answer> = Vec::new();
        for some in calls.chunks_mut(at_once) {
            if let [(_, Value::Object(arguments))] = some
                && let Some(reference) = arguments.remove("#ids")
            {
                let place = reference["resultOf"].as_str().and_then(|place| place.parse().ok());
                let query = place.and_then(|place: usize| answers.get(place)?.as_ref().ok());
                arguments.insert("ids".into(), query.map_or(json!([]), |q| q["ids"].clone()));
            }
            let request = request(&session, some)?;
            let _turn = session.requests.acquire().await;
            let response = self.accepted(self.client.read(request).await?)?;
            answers.extend(self.answers(&session, &response, some)?);
        }
        Ok(answers)
    }

    pub(crate) async fn read_one(&self, call: Call) -> Result<Value> {
        let [answer] = self.read([call]).await?;
        Ok(answer?)
    }

    /// One request, which is never repeated.
    pub(crate) async fn write<const N: usize>(&self, calls: [Call; N]) -> WriteResult<[Answer; N]> {
        Ok(self.write_and_look(calls, None).await?.0)
    }

    /// The same, with a read behind the calls if the server takes that many. A read that is left
    /// out or refused has no answer.
    pub(crate) async fn write_and_look<const N: usize>(
        &self,
        calls: [Call; N],
        look: Option<Call>,
    ) -> WriteResult<([Answer; N], Option<Value>)> {
        let session = self.session().await.map_err(WriteError::NotSent)?;
        let look = look.filter(|_| N < session.calls_in_request);
        let calls: Vec<_> = calls.into_iter().chain(look).collect();
        let request = request(&session, &calls).map_err(WriteError::NotSent)?;
        let _turn = session.requests.acquire().await;
        let response = self.accepted(self.client.write(request).await?);
        let answers = self.answers(&session, &response.map_err(WriteError::Rejected)?, &calls);
        let mut answers = answers.map_err(WriteError::Unknown)?;
        let seen = answers.split_off(N).pop().and_then(Result::ok);
        Ok((answers.try_into().map_err(|_| WriteError::Unknown(unanswered()))?, seen))
    }

    pub(crate) async fn write_one(&self, call: Call) -> WriteResult<Value> {
        let [answer] = self.write([call]).await?;
        answer.map_err(Refusal::of_write)
    }

    pub(crate) async fn download(&self, blob: &str) -> Result<Vec<u8>> {
        let url = self.session().await?.url("downloadUrl", blob)?;
        let response =
            self.client.read(Request::get(url).most_bytes(limits::MESSAGE_BYTES)).await?;
        if response.status == 404 {
            return Err(Error::gone());
        }
        Ok(response.success()?.body)
    }

    /// Rings at whatever the event source sends, its pings included, until it ends.
    pub(crate) async fn listen(&self, ring: corr_core::monitor::Ring<'_>) -> Result<()> {
        let Ok(url) = self.session().await?.url("eventSourceUrl", "") else {
            return std::future::pending().await;
        };
        let request = Request::get(url).header("accept", "text/event-stream");
        let request = request.stall(std::time::Duration::from_mins(6)).most_bytes(usize::MAX);
        // A server may say nothing until something changes.
        ring();
        let heard = |_: &[u8], _| {
            ring();
            Ok(())
        };
        self.client.download(request, heard).await?.success().map(drop)
    }

    /// Returns the blob's id. An upload changes no mailbox and expires, so it may be repeated.
    pub(crate) async fn upload(&self, raw: &[u8]) -> Result<Value> {
        let session = self.session().await?;
        within("message", raw.len(), session.upload_bytes)?;
        let request = Request::new("POST", session.url("uploadUrl", "")?);
        let _turn = session.uploads.acquire().await;
        let response = self.client.read(request.body("message/rfc822", raw)).await?;
        let blob = document(&self.accepted(response)?)["blobId"].clone();
        Some(blob).filter(Value::is_string).ok_or_else(|| unusable("the upload has no id"))
    }

    /// A refused request may mean that the session's URLs or limits have changed.
    fn accepted(&self, response: Response) -> Result<Response> {
        if response.is_success() {
            return Ok(response);
        }
        *self.session.lock() = None;
        let (refusal, problem) = (response.refusal(), document(&response));
        // Callers take "not found" for a message that is gone.
        let code = if refusal.code == Code::NotFound { Code::Provider } else { refusal.code };
        let detail = ["limit", "detail", "type"].iter().find_map(|name| problem[name].as_str());
        let detail = detail.map(|detail| format!(": {detail:.300}")).unwrap_or_default();
        Err(Error { hint: refusal.hint, ..Error::new(code, refusal.message + &detail) })
    }

    fn answers(
        &self,
        session: &Session,
        response: &Response,
        calls: &[Call],
    ) -> Result<Vec<Answer>> {
        let mut document = document(response);
        if document["sessionState"] != session.state {
            *self.session.lock() = None;
        }
        let all = document.get_mut("methodResponses").and_then(Value::as_array_mut);
        let all = all.ok_or_else(|| unusable("it is not a JMAP response"))?;
        let answer = |(place, (name, _)): (usize, &Call)| {
            let id = place.to_string();
            let mut own = all.iter_mut().filter(|one| one[2] == id);
            match own.next().and_then(Value::as_array_mut).map(Vec::as_mut_slice) {
                Some([kind, answer, _]) if kind == name && answer.is_object() => {
                    if let Some(implied) = own.next().and_then(|one| one.get_mut(1)) {
                        answer[IMPLIED] = implied.take();
                    }
                    Ok(Ok(answer.take()))
                }
                Some([kind, error, _]) if kind == "error" => Ok(Err(Refusal(error.take()))),
                _ => Err(unusable(format_args!("{name} went unanswered"))),
            }
        };
        calls.iter().enumerate().map(answer).collect()
    }
}

fn request(session: &Session, calls: &[Call]) -> Result<Request> {
    let sends =
        calls.iter().any(|(name, _)| matches!(*name, "Identity/get" | "EmailSubmission/set"));
    let shares = calls.iter().any(|(_, arguments)| {
        arguments["properties"].as_array().is_some_and(|all| all.iter().any(|it| it == SHARE_WITH))
    });
    let more = sends.then_some(SUBMISSION).into_iter().chain(shares.then_some(SHARING));
    let using: Vec<_> = [CORE, MAIL].into_iter().chain(more).collect();
    let invocation = |(place, (name, arguments)): (usize, &Call)| {
        let mut arguments = arguments.clone();
        arguments["accountId"] = session.account.as_str().into();
        json!([name, arguments, place.to_string()])
    };
    let calls: Value = calls.iter().enumerate().map(invocation).collect();
    let body = json!({"using": using, "methodCalls": calls}).to_string();
    within("request", body.len(), session.request_bytes)?;
    Ok(Request::new("POST", session.url("apiUrl", "")?).body("application/json", body))
}

fn document(response: &Response) -> Value {
    serde_json::from_slice(&response.body).unwrap_or_default()
}

fn within(what: &str, bytes: usize, most: usize) -> Result<()> {
    limits::check(&format!("bytes in one {what} for this server"), bytes, most)
}

fn unanswered() -> Error {
    unusable("a call went unanswered")
}

/// The next of the answers that [`Api::read_all`] gave.
pub(crate) fn next(answers: &mut impl Iterator<Item = Answer>) -> Result<Answer> {
    answers.next().ok_or_else(unanswered)
}

/// The objects in the answer to a `/get`.
pub(crate) fn list(mut answer: Value) -> Result<Vec<Value>> {
    match answer["list"].take() {
        Value::Array(objects) => Ok(objects),
        _ => Err(unusable("a list is missing")),
    }
}

/// The ids in the answer to a `/query` for `asked` ids from `position` on, and whether any follow.
pub(crate) fn window(answer: &Value, position: usize, asked: usize) -> Result<(Vec<String>, bool)> {
    let ids = answer["ids"].as_array().ok_or_else(|| unusable("a query has no ids"))?;
    let ids: Vec<_> = ids.iter().filter_map(Value::as_str).map(String::from).collect();
    if answer["position"].as_u64().is_some_and(|at| at != position as u64 && !ids.is_empty()) {
        return Err(unusable("a query starts at the wrong place"));
    }
    let goes_on = match answer["total"].as_u64() {
        Some(total) => ((position + ids.len()) as u64) < total,
        None => ids.len() as u64 >= answer["limit"].as_u64().unwrap_or(u64::MAX).min(asked as u64),
    };
    let goes_on = goes_on && !ids.is_empty();
    Ok((ids, goes_on))
}
