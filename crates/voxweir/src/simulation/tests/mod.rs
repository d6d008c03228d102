//! The simulation against a world, with the test deciding when each side runs.

mod bodies;
mod sharing;

use std::collections::BTreeSet;

use voxweir_mesh::GreedyMesher;
use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Generator};
use voxweir_world::{Budget, Threads, World, WorldOptions};

use super::physics::{BLOCK, Body, BodyId, Shape, Surroundings};
use super::{Impacts, Limits, Link, Scene, Simulator, run_in_lockstep};

const UNLIMITED: Limits = Limits {
    history_bytes: usize::MAX,
    threads: None,
};

const STONE: BlockId = BlockId::new(1);
const WATER: BlockId = BlockId::new(2);

/// Stone from y = -32 up to zero, with known air above and beneath.
struct Floor;

impl Generator for Floor {
    type Region = ();

    fn is_air(&self, key: ChunkKey) -> bool {
        key.coords()[1] != -1
    }

    fn generate_region(&self, _: ChunkKey) {}

    fn generate(&self, key: ChunkKey, (): &()) -> Chunk {
        Chunk::uniform(if self.is_air(key) {
            BlockId::AIR
        } else {
            STONE
        })
    }
}

/// The main thread's side.
struct Main {
    world: World<Floor, GreedyMesher>,
    impacts: Impacts,
    link: Link,
}

fn start(bodies: Vec<Body>, threads: Threads) -> (Simulator, Main) {
    let mut blocks = BlockRegistry::new();
    for name in ["stone", "water"] {
        blocks.register(Block::opaque(name, [9; 3])).unwrap();
    }
    let mut options = WorldOptions::default();
    (options.threads, options.autosave) = (threads, None);
    let mut world = World::new(Floor, GreedyMesher::new(), blocks, options).unwrap();
    let surroundings = Surroundings {
        water: Some(WATER),
        abyss: Some(-64),
    };
    let (scene, impacts) = (
        Scene {
            bodies,
            surroundings,
        },
        Impacts::new(),
    );
    let (simulator, link) = Simulator::new(scene, UNLIMITED, &mut world, &impacts);
    (
        simulator,
        Main {
            world,
            impacts,
            link,
        },
    )
}

impl Main {
    /// A frame of a stepped world, with all the jobs that it leads to.
    fn frame(&mut self) {
        self.impacts.flush(&mut self.world, usize::MAX);
        for _ in 0..6 {
            let _ = self.world.update(&[], Budget::UNLIMITED);
            while self.world.step() {}
        }
        self.link.commit(&mut self.world);
        self.link.bodies.pull();
    }

    fn run(&mut self, simulator: &mut Simulator, steps: u32) {
        let ends = (simulator, &mut self.link);
        run_in_lockstep(ends, &mut self.world, &mut self.impacts, steps).unwrap();
    }

    fn ids_in_each_map(&self) -> [BTreeSet<BodyId>; 2] {
        let bodies = &self.link.bodies;
        [
            bodies.shapes.view().iter().map(|(&id, _)| id).collect(),
            bodies.motions.view().iter().map(|(&id, _)| id).collect(),
        ]
    }
}

/// A body that fills a block.
fn cube(id: BodyId, at: [i32; 3]) -> Body {
    let shape = Shape {
        size: BLOCK,
        colour: [0; 3],
    };
    Body::new(id, shape, length(at), [0; 3])
}

fn length(blocks: [i32; 3]) -> [i64; 3] {
    blocks.map(|c| i64::from(c) * i64::from(BLOCK))
}

fn under(x: i32) -> BlockPos {
    BlockPos::new(x, -1, 0)
}

#[test]
fn a_step_takes_no_more_threads_than_the_user_allows_or_half_of_the_machine() {
    let threads = |allowed, machine| {
        let threads = std::num::NonZeroUsize::new(allowed);
        let limits = Limits {
            threads,
            ..UNLIMITED
        };
        limits
            .threads_on(std::num::NonZeroUsize::new(machine))
            .get()
    };
    assert_eq!([1, 12, 64].map(|machine| threads(0, machine)), [1, 6, 8]);
    assert_eq!([1, 3, 200].map(|allowed| threads(allowed, 12)), [1, 3, 6]);
}
