//! Sending a message once, with exactly one copy in Sent.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::{join, try_join};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::compose::not_own;
use super::drafts::Frozen;
use super::settle::{has_reached_sent, is_in_sent};
use super::{Destination, Draft, Target, files, in_doubt};
use crate::account::Account;
use crate::guard::{Action, Approved, Context, Outcome, Plan};
use crate::mail::ports::MarkChange;
use crate::mail::{Address, Envelope, File, Headers, Mark, Marks, Outgoing, Role};
use crate::operations::Effect;
use crate::reply::{Details, Status, count};
use crate::store::{Evidence, Stamp};
use crate::{Code, Error, Result, WriteError, limits, text};

/// Larger files are not searched for credentials.
const SCANNED_BYTES: usize = 1 << 20;

#[derive(Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Once {
    /// The same key never sends twice
    #[arg(long)]
    #[schemars(title = "Same key never sends twice")]
    pub(crate) key: Option<String>,
}

/// What is tidied up once the message has gone.
pub(crate) enum Followup {
    Nothing,
    Mark(Target, Mark),
    /// The draft that is sent. It must be unchanged, and is removed.
    RemoveDraft(Target),
}

struct SendMail {
    account: Arc<Account>,
    frozen: Frozen,
    recipients: Vec<Address>,
    context: Vec<Address>,
    followup: Followup,
}

/// `what` names the message in the summary: "a message", "a reply".
pub(crate) fn plan_send(
    cx: &Context,
    account: &Arc<Account>,
    mut draft: Draft,
    what: &str,
    once: Once,
    followup: Followup,
) -> Result<Plan> {
    let headers = &mut draft.message.headers;
    if headers.from.address.is_empty() {
        headers.from = account.identities[0].clone();
    }
    account.identity(&headers.from).ok_or_else(|| not_own(account, &headers.from))?;
    let recipients = [&headers.to[..], &headers.cc, &headers.bcc].concat();
    if recipients.is_empty() {
        return Err(Error::usage("the message has no recipient").hint("Give one with --to."));
    }
    limits::check("recipients", recipients.len(), limits::RECIPIENTS)?;
    if let Some(bad) = recipients.iter().find(|to| !to.is_valid()) {
        return Err(Error::usage(format!(
            "`{}` is not an address that mail can go to",
            bad.address
        ))
        .hint("Name the recipients with --to."));
    }
    files::check_carried(&draft.message.files)?;
    let Outgoing { headers, body, files, .. } = &draft.message;
    let credentials = credential_warnings(&headers.subject, body.text(), files);
    let warnings = [std::mem::take(&mut draft.warnings), credentials].concat();
    let context = std::mem::take(&mut draft.context);
    let frozen = draft.freeze(cx, account, false)?;

    // A draft is its own key, so that it cannot be sent twice even if removing it fails.
    let key = match &followup {
        Followup::RemoveDraft(draft) => Some(format!("draft {} {}", draft.id, frozen.digest)),
        _ => None,
    };
    let summary = format!("Send {what} to {}", count(recipients.len(), "recipient"));
    let evidence = Some(Evidence::SentCopy(frozen.stamp()));
    let (digest, bytes) = (frozen.digest.clone(), frozen.raw.len());
    let action = SendMail {
        account: account.clone(),
        frozen,
        recipients: recipients.clone(),
        context,
        followup,
    };
    let plan = Plan::new(Some(account), Effect::External, summary, digest, action);
    Plan { recipients, key, evidence, warnings, bytes, ..plan }.keyed(once.key)
}

/// Sends a message as part of another write, and files its copy. Returns what the person should
/// know about it.
pub(crate) async fn send_now(
    approved: &Approved,
    cx: &Context,
    account: &Arc<Account>,
    message: Outgoing,
) -> Result<Option<String>> {
    let recipients = message.headers.to.clone();
    let frozen = Draft::of(message).freeze(cx, account, false)?;
    let (account, context, followup) = (account.clone(), Vec::new(), Followup::Nothing);
    let send = SendMail { account, frozen, recipients, context, followup };
    let wants_copy = send.wants_copy(approved)?;
    let delivery = send.deliver(approved, cx);
    let (is_filed, ready) = try_join(delivery, send.ready_to_file(approved)).await?;
    send.account.correspondents.learn(&send.recipients);
    if is_filed || !wants_copy {
        return Ok(None);
    }
    Ok(send.file_copy(approved, &send.frozen, ready).await.err().as_ref().map(without_copy))
}

