//! One account's monitor at work: what it may look at, how often, and one look.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::{Event, Finding, Ledger, Monitor, Ring, Source, chat, items, mail, own};
use crate::account::Account;
use crate::collection::Kind;
use crate::config::{self, Vendor};
use crate::guard::{Context, Guard};
use crate::query::{self, Filter};
use crate::reply::json;
use crate::request::Caller;
use crate::store::AuditEvent;
use crate::{Error, Result, operations};

/// Microsoft's rules for Teams allow polling for changes once a day.
const DAILY: Duration = Duration::from_hours(24);
/// How far the time in a cursor may lag while nothing else in it changes.
const CURSOR_LAG: Duration = Duration::from_hours(1);

#[derive(Clone)]
pub struct Watch {
    pub guard: Arc<Guard>,
    pub account: Arc<Account>,
    pub monitor: Monitor,
    /// Those of the monitor's that the account has and that the policy lets be read.
    pub sources: Vec<Source>,
    /// Those of the monitor's sources of which the policy lets only a part be read, each with the
    /// folders or conversations that it lists.
    pub allow_lists: Vec<(Source, Vec<String>)>,
}

#[derive(Serialize, Deserialize)]
struct Cursor<T> {
    /// The server or folder that it is a position in.
    place: String,
    began: Timestamp,
    looked: Timestamp,
    state: T,
}

/// What a look at one source goes by.
pub(super) struct Look<'a> {
    pub(super) cx: Context,
    pub(super) account: &'a Arc<Account>,
    pub(super) filter: Filter,
    pub(super) ledger: &'a dyn Ledger,
    /// When the first look and the last one began. Nothing from before the first is news.
    pub(super) began: Timestamp,
    pub(super) looked: Timestamp,
    content: bool,
    place: String,
    stored: Option<String>,
}

impl Context {
    /// Those of the monitor's sources that this caller could read for itself.
    pub(crate) fn watchable(&self, account: &Account, monitor: &Monitor) -> Vec<Source> {
        let is_offered = |id: &&str| self.acting_as(id).is_ok_and(|cx| cx.is_offered(account));
        let is_readable =
            |source: &Source| source.operations(monitor.is_filtered()).iter().all(is_offered);
        monitor.sources.iter().copied().filter(is_readable).collect()
    }

    pub(crate) fn monitor_of(&self, account: &Account) -> Option<&Monitor> {
        self.setup.settings.monitors.accounts.get(&account.id)
    }
}

impl Watch {
    /// The monitors that are on, by the settings as they are now.
    pub fn all(guard: &Arc<Guard>) -> Result<Vec<Self>> {
        let cx = guard.unattended("monitor.events")?;
        let watch = |account: &Arc<Account>| {
            let monitor = cx.monitor_of(account)?.clone();
            let sources = cx.watchable(account, &monitor);
            let listed = |source: &Source| match source {
                _ if !sources.contains(source) => Some(&[][..]),
                Source::Mail => cx.policy().folders(&account.name),
                Source::Chat => cx.policy().conversations(&account.name),
                Source::Calendar | Source::Tasks => None,
            };
            let allow_lists =
                monitor.sources.iter().filter_map(|it| Some((*it, listed(it)?.to_vec()))).collect();
            let (guard, account) = (guard.clone(), account.clone());
            Some(Self { guard, account, monitor, sources, allow_lists })
        };
        Ok(cx.setup.accounts.iter().filter_map(watch).collect())
    }

