//! Hills and lakes around a level meadow, and the trees on them.

use voxweir_runtime::voxel::{BlockBox, BlockId, Chunk, ChunkKey, Generator, VoxelPos};
use voxweir_runtime::voxel::{Decorated, Decorator, Reach, Site};
use voxweir_runtime::{mesh::GreedyMesher, world};

use crate::art::dice;
use crate::blocks::{Blocks, LAKE};

pub(crate) type World = world::World<Decorated<Hills, Trees>, GreedyMesher>;

/// The ground stays within this many blocks of y = 0.
const RELIEF: i32 = 10;
const MEADOW: f64 = 11.0;

/// The y of the first block above the ground.
fn height(x: f64, z: f64) -> i32 {
    let hill = (x / 17.0 + (z / 29.0).sin()).cos() * (z / 21.0 + 1.0).sin();
    let wildness = ((x.hypot(z) - MEADOW) / 50.0).clamp(0.0, 1.0);
    (f64::from(RELIEF) * hill * wildness).round() as i32
}

pub(crate) struct Hills(pub(crate) Blocks);

impl Generator for Hills {
    /// The heights of one column of chunks.
    type Region = Vec<i32>;

    fn is_air(&self, key: ChunkKey) -> bool {
        key.origin().y >= RELIEF
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        key.bounds().max().y + key.voxel_width() < -RELIEF
    }

    fn generate_region(&self, key: ChunkKey) -> Vec<i32> {
        let floor = VoxelPos::all().take(32 * 32).map(|it| key.block_at(it));
        floor.map(|at| height(at.x.into(), at.z.into())).collect()
    }

    fn generate(&self, key: ChunkKey, heights: &Vec<i32>) -> Chunk {
        Chunk::from_fn(|voxel| {
            let (y, ground) = (key.block_at(voxel).y, heights[voxel.index() % (32 * 32)]);
            match (ground - 1 - y).div_euclid(key.voxel_width()) {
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
                let span = |low, high| BlockBox::new(ground.offset(low), ground.offset(high));
                site.fill(span([0, 1, 0], [0, 4, 0]), self.0.log);
                site.fill_air(span([-2, 4, -2], [2, 5, 2]), self.0.leaves);
                site.fill_air(span([-1, 6, -1], [1, 7, 1]), self.0.leaves);
            }
        }
    }
}
