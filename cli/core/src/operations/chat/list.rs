//! `corr chat list`

use jiff::Timestamp;

use crate::chat::ConversationKind;
use crate::collection::Freshness;
use crate::operations::prelude::*;
use crate::paging::Slice;
use crate::reply::{Page, Rows, count};
use crate::text;
use crate::workspace::{self, View};

/// List the conversations that you are in, the most recently active first
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct List {
    /// Only those with unread messages
    #[arg(long)]
    #[serde(default)]
    unread: bool,
    #[command(flatten)]
    #[serde(flatten)]
    slice: Slice,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Conversation {
    id: String,
    account: String,
    name: String,
    kind: ConversationKind,
    /// Null where the service does not say.
    unread: Option<usize>,
    #[schemars(with = "Option<String>")]
    last_activity: Option<Timestamp>,
    topic: String,
}

impl Operation for List {
    const ID: &str = "chat.list";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Chat;
    const EXAMPLES: &[&str] = &["corr chat list", "corr chat list --unread"];
}

impl Read for List {
    type Output = Rows<Conversation>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let freshness = if self.unread { Freshness::Counted } else { Freshness::Current };
        let (views, mut failures) =
            cx.across(&cx.accounts()?, |account| View::of(account, freshness)).await?;
        let mut rows = Vec::new();
        for (account, view) in views {
            let (mut listed, mut gaps) = (view.listed(cx)?, view.gaps.clone());
            if self.unread {
                let untold = listed.iter().filter(|(_, it)| it.unread.is_none()).count();
                gaps.extend((untold > 0).then(|| {
                    let message = format!(
                        "the service does not say what is unread in {}; it does in {}",
                        count(untold, "conversation"),
                        listed.len() - untold
                    );
                    Error::new(Code::Unsupported, message)
                        .hint("`corr chat mentions` shows what waits for you.")
                }));
                listed.retain(|(_, it)| it.unread > Some(0));
            }
            failures.extend(workspace::failures(&account, gaps));
            rows.extend(listed.into_iter().map(|(id, it)| Conversation {
                id,
                account: account.name.clone(),
                name: it.label(),
                kind: it.kind,
                unread: it.unread,
                last_activity:
                    it.last_activity.and_then(|time| Timestamp::from_second(time.as_second()).ok()),
                topic: text::clean_line(&it.topic),
            }));
        }
        rows.sort_by(|one, other| {
            (other.last_activity, &one.name).cmp(&(one.last_activity, &other.name))
        });
        Ok(Rows(Page { failures, ..self.slice.of(cx, rows)? }))
    }
}
