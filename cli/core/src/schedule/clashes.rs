//! What else takes place at the time of an event, in any account that the caller may read.

use std::time::Duration;

use futures_util::future::{OptionFuture, try_join};

use super::{Found, Window, occurrences};
use crate::account::Account;
use crate::calendar::{Event, Period};
use crate::collection::{CollectionKey, Kind};
use crate::guard::Context;
use crate::reply::{Page, count};
use crate::{Code, Result, collections, text};

const NAMED: usize = 5;
const LONGEST_TITLE: usize = 100;
/// A slow calendar must not hold up a write to another.
const PATIENCE: Duration = Duration::from_secs(5);

/// What takes place within a window.
pub(crate) struct Neighbours {
    window: Window,
    /// `None` if it took too long.
    found: Option<Result<Page<Found>>>,
}

impl Neighbours {
    async fn within(cx: &Context, window: Window) -> Self {
        let look = |cx: Context| {
            let window = &window;
            async move { occurrences(&cx, window, None).await }
        };
        let found = tokio::time::timeout(PATIENCE, cx.aside("agenda", look)).await.ok();
        Self { window, found }
    }
}

fn window_of(cx: &Context, period: &Period) -> Window {
    let zone = cx.now.time_zone();
    Window { range: period.instants(zone), zone: zone.clone() }
}

/// The calendar for a new event and, asked side by side, what else is in the time that it `claims`.
pub(crate) async fn calendar_for(
    cx: &Context,
    account: &Account,
    name: Option<&str>,
    claims: Option<&Period>,
) -> Result<(CollectionKey, Option<Neighbours>)> {
    // Whether whole days count as busy is for the provider to say.
    let timed = claims.filter(|period| matches!(period, Period::Timed { .. }));
    let window = timed.map(|period| window_of(cx, period)).filter(|it| !it.range.is_empty());
    let neighbours = OptionFuture::from(window.map(|window| Neighbours::within(cx, window)));
    let calendar = collections::destination(account, Kind::Event, name, "--calendar");
    let (calendar, neighbours) = try_join(calendar, async { Ok(neighbours.await) }).await?;
    Ok((calendar.key, neighbours))
}

/// Warnings. Of a series, only the occurrence at hand is looked at.
pub(super) async fn clashes(cx: &Context, event: &Event, known: Option<Neighbours>) -> Vec<String> {
    let (zone, window) = (cx.now.time_zone(), window_of(cx, &event.period));
    if !event.busy || window.range.is_empty() {
        return Vec::new();
    }
    let Neighbours { window, found } = match known {
        Some(known) if known.window.range == window.range => known,
        _ => Neighbours::within(cx, window).await,
    };
    let unchecked = "Not every calendar could be read, so there may be clashes that are not named.";
    let others = match found {
        Some(Ok(others)) => others,
        // There is no calendar that this caller may read.
        Some(Err(error)) if matches!(error.code, Code::Denied | Code::Unsupported) => {
            return Vec::new();
        }
        _ => return vec![unchecked.into()],
    };
    let is_in_the_way = |Found { event: other, .. }: &&Found| {
        let time = other.period.instants(zone);
        other.uid != event.uid
            && other.busy
            && time.start.max(window.range.start) < time.end.min(window.range.end)
    };
    let clashing: Vec<_> = others.items.iter().filter(is_in_the_way).collect();
    let warning = |Found { account, event }: &&Found| {
        let title: String = text::clean_line(&event.title).chars().take(LONGEST_TITLE).collect();
        let place = format!("{}/{}", account.name, event.calendar.name);
        format!("Clashes with \"{title}\", {}, in {place}.", event.period.spelt(zone))
    };
    let rest = clashing.len().checked_sub(NAMED).filter(|rest| *rest > 0);
    (clashing.iter().take(NAMED).map(warning))
        .chain(rest.map(|rest| format!("Clashes with {}.", count(rest, "more event"))))
        .chain((!others.failures.is_empty()).then(|| unchecked.into()))
        .collect()
}
