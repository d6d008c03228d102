//! Shadows, against rays cast towards the sun.

use glam::DVec3;
use voxweir_mesh::{GreedyMesher, MeshChange};
use voxweir_render::{Camera, Picture, PlainBox, Projection, View};
use voxweir_voxel::{BlockId, Chunk, ChunkKey, Face};

use crate::rig::{Rig, centre_of, flat_view, pixel_at, positions};
use crate::scenery::{GREEN, RED, Yard, key, mesh, mesh_of, rubble, sheet};

const SIZE: [u32; 2] = [192, 128];

/// Rubble that floats over a floor.
fn yard(corner: [i32; 3]) -> Yard {
    Yard::new(corner, |offset| {
        let rubble = rubble(ChunkKey::new(0, offset));
        Chunk::from_fn(|voxel| match voxel.to_array() {
            [_, 0, _] if offset[1] == 0 => RED,
            _ => rubble.get(voxel),
        })
    })
}

fn shadowed_view(camera: Camera, hour: f64) -> View {
    let mut view = flat_view(camera);
    (view.shadows, view.hour) = (true, hour);
    view
}

fn brightness(pixel: [u8; 4]) -> i32 {
    pixel[..3].iter().map(|&channel| i32::from(channel)).sum()
}

/// Of the pixels that face the light and are away from any shadow's edge: how many are lit, how many are shaded, and
/// how many of either the picture has wrong. Rays go to the light of `hour`.
fn compare(rig: &mut Rig, yard: &Yard, view: &View, hour: f64) -> [usize; 3] {
    let (mut plain, mut truth) = (*view, *view);
    (plain.shadows, truth.hour) = (false, hour);
    let [picture, plain] = [view, &plain].map(|view| rig.picture(view));
    let light = DVec3::from(truth.scenery(SIZE).unwrap().light_direction.map(f64::from));
    let eye = DVec3::from(view.camera.position);
    let mut counts = [0; 3];
    let (across, along) = light.any_orthonormal_pair();
    for at in positions(SIZE).step_by(5) {
        let direction = DVec3::from(view.camera.ray_through(at, SIZE));
        let Some(hit) = yard.cast(eye, direction) else {
            continue;
        };
        let normal = DVec3::from(hit.face.unwrap().normal().map(f64::from));
        if normal.dot(light) < 0.2 {
            continue;
        }
        let point = eye + direction * hit.distance + normal * 1e-3;
        let is_shaded = yard.cast(point, light).is_some();
        // A few texels of the cascade that is likely to hold the point.
        let margin = 0.07 + hit.distance * 0.016;
        let agrees = |eighth: i32| {
            let (sine, cosine) = (45.0 * f64::from(eighth)).to_radians().sin_cos();
            let step = (across * sine + along * cosine) * margin;
            // The ray starts in the face's plane.
            let start = point + step - light * (step.dot(normal) / light.dot(normal));
            yard.cast(start, light).is_some() == is_shaded
        };
        if (0..8).all(agrees) {
            let darkening = brightness(pixel_at(&plain, at)) - brightness(pixel_at(&picture, at));
            counts[usize::from(is_shaded)] += 1;
            counts[2] += usize::from(if is_shaded {
                darkening < 3
            } else {
                darkening != 0
            });
        }
    }
    counts
}

#[test]
fn shadows_match_rays_cast_to_the_sun_a_billion_blocks_out_too() {
    for (corner, antialiasing) in [
        ([0; 3], false),
        ([1_000_000_000, -999_999_968, 999_999_936], true),
    ] {
        let yard = yard(corner);
        let mut rig = Rig::new(|options| {
            (options.size, options.antialiasing) = (SIZE, Some(antialiasing));
            options.shadow_map_side = Some(1024);
        });
        rig.enqueue(yard.meshes());
        let places = [
            ([30.4, 4.2, 30.7], 250.0, -20.0),
            ([-12.0, 50.0, 75.0], 45.0, -35.0),
            ([70.0, 20.0, 70.0], -45.0, -15.0),
        ];
        for ((place, yaw, pitch), hour) in places
            .into_iter()
            .cycle()
            .zip([9.0, 12.0, 7.25, 16.5, 14.0])
        {
            let eye = DVec3::from(corner.map(f64::from)) + DVec3::from(place);
            let view = shadowed_view(Camera::new(eye.into(), yaw, pitch), hour);
            let [lit, shaded, wrong] = compare(&mut rig, &yard, &view, hour);
            assert!(
                lit > 60 && shaded > 30 && wrong <= 3,
                "{lit}, {shaded}, {wrong} at {hour}"
            );
        }
    }
}

