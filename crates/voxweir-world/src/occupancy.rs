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

    /// Returns whether that is news: whether the chunk, or a coarser one that covers it, was air.
    pub(crate) fn note_edited(&mut self, key: ChunkKey) -> bool {
        let was_air = [key]
            .into_iter()
            .chain(key.ancestors())
            .take_while(|&key| !self.edited.contains_at_or_below(key))
            .any(|key| self.generator.is_air(key));
        self.edited.insert(key);
        was_air
    }

    /// Whether the chunk is known to be air without being loaded.
    pub(crate) fn is_air(&self, key: ChunkKey) -> bool {
        is_past_limit(key) || self.generator.is_air(key) && !self.edited.contains_at_or_below(key)
    }

    /// What [`is_air`](Self::is_air) answers for a chunk in which the generator makes only air.
    pub(crate) fn is_air_if_generated_so(&self, key: ChunkKey) -> bool {
        !self.edited.contains_at_or_below(key) || is_past_limit(key)
    }
}

fn is_past_limit(key: ChunkKey) -> bool {
    BlockBox::LIMIT.intersection(key.bounds()).is_none()
}