fn without_copy(cause: &Error) -> String {
    format!("The message was sent, but has no copy in Sent: {cause}.")
}

pub(crate) fn credential_warnings(subject: &str, body: &str, files: &[File]) -> Vec<String> {
    let small = files.iter().filter(|file| file.bytes.len() <= SCANNED_BYTES);
    let files =
        small.filter_map(|file| Some((file.name.as_str(), str::from_utf8(&file.bytes).ok()?)));
    let places = [("the subject", subject), ("the text", body)];
    let warning = |(place, text)| {
        Some(format!("Possible credential in {place}: {}.", text::credential_in(text)?))
    };
    places.into_iter().chain(files).filter_map(warning).collect()
}

#[async_trait]
impl Action for SendMail {
    async fn details(&self, _: &Context) -> Result<Details> {
        let warnings = self.account.recipient_warnings(&self.recipients, &self.context).await;
        Ok(Details { warnings, ..self.frozen.details.clone() })
    }

    /// A write that the journal shows as delivered is only tidied up after.
    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let Self { account, frozen, recipients, .. } = self;
        let wants_copy = self.wants_copy(approved)?;
        let mut outcome = Outcome::done(approved.id());
        let entry = approved.entry(cx)?;
        let (filed, ()) = if entry.items.iter().all(|(_, status)| *status == Status::Running) {
            let delivery = async {
                let is_filed = self.deliver(approved, cx).await?;
                // The mail has gone. What fails from here on is a warning, never a reason to resend.
                if let Err(error) = approved.point_of_no_return(cx) {
                    outcome.warn(format!("The send could not be journalled: {error}."));
                }
                Ok(is_filed)
            };
            let (is_filed, ready) = try_join(delivery, self.ready_to_file(approved)).await?;
            account.correspondents.learn(recipients);
            let needs_copy = wants_copy && !is_filed;
            let copy = async {
                if needs_copy { self.file_copy(approved, frozen, ready).await } else { Ok(()) }
            };
            join(copy, self.mark_original(approved)).await
        } else {
            let copy = async {
                match &entry.evidence {
                    Some(Evidence::SentCopy(stamp))
                        if wants_copy && !has_reached_sent(account, stamp).await? =>
                    {
                        self.file_copy(approved, &frozen.restamped(cx, stamp)?, Ok(())).await
                    }
                    _ => Ok(()),
                }
            };
            join(copy, self.mark_original(approved)).await
        };
        outcome.warn(match filed {
            Ok(()) => self.remove_draft(approved).await,
            Err(error) => Some(without_copy(&error)),
        });
        Ok(outcome)
    }
}

impl Frozen {
    fn stamp(&self) -> Stamp {
        let unique = self.headers.message_id.as_deref().and_then(|id| id.split('@').next());
        Stamp {
            fingerprint: self.headers.fingerprint(),
            unique: unique.unwrap_or_default().to_owned(),
            date: self.headers.date,
        }
    }

    /// The same message with the date and Message-ID that its recipients got, so that their answers
    /// join its thread.
    fn restamped(&self, cx: &Context, stamp: &Stamp) -> Result<Self> {
        let format = &cx.host().format;
        let mut message = format.decompose(&self.raw)?;
        let message_id = Some(format!("{}@{}", stamp.unique, self.headers.from.domain()));
        message.headers = Headers { date: stamp.date, message_id, ..self.headers.clone() };
        let raw = format.compose(&message)?;
        let (digest, details) = (self.digest.clone(), Details::default());
        Ok(Self { raw, headers: message.headers, digest, details })
    }
}

impl SendMail {
    fn wants_copy(&self, approved: &Approved) -> Result<bool> {
        let account = &self.account;
        Ok(account.config.mail.save_sent.unwrap_or(!account.sender(approved)?.files_own_copy()))
    }

