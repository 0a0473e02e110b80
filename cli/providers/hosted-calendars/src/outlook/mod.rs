//! Outlook Web's calls that read. `listing.rs` lists its events, `items.rs` reads one, and
//! `calls.rs` changes them.

mod calls;
mod items;
mod listing;
mod recurrence;

use std::collections::HashMap;
use std::ops::Range;

use async_trait::async_trait;
use corr_core::calendar::{Conference, Instance};
use corr_core::collection::{Collection, CollectionKey, Kind};
use corr_core::config::OUTLOOK_ORIGINS;
use corr_core::mail::Address;
use corr_core::route::Login;
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_rest::outlook::words::{
    compare, finding, joined, new_folder, numbered, page, shape, typed, well_known,
};
use corr_rest::outlook::{Action, Outlook, Shape, VENDOR, changed, outcome, outcomes, readers};
use corr_rest::{Answer, Api, Call};
use data_encoding::{BASE64, HEXUPPER};
use futures_util::future::{join_all, try_join_all};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use self::calls::{CREATED_AS, own_property};
use self::listing::Remembered;
use crate::global_id::global_id;
use crate::service::{Calendar, Found, Habits, Item, MOST_CALENDARS, Service, Step, shifted};

/// `PidLidCleanGlobalObjectId`, which stands for the UID in a search.
const GLOBAL_ID: u16 = 0x23;
const SCHEDULES: usize = 20;
/// The longest time for which Exchange says who is busy.
const SCHEDULE_DAYS: i32 = 42;

pub(crate) struct OutlookWeb {
    outlook: Outlook,
    /// A personal account makes no Teams links.
    is_personal: bool,
    /// The events last listed. No listing has guests or notes, so this saves it a second round trip.
    known: Mutex<HashMap<String, Remembered>>,
}

impl OutlookWeb {
    pub(crate) fn new(origin: &Url, login: Login) -> Self {
        let is_personal = origin.origin().ascii_serialization() == OUTLOOK_ORIGINS[2];
        Self { outlook: Outlook::new(origin, login), is_personal, known: Mutex::default() }
    }

    async fn schedules(
        &self,
        people: &[Address],
        window: Range<Timestamp>,
    ) -> Result<Vec<Result<Vec<Range<Timestamp>>>>> {
        let mailbox = |person: &Address| {
            let address = typed("EmailAddress", json!({ "Address": person.key() }));
            typed("MailboxData", json!({ "Email": address }))
        };
        let [start, end] = [window.start, window.end].map(listing::wall);
        let options = json!({
            "MergedFreeBusyIntervalInMinutes": 30,
            "RequestedView": "DetailedMerged",
            "TimeWindow": typed("Duration", json!({ "StartTime": start, "EndTime": end })),
        });
        let body = json!({
            "MailboxDataArray": people.iter().map(mailbox).collect::<Value>(),
            "FreeBusyViewOptions": typed("FreeBusyViewOptions", options),
        });
        let call = self.outlook.call(Action::GetUserAvailabilityInternal, body);
        let body = self.outlook.body(&call).await?;
        let all =
            body.field("Responses", |all| all.as_array().filter(|a| a.len() == people.len()))?;
        let times_of = |(person, said): (&Address, &Value)| {
            if let Err(failure) = outcome(said["ResponseMessage"].clone()) {
                let (whom, why) = (&person.address, failure.cause().message);
                let cause = format!("it is not known when {whom} is busy: {why}");
                return Err(Error::new(Code::Provider, cause));
            }
            let mut times = Vec::new();
            for one in said.object("CalendarView")?.list("Items")? {
                times.extend(items::is_busy(one)?.then_some(one.time("Start")?..one.time("End")?));
            }
            Ok(times)
        };
        Ok(people.iter().zip(all).map(times_of).collect())
    }
}

#[async_trait]
impl Service for OutlookWeb {
    fn api(&self) -> &Api {
        &self.outlook.api
    }

    fn habits(&self) -> Habits {
        Habits { vendor: VENDOR, ..Habits::EXCHANGE }
    }

    /// A calendar that someone has shared lies among the person's own, and nothing says whose it
    /// is. So only the first is known to be theirs.
    async fn calendars(&self) -> Result<Vec<Calendar>> {
        let (all, mut calendars) = (self.outlook.folders().await?, Vec::new());
        for one in &all {
            let levels = || one.ancestry(|id| all.iter().find(|other| other.id == id));
            if one.raw.kind()? != "CalendarFolder"
                || levels()
                    .iter()
                    .any(|level| level.is_hidden || level.well_known == "deleteditems")
            {
                continue;
            }
            let is_default = one.well_known == "calendar";
            calendars.push(Calendar {
                collection: Collection {
                    key: CollectionKey(one.id.clone()),
                    name: clean_line(&one.name),
                    writable: one.raw.object("EffectiveRights")?.flag("CreateContents")?,
                    shared: true,
                    is_default,
                },
                is_own: is_default,
                account: String::new(),
                conference: (is_default && !self.is_personal).then_some(Conference::Teams),
                reminders: Vec::new(),
            });
        }
        corr_core::limits::check("calendars", calendars.len(), MOST_CALENDARS)?;
        let has_first = calendars.iter().any(|one| one.is_own);
        has_first.then_some(calendars).ok_or_else(|| changed("DistinguishedFolderId"))
    }

