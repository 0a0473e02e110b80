//! What a vendor supplies. It knows its own calls and words, and nothing of scopes or previews.

use std::ops::Range;

use async_trait::async_trait;
use corr_core::calendar::{Answer, Conference, Instance};
use corr_core::collection::{Collection, Kind};
use corr_core::mail::Address;
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_formats::calendar::Entry;
use corr_rest::{Api, Call};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

/// The most items that are listed from one calendar.
pub(crate) const MOST_ITEMS: usize = 10_000;
pub(crate) const MOST_CALENDARS: usize = 1000;
pub(crate) const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Stands for the link of a conference until the vendor has made it.
pub(crate) const NEW_LINK: &str = "https://conference.invalid/";

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Calendar {
    /// It counts as shared until [`Service::are_private`] says otherwise.
    pub collection: Collection,
    pub is_own: bool,
    /// The account's address as the vendor has it, in lower case. Empty if it is not told.
    pub account: String,
    pub conference: Option<Conference>,
    /// Those of an event that has none of its own.
    pub reminders: Vec<SignedDuration>,
}

impl Calendar {
    pub(crate) fn id(&self) -> &str {
        &self.collection.key.0
    }
}

/// One of the vendor's events: a single one, a series, or an occurrence.
#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub id: String,
    pub etag: String,
    /// The id of its series, or its own.
    pub series: String,
    pub uid: String,
    pub entry: Entry,
    /// The addresses in it that stand for the calendar's owner.
    pub own: Vec<Address>,
    /// The owner's answer, where it is kept apart from the guests.
    pub answer: Option<Answer>,
    /// Whether it is an occurrence that has been taken out, of which only the name is known.
    pub is_removed: bool,
    /// Whether it follows the clocks of a zone that only the vendor knows.
    pub has_strange_zone: bool,
    /// As the vendor gave it. A listing leaves it out.
    pub raw: Value,
}

/// What was found in one calendar.
#[derive(Default)]
pub(crate) struct Found {
    pub items: Vec<Result<Item>>,
    pub is_cut: bool,
}

/// One call that changes a calendar.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    /// `like` is the series that it continues, of which all that is not understood is taken over.
    Insert {
        uid: &'a str,
        entry: &'a Entry,
        like: Option<&'a Item>,
    },
    /// Stores someone else's event, and tells nobody.
    Import {
        uid: &'a str,
        entry: &'a Entry,
    },
    /// Sets the fields in which the two differ.
    Patch {
        item: &'a Item,
        before: &'a Entry,
        after: &'a Entry,
        tells: bool,
    },
    Remove {
        item: &'a Item,
        comment: &'a str,
        tells: bool,
    },
    Respond {
        item: &'a Item,
        answer: Answer,
        comment: &'a str,
    },
    Move {
        item: &'a Item,
        to: &'a Calendar,
        tells: bool,
    },
    /// Changes nothing but its ETag, so that no earlier conditional call can still take effect.
    Fence {
        item: &'a Item,
    },
}

/// Where the vendors differ in what a write does.
pub(crate) struct Habits {
    pub vendor: &'static str,
    /// Whether an event leaves the calendar when it is declined.
    pub drops_declined: bool,
    /// Whether the message about a removal carries a comment.
    pub comments_removals: bool,
    /// Whether a change of nothing but the guests is told only to those who come or go.
    pub spares_staying_guests: bool,
    /// Whether a change to one occurrence gives the others a new ETag too.
    pub shares_etags: bool,
}

impl Habits {
    pub(crate) const EXCHANGE: Self = Self {
        vendor: "Microsoft",
        drops_declined: true,
        comments_removals: true,
        spares_staying_guests: true,
        shares_etags: true,
    };
}

#[async_trait]
pub(crate) trait Service: Send + Sync {
    fn api(&self) -> &Api;
    fn habits(&self) -> Habits;
    async fn calendars(&self) -> Result<Vec<Calendar>>;
    /// For each, whether it is known that nobody else sees its events.
    async fn are_private(&self, calendars: &[&Calendar]) -> Vec<bool>;
    fn new_calendar(&self, name: &str) -> Call;
    /// For each calendar its single events and occurrences in the window or, without one, all its
    /// single events and whole series.
    async fn list(
        &self,
        calendars: &[Calendar],
        window: Option<&Range<Timestamp>>,
    ) -> Vec<Result<Found>>;
    /// An event with all its exceptions, or nothing if it is gone. Where the calendar has only
    /// single occurrences of it, the one that is `aimed` at.
    async fn series(
        &self,
        calendar: &Calendar,
        id: &str,
        aimed: Option<Instance>,
    ) -> Result<Vec<Item>>;
    /// One occurrence, unless it is cancelled.
    async fn occurrence(
        &self,
        calendar: &Calendar,
        series: &Item,
        instance: Instance,
    ) -> Result<Option<Item>>;
    /// For each calendar, the id of the series that was created under this UID or, in one of the
    /// person's own, that has it.
    async fn find(&self, calendars: &[Calendar], uid: &str) -> Result<Vec<Option<String>>>;
    /// Graph answers for 62 days, and Google for about three months.
    fn busy_days(&self) -> i32 {
        60
    }
    /// For each person, within a window of at most [`Self::busy_days`].
    async fn busy(
        &self,
        people: &[Address],
        window: Range<Timestamp>,
    ) -> Result<Vec<Result<Vec<Range<Timestamp>>>>>;
    /// The call that takes a step, or `Unsupported`. It sends nothing.
    fn call(&self, calendar: &Calendar, step: Step) -> Result<Call>;
    /// The id in the answer to a write, if there is one.
    fn outcome(&self, answer: corr_rest::Answer) -> WriteResult<Option<String>> {
        if answer.status == 412 {
            return Err(WriteError::Rejected(Kind::Event.changed()));
        }
        let answer = answer.found(|| Kind::Event.gone()).map_err(WriteError::Rejected)?;
        Ok(answer.json::<Value>().ok().and_then(|body| Some(body["id"].as_str()?.to_owned())))
    }
}

