//! `corr chat reply`

use crate::operations::prelude::*;
use crate::workspace::{self, Deed, Extras, Words};

/// Answer a message in its thread, once you have approved the preview
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReplyChat {
    /// The message's id
    id: String,
    #[command(flatten)]
    #[serde(flatten)]
    words: Words,
    #[command(flatten)]
    #[serde(flatten)]
    extras: Extras,
}

impl Operation for ReplyChat {
    const ID: &str = "chat.reply";
    const EFFECT: Effect = Effect::External;
    const NEED: Need = Need::Chat;
    const KIND_OF: Option<&str> = Some(super::post::Post::ID);
    const EXAMPLES: &[&str] = &["corr chat reply s3k9d2a7f1c --body 'On my way.'"];
}

impl Write for ReplyChat {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        workspace::plan_on_message(cx, &self.id, Deed::Reply(self.words, self.extras)).await
    }
}
