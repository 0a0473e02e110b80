//! News of a release, after a person's everyday command has done its work.

use corr_update::{Updater, background};

use crate::terminal::{Exit, Stop, Terminal};

/// The only commands that may be followed by a look or an install, by their first word. A new
/// command stays out until it is listed.
const EVERYDAY: &str = "mail agenda today calendar event task tasklist contact chat";

/// The command has succeeded, and nothing here changes its output or its exit code.
pub(crate) async fn follow(terminal: &Terminal, path: &str) {
    let is_everyday = EVERYDAY.split(' ').any(|word| path.split('.').next() == Some(word));
    if is_everyday
        && terminal.is_for_a_person()
        && let Ok(updater) = Updater::new(terminal.session.client.home(), None)
        && let Ok(Some(release)) = background::news(&updater, &["update", "--background"])
    {
        let (printer, manager) = (terminal.printer, updater.manager());
        if manager.is_some() || !updater.settings().installs() {
            let advice = updater.advice(manager, &release);
            printer.hint(&format!("{} {advice}", super::available(&updater, &release))).ok();
        } else if let Err(Stop::Failed(error)) = Box::pin(install(terminal, &updater)).await {
            let hint = format!("The automatic update failed, and corr is unchanged: {error}.");
            printer.hint(&hint).ok();
        }
    }
}

async fn install(terminal: &Terminal, updater: &Updater) -> Exit {
    // The release may have been withdrawn since it was seen.
    match background::look(updater).await? {
        Some(release) => super::install(terminal, updater, &release).await,
        None => Ok(0),
    }
}
