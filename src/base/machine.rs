//! What this machine has. None of it may change what a run learns.

use std::fmt::Display;
use std::num::NonZero;
use std::sync::LazyLock;

use super::error::{Error, ErrorKind};

/// For a system that does not say.
const ASSUMED_MEMORY_MB: u64 = 4096;

pub(crate) fn cores() -> usize {
    // Finding out reads several files.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

pub(crate) fn no_threads(threads: usize, why: impl Display) -> Error {
    Error::new(ErrorKind::System, format!("cannot start {threads} threads: {why}"))
        .fix("ask for fewer")
}

/// The memory that this process may have.
pub(crate) fn memory_mb() -> u64 {
    static TOTAL_MB: LazyLock<u64> = LazyLock::new(|| {
        let granted = granted_bytes().unwrap_or(ASSUMED_MEMORY_MB << 20);
        granted.min(ulimit_bytes()) >> 20
    });
    *TOTAL_MB
}

/// What the lab takes unless told otherwise.
pub(crate) fn memory_share_mb() -> u64 {
    (memory_mb() / 2).max(1)
}

/// The machine's memory, or less under the control group of a container, a Slurm job or a service.
#[cfg(not(target_family = "wasm"))]
fn granted_bytes() -> Option<u64> {
    use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let mut system = System::new_with_specifics(memory).ok()?;
    let own_limits = sysinfo::get_current_pid().ok().and_then(|pid| {
        let own = ProcessesToUpdate::Some(&[pid]);
        let details = ProcessRefreshKind::nothing();
        system.refresh_processes_specifics(own, false, details);
        system.process(pid)?.cgroup_limits()
    });
    let limits = [own_limits, system.cgroup_limits()].into_iter().flatten();
    let totals = limits.map(|limits| limits.total_memory).chain([system.total_memory()]);
    totals.filter(|&total| total > 0).min()
}

/// A browser does not say. A phone's tab is ended at about this much.
#[cfg(target_family = "wasm")]
fn granted_bytes() -> Option<u64> {
    Some(1 << 30)
}

fn ulimit_bytes() -> u64 {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        let limits = [Resource::As, Resource::Data].map(|limit| getrlimit(limit).current);
        limits.into_iter().flatten().min().unwrap_or(u64::MAX)
    }
    #[cfg(not(unix))]
    u64::MAX
}