    async fn are_private(&self, calendars: &[&Calendar]) -> Vec<bool> {
        let is_private = |calendar: &&Calendar| {
            let id = calendar.id().to_owned();
            async move {
                let folder =
                    self.outlook.permissions(&[&id]).await.and_then(|mut all| all.remove(0));
                folder.and_then(|folder| readers(&folder)).is_ok_and(|all| all.is_empty())
            }
        };
        join_all(calendars.iter().map(is_private).collect::<Vec<_>>()).await
    }

    fn new_calendar(&self, name: &str) -> Call {
        let body = new_folder(&well_known("calendar"), "CalendarFolder", "IPF.Appointment", name);
        self.outlook.call(Action::CreateFolder, body)
    }

    async fn list(
        &self,
        calendars: &[Calendar],
        window: Option<&Range<Timestamp>>,
    ) -> Vec<Result<Found>> {
        let mut asked = Vec::new();
        for calendar in calendars {
            asked.push(async move {
                match window {
                    Some(window) => self.within(calendar, window).await,
                    None => self.everything(calendar).await,
                }
            });
        }
        join_all(asked).await
    }

    async fn series(
        &self,
        calendar: &Calendar,
        id: &str,
        _: Option<Instance>,
    ) -> Result<Vec<Item>> {
        self.whole(calendar, id).await
    }

    async fn occurrence(
        &self,
        calendar: &Calendar,
        series: &Item,
        instance: Instance,
    ) -> Result<Option<Item>> {
        let Ok(at) = Timestamp::from_second(instance.0) else { return Ok(None) };
        for row in self.view(calendar, &(shifted(at, -2)..shifted(at, 2))).await? {
            // An exception has come with its series.
            if row.text("CalendarItemType")? == "Occurrence"
                && row.id("SeriesMasterItemId")? == series.id
            {
                let item = items::ordinary(&row, series)?;
                if item.entry.instance() == Some(instance) {
                    return Ok(Some(item));
                }
            }
        }
        Ok(None)
    }

    async fn find(&self, calendars: &[Calendar], uid: &str) -> Result<Vec<Option<String>>> {
        let bytes = HEXUPPER.decode(global_id(uid).as_bytes()).unwrap_or_default();
        let tests = [
            compare(&own_property(CREATED_AS), "IsEqualTo", uid),
            compare(&numbered("Meeting", GLOBAL_ID, "Binary"), "IsEqualTo", &BASE64.encode(&bytes)),
        ];
        let mut asked = Vec::new();
        for calendar in calendars {
            let test = joined("Or", tests[..=usize::from(calendar.is_own)].iter().cloned());
            let body = finding(&[calendar.id()], &shape("Item", []), &page(0, 1), Some(&test));
            asked.push(async move {
                let found =
                    self.outlook.read_one(&self.outlook.call(Action::FindItem, body)).await?;
                let first = found.object("RootFolder")?.list("Items")?.first();
                first.map(|item| item.id("ItemId").map(String::from)).transpose()
            });
        }
        try_join_all(asked).await
    }

    fn busy_days(&self) -> i32 {
        SCHEDULE_DAYS
    }

    async fn busy(
        &self,
        people: &[Address],
        window: Range<Timestamp>,
    ) -> Result<Vec<Result<Vec<Range<Timestamp>>>>> {
        let mut all = Vec::new();
        for some in people.chunks(SCHEDULES) {
            all.extend(self.schedules(some, window.clone()).await?);
        }
        Ok(all)
    }

    fn call(&self, calendar: &Calendar, step: Step) -> Result<Call> {
        self.call_for(calendar, step)
    }

    fn outcome(&self, answer: Answer) -> WriteResult<Option<String>> {
        let outcome = outcomes(&answer, 1)?.remove(0).map_err(|failure| match failure {
            WriteError::Rejected(error) => WriteError::Rejected(match error.code {
                Code::NotFound => Kind::Event.gone(),
                Code::Conflict if !error.message.contains("ErrorFolderExists") => {
                    Kind::Event.changed()
                }
                _ => error,
            }),
            other => other,
        })?;
        let id = outcome["Items"][0].id("ItemId").or_else(|_| outcome["Folders"][0].id("FolderId"));
        Ok(id.ok().map(String::from))
    }
}
