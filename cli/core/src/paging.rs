//! The flags that page a list, and the plain cursors of lists that are known whole.

pub(crate) mod cursor;
pub(crate) mod kept;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::guard::Context;
use crate::reply::{Page, json_bytes};
use crate::{Error, Result, limits};

/// More rows than this would not fit a model's page.
pub(crate) const MCP_PAGE_ITEMS: usize = 50;

#[derive(Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Paging {
    /// The most items on this page [default: 25]
    #[arg(long, short = 'n', value_name = "N")]
    pub(crate) limit: Option<usize>,
    /// Go on from the `next` of the page before
    #[arg(long)]
    pub(crate) cursor: Option<String>,
}

impl Paging {
    /// A limit above the largest page gives that page and a cursor.
    pub(crate) fn limit(&self, cx: &Context) -> Result<usize> {
        let most = if cx.caller.is_mcp() { MCP_PAGE_ITEMS } else { limits::PAGE_ITEMS };
        match self.limit.unwrap_or(25) {
            0 => Err(Error::usage("the limit must be at least 1")),
            limit => Ok(limit.min(most)),
        }
    }
}

// The same flags, for a list that is known whole and is shown whole by default.
#[derive(Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Slice {
    /// The most items on this page [default: all]
    #[arg(long, short = 'n', value_name = "N")]
    #[schemars(skip)]
    limit: Option<usize>,
    /// Go on from the `next` of the page before
    #[arg(long)]
    cursor: Option<String>,
}

impl Slice {
    pub(crate) fn is_later(&self) -> bool {
        self.cursor.is_some()
    }

    pub(crate) fn of<T: Serialize>(&self, cx: &Context, all: Vec<T>) -> Result<Page<T>> {
        let start = offset(self.cursor.as_deref())?;
        let end = start.saturating_add(self.limit.unwrap_or(usize::MAX).max(1)).min(all.len());
        let more = (end < all.len()).then_some(end);
        let mut page = Page::whole(all.into_iter().take(end).skip(start).collect());
        fit(cx, &mut page, &(start..end).collect::<Vec<_>>(), more);
        Ok(page)
    }
}

// The flags that page one long text.
#[derive(Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct TextPaging {
    /// Which page of a long text [default: 1]
    #[arg(long, value_name = "N")]
    page: Option<usize>,
    /// The whole of a long text, not one page
    #[arg(long, alias = "all", conflicts_with = "page")]
    #[serde(default)]
    #[schemars(skip)]
    full: bool,
}

impl TextPaging {
    /// The page to show, or `None` for all. An agent gets neither all of a text nor `raw` bytes.
    pub(crate) fn page(&self, cx: &Context, raw: bool) -> Result<Option<usize>> {
        if (raw || self.full) && cx.caller.is_mcp() {
            return Err(cx.cli_only("unpaged text"));
        }
        Ok((!self.full).then(|| self.page.unwrap_or(1)))
    }
}

/// The index that a plain cursor points at.
pub(crate) fn offset(cursor: Option<&str>) -> Result<usize> {
    cursor.map_or(Ok(0), |cursor| cursor.trim().parse()).map_err(|_| foreign_cursor())
}

pub(crate) fn foreign_cursor() -> Error {
    Error::usage("the cursor does not belong to this list").hint("Pass `next` on unchanged.")
}

/// Cuts a page to what a model's context takes, and sets its cursor. `places` gives each item's
/// index in the whole list, and `more` where that goes on after them.
pub(crate) fn fit<T: Serialize>(
    cx: &Context,
    page: &mut Page<T>,
    places: &[usize],
    more: Option<usize>,
) {
    let count = fitting(cx, &page.items, limits::PAGE_BYTES);
    let cut = (count < page.items.len()).then(|| places[count]);
    page.items.truncate(count);
    page.next = cut.or(more).map(|place| place.to_string());
}

/// How many of the items a model gets in `room` bytes, and at least one. A person gets all.
pub(crate) fn fitting<T: Serialize>(cx: &Context, items: &[T], room: usize) -> usize {
    let mut bytes = 0;
    let overflows = |item: &T| {
        bytes += json_bytes(item);
        bytes > room
    };
    let cut = cx.caller.is_mcp().then(|| items.iter().position(overflows));
    cut.flatten().map_or(items.len(), |count| count.max(1))
}
