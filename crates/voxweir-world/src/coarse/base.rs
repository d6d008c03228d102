//! The generator's chunks, for a worker that compares them with the edited ones.

use std::collections::VecDeque;

use voxweir_voxel::{Chunk, ChunkKey, Generator};

use crate::occupancy::is_past_limit;

/// Enough for the columns of the chunks that are being compared at one time.
const MOST_REGIONS: usize = 96;

/// Keeps the last few regions, since chunks that are close together are made one after another.
pub(crate) struct Base<G: Generator> {
    regions: VecDeque<(ChunkKey, G::Region)>,
}

impl<G: Generator> Base<G> {
    pub(crate) fn new() -> Self {
        Self {
            regions: VecDeque::new(),
        }
    }

    pub(crate) fn chunk(&mut self, generator: &G, key: ChunkKey) -> Chunk {
        if is_past_limit(key) || generator.is_air(key) {
            return Chunk::AIR;
        }
        let name = generator.region_of(key);
        let known = self.regions.iter().position(|(known, _)| *known == name);
        let region = match known.and_then(|index| self.regions.remove(index)) {
            Some((_, region)) => region,
            None => generator.generate_region(name),
        };
        let chunk = generator.generate(key, &region);
        self.regions.push_front((name, region));
        self.regions.truncate(MOST_REGIONS);
        chunk
    }
}
