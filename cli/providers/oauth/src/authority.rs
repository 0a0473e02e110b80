//! A vendor's entry, as it applies to one account.

use corr_core::config::{ClientSecret, Consent, Hosted, OAuth, Scope, Vendor};
use corr_core::{Code, Error, Result};
use url::Url;

pub(crate) struct Authority {
    pub(crate) vendor: Vendor,
    pub(crate) dialect: &'static OAuth,
    pub(crate) authorize: Url,
    pub(crate) token: Url,
    pub(crate) revoke: Option<Url>,
}

impl Authority {
    pub(crate) fn of(hosted: &Hosted) -> Result<Self> {
        let vendor = hosted.provider;
        let Some(dialect) = &vendor.facts().oauth else {
            return Err(Error::usage(format!("{} takes a token", vendor.name())));
        };
        let url = |text: &str| {
            let url = Url::parse(&text.replace("TENANT", hosted.tenant()));
            url.map_err(|error| Error::new(Code::Config, error.to_string()))
        };
        Ok(Self {
            vendor,
            dialect,
            authorize: url(dialect.authorize)?,
            token: url(dialect.token)?,
            revoke: dialect.revoke.map(url).transpose()?,
        })
    }

    pub(crate) fn is_confidential(&self) -> bool {
        self.dialect.client_secret == ClientSecret::Basic
    }

    /// The `scope` parameter. A grant for Google Tasks covers nothing else.
    pub(crate) fn scope(&self, consent: Consent, scopes: &[Scope]) -> String {
        let own = self.dialect.own_scopes.iter().filter(|_| consent != Consent::GoogleTasks);
        let names: Vec<_> = scopes.iter().map(|scope| scope.name).chain(own.copied()).collect();
        names.join(self.dialect.scope_separator)
    }

    pub(crate) fn own_parameters<'a>(&self, user: &'a str) -> Vec<(&'static str, &'a str)> {
        let hint = self.dialect.takes_login_hint.then_some(("login_hint", user));
        self.dialect.parameters.iter().copied().chain(hint).collect()
    }

    /// The first of `needed` that a `scope` parameter does not cover.
    pub(crate) fn uncovered(&self, granted: &str, needed: &[Scope]) -> Option<Scope> {
        // Entra may put the resource before a name, and change its case.
        let has = |name: &str| {
            let mut names = granted.split([' ', ',']);
            names.any(|granted| {
                granted
                    .trim_start_matches("https://graph.microsoft.com/")
                    .eq_ignore_ascii_case(name)
            })
        };
        needed.iter().copied().find(|needed| !self.with_wider(needed).any(has))
    }

    fn with_wider(&self, scope: &Scope) -> impl Iterator<Item = &'static str> {
        let mut is_covering = true;
        let onward = self.dialect.scopes.iter().skip_while(|line| line.name != scope.name);
        onward
            .take_while(move |line| std::mem::replace(&mut is_covering, line.when.contains('!')))
            .map(|line| line.name)
    }
}
