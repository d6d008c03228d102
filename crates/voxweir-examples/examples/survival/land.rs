//! Hills and lakes around a level meadow, and the trees on them.

use voxweir_runtime::mesh::GreedyMesher;
use voxweir_runtime::voxel::{
    BlockBox, BlockId, Chunk, ChunkKey, Decorated, Decorator, Generator, Reach, Site, VoxelPos,
};

use crate::art::dice;
use crate::blocks::{Blocks, LAKE};

pub(crate) type World = voxweir_runtime::world::World<Decorated<Hills, Trees>, GreedyMesher>;

const LOWEST: i32 = -12;
const HIGHEST: i32 = 10;
const MEADOW: f64 = 11.0;

/// The voxels in one level layer of a chunk.
const LAYER: usize = 32 * 32;

/// The y of the first block above the ground.
fn height(x: i32, z: i32) -> i32 {
    let ease = |c: i32| f64::from(c.rem_euclid(40)) / 40.0;
    let [u, v] = [x, z].map(ease).map(|t| t * t * (3.0 - 2.0 * t));
    let corner = |i, j| dice(x.div_euclid(40) + i, z.div_euclid(40) + j);
    let row = |j| corner(0, j) * (1.0 - u) + corner(1, j) * u;
    let hill = f64::from(LOWEST) + f64::from(HIGHEST - LOWEST) * (row(0) * (1.0 - v) + row(1) * v);
    let distance = (f64::from(x).powi(2) + f64::from(z).powi(2)).sqrt();
    (hill * ((distance - MEADOW) / 50.0).clamp(0.0, 1.0)).round() as i32
}

pub(crate) struct Hills(pub(crate) Blocks);

impl Generator for Hills {
    /// The heights of one column of chunks.
    type Region = Vec<i32>;

    fn is_air(&self, key: ChunkKey) -> bool {
        key.origin().y >= HIGHEST
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        key.bounds().max().y + key.voxel_width() < LOWEST
    }

    fn generate_region(&self, key: ChunkKey) -> Vec<i32> {
        let floor = VoxelPos::all().take(LAYER).map(|voxel| key.block_at(voxel));
        floor.map(|at| height(at.x, at.z)).collect()
    }

    fn generate(&self, key: ChunkKey, heights: &Vec<i32>) -> Chunk {
        let (bottom, width) = (key.origin().y, key.voxel_width());
        Chunk::from_fn(|voxel| {
            let y = bottom + (voxel.index() / LAYER) as i32 * width;
            let ground = heights[voxel.index() % LAYER];
            match (ground - 1 - y).div_euclid(width) {
                ..0 if y < -2 => self.0.water[LAKE],
                ..0 => BlockId::AIR,
                0 if ground >= -2 => self.0.grass,
                0..3 => self.0.dirt,
                3.. => self.0.stone,
            }
        })
    }
}

pub(crate) struct Trees(pub(crate) Blocks);

impl Decorator for Trees {
    fn reach(&self) -> Reach {
        Reach::new(2, 7, 0)
    }

    fn decorate(&self, site: &mut Site<'_>) {
        let corner = site.bounds().min();
        for tree in 0..5 {
            let roll = |salt| (32.0 * dice(corner.x + tree, corner.z + salt)) as i32;
            let (x, z) = (corner.x + roll(0), corner.z + roll(1));
            if let Some((ground, block)) = site.surface(x, z)
                && block == self.0.grass
                && f64::from(x).hypot(f64::from(z)) > MEADOW + 2.5
            {
                let layers = |radius: i32, low, high| {
                    let [low, high] = [[-radius, low, -radius], [radius, high, radius]];
                    BlockBox::new(ground.offset(low), ground.offset(high))
                };
                site.fill(layers(0, 1, 4), self.0.log);
                site.fill_air(layers(2, 4, 5), self.0.leaves);
                site.fill_air(layers(1, 6, 7), self.0.leaves);
            }
        }
    }
}
