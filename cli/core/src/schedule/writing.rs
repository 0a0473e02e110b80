//! Plans a write to a calendar from its rehearsal, carries it out, and then tells who must know.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;
use super::clashes::{Neighbours, clashes};
use super::fields::long_text;
use super::ids::event_id;
use super::notices::Letter;
use crate::account::Account;
use crate::calendar::{
    Answer, Event, EventChange, EventWrite, Notice, Notifier, Occurrence, Scope,
};
use crate::collection::{Kind, Viewer};
use crate::guard::{Action, Approved, Context, Outcome, Plan};
use crate::mail::Address;
use crate::operations::{self, Effect};
use crate::reply::{Details, ItemResult};
use crate::store::{Evidence, Inverse};
use crate::{Code, Error, Result, WriteError, collections, digest, limits, mailbox};

#[derive(Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Remark {
    /// A few words for those who are told
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
}

impl Remark {
    pub(crate) fn text(&self) -> Result<String> {
        long_text("comment", self.comment.as_deref().unwrap_or_default())
    }
}

/// A write, before it is known whom it concerns.
pub(crate) struct Intent {
    pub(crate) account: Arc<Account>,
    /// The event that it changes, unless it makes one.
    pub(crate) target: Option<Target>,
    pub(crate) write: EventWrite,
    /// What it amounts to if it tells nobody.
    pub(crate) effect: Effect,
    /// What else is at its time, if that has been looked up already.
    pub(crate) neighbours: Option<Neighbours>,
}

/// How the people concerned learn of a write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Carrier {
    Server,
    Mail,
    Nobody,
}

pub(super) struct Change {
    pub(super) account: Arc<Account>,
    pub(super) viewer: Viewer,
    pub(super) write: EventWrite,
    pub(super) before: Option<Target>,
    /// The event as the write leaves it or, if that removes it, as it was.
    outcome: Event,
    pub(super) notified: Vec<Address>,
    pub(super) carrier: Carrier,
}

impl EventWrite {
    pub(super) fn target(&self) -> Option<&Occurrence> {
        match self {
            Self::Edit { target, .. }
            | Self::Move { target, .. }
            | Self::Cancel { target, .. }
            | Self::Respond { target, .. } => Some(target),
            Self::Create { .. } | Self::Adopt { .. } => None,
        }
    }

    pub(super) fn answer(&self) -> Option<Answer> {
        match self {
            Self::Respond { answer, .. } | Self::Adopt { answer, .. } => Some(*answer),
            _ => None,
        }
    }

    pub(super) fn comment(&self) -> &str {
        match self {
            Self::Cancel { comment, .. }
            | Self::Respond { comment, .. }
            | Self::Adopt { comment, .. } => comment,
            _ => "",
        }
    }

    /// Whether it lays claim to time.
    fn takes_time(&self) -> bool {
        match self {
            Self::Edit { change, .. } => change.period.is_some() || change.busy == Some(true),
            Self::Move { .. } | Self::Cancel { .. } => false,
            _ => self.answer() != Some(Answer::Declined),
        }
    }
}

/// Equal for answers that say the same about the same state of an event, however they travel.
pub(super) fn answer_digest(
    account: &Account,
    event: &Event,
    said: impl std::fmt::Debug,
    told: &[Address],
) -> String {
    let Event { uid, instance, sequence, period, title, .. } = event;
    let told: Vec<_> = told.iter().map(Address::key).collect();
    digest::hash([format!(
        "{:?}",
        (&account.id, uid, instance, sequence, period, title, said, told)
    )])
}

impl Intent {
    pub(crate) fn on(target: Target, effect: Effect, write: EventWrite) -> Self {
        let account = target.account.clone();
        Self { account, target: Some(target), write, effect, neighbours: None }
    }

