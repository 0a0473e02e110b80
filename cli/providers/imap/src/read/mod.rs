//! Reads messages by their locators. `BODY.PEEK` leaves them unread.

mod content;

use std::collections::BTreeMap;
use std::iter::repeat_n;

use corr_core::mail::{Folder, FolderKey, Locator, Summary};
use corr_core::{Code, Error, Result};

pub(crate) use self::content::{attachment, contents};
use crate::Imap;
use crate::message::{self, Batch, Id};
use crate::protocol::{Command, Fetched, Uids};
use crate::session::Visit;

/// The most summaries that one flight asks for.
const ROWS_AT_ONCE: usize = 5000;

pub(crate) async fn summaries(imap: &Imap, messages: &[Locator]) -> Result<Vec<Result<Summary>>> {
    let (row, mut summaries) = (message::row(), Vec::new());
    for some in messages.chunks(ROWS_AT_ONCE) {
        let summary =
            |_, folder: &Folder, id, fetched: Fetched| message::summary(folder, id, &fetched);
        summaries.extend(fetch_each(imap, some, |_| &row, summary).await?);
    }
    Ok(summaries)
}

/// iCloud answers `RFC822` with nothing, and hMailServer's `RFC822.SIZE` can be too small, so this
/// asks for `BODY.PEEK[]` and goes by the literal's length (RFC 3501, section 6.4.5).
pub(crate) async fn raw(imap: &Imap, message: &Locator) -> Result<Vec<u8>> {
    fetch_one(imap, message, "FLAGS BODY.PEEK[]", whole).await
}

pub(crate) async fn last_added(
    imap: &Imap,
    folder: &FolderKey,
    count: usize,
) -> Result<Vec<Summary>> {
    let mailbox = imap.mailbox(folder).await?;
    let visit = Visit::to(&mailbox.name).search([Command::new("UNDELETED")]);
    let mut latest = Vec::new();
    for visited in imap.pool.visit(&[visit]).await? {
        let visited = visited?;
        for hits in visited.hits {
            let id = |uid| Id { validity: visited.selection.validity, uid }.locator(folder);
            latest.extend(hits.uids?.iter().rev().take(count).map(id));
        }
    }
    let summaries = summaries(imap, &latest).await?.into_iter();
    summaries.filter(|summary| !summary.as_ref().is_err_and(|e| e.code == Code::NotFound)).collect()
}

fn whole(mut fetched: Fetched) -> Result<Vec<u8>> {
    fetched
        .take_section("")
        .filter(|raw| !raw.is_empty())
        .ok_or_else(|| message::left_out("the body"))
}

async fn fetch_one<T: Clone>(
    imap: &Imap,
    message: &Locator,
    items: &str,
    convert: impl Fn(Fetched) -> Result<T>,
) -> Result<T> {
    let convert = |_, _: &Folder, _, fetched| convert(fetched);
    let mut results = fetch_each(imap, std::slice::from_ref(message), |_| items, convert).await?;
    results.pop().unwrap_or_else(|| Err(Error::gone()))
}

/// Fetches from any number of folders in one round trip. Both functions are given a message's
/// place in `messages`.
async fn fetch_each<'a, T: Clone>(
    imap: &Imap,
    messages: &[Locator],
    items: impl Fn(usize) -> &'a str,
    convert: impl Fn(usize, &Folder, Id, Fetched) -> Result<T>,
) -> Result<Vec<Result<T>>> {
    let batches = Batch::all(messages);
    let folders: Vec<_> = batches.iter().map(|batch| batch.folder).collect();
    let catalog = imap.catalog_with(&folders).await?;
    let batches: Vec<_> =
        batches.into_iter().filter_map(|b| Some((catalog.mailbox(b.folder)?, b))).collect();
    let mut visits = Vec::new();
    for (mailbox, batch) in &batches {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (uid, place) in &batch.places {
            alike.entry(items(*place)).or_default().push(*uid);
        }
        let fetch = |visit: Visit, (items, uids)| visit.fetch(Uids::from_iter(uids), items);
        visits.push(alike.into_iter().fold(Visit::to(&mailbox.name), fetch));
    }
    let mut results = vec![Err(Error::gone()); messages.len()];
    for ((mailbox, mut batch), visited) in batches.into_iter().zip(imap.pool.visit(&visits).await?)
    {
        let mut visited = match visited {
            Ok(visited) if visited.selection.validity != batch.validity => continue,
            Ok(visited) => Ok(visited),
            Err(refusal) => Err(imap.gone_or(batch.folder, refusal).await),
        };
        batch.places.sort_unstable();
        for places in batch.places.chunk_by(|one, other| one.0 == other.0) {
            let ((uid, place), validity) = (places[0], batch.validity);
            let fetched = visited
                .as_mut()
                .map_err(|error| error.clone())
                .and_then(|visited| visited.take(uid));
            let result = fetched
                .and_then(|fetched| convert(place, &mailbox.folder, Id { validity, uid }, fetched));
            for ((_, place), result) in places.iter().zip(repeat_n(result, places.len())) {
                results[*place] = result;
            }
        }
    }
    Ok(results)
}
