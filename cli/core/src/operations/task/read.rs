//! `corr task read`

use crate::operations::prelude::*;
use crate::paging::TextPaging;
use crate::reply::{Output, Page, Reply, TaskReading};
use crate::todo::{self, Ids};

/// Show tasks in full, with their notes and subtasks
#[derive(Args, Serialize, Deserialize, JsonSchema)]
#[command(visible_alias = "show")]
pub(crate) struct ReadTasks {
    #[command(flatten)]
    #[serde(flatten)]
    ids: Ids,
    #[command(flatten)]
    #[serde(flatten)]
    paging: TextPaging,
    /// Go on from the `next` of the page before
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
pub(crate) enum Answer {
    One(Box<TaskReading>),
    Several(Page<TaskReading>),
}

impl Output for Answer {
    fn reply(self) -> Reply {
        match self {
            Self::One(reading) => Reply::TaskReading(reading),
            Self::Several(page) => Reply::TaskReadings(page),
        }
    }
}

impl Operation for ReadTasks {
    const ID: &str = "task.read";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = super::TASKS;
    const KIND_OF: Option<&str> = Some(super::list::List::ID);
    const EXAMPLES: &[&str] = &["corr task read k3k9d2a7f1c"];
}

impl Read for ReadTasks {
    type Output = Answer;

    async fn run(self, cx: &Context) -> Result<Answer> {
        let page = self.paging.page(cx, false)?;
        let mut list = todo::readings(cx, &self.ids, self.cursor.as_deref(), page).await?;
        match (self.ids.each()?.len(), list.failures.first()) {
            (1, Some(failure)) => Err(failure.error.clone()),
            (1, None) if !list.items.is_empty() => Ok(Answer::One(Box::new(list.items.remove(0)))),
            _ => Ok(Answer::Several(list)),
        }
    }
}
