//! The camera's conventions.

use glam::{DVec2, DVec3};
use voxweir_render::Camera;
use voxweir_voxel::{BlockBox, BlockPos};

#[track_caller]
fn assert_close(actual: [f64; 3], expected: [f64; 3]) {
    assert!(
        DVec3::from(actual).abs_diff_eq(DVec3::from(expected).normalize(), 1e-4),
        "{actual:?}"
    );
}

#[test]
fn yaw_turns_from_negative_z_towards_positive_x_and_pitch_looks_up() {
    let camera = |yaw, pitch| Camera::new([0.0; 3], yaw, pitch);
    assert_close(camera(0.0, 0.0).forward(), [0.0, 0.0, -1.0]);
    assert_close(camera(90.0, 0.0).forward(), [1.0, 0.0, 0.0]);
    assert_close(camera(90.0, 45.0).forward(), [1.0, 1.0, 0.0]);
    // The top left pixel of a picture twice as wide as it is high.
    let tangent = 30_f64.to_radians().tan();
    assert_close(
        camera(0.0, 0.0).ray_through([0, 0], [200_000, 100_000]),
        [-2.0 * tangent, tangent, -1.0],
    );
}

#[test]
fn framing_shows_the_whole_box_and_little_more() {
    for far_corner in [
        [0, 0, 0],
        [500, 3, 2],
        [1, 900, 1],
        [40, 40, 4000],
        [1 << 30; 3],
    ] {
        for size in [[1280, 720], [300, 900]] {
            let blocks = BlockBox::new(BlockPos::new(-7, 0, 0), far_corner.into());
            let camera = Camera::framing(blocks, size);
            let tangent = 30_f64.to_radians().tan();
            let corners = (0..8).map(|corner| {
                let offset = [0, 1, 2].map(|axis| {
                    let far = (corner >> axis & 1) as f64 * blocks.size()[axis] as f64;
                    f64::from(blocks.min().to_array()[axis]) + far - camera.position[axis]
                });
                let along = |axis: [f64; 3]| DVec3::from(offset).dot(axis.into());
                assert!(along(camera.forward()) > 0.0);
                let across = along(camera.right()) * f64::from(size[1]) / f64::from(size[0]);
                DVec2::new(across, along(camera.up())) / along(camera.forward()) / tangent
            });
            let low = corners.clone().fold(DVec2::INFINITY, DVec2::min);
            let high = corners.fold(DVec2::NEG_INFINITY, DVec2::max);
            assert!(
                low.min_element() > -1.0
                    && high.max_element() < 1.0
                    && (high - low).max_element() > 1.9,
                "{far_corner:?} spans {low} to {high} of {size:?}"
            );
        }
    }
}
