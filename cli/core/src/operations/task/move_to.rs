//! `corr task move`

use crate::operations::prelude::*;
use crate::task::Deed;
use crate::todo::{Batch, Ids};

/// Move tasks, with their subtasks, to another list of their account
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Move {
    #[command(flatten)]
    #[serde(flatten)]
    ids: Ids,
    /// The task list
    #[arg(long, value_name = "LIST")]
    to: String,
}

impl Operation for Move {
    const ID: &str = "task.move";
    const EFFECT: Effect = Effect::Reversible;
    const NEED: Need = super::TASKS;
    const EXAMPLES: &[&str] = &["corr task move k3k9d2a7f1c --to Groceries"];
}

impl Write for Move {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let (mut batch, to) = Batch::bound_for(cx, &self.ids, &self.to).await?;
        batch.add_subtasks(cx)?;
        batch.decide(|task| Ok((task.list.key != to.key).then(|| Deed::Move(to.clone()))));
        batch.plan(cx, Self::EFFECT, |tasks| format!("Move {tasks} to {}", to.name)).await
    }
}
