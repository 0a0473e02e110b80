//! Certificates and grants depend on the clock, and agendas on the time zone.

use std::time::SystemTime;

use corr_core::{Code, Error};
use corr_daemon::reach::{Outcome, Reach};
use corr_local::Home;
use jiff::SignedDuration;

use super::finding::{Check, Finding};

const CHECK: Check = Check("clock", None);
/// The skew that sign-in services commonly allow.
const TOLERANCE: SignedDuration = SignedDuration::from_mins(5);
const FIX: &str = if cfg!(target_os = "macos") {
    "Run `sudo systemsetup -setusingnetworktime on`."
} else if cfg!(windows) {
    "Run `w32tm /resync` as an administrator."
} else {
    "Run `sudo timedatectl set-ntp true`."
};

pub(super) fn examine<'a>(home: &Home, servers: impl Iterator<Item = &'a Reach>) -> Vec<Finding> {
    let leads = servers.filter_map(|server| match server.outcome {
        Outcome::Verified(lead) => lead,
        _ => None,
    });
    // One server with a wrong clock says nothing about this machine's.
    let time = match leads.min_by_key(|lead| lead.abs()) {
        Some(lead) if lead.abs() <= TOLERANCE => CHECK.passed("it agrees with a server's"),
        Some(lead) => {
            let side = if lead.is_positive() { "ahead of" } else { "behind" };
            let minutes = lead.abs().as_mins();
            let reason = format!("it is {minutes} minutes {side} your servers' clocks");
            CHECK.failed(&Error::new(Code::Local, reason).hint(FIX))
        }
        None if is_before_own_files(home) => {
            CHECK.warning("it is earlier than when corr's own files were written", FIX)
        }
        None => CHECK.skipped("no server tells the time, which only those with HTTPS do"),
    };
    let zone = jiff::tz::TimeZone::try_system().is_err().then(|| {
        let fix = "Set TZ to a zone such as Europe/Paris.";
        CHECK.warning("the time zone is unknown, so times are in UTC", fix)
    });
    [time].into_iter().chain(zone).collect()
}

fn is_before_own_files(home: &Home) -> bool {
    let files = std::env::current_exe().into_iter().chain([home.config_file()]);
    let mut times = files.filter_map(|path| path.metadata().ok()?.modified().ok());
    times.any(|written| {
        SignedDuration::system_until(SystemTime::now(), written).is_ok_and(|it| it > TOLERANCE)
    })
}
