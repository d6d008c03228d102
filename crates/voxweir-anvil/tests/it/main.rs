//! Tests of `voxweir-anvil`, on worlds that they write themselves.

mod blocks;
mod damage;
mod extent;
mod limits;
mod live;
mod nbt;
mod opening;
mod saving;
mod stairs;
mod start;
mod versions;

use std::sync::Mutex;

use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;
use voxweir_anvil::{AnvilWorld, Decoder, Fault, GameChunk, OpenError, StoredChunk};
use voxweir_voxel::{
    BaseError, BaseWorld, Block, BlockId, BlockNames, BlockPos, BlockRegistry, Chunk, ChunkKey,
    RegistryError,
};

use crate::nbt::Tag;
use crate::saving::{Tree, saved};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(21),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}

#[derive(Default)]
struct Names(Mutex<BlockRegistry>);

impl BlockNames for Names {
    fn id_of(&self, block: &Block) -> Result<BlockId, RegistryError> {
        self.0.lock().unwrap().remember(block)
    }
}

impl Names {
    fn name(&self, id: BlockId) -> String {
        self.0.lock().unwrap().get(id).unwrap().name().into()
    }
}

/// Loads a chunk as a Voxweir world does.
fn load(world: &AnvilWorld, key: ChunkKey, names: &Names) -> Result<Chunk, BaseError> {
    if world.is_known_air(key) {
        return Ok(Chunk::AIR);
    }
    world.load_chunk(
        key,
        &world.load_region(world.region_key(key), names)?,
        names,
    )
}

fn try_block_at(world: &AnvilWorld, at: [i32; 3]) -> Result<String, BaseError> {
    let (at, names) = (BlockPos::from(at), Names::default());
    let chunk = load(world, ChunkKey::containing(at, 0), &names)?;
    Ok(names.name(chunk.get(at.in_chunk())))
}

fn block_at(world: &AnvilWorld, at: [i32; 3]) -> String {
    try_block_at(world, at).unwrap()
}

/// The block in the lowest corner of one of the game's chunks.
fn corner_of(world: &AnvilWorld, [x, z]: [i32; 2]) -> String {
    block_at(world, [16 * x, 0, 16 * z])
}

fn opened(tree: &Tree) -> (AnvilWorld, TempDir) {
    let folder = saved(tree);
    (AnvilWorld::open(folder.path()).unwrap(), folder)
}

fn open_file(name: &str, bytes: Vec<u8>) -> Result<(AnvilWorld, TempDir), OpenError> {
    let folder = saved(&vec![(name.into(), bytes)]);
    Ok((AnvilWorld::open(folder.path().join(name))?, folder))
}

fn decode(chunk: &Tag) -> Result<Option<GameChunk>, Fault> {
    Decoder::new().decode(&StoredChunk::new(3, chunk.to_bytes()))
}
