//! Small worlds of two chunks each way, with air all round.

use std::collections::HashMap;

use proptest::test_runner::{Config, RngSeed};
use voxweir_light::voxel::{
    Block, BlockBox, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Face, Half, Shape,
    StairsCorner,
};
use voxweir_light::{ChunkLight, LightScratch, Lighter, SkyHeights, Surroundings};

use crate::plain_flood::PlainFlood;

pub(crate) const SIZE: i32 = 64;

/// The kinds of block before these have no side that stops light, and no cost but 1 or 15.
pub(crate) const PLAIN_KINDS: u16 = 9;
pub(crate) const KINDS: u16 = 26;

/// [`KINDS`] kinds of block, over and over.
pub(crate) fn registry() -> BlockRegistry {
    let mut blocks = BlockRegistry::new();
    for number in 1..20 * KINDS {
        let name = format!("block{number}");
        let (solid, clear) = (Block::opaque(&name, [9; 3]), Block::invisible(&name));
        let stairs = Shape::stairs(Face::PosX, Half::Top, StairsCorner::Straight);
        let block = match number % KINDS {
            0 => clear,
            1 | 2 => solid,
            3 => Block::translucent(&name, [9; 4]),
            4 => clear.with_emission([14, 11, 6]),
            5 => solid.with_emission([15, 15, 15]),
            6 => clear.with_emission([0, 9, 15]),
            7 => clear.with_light_opacity(15).with_emission([12, 3, 0]),
            8 => clear.with_light_opacity(1).with_emission([1, 2, 0]),
            side @ 9..15 => solid.with_shape(Shape::slab(Face::ALL[usize::from(side) - 9])),
            15 => solid.with_shape(stairs),
            16 => solid.with_shape(stairs).with_emission([9, 13, 9]),
            17 => solid
                .with_shape(Shape::slab(Face::NegY))
                .with_light_opacity(4),
            18 => clear.with_light_opacity(14).with_emission([3, 0, 7]),
            19 => solid.with_light_opacity(0),
            20 => clear.with_light_opacity(13),
            21 => clear.with_light_opacity(9),
            cost => clear.with_light_opacity(cost as u8 - 20),
        };
        blocks.register(block).unwrap();
    }
    blocks
}

pub(crate) struct Scene {
    pub(crate) blocks: BlockRegistry,
    pub(crate) origin: BlockPos,
    chunks: HashMap<ChunkKey, Chunk>,
}

impl Scene {
    /// `block_at` is given positions from the scene's lowest block, which is in chunk `first`.
    pub(crate) fn new(
        blocks: BlockRegistry,
        first: [i32; 3],
        block_at: impl Fn([i32; 3]) -> BlockId,
    ) -> Self {
        let origin = ChunkKey::new(0, first).origin();
        let bounds = BlockBox::new(origin, origin.offset([SIZE - 1; 3]));
        let chunks = ChunkKey::covering(bounds, 0).map(|key| {
            let within = |voxel| key.block_at(voxel).offset(origin.to_array().map(|c| -c));
            (key, Chunk::from_fn(|voxel| block_at(within(voxel).into())))
        });
        Self {
            blocks,
            origin,
            chunks: chunks.collect(),
        }
    }

    pub(crate) fn keys(&self) -> Vec<ChunkKey> {
        let mut keys: Vec<_> = self.chunks.keys().copied().collect();
        keys.sort();
        keys
    }

    fn chunk(&self, key: ChunkKey) -> &Chunk {
        self.chunks.get(&key).unwrap_or(&Chunk::AIR)
    }

    pub(crate) fn block(&self, position: BlockPos) -> BlockId {
        let key = ChunkKey::containing(position, 0);
        self.chunk(key).get(position.in_chunk())
    }

    /// It is right for the scene and one block around it.
    pub(crate) fn flood(&self) -> PlainFlood {
        let (min, max) = (
            self.origin.offset([-15; 3]),
            self.origin.offset([SIZE + 14; 3]),
        );
        PlainFlood::new(BlockBox::new(min, max), &self.blocks, |at| self.block(at))
    }

    /// The columns are shaded in the order of `keys`.
    pub(crate) fn light(
        &self,
        lighter: &Lighter,
        keys: &[ChunkKey],
        scratch: &mut LightScratch,
    ) -> HashMap<ChunkKey, ChunkLight> {
        let (open, mut columns) = (SkyHeights::open(), HashMap::new());
        for &key in keys {
            let [x, _, z] = key.coords();
            lighter.shade(columns.entry([x, z]).or_default(), key, self.chunk(key));
        }
        let mut light = ChunkLight::default();
        let light_one = |&key| {
            let heights = |column| columns.get(&column).unwrap_or(&open);
            let around = Surroundings::from_fn(key, |key| self.chunk(key), heights);
            lighter.light(&around, scratch, &mut light);
            (key, light.clone())
        };
        keys.iter().map(light_one).collect()
    }

    /// The light of the lowest chunk.
    pub(crate) fn first_light(&self) -> ChunkLight {
        let (lighter, keys) = (Lighter::new(&self.blocks), self.keys());
        self.light(&lighter, &keys, &mut LightScratch::default())[&keys[0]].clone()
    }
}

/// Every voxel of a cube, from `first` to `last` on each axis.
pub(crate) fn cube(first: i32, last: i32) -> impl Iterator<Item = [i32; 3]> {
    let along = move || first..=last;
    along().flat_map(move |x| along().flat_map(move |y| along().map(move |z| [x, y, z])))
}

/// The same cases on every run.
pub(crate) fn repeatable(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 30,
        ..Config::default()
    }
}
