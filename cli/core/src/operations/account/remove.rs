//! `corr account remove`

use crate::host::SettingsChange;
use crate::operations::prelude::*;

/// Remove an account from corr, with its keyring entries, grants, browser profile, policy, index and imports; its mail is not touched
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Remove {
    /// The account's name
    name: String,
}

impl Operation for Remove {
    const ID: &str = "account.remove";
    const EFFECT: Effect = Effect::Settings;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr account remove work"];
}

impl Write for Remove {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let account = cx.account_named(&self.name)?;
        let summary = format!("Remove account {}, leaving its mail where it is", account.name);
        let details = super::add::describe(&account.name, &account.config);
        SettingsChange::RemoveAccount { name: account.name.clone() }.plan(cx, summary, details)
    }
}
