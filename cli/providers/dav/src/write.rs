//! Writes. Each is conditional, none is repeated, and a lost reply is settled by looking.

use std::collections::HashSet;
use std::sync::Arc;

use corr_core::WriteError::{NotSent, Rejected, Unknown};
use corr_core::collection::{Collection, CollectionKey, Kind};
use corr_core::{Code, Error, WriteError, WriteResult, digest};
use corr_objects::{Object, Shelf};
use corr_transport::https::{Request, Response};
use quick_xml::escape::escape;
use url::Url;

use crate::catalog::Place;
use crate::fetch::{REPRESENTATION, revision, strong_etag};
use crate::multistatus::{Multistatus, refusal, request};
use crate::{Dav, href};

impl Dav {
    /// Replaces `old`, or else makes a new object.
    pub(crate) async fn put(
        &self,
        kind: Kind,
        place: &Place,
        item: &str,
        old: Option<&Object>,
        bytes: Vec<u8>,
    ) -> WriteResult<Arc<Object>> {
        Object::check_size(&bytes)?;
        let request = match old {
            Some(old) => conditional("PUT", kind, place, old)?,
            None => Request::new("PUT", member(kind, place, item)?).header("if-none-match", "*"),
        };
        let request = request.header("prefer", REPRESENTATION);
        let request = request.body(self.service.media_type(), bytes.clone());
        let response = match self.change(request, &[place]).await {
            Ok(response) if is_done(&response) => response,
            Ok(response) if old.is_some() => {
                return Err(self.rejection(kind, place, item, &response).await);
            }
            Ok(response) => return Err(Rejected(not_added(kind, &response))),
            Err(Unknown(error)) => {
                let now = self.fetch_one(kind, place, item).await.ok();
                let ours = now.filter(|now| match old {
                    Some(old) => shows_edit(old, &bytes, now),
                    None => shows_addition(&bytes, now),
                });
                return ours.ok_or(Unknown(error));
            }
            Err(other) => return Err(other),
        };
        // sabre/dav tidies an object and then gives no ETag (RFC 4791, section 5.3.4), and Radicale
        // tidies it and gives one all the same. A later ETag than ours is someone else's edit.
        let written = strong_etag(&response);
        Ok(match self.left_by(kind, place, item, &response).await {
            Ok(now) if written.0.is_empty() || now.revision == written => now,
            _ => Arc::new(Object::new(item.to_owned(), written, bytes)),
        })
    }

    pub(crate) async fn delete(&self, kind: Kind, place: &Place, old: &Object) -> WriteResult<()> {
        match self.change(conditional("DELETE", kind, place, old)?, &[place]).await {
            Ok(response) if is_done(&response) => Ok(()),
            // Radicale confirms with a multistatus, with which others report a failure.
            Ok(response) if response.status == 207 => {
                let is_gone = confirms(&response) || self.is_gone(kind, place, &old.item).await;
                if is_gone { Ok(()) } else { Err(Unknown(response.refusal())) }
            }
            Ok(response) => Err(self.rejection(kind, place, &old.item, &response).await),
            Err(Unknown(_)) if self.is_gone(kind, place, &old.item).await => Ok(()),
            Err(other) => Err(other),
        }
    }

