//! Learns the outcome of a write whose reply was lost by looking, never by trying again.

use std::collections::HashMap;
use std::time::Duration;

use super::moving::follow;
use crate::account::Account;
use crate::guard::{Approved, Context};
use crate::mail::ports::Freshness;
use crate::mail::{Folder, FolderKey, Locator, Role, Summary};
use crate::reply::Status;
use crate::store::{Evidence, JournalEntry, JournalQuery, Sighting, Stamp};
use crate::{Code, Error, Result, collections};

/// How many other messages may have come into a folder since the write.
const OTHERS: usize = 200;
/// A server may still be at work on a command whose connection is gone.
const SECOND_LOOK: Duration = Duration::from_millis(750);

/// Like [`Error::unsettled`], for a write whose repeat is held back.
pub(crate) fn in_doubt(cause: &str) -> Error {
    Error::new(Code::OutcomeUnknown, cause).hint(
        "It was not tried again. Check the account, or `corr journal`. To do it once more all \
         the same, give it a new --key.",
    )
}

/// The messages among which so many that were just put into `folder` lie.
async fn last_added(account: &Account, folder: &FolderKey, count: usize) -> Result<Vec<Summary>> {
    let reader = account.reader()?;
    reader.last_added(folder, count + OTHERS.min(reader.spare_reads())).await
}

/// Where each of these hashes' messages lies among those last put into `folder`.
pub(super) async fn find_fingerprints(
    account: &Account,
    folder: &FolderKey,
    wanted: &[&str],
) -> Result<Vec<Option<Locator>>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let mut places = HashMap::<_, Vec<_>>::new();
    for message in last_added(account, folder, wanted.len()).await?.into_iter().rev() {
        places.entry(message.headers.fingerprint()).or_default().push(message.locator);
    }
    Ok(wanted.iter().map(|fingerprint| places.get_mut(*fingerprint)?.pop()).collect())
}

/// The draft that an earlier try of this very write has stored, without anyone learning of it.
pub(super) async fn doubted_draft(
    cx: &Context,
    approved: &Approved,
    account: &Account,
    drafts: &FolderKey,
) -> Result<Option<Summary>> {
    let (digest, mut tries) = (approved.entry(cx)?.digest, cx.unheard(&account.id)?);
    tries.retain(|entry| entry.digest == digest && entry.doubted_draft().is_some());
    if tries.is_empty() {
        return Ok(None);
    }
    let found = last_added(account, drafts, 1).await?.into_iter().find(|draft| {
        let fingerprint = draft.headers.fingerprint();
        tries.iter().any(|entry| entry.doubted_draft() == Some(&fingerprint))
    });
    tries.iter().try_for_each(|entry| cx.store().acknowledge(&entry.id))?;
    Ok(found)
}

pub(super) async fn find_in(
    account: &Account,
    folder: &FolderKey,
    messages: &[&Sighting],
) -> Result<Vec<Option<Locator>>> {
    let reader = account.reader()?;
    if reader.items_survive_moves() {
        let there = |seen: &&Sighting| Locator { folder: folder.clone(), ..seen.locator.clone() };
        let found = reader.summaries(&messages.iter().map(there).collect::<Vec<_>>()).await?;
        return Ok(found.into_iter().map(|summary| Some(summary.ok()?.locator)).collect());
    }
    let wanted: Vec<_> = messages.iter().map(|seen| seen.fingerprint.as_str()).collect();
    find_fingerprints(account, folder, &wanted).await
}

/// What became of a message that was being moved.
#[derive(Debug, Clone)]
pub(super) enum Fate {
    Arrived(Locator),
    Stayed { copied: bool },
    Unseen,
}

pub(super) async fn fates(
    account: &Account,
    to: &FolderKey,
    messages: &[&Sighting],
) -> Result<Vec<Fate>> {
    if messages.is_empty() {
        return Ok(Vec::new());
    }
    let fates = look(account, to, messages).await?;
    if fates.iter().all(|fate| matches!(fate, Fate::Arrived(_))) {
        return Ok(fates);
    }
    tokio::time::sleep(SECOND_LOOK).await;
    look(account, to, messages).await
}

async fn look(account: &Account, to: &FolderKey, messages: &[&Sighting]) -> Result<Vec<Fate>> {
    let origins: Vec<_> = messages.iter().map(|seen| seen.locator.clone()).collect();
    let left_behind = account.reader()?.summaries(&origins).await?;
    let places = find_in(account, to, messages).await?;
    // One message under two labels is no copy, and trashing either would trash both.
    let copies = !account.reader()?.items_survive_moves();
    let fate = |(behind, place): (Result<_>, Option<Locator>)| match (behind, place) {
        (Ok(_), place) => Fate::Stayed { copied: copies && place.is_some() },
        (Err(error), Some(place)) if error.code == Code::NotFound => Fate::Arrived(place),
        _ => Fate::Unseen,
    };
    Ok(left_behind.into_iter().zip(places).map(fate).collect())
}

