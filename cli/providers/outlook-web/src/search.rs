//! Lists and searches, in order of date. The server lists each folder apart, so they are merged
//! here. The folders are checked while their first rows are on the way.

use std::collections::{BTreeMap, HashSet};

use corr_core::mail::ports::{Found, Search};
use corr_core::mail::sieve::Sieve;
use corr_core::mail::{Folder, Position};
use corr_core::{Code, Error, Result, limits};
use corr_rest::outlook::words::{finding, joined, page, property, typed};
use corr_rest::outlook::{Action, Shape, changed, is_gone};
use futures_util::future::{join, try_join_all};
use serde_json::{Value, json};

use crate::OutlookMail;
use crate::restriction::{self, SENT};
use crate::row::{Row, row_shape};

const ATTEMPTS: usize = 4;
const FOLDERS_AT_ONCE: usize = 50;
/// Rows beyond the page show that it is over, and stand in for those that do not match.
const SPARE_ROWS: usize = 10;
const LATER_ROWS: usize = 400;

pub(crate) async fn run(mail: &OutlookMail, search: &Search) -> Result<Found> {
    let mut tree = mail.known_tree().await?;
    for _ in 0..ATTEMPTS {
        let mut scan = Scan::new(mail, search, &tree.folders);
        let (current, begun) = join(mail.current_tree(), scan.begin()).await;
        let current = current?;
        if current.folders == tree.folders {
            begun?;
            return scan.finish().await;
        }
        drop(scan);
        tree = current;
    }
    let message = format!("the folders changed more than {} times during the search", ATTEMPTS - 1);
    Err(Error::new(Code::Provider, message).hint("Try again."))
}

/// A page of one folder's items.
pub(crate) struct Page {
    pub(crate) items: Vec<Value>,
    pub(crate) is_last: bool,
}

/// What to list: the latest by `time` first, from `offset` on.
pub(crate) struct Listing<'a> {
    pub(crate) tests: &'a [Value],
    pub(crate) time: &'static str,
    pub(crate) offset: usize,
    pub(crate) most: usize,
}

impl OutlookMail {
    pub(crate) async fn list(&self, folders: &[&str], what: Listing<'_>) -> Result<Vec<Page>> {
        let test = (!what.tests.is_empty()).then(|| joined("And", what.tests.iter().cloned()));
        let paging = page(what.offset, what.most.clamp(1, limits::PAGE_ITEMS));
        let mut body = finding(folders, &row_shape(), &paging, test.as_ref());
        let order = json!({ "Order": "Descending", "Path": property(what.time) });
        body["SortOrder"] = json!([typed("SortResults", order)]);
        let call = self.outlook.call(Action::FindItem, body);
        let page = |outcome: Result<Value>| {
            let outcome = outcome?;
            let found = outcome.object("RootFolder")?;
            let (items, is_last) = (found.list("Items")?, found.flag("IncludesLastItemInRange")?);
            if items.is_empty() && !is_last {
                return Err(changed("Items"));
            }
            Ok(Page { items: items.to_vec(), is_last })
        };
        self.outlook.read(&call, folders.len()).await?.into_iter().map(page).collect()
    }
}

impl Page {
    /// One odd message must not hide the others, but where none can be read the interface has changed.
    pub(crate) fn rows(&self, gaps: &mut Vec<Error>) -> Result<Vec<Row>> {
        let (mut rows, mut faults) = (Vec::new(), Vec::new());
        for item in &self.items {
            Row::listed(item).map_or_else(|fault| faults.push(fault), |row| rows.extend(row));
        }
        if rows.is_empty() && faults.len() > 1 {
            return Err(faults.remove(0));
        }
        gaps.extend(faults);
        Ok(rows)
    }
}

/// How far one folder has been listed.
struct Feed<'a> {
    folder: &'a str,
    tests: Vec<Value>,
    /// The date of its last row. The next page goes by that, and not by a count of all rows, which
    /// mail that leaves meanwhile would upset.
    second: i64,
    /// How many rows had that date.
    skip: usize,
    is_over: bool,
}

struct Scan<'a> {
    mail: &'a OutlookMail,
    search: &'a Search,
    folders: &'a [Folder],
    sieve: Sieve<'a>,
    feeds: Vec<Feed<'a>>,
    /// The rows that have not been offered to the sieve yet.
    waiting: BTreeMap<Position, Row>,
    seen: HashSet<String>,
    gaps: Vec<Error>,
}

