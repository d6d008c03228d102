//! Colliders, against the blocks themselves.

use bevy::math::dvec3;
use bevy::prelude::*;
use voxweir_bevy::prelude::*;
use voxweir_bevy::{OriginAnchor, StaysPut};

use crate::fixture::{Drive, empty, plain, server};

fn colliders(app: &mut App) -> Vec<(VoxelCollider, GlobalTransform)> {
    let mut all = app
        .world_mut()
        .query::<(&VoxelCollider, &GlobalTransform)>();
    all.iter(app.world())
        .map(|(collider, transform)| (collider.clone(), *transform))
        .collect()
}

fn is_solid(app: &mut App, point: Vec3) -> bool {
    colliders(app).iter().any(|(collider, transform)| {
        let local = transform.affine().inverse().transform_point3(point);
        collider
            .cuboids()
            .any(|(centre, cuboid)| (local - centre).abs().cmplt(cuboid.half_size).all())
    })
}

fn wait_for(app: &mut App, body: Entity) {
    app.update_until(|world| world.get::<CollidersReady>(body).is_some());
}

#[test]
fn colliders_fill_the_solid_blocks_and_change_in_the_frame_of_an_edit() {
    let mut app = server();
    let world = app.spawn((
        plain(),
        Transform::from_xyz(0.0, 2.0, 0.0).with_scale(Vec3::splat(0.5)),
    ));
    let body = app.spawn(ColliderRange(8.0));
    wait_for(&mut app, body);
    let ground = app.voxel_world(world).block_named("ground").unwrap();

    for step in 0..40 {
        let at = ivec3(step * 7 % 5 - 2, step % 3 - 2, step * 3 % 4 - 2);
        let block = if step % 4 < 2 { BlockId::AIR } else { ground };
        app.voxel_world(world).set_block(at, block).unwrap();
        app.update();
        for offset in [IVec3::ZERO, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z] {
            let expected = app.voxel_world(world).block(at + offset) == Some(ground);
            let point = ((at + offset).as_vec3() + 0.5) * 0.5 + vec3(0.0, 2.0, 0.0);
            assert_eq!(
                is_solid(&mut app, point),
                expected,
                "step {step}, at {}",
                at + offset
            );
        }
    }
}

#[test]
fn a_fence_joins_a_block_that_is_put_in_the_next_chunk() {
    let mut app = server();
    let mut world = empty();
    let [fence, stone] = ["fence", "stone"].map(|name| world.block_named(name).unwrap());
    world.set_block(ivec3(31, 5, 5), fence).unwrap();
    let world = app.spawn(world);
    let body = app.spawn((ColliderRange(4.0), Transform::from_xyz(31.0, 5.0, 5.0)));
    wait_for(&mut app, body);
    app.settle();
    let rail = vec3(31.9, 5.6, 5.5);
    assert!(is_solid(&mut app, vec3(31.5, 5.6, 5.5)) && !is_solid(&mut app, rail));
    app.voxel_world(world)
        .set_block(ivec3(32, 5, 5), stone)
        .unwrap();
    app.update();
    assert!(is_solid(&mut app, rail));
}

#[test]
fn colliders_follow_a_body_across_the_world_and_go_with_the_world() {
    let mut app = server();
    let world = app.spawn(plain());
    let body = app.spawn((
        ColliderRange(4.0),
        OriginAnchor,
        Transform::from_xyz(16.0, 1.0, 16.0),
    ));
    wait_for(&mut app, body);
    assert_eq!(colliders(&mut app).len(), 1);

    app.put(body, ExactPosition::new(dvec3(32e6 + 16.0, 1.0, 16.0)));
    app.update();
    assert!(app.world().get::<CollidersReady>(body).is_none());
    wait_for(&mut app, body);
    let feet = app.world().get::<Transform>(body).unwrap().translation - Vec3::Y;
    assert!(
        is_solid(&mut app, feet - Vec3::Y * 0.01) && !is_solid(&mut app, feet + Vec3::Y * 0.01)
    );
    assert_eq!(colliders(&mut app).len(), 1);

    *app.voxel_world(world) = empty();
    app.update();
    assert_eq!(colliders(&mut app).len(), 0);
    app.put(world, plain());
    app.update_until(|world| world.query::<&VoxelCollider>().iter(world).len() == 1);
    app.world_mut().despawn(world);
    assert_eq!(colliders(&mut app).len(), 0);
}

#[test]
fn a_body_with_a_bad_range_is_never_ready() {
    let mut app = server();
    app.spawn(plain());
    let [good, bad] = [4.0, 300.0].map(|range| app.spawn(ColliderRange(range)));
    wait_for(&mut app, good);
    assert!(app.world().get::<CollidersReady>(bad).is_none());
}

#[test]
fn a_world_that_stays_put_keeps_its_colliders_when_the_origin_moves() {
    let mut app = server();
    app.spawn((plain(), StaysPut));
    let body = app.spawn((ColliderRange(4.0), StaysPut));
    wait_for(&mut app, body);
    app.spawn((OriginAnchor, Transform::from_xyz(5000.0, 0.0, 0.0)));
    app.update();
    assert!(is_solid(&mut app, vec3(0.5, -0.5, 0.5)));
}
