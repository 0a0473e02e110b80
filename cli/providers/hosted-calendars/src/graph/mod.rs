//! Microsoft Graph's calls that read. `items.rs` reads its events and `calls.rs` changes them.

mod calls;
mod items;

use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use corr_core::calendar::{Conference, Instance};
use corr_core::collection::{Collection, CollectionKey};
use corr_core::mail::Address;
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result};
use corr_formats::calendar::Frame;
use corr_formats::calendar::pattern::{from_date_time, to_date_time};
use corr_rest::graph::literal;
use corr_rest::{Api, Call};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::global_id::global_id;
use crate::service::{
    Calendar, Found, Habits, Item, MOST_CALENDARS, Service, Step, all_pages, each, pieces, shifted,
    text, unless_gone, unsupported,
};

const SELECTED: &str = "id,iCalUId,type,seriesMasterId,originalStart,subject,body,location,start,\
    end,isAllDay,originalStartTimeZone,recurrence,showAs,isCancelled,isOrganizer,organizer,\
    attendees,responseStatus,isReminderOn,reminderMinutesBeforeStart,isOnlineMeeting,\
    onlineMeeting,onlineMeetingUrl,hasAttachments";
/// Where a new event keeps its UID, since `transactionId` cannot be filtered by.
const CREATED_AS: &str = "String {00020329-0000-0000-C000-000000000046} Name CorrUid";
/// A view spans at most five years.
const VIEW_DAYS: i32 = 1800;
/// The most series of one calendar whose exceptions a search asks for.
pub(crate) const MOST_SERIES: usize = 1000;
const SCHEDULES: usize = 20;

pub(crate) struct Graph {
    pub(crate) api: Arc<Api>,
}

impl Graph {
    fn at(&self, method: &'static str, calendar: &Calendar, rest: &[&str]) -> Call {
        self.api.call(method, &[&["me", "calendars", calendar.id()], rest].concat())
    }

    fn get(&self, calendar: &Calendar, rest: &[&str], more: &str) -> Call {
        // Notes are left as HTML, since Graph's text of them may include what is hidden.
        self.at("GET", calendar, rest).query("$select", format!("{SELECTED}{more}"))
    }

    fn view(&self, calendar: &Calendar, rest: &[&str], window: &Range<Timestamp>) -> Call {
        (self.get(calendar, rest, "").query("$top", "250"))
            .query("startDateTime", format!("{:.0}", window.start))
            .query("endDateTime", format!("{:.0}", window.end))
    }

    fn whole(&self, calendar: &Calendar, id: &str) -> Call {
        let more = ",exceptionOccurrences,cancelledOccurrences,locations,categories,importance,\
            sensitivity,responseRequested,allowNewTimeProposals,hideAttendees";
        self.get(calendar, &["events", id], more).query("$expand", "exceptionOccurrences")
    }

    /// A list of events has each series without its exceptions.
    async fn with_exceptions(
        &self,
        calendar: &Calendar,
        events: Vec<Value>,
        is_cut: bool,
    ) -> Found {
        let (mut series, single): (Vec<_>, Vec<_>) =
            events.into_iter().partition(|event| event["type"] == "seriesMaster");
        let is_cut = is_cut || series.len() > MOST_SERIES;
        series.truncate(MOST_SERIES);
        let calls: Vec<_> =
            series.iter().map(|one| self.whole(calendar, &text(&one["id"]))).collect();
        let mut all: Vec<_> = single.iter().map(items::read).collect();
        for answer in self.api.read_all(&calls).await {
            match answer.and_then(|answer| unless_gone(&answer)?.map(items::series).transpose()) {
                Ok(items) => all.extend(items.into_iter().flatten().map(Ok)),
                Err(error) => all.push(Err(error)),
            }
        }
        Found { items: all, is_cut }
    }
}

#[async_trait]
impl Service for Graph {
    fn api(&self) -> &Api {
        &self.api
    }

    fn habits(&self) -> Habits {
        Habits::EXCHANGE
    }

    async fn calendars(&self) -> Result<Vec<Calendar>> {
        let call = self.api.call("GET", &["me", "calendars"]).query("$top", "250");
        let all: Vec<Value> = self.api.pages(&call, "value", MOST_CALENDARS + 1).await?.items;
        corr_core::limits::check("calendars", all.len(), MOST_CALENDARS)?;
        let owner = |calendar: &Value| text(&calendar["owner"]["address"]).to_lowercase();
        let own = all.iter().find(|calendar| calendar["isDefaultCalendar"] == true).map(owner);
        let own = own.unwrap_or_default();
        let calendar = |one: &Value| Calendar {
            collection: Collection {
                key: CollectionKey(text(&one["id"])),
                name: clean_line(&text(&one["name"])),
                writable: one["canEdit"] == true,
                shared: true,
                is_default: one["isDefaultCalendar"] == true,
            },
            // To anyone but its owner, a calendar's permissions look empty.
            is_own: one["isDefaultCalendar"] == true || !own.is_empty() && owner(one) == own,
            account: own.clone(),
            conference: each(&one["allowedOnlineMeetingProviders"])
                .any(|name| name == "teamsForBusiness")
                .then_some(Conference::Teams),
            reminders: Vec::new(),
        };
        Ok(all.iter().map(calendar).collect())
    }

    async fn are_private(&self, calendars: &[&Calendar]) -> Vec<bool> {
        let calls: Vec<_> =
            calendars.iter().map(|one| self.at("GET", one, &["calendarPermissions"])).collect();
        let is_blind = |one: &Value| one["role"] == "none" || one["role"] == "freeBusyRead";
        let listed = all_pages(&self.api, &calls, "value").await.into_iter();
        listed
            .map(|all| all.is_ok_and(|(all, is_cut)| !is_cut && all.iter().all(is_blind)))
            .collect()
    }

