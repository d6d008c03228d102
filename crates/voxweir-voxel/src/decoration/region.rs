//! A box of chunks that are decorated together.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::first_pass::FirstPass;
use super::{Decorated, Decorator, placement};
use crate::{Chunk, ChunkKey, CompressedChunk, Generator};

/// The region of a [`Decorated`] generator, whose first pass has regions of type `R`.
pub struct DecoratedRegion<R> {
    /// The finished chunks that the decorator read or changed.
    chunks: Box<[(ChunkKey, CompressedChunk)]>,
    /// The first pass's regions, for all the other chunks.
    regions: HashMap<ChunkKey, R>,
}

impl<R> DecoratedRegion<R> {
    /// One region of the first pass, for a level that is not decorated.
    pub(super) fn plain(first_pass: &impl Generator<Region = R>, name: ChunkKey) -> Self {
        Self {
            chunks: Box::default(),
            regions: HashMap::from_iter([(name, first_pass.generate_region(name))]),
        }
    }

    /// Decorates the region whose middle layer starts at this chunk.
    pub(super) fn decorate<G: Generator<Region = R>, D: Decorator>(
        generator: &Decorated<G, D>,
        name: ChunkKey,
    ) -> Self {
        let (blocks, level) = (generator.blocks_of_region(name), name.level());
        let mut first_pass = FirstPass::new(&generator.first_pass);
        let placements = generator.placements_in(blocks, level, &mut first_pass);
        placement::apply_all(&placements, level, &mut first_pass);

        let (mut chunks, mut used) = (Vec::new(), HashSet::new());
        for key in ChunkKey::covering(blocks, level) {
            if let Some(chunk) = first_pass.chunks.get(&key) {
                chunks.push((key, chunk.compress()));
                continue;
            }
            let region = generator.first_pass.region_of(key);
            used.insert(region);
            // The middle layer brings the regions that are columns, even deep in the rock.
            if !first_pass.regions.contains_key(&region)
                && (key.coords()[1] == name.coords()[1] || !generator.is_left_out(key))
            {
                first_pass.make_region_of(key);
            }
        }
        chunks.sort_unstable_by_key(|&(key, _)| key);
        let regions = first_pass.regions.into_iter();
        Self {
            chunks: chunks.into(),
            regions: regions.filter(|(key, _)| used.contains(key)).collect(),
        }
    }

    pub(super) fn chunk(&self, first_pass: &impl Generator<Region = R>, key: ChunkKey) -> Chunk {
        if let Ok(found) = self.chunks.binary_search_by_key(&key, |&(key, _)| key) {
            let mut chunk = Chunk::AIR;
            self.chunks[found].1.decompress_into(&mut chunk);
            return chunk;
        }
        let name = first_pass.region_of(key);
        match self.regions.get(&name) {
            Some(region) => first_pass.generate(key, region),
            None => first_pass.generate(key, &first_pass.generate_region(name)),
        }
    }

    pub(super) fn bytes(&self, first_pass: &impl Generator<Region = R>) -> usize {
        let chunks = self.chunks.iter().map(|(_, chunk)| chunk.heap_bytes());
        let regions = self.regions.values().map(|it| first_pass.region_bytes(it));
        size_of::<Self>()
            + size_of_val(&*self.chunks)
            + self.regions.allocation_size()
            + chunks.chain(regions).sum::<usize>()
    }
}

impl<R> fmt::Debug for DecoratedRegion<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("DecoratedRegion")
            .field("chunks", &self.chunks.len())
            .field("regions", &self.regions.len())
            .finish()
    }
}
