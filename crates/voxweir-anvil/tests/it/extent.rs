//! What a world knows without reading its chunks: air, bounds and stamps.

use std::fs::File;
use std::time::SystemTime;

use proptest::prelude::*;
use voxweir_anvil::AnvilWorld;
use voxweir_voxel::{BaseWorld, BlockBox, BlockPos, ChunkKey, MAX_LEVEL};
use zip::CompressionMethod;

use crate::saving::{self, chunk, filled, slab_of, stored, write, zipped};
use crate::{block_at, corner_of, open_file, opened, seeded};

fn coordinate() -> impl Strategy<Value = i32> {
    prop_oneof![4 => -70..70, 1 => -(1 << 26)..1 << 26, 1 => Just(-(1 << 26)), 1 => Just((1 << 26) - 1)]
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn air_is_exactly_what_no_listed_column_touches(
        places in proptest::collection::btree_set([coordinate(), coordinate()], 1..10),
    ) {
        let chunks = Vec::from_iter(places.iter().map(|&at| stored(at, 3, &chunk(at, vec![filled(0, "stone")]))));
        let (world, _folder) = opened(&saving::world(&chunks));
        let columns = Vec::from_iter(places.iter().map(|at| {
            let [x, z] = at.map(|at| at.div_euclid(2) * 32);
            BlockBox::new(BlockPos::new(x, -64, z), BlockPos::new(x + 31, 319, z + 31))
        }));
        prop_assert_eq!(world.bounds(), columns.iter().copied().reduce(BlockBox::union));
        prop_assert_eq!(world.known_top(), 320);
        for (column, level) in columns.iter().flat_map(|it| (0..=MAX_LEVEL).map(move |level| (it, level))) {
            for (corner, around) in [column.min(), column.max()].into_iter().flat_map(|it| (0..27).map(move |at| (it, at))) {
                let key = ChunkKey::containing(corner, level).offset([around % 3 - 1, around / 3 % 3 - 1, around / 9 - 1]);
                let is_air = columns.iter().all(|it| it.intersection(key.bounds()).is_none());
                assert_eq!(world.is_known_air(key), is_air, "{key}");
            }
        }
        prop_assert!(world.is_known_air(ChunkKey::new(MAX_LEVEL, [i32::MIN, 0, i32::MAX])));
        prop_assert!(places.iter().all(|&at| corner_of(&world, at) == "minecraft:stone"));
    }
}

#[test]
fn a_data_pack_s_heights_are_learnt_from_the_chunks() {
    let sections = vec![filled(-127, "stone"), filled(0, "air"), filled(126, "dirt")];
    let (world, _folder) = opened(&saving::world(&[stored(
        [5, 5],
        2,
        &chunk([5, 5], sections),
    )]));
    assert_eq!(world.heights(), -2032..2032);
    let blocks = [-2033, -2032, 2031, 2032].map(|y| block_at(&world, [80, y, 80]));
    assert_eq!(blocks, ["air", "minecraft:stone", "minecraft:dirt", "air"]);
}

#[test]
fn a_large_world_reads_only_its_nearest_headers_and_loses_nothing() {
    let far = [32 * 9000 + 3, 7];
    let folder = saving::saved(&saving::world(&[
        slab_of("stone", [0, 0]),
        slab_of("dirt", far),
    ]));
    for at in 1..=4100 {
        File::create(folder.path().join(format!("region/r.{at}.0.mca"))).unwrap();
    }
    let world = AnvilWorld::open(folder.path()).unwrap();
    let is_air = |x: i32| world.is_known_air(ChunkKey::new(0, [x, 0, 0]));
    assert_eq!(
        [1, 16, 16 * 9000, 16 * 9001].map(is_air),
        [true, true, false, true]
    );
    assert_eq!(
        [far, [32 * 9000, 0], [32 * 4100, 0]].map(|at| corner_of(&world, at)),
        ["minecraft:dirt", "air", "air"]
    );
    assert_eq!(world.damage_count(), 0);
}

/// The stamps over region (0, 0), over a part of it, over (1, 0), over both, and over (-1, 0).
fn stamps(world: &AnvilWorld) -> [u64; 5] {
    [(4, 0), (1, 0), (4, 1), (9, 0), (9, -1)]
        .map(|(level, x)| world.stamp(ChunkKey::new(level, [x, 0, 0])))
}

fn changes(before: [u64; 5], after: &AnvilWorld) -> [bool; 5] {
    let after = stamps(after);
    std::array::from_fn(|at| before[at] != after[at])
}

#[test]
fn a_stamp_changes_only_over_the_regions_that_did() {
    let mut external = slab_of("stone", [32, 0]);
    external.1 += 128;
    let (world, folder) = opened(&saving::world(&[slab_of("stone", [0, 0]), external]));
    let reopened = || AnvilWorld::open(folder.path()).unwrap();
    let touch = |name: &str| {
        let file = File::options().write(true).open(folder.path().join(name));
        file.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    };
    touch("level.dat");
    let after_opening = reopened();
    assert_eq!(changes(stamps(&world), &reopened()), [false; 5]);

    touch("region/r.0.0.mca");
    assert_eq!(
        changes(stamps(&world), &reopened()),
        [true, true, false, true, false]
    );
    // What an open world has made may be from before the change.
    assert_eq!(changes(stamps(&world), &after_opening), [false; 5]);

    let before = stamps(&reopened());
    touch("region/c.32.0.mcc");
    assert_eq!(
        changes(before, &reopened()),
        [false, false, true, true, false]
    );

    let before = stamps(&reopened());
    write(
        folder.path(),
        &saving::regions("region", &[slab_of("stone", [-1, 0])]),
    );
    assert_eq!(
        changes(before, &reopened()),
        [false, false, false, false, true]
    );
}

#[test]
fn a_stamp_over_damage_is_an_earlier_run_s_only_once_all_of_that_has_been_met_again() {
    let cut = |at| (at, 3, vec![10, 0, 0, 13]);
    let tree = saving::world(&[slab_of("stone", [32, 0]), cut([3, 1]), cut([4, 0])]);
    let (first, folder) = opened(&tree);
    let unread = stamps(&first);
    assert!(first.game_chunk([4, 0]).is_err());
    assert_eq!(changes(unread, &first), [true, false, false, true, false]);
    assert!(first.game_chunk([3, 1]).is_err());

    let (read, second) = (stamps(&first), AnvilWorld::open(folder.path()).unwrap());
    assert_eq!(changes(read, &second), [true, true, false, true, false]);
    assert!(second.game_chunk([3, 1]).is_err());
    assert_eq!(changes(read, &second), [true, false, false, true, false]);
    assert!(second.game_chunk([4, 0]).is_err());
    assert_eq!(changes(read, &second), [false; 5]);
}

#[test]
fn in_a_zip_a_stamp_follows_the_bytes() {
    let open = |second: &str| {
        let tree = saving::world(&[slab_of("stone", [0, 0]), slab_of(second, [32, 0])]);
        open_file("w.zip", zipped(&tree, CompressionMethod::Stored))
            .unwrap()
            .0
    };
    assert_eq!(
        changes(stamps(&open("dirt")), &open("sand")),
        [false, false, true, true, false]
    );
}
