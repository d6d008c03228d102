//! A model as a bounded world, at every level of detail.

use std::borrow::Cow;

use crate::{
    BlockId, BlockPos, CHUNK_SIZE, Chunk, ChunkKey, Extent, Generator, MAX_LEVEL, Model,
    ModelBuilder,
};

/// A world that holds one [`Model`], with air all around it.
///
/// A coarse voxel is solid if any block inside it is, so a wire or a flag is still there from far
/// away. It takes the commonest block of its upper half, so what lay on top stays on top.
/// [`is_air`](Generator::is_air) is exact at every level: the space between two distant pieces is
/// never loaded.
#[derive(Clone, Debug)]
pub struct ModelGenerator {
    /// The model at each level of detail, with that level's voxels as its blocks.
    levels: Vec<Model>,
}

impl ModelGenerator {
    /// Downsamples the model for every level, in time that follows its number of blocks.
    pub fn new(model: Model) -> Self {
        let mut levels = vec![model];
        for finer in 0..usize::from(MAX_LEVEL) {
            levels.push(halve(&levels[finer]));
        }
        Self { levels }
    }

    /// The model at full detail.
    pub fn model(&self) -> &Model {
        &self.levels[0]
    }

    fn locate(&self, key: ChunkKey) -> (&Model, ChunkKey) {
        let model = &self.levels[usize::from(key.level())];
        (model, ChunkKey::new(0, key.coords()))
    }
}

impl Generator for ModelGenerator {
    type Region = ();

    fn extent(&self) -> Extent {
        self.model().bounds().map_or(Extent::Empty, Extent::Bounded)
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        let (model, key) = self.locate(key);
        !model.holds_chunk(key)
    }

    fn generate_region(&self, _: ChunkKey) {}

    fn generate(&self, key: ChunkKey, (): &()) -> Chunk {
        let (model, key) = self.locate(key);
        model.chunk(key).map(Cow::into_owned).unwrap_or_default()
    }
}

/// The model at half the size.
fn halve(model: &Model) -> Model {
    const HALF: usize = CHUNK_SIZE / 2;
    // For each coarse voxel of a piece, its lower four blocks and its upper four.
    let mut cells = vec![[[BlockId::AIR; 4]; 2]; HALF * HALF * HALF];
    let mut touched = Vec::new();
    let mut halved = ModelBuilder::new();
    for (key, piece) in model.pieces() {
        piece.iter().for_each(|(voxel, block)| {
            let [x, y, z] = voxel.to_array();
            let cell = x / 2 + HALF * (z / 2 + HALF * (y / 2));
            if cells[cell] == [[BlockId::AIR; 4]; 2] {
                touched.push(cell);
            }
            cells[cell][y % 2][x % 2 + 2 * (z % 2)] = block;
        });
        let [x0, y0, z0] = key.coords().map(|c| c * HALF as i32);
        for cell in touched.drain(..) {
            let [lower, upper] = std::mem::take(&mut cells[cell]);
            let [x, z, y] = [cell, cell / HALF, cell / (HALF * HALF)].map(|c| (c % HALF) as i32);
            if let Some(block) = commonest(upper).or_else(|| commonest(lower)) {
                halved.set(BlockPos::new(x0 + x, y0 + y, z0 + z), block);
            }
        }
    }
    halved.build()
}

/// The block other than air that occurs most often.
fn commonest(blocks: [BlockId; 4]) -> Option<BlockId> {
    let votes = |block: &BlockId| blocks.iter().filter(|&other| other == block).count();
    let solid = blocks.into_iter().filter(|block| !block.is_air());
    solid.max_by_key(votes)
}