    /// Hands the message over. Returns whether its copy was seen in Sent.
    async fn deliver(&self, approved: &Approved, cx: &Context) -> Result<bool> {
        let Self { account, frozen, recipients, followup, .. } = self;
        if let Followup::RemoveDraft(draft) = followup {
            self.check_unchanged(cx, draft).await.map_err(|error| match error.code {
                Code::NotFound => {
                    Error::new(Code::Conflict, "the draft has changed or gone since the preview")
                        .hint("Nothing was sent. Read the draft and send it again.")
                }
                _ => error,
            })?;
        }
        let envelope = Envelope {
            from: frozen.headers.from.address.clone(),
            recipients: recipients.iter().map(|to| to.address.clone()).collect(),
        };
        match account.sender(approved)?.submit(&envelope, &frozen.raw).await {
            Ok(()) => Ok(false),
            Err(WriteError::Unknown(_))
                if is_in_sent(account, &frozen.stamp()).await == Ok(true) =>
            {
                Ok(true)
            }
            Err(WriteError::Unknown(cause)) => Err(in_doubt(&cause.message)),
            Err(error) => Err(error.into()),
        }
    }

    /// A draft that has changed is as good as gone.
    async fn check_unchanged(&self, cx: &Context, draft: &Target) -> Result<()> {
        if !self.account.reader()?.edits_drafts_in_place() {
            return draft.summary().await.map(drop);
        }
        let mut now = draft.decomposed(cx).await?;
        if now.headers.from.address.is_empty() {
            now.headers.from = self.account.identities[0].clone();
        }
        let is_same = Draft::of(now).digest(&self.account) == self.frozen.digest;
        is_same.then_some(()).ok_or_else(Error::gone)
    }

    /// Reaches the mailbox while the message is handed over. What comes of that is the inner
    /// result, since it must not stop the send.
    async fn ready_to_file(&self, approved: &Approved) -> Result<Result<()>> {
        // For a draft, the mailbox is being asked anyway.
        if self.wants_copy(approved) != Ok(true)
            || matches!(self.followup, Followup::RemoveDraft(_))
        {
            return Ok(Ok(()));
        }
        let ready = async {
            Destination::for_role(&self.account, Role::Sent).await?;
            self.account.writer(approved)?.get_ready().await
        };
        Ok(ready.await)
    }

    /// A mailbox that could not be made `ready` has had its first try.
    async fn file_copy(
        &self,
        approved: &Approved,
        message: &Frozen,
        ready: Result<()>,
    ) -> Result<()> {
        let (account, marks) = (&self.account, Marks::from([Mark::Read]));
        let attempt = async || {
            let sent = Destination::for_role(account, Role::Sent).await?;
            message.store(approved, account, &sent.ready(account, approved).await?, &marks).await
        };
        let first = async {
            ready?;
            attempt().await
        };
        match first.await {
            // Its absence is checked again first, so a second try cannot make a second copy.
            Err(error) if error.code == Code::Network => {
                if has_reached_sent(account, &message.stamp()).await? {
                    return Ok(());
                }
                attempt().await.map(drop)
            }
            result => result.map(drop),
        }
    }

    /// Returns what the person should know about it.
    async fn remove_draft(&self, approved: &Approved) -> Option<String> {
        let Followup::RemoveDraft(draft) = &self.followup else { return None };
        let writer = self.account.writer(approved).ok()?;
        let removed = writer.delete(std::slice::from_ref(draft.locator())).await.pop()?;
        removed.unwrap_or_else(|error| {
            Some(format!("The message was sent, but its draft remains: {}.", Error::from(error)))
        })
    }

    /// A courtesy to other mail programs, so its failure is not worth a word.
    async fn mark_original(&self, approved: &Approved) {
        if let Followup::Mark(original, mark) = &self.followup
            && !original.folder.shared
            && let Ok(writer) = self.account.writer(approved)
        {
            let change = MarkChange { add: Marks::from([mark.clone()]), ..MarkChange::default() };
            writer.mark(std::slice::from_ref(original.locator()), &change).await;
        }
    }
}
