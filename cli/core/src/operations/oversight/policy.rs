//! `corr policy show`

use std::path::PathBuf;

use crate::account::Account;
use crate::operations::TABLE;
use crate::operations::prelude::*;
use crate::policy::{FileFolders, Rule};
use crate::reply::Record;

/// Show the policy in force for each account, and the file that sets it
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ShowPolicy {}

/// What an account's operations do for this caller. One that runs may still ask for a particular
/// write, such as a move into a shared folder.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Effective {
    runs: Vec<&'static str>,
    /// Previewed and committed, but without a question.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allowed: Vec<&'static str>,
    asks: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    denied: Vec<&'static str>,
    /// Not denied, but the account or the policy lacks what they need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unavailable: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    folders: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recipients: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conversations: Option<Vec<String>>,
    /// The "always allow this" answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    always: Vec<String>,
    /// Such answers that do nothing, because their operation cannot be used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    overruled: Vec<String>,
}

impl Effective {
    pub(super) fn of(cx: &Context, account: &Account) -> Self {
        let (settings, name) = (&cx.setup.settings, &account.name);
        let mut effective = Self {
            folders: settings.policy.folders(name).map(<[_]>::to_vec),
            recipients: settings.policy.recipients(name).map(<[_]>::to_vec),
            conversations: settings.policy.conversations(name).map(<[_]>::to_vec),
            ..Self::default()
        };
        let applies = |need| need != Need::Nothing && account.config.serves(need);
        let is_void = cx.check_sections().is_err();
        for row in TABLE.iter().filter(|row| applies(row.need)) {
            let list = match settings.policy.verdict(name, row, &cx.caller).rule {
                _ if is_void => &mut effective.denied,
                Some(Rule::Deny) => &mut effective.denied,
                _ if !settings.offers_on(name, &account.config, row, &cx.caller) => {
                    &mut effective.unavailable
                }
                _ if row.effect == Effect::Read => &mut effective.runs,
                None | Some(Rule::Allow) if row.effect == Effect::Reversible => &mut effective.runs,
                Some(Rule::Allow) if row.effect == Effect::External => &mut effective.allowed,
                _ => &mut effective.asks,
            };
            list.push(row.id);
        }
        for standing in
            settings.overlay.always.iter().filter(|standing| standing.account == account.id)
        {
            let to = if standing.recipients.is_empty() { "" } else { " to " };
            let mut unusable = effective.denied.iter().chain(&effective.unavailable);
            let is_overruled = unusable.any(|id| *id == standing.operation);
            let list = if is_overruled { &mut effective.overruled } else { &mut effective.always };
            list.push(format!("{}{to}{}", standing.operation, standing.recipients.join(" and ")));
        }
        effective
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct PolicyInForce {
    file: PathBuf,
    approval_seconds: u32,
    #[schemars(skip)]
    files: FileFolders,
    accounts: std::collections::BTreeMap<String, Effective>,
}

impl Operation for ShowPolicy {
    const ID: &str = "policy.show";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr policy"];
}

impl Read for ShowPolicy {
    type Output = Record<PolicyInForce>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        Ok(Record(PolicyInForce {
            file: cx.host().settings.paths().policy,
            approval_seconds: cx.policy().approval_seconds(),
            files: cx.policy().files.clone(),
            accounts: cx
                .visible()?
                .iter()
                .map(|a| (a.name.clone(), Effective::of(cx, a)))
                .collect(),
        }))
    }
}
