//! Reading many messages as one list.

use std::collections::{BTreeMap, HashMap};

use futures_util::future::join_all;

use super::targets::locators;
use super::{Target, locate, reading};
use crate::guard::Context;
use crate::mail::Content;
use crate::reply::{Failure, Page, Reading};
use crate::{Error, Result, paging};

/// How many messages are held in memory for one answer.
pub(crate) const READ_AT_ONCE: usize = 250;

/// Messages that have been read, by their ids.
pub(crate) type Ready = HashMap<String, Result<Reading>>;

/// The most messages that one page can hold.
pub(crate) fn page_size(cx: &Context) -> usize {
    if cx.caller.is_mcp() { paging::MCP_PAGE_ITEMS } else { READ_AT_ONCE }
}

/// The page of `ids` that `cursor` points at. `quotes` and `page` are as in [`reading`]. What is
/// `ready` is not read again, but the policy judges it anew.
pub(crate) async fn readings(
    cx: &Context,
    ids: &[String],
    cursor: Option<&str>,
    (quotes, page): (bool, Option<usize>),
    ready: &Ready,
) -> Result<Page<Reading>> {
    let start = paging::offset(cursor)?.min(ids.len());
    let end = ids.len().min(start + page_size(cx));
    let targets = locate(cx, &ids[start..end]).await?;
    let unread = targets.iter().flatten().filter(|target| !ready.contains_key(&target.id));
    let mut fresh = read(unread.collect(), quotes, page).await;
    let (mut answer, mut places) = (Page::whole(Vec::new()), Vec::new());
    for (place, target) in (start..).zip(targets) {
        let account = target.as_ref().map(|t| t.account.name.clone()).unwrap_or_default();
        let read = target.and_then(|Target { id, .. }| {
            fresh.remove(&id).or_else(|| ready.get(&id).cloned()).ok_or_else(Error::gone)?
        });
        match read {
            Ok(reading) => {
                answer.items.push(reading);
                places.push(place);
            }
            Err(error) => {
                answer.failures.push(Failure { account, id: Some(ids[place].clone()), error });
            }
        }
    }
    paging::fit(cx, &mut answer, &places, (end < ids.len()).then_some(end));
    Ok(answer)
}

pub(crate) async fn read(targets: Vec<&Target>, quotes: bool, page: Option<usize>) -> Ready {
    let mut contents = contents(targets.iter().copied()).await;
    let one = |Target { id, account, .. }: &Target| {
        let content = contents.remove(id)?;
        Some((id.clone(), content.and_then(|it| reading(id.clone(), account, it, quotes, page))))
    };
    targets.into_iter().filter_map(one).collect()
}

/// Each message's content by its id, read with one call to each account, all at once.
pub(crate) async fn contents<'a>(
    targets: impl IntoIterator<Item = &'a Target>,
) -> HashMap<String, Result<Content>> {
    let mut by_account = BTreeMap::<_, Vec<_>>::new();
    for target in targets {
        by_account.entry(&target.account.id).or_default().push(target);
    }
    let reads: Vec<_> = by_account.into_values().map(read_in_one_account).collect();
    join_all(reads).await.into_iter().flatten().collect()
}

async fn read_in_one_account(targets: Vec<&Target>) -> Vec<(String, Result<Content>)> {
    let places = locators(targets.iter().copied());
    let read = async { targets[0].account.reader()?.read(&places).await }.await;
    let contents = read.unwrap_or_else(|error| vec![Err(error); targets.len()]);
    targets.iter().map(|target| target.id.clone()).zip(contents).collect()
}
