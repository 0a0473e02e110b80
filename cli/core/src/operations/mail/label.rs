//! `corr mail label`

use crate::mail::ports::MarkChange;
use crate::mail::{Mark, Marks};
use crate::mailbox::{self, Selection};
use crate::operations::prelude::*;
use crate::{limits, text};

const MOST_LABELS: usize = 50;
const LONGEST_LABEL: usize = 100;

/// Add labels to messages, or take them off
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Label {
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
    /// Labels to add
    #[arg(long, value_name = "LABEL")]
    #[serde(default)]
    add: Vec<String>,
    /// Labels to take off
    #[arg(long, value_name = "LABEL")]
    #[serde(default)]
    remove: Vec<String>,
}

impl Operation for Label {
    const ID: &str = "mail.label";
    const EFFECT: Effect = Effect::Reversible;
    const KIND_OF: Option<&str> = Some("mail.mark");
    const EXAMPLES: &[&str] = &["corr mail label m3k9d2a7f1c --add taxes --remove todo"];
}

impl Write for Label {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let change = MarkChange { add: labels(&self.add)?, remove: labels(&self.remove)? };
        if change == MarkChange::default() {
            return Err(Error::usage("no label was given").hint("Name one with --add or --remove."));
        }
        if change.add.iter().any(|label| label.among(&change.remove).is_some()) {
            return Err(Error::usage("a label cannot be both added and taken off"));
        }
        self.selection.plan(cx, |batch| async { Ok(mailbox::plan_marks(batch, change)) }).await
    }
}

fn labels(names: &[String]) -> Result<Marks> {
    let names: Vec<_> = names.iter().flat_map(|list| list.split(',')).collect();
    limits::check("labels", names.len(), MOST_LABELS)?;
    let label = |name| match text::clean_line(name) {
        name if name.is_empty() || name.len() > LONGEST_LABEL => {
            Err(Error::usage(format!("a label has from 1 to {LONGEST_LABEL} bytes"))
                .hint("Give short names, with one comma between two."))
        }
        name => Ok(Mark::Label(name)),
    };
    names.into_iter().map(label).collect()
}