impl<'a> Scan<'a> {
    fn new(mail: &'a OutlookMail, search: &'a Search, folders: &'a [Folder]) -> Self {
        let sieve = Sieve::new(search, folders);
        let feed = |(folder, rest): (&'a Folder, _)| {
            let tests = restriction::tests(&rest, &sieve.period());
            Feed { folder: &folder.key.0, tests, second: i64::MAX, skip: 0, is_over: false }
        };
        let feeds = sieve.filter().per_folder(folders).into_iter().map(feed).collect();
        let (waiting, seen, gaps) = Default::default();
        Self { mail, search, folders, sieve, feeds, waiting, seen, gaps }
    }

    /// Folders that are searched alike share a call.
    async fn begin(&mut self) -> Result<()> {
        let (most, mut asked) = (self.search.limit.saturating_add(SPARE_ROWS), Vec::new());
        let mail = self.mail;
        for alike in self.feeds.chunk_by(|one, other| one.tests == other.tests) {
            for some in alike.chunks(FOLDERS_AT_ONCE) {
                let folders: Vec<_> = some.iter().map(|feed| feed.folder).collect();
                let listing = Listing { tests: &some[0].tests, time: SENT, offset: 0, most };
                asked.push(async move { mail.list(&folders, listing).await });
            }
        }
        let pages = try_join_all(asked).await?.into_iter().flatten();
        pages.enumerate().try_for_each(|(index, page)| self.take(index, &page))
    }

    async fn finish(mut self) -> Result<Found> {
        let mut least = 0;
        while self.sieve.room() > 0 {
            let open = self.feeds.iter().enumerate().filter(|(_, feed)| !feed.is_over);
            let latest = open.map(|(index, feed)| (feed.second, index)).max();
            // Only rows above all that are still to come can be taken in order.
            let is_sure = |at: &&Position| latest.is_none_or(|(second, _)| at.second > second);
            let sure = self.waiting.keys().rev().take_while(is_sure).count();
            let wanted = self.sieve.room().max(least);
            match latest {
                None if sure == 0 => break,
                Some((_, index)) if sure < self.sieve.room() => self.advance(index).await?,
                _ => {
                    self.offer(wanted.min(sure)).await?;
                    least = (wanted * 2).min(LATER_ROWS);
                }
            }
        }
        let goes_on = !self.waiting.is_empty() || self.feeds.iter().any(|feed| !feed.is_over);
        self.gaps.dedup();
        Ok(Found { gaps: self.gaps, ..self.sieve.found(goes_on, &restriction::decides) })
    }

    async fn advance(&mut self, index: usize) -> Result<()> {
        let feed = &self.feeds[index];
        let end = restriction::before(SENT, feed.second.saturating_add(1));
        let tests = [&feed.tests[..], &[end]].concat();
        let listing = Listing { tests: &tests, time: SENT, offset: feed.skip, most: LATER_ROWS };
        let (page, known) =
            (self.mail.list(&[feed.folder], listing).await?.remove(0), self.seen.len());
        self.take(index, &page)?;
        // A server that passes over the offset would never end.
        if self.seen.len() == known && !page.is_last { Err(changed("Paging")) } else { Ok(()) }
    }

    fn take(&mut self, index: usize, page: &Page) -> Result<()> {
        let (feed, mut new) = (&mut self.feeds[index], HashSet::new());
        feed.is_over = page.is_last;
        for item in &page.items {
            match item.time("DateTimeSent").map(jiff::Timestamp::as_second) {
                Ok(second) if second > feed.second => return Err(changed("SortOrder")),
                Ok(second) if second < feed.second => (feed.second, feed.skip) = (second, 1),
                _ => feed.skip += 1,
            }
            new.extend(item.id("ItemId").ok().filter(|id| self.seen.insert((*id).into())));
        }
        for row in page.rows(&mut self.gaps)? {
            let is_below = self.search.below.as_ref().is_none_or(|below| row.position < *below);
            if is_below && new.contains(&*row.locator.item) {
                self.waiting.insert(row.position.clone(), row);
            }
        }
        Ok(())
    }

    /// Gives the sieve so many of the latest rows.
    async fn offer(&mut self, count: usize) -> Result<()> {
        let rows = (0..count).filter_map(|_| Some(self.waiting.pop_last()?.1)).collect();
        for summary in self.mail.complete(self.folders, rows).await? {
            match summary {
                Ok(summary) => self.sieve.offer(summary),
                Err(error) if is_gone(&error) => {}
                Err(error) => self.gaps.push(error),
            }
        }
        Ok(())
    }
}
