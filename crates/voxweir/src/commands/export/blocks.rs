//! Lists the blocks of a few chunks, on a worker.

use std::mem;
use std::sync::Arc;

use voxweir_runtime::Source;
use voxweir_scheduler::{Cancelled, Context, Worker};
use voxweir_vox::Swatch;
use voxweir_voxel::{
    BaseWorld, Block, BlockBox, BlockId, BlockNames, BlockPos, BlockRegistry, Chunk, ChunkKey,
    RegistryError, VoxelPos,
};
use voxweir_world::light::ChunkLight;

use super::Format;
use super::columns::Rows;
use crate::cli::{Column, ExportArguments};

#[derive(Default)]
pub(super) struct Contents {
    /// The voxels, unless they are the generator's.
    pub(super) chunk: Option<Chunk>,
    /// It is dark unless a column shows it.
    pub(super) light: ChunkLight,
}

/// What is written for each kind of block.
pub(super) struct Legend {
    swatches: Vec<Swatch>,
    rows: Rows,
}

impl Legend {
    pub(super) fn new(columns: &[Column], blocks: &BlockRegistry, is_minecraft: bool) -> Self {
        Self {
            swatches: blocks.as_slice().iter().map(Swatch::of).collect(),
            rows: Rows::new(columns, blocks, is_minecraft),
        }
    }

    pub(super) fn covers(&self, blocks: &BlockRegistry) -> bool {
        self.swatches.len() == blocks.as_slice().len()
    }
}

pub(super) struct Listing {
    pub(super) number: usize,
    legend: Arc<Legend>,
    pub(super) chunks: Vec<(ChunkKey, Contents)>,
    /// Filled for CSV.
    pub(super) rows: Vec<u8>,
    /// Filled for `.vox`.
    pub(super) blocks: Vec<(BlockPos, Swatch)>,
    pub(super) count: u64,
}

impl Listing {
    pub(super) fn new(
        number: usize,
        chunks: Vec<(ChunkKey, Contents)>,
        legend: Arc<Legend>,
    ) -> Self {
        Self {
            number,
            legend,
            chunks,
            rows: Vec::new(),
            blocks: Vec::new(),
            count: 0,
        }
    }
}

/// A generator's blocks are all registered before it makes a chunk.
struct NoNewBlocks;

impl BlockNames for NoNewBlocks {
    fn id_of(&self, block: &Block) -> Result<BlockId, RegistryError> {
        Err(RegistryError::Full(block.name().into()))
    }
}

#[derive(Clone)]
pub(super) struct Lister {
    /// The generator of the chunks that a job comes without.
    pub(super) source: Option<Arc<Source>>,
    within: BlockBox,
    lists_air: bool,
    format: Format,
}

impl Lister {
    pub(super) fn new(arguments: &ExportArguments, format: Format) -> Self {
        Self {
            source: None,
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
                (listing.legend.rows).write(position, block, light, &mut listing.rows);
            }
            Format::Vox => {
                let swatch = listing.legend.swatches[usize::from(block.get())];
                listing.blocks.push((position, swatch));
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
                const SURE: &str = "a generator neither waits nor fails";
                let source = self.source.as_ref().filter(|it| !it.is_known_air(key))?;
                let name = source.region_key(key);
                last_region.take_if(|(last, _)| *last != name);
                let load = || (name, source.load_region(name, &NoNewBlocks).expect(SURE));
                let (_, region) = last_region.get_or_insert_with(load);
                Some(source.load_chunk(key, region, &NoNewBlocks).expect(SURE))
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