/// Makes the call, and gives its [`Service::outcome`].
pub(crate) async fn send(service: &dyn Service, call: &Call) -> WriteResult<Option<String>> {
    service.outcome(service.api().write(call).await?)
}

/// The answers to calls that list, each to its last page.
pub(crate) async fn all_pages(
    api: &Api,
    calls: &[Call],
    key: &str,
) -> Vec<Result<(Vec<Value>, bool)>> {
    let answers = api.read_all(calls).await;
    let pages = calls.iter().zip(answers).map(|(call, answer)| async move {
        let paged = api.pages_from(call, answer?, key, MOST_ITEMS).await?;
        Ok((paged.items, paged.is_cut))
    });
    futures_util::future::join_all(pages).await
}

/// The body of a success, or nothing for an item that is not there.
pub(crate) fn unless_gone(answer: &corr_rest::Answer) -> Result<Option<Value>> {
    if matches!(answer.status, 404 | 410) { Ok(None) } else { answer.json().map(Some) }
}

/// The window in pieces, since a vendor answers only for so many days at once.
pub(crate) fn pieces(window: &Range<Timestamp>, days: i32) -> Vec<Range<Timestamp>> {
    let after = |start: Timestamp| shifted(start, days).min(window.end);
    let starts = std::iter::successors(Some(window.start), |start| Some(after(*start)));
    starts.take_while(|start| *start < window.end).map(|start| start..after(start)).collect()
}

pub(crate) fn shifted(time: Timestamp, days: i32) -> Timestamp {
    time.checked_add(DAY * days).unwrap_or(time)
}

pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(crate) fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(crate) fn unsupported(cause: impl Into<String>, hint: &str) -> Error {
    Error::new(Code::Unsupported, cause).hint(hint)
}

/// Says which event could not be read.
pub(crate) fn unreadable(title: &Value, error: &Error) -> Error {
    let title = corr_core::text::clean_line(&text(title));
    Error::new(Code::Provider, format!("the event `{title:.60}` cannot be read: {error}"))
}

/// The fields in which two entries differ. Guests' answers are theirs, and do not count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Title,
    Location,
    Notes,
    Link,
    Time,
    Repeats,
    Guests,
    Busy,
    Reminders,
}

impl Field {
    /// Without `before`, all that a new event states.
    pub(crate) fn changed(before: Option<&Entry>, after: &Entry) -> Vec<Self> {
        let differs =
            |is_same: fn(&Entry, &Entry) -> bool| before.is_none_or(|b| !is_same(b, after));
        let fields = [
            (Self::Title, differs(|a, b| a.title == b.title)),
            (Self::Location, differs(|a, b| a.location == b.location)),
            (Self::Notes, differs(|a, b| a.notes.trim() == b.notes.trim())),
            (Self::Link, before.map_or("", |before| &before.link) != after.link),
            (Self::Time, differs(|a, b| (&a.start, &a.end) == (&b.start, &b.end))),
            (Self::Repeats, before.map_or(&[][..], |before| &before.repeats) != after.repeats),
            (Self::Guests, differs(|a, b| guests(a) == guests(b))),
            (Self::Busy, differs(|a, b| a.busy == b.busy)),
            (Self::Reminders, differs(|a, b| reminders(a) == reminders(b))),
        ];
        fields.into_iter().filter_map(|(field, differs)| differs.then_some(field)).collect()
    }
}

fn guests(entry: &Entry) -> std::collections::BTreeSet<String> {
    entry.guests.iter().map(|guest| guest.address.key()).collect()
}

fn reminders(entry: &Entry) -> std::collections::BTreeSet<SignedDuration> {
    entry.reminders.iter().copied().collect()
}

/// The guests as the vendor lists them. One who stays is kept as they were, with their answer.
pub(crate) fn attendees(
    old: &Value,
    entry: &Entry,
    address_of: fn(&Value) -> Address,
    new: fn(&corr_core::calendar::Guest) -> Value,
) -> Value {
    let listed = entry.guests.iter().map(|guest| {
        let kept = each(old).find(|one| address_of(one).key() == guest.address.key());
        kept.cloned().unwrap_or_else(|| new(guest))
    });
    listed.collect()
}

/// Each reminder in minutes, if the vendor takes so many that are due so early.
pub(crate) fn minutes(entry: &Entry, vendor: &str, most: usize, days: i32) -> Result<Vec<i64>> {
    let fits = |before: &SignedDuration| before.as_secs() % 60 == 0 && *before <= DAY * days;
    if entry.reminders.len() > most || !entry.reminders.iter().all(fits) {
        let most = corr_core::reply::count(most, "reminder");
        let cause = format!("{vendor} keeps at most {most}, in whole minutes up to {days} days");
        return Err(unsupported(cause, "Give other reminders."));
    }
    Ok(entry.reminders.iter().map(SignedDuration::as_mins).collect())
}
