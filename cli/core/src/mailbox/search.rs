//! Searching one account exactly, and paging through several as one list.

use std::sync::Arc;

use jiff::ZonedDateTime;

use super::cursor::Cursor;
use super::folders::no_such_folder;
use super::{folders, identify, message, settle_all};
use crate::account::Account;
use crate::guard::Context;
use crate::mail::ports::{Found, Freshness, Search};
use crate::mail::{Folder, Locator, Position, Role};
use crate::paging::Paging;
use crate::query::{self, Filter, Place, Term};
use crate::reply::{Failure, Message, Page};
use crate::request::Caller;
use crate::{Code, Result, digest, limits, operations};

/// How many bodies are held at once while a query is finished here.
const BODIES_AT_ONCE: usize = 25;

/// Parses a query. Unless it names a place to look in, it leaves out Trash and Junk.
pub(super) fn parse(text: &str, now: &ZonedDateTime) -> Result<Filter> {
    query::parse(text, now).map(with_default_scope)
}

fn with_default_scope(filter: Filter) -> Filter {
    let names_place =
        |f: &Filter| f.terms().iter().any(|(term, not)| matches!(term, Term::In(_)) && !not);
    match filter {
        // In `in:trash OR from:ana`, only the first branch asks for Trash.
        Filter::Or(branches) if branches.iter().any(names_place) => {
            Filter::any_of(branches.into_iter().map(with_default_scope))
        }
        filter if names_place(&filter) => filter,
        filter => Filter::all_of([filter, outside_trash_and_junk()]),
    }
}

pub(super) fn outside_trash_and_junk() -> Filter {
    let outside = |role| Filter::from(Term::In(Place::Role(role))).negated();
    Filter::all_of([outside(Role::Trash), outside(Role::Junk)])
}

fn in_folder(name: &str) -> Filter {
    Term::In(Place::Named(name.trim().to_owned())).into()
}

fn listed_folders(cx: &Context, account: &Account) -> Filter {
    let listed =
        cx.policy().folders(&account.name).map(|names| names.iter().map(|name| in_folder(name)));
    listed.map_or(Filter::ANY, Filter::any_of)
}

/// The folders that the policy lets the person, and so their index, search and read.
pub(crate) fn indexed_folders(cx: &Context, account: &Account) -> Result<Filter> {
    for operation in ["index.enable", "mail.search", "mail.read"] {
        let row = operations::find(operation)?;
        let verdict = cx.policy().verdict(&account.name, row, &Caller::Cli);
        if verdict.denies() {
            return Err(verdict.refusal(row, &account.name));
        }
    }
    Ok(listed_folders(cx, account))
}

/// A folder that no account has is a mistake, not a reason to find nothing.
pub(super) async fn check_folder_names(
    cx: &Context,
    accounts: &[Arc<Account>],
    filter: &Filter,
) -> Result<()> {
    'names: for name in filter.folder_names() {
        let mut known = Vec::new();
        for account in accounts {
            let all = account.reader()?.folders(Freshness::Known).await?;
            match Folder::find(&all, name) {
                Some(found) if cx.policy().admits_folder(&account.name, found, &all) => {
                    continue 'names;
                }
                Some(_) if accounts.len() == 1 => {
                    return Err(cx.not_listed(&format!("folder `{name}`"), "folders"));
                }
                _ => known.extend(folders(cx, account, Freshness::Known).await?),
            }
        }
        // An account that has no Trash or Drafts yet simply has nothing in it.
        if Role::of_name(name).is_none() && !filter.avoids_imported(name) {
            return Err(no_such_folder(name, &known));
        }
    }
    Ok(())
}

/// Up to `limit` matches below a position, with whatever the provider left unevaluated finished
/// here.
pub(crate) async fn find(
    cx: &Context,
    account: &Account,
    filter: &Filter,
    below: Option<Position>,
    limit: usize,
) -> Result<Found> {
    find_beyond(cx, account, filter, below, limit, &[]).await
}