    pub(crate) async fn plan(self, cx: &Context) -> Result<Plan> {
        let Self { account, target, write, effect, neighbours } = self;
        let viewer = cx.viewer(&account);
        let rehearsal = account.calendar()?.rehearse(&write, &viewer).await?;
        limits::check("people to notify", rehearsal.notified.len(), limits::RECIPIENTS)?;
        let events = target.iter().map(|target| &target.event).chain(&rehearsal.event);
        let mut collections: Vec<_> = events.clone().map(|event| event.calendar.clone()).collect();
        collections.dedup();
        let outcome = events.last().cloned().ok_or_else(|| Kind::Event.gone())?;
        let carrier = match rehearsal.notifier {
            Notifier::Provider => Carrier::Server,
            Notifier::Caller if account.config.can_send() => Carrier::Mail,
            Notifier::Caller => Carrier::Nobody,
        };
        let (recipients, notified) = (rehearsal.notified.clone(), rehearsal.notified);
        let change = Change { account, viewer, write, before: target, outcome, notified, carrier };

        let mut warnings = [rehearsal.notes, change.cautions()].concat();
        if change.write.takes_time() {
            warnings.extend(clashes(cx, &change.outcome, neighbours).await);
        }
        let mails = carrier == Carrier::Mail && !recipients.is_empty();
        let amounts_to = mails.then(|| operations::find("mail.send")).transpose()?;
        let effect = if recipients.is_empty() { effect } else { effect.max(Effect::External) };
        let (evidence, bytes) = match &change.write {
            EventWrite::Create { uid, .. } => {
                (Some(Evidence::Created(Kind::Event, uid.clone())), 0)
            }
            EventWrite::Adopt { invitation, .. } => (None, invitation.len()),
            _ => (None, 0),
        };
        // These are conditional on a revision, so they cannot take effect twice.
        let insists = matches!(change.write, EventWrite::Edit { .. } | EventWrite::Cancel { .. });
        let bytes = bytes + 2 * change.outcome.notes.len();
        let items = change.before.iter().map(Target::id).collect();
        let (account, summary, digest) =
            (change.account.clone(), change.summary(), change.digest());
        let plan = Plan::new(Some(&account), effect, summary, digest, change);
        Ok(Plan {
            items,
            recipients,
            collections,
            amounts_to,
            insists,
            evidence,
            warnings,
            bytes,
            ..plan
        })
    }
}

impl Change {
    pub(super) fn old_or_new(&self) -> &Event {
        self.before.as_ref().map_or(&self.outcome, |target| &target.event)
    }

    pub(super) fn new_or_old(&self) -> &Event {
        &self.outcome
    }

    /// It leaves out the random UIDs, so that the same command gives the same digest.
    fn digest(&self) -> String {
        let of =
            |what: &dyn std::fmt::Debug| digest::hash([&self.account.id, &format!("{what:?}")]);
        match &self.write {
            EventWrite::Create { calendar, fields, .. } => of(&(calendar, fields)),
            EventWrite::Edit { target, change, .. } => of(&(target, change)),
            write @ (EventWrite::Move { .. } | EventWrite::Cancel { .. }) => of(write),
            EventWrite::Respond { answer, comment, .. }
            | EventWrite::Adopt { answer, comment, .. } => {
                let is_widened = |to: &Occurrence| to.instance.is_some() && to.scope != Scope::This;
                let said = (answer, comment, self.write.target().is_some_and(is_widened));
                answer_digest(&self.account, &self.outcome, said, &self.notified)
            }
        }
    }

    /// The id of the event as the write has left it.
    fn id_after(&self, cx: &Context, event: &Event) -> Result<String> {
        if let (EventWrite::Move { .. }, Some(moved)) = (&self.write, &self.before) {
            cx.store().reassign_item(&moved.series, &event.key)?;
            return Ok(moved.id());
        }
        let series = collections::identify(cx, &self.account, Kind::Event, &[&event.key])?.concat();
        let is_new = matches!(self.write, EventWrite::Create { .. });
        Ok(event_id(&series, event.instance.filter(|_| !is_new)))
    }

    fn inverse(&self, id: &str, event: &Event) -> Option<Inverse> {
        let revision = event.revision.clone();
        match (&self.write, &self.before) {
            (EventWrite::Create { fields: EventChange { invite, .. }, .. }, _)
                if invite.is_empty() =>
            {
                Some(Inverse::RemoveEvent { id: id.to_owned(), revision })
            }
            (EventWrite::Move { .. }, Some(Target { series, event: old, .. }))
                if self.notified.is_empty() =>
            {
                let to = old.key.collection.clone();
                Some(Inverse::MoveEvent { id: series.clone(), revision, to })
            }
            _ => None,
        }
    }

