//! Shares `--ram-mib` out among the things that grow with use.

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
        options.max_history_bytes = share(16);
        options.max_commit_history_bytes = options.max_commit_history_bytes.min(share(16));
        options.max_unsaved_chunks = share(4 * CHUNK_BYTES);
    }
    options
}

/// The bytes that the chunks in memory may take before the view shrinks.
pub(crate) fn chunk_allowance(arguments: &cli::WorldOptions) -> Option<u64> {
    arguments.ram_mib.map(|mib| (mib << 20) / 2)
}
