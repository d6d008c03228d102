//! Shares `--ram-mib` out among the things that grow with use, and measures the process.

use voxweir_world::WorldOptions;

use crate::cli;

/// What a chunk with up to 256 kinds of block takes.
const CHUNK_BYTES: u64 = 33 << 10;

/// The world's settings for a command line.
pub(crate) fn world_options(arguments: &cli::WorldOptions) -> WorldOptions {
    let mut options = WorldOptions::default();
    options.threads = arguments.threads();
    if let Some(mib) = arguments.ram_mib {
        let share = |divisor: u64| usize::try_from((mib << 20) / divisor).unwrap_or(usize::MAX);
        options.max_pending_edit_bytes = share(4);
        options.max_undo_bytes = share(16);
        options.max_commit_history_bytes = options.max_commit_history_bytes.min(share(16));
        options.max_unsaved_chunks = share(4 * CHUNK_BYTES);
    }
    options
}

/// The bytes that a view may settle at. It takes more while it is being lowered.
pub(crate) fn view_allowance(arguments: &cli::WorldOptions) -> Option<u64> {
    arguments.ram_mib.map(|mib| (mib << 20) / 2)
}

/// For each of the bodies' two maps. A body's move takes about 80 bytes.
pub(crate) fn body_history_bytes(arguments: &cli::WorldOptions) -> usize {
    let share = arguments.ram_mib.map_or(u64::MAX, |mib| (mib << 20) / 32);
    share.min(96 << 20) as usize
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
