//! How textures are filtered, lit and replaced.

use voxweir_mesh::Quad;
use voxweir_render::materials::{Material, MaterialSet, Materials, Paint, Texture};
use voxweir_render::{Camera, Picture};
use voxweir_voxel::{ChunkKey, Face, VoxelPos};

use crate::rig::{BACKGROUND, MIB, Rig, centre_of, flat_view};
use crate::scenery::{RED, blocks, key, mesh_of, sheet};

/// Black and white texels, whose mean in linear light is 188.
fn checker(side: usize) -> Paint {
    let texel = |i: usize| {
        if (i + i / side).is_multiple_of(2) {
            [0, 0, 0, 255]
        } else {
            [255; 4]
        }
    };
    Paint::new(Texture::new(side, Vec::from_iter((0..side * side).map(texel))).unwrap())
}

fn paint_red(rig: &mut Rig, paint: Paint) {
    let mut set = MaterialSet::new();
    set.insert(blocks().get(RED).unwrap().name(), Material::new(paint));
    rig.set_materials(&set.bake().unwrap(), &blocks()).unwrap();
}

fn reds(picture: &Picture) -> Vec<u8> {
    let shown = picture.pixels().iter().filter(|&&it| it != BACKGROUND);
    shown.map(|pixel| pixel[0]).collect()
}

#[test]
fn a_fine_texture_is_crisp_up_close_and_its_mean_from_afar_and_at_a_coarse_level() {
    let mut rig = Rig::new(|_| {});
    paint_red(&mut rig, checker(16).with_glow(255));
    rig.set(key(0, 0, 0), mesh_of([sheet(Face::PosY, RED)]));
    let close = reds(&rig.picture(&flat_view(Camera::new([9.3, 1.3, 9.1], 0.0, -90.0))));
    let pure = close.iter().filter(|&&red| red == 0 || red == 255).count();
    assert!(pure > close.len() * 3 / 4 && close.contains(&0) && close.contains(&255));

    // Any other value would shimmer as the camera moved, straight on or at a slant.
    for camera in [
        Camera::new([16.2, 21.0, 16.7], 30.0, -90.0),
        Camera::new([16.2, 5.0, 42.0], 5.0, -9.0),
    ] {
        let far = reds(&rig.picture(&flat_view(camera)));
        assert!(
            far.len() > 200 && far.iter().all(|&red| red == 188),
            "{far:?}"
        );
    }

    rig.set(
        ChunkKey::new(1, [1, 0, 0]),
        mesh_of([sheet(Face::PosY, RED)]),
    );
    let coarse = reds(&rig.picture(&flat_view(Camera::new([90.3, 2.3, 9.1], 0.0, -90.0))));
    assert_eq!(coarse, vec![188; close.len()]);
}

#[test]
fn a_texture_is_lit_as_its_colour_would_be_unless_it_glows() {
    let mut rig = Rig::new(|_| {});
    let shaded =
        Quad::new(VoxelPos::new(0, 0, 0), Face::NegZ, [32, 32], RED).with_occlusion([2; 4]);
    rig.set(key(0, 0, 0), mesh_of([shaded]));
    let view = flat_view(Camera::new([16.0, 16.0, -5.0], 180.0, 0.0));
    let flat = rig.picture(&view);
    assert!(centre_of(&flat)[0] < 150);

    let red = Paint::new(Texture::new(1, [[200, 0, 0, 255]]).unwrap());
    paint_red(&mut rig, red.clone());
    assert_eq!(centre_of(&rig.picture(&view)), centre_of(&flat));
    paint_red(&mut rig, red.with_glow(255));
    assert_eq!(centre_of(&rig.picture(&view)), [200, 0, 0, 255]);
    rig.set_materials(&Materials::default(), &blocks()).unwrap();
    assert!(rig.picture(&view) == flat);
}

#[test]
fn shuffling_mirrors_each_block_the_same_way_from_anywhere() {
    let mut rig = Rig::new(|_| {});
    paint_red(&mut rig, checker(2).with_glow(255).shuffled());
    rig.set(key(0, 0, 0), mesh_of([sheet(Face::PosY, RED)]));
    let mut corners = |height| {
        let above = |x| Camera::new([f64::from(x) + 0.25, height, 7.25], 0.0, -90.0);
        Vec::from_iter((8..20).map(|x| centre_of(&rig.picture(&flat_view(above(x))))[0]))
    };
    let near = corners(1.5);
    assert!(near.contains(&0) && near.contains(&255));
    assert_eq!(corners(4.0), near);
}

#[test]
fn materials_larger_than_the_staging_ring_can_change_while_frames_and_meshes_are_in_flight() {
    let mut rig = Rig::new(|options| options.staging_bytes = MIB);
    let view = flat_view(Camera::new([9.25, 1.1, 9.25], 0.0, -90.0));
    for (number, grey) in (0..).zip([40, 90, 140]) {
        let floor =
            std::iter::repeat_n(sheet(Face::NegY, RED), 5000).chain([sheet(Face::PosY, RED)]);
        rig.set(key(0, -number, 0), mesh_of(floor));
        rig.draw(&view).unwrap();
        let texture = Texture::new(512, vec![[grey, 0, 0, 255]; 512 * 512]).unwrap();
        paint_red(&mut rig, Paint::new(texture).with_glow(255));
        assert_eq!(centre_of(&rig.picture(&view)), [grey, 0, 0, 255]);
    }
}
