//! The plan of any change to a monitor's consents.

use std::sync::Arc;

use async_trait::async_trait;

use crate::account::Account;
use crate::guard::{Action, Approved, Outcome};
use crate::host::SettingsChange;
use crate::monitor::{Monitor, Watch};
use crate::operations::prelude::*;
use crate::reply::Details;
use crate::when::spell_length;

/// The account that is named, or the only one among `candidates`. It is never guessed.
pub(super) fn one(cx: &Context, mut candidates: Vec<Arc<Account>>) -> Result<Arc<Account>> {
    if candidates.len() > 1 {
        let names: Vec<_> = candidates.iter().map(|account| account.name.as_str()).collect();
        return Err(Error::usage("each account has a monitor of its own, and there are several")
            .hint(format!("Name one with --account: {}.", names.join(", "))));
    }
    let none = || Error::new(Code::Config, "there is no account yet").hint(cx.first_step());
    candidates.pop().ok_or_else(none)
}

/// The visible accounts whose monitor is on. There is at least one.
pub(super) fn monitored(cx: &Context) -> Result<Vec<Arc<Account>>> {
    let mut accounts = cx.visible()?;
    accounts.retain(|account| cx.monitor_of(account).is_some());
    if accounts.is_empty() {
        let hint = if cx.caller.is_mcp() {
            "The account's owner can run `corr monitor enable` in a terminal."
        } else {
            "Run `corr monitor enable`."
        };
        return Err(Error::new(Code::Config, "no monitor is on").hint(hint));
    }
    Ok(accounts)
}

/// The one monitor that a further consent is meant for.
pub(super) fn current(cx: &Context) -> Result<(Arc<Account>, Monitor)> {
    let account = one(cx, monitored(cx)?)?;
    let monitor = cx.monitor_of(&account).cloned().expect("only monitored accounts are left");
    Ok((account, monitor))
}

/// All that the monitor would do. Each preview shows it whole, since consents add up.
fn describe(account: &Account, monitor: &Monitor) -> Details {
    let pace = |source: &crate::monitor::Source| {
        let pace = Watch::pace_of(account, *source).try_into().unwrap_or_default();
        format!("{}, at least every {}", source.word(), spell_length(pace))
    };
    let saved = monitor.saved.as_ref().map(|it| format!("{}, revision {}", it.name, it.revision));
    let authorities = monitor.destination.as_ref().and_then(|it| it.ca_file.as_ref());
    let mut details = Details::default()
        .line("consents", monitor.consents().join(", "))
        .lines("watches", monitor.sources.iter().map(pace))
        .line_if("filter", monitor.is_filtered().then_some(&monitor.query))
        .line_if("saved_query", saved)
        .line("events_stay", if monitor.queue { "on disk" } else { "in memory only" })
        .line("events_hold", if monitor.content { "ids, senders and titles" } else { "ids only" })
        .line("notifies", if monitor.notify { "on this desktop" } else { "no" })
        .line_if("quiet_hours", monitor.quiet_hours)
        .line(
            "pace",
            format_args!(
                "after {} s, at most {} times an hour",
                monitor.debounce_seconds, monitor.per_hour
            ),
        )
        .line_if("destination", monitor.destination.as_ref().map(|it| &it.url))
        .line_if("destination_trusts", authorities.map(|path| path.display()));
    if let Some(runner) = &monitor.runner {
        let reads = if monitor.content { "what triggered it, in full" } else { "ids and counts" };
        details = details
            .line("runner", runner.program.display())
            .lines(
                "arguments",
                runner.arguments.iter().map(|it| crate::reply::json(it).to_string()),
            )
            .lines("readable_paths", runner.readable.iter().map(|path| path.display()))
            .line("time_limit", format_args!("{} s", runner.seconds))
            .line("runner_reads", reads)
            .line("runner_network", if monitor.runner_network { "any host" } else { "none" });
    }
    if monitor.content && (monitor.runner_network || monitor.destination.is_some()) {
        details.warnings.push("With these consents together, content leaves this machine.".into());
    }
    details
}

/// `monitor` is `None` to turn it off.
pub(super) fn plan(
    cx: &Context,
    account: &Account,
    monitor: Option<Monitor>,
    summary: &str,
) -> Result<Plan> {
    monitor.as_ref().map(Monitor::check).transpose()?;
    let details = match &monitor {
        Some(monitor) => describe(account, monitor),
        None => {
            Details::default().line("outcome", "all its consents end, and its events are removed")
        }
    };
    let change = SettingsChange::Monitor {
        account: account.id.clone(),
        before: cx.monitor_of(account).cloned().map(Box::new),
        after: monitor.map(Box::new),
    };
    let plan = change.plan(cx, format!("{summary} for account {}", account.name), details)?;
    Ok(Plan { action: Box::new(Follow(plan.action, account.id.clone())), ..plan })
}

/// A change of the settings that holds by the time it is reported as done.
struct Follow(Box<dyn Action>, String);

#[async_trait]
impl Action for Follow {
    async fn details(&self, cx: &Context) -> Result<Details> {
        self.0.details(cx).await
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let (mut outcome, monitoring) = (self.0.apply(approved, cx).await?, &cx.host().monitoring);
        match monitoring.follow_settings().await.and_then(|()| monitoring.health(&self.1)) {
            Ok(health) => outcome.warnings.extend(health.problems),
            Err(error) => outcome.warn(format!("The monitor has yet to follow this: {error}.")),
        }
        Ok(outcome)
    }
}
