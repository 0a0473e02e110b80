//! `corr logout`

use crate::operations::prelude::*;
use crate::reply::Record;

/// Sign out: delete an account's grants, its browser profile, and its password or token in the keyring
///
/// Where the vendor can, the grants are revoked too. The account's settings stay.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Logout {
    /// The account's name
    #[arg(value_name = "ACCOUNT")]
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct SignedOut {
    account: String,
    signed_in: bool,
    /// What is left for the person to do.
    notes: Vec<String>,
}

impl Operation for Logout {
    const ID: &str = "logout";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr logout work"];
}

impl Read for Logout {
    type Output = Record<SignedOut>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let account = cx.account_named(&self.name)?;
        cx.begins_sign_out(&account);
        let notes = cx.host().settings.grants().sign_out(&account).await?;
        Ok(Record(SignedOut { account: account.name.clone(), signed_in: false, notes }))
    }
}
