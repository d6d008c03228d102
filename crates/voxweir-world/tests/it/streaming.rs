//! Which chunks are loaded, in what order, and at what cost.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use proptest::prelude::*;
use voxweir_mesh::MeshChange;
use voxweir_voxel::{BlockId, BlockPos, COORDINATE_LIMIT, ChunkKey};
use voxweir_world::{Budget, MAX_VIEW_DISTANCE, Threads, Viewer};

use crate::fixture::*;

/// The slab's chunks within `extra` blocks more than the view distance, by brute force.
fn within(viewers: &[Viewer], extra: f64) -> BTreeSet<ChunkKey> {
    let around = |viewer: &Viewer| {
        let (position, distance) = (viewer.position(), viewer.view_distance() + extra);
        let [x, _, z] = position.map(|c| (c / 32.0).floor() as i32);
        (-12..=12)
            .flat_map(move |dx| (-12..=12).map(move |dz| ChunkKey::new(0, [x + dx, -1, z + dz])))
            .filter(move |key| key.distance_squared(position) <= distance * distance)
    };
    viewers.iter().flat_map(around).collect()
}

fn with_neighbours(keys: &BTreeSet<ChunkKey>) -> BTreeSet<ChunkKey> {
    keys.iter()
        .flat_map(|key| (0..9).map(|i| key.offset([i % 3 - 1, 0, i / 3 - 1])))
        .collect()
}

fn any_viewers() -> impl Strategy<Value = Vec<Viewer>> {
    let one = (-200.0..200.0, -200.0..200.0, 0.0..150.0)
        .prop_map(|(x, z, distance)| viewer(x, z, distance));
    prop::collection::vec(one, 0..4)
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_view_follows_any_viewers(
        moves in prop::collection::vec((any_viewers(), 0..12usize, 0..40usize), 1..8),
        last in any_viewers(),
        max_requests in prop::sample::select(vec![1, 5, 100_000]),
        hysteresis in prop::sample::select(vec![0.0, 32.0]),
    ) {
        let mut options = stepped();
        (options.max_requests, options.hysteresis) = (max_requests, hysteresis);
        let mut scene = Scene::new(options);
        for (viewers, frames, jobs) in moves {
            for _ in 0..frames {
                scene.frame(&viewers, Budget::new(Duration::ZERO, 100_000), jobs);
            }
        }
        scene.complete(&last);
        let drawn = scene.drawn();
        prop_assert!(drawn.is_superset(&within(&last, 0.0)));
        prop_assert!(drawn.is_subset(&within(&last, hysteresis)));
        prop_assert_eq!(scene.world.chunks_in_view().collect::<BTreeSet<_>>(), drawn.clone());
        prop_assert_eq!(scene.resident(), with_neighbours(&drawn));
    }
}

#[test]
fn after_teleporting_away_and_back_the_loaded_set_is_the_wanted_set() {
    for threads in [Threads::Stepped, Threads::Workers(1), Threads::Workers(4)] {
        let mut options = stepped();
        options.threads = threads;
        let mut scene = Scene::new(options);
        let (home, away) = ([viewer(5.0, -7.0, 200.0)], [viewer(10_005.0, -7.0, 200.0)]);
        scene.complete(&home);
        for frames_away in [1, 2, 4, 6, 30] {
            (0..frames_away).for_each(|_| _ = scene.frame(&away, Budget::default(), 40));
            scene.complete(&home);
            assert_eq!(scene.drawn(), within(&home, 0.0));
            assert_eq!(scene.resident(), with_neighbours(&within(&home, 0.0)));
        }
    }
}

#[test]
fn chunks_load_nearest_first_to_any_viewer() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(3.0, 9.0, 200.0), viewer(-5000.0, 77.0, 200.0)];
    scene.complete(&viewers);
    let nearest = |key: &ChunkKey| {
        viewers
            .iter()
            .map(|v| key.distance_squared(v.position()).sqrt())
            .fold(f64::MAX, f64::min)
    };
    let distances: Vec<_> = scene
        .probe
        .generated
        .lock()
        .unwrap()
        .iter()
        .map(nearest)
        .collect();
    assert!(distances.len() > 300);
    assert!(
        distances.is_sorted_by(|a, b| *a <= b + 1.0),
        "{distances:?}"
    );
}

#[test]
fn pacing_to_and_fro_loads_nothing_twice() {
    let generated_twice = |hysteresis| {
        let mut options = stepped();
        options.hysteresis = hysteresis;
        let mut scene = Scene::new(options);
        (0..6).for_each(|i| _ = scene.complete(&[viewer(f64::from(i % 2) * 30.0, 0.0, 100.0)]));
        let generated = scene.probe.generated.lock().unwrap();
        generated.len() - BTreeSet::from_iter(generated.iter()).len()
    };
    assert_eq!(generated_twice(32.0), 0);
    assert!(generated_twice(0.0) > 0);
}

