//! Occlusion, seams, water, sky and fog.

use voxweir_mesh::Quad;
use voxweir_render::{Backdrop, Camera, Picture, View};
use voxweir_voxel::{Block, ChunkKey, Face, VoxelPos};

use crate::rig::{BACKGROUND, Rig, centre_of, flat_view, pixel_at, positions};
use crate::scenery::{
    self, GREEN, GREEN_GLASS, RED, RED_GLASS, key, mesh_of, scramble, sheet, wall,
};

fn largest_difference(a: &Picture, b: &Picture) -> u8 {
    a.as_bytes()
        .iter()
        .zip(b.as_bytes())
        .map(|(a, b)| a.abs_diff(*b))
        .max()
        .unwrap()
}

#[test]
fn occlusion_darkens_the_right_corner_and_has_no_diagonal() {
    let mut rig = Rig::new(|options| options.size = [64, 64]);
    // The quad fills the picture exactly.
    let height = 16.0 / 30_f64.to_radians().tan();
    for (face, eye, pitch) in [
        (Face::PosY, 1.0 + height, -90.0),
        (Face::NegY, -height, 90.0),
    ] {
        let pictures = [0, 1, 2, 3].map(|dark| {
            let occlusion = [0, 1, 2, 3].map(|corner| if corner == dark { 3 } else { 0 });
            rig.set(
                key(0, 0, 0),
                mesh_of([sheet(face, RED).with_occlusion(occlusion)]),
            );
            rig.picture(&flat_view(Camera::new([16.0, eye, 16.0], 0.0, pitch)))
        });
        // Seen from below, z runs up the picture.
        let flip = if face == Face::NegY { 2 } else { 0 };
        let red = |dark: usize, [x, y]: [u32; 2]| {
            let mirrored = |c, bit: usize| if (dark ^ flip) & bit == 0 { c } else { 63 - c };
            pixel_at(&pictures[dark], [mirrored(x, 1), mirrored(y, 2)])[0]
        };
        assert!(red(0, [0, 0]) + 30 < red(0, [63, 63]));
        for position in positions([64, 64]) {
            assert!(
                (1..4).all(|dark| red(dark, position).abs_diff(red(0, position)) <= 1),
                "{position:?}"
            );
        }
    }
}

#[test]
fn t_junctions_leave_no_pinholes() {
    let mut rig = Rig::new(|options| options.size = [640, 480]);
    for [x, z] in positions([8, 8]).map(|position| position.map(|c| c as i32 - 4)) {
        // Rows of bricks, whose corners lie on the edges of the next row's.
        let mut quads = Vec::new();
        for row in 0..32 {
            let mut start = 0;
            while start < 32 {
                let length =
                    (1 + scramble([x, z, row as i32, start as i32]) as usize % 9).min(32 - start);
                quads.push(Quad::new(
                    VoxelPos::new(start, 0, row),
                    Face::PosY,
                    [length, 1],
                    RED,
                ));
                start += length;
            }
        }
        rig.set(key(x, 0, z), mesh_of(quads));
    }
    for (height, yaw, pitch) in [
        (70.0, 17.0, -88.0),
        (20.0, 51.0, -50.0),
        (4.0, 100.0, -32.5),
        (1.6, 203.0, -30.6),
    ] {
        let picture = rig.picture(&flat_view(Camera::new([0.3, height, 0.7], yaw, pitch)));
        let holes = picture
            .pixels()
            .iter()
            .filter(|&&pixel| pixel == BACKGROUND)
            .count();
        assert_eq!(holes, 0, "from a height of {height}");
    }
}

#[test]
fn translucent_chunks_blend_from_back_to_front_on_both_sides() {
    let mut rig = Rig::new(|_| {});
    rig.set(key(0, 0, 0), mesh_of([sheet(Face::PosY, RED_GLASS)]));
    rig.set(
        ChunkKey::new(1, [0, -1, 0]),
        mesh_of([sheet(Face::PosY, GREEN_GLASS)]),
    );
    let mut seen_from =
        |y, pitch| centre_of(&rig.picture(&flat_view(Camera::new([16.0, y, 16.0], 0.0, pitch))));
    let (above, below) = (seen_from(10.0, -90.0), seen_from(-80.0, 90.0));
    // Each sheet lets half through, so a quarter of the background's blue is left.
    assert!(
        above[2].abs_diff(63) <= 1 && below[2].abs_diff(63) <= 1,
        "{above:?} {below:?}"
    );
    assert!(
        above[0].abs_diff(100) <= 8,
        "the nearer red is halved once: {above:?}"
    );
    assert!(
        below[0].abs_diff(50) <= 4,
        "the farther red is halved twice: {below:?}"
    );
}

