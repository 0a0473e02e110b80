//! A cell on Linux: no capabilities, Landlock for files, and seccomp for all that is not a file.
#![expect(unsafe_code, reason = "three system calls have no safe wrapper at hand")]

use std::collections::BTreeMap;
use std::error::Error;
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
#[allow(clippy::wildcard_imports, reason = "the lists below name a hundred system calls")]
use libc::*;
use rustix::process::{Pid, Resource};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::keeper::{PROCESSES, Usage};
use super::{Cell, system_paths};

/// The first Landlock that can keep a file from being truncated.
const LEAST_ABI: c_long = 3;
/// The first that keeps signals inside the cell.
const SIGNAL_ABI: c_long = 6;
/// Later calls have not been reviewed, and seem not to exist. So do those of the x32 interface.
const LAST_REVIEWED: c_long = 449;

/// These reach other processes, the kernel's keyrings, or things that Landlock does not guard.
const DENIED: &[&[c_long]] = &[
    &[SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_kcmp],
    &[SYS_process_madvise, SYS_process_mrelease, SYS_migrate_pages, SYS_move_pages],
    &[SYS_keyctl, SYS_add_key, SYS_request_key, SYS_syslog, SYS_bpf, SYS_perf_event_open],
    // A ring can open sockets without a system call.
    &[SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register, SYS_userfaultfd],
    &[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl],
    &[SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink],
    &[SYS_unshare, SYS_setns, SYS_chroot, SYS_open_by_handle_at],
    // These would tell the names of files.
    &[SYS_inotify_add_watch, SYS_fanotify_init],
];

/// Landlock does not guard what is kept beside a file. Programs do without it where a file system
/// has none, so that is what they are told.
const ATTRIBUTES: &[&[c_long]] = &[
    &[SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr],
    &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr],
    &[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr],
];

/// These report success and do nothing, because ordinary programs stop when they fail. The first
/// two would leave the group, and Landlock does not guard a file's mode, owner or times.
const IGNORED: &[&[c_long]] = &[
    &[SYS_setsid, SYS_setpgid],
    &[SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat],
    #[cfg(target_arch = "x86_64")]
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat],
];

/// Their first argument is a process, or 0 for the caller.
const SCHEDULING: &[c_long] = &[
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setattr,
    SYS_sched_setparam,
    SYS_sched_setscheduler,
];

const SIGNALS: &[c_long] = &[
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_pidfd_send_signal,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
];

/// Not in every C library's headers.
const F_SETOWN_EX: c_int = 15;
const FIOSETOWN: c_int = 0x8901;
const SIOCSPGRP: c_int = 0x8902;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

fn landlock_abi() -> c_long {
    // SAFETY: With this flag the call only returns a number.
    unsafe { syscall(SYS_landlock_create_ruleset, 0_usize, 0_usize, 1_u32) }
}

pub(super) fn check() -> Result<(), &'static str> {
    if landlock_abi() < LEAST_ABI {
        Err("this kernel's Landlock is off or too old")
    } else {
        Ok(())
    }
}

/// Call it while this is the only thread.
pub(super) fn confine(cell: &Cell) -> io::Result<()> {
    check().map_err(io::Error::other)?;
    cap_processes()?;
    drop_capabilities()?;
    let walls = restrict_files(cell).and_then(|()| restrict_calls(cell.network));
    walls.map_err(|cause| io::Error::other(cause.to_string()))
}

/// Forking can outrun the keeper's count. This limit, which spares root, is on all of the user's
/// threads, so it starts from as many as the machine now has.
fn cap_processes() -> io::Result<()> {
    let load = fs::read_to_string("/proc/loadavg")?;
    let present = load.split(['/', ' ']).nth(4).and_then(|count| count.parse::<u64>().ok());
    let present = present.ok_or(io::ErrorKind::InvalidData)?;
    crate::sandbox::lower(Resource::Nproc, present + 4 * PROCESSES)
}

/// Memory that a fork has yet to copy counts in both processes.
pub(super) fn usage(group: Pid) -> io::Result<Usage> {
    let mut usage = Usage::default();
    let ids = fs::read_dir("/proc")?.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
    let keeper = group.as_raw_pid();
    // SAFETY: The call touches no memory.
    for id in ids.filter(|id| *id != keeper && unsafe { getpgid(*id) } == keeper) {
        // It may have ended, and its name need not be text.
        let status = fs::read(format!("/proc/{id}/status")).unwrap_or_default();
        for line in String::from_utf8_lossy(&status).lines() {
            let mut words = line.split_whitespace();
            match (words.next(), words.next().and_then(|number| number.parse::<u64>().ok())) {
                (Some("Threads:"), Some(threads)) => usage.threads += threads,
                (Some("RssAnon:" | "RssShmem:" | "VmSwap:"), Some(kib)) => usage.bytes += kib << 10,
                _ => {}
            }
        }
    }
    Ok(usage)
}

