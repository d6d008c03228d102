//! Solid ground that nobody can see.

use std::sync::atomic::Ordering::SeqCst;

use voxweir_mesh::MeshChange;
use voxweir_voxel::{BlockId, BlockPos, ChunkKey, Face};
use voxweir_world::{Budget, ChunkStage, Viewer};

use crate::fixture::*;

const DEEP: BlockPos = BlockPos::new(100, -150, 5);

fn deep_scene() -> Scene {
    let scene = Scene::new(stepped());
    scene.probe.is_deep.store(true, SeqCst);
    scene
}

#[test]
fn buried_chunks_are_not_drawn_and_only_those_beside_the_view_are_loaded() {
    let mut scene = deep_scene();
    scene.complete(&[viewer(0.0, 0.0, 300.0)]);
    let lowest =
        |keys: std::collections::BTreeSet<ChunkKey>| keys.iter().map(|key| key.coords()[1]).min();
    assert_eq!(
        (lowest(scene.drawn()), lowest(scene.resident())),
        (Some(-2), Some(-3))
    );
    assert_eq!(scene.world.stage_at(DEEP).1, ChunkStage::Buried);
    assert_eq!(scene.world.block(DEEP), None);
}

#[test]
fn viewers_in_the_rock_and_those_without_meshes_still_know_its_blocks() {
    let inside = Viewer::new([100.0, -140.0, 0.0], 300.0).unwrap();
    for viewer in [inside, viewer(0.0, 0.0, 300.0).without_meshes()] {
        let mut scene = deep_scene();
        scene.complete(&[viewer]);
        assert_eq!(scene.world.block(DEEP), Some(STONE));
    }
}

#[test]
fn a_hollow_in_buried_rock_is_drawn_with_its_walls_also_after_a_restart() {
    let mut scene = deep_scene();
    let viewers = [viewer(0.0, 0.0, 300.0)];
    scene.complete(&viewers);
    scene.world.set_block(DEEP, BlockId::AIR).unwrap();
    scene.world.flush().unwrap();
    let restarted = Scene::with_probe(stepped(), scene.probe.clone());

    let hollow = ChunkKey::containing(DEEP, 0);
    for mut scene in [scene, restarted] {
        scene.complete(&viewers);
        let around = Face::ALL.map(|face| hollow.neighbour(face));
        assert!(
            around
                .iter()
                .chain([&hollow])
                .all(|key| scene.screen.contains_key(key))
        );
        assert!(!scene.screen.contains_key(&hollow.offset([0, -2, 0])));
    }
}

#[test]
fn an_edit_shows_with_the_rock_that_it_uncovers_though_nothing_beyond_can_load() {
    let (mut scene, viewers) = (deep_scene(), [viewer(0.0, 0.0, 300.0)]);
    scene.complete(&viewers);
    let top = ChunkKey::new(0, [5, -1, 0]);
    let beneath = top.neighbour(Face::NegY);
    assert!(!scene.screen.contains_key(&beneath));

    // One job a frame, so that the edit's meshes would come long before the chunks beyond.
    scene
        .world
        .set_block(top.origin().offset([16, 0, 16]), BlockId::AIR)
        .unwrap();
    let mut groups = (0..20).flat_map(|_| scene.frame(&viewers, Budget::UNLIMITED, 1));
    let first = groups.next().unwrap();
    assert!(first.is_urgent());
    assert_eq!(
        Vec::from_iter(first.iter().map(MeshChange::key)),
        [beneath, top]
    );
    assert_eq!(scene.world.chunk(beneath.offset([1, -1, 1])), None);
    let dug = first.iter().next().unwrap().mesh().unwrap().blocks.iter();
    assert_eq!(dug.filter(|block| block.is_air()).count(), 1);
}