#[test]
fn memory_levels_off_in_a_flight_that_outruns_the_generator() {
    let mut scene = Scene::new(stepped());
    let limit = with_neighbours(&within(&[viewer(0.0, 0.0, 200.0)], 32.0)).len();
    let mut frames_behind = 0;
    for frame in 0..2000 {
        scene.frame(
            &[viewer(f64::from(frame) * 20.0, 0.0, 200.0)],
            Budget::UNLIMITED,
            5,
        );
        let stats = scene.world.stats();
        let regions = Arc::strong_count(&scene.probe);
        assert!(
            stats.resident <= limit && scene.screen.len() <= limit,
            "{stats:?}"
        );
        assert!(
            stats.requests <= 2 * limit && regions <= 2 * limit,
            "{stats:?}"
        );
        frames_behind += usize::from(stats.missing > 50);
    }
    assert!(
        frames_behind > 1900,
        "the flight was meant to outrun the generator"
    );
    scene.complete(&[]);
    assert_eq!((scene.screen.len(), scene.world.stats().resident), (0, 0));
    // The scene, the generator, the mesher and the storage: no region is left.
    assert_eq!(Arc::strong_count(&scene.probe), 4);
}

#[test]
fn work_that_is_no_longer_wanted_is_cancelled() {
    // The viewer leaves with chunks, and then also with meshes, waiting for a worker.
    for jobs in [1, 30] {
        let mut scene = Scene::new(stepped());
        let home = [viewer(0.0, 0.0, 200.0)];
        scene.frame(&home, Budget::UNLIMITED, jobs);
        scene.frame(&home, Budget::UNLIMITED, 0);
        assert!(scene.world.stats().requests > 30);
        // The plan that takes them away runs beside one more job.
        scene.frame(&[], Budget::UNLIMITED, 1);
        scene.frame(&[], Budget::UNLIMITED, 0);
        let work = |scene: &Scene| {
            let stats = scene.world.stats();
            scene.probe.regions_made.load(SeqCst) as u64 + stats.generated + stats.meshed
        };
        let before = work(&scene);
        scene.complete(&[]);
        assert_eq!(work(&scene), before);
    }
}

#[test]
fn a_caller_that_takes_few_bytes_holds_meshing_back_but_never_stops_it() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(0.0, 0.0, 100.0)];
    for (bytes, most) in [(0, 1), (48 << 10, 3)] {
        let frames = (0..8).map(|_| {
            let groups = scene.frame(&viewers, Budget::new(Duration::MAX, bytes), usize::MAX);
            groups.iter().flatten().count()
        });
        let frames: Vec<_> = frames.collect();
        assert_eq!(frames[1..], [most; 7]);
    }
}

#[test]
fn recycled_meshes_reach_the_mesher() {
    let mut scene = Scene::new(stepped());
    let groups = scene.complete(&[viewer(0.0, 0.0, 40.0)]);
    groups
        .into_iter()
        .flatten()
        .filter_map(MeshChange::into_mesh)
        .take(5)
        .for_each(|mesh| scene.world.recycle(mesh));
    scene.complete(&[viewer(900.0, 0.0, 40.0)]);
    assert_eq!(scene.probe.recycled_meshes.load(SeqCst), 5);
}

#[test]
fn an_unloaded_block_is_unknown_and_not_air() {
    let mut scene = Scene::new(stepped());
    scene.complete(&[viewer(0.0, 0.0, 40.0)]);
    assert_eq!(scene.world.block(BlockPos::new(0, -1, 0)), Some(STONE));
    assert_eq!(scene.world.block(BlockPos::new(900, -1, 0)), None);
    assert_eq!(
        scene.world.block(BlockPos::new(900, 0, 0)),
        Some(BlockId::AIR)
    );
}

#[test]
fn the_world_ends_at_the_coordinate_limit() {
    let mut scene = Scene::new(stepped());
    let limit = f64::from(COORDINATE_LIMIT);
    scene.complete(&[viewer(limit, -limit, 100.0)]);
    assert!(scene.screen.len() > 10);
    assert!(
        scene
            .resident()
            .iter()
            .all(|key| key.origin().is_within_limit())
    );
}

#[test]
fn an_absurd_distance_is_reduced_to_fit_the_cap() {
    let mut options = stepped();
    options.max_chunks_in_view = 200;
    let mut scene = Scene::new(options);
    scene.complete(&[viewer(0.0, 0.0, MAX_VIEW_DISTANCE)]);
    let reach = scene.world.stats().reach;
    assert!((100..=200).contains(&scene.screen.len()));
    assert_eq!(
        scene.drawn(),
        within(&[viewer(0.0, 0.0, MAX_VIEW_DISTANCE * reach)], 0.0)
    );
    scene.complete(&[viewer(0.0, 0.0, 50.0)]);
    assert_eq!(scene.world.stats().reach, 1.0);
}

#[test]
fn a_viewer_that_makes_no_sense_is_refused() {
    insta::assert_snapshot!(Viewer::new([0.0, f64::NAN, 0.0], 1.0).unwrap_err(), @"a viewer cannot be at [0.0, NaN, 0.0]: block coordinates run to ±1073741824");
    insta::assert_snapshot!(Viewer::new([0.0; 3], -1.0).unwrap_err(), @"a viewer's distance cannot be -1: it runs from 0 to 4194304 blocks");
}

#[test]
fn the_counts_are_of_the_last_update_whatever_has_been_waited_for_since() {
    let (mut scene, viewers) = (Scene::new(stepped()), [viewer(0.0, 0.0, 100.0)]);
    while !scene.world.stats().is_complete {
        scene.frame(&viewers, Budget::UNLIMITED, 10);
        scene.world.wait(Duration::from_secs(1));
        let stats = scene.world.stats();
        assert_eq!(stats.in_view - stats.missing, scene.screen.len());
    }
}
