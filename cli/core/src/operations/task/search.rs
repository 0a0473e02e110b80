//! `corr task search`

use crate::operations::prelude::*;
use crate::paging::Paging;
use crate::reply::{Page, Task};
use crate::todo::{self, Filters};

/// Search the titles, notes and labels of open and done tasks
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Search {
    /// Words that must all occur, in any letter case and with or without accents
    #[arg(required = true, value_name = "WORD")]
    #[serde(deserialize_with = "words")]
    #[schemars(with = "String")]
    query: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    filters: Filters,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Operation for Search {
    const ID: &str = "task.search";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = super::TASKS;
    const KIND_OF: Option<&str> = Some(super::list::List::ID);
    const EXAMPLES: &[&str] = &["corr task search venue", "corr task search tax --status open"];
}

impl Read for Search {
    type Output = Page<Task>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let (cx, query) = cx.searching(&self.query);
        todo::list(&cx, &self.filters, Some(&query), &self.paging).await
    }
}
