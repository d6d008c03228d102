//! The first pass's chunks and regions, each made once while a region is decorated.

use hashbrown::HashMap;

use crate::{Chunk, ChunkKey, Generator};

/// Hides the generator's type from a [`Site`](super::Site).
pub(super) trait ChunkSource {
    fn chunk(&mut self, key: ChunkKey) -> &mut Chunk;
}

pub(super) struct FirstPass<'a, G: Generator> {
    generator: &'a G,
    pub(super) regions: HashMap<ChunkKey, G::Region>,
    pub(super) chunks: HashMap<ChunkKey, Chunk>,
}

impl<'a, G: Generator> FirstPass<'a, G> {
    pub(super) fn new(generator: &'a G) -> Self {
        Self {
            generator,
            regions: HashMap::new(),
            chunks: HashMap::new(),
        }
    }

    pub(super) fn make_region_of(&mut self, key: ChunkKey) {
        region_of(self.generator, &mut self.regions, key);
    }
}

impl<G: Generator> ChunkSource for FirstPass<'_, G> {
    fn chunk(&mut self, key: ChunkKey) -> &mut Chunk {
        self.chunks.entry(key).or_insert_with(|| {
            let region = region_of(self.generator, &mut self.regions, key);
            self.generator.generate(key, region)
        })
    }
}

fn region_of<'a, G: Generator>(
    generator: &G,
    regions: &'a mut HashMap<ChunkKey, G::Region>,
    key: ChunkKey,
) -> &'a G::Region {
    let entry = regions.entry(generator.region_of(key));
    entry.or_insert_with_key(|&region| generator.generate_region(region))
}
