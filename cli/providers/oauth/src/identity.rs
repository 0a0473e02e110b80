//! Who signed in, where the vendor says so.

use corr_core::config::Vendor;
use corr_core::route::Trust;
use corr_transport::https::{Client, Origins, Request};
use data_encoding::BASE64URL_NOPAD;
use secrecy::ExposeSecret;
use serde_json::Value;
use url::Url;

use crate::tokens::Tokens;

/// The name of whoever the tokens are for, if it is known and none of `own`.
pub(crate) async fn stranger(vendor: Vendor, tokens: &Tokens, own: &[String]) -> Option<String> {
    let claims: Value = serde_json::from_slice(&claims(vendor, tokens).await?).ok()?;
    let names = ["email", "preferred_username"].map(|claim| claims[claim].as_str());
    let mut names = names.into_iter().flatten();
    let is_own = |name| own.iter().any(|own| plain(vendor, own) == plain(vendor, name));
    if names.clone().any(is_own) { None } else { names.next().map(str::to_owned) }
}

async fn claims(vendor: Vendor, tokens: &Tokens) -> Option<Vec<u8>> {
    if let Some(profile) = vendor.facts().oauth.as_ref()?.profile {
        let url = Url::parse(profile).ok()?;
        let client = Client::new(Origins::exactly(&url), Ok(Trust::System), None);
        let bearer = ["Bearer ", tokens.access_token.as_ref()?.expose_secret()].concat();
        return Some(
            client.read(Request::get(url).header("authorization", bearer)).await.ok()?.body,
        );
    }
    // It came straight from the vendor over TLS, so its signature adds nothing (OpenID Connect
    // Core, section 3.1.3.7).
    let payload = tokens.id_token.as_ref()?.expose_secret().split('.').nth(1)?;
    BASE64URL_NOPAD.decode(payload.as_bytes()).ok()
}

/// Gmail ignores dots and what follows a plus, and has two domains.
fn plain(vendor: Vendor, address: &str) -> String {
    let address = address.to_lowercase();
    match address.rsplit_once('@') {
        Some((local, "gmail.com" | "googlemail.com")) if vendor == Vendor::Google => {
            local.split('+').next().unwrap_or_default().replace('.', "") + "@gmail.com"
        }
        _ => address,
    }
}
