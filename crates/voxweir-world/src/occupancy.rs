//! Which chunks may hold blocks that can be seen.

use voxweir_voxel::{BaseWorld, BlockBox, ChunkKey, Face};

use crate::octree_set::OctreeSet;
use crate::sync::Arc;

/// The base world's knowledge of where there is only air or rock, corrected by the edits.
pub(crate) struct Occupancy<G> {
    pub(crate) base: Arc<G>,
    pub(crate) edited: OctreeSet,
}

impl<G: BaseWorld> Occupancy<G> {
    pub(crate) fn new(base: Arc<G>) -> Self {
        Self {
            base,
            edited: OctreeSet::default(),
        }
    }

    /// Returns where that is news to a plan: this chunk and those that cover it, if they were air or
    /// were among buried chunks.
    pub(crate) fn note_edited(&mut self, key: ChunkKey) -> Vec<ChunkKey> {
        let news = [key]
            .into_iter()
            .chain(key.ancestors())
            .take_while(|&key| !self.edited.contains_at_or_below(key))
            .filter(|&key| self.left_out_around(key).next().is_some())
            .collect();
        self.edited.insert(key);
        news
    }

    /// The chunks that the base world leaves out of a view, and that an edit to this one brings in.
    fn left_out_around(&self, key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
        let buried = with_face_neighbours(key).filter(|&key| self.base.is_known_buried(key));
        buried.chain(self.base.is_known_air(key).then_some(key))
    }

    /// Whether the chunk shares a face with rock that the base world calls buried, at any level.
    pub(crate) fn touches_buried(&self, key: ChunkKey) -> bool {
        with_face_neighbours(key)
            .flat_map(|beside| beside.ancestors().chain([beside]))
            .any(|key| self.base.is_known_buried(key))
    }

    /// Whether the chunk is known to have no face to see, without being loaded.
    pub(crate) fn is_buried(&self, key: ChunkKey) -> bool {
        self.base.is_known_buried(key)
            && !with_face_neighbours(key).any(|key| self.edited.contains_at_or_below(key))
    }

    /// Whether the chunk is known to be air without being loaded.
    pub(crate) fn is_air(&self, key: ChunkKey) -> bool {
        is_past_limit(key) || self.base.is_known_air(key) && !self.edited.contains_at_or_below(key)
    }
}

pub(crate) fn with_face_neighbours(key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
    let neighbours = Face::ALL.into_iter().map(move |face| key.neighbour(face));
    neighbours.chain([key])
}

pub(crate) fn is_past_limit(key: ChunkKey) -> bool {
    BlockBox::LIMIT.intersection(key.bounds()).is_none()
}
