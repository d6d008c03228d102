//! Levels of detail, and the swap groups that change between them.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use proptest::prelude::*;
use voxweir_mesh::MeshChange;
use voxweir_voxel::{BlockPos, ChunkKey, Face};
use voxweir_world::{Budget, Viewer};

use crate::fixture::*;
use crate::screen::*;

fn far_sighted(x: f64, z: f64, detail: f64) -> Viewer {
    viewer(x, z, 1500.0).with_detail_distance(detail).unwrap()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_ground_is_drawn_exactly_once_with_no_crack_in_every_frame(
        moves in prop::collection::vec(
            (
                [-300.0..300.0, 0.0..200.0, -300.0..300.0],
                (0.0..160.0, 0.1..=1.0),
                (1..20usize, 1..200usize, any::<bool>()),
            ),
            1..8,
        ),
    ) {
        let (mut scene, mut screen) = (Scene::new(stepped()), Screen::default());
        let mut viewers = [far_sighted(0.0, 0.0, 64.0)];
        screen.apply(scene.complete(&viewers));
        for (position, (detail, far_detail), (frames, jobs, is_hurried)) in moves {
            let viewer = Viewer::new(position, 1500.0)?.with_detail_distance(detail)?;
            viewers = [viewer.with_far_detail(far_detail)?];
            let budget = if is_hurried { Budget::new(Duration::ZERO, 1 << 20) } else { Budget::UNLIMITED };
            for frame in 0..frames {
                let block = [BRICK, STONE][frame % 2];
                scene.world.set_block(BlockPos::new(64, -1, 32 * (frame % 4) as i32), block)?;
                let groups = scene.frame(&viewers, budget, jobs);
                prop_assert!(groups.is_empty() || is_covered_once(&scene.drawn(), 0, 480));
                screen.apply(groups);
            }
        }
        screen.apply(scene.complete(&viewers));
        let drawn = scene.drawn();
        prop_assert_eq!(scene.world.chunks_in_view().collect::<BTreeSet<_>>(), drawn.clone());
        for (key, seams) in &screen.0 {
            let is_needless = |face: &Face| seams.contains(*face) && drawn.contains(&key.neighbour(*face));
            prop_assert!(!Face::ALL.iter().any(is_needless), "{} has a needless wall", key);
        }
    }
}

#[test]
fn coarse_ground_covers_the_view_long_before_the_rest_is_ready() {
    let (mut scene, mut screen) = (Scene::new(stepped()), Screen::default());
    for x in [0, 100_000] {
        let viewers = [far_sighted(x.into(), 0.0, 256.0)];
        let (mut frames, mut first_covered) = (0, None);
        while frames == 0 || !scene.world.stats().is_complete {
            screen.apply(scene.frame(&viewers, Budget::UNLIMITED, 50));
            frames += 1;
            if is_covered_once(&scene.drawn(), x, 1000) {
                first_covered.get_or_insert(frames);
            } else {
                assert_eq!(first_covered, None, "the ground was uncovered again");
            }
        }
        assert!(
            4 * first_covered.unwrap() < frames,
            "{first_covered:?} of {frames}"
        );
    }
}

#[test]
fn a_flight_that_outruns_the_workers_loses_detail_and_not_ground() {
    let (mut scene, mut screen) = (Scene::new(stepped()), Screen::default());
    let at = |x: i32| {
        [viewer(x.into(), 0.0, 3000.0)
            .with_detail_distance(200.0)
            .unwrap()]
    };
    screen.apply(scene.complete(&at(0)));
    let at_rest = scene.world.stats();
    for frame in 1..200 {
        screen.apply(scene.frame(&at(40 * frame), Budget::UNLIMITED, 40));
        let stats = scene.world.stats();
        assert!(
            is_covered_once(&scene.drawn(), 40 * frame, 1200),
            "a hole in frame {frame}"
        );
        assert!(stats.resident < 2 * at_rest.resident, "{stats:?}");
        assert!(
            frame < 20 || stats.missing > 100,
            "the flight was meant to outrun the workers"
        );
    }
}

