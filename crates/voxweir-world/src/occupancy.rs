//! Which chunks may hold blocks.

use std::sync::Arc;

use voxweir_voxel::{BlockBox, ChunkKey, Generator};

use crate::octree_set::OctreeSet;

/// The generator's knowledge of where there is only air, corrected by the edits.
pub(crate) struct Occupancy<G> {
    pub(crate) generator: Arc<G>,
    pub(crate) edited: OctreeSet,
}

impl<G: Generator> Occupancy<G> {
    pub(crate) fn new(generator: Arc<G>) -> Self {
        Self {
            generator,
            edited: OctreeSet::default(),
        }
    }

    /// Whether the chunk is known to be air without being loaded.
    pub(crate) fn is_air(&self, key: ChunkKey) -> bool {
        BlockBox::LIMIT.intersection(key.bounds()).is_none()
            || self.generator.is_air(key) && !self.edited.contains_at_or_below(key)
    }
}
