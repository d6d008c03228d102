//! Plain boxes among the quads.

use voxweir_render::{Backdrop, Camera, PlainBox, View};
use voxweir_voxel::Face;

use crate::rig::{BACKGROUND, Rig, SIZE, centre_of, flat_view, positions};
use crate::scenery::{self, RED, key, mesh_of, sheet};

fn is_hit(plain: &PlainBox, eye: [f64; 3], ray: [f64; 3]) -> bool {
    let (mut near, mut far) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let [a, b] = [0.0, plain.size[axis].into()]
            .map(|side: f64| (plain.min[axis] + side - eye[axis]) / ray[axis]);
        (near, far) = (a.min(b).max(near), a.max(b).min(far));
    }
    near < far
}

#[test]
fn a_box_covers_the_pixels_whose_rays_hit_it_from_any_side_and_anywhere() {
    let mut rig = Rig::new(|_| {});
    for centre in [0.0, -1e9] {
        for (yaw, pitch) in [(30.0, -25.0), (215.0, 35.0)] {
            let mut camera = Camera::new([0.0; 3], yaw, pitch);
            camera.position = camera.forward().map(|c| centre - 4.0 * c);
            let plain = PlainBox::new([centre - 0.7; 3], [2.0, 1.0, 1.5], [200, 0, 0]);
            let invalid = PlainBox::new([f64::NAN; 3], [9.0; 3], [0, 200, 0]);
            rig.set_boxes([invalid, plain]);
            let picture = rig.picture(&flat_view(camera));
            let wrong = positions(SIZE)
                .zip(picture.pixels())
                .filter(|&(at, pixel)| {
                    is_hit(&plain, camera.position, camera.ray_through(at, SIZE))
                        == (*pixel == BACKGROUND)
                });
            assert!(wrong.count() <= 2, "{camera:?}");
            assert_ne!(centre_of(&picture), BACKGROUND);
        }
    }
}

#[test]
fn a_box_is_lit_fogged_and_hidden_as_the_ground_is() {
    let mut rig = Rig::new(|_| {});
    rig.set(key(0, 0, 0), mesh_of([sheet(Face::PosY, RED)]));
    let camera = Camera::new([16.0, 40.0, 16.0], 0.0, -90.0);
    let mut centre = |view: &View, top: f64, colour| {
        // So many that the frame's buffer has to grow.
        let behind = PlainBox::new([0.0, 99.0, 0.0], [1.0; 3], colour);
        let slab = PlainBox::new([8.0, top - 1.0, 8.0], [16.0, 1.0, 16.0], colour);
        rig.set_boxes(std::iter::repeat_n(behind, 14_000).chain([slab]));
        centre_of(&rig.picture(view))
    };
    let [red, green, blue, _] = scenery::blocks().get(RED).unwrap().colour();
    let flat = flat_view(camera);
    let ground = centre(&flat, 0.9, [0, 255, 0]);
    assert_ne!(centre(&flat, 1.1, [0, 255, 0]), ground);
    assert_eq!(centre(&flat, 1.1, [red, green, blue]), ground);

    let mut foggy = View::new(camera);
    foggy.backdrop = Backdrop::Sky {
        fog_distance: Some(45.0),
    };
    let [ground, slab] = [0.9, 1.1].map(|top| centre(&foggy, top, [red, green, blue]));
    assert!(ground[2] > blue + 60);
    assert!((0..3).all(|channel| ground[channel].abs_diff(slab[channel]) <= 4));
}
