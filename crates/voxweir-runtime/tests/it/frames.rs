//! Frames and the governor, with real terrain and a renderer that keeps only sizes.

use std::collections::HashMap;

use voxweir_runtime::mesh::{GreedyMesher, MeshData, QuadMesh, SwapGroup};
use voxweir_runtime::voxel::{Block, BlockRegistry, ChunkKey};
use voxweir_runtime::world::World;
use voxweir_runtime::{
    Base, Cap, Frame, Loss, MemoryGovernor, MeshMemory, MeshSink, Opened, OutOfMemoryError, RamCap,
    Reduction, Sight, Source,
};

const WANTED: Sight = Sight::new(512.0, 40.0);
const EYE: [f64; 3] = [0.0, 40.0, 0.0];

#[derive(Default)]
struct Sizes {
    drawn: HashMap<ChunkKey, u64>,
    spent: Vec<QuadMesh>,
    groups: usize,
    kinds_of_block: usize,
    memory: MeshMemory,
}

impl MeshSink for Sizes {
    type Mesh = QuadMesh;

    fn upload_room(&self) -> usize {
        1 << 20
    }

    fn enqueue(&mut self, group: SwapGroup<QuadMesh>) {
        self.groups += 1;
        for change in group {
            let (key, mesh) = (change.key(), change.into_mesh());
            let bytes = mesh.as_ref().map_or(0, |mesh| mesh.byte_len() as u64);
            self.memory.wanted_bytes += bytes;
            self.memory.wanted_bytes -= self.drawn.insert(key, bytes).unwrap_or(0);
            self.spent.extend(mesh);
        }
    }

    fn drain_spent_meshes(&mut self) -> impl Iterator<Item = QuadMesh> {
        self.spent.drain(..)
    }

    fn set_blocks(&mut self, blocks: &BlockRegistry) {
        self.kinds_of_block = blocks.as_slice().len();
    }

    fn memory(&self) -> MeshMemory {
        self.memory
    }
}

struct Game {
    world: World<Source, GreedyMesher>,
    renderer: Sizes,
    governor: MemoryGovernor,
}

impl Game {
    fn new(base: Base) -> Self {
        let opened = Opened::new(base).unwrap();
        Self {
            world: (opened.into_world(GreedyMesher::new(), crate::stepped())).unwrap(),
            renderer: Sizes::default(),
            governor: MemoryGovernor::new(None),
        }
    }

    /// Runs frames until nothing changes, and returns the steps down.
    fn settle(&mut self) -> Result<Vec<Reduction>, OutOfMemoryError> {
        let mut reductions = Vec::new();
        for _ in 0..100_000 {
            let sight = WANTED.within(self.governor.limit());
            let viewers = [sight.viewer(EYE).unwrap()];
            Frame::new(&viewers).run(&mut self.world, &mut self.renderer, |_, _| {});
            while self.world.step() {}
            let stats = self.world.stats();
            reductions.extend(self.governor.follow(&stats, &self.renderer, sight)?);
            if stats.is_complete && self.governor.is_at_rest() && !self.renderer.memory.is_at_cap {
                return Ok(reductions);
            }
        }
        panic!("the view does not settle: {:?}", self.governor);
    }
}

#[test]
fn the_renderer_has_the_meshes_and_blocks_before_it_draws_and_gives_the_meshes_back_after() {
    let Game {
        mut world,
        mut renderer,
        ..
    } = Game::new(Base::Terrain { seed: 1 });
    let (viewers, mut watched) = ([Sight::new(64.0, 64.0).viewer(EYE).unwrap()], 0);
    let mut spent_when_drawn = 0;
    for grey in 0..=u8::MAX {
        world.register_block(Block::of_colour([grey; 3])).unwrap();
        let mut watch = |_: &_| watched += 1;
        let frame = Frame::new(&viewers).with_watcher(&mut watch);
        spent_when_drawn += frame.run(&mut world, &mut renderer, |world, renderer| {
            assert_eq!(renderer.kinds_of_block, world.blocks().as_slice().len());
            renderer.spent.len()
        });
        assert!(renderer.spent.is_empty());
        while world.step() {}
    }
    assert!(spent_when_drawn > 0 && watched == renderer.groups);
}

#[test]
fn a_view_is_lowered_until_it_fits_the_device_and_grows_back_with_room() {
    let mut game = Game::new(Base::Terrain { seed: 1 });
    assert_eq!(game.settle(), Ok(Vec::new()));
    let whole = game.renderer.memory.wanted_bytes;

    game.renderer.memory.max_bytes = Some(whole);
    let first = game.settle().unwrap()[0];
    assert_eq!((first.loss, first.cap), (Loss::FarDetail, Cap::Device));
    assert!(game.renderer.memory.wanted_bytes as f64 <= whole as f64 * 0.7);

    game.renderer.memory.max_bytes = None;
    while game.governor.loss().is_some() {
        assert_eq!(game.settle(), Ok(Vec::new()));
    }
    assert_eq!(game.governor.limit(), Sight::UNLIMITED);
}

#[test]
fn meshes_that_wait_in_ram_count_against_its_cap() {
    let mut game = Game::new(Base::Empty);
    game.governor = MemoryGovernor::new(Some(RamCap::new(64 << 20)));
    assert_eq!(game.settle(), Ok(Vec::new()));
    game.renderer.memory.waiting_bytes = 33 << 20;
    assert_eq!(game.settle().unwrap()[0].cap, Cap::Ram);
}

#[test]
fn a_renderer_that_stays_at_its_cap_with_nothing_in_view_is_an_error() {
    let mut game = Game::new(Base::Empty);
    game.renderer.memory.is_at_cap = true;
    assert_eq!(game.settle().unwrap_err().cap, Cap::Device);
    assert_eq!(game.governor.limit().view_distance, 0.0);
}
