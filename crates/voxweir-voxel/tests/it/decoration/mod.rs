//! A second pass, against a reference that decorates one big array.

mod reference;
mod scene;

use std::collections::HashMap;
use std::sync::Mutex;

use proptest::prelude::*;
use voxweir_voxel::{
    BlockBox, BlockId, BlockPos, COORDINATE_LIMIT, Chunk, ChunkKey, Decorated, Decorator, Extent,
    Generator, Reach, Site,
};

use self::reference::{Reference, blocks_in, world};
use self::scene::{Clutter, Mesa, STONE};

/// Makes chunks as a world does, with each region made once.
fn generate_all<G: Generator>(
    generator: &G,
    blocks: BlockBox,
    level: u8,
) -> Vec<(ChunkKey, Chunk)> {
    let mut regions = HashMap::new();
    let generate = |key| {
        let region = regions.entry(generator.region_of(key));
        let region = region.or_insert_with_key(|&name| generator.generate_region(name));
        (key, generator.generate(key, region))
    };
    ChunkKey::covering(blocks, level).map(generate).collect()
}

fn clutter() -> impl Strategy<Value = Clutter> {
    let reach = prop::array::uniform3(prop::sample::select(vec![0, 1, 5, 32, 33]));
    let forced = prop::option::of(prop::array::uniform3(-90..90));
    (any::<u64>(), reach, forced).prop_map(|(seed, reach, forced)| Clutter {
        seed,
        reach,
        forced: forced.map(|at| BlockBox::new(at.into(), at.into())),
    })
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::seeded(10) })]

    #[test]
    fn regions_of_any_size_match_one_array(
        clutter in clutter(),
        hints_from in prop::sample::select(vec![0, 0, 2]),
        (width, height) in (1..6u8, 1..18u8),
        last_level in 0..3u8,
    ) {
        let mesa = Mesa { hints_from };
        let decorated = Decorated::new(mesa, clutter)
            .with_region_size(width, height)
            .with_last_level(last_level);
        let Extent::Bounded(extent) = decorated.extent() else { panic!("a mesa is bounded") };
        let mut air = 0;
        for level in 0..=last_level {
            let reference = Reference::new(mesa, clutter, level);
            for (key, chunk) in generate_all(&decorated, world(), level) {
                let mut expected = mesa.generate(key, &mesa.region_of(key));
                if let Some(changed) = reference.chunk(key) {
                    expected = changed.with_attachment(expected.take_attachment());
                }
                prop_assert_eq!(&chunk.compacted(), &expected.compacted(), "{}", key);

                let is_air = decorated.is_air(key) || key.ancestors().any(|it| decorated.is_air(it));
                air += usize::from(is_air);
                prop_assert!(!is_air || chunk.non_air().next().is_none(), "{}", key);
                let is_inside = |(voxel, _)| extent.contains(key.block_at(voxel));
                let is_beneath_top = |(voxel, _)| key.block_at(voxel).y < decorated.top();
                let is_low = level > 0 || key.bounds().max().y < decorated.top();
                prop_assert!(is_low || chunk.non_air().all(is_beneath_top), "{}", key);
                let is_whole = extent.union(key.bounds()) == extent;
                prop_assert!(level > 0 || is_whole || chunk.non_air().all(is_inside), "{}", key);
            }
        }
        prop_assert!(air > 0);
        for (key, chunk) in generate_all(&decorated, world(), last_level + 1) {
            prop_assert_eq!(chunk, mesa.generate(key, &mesa.region_of(key)));
        }
    }
}

/// Stone below y = 0. It notes what it makes, and says that chunks are buried from one level up.
#[derive(Default)]
struct Plain {
    buried_from: u8,
    regions: Mutex<Vec<ChunkKey>>,
    chunks: Mutex<Vec<ChunkKey>>,
}

impl Generator for Plain {
    type Region = ();

    fn is_air(&self, key: ChunkKey) -> bool {
        key.coords()[1] >= 0
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        key.level() >= self.buried_from && key.coords()[1] < -1
    }

    fn generate_region(&self, region: ChunkKey) {
        self.regions.lock().unwrap().push(region);
    }

    fn generate(&self, key: ChunkKey, (): &()) -> Chunk {
        self.chunks.lock().unwrap().push(key);
        Chunk::uniform(if self.is_air(key) {
            BlockId::AIR
        } else {
            STONE
        })
    }
}

