//! `corr chat mentions`

use crate::operations::prelude::*;
use crate::paging::Paging;
use crate::reply::{ChatMessage, Page};
use crate::workspace;

/// Show the unread messages that mention you or are sent directly to you
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Mentions {
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Operation for Mentions {
    const ID: &str = "chat.mentions";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Chat;
    const KIND_OF: Option<&str> = Some(super::read::ReadChat::ID);
    const EXAMPLES: &[&str] = &["corr chat mentions"];
}

impl Read for Mentions {
    type Output = Page<ChatMessage>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        workspace::mentions(cx, &self.paging, false).await
    }
}