/// The same, but the messages at `known` may be left out.
pub(super) async fn find_beyond(
    cx: &Context,
    account: &Account,
    filter: &Filter,
    below: Option<Position>,
    limit: usize,
    known: &[Locator],
) -> Result<Found> {
    settle_all(cx, account).await?;
    let filter = Filter::all_of([filter.clone(), listed_folders(cx, account)]);
    let mut search = Search { filter, below, limit: limit.min(limits::PAGE_ITEMS) };
    let mut all =
        Found { messages: Vec::new(), more: true, unevaluated: Filter::ANY, gaps: Vec::new() };
    while all.more && all.messages.len() < limit {
        let mut found = account.reader()?.search_beyond(&search, known).await?;
        let last = found.messages.last().map(|message| message.position.clone());
        all.more = found.more && last.is_some();
        finish(account, &mut found).await?;
        all.messages.extend(found.messages);
        for gap in found.gaps {
            if !all.gaps.contains(&gap) {
                all.gaps.push(gap);
            }
        }
        (cx.progress)(all.messages.len(), None);
        search =
            Search { below: last, limit: (search.limit * 2).min(limits::PAGE_ITEMS), ..search };
    }
    if let Ok(index) = account.index() {
        index.follow(indexed_folders(cx, account).unwrap_or(Filter::NONE));
    }
    all.more |= all.messages.len() > limit;
    all.messages.truncate(limit);
    Ok(all)
}

/// Drops the messages that fail what the provider could not evaluate.
async fn finish(account: &Account, found: &mut Found) -> Result<()> {
    let filter = &found.unevaluated;
    let mut verdicts: Vec<_> = found.messages.iter().map(|m| filter.matches(m, None)).collect();
    let open: Vec<_> = (0..verdicts.len()).filter(|index| verdicts[*index].is_none()).collect();
    for chunk in open.chunks(BODIES_AT_ONCE) {
        let locators: Vec<_> =
            chunk.iter().map(|index| found.messages[*index].locator.clone()).collect();
        for (index, content) in chunk.iter().zip(account.reader()?.read(&locators).await?) {
            match content {
                Ok(content) => {
                    verdicts[*index] = filter.matches(&found.messages[*index], Some(&content.text));
                }
                Err(error) if error.code == Code::NotFound => {}
                Err(error) => found.gaps.push(error),
            }
        }
    }
    let mut verdicts = verdicts.into_iter();
    found.messages.retain(|_| verdicts.next() == Some(Some(true)));
    Ok(())
}

/// One page of the matches in all accounts, newest first.
pub(crate) async fn list(
    cx: &Context,
    text: &str,
    folder: Option<&str>,
    paging: &Paging,
) -> Result<Page<Message>> {
    let (limit, mut accounts) = (paging.limit(cx)?, cx.accounts()?);
    let query = digest::short_hash(5, [text, folder.unwrap_or_default()]);
    let mut cursor = match &paging.cursor {
        Some(text) => Cursor::decode(text, &query)?,
        None => Cursor {
            query,
            began: cx.now.timestamp(),
            accounts: accounts.iter().map(|account| (account.id.clone(), None)).collect(),
        },
    };
    let now = cursor.began.to_zoned_datetime(cx.now.time_zone().clone());
    let filter = match folder {
        Some(name) => Filter::all_of([query::parse(text, &now)?, in_folder(name)]),
        None => parse(text, &now)?,
    };
    accounts.retain(|account| cursor.accounts.contains_key(&account.id));
    let (filter, resumes) = (&filter, &cursor.accounts);
    let (mut found, mut failures) = cx
        .across(&accounts, |account| async move {
            find(cx, &account, filter, resumes[&account.id].clone(), limit).await
        })
        .await?;
    if failures.is_empty() && paging.cursor.is_none() {
        check_folder_names(cx, &accounts, filter).await?;
    }

    // Newest first across accounts; the sort is stable, so each account keeps its own order.
    let mut order: Vec<_> = (found.iter().enumerate())
        .flat_map(|(index, (_, found))| {
            found.messages.iter().map(move |m| (index, m.position.second))
        })
        .collect();
    order.sort_by_key(|(_, second)| std::cmp::Reverse(*second));
    order.truncate(limit);

    let (mut taken, mut more) = (Vec::new(), false);
    for (index, (account, found)) in found.iter_mut().enumerate() {
        let count = order.iter().filter(|(of, _)| *of == index).count();
        let goes_on = found.more || count < found.messages.len();
        found.messages.truncate(count);
        if !goes_on {
            cursor.accounts.remove(&account.id);
        } else if let Some(last) = found.messages.last() {
            cursor.accounts.insert(account.id.clone(), Some(last.position.clone()));
        }
        more |= goes_on;
        failures.extend(found.gaps.drain(..).map(|gap| Failure::new(&account.name, gap)));
        let ids = identify(cx, account, &found.messages)?;
        let account = account.clone();
        let messages = ids.into_iter().zip(std::mem::take(&mut found.messages));
        taken.push(messages.map(move |(id, summary)| message(id, &account, summary)));
    }
    let items = order.iter().filter_map(|(index, _)| taken[*index].next()).collect();
    Ok(Page { items, next: more.then(|| cursor.encode()), failures })
}
