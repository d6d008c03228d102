//! Bevy's lights, shadows and fog, with the world's own light.

use bevy::camera::Hdr;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use voxweir_bevy::prelude::*;

use crate::fixture::{Drive, WHITE, fill, plain};
use crate::studio::{Studio, hue};

fn white() -> Color {
    Color::srgb_u8(WHITE[0], WHITE[1], WHITE[2])
}

#[test]
fn blocks_are_lit_and_fogged_as_a_standard_material_is() {
    let mut studio = Studio::new();
    studio.spawn(plain());
    studio.cuboid(vec3(8.0, 0.0, 0.0), vec3(10.0, 0.01, 40.0), white());
    studio.sun(vec3(0.0, -1.0, -0.5), false);
    let lamp = PointLight {
        color: Color::srgb(0.0, 1.0, 0.0),
        intensity: 300_000.0,
        ..default()
    };
    studio.spawn((lamp, Transform::from_xyz(0.0, 3.0, 0.0)));
    let camera = studio.camera(vec3(0.0, 20.0, 20.0), Vec3::ZERO);
    let fog = DistanceFog {
        color: Color::srgb(1.0, 0.0, 0.0),
        falloff: FogFalloff::Linear {
            start: 10.0,
            end: 45.0,
        },
        ..default()
    };

    let compare = |studio: &mut Studio, name| {
        let picture = studio.picture(name);
        let [near, far] = [0.0, -15.0]
            .map(|z| [-5.0, 5.0].map(|x| picture.at(studio.pixel_of(camera, vec3(x, 0.0, z)))));
        for [block, entity] in [near, far] {
            assert!(
                (0..3).all(|it| block[it].abs_diff(entity[it]) <= 4),
                "{name}: {block:?} and {entity:?}"
            );
        }
        [near[0], far[0]]
    };
    let [near, far] = compare(&mut studio, "lit");
    assert!(near[1] > far[1] + 5 && far[0] > 120, "{near:?} and {far:?}");
    studio.put(camera, (fog, Hdr, Msaa::Sample4));
    assert_eq!(hue(compare(&mut studio, "fog")[1]), Some(0));
}

#[test]
fn blocks_and_entities_shadow_each_other() {
    let mut studio = Studio::new();
    let mut world = plain();
    let ground = world.block_named("ground").unwrap();
    fill(&mut world, ivec3(-6, 0, -8), ivec3(-6, 5, -3), ground);
    let world = studio.spawn(world);
    studio.cuboid(vec3(-2.0, 0.1, -5.0), vec3(3.0, 0.2, 3.0), white());
    studio.cuboid(vec3(-5.5, 3.0, 5.0), vec3(1.0, 6.0, 6.0), white());
    let sun = studio.sun(vec3(1.0, -1.0, 0.0), true);
    let camera = studio.camera(vec3(8.0, 22.0, 0.0), Vec3::ZERO);
    let shaded = |studio: &mut Studio, name| {
        let picture = studio.picture(name);
        let points = [
            vec3(-2.0, 0.2, -5.0),
            vec3(-2.0, 0.0, 5.0),
            vec3(-2.0, 0.0, 0.0),
        ];
        let [on_entity, on_block, open] =
            points.map(|it| picture.at(studio.pixel_of(camera, it))[0]);
        [on_entity, on_block].map(|it| it < open / 3 * 2)
    };
    assert_eq!(shaded(&mut studio, "shadows"), [true, true]);

    studio.world_mut().despawn(sun);
    let lamp = PointLight {
        intensity: 8e6,
        range: 40.0,
        shadow_maps_enabled: true,
        ..default()
    };
    studio.spawn((lamp, Transform::from_xyz(-12.0, 9.0, 0.0)));
    assert_eq!(shaded(&mut studio, "shadows-of-a-lamp"), [true, true]);
    studio.put(world, NotShadowCaster);
    assert_eq!(shaded(&mut studio, "shadows-of-entities"), [false, true]);
}

#[test]
fn the_sun_stays_out_of_a_cave_and_lamps_of_both_kinds_light_it() {
    let mut studio = Studio::new();
    let mut world = plain();
    fill(
        &mut world,
        ivec3(-8, -12, -8),
        ivec3(7, -6, 7),
        BlockId::AIR,
    );
    let mut black = VoxelDrawing::default();
    black.ambient_in_the_dark = 0.0;
    let world = studio.spawn(world);
    studio.sun(vec3(0.2, -1.0, 0.1), false);
    let camera = studio.camera(vec3(0.0, -6.0, 7.0), vec3(0.0, -12.0, -2.0));
    let floor = |studio: &mut Studio, name| {
        let picture = studio.picture(name);
        [-2.5, 4.5].map(|x| picture.at(studio.pixel_of(camera, vec3(x, -12.0, -2.5))))
    };
    assert!(
        floor(&mut studio, "cave")
            .as_flattened()
            .iter()
            .all(|it| (20..60).contains(it))
    );
    studio.put(world, black);
    assert_eq!(floor(&mut studio, "cave-black"), [[0; 3]; 2]);

    let mut edited = studio.voxel_world(world);
    let lamp = edited
        .register_block(Block::opaque("red lamp", [255, 0, 0]).with_emission([15, 0, 0]))
        .unwrap();
    edited.set_block(ivec3(-5, -12, -3), lamp).unwrap();
    let [near, far] = floor(&mut studio, "cave-lamp");
    assert!(
        hue(near) == Some(0) && near[0] > far[0] + 60 && far[0] > 10,
        "{near:?} and {far:?}"
    );

    let bulb = PointLight {
        color: Color::srgb(0.0, 0.0, 1.0),
        intensity: 200_000.0,
        ..default()
    };
    studio.spawn((bulb, Transform::from_xyz(4.5, -10.0, -2.5)));
    assert_eq!(hue(floor(&mut studio, "cave-bulb")[1]), Some(2));
}
