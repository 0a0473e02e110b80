//! Where a store truly differs from the others. `docs/calendar-providers.md` tells of each.

use serde_json::{Value, json};

use crate::collections::{Backend, Desk, Hosted, Kind};

pub(crate) const GOOGLE: Backend = hosted("google", "google_calendar");
pub(crate) const GRAPH: Backend = hosted("microsoft", "graph_calendar");
/// Another way into the same calendars.
pub(crate) const OUTLOOK_WEB: Backend = hosted("outlook-web", "graph_calendar");

const fn hosted(provider: &'static str, fake: &'static str) -> Backend {
    Backend::Hosted(Hosted { provider, service: "calendar", kind: Kind::Event, fake })
}

#[derive(Clone, Copy)]
pub(crate) enum Trait {
    /// It tells guests and organizers itself.
    Schedules,
    /// It puts a time without a zone into the calendar's.
    NoFloatingTimes,
    NoRulesBySeconds,
    OneReminder,
    /// It keeps no meeting link but one that it has made.
    NoOtherLinks,
    NoMoves,
    DropsDeclined,
    /// It stores an invitation when that arrives, and takes none from a program.
    StoresInvitations,
}

impl Trait {
    pub(crate) fn of(self, desk: &Desk) -> bool {
        let stores: &[Backend] = match self {
            Self::Schedules => &[Backend::Cyrus, GOOGLE, GRAPH, OUTLOOK_WEB],
            Self::NoFloatingTimes | Self::NoRulesBySeconds => &[GOOGLE, GRAPH, OUTLOOK_WEB],
            Self::OneReminder
            | Self::NoOtherLinks
            | Self::NoMoves
            | Self::DropsDeclined
            | Self::StoresInvitations => &[GRAPH, OUTLOOK_WEB],
        };
        stores.contains(&desk.backend)
    }
}

/// An order to the desk's fake, if it is on one.
#[track_caller]
pub(crate) fn order(desk: &Desk, name: &str, arguments: Value) -> Value {
    let Backend::Hosted(Hosted { fake, .. }) = desk.backend else { return Value::Null };
    desk.vendors().order(&desk.address, &format!("{fake}.{name}"), arguments)
}

/// The messages that a vendor has sent to someone.
pub(crate) fn sent(desk: &Desk, to: &str) -> Vec<String> {
    serde_json::from_value(order(desk, "sent", json!({ "to": to }))).unwrap_or_default()
}
