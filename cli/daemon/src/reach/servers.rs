//! The servers that an account depends on.

use corr_core::Result;
use corr_core::config::{AccountConfig, Hosted, Service, Vendor};
use corr_core::route::Trust;

use crate::providers::{MICROSOFT_IMAP, MICROSOFT_SMTP};

#[derive(Clone)]
pub(super) struct Target {
    /// A mail provider's key, `smtp`, or the name of something that is served over HTTPS.
    pub(super) service: &'static str,
    pub(super) url: String,
    pub(super) trust: Result<Trust>,
    /// It may only be dialled at a public address.
    pub(super) is_self_hosted: bool,
}

pub(super) fn of(account: &AccountConfig) -> Vec<Target> {
    let trust = crate::accounts::trust(account);
    let own = account.servers().map(|(keys, url)| Target {
        service: keys[keys.len() - 1],
        url: url.into(),
        trust: trust.clone(),
        is_self_hosted: false,
    });
    let mut targets: Vec<_> = own.collect();
    let Some(hosted) = &account.hosted else { return targets };
    for (service, url) in hosted.services.iter().flat_map(|service| at_vendor(hosted, *service)) {
        if targets.iter().all(|target| target.url != url) {
            let is_self_hosted = hosted.provider == Vendor::Mattermost;
            targets.push(Target { service, url, trust: Ok(Trust::System), is_self_hosted });
        }
    }
    targets
}

/// `tests/e2e/vendors/doctor.rs` holds these to the hosts that the providers use.
fn at_vendor(hosted: &Hosted, service: Service) -> Vec<(&'static str, String)> {
    if service == Service::Imap {
        return vec![("imap", MICROSOFT_IMAP.into()), ("smtp", MICROSOFT_SMTP.into())];
    }
    let url = hosted.url.as_deref().unwrap_or(hosted.provider.origin(service));
    vec![(hosted.provider.route(), url.into())]
}
