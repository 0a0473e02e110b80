//! A message before it is sent, and the writes that keep it in Drafts.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;

use super::moving::move_now;
use super::present::sighting;
use super::settle::{doubted_draft, find_fingerprints};
use super::{Batch, Destination, Target};
use crate::account::Account;
use crate::guard::{Action, Approved, Context, Outcome, Plan};
use crate::mail::{Address, Body, FolderKey, Headers, Locator, Mark, Marks, Outgoing, Role};
use crate::operations::Effect;
use crate::reply::{Details, size};
use crate::store::{Evidence, Inverse, Sighting, Version};
use crate::{Code, Error, Result, WriteError, digest, limits};

/// A message that is still being put together.
pub(crate) struct Draft {
    pub(crate) message: Outgoing,
    /// Where the local files came from, by their index in the message.
    pub(super) paths: Vec<(usize, PathBuf)>,
    pub(super) warnings: Vec<String>,
    /// Addresses from the message that this one follows.
    pub(super) context: Vec<Address>,
}

/// A message as the bytes that will be stored or sent, and as the preview of exactly those.
pub(super) struct Frozen {
    pub(super) raw: Vec<u8>,
    /// As a provider will read them back.
    pub(super) headers: Headers,
    /// Of what the caller chose, so without the date and Message-ID.
    pub(super) digest: String,
    pub(super) details: Details,
}

impl Draft {
    pub(crate) fn of(message: Outgoing) -> Self {
        Self { message, paths: Vec::new(), warnings: Vec::new(), context: Vec::new() }
    }

    /// Stamps and composes the message. Bcc goes into the bytes only with `keep_bcc`.
    pub(super) fn freeze(
        mut self,
        cx: &Context,
        account: &Account,
        keep_bcc: bool,
    ) -> Result<Frozen> {
        let (digest, details) = (self.digest(account), self.details());
        let headers = &mut self.message.headers;
        if !keep_bcc {
            headers.bcc.clear();
        }
        headers.date = Timestamp::from_second(cx.now.timestamp().as_second()).ok();
        headers.message_id = Some(format!("{}@{}", digest::random(26), headers.from.domain()));
        (headers.list_id, headers.unsubscribe) = (None, Vec::new());
        let raw = cx.host().format.compose(&self.message)?;
        limits::check("bytes in the message", raw.len(), limits::MESSAGE_BYTES)?;
        Ok(Frozen { raw, headers: self.message.headers, digest, details })
    }

    pub(super) fn digest(&self, account: &Account) -> String {
        let Outgoing { headers, body, files } = &self.message;
        let Headers { from, reply_to, to, cc, bcc, subject, in_reply_to, .. } = headers;
        let fields =
            format!("{:?}", (&account.id, from, reply_to, to, cc, bcc, subject, in_reply_to, body));
        let files = files.iter().flat_map(|file| [file.name.as_bytes(), &file.bytes]);
        digest::hash([fields.as_bytes()].into_iter().chain(files))
    }

    fn details(&self) -> Details {
        let Outgoing { headers, body, files } = &self.message;
        let files = files.iter().enumerate().map(|(index, file)| {
            let path = self.paths.iter().find(|(of, _)| *of == index);
            let origin =
                path.map(|(_, path)| format!(", from {}", path.display())).unwrap_or_default();
            format!("{} ({}{origin})", file.name, size(file.bytes.len() as u64))
        });
        let format = match body {
            Body::Plain(_) => None,
            Body::Calendar { .. } => Some("Text, and the same for calendar programs"),
            Body::Markdown(_) => Some("Markdown, sent as text and as HTML"),
            Body::Html { .. } => Some("HTML, shown here as text"),
        };
        Details { text: Some(body.text().to_owned()), ..Details::default() }
            .line("from", &headers.from)
            .lines("reply_to", &headers.reply_to)
            .lines("to", &headers.to)
            .lines("cc", &headers.cc)
            .lines("bcc", &headers.bcc)
            .line("subject", &headers.subject)
            .lines("attachments", files)
            .line_if("format", format)
    }
}

