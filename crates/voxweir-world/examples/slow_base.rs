//! Streams a world that comes from a slow server, which has no coarse form and names its own blocks.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use voxweir_world::mesh::GreedyMesher;
use voxweir_world::voxel::{
    Attachment, BaseError, BaseWorld, Block, BlockBox, BlockId, BlockNames, BlockPos,
    BlockRegistry, Chunk, ChunkKey,
};
use voxweir_world::{Budget, Viewer, World, WorldOptions};

const LATENCY: Duration = Duration::from_millis(50);

/// Stands for a client that sends a request for each column, and does not block for the reply.
struct Download {
    island: BlockBox,
    requested: Mutex<HashMap<ChunkKey, Instant>>,
}

/// What the server says of a column.
struct Column {
    ground: BlockId,
    biome: Attachment,
}

impl BaseWorld for Download {
    type Region = Column;

    fn is_known_air(&self, key: ChunkKey) -> bool {
        self.island.intersection(key.bounds()).is_none()
    }

    fn load_region(&self, column: ChunkKey, names: &dyn BlockNames) -> Result<Column, BaseError> {
        let mut requested = self.requested.lock().unwrap();
        if requested
            .entry(column)
            .or_insert_with(Instant::now)
            .elapsed()
            < LATENCY
        {
            return Err(BaseError::NotYet);
        }
        let (block, biome) = match column.coords() {
            [..0, _, _] => (Block::opaque("sand", [220, 200, 140]), "desert"),
            _ => (Block::opaque("grass", [90, 160, 60]), "meadow"),
        };
        Ok(Column {
            ground: names.id_of(&block)?,
            biome: Attachment::new(biome.as_bytes()).map_err(BaseError::failed)?,
        })
    }

    fn load_chunk(
        &self,
        _: ChunkKey,
        column: &Column,
        _: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        Ok(Chunk::uniform(column.ground).with_attachment(Some(column.biome.clone())))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let base = Download {
        island: BlockBox::new([-256, -32, -256].into(), [255, -1, 255].into()),
        requested: Mutex::default(),
    };
    let options = WorldOptions::default();
    let mut world = World::new(base, GreedyMesher::new(), BlockRegistry::new(), options)?;
    let viewers = [Viewer::new([0.0, 20.0, 0.0], 1000.0)?.with_detail_distance(48.0)?];
    let underfoot = BlockPos::new(-1, -1, 0);
    println!(
        "Before the server answers, the ground is {:?}.",
        world.block(underfoot)
    );

    let mut levels = [0; 4];
    while !world.stats().is_complete {
        for change in world
            .update(&viewers, Budget::default())
            .into_iter()
            .flatten()
        {
            levels[usize::from(change.key().level())] += 1;
        }
        if let Some(error) = world.pop_error() {
            return Err(error.into());
        }
        world.wait(Duration::from_millis(16));
    }

    let ground = world.block(underfoot).and_then(|id| world.blocks().get(id));
    let chunk = world.chunk(ChunkKey::containing(underfoot, 0));
    let biome = str::from_utf8(chunk.and_then(Chunk::attachment).ok_or("no biome")?)?;
    println!(
        "Then it is {}, in a {biome}.",
        ground.ok_or("no ground")?.name()
    );
    println!("Mesh changes by level, the coarse ones built from full detail: {levels:?}");
    Ok(world.shutdown()?)
}