    pub(crate) async fn move_to(
        &self,
        kind: Kind,
        from: &Place,
        old: &Object,
        to: &Place,
    ) -> WriteResult<Arc<Object>> {
        // Radicale ignores `If-Match` on a MOVE (RFC 4918, section 10.4.1).
        let now = self.fetch_one(kind, from, &old.item).await.map_err(NotSent)?;
        if now.revision != old.revision {
            return Err(Rejected(kind.changed()));
        }
        if from.url == to.url {
            return Ok(now);
        }
        let mut destination = member(kind, to, &old.item)?;
        // Radicale 3.1 does not decode the Destination (RFC 4918, section 10.3), so it refuses a
        // user's `%40` and renames an object that has any other escape.
        if self.site().await.map_err(NotSent)?.is_radicale {
            destination.set_path(href::canonical(&destination).trim_end_matches('/'));
            if destination.path().contains('%') {
                return self.copy_and_delete(kind, from, &now, to).await;
            }
        }
        let request = conditional("MOVE", kind, from, old)?.header("overwrite", "F");
        let request = request.header("destination", destination).header("prefer", REPRESENTATION);
        match self.change(request, &[from, to]).await {
            Ok(response) if is_done(&response) => {
                let unread = Object::new(old.item.clone(), revision(None), now.bytes.clone());
                Ok(self.left_by(kind, to, &old.item, &response).await.unwrap_or(Arc::new(unread)))
            }
            // On a server that schedules, a copy would invite the guests and a removal cancel.
            Ok(response)
                if matches!(response.status, 403 | 405 | 501)
                    && !self.schedules().await.map_err(Rejected)? =>
            {
                self.copy_and_delete(kind, from, &now, to).await
            }
            Ok(response) if response.status == 412 && !self.is_gone(kind, to, &old.item).await => {
                Err(Rejected(not_added(kind, &response)))
            }
            Ok(response) => Err(self.rejection(kind, from, &old.item, &response).await),
            Err(Unknown(error)) if self.is_gone(kind, from, &old.item).await => {
                self.fetch_one(kind, to, &old.item).await.or(Err(Unknown(error)))
            }
            Err(other) => Err(other),
        }
    }

    async fn copy_and_delete(
        &self,
        kind: Kind,
        from: &Place,
        old: &Object,
        to: &Place,
    ) -> WriteResult<Arc<Object>> {
        let copy = self.put(kind, to, &old.item, None, old.bytes.clone()).await?;
        match self.delete(kind, from, old).await {
            Ok(()) => Ok(copy),
            Err(NotSent(error) | Rejected(error)) if self.delete(kind, to, &copy).await.is_ok() => {
                Err(Rejected(error))
            }
            Err(failure) => {
                let hint = format!("It may now be in both {}s.", kind.collection());
                Err(Unknown(Error::from(failure).hint(hint)))
            }
        }
    }

