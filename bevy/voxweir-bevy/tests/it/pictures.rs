//! What is drawn where.

use bevy::camera::ScalingMode;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::oit::OrderIndependentTransparencySettings;
use bevy::core_pipeline::prepass::{
    DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass,
};
use bevy::math::dvec3;
use bevy::pbr::ScreenSpaceAmbientOcclusion;
use bevy::prelude::*;
use voxweir_bevy::materials::{Material, MaterialSet, Materials, Texture};
use voxweir_bevy::prelude::*;
use voxweir_bevy::voxel::{Face, Shape};

use crate::fixture::{Drive, colour, empty, fill, plain};
use crate::studio::{Picture, SKY, Studio, hue};

const HUES: [[u8; 3]; 3] = [[220, 0, 0], [0, 220, 0], [0, 0, 220]];

fn evenly_lit() -> Studio {
    let mut studio = Studio::new();
    studio.insert_resource(GlobalAmbientLight {
        brightness: 1000.0,
        ..default()
    });
    studio
}

/// Boxes and slabs of three hues, in eight chunks around a corner.
fn clutter(corner: IVec3) -> VoxelWorld {
    let mut world = empty();
    let cubes = HUES.map(|it| colour(&mut world, it));
    let slab = world
        .register_block(Block::opaque("low", HUES[1]).with_shape(Shape::slab(Face::NegY)))
        .unwrap();
    for step in 0..60 {
        let at = corner + ivec3(step * 37 % 23, step * 11 % 13, step * 17 % 19) - ivec3(12, 7, 10);
        let block = if step % 5 == 0 {
            slab
        } else {
            cubes[step as usize % 3]
        };
        fill(
            &mut world,
            at,
            at + ivec3(step % 4, step % 2, step % 3),
            block,
        );
    }
    world
}

fn assert_rays_agree(studio: &mut Studio, camera: Entity, picture: &Picture) {
    let (camera, transform) = studio
        .world()
        .entity(camera)
        .components::<(&Camera, &GlobalTransform)>();
    let size = picture.0.size();
    let pixels = (0..size.x * size.y).map(|index| uvec2(index % size.x, index / size.x));
    let rays: Vec<_> = pixels
        .map(|it| {
            camera
                .viewport_to_world(transform, it.as_vec2() + 0.5)
                .unwrap()
        })
        .collect();
    let hues = studio.voxels(move |voxels| {
        let hue_along = |&ray| {
            let hit = voxels.cast_ray(ray, 150.0)?;
            let [r, g, b, _] = voxels
                .get(hit.world)
                .unwrap()
                .blocks()
                .get(hit.block)
                .unwrap()
                .colour();
            hue([r, g, b])
        };
        rays.iter().map(hue_along).collect::<Vec<_>>()
    });
    assert!(hues.iter().flatten().count() > hues.len() / 10);
    let wrong = hues
        .iter()
        .zip(picture.pixels())
        .filter(|&(&it, &[r, g, b, _])| it != hue([r, g, b]))
        .count();
    // A pixel's centre can lie on an edge.
    assert!(wrong < 50, "{wrong} pixels differ from their rays");
}

#[test]
fn every_pixel_shows_the_block_that_its_ray_meets() {
    let mut studio = evenly_lit();
    let world = studio.spawn(clutter(IVec3::ZERO));
    let camera = studio.camera(vec3(21.3, 14.1, 17.7), Vec3::ZERO);
    let mut check = |name, change: &dyn Fn(&mut Studio)| {
        change(&mut studio);
        let picture = studio.picture(name);
        assert_rays_agree(&mut studio, camera, &picture);
    };
    check("rays", &|_| ());
    let eye = Transform::from_xyz(-19.2, -13.4, -20.6).looking_at(Vec3::ZERO, Vec3::Y);
    check("rays-from-below", &|it| it.put(camera, eye));
    let turned = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_euler(
        EulerRot::YXZ,
        0.7,
        0.3,
        0.1,
    ));
    check("rays-turned", &|it| {
        it.put(world, turned.with_scale(vec3(0.7, 1.2, 0.9)))
    });
    check("rays-mirrored", &|it| {
        it.put(world, turned.with_scale(vec3(-1.0, 1.0, 1.0)))
    });
    check("rays-prepass", &|it| {
        it.put(camera, (DepthPrepass, NormalPrepass, MotionVectorPrepass))
    });
    check("rays-deferred", &|it| {
        it.put(
            camera,
            (DeferredPrepass, ScreenSpaceAmbientOcclusion::default()),
        )
    });
    let flat = OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical {
            viewport_height: 26.0,
        },
        ..OrthographicProjection::default_3d()
    };
    check("rays-orthographic", &|it| {
        it.put(camera, Projection::from(flat.clone()))
    });
    check("rays-two-worlds", &|it| {
        _ = it.spawn(clutter(ivec3(5, 0, 3)))
    });
    check("rays-replaced", &|it| {
        it.put(world, clutter(ivec3(-4, 2, 0)))
    });
}

