//! Lists the blocks of a few chunks, on a worker.

use std::sync::Arc;

use voxweir_scheduler::{Cancelled, Context, Worker};
use voxweir_voxel::{BlockBox, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Generator};

use super::Format;
use crate::source::Source;

#[derive(Default)]
pub(super) struct Listing {
    pub(super) number: usize,
    /// Each with its record, if it has one.
    pub(super) chunks: Vec<(ChunkKey, Option<Chunk>)>,
    /// Filled for CSV.
    pub(super) rows: Vec<u8>,
    /// Filled for `.vox`.
    pub(super) blocks: Vec<(BlockPos, [u8; 3])>,
    pub(super) count: u64,
}

#[derive(Clone)]
pub(super) struct Lister {
    source: Arc<Source>,
    /// For each block, its colour, and that as the end of a row.
    colours: Arc<[([u8; 3], String)]>,
    within: BlockBox,
    format: Format,
}

impl Lister {
    pub(super) fn new(
        source: Source,
        blocks: &BlockRegistry,
        within: BlockBox,
        format: Format,
    ) -> Self {
        let colours = blocks.as_slice().iter().map(|block| block.colour());
        Self {
            source: Arc::new(source),
            colours: colours
                .map(|[r, g, b, _]| ([r, g, b], format!("{r},{g},{b}\n")))
                .collect(),
            within,
            format,
        }
    }

    fn list(&self, position: BlockPos, block: BlockId, listing: &mut Listing) {
        let (colour, row_ending) = &self.colours[usize::from(block.get())];
        match self.format {
            Format::Csv => {
                let mut digits = itoa::Buffer::new();
                for coordinate in position.to_array() {
                    listing
                        .rows
                        .extend_from_slice(digits.format(coordinate).as_bytes());
                    listing.rows.push(b',');
                }
                listing.rows.extend_from_slice(row_ending.as_bytes());
            }
            Format::Vox => listing.blocks.push((position, *colour)),
        }
        listing.count += 1;
    }
}

impl Worker<Listing> for Lister {
    fn run(&mut self, listing: &mut Listing, _: &Context<'_>) -> Result<(), Cancelled> {
        let mut last_region = None;
        for index in 0..listing.chunks.len() {
            let (key, stored) = (listing.chunks[index].0, listing.chunks[index].1.take());
            let chunk = stored.unwrap_or_else(|| {
                let name = self.source.region_of(key);
                last_region.take_if(|(last, _)| *last != name);
                let (_, region) =
                    last_region.get_or_insert_with(|| (name, self.source.generate_region(name)));
                self.source.generate(key, region)
            });
            for (voxel, block) in chunk.non_air() {
                let position = key.block_at(voxel);
                if self.within.contains(position) {
                    self.list(position, block, listing);
                }
            }
        }
        Ok(())
    }
}
