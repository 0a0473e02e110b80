//! `corr chat file`

use crate::operations::prelude::*;
use crate::paging::TextPaging;
use crate::reply::Document;
use crate::workspace;

/// Read a shared file as text
///
/// It is read in a sandbox, as a mail's attachment is.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct File {
    /// The file's id, as its message gives it
    id: String,
    #[command(flatten)]
    #[serde(flatten)]
    paging: TextPaging,
}

impl Operation for File {
    const ID: &str = "chat.file";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Chat;
    const KIND_OF: Option<&str> = Some(super::read::ReadChat::ID);
    const EXAMPLES: &[&str] = &["corr chat file f3k9d2a7f1c"];
}

impl Read for File {
    type Output = Document;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        workspace::file(cx, &self.id, self.paging.page(cx, false)?).await
    }
}
