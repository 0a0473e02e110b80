//! The plan of any write that changes the settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use super::prelude::*;
use crate::account::Account;
use crate::collection::Kind;
use crate::config::client_file::{ClientFile, FILE_BYTES};
use crate::guard::{Action, Approved, Outcome};
use crate::host::SettingsChange;
use crate::reply::Details;

struct ChangeSettings {
    change: SettingsChange,
    details: Details,
    import: Option<Import>,
}

/// A client file whose secret goes into the secret store. A waiting write holds only its path.
pub(super) struct Import {
    path: PathBuf,
    pub(super) client_id: String,
}

impl Import {
    pub(super) async fn of(cx: &Context, path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), client_id: Self::read(cx, path).await?.id })
    }

    async fn read(cx: &Context, path: &Path) -> Result<ClientFile> {
        let bytes = cx.host().machine.read_file(path, FILE_BYTES).await?.1;
        ClientFile::parse(&secrecy::zeroize::Zeroizing::new(bytes))
    }
}

impl SettingsChange {
    pub(super) fn plan(self, cx: &Context, summary: String, details: Details) -> Result<Plan> {
        self.plan_importing(cx, summary, details, None)
    }

    /// The change is checked now, and again on the files as they are when it is applied.
    pub(super) fn plan_importing(
        self,
        cx: &Context,
        summary: String,
        details: Details,
        import: Option<Import>,
    ) -> Result<Plan> {
        let details = details.line_if("client_file", import.as_ref().map(|i| i.path.display()));
        cx.host().settings.check(&self)?;
        let digest =
            crate::digest::hash([summary.clone(), crate::reply::json(&details).to_string()]);
        Ok(Plan::new(
            None,
            Effect::Settings,
            summary,
            digest,
            ChangeSettings { change: self, details, import },
        ))
    }
}

#[async_trait]
impl Action for ChangeSettings {
    async fn details(&self, _: &Context) -> Result<Details> {
        Ok(self.details.clone())
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let (before, after) = match &self.change {
            SettingsChange::AddAccount { account, .. } => (None, Some(&**account)),
            SettingsChange::Connect { name, account } => {
                (Some(cx.account_named(name)?), Some(&**account))
            }
            SettingsChange::RemoveAccount { name } => (Some(cx.account_named(name)?), None),
            _ => (None, None),
        };
        let settings = &cx.host().settings;
        if let Some((import, hosted)) =
            self.import.as_ref().zip(after.and_then(|a| a.hosted.as_ref()))
        {
            let client = Import::read(cx, &import.path).await?;
            if client.id != import.client_id {
                return Err(Error::new(
                    Code::Conflict,
                    "the client file has changed since the preview",
                )
                .hint("Run the command again."));
            }
            settings.check(&self.change)?;
            settings.grants().keep_client_secret(hosted, &client.secret, approved).await?;
        }
        let mut outcome = Outcome::done(approved.id());
        if let Some(removed) = before.as_ref().filter(|_| after.is_none()) {
            // First, because no command reaches the staging or index of an account that is gone.
            settings.check(&self.change)?;
            removed.staging()?.purge(None, approved).await?;
            if let Ok(index) = removed.index() {
                outcome.warn(index.purge(approved).await?);
            }
        }
        settings.apply(&self.change, approved)?;
        if let Some(before) = before.as_ref().filter(|before| before.config.hosted.is_some())
            && let Err(error) = settings.grants().discard(before, after, approved).await
        {
            outcome.warn(format!("Its old secrets may remain in the secret store: {error}."));
        }
        let removed = before.filter(|_| after.is_none());
        let forget = |account: Arc<Account>| {
            cx.store().clear_shelf(&crate::kept::queries::shelf(&account))?;
            cx.store().forget_mailbox(&account.mailbox)?;
            cx.store().forget_items(&account.chat_place())?;
            Kind::ALL.into_iter().try_for_each(|kind| cx.store().forget_items(&account.place(kind)))
        };
        let both =
            |account: Arc<Account>| account.twin().map_or(Ok(()), forget).and(forget(account));
        if let Some(Err(error)) = removed.map(both) {
            outcome.warn(format!("Its ids and saved queries could not be removed: {error}."));
        }
        Ok(outcome)
    }
}
