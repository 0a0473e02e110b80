//! `corr status`

use std::collections::BTreeMap;

use super::policy::Effective;
use crate::host::Paths;
use crate::kept::{preferences, queries};
use crate::operations::prelude::*;
use crate::policy::{FileFolders, Policy};
use crate::product;
use crate::reply::Record;

/// Show the accounts, what each may do, and the local time
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Status {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Overview {
    /// Local time, with its offset, zone and weekday.
    time: String,
    accounts: Vec<AccountStatus>,
    /// What the person has set or confirmed. A proposal is not among them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    preferences: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saved_queries: Vec<queries::Names>,
    /// The ids of the writes that wait for approval.
    waiting: Vec<String>,
    /// What the user must do first, while no account can be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_step: Option<String>,
    #[schemars(skip)]
    files: FileFolders,
    #[schemars(skip)]
    version: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    paths: Option<Paths>,
    /// What the policy file says. Each account's `policy` is what comes of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    base_policy: Option<Policy>,
}

#[derive(Serialize, JsonSchema)]
struct AccountStatus {
    name: String,
    address: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<String>,
    provider: &'static str,
    capabilities: Vec<&'static str>,
    policy: Effective,
}

impl Operation for Status {
    const ID: &str = "status";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr status"];
}

impl Read for Status {
    type Output = Record<Overview>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let visible = cx.visible()?;
        let accounts = visible.iter().map(|account| AccountStatus {
            name: account.name.clone(),
            address: account.identities[0].address.clone(),
            aliases: account.identities[1..].iter().map(|alias| alias.address.clone()).collect(),
            provider: account.config.provider(Need::Account),
            capabilities: account.config.capabilities(),
            policy: Effective::of(cx, account),
        });
        Ok(Record(Overview {
            time: cx.now.strftime("%Y-%m-%dT%H:%M:%S%:z (%A, %:Q)").to_string(),
            accounts: accounts.collect(),
            preferences: preferences::in_force(cx)?,
            saved_queries: queries::names(cx, &visible)?,
            waiting: cx.waiting().into_iter().map(|preview| preview.id).collect(),
            next_step: visible.is_empty().then(|| cx.first_step()).or_else(|| obstacle(cx)),
            files: cx.policy().files.clone(),
            version: product::VERSION,
            paths: (!cx.caller.is_mcp()).then(|| cx.host().settings.paths()),
            base_policy: (!cx.caller.is_mcp()).then(|| cx.policy().spelt_out()),
        }))
    }
}

fn obstacle(cx: &Context) -> Option<String> {
    let error = cx.check_sections().err()?;
    Some(format!("Everything is denied, because {error}. `corr doctor` says what to do."))
}
