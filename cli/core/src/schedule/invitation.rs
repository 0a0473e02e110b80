//! Answering an invitation that came by mail, with a calendar or by mail alone.

use std::sync::Arc;

use super::clashes::{calendar_for, clashes};
use super::notices::Letter;
use super::writing::answer_digest;
use super::{Intent, Target};
use crate::account::Account;
use crate::calendar::{Answer, Event, EventWrite, Scope};
use crate::collection::Kind;
use crate::guard::{Context, Plan};
use crate::mail::{Address, Attachment};
use crate::mailbox::{self, Draft, Followup, Once, One};
use crate::operations::{self, Effect, Need};
use crate::{Code, Error, Result, collections, limits};

/// How many calendar files of one message are looked at.
const MOST_FILES: usize = 10;

/// An invitation in a message.
pub(crate) struct Mailed {
    account: Arc<Account>,
    sender: Address,
    icalendar: Vec<u8>,
    event: Event,
}

/// Whether it is the id of a message or of an attachment.
pub(crate) fn is_mail_id(id: &str) -> bool {
    id.trim().starts_with(['m', 'M', 'a', 'A'])
}

fn is_calendar(file: &Attachment) -> bool {
    matches!(file.media_type.as_str(), "text/calendar" | "application/ics")
        || file.name.to_lowercase().ends_with(".ics")
}

impl Mailed {
    pub(crate) async fn of(cx: &Context, id: &str) -> Result<Self> {
        let (id, part) = match mailbox::split_attachment_id(id) {
            Some((message, part)) => (message, Some(part)),
            None => (id.to_owned(), None),
        };
        let message = One { id: Some(id), query: None }.target(cx).await?;
        let account = message.account.clone();
        cx.admit_reading(&account)?;
        cx.acting_as("mail.attachment")?.admit(&account)?;
        let content = message.content().await?;
        let is_meant =
            |file: &&Attachment| part.map_or(is_calendar(file), |part| file.part == part);
        let mut invitations = Vec::<Self>::new();
        let mut refusal = Error::new(Code::NotFound, "the message holds no invitation")
            .hint("Answer it with `corr mail reply`, or give the id of an event.");
        for file in content.attachments.iter().filter(is_meant).take(MOST_FILES) {
            let size = usize::try_from(file.size).unwrap_or(usize::MAX);
            limits::check("bytes in the invitation", size, limits::TEXT_BYTES)?;
            let file = account.reader()?.attachment(message.locator(), &file.part).await?;
            let icalendar = cx.host().calendar_format.icalendar(&file);
            match request(cx, &account, &icalendar) {
                // Many programs send the same invitation twice: as a part and as a file.
                Ok(event) if invitations.iter().any(|known| known.event.uid == event.uid) => {}
                Ok(event) => {
                    let (account, sender) = (account.clone(), content.summary.headers.from.clone());
                    invitations.push(Self { account, sender, icalendar, event });
                }
                Err(error) => refusal = error,
            }
        }
        if invitations.len() > 1 {
            return Err(Error::usage("the message holds more than one invitation")
                .hint("Give the id of one attachment, as `corr mail read` shows it."));
        }
        invitations.pop().ok_or(refusal)
    }

    /// An answer is to what the mail invites to, so a scope can only say the same.
    pub(crate) fn check_scope(&self, scope: Option<Scope>) -> Result<()> {
        let own = if self.event.instance.is_some() { Scope::This } else { Scope::Series };
        if !self.event.is_recurring() || scope.is_none_or(|scope| scope == own) {
            return Ok(());
        }
        Err(Error::usage("an invitation in a message is answered as it came")
            .hint("Leave out --scope, or give the id of an occurrence in the calendar."))
    }

    /// The calendar's copy of the event, if it has one. It is refused where the mail is not the
    /// newest word of the same organizer, because anyone can mail an event with a known UID.
    async fn stored(&self, cx: &Context) -> Result<Option<Target>> {
        let Self { account, event, .. } = self;
        let Some(key) = account.calendar()?.find_uid(&event.uid).await? else { return Ok(None) };
        let series = collections::identify(cx, account, Kind::Event, &[&key])?.concat();
        let read = |instance| Target::read(cx, series.clone(), account.clone(), &key, instance);
        let stored = match read(event.instance).await {
            Err(error) if error.code == Code::NotFound && event.instance.is_some() => {
                read(None).await?
            }
            stored => stored?,
        };
        let organizer = |event: &Event| event.organizer.as_ref().map(Address::key);
        let cause = if organizer(&stored.event) != organizer(event) {
            "the calendar has this event from another organizer"
        } else if stored.event.instance == event.instance && stored.event.sequence > event.sequence
        {
            "the calendar has a newer version of this invitation"
        } else {
            return Ok(Some(stored));
        };
        let hint = format!("Nothing was changed. `corr event read {}` shows it.", stored.id());
        Err(Error::new(Code::Conflict, cause).hint(hint))
    }

