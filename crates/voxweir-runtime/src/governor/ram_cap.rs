//! Shares a cap on RAM out among the things that grow with use.

use voxweir_world::{WorldOptions, WorldStats};

use crate::MeshMemory;

/// What a chunk with up to 256 kinds of block takes.
const CHUNK_BYTES: u64 = 33 << 10;

/// The most RAM for a world's chunks and edits. It is not a limit on the process.
///
/// [`limit`](Self::limit) holds the edits to it, and a [`MemoryGovernor`](crate::MemoryGovernor) the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RamCap {
    bytes: u64,
}

impl RamCap {
    /// A cap of so many bytes. Under 16 MiB, little but the chunks at the camera fits.
    pub const fn new(bytes: u64) -> Self {
        Self { bytes }
    }

    /// Sets a world's caps on waiting edits, unsaved chunks, light, events and its two histories to their shares.
    pub fn limit(self, options: &mut WorldOptions) {
        let share = |divisor: u64| usize::try_from(self.bytes / divisor).unwrap_or(usize::MAX);
        options.max_pending_edit_bytes = share(4);
        options.max_undo_bytes = share(16);
        options.max_commit_history_bytes = options.max_commit_history_bytes.min(share(16));
        options.max_light_bytes = options.max_light_bytes.min(share(16));
        options.max_event_bytes = options.max_event_bytes.min(share(16));
        options.max_unsaved_chunks = share(4 * CHUNK_BYTES);
    }

    /// The bytes that a view may settle at. It takes more while it is being lowered.
    pub fn view_allowance(self) -> u64 {
        self.bytes / 2
    }

    /// The bytes that count against that allowance: all the RAM that grows with the view.
    pub fn view_bytes(world: &WorldStats, meshes: MeshMemory) -> u64 {
        (world.resident_bytes + world.overhead_bytes) as u64 + meshes.waiting_bytes
    }
}
