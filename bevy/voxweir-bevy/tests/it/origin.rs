//! The floating origin.

use bevy::math::{DVec3, dvec3};
use bevy::prelude::*;
use voxweir_bevy::prelude::*;
use voxweir_bevy::{OriginAnchor, OriginMoved, StaysPut};

use crate::fixture::{Drive, plain, server};

fn in_scene(app: &App, entity: Entity) -> Vec3 {
    app.world()
        .get::<GlobalTransform>(entity)
        .unwrap()
        .translation()
}

fn absolute(app: &App, entity: Entity) -> DVec3 {
    app.world()
        .resource::<FloatingOrigin>()
        .to_absolute(in_scene(app, entity))
}

#[test]
fn the_origin_follows_a_camera_on_a_player_and_nothing_moves_in_absolute_space() {
    let mut app = server();
    let player = app.spawn(Transform::default());
    let camera = app.spawn((
        Camera::default(),
        VoxelViewer::new(0.0, 0.0),
        Transform::from_xyz(0.0, 1.5, 0.0),
        ChildOf(player),
    ));
    let tree = app.spawn(Transform::from_xyz(7.25, 0.0, -3.0));
    let overlay = app.spawn((Transform::from_xyz(1.0, 2.0, 3.0), StaysPut));

    let mut moved = DVec3::ZERO;
    for step in 1..=40 {
        app.world_mut()
            .get_mut::<Transform>(player)
            .unwrap()
            .translation
            .x += 300.25;
        app.update();
        moved += app
            .take::<OriginMoved>()
            .iter()
            .map(|it| it.by)
            .sum::<DVec3>();
        assert!(in_scene(&app, camera).x.abs() <= 1024.0);
        assert_eq!(
            absolute(&app, camera),
            dvec3(300.25 * f64::from(step), 1.5, 0.0)
        );
        assert_eq!(absolute(&app, tree), dvec3(7.25, 0.0, -3.0));
        assert_eq!(in_scene(&app, overlay), vec3(1.0, 2.0, 3.0));
    }
    assert_eq!(
        moved,
        app.world()
            .resource::<FloatingOrigin>()
            .to_absolute(Vec3::ZERO)
    );
    assert!(moved.x > 10_000.0);
}

#[test]
fn blocks_and_exact_positions_survive_a_trip_of_a_billion_blocks() {
    let mut app = server();
    let world = app.spawn((plain(), Transform::from_xyz(0.25, 0.0, 0.0)));
    let sign = app.spawn((
        ExactPosition::default(),
        Transform::from_xyz(1.125, 2.0, 3.0),
    ));
    let far = dvec3(1_000_000_007.5, 3.0, -999_999_999.5);
    let player = app.spawn((
        OriginAnchor,
        VoxelViewer::new(32.0, 32.0),
        ExactPosition::new(far),
    ));
    app.settle();
    assert_eq!(absolute(&app, player), far);

    let ray = Ray3d::new(in_scene(&app, player), Dir3::NEG_Y);
    let hit = app
        .voxels(move |voxels| voxels.cast_ray(ray, 10.0))
        .unwrap();
    assert_eq!(
        (hit.position, hit.distance),
        (ivec3(1_000_000_007, -1, -1_000_000_000), 3.0)
    );
    let centre = app.voxels(move |voxels| voxels.placement(world).unwrap().centre_of(hit.position));
    assert_eq!(centre - ray.origin, vec3(0.25, -3.5, 0.0));

    app.put(player, ExactPosition::new(DVec3::ZERO));
    app.update();
    assert_eq!(absolute(&app, sign), dvec3(1.125, 2.0, 3.0));
    assert_eq!(absolute(&app, world), dvec3(0.25, 0.0, 0.0));
}

#[test]
fn it_can_be_kept_still() {
    let mut app = server();
    app.world_mut()
        .resource_mut::<FloatingOrigin>()
        .max_distance = f32::INFINITY;
    let player = app.spawn((OriginAnchor, Transform::from_xyz(1e6, 0.0, 0.0)));
    app.update();
    assert_eq!(in_scene(&app, player).x, 1e6);
}

#[test]
fn it_moves_only_along_the_axis_that_strayed_and_never_chases_what_stays_put() {
    let mut app = server();
    let mount = app.spawn((StaysPut, Transform::from_xyz(0.0, 0.0, 9000.0)));
    app.spawn((OriginAnchor, ChildOf(mount)));
    app.spawn((OriginAnchor, Transform::from_xyz(2048.0, 900.0, 0.0)));
    app.update();
    app.update();
    assert_eq!(
        app.world()
            .resource::<FloatingOrigin>()
            .to_absolute(Vec3::ZERO),
        dvec3(2048.0, 0.0, 0.0)
    );
}
