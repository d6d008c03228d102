//! Keeps chunks in a hash map, and digs, builds and falls in them.
//!
//! Run it with `cargo run -p voxweir-voxel --example dig_and_build`.

use std::collections::HashMap;
use std::error::Error;

use voxweir_voxel::{
    Block, BlockBox, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Ray, RayCast, Sweep,
    SweepCast,
};

struct Map(HashMap<ChunkKey, Chunk>);

impl Map {
    /// Outside the chunks, a block is unknown rather than air.
    fn block(&self, position: BlockPos) -> Option<BlockId> {
        let chunk = self.0.get(&ChunkKey::containing(position, 0))?;
        Some(chunk.get(position.in_chunk()))
    }

    fn set(&mut self, position: BlockPos, block: BlockId) {
        if let Some(chunk) = self.0.get_mut(&ChunkKey::containing(position, 0)) {
            chunk.set(position.in_chunk(), block);
        }
    }

    fn cast(&self, ray: Ray) -> RayCast {
        ray.cast(100.0, |position| self.block(position), is_solid)
    }
}

fn is_solid(block: BlockId) -> bool {
    !block.is_air()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut blocks = BlockRegistry::new();
    let stone = blocks.register(Block::opaque("stone", [128, 128, 128]))?;
    let brick = blocks.register(Block::opaque("brick", [150, 60, 50]))?;

    // Eight chunks around the origin, with stone below y = 0.
    let area = BlockBox::new([-32; 3].into(), [31; 3].into());
    let fill = |key: ChunkKey| match key.origin().y {
        ..0 => (key, Chunk::uniform(stone)),
        0.. => (key, Chunk::AIR),
    };
    let mut map = Map(ChunkKey::covering(area, 0).map(fill).collect());

    // Dig three blocks down, and put one back.
    let down = Ray::new([4.5, 10.0, 4.5], [0.0, -1.0, 0.0]).ok_or("not a ray")?;
    for click in 0..4 {
        let RayCast::Hit(hit) = map.cast(down) else {
            return Err("the ray missed the ground".into());
        };
        println!("Hit {} at {:?}", hit.position, down.point_at(hit.distance));
        match hit.face {
            Some(face) if click == 3 => map.set(hit.position.neighbour(face), brick),
            _ => map.set(hit.position, BlockId::AIR),
        }
    }

    // A player falls down the shaft, on to the brick.
    let fall = Sweep::new([4.2, 2.0, 4.2], [4.8, 3.8, 4.8], [0.0, -8.0, 0.0]).ok_or("not a box")?;
    let SweepCast::Hit(landing) = fall.cast(|position| map.block(position), is_solid) else {
        return Err("the player fell through".into());
    };
    assert_eq!(landing.position, BlockPos::new(4, -3, 4));
    assert_eq!((landing.block, landing.fraction), (brick, 0.5));

    let east = Ray::new(down.point_at(0.0), [1.0, 0.0, 0.0]).ok_or("not a ray")?;
    assert_eq!(map.cast(east), RayCast::Unknown(BlockPos::new(32, 10, 4)));

    let bytes: usize = map.0.values().map(Chunk::heap_bytes).sum();
    println!("{} chunks hold {bytes} bytes on the heap", map.0.len());
    Ok(())
}