    pub(crate) async fn plan(
        self,
        cx: &Context,
        answer: Answer,
        comment: String,
        calendar: Option<&str>,
    ) -> Result<Plan> {
        let account = self.account.clone();
        let has_calendar = account.config.serves(Need::Collections(Kind::Event));
        if calendar.is_some() && !has_calendar {
            return Err(account.lacks(Need::Collections(Kind::Event)));
        }
        let warning =
            self.event.organizer.as_ref().filter(|to| to.key() != self.sender.key()).map(|to| {
                format!("The answer goes to the organizer {to}, not to the sender {}.", self.sender)
            });
        let stored = if has_calendar { self.stored(cx).await? } else { None };
        let keeps_nothing = answer == Answer::Declined && account.config.can_send();
        let mut plan = match stored {
            None if keeps_nothing || !has_calendar => self.by_mail(cx, answer, &comment).await?,
            Some(target) if says_the_same(&target.event, &self.event) => {
                target.plan_answer(cx, None, answer, comment).await?
            }
            target => {
                let old = target.as_ref().map(|target| &target.event);
                let is_busy = self.event.busy && answer != Answer::Declined;
                let claims = is_busy.then_some(&self.event.period);
                let (calendar, neighbours) = match old {
                    Some(old) => (old.key.collection.clone(), None),
                    None => calendar_for(cx, &account, calendar, claims).await?,
                };
                let replaces = old.map(|old| (old.key.clone(), old.revision.clone()));
                let effect =
                    if replaces.is_some() { Effect::Destructive } else { Effect::External };
                let invitation = self.icalendar;
                let write = EventWrite::Adopt { calendar, invitation, replaces, answer, comment };
                Intent { account, target, write, effect, neighbours }.plan(cx).await?
            }
        };
        let tells = !plan.recipients.is_empty();
        plan.warnings.splice(0..0, warning.filter(|_| tells));
        Ok(plan)
    }

    async fn by_mail(self, cx: &Context, answer: Answer, comment: &str) -> Result<Plan> {
        let Self { account, icalendar, event, .. } = &self;
        if !account.config.can_send() {
            return Err(account.cannot_send());
        }
        let notice =
            cx.host().calendar_format.reply(icalendar, answer, comment, &cx.viewer(account))?;
        let said = (answer, comment, false);
        let digest = answer_digest(account, event, said, &notice.recipients);
        let letter = Letter { event, is_update: false, reach: None, answer: Some(answer), comment };
        let draft = Draft::of(letter.with(notice, account, cx.now.time_zone()));
        let (once, followup) = (Once::default(), Followup::Nothing);
        let mut plan = mailbox::plan_send(cx, account, draft, "an answer", once, followup)?;
        if answer != Answer::Declined {
            plan.warnings.push(format!("It is saved nowhere: `{}` has no calendar.", account.name));
            plan.warnings.extend(clashes(cx, event, None).await);
        }
        let when = event.period.spelt(cx.now.time_zone());
        let summary = format!("{} the invitation for {when} by mail", answer.verb());
        Ok(Plan { summary, digest, amounts_to: Some(operations::find("mail.send")?), ..plan })
    }
}

/// Organizers change a title or a place without raising the sequence (RFC 5546 2.1.4).
fn says_the_same(stored: &Event, mailed: &Event) -> bool {
    let said = |event: &Event| {
        let Event { instance, sequence, period, title, location, notes, meeting_link, .. } =
            event.clone();
        (instance, sequence, period, title, location, notes, meeting_link)
    };
    said(stored) == said(mailed)
}

/// The event, if the file asks for an answer.
fn request(cx: &Context, account: &Account, icalendar: &[u8]) -> Result<Event> {
    let invitation = cx.host().calendar_format.invitation(icalendar, &cx.viewer(account))?;
    let what = match invitation.method.as_str() {
        "REQUEST" | "" if invitation.event.organizer.is_some() => return Ok(invitation.event),
        "CANCEL" => "cancels an event",
        "REPLY" => "is a guest's answer",
        _ => "only tells of an event",
    };
    Err(Error::usage(format!("the message {what}, so there is nothing to answer"))
        .hint("`corr mail attachment` shows what it says."))
}

impl Target {
    pub(crate) async fn plan_answer(
        self,
        cx: &Context,
        scope: Option<Scope>,
        answer: Answer,
        comment: String,
    ) -> Result<Plan> {
        let target = self.aim(scope)?;
        let reached = self.reached(cx, target.scope).await?;
        let is_given = |event: &Event| event.answer == Some(answer);
        if comment.is_empty() && reached.iter().all(is_given) {
            let summary =
                format!("The answer already is \"{}\"; nobody was told again", answer.word());
            return Ok(Plan::nothing(&self.account, &summary));
        }
        let write = EventWrite::Respond { target, answer, comment };
        Intent::on(self, Effect::External, write).plan(cx).await
    }
}