/// Settles the account's interrupted moves, so that ids point where their messages are. Returns
/// whether there were any.
pub(crate) async fn settle_all(cx: &Context, account: &Account) -> Result<bool> {
    let mut entries = cx.store().entries(JournalQuery::Unsettled(&account.id))?;
    entries.retain(|entry| matches!(entry.evidence, Some(Evidence::MovedTo(_))));
    for entry in &mut entries {
        settle(cx, account, entry).await?;
    }
    Ok(!entries.is_empty())
}

/// Looks for the outcome of a journalled write that is unknown. An account that cannot be reached
/// leaves it unknown.
pub(crate) async fn settle(
    cx: &Context,
    account: &Account,
    entry: &mut JournalEntry,
) -> Result<()> {
    let looked = match entry.evidence.clone().filter(|_| entry.status == Status::Unknown) {
        Some(Evidence::MovedTo(to)) => settle_move(cx, account, entry, &to).await,
        Some(Evidence::SentCopy(stamp)) => {
            // Its absence proves nothing: the copy may be late, or the server may file none.
            if is_in_sent(account, &stamp).await != Ok(true) {
                return Ok(());
            }
            entry.items.iter_mut().for_each(|(_, status)| *status = Status::Done);
            Ok(())
        }
        Some(Evidence::Created(kind, uid)) => {
            return collections::settle_created(cx, account, entry, kind, &uid).await;
        }
        Some(Evidence::Draft(_)) | None => return Ok(()),
    };
    if looked.is_err_and(|error| error.code != Code::NotFound) {
        return Ok(());
    }
    entry.status = Status::of_all(entry.items.iter().map(|(_, status)| *status));
    // A send's stays, for a repeat to remove its draft.
    entry.evidence.take_if(|evidence| matches!(evidence, Evidence::MovedTo(_)));
    cx.store().record(entry, false)
}

pub(super) async fn is_in_sent(account: &Account, stamp: &Stamp) -> Result<bool> {
    let folders = account.reader()?.folders(Freshness::Current).await?;
    let Some(sent) = Folder::with_role(&folders, Role::Sent) else { return Ok(false) };
    // Exchange gives its copy another date.
    let is_it = |Summary { headers, .. }: &Summary| {
        let unique = headers.message_id.as_deref().and_then(|id| id.split_once('@'));
        headers.fingerprint() == stamp.fingerprint
            || unique.is_some_and(|(unique, _)| !unique.is_empty() && unique == stamp.unique)
    };
    Ok(last_added(account, &sent.key, 1).await?.iter().any(is_it))
}

/// Like [`is_in_sent`], but leaves the server time to finish storing it.
pub(super) async fn has_reached_sent(account: &Account, stamp: &Stamp) -> Result<bool> {
    if is_in_sent(account, stamp).await? {
        return Ok(true);
    }
    tokio::time::sleep(SECOND_LOOK).await;
    is_in_sent(account, stamp).await
}

async fn settle_move(
    cx: &Context,
    account: &Account,
    entry: &mut JournalEntry,
    to: &FolderKey,
) -> Result<()> {
    let mut items: Vec<_> =
        entry.items.iter_mut().filter(|(_, status)| *status == Status::Unknown).collect();
    let ids: Vec<_> = items.iter().map(|(id, _)| id.clone()).collect();
    let sightings = cx.store().look_up(&ids)?;
    let mut open = Vec::new();
    for ((id, status), seen) in items.iter_mut().map(|item| (&item.0, &mut item.1)).zip(sightings) {
        match seen {
            Some(seen) if seen.locator.folder == *to => *status = Status::Done,
            Some(seen) => open.push((id.clone(), status, seen)),
            None => {}
        }
    }
    let fates =
        fates(account, to, &open.iter().map(|(_, _, seen)| seen).collect::<Vec<_>>()).await?;
    let mut arrived = Vec::new();
    for ((id, status, seen), fate) in open.into_iter().zip(fates) {
        match fate {
            Fate::Arrived(locator) => {
                *status = Status::Done;
                arrived.push((id, seen, locator, None));
            }
            Fate::Stayed { copied: true } => *status = Status::Partial,
            Fate::Stayed { copied: false } => *status = Status::Failed,
            Fate::Unseen => {}
        }
    }
    entry.inverse.extend(follow(cx, arrived)?);
    Ok(())
}
