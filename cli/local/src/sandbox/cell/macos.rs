//! A cell on macOS: a Seatbelt profile.
#![expect(unsafe_code, reason = "libproc has only a C interface")]

use std::ffi::CString;
use std::io;
use std::path::PathBuf;

use rustix::process::Pid;

use super::keeper::{PROCESSES, Usage};
use super::{Cell, system_paths};
use crate::sandbox::macos::seatbelt;

/// No Mach service is allowed, and so no keychain. The three calls could leave the group.
const BASE: &str = "(version 1) (deny default) (allow process-fork sysctl-read file-read-metadata) \
    (allow signal process-info* (target same-sandbox)) (allow file-read-data (literal \"/\")) \
    (allow file-read* file-write-data (literal \"/dev/null\")) \
    (deny syscall-unix (syscall-number SYS_setsid SYS_setpgid SYS_posix_spawn))";
const NETWORK: &str = "(allow system-socket) \
    (allow network-outbound (remote ip) (literal \"/private/var/run/mDNSResponder\")) \
    (allow mach-lookup (global-name \"com.apple.trustd.agent\"))";

#[expect(clippy::unnecessary_wraps, reason = "Linux can lack its sandbox")]
pub(super) fn check() -> Result<(), &'static str> {
    Ok(())
}

pub(super) fn confine(cell: &Cell) -> io::Result<()> {
    let readable = [system_paths(), cell.readable.clone(), vec![cell.program.clone()]].concat();
    let profile = [
        BASE,
        &allow("file-read* file-map-executable process-exec", &readable),
        &allow("file* process-exec", std::slice::from_ref(&cell.scratch)),
        // A locked file, or one with an access list, could not be swept away.
        "(deny file-write-flags file-write-acl)",
        &allow("file-read* file-write-data", &cell.pipes),
        if cell.network { NETWORK } else { "" },
    ];
    seatbelt(&CString::new(profile.join(" "))?)
}

pub(super) fn usage(group: Pid) -> io::Result<Usage> {
    let size = |bytes: usize| libc::c_int::try_from(bytes).map_err(io::Error::other);
    let mut ids: Vec<libc::pid_t> = (0..PROCESSES + 2).map(|_| 0).collect();
    let (room, wanted) = (size(size_of_val(&ids[..]))?, size(size_of::<libc::proc_taskinfo>())?);
    // SAFETY: The buffer has the stated size.
    unsafe { libc::proc_listpgrppids(group.as_raw_pid(), ids.as_mut_ptr().cast(), room) };
    let mut usage = Usage::default();
    for id in ids.into_iter().filter(|id| ![0, group.as_raw_pid()].contains(id)) {
        // SAFETY: It holds only numbers and has the stated size. One that has ended leaves zeros.
        let task = unsafe {
            let mut task: libc::proc_taskinfo = std::mem::zeroed();
            libc::proc_pidinfo(id, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), wanted);
            task
        };
        usage.bytes += task.pti_resident_size;
        usage.threads += u64::from(task.pti_threadnum.unsigned_abs().max(1));
    }
    Ok(usage)
}

/// One rule for each path, since a rule without a path would allow all of them.
fn allow(operations: &str, paths: &[PathBuf]) -> String {
    let rule = |path: &PathBuf| {
        let path = path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
        format!("(allow {operations} (subpath \"{path}\"))")
    };
    paths.iter().map(rule).collect::<Vec<_>>().join(" ")
}