    pub(crate) async fn make_collection(&self, kind: Kind, name: &str) -> WriteResult<Collection> {
        let site = self.site().await.map_err(NotSent)?;
        let home = site.roots.first().filter(|_| !site.is_one_collection);
        let Some(url) = home.and_then(|home| href::member(home, &digest::random(20))) else {
            let error =
                Error::new(Code::Unsupported, "the account's URL is that of one collection");
            return Err(NotSent(error.hint("Give the account the server's URL instead.")));
        };
        let url = href::as_folder(url);
        let (method, root, own) = if kind == Kind::Contact {
            let types = "<D:resourcetype><D:collection/><A:addressbook/></D:resourcetype>";
            ("MKCOL", "D:mkcol", types.to_owned())
        } else {
            let (set, component) = ("C:supported-calendar-component-set", Object::component(kind));
            (
                "MKCALENDAR",
                "C:mkcalendar",
                format!(r#"<{set}><C:comp name="{component}"/></{set}>"#),
            )
        };
        let name = format!("<D:displayname>{}</D:displayname>", escape(name));
        let content = format!("<D:set><D:prop>{name}{own}</D:prop></D:set>");
        match self.client.write(request(method, &url, root, &content)).await {
            Ok(response) if !is_done(&response) => Err(Rejected(refusal(&response))),
            Ok(_) | Err(Unknown(_)) => {
                let made = self.place(kind, &CollectionKey(href::canonical(&url))).await;
                made.map(|place| place.collection).map_err(|_| {
                    let message = format!("the server does not list the new {}", kind.collection());
                    Unknown(Error::new(Code::Provider, message).hint("List them to see."))
                })
            }
            Err(other) => Err(other),
        }
    }

    async fn change(&self, request: Request, places: &[&Place]) -> WriteResult<Response> {
        let outcome = self.client.write(request.uncompressed()).await;
        for place in places {
            self.mirrors.doubt(place);
        }
        outcome
    }

    async fn is_gone(&self, kind: Kind, place: &Place, item: &str) -> bool {
        let looked = self.fetch_one(kind, place, item).await;
        looked.is_err_and(|error| error.code == Code::NotFound)
    }

    /// Why a write to an existing object was refused.
    async fn rejection(
        &self,
        kind: Kind,
        place: &Place,
        item: &str,
        response: &Response,
    ) -> WriteError {
        Rejected(match response.status {
            404 | 410 | 412 if self.is_gone(kind, place, item).await => kind.gone(),
            412 => kind.changed(),
            _ => explained(response),
        })
    }
}

fn is_done(response: &Response) -> bool {
    response.is_success() && response.status != 207
}

/// Whether a multistatus names one resource, and says that all went well with it.
fn confirms(response: &Response) -> bool {
    let resources = Multistatus::of(response).map(|all| all.resources).unwrap_or_default();
    matches!(&resources[..], [only] if matches!(only.status, Some(200 | 204)))
}

fn member(kind: Kind, place: &Place, item: &str) -> WriteResult<Url> {
    href::member(&place.url, item).ok_or_else(|| NotSent(kind.gone()))
}

fn conditional(
    method: &'static str,
    kind: Kind,
    place: &Place,
    old: &Object,
) -> WriteResult<Request> {
    if old.revision.0.is_empty() {
        let message = "the server gives no ETag, so a change could overwrite someone else's";
        return Err(NotSent(
            Error::new(Code::Unsupported, message).hint("Change it in the provider's own program."),
        ));
    }
    Ok(Request::new(method, member(kind, place, &old.item)?).header("if-match", &old.revision.0))
}

fn not_added(kind: Kind, response: &Response) -> Error {
    if response.status != 412 {
        return explained(response);
    }
    let message = format!("the {} already has an item of that name", kind.collection());
    Error::new(Code::Conflict, message).hint("Nothing was overwritten. Edit that one instead.")
}

/// Nextcloud keeps a deleted event's UID and name taken, and then answers 400 to a PUT or 403 to a
/// DELETE (RFC 4791, section 5.3.2.1).
fn explained(response: &Response) -> Error {
    let error = refusal(response);
    let words = error.message.to_lowercase();
    let is_taken = ["uid", "trash", "deleted"]
        .iter()
        .any(|word| words.split(|c: char| !c.is_alphabetic()).any(|own| own.starts_with(word)));
    if is_taken {
        return error.hint("An item with the same UID exists, perhaps in the server's trash bin.");
    }
    error
}

/// Whether `now` has all the lines that an edit added and none that it dropped. Bytes cannot be
/// compared, since servers tidy what they store.
fn shows_edit(old: &Object, sent: &[u8], now: &Object) -> bool {
    let [old_lines, sent, now_lines] = [&old.bytes[..], sent, &now.bytes].map(lines);
    now.revision != old.revision
        && sent != old_lines
        && sent.difference(&old_lines).all(|line| now_lines.contains(line))
        && old_lines.difference(&sent).all(|line| !now_lines.contains(line))
}

/// Whether `now` is what was sent, and not another object that had its name before.
fn shows_addition(sent: &[u8], now: &Object) -> bool {
    // Servers drop time zones that they know, in which a start has no zone.
    let is_telling = |line: &&String| {
        ["UID:", "SUMMARY:", "FN:", "DUE", "DTSTART;"].iter().any(|start| line.starts_with(start))
            || (line.starts_with("DTSTART:") && line.ends_with('Z'))
    };
    let now = lines(&now.bytes);
    lines(sent).iter().filter(is_telling).all(|line| now.contains(line))
}

fn lines(bytes: &[u8]) -> HashSet<String> {
    let text = String::from_utf8_lossy(bytes).replace('\r', "");
    text.replace("\n ", "").replace("\n\t", "").lines().map(str::to_owned).collect()
}
