//! What has lately come into a folder. The interface has no feed of changes, so this goes by times.

use std::collections::HashMap;

use corr_core::mail::{FolderKey, Summary};
use corr_core::monitor::Arrivals;
use corr_core::{Result, digest, limits};
use corr_rest::outlook::is_gone;
use jiff::Timestamp;
use serde_json::Value;

use crate::OutlookMail;
use crate::restriction::{RECEIVED, since};
use crate::row::Row;
use crate::search::Listing;

/// For how many seconds a message may show up after one that was received later.
const STRAGGLING: i64 = 300;
/// How many messages a token names. The others are merely told again.
const MOST_TOLD: usize = 200;

/// By the time of the last change, which a move is too.
pub(crate) async fn last_added(
    mail: &OutlookMail,
    folder: &FolderKey,
    count: usize,
) -> Result<Vec<Summary>> {
    let rows = latest(mail, folder, &[], "item:LastModifiedTime", count).await?;
    let places: Vec<_> = rows.iter().map(|row| row.locator.clone()).collect();
    let tree = mail.tree_for(&places).await?;
    let ranks: HashMap<_, _> = places.into_iter().zip(0_usize..).collect();
    let mut all = mail.complete(&tree.folders, rows).await?;
    all.retain(|one| !one.as_ref().is_err_and(is_gone));
    let mut all = all.into_iter().collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|summary| ranks.get(&summary.locator).copied());
    Ok(all)
}

/// The token is a second, and then hashes of the ids that have been told from it on.
pub(crate) async fn arrivals(
    mail: &OutlookMail,
    folder: &FolderKey,
    token: Option<&str>,
    fallback: Timestamp,
) -> Result<Arrivals> {
    let mut words = token.unwrap_or_default().split(' ');
    let start = words.next().and_then(|second| second.parse().ok()).unwrap_or(fallback.as_second());
    let told: Vec<_> = words.collect();
    let mut rows =
        latest(mail, folder, &[since(RECEIVED, start)], RECEIVED, limits::BATCH_ITEMS).await?;
    let newest = rows.first().map_or(start, |row| row.received.min(Timestamp::now()).as_second());
    let next = start.max(newest.saturating_sub(STRAGGLING));
    let hash = |row: &Row| digest::short_hash(10, [&row.locator.item]);
    let recent = rows.iter().filter(|row| row.received.as_second() >= next).take(MOST_TOLD);
    let words: Vec<_> = [next.to_string()].into_iter().chain(recent.map(hash)).collect();
    rows.retain(|row| token.is_some() && !told.contains(&&*hash(row)));
    let messages = rows.into_iter().rev().map(|row| row.locator).collect();
    Ok(Arrivals { messages, token: words.join(" ") })
}

/// Up to `count` rows, the latest by `time` first. One that cannot be read may be the one awaited.
pub(crate) async fn latest(
    mail: &OutlookMail,
    folder: &FolderKey,
    tests: &[Value],
    time: &'static str,
    count: usize,
) -> Result<Vec<Row>> {
    let (mut rows, mut gaps, mut offset) = (Vec::new(), Vec::new(), 0);
    while offset < count {
        let listing = Listing { tests, time, offset, most: count - offset };
        let page = mail.list(&[&folder.0], listing).await?.remove(0);
        rows.extend(page.rows(&mut gaps)?);
        offset = if page.is_last { count } else { offset + page.items.len() };
    }
    gaps.pop().map_or(Ok(rows), Err)
}
