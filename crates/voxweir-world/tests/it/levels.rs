//! Levels of detail, and the swap groups that change between them.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use proptest::prelude::*;
use voxweir_voxel::{BlockPos, ChunkKey, Face};
use voxweir_world::{Budget, Viewer};

use crate::fixture::*;

fn far_sighted(x: f64, z: f64, detail: f64) -> Viewer {
    viewer(x, z, 1500.0).with_detail_distance(detail).unwrap()
}

/// The drawn chunks that cover the top of the slab at a column.
fn covering(drawn: &BTreeSet<ChunkKey>, x: i32, z: i32) -> Vec<ChunkKey> {
    let finest = ChunkKey::containing(BlockPos::new(x, -1, z), 0);
    [finest]
        .into_iter()
        .chain(finest.ancestors())
        .filter(|key| drawn.contains(key))
        .collect()
}

fn columns(radius: i32) -> impl Iterator<Item = (i32, i32)> {
    let line = move || (-radius..radius).step_by(32);
    line().flat_map(move |x| line().map(move |z| (x, z)))
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_ground_is_drawn_exactly_once_in_every_frame(
        moves in prop::collection::vec(
            (-300.0..300.0, -300.0..300.0, 0.0..120.0, 1..30usize, 1..80usize, any::<bool>()),
            1..8,
        ),
    ) {
        let mut scene = Scene::new(stepped());
        let mut viewers = [far_sighted(0.0, 0.0, 64.0)];
        scene.complete(&viewers);
        for (x, z, detail, frames, jobs, is_hurried) in moves {
            viewers = [far_sighted(x, z, detail)];
            let budget = if is_hurried { Budget::new(Duration::ZERO, 1 << 20) } else { Budget::UNLIMITED };
            for _ in 0..frames {
                if !scene.frame(&viewers, budget, jobs).is_empty() {
                    let drawn = scene.drawn();
                    prop_assert!(columns(480).all(|(x, z)| covering(&drawn, x, z).len() == 1));
                    prop_assert!(drawn.iter().all(|key| key.ancestors().all(|a| !drawn.contains(&a))));
                }
            }
        }
        scene.complete(&viewers);
        let drawn = scene.drawn();
        prop_assert_eq!(scene.world.chunks_in_view().collect::<BTreeSet<_>>(), drawn.clone());
        for (key, mesh) in &scene.screen {
            for face in [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ] {
                let beside = key.neighbour(face);
                let meets = |other: &ChunkKey| other.bounds().intersection(beside.bounds()).is_some();
                let is_seam = !drawn.contains(&beside) && drawn.iter().any(meets);
                prop_assert!(mesh.seams.contains(face) || !is_seam, "{} lacks a seam", key);
                prop_assert!(!mesh.seams.contains(face) || !drawn.contains(&beside));
            }
        }
    }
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
