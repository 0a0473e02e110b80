//! `corr mail delete`

use async_trait::async_trait;

use crate::WriteError;
use crate::guard::{Action, Approved, Outcome};
use crate::mailbox::{Batch, Selection};
use crate::operations::prelude::*;
use crate::reply::{Details, ItemResult};

/// Delete messages for good, once you have approved the preview
///
/// This cannot be undone. `corr mail trash` can.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Delete {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
}

impl Operation for Delete {
    const ID: &str = "mail.delete";
    const EFFECT: Effect = Effect::Destructive;
    const KIND_OF: Option<&str> = Some("mail.trash");
    const EXAMPLES: &[&str] = &["corr mail delete --query 'in:trash older_than:1y'"];
}

struct DeleteForGood(Batch);

impl Write for Delete {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        self.selection.plan(cx, |batch| async { Ok(DeleteForGood::plan(batch)) }).await
    }
}

impl DeleteForGood {
    fn plan(batch: Batch) -> Plan {
        let (account, items, folders) = (batch.account.clone(), batch.ids(), batch.folders());
        let summary = format!("Delete {} for good", batch.counted());
        let digest = batch.digest("delete");
        let plan = Plan::new(Some(&account), Delete::EFFECT, summary, digest, Self(batch));
        Plan { items, folders, always_asks: true, ..plan }
    }
}

#[async_trait]
impl Action for DeleteForGood {
    async fn details(&self, _: &Context) -> Result<Details> {
        Ok(Details { warnings: vec!["This cannot be undone.".into()], ..self.0.details().await? })
    }

    async fn apply(&self, approved: &Approved, _: &Context) -> Result<Outcome> {
        let Batch { account, targets, .. } = &self.0;
        let locators: Vec<_> = targets.iter().map(|target| target.locator().clone()).collect();
        let mut outcome = self.0.outcome();
        for (target, result) in
            targets.iter().zip(account.writer(approved)?.delete(&locators).await)
        {
            let result = match result {
                Ok(note) => {
                    outcome.warn(note);
                    Ok(())
                }
                Err(WriteError::Unknown(cause)) => Err(Error::unsettled(cause.message)),
                Err(error) => Err(error.into()),
            };
            outcome.results.push(ItemResult::of(&target.id, result));
        }
        Ok(outcome)
    }
}
