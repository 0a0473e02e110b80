//! `corr preference propose`, `confirm` and `reject`

use crate::digest;
use crate::kept::Change;
use crate::kept::preferences::{self, Proposal};
use crate::operations::prelude::*;
use crate::reply::{Details, count};

/// Propose a preference. It is none until the person confirms it
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Propose {
    /// Letters, digits and hyphens
    name: String,
    /// The text, or - for standard input
    #[arg(allow_hyphen_values = true)]
    value: String,
}

impl Operation for Propose {
    const ID: &str = "preference.propose";
    const EFFECT: Effect = Effect::Reversible;
    // It concerns no one account, but a policy must be able to deny it.
    const NEED: Need = Need::Account;
    const EXAMPLES: &[&str] = &["corr preference propose tone 'Brief and friendly'"];
}

impl Write for Propose {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let account = cx.accounts()?.remove(0);
        let (name, value) = preferences::checked(cx, &self.name, &self.value)?;
        let summary = |id: &str| {
            format!("Propose {name}; it applies after `corr preference confirm {id}` in a terminal")
        };
        let waiting = preferences::proposals(cx)?;
        if let Some(same) =
            waiting.iter().find(|it| it.value.name == name && it.value.value == value)
        {
            return Ok(Plan::nothing(&account, &summary(&same.name)));
        }
        let id = format!("p{}", digest::random(9));
        let summary = summary(&id);
        let details = Details { text: Some(value.clone()), ..Details::default() };
        let (source, time) = (cx.caller.kind().into(), cx.now.timestamp());
        let swaps = vec![Proposal { name, value, source, time }.adding(&id)];
        Ok(Change { summary, details, swaps }.plan(Some(&account), Self::EFFECT))
    }
}

/// Make a proposal a preference, after seeing its exact text
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Confirm {
    /// The proposal's id, from `corr preference`
    id: String,
}

impl Operation for Confirm {
    const ID: &str = "preference.confirm";
    const EFFECT: Effect = Effect::Settings;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr preference confirm p4h7k2m9p1"];
}

impl Write for Confirm {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let entry = preferences::proposal(cx, &self.id)?;
        let Proposal { name, value, source, .. } = &entry.value;
        let who = if source == "mcp" { "by an agent" } else { "on the command line" };
        let source = format!("proposed {who}, confirmed by you");
        let mut change = preferences::change(cx, "Confirm", name, Some(value.clone()), &source)?;
        change.swaps.push(entry.closing());
        change.details.warnings.push("Every connected agent will take this as your wish.".into());
        Ok(change.plan(None, Self::EFFECT))
    }
}

/// Discard proposals
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Reject {
    /// The proposal's id, from `corr preference`
    #[arg(required_unless_present = "all")]
    id: Option<String>,
    /// All that wait
    #[arg(long, conflicts_with = "id")]
    #[serde(default)]
    all: bool,
}

impl Operation for Reject {
    const ID: &str = "preference.reject";
    const EFFECT: Effect = Effect::Settings;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] =
        &["corr preference reject p4h7k2m9p1", "corr preference reject --all"];
}

impl Write for Reject {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let doomed = match self.id {
            None if self.all => preferences::proposals(cx)?,
            id => vec![preferences::proposal(cx, &id.unwrap_or_default())?],
        };
        let lines = doomed.iter().map(|it| format!("{}: {}", it.value.name, it.value.value));
        let change = Change {
            summary: format!("Reject {}", count(doomed.len(), "proposal")),
            details: Details::default().lines("proposals", lines),
            swaps: doomed.iter().map(crate::kept::Entry::closing).collect(),
        };
        Ok(change.plan(None, Self::EFFECT))
    }
}