#[test]
fn a_flight_that_changes_every_plan_before_it_is_done_still_reaches_full_detail() {
    let (mut scene, mut screen) = (Scene::new(stepped()), Screen::default());
    let mut in_full_detail = 0;
    for frame in 0..150 {
        let x = 12 * frame;
        // A change of distance asks for a plan at once.
        let viewer = far_sighted(x.into(), 0.0, f64::from(256 + frame % 2));
        screen.apply(scene.frame(&[viewer], Budget::UNLIMITED, 600));
        let beneath = ChunkKey::containing(BlockPos::new(x, -1, 0), 0);
        in_full_detail += usize::from(frame >= 50 && scene.screen.contains_key(&beneath));
    }
    assert!(in_full_detail > 80, "in {in_full_detail} of 100 frames");
}

#[test]
fn an_update_with_time_to_spare_makes_a_ready_swap_though_the_last_had_none() {
    let mut scene = Scene::new(stepped());
    scene.complete(&[far_sighted(0.0, 0.0, 64.0)]);
    let viewers = [far_sighted(300.0, 0.0, 64.0)];
    let mut swaps_in = |budget, jobs| {
        let groups = scene.frame(&viewers, budget, jobs);
        groups.iter().any(|group| {
            let is_removal = |change: &MeshChange<_>| matches!(change, MeshChange::Remove { .. });
            group.iter().any(is_removal) && !group.iter().all(is_removal)
        })
    };
    let mut swaps = 0;
    for _ in 0..100 {
        swaps_in(Budget::new(Duration::ZERO, 1 << 20), 100);
        let [first, second] = [(); 2].map(|()| swaps_in(Budget::UNLIMITED, 0));
        assert!(first || !second, "a swap was left for the next update");
        swaps += usize::from(first);
        swaps_in(Budget::UNLIMITED, 100);
    }
    assert!(swaps > 0);
}

#[test]
fn less_far_detail_takes_fewer_chunks_and_keeps_both_distances() {
    let drawn = [1.0, 0.25].map(|share| {
        let mut scene = Scene::new(stepped());
        scene.complete(&[far_sighted(0.0, 0.0, 128.0).with_far_detail(share).unwrap()]);
        assert!(is_covered_once(&scene.drawn(), 0, 1000));
        assert!(columns(64).all(|(x, z)| covering(&scene.drawn(), x, z)[0].level() == 0));
        scene.screen.len()
    });
    assert!(4 * drawn[1] < 3 * drawn[0], "{drawn:?}");
    let refusal = far_sighted(0.0, 0.0, 128.0)
        .with_far_detail(0.0)
        .unwrap_err();
    insta::assert_snapshot!(refusal, @"a viewer's far detail cannot be 0: it is a share, above 0 and at most 1");
}

#[test]
fn voxels_double_in_width_as_the_distance_doubles() {
    let mut scene = Scene::new(stepped());
    let viewer = far_sighted(7.0, -9.0, 70.0);
    scene.complete(&[viewer]);
    for key in scene.drawn() {
        let distance = |key: ChunkKey| key.distance_squared(viewer.position()).sqrt();
        assert!(
            key.level() == 0 || distance(key) > 35.0 * f64::from(key.voxel_width()),
            "{key} is too coarse"
        );
        assert!(
            distance(key.parent().unwrap()) <= 70.0 * f64::from(key.voxel_width()),
            "{key} is too fine"
        );
    }
    assert_eq!(scene.drawn().iter().map(|key| key.level()).max(), Some(5));
}

#[test]
fn an_update_leaves_it_to_the_workers_to_ask_the_generator_where_the_air_is() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(0.0, 0.0, 300.0).with_detail_distance(40.0).unwrap()];
    while !scene.world.stats().is_complete {
        scene.probe.air_questions.store(0, SeqCst);
        scene.frame(&viewers, Budget::UNLIMITED, 0);
        assert_eq!(scene.probe.air_questions.load(SeqCst), 0);
        while scene.world.step() {}
    }
    assert!(scene.screen.len() > 20);
}