/// Root has them. Landlock then forbids new privileges, so no program gets them back.
pub(super) fn drop_capabilities() -> io::Result<()> {
    let (version_and_process, sets) = ([0x2008_0522_u32, 0], [0_u32; 6]);
    // SAFETY: Both arrays have the layout that version 3 of the call reads.
    let status = unsafe { syscall(SYS_capset, version_and_process.as_ptr(), sets.as_ptr()) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn restrict_files(cell: &Cell) -> Outcome {
    let (all, read) = (AccessFs::from_all(ABI::V6), AccessFs::from_read(ABI::V6));
    let (system, both_ways) = (system_paths(), AccessFs::ReadFile | AccessFs::WriteFile);
    let readable = system.iter().chain(&cell.readable).chain([&cell.program]);
    let status =
        (Ruleset::default().handle_access(all)?.scope(Scope::from_all(ABI::V6))?.create()?)
            .add_rules(path_beneath_rules(readable, read))?
            .add_rules(path_beneath_rules(&cell.pipes, both_ways))?
            .add_rules(path_beneath_rules(["/dev/null"], both_ways))?
            .add_rules(path_beneath_rules([&cell.scratch], all))?
            .restrict_self()?;
    match status.ruleset {
        RulesetStatus::NotEnforced => Err("Landlock is not enforced".into()),
        _ => Ok(()),
    }
}

fn restrict_calls(network: bool) -> Outcome {
    use SeccompCmpOp::{Eq, Gt, Lt, MaskedEq, Ne};
    let always = |calls: &[&[c_long]]| -> Rules {
        calls.iter().copied().flatten().map(|call| (*call, Vec::new())).collect()
    };
    let mut denied = always(DENIED);
    // The session bus, the keyring, the daemon and every agent listen on local sockets.
    let not_internet = when(&[(0, Ne, AF_INET), (0, Ne, AF_INET6)])?;
    denied.insert(SYS_socket, if network { vec![not_internet] } else { Vec::new() });
    // One end of a pair of datagram sockets can still write to any path.
    let datagrams = [SOCK_DGRAM, SOCK_RAW].map(|kind| when(&[(1, MaskedEq(0xf), kind)]));
    denied.insert(SYS_socketpair, datagrams.into_iter().collect::<Outcome<_>>()?);
    denied.insert(SYS_clone, vec![when(&[(0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER)])?]);
    // A process may limit or slow only itself.
    for call in SCHEDULING {
        denied.insert(*call, vec![when(&[(0, Ne, 0)])?]);
    }
    for (call, one_process) in [(SYS_setpriority, 0), (SYS_ioprio_set, 1)] {
        denied.insert(call, vec![when(&[(0, Ne, one_process)])?, when(&[(1, Ne, 0)])?]);
    }
    if landlock_abi() < SIGNAL_ABI {
        denied.extend(always(&[SIGNALS]));
        // A descriptor's owner gets signals too.
        for (call, requests) in
            [(SYS_fcntl, [F_SETOWN, F_SETOWN_EX]), (SYS_ioctl, [FIOSETOWN, SIOCSPGRP])]
        {
            let rules = requests.map(|request| when(&[(1, Eq, request)]));
            denied.insert(call, rules.into_iter().collect::<Outcome<_>>()?);
        }
    }
    let (allow, fail) =
        (SeccompAction::Allow, |errno: c_int| SeccompAction::Errno(errno.cast_unsigned()));
    // A filter cannot see the flags of clone3, and the C library falls back on clone.
    let reviewed = (0..=LAST_REVIEWED).filter(|call| *call != SYS_clone3);
    apply(reviewed.map(|call| (call, Vec::new())).collect(), allow.clone(), fail(ENOSYS))?;
    // A program such as `timeout` believes that it has a group of its own, and would end the run.
    let mut ignored = always(IGNORED);
    ignored.insert(SYS_kill, vec![when(&[(0, Eq, 0)])?]);
    apply(ignored, fail(0), allow.clone())?;
    apply(always(ATTRIBUTES), fail(EOPNOTSUPP), allow.clone())?;
    // A file system's requests change a file that is open only for reading. Those of terminals
    // (0x54..) and sockets (0x89..) remain.
    let requests =
        [&[(1, Lt, 0x5400)][..], &[(1, Gt, 0x54ff), (1, Lt, 0x8900)], &[(1, Gt, 0x89ff)]];
    let requests = requests.into_iter().map(when).collect::<Outcome<_>>()?;
    apply([(SYS_ioctl, requests)].into(), fail(ENOTTY), allow.clone())?;
    apply(denied, fail(EPERM), allow)
}

/// A rule that fits when each argument, by its index, compares so with the value.
fn when(conditions: &[(u8, SeccompCmpOp, c_int)]) -> Outcome<SeccompRule> {
    let conditions = conditions.iter().map(|(index, comparison, value)| {
        let value = value.cast_unsigned().into();
        SeccompCondition::new(*index, SeccompCmpArgLen::Dword, comparison.clone(), value)
    });
    Ok(SeccompRule::new(conditions.collect::<Result<_, _>>()?)?)
}

fn apply(rules: Rules, listed: SeccompAction, others: SeccompAction) -> Outcome {
    let filter = SeccompFilter::new(rules, others, listed, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
