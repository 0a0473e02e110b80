//! `corr chat changes`

use crate::operations::prelude::*;
use crate::paging::Paging;
use crate::reply::ChatChanges;
use crate::workspace;

/// Show what has changed in one conversation or thread since a cursor
///
/// Without --cursor it gives the latest messages. Every answer has the cursor to go on from.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Changes {
    /// A conversation's id or name, or for a thread a message's id
    conversation: String,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Operation for Changes {
    const ID: &str = "chat.changes";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Chat;
    const KIND_OF: Option<&str> = Some(super::read::ReadChat::ID);
    const EXAMPLES: &[&str] = &["corr chat changes general --all --json"];
}

impl Read for Changes {
    type Output = ChatChanges;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        workspace::changes(cx, &self.conversation, &self.paging).await
    }
}
