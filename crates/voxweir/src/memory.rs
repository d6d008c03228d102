//! Turns `--ram-mib` and `--threads` into limits, and measures the process.

use voxweir_runtime::RamCap;
use voxweir_world::WorldOptions;

use crate::cli;
use crate::simulation::Limits;

pub(crate) fn ram_cap(arguments: &cli::WorldOptions) -> Option<RamCap> {
    arguments.ram_mib.map(|mib| RamCap::new(mib << 20))
}

/// The world's settings for a command line.
pub(crate) fn world_options(arguments: &cli::WorldOptions) -> WorldOptions {
    let mut options = WorldOptions::default();
    options.threads = arguments.threads();
    if let Some(cap) = ram_cap(arguments) {
        cap.limit(&mut options);
    }
    options
}

/// The simulation's. A body's move takes about 80 bytes of history.
pub(crate) fn simulation_limits(arguments: &cli::WorldOptions) -> Limits {
    let share = arguments.ram_mib.map_or(u64::MAX, |mib| (mib << 20) / 32);
    Limits {
        history_bytes: share.min(96 << 20) as usize,
        threads: arguments.threads,
    }
}

pub(crate) fn mib(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

/// Known only where the system has `/proc`.
pub(crate) fn process_bytes() -> Option<u64> {
    status_bytes("VmRSS:")
}

/// Known only where the system has `/proc`. `getrusage` would count the parent's peak too.
pub(crate) fn peak_process_bytes() -> Option<u64> {
    status_bytes("VmHWM:")
}

fn status_bytes(field: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    let kib: u64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kib << 10)
}
