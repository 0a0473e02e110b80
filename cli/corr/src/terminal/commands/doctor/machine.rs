//! The checks that need no server.

use corr_core::config::{AccountConfig, Config, SecretHandle};
use corr_core::host::Settings;
use corr_core::{Code, Error, Result, product};
use corr_daemon::crash::Crash;
use corr_daemon::records;
use corr_hosts::State;
use corr_local::{Home, exposure, process, secrets};
use corr_update::Manager;
use serde_json::json;

use super::finding::{Check, Finding};
use crate::session::Call;
use crate::terminal::Terminal;
use crate::terminal::commands::integrate;

const RECENT_DAYS: i32 = 7;

pub(super) fn config(home: &Home, settings: &Result<Settings>) -> Vec<Finding> {
    let check = Check("config", None);
    let main = match settings {
        Err(error) => check.failed(error),
        Ok(settings) => match settings.check_sections(&home.policy_file()) {
            Err(error) => check.failed(&error),
            Ok(()) if settings.config.accounts.is_empty() => {
                check.warning("there is no account yet", "Run `corr setup`.")
            }
            Ok(()) => check.passed("the configuration and the policy are valid"),
        },
    };
    let updates =
        [corr_update::Settings::read(home).err(), corr_update::background::check(home).err()];
    [main].into_iter().chain(updates.iter().flatten().map(|error| check.failed(error))).collect()
}

pub(super) fn permissions(home: &Home) -> Vec<Finding> {
    let check = Check("permissions", None);
    let mut findings: Vec<_> = exposure::folders(home).iter().map(|it| check.failed(it)).collect();
    for Error { message, hint, .. } in exposure::files(home) {
        findings.push(check.warning(&message, &hint.unwrap_or_default()));
    }
    if findings.is_empty() {
        findings.push(check.passed("the state is private, and the settings' folder is yours"));
    }
    findings
}

fn uses_keyring(account: &AccountConfig) -> bool {
    let mut hosted = account.hosted.iter();
    account.handles().any(|(_, handle)| matches!(handle, SecretHandle::Keyring(_)))
        || hosted.any(|hosted| !hosted.consents().is_empty() && hosted.grant_helper.is_none())
}

/// It reads no secret, and leaves a keyring that no account uses alone.
pub(super) async fn keyring(config: Option<&Config>) -> Finding {
    let check = Check("keyring", None);
    let Some(config) = config else { return check.skipped(super::NO_SETTINGS) };
    if !config.accounts.values().any(uses_keyring) {
        return check.skipped("no account uses it");
    }
    match secrets::keyring_obstacle().await {
        None => check.passed("it answers"),
        Some(cause) if cause == secrets::NO_TOOL => check.warning(
            &format!("{cause}, so `corr login` cannot store a password"),
            "Install libsecret-tools (or libsecret).",
        ),
        Some(cause) => check.failed(&Error::new(Code::Local, cause).hint(
            "Start and unlock the keyring. Without one, add the account again with \
             `corr account add` and --secret-command, --token-command or --grant-helper.",
        )),
    }
}

/// Starts the daemon if there is none, since only that shows whether it can start.
pub(super) async fn daemon(terminal: &Terminal, has_settings: bool) -> Finding {
    let (check, client) = (Check("daemon", None), &terminal.session.client);
    if has_settings && let Err(error) = terminal.call(Call::new("policy.show", json!({}))).await {
        let hint = "Run `corr daemon stop`, then `corr daemon run` to see why it fails.";
        return check.failed(&Error { hint: error.hint.or(Some(hint.into())), ..error });
    }
    match client.status().await {
        Err(error) => check.failed(&error),
        Ok(None) if !has_settings => check.skipped(super::NO_SETTINGS),
        Ok(None) => check.warning("it answered, and has left", "Run `corr doctor` again."),
        Ok(Some(status)) if status.version == product::VERSION => check.passed("it answers"),
        Ok(Some(status)) => check.warning(
            &format!("it is version {}, and this corr is {}", status.version, product::VERSION),
            "Answer what `corr approvals` lists, then run `corr daemon stop`.",
        ),
    }
}

pub(super) fn crash(home: &Home) -> Option<Finding> {
    let day = records::read::<Crash>(home)?.day;
    let reason = format!("corr stopped on an internal fault on {day}");
    (records::today().since(day).ok()?.get_days() <= RECENT_DAYS)
        .then(|| Check("crash", None).warning(&reason, "Run `corr feedback` to report it."))
}

pub(super) fn integrations() -> Vec<Finding> {
    let check = Check("integrations", None);
    let diagnoses = match integrate::diagnose_connected() {
        Err(error) => return vec![check.failed(&error)],
        Ok(none) if none.is_empty() => {
            return vec![check.skipped("`corr integrate install` has connected no agent host")];
        }
        Ok(diagnoses) => diagnoses,
    };
    let findings = diagnoses.iter().map(|found| {
        let (check, id) = (Check("integrations", Some(&found.id)), &found.id);
        match (&found.problem, found.state) {
            // A parser's words could quote the host's file, which holds other servers' keys.
            (Some(problem), State::Malformed | State::Unreadable) => check.failed(
                &Error::new(problem.code, "its settings cannot be read")
                    .hint(format!("Run `corr integrate doctor {id}` to see why.")),
            ),
            (Some(problem), _) => check.failed(problem),
            (None, State::Absent) => {
                check.warning("its entry is gone", &format!("Run `corr integrate install {id}`."))
            }
            (None, State::Disabled) => check.skipped("corr is switched off in it"),
            (None, _) => check.passed("it is connected"),
        }
    });
    findings.collect()
}

pub(super) fn install(home: &Home) -> Finding {
    let check = Check("install", None);
    let by = match corr_update::origin::manager(home) {
        Ok(manager) => manager.map_or("its own installer", Manager::name),
        Err(error) => return check.failed(&error),
    };
    let reason = format!("corr {} was installed by {by}", product::VERSION);
    let on_path = process::resolve_command(product::PROGRAM).ok().and_then(|mut it| it.pop());
    let is_this = |path: &String| {
        let this = std::env::current_exe().and_then(std::fs::canonicalize);
        std::fs::canonicalize(path).ok() == this.ok()
    };
    // Scoop's shim on PATH is a program of its own.
    match on_path.filter(|path| !is_this(path) && by != Manager::Scoop.name()) {
        None => check.passed(&reason),
        Some(other) => check.warning(
            &format!("{reason}, but PATH leads to another, {other}"),
            "Remove the one that you do not use, or update both.",
        ),
    }
}
