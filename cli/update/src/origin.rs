//! Where this binary comes from, told without contacting anyone.

use corr_core::{Error, Result};
use corr_local::Home;

use crate::install::{self, Manager};
use crate::layout::Repository;
use crate::setup::Setup;

/// The repository that this binary was built for, if it names one.
pub fn repository(home: &Home) -> Option<Repository> {
    Setup::new(home).ok().map(|setup| setup.repository)
}

/// Who installed this binary, or `None` for its own installer. A damaged receipt is an error.
pub fn manager(home: &Home) -> Result<Option<Manager>> {
    let executable = match Setup::new(home) {
        Ok(setup) => setup.executable,
        Err(_) => (std::env::current_exe().and_then(std::fs::canonicalize))
            .map_err(|cause| Error::local("find this program", cause))?,
    };
    let manager = install::manager(&executable);
    if manager == Some(Manager::Unknown) {
        install::check_receipt(&executable)?;
    }
    Ok(manager)
}

impl Repository {
    /// The form for a new issue, filled in. Only the person can submit it.
    pub fn issue_form(&self, body: &str) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        format!("{}/issues/new?{}", self.url(), query.append_pair("body", body).finish())
    }
}
