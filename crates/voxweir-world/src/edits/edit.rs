//! What users can do to a world.

use voxweir_voxel::{BlockBox, BlockId, BlockPos, ChunkKey, Model};

use super::Shape;
use crate::EditError;
use crate::sync::Arc;

/// The most full-detail chunks that one edit may span, which is what a cube of 1,280 blocks can.
pub const MAX_EDIT_CHUNKS: u64 = 41 * 41 * 41;

/// One change to a world, which is undone as a whole.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Changes one block.
    Set {
        /// Where.
        position: BlockPos,
        /// What to put there.
        block: BlockId,
    },
    /// Fills a box.
    Box {
        /// Where.
        blocks: BlockBox,
        /// What to put there.
        block: BlockId,
    },
    /// Fills every block with dx² + dy² + dz² ≤ radius².
    Sphere {
        /// The block in the middle.
        centre: BlockPos,
        /// In blocks. Zero is the centre alone.
        radius: u32,
        /// What to put there.
        block: BlockId,
    },
    /// Copies a model's blocks, but not its air.
    Stamp {
        /// Its blocks must be numbered as in the world's registry.
        model: Arc<Model>,
        /// What is added to the model's coordinates.
        offset: [i32; 3],
    },
    /// Reverses the newest edit that has not been undone.
    Undo,
    /// Reverses the newest undo, unless another edit has come since.
    Redo,
}

impl Edit {
    /// The full-detail chunks that it may change. It is empty for an undo or a redo, whose chunks
    /// only the world knows.
    ///
    /// # Errors
    /// If a world would refuse it as [out of range](EditError::OutOfRange) or
    /// [too large](EditError::TooLarge).
    pub fn chunks(&self) -> Result<Vec<ChunkKey>, EditError> {
        Shape::of(self).map_or(Ok(Vec::new()), |shape| shape.chunks())
    }
}
