//! Blocks and random neighbourhoods for the tests.

use std::sync::LazyLock;

use proptest::prelude::*;
use voxweir_mesh::{Neighbourhood, PADDED_VOLUME};
use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey};

pub(crate) const KEY: ChunkKey = ChunkKey::new(0, [0; 3]);
pub(crate) const AIR: BlockId = BlockId::AIR;
pub(crate) const STONE: BlockId = BlockId::new(1);
pub(crate) const WATER: BlockId = BlockId::new(2);
pub(crate) const DIRT: BlockId = BlockId::new(3);
pub(crate) const GLASS: BlockId = BlockId::new(4);

/// Blocks of every opacity, on both sides of number 256. Numbers from 600 are not registered.
pub(crate) static BLOCKS: LazyLock<BlockRegistry> = LazyLock::new(|| {
    let mut blocks = BlockRegistry::new();
    for number in 1..600 {
        let name = format!("block {number}");
        let block = match number % 11 {
            2 | 4 | 5 => Block::translucent(&name, [0, 0, 255, 128]),
            6 => Block::invisible(&name),
            _ => Block::opaque(&name, [128; 3]),
        };
        blocks.register(block).unwrap();
    }
    blocks
});

/// A recipe for a chunk: boxes of blocks over a background, with some voxels changed at random.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    /// How many kinds of block there are, which sets the width of the indices.
    kinds: u64,
    /// The numbers of the kinds are this far apart. At 256, they differ only in their high bytes.
    spacing: u64,
    boxes: u64,
    speckles: u64,
    seed: u64,
}

pub(crate) fn recipe() -> impl Strategy<Value = Recipe> {
    let choose = proptest::sample::select::<u64>;
    (
        choose(vec![1, 2, 2, 3, 4, 5, 7, 16, 17, 256, 700]),
        choose(vec![1, 1, 1, 1, 2, 37, 256]),
        choose(vec![0, 1, 4, 40]),
        choose(vec![0, 0, 30, 2000, 60_000]),
        any::<u64>(),
    )
        .prop_map(|(kinds, spacing, boxes, speckles, seed)| Recipe {
            kinds,
            spacing,
            boxes,
            speckles,
            seed,
        })
}

impl Recipe {
    pub(crate) fn chunk(&self) -> Chunk {
        let mut state = self.seed;
        let mut below = move |limit: u64| {
            state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
            (state >> 33) % limit
        };
        let first = below(3);
        let block = |kind: u64| BlockId::new((first + kind * self.spacing) as u16);
        let mut voxels = [block(below(self.kinds.min(3))); 32 * 32 * 32];
        for _ in 0..self.boxes {
            // Many boxes reach the chunk's sides.
            let [xs, ys, zs] = [(); 3].map(|()| {
                let [a, b] = [(); 2].map(|()| below(48).clamp(8, 39) as usize - 8);
                a.min(b)..=a.max(b)
            });
            let block = block(below(self.kinds));
            for (y, z) in ys.flat_map(|y| zs.clone().map(move |z| (y, z))) {
                voxels[32 * (32 * y + z)..][xs.clone()].fill(block);
            }
        }
        for _ in 0..self.speckles {
            voxels[below(32 * 32 * 32) as usize] = block(below(self.kinds));
        }
        Chunk::from_blocks(&voxels)
    }
}

/// The centre and its border, as a plain array.
pub(crate) fn padded(chunks: &Neighbourhood<'_>) -> Box<[BlockId; PADDED_VOLUME]> {
    let at = |index: i32| [index % 34 - 1, index / (34 * 34) - 1, index / 34 % 34 - 1];
    let voxels: Vec<_> = (0..PADDED_VOLUME as i32)
        .map(|index| chunks.block(at(index)))
        .collect();
    voxels.try_into().unwrap()
}