    /// Mails a notice once, to those of its recipients whom the preview named.
    async fn mail(&self, approved: &Approved, cx: &Context, mut notice: Notice) -> Outcome {
        let was_shown = |to: &Address| self.notified.iter().any(|shown| shown.key() == to.key());
        notice.recipients.retain(|to| to.is_valid() && was_shown(to));
        let (mut outcome, to) = (Outcome::default(), Address::joined(&notice.recipients));
        if notice.recipients.is_empty() {
            return outcome;
        }
        let old = self.old_or_new();
        let aimed = if notice.method == "CANCEL" { old } else { &self.outcome };
        // A guest of other occurrences must not learn of this one from the text of the mail.
        let told = cx.host().calendar_format.invitation(notice.icalendar.as_bytes(), &self.viewer);
        let is_about_aimed = |told: &Event| {
            let is_theirs = notice.recipients.iter().all(|to| aimed.has_guest(to));
            notice.method == "REPLY" || (is_theirs && told.uid == aimed.uid)
        };
        let other = told.map(|told| told.event).ok().filter(|told| !is_about_aimed(told));
        let letter = Letter {
            event: other.as_ref().unwrap_or(aimed),
            is_update: self.before.is_some()
                && notice.recipients.iter().any(|to| old.has_guest(to)),
            reach: self.reach().filter(|_| other.is_none()),
            answer: self.write.answer(),
            comment: self.write.comment(),
        };
        let message = letter.with(notice, &self.account, self.viewer.now.time_zone());
        match mailbox::send_now(approved, cx, &self.account, message).await {
            Ok(warning) => outcome.warn(warning),
            Err(error) => {
                let fate = if error.code == Code::OutcomeUnknown { "may not be" } else { "is not" };
                let message =
                    format!("the calendar is changed, but the notice to {to} {fate} sent");
                let error = Error::new(Code::Provider, format!("{message}: {error}"))
                    .hint("It is not tried again. Tell them yourself, for example by mail.");
                outcome.results.push(ItemResult::of("notice", Err(error)));
            }
        }
        outcome
    }
}

#[async_trait]
impl Action for Change {
    async fn details(&self, _: &Context) -> Result<Details> {
        let old = self.old_or_new();
        let known = old.guests.iter().map(|guest| &guest.address).chain(&old.organizer);
        let known: Vec<_> = known.filter(|_| self.before.is_some()).cloned().collect();
        let warnings = self.account.recipient_warnings(&self.notified, &known).await;
        Ok(Details { warnings, ..self.preview() })
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        // A notice is stamped with the time that it leaves, which may be long after its preview.
        let now = Timestamp::now().to_zoned_datetime(self.viewer.now.time_zone().clone());
        let viewer = Viewer { now, ..self.viewer.clone() };
        let applied = self.account.calendar_writer(approved)?.apply(&self.write, &viewer).await;
        let stored = applied.map_err(|error| match error {
            WriteError::Unknown(cause) => Error::new(Code::OutcomeUnknown, cause.message).hint(
                "It was not tried again, and corr mailed nobody. Check `corr agenda`. To create \
                 the same event all the same, give it a new --key.",
            ),
            error => error.into(),
        })?;
        // The calendar has changed. Whatever fails from here on is no reason to write again.
        let earlier_id = || self.before.as_ref().map_or_else(|| approved.id().into(), Target::id);
        let mut outcome = match stored.event.map(|event| (self.id_after(cx, &event), event)) {
            Some((Ok(id), event)) => {
                Outcome { inverse: Vec::from_iter(self.inverse(&id, &event)), ..Outcome::done(id) }
            }
            Some((Err(error), _)) => {
                let warnings = vec![format!("The event's id could not be recorded: {error}.")];
                Outcome { warnings, ..Outcome::done(earlier_id()) }
            }
            None => Outcome::done(earlier_id()),
        };
        let is_unreached = |to: &&Address| stored.unreached.iter().any(|one| one.key() == to.key());
        outcome.warnings.extend(self.notified.iter().filter(is_unreached).map(|to| {
            format!(
                "The server could not deliver its message to {}. Tell them yourself.",
                to.address
            )
        }));
        for notice in stored.notices.into_iter().filter(|_| self.carrier == Carrier::Mail) {
            outcome.absorb(self.mail(approved, cx, notice).await);
        }
        Ok(outcome)
    }
}
