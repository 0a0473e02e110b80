//! Ending a process at a precise moment.

use rustix::process::{Pid, Signal, kill_process};

use crate::eventually;

/// Returns once the process is dead.
pub fn kill(pid: u64) {
    kill_process(Pid::from_raw(pid.try_into().unwrap()).unwrap(), Signal::KILL).unwrap();
    let is_dead = |status: String| status.contains("zombie") && status.contains("Threads:\t1\n");
    let status = || std::fs::read_to_string(format!("/proc/{pid}/status"));
    eventually(|| status().map_or(true, is_dead).then_some(()));
}
