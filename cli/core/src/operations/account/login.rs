//! The daemon's half of `corr login`. The caller only shows the URL.

use crate::config::{Consent, Service};
use crate::operations::prelude::*;
use crate::reply::{Record, Status};

/// Take one step of signing in with a browser
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Login {
    /// The account's name
    name: String,
    /// A service whose consent is asked for; without one, a secret has been typed into the keyring
    service: Option<Service>,
    /// The port of the redirect
    port: Option<u16>,
    /// The attempt to wait for; without one, an attempt begins
    attempt: Option<String>,
}

/// Both are missing once the attempt has succeeded.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Step {
    attempt: Option<String>,
    url: Option<String>,
}

impl Operation for Login {
    const ID: &str = "account.login";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr login work"];
}

impl Read for Login {
    type Output = Record<Step>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let (account, grants) = (cx.account_named(&self.name)?, cx.host().settings.grants());
        let hosted = account.config.hosted.as_ref();
        cx.changes_sign_in(&account, self.service.and(hosted).map(|it| it.provider.route()));
        if let Some(attempt) = self.attempt {
            grants.finish(&attempt).await?;
            return Ok(Record(Step::default()));
        }
        let Some(service) = self.service else { return Ok(Record(Step::default())) };
        let hosted = hosted.filter(|hosted| hosted.has(service) && hosted.client_id.is_some());
        let hosted =
            hosted.ok_or_else(|| Error::usage("that service does not sign in by OAuth"))?;
        let consent = Consent::of(hosted.provider, service);
        let scopes = cx.setup.settings.scopes(&account.name, hosted, consent);
        let (attempt, url) = grants.begin(&account, consent, scopes, self.port).await?;
        cx.leaves_signed_out(&account, Status::Waiting);
        Ok(Record(Step { attempt: Some(attempt), url: Some(url) }))
    }
}
