//! What a viewer looks at comes first, and where it looks changes nothing else.

use voxweir_voxel::ChunkKey;
use voxweir_world::{Budget, Gaze, Viewer};

use crate::fixture::*;

fn looking(along_x: f64) -> [Viewer; 1] {
    [viewer(16.0, 16.0, 400.0).with_gaze(Gaze::cone([along_x, 0.0, 0.0], 60.0))]
}

/// Runs until the far end of the x axis is drawn on one side, and says which: 1 or -1.
fn first_side_drawn(scene: &mut Scene, viewers: &[Viewer]) -> i32 {
    for _ in 0..100_000 {
        scene.frame(viewers, Budget::UNLIMITED, 1);
        let origins = scene.screen.keys().map(|key| key.origin());
        let far = origins.filter(|at| at.z == 0 && at.x.abs() == 352);
        let sides: Vec<_> = far.map(|at| at.x.signum()).collect();
        if let Some(&side) = sides.first() {
            let is_behind = |at: i32| at * side <= -224;
            assert!(!scene.screen.keys().any(|key| is_behind(key.origin().x)));
            return side;
        }
    }
    panic!("the view never got that far");
}

#[test]
fn the_far_end_of_the_picture_comes_before_what_is_half_as_far_behind() {
    let mut plain = Scene::new(stepped());
    plain.complete(&[viewer(16.0, 16.0, 400.0)]);
    for side in [1, -1] {
        let (mut scene, viewers) = (Scene::new(stepped()), looking(side.into()));
        assert_eq!(first_side_drawn(&mut scene, &viewers), side);
        scene.complete(&viewers);
        assert_eq!(scene.drawn(), plain.drawn());
    }
}

#[test]
fn stand_ins_in_the_picture_are_replaced_before_those_behind() {
    for side in [1, -1] {
        let viewer =
            viewer(16.0, 16.0, 1500.0).with_gaze(Gaze::cone([side.into(), 0.0, 0.0], 170.0));
        let viewers = [viewer.with_detail_distance(384.0).unwrap()];
        let mut scene = Scene::new(stepped());
        let is_refined = |scene: &Scene, x: i32| {
            let is_there = |key: &ChunkKey| (key.origin().x, key.origin().z) == (x, 0);
            (scene.screen.keys()).any(|key| key.level() <= 1 && is_there(key))
        };
        while !is_refined(&scene, 640 * side) {
            scene.frame(&viewers, Budget::UNLIMITED, 20);
        }
        assert!(!is_refined(&scene, -448 * side));
        scene.complete(&viewers);
        assert!(is_refined(&scene, -448 * side));
    }
}

#[test]
fn a_turn_reorders_the_work_that_is_left() {
    let mut scene = Scene::new(stepped());
    while scene.screen.len() < 10 {
        scene.frame(&looking(1.0), Budget::UNLIMITED, 1);
    }
    assert_eq!(first_side_drawn(&mut scene, &looking(-1.0)), -1);
}

#[test]
fn a_turn_in_a_complete_view_gives_the_other_threads_nothing_to_do() {
    let mut scene = Scene::new(stepped());
    scene.complete(&looking(1.0));
    scene.run_down(&looking(1.0));
    for along_x in [-1.0, 1.0, -1.0] {
        scene.frame(&looking(along_x), Budget::UNLIMITED, 0);
        assert!(scene.world.stats().is_complete && !scene.world.step());
    }
}
