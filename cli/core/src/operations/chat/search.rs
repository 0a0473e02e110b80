//! `corr chat search`

use crate::kept::queries::{self, Kind, Searched};
use crate::operations::mail::search::joined;
use crate::operations::prelude::*;
use crate::paging::Paging;
use crate::reply::{ChatMessage, Page};
use crate::workspace;

/// Search messages and replies, the newest first
///
/// Queries have words, "phrases", from: (also from:me), in:, has:attachment, after:, before:,
/// newer_than:, older_than:, - and OR.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Search {
    /// What to look for
    #[arg(required_unless_present = "saved")]
    #[serde(default, deserialize_with = "words")]
    #[schemars(with = "String")]
    query: Vec<String>,
    /// Search by this saved query instead
    #[arg(long, value_name = "NAME")]
    #[schemars(title = "A saved query's name, in place of query")]
    saved: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Operation for Search {
    const ID: &str = "chat.search";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Chat;
    const KIND_OF: Option<&str> = Some(super::read::ReadChat::ID);
    const EXAMPLES: &[&str] =
        &["corr chat search venue", "corr chat search 'from:maya in:workshop newer_than:7d'"];
}

impl Read for Search {
    type Output = Searched<Page<ChatMessage>>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        match (self.saved, self.query.as_slice()) {
            (Some(name), []) => queries::run(cx, &name, Some(Kind::Chat), &self.paging).await,
            (None, query @ [_, ..]) => {
                workspace::search(cx, &joined(query), &self.paging).await.map(Searched::plain)
            }
            _ => Err(Error::usage("give either a `query` or the name of a `saved` one")),
        }
    }
}
