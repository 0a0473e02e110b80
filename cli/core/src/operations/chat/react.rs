//! `corr chat react`

use crate::operations::prelude::*;
use crate::workspace::{self, Deed};

/// React to a message with an emoji
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct React {
    /// The message's id
    id: String,
    /// The emoji, or its name
    #[arg(allow_hyphen_values = true)]
    emoji: String,
    /// Take your reaction back
    #[arg(long)]
    #[serde(default)]
    remove: bool,
}

impl Operation for React {
    const ID: &str = "chat.react";
    const EFFECT: Effect = Effect::External;
    const NEED: Need = Need::Chat;
    const KIND_OF: Option<&str> = Some(super::post::Post::ID);
    const EXAMPLES: &[&str] = &["corr chat react s3k9d2a7f1c tada"];
}

impl Write for React {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let Self { id, emoji, remove } = self;
        workspace::plan_on_message(cx, &id, Deed::React { emoji, remove }).await
    }
}
