//! From the id that a caller gives to the event it means, and to how much of a series.

use std::sync::Arc;

use super::ids::{event_id, split};
use crate::account::Account;
use crate::calendar::{Event, Instance, Occurrence, Scope};
use crate::collection::{ItemKey, Kind};
use crate::guard::Context;
use crate::{Error, Result, collections};

/// An event that the caller may read, as it is now.
#[derive(Clone)]
pub(crate) struct Target {
    /// The id of the event or, for an occurrence, of its series.
    pub(crate) series: String,
    pub(crate) account: Arc<Account>,
    pub(crate) event: Event,
}

impl Target {
    pub(crate) async fn of(cx: &Context, id: &str) -> Result<Self> {
        let id = id.trim().to_lowercase();
        let (series, instance) = split(&id)?;
        let (account, key) = collections::locate(cx, Kind::Event, series)?;
        Self::read(cx, series.to_owned(), account, &key, instance).await
    }

    pub(super) async fn read(
        cx: &Context,
        series: String,
        account: Arc<Account>,
        key: &ItemKey,
        instance: Option<Instance>,
    ) -> Result<Self> {
        // Every preview shows the event.
        cx.acting_as("event.read")?.admit(&account)?;
        let event = account.calendar()?.read(key, instance, &cx.viewer(&account)).await?;
        Ok(Self { series, account, event })
    }

    pub(crate) fn id(&self) -> String {
        event_id(&self.series, self.event.instance)
    }

    /// What a write reaches. Unless a scope says otherwise, that is exactly what the id names.
    pub(crate) fn aim(&self, scope: Option<Scope>) -> Result<Occurrence> {
        let Event { key, instance, revision, .. } = &self.event;
        let scope = match (instance, scope) {
            (Some(_), scope) => scope.unwrap_or(Scope::This),
            (None, Some(Scope::This | Scope::Following)) if self.event.is_recurring() => {
                return Err(Error::usage(format!("`{}` names a whole series", self.series))
                    .hint("Give the id of one occurrence, as `corr agenda` shows it."));
            }
            (None, _) => Scope::Series,
        };
        Ok(Occurrence { key: key.clone(), instance: *instance, scope, revision: revision.clone() })
    }

    /// The event and, where a write reaches beyond it, its series, from which it may differ.
    pub(crate) async fn reached(&self, cx: &Context, scope: Scope) -> Result<Vec<Event>> {
        let mut events = vec![self.event.clone()];
        if self.event.instance.is_some() && scope != Scope::This {
            let viewer = cx.viewer(&self.account);
            events.push(self.account.calendar()?.read(&self.event.key, None, &viewer).await?);
        }
        Ok(events)
    }
}
