//! Voxel scenes to mesh.

use noise::{Fbm, MultiFractal, NoiseFn, Perlin};
use voxweir_voxel::{Block, BlockId, BlockRegistry, CHUNK_SIZE, Chunk};

const GRASS: BlockId = BlockId::new(1);
const DIRT: BlockId = BlockId::new(2);
const STONE: BlockId = BlockId::new(3);
const WATER: BlockId = BlockId::new(4);
const FIRST_COLOUR: u16 = 5;
const COLOURS: u16 = 600;

/// Every block that a scene may hold.
///
/// # Panics
/// Never: the blocks are few and their names differ.
pub fn blocks() -> BlockRegistry {
    let terrain = [
        Block::opaque("grass", [90, 150, 60]),
        Block::opaque("dirt", [120, 90, 60]),
        Block::opaque("stone", [128, 128, 128]),
        Block::translucent("water", [40, 90, 200, 150]),
    ];
    let colours = (0..COLOURS).map(|n| Block::of_colour([n as u8, (n >> 8) as u8, 0]));
    let mut blocks = BlockRegistry::new();
    for block in terrain.into_iter().chain(colours) {
        blocks.register(block).expect("the names differ");
    }
    blocks
}

/// A box of voxels from the origin, with air all round it.
#[derive(Debug)]
pub struct Scene {
    size: [i32; 3],
    voxels: Vec<BlockId>,
}

impl Scene {
    /// Four octaves of height noise: grass over three layers of dirt over stone.
    pub fn hills(size: [i32; 3]) -> Self {
        let heights = heights(size);
        Self::from_fn(size, |[x, y, z]| {
            match heights[(x + size[0] * z) as usize] - y {
                ..0 => BlockId::AIR,
                0 => GRASS,
                1..=3 => DIRT,
                4.. => STONE,
            }
        })
    }

    /// The hills, flooded to half the scene's height.
    pub fn coast(size: [i32; 3]) -> Self {
        let hills = Self::hills(size);
        Self::from_fn(size, |at| match hills.block(at) {
            BlockId::AIR if at[1] < size[1] / 2 => WATER,
            block => block,
        })
    }

    /// The hills, with every voxel painted at random in one of `count` colours, 600 at most.
    pub fn painted(size: [i32; 3], count: u16) -> Self {
        let hills = Self::hills(size);
        let mut state = 1_u64;
        Self::from_fn(size, |at| {
            state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
            match hills.block(at) {
                BlockId::AIR => BlockId::AIR,
                _ => BlockId::new(FIRST_COLOUR + (state >> 48) as u16 % count.min(COLOURS)),
            }
        })
    }

    /// Stone with veins of dirt, half hollowed out by 3D noise.
    pub fn caves(size: [i32; 3]) -> Self {
        let (hollows, veins) = (Perlin::new(2), Perlin::new(3));
        Self::from_fn(size, |at| {
            if hollows.get(at.map(|c| f64::from(c) / 17.0)) > 0.0 {
                BlockId::AIR
            } else if veins.get(at.map(|c| f64::from(c) / 23.0)) > 0.3 {
                DIRT
            } else {
                STONE
            }
        })
    }

    fn from_fn(size: [i32; 3], block_at: impl FnMut([i32; 3]) -> BlockId) -> Self {
        Self {
            size,
            voxels: grid(size).map(block_at).collect(),
        }
    }

    /// The number of voxels in the box.
    pub fn volume(&self) -> usize {
        self.voxels.len()
    }

    /// The block at any position.
    pub fn block(&self, at: [i32; 3]) -> BlockId {
        if (0..3).all(|axis| (0..self.size[axis]).contains(&at[axis])) {
            self.voxels[(at[0] + self.size[0] * (at[2] + self.size[2] * at[1])) as usize]
        } else {
            BlockId::AIR
        }
    }

    /// The coordinates of the cubes of this edge that cover the box.
    pub fn cubes(&self, edge: usize) -> impl Iterator<Item = [i32; 3]> + use<> {
        grid(
            self.size
                .map(|length| (length as usize).div_ceil(edge) as i32),
        )
    }

    /// One cube's voxels with a border of one voxel. x runs fastest, then z, then y.
    pub fn padded(&self, cube: [i32; 3], edge: usize) -> Vec<BlockId> {
        let edge = edge as i32;
        let block_at =
            |at: [i32; 3]| self.block([0, 1, 2].map(|axis| cube[axis] * edge + at[axis] - 1));
        grid([edge + 2; 3]).map(block_at).collect()
    }

    /// One chunk, packed.
    pub fn chunk(&self, coords: [i32; 3]) -> Chunk {
        Chunk::from_fn(|voxel| {
            let at = voxel.to_array();
            self.block([0, 1, 2].map(|axis| coords[axis] * CHUNK_SIZE as i32 + at[axis] as i32))
        })
    }
}

fn heights([width, height, depth]: [i32; 3]) -> Vec<i32> {
    let noise = Fbm::<Perlin>::new(1)
        .set_octaves(4)
        .set_frequency(1.0 / 96.0);
    let height_at =
        |[x, _, z]: [i32; 3]| (0.5 + 0.45 * noise.get([x, z].map(f64::from))) * f64::from(height);
    grid([width, 1, depth])
        .map(|at| height_at(at) as i32)
        .collect()
}

fn grid([width, height, depth]: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    (0..height).flat_map(move |y| (0..depth).flat_map(move |z| (0..width).map(move |x| [x, y, z])))
}
