//! The light that a world gives, against a flood fill of the whole world.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use proptest::prelude::*;
use voxweir_light::Light;
use voxweir_voxel::*;
use voxweir_world::{Budget, Edit, NoMesher, Viewer, World};

use crate::fixture::{Probe, STONE, seeded, stepped};
use crate::lit_land::{CHECKED, Fill, TORCH, flood, play, step};

type Game = crate::lit_land::Game<NoMesher>;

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
        let mut options = stepped();
        options.max_light_bytes *= usize::from(has_cache);
        play(steps, threads, options, compare);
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
    // The 456 columns' heights alone would take 0.5 MB.
    assert!((30 << 10..400 << 10).contains(&kept), "{kept}");
}