#[test]
fn the_picture_is_the_same_a_billion_blocks_away() {
    let pictures = [0, 1_000_000_000].map(|far| {
        let mut studio = evenly_lit();
        studio.sun(vec3(-0.3, -1.0, -0.6), true);
        studio.spawn(clutter(ivec3(far, 0, -far)));
        let camera = studio.camera(vec3(21.25, 14.125, 17.75), Vec3::ZERO);
        studio.put(
            camera,
            ExactPosition::new(dvec3(
                21.25 + f64::from(far),
                14.125,
                17.75 - f64::from(far),
            )),
        );
        studio.picture(&format!("far-{far}"))
    });
    assert!(pictures[0].share(|it| it != SKY) > 0.1);
    assert_eq!(pictures[0].differences(&pictures[1]), 0);
}

#[test]
fn blocks_and_entities_hide_each_other_and_worlds_obey_visibility_and_layers() {
    let mut studio = evenly_lit();
    let mut wall = empty();
    let red = colour(&mut wall, HUES[0]);
    fill(&mut wall, ivec3(-4, -4, 0), ivec3(3, 3, 0), red);
    let wall = studio.spawn(wall);
    let [before, behind] = [vec3(-2.0, 0.0, 3.0), vec3(2.0, 0.0, -3.0)];
    for centre in [before, behind] {
        studio.cuboid(centre, Vec3::ONE, Color::srgb(0.0, 0.0, 1.0));
    }
    let camera = studio.camera(vec3(0.0, 0.0, 15.0), Vec3::ZERO);
    let hues = |studio: &mut Studio| {
        let picture = studio.picture("depth");
        [before, behind].map(|it| hue(picture.at(studio.pixel_of(camera, it))))
    };
    let [with_wall, without] = [[Some(2), Some(0)], [Some(2), Some(2)]];
    assert_eq!(hues(&mut studio), with_wall);
    studio.put(wall, Visibility::Hidden);
    assert_eq!(hues(&mut studio), without);
    studio.put(wall, (Visibility::Inherited, RenderLayers::layer(3)));
    assert_eq!(hues(&mut studio), without);
    studio.put(camera, RenderLayers::from_layers(&[0, 3]));
    assert_eq!(hues(&mut studio), with_wall);
    studio.world_mut().entity_mut(wall).despawn_children();
    assert_eq!(hues(&mut studio), with_wall);
    let moved = studio
        .world_mut()
        .entity_mut(wall)
        .take::<VoxelWorld>()
        .unwrap();
    assert_eq!(hues(&mut studio), without);
    let wall = studio.spawn(moved);
    assert_eq!(hues(&mut studio), with_wall);
    studio.world_mut().despawn(wall);
    assert_eq!(hues(&mut studio), without);
}

#[test]
fn a_texture_tiles_upright_and_its_holes_show_what_is_behind() {
    let mut studio = evenly_lit();
    let [red, green, blue] = HUES.map(|[r, g, b]| [r, g, b, 255]);
    let mut set = MaterialSet::new();
    set.insert(
        "tile",
        Material::new(Texture::new(2, [red, green, blue, [0; 4]]).unwrap()),
    );
    let mut world = empty();
    let tile = world
        .register_block(Block::cut_out("tile", [255; 3]))
        .unwrap();
    fill(&mut world, ivec3(-2, -1, -1), ivec3(1, 0, -1), tile);
    let world = studio.spawn((
        world,
        VoxelDrawing::default().with_materials(set.bake().unwrap()),
    ));
    let far = OrthographicProjection {
        scale: 0.03,
        ..OrthographicProjection::default_3d()
    };
    let camera = studio.camera(vec3(0.0, 0.0, 9.0), Vec3::ZERO);
    studio.put(camera, (Projection::from(far), DepthPrepass));

    let picture = studio.picture("texture");
    for corner in [vec3(-2.0, -1.0, 0.0), vec3(1.0, 0.0, 0.0)] {
        let texels = [(0.25, 0.75), (0.75, 0.75), (0.25, 0.25), (0.75, 0.25)];
        let seen =
            texels.map(|(x, y)| picture.at(studio.pixel_of(camera, corner + vec3(x, y, 0.0))));
        assert_eq!(
            (seen.map(hue), seen[3]),
            ([Some(0), Some(1), Some(2), None], SKY)
        );
    }
    studio.put(
        world,
        VoxelDrawing::default().with_materials(Materials::default()),
    );
    assert_eq!(
        studio.picture("untextured").share(|it| hue(it).is_some()),
        0.0
    );
}

