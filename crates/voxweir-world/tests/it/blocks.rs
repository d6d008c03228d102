//! A storage's blocks are matched to the world's by name.

use std::sync::{Arc, Mutex};

use voxweir_mesh::GreedyMesher;
use voxweir_voxel::*;
use voxweir_world::{Budget, Viewer, World};

use crate::fixture::stepped;

/// It takes its numbers from the last registry that it was given. Its clones share everything.
#[derive(Clone, Default)]
struct Named {
    shared: Arc<Mutex<(BlockRegistry, MemoryStorage)>>,
}

impl Storage for Named {
    fn blocks(&self) -> Option<BlockRegistry> {
        Some(self.shared.lock().unwrap().0.clone())
    }

    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        self.shared.lock().unwrap().1.keys()
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        self.shared.lock().unwrap().1.read(key)
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        let mut shared = self.shared.lock().unwrap();
        shared.0 = blocks.clone();
        shared.1.write(chunks, blocks)
    }
}

type Game = World<EmptyGenerator, GreedyMesher>;

fn start(storage: &Named, names: &[&str], colour: u8) -> Game {
    let mut blocks = BlockRegistry::new();
    for name in names {
        blocks.register(Block::opaque(name, [colour; 3])).unwrap();
    }
    let (mesher, storage) = (GreedyMesher::new(), storage.clone());
    World::with_storage(EmptyGenerator, mesher, blocks, storage, stepped()).unwrap()
}

fn place(game: &mut Game, x: i32, name: &str) {
    let block = game.blocks().find(name).unwrap();
    game.set_block(BlockPos::new(x, 0, 0), block).unwrap();
}

/// Streams the view in, and returns how many mesh changes that took.
fn settle(game: &mut Game) -> usize {
    let viewers = [Viewer::new([0.0; 3], 20.0).unwrap()];
    let frame = |_| {
        let changes = game.update(&viewers, Budget::UNLIMITED);
        while game.step() {}
        changes.into_iter().flatten().count()
    };
    (0..30).map(frame).sum()
}

fn row(game: &mut Game) -> Vec<(String, u8)> {
    settle(game);
    let block = |x| game.blocks().get(game.block(BlockPos::new(x, 0, 0))?);
    let look = |block: &Block| (block.name().to_owned(), block.colour()[0]);
    (0..4).map(|x| look(block(x).unwrap())).collect()
}

fn looks(expected: [(&str, u8); 4]) -> Vec<(String, u8)> {
    expected.map(|(name, red)| (name.to_owned(), red)).into()
}

#[test]
fn a_game_may_reorder_add_recolour_and_drop_its_blocks_between_runs() {
    let storage = Named::default();
    let mut game = start(&storage, &["leaves", "chest", "lamp"], 1);
    for (x, name) in (0..).zip(["chest", "leaves", "lamp"]) {
        place(&mut game, x, name);
    }
    game.shutdown().unwrap();

    let mut game = start(&storage, &["ore", "chest", "leaves"], 2);
    place(&mut game, 3, "ore");
    let expected = [("chest", 2), ("leaves", 2), ("lamp", 1), ("ore", 2)];
    assert_eq!(row(&mut game), looks(expected));
    game.shutdown().unwrap();

    let mut game = start(&storage, &["lamp"], 3);
    let expected = [("chest", 2), ("leaves", 2), ("lamp", 3), ("ore", 2)];
    assert_eq!(row(&mut game), looks(expected));

    // A block that is registered late is the one that was stored, and its chunk is meshed again.
    let ore = game.register_block(Block::translucent("ore", [4; 4]));
    assert_eq!(ore.ok(), game.block(BlockPos::new(3, 0, 0)));
    assert_eq!(settle(&mut game), 1);
}

#[test]
fn a_move_puts_the_chunks_in_the_new_storages_numbers() {
    let new = Named::default();
    let mut game = start(&new, &["lamp", "leaves"], 1);
    place(&mut game, 100, "lamp");
    game.shutdown().unwrap();

    let mut game = start(&Named::default(), &["leaves", "chest"], 2);
    place(&mut game, 0, "leaves");
    game.flush().unwrap();
    let target = new.clone();
    game.move_storage(|| Ok(target)).unwrap();
    place(&mut game, 1, "chest");
    game.shutdown().unwrap();
    let expected = [("leaves", 2), ("chest", 2), ("air", 0), ("air", 0)];
    assert_eq!(row(&mut start(&new, &[], 0)), looks(expected));
}
