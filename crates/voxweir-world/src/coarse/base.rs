//! The base world's chunks, for a worker that compares them with the edited ones.

use std::collections::VecDeque;

use voxweir_voxel::{BaseWorld, BlockNames, Chunk, ChunkKey};

use crate::jobs::Refusal;
use crate::occupancy::is_past_limit;
use crate::sync::Arc;

/// Enough for the columns of the chunks that are being compared at one time.
const MOST_REGIONS: usize = 96;
const MOST_REGION_BYTES: usize = 4 << 20;

/// Keeps the last few regions, since chunks that are close together are made one after another.
pub(crate) struct Base<G: BaseWorld> {
    pub(crate) world: Arc<G>,
    regions: VecDeque<(ChunkKey, G::Region)>,
}

impl<G: BaseWorld> Base<G> {
    pub(crate) fn new(world: Arc<G>) -> Self {
        Self {
            world,
            regions: VecDeque::new(),
        }
    }

    /// A base with no coarse form counts as air at every level, so that all its blocks are passed up.
    pub(crate) fn chunk(
        &mut self,
        key: ChunkKey,
        names: &dyn BlockNames,
    ) -> Result<Chunk, Refusal> {
        let world = &*self.world;
        if !world.has_coarse_form() || is_past_limit(key) || world.is_known_air(key) {
            return Ok(Chunk::AIR);
        }
        let name = world.region_key(key);
        let known = self.regions.iter().position(|(known, _)| *known == name);
        let region = match known.and_then(|index| self.regions.remove(index)) {
            Some((_, region)) => region,
            None => world.load_region(name, names)?,
        };
        let chunk = world.load_chunk(key, &region, names)?;
        let room = MOST_REGION_BYTES / world.region_memory(&region).max(1);
        self.regions.push_front((name, region));
        self.regions.truncate(room.clamp(1, MOST_REGIONS));
        Ok(chunk)
    }
}
