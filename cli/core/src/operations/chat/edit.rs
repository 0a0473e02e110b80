//! `corr chat edit`

use crate::operations::prelude::*;
use crate::workspace::{self, Deed, Words};

/// Replace the text of a message of yours
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Edit {
    /// The message's id
    id: String,
    #[command(flatten)]
    #[serde(flatten)]
    words: Words,
}

impl Operation for Edit {
    const ID: &str = "chat.edit";
    const EFFECT: Effect = Effect::Destructive;
    const NEED: Need = Need::Chat;
    const KIND_OF: Option<&str> = Some(super::post::Post::ID);
    const EXAMPLES: &[&str] = &["corr chat edit s3k9d2a7f1c --body 'At three, not two.'"];
}

impl Write for Edit {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        workspace::plan_on_message(cx, &self.id, Deed::Edit(self.words)).await
    }
}
