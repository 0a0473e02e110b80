//! The day at a glance for a model. Its rows do not repeat what their headings say.

use corr_core::reply::Today;
use jiff::civil::Date;

use super::{chat, events, mail, task};

pub(super) fn text(today: &Today) -> String {
    let day = today.now.parse::<Date>().ok();
    let parts = [
        ("events", "", today.events.as_deref().map(|all| events::rows(all, day))),
        ("tasks", " due", today.tasks.as_deref().map(|all| task::rows(all, day))),
        ("unread", "", today.unread.as_deref().map(|all| mail::rows(all, day))),
        ("mentions", "", today.mentions.as_deref().map(chat::rows)),
    ];
    let weekday = day.map(|day| day.strftime("%a ").to_string()).unwrap_or_default();
    let mut lines = vec![format!("Now: {weekday}{}", today.now)];
    for (name, which, rows) in parts {
        let is_in = |names: &[String]| names.iter().any(|other| other == name);
        let more = if is_in(&today.truncated) { " (not all)" } else { "" };
        let rows = rows.map(|rows| if rows.is_empty() { "None.".into() } else { rows });
        lines.extend(rows.map(|rows| format!("{name}{which}{more}:\n{rows}")));
        lines.extend(is_in(&today.denied).then(|| format!("The policy withholds {name}.")));
    }
    lines.join("\n")
}
