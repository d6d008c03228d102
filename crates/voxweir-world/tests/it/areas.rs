//! Loading without meshing, as a server does.

use voxweir_voxel::{BlockBox, BlockPos};
use voxweir_world::{Budget, Notice};

use crate::fixture::*;

#[test]
fn a_viewer_without_meshes_loads_what_it_sees_and_no_more() {
    let (mut drawing, mut server) = (Scene::new(stepped()), Scene::new(stepped()));
    drawing.complete(&[viewer(7.0, 7.0, 100.0)]);
    let unmeshed = viewer(7.0, 7.0, 100.0)
        .with_detail_distance(1.0)
        .unwrap()
        .without_meshes();
    server.complete(&[unmeshed]);
    assert_eq!(
        (server.resident(), server.world.stats().meshed),
        (drawing.drawn(), 0)
    );

    server.complete(&[unmeshed, viewer(16.0, 16.0, 12.0)]);
    assert_eq!(
        (server.resident(), server.screen.len()),
        (drawing.drawn(), 1)
    );
    server.complete(&[]);
    assert_eq!(server.world.stats().resident, 0);
}

#[test]
fn an_area_is_announced_once_with_its_edits_applied_and_kept_until_released() {
    let mut scene = Scene::new(stepped());
    let (near, far) = (BlockPos::new(-40, -40, 0), BlockPos::new(40, 5, 0));
    scene.world.set_block(far, BRICK).unwrap();
    let [first, second] =
        [(); 2].map(|()| scene.world.load_area(BlockBox::new(near, far)).unwrap());
    while !scene.world.is_area_ready(first) {
        assert_eq!(scene.world.pop_notice(), None);
        scene.frame(&[], Budget::UNLIMITED, 1);
    }
    assert_eq!(scene.world.block(far), Some(BRICK));
    scene.world.release_area(second);
    scene.world.flush().unwrap();
    scene.complete(&[]);
    assert_eq!(
        [scene.world.pop_notice(), scene.world.pop_notice()],
        [Some(Notice::AreaReady(first)), None]
    );
    assert_eq!(scene.world.block(BlockPos::new(-40, -1, 0)), Some(STONE));
    scene.world.release_area(first);
    assert_eq!(scene.world.stats().resident, 0);
    insta::assert_snapshot!(scene.world.load_area(BlockBox::LIMIT).unwrap_err(), @"the area spans more than 68921 chunks of 32³ blocks; load it in parts");
}

#[test]
fn a_server_that_edits_in_every_tick_is_complete_in_every_tick() {
    let (mut scene, viewers) = (
        Scene::new(stepped()),
        [viewer(0.0, 0.0, 200.0).without_meshes()],
    );
    scene.complete(&viewers);
    for x in -20..20 {
        scene
            .world
            .set_block(BlockPos::new(8 * x, -1, 0), BRICK)
            .unwrap();
        scene.frame(&viewers, Budget::UNLIMITED, usize::MAX);
        assert!(scene.world.stats().is_complete);
    }
}
