//! What this machine has. None of it may change what a run learns.

use std::num::NonZero;
use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// For a system that does not say.
const ASSUMED_MEMORY_MB: u64 = 4096;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Half of the memory, or of a container's share of it: what the lab takes unless told otherwise.
pub(crate) fn memory_share_mb() -> u64 {
    static TOTAL_MB: LazyLock<u64> = LazyLock::new(|| {
        let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let total = |system: System| {
            let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
            system.total_memory().min(container) >> 20
        };
        System::new_with_specifics(memory)
            .ok()
            .map(total)
            .filter(|&total| total > 0)
            .unwrap_or(ASSUMED_MEMORY_MB)
    });
    (*TOTAL_MB / 2).max(1)
}
