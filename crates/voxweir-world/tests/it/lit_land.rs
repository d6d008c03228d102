//! A world for the tests of light, the things that may happen to it, and its true light.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use voxweir_light::Light;
use voxweir_mesh::{MeshChange, Mesher, SwapGroup};
use voxweir_voxel::*;
use voxweir_world::{Budget, Edit, Threads, Viewer, World, WorldOptions};

use crate::fixture::{Probe, ProbedStorage, STONE, stepped};
use crate::plain_flood::PlainFlood;

pub(crate) const WATER: BlockId = BlockId::new(2);
pub(crate) const TORCH: BlockId = BlockId::new(3);
pub(crate) const KINDS: u16 = 8;

pub(crate) fn registry() -> BlockRegistry {
    let slab = |name, side| Block::opaque(name, [9; 3]).with_shape(Shape::slab(side));
    let mut blocks = BlockRegistry::new();
    for block in [
        Block::opaque("stone", [9; 3]),
        Block::translucent("water", [9; 4]),
        Block::invisible("torch").with_emission([14, 11, 6]),
        Block::opaque("lamp", [9; 3]).with_emission([4, 15, 9]),
        Block::invisible("smoke").with_light_opacity(3),
        slab("floor", Face::NegY),
        slab("wall", Face::PosX),
    ] {
        blocks.register(block).unwrap();
    }
    blocks
}

/// Steps of rock with a tunnel and a pond, and an island at y = 200. It calls nothing air or buried.
pub(crate) struct Land(pub(crate) Option<i32>);

pub(crate) fn land(at: BlockPos) -> BlockId {
    match at.to_array() {
        [-9..-3, 200, 0..20] => STONE,
        [_, -9..-5, -2..2] => BlockId::AIR,
        [x, y, z] if y < (x / 7 + z / 9).clamp(-12, 8) => STONE,
        [_, -999..-2, _] => WATER,
        _ => BlockId::AIR,
    }
}

impl Generator for Land {
    type Region = ();

    fn top(&self) -> i32 {
        self.0.unwrap_or(Extent::Unbounded.top())
    }

    fn generate_region(&self, _: ChunkKey) {}

    fn generate(&self, key: ChunkKey, (): &()) -> Chunk {
        match key.coords()[1] {
            ..-1 => Chunk::uniform(STONE),
            -1 | 0 | 6 => Chunk::from_fn(|voxel| land(key.block_at(voxel))),
            _ => Chunk::AIR,
        }
    }
}

pub(crate) struct Game<M: Mesher> {
    pub(crate) world: World<Land, M>,
    pub(crate) viewers: Vec<Viewer>,
    pub(crate) screen: BTreeMap<ChunkKey, M::Output>,
}

impl<M: Mesher<Output: Clone> + Default> Game<M> {
    pub(crate) fn open(top: Option<i32>, probe: &Arc<Probe>, options: WorldOptions) -> Self {
        let storage = ProbedStorage(Arc::clone(probe));
        Self {
            world: World::with_storage(Land(top), M::default(), registry(), storage, options)
                .unwrap(),
            viewers: Vec::new(),
            screen: BTreeMap::new(),
        }
    }

    pub(crate) fn new() -> Self {
        Self::open(Some(201), &Arc::default(), stepped())
    }

    pub(crate) fn frame(&mut self, jobs: usize) -> Vec<SwapGroup<M::Output>> {
        let groups = self.world.update(&self.viewers, Budget::default());
        for change in groups.iter().flatten().cloned() {
            match change {
                MeshChange::Set { key, mesh } => _ = self.screen.insert(key, mesh),
                MeshChange::Remove { key } => _ = self.screen.remove(&key),
            }
        }
        (0..jobs).all(|_| self.world.step());
        groups
    }

    /// Runs for long enough that a stepped world does all that it can.
    pub(crate) fn settle(&mut self) -> Vec<SwapGroup<M::Output>> {
        (0..40).flat_map(|_| self.frame(usize::MAX)).collect()
    }

    pub(crate) fn light(&mut self, at: [i32; 3]) -> Light {
        for _ in 0..100_000 {
            if let Some(light) = self.world.light(at.into()) {
                return light;
            }
            self.frame(usize::MAX);
            self.world.wait(Duration::from_millis(100));
        }
        panic!("the light at {at:?} never came: {:?}", self.world);
    }

