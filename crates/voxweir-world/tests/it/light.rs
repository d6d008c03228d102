//! The light that a world gives, against a flood fill of the whole world.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use proptest::prelude::*;
use voxweir_light::Light;
use voxweir_voxel::*;
use voxweir_world::{Budget, Edit, NoMesher, Threads, Viewer, World, WorldOptions};

use crate::fixture::{Probe, ProbedStorage, STONE, seeded, stepped};
use crate::plain_flood::PlainFlood;

const WATER: BlockId = BlockId::new(2);
const TORCH: BlockId = BlockId::new(3);
const KINDS: u16 = 8;

fn registry() -> BlockRegistry {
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
struct Land(Option<i32>);

fn land(at: BlockPos) -> BlockId {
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

struct Game {
    world: World<Land, NoMesher>,
    viewers: Vec<Viewer>,
}

impl Game {
    fn open(top: Option<i32>, probe: &Arc<Probe>, options: WorldOptions) -> Self {
        let storage = ProbedStorage(Arc::clone(probe));
        Self {
            world: World::with_storage(Land(top), NoMesher, registry(), storage, options).unwrap(),
            viewers: Vec::new(),
        }
    }

    fn new() -> Self {
        Self::open(Some(201), &Arc::default(), stepped())
    }

    fn frame(&mut self, jobs: usize) {
        drop(self.world.update(&self.viewers, Budget::default()));
        (0..jobs).all(|_| self.world.step());
    }

    fn settle(&mut self) {
        (0..40).for_each(|_| self.frame(usize::MAX));
    }

    fn light(&mut self, at: [i32; 3]) -> Light {
        for _ in 0..100_000 {
            if let Some(light) = self.world.light(at.into()) {
                return light;
            }
            self.frame(usize::MAX);
            self.world.wait(Duration::from_millis(100));
        }
        panic!("the light at {at:?} never came: {:?}", self.world);
    }

    fn fill(&mut self, min: [i32; 3], max: [i32; 3], block: BlockId) {
        let blocks = BlockBox::new(min.into(), max.into());
        self.world.edit(Edit::Box { blocks, block }).unwrap();
    }
}

/// A box of one block. Those far above the ground are one layer thick.
type Fill = (BlockBox, BlockId);

const ROOFS: [i32; 3] = [300, 70_000, COORDINATE_LIMIT];

/// The light is checked from the negative of this to this.
const CHECKED: i32 = 12;

fn flood(fills: &[Fill]) -> PlainFlood {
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
enum Step {
    Fill(Fill),
    Undo,
    Look([f64; 3]),
    Frames(usize, usize),
    Reopen,
    /// Compares whatever light is known at this moment.
    Peek,
    Wait,
}

fn step() -> impl Strategy<Value = Step> {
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

fn compare(game: &mut Game, fills: &[Fill], waits: bool) {
    let checked = BlockBox::new([-CHECKED; 3].into(), [CHECKED; 3].into());
    let mut expected = None;
    for key in ChunkKey::covering(checked, 0) {
        if waits {
            game.light(key.origin().into());
        } else if game.world.light(key.origin()).is_none() {
            continue;
        }
        let expected = expected.get_or_insert_with(|| flood(fills));
        let blocks = VoxelPos::all().map(|voxel| key.block_at(voxel));
        for at in blocks.filter(|&at| checked.contains(at)) {
            assert_eq!(game.world.light(at), Some(expected.get(at)), "at {at}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 50, ..seeded(16) })]

    #[test]
    fn it_equals_a_flood_fill_whatever_the_edits_the_loading_and_the_threads(
        steps in prop::collection::vec(step(), 10..40),
        threads in prop::sample::select(&[0, 0, 1, 3][..]),
        has_cache in prop::bool::weighted(0.75),
    ) {
        let (probe, mut options) = (Arc::default(), stepped());
        if threads > 0 {
            options.threads = Threads::Workers(threads);
        }
        options.max_light_bytes *= usize::from(has_cache);
        let mut game = Game::open(Some(201), &probe, options.clone());
        let (mut fills, mut saved) = (Vec::new(), 0);
        for step in steps.into_iter().chain([Step::Wait]) {
            match step {
                Step::Fill((blocks, block)) => {
                    // An edit that changes nothing leaves nothing to undo.
                    let first = |fills: &[Fill]| fills.iter().rfind(|it| it.0.contains(blocks.min())).map(|it| it.1);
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
                Step::Frames(frames, jobs) => (0..frames).for_each(|_| game.frame(jobs)),
                Step::Reopen => {
                    game.world.shutdown().unwrap();
                    (game, saved) = (Game::open(Some(201), &probe, options.clone()), fills.len());
                }
                Step::Peek => compare(&mut game, &fills, false),
                Step::Wait => compare(&mut game, &fills, true),
            }
        }
    }
}

#[test]
fn a_roof_at_any_height_shades_the_ground_and_need_not_stay_loaded() {
    let mut game = Game::new();
    assert_eq!(game.light([40, 20, 40]).sky(), 15);
    game.fill([38, 5_000_000, 38], [42, 5_000_000, 42], STONE);
    assert_eq!(
        game.world.light([40, 20, 40].into()),
        None,
        "the edit waits"
    );
    assert_eq!(game.light([40, 20, 40]).sky(), 12);
    game.world.flush().unwrap();
    game.viewers = vec![Viewer::new([40.0, 20.0, 40.0], 100.0).unwrap()];
    game.settle();
    assert!(game.world.block([40, 5_000_000, 40].into()).is_none());

    // An edit in view is lit in the same frame, without the roof's chunk.
    game.world.set_block([40, 22, 40].into(), TORCH).unwrap();
    let light = game.world.light([40, 20, 40].into());
    assert_eq!(light, Some(Light::new(12, [12, 9, 4])));
    game.world.edit(Edit::Undo).unwrap();
    let light = game.world.light([40, 20, 40].into());
    assert_eq!(light, Some(Light::new(12, [0; 3])));
}

#[test]
fn a_base_shades_from_beneath_its_top_which_has_a_default() {
    let under_island = |top| {
        Game::open(top, &Arc::default(), stepped())
            .light([-6, 20, 9])
            .sky()
    };
    assert_eq!(under_island(None), 12);
    assert_eq!(under_island(Some(193)), 12);
    assert_eq!(under_island(Some(192)), 15);
}

#[test]
fn the_ends_of_the_world_and_what_lies_past_them_have_light() {
    let mut game = Game::new();
    for far in [COORDINATE_LIMIT, i32::MAX] {
        assert_eq!(game.light([far; 3]), Light::OPEN_SKY);
    }
    assert_eq!(game.light([0, -COORDINATE_LIMIT, 0]), Light::DARK);
    assert_eq!(game.light([i32::MIN; 3]), Light::OPEN_SKY);
}

#[test]
fn a_block_that_takes_another_look_is_lit_again() {
    let mut blocks = BlockRegistry::new();
    let ember = blocks.remember(&Block::opaque("ember", [9; 3])).unwrap();
    let mut world = World::new(EmptyGenerator, NoMesher, blocks, stepped()).unwrap();
    world.set_block([0, 1, 0].into(), ember).unwrap();
    world.flush().unwrap();
    world
        .load_area(BlockBox::new([0; 3].into(), [0; 3].into()))
        .unwrap();
    while world.light(BlockPos::default()).is_none() {
        drop(world.update(&[], Budget::UNLIMITED));
        while world.step() {}
    }
    assert_eq!(
        world.light(BlockPos::default()),
        Some(Light::new(14, [0; 3]))
    );
    let glowing = Block::invisible("ember").with_emission([9, 0, 0]);
    world.register_block(glowing).unwrap();
    assert_eq!(
        world.light(BlockPos::default()),
        Some(Light::new(15, [8, 0, 0]))
    );
}

#[test]
fn light_is_unknown_while_a_roof_cannot_be_read() {
    let probe = Arc::<Probe>::default();
    let mut game = Game::open(Some(201), &probe, stepped());
    game.fill([40, 900, 40], [40, 900, 40], STONE);
    game.world.shutdown().unwrap();
    probe.break_reads.store(true, SeqCst);
    let mut game = Game::open(Some(201), &probe, stepped());
    for _ in 0..3 {
        assert_eq!(game.world.light([40, 20, 40].into()), None);
        game.settle();
    }
    assert!(game.world.pop_error().is_some() && game.world.pop_error().is_none());
    probe.break_reads.store(false, SeqCst);
    game.world.retry_failed();
    assert_eq!(game.light([40, 20, 40]).sky(), 14);
}

#[test]
fn many_questions_at_once_are_all_answered_within_the_cap_and_leave_nothing_loaded() {
    let mut options = stepped();
    options.max_light_bytes = 100 << 10;
    let mut game = Game::open(Some(32), &Arc::default(), options);
    game.settle();
    let idle = game.world.stats().overhead_bytes;
    let mut unanswered: HashMap<_, _> = (0..150)
        .map(|x| (x, BlockPos::new(32 * x, 40, 0)))
        .collect();
    for _ in 0..200 {
        unanswered.retain(|_, &mut at| game.world.light(at).is_none());
        game.frame(usize::MAX);
    }
    assert_eq!(unanswered.len(), 0);
    game.light([0, 40, 320]);
    game.settle();
    assert_eq!(game.world.stats().resident, 0);
    let kept = game.world.stats().overhead_bytes - idle;
    // The 456 columns' heights alone would take 1.8 MB.
    assert!((30 << 10..600 << 10).contains(&kept), "{kept}");
}
