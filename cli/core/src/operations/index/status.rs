//! `corr index status`

use super::Listed;
use crate::operations::prelude::*;
use crate::reply::{Page, Rows};

/// Show whether each account has a search index, and what it holds
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Status {}

impl Operation for Status {
    const ID: &str = "index.status";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr index status"];
}

impl Read for Status {
    type Output = Rows<Listed>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let accounts = cx.visible()?;
        let (reports, failures) = cx
            .across(&accounts, |account| async move { Ok(account.index()?.report().await) })
            .await?;
        let items = (reports.into_iter())
            .map(|(account, report)| Listed { account: account.name.clone(), report });
        Ok(Rows(Page { items: items.collect(), next: None, failures }))
    }
}
