//! `corr chat thread`

use crate::operations::prelude::*;
use crate::paging::Slice;
use crate::reply::{ChatMessage, Page};
use crate::workspace;

/// Read the thread that a message starts or is part of, the oldest first
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Thread {
    /// The message's id
    id: String,
    #[command(flatten)]
    #[serde(flatten)]
    slice: Slice,
}

impl Operation for Thread {
    const ID: &str = "chat.thread";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Chat;
    const KIND_OF: Option<&str> = Some(super::read::ReadChat::ID);
    const EXAMPLES: &[&str] = &["corr chat thread s3k9d2a7f1c"];
}

impl Read for Thread {
    type Output = Page<ChatMessage>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        workspace::thread(cx, &self.id, &self.slice).await
    }
}
