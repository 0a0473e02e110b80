//! `corr index purge`

use std::sync::Arc;

use async_trait::async_trait;

use crate::account::Account;
use crate::digest;
use crate::guard::{Action, Approved, Outcome};
use crate::operations::prelude::*;
use crate::reply::Details;

/// Remove an account's search index and its key; its mail is not touched
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Purge {}

impl Operation for Purge {
    const ID: &str = "index.purge";
    const EFFECT: Effect = Effect::Destructive;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr index purge", "corr index purge --account work --approve"];
}

struct Remove(Arc<Account>);

impl Write for Purge {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let account = cx.account()?;
        let summary = format!("Purge the search index of account {}", account.name);
        let digest = digest::hash([&summary]);
        Ok(Plan::new(None, Self::EFFECT, summary, digest, Remove(account)))
    }
}

#[async_trait]
impl Action for Remove {
    async fn details(&self, _: &Context) -> Result<Details> {
        Ok(Details::default())
    }

    async fn apply(&self, approved: &Approved, _: &Context) -> Result<Outcome> {
        let mut outcome = Outcome::done(approved.id());
        outcome.warn(self.0.index()?.purge(approved).await?);
        Ok(outcome)
    }
}
