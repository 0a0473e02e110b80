//! `corr task changes`

use crate::operations::prelude::*;
use crate::paging::Paging;
use crate::reply::TaskChanges;
use crate::todo;

/// Show what has changed in one task list since a cursor
///
/// Without --cursor it gives the whole list. Every answer has the cursor to go on from.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Changes {
    /// The task list [default: the cursor's, or the only one]
    #[arg(long, short)]
    list: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Operation for Changes {
    const ID: &str = "task.changes";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = super::TASKS;
    const KIND_OF: Option<&str> = Some(super::list::List::ID);
    const EXAMPLES: &[&str] = &["corr task changes --list Tasks --all --json"];
}

impl Read for Changes {
    type Output = TaskChanges;

    async fn run(self, cx: &Context) -> Result<TaskChanges> {
        todo::changes(cx, self.list.as_deref(), &self.paging).await
    }
}