    pub(crate) fn fill(&mut self, min: [i32; 3], max: [i32; 3], block: BlockId) {
        let blocks = BlockBox::new(min.into(), max.into());
        self.world.edit(Edit::Box { blocks, block }).unwrap();
    }
}

/// A box of one block. Those far above the ground are one layer thick.
pub(crate) type Fill = (BlockBox, BlockId);

pub(crate) const ROOFS: [i32; 3] = [300, 70_000, COORDINATE_LIMIT];

/// The light is checked from the negative of this to this.
pub(crate) const CHECKED: i32 = 12;

pub(crate) fn flood(fills: &[Fill]) -> PlainFlood {
    // The few layers far above that may have blocks are stacked, out of reach, on top of the rest.
    const REACHED: i32 = CHECKED + 15;
    let high = [200, ROOFS[0], ROOFS[1], ROOFS[2]];
    let bounds = BlockBox::new([-REACHED; 3].into(), [REACHED, REACHED + 4, REACHED].into());
    PlainFlood::new(bounds, &registry(), |mut at| {
        at.y = usize::try_from(at.y - REACHED - 1).map_or(at.y, |layer| high[layer]);
        let last = fills.iter().rfind(|(blocks, _)| blocks.contains(at));
        last.map_or_else(|| land(at), |&(_, block)| block)
    })
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Fill(Fill),
    Undo,
    Look([f64; 3]),
    Frames(usize, usize),
    Reopen,
    /// Compares whatever light is known at this moment.
    Peek,
    Wait,
}

pub(crate) fn step() -> impl Strategy<Value = Step> {
    let corner = || prop::array::uniform3(-18..14);
    let size = || prop::array::uniform3(prop_oneof![0..1, 0..13]);
    let block = || prop_oneof![0..2_u16, 0..KINDS].prop_map(BlockId::new);
    let fill =
        |min: BlockPos, size, block| Step::Fill((BlockBox::new(min, min.offset(size)), block));
    let roof = (corner(), size(), block(), prop::sample::select(&ROOFS[..]));
    prop_oneof![
        8 => (corner(), size(), block()).prop_map(move |(min, size, it)| fill(min.into(), size, it)),
        3 => roof.prop_map(move |([x, _, z], [dx, _, dz], block, y)| {
            fill([x, y, z].into(), [dx + 5, 0, dz + 5], block)
        }),
        2 => Just(Step::Undo),
        2 => prop::array::uniform3(-150.0..150.0).prop_map(Step::Look),
        4 => (1..6_usize, 0..20_usize).prop_map(|(frames, jobs)| Step::Frames(frames, jobs)),
        1 => Just(Step::Reopen),
        3 => Just(Step::Peek),
        3 => Just(Step::Wait),
    ]
}

/// Takes the steps in a world with so many workers, or in a stepped one with none. At each peek and wait, it
/// calls `compare` with the edits so far and whether to wait.
pub(crate) fn play<M: Mesher<Output: Clone> + Default>(
    steps: Vec<Step>,
    threads: usize,
    mut options: WorldOptions,
    compare: impl Fn(&mut Game<M>, &[Fill], bool),
) {
    let probe = Arc::default();
    if threads > 0 {
        options.threads = Threads::Workers(threads);
    }
    let mut game = Game::open(Some(201), &probe, options.clone());
    let (mut fills, mut saved) = (Vec::new(), 0);
    for step in steps.into_iter().chain([Step::Wait]) {
        match step {
            Step::Fill((blocks, block)) => {
                // An edit that changes nothing leaves nothing to undo.
                let first = |fills: &[Fill]| {
                    fills
                        .iter()
                        .rfind(|it| it.0.contains(blocks.min()))
                        .map(|it| it.1)
                };
                if first(&fills).unwrap_or(land(blocks.min())) != block {
                    game.fill(blocks.min().into(), blocks.max().into(), block);
                    fills.push((blocks, block));
                }
            }
            Step::Undo if fills.len() > saved && game.world.edit(Edit::Undo).is_ok() => {
                fills.pop();
            }
            Step::Undo => {}
            Step::Look(eye) => game.viewers = vec![Viewer::new(eye, 50.0).unwrap()],
            Step::Frames(frames, jobs) => (0..frames).for_each(|_| _ = game.frame(jobs)),
            Step::Reopen => {
                game.world.shutdown().unwrap();
                (game, saved) = (Game::open(Some(201), &probe, options.clone()), fills.len());
            }
            Step::Peek => compare(&mut game, &fills, false),
            Step::Wait => compare(&mut game, &fills, true),
        }
    }
}
