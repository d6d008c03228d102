//! Lists the blocks of a few chunks, on a worker.

use std::mem;
use std::sync::Arc;

use voxweir_runtime::Source;
use voxweir_scheduler::{Cancelled, Context, Worker};
use voxweir_voxel::{
    Block, BlockBox, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Generator, VoxelPos,
};
use voxweir_world::light::ChunkLight;

use super::Format;
use super::columns::Rows;
use crate::cli::ExportArguments;

#[derive(Default)]
pub(super) struct Contents {
    /// The voxels, unless they are the generator's.
    pub(super) chunk: Option<Chunk>,
    /// It is dark unless a column shows it.
    pub(super) light: ChunkLight,
}

#[derive(Default)]
pub(super) struct Listing {
    pub(super) number: usize,
    pub(super) chunks: Vec<(ChunkKey, Contents)>,
    /// Filled for CSV.
    pub(super) rows: Vec<u8>,
    /// Filled for `.vox`.
    pub(super) blocks: Vec<(BlockPos, [u8; 3])>,
    pub(super) count: u64,
}

#[derive(Clone)]
pub(super) struct Lister {
    /// What makes the chunks that a job comes without.
    pub(super) source: Option<Arc<Source>>,
    colours: Arc<[[u8; 3]]>,
    rows: Arc<Rows>,
    within: BlockBox,
    lists_air: bool,
    format: Format,
}

impl Lister {
    pub(super) fn new(blocks: &BlockRegistry, arguments: &ExportArguments, format: Format) -> Self {
        let colours = blocks.as_slice().iter().map(Block::colour);
        Self {
            source: None,
            colours: colours.map(|[r, g, b, _]| [r, g, b]).collect(),
            rows: Arc::new(Rows::new(arguments.columns(), blocks)),
            within: arguments.within.unwrap_or(BlockBox::LIMIT),
            lists_air: arguments.air,
            format,
        }
    }

    fn list(&self, position: BlockPos, block: BlockId, light: &ChunkLight, listing: &mut Listing) {
        if !self.within.contains(position) {
            return;
        }
        match self.format {
            Format::Csv => {
                let voxel = || position.in_chunk().to_array().map(|c| c as i32);
                let light = light.as_uniform().unwrap_or_else(|| light.sample(voxel()));
                self.rows.write(position, block, light, &mut listing.rows);
            }
            Format::Vox => {
                let colour = self.colours[usize::from(block.get())];
                listing.blocks.push((position, colour));
            }
        }
        listing.count += 1;
    }
}

impl Worker<Listing> for Lister {
    fn run(&mut self, listing: &mut Listing, _: &Context<'_>) -> Result<(), Cancelled> {
        let mut last_region = None;
        for index in 0..listing.chunks.len() {
            let key = listing.chunks[index].0;
            let Contents { chunk, light } = mem::take(&mut listing.chunks[index].1);
            let generated = || {
                let source = self.source.as_ref().filter(|it| !it.is_air(key))?;
                let name = source.region_of(key);
                last_region.take_if(|(last, _)| *last != name);
                let (_, region) =
                    last_region.get_or_insert_with(|| (name, source.generate_region(name)));
                Some(source.generate(key, region))
            };
            let chunk = chunk.or_else(generated).unwrap_or_default();
            let list = |(voxel, block)| self.list(key.block_at(voxel), block, &light, listing);
            if self.lists_air {
                VoxelPos::all().zip(chunk.to_blocks()).for_each(list);
            } else {
                chunk.non_air().for_each(list);
            }
        }
        Ok(())
    }
}