#[test]
fn the_comparison_notices_a_sun_that_is_half_an_hour_late() {
    let (yard, mut rig) = (yard([0; 3]), Rig::new(|options| options.size = SIZE));
    rig.enqueue(yard.meshes());
    let view = shadowed_view(Camera::new([30.4, 4.2, 30.7], 250.0, -20.0), 9.0);
    assert!(compare(&mut rig, &yard, &view, 9.5)[2] > 60);
}

#[test]
fn shadows_keep_their_very_texels_as_the_camera_moves_a_billion_blocks_out() {
    let corner = [1_000_000_000, 64, -1_000_000_000];
    // The texels are several pixels wide, so that any crawl would show.
    let mut rig = Rig::new(|options| (options.size, options.shadow_map_side) = (SIZE, Some(128)));
    rig.enqueue(yard(corner).meshes());
    let mut picture = |pixels: u32| {
        let eye = DVec3::from(corner.map(f64::from))
            + DVec3::new(30.01 + f64::from(pixels) / 32.0, 2.5, 30.01);
        let mut view = shadowed_view(Camera::new(eye.into(), 0.0, -90.0), 10.0);
        view.projection = Projection::Orthographic {
            height: 4.0,
            depth: 9.0,
        };
        rig.picture(&view)
    };
    let first = picture(0);
    let shades: std::collections::HashSet<_> = first.pixels().iter().collect();
    assert!(shades.len() > 20, "the edge of a shadow is in sight");
    for pixels in [1, 3, 20, 47, 90] {
        let moved = picture(pixels);
        for [x, y] in positions([SIZE[0] - pixels, SIZE[1]]) {
            let [now, then] =
                [pixel_at(&moved, [x, y]), pixel_at(&first, [x + pixels, y])].map(brightness);
            assert!(
                now.abs_diff(then) <= 1,
                "{now} and {then} at {x}, {y} after {pixels}"
            );
        }
    }
}

#[test]
fn a_mountain_far_behind_the_camera_shades_its_valley_by_the_sun_and_by_the_moon() {
    let mut rig = Rig::new(|_| {});
    rig.set(key(0, 0, 0), mesh_of([sheet(Face::PosY, RED)]));
    let camera = Camera::new([16.0, 4.0, 16.0], -90.0, -40.0);
    let ground = |rig: &mut Rig| {
        [6.6, 10.0, 19.0]
            .map(|hour| brightness(centre_of(&rig.picture(&shadowed_view(camera, hour)))))
    };
    let open = ground(&mut rig);
    // A cube of 512 blocks, from 1,024 blocks to the east, and another to the north of that for the moon.
    for z in [0, -1] {
        let mountain = ChunkKey::new(4, [2, 0, z]);
        rig.set(
            mountain,
            mesh(mountain, &Chunk::uniform(GREEN), GreedyMesher::new()),
        );
    }
    let valley = ground(&mut rig);
    assert!(
        valley[0] < open[0] - 5 && valley[1] == open[1] && valley[2] < open[2],
        "{open:?} and {valley:?}"
    );
}

#[test]
fn maps_that_are_kept_between_frames_never_show_what_has_changed() {
    let pillar = |height| {
        let chunk = Chunk::from_fn(|voxel| match voxel.to_array() {
            [_, 0, _] => RED,
            [15..17, y, 15..17] if y < height => GREEN,
            _ => BlockId::AIR,
        });
        MeshChange::Set {
            key: key(0, 0, 0),
            mesh: mesh(key(0, 0, 0), &chunk, GreedyMesher::new()),
        }
    };
    let crate_at = |x| [PlainBox::new([x, 3.0, 20.0], [2.0; 3], [0, 0, 200])];
    let view = |x, hour| shadowed_view(Camera::new([x, 14.0, 30.0], 0.0, -45.0), hour);
    let steps = [
        (4, 10.0, view(12.0, 9.0)),
        (9, 10.0, view(12.0, 9.0)),
        (9, 14.0, view(12.0, 9.0)),
        (9, 14.0, view(12.0, 15.0)),
        (9, 14.0, view(12.1, 15.0)),
        (9, 14.0, view(19.0, 15.0)),
    ];
    let (mut kept, mut fresh) = (Rig::new(|_| {}), Rig::new(|_| {}));
    let mut last: Option<(usize, f64, Picture)> = None;
    for (height, x, view) in steps {
        if last.as_ref().is_none_or(|last| last.0 != height) {
            kept.enqueue(pillar(height).into());
        }
        if last.as_ref().is_none_or(|last| last.1 != x) {
            kept.set_boxes(crate_at(x));
        }
        // A frame that draws nothing would make the renderer forget its maps.
        while kept.stats().pending_groups > 0 {
            kept.draw(&view).unwrap();
        }
        fresh.enqueue(pillar(height).into());
        fresh.set_boxes(crate_at(x));
        let picture = kept.glimpse(&view);
        assert!(picture == fresh.picture(&view) && last.is_none_or(|last| last.2 != picture));
        last = Some((height, x, picture));
    }
}
