//! From listed resources to objects, fetching those that are not at hand.
//!
//! An ETag comes from `getetag` and never from a GET, where Apache's compression appends `-gzip` to
//! it, after which every `If-Match` fails (RFC 9110, section 8.8.3.3).

use std::collections::BTreeSet;
use std::sync::Arc;

use corr_core::collection::{Kind, Listed, Revision};
use corr_core::{Code, Error, Result, limits};
use corr_objects::Object;
use corr_transport::https::{Request, Response};
use futures_util::{StreamExt, stream};
use quick_xml::escape::escape;

use crate::catalog::Place;
use crate::multistatus::{Resource, request};
use crate::{Dav, href, xml};

pub(crate) const BATCH: usize = 500;
const CONCURRENT_BATCHES: usize = 3;
pub(crate) const REPRESENTATION: &str = "return=representation";

/// An object's name, and its path as the server spells it.
pub(crate) struct Link {
    pub(crate) item: String,
    pub(crate) path: String,
}

impl Dav {
    /// Hands each object to `keep` as it arrives, and gives the gaps. What has gone since it was
    /// listed is left out.
    pub(crate) async fn fetch_all(
        &self,
        place: &Place,
        links: &[Link],
        mut keep: impl FnMut(Arc<Object>) + Send,
    ) -> Result<Vec<Error>> {
        let batches: Vec<_> = links.chunks(BATCH).map(|some| self.fetch(place, some)).collect();
        let mut batches = stream::iter(batches).buffered(CONCURRENT_BATCHES);
        let (mut bytes, mut gaps) = (0, Vec::new());
        while let Some(batch) = batches.next().await {
            let mut batch = batch?;
            bytes += batch.items.iter().map(|object| object.bytes.len()).sum::<usize>();
            limits::check("bytes in one collection", bytes, Object::LISTED_BYTES)?;
            batch.items.into_iter().for_each(&mut keep);
            gaps.append(&mut batch.gaps);
        }
        Ok(gaps)
    }

    pub(crate) async fn fetch_one(
        &self,
        kind: Kind,
        place: &Place,
        item: &str,
    ) -> Result<Arc<Object>> {
        let url = href::member(&place.url, item).ok_or_else(|| kind.gone())?;
        let link = Link { item: item.to_owned(), path: url.path().to_owned() };
        // A server may say nothing of an object that has gone.
        let (mut found, _) = match self.multiget(place, &[link]).await {
            Err(error) if error.code == Code::NotFound => return Err(kind.gone()),
            found => found?,
        };
        let mut object =
            found.items.pop().ok_or_else(|| found.gaps.pop().unwrap_or(kind.gone()))?;
        // XML cannot carry bytes that are not UTF-8, and an edit must keep them.
        if String::from_utf8_lossy(&object.bytes).contains(char::REPLACEMENT_CHARACTER) {
            let exact = Request::get(url).uncompressed().most_bytes(Object::BYTES);
            let bytes = self.client.read(exact).await?.success()?.body;
            object = Arc::new(Object::new(item.to_owned(), object.revision.clone(), bytes));
        }
        Ok(self.recent.note(&place.collection.key, object))
    }

    /// The object that a write has left. A server that heeds `Prefer` has sent it along (RFC 8144,
    /// section 3).
    pub(crate) async fn left_by(
        &self,
        kind: Kind,
        place: &Place,
        item: &str,
        response: &Response,
    ) -> Result<Arc<Object>> {
        let mut applied = response.headers("preference-applied");
        let is_sent = applied.any(|field| field.contains(REPRESENTATION));
        let sent = Object::new(item.to_owned(), strong_etag(response), response.body.clone());
        let is_usable = !sent.revision.0.is_empty()
            && sent.bytes.len() <= Object::BYTES
            && sent.bytes.starts_with(b"BEGIN:")
            && sent.has(Object::component(kind));
        if is_sent && is_usable {
            return Ok(self.recent.note(&place.collection.key, Arc::new(sent)));
        }
        self.fetch_one(kind, place, item).await
    }

