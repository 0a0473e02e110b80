//! The pages of a list of events.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::position::{Cover, Cursor, Position};
use super::{Dates, Found, Window, present};
use crate::guard::Context;
use crate::paging::kept::Question;
use crate::reply::{self, Agenda, Failure, Page, json};
use crate::{Error, Result, paging};

const MOST_ON_A_PAGE: usize = 20_000;
/// More than fit a model's page, however short they are.
const MOST_FOR_A_MODEL: usize = 150;
/// As JSON, which some hosts show the model in place of the text. It leaves room for the window and
/// the cursor under hosts' 20 KB.
const BYTES_FOR_A_MODEL: usize = 18_400;
const KEPT_EVENTS: usize = 5000;

#[derive(Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Pages {
    /// The most events on this page [default: all]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Go on from the `next` of the page before
    #[arg(long)]
    cursor: Option<String>,
}

impl Pages {
    fn cursor(&self) -> Result<Option<Cursor>> {
        self.cursor.as_deref().map(str::parse).transpose()
    }

    /// The request in the zone of the cursor, or else of `dates`.
    pub(crate) fn context(&self, cx: &Context, dates: &Dates) -> Result<Context> {
        let own = self.cursor()?.and_then(|cursor| cursor.zone);
        cx.in_zone(own.as_deref().or(dates.zone.as_deref()))
    }

    /// As [`Dates::window`], unless the cursor has one.
    pub(crate) fn window(
        &self,
        cx: &Context,
        dates: &Dates,
        usual: Span,
        most_days: i64,
    ) -> Result<Window> {
        match self.cursor()?.map(|cursor| cursor.cover) {
            Some(Cover::Window(span)) => {
                let [from, to] = [span.start, span.end].map(|time| Some(time.to_string()));
                Dates { from, to, zone: None }.window(cx, usual, most_days)
            }
            Some(Cover::Around(_)) => Err(paging::foreign_cursor()),
            None => dates.window(cx, usual, most_days),
        }
    }

    pub(crate) fn continues_a_window(&self) -> bool {
        matches!(self.cursor(), Ok(Some(Cursor { cover: Cover::Window(_), .. })))
    }

    /// One page of what `read` finds, which the window and `asked` must determine.
    pub(crate) async fn turn(
        &self,
        cx: &Context,
        window: Option<&Window>,
        asked: &(impl Serialize + Sync),
        read: impl Future<Output = Result<Page<Found>>>,
    ) -> Result<Agenda> {
        let limit = match self.limit {
            Some(0) => return Err(Error::usage("the limit must be at least 1")),
            limit => limit.unwrap_or(usize::MAX).min(most_on_a_page(cx)),
        };
        let cursor = self.cursor()?;
        let cover = match (window, &cursor) {
            (Some(window), _) => {
                Cover::Window(whole_second(window.range.start)..whole_second(window.range.end))
            }
            (None, Some(cursor)) => cursor.cover.clone(),
            (None, None) => Cover::Around(whole_second(cx.now.timestamp())),
        };
        let (after, zone) = (cursor.map(|cursor| cursor.after), cx.now.time_zone());
        let serves = |kept: &Listing| {
            (&kept.cover, &kept.zone) == (&cover, zone)
                && after.is_some_and(|at| kept.serves(at, limit))
        };
        let read = async { Ok(Listing::new(cover.clone(), zone.clone(), read.await?)) };
        let question = Question::new(cx, &cx.accounts()?, asked);
        let (mut listing, origin) = question.answer(cx, serves, read).await?;
        listing.pass(after);
        let first = listing.rest.iter().take(limit).map(|(_, found)| found.clone());
        let mut page = Page::whole(present::listed(cx, first.collect())?);
        page.failures.clone_from(&listing.failures);
        let room = BYTES_FOR_A_MODEL.saturating_sub(json(&page.failures).to_string().len());
        page.items.truncate(paging::fitting(cx, &page.items, room.max(BYTES_FOR_A_MODEL / 2)));
        if page.items.len() < listing.rest.len() {
            let after = listing.rest[page.items.len() - 1].0;
            let zone = zone.iana_name().map(str::to_owned);
            page.next = Some(Cursor { after, cover, zone }.to_string());
            listing.pass(Some(after));
            origin.keep(cx, listing.slimmed());
        }
        Ok(Agenda { page, window: window.map(Window::echo), week: false })
    }
}

/// As many of the events as fit a page. Its `next` says only that there are more.
pub(crate) fn first_page(cx: &Context, mut all: Page<Found>) -> Result<Page<reply::Event>> {
    let end = all.items.len().min(most_on_a_page(cx));
    let more = (end < all.items.len()).then_some(end);
    all.items.truncate(end);
    let mut page =
        Page { items: present::listed(cx, all.items)?, next: None, failures: all.failures };
    paging::fit(cx, &mut page, &(0..end).collect::<Vec<_>>(), more);
    Ok(page)
}

fn most_on_a_page(cx: &Context) -> usize {
    if cx.caller.is_mcp() { MOST_FOR_A_MODEL } else { MOST_ON_A_PAGE }
}

fn whole_second(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// What the providers answered, less what has been shown.
struct Listing {
    cover: Cover,
    zone: TimeZone,
    after: Option<Position>,
    rest: Vec<(Position, Found)>,
    /// Whether the list goes on after `rest`.
    is_cut: bool,
    failures: Vec<Failure>,
}

impl Listing {
    fn new(cover: Cover, zone: TimeZone, Page { items, failures, .. }: Page<Found>) -> Self {
        let placed = |found| (Position::of(&found, &cover, &zone), found);
        let mut rest: Vec<_> = items.into_iter().map(placed).collect();
        rest.sort_by_cached_key(|(position, _)| *position);
        Self { cover, zone, after: None, rest, is_cut: false, failures }
    }

    fn passed(&self, after: Option<Position>) -> usize {
        self.rest.partition_point(|(position, _)| Some(*position) <= after)
    }

    fn pass(&mut self, after: Option<Position>) {
        self.rest.drain(..self.passed(after));
        self.after = after;
    }

    fn slimmed(mut self) -> Self {
        self.is_cut |= self.rest.len() > KEPT_EVENTS;
        self.rest.truncate(KEPT_EVENTS);
        self.rest.shrink_to_fit();
        // A list does not show them.
        self.rest.iter_mut().for_each(|(_, found)| found.event.notes = String::new());
        self
    }

    fn serves(&self, after: Position, limit: usize) -> bool {
        self.after <= Some(after)
            && (!self.is_cut || self.rest.len() - self.passed(Some(after)) > limit)
    }
}