/// A decorator from a function.
struct Pass(Reach, fn(&mut Site<'_>));

impl Decorator for Pass {
    fn reach(&self) -> Reach {
        self.0
    }

    fn decorate(&self, site: &mut Site<'_>) {
        self.1(site);
    }
}

const POSTS: Pass = Pass(Reach::new(1, 1, 0), |site| {
    let corner = site.bounds().min();
    if let Some((ground, _)) = site.surface(corner.x, corner.z) {
        site.set(ground.offset([-1, 1, -1]), STONE);
    }
});

#[test]
fn a_buried_chunk_has_no_air_in_it_or_beside_it() {
    let column = BlockBox::new([0, -512, 0].into(), [0, -1, 0].into());
    for (buried_from, last_level, forced_at) in [(0, 0, None), (0, 2, Some(-300)), (2, 0, None)] {
        let plain = Plain {
            buried_from,
            ..Plain::default()
        };
        let forced = forced_at.map(|y| BlockBox::new([0, y, 0].into(), [0, y, 0].into()));
        let clutter = Clutter {
            seed: 5,
            reach: [0, 0, 32],
            forced,
        };
        let decorated = Decorated::new(plain, clutter).with_last_level(last_level);
        let mut buried = 0;
        for level in 0..3 {
            let around = BlockBox::new(
                column.min().offset([-1; 3]),
                column.max().offset([128, 1, 128]),
            );
            let chunks: HashMap<_, _> = generate_all(&decorated, around, level)
                .into_iter()
                .collect();
            for key in ChunkKey::covering(column, level) {
                if decorated.is_buried(key) || key.ancestors().any(|it| decorated.is_buried(it)) {
                    buried += 1;
                    let mut voxels = blocks_in(BlockBox::new([-1; 3].into(), [32; 3].into()));
                    let is_air = |at: BlockPos| {
                        let neighbour = key.offset(ChunkKey::containing(at, 0).coords());
                        chunks[&neighbour].get(at.in_chunk()).is_air()
                    };
                    assert!(!voxels.any(is_air), "{key}");
                }
            }
        }
        assert!(buried > 5);
    }
}

#[test]
fn a_chunk_is_not_buried_under_a_site_that_carves_its_floor() {
    let cellars = Pass(Reach::new(0, 0, 0), |site| {
        site.set(site.bounds().min(), BlockId::AIR)
    });
    let decorated = Decorated::new(Plain::default(), cellars);
    let is_buried = |y| decorated.is_buried(ChunkKey::new(0, [0, y, 0]));
    assert_eq!([-1, -2, -3].map(is_buried), [false, false, true]);
}

#[test]
fn the_sky_is_still_air_beyond_the_reach() {
    let decorated = Decorated::new(Plain::default(), POSTS);
    for level in [0, 2, 9] {
        let is_air = |y| decorated.is_air(ChunkKey::new(level, [3, y, -3]));
        assert_eq!([-1, 0, 1].map(is_air), [false, false, true]);
    }
}

#[test]
fn a_region_makes_each_chunk_of_the_first_pass_once() {
    let decorated = Decorated::new(Plain::default(), POSTS);
    let region = BlockBox::new([0, -512, 0].into(), [127, 511, 127].into());
    generate_all(&decorated, region, 0);
    let plain = decorated.first_pass();
    assert_eq!(plain.regions.lock().unwrap().len(), 6 * 6);
    // The sites around the region add their ground, and the air above it.
    assert_eq!(
        plain.chunks.lock().unwrap().len(),
        4 * 32 * 4 + 2 * (6 * 6 - 4 * 4)
    );
}

#[test]
fn a_structure_that_misses_the_region_reads_nothing() {
    let spared = Pass(POSTS.0, |site| {
        let corner = site.bounds().min();
        site.around(corner.x, corner.z, 1, POSTS.1);
    });
    let spared = Decorated::new(Plain::default(), spared);
    let region = BlockBox::new([0, -32, 0].into(), [127, 31, 127].into());
    let expected = generate_all(&Decorated::new(Plain::default(), POSTS), region, 0);
    assert_eq!(generate_all(&spared, region, 0), expected);
    assert_eq!(spared.first_pass().regions.lock().unwrap().len(), 5 * 5);
}

#[test]
#[should_panic(expected = "past its reach or radius")]
fn a_block_past_the_radius_is_refused() {
    let narrow = Pass(POSTS.0, |site| site.around(0, 0, 0, POSTS.1));
    Decorated::new(Plain::default(), narrow).generate_region(ChunkKey::new(0, [0; 3]));
}

#[test]
fn structures_stand_at_the_coordinate_limit() {
    let decorated = Decorated::new(Plain::default(), POSTS);
    for end in [-COORDINATE_LIMIT + 31, COORDINATE_LIMIT - 1] {
        let at = BlockPos::new(end, 0, end);
        let chunks = generate_all(&decorated, BlockBox::new(at, at), 0);
        let expected = [(at.in_chunk(), STONE)];
        assert!(chunks[0].1.non_air().eq(expected));
    }
    for coords in [[i32::MIN; 3], [i32::MAX; 3]] {
        let key = ChunkKey::new(1, coords);
        let chunk = decorated.generate(key, &decorated.generate_region(decorated.region_of(key)));
        assert_eq!(chunk.as_uniform() == Some(STONE), coords[1] < 0);
    }
}

#[test]
#[should_panic(expected = "past its reach or radius")]
fn a_block_past_the_reach_is_refused() {
    let short = Pass(Reach::new(0, 1, 0), POSTS.1);
    Decorated::new(Plain::default(), short).generate_region(ChunkKey::new(0, [0; 3]));
}
