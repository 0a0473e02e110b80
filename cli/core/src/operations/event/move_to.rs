//! `corr event move`

use super::Aim;
use super::edit::Edit;
use crate::calendar::{EventWrite, Scope};
use crate::collection::{Freshness, Kind};
use crate::collections;
use crate::operations::prelude::*;
use crate::schedule::{Intent, Target};
use crate::when::Typed;

/// Move an event to another calendar of its account, or to another time
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Move {
    #[command(flatten)]
    #[serde(flatten)]
    aim: Aim,
    /// A calendar's name, or a new start as `corr event edit --start` takes it
    #[arg(long, value_name = "CALENDAR|WHEN")]
    to: String,
}

impl Operation for Move {
    const ID: &str = "event.move";
    const EFFECT: Effect = Effect::Reversible;
    const NEED: Need = super::CALENDARS;
    const KIND_OF: Option<&str> = Some(Edit::ID);
    const EXAMPLES: &[&str] =
        &["corr event move e3k9d2a7f1c --to Family", "corr event move e3k9d2a7f1c --to 'fri 10am'"];
}

impl Move {
    /// A calendar's whole name wins over a time, and a time over the start of a name.
    async fn means_a_time(&self, cx: &Context, found: &Target) -> Result<bool> {
        let all = found.account.calendar()?.collections(Freshness::Known).await?;
        let (named, typed) = (collections::named(&all, &self.to), self.to.trim().to_lowercase());
        if named.iter().any(|calendar| calendar.name.to_lowercase() == typed) {
            return Ok(false);
        }
        // A time that is mistyped should be told as such.
        let has_digits = named.is_empty() && typed.contains(|c: char| c.is_ascii_digit());
        Ok(has_digits || Typed::parse(&self.to, &cx.now).is_ok())
    }
}

impl Write for Move {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let found = Target::of(cx, &self.aim.id).await?;
        if self.means_a_time(cx, &found).await? {
            cx.acting_as(Edit::ID)?.admit(&found.account)?;
            return Edit::rescheduling(self.aim, self.to).plan(cx).await;
        }
        let to =
            collections::destination(&found.account, Kind::Event, Some(&self.to), "--to").await?;
        let target = found.aim(self.aim.scope)?;
        if to.key == target.key.collection {
            return Ok(Plan::nothing(&found.account, "The event is in that calendar already"));
        }
        if target.scope != Scope::Series {
            return Err(Error::usage("a series moves to another calendar only as a whole")
                .hint("Add --scope series to move all of it."));
        }
        Intent::on(found, Self::EFFECT, EventWrite::Move { target, to: to.key }).plan(cx).await
    }
}