    /// Asks for fewer at once where the answer is too large.
    async fn fetch(&self, place: &Place, items: &[Link]) -> Result<Listed<Arc<Object>>> {
        let (mut found, mut pending) = (Listed::default(), vec![items]);
        while let Some(items) = pending.pop() {
            match self.multiget(place, items).await {
                Err(error) if error.code != Code::Limit => return Err(error),
                Err(_) if items.len() > 1 => pending.extend(items.chunks(items.len().div_ceil(8))),
                Err(_) => found.gaps.push(too_large(&items[0].item)),
                Ok((mut some, unanswered)) => {
                    found.gaps.extend(unanswered.iter().map(|item| withheld(item)));
                    found.items.append(&mut some.items);
                    found.gaps.append(&mut some.gaps);
                }
            }
            let bytes = found.items.iter().map(|object| object.bytes.len()).sum();
            limits::check("bytes in one collection", bytes, Object::LISTED_BYTES)?;
        }
        Ok(found)
    }

    /// Also names the objects of which the server says nothing.
    async fn multiget(
        &self,
        place: &Place,
        links: &[Link],
    ) -> Result<(Listed<Arc<Object>>, BTreeSet<String>)> {
        let mut content = xml::prop(&["D:getetag ", self.service.data()].concat());
        for link in links {
            content.extend(["<D:href>", &escape(&link.path), "</D:href>"]);
        }
        let asking = request("REPORT", &place.url, self.service.multiget(), &content);
        let mut open: BTreeSet<_> = links.iter().map(|link| link.item.clone()).collect();
        let mut found = Listed::default();
        for resource in self.resources(asking).await? {
            let item = item_of(place, &resource).filter(|item| open.remove(item));
            match item.filter(|_| !resource.is_missing()).map(|item| self.object(&item, resource)) {
                Some(Ok(object)) => found.items.push(object),
                Some(Err(gap)) => found.gaps.push(gap),
                None => {}
            }
        }
        Ok((found, open))
    }

    pub(crate) fn object(&self, item: &str, mut resource: Resource) -> Result<Arc<Object>> {
        let data = resource.found.take(self.service.data()).unwrap_or_default().text;
        // Servers that indent their XML put white space around the data.
        let text = data.trim_start().trim_end_matches([' ', '\t']);
        match text.len() {
            0 => Err(withheld(item)),
            size if size > Object::BYTES => Err(too_large(item)),
            _ => {
                let revision = revision(resource.found.text_of("D:getetag"));
                Ok(Arc::new(Object::new(item.to_owned(), revision, text.into())))
            }
        }
    }
}

/// An object that is of no kind is not, so that its reader reports it.
pub(crate) fn is_other_kind(kind: Kind, object: &Object) -> bool {
    !object.has(Object::component(kind))
        && ["VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY"].iter().any(|name| object.has(name))
}

/// `None` for the collection itself, and for a folder in it.
pub(crate) fn item_of(place: &Place, resource: &Resource) -> Option<String> {
    let is_item = !resource.url.path().ends_with('/')
        && resource.url.path() != place.url.path().trim_end_matches('/');
    is_item.then(|| href::last_segment(&resource.url))
}

/// As `If-Match` takes it, or empty. Some servers leave the quotes out in `getetag`.
pub(crate) fn revision(etag: Option<&str>) -> Revision {
    Revision(match etag {
        Some(etag) if !etag.ends_with('"') => format!("\"{etag}\""),
        etag => etag.unwrap_or_default().to_owned(),
    })
}

/// Of the answer to a write, which is never compressed. Empty if there is none.
pub(crate) fn strong_etag(response: &Response) -> Revision {
    revision(response.header("etag").filter(|etag| !etag.starts_with("W/")))
}

fn withheld(item: &str) -> Error {
    Error::new(Code::Provider, format!("the server does not hand out {item}"))
        .hint("Try again, or open it in the provider's own program.")
}

fn too_large(item: &str) -> Error {
    let message = format!("{item} is larger than the limit of {} MiB", Object::BYTES >> 20);
    Error::new(Code::Limit, message).hint("Remove its attachments in another program.")
}
