//! Gives an account its search index, which stays off until the person enables it.

use std::sync::Arc;

use corr_core::config::{AccountConfig, Source};
use corr_core::operations::Need;
use corr_core::route::Login;
use corr_index::Index;
use corr_local::{Home, expand_home};

pub(super) fn of(
    home: &Home,
    name: &str,
    config: &AccountConfig,
    login: Option<&Login>,
) -> Arc<Index> {
    let place = match (config.source(Need::Mailbox), login) {
        (Some((_, Source::Server(url))), Some(login)) => format!("{} {url}", login.user),
        (Some((_, Source::Folder(path))), _) => expand_home(path).display().to_string(),
        _ => String::new(),
    };
    let has_command = config.secret.as_ref().is_some_and(|secret| secret.command().is_some());
    let secret = login.filter(|_| has_command).map(|login| login.secret.clone());
    Arc::new(Index::new(&home.state, &config.id(name), place, secret))
}
