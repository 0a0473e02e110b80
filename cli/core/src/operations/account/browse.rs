//! The daemon's half of `corr login` for an account whose browser keeps the sign-in.

use crate::browser::{Stage, Step};
use crate::operations::prelude::*;
use crate::reply::{Record, Status};

/// Take one step of signing in to Outlook Web
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Browse {
    /// The account's name
    name: String,
    #[arg(skip)]
    step: Step,
}

impl Operation for Browse {
    const ID: &str = "account.browse";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr login work --terminal"];
}

impl Read for Browse {
    type Output = Record<Stage>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let account = cx.account_named(&self.name)?;
        cx.changes_sign_in(&account, account.config.hosted.as_ref().map(|it| it.provider.route()));
        let is_end = matches!(self.step, Step::End { .. });
        let is_within = matches!(self.step, Step::Look { .. } | Step::Send { .. });
        let stage = cx.host().settings.grants().browse(&account, self.step).await;
        // A record of each key would tell the password's length and rhythm.
        if is_within && matches!(stage, Ok(Stage::Page { .. } | Stage::Unchanged)) {
            cx.leave_unrecorded();
        }
        if stage.as_ref().is_ok_and(|stage| !matches!(stage, Stage::SignedIn)) {
            cx.leaves_signed_out(&account, if is_end { Status::Declined } else { Status::Waiting });
        }
        stage.map(Record)
    }
}