    fn new_calendar(&self, name: &str) -> Call {
        self.api.call("POST", &["me", "calendars"]).json(&json!({ "name": name }))
    }

    async fn list(
        &self,
        calendars: &[Calendar],
        window: Option<&Range<Timestamp>>,
    ) -> Vec<Result<Found>> {
        let views = window.map(|window| pieces(window, VIEW_DAYS));
        let calls_of = |calendar| match &views {
            Some(views) => {
                views.iter().map(|view| self.view(calendar, &["calendarView"], view)).collect()
            }
            None => vec![self.get(calendar, &["events"], "").query("$top", "250")],
        };
        let calls: Vec<_> = calendars.iter().flat_map(calls_of).collect();
        let (mut listed, mut all) =
            (all_pages(&self.api, &calls, "value").await.into_iter(), Vec::new());
        for calendar in calendars {
            let own: Vec<_> = listed.by_ref().take(calls.len() / calendars.len()).collect();
            all.push(match own.into_iter().collect::<Result<(Vec<_>, Vec<_>)>>() {
                Ok((events, cuts)) => {
                    let events = events.into_iter().flatten().collect();
                    Ok(self.with_exceptions(calendar, events, cuts.contains(&true)).await)
                }
                Err(error) => Err(error),
            });
        }
        all
    }

    async fn series(
        &self,
        calendar: &Calendar,
        id: &str,
        _: Option<Instance>,
    ) -> Result<Vec<Item>> {
        let event = unless_gone(&self.api.read(&self.whole(calendar, id)).await?)?;
        event.map_or(Ok(Vec::new()), items::series)
    }

    async fn occurrence(
        &self,
        calendar: &Calendar,
        series: &Item,
        instance: Instance,
    ) -> Result<Option<Item>> {
        let Ok(at) = Timestamp::from_second(instance.0) else { return Ok(None) };
        let around = shifted(at, -2)..shifted(at, 2);
        let call = self.view(calendar, &["events", &series.id, "instances"], &around);
        let events: Vec<Value> = self.api.pages(&call, "value", usize::MAX).await?.items;
        let mut items = events.into_iter().flat_map(|event| items::of_series(event, series));
        Ok(items.find(|item| item.entry.instance() == Some(instance)))
    }

    async fn find(&self, calendars: &[Calendar], uid: &str) -> Result<Vec<Option<String>>> {
        let (name, value) = (literal(CREATED_AS), literal(uid));
        let filters = [
            format!("singleValueExtendedProperties/any(p:p/id eq {name} and p/value eq {value})"),
            format!("iCalUId eq {}", literal(&global_id(uid))),
        ];
        let filters = |calendar: &Calendar| &filters[..=usize::from(calendar.is_own)];
        let mut calls = Vec::new();
        for calendar in calendars {
            let call = self.at("GET", calendar, &["events"]).query("$select", "id");
            calls.extend(
                filters(calendar).iter().map(|filter| call.clone().query("$filter", filter)),
            );
        }
        let listed = all_pages(&self.api, &calls, "value").await.into_iter();
        let mut listed = listed.collect::<Result<Vec<_>>>()?.into_iter();
        let found = calendars.iter().map(|calendar| {
            let own: Vec<_> =
                listed.by_ref().take(filters(calendar).len()).flat_map(|(all, _)| all).collect();
            own.first().map(|event| text(&event["id"]))
        });
        Ok(found.collect())
    }

    async fn busy(
        &self,
        people: &[Address],
        window: Range<Timestamp>,
    ) -> Result<Vec<Result<Vec<Range<Timestamp>>>>> {
        let utc = TimeZone::UTC;
        let [from, to] =
            [window.start, window.end].map(|at| to_date_time(&Frame::Utc.exactly(at, &utc)));
        let call = |people: &[Address]| {
            let asked: Vec<_> = people.iter().map(Address::key).collect();
            let query = json!({ "schedules": asked, "startTime": from, "endTime": to });
            self.api.call("POST", &["me", "calendar", "getSchedule"]).json(&query)
        };
        let (calls, mut schedules) =
            (people.chunks(SCHEDULES).map(call).collect::<Vec<_>>(), Vec::new());
        for answer in self.api.read_all(&calls).await {
            let answer = answer?;
            if matches!(answer.status, 400 | 403 | 404 | 501) {
                let cause = "Microsoft does not tell this account when others are busy";
                return Err(unsupported(cause, "Only a work or school account can ask."));
            }
            schedules.extend(each(&answer.json::<Value>()?["value"]).cloned());
        }
        let times_of = |person: &Address| {
            let said = schedules
                .iter()
                .find(|one| text(&one["scheduleId"]).to_lowercase() == person.key());
            let said = said.filter(|said| said["error"].is_null()).ok_or_else(|| {
                Error::new(
                    Code::Provider,
                    format!("Microsoft does not say when {} is busy", person.address),
                )
            })?;
            let time = |time| from_date_time(time).map(|time| time.instant(&utc));
            let taken = each(&said["scheduleItems"]).filter(|one| items::is_busy(&one["status"]));
            taken.map(|one| Ok(time(&one["start"])?..time(&one["end"])?)).collect()
        };
        Ok(people.iter().map(times_of).collect())
    }

    fn call(&self, calendar: &Calendar, step: Step) -> Result<Call> {
        self.call_for(calendar, step)
    }
}
