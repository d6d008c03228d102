//! Why a chunk is not on screen yet.

use voxweir_voxel::{BlockPos, ChunkKey};
use voxweir_world::{Budget, ChunkStage};

use crate::fixture::*;

#[test]
fn a_chunk_passes_through_every_stage_in_order() {
    let mut scene = Scene::new(stepped());
    let (viewers, at) = ([viewer(16.0, 16.0, 12.0)], BlockPos::new(16, -1, 16));
    let mut stages = vec![scene.world.stage_at(at).1.to_string()];
    for _ in 0..60 {
        scene.frame(&viewers, Budget::UNLIMITED, 1);
        let stage = match scene.world.stage_at(at).1 {
            ChunkStage::AwaitingNeighbour(key) => {
                assert!(scene.world.chunk(key).is_none());
                "a neighbour".to_owned()
            }
            stage => stage.to_string(),
        };
        stages.push(stage);
    }
    stages.dedup();
    insta::assert_snapshot!(stages.join("\n"), @r"
    is not in view
    is being generated
    a neighbour
    is being meshed
    is meshed, and waiting for the rest of its level
    has been handed out to be drawn
    ");
    assert_eq!(scene.world.stage(ChunkKey::new(0, [0; 3])), ChunkStage::Air);
}

#[test]
fn a_block_far_away_is_answered_for_at_the_level_that_holds_it() {
    let mut scene = Scene::new(stepped());
    scene.complete(&[viewer(0.0, 0.0, 1500.0).with_detail_distance(64.0).unwrap()]);
    let (key, stage) = scene.world.stage_at(BlockPos::new(1000, -1, 0));
    assert_eq!((key.level(), stage), (4, ChunkStage::Drawn));
    assert!(scene.screen.contains_key(&key) && scene.world.copy_of_chunk(key).is_some());
}
