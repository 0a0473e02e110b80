//! What has come into a folder, by its UIDs, and IDLE on a connection of its own (RFC 2177).

use corr_core::mail::FolderKey;
use corr_core::monitor::{Arrivals, Ring};
use corr_core::{Code, Error, Result};
use jiff::{SignedDuration, Timestamp};

use crate::Imap;
use crate::message::Id;
use crate::protocol::{Command, Uids};
use crate::session::{Visit, Visited};

pub(crate) async fn visit(imap: &Imap, visit: Visit) -> Result<Visited> {
    imap.pool.visit(&[visit]).await?.pop().ok_or_else(Error::gone)?
}

/// The folder's UIDVALIDITY, and all the UIDs that meet the criteria.
pub(crate) async fn search(imap: &Imap, folder: &str, criteria: &str) -> Result<(u32, Uids)> {
    let (mut found, mut below) = (Uids::default(), String::new());
    loop {
        let criteria = Command::new(format_args!("{criteria}{below}"));
        let mut visited = visit(imap, Visit::to(folder).search([criteria])).await?;
        let hits = visited.hits.pop().ok_or_else(Error::gone)?;
        let some = hits.uids?.without(&found);
        found = found.with(&some);
        // A server that stops early has looked at the latest messages (RFC 9738, section 3.1).
        match some.iter().next().filter(|least| hits.is_partial && *least > 1) {
            Some(least) => below = format!(" UID 1:{}", least - 1),
            None => return Ok((visited.selection.validity, found)),
        }
    }
}

/// The token is the UIDVALIDITY and the last UID that has been told.
pub(crate) async fn arrivals(
    imap: &Imap,
    folder: &FolderKey,
    token: Option<&str>,
    since: Timestamp,
) -> Result<Arrivals> {
    let name = imap.mailbox(folder).await?.name;
    let answer = |validity: u32, top: u32, uids: Vec<u32>| Arrivals {
        messages: uids.into_iter().map(|uid| Id { validity, uid }.locator(folder)).collect(),
        token: format!("{validity}:{top}"),
    };
    let numbers =
        |(validity, uid): (&str, &str)| validity.parse::<u32>().ok().zip(uid.parse::<u32>().ok());
    if let Some((known, last)) = token.and_then(|token| token.split_once(':')).and_then(numbers) {
        let criteria = format!("UID {}:*", last.saturating_add(1));
        let (validity, uids) = search(imap, &name, &criteria).await?;
        if validity == known {
            // Such a range always holds the last message (RFC 3501, section 6.4.8).
            let new = uids.iter().filter(|uid| *uid > last).collect();
            return Ok(answer(validity, uids.top().max(last), new));
        }
    }
    let (validity, last) = search(imap, &name, "UID *").await?;
    if token.is_none() {
        return Ok(answer(validity, last.top(), Vec::new()));
    }
    // SINCE goes by whole days in the server's zone.
    let day = (since - SignedDuration::from_hours(24)).strftime("%d-%b-%Y").to_string();
    let (_, recent) = search(imap, &name, &format!("SINCE {day}")).await?;
    let mut dated = visit(imap, Visit::to(&name).fetch(recent.clone(), "INTERNALDATE")).await?;
    if dated.selection.validity != validity {
        return Err(Error::new(Code::Conflict, "the server keeps renumbering the folder"));
    }
    let is_new = |uid: &u32| {
        let received = dated.take(*uid).ok().and_then(|message| message.received);
        received.is_none_or(|received| received.as_second() >= since.as_second())
    };
    Ok(answer(validity, last.top(), recent.iter().filter(is_new).collect()))
}

pub(crate) async fn listen(imap: &Imap, folder: &FolderKey, ring: Ring<'_>) -> Result<()> {
    let name = imap.mailbox(folder).await?.name;
    if !imap.known_catalog().await?.capabilities.has("IDLE") {
        return std::future::pending().await;
    }
    let mut connection = imap.pool.open_apart().await?;
    connection.select(&name).await??;
    connection.idle(ring).await
}