#[test]
fn opaque_quads_hide_translucent_ones_and_show_through_them() {
    let mut rig = Rig::new(|_| {});
    rig.set(key(0, 0, 1), mesh_of([sheet(Face::PosZ, GREEN_GLASS)]));
    rig.set(key(0, 0, 0), wall(RED, 1));
    rig.set(key(0, 0, -1), mesh_of([sheet(Face::PosZ, GREEN_GLASS)]));
    let mut seen_from =
        |z| centre_of(&rig.picture(&flat_view(Camera::new([16.0, 16.0, z], 0.0, 0.0))));
    let (bare, tinted) = (seen_from(20.0), seen_from(50.0));
    assert!(matches!(bare, [100..=255, 0, 0, 255]), "{bare:?}");
    assert!(
        tinted[0].abs_diff(bare[0] / 2) <= 1 && tinted[1] > 50 && tinted[3] == 255,
        "{tinted:?}"
    );
}

#[test]
fn fog_hides_the_edge_of_the_view_in_air_and_in_a_liquid() {
    let mut rig = Rig::new(|options| options.antialiasing = Some(true));
    let mut view = View::new(Camera::new([16.0, 400.0, 16.0], 0.0, -90.0));
    let mut pictures = |rig: &mut Rig| {
        [
            (399.5, Default::default()),
            (399.5, GREEN_GLASS),
            (800.0, Default::default()),
        ]
        .map(|(distance, block)| {
            (view.backdrop, view.eye_block) = (
                Backdrop::Sky {
                    fog_distance: Some(distance),
                },
                block,
            );
            rig.picture(&view)
        })
    };
    let empty = pictures(&mut rig);
    rig.set(key(0, 0, 0), mesh_of([sheet(Face::PosY, RED)]));
    rig.set(key(1, 0, 0), mesh_of([sheet(Face::PosY, RED_GLASS)]));
    let filled = pictures(&mut rig);
    assert!(largest_difference(&empty[0], &filled[0]) <= 1);
    assert!(largest_difference(&empty[1], &filled[1]) <= 1);
    assert!(
        largest_difference(&empty[2], &filled[2]) > 100,
        "nearer than the fog, they show"
    );
    assert!(
        largest_difference(&empty[0], &empty[1]) > 100,
        "a liquid tints the view"
    );
}

#[test]
fn antialiasing_smooths_edges_under_a_sky_and_never_over_a_flat_colour() {
    let camera = Camera::new([-10.0, 40.0, 70.0], 20.0, -30.0);
    let [rough, smooth] = [false, true].map(|antialiasing| {
        let mut rig = Rig::new(|options| options.antialiasing = Some(antialiasing));
        rig.set(key(0, 0, 0), wall(RED, 1));
        [flat_view(camera), View::new(camera)].map(|view| rig.picture(&view))
    });
    assert_eq!(rough[0], smooth[0]);
    let blended = |picture: &Picture| {
        picture
            .pixels()
            .iter()
            .filter(|pixel| (30..150).contains(&pixel[2]))
            .count()
    };
    assert_eq!(blended(&rough[1]), 0);
    assert!(blended(&smooth[1]) > 10);
}

#[test]
fn a_block_is_magenta_until_the_registry_grows_to_hold_it() {
    let mut rig = Rig::new(|_| {});
    let view = flat_view(Camera::new([16.0, 16.0, 20.0], 0.0, 0.0));
    let mut blocks = scenery::blocks();
    let late = blocks.register(Block::opaque("late", [0, 200, 0])).unwrap();
    rig.set(key(0, 0, 0), wall(late, 1));
    assert!(matches!(
        centre_of(&rig.picture(&view)),
        [150..=255, 0, 150..=255, 255]
    ));
    rig.set_blocks(&blocks);
    for _ in 0..3 {
        assert_eq!(
            scenery::block_shown_by(centre_of(&rig.picture(&view))),
            GREEN
        );
    }
}
