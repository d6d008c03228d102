//! How far a script may run ahead of its world.
//!
//! A line that has run must be kept, so Ctrl-C waits for all those that the world has accepted. Yet
//! scattered edits are far quicker when many wait, since each chunk is then loaded once for them all.

use voxweir_voxel::CHUNK_VOLUME;
use voxweir_world::Edit;

/// Each of these is about a second's work: chunks to load, and blocks to set in them.
const MOST_CHUNKS: usize = 10_000;
const MOST_BLOCKS: u64 = 1 << 28;

/// What it costs to queue and apply a change to one chunk, in blocks.
const BLOCKS_A_CHANGE: u64 = 256;

/// The work that has been accepted since the world last had none.
#[derive(Default)]
pub(super) struct Backlog {
    blocks: u64,
}

impl Backlog {
    /// `waiting_chunks` counts the edit's own, which is all that is known of some edits' size.
    pub(super) fn add(&mut self, edit: &Edit, waiting_chunks: usize) {
        let whole_chunks = waiting_chunks as u64 * CHUNK_VOLUME as u64;
        let blocks = match *edit {
            Edit::Set { .. } => 1,
            Edit::Paste { ref volume, .. } => volume.blocks().len() as u64,
            Edit::Box { blocks, .. } | Edit::Replace { blocks, .. } => {
                blocks.size().into_iter().fold(1, u64::saturating_mul)
            }
            Edit::Sphere { radius, .. } => (2 * u64::from(radius) + 1).saturating_pow(3),
            Edit::Stamp { ref model, .. } => model.block_count(),
            _ => whole_chunks,
        };
        self.blocks += BLOCKS_A_CHANGE + blocks.min(whole_chunks);
    }

    /// Whether the next line must wait.
    pub(super) fn is_full(&mut self, waiting_chunks: usize) -> bool {
        if waiting_chunks == 0 {
            self.blocks = 0;
        }
        waiting_chunks > MOST_CHUNKS || self.blocks > MOST_BLOCKS
    }
}
