//! Streams a world with its own blocks and generator around two viewers, with no GPU.

use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

use voxweir_mesh::{GreedyMesher, MeshChange};
use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey, Generator};
use voxweir_world::{Budget, Viewer, World, WorldOptions};

/// Ridges that run along z, up to 16 blocks high.
struct Dunes {
    sand: BlockId,
}

impl Generator for Dunes {
    /// The height at each x of a column of chunks.
    type Region = [i32; 32];

    fn is_air(&self, key: ChunkKey) -> bool {
        key.origin().y >= 16
    }

    fn generate_region(&self, region: ChunkKey) -> [i32; 32] {
        std::array::from_fn(|i| {
            let x = region.origin().x + i as i32 * region.voxel_width();
            ((x >> 3).rem_euclid(32) - 16).abs()
        })
    }

    fn generate(&self, key: ChunkKey, heights: &[i32; 32]) -> Chunk {
        if key.bounds().max().y < 0 {
            return Chunk::uniform(self.sand);
        }
        Chunk::from_fn(|voxel| {
            let is_ground = key.block_at(voxel).y < heights[voxel.to_array()[0]];
            if is_ground { self.sand } else { BlockId::AIR }
        })
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut blocks = BlockRegistry::new();
    let sand = blocks.register(Block::opaque("sand", [222, 200, 140]))?;
    let mut world = World::new(
        Dunes { sand },
        GreedyMesher::new(),
        blocks,
        WorldOptions::default(),
    )?;
    let viewers = [
        Viewer::new([0.0, 20.0, 0.0], 500.0)?.with_detail_distance(48.0)?,
        Viewer::new([100_000.0, 20.0, 0.0], 64.0)?,
    ];

    // A renderer would upload each mesh, and swap a group in once all of it has arrived.
    let mut quads = HashMap::new();
    while !world.stats().is_complete {
        for change in world
            .update(&viewers, Budget::default())
            .into_iter()
            .flatten()
        {
            match change {
                MeshChange::Set { key, mesh } => {
                    quads.insert(key, mesh.quads().len());
                    world.recycle(mesh);
                }
                MeshChange::Remove { key } => _ = quads.remove(&key),
            }
        }
        if let Some(error) = world.pop_error() {
            return Err(error.into());
        }
        world.wait(Duration::from_millis(16));
    }
    println!(
        "{} meshes hold {} quads",
        quads.len(),
        quads.values().sum::<usize>()
    );
    Ok(world.shutdown()?)
}
