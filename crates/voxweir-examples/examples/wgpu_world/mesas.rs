//! The example's own blocks and generator: a desert of striped mesas.

use voxweir_world::voxel::{
    Block, BlockId, BlockRegistry, CHUNK_SIZE, Chunk, ChunkKey, Generator, RegistryError, VoxelPos,
};

/// The desert's floor is at y = 0, and its highest ground just below this.
const CEILING: i32 = 64;
const STRATUM_HEIGHT: i32 = 4;

pub(crate) struct Mesas {
    sand: BlockId,
    strata: [BlockId; 3],
}

impl Mesas {
    pub(crate) fn new(blocks: &mut BlockRegistry) -> Result<Self, RegistryError> {
        let mut register = |name, colour| blocks.register(Block::opaque(name, colour));
        Ok(Self {
            sand: register("sand", [232, 200, 144])?,
            strata: [
                register("ochre", [214, 142, 78])?,
                register("rust", [178, 88, 56])?,
                register("chalk", [236, 214, 186])?,
            ],
        })
    }
}

impl Generator for Mesas {
    /// The ground's height, by z and x, which all the chunks of a column share.
    type Region = [[i32; CHUNK_SIZE]; CHUNK_SIZE];

    fn is_air(&self, key: ChunkKey) -> bool {
        key.origin().y >= CEILING
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        // The chunks just beneath the floor touch the air above it.
        key.coords()[1] < -1
    }

    fn generate_region(&self, region: ChunkKey) -> Self::Region {
        std::array::from_fn(|z| {
            std::array::from_fn(|x| {
                let [x, _, z] = middle(region, VoxelPos::new(x, 0, z));
                ground_height(x.into(), z.into())
            })
        })
    }

    fn generate(&self, key: ChunkKey, heights: &Self::Region) -> Chunk {
        if key.origin().y < 0 {
            return Chunk::uniform(self.sand);
        }
        Chunk::from_fn(|voxel| {
            let [x, _, z] = voxel.to_array();
            match middle(key, voxel)[1] {
                y if y >= heights[z][x] => BlockId::AIR,
                y if y < STRATUM_HEIGHT => self.sand,
                y => self.strata[(y / STRATUM_HEIGHT) as usize % self.strata.len()],
            }
        })
    }
}

/// The block in the middle of a voxel. Sampling there is all that levels of detail ask of a generator.
fn middle(key: ChunkKey, voxel: VoxelPos) -> [i32; 3] {
    let corner = key.block_at(voxel).to_array();
    corner.map(|c| c + key.voxel_width() / 2)
}

fn ground_height(x: f64, z: f64) -> i32 {
    let swell = (x / 41.0 + (z / 67.0).sin()).sin() * (z / 37.0 + (x / 89.0).cos()).sin();
    let ripple = (x / 7.0).sin() * (z / 9.0).sin();
    let cliff = ((swell + 0.04 * ripple - 0.4) * 4.0).clamp(0.0, 1.0);
    let summit = 40.0 + 16.0 * (x / 173.0 + z / 131.0).sin();
    (2.0 + 2.0 * swell + cliff * summit) as i32
}