#[test]
fn the_nearer_glass_is_blended_last_within_a_chunk_and_across_two() {
    let mut studio = evenly_lit();
    let mut world = empty();
    let [red, blue] =
        [("red", [255, 0, 0, 230]), ("blue", [0, 0, 255, 230])].map(|(name, colour)| {
            world
                .register_block(Block::translucent(name, colour))
                .unwrap()
        });
    for (x, red_z) in [(2, 2), (8, -2)] {
        fill(&mut world, ivec3(x, 2, red_z), ivec3(x + 3, 8, red_z), red);
        fill(&mut world, ivec3(x, 2, 5), ivec3(x + 3, 8, 5), blue);
    }
    studio.spawn(world);
    let camera = studio.camera(Vec3::Z, Vec3::ZERO);
    for (z, nearer) in [(40.0, 2), (-40.0, 0)] {
        studio.put(
            camera,
            Transform::from_xyz(7.0, 5.0, z).looking_at(vec3(7.0, 5.0, 0.0), Vec3::Y),
        );
        let picture = studio.picture("glass");
        for x in [4.0, 10.0] {
            assert_eq!(
                hue(picture.at(studio.pixel_of(camera, vec3(x, 5.0, 2.0)))),
                Some(nearer)
            );
        }
    }
}

#[test]
fn order_independent_transparency_sorts_two_worlds() {
    let mut studio = evenly_lit();
    for (z, colour) in [(-2, [255, 0, 0, 230]), (2, [0, 0, 255, 230])] {
        let mut world = empty();
        let glass = world
            .register_block(Block::translucent("tinted", colour))
            .unwrap();
        fill(&mut world, ivec3(-3, -3, z), ivec3(3, 3, z), glass);
        studio.spawn(world);
    }
    let camera = studio.camera(Vec3::Z, Vec3::ZERO);
    studio.put(camera, OrderIndependentTransparencySettings::default());
    for (z, nearer) in [(20.0, 2), (-20.0, 0)] {
        studio.put(
            camera,
            Transform::from_xyz(0.0, 0.0, z).looking_at(Vec3::ZERO, Vec3::Y),
        );
        let picture = studio.picture("glass-of-two-worlds");
        assert_eq!(
            hue(picture.at(studio.pixel_of(camera, Vec3::ZERO))),
            Some(nearer)
        );
    }
}

#[test]
fn an_edit_across_chunks_shows_whole_and_a_flight_shows_no_hole() {
    let mut studio = evenly_lit();
    let mut world = plain();
    let [red, green] = [HUES[0], HUES[1]].map(|it| colour(&mut world, it));
    let [low, high] = [ivec3(-40, -1, -40), ivec3(39, -1, 39)];
    fill(&mut world, low, high, red);
    let world = studio.spawn(world);
    let camera = studio.camera(vec3(0.0, 45.0, 1.0), Vec3::ZERO);
    assert_eq!(studio.picture("groups").share(|it| hue(it) == Some(0)), 1.0);

    fill(&mut studio.voxel_world(world), low, high, green);
    let mut shares =
        std::iter::repeat_with(|| studio.next_frame().share(|it| hue(it) == Some(1))).take(500);
    assert_eq!(shares.find(|&share| share > 0.0), Some(1.0));

    studio.put(camera, VoxelViewer::new(2048.0, 64.0));
    studio.picture("groups");
    for step in 0..25 {
        studio
            .world_mut()
            .get_mut::<Transform>(camera)
            .unwrap()
            .translation += vec3(47.0, 3.0, 13.0);
        assert_eq!(
            studio.next_frame().share(|it| it == SKY),
            0.0,
            "at step {step}"
        );
    }
}

#[test]
fn a_view_shrinks_to_its_memory_and_a_moved_buffer_draws_the_same() {
    let mut studio = evenly_lit();
    let world = studio.spawn(VoxelWorld::open("terrain").unwrap());
    let camera = studio.camera(vec3(0.0, 90.0, 0.0), vec3(30.0, 60.0, -30.0));
    studio.put(camera, VoxelViewer::new(512.0, 160.0));
    let roomy = studio.picture("memory-roomy");
    let in_view = |studio: &mut Studio| studio.voxel_world(world).inner().stats().in_view;
    let (all, cap) = (in_view(&mut studio), |it: &mut Studio, bytes| {
        it.world_mut()
            .get_mut::<VoxelDrawing>(world)
            .unwrap()
            .max_gpu_bytes = bytes
    });

    cap(&mut studio, 40 << 20);
    assert_eq!(studio.picture("memory-moved").differences(&roomy), 0);
    cap(&mut studio, 300 << 10);
    studio.update();
    let tight = studio.picture("memory-tight");
    let fewer = in_view(&mut studio);
    assert!(fewer < all / 2, "{fewer} of {all} chunks are left");
    assert!(tight.share(|it| it != SKY) > 0.8 * roomy.share(|it| it != SKY));
}
