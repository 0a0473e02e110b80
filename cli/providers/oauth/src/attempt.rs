//! One sign-in: authorization code with PKCE (RFC 6749, section 4.1, and RFC 7636).

use std::time::Duration;

use corr_core::config::{self, AccountConfig, Scope};
use corr_core::{Code, Error, Result, digest};
use data_encoding::BASE64URL_NOPAD;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use url::Url;

use crate::redirect::{Arrival, Redirect};
use crate::tokens::Tokens;
use crate::{Grant, explain, identity};

const PATIENCE: Duration = Duration::from_mins(10);

/// Dropping it closes its port.
pub struct Attempt {
    grant: Grant,
    scopes: Vec<Scope>,
    /// The names that the account's owner may sign in under, the likeliest first.
    own: Vec<String>,
    redirect: Redirect,
    verifier: Option<SecretString>,
}

impl Attempt {
    pub async fn begin(
        grant: Grant,
        config: &AccountConfig,
        scopes: Vec<Scope>,
        port: Option<u16>,
    ) -> Result<Self> {
        grant.probe().await?;
        let authority = &grant.client.authority;
        let port = port.or(config.hosted.as_ref().and_then(|hosted| hosted.port));
        let by_name = authority.dialect.redirect == config::Redirect::ByName;
        let redirect = Redirect::listen(port.unwrap_or(0), by_name).await?;
        let verifier = (!authority.is_confidential()).then(|| digest::random(51).into());
        let addresses = config.identities()?.into_iter().map(|own| own.address);
        let own = config.user.iter().cloned().chain(addresses).collect();
        Ok(Self { grant, scopes, own, redirect, verifier })
    }

    fn scope(&self) -> String {
        self.grant.client.authority.scope(self.grant.consent, &self.scopes)
    }

    /// The consent page. It holds no secret.
    pub fn url(&self) -> Url {
        let client = &self.grant.client;
        let mut url = client.authority.authorize.clone();
        let mut query = url.query_pairs_mut();
        query.extend_pairs([
            ("response_type", "code"),
            ("client_id", &client.id),
            ("redirect_uri", &self.redirect.uri),
            ("scope", &self.scope()),
            ("state", &self.redirect.state),
        ]);
        if let Some(verifier) = &self.verifier {
            let challenge = BASE64URL_NOPAD.encode(&Sha256::digest(verifier.expose_secret()));
            query
                .extend_pairs([("code_challenge", &*challenge), ("code_challenge_method", "S256")]);
        }
        query.extend_pairs(client.authority.own_parameters(&self.own[0]));
        drop(query);
        url
    }

    /// Waits for the browser, and stores the grant if it is the one that was asked for.
    pub async fn finish(self) -> Result<()> {
        let scope = self.scope();
        let Self { grant, scopes, own, redirect, verifier } = self;
        let (client, uri) = (&grant.client, redirect.uri.clone());
        let code = match tokio::time::timeout(PATIENCE, redirect.arrival()).await {
            Ok(Arrival::Code(code)) => code,
            Ok(Arrival::Refusal { error, description }) => {
                let vendor = client.authority.vendor;
                return Err(explain::refusal(vendor, &client.account, &error, &description));
            }
            Err(_) => {
                return Err(Error::new(
                    Code::SignInNeeded,
                    format!("the browser did not come back in {} min", PATIENCE.as_secs() / 60),
                )
                .hint("If its page showed an error, docs/sign-in.md says what that means."));
            }
        };
        let mut fields = vec![
            ("grant_type", "authorization_code"),
            ("code", code.expose_secret()),
            ("redirect_uri", &uri),
        ];
        fields.push(match &verifier {
            Some(verifier) => ("code_verifier", verifier.expose_secret()),
            None => ("scope", &scope),
        });
        let tokens = client.ask(&fields).await?;
        vet(&grant, &tokens, &scopes, &own).await?;
        grant.adopt(tokens, scope).await
    }
}

async fn vet(grant: &Grant, tokens: &Tokens, scopes: &[Scope], own: &[String]) -> Result<()> {
    let (account, vendor) = (&grant.client.account, grant.client.authority.vendor);
    if let Some(stranger) = identity::stranger(vendor, tokens, own).await {
        let message = format!("you signed in as {stranger}, but account {account} is {}", own[0]);
        return Err(Error::new(Code::SignInNeeded, message).hint(format!(
            "Run `corr login {account}` and choose that address. If both are the same mailbox, \
             set `user` under [accounts.{account}] to the name that you sign in with."
        )));
    }
    // No `scope` means all that was asked for (RFC 6749, section 5.1).
    let missing =
        tokens.scope.as_ref().and_then(|granted| grant.client.authority.uncovered(granted, scopes));
    missing.map_or(Ok(()), |Scope { name, reason, .. }| {
        let message = format!("the consent does not let corr {reason} ({name})");
        Err(Error::new(Code::SignInNeeded, message).hint(format!(
            "Run `corr login {account}` and tick every box. To be asked for less, narrow the \
             policy or the account's --services."
        )))
    })
}