impl Frozen {
    /// Stores the message exactly once: a lost reply is settled by looking for it.
    pub(super) async fn store(
        &self,
        approved: &Approved,
        account: &Account,
        folder: &FolderKey,
        marks: &Marks,
    ) -> Result<Locator> {
        let cause = match account.writer(approved)?.add(folder, &self.raw, marks).await {
            Ok(Some(locator)) => return Ok(locator),
            Ok(None) => {
                Error::new(Code::Provider, "the server took the message, but does not show it")
            }
            Err(WriteError::Unknown(cause)) => cause,
            Err(error) => return Err(error.into()),
        };
        let fingerprint = self.headers.fingerprint();
        match find_fingerprints(account, folder, &[&fingerprint])
            .await
            .map(|mut places| places.pop().flatten())
        {
            Ok(Some(locator)) => Ok(locator),
            Ok(None) => Err(cause),
            Err(_) => Err(Error::unsettled(&cause.message)),
        }
    }
}

/// Saves a new draft.
pub(crate) struct NewDraft {
    account: Arc<Account>,
    frozen: Frozen,
    drafts: Destination,
}

impl NewDraft {
    async fn of(cx: &Context, account: &Arc<Account>, draft: Draft) -> Result<Self> {
        let drafts = Destination::for_role(account, Role::Drafts).await?;
        Ok(Self { account: account.clone(), frozen: draft.freeze(cx, account, true)?, drafts })
    }

    pub(crate) async fn plan(cx: &Context, account: &Arc<Account>, draft: Draft) -> Result<Plan> {
        let warnings = draft.warnings.clone();
        let action = Self::of(cx, account, draft).await?;
        let (digest, bytes) = (action.frozen.digest.clone(), action.frozen.raw.len());
        let (folders, evidence) = (vec![action.drafts.folder.clone()], action.evidence());
        let plan =
            Plan::new(Some(account), Effect::Reversible, "Save a draft".into(), digest, action);
        Ok(Plan { folders, warnings, bytes, evidence: Some(evidence), ..plan })
    }

    fn evidence(&self) -> Evidence {
        Evidence::Draft(self.frozen.headers.fingerprint())
    }

    async fn save(&self, approved: &Approved, cx: &Context) -> Result<(String, Sighting)> {
        let folder = self.drafts.ready(&self.account, approved).await?;
        let seen = if let Some(draft) = doubted_draft(cx, approved, &self.account, &folder).await? {
            sighting(&self.account, &draft.locator, &draft.headers)
        } else {
            let marks = Marks::from([Mark::Draft, Mark::Read]);
            let locator = self.frozen.store(approved, &self.account, &folder, &marks).await?;
            sighting(&self.account, &locator, &self.frozen.headers)
        };
        let seen = Sighting { own_draft: true, ..seen };
        let id = cx.store().identify(std::slice::from_ref(&seen))?.remove(0);
        Ok((id, seen))
    }
}

#[async_trait]
impl Action for NewDraft {
    async fn details(&self, _: &Context) -> Result<Details> {
        Ok(self.frozen.details.clone())
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let (id, seen) = self.save(approved, cx).await?;
        let messages = vec![Version { id: id.clone(), fingerprint: seen.fingerprint }];
        let from = seen.locator.folder;
        let inverse = vec![Inverse::Move { messages, from, to: None, way: None }];
        Ok(Outcome { inverse, ..Outcome::done(id) })
    }
}

/// Puts another version in a draft's place and under its id. The old version goes to Trash.
pub(crate) struct ReplaceDraft {
    current: Target,
    next: NextVersion,
    trash: Destination,
}

enum NextVersion {
    Edited(Box<NewDraft>),
    Restored(Box<Target>),
}

impl Target {
    pub(crate) fn require_draft(&self) -> Result<()> {
        if self.folder.role == Some(Role::Drafts) {
            return Ok(());
        }
        Err(Error::usage(format!("{} is not a draft: it is in {}", self.id, self.folder.name))
            .hint("`corr mail list --folder drafts` shows the drafts."))
    }

    pub(crate) async fn decomposed(&self, cx: &Context) -> Result<Outgoing> {
        cx.admit_reading(&self.account)?;
        cx.host().format.decompose(&self.account.reader()?.raw(self.locator()).await?)
    }