    pub fn guard(&self) -> &Arc<Guard> {
        &self.guard
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.account, &other.account)
            && (&self.monitor, &self.sources) == (&other.monitor, &other.sources)
            && self.allow_lists == other.allow_lists
    }

    /// How long it waits between looks when nothing rings.
    pub fn pace(&self, source: Source) -> Duration {
        Self::pace_of(&self.account, source)
    }

    pub(crate) fn pace_of(account: &Account, source: Source) -> Duration {
        match (account.config.source(source.need()), source) {
            (Some((_, config::Source::Hosted(hosted))), Source::Chat)
                if hosted.provider == Vendor::Microsoft =>
            {
                DAILY
            }
            (Some((_, config::Source::Hosted(_))), Source::Calendar | Source::Tasks) => {
                Duration::from_mins(5)
            }
            (Some((_, config::Source::Folder(_))), Source::Calendar | Source::Tasks) => {
                Duration::from_secs(10)
            }
            _ => Duration::from_mins(1),
        }
    }

    /// Rings as the provider pushes, until the connection fails. Without push it never returns.
    pub async fn listen(&self, source: Source, ring: Ring<'_>) -> Result<()> {
        match source {
            Source::Mail => {
                let cx = self.context(source)?;
                let filter = query::parse(&self.monitor.query, &cx.now)?;
                mail::listen(&cx, &self.account, &filter, ring).await
            }
            Source::Chat => self.account.chat()?.listen(ring).await,
            Source::Calendar | Source::Tasks => std::future::pending().await,
        }
    }

    /// Records what has happened since the last look. Gives the reasons why some of it was unreadable.
    pub async fn look(&self, source: Source, ledger: &dyn Ledger) -> Result<Vec<Error>> {
        let account = &self.account;
        // A write of our own that lands during the look would not be known for one in the next.
        own::settled(&self.context(source)?, account).await?;
        let cx = self.context(source)?;
        let place = match source {
            Source::Mail => account.mailbox.clone(),
            Source::Calendar => account.place(Kind::Event),
            Source::Tasks => account.place(Kind::Task) + account.tasks()?.change_mode(),
            Source::Chat => account.chat_place() + account.chat()?.change_mode(),
        };
        let now = cx.now.timestamp();
        let known = ledger.cursor()?.and_then(|text| {
            let cursor: Cursor<Option<IgnoredAny>> = serde_json::from_str(&text).ok()?;
            (cursor.place == place).then_some((text, cursor))
        });
        let (stored, has_looked, (began, looked)) = if let Some((text, cursor)) = known {
            (Some(text), cursor.state.is_some(), (cursor.began, cursor.looked))
        } else {
            // Should this look fail, a later one knows from when on things are news.
            let start = Cursor { place: place.clone(), began: now, looked: now, state: () };
            ledger.record(Vec::new(), Some(&json(&start).to_string()))?;
            (None, false, (now, now))
        };
        // This rule holds across restarts too.
        if has_looked && self.pace(source) == DAILY && now < looked + DAILY {
            return Ok(Vec::new());
        }
        let (filter, content) = (query::parse(&self.monitor.query, &cx.now)?, self.monitor.content);
        let look = Look { cx, account, filter, ledger, began, looked, content, place, stored };
        match source {
            Source::Mail => mail::look(&look).await,
            Source::Calendar => items::look_at_calendars(&look).await,
            Source::Tasks => items::look_at_tasks(&look).await,
            Source::Chat => chat::look(&look).await,
        }
    }

    fn context(&self, source: Source) -> Result<Context> {
        let operations = source.operations(self.monitor.is_filtered());
        let cx = self.guard.unattended(operations[0])?;
        operations.iter().try_for_each(|id| cx.acting_as(id)?.admit(&self.account))?;
        Ok(cx)
    }

    /// Notes in the audit that events went to a runner or a destination.
    pub fn audit(&self, sink: &'static str, is_done: bool) -> Result<()> {
        self.guard.unattended("monitor.events")?.store().append(&[AuditEvent {
            time: Timestamp::now(),
            operation: format!("monitor.{sink}"),
            effect: operations::Effect::External.word().into(),
            caller: Caller::Cli.kind().into(),
            account: self.account.id.clone(),
            provider: String::new(),
            result: if is_done { "done" } else { "failed" }.into(),
            reason: "rule".into(),
        }])
    }
}

impl Look<'_> {
    /// Whether no look has begun before this one.
    pub(super) fn is_first(&self) -> bool {
        self.stored.is_none()
    }

    /// What the last look left for this one.
    pub(super) fn state<T: DeserializeOwned + Default>(&self) -> T {
        let cursor = self.stored.as_deref().and_then(|text| serde_json::from_str(text).ok());
        cursor.map(|cursor: Cursor<T>| cursor.state).unwrap_or_default()
    }

    /// Adds the content, where the person has consented to that.
    pub(super) fn about(&self, event: Event, from: &str, title: &str) -> Event {
        if self.content { event.about(from, title) } else { event }
    }

    /// Ends the look. One that found nothing seldom costs a write.
    pub(super) fn finish(&self, findings: Vec<Finding>, state: &impl Serialize) -> Result<()> {
        let (now, state) = (self.cx.now.timestamp(), json(state));
        let text = |looked| {
            let (place, began) = (self.place.clone(), self.began);
            json(&Cursor { place, began, looked, state: &state }).to_string()
        };
        let is_recent = now < self.looked + CURSOR_LAG;
        let is_same = findings.is_empty() && self.stored == Some(text(self.looked));
        if is_same && is_recent && !own::has_written(self)? {
            return Ok(());
        }
        self.ledger.record(findings, Some(&text(now)))
    }
}
