//! Lists events. A listing only names them; what they hold takes a second call, and is then
//! remembered for as long as their version stays.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use corr_core::collection::Kind;
use corr_core::{Result, limits};
use corr_rest::outlook::words::{finding, folder, page, shape, target};
use corr_rest::outlook::{Action, Shape, changed, is_gone};
use futures_util::future::{try_join, try_join_all};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::OutlookWeb;
use super::items::{self, Detail};
use crate::service::{Calendar, Found, Item, MOST_ITEMS, pieces, unreadable};

/// A view has no pages, and does not say whether it is whole. So each is kept short.
const VIEW_DAYS: i32 = 92;
const AT_ONCE: usize = 50;
const MOST_KNOWN: usize = 5000;

pub(super) struct Remembered {
    version: String,
    detail: Detail,
}

/// From ids to versions.
type Wanted<'a> = BTreeMap<&'a str, &'a str>;
type Details = HashMap<String, Result<Detail>>;

/// As the calendar's own actions take a time, for a call in UTC.
pub(super) fn wall(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S.000").to_string()
}

impl OutlookWeb {
    /// Single events and occurrences, of which one may come twice.
    pub(super) async fn view(
        &self,
        calendar: &Calendar,
        window: &Range<Timestamp>,
    ) -> Result<Vec<Value>> {
        let mut asked = Vec::new();
        for piece in pieces(window, VIEW_DAYS) {
            let body = json!({
                "CalendarId": target(&folder(calendar.id())),
                "RangeStart": wall(piece.start),
                "RangeEnd": wall(piece.end),
            });
            asked.push(async move {
                let body =
                    self.outlook.body(&self.outlook.call(Action::GetCalendarView, body)).await?;
                body.list("Items").map(<[Value]>::to_vec)
            });
        }
        Ok(try_join_all(asked).await?.concat())
    }

    pub(super) async fn within(
        &self,
        calendar: &Calendar,
        window: &Range<Timestamp>,
    ) -> Result<Found> {
        let mut rows = self.view(calendar, window).await?;
        let is_cut = rows.len() > MOST_ITEMS;
        rows.truncate(MOST_ITEMS);
        // A series is one item in the store, so its occurrences have its version.
        let mut wanted = Wanted::new();
        for row in &rows {
            let (kind, version) = (row.text("CalendarItemType")?, row.change_key()?);
            if kind != "Occurrence" {
                wanted.insert(row.id("ItemId")?, version);
            }
            if kind != "Single" {
                wanted.insert(row.id("SeriesMasterItemId")?, version);
            }
        }
        let details = self.recall(&wanted).await?;
        let item = |row: &Value| {
            let of =
                |key| details[row.id(key)?].as_ref().map(|one| &one.item).map_err(Clone::clone);
            match row.text("CalendarItemType")? {
                "Single" => of("ItemId").cloned(),
                "Occurrence" => items::ordinary(row, of("SeriesMasterItemId")?),
                "Exception" => items::exception(of("ItemId")?.clone(), of("SeriesMasterItemId")?),
                _ => Err(changed("CalendarItemType")),
            }
        };
        Ok(found(rows.iter().map(item), is_cut))
    }

    /// Single events, and series with their exceptions.
    pub(super) async fn everything(&self, calendar: &Calendar) -> Result<Found> {
        let (mut rows, mut is_cut) = (Vec::new(), true);
        while is_cut && rows.len() < MOST_ITEMS {
            let paging = page(rows.len(), limits::PAGE_ITEMS);
            let body = finding(&[calendar.id()], &shape("Item", []), &paging, None);
            let answer = self.outlook.read_one(&self.outlook.call(Action::FindItem, body)).await?;
            let listed = answer.object("RootFolder")?;
            is_cut = !listed.flag("IncludesLastItemInRange")?;
            let some =
                listed.field("Items", |all| all.as_array().filter(|a| !is_cut || !a.is_empty()))?;
            rows.extend_from_slice(some);
        }
        let mut wanted = Wanted::new();
        for row in &rows {
            wanted.insert(row.id("ItemId")?, row.change_key()?);
        }
        let details = self.recall(&wanted).await?;
        let changed = details.values().flatten().flat_map(|detail| &detail.exceptions);
        let exceptions = self.recall(&changed.map(|(id, key)| (&**id, &**key)).collect()).await?;
        let mut all = Vec::new();
        for id in wanted.keys() {
            match details[*id].clone().and_then(|series| series.with(&exceptions)) {
                Ok(items) => all.extend(items.into_iter().map(Ok)),
                Err(error) => all.push(Err(error)),
            }
        }
        Ok(found(all.into_iter(), is_cut))
    }

    /// An event with its exceptions, none of it from memory.
    pub(super) async fn whole(&self, calendar: &Calendar, id: &str) -> Result<Vec<Item>> {
        let series = match self.details(&[id]).await?.remove(id).expect("it was asked for") {
            Err(error) if is_gone(&error) => return Ok(Vec::new()),
            series => series?,
        };
        if series.item.raw.id("ParentFolderId")? != calendar.id() {
            return Ok(Vec::new());
        }
        let ids: Vec<_> = series.exceptions.iter().map(|(id, _)| id.as_str()).collect();
        let exceptions = self.details(&ids).await?;
        series
            .with(&exceptions)
            .map_err(|error| if is_gone(&error) { Kind::Event.changed() } else { error })
    }

    async fn recall(&self, wanted: &Wanted<'_>) -> Result<Details> {
        let known = || self.known.lock();
        let (mut details, mut unknown) = (Details::new(), Vec::new());
        for (id, version) in wanted {
            match known().get(*id).filter(|known| known.version == *version) {
                Some(known) => drop(details.insert((*id).into(), Ok(known.detail.clone()))),
                None => unknown.push(*id),
            }
        }
        for (id, mut detail) in self.details(&unknown).await? {
            if let Ok(detail) = &mut detail {
                // Its occurrences still need its zone.
                detail.item.raw = json!({ "StartTimeZoneId": detail.item.raw["StartTimeZoneId"] });
                let mut known = known();
                if known.len() >= MOST_KNOWN {
                    known.clear();
                }
                let version = wanted[&*id].to_owned();
                known.insert(id.clone(), Remembered { version, detail: detail.clone() });
            }
            details.insert(id, detail);
        }
        Ok(details)
    }

    /// Only the calendar's own action tells an event's meeting link.
    async fn details(&self, ids: &[&str]) -> Result<Details> {
        let (full, bare) = (items::detail_shape(), shape("Item", []));
        let (events, links) = try_join(
            self.outlook.items(Action::GetItem, (ids, AT_ONCE), &full, &Ok),
            self.outlook.items(Action::GetCalendarEvent, (ids, AT_ONCE), &bare, &items::link),
        )
        .await?;
        let detail = |(event, link): (Result<Value>, Result<String>)| {
            let (event, link) = (event?, link?);
            let title = event["Subject"].clone();
            Detail::of(event, link).map_err(|error| corr_core::Error {
                message: unreadable(&title, &error).message,
                ..error
            })
        };
        let all = events.into_iter().zip(links).map(detail);
        Ok(ids.iter().map(|id| (*id).to_owned()).zip(all).collect())
    }
}

/// Without what has been deleted since it was listed.
fn found(items: impl Iterator<Item = Result<Item>>, is_cut: bool) -> Found {
    Found { items: items.filter(|item| !item.as_ref().is_err_and(is_gone)).collect(), is_cut }
}