    pub(crate) async fn draft(&self, cx: &Context) -> Result<Outgoing> {
        self.require_draft()?;
        self.decomposed(cx).await
    }

    /// Whether this program wrote the draft, and not the person or another program.
    pub(crate) fn effect_of_discarding(&self) -> Effect {
        if self.seen.own_draft { Effect::Reversible } else { Effect::Destructive }
    }
}

impl ReplaceDraft {
    pub(crate) async fn plan_edit(cx: &Context, current: Target, draft: Draft) -> Result<Plan> {
        let new = NewDraft::of(cx, &current.account, draft).await?;
        let (effect, bytes, digest) =
            (current.effect_of_discarding(), new.frozen.raw.len(), new.frozen.digest.clone());
        let evidence = Some(new.evidence());
        let summary = match effect {
            Effect::Reversible => "Change a draft",
            _ => "Overwrite a draft that another program wrote",
        };
        let plan =
            Self::plan(current, NextVersion::Edited(Box::new(new)), summary, &digest).await?;
        Ok(Plan { effect, evidence, bytes, ..plan })
    }

    pub(crate) async fn plan_restore(current: Target, previous: Target) -> Result<Plan> {
        let id = previous.id.clone();
        Self::plan(current, NextVersion::Restored(Box::new(previous)), "Restore a draft", &id).await
    }

    async fn plan(current: Target, next: NextVersion, summary: &str, digest: &str) -> Result<Plan> {
        let trash = Destination::for_role(&current.account, Role::Trash).await?;
        let batch = Batch::single(current.clone());
        let action = Self { current, next, trash };
        let plan = Plan::new(
            Some(&batch.account),
            Effect::Reversible,
            summary.into(),
            batch.digest(digest),
            action,
        );
        Ok(Plan { items: batch.ids(), folders: batch.folders(), ..plan })
    }

    /// Moves one message, and returns where its id now points.
    async fn relocate(
        approved: &Approved,
        cx: &Context,
        target: &Target,
        to: &FolderKey,
    ) -> Result<Sighting> {
        let moved =
            move_now(cx, approved, &target.account, std::slice::from_ref(target), to, None).await?;
        moved.results.into_iter().find_map(|item| item.error).map_or(Ok(()), Err)?;
        cx.store()
            .look_up(std::slice::from_ref(&target.id))?
            .pop()
            .flatten()
            .ok_or_else(Error::gone)
    }
}

#[async_trait]
impl Action for ReplaceDraft {
    async fn details(&self, cx: &Context) -> Result<Details> {
        let old = self.current.summary().await?.headers.subject;
        let details = match &self.next {
            NextVersion::Edited(new) => new.details(cx).await?,
            NextVersion::Restored(previous) => {
                Batch::single((**previous).clone()).details().await?
            }
        };
        Ok(details.line("replaces", format!("{} ({old}), which goes to Trash", self.current.id)))
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let current = &self.current;
        current.summary().await?;
        // The new version is in place before the old one leaves, so that a failure loses neither.
        let (spare_id, next) = match &self.next {
            NextVersion::Edited(new) => new.save(approved, cx).await?,
            NextVersion::Restored(previous) => (
                previous.id.clone(),
                Self::relocate(approved, cx, previous, &current.folder.key).await?,
            ),
        };
        let mut outcome = Outcome::done(&current.id);
        let trashed = async {
            let trash = self.trash.ready(&current.account, approved).await?;
            Self::relocate(approved, cx, current, &trash).await
        };
        let old = trashed.await.unwrap_or_else(|error| {
            outcome.warn(format!("The old version, now {spare_id}, is still in Drafts: {error}."));
            current.seen.clone()
        });
        outcome.inverse.push(Inverse::RestoreDraft {
            draft: Version { id: current.id.clone(), fingerprint: next.fingerprint.clone() },
            previous: Version { id: spare_id.clone(), fingerprint: old.fingerprint.clone() },
        });
        cx.store().reassign(&[(current.id.clone(), next), (spare_id, old)])?;
        Ok(outcome)
    }
}
